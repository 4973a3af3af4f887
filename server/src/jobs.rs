//! A job's life, from its submission to its expiry.
//!
//! The store has every job. Memory has only a handle for each unfinished one, which is added in the same turn of the
//! store as the job and removed after its result is stored. So a look-up that tries memory first misses nothing.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use futures_util::stream::{self, BoxStream, Stream, StreamExt, TryStreamExt};
use prost::Message;
use racewalk_proto::MAX_KEPT_REQUEST_BYTES;
use racewalk_proto::v1::{self, event, outcome};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use tonic::Status;
use tracing::{error, info};

use crate::accounts::{Account, Caller};
use crate::job::JobHandle;
use crate::metrics::Metrics;
use crate::result::{self, JobResult};
use crate::runner::{Runner, Task};
use crate::store::{self, Admitted, Ledger, NewJob, Record, Selection, Shared, Store, Unfinished, UserId};
use crate::{Config, lock, wire};

const MAX_REQUEST_ID_BYTES: usize = 128;
const PAGE_JOBS: u32 = 500;
const EXPIRY_PERIOD: Duration = Duration::from_secs(60);
/// How often a store that takes nothing is tried again.
const STORE_RETRY: Duration = Duration::from_secs(5);
/// How long a draining server stays after a job has finished, so that its client can ask for the result.
const LINGER: Duration = Duration::from_millis(250);

pub struct Jobs {
    pub runner: Runner,
    pub metrics: Metrics,
    /// Cancelled when the server has drained.
    pub stopped: CancellationToken,
    pub config: Arc<Config>,
    store: Store,
    unfinished: Mutex<HashMap<String, Arc<JobHandle>>>,
}

pub fn shutting_down() -> Status {
    Status::unavailable("the server is shutting down")
}

impl Jobs {
    pub fn start(config: Arc<Config>, store: Store, unfinished: Vec<Unfinished>) -> Arc<Self> {
        let jobs = Arc::new(Self {
            runner: Runner::new(Arc::clone(&config), store.clone()),
            metrics: Metrics::default(),
            stopped: CancellationToken::new(),
            config,
            store,
            unfinished: Mutex::default(),
        });
        if !unfinished.is_empty() {
            info!(jobs = unfinished.len(), "resuming");
        }
        if let Some(shelters) = &jobs.config.shelters {
            shelters.keep_only(&unfinished.iter().map(|job| job.serial).collect::<Vec<i64>>());
        }
        unfinished.into_iter().for_each(|job| jobs.launch(job));
        if let (Some(keep), Store::Database(database)) = (jobs.config.keep, &jobs.store) {
            tokio::spawn(jobs.stopped.clone().run_until_cancelled_owned(expire(database.clone(), keep)));
        }
        jobs
    }

    /// Refuses a request that no worker could run.
    pub fn validate(&self, request: &v1::SubmitJobRequest) -> Result<(), Status> {
        let timeout = wire::job(request.clone()).map_err(Status::invalid_argument)?.limits.timeout;
        Err(Status::invalid_argument(match (timeout, self.config.max_timeout) {
            _ if request.request_id.len() > MAX_REQUEST_ID_BYTES => {
                format!("a request id can have at most {MAX_REQUEST_ID_BYTES} bytes")
            }
            _ if request.keep_request && request.encoded_len() > MAX_KEPT_REQUEST_BYTES => {
                format!("a request that is to be kept can have at most {} MiB", MAX_KEPT_REQUEST_BYTES >> 20)
            }
            (Some(asked), Some(most)) if asked > most => {
                format!("this server allows a timeout of at most {}", humantime::format_duration(most))
            }
            _ => return Ok(()),
        }))
    }

    pub async fn submit(self: Arc<Self>, caller: Caller, request: v1::SubmitJobRequest) -> Result<String, Status> {
        let (store, job) = (self.store.clone(), NewJob::new(caller.account.id, request));
        store.call(move |ledger| self.admit(ledger, &caller, job)).await
    }

    /// Stores and queues in one turn of the store, so that a job that is stored also runs, even if the call is dropped.
    pub fn admit(self: &Arc<Self>, ledger: &mut dyn Ledger, caller: &Caller, job: NewJob) -> store::Result<String> {
        if self.runner.scheduler.is_closed() {
            return Err(shutting_down().into());
        }
        match ledger.add_job(job, self.config.quotas)? {
            Admitted::Before(id) => Ok(id),
            Admitted::Now(job) => {
                let id = job.id.clone();
                info!(job = id, user = caller.account.name, "job submitted");
                self.metrics.submitted.inc();
                self.launch(job);
                Ok(id)
            }
        }
    }

    fn launch(self: &Arc<Self>, job: Unfinished) {
        let handle = Arc::new(JobHandle::new(job.user, job.restarts));
        lock(&self.unfinished).insert(job.id.clone(), Arc::clone(&handle));
        tokio::spawn(self.stopped.clone().run_until_cancelled_owned(Arc::clone(self).see_through(job, handle)));
    }

    /// Takes a job from the queue to its stored result.
    async fn see_through(self: Arc<Self>, job: Unfinished, handle: Arc<JobHandle>) {
        let began = Instant::now();
        let (mut result, ticket) = if job.cancelled {
            (JobResult::stopped(racewalk_report::Reason::Cancelled), None)
        } else {
            self.runner.run(&Task::Check(job.serial), job.limits, &handle).await
        };
        let sequence = handle.next_sequence();
        let mut stored = self.record(&job, sequence, &result).await;
        if let Err(refusal) = stored {
            result = JobResult::failed(format!("the result could not be stored: {}", refusal.message()));
            stored = self.record(&job, sequence, &result).await;
        }
        // Only now, because the result counts as the job's memory, and a draining server waits for the tickets.
        drop(ticket);
        info!(job = job.id, outcome = result.label(), seconds = began.elapsed().as_secs_f64(), "job finished");
        self.metrics.finished(result.label(), began.elapsed());
        handle.announce(event::Kind::Finished(result.outcome.clone()));
        while stored.is_err() {
            sleep(STORE_RETRY).await;
            stored = self.record(&job, sequence, &result).await;
        }
        self.config.shelters.iter().for_each(|shelters| shelters.clear(job.serial));
        lock(&self.unfinished).remove(&job.id);
    }

    async fn record(&self, job: &Unfinished, sequence: u64, result: &JobResult) -> Result<(), Status> {
        let last = v1::Event { sequence, kind: Some(event::Kind::Finished(result.outcome.clone())) };
        let (serial, chunks, quota) = (job.serial, result.chunks.clone(), self.config.quotas.stored_bytes);
        self.store.call(move |ledger| ledger.finish_job(serial, &last, &chunks, quota)).await
    }

    fn handle(&self, id: &str) -> Option<Arc<JobHandle>> {
        lock(&self.unfinished).get(id).cloned()
    }

    pub async fn find(&self, user: UserId, id: String) -> Result<Record, Status> {
        self.store.call(move |ledger| ledger.job(user, &id)).await
    }

    pub async fn events(&self, user: UserId, id: String, after: u64) -> Result<BoxStream<'static, v1::Event>, Status> {
        if let Some(handle) = self.handle(&id).filter(|handle| handle.user == user) {
            return Ok(handle.events_after(after).boxed());
        }
        let last = self.find(user, id).await?.last_event;
        Ok(stream::iter(last.filter(|event| event.sequence > after)).boxed())
    }

    /// The stream keeps the call open, because it holds a chunk.
    pub async fn result(
        &self,
        caller: Caller,
        id: String,
    ) -> Result<impl Stream<Item = Result<v1::ResultPart, Status>> + use<>, Status> {
        let job = self.find(caller.account.id, id).await?.finished()?;
        Ok(self.parts(&job).inspect(move |_| {
            let _open = &caller;
        }))
    }

    /// A finished job's result, read a chunk at a time.
    pub fn parts(&self, job: &Record) -> impl Stream<Item = Result<v1::ResultPart, Status>> + use<> {
        let (store, serial) = (self.store.clone(), job.serial);
        let chunks = stream::iter(0..job.chunks).then(move |position| {
            let store = store.clone();
            async move { store.call(move |ledger| ledger.chunk(serial, position)).await }
        });
        chunks.map_ok(|chunk| stream::iter(result::parts(chunk))).try_flatten()
    }

    pub async fn cancel(&self, account: &Account, id: String) -> Result<(), Status> {
        match self.handle(&id).filter(|handle| handle.user == account.id || account.admin) {
            Some(handle) => self.stop(id, &handle).await,
            None => _ = self.find(account.id, id).await?,
        }
        Ok(())
    }

    pub async fn cancel_all(&self, user: UserId) {
        let all = lock(&self.unfinished).clone();
        for (id, handle) in all.into_iter().filter(|(_, handle)| handle.user == user) {
            self.stop(id, &handle).await;
        }
    }

    async fn stop(&self, id: String, handle: &JobHandle) {
        handle.cancel();
        // A full disk must not keep anyone from stopping a job. At worst it runs again after a restart.
        _ = self.store.call(move |ledger| ledger.mark_cancelled(&id)).await;
    }

    pub async fn delete(&self, user: UserId, id: String) -> Result<(), Status> {
        self.store.call(move |ledger| ledger.delete_job(ledger.job(user, &id)?.finished()?.serial)).await
    }

    pub async fn describe(&self, user: UserId, id: String) -> Result<v1::JobInfo, Status> {
        Ok(self.info(self.find(user, id).await?))
    }

    pub async fn list(
        self: &Arc<Self>,
        selection: Selection,
        page: v1::ListJobsRequest,
    ) -> Result<v1::ListJobsResponse, Status> {
        let before = match page.page_token.as_str() {
            "" => i64::MAX,
            token => token.parse().map_err(|_| Status::invalid_argument("that is not a page token"))?,
        };
        let size = if page.page_size == 0 { PAGE_JOBS } else { page.page_size.min(PAGE_JOBS) };
        let this = Arc::clone(self);
        let read = self.store.call(move |ledger| {
            let mut rows = Vec::new();
            ledger.jobs(selection, before, size + 1, &mut |job| rows.push((job.serial, this.info(job))))?;
            Ok(rows)
        });
        let mut rows = read.await?;
        let more = rows.len() > size as usize;
        rows.truncate(size as usize);
        let next_page_token = rows.last().filter(|_| more).map(|(serial, _)| serial.to_string()).unwrap_or_default();
        Ok(v1::ListJobsResponse { jobs: rows.into_iter().map(|(_, info)| info).collect(), next_page_token })
    }

    fn info(&self, job: Record) -> v1::JobInfo {
        let latest = job.last_event.and_then(|event| event.kind).or_else(|| self.handle(&job.id)?.latest());
        let (state, position, answer) = match latest {
            None => (v1::JobState::Queued, 0, None),
            Some(event::Kind::Queued(queued)) => (v1::JobState::Queued, queued.position, None),
            Some(event::Kind::Started(_) | event::Kind::Progress(_)) => (v1::JobState::Running, 0, None),
            Some(event::Kind::Finished(outcome)) => match outcome.kind {
                Some(outcome::Kind::Answer(answer)) => (v1::JobState::Answered, 0, Some(answer)),
                Some(outcome::Kind::NeedFiles(_)) => (v1::JobState::NeedsFiles, 0, None),
                Some(outcome::Kind::Failure(_)) | None => (v1::JobState::Failed, 0, None),
            },
        };
        let Record { id: job_id, user_name: user, main, submitted, shared, .. } = job;
        v1::JobInfo {
            job_id,
            user,
            main,
            submitted: Some(submitted.into()),
            state: state.into(),
            position,
            answer,
            shared,
        }
    }

    /// Starts nothing more, and gives the running jobs some time. What is unfinished then stays in the store.
    pub async fn drain(&self) {
        self.runner.scheduler.close();
        let finish = async {
            while self.runner.scheduler.load().iter().any(|lane| lane.running > 0) {
                self.runner.scheduler.released().await;
                sleep(LINGER).await;
            }
        };
        _ = tokio::time::timeout(self.config.drain, finish).await;
        info!(unfinished = lock(&self.unfinished).len(), "drained");
        self.stopped.cancel();
    }
}

async fn expire(store: Shared, keep: Duration) {
    loop {
        let cutoff = SystemTime::now().checked_sub(keep).unwrap_or(SystemTime::UNIX_EPOCH);
        match store.call(move |database| database.expire_some(cutoff)).await {
            Ok(0) => sleep(keep.clamp(Duration::from_millis(100), EXPIRY_PERIOD)).await,
            Ok(jobs) => info!(jobs, "jobs expired"),
            Err(_) => {
                error!("old jobs could not be removed");
                sleep(STORE_RETRY).await;
            }
        }
    }
}
