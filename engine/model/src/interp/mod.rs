//! The reference interpreter: the IR's meaning, written for obviousness and not for speed.
//!
//! It replays every counterexample, and it is what compiled code is tested against.

mod access;
mod edge;
mod effect;
mod eval;
mod explore;
mod path;
mod show;
mod state;
mod step;

pub use access::{Accesses, Cell, Passage, Read, Store};
pub use explore::{Exploration, explore};
pub use path::{Executed, Failure, Path};
use racewalk_report::ErrorKind;
pub use state::{Frame, Message, Process, State};
pub use step::{Interrupted, Steps, Wanted};

use crate::analysis::owner_index;
use crate::ir::{Model, ProcTypeId, VarId};

/// Runs a model.
#[derive(Debug)]
pub struct Interpreter<'m> {
    model: &'m Model,
    /// For each variable, where its elements start in its owner's [`Frame::values`].
    offsets: Vec<usize>,
    /// What the frames of each owner hold: globals first.
    owners: Vec<Owner>,
    /// A step of more statements is taken to be endless. That is for showing one that is known to be, since a loop
    /// that counts through an `int` is too long to interpret.
    pub longest_step: u64,
}

#[derive(Debug, Default)]
struct Owner {
    variables: Vec<VarId>,
    values: usize,
    /// The variable and the element that each channel is created with.
    channels: Vec<(VarId, usize)>,
}

/// A run-time error, before it has a place.
#[derive(Debug)]
struct Trap {
    kind: ErrorKind,
    message: String,
}

impl Trap {
    fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }
}

impl<'m> Interpreter<'m> {
    /// Prepares to run a model.
    pub fn new(model: &'m Model) -> Self {
        let mut offsets = vec![0; model.variables.len()];
        let mut owners = Vec::new();
        for variables in model.variables_by_owner() {
            let mut owner = Owner::default();
            for &var in &variables {
                offsets[var.index()] = owner.values;
                owner.values += model[var].elements();
                if model[var].channel.is_some() {
                    owner.channels.extend((0..model[var].elements()).map(|element| (var, element)));
                }
            }
            owners.push(Owner { variables, ..owner });
        }
        Self { model, offsets, owners, longest_step: u64::MAX }
    }

    /// The model that it runs.
    pub fn model(&self) -> &'m Model {
        self.model
    }

    /// The elements of a variable, in a frame of its owner.
    pub fn values<'f>(&self, frame: &'f Frame, var: VarId) -> &'f [i32] {
        &frame.values[self.offsets[var.index()]..][..self.model[var].elements()]
    }

    /// The same, to be changed.
    pub fn values_mut<'f>(&self, frame: &'f mut Frame, var: VarId) -> &'f mut [i32] {
        &mut frame.values[self.offsets[var.index()]..][..self.model[var].elements()]
    }

    fn owner(&self, owner: Option<ProcTypeId>) -> &Owner {
        &self.owners[owner_index(owner)]
    }
}
