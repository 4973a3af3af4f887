//! A lock-free, exact set of keys.
//!
//! It is one open-addressing table that holds the keys themselves, after Laarman, van de Pol and Weber (2010), but
//! without their write lock for keys of several words. Every word of a cell is written once, from zero, by
//! compare-and-swap. An insertion goes through a cell word by word: it fills a word that is empty, goes on if the
//! word is its own, and tries the next cell otherwise. So threads whose keys share a prefix can start one cell
//! together, none ever waits for another, and the key belongs to whoever fills the last word. Two insertions of one
//! key make the same decision at each word, since a word never changes again; hence they end in the same cell and
//! exactly one reports the key as new. That needs only the order of writes to each single word, so all operations
//! are relaxed.
//!
//! A table has a fixed size. Threads [`reserve`](Table::reserve) room before they insert, and when there is none
//! they all stop and move the keys to a larger table together ([`Migration`]).

mod migration;
mod pending;
#[cfg(test)]
mod tests;

use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub use migration::Migration;
pub use pending::Pending;

use crate::cpu::{Cpu, LINE, LineBits};

/// An atomic word. Tests use a model checker's in place of the real one.
pub trait Word: Default + Sync {
    fn get(&self) -> u64;
    fn set(&self, value: u64);
    /// Stores `value` if the word is zero, and gives what it was.
    fn fill(&self, value: u64) -> u64;
    /// Waits until the word is in the cache.
    fn touch(&self) {}
    /// Gives what it was.
    fn add(&self, amount: u64) -> u64;
    fn compare_line(cpu: Cpu, line: &[Self; LINE], pattern: [u64; 2]) -> LineBits;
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
    fn fill(&self, value: u64) -> u64 {
        self.compare_exchange(0, value, Relaxed, Relaxed).unwrap_or_else(|taken| taken)
    }

    #[inline(always)]
    fn touch(&self) {
        std::hint::black_box(self.get());
    }

    fn add(&self, amount: u64) -> u64 {
        self.fetch_add(amount, Relaxed)
    }

    #[inline(always)]
    fn compare_line(cpu: Cpu, line: &[Self; LINE], pattern: [u64; 2]) -> LineBits {
        cpu.compare_line(line, pattern)
    }
}

/// A set of keys of `width` words, none of which is zero.
pub struct Table<W, Words> {
    words: Words,
    width: usize,
    buckets: usize,
    /// The most keys that it may hold.
    limit: u64,
    reserved: Alone<W>,
}

/// Keeps a counter that threads write off the cache lines that they only read.
#[derive(Default)]
#[repr(align(128))]
struct Alone<W>(W);

/// The words of the groups of cells at which searches start. Short keys use whole cache lines.
pub fn bucket_words(width: usize) -> usize {
    if width <= 2 { LINE } else { width }
}

impl<W: Word, Words: Deref<Target = [W]>> Table<W, Words> {
    /// Makes an empty table in zeroed words, a whole number of buckets with more cells than `limit`.
    pub fn new(words: Words, width: usize, limit: u64) -> Self {
        assert!(words.len().is_multiple_of(bucket_words(width)) && limit < (words.len() / width) as u64);
        Self { buckets: words.len() / bucket_words(width), words, width, limit, reserved: Alone::default() }
    }

    pub fn words(&self) -> &Words {
        &self.words
    }

    pub fn cells(&self) -> usize {
        self.words.len() / self.width
    }

    pub fn limit(&self) -> u64 {
        self.limit
    }

    /// Asks for the right to add this many keys.
    pub fn reserve(&self, keys: u64) -> bool {
        self.reserved.0.add(keys) + keys <= self.limit
    }

    /// Forgets all reservations but those of the keys that it holds, and sets a new limit.
    pub fn settle(&mut self, keys: u64, limit: u64) {
        assert!(limit < self.cells() as u64);
        (self.reserved, self.limit) = (Alone::default(), limit);
        self.reserved.0.add(keys);
    }

    /// The position of the word at which the search for a key starts. The hash's high bits choose it, so that keys
    /// are in nearly the same order in tables of any size.
    #[inline(always)]
    fn home(&self, hash: u64, width: usize) -> usize {
        ((u128::from(hash) * self.buckets as u128) >> 64) as usize * bucket_words(width)
    }

    /// Inserts a key that is in no cell before the one at `at`, and tells whether it is new.
    fn claim(&self, key: &[u64], mut at: usize) -> bool {
        let words = &*self.words;
        loop {
            if let Some(won) = claim_cell(&words[at..][..key.len()], key, W::get) {
                return won;
            }
            at = if at + key.len() == words.len() { 0 } else { at + key.len() };
        }
    }
}

/// Tells whether a key is new, unless the cell is another key's. `peek` gives a word's value, or 0 to try filling it.
#[inline(always)]
fn claim_cell<W: Word>(cell: &[W], key: &[u64], peek: impl Fn(&W) -> u64) -> Option<bool> {
    let mut before = 0;
    for (word, &own) in cell.iter().zip(key) {
        before = peek(word);
        if before == 0 {
            before = word.fill(own);
        }
        // Written so as to be one branch, which is seldom taken. The two cases that pass are both common.
        if before.min(before ^ own) != 0 {
            return None;
        }
    }
    Some(before == 0)
}

/// Keys are far from random, so each word goes through a full multiplication whose halves are folded together.
#[inline(always)]
fn hash(key: &[u64]) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let mixed = key.iter().fold(0, |hash: u64, &word| {
        let product = u128::from(hash ^ word) * u128::from(ODD);
        product as u64 ^ (product >> 64) as u64
    });
    mixed.wrapping_mul(ODD)
}
