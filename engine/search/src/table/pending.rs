//! Inserting keys in stages, so that nobody waits for memory.
//!
//! A probe of a large table misses the cache and the TLB. So keys first wait in a list, while their thread prefetches
//! their lines in between other work. Spreading matters: the processor drops most of a long burst of prefetches. A
//! key whose line turns out to be full stays in the list for another turn.

use std::ops::Deref;

use super::packed::Packing;
use super::shape::home;
use super::{Table, Word, claim_cell, hash_whole};
use crate::cpu::{Cpu, LINE, LineLayout, Sighting, prefetch};

const LINE_BYTES: usize = 8 * LINE;
/// How many records are looked up before the new ones among them are inserted.
const GROUP: usize = 256;

/// The keys that one thread is inserting into one table.
#[derive(Default)]
pub struct Pending {
    /// Records of the next byte of the table to look at, then a key, and then its cell if that is packed.
    waiting: Records,
    overflowed: Records,
}

/// The records of one group whose keys were absent a moment ago.
struct Absent {
    /// The position of each whose line had an open cell, and in the low byte where that cell starts.
    open: [u16; GROUP],
    opens: usize,
    /// The position of each of the others.
    full: [u8; GROUP],
    fulls: usize,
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
    /// The words of a record.
    #[inline(always)]
    fn record_words(&self) -> usize {
        1 + self.shape.keys.width * if self.shape.packing.is_some() { 2 } else { 1 }
    }

    /// How many keys are waiting.
    #[inline(always)]
    pub fn waiting(&self, pending: &Pending) -> usize {
        pending.waiting.filled / self.record_words()
    }

    /// Adds keys to those that are waiting. There must be a reservation for them all.
    #[inline(always)]
    pub fn enqueue(&self, cpu: Cpu, keys: &[u64], pending: &mut Pending) {
        let (width, waiting) = (self.shape.keys.width, &mut pending.waiting);
        let words = keys.len() / width * self.record_words();
        let records = waiting.room(words);
        match self.shape.packing {
            Some(packing) if width == 1 => cpu.apart(
                #[inline(always)]
                |_| write_records::<1, 3>(packing, keys, records),
            ),
            Some(packing) => cpu.apart(
                #[inline(always)]
                |_| write_records::<2, 5>(packing, keys, records),
            ),
            None => {
                for (record, key) in records.chunks_exact_mut(width + 1).zip(keys.chunks_exact(width)) {
                    record[0] = (8 * width * home(hash_whole(key, self.shape.keys.seed), self.shape.buckets)) as u64;
                    record[1..].copy_from_slice(key);
                }
            }
        }
        waiting.filled += words;
    }

    /// A function that prefetches for as many more of the waiting keys as it is told.
    #[inline(always)]
    pub fn prefetcher<'p>(&'p self, pending: &'p Pending) -> impl FnMut(usize) + 'p {
        let (start, stride, is_whole) = (self.words.as_ptr(), self.record_words(), self.shape.packing.is_none());
        let (records, mut next) = (pending.waiting.all(), 0);
        move |keys| {
            let end = records.len().min(next + keys * stride);
            while next < end {
                let at = start.wrapping_byte_add(records[next] as usize);
                prefetch(at);
                if is_whole {
                    prefetch(at.wrapping_add(LINE));
                }
                next += stride;
            }
        }
    }

    /// Inserts most of the waiting keys, and appends those that are new to `fresh`.
    #[inline(always)]
    pub fn advance(&self, cpu: Cpu, pending: &mut Pending, fresh: &mut Vec<u64>) {
        match (&self.shape.packing, self.shape.keys.width) {
            (Some(packing), 1) => self.advance_packed::<1, 3>(cpu, packing, pending, fresh),
            (Some(packing), _) => self.advance_packed::<2, 5>(cpu, packing, pending, fresh),
            (None, width) => {
                for record in pending.waiting.all().chunks_exact(width + 1) {
                    if self.claim_whole(&record[1..], record[0] as usize / 8) {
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
            let places = pending.waiting.all().iter().step_by(self.record_words());
            places.for_each(|&at| self.words[at as usize / 8].touch());
            self.advance(cpu, pending, fresh);
        }
    }

    /// Inserts these keys and all that are waiting, when there is no other work to hide the wait behind.
    pub fn insert(&self, keys: &[u64], pending: &mut Pending, fresh: &mut Vec<u64>) {
        Cpu::run(
            #[inline(always)]
            |cpu| {
                self.enqueue(cpu, keys, pending);
                self.finish(cpu, pending, fresh);
            },
        );
    }

    #[inline(always)]
    fn advance_packed<const WIDTH: usize, const RECORD: usize>(
        &self,
        cpu: Cpu,
        packing: &Packing,
        pending: &mut Pending,
        fresh: &mut Vec<u64>,
    ) {
        let mut absent = Absent { open: [0; GROUP], opens: 0, full: [0; GROUP], fulls: 0 };
        for records in pending.waiting.all().as_chunks::<RECORD>().0.chunks(GROUP) {
            cpu.apart(
                #[inline(always)]
                |cpu| self.sift::<WIDTH, RECORD>(cpu, packing.line, records, &mut absent),
            );
            for &index in &absent.full[..absent.fulls] {
                let record = &records[usize::from(index)];
                let (at, key, cell) = (record[0] as usize, &record[1..=WIDTH], cell_of::<WIDTH>(record));
                match packing.next(at / LINE_BYTES, cell) {
                    Some(next) => {
                        pending.overflowed.room(RECORD).copy_from_slice(&record_of::<WIDTH, RECORD>(key, next));
                        pending.overflowed.filled += RECORD;
                    }
                    None if self.claim_packed(packing, key, at, cell) => fresh.extend_from_slice(key),
                    None => {}
                }
            }
            let earlier = fresh.len();
            fresh.resize(earlier + absent.opens * WIDTH, 0);
            let (opens, room) = (&absent.open[..absent.opens], fresh[earlier..].as_chunks_mut().0);
            let won = cpu.apart(
                #[inline(always)]
                |_| self.claim_all::<WIDTH, RECORD>(packing, records, opens, room),
            );
            fresh.truncate(earlier + won * WIDTH);
        }
        pending.waiting.filled = 0;
        std::mem::swap(&mut pending.waiting, &mut pending.overflowed);
    }

    /// Compares a line at a time, and sorts the records into lists without branching on what it sees: whether a state
    /// is new is as good as random, and a wrong guess costs more than the probe.
    #[inline(always)]
    fn sift<const WIDTH: usize, const RECORD: usize>(
        &self,
        cpu: Cpu,
        layout: LineLayout,
        records: &[[u64; RECORD]],
        absent: &mut Absent,
    ) {
        let (lines, mut opens, mut fulls) = (self.words.as_chunks::<LINE>().0, 0, 0);
        for (index, record) in records.iter().enumerate() {
            // A cell may be passed over only if all its pieces were seen filled.
            let Sighting { found, open } =
                W::look(cpu, &layout, &lines[record[0] as usize / LINE_BYTES], cell_of::<WIDTH>(record));
            absent.open[opens % GROUP] = (index << 8) as u16 | open.trailing_zeros() as u16;
            absent.full[fulls % GROUP] = index as u8;
            let is_full = usize::from(found | open == 0);
            (opens, fulls) = (opens + usize::from(found == 0) - is_full, fulls + is_full);
        }
        (absent.opens, absent.fulls) = (opens, fulls);
    }

    /// Writes the keys that are new to `room`, and counts them.
    #[inline(always)]
    fn claim_all<const WIDTH: usize, const RECORD: usize>(
        &self,
        packing: &Packing,
        records: &[[u64; RECORD]],
        opens: &[u16],
        room: &mut [[u64; WIDTH]],
    ) -> usize {
        let (words, mask, mut won) = (&*self.words, packing.line.mask(), 0);
        let mask = if WIDTH == 1 { u128::from(mask as u64) } else { mask };
        for &open in opens {
            let record = &records[usize::from(open >> 8)];
            let (at, key, cell) =
                (record[0] as usize + usize::from(open as u8), &record[1..=WIDTH], cell_of::<WIDTH>(record));
            room[won].copy_from_slice(key);
            won += usize::from(
                claim_cell(words, at, mask, cell).unwrap_or_else(|| self.claim_packed(packing, key, at, cell)),
            );
        }
        won
    }
}

#[inline(always)]
fn write_records<const WIDTH: usize, const RECORD: usize>(packing: Packing, keys: &[u64], records: &mut [u64]) {
    for (record, key) in records.as_chunks_mut::<RECORD>().0.iter_mut().zip(keys.as_chunks::<WIDTH>().0) {
        *record = record_of::<WIDTH, RECORD>(key, packing.place::<WIDTH>(packing.hashed(key)));
        // Otherwise the compiler uses vectors, which have no such multiplications and are slower.
        std::hint::black_box(());
    }
}

#[inline(always)]
fn record_of<const WIDTH: usize, const RECORD: usize>(key: &[u64], (line, cell): (usize, u128)) -> [u64; RECORD] {
    let mut record = [(line * LINE_BYTES) as u64; RECORD];
    record[1..=WIDTH].copy_from_slice(key);
    record[1 + WIDTH..].copy_from_slice(&[cell as u64, (cell >> 64) as u64][..WIDTH]);
    record
}

#[inline(always)]
fn cell_of<const WIDTH: usize>(record: &[u64]) -> u128 {
    u128::from(record[1 + WIDTH]) | if WIDTH == 1 { 0 } else { u128::from(record[2 * WIDTH]) << 64 }
}
