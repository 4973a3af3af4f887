//! The labels of one body.
//!
//! Every pair of braces is a scope, so each call of an inline has labels of its own. A `goto` takes the label in the
//! nearest scope around it, and failing that one in some other block, which is how it jumps into a sequence.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use super::graph::NodeId;
use crate::diagnostics::Pos;
use crate::syntax::ast::Name;

/// The body itself is scope 0.
pub type ScopeId = usize;

#[derive(Default)]
pub struct Labels<'a> {
    /// The scope around each scope from 1 up.
    parents: Vec<ScopeId>,
    declared: HashMap<(&'a str, ScopeId), (NodeId, Pos)>,
    /// The first label of each name in the body.
    first: HashMap<&'a str, NodeId>,
    /// The names that have more than one.
    repeated: HashSet<&'a str>,
    /// The first label of each name in each plain block, such as an inline call, or in the `atomic`s within it.
    first_in_block: HashMap<(&'a str, ScopeId), NodeId>,
}

impl<'a> Labels<'a> {
    pub fn open_scope(&mut self, parent: ScopeId) -> ScopeId {
        self.parents.push(parent);
        self.parents.len()
    }

    /// `block` is the scope of the innermost plain block. Fails with the place of a label that it clashes with.
    pub fn declare(&mut self, label: Name<'a>, scope: ScopeId, block: ScopeId, node: NodeId) -> Result<(), Pos> {
        match self.declared.entry((label.text, scope)) {
            Entry::Occupied(earlier) => return Err(earlier.get().1),
            Entry::Vacant(entry) => entry.insert((node, label.pos)),
        };
        if *self.first.entry(label.text).or_insert(node) != node {
            self.repeated.insert(label.text);
        }
        self.first_in_block.entry((label.text, block)).or_insert(node);
        Ok(())
    }

    pub fn seen_from(&self, scope: ScopeId, name: &'a str) -> Option<NodeId> {
        let outwards = std::iter::successors(Some(scope), |&scope| self.parents.get(scope.checked_sub(1)?).copied());
        let in_scope = |scope| self.declared.get(&(name, scope)).map(|(node, _)| node);
        let near = outwards
            .clone()
            .find_map(in_scope)
            .or_else(|| outwards.clone().find_map(|scope| self.first_in_block.get(&(name, scope))));
        near.or(self.first.get(name)).copied()
    }

    pub fn seen_from_outside(&self, name: &'a str) -> Option<NodeId> {
        self.seen_from(0, name)
    }

    pub fn is_repeated(&self, name: &str) -> bool {
        self.repeated.contains(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.first.keys().copied()
    }
}
