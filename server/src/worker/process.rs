//! The daemon's side of a worker process. It believes nothing that the worker says about itself.

use std::io;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use prost::Message;
use prost::bytes::Bytes;
use racewalk_proto::v1::event;
use racewalk_report::Reason;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};

use super::pipe::{Note, Order, frame};
use super::{Ending, watchdog};
use crate::job::JobHandle;
use crate::result::JobResult;
use crate::schedule::Grant;

/// More than a chunk and the largest part together.
const MAX_NOTE_BYTES: u32 = 8 << 20;
/// How long a worker gets to answer after its second cancellation. Only a search looks for those.
const CANCEL_GRACE: Duration = Duration::from_secs(2);

/// Runs an order in a new process, which is gone when this returns, and is killed if this is dropped.
pub async fn run(program: &Path, order: Order, grant: &Grant, handle: &JobHandle, result_bytes: u64) -> Ending {
    let mut child = match spawn(program) {
        Ok(child) => child,
        Err(error) => {
            tracing::error!(%error, "cannot start a worker");
            return Ending::failed(format!("the server cannot start a worker: {error}"));
        }
    };
    let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
    let watchdog = watchdog::watch(child.id().expect("nothing has waited for it"), &order, grant);
    let ending = tokio::select! {
        biased;
        heard = listen(output, handle, result_bytes) => heard,
        ending = watchdog => Ok(ending),
        () = grant.evicted.cancelled() => Ok(Ending::Evicted),
        () = instruct(input, order, handle) => Ok(Ending::Stopped(Reason::Cancelled)),
    };
    _ = child.start_kill();
    let status = child.wait().await;
    ending.unwrap_or_else(|_| {
        let status = status.map_or_else(|error| error.to_string(), |status| status.to_string());
        tracing::warn!(status, "a worker died");
        // Memory that cannot be mapped ends a worker with an abort.
        let cramped = status.contains("SIGABRT");
        let message = format!("the job's worker crashed or was killed ({status}); other jobs are not affected");
        Ending::Done { result: JobResult::failed(message), cramped }
    })
}

fn spawn(program: &Path) -> io::Result<Child> {
    let mut command = Command::new(program);
    // What a dying worker prints can quote the model, so it is kept out of the log.
    command.arg("worker").env_clear().stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    // In a group of its own, Ctrl-C for the daemon does not reach it, and all of its threads can be given a priority.
    #[cfg(unix)]
    command.arg0("racewalk").process_group(0);
    command.kill_on_drop(true).spawn()
}

/// Sends the order and the cancellations. Returns when the worker has had its chance to heed them.
async fn instruct(mut input: ChildStdin, order: Order, handle: &JobHandle) {
    // A worker that cannot be written to has died, which its listener finds out.
    _ = input.write_all(&frame(&order)).await;
    drop(order);
    for times in 1..=2 {
        handle.cancelled(times).await;
        _ = input.write_all(&[0]).await;
    }
    tokio::time::sleep(CANCEL_GRACE).await;
}

async fn listen(output: ChildStdout, handle: &JobHandle, result_bytes: u64) -> io::Result<Ending> {
    let (mut output, mut chunks, mut bytes) = (BufReader::new(output), Vec::new(), 0);
    loop {
        let length = output.read_u32().await?;
        if length > MAX_NOTE_BYTES {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let mut encoded = vec![0; length as usize];
        output.read_exact(&mut encoded).await?;
        let Note { progress, chunk, outcome, cramped } = Note::decode(Bytes::from(encoded))?;
        if let Some(progress) = progress {
            handle.announce(event::Kind::Progress(progress));
        }
        if let Some(chunk) = chunk {
            bytes += u64::from(length);
            if bytes > result_bytes {
                return Ok(Ending::failed(format!("the result is larger than the {result_bytes} bytes allowed")));
            }
            chunks.push(chunk);
        }
        if let Some(outcome) = outcome {
            return Ok(Ending::Done { result: JobResult { outcome, chunks }, cramped });
        }
    }
}
