//! Holds a worker process to its limits from outside, and lowers its priority as it runs.
//!
//! The engine keeps to its limits by itself, and then has counts to show. This is for the stages that cannot, such as
//! reading and compiling a model, and for a worker that has gone wrong.

use std::time::{Duration, Instant};

use racewalk_report::Reason;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use super::{Ending, OVERHEAD_BYTES, Order};
use crate::schedule::{Grant, QUICK_SLICE};

/// Most jobs are over before the first look.
const PERIOD: Duration = Duration::from_millis(25);

/// Past each amount of processor time, a niceness. Linux gives a thread at 15 a thirtieth of a new job's share of a
/// core, and one at 19 a seventieth; alone on a core, each gets all of it.
const NICENESS: [(Duration, i32); 2] = [(QUICK_SLICE, 15), (Duration::from_secs(5), 19)];

/// A worker that gets no processor time at all still leaves its lane, after this many slices of wall time.
const WALL_SLICES: u32 = 50;

/// The engine may take its time limit twice, for searching and for tracing, and then needs a moment to answer.
const TIME_GRACE: Duration = Duration::from_secs(5);

/// Returns when the worker must be killed.
pub fn watch(pid: u32, order: &Order, grant: &Grant) -> impl Future<Output = Ending> + use<> {
    let timeout = order.limits.timeout.and_then(|timeout| Duration::try_from(timeout).ok());
    let most_time = timeout.map(|timeout| if order.analyze { timeout } else { 2 * timeout + TIME_GRACE });
    let (most_memory, slice) = (grant.memory.map(|memory| memory + OVERHEAD_BYTES), grant.slice);
    if grant.again {
        set_niceness(pid, NICENESS[0].1);
    }
    async move {
        let (started, mut system, mut steps) = (Instant::now(), None, NICENESS.into_iter().peekable());
        loop {
            tokio::time::sleep(PERIOD).await;
            let (memory, processor_time) = usage(&mut system, Pid::from_u32(pid)).unwrap_or_default();
            if most_memory.is_some_and(|most| memory > most) {
                return Ending::Stopped(Reason::Memory);
            }
            if most_time.is_some_and(|most| started.elapsed() > most) {
                return Ending::Stopped(Reason::Time);
            }
            if slice.is_some_and(|slice| processor_time.max(started.elapsed() / WALL_SLICES) > slice) {
                return Ending::SliceUsed;
            }
            if let Some((_, niceness)) = steps.next_if(|&(after, _)| processor_time > after) {
                set_niceness(pid, niceness);
            }
        }
    }
}

/// Resident bytes and processor time.
fn usage(system: &mut Option<System>, pid: Pid) -> Option<(u64, Duration)> {
    *system = system.take().or_else(|| System::new().ok());
    let system = system.as_mut()?;
    let figures = ProcessRefreshKind::nothing().without_tasks().with_memory().with_cpu();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, figures);
    let process = system.process(pid)?;
    Some((process.memory(), Duration::from_millis(process.accumulated_cpu_time())))
}

#[cfg_attr(not(unix), expect(unused_variables))]
fn set_niceness(pid: u32, niceness: i32) {
    // This fails only if the worker is gone, or is nicer already.
    #[cfg(unix)]
    if let Some(group) = rustix::process::Pid::from_raw(pid as i32) {
        _ = rustix::process::setpriority_pgrp(Some(group), niceness);
    }
}
