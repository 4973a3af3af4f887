//! A set of hashes in fixed memory, which may claim to hold one that it does not.
//!
//! It is a Bloom filter whose hashes each set one bit in every word of one cache line. SPIN's three bits would do for a
//! tangled space, but on a long chain of states a single false claim hides all the rest.

/// With fewer bits than this for each hash, more than about one claim in a hundred is false.
const FEWEST_BITS_EACH: usize = 10;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Line([u64; 8]);

pub struct BitStore {
    lines: Vec<Line>,
    /// Stores with different salts make different mistakes.
    salt: u64,
}

impl BitStore {
    pub fn new(bytes: usize, salt: u64) -> Self {
        Self { lines: vec![Line::default(); (bytes / size_of::<Line>()).max(1)], salt }
    }

    /// How many hashes it is good for.
    pub fn capacity(&self) -> u64 {
        (8 * size_of_val(self.lines.as_slice()) / FEWEST_BITS_EACH) as u64
    }

    #[inline(always)]
    pub fn contains(&self, hash: u64) -> bool {
        let (line, bits) = self.place(hash);
        self.lines[line].0.iter().zip(bits).fold(0, |missing, (word, bit)| missing | bit & !word) == 0
    }

    /// Tells whether the hash is new.
    #[inline(always)]
    pub fn insert(&mut self, hash: u64) -> bool {
        let (is_new, (line, bits)) = (!self.contains(hash), self.place(hash));
        self.lines[line].0.iter_mut().zip(bits).for_each(|(word, bit)| *word |= bit);
        is_new
    }

    #[inline(always)]
    fn place(&self, hash: u64) -> (usize, [u64; 8]) {
        let (line, bits) = ((u128::from(hash) * self.lines.len() as u128) >> 64, mix(hash ^ self.salt));
        (line as usize, std::array::from_fn(|word| 1 << (bits >> (6 * word) & 63)))
    }
}

/// A permutation in which every bit of the result depends on every bit of the value: the finalizer of SplitMix64.
#[inline(always)]
pub fn mix(value: u64) -> u64 {
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_forgets_nothing_and_invents_little() {
        let mut store = BitStore::new(1 << 16, 7);
        let full = store.capacity();
        (0..full).for_each(|number| _ = store.insert(mix(number)));
        assert!((0..full).all(|number| store.contains(mix(number))));
        assert!((full..full + 10_000).filter(|&number| store.contains(mix(number))).count() < 200);
    }
}
