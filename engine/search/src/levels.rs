//! Breadth-first search: level after level, each in rounds between which the shared structures can change.
//!
//! Whatever ends a search, a level that has been begun is searched to its end for errors, unless time is up. So the
//! verdict, the counts of a finished search and the depth of each error do not depend on threads or on timing.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;

use racewalk_model::space::{Fault, StateSpace};
use racewalk_report::Reason;

use crate::codec::Codec;
use crate::frontier::{Block, Frontier};
use crate::probe::effort;
use crate::visited::{OutOfMemory, Visited};
use crate::worker::{Need, Round, Worker};
use crate::{Counts, Exploration, History, Monitor, Settings};

/// A level with fewer states is not worth waking other threads for.
const PARALLEL_STATES: usize = 192;
/// Blocks are small enough for every thread to get several, and large enough for their lock not to matter.
const BLOCKS_PER_THREAD: usize = 16;
const FEWEST_BLOCK_KEYS: usize = 32;
const MOST_BLOCK_WORDS: usize = 2048;
/// After this many states, a model has usually finished setting itself up.
const BEGINNING_STATES: u64 = 1024;
const BEGINNING_WORDS: u64 = 1 << 19;
/// The first levels are kept up to this size, so that tracing an early error needs no second search.
const EARLY_HISTORY_BYTES: u64 = 32 << 20;

/// Searches again, and gives the level at `depth` with as many before it as memory allows.
pub(crate) fn levels_up_to<S: StateSpace>(space: &mut S, depth: u64, monitor: &Monitor) -> Result<History, Reason> {
    let mut search = Search::new(space, Settings::default(), monitor)?;
    for _ in 0..depth {
        let words = search.current.words();
        while monitor.budget.room() < 8 * words as u64 && search.history.shed() {}
        search.history.push(&search.visited.codec, words, search.current.keys());
        search.level()?;
    }
    let Search { visited, mut history, mut current, .. } = search;
    let codec = visited.codec.clone();
    drop(visited);
    history.push(&codec, current.words(), current.keys());
    Ok(history)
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
    pub faults: BTreeMap<Fault, u64>,
    history: History,
    past_the_beginning: bool,
    alone: bool,
}

impl<'a, S: StateSpace> Search<'a, S> {
    pub fn new(space: &'a mut S, settings: Settings, monitor: &'a Monitor<'a>) -> Result<Self, Reason> {
        let initial = space.initial();
        let visited = Visited::new(&initial, &monitor.budget).map_err(|OutOfMemory| Reason::Memory)?;
        let current = Frontier::default();
        current.push(Block::new(&visited.codec.key(&initial).expect("it is the reference"), &monitor.budget));
        Ok(Self {
            workers: vec![Worker::new(space)],
            space,
            monitor,
            max_states: settings.max_states.unwrap_or(u64::MAX),
            visited,
            current,
            next: Frontier::default(),
            counts: Counts { states: 1, ..Counts::default() },
            faults: BTreeMap::new(),
            history: History::new(&monitor.budget),
            work: 0,
            effort: 0,
            past_the_beginning: false,
            alone: settings.alone,
        })
    }

    /// Searches up to a depth, for as long as `goes_on` says so before each level.
    pub fn run(
        &mut self,
        depth: Option<u64>,
        mut goes_on: impl FnMut(&mut Self) -> Result<bool, Reason>,
    ) -> Result<(), Reason> {
        self.monitor.poll()?;
        if self.monitor.budget.exceeded() {
            return Err(Reason::Memory);
        }
        while !self.current.blocks().is_empty() && goes_on(self)? {
            self.keep_early_history();
            if depth == Some(self.counts.depth) {
                return self.last_level();
            }
            self.level()?;
            self.effort += effort(&*self.space, std::mem::take(&mut self.work));
        }
        Ok(())
    }

    /// How many states are in the levels before the current one.
    pub fn expanded(&mut self) -> u64 {
        self.counts.states - (self.current.words() / self.visited.codec.width()) as u64
    }

    /// Gives up the visited set. `ended` is what [`run`](Self::run) has given.
    pub fn finish(mut self, ended: Result<(), Reason>) -> Exploration<S> {
        let limit = ended.err();
        Exploration {
            counts: Counts { states: self.counts.states.min(self.max_states), ..self.counts },
            limit,
            exhaustive: limit.is_none() && self.current.blocks().is_empty(),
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

    fn keep_early_history(&mut self) {
        if self.history.end() != self.counts.depth {
            return;
        }
        let words = self.current.words();
        if (self.history.bytes() + 8 * words + self.visited.codec.bytes()) as u64
            <= EARLY_HISTORY_BYTES.min(self.monitor.budget.limit() / 16)
        {
            self.history.push(&self.visited.codec, words, self.current.keys());
        } else if self.faults.is_empty() {
            self.history = History::new(&self.monitor.budget);
        }
    }

    /// Searches the level at the depth bound. Its states count, but their steps are beyond the bound.
    fn last_level(&mut self) -> Result<(), Reason> {
        let within = self.counts;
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
        let states = self.current.words() / self.visited.codec.width();
        let threads = if self.alone || states < PARALLEL_STATES { 1 } else { rayon::current_num_threads() };
        let most_block_keys = (MOST_BLOCK_WORDS / self.visited.codec.width()).max(1);
        let block_keys = (states / (threads * BLOCKS_PER_THREAD)).max(FEWEST_BLOCK_KEYS).min(most_block_keys);

        let mut limit = None;
        while !self.current.blocks().is_empty() {
            for need in self.round(threads, block_keys, limit.is_none()) {
                match self.provide(need, limit.is_none()) {
                    Err(Need::Stop(reason)) => return Err(limit.unwrap_or(reason)),
                    Err(Need::Limit(reason)) => limit = limit.or(Some(reason)),
                    _ => {}
                }
            }
        }
        if self.counts.states > self.max_states {
            limit = Some(Reason::States);
        }
        std::mem::swap(&mut self.current, &mut self.next);
        self.counts.depth += u64::from(!self.current.blocks().is_empty());
        limit.map_or(Ok(()), Err)
    }

    /// Lets the workers loose on the current level, and gives what they need in order to go on.
    fn round(&mut self, threads: usize, block_keys: usize, storing: bool) -> Vec<Need> {
        let threads = threads.min(self.current.blocks().len());
        while self.workers.len() < threads {
            self.workers.push(Worker::new(self.space));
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

    /// Meets a worker's need. A limit or a stop is passed on.
    fn provide(&mut self, need: Need, storing: bool) -> Result<(), Need> {
        let states = self.counts.states;
        let result = match need {
            Need::Vectors => {
                self.workers.iter_mut().for_each(|worker| self.space.widen(&mut worker.expander.scratch));
                let nothing = vec![0; self.space.words()];
                self.change_visited(|visited| visited.widen(states, &nothing))
            }
            Need::Bits(mut stray) if storing => {
                stray.resize(self.space.words(), 0);
                self.change_visited(|visited| visited.widen(states, &stray))
            }
            Need::Cells(wanted) if storing => self.change_visited(|visited| visited.make_room(states, wanted)),
            Need::Bits(_) | Need::Cells(_) => Ok(()),
            Need::Limit(Reason::Memory) => {
                while self.monitor.budget.exceeded() && self.history.shed() {}
                if self.monitor.budget.exceeded() { Err(OutOfMemory) } else { Ok(()) }
            }
            Need::Limit(_) | Need::Stop(_) => return Err(need),
        };
        result.map_err(|OutOfMemory| Need::Limit(Reason::Memory))
    }

    fn leave_the_beginning(&mut self) -> Result<(), Reason> {
        let states = self.counts.states;
        if states < BEGINNING_STATES || std::mem::replace(&mut self.past_the_beginning, true) {
            return Ok(());
        }
        if states * self.space.words() as u64 > BEGINNING_WORDS.min(self.monitor.budget.room() / 64) {
            return Ok(());
        }
        let frontier: Vec<u64> = self.current.keys().flatten().copied().collect();
        let earlier = self.visited.codec.clone();
        self.visited.forget_the_beginning(states, &frontier).map_err(|OutOfMemory| Reason::Memory)?;
        self.follow_visited(&earlier);
        Ok(())
    }

    /// Changes the visited set, and gives up history if that makes it possible.
    fn change_visited(&mut self, change: impl Fn(&mut Visited) -> Result<(), OutOfMemory>) -> Result<(), OutOfMemory> {
        let earlier = self.visited.codec.clone();
        let mut result = change(&mut self.visited);
        while result.is_err() && self.history.shed() {
            result = change(&mut self.visited);
        }
        self.follow_visited(&earlier);
        result
    }

    /// Brings the frontier and the workers in line with a visited set that has changed.
    fn follow_visited(&mut self, earlier: &Codec) {
        self.workers.iter_mut().for_each(|worker| worker.credit = 0);
        if !self.visited.codec.reads_keys_of(earlier) {
            for frontier in [&mut self.current, &mut self.next] {
                frontier.recode(earlier, &self.visited.codec, &self.monitor.budget);
            }
        }
    }
}
