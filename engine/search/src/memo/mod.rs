//! Expanding keys without unpacking them, by remembering what each [mover](Movers) has done.
//!
//! A mover looks at a few bits of a key, which take few values. For each of those values a thread keeps the bits that the
//! mover's edges flip. A successor is then one XOR, and finding it takes no branch that the processor could guess wrong,
//! which is where compiled code spends most of its time. The answers are the space's own, so the memo changes no result.
//!
//! It does not pay where movers look at most of the state. So it keeps an account of what it has saved and cost, and
//! rests while that is overdrawn.

mod habits;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use racewalk_model::space::{Fault, Movers};

use self::habits::{BATCH, Habits, Notes, ROOM, STRIDE};
use crate::batch::Packer;
use crate::codec::Codec;
use crate::cpu::Cpu;
use crate::worker::Need;
use crate::{Charge, Monitor};

/// The most words of a key that it works on.
const MOST_WIDTH: usize = 4;
/// The most bytes of one thread's memo, and its most share of the job's memory. Past those it starts afresh.
const MOST_BYTES: u64 = 8 << 20;
const SHARE: u64 = 32;

/// The account, in about 2.5 ns: what a state earns if it is expanded without the memo, and with it.
const WAGE: i64 = 1;
const SAVING: i64 = 20;
/// What it costs to ask the space for edges, and for a reach.
const EDGES_COST: i64 = 100;
const REACH_COST: i64 = 1500;
/// It wakes with this much, and then may go this far into debt.
const CAPITAL: i64 = 1 << 13;
const OVERDRAFT: i64 = 1 << 18;
const MOST_CREDIT: i64 = 1 << 22;
/// Each rest is about twice as long as the last, up to this.
const MOST_FINE: i64 = 1 << 22;

/// About how many successors a batch should have.
const SUCCESSORS: usize = 384;

pub struct Memo {
    /// The one whose keys it knows.
    codec: Option<Arc<Codec>>,
    movers: Vec<Habits>,
    memory: Charge,
    credit: i64,
    /// What the next overdraft adds to its debt.
    fine: i64,
    is_awake: bool,
    /// How many states gave about the right number of successors last time.
    states: usize,
    /// It never shrinks, so only the first `filled` words count.
    successors: Vec<u64>,
    filled: usize,
    vector: Vec<u64>,
    packer: Packer,
}

/// What the memo needs in order to ask a space.
pub struct Source<'a, Scratch> {
    pub movers: &'a dyn Movers<Scratch>,
    pub scratch: &'a mut Scratch,
    pub codec: &'a Arc<Codec>,
    pub monitor: &'a Monitor<'a>,
    /// A fault is added only the first time that the thread meets it, which is all that a search needs.
    pub faults: &'a mut BTreeSet<Fault>,
}

impl Memo {
    /// An `eager` one starts at once, and is slow to rest.
    pub fn new(monitor: &Monitor, eager: bool) -> Self {
        Self {
            codec: None,
            movers: Vec::new(),
            memory: monitor.budget.charge(0),
            credit: if eager { i64::MAX / 2 } else { 0 },
            fine: 0,
            is_awake: false,
            states: 16,
            successors: Vec::new(),
            filled: 0,
            vector: Vec::new(),
            packer: Packer::default(),
        }
    }

    /// Whether it should expand the next batch.
    #[inline(always)]
    pub fn is_due(&mut self, codec: &Codec) -> bool {
        if self.is_awake && self.credit < -OVERDRAFT {
            self.credit -= self.fine;
            self.fine = (2 * self.fine + OVERDRAFT).min(MOST_FINE);
        }
        self.is_awake = self.credit >= if self.is_awake { -OVERDRAFT } else { CAPITAL };
        self.is_awake && codec.width() <= MOST_WIDTH
    }

    /// Says that this many states have been expanded without it.
    #[inline(always)]
    pub fn earn(&mut self, states: usize) {
        self.credit += WAGE * states as i64;
    }

    /// How many of these keys the next batch takes.
    pub fn batch_size(&self, codec: &Codec, keys: &[u64]) -> usize {
        self.states.min(keys.len() / codec.width())
    }

    /// Those of the latest batch.
    #[inline(always)]
    pub fn successors(&self) -> &[u64] {
        &self.successors[..self.filled]
    }

    /// Finds the successors of some keys, and counts them. It appends the keys that have none to `stuck`, and leaves them
    /// to the space. Meanwhile it has `prefetch` done for `waiting` keys, a few at a time.
    #[inline(always)]
    pub fn expand<Scratch>(
        &mut self,
        cpu: Cpu,
        mut source: Source<Scratch>,
        keys: &[u64],
        stuck: &mut Vec<u64>,
        waiting: usize,
        mut prefetch: impl FnMut(usize),
    ) -> Result<usize, Need> {
        self.follow(&source);

        let busy = self.movers.iter().filter(|habits| !habits.is_idle()).count();
        let share = waiting.div_ceil((busy * keys.len().div_ceil(STRIDE * source.codec.width())).max(1));
        let meanwhile = || prefetch(share);
        match source.codec.width() {
            1 => self.expand_of::<1, 2, _>(cpu, &mut source, keys.as_chunks().0, stuck, meanwhile),
            2 => self.expand_of::<2, 3, _>(cpu, &mut source, keys.as_chunks().0, stuck, meanwhile),
            3 => self.expand_of::<3, 4, _>(cpu, &mut source, keys.as_chunks().0, stuck, meanwhile),
            _ => self.expand_of::<MOST_WIDTH, { MOST_WIDTH + 1 }, _>(
                cpu,
                &mut source,
                keys.as_chunks().0,
                stuck,
                meanwhile,
            ),
        }?;
        let states = keys.len() / source.codec.width();
        // Those are expanded twice.
        self.credit -= 2 * SAVING * (stuck.len() / source.codec.width()) as i64;
        self.credit = (self.credit + SAVING * states as i64).min(MOST_CREDIT.max(self.credit));
        self.states = (self.states + (SUCCESSORS * keys.len() / self.filled.max(1)).clamp(1, BATCH)) / 2;
        Ok(self.filled / source.codec.width())
    }

    /// Forgets everything if keys have changed, or if it has grown too large.
    #[inline(always)]
    fn follow<Scratch>(&mut self, source: &Source<Scratch>) {
        let Source { movers, codec, monitor, .. } = *source;
        let most_bytes = MOST_BYTES.min(monitor.budget.limit() / SHARE / rayon::current_num_threads() as u64);
        let is_same = |own: &Arc<Codec>| codec.reads_keys_of(own) && own.extends(codec);
        if self.codec.as_ref().is_some_and(is_same)
            && self.movers.len() == movers.count()
            && self.memory.bytes() as u64 <= most_bytes
        {
            return;
        }
        self.movers = (0..movers.count()).map(|mover| Habits::new(&codec.mask(&movers.standpoint(mover)))).collect();
        self.memory = monitor.budget.charge(self.movers.iter().map(Habits::bytes).sum());
        self.credit -= REACH_COST * self.movers.len() as i64;
        self.codec = Some(codec.clone());
    }

    /// It takes one mover at a time through all keys, so that the mover's tables stay in the cache.
    #[inline(always)]
    fn expand_of<const WIDTH: usize, const CELL: usize, Scratch>(
        &mut self,
        cpu: Cpu,
        source: &mut Source<Scratch>,
        keys: &[[u64; WIDTH]],
        stuck: &mut Vec<u64>,
        mut meanwhile: impl FnMut(),
    ) -> Result<(), Need> {
        let mut notes = Notes { edges: [0; BATCH], found: [0; BATCH], slow: [0; BATCH] };
        self.filled = 0;
        for mover in 0..self.movers.len() {
            if self.movers[mover].is_idle() {
                continue;
            }
            self.make_room(ROOM * WIDTH);
            let room = self.successors[self.filled..].as_chunks_mut().0.first_chunk_mut().expect("there is room");
            let (habits, notes, meanwhile) = (&self.movers[mover], &mut notes, &mut meanwhile);
            let (successors, misses) = cpu.apart(
                #[inline(always)]
                |cpu| habits.recall_quickly::<WIDTH, CELL>(cpu, keys, room, notes, meanwhile),
            );
            self.filled += successors * WIDTH;

            for &index in &notes.slow[..misses] {
                let key = &keys[usize::from(index)];
                let flips = match self.movers[mover].recall(cpu, key) {
                    Some(flips) => flips,
                    None => self.learn(cpu, source, mover, key)?,
                };
                self.make_room(flips.len());
                let flips = self.movers[mover].flips(flips).as_chunks::<WIDTH>().0;
                for (successor, flip) in self.successors[self.filled..].as_chunks_mut().0.iter_mut().zip(flips) {
                    *successor = habits::flipped(key, flip);
                }
                self.filled += flips.len() * WIDTH;
                notes.edges[usize::from(index)] |= u8::from(!flips.is_empty());
            }
        }
        if notes.edges[..keys.len()].contains(&0) {
            stuck.extend(keys.iter().zip(notes.edges).filter(|(_, edges)| *edges == 0).flat_map(|(key, _)| key));
        }
        Ok(())
    }

    #[inline(always)]
    fn make_room(&mut self, words: usize) {
        if self.successors.len() < self.filled + words {
            self.successors.resize(self.filled + words, 0);
        }
    }

    /// Asks the space what a mover does in a state.
    #[inline(always)]
    fn learn<const WIDTH: usize, Scratch>(
        &mut self,
        cpu: Cpu,
        source: &mut Source<Scratch>,
        mover: usize,
        key: &[u64; WIDTH],
    ) -> Result<Range<usize>, Need> {
        let Source { movers, codec, monitor, .. } = *source;
        let habits = &mut self.movers[mover];
        let bytes = habits.bytes();
        codec.decode(cpu, key, codec.words(), &mut self.vector);
        if !habits.covers(cpu, key) {
            let reach = movers.reach(&self.vector, mover);
            habits.cover(cpu, key, &codec.mask(&reach.touched), &codec.mask(&reach.deciding));
            self.credit -= REACH_COST;
        }
        self.credit -= EDGES_COST;

        let edges = movers.expand_mover(source.scratch, &self.vector, mover, monitor);
        let edges = edges.map_err(|why| Need::of(why, monitor))?;
        source.faults.extend(edges.faults.iter().map(|&(_, fault)| fault));
        self.packer.keys.clear();
        self.packer.pack(cpu, codec, edges.successors)?;
        let flips = habits.remember(cpu, key, self.packer.keys.as_chunks().0);
        if habits.bytes() > bytes {
            self.memory.add(habits.bytes() - bytes);
        }
        Ok(flips)
    }
}
