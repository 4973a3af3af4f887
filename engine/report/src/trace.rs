//! A run of a model, as people read it.

use serde::{Deserialize, Serialize};

use crate::Verdict;

/// One edge of the unreduced state graph.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    /// Its statements, in order: several for an indivisible sequence or a rendezvous. Never empty.
    pub actions: Vec<Action>,
    /// How many statements of a very long sequence are left out before the last of `actions`.
    pub omitted: u64,
}

/// One statement that one process ran.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Action {
    /// The process's number.
    pub pid: u32,
    /// The name of the process's type.
    pub process: String,
    /// The statement's file.
    pub file: String,
    /// The statement's line.
    pub line: u32,
    /// The statement's column.
    pub column: u32,
    /// The statement as the user wrote it, on one line.
    pub statement: String,
    /// The variables and channels whose values it changed.
    pub changes: Vec<Change>,
    /// What it printed.
    pub output: String,
}

/// A new value of a variable or a channel.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    /// Such as `queue[2].size`.
    pub name: String,
    /// The process that owns it, unless it is global.
    pub pid: Option<u32>,
    /// The value before.
    pub before: String,
    /// The value after.
    pub after: String,
}

/// The value of a variable or a channel at the end of a trace.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Binding {
    /// Such as `queue[2].size`.
    pub name: String,
    /// The process that owns it, unless it is global.
    pub pid: Option<u32>,
    /// The value.
    pub value: String,
}

/// Where a process stands at the end of a trace.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Standing {
    /// The process's number.
    pub pid: u32,
    /// The name of the process's type.
    pub process: String,
    /// The file of its next statement.
    pub file: String,
    /// The line of its next statement.
    pub line: u32,
    /// Its next statement, on one line.
    pub statement: String,
    /// Whether it is allowed to stop there for good.
    pub valid_end: bool,
}

/// The end of a trace that repeats for ever.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cycle {
    /// How many steps come before it. If that is all of them, the run has stopped and its last state repeats.
    pub start: u64,
    /// The processes that never move in it.
    pub idle: Vec<Idle>,
    /// If it is not weakly fair, the property's verdict over the runs that are.
    pub verdict_if_fair: Option<Verdict>,
}

impl Cycle {
    /// Whether it is weakly fair.
    pub fn is_fair(&self) -> bool {
        self.idle.iter().all(|idle| idle.could_move != Readiness::Always)
    }
}

/// A process that never moves in a cycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Idle {
    /// The process's number.
    pub pid: u32,
    /// In which of the cycle's states it could have.
    pub could_move: Readiness,
}

/// In which states of a cycle a process has a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Readiness {
    /// In all.
    Always,
    /// In some.
    Sometimes,
    /// In none.
    Never,
}
