//! Takes a task through the lanes until one of them is enough for it.

use std::sync::Arc;
use std::time::Duration;

use prost::bytes::Bytes;
use racewalk_proto::v1::{self, event};
use racewalk_report::Reason;

use crate::Config;
use crate::job::JobHandle;
use crate::result::JobResult;
use crate::schedule::{Grant, Scheduler, Ticket};
use crate::store::Store;
use crate::worker::{Ending, Order};

/// How often a waiting job looks up its place in the queue.
const POSITION_PERIOD: Duration = Duration::from_millis(500);

pub enum Task {
    /// Run the job that has this serial number in the store. Its request is in memory only while it runs.
    Check(i64),
    /// Only read the model of this encoded `SubmitJobRequest`, and perhaps make its index.
    Analyze { request: Bytes, index: bool },
}

pub struct Runner {
    pub scheduler: Arc<Scheduler>,
    config: Arc<Config>,
    store: Store,
}

impl Runner {
    pub fn new(config: Arc<Config>, store: Store) -> Self {
        Self { scheduler: Arc::new(Scheduler::new(&config.lanes)), config, store }
    }

    /// Whatever goes wrong on the way becomes the result. The task's slot is taken until the ticket is dropped.
    pub async fn run(&self, task: &Task, asked: v1::Limits, handle: &JobHandle) -> (JobResult, Option<Ticket>) {
        let mut ticket = self.scheduler.enqueue(handle.user, asked.memory_bytes);
        loop {
            let Some(grant) = wait(&mut ticket, handle).await else {
                return (JobResult::stopped(Reason::Cancelled), None);
            };
            handle.announce(event::Kind::Started(v1::Started { memory_bytes: grant.memory }));
            let can_get_more = !grant.all_its_memory && !handle.is_cancelled();
            let result = match self.attempt(task, asked, &grant, handle).await {
                Ending::Done { result, cramped } if !(cramped && can_get_more) || handle.is_cancelled() => result,
                Ending::Stopped(Reason::Time) => JobResult::stopped(Reason::Time),
                _ if handle.is_cancelled() => JobResult::stopped(Reason::Cancelled),
                Ending::Stopped(reason) if !can_get_more => JobResult::stopped(reason),
                Ending::Evicted => {
                    ticket.requeue(grant.lane);
                    continue;
                }
                Ending::Done { .. } | Ending::Stopped(_) | Ending::SliceUsed => {
                    ticket.requeue(grant.lane + 1);
                    continue;
                }
            };
            return (result, Some(ticket));
        }
    }

    async fn attempt(&self, task: &Task, asked: v1::Limits, grant: &Grant, handle: &JobHandle) -> Ending {
        let request = match *task {
            Task::Analyze { ref request, .. } => request.clone(),
            Task::Check(serial) => match self.store.call(move |ledger| ledger.chunk(serial, 0)).await {
                Ok(request) => request,
                Err(status) => return Ending::failed(status.message()),
            },
        };
        let most_threads = self.config.lanes[grant.lane].threads;
        let limits = v1::Limits {
            threads: asked.threads.into_iter().chain(most_threads).min(),
            memory_bytes: grant.memory,
            timeout: asked.timeout.or_else(|| self.config.default_timeout?.try_into().ok()),
            ..asked
        };
        // A job with a slice is soon over or moved on, and should not wait for a disk.
        let shelter = match (task, &self.config.shelters, grant.slice) {
            (&Task::Check(serial), Some(shelters), None) => shelters.of(serial),
            _ => None,
        };
        let (analyze, index) =
            (matches!(task, Task::Analyze { .. }), matches!(task, Task::Analyze { index: true, .. }));
        let order = Order { request, limits, analyze, index, shelter };
        self.config.workers.run(order, grant, handle, self.config.quotas.stored_bytes).await
    }
}

/// Waits for a task's turn, and tells its watchers how far off that is. Returns `None` if it is cancelled first.
async fn wait(ticket: &mut Ticket, handle: &JobHandle) -> Option<Grant> {
    let mut pause = Duration::ZERO;
    loop {
        tokio::select! {
            // In order, so that only a job that really waits says so.
            biased;
            grant = ticket.granted() => return Some(grant),
            () = handle.cancelled(1) => return None,
            () = tokio::time::sleep(pause) => {}
        }
        if let Some(position) = ticket.position() {
            handle.announce(event::Kind::Queued(v1::Queued { position }));
        }
        pause = POSITION_PERIOD;
    }
}
