//! Diagnostics without a search. The model is read by a worker, in its user's turn, as a job's is.

use std::time::Duration;

use prost::Message;
use racewalk_proto::v1::{self, outcome, result_part};
use tonic::Status;

use crate::job::JobHandle;
use crate::runner::{Runner, Task};
use crate::store::UserId;
use crate::{result, wire};

const TIMEOUT: Duration = Duration::from_secs(10);

pub async fn analyze(
    runner: &Runner,
    user: UserId,
    request: v1::SubmitJobRequest,
) -> Result<v1::AnalyzeResponse, Status> {
    let limits = v1::Limits { threads: Some(1), timeout: TIMEOUT.try_into().ok(), ..v1::Limits::default() };
    let task = Task::Analyze(request.encode_to_vec().into());
    let (result, _) = runner.run(&task, limits, &JobHandle::new(user, 0)).await;
    let need_files = match result.outcome.kind {
        Some(outcome::Kind::Answer(v1::Answer { reason: Some(reason), .. })) => {
            return Err(Status::resource_exhausted(format!("reading the model takes too much {reason}")));
        }
        Some(outcome::Kind::Failure(message)) => return Err(Status::aborted(format!("{message:.500}"))),
        Some(outcome::Kind::NeedFiles(need)) => Some(need),
        Some(outcome::Kind::Answer(_)) | None => None,
    };
    let file = request.input.unwrap_or_default().main;
    let start = v1::Place { file, line: 1, column: 1, end_line: 1, end_column: 1, ..v1::Place::default() };
    let mut all = Vec::new();
    for part in result.chunks.into_iter().flat_map(result::parts) {
        if let Some(result_part::Kind::Diagnostic(mut diagnostic)) = part?.kind {
            diagnostic.place.get_or_insert_with(|| start.clone());
            all.push(diagnostic);
        }
    }
    let (count, diagnostics) = (all.len(), wire::list(all));
    Ok(v1::AnalyzeResponse { omitted_diagnostics: (count - diagnostics.len()) as u32, diagnostics, need_files })
}
