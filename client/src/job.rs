//! The calls that take a model to its answer.

use prost::Message;
use racewalk_proto::MAX_REQUEST_BYTES;
use racewalk_proto::v1::{self, event, outcome};
use tokio::sync::watch;
use tonic::Status;

use crate::connection::Client;
use crate::files::ModelFiles;
use crate::report::{Failure, Report};
use crate::retry::retrying;

/// What becomes of a job once it has been answered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Afterwards {
    Keep,
    Delete,
}

/// Submits the model, again with more files for as long as the server needs them, and fetches the report.
///
/// The job is cancelled once for each rise of `cancellations`.
pub async fn run(
    client: &Client,
    files: &mut ModelFiles,
    options: v1::Options,
    limits: v1::Limits,
    cancellations: watch::Receiver<u32>,
    afterwards: Afterwards,
    mut on_event: impl FnMut(&event::Kind),
) -> Result<Report, Failure> {
    loop {
        let job = submit(client, files, options.clone(), limits).await?;
        let outcome = tokio::select! {
            outcome = job.watch(&mut on_event) => outcome?,
            Err(status) = job.forward(cancellations.clone()) => return Err(status.into()),
        };
        let answer = match outcome.kind {
            Some(outcome::Kind::NeedFiles(need)) => files.supply(&need.paths).map(|()| None),
            _ => job.report(outcome).await.map(Some),
        };
        if afterwards == Afterwards::Delete {
            // At worst it stays until it expires.
            _ = job.delete().await;
        }
        if let Some(report) = answer? {
            return Ok(report);
        }
    }
}

/// Adds the files that the model includes, so that a job which nobody waits for has them all.
pub async fn gather(client: &Client, files: &mut ModelFiles) -> Result<(), Failure> {
    while files.has_includes() {
        let request = within_limit(v1::AnalyzeRequest { input: Some(files.input()), index: false })?;
        let analysis = retrying(async || client.clone().analyze(request.clone()).await).await?.into_inner();
        let Some(need) = analysis.need_files else { break };
        files.supply(&need.paths)?;
    }
    Ok(())
}

/// However often the call has to be repeated, it makes one job.
pub async fn submit(
    client: &Client,
    files: &ModelFiles,
    options: v1::Options,
    limits: v1::Limits,
) -> Result<Submitted, Failure> {
    let request = within_limit(v1::SubmitJobRequest {
        input: Some(files.input()),
        options: Some(options),
        limits: Some(limits),
        request_id: request_id()?,
        keep_request: false,
    })?;
    let job_id = retrying(async || client.clone().submit_job(request.clone()).await).await?.into_inner().job_id;
    Ok(Submitted { client: client.clone(), job_id })
}

pub fn request_id() -> Result<String, Failure> {
    let random = getrandom::u64().map_err(|error| Failure::not_run(format!("there are no random numbers: {error}")))?;
    Ok(format!("{random:x}"))
}

pub fn within_limit<M: Message>(request: M) -> Result<M, Failure> {
    if request.encoded_len() > MAX_REQUEST_BYTES { Err(crate::files::too_large_together()) } else { Ok(request) }
}

/// A job that a server has.
pub struct Submitted {
    pub client: Client,
    pub job_id: String,
}

impl Submitted {
    /// Follows the job to its end. A stream that breaks is picked up after the last event seen.
    pub async fn watch(&self, on_event: &mut impl FnMut(&event::Kind)) -> Result<v1::Outcome, Status> {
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
        let mut sent = 0;
        while cancellations.wait_for(|&count| count > sent).await.is_ok() {
            self.cancel().await?;
            sent += 1;
        }
        Ok(())
    }

    pub async fn cancel(&self) -> Result<(), Status> {
        let request = v1::CancelJobRequest { job_id: self.job_id.clone() };
        retrying(async || self.client.clone().cancel_job(request.clone()).await).await.map(drop)
    }

    pub async fn info(&self) -> Result<v1::JobInfo, Status> {
        let request = v1::GetJobRequest { job_id: self.job_id.clone() };
        Ok(retrying(async || self.client.clone().get_job(request.clone()).await).await?.into_inner())
    }

    pub async fn delete(&self) -> Result<(), Status> {
        let request = v1::DeleteJobRequest { job_id: self.job_id.clone() };
        retrying(async || self.client.clone().delete_job(request.clone()).await).await.map(drop)
    }

    /// The report of the job, which has ended with this outcome.
    pub async fn report(&self, outcome: v1::Outcome) -> Result<Report, Failure> {
        match outcome.kind {
            Some(outcome::Kind::Answer(answer)) => Ok(retrying(async || self.fetch(&answer).await).await?),
            Some(outcome::Kind::NeedFiles(need)) => {
                Err(Failure::NotRun(format!("the job was submitted without {}", need.paths.join(", "))))
            }
            Some(outcome::Kind::Failure(message)) => Err(Failure::NotRun(message)),
            None => Err(Failure::not_run("the job ended in a way that this client does not know")),
        }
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

#[cfg(test)]
mod tests;
