//! The search for errors in states and steps.

use std::collections::BTreeMap;

use racewalk_model::space::{Fault, StateSpace};
use racewalk_report::Reason;

use crate::levels::Search;
use crate::probe::{DeepError, PROBE_SHARE, find_leaks, probe, unanswered};
use crate::{Budget, Counts, History, Monitor, Vault};

/// The effort at which a rival first gets its turn, and by what factor that grows. Any sooner, its share would not pay for
/// the trial searches that it begins with.
const FIRST_RIVALRY: u64 = 1 << 29;
const RIVALRY_GROWTH: u64 = 8;
/// It gets one part in this many. It is of use where it saves orders of magnitude.
const RIVAL_SHARE: u64 = 128;
/// The effort after which it is worth a millisecond to look for a leak of processes.
const LEAK_SUSPICION: u64 = 1 << 24;

/// A test for the errors that answer one question.
pub type Sought<'a> = &'a (dyn Fn(Fault) -> bool + Sync);

/// How far to search.
#[derive(Clone, Copy, Default)]
pub struct Settings<'a> {
    /// Stop after the level by which each of these has accepted an error. With none, search on to the end.
    pub sought: &'a [Sought<'a>],
    /// Follow only runs of up to this many steps.
    pub depth: Option<u64>,
    /// Stop once there are more states than this.
    pub max_states: Option<u64>,
    /// After this much effort, again whenever it has doubled, and if memory runs out, look for a [`DeepError`] that is
    /// sought. A unit is about two nanoseconds of one core.
    pub patience: Option<u64>,
    /// Any run to an error will do, so one that the early walk for leaks meets ends the search before `patience` runs out.
    pub is_hasty: bool,
    /// Once there are more states than this, only look through the current level for errors, as at the limit on states.
    pub enough_states: Option<u64>,
    /// Stop before a level once there has been more effort than this, as at the limit on states.
    pub max_effort: Option<u64>,
    /// Another way to the same answer. As the search grows, this is called with a small share of its effort. The search
    /// stops if it says that it has the answer.
    pub rival: Option<&'a (dyn Fn(u64) -> bool + Sync)>,
    /// Varies the hash of the visited set, which changes no result.
    pub seed: u64,
    /// Remember what movers do from the first state on, whether or not that pays. It changes no result either.
    pub eager: bool,
    /// Go on from the snapshot in this, if it has one, and save to it. Only one search of a job may have it.
    pub vault: Option<&'a Vault>,
}

/// What a search found.
pub struct Exploration<S: StateSpace> {
    /// Its size.
    pub counts: Counts,
    /// The limit that cut it short, if one did.
    pub limit: Option<Reason>,
    /// Whether every state was expanded.
    pub exhaustive: bool,
    /// Each error, with the first level that has a state with it.
    pub faults: BTreeMap<Fault, u64>,
    /// Errors that were beyond the levels searched when they were found.
    pub deep: Vec<DeepError<S>>,
    /// For [`Guide::new`](crate::Guide::new).
    pub history: History,
    /// If memory or time ran out, the vectors of a random sample of the stored states.
    pub sample: Vec<u64>,
    /// The scratch space of every worker.
    pub scratches: Vec<S::Scratch>,
}

impl<S: StateSpace> Exploration<S> {
    /// Whether it has found all that it was to stop for.
    pub fn answers(&self, sought: &[Sought]) -> bool {
        !sought.is_empty() && unanswered(sought, &self.faults, &self.deep).next().is_none()
    }

    pub(crate) fn not_begun(reason: Reason, budget: &Budget) -> Self {
        Self {
            counts: Counts::default(),
            limit: Some(reason),
            exhaustive: false,
            faults: BTreeMap::new(),
            deep: Vec::new(),
            history: History::new(budget),
            sample: Vec::new(),
            scratches: Vec::new(),
        }
    }
}

/// Searches a state space breadth first, on the current rayon pool.
pub fn explore<S: StateSpace + Clone>(space: &mut S, settings: Settings, monitor: &Monitor) -> Exploration<S> {
    let unwidened = settings.patience.map(|_| space.clone());
    let mut search = match Search::new(space, settings, monitor) {
        Ok(search) => search,
        Err(reason) => return Exploration::not_begun(reason, &monitor.budget),
    };
    let mut deep: Vec<DeepError<S>> = Vec::new();
    let (mut repeats, mut unsuspected) = (search.lucky_probes.clone(), unwidened.as_ref());
    let mut look_deep =
        |search: &mut Search<S>, due: Option<u64>, deep: &mut Vec<DeepError<S>>| -> Result<(), Reason> {
            if let Some(unwidened) = unsuspected.take_if(|_| search.effort >= LEAK_SUSPICION) {
                find_leaks(unwidened, settings.sought, &search.faults, deep, monitor)?;
            }
            for (effort, unwidened) in repeats.drain(..).chain(due).zip(unwidened.iter().cycle()) {
                let known = deep.len();
                probe(unwidened, effort, settings.sought, &search.faults, deep, monitor)?;
                if deep.len() > known && !search.lucky_probes.contains(&effort) {
                    search.lucky_probes.push(effort);
                }
            }
            Ok(())
        };
    // A search that is resumed finds its deep errors again at once, since it may never finish a level.
    let caught_up = look_deep(&mut search, None, &mut deep);
    let goes_on = |search: &mut Search<S>| {
        if settings.max_effort.is_some_and(|most| search.effort > most) {
            return Err(Reason::States);
        }
        search.is_last_level = settings.enough_states.is_some_and(|enough| search.counts.states > enough);
        // It follows from the last level alone, so that a search that is resumed does as an unbroken one.
        let has_passed = |first: u64, growth: u64| {
            let milestones = |effort: u64| (effort / first.max(1)).checked_ilog(growth);
            search.effort >= first && milestones(search.effort) > milestones(search.earlier_effort)
        };
        if settings
            .rival
            .is_some_and(|rival| has_passed(FIRST_RIVALRY, RIVALRY_GROWTH) && rival(search.effort / RIVAL_SHARE))
        {
            return Ok(false);
        }
        let due = settings.patience.is_some_and(|first| has_passed(first, 2)).then_some(search.effort / PROBE_SHARE);
        look_deep(search, due, &mut deep)?;
        let is_content = settings.is_hasty || settings.patience.is_some_and(|patience| search.effort >= patience);
        let known: &[DeepError<S>] = if is_content { &deep } else { &[] };
        Ok(settings.sought.is_empty() || unanswered(settings.sought, &search.faults, known).next().is_some())
    };
    let ended = caught_up.and_then(|()| search.run(settings.depth, goes_on));
    let (effort, found) = (search.effort, search.finish(ended));
    // Memory can run out long before patience does. The visited set is gone now, so there is room for walks.
    if let (Some(Reason::Memory), Some((unwidened, patience))) = (found.limit, unwidened.zip(settings.patience)) {
        _ = probe(&unwidened, effort.max(patience) / PROBE_SHARE, settings.sought, &found.faults, &mut deep, monitor);
    }
    Exploration { deep, ..found }
}
