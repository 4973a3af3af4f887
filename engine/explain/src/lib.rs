//! Runs and models as people read them, from the interpreter alone.
//!
//! A [`Story`] is told a run one step at a time. It gives the trace, the steps that the end depends on, and the patterns
//! that their reads and writes show.

mod deadlock;
mod dependence;
mod graphs;
mod interleavings;
mod races;
mod story;

use std::fmt;

pub use graphs::{automata, state_graph};
pub use interleavings::{Uncounted, interleavings};
pub use story::{Cause, Story};

use racewalk_model::interp::{Interpreter, State};
use racewalk_model::ir::Trigger;

/// It is written as "cashier 0".
#[derive(Clone, Copy)]
struct ProcessName<'m>(&'m str, usize);

impl fmt::Display for ProcessName<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.0, self.1)
    }
}

fn process_name<'m>(interpreter: &Interpreter<'m>, state: &State, pid: usize) -> ProcessName<'m> {
    ProcessName(&interpreter.model()[state.processes[pid].proc_type].name, pid)
}

/// Whether all that is left for a process is to be removed.
fn has_finished(interpreter: &Interpreter, state: &State, pid: usize) -> bool {
    interpreter.standing(state, pid).edges.iter().all(|edge| matches!(edge.trigger, Trigger::Exit))
}
