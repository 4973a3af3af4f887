//! Moving the keys of a table that nobody is inserting into, on several threads.

use std::ops::{Deref, Range};

use super::packed::{Hashed, Packing};
use super::shape::home;
use super::{Table, Word, hash_whole};
use crate::cpu::{Cpu, LINE};

/// How many words of keys are handed over at a time: few enough to stay in the first-level cache.
const BATCH_WORDS: usize = 512;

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
            Some(packing) => self.each_packed::<2>(Cpu::PORTABLE, *packing, &part, |hashed| {
                add(&mut packing.key(hashed).into_iter().take(width));
            }),
            None => self.whole_cells(&part).for_each(|cell| add(&mut cell.iter().map(W::get))),
        }
        take(&keys);
    }

    /// Moves a part's keys to a table that is [ordered alike](super::Shape::is_ordered_like) and holds nothing but other
    /// parts. It gives the strays, which are to be inserted once all parts are done.
    ///
    /// Hashes order the buckets of both tables, so a part owns a stretch of the new table. It fills that with plain
    /// stores, and counts to find the free cells. The few keys that belong elsewhere or run past its end are strays.
    pub fn move_part(&self, part: Range<usize>, to: &Table<W, Words>, strays: &mut Vec<u64>) {
        let (old, new) = (&self.from.shape, &to.shape);
        let scaled = |bucket: usize| (bucket as u128 * new.buckets as u128 / old.buckets as u128) as usize;
        let buckets = self.buckets(&part);
        let own = scaled(buckets.start)..scaled(buckets.end);
        let words = &to.words[own.start * new.bucket_words()..own.end * new.bucket_words()];
        let mut stretch = Stretch { words, first: own.start, used: vec![0; own.len()], strays };
        let Some((old_packing, new_packing)) = old.packing.zip(new.packing) else {
            let mut key = Vec::new();
            return self.whole_cells(&part).for_each(|cell| {
                key.clear();
                key.extend(cell.iter().map(W::get));
                stretch.put_whole(home(hash_whole(&key, new.keys.seed), new.buckets), &key);
            });
        };
        for key in self.homeless(&part).chunks(old.keys.width) {
            stretch.strays.extend_from_slice(&new_packing.key(old_packing.hashed(key))[..new.keys.width]);
        }
        Cpu::run(
            #[inline(always)]
            |cpu| match new.keys.width {
                1 => self.each_packed::<1>(
                    cpu,
                    old_packing,
                    &part,
                    #[inline(always)]
                    |key| stretch.put::<1>(&new_packing, key),
                ),
                _ => self.each_packed::<2>(
                    cpu,
                    old_packing,
                    &part,
                    #[inline(always)]
                    |key| stretch.put::<2>(&new_packing, key),
                ),
            },
        );
    }

    fn homeless(&self, part: &Range<usize>) -> Vec<u64> {
        if part.start == 0 { self.from.homeless() } else { Vec::new() }
    }

    fn buckets(&self, part: &Range<usize>) -> Range<usize> {
        let words = self.from.shape.bucket_words();
        part.start.div_ceil(words)..part.end.div_ceil(words)
    }

    /// With no insertion under way, a cell is either full or empty.
    fn whole_cells(&self, part: &Range<usize>) -> impl Iterator<Item = &[W]> {
        let (buckets, width) = (self.buckets(part), self.from.shape.keys.width);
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
        part: &Range<usize>,
        mut take: impl FnMut(Hashed),
    ) {
        let lines = self.from.words.as_chunks::<LINE>().0;
        for at in self.buckets(part) {
            let full = packing.line.cells - W::look(cpu, &packing.line, &lines[at], 0).open.count_ones() as usize;
            // A line fills from its front.
            for cell in packing.line.cells_of(lines[at].each_ref().map(W::get)).take(full) {
                take(packing.unpack::<WIDTH>(at, cell));
            }
        }
    }
}

/// The buckets of a new table that one thread has to itself.
struct Stretch<'s, W> {
    words: &'s [W],
    first: usize,
    /// How many bytes of each line are in use, or 1 for a bucket with a whole key.
    used: Vec<u8>,
    strays: &'s mut Vec<u64>,
}

impl<W: Word> Stretch<'_, W> {
    fn put_whole(&mut self, home: usize, key: &[u64]) {
        let start = home.wrapping_sub(self.first).min(self.used.len());
        let Some(at) = (start..self.used.len()).find(|&at| self.used[at] == 0) else {
            return self.strays.extend_from_slice(key);
        };
        self.words[at * key.len()..].iter().zip(key).for_each(|(word, &value)| word.set(value));
        self.used[at] = 1;
    }

    #[inline(always)]
    fn put<const WIDTH: usize>(&mut self, packing: &Packing, key: Hashed) {
        let (mut place, layout) = (Some(packing.place::<WIDTH>(key)), &packing.line);
        while let Some((line, cell)) = place
            && let Some(used) = self.used.get_mut(line.wrapping_sub(self.first))
        {
            let at = usize::from(*used);
            if at + layout.bytes <= 8 * LINE {
                let (words, cell) = (&self.words.as_chunks::<LINE>().0[line - self.first], cell << (at % 8 * 8));
                // Nothing follows this cell yet. If the first word is the line's last, the second store is undone.
                let first = words[at / 8].get() | cell as u64;
                words[(at / 8 + 1).min(LINE - 1)].set((cell >> 64) as u64);
                words[at / 8].set(first);
                return *used += layout.bytes as u8;
            }
            place = packing.next(line, cell);
        }
        self.strays.extend_from_slice(&packing.key(key)[..WIDTH]);
    }
}
