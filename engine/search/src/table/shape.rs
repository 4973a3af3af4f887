//! How a table's words are divided into cells.

use serde::{Deserialize, Serialize};

use super::packed::Packing;
use crate::cpu::LINE;

/// The most words of a key that is packed.
pub const PACKED_WIDTH: usize = 2;

/// What a table must know of its keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Keys {
    /// Their words, each of which has 63 bits and a mark.
    pub width: usize,
    /// How many of those bits, from the first on, may be set.
    pub bits: usize,
    /// It changes where they go, and nothing else.
    pub seed: u64,
}

/// A table is a row of buckets. For short keys each is a cache line of packed cells, and for long ones a whole key.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub keys: Keys,
    pub buckets: usize,
    pub packing: Option<Packing>,
}

impl Shape {
    /// One with this many buckets, or more if it must.
    pub fn new(keys: Keys, buckets: usize) -> Self {
        let packing = (keys.width <= PACKED_WIDTH).then(|| Packing::new(keys, buckets));
        // In a table of very few lines, a cell would be longer than its key.
        if packing.is_some_and(|packing| !packing.fits(keys)) {
            return Self::new(keys, 2 * buckets);
        }
        Self { keys, buckets, packing }
    }

    /// The largest that has at most this many bytes, but no less than one bucket.
    pub fn within(keys: Keys, bytes: usize) -> Self {
        Self::new(keys, (bytes / 8 / bucket_words(keys.width)).max(1))
    }

    /// The smallest that has at least this many cells.
    pub fn holding(keys: Keys, cells: usize) -> Self {
        let candidates = (1..=LINE * 8).rev().map(|per_bucket| Self::new(keys, cells.div_ceil(per_bucket)));
        candidates.into_iter().find(|shape| shape.cells() >= cells).expect("a bucket has at least one cell")
    }

    /// Whether other keys, which have more bits, fit the same cells.
    pub fn takes(&self, keys: Keys) -> bool {
        keys.width == self.keys.width && self.packing.is_none_or(|packing| packing.fits(keys))
    }

    /// Whether the keys of a table of this shape are in nearly the same order in one of another.
    pub fn is_ordered_like(&self, other: &Self) -> bool {
        self.keys.width == other.keys.width || self.packing.is_some() && other.packing.is_some()
    }

    pub fn cells(&self) -> usize {
        self.buckets * self.packing.map_or(1, |packing| packing.line.cells)
    }

    pub fn bucket_words(&self) -> usize {
        bucket_words(self.keys.width)
    }

    pub fn words(&self) -> usize {
        self.buckets * self.bucket_words()
    }

    pub fn bytes(&self) -> usize {
        8 * self.words()
    }
}

fn bucket_words(width: usize) -> usize {
    if width <= PACKED_WIDTH { LINE } else { width }
}

/// The bucket at which the search for a hash starts. The high bits choose it, so that keys are in nearly the same order
/// in tables of any size.
#[inline(always)]
pub fn home(hash: u64, buckets: usize) -> usize {
    ((u128::from(hash) * buckets as u128) >> 64) as usize
}
