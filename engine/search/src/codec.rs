//! Packing state vectors into keys.
//!
//! The codec knows nothing of variables. It remembers one state, the *reference*, and which bits have ever differed
//! from it; a key is those bits of a vector, XOR the reference's. So a byte that only counts to 3 takes two bits, and
//! one that never changes takes none, without any analysis of the model. Each byte is first put in
//! Gray code, in which the 255 or -1 that models use for "none" costs one bit and not eight.
//!
//! A vector that differs in another bit does not fit, and the codec is *widened*. The new bits go after all the old
//! ones, where existing keys have zeros, which is what their states have there. Stored keys thus stay valid, unless
//! keys need another word. Each widening costs a little speed, until the codec is *compacted*.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::cpu::Cpu;

/// Set in every word of a key, so that the visited set can take zero for empty.
pub const MARK: u64 = 1 << PAYLOAD;
/// The other bits of a key's word.
pub const PAYLOAD: u32 = 63;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Codec {
    reference: Vec<u64>,
    varying: Vec<u64>,
    /// Each word of a vector has at least one, which may be empty.
    segments: Vec<Segment>,
    /// How many bits of a key are in use.
    bits: usize,
    width: usize,
    /// Shared by the codecs that give the same keys.
    #[serde(skip)]
    family: Arc<()>,
}

/// Some bits of one word of a vector, which are next to each other in one word of a key.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Segment {
    vector_word: usize,
    mask: u64,
    key_word: usize,
    shift: u32,
    /// It is the last segment of its vector word.
    closes: bool,
}

impl Codec {
    /// A codec that only the reference fits.
    pub fn new(reference: &[u64]) -> Self {
        let empty = Self {
            reference: Vec::new(),
            varying: Vec::new(),
            segments: Vec::new(),
            bits: 0,
            width: 1,
            family: Arc::new(()),
        };
        Self { reference: reference.to_vec(), ..empty.widened(&vec![0; reference.len()]) }
    }

    /// The words of a vector.
    pub fn words(&self) -> usize {
        self.reference.len()
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        2 * size_of_val(self.reference.as_slice()) + size_of_val(self.segments.as_slice())
    }

    /// How many bits of a key are in use.
    pub fn bits(&self) -> usize {
        self.bits
    }

    /// The words of a key.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Whether the keys of an earlier codec are valid in this one.
    pub fn reads_keys_of(&self, earlier: &Self) -> bool {
        Arc::ptr_eq(&self.family, &earlier.family)
    }

    /// Whether it has all the bits and words of another codec that gives the same keys.
    pub fn extends(&self, other: &Self) -> bool {
        self.bits >= other.bits && self.words() >= other.words()
    }

    /// A codec in which these bits may vary too. There may be more words than before, but not fewer.
    ///
    /// If its width is the same, so is the key of every state.
    pub fn widened(&self, stray: &[u64]) -> Self {
        let mut codec = self.clone();
        codec.reference.resize(stray.len(), 0);
        codec.varying.resize(stray.len(), 0);
        codec.segments.retain(|segment| segment.mask != 0);
        for (word, &stray) in stray.iter().enumerate() {
            codec.append(word, stray & !codec.varying[word]);
        }
        let constant = (0..stray.len()).filter(|&word| codec.varying[word] == 0);
        codec.segments.extend(constant.map(|vector_word| Segment {
            vector_word,
            mask: 0,
            key_word: 0,
            shift: 0,
            closes: true,
        }));
        let mut closed = vec![false; stray.len()];
        for segment in codec.segments.iter_mut().rev() {
            segment.closes = !std::mem::replace(&mut closed[segment.vector_word], true);
        }
        let needed = codec.bits.div_ceil(PAYLOAD as usize);
        if needed > codec.width {
            // A new width means moving every key, so wide keys grow by more than they must.
            codec.width = needed + needed / 8;
            codec.family = Arc::new(());
        }
        codec
    }

    fn append(&mut self, vector_word: usize, mut bits: u64) {
        while bits != 0 {
            let (key_word, shift) = (self.bits / PAYLOAD as usize, self.bits as u32 % PAYLOAD);
            let mask = Cpu::PORTABLE.deposit((1 << (PAYLOAD - shift)) - 1, bits);
            self.segments.push(Segment { vector_word, mask, key_word, shift, closes: true });
            self.varying[vector_word] |= mask;
            self.bits += mask.count_ones() as usize;
            bits ^= mask;
        }
    }

    /// A codec that the same vectors fit, with as few segments as can be, and other keys.
    pub fn compacted(&self) -> Self {
        Self::new(&self.reference).widened(&self.varying)
    }

    /// About how many segments compacting would save.
    pub fn fragments(&self) -> usize {
        self.segments.len().saturating_sub(self.words() + self.bits / PAYLOAD as usize)
    }

    /// Appends the keys of vectors, and tells whether all fit. If not, the keys are useless, and `stray` has the bits that differ.
    #[inline(always)]
    pub fn encode(&self, cpu: Cpu, vectors: &[u64], keys: &mut Vec<u64>, stray: &mut Vec<u64>) -> bool {
        let (words, width) = (self.words(), self.width);
        let earlier = keys.len();
        keys.resize(earlier + vectors.len() / words * width, MARK);
        let keys = &mut keys[earlier..];
        stray.resize(words, 0);
        let mut misfit = 0;
        // A segment at a time, so that the inner loop is long and has its constants in registers.
        for &Segment { vector_word, mask, key_word, shift, .. } in &self.segments {
            assert!(vector_word < words && key_word < width);
            let reference = self.reference[vector_word];
            let mut differing = 0;
            for (vector, key) in vectors.chunks_exact(words).zip(keys.chunks_exact_mut(width)) {
                let difference = gray(vector[vector_word] ^ reference);
                differing |= difference;
                key[key_word] |= cpu.extract(difference, mask) << shift;
            }
            stray[vector_word] = differing;
            misfit |= differing & !self.varying[vector_word];
        }
        misfit == 0
    }

    /// Unpacks keys into vectors of `words` words, which is no fewer than the codec's.
    #[inline(always)]
    pub fn decode(&self, cpu: Cpu, keys: &[u64], words: usize, vectors: &mut Vec<u64>) {
        vectors.clear();
        vectors.resize(keys.len() / self.width * words, 0);
        for &Segment { vector_word, mask, key_word, shift, closes } in &self.segments {
            assert!(vector_word < words && key_word < self.width);
            let reference = self.reference[vector_word];
            for (vector, key) in vectors.chunks_exact_mut(words).zip(keys.chunks_exact(self.width)) {
                let difference = vector[vector_word] | cpu.deposit(key[key_word] >> shift, mask);
                vector[vector_word] = if closes { ungray(difference) ^ reference } else { difference };
            }
        }
    }

    /// The bits of a key, and its marks, that stand for a [mask](racewalk_model::space::Movers) of a vector.
    pub fn mask(&self, of_vector: &[u64]) -> Vec<u64> {
        let mut of_key = vec![MARK; self.width];
        for &Segment { vector_word, mask, key_word, shift, .. } in &self.segments {
            of_key[key_word] |= Cpu::PORTABLE.extract(of_vector[vector_word], mask) << shift;
        }
        of_key
    }

    /// Whether a vector, of any length, has a key.
    pub fn fits(&self, vector: &[u64]) -> bool {
        let at = |words: &[u64], index: usize| words.get(index).copied().unwrap_or(0);
        (0..vector.len().max(self.words()))
            .all(|i| gray(at(vector, i) ^ at(&self.reference, i)) & !at(&self.varying, i) == 0)
    }

    /// The key of one vector, of any length, if it has one.
    pub fn key(&self, vector: &[u64]) -> Option<Vec<u64>> {
        let (mut resized, mut key) = (vector.to_vec(), Vec::new());
        resized.resize(self.words(), 0);
        (self.fits(vector) && self.encode(Cpu::PORTABLE, &resized, &mut key, &mut Vec::new())).then_some(key)
    }
}

/// The Gray code of each byte.
#[inline(always)]
fn gray(word: u64) -> u64 {
    word ^ word >> 1 & 0x7f7f_7f7f_7f7f_7f7f
}

#[inline(always)]
fn ungray(word: u64) -> u64 {
    let word = gray(word);
    let word = word ^ word >> 2 & 0x3f3f_3f3f_3f3f_3f3f;
    word ^ word >> 4 & 0x0f0f_0f0f_0f0f_0f0f
}

/// Turns one codec's keys into those of another, which all their states fit.
#[derive(Default)]
pub struct Recoder {
    vectors: Vec<u64>,
    stray: Vec<u64>,
    keys: Vec<u64>,
}

impl Recoder {
    pub fn recode(&mut self, from: &Codec, to: &Codec, keys: &[u64]) -> &[u64] {
        self.keys.clear();
        let fits = Cpu::run(
            #[inline(always)]
            |cpu| {
                from.decode(cpu, keys, to.words(), &mut self.vectors);
                to.encode(cpu, &self.vectors, &mut self.keys, &mut self.stray)
            },
        );
        assert!(fits, "a stored state does not fit the new codec");
        &self.keys
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn sparse_word() -> impl Strategy<Value = u64> {
        prop_oneof![Just(0), any::<[u64; 3]>().prop_map(|[a, b, c]| a & b & c), any::<u64>()]
    }

    fn decoded(codec: &Codec, key: &[u64]) -> Vec<u64> {
        let mut vector = Vec::new();
        codec.decode(Cpu::PORTABLE, key, 5, &mut vector);
        vector
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn keys_survive_widening_and_compacting(mut vectors in prop::collection::vec(prop::collection::vec(sparse_word(), 1..=5), 1..8)) {
            vectors.sort_by_key(Vec::len);
            let mut codec = Codec::new(&vectors[0]);
            for (count, vector) in vectors.iter().enumerate() {
                let mut stray = Vec::new();
                let longer = codec.widened(&vec![0; vector.len()]);
                prop_assert_eq!(longer.encode(Cpu::PORTABLE, vector, &mut Vec::new(), &mut stray), codec.fits(vector));
                let wider = longer.widened(&stray);
                for old in &vectors[..count] {
                    prop_assert!(!wider.reads_keys_of(&codec) || wider.key(old) == codec.key(old));
                }
                codec = wider;
            }
            for codec in [codec.compacted(), codec] {
                for vector in &vectors {
                    let (key, mut padded) = (codec.key(vector).unwrap(), vector.clone());
                    padded.resize(5, 0);
                    prop_assert!(!key.contains(&0));
                    prop_assert_eq!(decoded(&codec, &key), padded);
                }
            }
        }
    }
}
