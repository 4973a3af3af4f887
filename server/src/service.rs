//! The calls of the API.

use std::sync::Arc;

use futures_util::stream::{self, BoxStream, StreamExt};
use prost::Message;
use racewalk_proto::v1::checker_server::{Checker, CheckerServer};
use racewalk_proto::{MAX_REQUEST_BYTES, v1};
use racewalk_report::{Control, Job, Outcome, Progress};
use tonic::{Request, Response, Status};

use crate::admission::Admission;
use crate::job::JobHandle;
use crate::result::JobResult;
use crate::table::{Capacity, Table};
use crate::{wire, worker};

/// What runs a job. It blocks until the job ends.
pub type Engine = Arc<dyn Fn(&Job, &Control, &(dyn Fn(Progress) + Sync)) -> Outcome + Send + Sync>;

/// How a [`Service`] is set up.
pub struct Config {
    /// What runs the jobs.
    pub engine: Engine,
    /// How many jobs run at once, at least 1. The rest wait their turn.
    pub running_jobs: u32,
    /// The bytes that running jobs share. With `None`, each sees for itself what is free, which suits a single job.
    pub memory: Option<u64>,
    /// Room for jobs that wait or run. A job that does not fit is refused.
    pub unfinished: Capacity,
    /// Room for results. The oldest are forgotten first.
    pub finished: Capacity,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            engine: Arc::new(racewalk_check::run),
            running_jobs: 4,
            memory: None,
            unfinished: Capacity { jobs: 1000, bytes: 256 << 20 },
            finished: Capacity { jobs: 1000, bytes: 256 << 20 },
        }
    }
}

/// The `Checker` service, without authentication. Clones share their jobs.
#[derive(Clone)]
pub struct Service {
    engine: Engine,
    admission: Arc<Admission>,
    table: Arc<Table>,
}

impl Service {
    /// A service with no jobs.
    pub fn new(config: Config) -> Self {
        Self {
            engine: config.engine,
            admission: Arc::new(Admission::new(config.running_jobs, config.memory)),
            table: Arc::new(Table::new(config.unfinished, config.finished)),
        }
    }

    pub(crate) fn into_grpc(self) -> CheckerServer<Self> {
        CheckerServer::new(self).max_decoding_message_size(MAX_REQUEST_BYTES)
    }

    /// Fails every unfinished job, which ends its watchers' streams, and refuses new ones.
    pub(crate) fn shut_down(&self) {
        for job in self.table.close() {
            job.finish(JobResult::from(Outcome::Failed("the server was shut down".to_owned())));
            job.cancel();
        }
    }

    /// Takes a job from the queue to its result.
    async fn run(self, id: String, handle: Arc<JobHandle>, mut job: Job) {
        let grant = tokio::select! {
            // In order, so that only a job that really waits says so.
            biased;
            grant = self.admission.admit(job.limits.memory) => Some(grant),
            () = async {
                handle.announce(v1::event::Kind::Queued(v1::Queued {}));
                handle.cancelled().await;
            } => None,
        };
        let result = match grant {
            Some(grant) => {
                job.limits.memory = grant.memory;
                handle.announce(v1::event::Kind::Started(v1::Started { memory_bytes: grant.memory }));
                worker::run(self.engine, job, Arc::clone(&handle)).await
            }
            None => JobResult::cancelled_in_queue(),
        };
        // First, so that a client that sees the job finish also finds its room free.
        self.table.retire(&id, result.bytes());
        handle.finish(result);
    }
}

#[tonic::async_trait]
impl Checker for Service {
    type WatchJobStream = BoxStream<'static, Result<v1::Event, Status>>;
    type GetResultStream = BoxStream<'static, Result<v1::ResultPart, Status>>;

    async fn submit_job(
        &self,
        request: Request<v1::SubmitJobRequest>,
    ) -> Result<Response<v1::SubmitJobResponse>, Status> {
        let bytes = request.get_ref().encoded_len();
        let job = wire::job(request.into_inner()).map_err(Status::invalid_argument)?;
        let (job_id, handle) = self.table.add(bytes)?;
        tokio::spawn(self.clone().run(job_id.clone(), handle, job));
        Ok(Response::new(v1::SubmitJobResponse { job_id }))
    }

    async fn watch_job(&self, request: Request<v1::WatchJobRequest>) -> Result<Response<Self::WatchJobStream>, Status> {
        let v1::WatchJobRequest { job_id, after_sequence } = request.into_inner();
        Ok(Response::new(self.table.get(&job_id)?.events_after(after_sequence).map(Ok).boxed()))
    }

    async fn get_result(
        &self,
        request: Request<v1::GetResultRequest>,
    ) -> Result<Response<Self::GetResultStream>, Status> {
        let job = self.table.get(&request.get_ref().job_id)?;
        let result = job.result().ok_or_else(|| Status::failed_precondition("the job has not finished"))?;
        let parts = result.parts().map(|part| part.map_err(|error| Status::data_loss(error.to_string())));
        Ok(Response::new(stream::iter(parts).boxed()))
    }

    async fn cancel_job(
        &self,
        request: Request<v1::CancelJobRequest>,
    ) -> Result<Response<v1::CancelJobResponse>, Status> {
        self.table.get(&request.get_ref().job_id)?.cancel();
        Ok(Response::new(v1::CancelJobResponse {}))
    }
}
