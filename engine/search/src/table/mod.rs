//! A lock-free, exact set of keys.
//!
//! It is one open-addressing table, after Laarman, van de Pol and Weber (2010), but without their write lock. A cell holds
//! a whole key, or a [packed](packed) one. It has a *piece* in each word that it touches. No piece of a key is zero, and
//! each is written once, from zero, by compare-and-swap. An insertion goes through a cell piece by piece: it fills a piece
//! that is empty, goes on if the piece is its own, and tries the next cell otherwise. So threads whose keys share a prefix
//! can start one cell together, none ever waits for another, and the key belongs to whoever fills the last piece. Two
//! insertions of one key make the same decision at each piece, since it never changes again; hence they end in the same
//! cell and exactly one reports the key as new. That needs only the order of writes to each single word, so all
//! operations are relaxed.
//!
//! A table has a fixed size. Threads [`reserve`](Table::reserve) room before they insert, and when there is none
//! they all stop and move the keys to a larger table together ([`Migration`]).

mod migration;
mod packed;
mod pending;
mod shape;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::ops::Deref;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub use migration::Migration;
use packed::Packing;
pub use pending::Pending;
pub use shape::{Keys, Shape};

use crate::cpu::{Cpu, LINE, LineLayout, Sighting};

/// An atomic word. Tests use a model checker's in place of the real one.
pub trait Word: Default + Sync {
    fn get(&self) -> u64;
    fn set(&self, value: u64);
    /// Stores `new` if the word is `old`, and otherwise gives what it is.
    fn replace(&self, old: u64, new: u64) -> Result<u64, u64>;
    /// Waits until the word is in the cache.
    fn touch(&self) {}
    /// Gives what it was.
    fn add(&self, amount: u64) -> u64;
    fn look(cpu: Cpu, layout: &LineLayout, line: &[Self; LINE], sought: u128) -> Sighting;

    /// Stores `piece` in the bits of `mask` if they are zero, and gives what they were.
    #[inline(always)]
    fn fill(&self, mask: u64, piece: u64) -> u64 {
        let mut word = self.get();
        while word & mask == 0 {
            match self.replace(word, word | piece) {
                Ok(_) => break,
                Err(changed) => word = changed,
            }
        }
        word & mask
    }
}

impl Word for AtomicU64 {
    #[inline(always)]
    fn get(&self) -> u64 {
        self.load(Relaxed)
    }

    #[inline(always)]
    fn set(&self, value: u64) {
        self.store(value, Relaxed);
    }

    #[inline(always)]
    fn replace(&self, old: u64, new: u64) -> Result<u64, u64> {
        self.compare_exchange(old, new, Relaxed, Relaxed)
    }

    #[inline(always)]
    fn touch(&self) {
        std::hint::black_box(self.get());
    }

    fn add(&self, amount: u64) -> u64 {
        self.fetch_add(amount, Relaxed)
    }

    #[inline(always)]
    fn look(cpu: Cpu, layout: &LineLayout, line: &[Self; LINE], sought: u128) -> Sighting {
        cpu.look(layout, line, sought)
    }
}

/// A set of keys, each of whose words has its mark.
pub struct Table<W, Words> {
    words: Words,
    shape: Shape,
    /// The most keys that it may hold.
    limit: u64,
    reserved: Alone<W>,
    /// The keys that have found all their lines full: about one in a million.
    homeless: Mutex<HashSet<Vec<u64>>>,
}

/// Keeps a counter that threads write off the cache lines that they only read.
#[derive(Default)]
#[repr(align(128))]
struct Alone<W>(W);

impl<W: Word, Words: Deref<Target = [W]>> Table<W, Words> {
    /// Makes a table in its words, which are zero for an empty one. It must have more cells than `limit`.
    pub fn new(words: Words, shape: Shape, limit: u64) -> Self {
        assert!(words.len() == shape.words() && limit < shape.cells() as u64);
        Self { words, shape, limit, reserved: Alone::default(), homeless: Mutex::default() }
    }

    pub fn words(&self) -> &Words {
        &self.words
    }

    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    pub fn limit(&self) -> u64 {
        self.limit
    }

    /// The keys that are not in its words.
    pub fn homeless(&self) -> Vec<u64> {
        self.homeless.lock().expect("no holder panics").iter().flatten().copied().collect()
    }

    /// Takes back what [`homeless`](Self::homeless) has given.
    pub fn restore_homeless(&mut self, keys: &[u64]) {
        self.homeless = Mutex::new(keys.chunks(self.shape.keys.width).map(<[u64]>::to_vec).collect());
    }

    /// Asks for the right to add this many keys.
    pub fn reserve(&self, keys: u64) -> bool {
        self.reserved.0.add(keys) + keys <= self.limit
    }

    /// Forgets all reservations but those of the keys that it holds, and sets a new limit.
    pub fn settle(&mut self, keys: u64, limit: u64) {
        assert!(limit < self.shape.cells() as u64);
        (self.reserved, self.limit) = (Alone::default(), limit);
        self.reserved.0.add(keys);
    }

    /// Inserts a whole key that is in no cell before the one at word `at`, and tells whether it is new.
    fn claim_whole(&self, key: &[u64], mut at: usize) -> bool {
        let words = &*self.words;
        loop {
            let pieces = words[at..][..key.len()].iter().zip(key).map(|(word, &piece)| (word, u64::MAX, piece));
            if let Some(won) = claim(pieces) {
                return won;
            }
            at = if at + key.len() == words.len() { 0 } else { at + key.len() };
        }
    }

    /// Inserts a packed key that is in no cell before the one at byte `at`, and tells whether it is new.
    #[cold]
    fn claim_packed(&self, packing: &Packing, key: &[u64], at: usize, mut cell: u128) -> bool {
        let (layout, mut line, mut first) = (&packing.line, at / (8 * LINE), at % (8 * LINE));
        loop {
            let mut starts = (first..layout.cells * layout.bytes).step_by(layout.bytes);
            if let Some(won) =
                starts.find_map(|start| claim_cell(&self.words, 8 * LINE * line + start, layout.mask(), cell))
            {
                return won;
            }
            let Some(next) = packing.next(line, cell) else {
                return self.homeless.lock().expect("no holder panics").insert(key.to_vec());
            };
            ((line, cell), first) = (next, 0);
        }
    }
}

/// [`claim`] for the packed cell that starts at this byte, and has these bits.
#[inline(always)]
fn claim_cell<W: Word>(words: &[W], at: usize, mask: u128, cell: u128) -> Option<bool> {
    let (mask, cell) = (mask << (at % 8 * 8), cell << (at % 8 * 8));
    let first = claim([(&words[at / 8], mask as u64, cell as u64)].into_iter())?;
    match (mask >> 64) as u64 {
        0 => Some(first),
        mask => claim([(&words[at / 8 + 1], mask, (cell >> 64) as u64)].into_iter()),
    }
}

/// Tells whether a key is new, unless the cell is another key's. Each piece comes with its word and its bits there.
#[inline(always)]
fn claim<'w, W: Word + 'w>(pieces: impl Iterator<Item = (&'w W, u64, u64)>) -> Option<bool> {
    let mut before = 0;
    for (word, mask, own) in pieces {
        before = word.fill(mask, own);
        // Written so as to be one branch, which is seldom taken. The two cases that pass are both common.
        if before.min(before ^ own) != 0 {
            return None;
        }
    }
    Some(before == 0)
}

/// Keys are far from random, so each word goes through a full multiplication whose halves are folded together.
#[inline(always)]
fn hash_whole(key: &[u64], seed: u64) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let mixed = key.iter().fold(seed, |hash: u64, &word| {
        let product = u128::from(hash ^ word) * u128::from(ODD);
        product as u64 ^ (product >> 64) as u64
    });
    mixed.wrapping_mul(ODD)
}
