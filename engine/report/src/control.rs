//! Stopping a running job from outside.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

/// A handle that a job polls and that its owner cancels through. Clones share one job.
///
/// The first request ends the search, but the job still builds traces for the errors that it has found. A request
/// that arrives during that work ends it too.
#[derive(Clone, Debug, Default)]
pub struct Control {
    requests: Arc<AtomicU32>,
}

impl Control {
    /// Asks the job to stop what it is doing.
    pub fn cancel(&self) {
        // Relaxed: the counter guards no other data.
        self.requests.fetch_add(1, Ordering::Relaxed);
    }

    /// How many times [`cancel`](Self::cancel) has been called.
    pub fn requests(&self) -> u32 {
        self.requests.load(Ordering::Relaxed)
    }
}
