//! The visited set: a table of keys and the codec that makes them, both of which grow by themselves.

use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use crate::codec::{Codec, Recoder};
use crate::cpu::Cpu;
use crate::pages::{CAN_DISCARD, HUGE_PAGE, Pages};
use crate::table::{Migration, Pending, Table, bucket_words};
use crate::{Budget, Charge};

pub type KeyTable = Table<AtomicU64, Pages>;

const FIRST_BYTES: usize = 16 << 10;
/// Up to this size a table grows fourfold and its keys are always compacted, since neither costs anything to speak of.
const SMALL_BYTES: usize = 16 << 20;
/// How full a table gets before it grows, and when memory does not allow that.
const USUAL_LOAD: f64 = 0.8;
const HIGHEST_LOAD: f64 = 0.94;
/// Compacting makes a migration write all over the new table, which takes longer and needs both tables at
/// once. That pays from here on.
const FRAGMENTS_WORTH_COMPACTING: usize = 8;

/// The most cells that a sample is taken from, and the most words that it has.
const SAMPLED_CELLS: usize = 1 << 14;
const SAMPLED_WORDS: usize = 1 << 19;

/// There is no room for more states.
#[derive(Debug)]
pub struct OutOfMemory;

pub struct Visited {
    pub table: KeyTable,
    pub codec: Arc<Codec>,
    /// Visited states that do not fit the codec, and so cannot be met again without widening it first.
    retired: Vec<Vec<u64>>,
    budget: Budget,
    table_memory: Charge,
}

impl Visited {
    /// A set that holds one state.
    pub fn new(first: &[u64], budget: &Budget) -> Result<Self, OutOfMemory> {
        let (table, table_memory) = (allocate(FIRST_BYTES / 8, 1)?, budget.charge(FIRST_BYTES));
        let (codec, retired) = (Arc::new(Codec::new(first)), vec![first.to_vec()]);
        let mut visited = Self { table, codec, retired, budget: budget.clone(), table_memory };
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
        let small = self.bytes() < SMALL_BYTES;
        let ideal = (cells * if small { 4 } else { 2 }).max(cells_for(keys + wanted, USUAL_LOAD));
        let compact = self.codec.fragments() >= if small { 1 } else { FRAGMENTS_WORTH_COMPACTING };
        if compact && self.affordable_cells(self.codec.width(), true) >= ideal {
            return self.rebuild(states, ideal, Some(self.codec.compacted()));
        }
        let least = (cells + cells / 8).max(cells_for(keys + wanted, USUAL_LOAD));
        let affordable = self.affordable_cells(self.codec.width(), false);
        if affordable >= least && self.rebuild(states, ideal.min(affordable), None).is_ok() {
            return Ok(());
        }
        let limit = limit_for(cells, HIGHEST_LOAD);
        self.table.settle(keys, limit);
        if keys + wanted <= limit { Ok(()) } else { Err(OutOfMemory) }
    }

    /// Lets these bits vary too. Every key may change.
    pub fn widen(&mut self, states: u64, stray: &[u64]) -> Result<(), OutOfMemory> {
        let wider = self.codec.widened(stray);
        let scattered = wider.fragments() > wider.words() + 4 * FRAGMENTS_WORTH_COMPACTING;
        let affordable = self.affordable_cells(wider.width(), true);
        if wider.width() != self.codec.width() || scattered && affordable >= self.cells() {
            if affordable < cells_for(self.keys(states) + 1, USUAL_LOAD) {
                return Err(OutOfMemory);
            }
            self.rebuild(states, self.cells().min(affordable), Some(wider.compacted()))?;
        } else {
            self.codec = Arc::new(wider);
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
        self.table = allocate(self.cells(), self.codec.width())?;
        self.table_memory = self.budget.charge(self.bytes());
        self.recall(states)
    }

    /// Some of the states, as vectors of `words` words. Their hashes choose them, which is as good as chance.
    pub fn sample(&self, words: usize) -> Vec<u64> {
        let cells = self.cells().min(SAMPLED_CELLS).min((SAMPLED_WORDS / words).max(16));
        let (mut keys, mut vectors) = (Vec::new(), Vec::new());
        Migration::new(&self.table, 0).read(0..cells * self.codec.width(), |some| keys.extend_from_slice(some));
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

    fn bytes(&self) -> usize {
        self.table.words().len() * 8
    }

    fn cells(&self) -> usize {
        self.table.cells()
    }

    /// The most cells that a new table can have. It leaves a share of the budget for the frontier.
    fn affordable_cells(&self, width: usize, recoding: bool) -> usize {
        let in_step = CAN_DISCARD && !recoding && self.bytes() >= SMALL_BYTES;
        let reused = if in_step { self.bytes().saturating_sub(self.bytes_in_transit()) } else { 0 };
        (self.budget.room() as usize).saturating_add(reused) / 8 * 7 / (width * 8)
    }

    /// While a table moves in step, each thread holds a part of the old one and of the new one.
    fn bytes_in_transit(&self) -> usize {
        rayon::current_num_threads() * 2 * HUGE_PAGE
    }

    /// Moves the keys to a new table, and to a new codec if there is one.
    ///
    /// Without a new codec the keys keep their order, so the new table fills from front to back while the old one is
    /// given up from front to back. The two together then take hardly more memory than the new one.
    fn rebuild(&mut self, states: u64, cells: usize, codec: Option<Codec>) -> Result<(), OutOfMemory> {
        let width = codec.as_ref().unwrap_or(&self.codec).width();
        let mut table = allocate(cells, width)?;
        let bytes = table.words().len() * 8;
        let in_step = CAN_DISCARD && codec.is_none() && self.bytes() >= SMALL_BYTES;
        if in_step {
            self.table_memory.release(self.bytes().saturating_sub(self.bytes_in_transit()));
        }
        let table_memory = self.budget.charge(bytes);

        let (old, migration) = (self.table.words(), Migration::new(&self.table, HUGE_PAGE / 8));
        let discards = Mutex::new(Discards::default());
        let help = |_| {
            let (mut recoder, mut pending, mut moved, mut strays) =
                (Recoder::default(), Pending::default(), Vec::new(), Vec::new());
            while let Some(part) = migration.next_part() {
                match &codec {
                    Some(codec) => migration.read(part.clone(), |keys| {
                        table.insert(recoder.recode(&self.codec, codec, keys), &mut pending, &mut moved);
                        moved.clear();
                    }),
                    None => migration.move_part(part.clone(), &table, &mut strays),
                }
                let unused = discards.lock().expect("no holder panics").finish(part);
                old.discard(unused);
            }
            strays
        };
        let helpers = rayon::current_num_threads().min(self.bytes().div_ceil(HUGE_PAGE));
        for strays in (0..helpers).into_par_iter().map(help).collect::<Vec<Vec<u64>>>() {
            table.insert(&strays, &mut Pending::default(), &mut Vec::new());
        }

        table.settle(self.keys(states), table.limit());
        (self.table, self.table_memory) = (table, table_memory);
        if let Some(codec) = codec {
            self.codec = Arc::new(codec);
        }
        Ok(())
    }
}

/// Which words of a table that is being emptied can be given up.
///
/// A cell may reach from its own part into the next, so a part must stay until all before it are finished too.
#[derive(Default)]
struct Discards {
    discarded: usize,
    finished: Vec<std::ops::Range<usize>>,
}

impl Discards {
    fn finish(&mut self, part: std::ops::Range<usize>) -> std::ops::Range<usize> {
        let start = self.discarded;
        self.finished.push(part);
        while let Some(next) = self.finished.iter().position(|part| part.start == self.discarded) {
            self.discarded = self.finished.swap_remove(next).end;
        }
        start..self.discarded
    }
}

fn allocate(cells: usize, width: usize) -> Result<KeyTable, OutOfMemory> {
    let words = (cells * width).next_multiple_of(bucket_words(width));
    let pages = Pages::new(words).map_err(|_| OutOfMemory)?;
    Ok(Table::new(pages, width, limit_for(words / width, USUAL_LOAD)))
}

fn limit_for(cells: usize, load: f64) -> u64 {
    (cells as f64 * load) as u64
}

fn cells_for(keys: u64, load: f64) -> usize {
    (keys as f64 / load) as usize + 2
}
