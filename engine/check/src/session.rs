//! What the stages of one job share: its clock, its memory and its listener.

use std::num::NonZero;
use std::time::{Duration, Instant};

use racewalk_report::{Control, Job, Phase, Progress};
use racewalk_search::{Budget, Counts, Monitor, Settings, Vault};

use crate::{Disk, default_memory};

/// A shortest trace is worth about ten seconds of one core.
const PATIENCE: u64 = 1 << 32;

const MOST_THREADS_PER_CORE: usize = 16;
/// The least time that tracing gets when the job has a time limit.
const GRACE: Duration = Duration::from_secs(2);

pub struct Session<'a> {
    pub job: &'a Job,
    pub budget: Budget,
    pub vault: Option<Vault>,
    /// See [`Settings::patience`](racewalk_search::Settings::patience).
    pub patience: u64,
    control: &'a Control,
    progress: &'a (dyn Fn(Progress) + Sync),
    started: Instant,
}

impl<'a> Session<'a> {
    pub fn start(job: &'a Job, disk: Disk, control: &'a Control, progress: &'a (dyn Fn(Progress) + Sync)) -> Self {
        let budget = Budget::with_disk(job.limits.memory.unwrap_or(u64::MAX).min(default_memory()), disk.spill);
        Self { job, budget, vault: disk.vault, patience: PATIENCE, control, progress, started: Instant::now() }
    }

    pub fn threads(&self) -> usize {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        // Idle threads look for work at each other, so hundreds of them on a few cores get nothing done.
        self.job.limits.threads.unwrap_or(cores).min(MOST_THREADS_PER_CORE * cores)
    }

    /// A search that goes as far as the job allows.
    pub fn bounds(&self) -> Settings<'static> {
        let Job { options, limits, .. } = self.job;
        Settings { depth: options.depth, max_states: limits.max_states, seed: options.seed, ..Settings::default() }
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    /// Runs a stage of a check that the job's time limit and its owner can stop.
    pub fn limited<R>(&self, check: &str, phase: Phase, stage: impl FnOnce(&Monitor) -> R) -> R {
        let deadline = self.job.limits.timeout.and_then(|timeout| self.started.checked_add(timeout));
        let report = |counts| self.report(check, phase, counts);
        stage(&Monitor::new(self.budget.clone(), self.control, 0, deadline, &report))
    }

    /// Runs the stage that traces the errors of a search of this size. An error that has been found is worth more
    /// than punctuality, so it gets the time limit once more, and only a new request stops it.
    pub fn tracing<R>(&self, check: &str, searched: Counts, stage: impl FnOnce(&Monitor) -> R) -> R {
        let deadline = self.job.limits.timeout.and_then(|timeout| Instant::now().checked_add(timeout.max(GRACE)));
        let report = |counts: Counts| self.report(check, Phase::Tracing, Counts { depth: counts.depth, ..searched });
        stage(&Monitor::new(self.budget.clone(), self.control, self.control.requests(), deadline, &report))
    }

    fn report(&self, check: &str, phase: Phase, Counts { states, transitions, depth }: Counts) {
        let (memory, elapsed) = (self.budget.used(), self.elapsed());
        (self.progress)(Progress { check: check.to_owned(), phase, states, transitions, depth, memory, elapsed });
    }
}
