//! The jobs that the server knows, with a bound on the room that they take.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};

use tonic::Status;

use crate::job::JobHandle;
use crate::token::random_name;

/// Room for some jobs.
#[derive(Clone, Copy, Debug)]
pub struct Capacity {
    /// How many.
    pub jobs: usize,
    /// The sum of their encoded sizes.
    pub bytes: usize,
}

/// Jobs by id.
pub struct Table {
    unfinished: Capacity,
    finished: Capacity,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    jobs: HashMap<String, Arc<JobHandle>>,
    /// The size of each unfinished job's request.
    requests: HashMap<String, usize>,
    /// The size of each finished job's result, oldest first.
    results: VecDeque<(String, usize)>,
    closed: bool,
}

impl Table {
    pub fn new(unfinished: Capacity, finished: Capacity) -> Self {
        Self { unfinished, finished, state: Mutex::default() }
    }

    /// Makes room for a new job, and names it.
    pub fn add(&self, request_bytes: usize) -> Result<(String, Arc<JobHandle>), Status> {
        // Random, so that a client of an earlier run of the server cannot get the result of some other job.
        let id = random_name().map_err(|error| Status::internal(error.to_string()))?;
        let mut state = self.lock();
        if state.closed {
            return Err(Status::unavailable("the server is shutting down"));
        }
        let bytes = request_bytes + state.requests.values().sum::<usize>();
        if state.requests.len() >= self.unfinished.jobs || bytes > self.unfinished.bytes {
            return Err(Status::resource_exhausted("the server's queue is full; try again later"));
        }
        let job = Arc::new(JobHandle::default());
        state.jobs.insert(id.clone(), Arc::clone(&job));
        state.requests.insert(id.clone(), request_bytes);
        Ok((id, job))
    }

    pub fn get(&self, id: &str) -> Result<Arc<JobHandle>, Status> {
        let job = self.lock().jobs.get(id).cloned();
        job.ok_or_else(|| {
            Status::not_found("the server has no such job; it may have expired or been lost in a restart")
        })
    }

    /// Counts a job as finished, and forgets the oldest results that no longer fit.
    pub fn retire(&self, id: &str, result_bytes: usize) {
        let mut state = self.lock();
        state.requests.remove(id);
        state.results.push_back((id.to_owned(), result_bytes));
        while self.overflows(&state.results)
            && let Some((oldest, _)) = state.results.pop_front()
        {
            state.jobs.remove(&oldest);
        }
    }

    /// Refuses new jobs from now on, and returns the unfinished ones.
    pub fn close(&self) -> Vec<Arc<JobHandle>> {
        let mut state = self.lock();
        state.closed = true;
        state.requests.keys().map(|id| Arc::clone(&state.jobs[id])).collect()
    }

    /// The largest result is not counted. Otherwise a huge one would be dropped, with all the others, before anyone
    /// could fetch it.
    fn overflows(&self, results: &VecDeque<(String, usize)>) -> bool {
        let sizes = results.iter().map(|&(_, bytes)| bytes);
        let counted = sizes.clone().sum::<usize>() - sizes.max().unwrap_or(0);
        results.len() > self.finished.jobs || counted > self.finished.bytes
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics while it holds the table")
    }
}
