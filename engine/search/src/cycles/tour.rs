//! A short cycle through one node of an accepted component, which neglects no duty.
//!
//! It depends on the order of each node's edges and not on the nodes' numbers, so not on timing.

use std::collections::VecDeque;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use racewalk_model::duties::Duties;
use racewalk_report::Reason;

use super::graph::{Graph, Node};
use crate::Monitor;

const NODES_PER_POLL: usize = 1 << 12;

/// An edge, by its target and what it neglects.
pub type Hop = (Node, Duties);

/// Goes to the nearest edge that does a duty which is still open, until none is, and then home. `component` is sorted.
pub fn tour(graph: &Graph, component: &[Node], start: Node, monitor: &Monitor) -> Result<Vec<Hop>, Reason> {
    let inside = Inside { graph, component, monitor };
    // What no edge from the start neglects is done by any cycle.
    let mut open = inside.hops(start).fold(Duties::NONE, |any, (_, neglected)| any | neglected);
    let mut tour: Vec<Hop> = Vec::new();
    loop {
        let at = tour.last().map(|&(node, _)| node);
        if open == Duties::NONE && at == Some(start) {
            return Ok(tour);
        }
        let is_goal =
            |(node, neglected): Hop| if open == Duties::NONE { node == start } else { !neglected.contains(open) };
        let way = inside.shortest_way(at.unwrap_or(start), is_goal)?;
        open = way.iter().fold(open, |open, &(_, neglected)| open & neglected);
        tour.extend(way);
    }
}

struct Inside<'a> {
    graph: &'a Graph,
    component: &'a [Node],
    monitor: &'a Monitor<'a>,
}

impl Inside<'_> {
    /// The last edge comes first, since it is as a rule that of the highest pid.
    fn hops(&self, node: Node) -> impl Iterator<Item = Hop> {
        let (edges, positions) = self.graph.edges(node);
        let hops = positions.rev().map(|edge| (edges.targets[edge], edges.neglect.of(edge)));
        hops.filter(|(target, _)| self.component.binary_search(target).is_ok())
    }

    fn shortest_way(&self, from: Node, is_goal: impl Fn(Hop) -> bool) -> Result<Vec<Hop>, Reason> {
        let (mut parents, mut queue): (HashMap<Node, Node>, _) =
            (HashMap::from([(from, from)]), VecDeque::from([from]));
        let mut memory = self.monitor.budget.charge(0);
        for visited in 1_usize.. {
            let mut node = queue.pop_front().expect("an accepted component has such an edge");
            if let Some(last) = self.hops(node).find(|&hop| is_goal(hop)) {
                let mut way = vec![last];
                while node != from {
                    way.extend(self.hops(parents[&node]).find(|&(target, _)| target == node));
                    node = parents[&node];
                }
                way.reverse();
                return Ok(way);
            }
            for (target, _) in self.hops(node) {
                if let Entry::Vacant(unseen) = parents.entry(target) {
                    unseen.insert(node);
                    queue.push_back(target);
                }
            }
            if visited.is_multiple_of(NODES_PER_POLL) {
                memory.add(parents.allocation_size().saturating_sub(memory.bytes()));
                self.monitor.poll()?;
                if self.monitor.budget.exceeded() {
                    break;
                }
            }
        }
        Err(Reason::Memory)
    }
}
