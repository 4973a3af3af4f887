//! Expanding packed states, a batch at a time.

use racewalk_model::space::{Allowance, Expansion, Interruption, StateSpace};

use crate::codec::Codec;
use crate::cpu::Cpu;
use crate::worker::Need;

/// The successors of a batch should stay in the first-level cache, and yet be enough for their probes to overlap.
const BATCH_BYTES: usize = 12 << 10;
const FEWEST_SUCCESSORS: usize = 16;
const MOST_SUCCESSORS: usize = 256;

/// One thread's means to expand keys.
pub struct Expander<S: StateSpace> {
    pub scratch: S::Scratch,
    vectors: Vec<u64>,
    /// How many states gave about the right number of successors last time.
    states: usize,
}

impl<S: StateSpace> Expander<S> {
    pub fn new(space: &S) -> Self {
        Self { scratch: space.scratch(), vectors: Vec::new(), states: FEWEST_SUCCESSORS }
    }

    /// The most of these keys that the next batch takes.
    pub fn batch_size(&self, codec: &Codec, keys: &[u64]) -> usize {
        self.states.min(keys.len() / codec.width())
    }

    /// Expands some of the first keys, at least one.
    #[inline(always)]
    pub fn expand(
        &mut self,
        cpu: Cpu,
        space: &S,
        codec: &Codec,
        keys: &[u64],
        allowance: &dyn Allowance,
        meanwhile: impl FnMut(),
    ) -> Result<Expansion<'_>, Interruption> {
        let words = space.words();
        let wanted = (BATCH_BYTES / (words * 8)).clamp(FEWEST_SUCCESSORS, MOST_SUCCESSORS);
        codec.decode(cpu, &keys[..self.batch_size(codec, keys) * codec.width()], words, &mut self.vectors);
        let expansion = space.expand(&mut self.scratch, &self.vectors, 2 * wanted, allowance, meanwhile)?;
        let suitable = (wanted * words * expansion.ends.len() / expansion.successors.len().max(1)).clamp(1, wanted);
        self.states = (self.states + suitable) / 2;
        Ok(expansion)
    }
}

/// One thread's means to pack vectors.
#[derive(Default)]
pub struct Packer {
    pub keys: Vec<u64>,
    stray: Vec<u64>,
}

impl Packer {
    /// Appends the vectors' keys, unless one has none.
    #[inline(always)]
    pub fn pack(&mut self, cpu: Cpu, codec: &Codec, vectors: &[u64]) -> Result<(), Need> {
        if codec.encode(cpu, vectors, &mut self.keys, &mut self.stray) {
            Ok(())
        } else {
            Err(Need::Bits(self.stray.clone()))
        }
    }
}
