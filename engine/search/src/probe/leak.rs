//! One walk that starts all the processes it can, and lets none go.
//!
//! A loop that starts a process in each round is the commonest deep error. Each process that may linger multiplies the
//! states, so a search never gets to the limit, and a walk by chance removes them as fast as they come.

use std::collections::BTreeMap;

use racewalk_model::space::{Fault, StateSpace};
use racewalk_report::Reason;

use super::walker::{End, Logbook, Walker};
use super::{DEEPEST, DeepError, Plan, answer, walk_bytes};
use crate::{Monitor, Sought};

const MOST_EFFORT: u64 = 1 << 27;
/// The walk gives up after this many states with no more processes than it has seen.
const BARREN_STATES: u64 = 512;

/// Adds what the walk meets to the `deep` errors, as a [`probe`](super::probe) does. That need not be a leak.
pub fn find_leaks<S: StateSpace + Clone>(
    space: &S,
    questions: &[Sought],
    near: &BTreeMap<Fault, u64>,
    deep: &mut Vec<DeepError<S>>,
    monitor: &Monitor,
) -> Result<(), Reason> {
    answer(questions, near, deep, |sought| walk(space, sought, monitor))
}

fn walk<S: StateSpace + Clone>(space: &S, sought: Sought, monitor: &Monitor) -> Result<Option<DeepError<S>>, Reason> {
    let plan = Plan::new(space, 0, 0, MOST_EFFORT, walk_bytes(monitor)).no_deeper_than(DEEPEST);
    let plan = Plan { census: space.census(), ..plan };
    if plan.census.is_none() || monitor.budget.room() < plan.bytes() as u64 {
        return Ok(None);
    }
    let (mut walker, mut record, mut set_at) = (Walker::new(space.clone(), plan, monitor), 0, 0);
    let mut is_growing = |logbook: &mut Logbook| {
        if logbook.most_processes > record {
            (record, set_at) = (logbook.most_processes, logbook.counts.states);
        }
        logbook.counts.states < set_at + BARREN_STATES
    };
    match walker.run(sought, &mut is_growing) {
        Ok(End::Error(faults)) => Ok(Some(walker.into_plain_error(faults))),
        // The search itself may still fit.
        Ok(End::Exhausted | End::Unfinished) | Err(Reason::Memory) => Ok(None),
        Err(reason) => Err(reason),
    }
}
