//! Moving the keys of a table that nobody is inserting into, on several threads.

use std::ops::{Deref, Range};

use super::packed::{Hashed, Packing};
use super::shape::home;
use super::{Table, Word, hash_whole};
use crate::cpu::{Cpu, LINE};

/// How many words of keys are handed over at a time: few enough to stay in the first-level cache.
const BATCH_WORDS: usize = 512;

/// How many packed lines are moved at a time. The new ones are drafted in the cache, where they need no atomics.
const DRAFTED_LINES: usize = 512;

/// Hands out the parts of a table, in order, to the threads that help to empty it.
pub struct Migration<'t, W, Words> {
    from: &'t Table<W, Words>,
    part_words: usize,
    next_part: W,
}

impl<'t, W: Word, Words: Deref<Target = [W]>> Migration<'t, W, Words> {
    pub fn new(from: &'t Table<W, Words>, part_words: usize) -> Self {
        Self { from, part_words, next_part: W::default() }
    }

    /// Takes the words of a part, if one is left. A part has the buckets that start in it.
    pub fn next_part(&self) -> Option<Range<usize>> {
        let (start, words) = (self.next_part.add(1) as usize * self.part_words, self.from.words.len());
        (start < words).then(|| start..words.min(start + self.part_words))
    }

    /// Gives `take` the keys of a part, in batches. The table's homeless keys count as the first part's.
    pub fn read(&self, part: Range<usize>, mut take: impl FnMut(&[u64])) {
        let (width, mut keys) = (self.from.shape.keys.width, self.homeless(&part));
        let mut add = |key: &mut dyn Iterator<Item = u64>| {
            keys.extend(key);
            if keys.len() >= BATCH_WORDS {
                take(&keys);
                keys.clear();
            }
        };
        match &self.from.shape.packing {
            Some(packing) => self.each_packed::<2>(Cpu::PORTABLE, *packing, self.buckets(&part), |hashed| {
                add(&mut packing.key(hashed).into_iter().take(width));
            }),
            None => self.whole_cells(self.buckets(&part)).for_each(|cell| add(&mut cell.iter().map(W::get))),
        }
        take(&keys);
    }

    /// Moves a part's keys to a table that is [ordered alike](super::Shape::is_ordered_like) and holds nothing but other
    /// parts. It gives the strays, which are to be inserted once all parts are done.
    ///
    /// Hashes order the buckets of both tables, so a part owns a stretch of the new table. It fills that with plain
    /// stores, and counts to find the free cells. The few keys that belong elsewhere or run past its end are strays.
    pub fn move_part(&self, part: Range<usize>, to: &Table<W, Words>, strays: &mut Vec<u64>) {
        let buckets = self.buckets(&part);
        let Some((old, new)) = self.from.shape.packing.zip(to.shape.packing) else {
            return self.move_whole(buckets, to, strays);
        };
        for key in self.homeless(&part).chunks(self.from.shape.keys.width) {
            strays.extend_from_slice(&new.key(old.hashed(key))[..to.shape.keys.width]);
        }
        let mut drafts = Vec::new();
        for start in buckets.clone().step_by(DRAFTED_LINES) {
            let (lines, drafts) = (start..buckets.end.min(start + DRAFTED_LINES), &mut drafts);
            match to.shape.keys.width {
                1 => Cpu::run(
                    #[inline(always)]
                    |cpu| self.move_packed::<1>(cpu, (old, new), lines, to, drafts, strays),
                ),
                _ => Cpu::run(
                    #[inline(always)]
                    |cpu| self.move_packed::<2>(cpu, (old, new), lines, to, drafts, strays),
                ),
            }
        }
    }

    /// The buckets of another table that stand for some of this one.
    fn stretch(&self, buckets: &Range<usize>, to: &Table<W, Words>) -> Range<usize> {
        let scaled =
            |bucket: usize| (bucket as u128 * to.shape.buckets as u128 / self.from.shape.buckets as u128) as usize;
        scaled(buckets.start)..scaled(buckets.end)
    }

    fn move_whole(&self, buckets: Range<usize>, to: &Table<W, Words>, strays: &mut Vec<u64>) {
        let (stretch, mut key) = (self.stretch(&buckets, to), Vec::new());
        let mut is_used = vec![false; stretch.len()];
        for cell in self.whole_cells(buckets) {
            key.clear();
            key.extend(cell.iter().map(W::get));
            let home = home(hash_whole(&key, to.shape.keys.seed), to.shape.buckets).wrapping_sub(stretch.start);
            let Some(at) = (home..stretch.len()).find(|&at| !is_used[at]) else {
                strays.extend_from_slice(&key);
                continue;
            };
            to.words[(stretch.start + at) * key.len()..].iter().zip(&key).for_each(|(word, &value)| word.set(value));
            is_used[at] = true;
        }
    }

    #[inline(always)]
    fn move_packed<const WIDTH: usize>(
        &self,
        cpu: Cpu,
        (old, new): (Packing, Packing),
        lines: Range<usize>,
        to: &Table<W, Words>,
        drafts: &mut Vec<Draft>,
        strays: &mut Vec<u64>,
    ) {
        let stretch = self.stretch(&lines, to);
        drafts.clear();
        drafts.resize(stretch.len(), Draft { bytes: [0; _], used: 0 });
        let (drafts, first, size) = (drafts.as_mut_slice(), stretch.start, new.line.bytes as u8);
        self.each_packed::<WIDTH>(
            cpu,
            old,
            lines,
            #[inline(always)]
            |key| {
                let mut place = Some(new.place::<WIDTH>(key));
                while let Some((line, cell)) = place
                    && let Some(Draft { bytes, used }) = drafts.get_mut(line.wrapping_sub(first))
                {
                    if usize::from(*used + size) <= 8 * LINE {
                        bytes[usize::from(*used) % (8 * LINE)..][..8 * WIDTH]
                            .copy_from_slice(&cell.to_le_bytes()[..8 * WIDTH]);
                        return *used += size;
                    }
                    place = new.next(line, cell);
                }
                strays.extend_from_slice(&new.key(key)[..WIDTH]);
            },
        );
        for (line, draft) in to.words.as_chunks::<LINE>().0[stretch].iter().zip(drafts) {
            line.iter().zip(draft.bytes.as_chunks().0).for_each(|(word, &bytes)| word.set(u64::from_le_bytes(bytes)));
        }
    }

    fn homeless(&self, part: &Range<usize>) -> Vec<u64> {
        if part.start == 0 { self.from.homeless() } else { Vec::new() }
    }

    fn buckets(&self, part: &Range<usize>) -> Range<usize> {
        let words = self.from.shape.bucket_words();
        part.start.div_ceil(words)..part.end.div_ceil(words)
    }

    /// With no insertion under way, a cell is either full or empty.
    fn whole_cells(&self, buckets: Range<usize>) -> impl Iterator<Item = &[W]> {
        let width = self.from.shape.keys.width;
        self.from.words[buckets.start * width..buckets.end * width]
            .chunks_exact(width)
            .filter(|cell| cell[0].get() != 0)
    }

    /// `WIDTH` is at least the table's.
    #[inline(always)]
    fn each_packed<const WIDTH: usize>(
        &self,
        cpu: Cpu,
        packing: Packing,
        buckets: Range<usize>,
        mut take: impl FnMut(Hashed),
    ) {
        let lines = self.from.words.as_chunks::<LINE>().0;
        for at in buckets {
            let full = packing.line.cells - W::look(cpu, &packing.line, &lines[at], 0).open.count_ones() as usize;
            // A line fills from its front.
            for cell in packing.line.cells_of(lines[at].each_ref().map(W::get)).take(full) {
                take(packing.unpack::<WIDTH>(at, cell));
            }
        }
    }
}

/// A line of a new table, with room to write past its last cell.
#[derive(Clone, Copy)]
struct Draft {
    bytes: [u8; 8 * LINE + 15],
    used: u8,
}
