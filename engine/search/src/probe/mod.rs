//! Looking for errors that lie too deep for a breadth-first search.
//!
//! A leak of processes or a counter that overflows can take thousands of steps, behind more states than any machine
//! holds. A walk that goes deep first often gets there. No one order of successors suits all models, so many short
//! walks are made, each with another, as in Holzmann, Joshi and Groce's swarm verification. They prove nothing if they
//! find nothing, which is why they may remember a state by a few bits.
//!
//! A search that has grown large lends a little of its effort to a [`probe`], and a [`hunt`] does nothing else. Walks
//! share nothing and count effort, not time, and the first by number wins. So what they find does not depend on threads
//! or timing.

mod bits;
mod coverage;
mod hunt;
mod leak;
mod moves;
mod novelty;
mod order;
mod plan;
mod shorten;
mod stepper;
mod swarm;
mod walker;

use std::collections::BTreeMap;

use racewalk_model::space::{Fault, StateSpace};
use racewalk_report::Reason;

pub use self::hunt::{Hunt, hunt};
pub use self::leak::find_leaks;
use self::moves::{Cursor, Moves};
pub use self::plan::Plan;
pub use self::stepper::{Stepper, trimmed};
pub use self::walker::{End, Walker};
use crate::{Monitor, Sought};

/// A probe gets one part in this many of the effort spent so far.
pub const PROBE_SHARE: u64 = 32;

/// What a transition costs besides its vector's words, in the same unit.
const FIXED_EFFORT: u64 = 16;
/// A probe has as many walks of this effort as it can pay for, but no fewer or more than these.
const WALK_EFFORT: u64 = 1 << 22;
const FEWEST_WALKS: u64 = 8;
const MOST_WALKS: u64 = 256;
/// A step in a wide state is dear, so these plain walks get half of the effort on top, but each no more than that. On many
/// cores the others wait for them.
const LONG_WALKS: [u64; 3] = [0, 2, 3];
const LONG_EFFORT: u64 = 1 << 29;
/// The most memory of a probe's walk, in bytes and as a part of the limit.
const WALK_BYTES: u64 = 32 << 20;
const WALK_MEMORY_SHARE: u64 = 32;
/// A probe that finds an error ends a search which might have found a shorter run, so its own must be of some use.
const DEEPEST: usize = 1 << 17;

/// The effort of following this many transitions. One unit takes about two nanoseconds.
pub fn effort<S: StateSpace>(space: &S, transitions: u64) -> u64 {
    transitions * (FIXED_EFFORT + space.weight() as u64)
}

/// A run to an error, which need not be a shortest one.
pub struct DeepError<S> {
    /// The space whose vectors `run` holds.
    pub space: S,
    /// From the first state to the one that has the errors. Zeros at the end of a vector are left out.
    pub(crate) run: Vec<Vec<u64>>,
    /// The errors of that state that were sought.
    pub faults: Vec<Fault>,
}

impl<S: StateSpace> DeepError<S> {
    fn new(space: S, steps: &Moves, faults: Vec<Fault>) -> Self {
        let mut here = Cursor::new(space.initial());
        let mut run = vec![trimmed(&here.vector).to_vec()];
        for step in steps.iter() {
            here.flip(step);
            run.push(trimmed(&here.vector).to_vec());
        }
        Self { space, run, faults }
    }

    /// For each step, a test for the vector of the state that it leads to.
    pub fn steps(&self) -> impl ExactSizeIterator<Item = impl Fn(&[u64]) -> bool> {
        self.run[1..].iter().map(|state| move |vector: &[u64]| trimmed(vector) == state)
    }
}

/// The questions that none of these errors answers.
pub fn unanswered<'q, S>(
    questions: &'q [Sought<'q>],
    near: &'q BTreeMap<Fault, u64>,
    deep: &'q [DeepError<S>],
) -> impl Iterator<Item = Sought<'q>> {
    let known = move || near.keys().chain(deep.iter().flat_map(|deep| &deep.faults));
    questions.iter().copied().filter(move |sought| !known().any(|&fault| sought(fault)))
}

/// Adds to the `deep` errors, for as long as a probe with this effort answers another question. Walks depend on where
/// values lie in a vector, so no parallel search may have widened the space.
pub fn probe<S: StateSpace + Clone>(
    space: &S,
    effort: u64,
    questions: &[Sought],
    near: &BTreeMap<Fault, u64>,
    deep: &mut Vec<DeepError<S>>,
    monitor: &Monitor,
) -> Result<(), Reason> {
    answer(questions, near, deep, |sought| {
        let found = share_out(space, effort, monitor, |plan, is_wanted| {
            let mut walker = Walker::new(space.clone(), plan, monitor);
            Ok(match walker.run(sought, &mut |_| is_wanted())? {
                End::Error(faults) => Some((walker, faults)),
                End::Exhausted | End::Unfinished => None,
            })
        })?;
        Ok(found.map(|(walker, faults)| walker.into_error(faults)))
    })
}

/// Adds to the `deep` errors, for as long as `find` answers another question.
fn answer<S>(
    questions: &[Sought],
    near: &BTreeMap<Fault, u64>,
    deep: &mut Vec<DeepError<S>>,
    find: impl Fn(Sought) -> Result<Option<DeepError<S>>, Reason>,
) -> Result<(), Reason> {
    loop {
        let open: Vec<Sought> = unanswered(questions, near, deep).collect();
        if open.is_empty() {
            return Ok(());
        }
        let Some(found) = find(&|fault| open.iter().any(|sought| sought(fault)))? else { return Ok(()) };
        deep.push(found);
    }
}

/// Shares an effort between walks on the current rayon pool, and gives what the first of them by number has found.
/// Each gets its plan, and a test of whether it can still be the first.
pub fn share_out<S: StateSpace, R: Send>(
    space: &S,
    effort: u64,
    monitor: &Monitor,
    walk: impl Fn(Plan, &dyn Fn() -> bool) -> Result<Option<R>, Reason> + Sync,
) -> Result<Option<R>, Reason> {
    let long = (effort / 2 / LONG_WALKS.len() as u64).min(LONG_EFFORT);
    let rest = effort - long * LONG_WALKS.len() as u64;
    let walks = (rest / WALK_EFFORT).clamp(FEWEST_WALKS, MOST_WALKS);
    let share = |number: u64| rest / walks + if LONG_WALKS.contains(&number) { long } else { 0 };
    let plan = |number| Plan::new(space, effort, number, share(number), walk_bytes(monitor)).no_deeper_than(DEEPEST);
    let at_once = (monitor.budget.room() / plan(0).bytes() as u64) as usize;
    match swarm::first(0..walks, at_once, |number, is_wanted| walk(plan(number), is_wanted)) {
        // The search itself may still fit.
        Err(Reason::Memory) => Ok(None),
        found => Ok(found?.map(|(_, found)| found)),
    }
}

fn walk_bytes(monitor: &Monitor) -> u64 {
    WALK_BYTES.min(monitor.budget.limit() / WALK_MEMORY_SHARE)
}
