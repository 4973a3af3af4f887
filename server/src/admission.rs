//! Which job may start, and with how much memory.
//!
//! Jobs start in the order of their arrival. Each reserves its whole memory limit before it starts, so the limits of
//! the running jobs never add up to more than the server has.

use tokio::sync::{Semaphore, SemaphorePermit};

const MEBIBYTE: u64 = 1 << 20;

/// The queue in front of the engine.
pub struct Admission {
    slots: Semaphore,
    memory: Option<Budget>,
}

struct Budget {
    /// One permit for each free mebibyte, since a semaphore hands out at most `u32::MAX` at once.
    free: Semaphore,
    total_bytes: u64,
    default_bytes: u64,
}

/// Leave to run, until it is dropped.
pub struct Grant<'a> {
    /// The job's memory limit.
    pub memory: Option<u64>,
    _slot: SemaphorePermit<'a>,
    _reserved: Option<SemaphorePermit<'a>>,
}

impl Admission {
    pub fn new(running_jobs: u32, memory: Option<u64>) -> Self {
        let memory = memory.map(|bytes| {
            let mebibytes = (bytes / MEBIBYTE).clamp(1, u32::MAX.into());
            Budget {
                free: Semaphore::new(mebibytes as usize),
                total_bytes: mebibytes * MEBIBYTE,
                default_bytes: (mebibytes / u64::from(running_jobs)).max(1) * MEBIBYTE,
            }
        });
        Self { slots: Semaphore::new(running_jobs as usize), memory }
    }

    /// Waits for the turn of a job that asks for `wanted` bytes.
    pub async fn admit(&self, wanted: Option<u64>) -> Grant<'_> {
        let slot = take(&self.slots, 1).await;
        let Some(budget) = &self.memory else {
            return Grant { memory: wanted, _slot: slot, _reserved: None };
        };
        let bytes = wanted.unwrap_or(budget.default_bytes).min(budget.total_bytes);
        let reserved = take(&budget.free, bytes.div_ceil(MEBIBYTE) as u32).await;
        Grant { memory: Some(bytes), _slot: slot, _reserved: Some(reserved) }
    }
}

async fn take(semaphore: &Semaphore, permits: u32) -> SemaphorePermit<'_> {
    semaphore.acquire_many(permits).await.expect("the semaphores are never closed")
}
