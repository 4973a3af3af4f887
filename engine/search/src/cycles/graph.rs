//! The recorded part of a state space, as a graph of numbers.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use racewalk_report::Reason;
use rayon::prelude::*;

use super::record::{CHUNK_BITS, Chunk, Neglect};
use crate::cpu::prefetch;
use crate::pages::Pages;
use crate::{Charge, Monitor};

/// A state's chunk in the high bits, and its position there in the low [`CHUNK_BITS`].
pub type Node = u32;

/// How many prints ahead their cells are prefetched.
const LOOKAHEAD: usize = 16;
/// With fewer chunks, other threads are not worth waking.
pub const PARALLEL_CHUNKS: usize = 4;

/// Why the records were not linked.
#[derive(Debug)]
pub enum Unlinked {
    Stopped(Reason),
    /// Two states have the same print.
    Collision,
}

impl From<Reason> for Unlinked {
    fn from(reason: Reason) -> Self {
        Self::Stopped(reason)
    }
}

#[derive(Default)]
pub struct Graph {
    /// By chunk.
    prints: Vec<Box<[u64]>>,
    edges: Vec<Edges>,
}

/// The edges of one chunk.
pub struct Edges {
    starts: Box<[u32]>,
    /// [`Graph::NOWHERE`] for a state that has not been recorded.
    pub targets: Box<[Node]>,
    pub neglect: Neglect,
    /// The prints of those states, in order.
    unlinked: Box<[u64]>,
    memory: Charge,
}

/// Finds a node by its print. A cell holds half of the print, and the node plus one.
pub struct Index {
    cells: Pages,
    _memory: Charge,
}

impl Graph {
    /// A target that is not in the graph. It is no node, since no chunk is quite full or the last that there can be.
    pub const NOWHERE: Node = Node::MAX;

    /// Adds states. Edges to them are missing until [`link`](Self::link).
    pub fn add(&mut self, chunks: Vec<Chunk>) {
        for Chunk { prints, starts, targets, neglect, memory } in chunks {
            self.prints.push(prints);
            self.edges.push(Edges { starts, targets: Box::default(), neglect, unlinked: targets, memory });
        }
    }

    pub fn chunks(&self) -> usize {
        self.prints.len()
    }

    /// A bound on the nodes' numbers.
    pub fn span(&self) -> usize {
        self.chunks() << CHUNK_BITS
    }

    pub fn nodes(&self, chunk: usize) -> Range<Node> {
        let first = (chunk << CHUNK_BITS) as Node;
        first..first + self.prints[chunk].len() as Node
    }

    pub fn print(&self, node: Node) -> u64 {
        print_of(&self.prints, node)
    }

    /// The chunk that has a node's edges, and their positions in it.
    #[inline(always)]
    pub fn edges(&self, node: Node) -> (&Edges, Range<usize>) {
        let (edges, position) = (&self.edges[(node >> CHUNK_BITS) as usize], position(node));
        (edges, edges.starts[position] as usize..edges.starts[position + 1] as usize)
    }

    pub fn find(&self, index: &Index, print: u64) -> Option<Node> {
        index.find(&self.prints, print)
    }

    /// Gives every edge whose target is in the graph that target's number.
    pub fn link(&mut self, monitor: &Monitor) -> Result<Index, Unlinked> {
        if self.span() >= Self::NOWHERE as usize {
            return Err(Reason::Memory.into());
        }
        let index = Index::new(&self.prints, monitor)?;
        let link = |edges: &mut Edges| monitor.poll().map(|()| edges.link(&index, &self.prints));
        self.edges.par_iter_mut().with_min_len(PARALLEL_CHUNKS).try_for_each(link)?;
        Ok(index)
    }
}

#[inline(always)]
fn position(node: Node) -> usize {
    node as usize & ((1 << CHUNK_BITS) - 1)
}

#[inline(always)]
fn print_of(prints: &[Box<[u64]>], node: Node) -> u64 {
    prints[(node >> CHUNK_BITS) as usize][position(node)]
}

impl Edges {
    fn link(&mut self, index: &Index, prints: &[Box<[u64]>]) {
        if self.unlinked.is_empty() {
            return;
        }
        if self.targets.is_empty() {
            self.targets = vec![Graph::NOWHERE; self.unlinked.len()].into();
            self.memory.add(size_of_val(&*self.targets));
        }
        let mut missing = Vec::new();
        let open = self.targets.iter_mut().filter(|target| **target == Graph::NOWHERE);
        for (target, print) in open.zip(index.prefetching(&self.unlinked)) {
            match index.find(prints, print) {
                Some(node) => *target = node,
                None => missing.push(print),
            }
        }
        self.memory.release(8 * (self.unlinked.len() - missing.len()));
        self.unlinked = missing.into();
    }
}

impl Index {
    fn new(prints: &[Box<[u64]>], monitor: &Monitor) -> Result<Self, Unlinked> {
        let nodes: usize = prints.iter().map(|chunk| chunk.len()).sum();
        let cells = 2 * nodes + 1;
        if 8 * cells as u64 > monitor.budget.room() {
            return Err(Reason::Memory.into());
        }
        let index =
            Self { cells: Pages::new(cells).map_err(|_| Reason::Memory)?, _memory: monitor.budget.charge(8 * cells) };
        prints.par_iter().with_min_len(PARALLEL_CHUNKS).enumerate().try_for_each(|(chunk, own)| {
            monitor.poll()?;
            let mut nodes = index.prefetching(own).zip((chunk << CHUNK_BITS) as Node..);
            nodes.try_for_each(|(print, node)| index.insert(prints, print, node))
        })?;
        Ok(index)
    }

    #[inline(always)]
    fn home(&self, print: u64) -> usize {
        ((u128::from(print) * self.cells.len() as u128) >> 64) as usize
    }

    #[inline(always)]
    fn prefetching(&self, prints: &[u64]) -> impl Iterator<Item = u64> {
        prints.iter().enumerate().map(move |(at, &print)| {
            prints.get(at + LOOKAHEAD).inspect(|&&ahead| prefetch(&self.cells[self.home(ahead)]));
            print
        })
    }

    /// Looks at the cells in which a print can be, up to the first that `read` gives 0 for.
    ///
    /// A cell is written once and guards nothing that changes, so relaxed operations are enough.
    #[inline(always)]
    fn search(&self, prints: &[Box<[u64]>], print: u64, read: impl Fn(usize) -> u64) -> Option<Node> {
        let mut at = self.home(print);
        loop {
            let cell = read(at);
            let node = (cell as Node).checked_sub(1)?;
            if cell >> 32 == print & 0xffff_ffff && print_of(prints, node) == print {
                return Some(node);
            }
            at = if at + 1 == self.cells.len() { 0 } else { at + 1 };
        }
    }

    #[inline(always)]
    fn insert(&self, prints: &[Box<[u64]>], print: u64, node: Node) -> Result<(), Unlinked> {
        let own = print << 32 | u64::from(node + 1);
        let fill = |at: usize| self.cells[at].compare_exchange(0, own, Relaxed, Relaxed).unwrap_or_else(|taken| taken);
        self.search(prints, print, fill).map_or(Ok(()), |_| Err(Unlinked::Collision))
    }

    #[inline(always)]
    fn find(&self, prints: &[Box<[u64]>], print: u64) -> Option<Node> {
        self.search(prints, print, |at| self.cells[at].load(Relaxed))
    }
}
