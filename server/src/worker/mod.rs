//! Running the engine: in a child process for a daemon, or on a thread for the user whose process this is.

mod child;
mod pipe;
mod process;
mod sandbox;
mod thread;
mod watchdog;

use std::path::PathBuf;
use std::sync::Arc;

use racewalk_report::{Control, Job, Outcome, Progress, Reason};

pub use self::child::work;
pub use self::pipe::{Order, Shelter};
use crate::job::JobHandle;
use crate::result::JobResult;
use crate::schedule::Grant;

/// What a worker may use beyond its job's memory limit, which does not count the program, the model or its code.
pub const OVERHEAD_BYTES: u64 = 64 << 20;

/// What runs a job. It blocks until the job ends.
pub type Engine = Arc<dyn Fn(&Job, &Control, &(dyn Fn(Progress) + Sync)) -> Outcome + Send + Sync>;

/// Where jobs run.
pub enum Workers {
    /// On threads. Nothing but the engine itself holds a job to its limits.
    Threads(Engine),
    /// Each in a process of this program, which calls [`work`] when its one argument is `worker`.
    Processes(PathBuf),
}

/// How one attempt at a job ended.
pub enum Ending {
    Done {
        result: JobResult,
        /// Whether more memory might have given a better result.
        cramped: bool,
    },
    /// The worker did not keep to a limit or heed a cancellation, and was killed.
    Stopped(Reason),
    SliceUsed,
    Evicted,
}

impl Ending {
    pub fn failed(message: impl Into<String>) -> Self {
        Self::Done { result: JobResult::failed(message), cramped: false }
    }
}

impl Workers {
    pub(crate) async fn run(&self, order: Order, grant: &Grant, handle: &JobHandle, result_bytes: u64) -> Ending {
        match self {
            Self::Threads(engine) => thread::run(Arc::clone(engine), order, handle).await,
            Self::Processes(program) => process::run(program, order, grant, handle, result_bytes).await,
        }
    }
}
