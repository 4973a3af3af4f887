//! Moving the keys of a table that nobody is inserting into, on several threads.

use std::ops::{Deref, Range};

use super::{Table, Word, bucket_words, hash};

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

    /// Gives `take` the keys of a part, in batches.
    #[inline(always)]
    pub fn read(&self, part: Range<usize>, mut take: impl FnMut(&[u64])) {
        let bucket = bucket_words(self.from.width);
        let mut keys = vec![0; BATCH_WORDS.next_multiple_of(bucket)];
        for cells in
            self.from.words[part.start.next_multiple_of(bucket)..part.end.next_multiple_of(bucket)].chunks(keys.len())
        {
            // With no insertion under way, a cell is either full or empty, so its words need no grouping.
            let mut filled = 0;
            for word in cells.iter().map(W::get) {
                keys[filled] = word;
                filled += usize::from(word != 0);
            }
            take(&keys[..filled]);
        }
    }

    /// Moves a part's keys to a table of the same width that holds nothing but other parts, or else to `strays`,
    /// which are to be inserted once all parts are done.
    ///
    /// Hashes order the buckets of both tables, so a part owns a stretch of the new table. It fills that with plain
    /// stores, and counts to find the free cells. The few keys that belong elsewhere or run past its end are strays.
    pub fn move_part(&self, part: Range<usize>, to: &Table<W, Words>, strays: &mut Vec<u64>) {
        match to.width {
            1 => self.move_part_of(1, part, to, strays),
            2 => self.move_part_of(2, part, to, strays),
            width => self.move_part_of(width, part, to, strays),
        }
    }

    #[inline(always)]
    fn move_part_of(&self, width: usize, part: Range<usize>, to: &Table<W, Words>, strays: &mut Vec<u64>) {
        let bucket = bucket_words(width);
        let scaled =
            |word: usize| (word.div_ceil(bucket) as u128 * to.buckets as u128 / self.from.buckets as u128) as usize;
        let (first, end) = (scaled(part.start), scaled(part.end));
        let stretch = &to.words[first * bucket..end * bucket];
        // How many cells of each bucket are in use.
        let mut used = vec![0u8; end - first];
        self.read(
            part,
            #[inline(always)]
            |keys| {
                for key in keys.chunks_exact(width) {
                    let mut index = (to.home(hash(key), width) / bucket).wrapping_sub(first);
                    while used.get(index).is_some_and(|&cells| usize::from(cells) == bucket / width) {
                        index += 1;
                    }
                    let Some(cells) = used.get_mut(index) else {
                        strays.extend_from_slice(key);
                        continue;
                    };
                    let cell = &stretch[index * bucket + usize::from(*cells) * width..][..width];
                    cell.iter().zip(key).for_each(|(word, &value)| word.set(value));
                    *cells += 1;
                }
            },
        );
    }
}
