//! Running numbered walks in parallel, with the result that they would have one after the other.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use racewalk_report::Reason;

/// Gives the lowest number whose walk finds something, with what it finds. A walk gets a test of whether its result is
/// still wanted. One that fails stops them all, but what has been found by then counts.
pub fn first<R: Send>(
    numbers: Range<u64>,
    most_at_once: usize,
    walk: impl Fn(u64, &dyn Fn() -> bool) -> Result<Option<R>, Reason> + Sync,
) -> Result<Option<(u64, R)>, Reason> {
    // Relaxed: these only save work. The lock decides who wins.
    let (next, end) = (AtomicU64::new(numbers.start), AtomicU64::new(numbers.end));
    let (winner, stopped) = (Mutex::new(None::<(u64, R)>), OnceLock::new());
    let work = || {
        loop {
            let number = next.fetch_add(1, Relaxed);
            let is_wanted = || number < end.load(Relaxed);
            if !is_wanted() {
                return;
            }
            match walk(number, &is_wanted) {
                Ok(None) => {}
                Ok(Some(found)) => {
                    end.fetch_min(number, Relaxed);
                    let mut winner = winner.lock().expect("no holder panics");
                    if winner.as_ref().is_none_or(|&(best, _)| number < best) {
                        *winner = Some((number, found));
                    }
                }
                Err(reason) => {
                    stopped.get_or_init(|| reason);
                    end.store(0, Relaxed);
                }
            }
        }
    };
    rayon::scope(|scope| (0..most_at_once.min(rayon::current_num_threads())).for_each(|_| scope.spawn(|_| work())));
    match (winner.into_inner().expect("no holder panics"), stopped.into_inner()) {
        (None, Some(reason)) => Err(reason),
        (winner, _) => Ok(winner),
    }
}
