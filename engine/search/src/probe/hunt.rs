//! Walks alone, for a space that no search can finish.
//!
//! Nobody knows whether a model needs many short walks or a few long ones. So a walk is as many times the shortest as
//! the highest power of two that divides its number, which gives each length the same share of the time.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Instant;

use racewalk_model::space::{Fault, StateSpace};
use racewalk_report::{Coverage, Reason};

use super::coverage::{SKETCH_BYTES, Sketch};
use super::order::Order;
use super::plan::Plan;
use super::walker::{End, Logbook, Walker};
use super::{DeepError, swarm, unanswered};
use crate::{Counts, Exploration, Monitor, Settings, Sought};

/// The effort of the shortest walks, which is about four milliseconds, and how often that is doubled at most.
const LEAST_EFFORT: u64 = 1 << 21;
const MOST_DOUBLINGS: u32 = 13;
/// The least and the most memory for the walks of one thread.
const FEWEST_BYTES: u64 = 64 << 10;
const MOST_BYTES: u64 = 512 << 20;
/// The most walks that are made one after the other, so that the rest agree on where `run` puts each process.
const SETTLING_WALKS: u64 = 32;
/// A store's mistake can hide any part of a space. So it counts as exhausted only if this many more walks, whose stores
/// make other mistakes, exhaust it too and agree on its size to one part in that many.
const CONFIRMATIONS: usize = 2;
const AGREEMENT: u64 = 1000;

/// How to hunt.
#[derive(Clone, Copy, Default)]
pub struct Hunt {
    /// It decides all choices.
    pub seed: u64,
    /// When to give up, unless the monitor does so sooner.
    pub until: Option<Instant>,
}

/// Looks for what the settings seek, within their depth and their number of states, on the current rayon pool. Unless
/// it finds all of that, the result has a limit. Its errors are all [deep](Exploration::deep).
pub fn hunt<S: StateSpace + Clone>(
    space: &mut S,
    settings: Settings,
    how: Hunt,
    monitor: &Monitor,
) -> (Exploration<S>, Coverage) {
    let _sketch_memory = monitor.budget.charge(SKETCH_BYTES);
    // An eighth is left for the scratch spaces, and for the runs that are found.
    let room = monitor.budget.room() / 8 * 7;
    // Later walks would add to the count of states, and could so stop an earlier one that is about to find an error.
    let threads = if settings.max_states.is_some() { 1 } else { rayon::current_num_threads() };
    let at_once = threads.min((room / FEWEST_BYTES) as usize);
    let bytes = (room / at_once.max(1) as u64).min(MOST_BYTES);
    let (party, mut deep) = (Party { settings, how, monitor, at_once, bytes, log: Mutex::default() }, Vec::new());
    let limit = party.find_all(space, &mut deep).err();
    // Running out of time is how a hunt ends.
    let limit = limit.map(|reason| if reason == Reason::Time { Reason::Lossy } else { reason });

    let log = party.log.into_inner().expect("no holder panics");
    let counts = Counts { states: log.states().min(settings.max_states.unwrap_or(u64::MAX)), ..log.counts };
    let estimated_states = log.whole_space.unwrap_or((log.states() as f64 * log.sketch.states_per_seen()) as u64);
    let found = Exploration { counts, limit, deep, ..Exploration::not_begun(Reason::Lossy, &monitor.budget) };
    (found, Coverage { walks: log.walks, estimated_states })
}

struct Party<'a> {
    settings: Settings<'a>,
    how: Hunt,
    monitor: &'a Monitor<'a>,
    at_once: usize,
    /// The memory of one walk.
    bytes: u64,
    log: Mutex<Log>,
}

/// What all walks have done.
#[derive(Default)]
struct Log {
    sketch: Sketch,
    /// The transitions of all, and the most states and the greatest depth of any.
    counts: Counts,
    walks: u64,
    /// The states of a space that has been exhausted.
    whole_space: Option<u64>,
}

impl Log {
    fn states(&self) -> u64 {
        self.whole_space.unwrap_or_else(|| self.sketch.seen().max(self.counts.states))
    }
}

/// What ends a series of walks.
enum Find<'a, S: StateSpace> {
    Error(Box<Walker<'a, S>>, Vec<Fault>),
    /// The space has about this many states, and no error that is sought.
    Nothing(u64),
    /// The same space, with more room in its vectors.
    Wider(S),
}

impl<'a> Party<'a> {
    fn find_all<S: StateSpace + Clone>(&self, space: &mut S, deep: &mut Vec<DeepError<S>>) -> Result<(), Reason> {
        if self.at_once == 0 {
            return Err(Reason::Memory);
        }
        let (mut next, mut is_settling) = (1, true);
        loop {
            let (questions, near) = (self.settings.sought, BTreeMap::new());
            let open: Vec<Sought> = unanswered(questions, &near, deep).collect();
            if open.is_empty() && !questions.is_empty() {
                return Ok(());
            }
            let sought = |fault| match questions {
                [] => !deep.iter().any(|known| known.faults.contains(&fault)),
                _ => open.iter().any(|sought| sought(fault)),
            };
            let numbers = next..if is_settling { next + 1 } else { u64::MAX };
            let outing =
                |number, is_wanted: &dyn Fn() -> bool| self.outing(space, number, is_settling, &sought, is_wanted);
            match swarm::first(numbers, self.at_once, outing)? {
                // The same walk may have more to find.
                Some((number, Find::Error(walker, faults))) => {
                    deep.push(walker.into_error(faults));
                    next = number;
                }
                Some((_, Find::Nothing(states))) => {
                    self.log.lock().expect("no holder panics").whole_space = Some(states);
                    return Err(Reason::Lossy);
                }
                Some((_, Find::Wider(wider))) => (*space, next, is_settling) = (wider, next + 1, next < SETTLING_WALKS),
                None => (next, is_settling) = (next + 1, false),
            }
        }
    }

    /// Makes the walk of this number, and those that confirm it.
    fn outing<S: StateSpace + Clone>(
        &self,
        space: &S,
        number: u64,
        is_settling: bool,
        sought: Sought,
        is_wanted: &dyn Fn() -> bool,
    ) -> Result<Option<Find<'a, S>>, Reason> {
        let doublings = number.trailing_zeros().min(MOST_DOUBLINGS);
        let among_equals = number >> (doublings + u32::from(doublings < MOST_DOUBLINGS));
        let seed = self.how.seed.rotate_left(8) ^ u64::from(doublings);
        let mut plan = Plan::new(space, seed, among_equals, LEAST_EFFORT << doublings, self.bytes);
        plan.horizon = self.settings.depth.map_or(usize::MAX, |depth| depth as usize);
        // Walks in a fixed order retrace each other's steps, which says nothing about the size of the space.
        let team = match plan.order {
            Order::Forward | Order::Backward => 0,
            Order::Random | Order::Ranked(_) => (among_equals + u64::from(doublings)) as usize % 2,
        };

        let (mut fewest, mut most) = (u64::MAX, 0);
        for _ in 0..=CONFIRMATIONS {
            self.log.lock().expect("no holder panics").walks += 1;
            let (mut walker, mut reported) = (Walker::new(space.clone(), plan, self.monitor), Counts::default());
            let mut goes_on = Ok(());
            let end = walker.run(sought, &mut |logbook| {
                // Another walk may have given the same states other vectors.
                if logbook.has_widened && !is_settling {
                    logbook.sample.clear();
                }
                goes_on = self.hear(logbook, team, &mut reported);
                goes_on.is_ok() && is_wanted()
            })?;
            match end {
                End::Error(faults) => return Ok(Some(Find::Error(Box::new(walker), faults))),
                _ if is_settling && walker.stepper.has_widened => return Ok(Some(Find::Wider(walker.stepper.space))),
                End::Unfinished => return goes_on.map(|()| None),
                End::Exhausted => goes_on?,
            }
            (fewest, most) = (fewest.min(reported.states), most.max(reported.states));
            // Under a bound on depth, the order decides what is reached.
            (plan.order, plan.dice.0) = (Order::Random, plan.dice.roll());
        }
        Ok((most - fewest <= most / AGREEMENT).then_some(Find::Nothing(most)))
    }

    /// Enters what a walk has done since it `reported` last, and fails if the hunt is over.
    fn hear(&self, logbook: &mut Logbook, team: usize, reported: &mut Counts) -> Result<(), Reason> {
        let mut log = self.log.lock().expect("no holder panics");
        logbook.sample.drain(..).for_each(|hash| log.sketch.add(hash, team));
        logbook.threshold = log.sketch.threshold();
        log.counts = Counts {
            states: log.counts.states.max(logbook.counts.states),
            transitions: log.counts.transitions + logbook.counts.transitions - reported.transitions,
            depth: log.counts.depth.max(logbook.counts.depth),
        };
        *reported = logbook.counts;
        self.monitor.set(Counts { states: log.states(), ..log.counts });
        if self.settings.max_states.is_some_and(|most| log.states() > most) {
            Err(Reason::States)
        } else if self.how.until.is_some_and(|until| Instant::now() >= until) {
            Err(Reason::Time)
        } else {
            Ok(())
        }
    }
}
