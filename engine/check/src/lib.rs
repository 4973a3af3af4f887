//! Runs one job: front end, compiler, search and replay.

mod memory;

pub use memory::default_memory;
use racewalk_report::{Control, Job, Outcome, Progress};

/// Runs a job to its end on threads of its own, and blocks meanwhile. `progress` is called about ten times a second.
pub fn run(_job: &Job, _control: &Control, _progress: &(dyn Fn(Progress) + Sync)) -> Outcome {
    Outcome::Failed("the engine is not written yet".to_owned())
}
