//! A stack of levels, kept for finding traces.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::codec::Codec;
use crate::{Budget, Charge};

/// A volume takes no further level once it has this many words, so that it can be given up in useful pieces.
const VOLUME_WORDS: usize = 1 << 14;

/// Consecutive levels of a search, of which the oldest may have been given up.
///
/// Small levels share their allocations, since some searches have millions.
pub struct History {
    volumes: VecDeque<Volume>,
    /// The number of the level that would be pushed next.
    end: u64,
    bytes: usize,
    budget: Budget,
}

struct Volume {
    codec: Arc<Codec>,
    words: Vec<u64>,
    /// Where each level starts in `words`.
    starts: Vec<usize>,
    memory: Charge,
}

/// The words of one level, and the codec of the keys among them.
#[derive(Clone, Copy)]
pub(crate) struct Level<'a> {
    pub codec: &'a Arc<Codec>,
    pub words: &'a [u64],
}

impl History {
    /// No levels.
    pub fn new(budget: &Budget) -> Self {
        Self { volumes: VecDeque::new(), end: 0, bytes: 0, budget: budget.clone() }
    }

    /// How many levels have been pushed and not popped, those given up included.
    pub(crate) fn end(&self) -> u64 {
        self.end
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    /// Pushes a level of this many words, which `fill` appends.
    pub(crate) fn push<R>(&mut self, codec: &Arc<Codec>, words: usize, fill: impl FnOnce(&mut Vec<u64>) -> R) -> R {
        let has_room =
            |volume: &Volume| codec.reads_keys_of(&volume.codec) && volume.words.len() + words <= VOLUME_WORDS;
        if !self.volumes.back().is_some_and(has_room) {
            let (codec, memory) = (codec.clone(), self.budget.charge(codec.bytes()));
            self.bytes += memory.bytes();
            self.volumes.push_back(Volume { codec, words: Vec::with_capacity(words), starts: Vec::new(), memory });
        }
        let volume = self.volumes.back_mut().expect("there is one now");
        // A search can widen its codec at every level, and the widest reads the keys of the others.
        if codec.extends(&volume.codec) {
            volume.codec = codec.clone();
        }
        volume.starts.push(volume.words.len());

        volume.memory.add(8 * (words + 1));
        self.bytes += 8 * (words + 1);
        self.end += 1;
        fill(&mut volume.words)
    }

    /// Counts a level that is not kept. Those before it are then of no use.
    pub(crate) fn skip(&mut self) {
        while self.shed() {}
        self.end += 1;
    }

    /// The levels that it still has, newest first.
    pub(crate) fn newest_first(&self) -> impl Iterator<Item = Level<'_>> {
        self.volumes.iter().rev().flat_map(|volume| {
            let mut end = volume.words.len();
            volume.starts.iter().rev().map(move |&start| Level {
                codec: &volume.codec,
                words: &volume.words[start..std::mem::replace(&mut end, start)],
            })
        })
    }

    /// Removes the newest level.
    pub(crate) fn pop(&mut self) {
        self.end -= 1;
        let Some(volume) = self.volumes.back_mut() else { return };
        let start = volume.starts.pop().expect("no volume is empty");
        volume.words.truncate(start);
        if volume.starts.is_empty() {
            self.bytes -= volume.memory.bytes();
            self.volumes.pop_back();
        }
    }

    /// Gives up some of the oldest levels, and tells whether there were any.
    pub(crate) fn shed(&mut self) -> bool {
        self.volumes.pop_front().inspect(|volume| self.bytes -= volume.memory.bytes()).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_share_the_widest_codec_in_whatever_order_they_come() {
        let narrow = Arc::new(Codec::new(&[0]).widened(&[1]));
        let wide = Arc::new(narrow.widened(&[3, 1]));
        for order in [[&narrow, &wide], [&wide, &narrow]] {
            let mut history = History::new(&Budget::new(u64::MAX));
            order.into_iter().for_each(|codec| history.push(codec, 1, |words| words.extend(codec.key(&[1]).unwrap())));
            assert_eq!(history.volumes.len(), 1);
            assert!(
                history
                    .newest_first()
                    .all(|level| level.codec.fits(&[2, 1]) && level.codec.key(&[1]).unwrap() == level.words)
            );
        }
    }
}
