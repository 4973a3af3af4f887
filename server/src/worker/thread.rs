//! Runs the engine on a thread of its own.

use std::any::Any;
use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::thread::{self, JoinHandle};

use prost::Message;
use racewalk_check::STACK_BYTES;
use racewalk_proto::v1::{self, event};
use racewalk_report::{Check, Control, Outcome, Reason};
use tokio::sync::mpsc;

use super::{Ending, Engine, Order};
use crate::job::JobHandle;
use crate::result::JobResult;
use crate::{analysis, wire};

/// What the thread says.
pub enum News {
    Progress(v1::Progress),
    Done { result: JobResult, cramped: bool },
}

/// Starts on an order. The last news is `Done`, even after a panic.
pub fn start(
    engine: Engine,
    order: Order,
    control: Control,
    tell: impl Fn(News) + Send + Sync + 'static,
) -> io::Result<JoinHandle<()>> {
    thread::Builder::new().name("job".to_owned()).stack_size(STACK_BYTES).spawn(move || {
        let work = || -> Result<News, String> {
            let request = v1::SubmitJobRequest::decode(order.request).map_err(|error| error.to_string())?;
            let job = wire::job(v1::SubmitJobRequest { limits: Some(order.limits), ..request })?;
            if order.analyze {
                return Ok(News::Done { result: analysis::read(&job, order.index), cramped: false });
            }
            let outcome = engine(&job, &control, &|progress| tell(News::Progress(wire::progress(progress))));
            // Encoding a long trace takes a while, so it too is kept off the runtime's threads.
            Ok(News::Done { cramped: is_cramped(&outcome, job.limits.memory), result: outcome.into() })
        };
        let done = panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| Err(panic_message(&*panic)));
        let failure = |message| JobResult::failed(format!("internal error: {message}"));
        tell(done.unwrap_or_else(|message| News::Done { result: failure(message), cramped: false }));
    })
}

pub async fn run(engine: Engine, order: Order, handle: &JobHandle) -> Ending {
    let (control, (sender, mut news)) = (Control::default(), mpsc::unbounded_channel());
    // Nobody listens if the server has stopped meanwhile.
    if let Err(error) = start(engine, order, control.clone(), move |news| _ = sender.send(news)) {
        return Ending::failed(format!("cannot start a thread for the job: {error}"));
    }
    loop {
        tokio::select! {
            () = handle.cancelled(control.requests() + 1) => control.cancel(),
            news = news.recv() => match news.expect("the thread tells of its end even after a panic") {
                News::Progress(progress) => handle.announce(event::Kind::Progress(progress)),
                News::Done { result, cramped } => return Ending::Done { result, cramped },
            },
        }
    }
}

/// A search that merely came near its limit counts too, since looking for the shortest trace takes more again.
fn is_cramped(outcome: &Outcome, limit: Option<u64>) -> bool {
    let tight = |check: &Check| {
        check.reason == Some(Reason::Memory)
            || !check.errors.is_empty() && limit.is_some_and(|limit| check.memory > limit / 4)
    };
    matches!(outcome, Outcome::Done(report) if report.checks.iter().any(tight))
}

fn panic_message(panic: &dyn Any) -> String {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    formatted.or_else(|| panic.downcast_ref::<&str>().copied()).unwrap_or("the engine panicked").to_owned()
}
