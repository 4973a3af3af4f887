//! Which job may start, and with how much memory.
//!
//! Nobody can tell a short job from an endless one without running it. So this is a multilevel feedback queue: a job
//! starts in the first lane, and if it uses up that lane's slice of processor time or its memory, it starts afresh in
//! the next. Slices grow about fiftyfold, so little work is lost, and no job waits behind one much longer than itself.
//! A job that finds a later lane free goes straight there, so on an idle server nothing runs twice.
//!
//! Each running job has its whole limit reserved in its lane's pool, so the limits never add up to more than the
//! server has. Cores are not handed out here: a worker's priority falls as it runs, and the system does the rest.

mod lane;
mod queue;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::{Notify, mpsc};
use tokio_util::sync::CancellationToken;

pub(crate) use self::lane::QUICK_SLICE;
pub use self::lane::{Lane, Pool};
use self::queue::{Entry, Queue};
use crate::lock;
use crate::store::UserId;

pub struct Scheduler {
    state: Mutex<State>,
    releases: Notify,
}

struct State {
    queues: Vec<Queue>,
    arrivals: u64,
    closed: bool,
}

/// Leave to run.
pub struct Grant {
    pub lane: usize,
    /// The job's memory limit.
    pub memory: Option<u64>,
    /// Whether no later lane would give it more.
    pub all_its_memory: bool,
    pub slice: Option<Duration>,
    /// Whether the job has run before, and so is known not to be quick.
    pub again: bool,
    /// Cancelled when the job must make way for another user's.
    pub evicted: CancellationToken,
}

/// How busy a lane is.
pub struct Load {
    pub name: &'static str,
    pub waiting: u64,
    pub running: u64,
    pub reserved: u64,
}

/// A job's place in a queue, and then its slot, until this is dropped.
pub struct Ticket {
    scheduler: Arc<Scheduler>,
    entry: Entry,
    lane: usize,
    grants: mpsc::UnboundedReceiver<Grant>,
}

impl State {
    /// Adds a job to the last lane from `first` on that is free, or else to `first`. Returns which.
    fn add(&mut self, entry: &Entry, first: usize) -> usize {
        let lane = (first..self.queues.len()).rfind(|&lane| self.queues[lane].is_free_for(entry)).unwrap_or(first);
        self.queues[lane].add(entry.clone());
        self.dispatch(lane);
        lane
    }

    fn dispatch(&mut self, lane: usize) {
        if !self.closed {
            self.queues[lane].dispatch();
        }
    }
}

impl Scheduler {
    pub fn new(lanes: &[Lane]) -> Self {
        let queues = lanes.iter().cloned().enumerate().map(|(index, lane)| Queue::new(index, lane)).collect();
        Self { state: Mutex::new(State { queues, arrivals: 0, closed: false }), releases: Notify::new() }
    }

    /// Queues a job that asks for `wanted` bytes.
    pub fn enqueue(self: &Arc<Self>, user: UserId, wanted: Option<u64>) -> Ticket {
        let (sender, grants) = mpsc::unbounded_channel();
        let mut state = lock(&self.state);
        state.arrivals += 1;
        let entry = Entry { user, number: state.arrivals, wanted, again: false, grants: sender };
        Ticket { scheduler: Arc::clone(self), lane: state.add(&entry, 0), entry, grants }
    }

    /// Starts no job from now on.
    pub fn close(&self) {
        lock(&self.state).closed = true;
    }

    pub fn is_closed(&self) -> bool {
        lock(&self.state).closed
    }

    /// Waits until a job has left a lane since this last returned.
    pub async fn released(&self) {
        self.releases.notified().await;
    }

    pub fn load(&self) -> Vec<Load> {
        lock(&self.state).queues.iter().map(Queue::load).collect()
    }
}

impl Ticket {
    pub async fn granted(&mut self) -> Grant {
        self.grants.recv().await.expect("the ticket holds a sender")
    }

    /// From 1, or `None` if the job has its turn.
    pub fn position(&self) -> Option<u32> {
        lock(&self.scheduler.state).queues[self.lane].position(&self.entry)
    }

    /// Gives up the slot and waits again, in `lane` or a later one. The job keeps its age among its user's.
    pub fn requeue(&mut self, lane: usize) {
        self.leave();
        self.entry.again = true;
        self.lane = lock(&self.scheduler.state).add(&self.entry, lane);
    }

    fn leave(&self) {
        let mut state = lock(&self.scheduler.state);
        state.queues[self.lane].remove(&self.entry);
        state.dispatch(self.lane);
        self.scheduler.releases.notify_one();
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.leave();
    }
}

#[cfg(test)]
mod tests;
