//! What a cycle must do in order to count as a counterexample.

use std::ops::{BitAnd, BitOr, Sub};

/// A set of duties: to pass an accepting state, and to give each process its turn.
///
/// An edge *neglects* a process that has a step in the edge's source, and takes no part in the edge. A cycle counts
/// if there is no duty that all of its edges neglect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Duties(pub [u64; 4]);

impl Duties {
    /// No duty.
    pub const NONE: Self = Self([0; 4]);
    /// Every duty.
    pub const ALL: Self = Self([u64::MAX; 4]);
    /// The duty to pass an accepting state. It is the lowest bit, so that the sets of small models fit one byte.
    pub const ACCEPTANCE: Self = Self([1, 0, 0, 0]);

    /// The duty to let one process move.
    #[inline]
    pub fn turn_of(pid: usize) -> Self {
        Self(std::array::from_fn(|word| u64::from(word == (pid + 1) / 64) << ((pid + 1) % 64)))
    }

    /// Whether it has every duty of another set.
    #[inline]
    pub fn contains(self, other: Self) -> bool {
        other - self == Self::NONE
    }

    #[inline(always)]
    fn zip(self, other: Self, combine: fn(u64, u64) -> u64) -> Self {
        Self(std::array::from_fn(|word| combine(self.0[word], other.0[word])))
    }
}

impl BitOr for Duties {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        self.zip(other, u64::bitor)
    }
}

impl BitAnd for Duties {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        self.zip(other, u64::bitand)
    }
}

impl Sub for Duties {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self.zip(other, |own, other| own & !other)
    }
}
