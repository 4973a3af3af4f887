//! Cells that leave out what their place says (Cleary 1984).
//!
//! A key's first 36 bits are mixed, reversibly, with all its others. The high bits of that *hash* choose a line, so a cell
//! needs only the low ones, the *rest* of the key, and which of the hash's lines it is in. In a table of a gigabyte that
//! saves 24 bits and costs 5. The hash does not depend on how many bits keys have, so they keep their order when they
//! get more.
//!
//! From its lowest bit up, a cell has: the attempt, from 1; the hash's low bits; the rest; and as its highest bit, a mark.
//! So neither its first byte nor its last is zero.

use super::shape::{Keys, home};
use crate::codec::{MARK, PAYLOAD};
use crate::cpu::LineLayout;

/// It allows for tables of four terabytes.
const HASH_BITS: u32 = 36;
/// A hash is kept at the top of a word, so that arithmetic on it wraps by itself.
const BELOW_HASH: u32 = 64 - HASH_BITS;
const HASH_MASK: u64 = u64::MAX << BELOW_HASH;
const ATTEMPT_BITS: u32 = 4;
/// How many lines a key may try.
const ATTEMPTS: u64 = (1 << ATTEMPT_BITS) - 1;
/// The bytes of the cells that never touch more than two words.
const CELL_BYTES: [usize; 11] = [2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 16];

const ODD: [u64; 3] = [0x9e37_79b9_7f4a_7c15, 0xd6e8_feb8_6659_fd93, 0xa076_1d64_78bd_642f];

/// A key in the form that is the same for tables of all sizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Hashed {
    pub hash: u64,
    pub rest: u128,
}

/// The format of one table's cells.
#[derive(Clone, Copy, Debug)]
pub struct Packing {
    pub line: LineLayout,
    lines: usize,
    seed: u64,
    /// How many low bits of a hash tell those of one line apart.
    low_bits: u32,
    /// The distance between the first hashes of two lines, rounded down.
    pitch: u64,
    /// The bits of a first attempt that are the same in all cells.
    frame: u128,
}

impl Packing {
    pub fn new(keys: Keys, lines: usize) -> Self {
        // The margin is for the rounding of `pitch`.
        let hashes_per_line = (1_u64 << HASH_BITS) / lines as u64 + 3 + (lines as u64 >> BELOW_HASH);
        let low_bits = hashes_per_line.next_power_of_two().ilog2();
        let fitting = CELL_BYTES.into_iter().find(|bytes| 8 * bytes >= cell_bits(low_bits, keys));
        let bytes = fitting.unwrap_or(usize::MAX).min(8 * keys.width);
        let (pitch, frame) = (u64::MAX / lines as u64, 1 | 1 << (8 * bytes - 1));
        Self { line: LineLayout::new(bytes), lines, seed: keys.seed.wrapping_mul(ODD[2]), low_bits, pitch, frame }
    }

    /// Whether its cells have room for these keys.
    pub fn fits(&self, keys: Keys) -> bool {
        cell_bits(self.low_bits, keys) <= 8 * self.line.bytes
    }

    #[inline(always)]
    pub fn hashed(&self, key: &[u64]) -> Hashed {
        let second = key.get(1).map_or(0, |word| word & !MARK);
        let rest = u128::from((key[0] & !MARK) >> HASH_BITS) | u128::from(second) << (PAYLOAD - HASH_BITS);
        let hash = (key[0] << BELOW_HASH ^ self.salt(rest)).wrapping_mul(ODD[0]);
        Hashed { hash: fold(hash).wrapping_mul(ODD[1]), rest }
    }

    /// Undoes [`hashed`](Self::hashed).
    #[inline(always)]
    pub fn key(&self, Hashed { hash, rest }: Hashed) -> [u64; 2] {
        let first = fold(hash.wrapping_mul(const { inverse(ODD[1]) })).wrapping_mul(const { inverse(ODD[0]) });
        let first = (first ^ self.salt(rest)) >> BELOW_HASH | (rest as u64) << HASH_BITS;
        [first | MARK, (rest >> (PAYLOAD - HASH_BITS)) as u64 | MARK]
    }

    #[inline(always)]
    fn salt(&self, rest: u128) -> u64 {
        let (first, second) = (rest as u64 & (u64::MAX >> (HASH_BITS + 1)), (rest >> (PAYLOAD - HASH_BITS)) as u64);
        let wide = u128::from(second) * u128::from(ODD[0]);
        (first ^ self.seed ^ wide as u64 ^ (wide >> 64) as u64).wrapping_mul(ODD[2]) & HASH_MASK
    }

    /// The line and the cell of a key's first attempt. `WIDTH` is the table's.
    #[inline(always)]
    pub fn place<const WIDTH: usize>(&self, Hashed { hash, rest }: Hashed) -> (usize, u128) {
        let low = (hash >> BELOW_HASH & ((1 << self.low_bits) - 1)) << ATTEMPT_BITS;
        let cell = if WIDTH == 1 {
            u128::from(self.frame as u64 | low | (rest as u64) << (ATTEMPT_BITS + self.low_bits))
        } else {
            self.frame | u128::from(low) | rest << ((ATTEMPT_BITS + self.low_bits) % 64)
        };
        (home(hash, self.lines), cell)
    }

    /// The line and the cell of the next attempt, if there is one. Steps get longer, so that full lines form no runs.
    #[inline(always)]
    pub fn next(&self, line: usize, cell: u128) -> Option<(usize, u128)> {
        let attempt = cell as u64 & ATTEMPTS;
        let line = line + attempt as usize;
        (attempt < ATTEMPTS).then_some((if line < self.lines { line } else { line % self.lines }, cell + 1))
    }

    /// Undoes [`place`](Self::place) and [`next`](Self::next). Bits above the cell's are ignored.
    #[inline(always)]
    pub fn unpack<const WIDTH: usize>(&self, line: usize, cell: u128) -> Hashed {
        let attempt = (cell as u64 & ATTEMPTS) as usize;
        let distance = attempt * (attempt - 1) / 2;
        let home = line.checked_sub(distance).unwrap_or_else(|| (line + distance * (self.lines - 1)) % self.lines);
        let first = (home as u64 * self.pitch) >> BELOW_HASH;
        let hash = first + ((cell as u64 >> ATTEMPT_BITS).wrapping_sub(first) & ((1 << self.low_bits) - 1));
        let (unmarked, shift) = (cell & ((self.frame ^ 1) - 1), (ATTEMPT_BITS + self.low_bits) % 64);
        let rest = if WIDTH == 1 { u128::from(unmarked as u64 >> shift) } else { unmarked >> shift };
        Hashed { hash: hash << BELOW_HASH, rest }
    }
}

fn cell_bits(low_bits: u32, keys: Keys) -> usize {
    (ATTEMPT_BITS + low_bits + 1) as usize + keys.bits.saturating_sub(HASH_BITS as usize)
}

/// Mixes a hash's high half into its low one. It is its own inverse.
#[inline(always)]
fn fold(hash: u64) -> u64 {
    hash ^ hash >> (HASH_BITS / 2) & HASH_MASK
}

/// By Newton's method, each round of which doubles the bits that are right.
const fn inverse(odd: u64) -> u64 {
    let mut inverse = odd;
    while inverse.wrapping_mul(odd) != 1 {
        inverse = inverse.wrapping_mul(2_u64.wrapping_sub(inverse.wrapping_mul(odd)));
    }
    inverse
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 5000, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_cell_and_its_line_give_the_key_back(payload: u128, bits in 0..=126_usize, seed: u64, scale in 8..35_u32, odd: u64, attempts in 0..ATTEMPTS) {
            let lines = ((1 << scale) + odd % (1 << scale) * (odd >> 63)) as usize;
            let (payload, width) = (payload & ((1 << bits) - 1), bits.div_ceil(63).max(1));
            let (keys, key) = (Keys { width, bits, seed }, [payload as u64 | MARK, (payload >> 63) as u64 | MARK]);
            let packing = Packing::new(keys, lines);
            let hashed = packing.hashed(&key[..width]);
            prop_assert_eq!((packing.fits(keys), packing.hashed(&key)), (true, hashed));
            let first = if width == 1 { packing.place::<1>(hashed) } else { packing.place::<2>(hashed) };
            let (line, cell) = (0..attempts).fold(first, |(line, cell), _| packing.next(line, cell).unwrap());
            prop_assert_eq!(cell >> (8 * packing.line.bytes - 1), 1);
            let unpacked = if width == 1 { packing.unpack::<1>(line, cell) } else { packing.unpack::<2>(line, cell) };
            prop_assert_eq!(packing.key(unpacked), key);
        }
    }
}
