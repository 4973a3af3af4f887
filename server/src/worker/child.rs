//! The life of a worker process.

use std::io::{self, Read, Write};
use std::process::{self, ExitCode};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use prost::Message;
use prost::bytes::Bytes;
use racewalk_check::{Checkpointing, Disk, Opening};
use racewalk_report::Control;

use super::pipe::{Note, Order, Shelter, frame};
use super::thread::{self, News};
use super::{Engine, sandbox};
use crate::result::JobResult;
use crate::{Fault, lock};

/// Runs the one job that a daemon writes to standard input. It ends at once if the daemon goes away.
pub fn work() -> ExitCode {
    let control = Control::default();
    if let Err(fault) = begin(control.clone()) {
        tell(News::Done { result: JobResult::failed(format!("cannot start the job: {fault}")), cramped: false });
    }
    let mut input = io::stdin().lock();
    while input.read_exact(&mut [0]).is_ok() {
        control.cancel();
    }
    ExitCode::FAILURE
}

fn begin(control: Control) -> Result<(), Fault> {
    let mut length = [0; 4];
    io::stdin().read_exact(&mut length)?;
    let mut encoded = vec![0; u32::from_be_bytes(length) as usize];
    io::stdin().read_exact(&mut encoded)?;
    let order = Order::decode(Bytes::from(encoded))?;
    let mut files = Vec::new();
    let open = |Shelter { folder, period_millis }: &Shelter| {
        let (opening, period) = (Opening::Unattended, Duration::from_millis(*period_millis));
        Disk::open(&Checkpointing { folder: folder.into(), opening, period }, |file| files.push(sandbox::handle(file)))
            .ok()
    };
    // Without its files a job still runs, only with nothing to fall back on.
    let disk = Mutex::new(order.shelter.as_ref().and_then(open));
    // Before anything looks at what the user sent.
    sandbox::enter(&order.limits, &files)?;
    let engine: Engine = Arc::new(move |job, control, progress| {
        racewalk_check::run_on(lock(&disk).take().unwrap_or_else(Disk::none), job, control, progress)
    });
    thread::start(engine, order, control, tell)?;
    Ok(())
}

/// Ends the process after the last news, without waiting for the engine's threads to wind down.
fn tell(news: News) {
    let mut out = io::stdout().lock();
    let mut send = |note: Note| {
        if out.write_all(&frame(&note)).and_then(|()| out.flush()).is_err() {
            process::exit(1);
        }
    };
    match news {
        News::Progress(progress) => send(Note { progress: Some(progress), ..Note::default() }),
        News::Done { result, cramped } => {
            result.chunks.into_iter().for_each(|chunk| send(Note { chunk: Some(chunk), ..Note::default() }));
            send(Note { outcome: Some(result.outcome), cramped, ..Note::default() });
            process::exit(0);
        }
    }
}
