//! The control-flow graph of one body: a node for each statement, and for each point where branches meet.
//!
//! Where a process can stand decides how many states there are, so the graph keeps the distinctions that SPIN makes.
//! Standing before a block differs from standing before the loop that opens it, for one.

use racewalk_model::ir::{Edge, SiteId, Trigger};

use super::exclusive::ChannelUse;
use super::labels::Labels;
use crate::diagnostics::Pos;

pub type NodeId = usize;

#[derive(Default)]
pub struct Graph<'a> {
    pub nodes: Vec<Node<'a>>,
    pub start: NodeId,
    pub escapes: Vec<Escape>,
    pub labels: Labels<'a>,
}

pub struct Node<'a> {
    pub kind: NodeKind,
    /// Where control goes after a step, a jump or a link.
    pub next: NodeId,
    pub region: Region,
    /// Whether the process keeps control after it: it is in an atomic sequence, and not the end of the outermost.
    pub keeps_control: bool,
    pub labels: Vec<&'a str>,
    /// What `pc_value` gives.
    pub number: i32,
    pub pos: Pos,
}

pub enum NodeKind {
    Step(Box<Step>),
    /// An `if` or a `do`, with the first node of each option. An `else` is last.
    Choice {
        options: Vec<NodeId>,
        is_loop: bool,
    },
    /// Braces of any kind, with the first node in them.
    Block(NodeId),
    /// A `goto`, a `break` or the end of a choice. It is a step only where it cannot be passed over.
    Jump(SiteId),
    /// It only ties nodes together, and no process ever stands here.
    Link,
}

pub struct Step {
    /// It has no target yet, and yields to nothing.
    pub edge: Edge,
    pub channel_uses: Vec<ChannelUse>,
    pub is_else: bool,
}

/// The constructs around a node.
#[derive(Clone, Copy, Default)]
pub struct Region {
    pub is_atomic: bool,
    /// The block of the outermost `d_step`.
    pub d_step: Option<NodeId>,
    /// The innermost `unless`, as a position in [`Graph::escapes`].
    pub escape: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Escape {
    pub first: NodeId,
    pub outer: Option<usize>,
}

impl Graph<'_> {
    pub fn steps_mut(&mut self) -> impl Iterator<Item = &mut Step> {
        self.nodes.iter_mut().filter_map(|node| match &mut node.kind {
            NodeKind::Step(step) => Some(&mut **step),
            _ => None,
        })
    }

    /// The first node from `id` that is not a link.
    pub fn past_links(&self, mut id: NodeId) -> NodeId {
        while let NodeKind::Link = self.nodes[id].kind {
            id = self.nodes[id].next;
        }
        id
    }

    pub fn next(&self, id: NodeId) -> NodeId {
        self.past_links(self.nodes[id].next)
    }
}

impl Node<'_> {
    pub fn has_label_starting(&self, prefix: &str) -> bool {
        self.labels.iter().any(|label| label.starts_with(prefix))
    }

    pub fn trigger(&self) -> Option<&Trigger> {
        if let NodeKind::Step(step) = &self.kind { Some(&step.edge.trigger) } else { None }
    }

    pub fn is_else(&self) -> bool {
        matches!(&self.kind, NodeKind::Step(step) if step.is_else)
    }
}
