//! The calls that take a model to its answer.

use std::time::Duration;

use prost::Message;
use racewalk_proto::MAX_REQUEST_BYTES;
use racewalk_proto::v1::{self, event, outcome};
use tokio::sync::watch;
use tonic::{Code, Status};

use crate::connection::Client;
use crate::files::ModelFiles;
use crate::report::{Failure, Report};

/// The waits, in milliseconds, before each new try of a call whose connection broke.
const RETRY_WAITS: [u64; 6] = [0, 100, 250, 500, 1000, 2000];

/// Submits the model, again with more files for as long as the server needs them, and fetches the report.
///
/// The job is cancelled once for each rise of `cancellations`.
pub async fn run(
    mut client: Client,
    mut files: ModelFiles,
    options: v1::Options,
    limits: v1::Limits,
    cancellations: watch::Receiver<u32>,
    mut on_event: impl FnMut(&event::Kind),
) -> Result<Report, Failure> {
    loop {
        let request =
            v1::SubmitJobRequest { input: Some(files.input()), options: Some(options.clone()), limits: Some(limits) };
        if request.encoded_len() > MAX_REQUEST_BYTES {
            return Err(crate::files::too_large_together());
        }
        let job_id = client.submit_job(request).await?.into_inner().job_id;
        let job = Submitted { client: client.clone(), job_id };
        let outcome = tokio::select! {
            outcome = job.watch(&mut on_event) => outcome?,
            Err(status) = job.forward(cancellations.clone()) => return Err(status.into()),
        };
        match outcome.kind {
            Some(outcome::Kind::Answer(answer)) => return Ok(retrying(async || job.fetch(&answer).await).await?),
            Some(outcome::Kind::NeedFiles(need)) => files.supply(&need.paths)?,
            Some(outcome::Kind::Failure(message)) => return Err(Failure::NotRun(message)),
            None => return Err(Failure::not_run("the job ended in a way that this client does not know")),
        }
    }
}

struct Submitted {
    client: Client,
    job_id: String,
}

impl Submitted {
    /// Follows the job to its end. A stream that breaks is picked up after the last event seen.
    async fn watch(&self, on_event: &mut impl FnMut(&event::Kind)) -> Result<v1::Outcome, Status> {
        let mut request = v1::WatchJobRequest { job_id: self.job_id.clone(), after_sequence: 0 };
        loop {
            // Each stream that brings an event earns a fresh set of tries.
            let (mut events, mut event) = retrying(async || {
                let mut events = self.client.clone().watch_job(request.clone()).await?.into_inner();
                let first = events.message().await?.ok_or_else(|| Status::unavailable("the events ended early"))?;
                Ok((events, first))
            })
            .await?;
            loop {
                request.after_sequence = event.sequence;
                match event.kind {
                    Some(event::Kind::Finished(outcome)) => return Ok(outcome),
                    Some(kind) => on_event(&kind),
                    None => {}
                }
                let Ok(Some(next)) = events.message().await else { break };
                event = next;
            }
        }
    }

    /// Passes the user's cancellations on, including those that came before the job existed.
    async fn forward(&self, mut cancellations: watch::Receiver<u32>) -> Result<(), Status> {
        let request = v1::CancelJobRequest { job_id: self.job_id.clone() };
        let mut sent = 0;
        while cancellations.wait_for(|&count| count > sent).await.is_ok() {
            retrying(async || self.client.clone().cancel_job(request.clone()).await).await?;
            sent += 1;
        }
        Ok(())
    }

    async fn fetch(&self, answer: &v1::Answer) -> Result<Report, Status> {
        let request = v1::GetResultRequest { job_id: self.job_id.clone() };
        let mut parts = self.client.clone().get_result(request).await?.into_inner();
        let mut report = Report::new(answer.clone());
        while let Some(part) = parts.message().await? {
            if let Some(part) = part.kind {
                report.add(part).ok_or_else(|| Status::data_loss("the parts of the result are out of order"))?;
            }
        }
        Ok(report)
    }
}

/// Repeats a call while it fails in one of the ways in which gRPC reports a broken connection.
async fn retrying<T>(call: impl AsyncFn() -> Result<T, Status>) -> Result<T, Status> {
    for wait in RETRY_WAITS {
        match call().await {
            Err(status)
                if matches!(status.code(), Code::Unavailable | Code::Unknown | Code::Internal | Code::Cancelled) =>
            {
                tokio::time::sleep(Duration::from_millis(wait)).await;
            }
            settled => return settled,
        }
    }
    call().await
}

#[cfg(test)]
mod tests;
