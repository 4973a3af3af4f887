//! The visited set as a snapshot has it: an outline, and the table's words as they are.

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Serialize};

use super::{OutOfMemory, Visited, allocate};
use crate::Budget;
use crate::codec::Codec;
use crate::table::{Keys, Shape};

/// How many words are copied at a time.
const PIECE_WORDS: usize = 1 << 16;

#[derive(Serialize, Deserialize)]
pub struct VisitedOutline {
    codec: Codec,
    retired: Vec<Vec<u64>>,
    keys: Keys,
    buckets: usize,
    limit: u64,
    homeless: Vec<u64>,
}

impl Visited {
    pub fn outline(&self) -> VisitedOutline {
        let Shape { keys, buckets, .. } = *self.table.shape();
        let (codec, retired) = (Codec::clone(&self.codec), self.retired.clone());
        VisitedOutline { codec, retired, keys, buckets, limit: self.table.limit(), homeless: self.table.homeless() }
    }

    pub fn save_words(&self, mut write: impl FnMut(&[u64]) -> io::Result<()>) -> io::Result<()> {
        let mut pieces = self.table.words().chunks(PIECE_WORDS);
        pieces.try_for_each(|piece| write(&piece.iter().map(|word| word.load(Relaxed)).collect::<Vec<u64>>()))
    }

    /// A set of this many states, whose words are still to be [loaded](Self::load_words).
    pub fn restore(outline: VisitedOutline, states: u64, budget: &Budget) -> Result<Self, OutOfMemory> {
        let VisitedOutline { codec, retired, keys, buckets, limit, homeless } = outline;
        let shape = Shape::new(keys, buckets);
        if shape.bytes() as u64 > budget.room() {
            return Err(OutOfMemory);
        }
        let (mut table, table_memory) = (allocate(shape)?, budget.charge(shape.bytes()));
        table.settle(states - retired.len() as u64, limit);
        table.restore_homeless(&homeless);
        Ok(Self { table, codec: Arc::new(codec), is_swelling: true, retired, budget: budget.clone(), table_memory })
    }

    /// Sets the words from `start` on, and gives where they end. `None` means that the table is shorter.
    pub fn load_words(&self, start: usize, words: &[u64]) -> Option<usize> {
        let own = self.table.words().get(start..start + words.len())?;
        own.iter().zip(words).for_each(|(own, &word)| own.store(word, Relaxed));
        Some(start + words.len())
    }
}
