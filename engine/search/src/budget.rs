//! Counting the memory that a search holds.

use std::fs::File;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

use crate::spill::Spill;

/// A job may have this many times its memory on disk.
const DISK_PER_MEMORY: u64 = 4;

/// A limit on bytes, shared by everything in one job that grows with the state space. Clones share the count.
///
/// The counters guard no other data, so relaxed operations are enough.
#[derive(Clone, Debug)]
pub struct Budget(Arc<Account>);

#[derive(Debug)]
struct Account {
    limit: u64,
    used: AtomicU64,
    peak: AtomicU64,
    spill: LazyLock<Option<Spill>, Box<dyn FnOnce() -> Option<Spill> + Send>>,
}

/// Bytes that count against a [`Budget`] until this is dropped.
#[derive(Debug)]
pub struct Charge {
    budget: Budget,
    bytes: u64,
}

impl Budget {
    /// A budget of this many bytes.
    pub fn new(limit: u64) -> Self {
        Self::with_disk(limit, || None)
    }

    /// The same, with an empty file for what does not fit. `open` is called only if that is needed.
    pub fn with_disk(limit: u64, open: impl FnOnce() -> Option<File> + Send + 'static) -> Self {
        let spill = move || Some(Spill::new(open()?, limit.saturating_mul(DISK_PER_MEMORY)));
        let spill = LazyLock::new(Box::new(spill) as _);
        Self(Arc::new(Account { limit, used: AtomicU64::new(0), peak: AtomicU64::new(0), spill }))
    }

    pub(crate) fn spill(&self) -> Option<&Spill> {
        self.0.spill.as_ref()
    }

    /// The limit.
    pub fn limit(&self) -> u64 {
        self.0.limit
    }

    /// The bytes in use.
    pub fn used(&self) -> u64 {
        self.0.used.load(Relaxed)
    }

    /// Forgets the peak so far.
    pub fn reset_peak(&self) {
        self.0.peak.store(self.used(), Relaxed);
    }

    /// The most bytes that have been in use.
    pub fn peak(&self) -> u64 {
        self.0.peak.load(Relaxed)
    }

    /// The bytes that are left.
    pub fn room(&self) -> u64 {
        self.limit().saturating_sub(self.used())
    }

    /// Whether more is in use than the limit allows.
    pub fn exceeded(&self) -> bool {
        self.used() > self.limit()
    }

    /// Counts bytes, even past the limit.
    pub fn charge(&self, bytes: usize) -> Charge {
        let mut charge = Charge { budget: self.clone(), bytes: 0 };
        charge.add(bytes);
        charge
    }
}

impl Charge {
    /// Counts more bytes, even past the limit.
    pub fn add(&mut self, bytes: usize) {
        let account = &self.budget.0;
        self.bytes += bytes as u64;
        let used = account.used.fetch_add(bytes as u64, Relaxed) + bytes as u64;
        if used > account.peak.load(Relaxed) {
            account.peak.fetch_max(used, Relaxed);
        }
    }

    /// Gives some of the bytes back.
    pub fn release(&mut self, bytes: usize) {
        self.bytes -= bytes as u64;
        self.budget.0.used.fetch_sub(bytes as u64, Relaxed);
    }

    /// How many bytes it counts.
    pub fn bytes(&self) -> usize {
        self.bytes as usize
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.release(self.bytes());
    }
}
