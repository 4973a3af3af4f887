//! Linear temporal logic: from a formula to an automaton that accepts the runs which break it.
//!
//! `normal` pushes negations inwards. `tableau` unfolds the result into what must hold now and what must hold next,
//! after Couvreur (1999). `automaton` keeps the useful part of that, and gives it one kind of accepting state.
//! [`holds`] evaluates a formula on a run directly, and shares nothing with those.

mod automaton;
mod evaluate;
mod normal;
mod tableau;
mod watcher;

pub use automaton::{Automaton, Literal, State, Transition};
pub use evaluate::holds;
pub use tableau::TooLarge;
pub use watcher::Watch;

use petgraph::graph::{DiGraph, NodeIndex};

/// For each of so many nodes, the number of its strongly connected component. No edge leads to a higher number.
fn components(nodes: usize, edges: impl Iterator<Item = (usize, usize)>) -> Vec<usize> {
    let mut graph: DiGraph<(), ()> = DiGraph::from_edges(edges.map(|(from, to)| (from as u32, to as u32)));
    while graph.node_count() < nodes {
        graph.add_node(());
    }
    let mut numbers = vec![0; nodes];
    for (number, members) in petgraph::algo::kosaraju_scc(&graph).into_iter().enumerate() {
        members.into_iter().map(NodeIndex::index).for_each(|member| numbers[member] = number);
    }
    numbers
}
