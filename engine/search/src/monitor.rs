//! Watching a search: its clock, its owner's wish to stop, and progress reports.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use racewalk_model::space::Allowance;
use racewalk_report::{Control, Reason};
use serde::{Deserialize, Serialize};

use crate::{Budget, Charge};

const REPORT_INTERVAL: Duration = Duration::from_millis(100);

/// The size of a search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    /// Distinct states.
    pub states: u64,
    /// Edges.
    pub transitions: u64,
    /// The deepest level.
    pub depth: u64,
}

/// The limits of one stage of a job, and where its progress goes. There is no thread behind it: whoever is working
/// polls it now and then.
pub struct Monitor<'a> {
    /// The job's memory.
    pub budget: Budget,
    control: &'a Control,
    /// Requests to stop that were meant for an earlier stage.
    spent_requests: u32,
    deadline: Option<Instant>,
    report: &'a (dyn Fn(Counts) + Sync),
    next_report: Mutex<Instant>,
    stopped: OnceLock<Reason>,
    scratch_memory: Mutex<Charge>,
    // These are only for reports and for noticing a limit early, so relaxed operations are enough.
    states: AtomicU64,
    transitions: AtomicU64,
    depth: AtomicU64,
}

impl<'a> Monitor<'a> {
    /// A monitor that stops at the deadline, or once `control` has had more than `spent_requests` requests.
    pub fn new(
        budget: Budget,
        control: &'a Control,
        spent_requests: u32,
        deadline: Option<Instant>,
        report: &'a (dyn Fn(Counts) + Sync),
    ) -> Self {
        Self {
            scratch_memory: Mutex::new(budget.charge(0)),
            budget,
            control,
            spent_requests,
            deadline,
            report,
            next_report: Mutex::new(Instant::now() + REPORT_INTERVAL),
            stopped: OnceLock::new(),
            states: AtomicU64::new(0),
            transitions: AtomicU64::new(0),
            depth: AtomicU64::new(0),
        }
    }

    /// Reports progress if that is due, and fails if the work must stop.
    pub fn poll(&self) -> Result<(), Reason> {
        let now = Instant::now();
        if let Ok(mut due) = self.next_report.try_lock()
            && now >= *due
        {
            *due = now + REPORT_INTERVAL;
            let [states, transitions, depth] =
                [&self.states, &self.transitions, &self.depth].map(|count| count.load(Relaxed));
            (self.report)(Counts { states, transitions, depth });
        }
        if self.control.requests() > self.spent_requests {
            self.stopped.get_or_init(|| Reason::Cancelled);
        } else if self.deadline.is_some_and(|deadline| now >= deadline) {
            self.stopped.get_or_init(|| Reason::Time);
        }
        self.stopped.get().map_or(Ok(()), |&reason| Err(reason))
    }

    /// Why this, as an [`Allowance`], has said no.
    pub fn refusal(&self) -> Reason {
        self.stopped.get().copied().unwrap_or(Reason::Memory)
    }

    pub(crate) fn set(&self, counts: Counts) {
        self.states.store(counts.states, Relaxed);
        self.transitions.store(counts.transitions, Relaxed);
        self.depth.store(counts.depth, Relaxed);
    }

    /// Adds to the counts, and gives the new number of states.
    pub(crate) fn add(&self, states: u64, transitions: u64) -> u64 {
        self.transitions.fetch_add(transitions, Relaxed);
        self.states.fetch_add(states, Relaxed) + states
    }
}

impl Allowance for Monitor<'_> {
    fn should_stop(&self) -> bool {
        self.poll().is_err()
    }

    fn reserve(&self, bytes: usize) -> bool {
        let granted = bytes as u64 <= self.budget.room();
        if granted {
            self.scratch_memory.lock().expect("no holder panics").add(bytes);
        }
        granted
    }
}
