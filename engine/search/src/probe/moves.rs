//! Steps as the bits that they flip. A step changes few words of a vector, and the same flips take it back.

use super::bits::mix;

/// What a step does to one word.
#[derive(Clone, Copy)]
pub struct Change {
    word: usize,
    flipped: u64,
}

/// What a step does to one byte.
#[derive(Clone, Copy)]
pub struct ByteChange {
    pub at: usize,
    pub before: u8,
    pub after: u8,
}

impl ByteChange {
    /// What is added to it.
    pub fn difference(self) -> i8 {
        self.after.wrapping_sub(self.before) as i8
    }
}

/// The bytes that a step from a vector changes, in order.
#[inline(always)]
pub fn changed_bytes(from: &[u64], step: &[Change]) -> impl Iterator<Item = ByteChange> {
    step.iter().flat_map(move |&Change { word, mut flipped }| {
        std::iter::from_fn(move || {
            let shift = (flipped != 0).then(|| flipped.trailing_zeros() & !7)?;
            let before = (from[word] >> shift) as u8;
            let change =
                ByteChange { at: 8 * word + shift as usize / 8, before, after: before ^ (flipped >> shift) as u8 };
            flipped &= !(0xff << shift);
            Some(change)
        })
    })
}

/// The bits of one word that a step flips.
#[inline(always)]
pub fn flipped_in(step: &[Change], word: usize) -> u64 {
    step.binary_search_by_key(&word, |change| change.word).map_or(0, |index| step[index].flipped)
}

/// Whether two steps change some byte in common, as those of one process do with its location.
#[inline(always)]
pub fn overlap(from: &[u64], step: &[Change], other: &[Change]) -> bool {
    changed_bytes(from, step).any(|change| flipped_in(other, change.at / 8).to_le_bytes()[change.at % 8] != 0)
}

/// A stack of steps, without an allocation for each.
#[derive(Default)]
pub struct Moves {
    changes: Vec<Change>,
    starts: Vec<usize>,
}

impl Moves {
    pub fn len(&self) -> usize {
        self.starts.len()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.changes.as_slice()) + size_of_val(self.starts.as_slice())
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> &[Change] {
        &self.changes[self.starts[index]..self.starts.get(index + 1).copied().unwrap_or(self.changes.len())]
    }

    #[inline(always)]
    pub fn last(&self) -> &[Change] {
        self.get(self.len() - 1)
    }

    pub fn iter(&self) -> impl Iterator<Item = &[Change]> {
        (0..self.len()).map(|index| self.get(index))
    }

    #[inline(always)]
    pub fn push(&mut self, step: &[Change]) {
        self.starts.push(self.changes.len());
        self.changes.extend_from_slice(step);
    }

    #[inline(always)]
    pub fn push_between(&mut self, from: &[u64], to: &[u64]) {
        self.starts.push(self.changes.len());
        let all = from.iter().zip(to).enumerate().map(|(word, (from, to))| Change { word, flipped: from ^ to });
        self.changes.extend(all.filter(|change| change.flipped != 0));
    }

    #[inline(always)]
    pub fn pop(&mut self) {
        self.changes.truncate(self.starts.pop().expect("there is a step"));
    }

    pub fn clear(&mut self) {
        self.changes.clear();
        self.starts.clear();
    }
}

/// A state that steps are applied to. Its hash is a sum over its words, so that a step costs only what it changes, and
/// zeros at the end make no difference.
pub struct Cursor {
    pub vector: Vec<u64>,
    pub hash: u64,
}

impl Cursor {
    pub fn new(vector: Vec<u64>) -> Self {
        let terms = vector.iter().enumerate().map(|(word, &value)| term(word, value).wrapping_sub(term(word, 0)));
        Self { hash: terms.fold(0, u64::wrapping_add), vector }
    }

    #[inline(always)]
    pub fn hash_after(&self, step: &[Change]) -> u64 {
        hash_after(self.hash, &self.vector, step)
    }

    /// Takes a step, or takes it back.
    #[inline(always)]
    pub fn flip(&mut self, step: &[Change]) {
        self.hash = self.hash_after(step);
        step.iter().for_each(|change| self.vector[change.word] ^= change.flipped);
    }
}

/// The hash of a [`Cursor`] after a step, given its hash and its vector before.
#[inline(always)]
pub fn hash_after(hash: u64, from: &[u64], step: &[Change]) -> u64 {
    step.iter().fold(hash, |hash, &Change { word, flipped }| {
        hash.wrapping_sub(term(word, from[word])).wrapping_add(term(word, from[word] ^ flipped))
    })
}

#[inline(always)]
fn term(word: usize, value: u64) -> u64 {
    mix(value ^ (word as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}
