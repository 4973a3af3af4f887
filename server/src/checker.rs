//! The calls of the `Checker` service.

use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::{self, BoxStream, Stream, StreamExt};
use racewalk_proto::v1;
use racewalk_proto::v1::checker_server::{Checker, CheckerServer};
use racewalk_report::{ErrorKind, REJECTION_CODES, Reason};
use tokio_util::sync::CancellationToken;
use tonic::{Request, Response, Status};

use crate::accounts::{Caller, invalid_token};
use crate::jobs::{self, Jobs};
use crate::store::Selection;
use crate::{analysis, wire};

pub type Reply<T> = Result<Response<T>, Status>;
pub type Replies<T> = BoxStream<'static, Result<T, Status>>;

/// Ends a stream with a status as soon as `end` is cancelled.
pub fn cut_off<T: Send + 'static>(
    items: impl Stream<Item = Result<T, Status>> + Send + 'static,
    end: &CancellationToken,
    status: fn() -> Status,
) -> Replies<T> {
    let last =
        stream::iter([end.clone()]).filter_map(move |end| async move { end.is_cancelled().then(status).map(Err) });
    items.take_until(end.clone().cancelled_owned()).chain(last).boxed()
}

/// The `Checker` service. Each request must have been marked with its [`Caller`].
pub struct Calls {
    jobs: Arc<Jobs>,
}

impl Calls {
    pub fn server(jobs: Arc<Jobs>) -> CheckerServer<Self> {
        let request_bytes = jobs.config.quotas.request_bytes;
        CheckerServer::new(Self { jobs }).max_decoding_message_size(request_bytes)
    }
}

#[tonic::async_trait]
impl Checker for Calls {
    type WatchJobStream = Replies<v1::Event>;
    type GetResultStream = Replies<v1::ResultPart>;

    async fn submit_job(&self, request: Request<v1::SubmitJobRequest>) -> Reply<v1::SubmitJobResponse> {
        let (caller, request) = Caller::of(request)?;
        self.jobs.validate(&request)?;
        let job_id = self.jobs.clone().submit(caller, request).await?;
        Ok(Response::new(v1::SubmitJobResponse { job_id }))
    }

    async fn watch_job(&self, request: Request<v1::WatchJobRequest>) -> Reply<Self::WatchJobStream> {
        let (caller, v1::WatchJobRequest { job_id, after_sequence }) = Caller::of(request)?;
        let events = self.jobs.events(caller.account.id, job_id, after_sequence).await?.map(Ok);
        let events = cut_off(events, &self.jobs.stopped, jobs::shutting_down);
        Ok(Response::new(cut_off(events, &caller.account.ended, invalid_token)))
    }

    async fn get_result(&self, request: Request<v1::GetResultRequest>) -> Reply<Self::GetResultStream> {
        let (caller, v1::GetResultRequest { job_id }) = Caller::of(request)?;
        let ended = caller.account.ended.clone();
        Ok(Response::new(cut_off(self.jobs.result(caller, job_id).await?, &ended, invalid_token)))
    }

    async fn cancel_job(&self, request: Request<v1::CancelJobRequest>) -> Reply<v1::CancelJobResponse> {
        let (caller, v1::CancelJobRequest { job_id }) = Caller::of(request)?;
        self.jobs.cancel(&caller.account, job_id).await?;
        Ok(Response::new(v1::CancelJobResponse {}))
    }

    async fn get_job(&self, request: Request<v1::GetJobRequest>) -> Reply<v1::JobInfo> {
        let (caller, v1::GetJobRequest { job_id }) = Caller::of(request)?;
        Ok(Response::new(self.jobs.describe(caller.account.id, job_id).await?))
    }

    async fn list_jobs(&self, request: Request<v1::ListJobsRequest>) -> Reply<v1::ListJobsResponse> {
        let (caller, page) = Caller::of(request)?;
        Ok(Response::new(self.jobs.list(Selection::Of(caller.account.id), page).await?))
    }

    async fn delete_job(&self, request: Request<v1::DeleteJobRequest>) -> Reply<v1::DeleteJobResponse> {
        let (caller, v1::DeleteJobRequest { job_id }) = Caller::of(request)?;
        self.jobs.delete(caller.account.id, job_id).await?;
        Ok(Response::new(v1::DeleteJobResponse {}))
    }

    async fn analyze(&self, request: Request<v1::AnalyzeRequest>) -> Reply<v1::AnalyzeResponse> {
        let (caller, v1::AnalyzeRequest { input, index }) = Caller::of(request)?;
        let request = v1::SubmitJobRequest { input, ..v1::SubmitJobRequest::default() };
        self.jobs.validate(&request)?;
        let analysis = analysis::analyze(&self.jobs.runner, caller.account.id, request, index);
        Ok(Response::new(self.jobs.stopped.run_until_cancelled(analysis).await.ok_or_else(jobs::shutting_down)??))
    }

    async fn get_capabilities(&self, request: Request<v1::GetCapabilitiesRequest>) -> Reply<v1::Capabilities> {
        let (caller, _) = Caller::of(request)?;
        let (config, quotas) = (&self.jobs.config, self.jobs.config.quotas);
        let lane = config.lanes.last().expect("there is a lane");
        let duration = |duration: Option<Duration>| duration?.try_into().ok();
        let limits = |memory, timeout| v1::Limits {
            threads: lane.threads,
            memory_bytes: lane.budget(memory),
            timeout: duration(timeout),
            ..v1::Limits::default()
        };
        Ok(Response::new(v1::Capabilities {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            languages: wire::LANGUAGES.map(|(name, _)| name.to_owned()).into(),
            user: caller.account.name.clone(),
            admin: caller.account.admin,
            default_limits: Some(limits(None, config.default_timeout)),
            max_limits: Some(limits(Some(u64::MAX), config.max_timeout.or(Some(wire::MAX_TIMEOUT)))),
            max_request_bytes: quotas.request_bytes as u64,
            max_unfinished_jobs: quotas.unfinished_jobs.into(),
            max_stored_bytes: quotas.stored_bytes,
            calls_per_second: quotas.calls_per_second,
            keep: duration(config.keep),
            error_kinds: ErrorKind::errors().map(|kind| kind.name().to_owned()).collect(),
            reasons: Reason::ALL.iter().map(|reason| reason.name().to_owned()).collect(),
            rejection_codes: REJECTION_CODES.iter().map(|&code| code.to_owned()).collect(),
        }))
    }
}
