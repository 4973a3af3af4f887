//! The record of one step, as far as it has come.

use std::rc::Rc;

use super::State;
use crate::ir::{ProcTypeId, SiteId};
use crate::space::Fault;

/// How many statements of one step are recorded. A loop inside a step can run millions.
const RECORDED_STATEMENTS: usize = 200;

/// The statements of a step, and the state after each.
#[derive(Clone, Debug, Default)]
pub struct Path {
    /// In order.
    pub executed: Vec<Rc<Executed>>,
    /// How many statements are left out before the last of `executed`.
    pub omitted: u64,
}

/// One statement of a step.
#[derive(Debug)]
pub struct Executed {
    /// Who ran it.
    pub pid: usize,
    /// That process's type.
    pub proc_type: ProcTypeId,
    /// The statement.
    pub site: SiteId,
    /// What it printed.
    pub output: String,
    /// The state after it or, if it failed, at that moment.
    pub after: State,
}

/// An error, and the part of a step that leads to it.
#[derive(Clone, Debug)]
pub struct Failure {
    /// Its kind and place.
    pub fault: Fault,
    /// What happened, with the values involved.
    pub message: String,
    /// Ends with the statement that failed. Empty if the error is in a state and not in a step.
    pub path: Path,
}

impl Path {
    /// The state that the path has reached, unless it is empty.
    pub fn end(&self) -> Option<&State> {
        self.executed.last().map(|executed| &executed.after)
    }

    pub(super) fn extended(&self, executed: Executed) -> Self {
        let mut path = self.clone();
        if path.executed.len() == RECORDED_STATEMENTS {
            path.executed.pop();
            path.omitted += 1;
        }
        path.executed.push(Rc::new(executed));
        path
    }
}
