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
#[cfg(test)]
mod tests;

use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub use migration::Migration;

use crate::cpu::{Cpu, LINE, LineBits, prefetch};

/// An atomic word. Tests use a model checker's in place of the real one.
pub trait Word: Default + Sync {
    fn get(&self) -> u64;
    /// Stores `value` if the word is zero, and gives what it was.
    fn fill(&self, value: u64) -> u64;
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
    fn fill(&self, value: u64) -> u64 {
        self.compare_exchange(0, value, Relaxed, Relaxed).unwrap_or_else(|taken| taken)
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
    /// The most keys that it may hold.
    limit: u64,
    reserved: Alone<W>,
}

/// Keeps a counter that threads write off the cache lines that they only read.
#[derive(Default)]
#[repr(align(128))]
struct Alone<W>(W);

/// One thread's lists of the keys that it is inserting.
#[derive(Default)]
pub struct Probes {
    /// Not found yet, and the line may be full.
    searching: Vec<Probe>,
    /// Absent a moment ago, with a cell that was free.
    claiming: Vec<Probe>,
}

#[derive(Clone, Copy, Default)]
struct Probe {
    /// The position of the key's first word in the batch.
    key: usize,
    /// The position of the next word of the table to look at.
    at: usize,
}

/// The words of the groups of cells at which searches start. Short keys use whole cache lines.
pub fn bucket_words(width: usize) -> usize {
    if width <= 2 { LINE } else { width }
}

impl<W: Word, Words: Deref<Target = [W]>> Table<W, Words> {
    /// Makes an empty table in zeroed words, a whole number of buckets with more cells than `limit`.
    pub fn new(words: Words, width: usize, limit: u64) -> Self {
        assert!(words.len().is_multiple_of(bucket_words(width)) && limit < (words.len() / width) as u64);
        Self { words, width, limit, reserved: Alone::default() }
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

    /// Inserts a batch of keys, for all of which there is a reservation, and appends those that are new to `fresh`.
    ///
    /// A probe of a large table waits some 100 ns for memory, and the waits of a batch overlap.
    #[inline(always)]
    pub fn insert(&self, cpu: Cpu, keys: &[u64], probes: &mut Probes, fresh: &mut Vec<u64>) {
        match self.width {
            1 => self.insert_short::<1>(cpu, keys, probes, fresh),
            2 => self.insert_short::<2>(cpu, keys, probes, fresh),
            width => {
                self.start(keys, width, &mut probes.claiming);
                self.claim_all(keys, width, &probes.claiming, fresh);
            }
        }
    }

    /// Finds where each key's search starts, and begins to fetch that.
    #[inline(always)]
    fn start(&self, keys: &[u64], width: usize, probes: &mut Vec<Probe>) {
        let (words, bucket) = (&*self.words, bucket_words(width));
        let buckets = words.len() / bucket;
        probes.resize(keys.len() / width, Probe::default());
        for (index, (probe, key)) in probes.iter_mut().zip(keys.chunks_exact(width)).enumerate() {
            // The high bits choose, so that keys are in nearly the same order in tables of any size.
            let at = ((u128::from(hash(key)) * buckets as u128) >> 64) as usize * bucket;
            prefetch(words.as_ptr().wrapping_add(at));
            if width > 2 {
                prefetch(words.as_ptr().wrapping_add(at + LINE));
            }
            *probe = Probe { key: index * width, at };
        }
    }

    /// Compares a line at a time, and sorts the keys into lists without branching on what it sees: whether a state is
    /// new is as good as random, and a wrong guess costs more than the probe.
    #[inline(always)]
    fn insert_short<const WIDTH: usize>(&self, cpu: Cpu, keys: &[u64], probes: &mut Probes, fresh: &mut Vec<u64>) {
        let lines = self.words.as_chunks::<LINE>().0;
        self.start(keys, WIDTH, &mut probes.searching);
        probes.claiming.resize(probes.searching.len(), Probe::default());
        let (searching, claiming) = (probes.searching.as_mut_slice(), probes.claiming.as_mut_slice());
        let (mut unresolved, mut claims) = (searching.len(), 0);
        while unresolved > 0 {
            let mut overflowed = 0;
            for index in 0..unresolved {
                let Probe { key, at } = searching[index];
                let LineBits { equal, empty } =
                    W::compare_line(cpu, &lines[at / LINE], [keys[key], keys[key + WIDTH - 1]]);
                // A cell may be passed over only if all its words were seen filled.
                let (found, open) =
                    if WIDTH == 1 { (equal, empty) } else { (equal & equal >> 1 & 0x55, (empty | empty >> 1) & 0x55) };
                claiming[claims] = Probe { key, at: at + open.trailing_zeros() as usize };
                claims += usize::from((found == 0) & (open != 0));
                searching[overflowed] = Probe { key, at };
                overflowed += usize::from(found | open == 0);
            }
            for probe in &mut searching[..overflowed] {
                probe.at = if probe.at + LINE == self.words.len() { 0 } else { probe.at + LINE };
                prefetch(&lines[probe.at / LINE]);
            }
            // This comes between the prefetches and their use.
            self.claim_all(keys, WIDTH, &claiming[..claims], fresh);
            (unresolved, claims) = (overflowed, 0);
        }
    }

    #[inline(always)]
    fn claim_all(&self, keys: &[u64], width: usize, probes: &[Probe], fresh: &mut Vec<u64>) {
        let words = &*self.words;
        for probe in probes {
            let (key, mut at) = (&keys[probe.key..][..width], probe.at);
            loop {
                match claim(&words[at..][..width], key) {
                    Claim::Won => break fresh.extend_from_slice(key),
                    Claim::Present => break,
                    Claim::Taken => at = if at + width == words.len() { 0 } else { at + width },
                }
            }
        }
    }
}

enum Claim {
    Won,
    Present,
    Taken,
}

#[inline(always)]
fn claim<W: Word>(cell: &[W], key: &[u64]) -> Claim {
    let mut before = 0;
    for (word, &own) in cell.iter().zip(key) {
        before = word.get();
        if before == 0 {
            before = word.fill(own);
        }
        if before != 0 && before != own {
            return Claim::Taken;
        }
    }
    if before == 0 { Claim::Won } else { Claim::Present }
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
