//! The record of one step, as far as it has come.

use std::rc::Rc;

use racewalk_report::Choice;

use super::{Message, State};
use crate::duties::Duties;
use crate::ir::{LocationId, ProcTypeId, SiteId};
use crate::space::Fault;

/// How many statements of one step are recorded. A loop inside a step can run millions.
const RECORDED_STATEMENTS: usize = 200;

/// The statements of a step, and the state after each.
#[derive(Clone, Debug, Default)]
pub struct Path {
    /// All but the last, which is apart so that a long step need not copy these.
    leading: Option<Rc<Vec<Rc<Executed>>>>,
    last: Option<Rc<Executed>>,
    /// How many statements are left out before the last.
    pub omitted: u64,
    /// The turns of all processes that take part.
    pub movers: Duties,
    /// It has gone ahead after a failed assertion.
    pub has_failed: bool,
    /// Which of its state's steps or errors it is, once it is complete.
    pub choice: Choice,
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
    /// Its location, and the position of its edge there. `None` if something else than an edge failed.
    pub edge: Option<(LocationId, usize)>,
    /// What it sent or received.
    pub message: Message,
    /// Whether it got as far as its effects.
    pub is_taken: bool,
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
    /// The recorded statements, in order.
    pub fn executed(&self) -> impl Iterator<Item = &Executed> {
        self.leading.iter().flat_map(|leading| leading.iter()).chain(&self.last).map(Rc::as_ref)
    }

    /// The state that the path has reached, unless it is empty.
    pub fn end(&self) -> Option<&State> {
        self.last.as_ref().map(|executed| &executed.after)
    }

    /// The same, without a copy if nobody shares it.
    pub fn into_end(self) -> Option<State> {
        Some(Rc::try_unwrap(self.last?).map_or_else(|shared| shared.after.clone(), |executed| executed.after))
    }

    pub(super) fn extended(&self, executed: Executed) -> Self {
        let mut path = Self { movers: self.movers | Duties::turn_of(executed.pid), ..self.clone() };
        if let Some(previous) = path.last.replace(Rc::new(executed)) {
            let leading = path.leading.get_or_insert_default();
            if leading.len() + 1 < RECORDED_STATEMENTS {
                Rc::make_mut(leading).push(previous)
            } else {
                path.omitted += 1
            }
        }
        path
    }
}
