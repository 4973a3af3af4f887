//! The states of one level, as blocks of keys that workers take and add. Some may wait on disk.

use std::io;
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use crate::codec::{Codec, Recoder};
use crate::spill::{Extent, SLOT_WORDS};
use crate::{Budget, Charge};

/// What the allocator and the list add to a block's keys, roughly.
const BLOCK_OVERHEAD: usize = 64;
/// The budget hears of changes in steps of this many bytes, since all threads share it.
const CHARGE_STEP: usize = 16 << 10;
/// How many keys are recoded at a time.
const RECODED_KEYS: usize = 64;
/// The most words of a block, unless one key has more.
pub const MOST_BLOCK_WORDS: usize = 2048;

/// The lock is taken once for each block, which holds up to some thousand states.
pub struct Frontier {
    held: Mutex<Held>,
    /// Each with the codec that its keys had when they were written.
    spilled: Vec<(Extent, Arc<Codec>)>,
    spilled_states: usize,
    budget: Budget,
}

struct Held {
    blocks: Vec<Box<[u64]>>,
    words: usize,
    memory: Charge,
}

impl Held {
    fn push(&mut self, block: Box<[u64]>) {
        self.words += block.len();
        self.blocks.push(block);
        self.settle_charge();
    }

    fn pop(&mut self) -> Option<Box<[u64]>> {
        let block = self.blocks.pop()?;
        self.words -= block.len();
        self.settle_charge();
        Some(block)
    }

    #[inline]
    fn settle_charge(&mut self) {
        let (bytes, charged) = (8 * self.words + BLOCK_OVERHEAD * self.blocks.len(), self.memory.bytes());
        if bytes > charged + CHARGE_STEP {
            self.memory.add(bytes - charged);
        } else if bytes + CHARGE_STEP < charged {
            self.memory.release(charged - bytes);
        }
    }
}

impl Frontier {
    pub fn new(budget: &Budget) -> Self {
        let held = Held { blocks: Vec::new(), words: 0, memory: budget.charge(0) };
        Self { held: Mutex::new(held), spilled: Vec::new(), spilled_states: 0, budget: budget.clone() }
    }

    pub fn push(&self, keys: &[u64]) {
        let block = keys.into();
        self.held.lock().expect("no holder panics").push(block);
    }

    /// One of the blocks in memory, and whether there are more.
    pub fn pop(&self) -> Option<(Box<[u64]>, bool)> {
        let mut held = self.held.lock().expect("no holder panics");
        Some((held.pop()?, !held.blocks.is_empty()))
    }

    #[inline]
    fn held(&mut self) -> &mut Held {
        self.held.get_mut().expect("no holder panics")
    }

    /// How many blocks are in memory.
    #[inline]
    pub fn blocks(&mut self) -> usize {
        self.held().blocks.len()
    }

    /// The memory that those take.
    pub fn bytes(&mut self) -> usize {
        self.held().memory.bytes()
    }

    #[inline]
    pub fn is_empty(&mut self) -> bool {
        self.blocks() == 0 && self.spilled.is_empty()
    }

    #[inline]
    pub fn states(&mut self, codec: &Codec) -> usize {
        self.held().words / codec.width() + self.spilled_states
    }

    /// Gives `take` all its keys, a piece at a time.
    pub fn read(&mut self, codec: &Codec, mut take: impl FnMut(&[u64]) -> io::Result<()>) -> io::Result<()> {
        self.held().blocks.iter().try_for_each(|block| take(block))?;
        self.spilled.iter().try_for_each(|(extent, earlier)| take(&recoded(extent.read()?, earlier, codec)))
    }

    /// Adds any number of keys.
    pub fn extend(&mut self, keys: &[u64], codec: &Codec) {
        keys.chunks((MOST_BLOCK_WORDS / codec.width()).max(1) * codec.width()).for_each(|block| self.push(block));
    }

    /// Moves its blocks to disk, as far as that takes them.
    pub fn spill(&mut self, codec: &Arc<Codec>) {
        let mut keys = Vec::new();
        loop {
            let held = self.held();
            while held.blocks.last().is_some_and(|block| keys.len() + block.len() <= SLOT_WORDS) {
                keys.extend(held.pop().expect("there is one"));
            }
            let Some(extent) = (!keys.is_empty()).then(|| self.budget.spill()?.write(&keys)).flatten() else {
                return self.extend(&keys, codec);
            };
            self.spilled.push((extent, codec.clone()));
            self.spilled_states += keys.len() / codec.width();
            keys.clear();
        }
    }

    /// Brings some blocks back from disk, if there are none in memory.
    #[inline]
    pub fn reload(&mut self, codec: &Codec, bytes: usize) -> io::Result<()> {
        let is_needed = self.blocks() == 0;
        while is_needed
            && (self.blocks() == 0 || self.bytes() < bytes)
            && let Some((extent, earlier)) = self.spilled.pop()
        {
            let keys = recoded(extent.read()?, &earlier, codec);
            self.spilled_states -= keys.len() / codec.width();
            self.extend(&keys, codec);
        }
        Ok(())
    }

    pub fn recode(&mut self, from: &Codec, to: &Codec) {
        let held = self.held();
        held.blocks.par_iter_mut().with_min_len(16).for_each(|block| {
            *block = recoded(std::mem::take(block).into(), from, to).into();
        });
        held.words = held.words / from.width() * to.width();
        held.settle_charge();
    }
}

fn recoded(keys: Vec<u64>, from: &Codec, to: &Codec) -> Vec<u64> {
    if to.reads_keys_of(from) {
        return keys;
    }
    let (mut recoder, mut recoded) = (Recoder::default(), Vec::with_capacity(keys.len() / from.width() * to.width()));
    keys.chunks(RECODED_KEYS * from.width()).for_each(|some| recoded.extend_from_slice(recoder.recode(from, to, some)));
    recoded
}
