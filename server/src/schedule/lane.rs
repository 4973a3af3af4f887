//! The lanes, and how a machine is divided among them.

use std::time::Duration;

use crate::OVERHEAD_BYTES;

/// Processor time in the first lane: many times what a classroom model takes, and so little that a burst of endless
/// models soon clears.
pub const QUICK_SLICE: Duration = Duration::from_millis(100);

/// The least memory with which a worker is of any use.
const MIN_SHARE: u64 = OVERHEAD_BYTES + (32 << 20);

/// A queue with slots and memory of its own.
#[derive(Clone, Debug)]
pub struct Lane {
    /// Its label in the metrics.
    pub name: &'static str,
    /// How many jobs run in it at once.
    pub slots: usize,
    /// With `None`, each job sees for itself what is free, which suits a single job.
    pub memory: Option<Pool>,
    /// The most threads of a job.
    pub threads: Option<u32>,
    /// The processor time after which a job must leave for the next lane. Only the last lane has none.
    pub slice: Option<Duration>,
}

/// A lane's memory. Both figures include [`OVERHEAD_BYTES`] for each job.
#[derive(Clone, Copy, Debug)]
pub struct Pool {
    /// For all running jobs.
    pub total: u64,
    /// For one job. Only in the last lane can a job ask for more.
    pub share: u64,
}

impl Lane {
    /// A lane that is the only one, and limits nothing but the number of jobs.
    pub fn sole(slots: usize) -> Self {
        Self { name: "long", slots, memory: None, threads: None, slice: None }
    }

    /// Divides a machine. The two lanes for short jobs get up to an eighth and a quarter of the memory.
    pub(crate) fn divide(memory: u64, cores: u32, long_jobs: usize, short_slice: Duration) -> Vec<Self> {
        let reserve = |fraction: u64, most_each: u64| {
            // Two even on one core, so that a job need not wait out another's whole slice.
            let slots = (memory / fraction / MIN_SHARE).clamp(1, cores.max(2).into());
            let share = (memory / fraction / slots).clamp(MIN_SHARE, most_each);
            (slots as usize, Pool { total: slots * share, share })
        };
        let ((quick_slots, quick), (short_slots, short)) = (reserve(8, 256 << 20), reserve(4, 1 << 30));
        let rest = memory - quick.total - short.total;
        let long = Pool { total: rest, share: (rest / long_jobs as u64).max(short.share) };
        let lane = |name, slots, pool, threads, slice| Self { name, slots, memory: Some(pool), threads, slice };
        vec![
            lane("quick", quick_slots, quick, Some(1), Some(QUICK_SLICE)),
            lane("short", short_slots, short, Some(cores), Some(short_slice)),
            lane("long", long_jobs, long, Some(cores), None),
        ]
    }

    /// The memory limit of a job that asks for `wanted` bytes.
    pub(crate) fn budget(&self, wanted: Option<u64>) -> Option<u64> {
        let Some(Pool { total, share }) = self.memory else { return wanted };
        let most = if self.slice.is_none() { total } else { share };
        Some(wanted.unwrap_or(share - OVERHEAD_BYTES).min(most - OVERHEAD_BYTES))
    }
}
