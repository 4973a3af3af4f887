//! Diagnostics and symbols without a search. The model is read by a worker, in its user's turn, as a job's is.

use std::time::Duration;

use prost::Message;
use racewalk_proto::v1::{self, outcome};
use racewalk_report::{Job, Outcome};
use tonic::Status;

use crate::job::JobHandle;
use crate::result::JobResult;
use crate::runner::{Runner, Task};
use crate::store::UserId;
use crate::wire;

const TIMEOUT: Duration = Duration::from_secs(10);

pub async fn analyze(
    runner: &Runner,
    user: UserId,
    request: v1::SubmitJobRequest,
    index: bool,
) -> Result<v1::AnalyzeResponse, Status> {
    let limits = v1::Limits { threads: Some(1), timeout: TIMEOUT.try_into().ok(), ..v1::Limits::default() };
    let task = Task::Analyze { request: request.encode_to_vec().into(), index };
    let (result, _) = runner.run(&task, limits, &JobHandle::new(user, 0)).await;
    match result.outcome.kind {
        Some(outcome::Kind::Answer(v1::Answer { reason: Some(reason), .. })) => {
            Err(Status::resource_exhausted(format!("reading the model takes too much {reason}")))
        }
        Some(outcome::Kind::Failure(message)) => Err(Status::aborted(format!("{message:.500}"))),
        Some(outcome::Kind::NeedFiles(need)) => {
            Ok(v1::AnalyzeResponse { need_files: Some(need), ..Default::default() })
        }
        Some(outcome::Kind::Answer(_)) | None => {
            let reply = result.chunks.into_iter().next().unwrap_or_default();
            v1::AnalyzeResponse::decode(reply).map_err(|error| Status::data_loss(error.to_string()))
        }
    }
}

/// The worker's part. If the model could be read, the result's one chunk is the reply.
pub fn read(job: &Job, index: bool) -> JobResult {
    let report = match racewalk_check::analyze(job) {
        Outcome::Done(report) => report,
        unread => return unread.into(),
    };
    let outcome = v1::Outcome { kind: Some(wire::answer(&report)) };
    let start = v1::Place { line: 1, column: 1, end_line: 1, end_column: 1, ..v1::Place::default() };
    let placed = |mut diagnostic: v1::Diagnostic| {
        diagnostic.place.get_or_insert_with(|| v1::Place { file: job.input.main.clone(), ..start.clone() });
        diagnostic
    };
    let count = report.diagnostics.len();
    let diagnostics = wire::list(report.diagnostics.into_iter().map(wire::diagnostic).map(placed));
    let reply = v1::AnalyzeResponse {
        omitted_diagnostics: (count - diagnostics.len()) as u32,
        diagnostics,
        need_files: None,
        index: index.then(|| wire::index(racewalk_check::index(&job.input))),
    };
    JobResult { outcome, chunks: vec![reply.encode_to_vec().into()] }
}
