//! Breadth-first search: level after level, each in rounds between which the shared structures can change.
//!
//! Whatever ends a search, a level that has been begun is searched to its end for errors, unless time is up. So the
//! verdict, the counts of a finished search and the depth of each error do not depend on threads or on timing.

mod room;
mod snapshot;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use racewalk_model::space::{Fault, StateSpace};
use racewalk_report::Reason;

use crate::codec::Codec;
use crate::frontier::{Frontier, MOST_BLOCK_WORDS};
use crate::memo::Memo;
use crate::probe::effort;
use crate::visited::{OutOfMemory, Visited};
use crate::worker::{Need, Round, Worker};
use crate::{Counts, Exploration, History, Monitor, Settings, Vault};

/// A level that takes less [`effort`] is not worth waking other threads for.
const PARALLEL_EFFORT: u64 = 10 << 10;
/// Blocks are small enough for every thread to get several, and take enough effort for their lock not to matter.
const BLOCKS_PER_THREAD: usize = 16;
const BLOCK_EFFORT: u64 = 2 << 10;
const FEWEST_BLOCK_KEYS: usize = 4;
/// A search swells while each level is wider than the last by one part in this many.
const SWELLING: usize = 16;
/// The first levels are kept up to this size, so that tracing an early error needs no second search. One thread copies
/// them, and a second search costs less than the sweep that follows it.
const EARLY_HISTORY_BYTES: u64 = 8 << 20;

/// Searches again, and gives the level at `depth` with as many before it as memory allows.
pub(crate) fn levels_up_to<S: StateSpace>(space: &mut S, depth: u64, monitor: &Monitor) -> Result<History, Reason> {
    let mut search = Search::new(space, Settings::default(), monitor)?;
    for _ in 0..depth {
        let bytes = 8 * (search.current.states(&search.visited.codec) * search.visited.codec.width()) as u64;
        while monitor.budget.room() < bytes && search.history.shed() {}
        if monitor.budget.room() < bytes {
            search.history.skip();
        } else {
            keep(&mut search.history, &mut search.current, &search.visited.codec)?;
        }
        search.level()?;
    }
    let Search { visited, mut history, mut current, .. } = search;
    let codec = visited.codec.clone();
    drop(visited);
    let bytes = 8 * (current.states(&codec) * codec.width()) as u64;
    while monitor.budget.room() < bytes && history.shed() {}
    if monitor.budget.room() + (current.bytes() as u64) < bytes {
        return Err(Reason::Memory);
    }
    keep(&mut history, &mut current, &codec)?;
    Ok(history)
}

/// Pushes a level on a history. What cannot be read back from disk counts as having had no room.
fn keep(history: &mut History, level: &mut Frontier, codec: &Arc<Codec>) -> Result<(), Reason> {
    let fill = |level: &mut Frontier, words: &mut Vec<u64>| {
        level.read(codec, |keys| {
            words.extend_from_slice(keys);
            Ok(())
        })
    };
    history.push(codec, level.states(codec) * codec.width(), |words| fill(level, words)).map_err(|_| Reason::Memory)
}

pub struct Search<'a, S: StateSpace> {
    pub space: &'a mut S,
    monitor: &'a Monitor<'a>,
    max_states: u64,
    visited: Visited,
    /// The level at `counts.depth`, and the one after it.
    current: Frontier,
    next: Frontier,
    pub workers: Vec<Worker<S>>,
    pub counts: Counts,
    /// What the workers have done in this level, and the [`effort`] of those before it.
    work: u64,
    pub effort: u64,
    /// The effort one level earlier.
    pub earlier_effort: u64,
    /// What a state of the last level took.
    state_effort: u64,
    pub faults: BTreeMap<Fault, u64>,
    history: History,
    past_the_beginning: bool,
    /// Nothing more is to be stored.
    pub is_last_level: bool,
    vault: Option<&'a Vault>,
    /// It has been decided to search the current level, and part of it may be done.
    is_mid_level: bool,
    /// The efforts of the probes that have found an error. A search that is resumed makes them again.
    pub lucky_probes: Vec<u64>,
}

impl<'a, S: StateSpace> Search<'a, S> {
    pub fn new(space: &'a mut S, settings: Settings<'a>, monitor: &'a Monitor<'a>) -> Result<Self, Reason> {
        let initial = space.initial();
        let visited = Visited::new(&initial, settings.seed, &monitor.budget).map_err(|OutOfMemory| Reason::Memory)?;
        let current = Frontier::new(&monitor.budget);
        current.push(&visited.codec.key(&initial).expect("it is the reference"));
        let mut search = Self {
            workers: vec![Worker::new(space, Memo::new(monitor, settings.eager))],
            state_effort: effort(&*space, 1),
            space,
            monitor,
            max_states: settings.max_states.unwrap_or(u64::MAX),
            visited,
            current,
            next: Frontier::new(&monitor.budget),
            counts: Counts { states: 1, ..Counts::default() },
            faults: BTreeMap::new(),
            history: History::new(&monitor.budget),
            work: 0,
            effort: 0,
            past_the_beginning: false,
            is_last_level: false,
            earlier_effort: 0,
            vault: settings.vault,
            is_mid_level: false,
            lucky_probes: Vec::new(),
        };
        search.resume()?;
        Ok(search)
    }

    /// Searches up to a depth, for as long as `goes_on` says so before each level.
    pub fn run(
        &mut self,
        depth: Option<u64>,
        mut goes_on: impl FnMut(&mut Self) -> Result<bool, Reason>,
    ) -> Result<(), Reason> {
        self.monitor.poll()?;
        self.free_memory().map_err(|OutOfMemory| Reason::Memory)?;
        while self.is_mid_level
            || !self.current.is_empty() && goes_on(self).map_err(|reason| self.reach_limit(&mut None, reason))?
        {
            self.is_mid_level = true;
            self.keep_early_history()?;
            if depth == Some(self.counts.depth) {
                return self.last_level();
            }
            self.level()?;
            self.is_mid_level = false;
        }
        Ok(())
    }

    /// Gives up the visited set. `ended` is what [`run`](Self::run) has given.
    pub fn finish(mut self, ended: Result<(), Reason>) -> Exploration<S> {
        let limit = ended.err();

        Exploration {
            counts: Counts { states: self.counts.states.min(self.max_states), ..self.counts },
            limit,
            exhaustive: limit.is_none() && self.current.is_empty(),
            faults: self.faults,
            deep: Vec::new(),
            sample: match limit {
                Some(Reason::Memory | Reason::Time) => self.visited.sample(self.space.words()),
                _ => Vec::new(),
            },
            history: self.history,
            scratches: self.workers.into_iter().map(|worker| worker.expander.scratch).collect(),
        }
    }

    fn keep_early_history(&mut self) -> Result<(), Reason> {
        if self.history.end() != self.counts.depth {
            return Ok(());
        }
        let codec = &self.visited.codec;
        let bytes = self.history.bytes() + 8 * self.current.states(codec) * codec.width() + codec.bytes();
        if bytes as u64 <= EARLY_HISTORY_BYTES.min(self.monitor.budget.limit() / 16) {
            keep(&mut self.history, &mut self.current, codec)?;
        } else if self.faults.is_empty() {
            self.history = History::new(&self.monitor.budget);
        }
        Ok(())
    }

    /// Searches the level at the depth bound. Its states count, but their steps are beyond the bound.
    fn last_level(&mut self) -> Result<(), Reason> {
        let within = self.counts;
        // A checkpoint from within this level would count states that are beyond the bound.
        self.reach_limit(&mut None, Reason::Depth);
        self.vault = None;
        let result = self.level();
        let beyond = |fault: &Fault, depth: u64| depth == within.depth && fault.takes_step();
        let cut = self.counts.states > within.states || self.faults.iter().any(|(fault, &depth)| beyond(fault, depth));
        self.faults.retain(|fault, depth| !beyond(fault, *depth));
        match result {
            Ok(()) | Err(Reason::States | Reason::Memory) if cut => {
                self.counts = within;
                Err(Reason::Depth)
            }
            _ => result,
        }
    }

    /// Expands the current level, and makes the next one current.
    fn level(&mut self) -> Result<(), Reason> {
        self.leave_the_beginning()?;
        let states = self.current.states(&self.visited.codec);
        let threads =
            if states as u64 * self.state_effort < PARALLEL_EFFORT { 1 } else { rayon::current_num_threads() };
        let most_keys = (MOST_BLOCK_WORDS / self.visited.codec.width()).max(1);
        let fewest_keys = ((BLOCK_EFFORT / self.state_effort) as usize).max(FEWEST_BLOCK_KEYS);
        let block_keys = (states / (threads * BLOCKS_PER_THREAD)).max(fewest_keys).min(most_keys);

        let mut limit = self.is_last_level.then_some(Reason::States);
        while !self.current.is_empty() {
            self.reload()?;
            for need in self.round(threads, block_keys, limit.is_none()) {
                match self.provide(need, limit.is_none()) {
                    Err(Need::Stop(reason)) => return Err(self.reach_limit(&mut limit, reason)),
                    Err(Need::Limit(reason)) => _ = self.reach_limit(&mut limit, reason),
                    _ => {}
                }
            }
        }
        if self.counts.states > self.max_states {
            self.reach_limit(&mut limit, Reason::States);
            limit = Some(Reason::States);
        }
        let spent = effort(&*self.space, std::mem::take(&mut self.work));
        (self.earlier_effort, self.effort) = (self.effort, self.effort + spent);
        self.state_effort = (spent / states.max(1) as u64).max(effort(&*self.space, 1));
        std::mem::swap(&mut self.current, &mut self.next);
        self.visited.is_swelling = self.current.states(&self.visited.codec) > states + states / SWELLING;
        self.counts.depth += u64::from(!self.current.is_empty());
        limit.map_or(Ok(()), Err)
    }

    /// Gives the first limit. Until that one nothing has been left out, so the search could go on from there.
    fn reach_limit(&mut self, limit: &mut Option<Reason>, reason: Reason) -> Reason {
        if limit.is_none() && self.vault.is_some_and(Vault::is_attended) {
            self.save();
        }
        *limit.get_or_insert(reason)
    }

    /// Lets the workers loose on the current level, and gives what they need in order to go on.
    fn round(&mut self, threads: usize, block_keys: usize, storing: bool) -> Vec<Need> {
        let threads = threads.min(self.current.blocks());
        while self.workers.len() < threads {
            self.workers.push(Worker::new(self.space, Memo::new(self.monitor, false)));
        }
        self.monitor.set(self.counts);
        let round = Round {
            space: &*self.space,
            visited: &self.visited,
            current: &self.current,
            next: &self.next,
            monitor: self.monitor,
            storing,
            max_states: self.max_states,
            block_keys,
            due: self.vault.filter(|_| storing).map(Vault::due),
            paused: AtomicBool::new(false),
        };
        match &mut self.workers[..threads] {
            [only] => only.work(&round),
            [own, others @ ..] => rayon::scope(|scope| {
                others.iter_mut().for_each(|worker| scope.spawn(|_| worker.work(&round)));
                own.work(&round);
            }),
            [] => {}
        }

        let mut needs = Vec::new();
        for worker in &mut self.workers[..threads] {
            let found = std::mem::take(&mut worker.found);
            self.counts.states += found.states;
            self.counts.transitions += found.transitions;
            self.work += found.work;
            while let Some(fault) = worker.faults.pop_first() {
                self.faults.entry(fault).or_insert(self.counts.depth);
            }
            needs.extend(worker.need.take());
        }
        needs
    }
}
