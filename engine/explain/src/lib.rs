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

pub use graphs::{automata, state_graph};
pub use interleavings::{Uncounted, interleavings};
pub use story::{Cause, Story};

use racewalk_model::interp::{Interpreter, State};
use racewalk_model::ir::Trigger;

/// Such as "cashier 0".
fn process_name(interpreter: &Interpreter, state: &State, pid: usize) -> String {
    format!("{} {pid}", interpreter.model()[state.processes[pid].proc_type].name)
}

/// Whether all that is left for a process is to be removed.
fn has_finished(interpreter: &Interpreter, state: &State, pid: usize) -> bool {
    interpreter.standing(state, pid).edges.iter().all(|edge| matches!(edge.trigger, Trigger::Exit))
}
