//! The states of one level, as blocks of keys that workers take and add.

use std::sync::Mutex;

use rayon::prelude::*;

use crate::codec::{Codec, Recoder};
use crate::{Budget, Charge};

/// What the allocator and the list add to a block's keys, roughly.
const BLOCK_OVERHEAD: usize = 64;
/// How many keys are recoded at a time.
const RECODED_KEYS: usize = 64;

pub struct Block {
    pub keys: Box<[u64]>,
    _memory: Charge,
}

impl Block {
    pub fn new(keys: &[u64], budget: &Budget) -> Self {
        Self { keys: keys.into(), _memory: budget.charge(size_of_val(keys) + BLOCK_OVERHEAD) }
    }
}

/// The lock is taken once for each block, which holds up to some thousand states.
#[derive(Default)]
pub struct Frontier {
    blocks: Mutex<Vec<Block>>,
}

impl Frontier {
    pub fn push(&self, block: Block) {
        self.blocks.lock().expect("no holder panics").push(block);
    }

    pub fn pop(&self) -> Option<Block> {
        self.blocks.lock().expect("no holder panics").pop()
    }

    pub fn blocks(&mut self) -> &mut Vec<Block> {
        self.blocks.get_mut().expect("no holder panics")
    }

    /// How many words of keys it holds.
    pub fn words(&mut self) -> usize {
        self.blocks().iter().map(|block| block.keys.len()).sum()
    }

    pub fn keys(&mut self) -> impl Iterator<Item = &[u64]> {
        self.blocks().iter().map(|block| &*block.keys)
    }

    pub fn recode(&mut self, from: &Codec, to: &Codec, budget: &Budget) {
        self.blocks().par_iter_mut().with_min_len(16).for_each_init(Recoder::default, |recoder, block| {
            let mut keys = Vec::new();
            for some in block.keys.chunks(RECODED_KEYS * from.width()) {
                keys.extend_from_slice(recoder.recode(from, to, some));
            }
            *block = Block::new(&keys, budget);
        });
    }
}
