//! Moving the keys of a table that nobody is inserting into, on several threads.

use std::ops::{Deref, Range};

use super::{Table, Word};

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

    /// Takes parts until none is left. It gives `take` the keys of the cells that start in each, and then gives
    /// `done` the part's words.
    #[inline(always)]
    pub fn help(&self, mut take: impl FnMut(&[u64]), mut done: impl FnMut(Range<usize>)) {
        let (words, width) = (&*self.from.words, self.from.width);
        let batch_words = BATCH_WORDS.next_multiple_of(width);
        let mut keys = vec![0; batch_words];
        loop {
            let start = self.next_part.add(1) as usize * self.part_words;
            if start >= words.len() {
                return;
            }
            let end = words.len().min(start + self.part_words);
            for cells in words[start.next_multiple_of(width)..end.next_multiple_of(width)].chunks(batch_words) {
                // With no insertion under way, a cell is either full or empty, so its words need no grouping.
                let mut filled = 0;
                for word in cells {
                    keys[filled] = word.get();
                    filled += usize::from(keys[filled] != 0);
                }
                take(&keys[..filled]);
            }
            done(start..end);
        }
    }
}
