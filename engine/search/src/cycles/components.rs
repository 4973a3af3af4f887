//! Finding the strongly connected components in which no duty is neglected by every edge.
//!
//! Each thread runs Tarjan's algorithm from roots of its own, and they share only which nodes are in finished components
//! (Renault et al. 2015). The first thread to finish a node has seen its whole component. Another may then find a part
//! of it, which is harmless. Roots are taken from the deepest level back, so most edges lead to finished nodes.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};

use racewalk_model::duties::Duties;
use racewalk_report::Reason;
use rayon::prelude::*;

use super::graph::{Graph, Node, PARALLEL_CHUNKS};
use crate::{Charge, Monitor};

/// Each thread needs a word for every node.
const MOST_THREADS: usize = 8;
const NODES_PER_POLL: u32 = 1 << 14;

/// Every node that is on an accepted cycle, sorted.
pub fn on_accepted_cycles(graph: &Graph, monitor: &Monitor) -> Result<Vec<Node>, Reason> {
    let finished = Finished::new(graph, monitor);
    let affordable = monitor.budget.room() as usize / (8 * graph.span() + 1);
    let threads = rayon::current_num_threads().min(MOST_THREADS).min(graph.chunks() / PARALLEL_CHUNKS).min(affordable);
    // Relaxed: it only hands out numbers.
    let taken = AtomicUsize::new(0);
    let work = |_| {
        let (mut tarjan, mut found) = (Tarjan::new(graph, &finished, monitor), Vec::new());
        while let Some(chunk) = graph.chunks().checked_sub(taken.fetch_add(1, Relaxed) + 1) {
            monitor.poll()?;
            for root in graph.nodes(chunk).rev() {
                tarjan.search(root, |component| found.extend_from_slice(component))?;
            }
        }
        Ok(found)
    };
    let mut found = (0..threads.max(1)).into_par_iter().map(work).collect::<Result<Vec<Vec<Node>>, Reason>>()?.concat();
    found.par_sort_unstable();
    found.dedup();
    Ok(found)
}

/// The sorted component of one of those nodes.
pub fn component_of(graph: &Graph, accepted: &[Node], node: Node, monitor: &Monitor) -> Result<Vec<Node>, Reason> {
    let (finished, mut last) = (Finished::new(graph, monitor), Vec::new());
    finished.flags.iter().for_each(|flag| flag.store(true, Relaxed));
    accepted.iter().for_each(|&node| finished.flags[node as usize].store(false, Relaxed));
    Tarjan::new(graph, &finished, monitor).search(node, |component| component.clone_into(&mut last))?;
    last.sort_unstable();
    Ok(last)
}

/// For each node, whether its component is finished. Release and acquire make "the first to finish" meaningful.
struct Finished {
    flags: Vec<AtomicBool>,
    _memory: Charge,
}

impl Finished {
    fn new(graph: &Graph, monitor: &Monitor) -> Self {
        let flags = std::iter::repeat_with(AtomicBool::default).take(graph.span()).collect();
        Self { flags, _memory: monitor.budget.charge(graph.span()) }
    }

    /// [`Graph::NOWHERE`] is finished too.
    #[inline(always)]
    fn has(&self, node: Node) -> bool {
        self.flags.get(node as usize).is_none_or(|flag| flag.load(Acquire))
    }

    #[inline(always)]
    fn add(&self, node: Node) {
        self.flags[node as usize].store(true, Release);
    }
}

/// A node on the path of the depth-first search.
struct Frame {
    node: Node,
    /// The position of its next edge.
    edge: u32,
    /// The lowest of the [`Tarjan::places`] that it is known to reach.
    lowest: u32,
    /// What all edges neglect that are known to be inside its component, from it and from its descendants.
    neglected: Duties,
}

struct Tarjan<'a> {
    graph: &'a Graph,
    finished: &'a Finished,
    monitor: &'a Monitor<'a>,
    path: Vec<Frame>,
    /// The nodes that have been entered and are in no component yet.
    open: Vec<Node>,
    /// For each of those, its position in `open` plus one. For a node that has not been entered, 0.
    places: Vec<u32>,
    entered: u32,
    memory: Charge,
}

impl<'a> Tarjan<'a> {
    fn new(graph: &'a Graph, finished: &'a Finished, monitor: &'a Monitor<'a>) -> Self {
        let (places, memory) = (vec![0; graph.span()], monitor.budget.charge(4 * graph.span()));
        Self { graph, finished, monitor, path: Vec::new(), open: Vec::new(), places, entered: 0, memory }
    }

    /// Finishes all that a root reaches, and gives `accepted` each component that neglects no duty.
    #[inline(always)]
    fn search(&mut self, root: Node, mut accepted: impl FnMut(&[Node])) -> Result<(), Reason> {
        if !self.finished.has(root) {
            self.enter(root)?;
        }
        'path: while let Some(frame) = self.path.last_mut() {
            let (edges, positions) = self.graph.edges(frame.node);
            for edge in frame.edge as usize..positions.end {
                let target = edges.targets[edge];
                if self.finished.has(target) {
                    continue;
                }
                match self.places[target as usize] {
                    // The edge is looked at again afterwards, when its target is open or finished.
                    0 => {
                        frame.edge = edge as u32;
                        self.enter(target)?;
                        continue 'path;
                    }
                    place => {
                        frame.lowest = frame.lowest.min(place);
                        frame.neglected = frame.neglected & edges.neglect.of(edge);
                    }
                }
            }
            let Frame { node, lowest, neglected, .. } = self.path.pop().expect("it has just been looked at");
            match self.path.last_mut() {
                Some(parent) if lowest < self.places[node as usize] => {
                    (parent.lowest, parent.neglected) = (parent.lowest.min(lowest), parent.neglected & neglected);
                }
                _ => {
                    let component = self.open.drain(lowest as usize - 1..);
                    if neglected == Duties::NONE {
                        accepted(component.as_slice());
                    }
                    component.for_each(|member| self.finished.add(member));
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn enter(&mut self, node: Node) -> Result<(), Reason> {
        let (edges, mut positions) = self.graph.edges(node);
        let Some(edge) = positions.find(|&edge| !self.finished.has(edges.targets[edge])) else {
            self.finished.add(node);
            return Ok(());
        };
        self.open.push(node);
        self.places[node as usize] = self.open.len() as u32;
        self.path.push(Frame { node, edge: edge as u32, lowest: self.open.len() as u32, neglected: Duties::ALL });
        self.entered += 1;
        if self.entered.is_multiple_of(NODES_PER_POLL) { self.poll() } else { Ok(()) }
    }

    #[cold]
    fn poll(&mut self) -> Result<(), Reason> {
        let held = 4 * (self.places.len() + self.open.len()) + size_of_val(self.path.as_slice());
        self.memory.add(held.saturating_sub(self.memory.bytes()));
        if self.monitor.budget.exceeded() { Err(Reason::Memory) } else { self.monitor.poll() }
    }
}
