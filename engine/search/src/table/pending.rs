//! Inserting keys in stages, so that nobody waits for memory.
//!
//! A probe of a large table misses the cache and the TLB. So keys first wait in a list, while their thread prefetches
//! their lines in between other work. Spreading matters: the processor drops most of a long burst of prefetches. A
//! key whose line turns out to be full stays in the list for another turn.

use std::ops::Deref;

use super::{Table, Word, claim_cell, hash};
use crate::cpu::{Cpu, LINE, LineBits, prefetch};

/// The keys that one thread is inserting into one table.
#[derive(Default)]
pub struct Pending {
    /// Records of the position of the next word of the table to look at, and then a key.
    waiting: Records,
    overflowed: Records,
    /// Keys that were absent a moment ago, with a cell that was free.
    claims: Records,
}

/// A list whose buffer never shrinks, so that making room in it seldom writes anything.
#[derive(Default)]
struct Records {
    words: Vec<u64>,
    filled: usize,
}

impl Records {
    fn all(&self) -> &[u64] {
        &self.words[..self.filled]
    }

    /// This many words after those that are filled.
    #[inline(always)]
    fn room(&mut self, words: usize) -> &mut [u64] {
        if self.words.len() < self.filled + words {
            self.words.resize(self.filled + words, 0);
        }
        &mut self.words[self.filled..][..words]
    }
}

impl<W: Word, Words: Deref<Target = [W]>> Table<W, Words> {
    /// How many keys are waiting.
    pub fn waiting(&self, pending: &Pending) -> usize {
        pending.waiting.filled / (self.width + 1)
    }

    /// Adds keys to those that are waiting. There must be a reservation for them all.
    #[inline(always)]
    pub fn enqueue(&self, keys: &[u64], pending: &mut Pending) {
        match self.width {
            1 => self.enqueue_of(1, keys, &mut pending.waiting),
            2 => self.enqueue_of(2, keys, &mut pending.waiting),
            width => self.enqueue_of(width, keys, &mut pending.waiting),
        }
    }

    #[inline(always)]
    fn enqueue_of(&self, width: usize, keys: &[u64], waiting: &mut Records) {
        let words = keys.len() / width * (width + 1);
        for (record, key) in waiting.room(words).chunks_exact_mut(width + 1).zip(keys.chunks_exact(width)) {
            record[0] = self.home(hash(key), width) as u64;
            record[1..].copy_from_slice(key);
        }
        waiting.filled += words;
    }

    /// A function that has prefetched for all waiting keys once it has been called `turns` times.
    #[inline(always)]
    pub fn prefetcher<'p>(&'p self, pending: &'p Pending, turns: usize) -> impl FnMut() + 'p {
        let (start, stride) = (self.words.as_ptr(), self.width + 1);
        let (records, words_per_turn) = (pending.waiting.all(), self.waiting(pending).div_ceil(turns) * stride);
        let mut next = 0;
        move || {
            let end = records.len().min(next + words_per_turn);
            while next < end {
                let at = start.wrapping_add(records[next] as usize);
                prefetch(at);
                if stride > 3 {
                    prefetch(at.wrapping_add(LINE));
                }
                next += stride;
            }
        }
    }

    /// Inserts most of the waiting keys, and appends those that are new to `fresh`.
    #[inline(always)]
    pub fn advance(&self, cpu: Cpu, pending: &mut Pending, fresh: &mut Vec<u64>) {
        match self.width {
            1 => self.advance_short::<2>(cpu, pending, fresh),
            2 => self.advance_short::<3>(cpu, pending, fresh),
            width => {
                for record in pending.waiting.all().chunks_exact(width + 1) {
                    if self.claim(&record[1..], record[0] as usize) {
                        fresh.extend_from_slice(&record[1..]);
                    }
                }
                pending.waiting.filled = 0;
            }
        }
    }

    #[inline(always)]
    fn finish(&self, cpu: Cpu, pending: &mut Pending, fresh: &mut Vec<u64>) {
        while pending.waiting.filled > 0 {
            // Loads, unlike prefetches, are never dropped, and in a loop this short many are under way at once.
            pending.waiting.all().iter().step_by(self.width + 1).for_each(|&at| self.words[at as usize].touch());
            self.advance(cpu, pending, fresh);
        }
    }

    /// Inserts these keys and all that are waiting, when there is no other work to hide the wait behind.
    pub fn insert(&self, keys: &[u64], pending: &mut Pending, fresh: &mut Vec<u64>) {
        Cpu::run(
            #[inline(always)]
            |cpu| {
                self.enqueue(keys, pending);
                self.finish(cpu, pending, fresh);
            },
        );
    }

    /// Compares a line at a time, and sorts the records into lists without branching on what it sees: whether a state
    /// is new is as good as random, and a wrong guess costs more than the probe.
    #[inline(always)]
    fn advance_short<const RECORD: usize>(&self, cpu: Cpu, pending: &mut Pending, fresh: &mut Vec<u64>) {
        let (words, width) = (&*self.words, RECORD - 1);
        let lines = words.as_chunks::<LINE>().0;
        let waiting = pending.waiting.all().as_chunks::<RECORD>().0;
        let claims = pending.claims.room(waiting.len() * RECORD).as_chunks_mut::<RECORD>().0;
        let overflowed = pending.overflowed.room(waiting.len() * RECORD).as_chunks_mut::<RECORD>().0;
        let (mut claimed, mut overflows) = (0, 0);
        for &record in waiting {
            let at = record[0] as usize;
            let LineBits { equal, empty } = W::compare_line(cpu, &lines[at / LINE], [record[1], record[width]]);
            // A cell may be passed over only if all its words were seen filled.
            let (found, open) =
                if width == 1 { (equal, empty) } else { (equal & equal >> 1 & 0x55, (empty | empty >> 1) & 0x55) };
            claims[claimed] = record;
            claims[claimed][0] += u64::from(open.trailing_zeros());
            claimed += usize::from((found == 0) & (open != 0));
            overflowed[overflows] = record;
            overflows += usize::from(found | open == 0);
        }
        for record in &mut overflowed[..overflows] {
            record[0] = if record[0] as usize + LINE == words.len() { 0 } else { record[0] + LINE as u64 };
        }

        let mut filled = fresh.len();
        fresh.resize(filled + claimed * width, 0);
        for record in &claims[..claimed] {
            let (at, key) = (record[0] as usize, &record[1..]);
            fresh[filled..][..width].copy_from_slice(key);
            let won = claim_cell(&words[at..][..width], key, |_| 0).unwrap_or_else(|| self.claim(key, at));
            filled += width * usize::from(won);
        }
        fresh.truncate(filled);

        (pending.waiting.filled, pending.overflowed.filled) = (0, overflows * RECORD);
        std::mem::swap(&mut pending.waiting, &mut pending.overflowed);
    }
}
