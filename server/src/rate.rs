//! How often a user may call.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::lock;

/// The calls of this much time may come at once.
const BURST: Duration = Duration::from_secs(10);

/// A leaky bucket, kept as the time at which it will be empty.
pub struct Rate {
    interval: Duration,
    empty_at: Mutex<Instant>,
}

impl Rate {
    pub fn new(calls_per_second: u32) -> Self {
        Self { interval: Duration::from_secs(1) / calls_per_second, empty_at: Mutex::new(Instant::now()) }
    }

    /// Counts a call, or says how long it must wait.
    pub fn take(&self, now: Instant) -> Result<(), Duration> {
        let mut empty_at = lock(&self.empty_at);
        let later = now.max(*empty_at) + self.interval;
        if later > now + BURST {
            return Err(later - (now + BURST));
        }
        *empty_at = later;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_is_taken_and_then_the_rate() {
        let (rate, now) = (Rate::new(2), Instant::now());
        let taken = |now| (0..100).filter(|_| rate.take(now).is_ok()).count();
        assert_eq!(taken(now), 20);
        assert_eq!(rate.take(now), Err(Duration::from_millis(500)));
        assert_eq!(taken(now + Duration::from_secs(3)), 6);
        assert_eq!(taken(now + Duration::from_secs(3000)), 20);
    }
}
