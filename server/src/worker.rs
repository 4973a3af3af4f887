//! Runs the engine on a thread of its own.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::thread;

use racewalk_check::STACK_BYTES;
use racewalk_proto::v1::event::Kind;
use racewalk_report::{Job, Outcome};
use tokio::sync::oneshot;

use crate::job::JobHandle;
use crate::result::JobResult;
use crate::{Engine, wire};

/// Runs a job to its end. Whatever goes wrong on the way becomes its result.
pub async fn run(engine: Engine, job: Job, handle: Arc<JobHandle>) -> JobResult {
    let (sender, receiver) = oneshot::channel();
    let spawned = thread::Builder::new().name("job".to_owned()).stack_size(STACK_BYTES).spawn(move || {
        let progress = |progress| handle.announce(Kind::Progress(wire::progress(progress)));
        // Encoding a long trace takes a while, so it too is kept off the runtime's threads.
        let work = || JobResult::from(engine(&job, handle.control(), &progress));
        // Nobody listens if the server has stopped meanwhile.
        _ = sender.send(panic::catch_unwind(AssertUnwindSafe(work)));
    });
    let failure = match spawned {
        Ok(_) => match receiver.await.expect("the thread sends even after a panic") {
            Ok(result) => return result,
            Err(panic) => format!("internal error: {}", panic_message(&*panic)),
        },
        Err(error) => format!("cannot start a thread for the job: {error}"),
    };
    JobResult::from(Outcome::Failed(failure))
}

fn panic_message(panic: &dyn Any) -> &str {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    formatted.or_else(|| panic.downcast_ref::<&str>().copied()).unwrap_or("the engine panicked")
}
