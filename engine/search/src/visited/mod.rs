//! The visited set: a table of keys and the codec that makes them, both of which grow by themselves.

mod saved;

use std::ops::{Range, RangeInclusive};
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

pub use self::saved::VisitedOutline;
use crate::codec::{Codec, Recoder};
use crate::cpu::Cpu;
use crate::pages::{CAN_DISCARD, HUGE_PAGE, Pages};
use crate::table::{Keys, Migration, Pending, Shape, Table};
use crate::{Budget, Charge};

pub type KeyTable = Table<AtomicU64, Pages>;

const FIRST_BYTES: usize = 16 << 10;
/// Up to this size a table grows fourfold and its keys are always compacted, since neither costs anything to speak of.
const TINY_BYTES: usize = 256 << 10;
/// Up to this size it grows fourfold if the search is still swelling, and does not give up its old pages as it moves.
const SMALL_BYTES: usize = 8 << 20;
/// A table moves in parts of a huge page. If it is small and its order is lost, they have this size.
const SMALL_PART_BYTES: usize = 64 << 10;
/// Up to this size it doubles. Then it grows by half, which costs a little time and saves a sixth of the memory.
const MIDDLING_BYTES: usize = 64 << 20;
/// How full a table gets before it grows, and when memory does not allow that.
const USUAL_LOAD: f64 = 0.8;
const HIGHEST_LOAD: f64 = 0.92;
/// Compacting makes a migration write all over the new table, which takes longer and needs both tables at
/// once. That pays from here on while it is small, and later from twice as many.
const FRAGMENTS_WORTH_COMPACTING: usize = 6;

/// The most cells that a sample is taken from, and the most words that it has.
const SAMPLED_CELLS: usize = 1 << 14;
const SAMPLED_WORDS: usize = 1 << 19;

/// There is no room for more states.
#[derive(Debug)]
pub struct OutOfMemory;

pub struct Visited {
    pub table: KeyTable,
    pub codec: Arc<Codec>,
    /// Whether the levels are getting wider. If not, the search has usually seen most of its states.
    pub is_swelling: bool,
    /// Visited states that do not fit the codec, and so cannot be met again without widening it first.
    retired: Vec<Vec<u64>>,
    budget: Budget,
    table_memory: Charge,
}

impl Visited {
    /// A set that holds one state. `seed` varies its hash.
    pub fn new(first: &[u64], seed: u64, budget: &Budget) -> Result<Self, OutOfMemory> {
        let (codec, retired) = (Arc::new(Codec::new(first)), vec![first.to_vec()]);
        let table = allocate(Shape::within(keys_of(&codec, seed), FIRST_BYTES))?;
        let mut visited = Self {
            table,
            codec,
            is_swelling: true,
            retired,
            budget: budget.clone(),
            table_memory: budget.charge(FIRST_BYTES),
        };
        visited.recall(1)?;
        Ok(visited)
    }

    /// Makes room for `wanted` keys besides those of the `states` visited so far. Every key may change.
    pub fn make_room(&mut self, states: u64, wanted: u64) -> Result<(), OutOfMemory> {
        let (keys, cells) = (self.keys(states), self.cells());
        // Workers may have reserved much more than they used.
        if keys + wanted + keys / 32 <= self.table.limit() {
            self.table.settle(keys, self.table.limit());
            return Ok(());
        }
        let (is_tiny, is_small) = (self.bytes() < TINY_BYTES, self.bytes() < SMALL_BYTES);
        let halves =
            if is_tiny || is_small && self.is_swelling { 8 } else { 3 + usize::from(self.bytes() < MIDDLING_BYTES) };
        let needed = cells_for(keys + wanted, USUAL_LOAD);
        let ideal = (cells * halves / 2).max(needed);
        let tolerated = if is_small { FRAGMENTS_WORTH_COMPACTING } else { 2 * FRAGMENTS_WORTH_COMPACTING };
        if self.codec.fragments() >= if is_tiny { 1 } else { tolerated }
            && self.rebuild(states, ideal..=ideal, self.codec.compacted(), Order::Lost).is_ok()
        {
            return Ok(());
        }
        let least = (cells + cells / 8).max(needed);
        if self.rebuild(states, least..=ideal, Codec::clone(&self.codec), Order::Kept).is_ok() {
            return Ok(());
        }
        let limit = limit_for(cells, HIGHEST_LOAD);
        self.table.settle(keys, limit);
        if keys + wanted <= limit { Ok(()) } else { Err(OutOfMemory) }
    }

    /// Lets these bits vary too. Every key may change.
    pub fn widen(&mut self, states: u64, stray: &[u64]) -> Result<(), OutOfMemory> {
        let (wider, shape, cells) = (self.codec.widened(stray), *self.table.shape(), self.cells());
        let keys = keys_of(&wider, shape.keys.seed);
        let range = cells_for(self.keys(states) + 1, USUAL_LOAD).min(cells)..=cells;
        let scattered = wider.fragments() > wider.words() + 5 * FRAGMENTS_WORTH_COMPACTING;
        if !shape.is_ordered_like(&Shape::new(keys, shape.buckets)) {
            self.rebuild(states, range, wider.compacted(), Order::Lost)?;
        } else if scattered && self.rebuild(states, cells..=cells, wider.compacted(), Order::Lost).is_ok() {
            // The new table has been made for the new keys.
        } else if shape.takes(keys) {
            self.codec = Arc::new(wider);
        } else {
            self.rebuild(states, range, wider, Order::Kept)?;
        }
        self.recall(states)
    }

    /// Starts the codec afresh from the states of the frontier, and keeps the states that then do not fit aside.
    ///
    /// A model's first steps often set up tables and start processes. Those bits never change again, and without this
    /// they would be in every key.
    pub fn forget_the_beginning(&mut self, states: u64, frontier: &[u64]) -> Result<(), OutOfMemory> {
        let (words, mut vectors, mut stray) = (self.codec.words(), Vec::new(), Vec::new());
        let mut retire = |keys: &[u64]| {
            self.codec.decode(Cpu::PORTABLE, keys, words, &mut vectors);
            self.retired.extend(vectors.chunks(words).map(<[u64]>::to_vec));
        };
        Migration::new(&self.table, 0).read(0..self.table.words().len(), &mut retire);
        self.codec.decode(Cpu::PORTABLE, frontier, words, &mut vectors);
        let narrowest = Codec::new(&vectors[..words]);
        narrowest.encode(Cpu::PORTABLE, &vectors, &mut Vec::new(), &mut stray);
        self.codec = Arc::new(narrowest.widened(&stray));
        self.table = allocate(Shape::holding(keys_of(&self.codec, self.table.shape().keys.seed), self.cells()))?;
        self.table_memory = self.budget.charge(self.bytes());
        self.recall(states)
    }

    /// Some of the states, as vectors of `words` words. Their hashes choose them, which is as good as chance.
    pub fn sample(&self, words: usize) -> Vec<u64> {
        let cells = self.cells().min(SAMPLED_CELLS).min((SAMPLED_WORDS / words).max(16));
        let part = (cells as u128 * self.table.words().len() as u128 / self.cells() as u128) as usize;
        let (mut keys, mut vectors) = (Vec::new(), Vec::new());
        Migration::new(&self.table, 0).read(0..part, |some| keys.extend_from_slice(some));
        self.codec.decode(Cpu::PORTABLE, &keys, words, &mut vectors);
        vectors
    }

    /// Moves the retired states that fit the codec to the table.
    fn recall(&mut self, states: u64) -> Result<(), OutOfMemory> {
        let fitting = self.retired.iter().filter(|vector| self.codec.fits(vector)).count();
        self.make_room(states, fitting as u64)?;
        let (codec, mut vectors, mut keys) = (&self.codec, Vec::new(), Vec::new());
        for mut vector in self.retired.extract_if(.., |vector| codec.fits(vector)) {
            vector.resize(codec.words(), 0);
            vectors.append(&mut vector);
        }
        Cpu::run(|cpu| codec.encode(cpu, &vectors, &mut keys, &mut Vec::new()));
        self.table.insert(&keys, &mut Pending::default(), &mut Vec::new());
        self.table.settle(self.keys(states), self.table.limit());
        Ok(())
    }

    fn keys(&self, states: u64) -> u64 {
        states - self.retired.len() as u64
    }

    pub fn bytes(&self) -> usize {
        self.table.words().len() * 8
    }

    fn cells(&self) -> usize {
        self.table.shape().cells()
    }

    /// While a table moves in step, each thread holds a part of the old one and of the new one.
    fn bytes_in_transit(&self) -> usize {
        rayon::current_num_threads() * 2 * HUGE_PAGE
    }

    /// Moves the keys to a new codec, and to the largest table with such a number of cells that memory allows. It leaves
    /// a share of the budget for the frontier.
    fn rebuild(
        &mut self,
        states: u64,
        cells: RangeInclusive<usize>,
        codec: Codec,
        order: Order,
    ) -> Result<(), OutOfMemory> {
        let in_step = CAN_DISCARD && order == Order::Kept && self.bytes() >= SMALL_BYTES;
        let reused = if in_step { self.bytes().saturating_sub(self.bytes_in_transit()) } else { 0 };
        let affordable = (self.budget.room() as usize).saturating_add(reused) / 8 * 7;
        let keys = keys_of(&codec, self.table.shape().keys.seed);
        let ideal = Shape::holding(keys, *cells.end());
        let shape = if ideal.bytes() <= affordable { ideal } else { Shape::within(keys, affordable) };
        if shape.cells() < *cells.start() || shape.bytes() < FIRST_BYTES.min(ideal.bytes()) {
            return Err(OutOfMemory);
        }
        let mut table = allocate(shape)?;
        self.table_memory.release(reused);
        let table_memory = self.budget.charge(shape.bytes());

        let is_small = self.bytes() < SMALL_BYTES;
        let part_bytes = if is_small && order == Order::Lost { SMALL_PART_BYTES } else { HUGE_PAGE };
        let (old, migration) = (self.table.words(), Migration::new(&self.table, part_bytes / 8));
        let discards = Mutex::new(Discards::default());
        let help = |_| {
            let (mut recoder, mut pending, mut moved, mut strays) =
                (Recoder::default(), Pending::default(), Vec::new(), Vec::new());
            while let Some(part) = migration.next_part() {
                match order {
                    Order::Lost => migration.read(part.clone(), |keys| {
                        table.insert(recoder.recode(&self.codec, &codec, keys), &mut pending, &mut moved);
                        moved.clear();
                    }),
                    Order::Kept => migration.move_part(part.clone(), &table, &mut strays),
                }
                if !is_small {
                    let unused = discards.lock().expect("no holder panics").finish(part);
                    old.discard(unused);
                }
            }
            strays
        };
        let helpers = rayon::current_num_threads().min(self.bytes().div_ceil(part_bytes));
        for strays in (0..helpers).into_par_iter().map(help).collect::<Vec<Vec<u64>>>() {
            table.insert(&strays, &mut Pending::default(), &mut Vec::new());
        }

        // A table that only has larger cells than before may be fuller than usual.
        table.settle(self.keys(states), table.limit().max(self.keys(states)));
        (self.table, self.table_memory, self.codec) = (table, table_memory, Arc::new(codec));
        Ok(())
    }
}

/// What a change of codec does to the keys in a table.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    /// The new table fills from front to back while the old one is given up from front to back. The two together then
    /// take hardly more memory than the new one.
    Kept,
    Lost,
}

/// Which words of a table that is being emptied can be given up.
///
/// A cell may reach from its own part into the next, so a part must stay until all before it are finished too.
#[derive(Default)]
struct Discards {
    discarded: usize,
    finished: Vec<Range<usize>>,
}

impl Discards {
    fn finish(&mut self, part: Range<usize>) -> Range<usize> {
        let start = self.discarded;
        self.finished.push(part);
        while let Some(next) = self.finished.iter().position(|part| part.start == self.discarded) {
            self.discarded = self.finished.swap_remove(next).end;
        }
        start..self.discarded
    }
}

fn keys_of(codec: &Codec, seed: u64) -> Keys {
    Keys { width: codec.width(), bits: codec.bits(), seed }
}

fn allocate(shape: Shape) -> Result<KeyTable, OutOfMemory> {
    let pages = Pages::new(shape.words()).map_err(|_| OutOfMemory)?;
    Ok(Table::new(pages, shape, limit_for(shape.cells(), USUAL_LOAD)))
}

fn limit_for(cells: usize, load: f64) -> u64 {
    (cells as f64 * load) as u64
}

fn cells_for(keys: u64, load: f64) -> usize {
    (keys as f64 / load) as usize + 2
}
