//! Marking the states that lie on a shortest way to an error.
//!
//! Parent links would record whichever thread came first. Instead the levels are swept from the error's back to the
//! first, and a state is kept if one of its successors was kept in the level after it. Any walk through kept states
//! is then a shortest run to the error, and whoever walks decides how ties are broken.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use hashbrown::{DefaultHashBuilder, HashTable};
use racewalk_model::space::{Fault, Interruption, StateSpace};
use racewalk_report::Reason;
use rayon::prelude::*;

use crate::batch::Expander;
use crate::cpu::Cpu;
use crate::history::Level;
use crate::levels::levels_up_to;
use crate::{Charge, Counts, History, Monitor};

/// The most goals of one [`Guide`].
pub const MAX_GOALS: usize = 64;
/// How many keys a thread takes at a time.
const KEYS_PER_TASK: usize = 512;

/// The states of one level that have any of some errors.
#[derive(Clone, Debug)]
pub struct Goal {
    /// The level.
    pub depth: u64,
    /// The errors, sorted.
    pub faults: Vec<Fault>,
}

/// For each depth, the states from which a goal can be reached in time.
pub struct Guide {
    /// The deepest level is at the bottom. Each key is followed by a word with a bit for each goal.
    levels: History,
}

/// One depth of a [`Guide`].
#[derive(Clone, Copy)]
pub struct GuideLevel<'a>(Level<'a>);

impl GuideLevel<'_> {
    /// Whether a state of this depth is on a shortest way to the goal at this position.
    pub fn leads_to(&self, goal: usize, vector: &[u64]) -> bool {
        let Some(key) = self.0.codec.key(vector) else { return false };
        self.records().any(|(other, goals)| goals >> goal & 1 == 1 && other == key)
    }

    fn records(&self) -> impl Iterator<Item = (&[u64], u64)> {
        let width = self.0.codec.width();
        self.0.words.chunks_exact(width + 1).map(move |record| (&record[..width], record[width]))
    }
}

impl Guide {
    /// Builds the guide to goals that a search of `space` has found. It searches again if `history` lacks levels.
    pub fn new<S: StateSpace>(
        space: &mut S,
        mut history: History,
        goals: &[Goal],
        monitor: &Monitor,
    ) -> Result<Self, Reason> {
        assert!(goals.len() <= MAX_GOALS);
        let mut guide = Self { levels: History::new(&monitor.budget) };
        let mut expanders = vec![Expander::new(space)];
        for depth in (0..goals.iter().map(|goal| goal.depth + 1).max().unwrap_or(0)).rev() {
            while history.end() > depth + 1 {
                history.pop();
            }
            if history.end() <= depth || history.newest_first().next().is_none() {
                drop(history);
                history = levels_up_to(space, depth, monitor)?;
            }
            monitor.set(Counts { depth, ..Counts::default() });
            let level = history.newest_first().next().expect("the search has kept its last level");
            let kept = loop {
                let onward = Onward::new(guide.levels().next(), space.words(), monitor);
                match (Sweep { space: &*space, level, depth, goals, onward, monitor }).run(&mut expanders) {
                    Ok(kept) => break kept,
                    Err(Interruption::Refused) => return Err(monitor.refusal()),
                    // A search that ran out of time has not expanded all of its last level.
                    Err(Interruption::Outgrown) => {
                        expanders.iter_mut().for_each(|expander| space.widen(&mut expander.scratch))
                    }
                }
            };
            guide
                .levels
                .push(level.codec, kept.iter().map(Vec::len).sum(), |words| words.extend(kept.iter().flatten()));
            history.pop();
            while monitor.budget.exceeded() {
                if !history.shed() {
                    return Err(Reason::Memory);
                }
            }
        }
        Ok(guide)
    }

    /// The levels, from the first state's on.
    pub fn levels(&self) -> impl Iterator<Item = GuideLevel<'_>> {
        self.levels.newest_first().map(GuideLevel)
    }
}

/// The kept states of the level after the one being swept, by vector.
struct Onward {
    vectors: Vec<u64>,
    /// A position in `vectors`, and that state's goals.
    index: HashTable<(usize, u64)>,
    hasher: DefaultHashBuilder,
    _memory: Charge,
}

impl Onward {
    fn new(level: Option<GuideLevel>, words: usize, monitor: &Monitor) -> Self {
        let (mut vectors, hasher) = (Vec::new(), DefaultHashBuilder::default());
        let mut index = HashTable::new();
        if let Some(level) = level {
            let keys: Vec<u64> = level.records().flat_map(|(key, _)| key).copied().collect();
            Cpu::run(
                #[inline(always)]
                |cpu| level.0.codec.decode(cpu, &keys, words, &mut vectors),
            );
            let hash = |&(at, _): &(usize, u64)| hasher.hash_one(&vectors[at..][..words]);
            index.reserve(vectors.len() / words, hash);
            for (position, (_, goals)) in level.records().enumerate() {
                let entry = (position * words, goals);
                index.insert_unique(hash(&entry), entry, hash);
            }
        }
        let memory = monitor.budget.charge(size_of_val(vectors.as_slice()) + index.allocation_size());
        Self { vectors, index, hasher, _memory: memory }
    }

    fn goals_of(&self, vector: &[u64]) -> u64 {
        let same = |&(at, _): &(usize, u64)| self.vectors[at..][..vector.len()] == *vector;
        self.index.find(self.hasher.hash_one(vector), same).map_or(0, |&(_, goals)| goals)
    }
}

struct Sweep<'a, S> {
    space: &'a S,
    level: Level<'a>,
    depth: u64,
    goals: &'a [Goal],
    onward: Onward,
    monitor: &'a Monitor<'a>,
}

impl<S: StateSpace> Sweep<'_, S> {
    /// The records of the level's states that lead to a goal, in pieces.
    fn run(&self, expanders: &mut Vec<Expander<S>>) -> Result<Vec<Vec<u64>>, Interruption> {
        let task_words = KEYS_PER_TASK * self.level.codec.width();
        let threads = self.level.words.len().div_ceil(task_words).clamp(1, rayon::current_num_threads());
        while expanders.len() < threads {
            expanders.push(Expander::new(self.space));
        }
        // Relaxed: it only hands out numbers.
        let next_task = AtomicUsize::new(0);
        let work = |expander: &mut Expander<S>| {
            let mut kept = Vec::new();
            while let Some(keys) = self.level.words.chunks(task_words).nth(next_task.fetch_add(1, Relaxed)) {
                self.monitor.poll().map_err(|_| Interruption::Refused)?;
                self.sift(expander, keys, &mut kept)?;
            }
            Ok(kept)
        };
        expanders[..threads].par_iter_mut().map(work).collect()
    }

    fn sift(&self, expander: &mut Expander<S>, mut keys: &[u64], kept: &mut Vec<u64>) -> Result<(), Interruption> {
        let (codec, words) = (self.level.codec, self.space.words());
        let mut goals_of_states = Vec::new();
        while !keys.is_empty() {
            let expander = &mut *expander;
            let expansion = Cpu::run(
                #[inline(always)]
                move |cpu| expander.expand(cpu, self.space, codec, keys, self.monitor, || {}),
            )?;
            let mut start = 0;
            goals_of_states.clear();
            goals_of_states.extend(expansion.ends.iter().map(|&end| {
                let successors = expansion.successors[std::mem::replace(&mut start, end)..end].chunks_exact(words);
                successors.fold(0, |goals, successor| goals | self.onward.goals_of(successor))
            }));
            for (state, fault) in expansion.faults {
                for (position, goal) in self.goals.iter().enumerate() {
                    let reached = goal.depth == self.depth && goal.faults.binary_search(fault).is_ok();
                    goals_of_states[*state] |= u64::from(reached) << position;
                }
            }
            for (key, &goals) in
                keys.chunks_exact(codec.width()).zip(&goals_of_states).filter(|(_, goals)| **goals != 0)
            {
                kept.extend(key.iter().chain([&goals]));
            }
            keys = &keys[goals_of_states.len() * codec.width()..];
        }
        Ok(())
    }
}
