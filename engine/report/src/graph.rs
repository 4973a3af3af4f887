//! Graphs to be drawn.

use serde::{Deserialize, Serialize};

/// An automaton or a state space. It starts at its first node.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Graph {
    /// What it is the graph of.
    pub name: String,
    /// Its nodes.
    pub nodes: Vec<Node>,
    /// Its edges.
    pub arrows: Vec<Arrow>,
}

/// A location or a state.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Node {
    /// It can have several lines.
    pub label: String,
    /// What is special about it.
    pub role: Role,
}

/// What is special about a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// Nothing.
    #[default]
    Plain,
    /// A run may stop here.
    End,
    /// It is accepting.
    Accepting,
    /// It is an error.
    Error,
}

/// A statement or a step.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Arrow {
    /// The position of a node.
    pub from: u32,
    /// The position of a node.
    pub to: u32,
    /// One line.
    pub label: String,
}
