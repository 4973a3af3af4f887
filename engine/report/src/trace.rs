//! A run of a model, as people read it.

use std::sync::Arc;

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use crate::Verdict;

/// One edge of the unreduced state graph.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    /// Its statements, in order: several for an indivisible sequence or a rendezvous. It is empty only if it is
    /// not [told](crate::Options::told_steps).
    pub actions: Vec<Action>,
    /// How many statements of a very long sequence are left out before the last of `actions`.
    pub omitted: u64,
    /// How to take it again.
    pub choice: Choice,
    /// The error at the end of the trace depends on it.
    pub matters: bool,
}

/// Picks one of a state's steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    /// The process that begins it.
    pub pid: u32,
    /// Its position among that process's steps, or among its errors.
    pub way: u32,
    /// It is one of the errors, and the run ends with it.
    pub fails: bool,
}

/// A message that is sent or received.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Transfer {
    /// The channel's name.
    pub channel: CompactString,
    /// The channel's number.
    pub channel_number: u32,
    /// The message's fields.
    pub fields: Vec<CompactString>,
    /// It is sent, and not received.
    pub sends: bool,
    /// The channel holds no messages.
    pub rendezvous: bool,
    /// Counts the sends of the run, from 1. A receive has the number of its message's send, or 0 if that is not shown.
    pub id: u64,
}

/// A part of the explanation of an error.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Insight {
    /// `lost_update`, `check_then_act`, `waits` or `wait_cycle`.
    pub pattern: String,
    /// What the trace shows, in one sentence.
    pub text: String,
    /// The steps that it names, counted from 1.
    pub steps: Vec<u64>,
}

/// What is the same each time that a statement runs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Statement {
    /// The name of its process type.
    pub process: String,
    /// Its file.
    pub file: String,
    /// Its line.
    pub line: u32,
    /// Its column.
    pub column: u32,
    /// As the user wrote it, on one line.
    pub text: String,
    /// As SPIN prints it: with macros expanded and every operation in brackets.
    pub normal_form: String,
    /// Its number in its process type, as SPIN counts.
    pub number: u32,
}

/// One statement that one process ran. It is kept small, since a trace can have a million.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Action {
    /// The process's number.
    pub pid: u32,
    /// What it ran.
    pub statement: Arc<Statement>,
    /// The message that it sent or received.
    pub transfer: Option<Box<Transfer>>,
    /// The process that it started.
    pub starts: Option<Box<Standing>>,
    /// It removed its finished process.
    pub exits: bool,
    /// The variables that it stored to, also if that changed nothing, and the channels that it changed.
    pub changes: Vec<Change>,
    /// What it printed.
    pub output: String,
}

/// A new value of a variable or a channel.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    /// Such as `queue[2].size`.
    pub name: CompactString,
    /// The process that owns it, unless it is global.
    pub pid: Option<u32>,
    /// If it is the contents of a channel, that channel's number.
    pub channel_number: Option<u32>,
    /// The value before.
    pub before: CompactString,
    /// The value after.
    pub after: CompactString,
}

/// The value of a variable or a channel at the end of a trace.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Binding {
    /// Such as `queue[2].size`.
    pub name: String,
    /// The process that owns it, unless it is global.
    pub pid: Option<u32>,
    /// If it is the contents of a channel, that channel's number.
    pub channel_number: Option<u32>,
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
    /// The number of its location, as SPIN counts.
    pub number: u32,
    /// Whether it is allowed to stop there for good.
    pub valid_end: bool,
    /// Whether all that is left for it is to be removed.
    pub has_finished: bool,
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
