//! One thread's part in a level: expand a batch, pack its successors, insert them, and keep the new ones.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use racewalk_model::space::{Fault, Interruption, Movers, StateSpace};
use racewalk_report::Reason;

use crate::Monitor;
use crate::batch::{Expander, Packer};
use crate::cpu::Cpu;
use crate::frontier::Frontier;
use crate::memo::{Memo, Source};
use crate::table::Pending;
use crate::visited::Visited;

/// How many states and successors a worker handles between two looks at the monitor.
const WORK_PER_POLL: usize = 1 << 14;
/// The most cells that a worker reserves ahead of need, so as to leave the shared counter alone.
const MOST_CREDIT: u64 = 1 << 13;

/// What the workers share until the level ends or one of them needs it changed.
pub struct Round<'a, S> {
    pub space: &'a S,
    pub visited: &'a Visited,
    pub current: &'a Frontier,
    pub next: &'a Frontier,
    pub monitor: &'a Monitor<'a>,
    /// False once a limit has been reached, and the rest of the level is only searched for errors.
    pub storing: bool,
    pub max_states: u64,
    pub block_keys: usize,
    /// When to pause for a checkpoint.
    pub due: Option<Instant>,
    /// Asks all workers to return. It carries no data, so it is relaxed; the end of the round orders the rest.
    pub paused: AtomicBool,
}

/// Why a worker has paused the round. The batch that it was at is done again afterwards, which is harmless: nothing
/// of it has been counted or stored, and its faults are the same.
#[derive(Debug)]
pub enum Need {
    /// The space must have longer vectors.
    Vectors,
    /// These bits must be in the keys.
    Bits(Vec<u64>),
    /// The table must have room for this many keys.
    Cells(u64),
    /// A checkpoint is due.
    Checkpoint,
    /// A limit has been reached, and no more can be stored.
    Limit(Reason),
    /// The search cannot go on at all.
    Stop(Reason),
}

impl Need {
    pub fn of(interruption: Interruption, monitor: &Monitor) -> Self {
        match interruption {
            Interruption::Outgrown => Self::Vectors,
            Interruption::Refused => Self::Stop(monitor.refusal()),
        }
    }
}

/// The size of a batch.
struct Done {
    states: usize,
    successors: usize,
    extra_work: u64,
}

pub struct Worker<S: StateSpace> {
    pub expander: Expander<S>,
    pub need: Option<Need>,
    /// What it has found, until the search takes it.
    pub found: Tally,
    pub faults: BTreeSet<Fault>,
    /// The part of `found` that the monitor has heard of.
    published: Tally,
    /// Cells that it has reserved, less those of the states that it has handed over.
    pub credit: u64,
    work_since_poll: usize,
    memo: Memo,
    /// The keys that the memo has left to the space.
    stuck: Vec<u64>,
    packer: Packer,
    pending: Pending,
    fresh: Vec<u64>,
}

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub states: u64,
    pub transitions: u64,
    /// Transitions, and the extra work of their expansions.
    pub work: u64,
}

impl<S: StateSpace> Worker<S> {
    pub fn new(space: &S, memo: Memo) -> Self {
        Self {
            expander: Expander::new(space),
            need: None,
            found: Tally::default(),
            faults: BTreeSet::new(),
            published: Tally::default(),
            credit: 0,
            work_since_poll: 0,
            memo,
            stuck: Vec::new(),
            packer: Packer::default(),
            pending: Pending::default(),
            fresh: Vec::new(),
        }
    }

    /// Works until the level is empty or the round is paused. Afterwards it holds no states.
    pub fn work(&mut self, round: &Round<S>) {
        self.published = self.found;
        let mut has_more = true;
        while has_more
            && !round.paused.load(Relaxed)
            && let Some((block, more)) = round.current.pop()
        {
            has_more = more;
            let mut rest = &*block;
            let result = Cpu::run(
                #[inline(always)]
                |cpu| {
                    while !rest.is_empty() && !round.paused.load(Relaxed) {
                        self.batch(cpu, round, &mut rest)?;
                    }
                    Ok(())
                },
            );
            if let Err(need) = result {
                self.need = Some(need);
                round.paused.store(true, Relaxed);
            }
            if !rest.is_empty() {
                round.current.push(rest);
            }
        }
        round.visited.table.insert(&[], &mut self.pending, &mut self.fresh);
        self.hand_over(round);
    }

    /// Deals with some of the first keys, and removes them.
    #[inline(always)]
    fn batch(&mut self, cpu: Cpu, round: &Round<S>, keys: &mut &[u64]) -> Result<(), Need> {
        let Visited { table, codec, .. } = round.visited;
        self.packer.keys.clear();
        let movers = round.space.movers().filter(|_| round.storing && self.memo.is_due(codec));
        let done = match movers {
            Some(movers) => self.recall(cpu, round, movers, keys)?,
            None => self.expand(cpu, round, keys)?,
        };
        if round.storing {
            table.advance(cpu, &mut self.pending, &mut self.fresh);
            let needed = (self.fresh.len() / codec.width() + table.waiting(&self.pending) + done.successors) as u64;
            if self.credit < needed {
                let more = (needed - self.credit).max((table.limit() >> 12).min(MOST_CREDIT));
                if !table.reserve(more) {
                    return Err(Need::Cells(more + self.credit));
                }
                self.credit += more;
            }
            if movers.is_some() {
                table.enqueue(cpu, self.memo.successors(), &mut self.pending);
            }
            table.enqueue(cpu, &self.packer.keys, &mut self.pending);
        }
        let work = done.successors as u64 + done.extra_work;
        self.found.transitions += done.successors as u64;
        self.found.work += work;
        *keys = &keys[done.states * codec.width()..];

        self.work_since_poll += (done.states + work as usize) * round.space.words().div_ceil(8);
        round.space.confirm(&mut self.expander.scratch);
        if self.fresh.len() >= round.block_keys * codec.width() {
            self.hand_over(round);
        }
        if self.work_since_poll >= WORK_PER_POLL { self.poll(round) } else { Ok(()) }
    }

    /// Has the space expand some of the first keys, and adds their successors to the packer's.
    #[inline(always)]
    fn expand(&mut self, cpu: Cpu, round: &Round<S>, keys: &[u64]) -> Result<Done, Need> {
        let Visited { table, codec, .. } = round.visited;
        let mut prefetch = table.prefetcher(&self.pending);
        let share = table.waiting(&self.pending).div_ceil(self.expander.batch_size(codec, keys));
        let expansion = self.expander.expand(cpu, round.space, codec, keys, round.monitor, || prefetch(share));
        let expansion = expansion.map_err(|why| Need::of(why, round.monitor))?;
        self.faults.extend(expansion.faults.iter().map(|&(_, fault)| fault));
        if round.storing {
            self.packer.pack(cpu, codec, expansion.successors)?;
        }
        self.memo.earn(expansion.ends.len());
        let successors = expansion.successors.len() / round.space.words();
        Ok(Done { states: expansion.ends.len(), successors, extra_work: expansion.extra_work })
    }

    /// Has the memo expand some of the first keys.
    #[inline(always)]
    fn recall(
        &mut self,
        cpu: Cpu,
        round: &Round<S>,
        movers: &dyn Movers<S::Scratch>,
        keys: &[u64],
    ) -> Result<Done, Need> {
        let Visited { table, codec, .. } = round.visited;
        let (states, mut stuck) = (self.memo.batch_size(codec, keys), std::mem::take(&mut self.stuck));
        let (scratch, faults) = (&mut self.expander.scratch, &mut self.faults);
        let source = Source { movers, scratch, codec, monitor: round.monitor, faults };
        let (keys, waiting) = (&keys[..states * codec.width()], table.waiting(&self.pending));
        stuck.clear();
        let mut successors =
            self.memo.expand(cpu, source, keys, &mut stuck, waiting, table.prefetcher(&self.pending))?;
        let mut rest = stuck.as_slice();
        while !rest.is_empty() {
            let done = self.expand(cpu, round, rest)?;
            (successors, rest) = (successors + done.successors, &rest[done.states * codec.width()..]);
        }
        self.stuck = stuck;
        Ok(Done { states, successors, extra_work: 0 })
    }

    fn hand_over(&mut self, round: &Round<S>) {
        if !self.fresh.is_empty() {
            let states = (self.fresh.len() / round.visited.codec.width()) as u64;
            self.credit -= states;
            self.found.states += states;
            round.next.push(&self.fresh);
            self.fresh.clear();
        }
    }

    fn poll(&mut self, round: &Round<S>) -> Result<(), Need> {
        self.work_since_poll = 0;
        let old = std::mem::replace(&mut self.published, self.found);
        let states = round.monitor.add(self.found.states - old.states, self.found.transitions - old.transitions);
        round.monitor.poll().map_err(Need::Stop)?;
        if round.storing && states > round.max_states {
            return Err(Need::Limit(Reason::States));
        }
        if round.storing && round.monitor.budget.exceeded() {
            return Err(Need::Limit(Reason::Memory));
        }
        if round.due.is_some_and(|due| Instant::now() >= due) { Err(Need::Checkpoint) } else { Ok(()) }
    }
}
