//! Steps that give a part of the vector a value which the walk has not met there.

use super::bits::{BitStore, mix};
use super::moves::{Change, changed_bytes, flipped_in};
use super::order::Dice;

/// What a walk counts as news.
#[derive(Clone, Copy)]
pub struct Interest {
    seed: u64,
    /// It watches one place in this many, since a variable that is always new drowns the others.
    one_in: u64,
    /// The bits of a value, which starts at a byte that has changed.
    mask: u32,
    trend: Trend,
}

/// Which new values count. Noise soon runs out of records, and a counter does not.
#[derive(Clone, Copy, PartialEq)]
enum Trend {
    Highest,
    Lowest,
    Any,
}

impl Interest {
    pub fn draw(dice: &mut Dice) -> Self {
        use Trend::{Any, Highest, Lowest};
        Self {
            seed: dice.roll(),
            one_in: dice.pick(&[1, 1, 1, 2, 4, 16]),
            mask: dice.pick(&[0xff, 0xffff, 0xffff, 0xffff, u32::MAX]),
            trend: dice.pick(&[Highest, Highest, Highest, Lowest, Any]),
        }
    }

    /// The watched places that a step moves with the trend, and their values after it. For the lowest, the values are
    /// inverted.
    #[inline(always)]
    fn values(self, from: &[u64], step: &[Change]) -> impl Iterator<Item = (usize, u32)> {
        let inversion = if self.trend == Trend::Lowest { u32::MAX } else { 0 };
        let places = changed_bytes(from, step).map(|change| change.at);
        places.filter(move |&at| mix(self.seed ^ at as u64) & (self.one_in - 1) == 0).filter_map(move |at| {
            let window = |word: &dyn Fn(usize) -> u64| {
                ((u128::from(word(at / 8)) | u128::from(word(at / 8 + 1)) << 64) >> (at % 8 * 8)) as u32
            };
            let before = window(&|word| from.get(word).copied().unwrap_or(0)) ^ inversion;
            let after = before ^ window(&|word| flipped_in(step, word));
            let (before, after) = (before & self.mask, after & self.mask);
            (after > before || self.trend == Trend::Any).then_some((at, after))
        })
    }
}

/// The values of interest that a walk has met.
pub struct Novelty {
    interest: Interest,
    met: Met,
}

enum Met {
    /// The highest, by place.
    Records(Vec<u32>),
    All(BitStore),
}

impl Novelty {
    pub fn new(interest: Interest, bytes: usize) -> Self {
        let met = match interest.trend {
            Trend::Any => Met::All(BitStore::new(bytes, interest.seed)),
            Trend::Highest | Trend::Lowest => Met::Records(Vec::new()),
        };
        Self { interest, met }
    }

    #[inline(always)]
    pub fn is_news(&self, from: &[u64], step: &[Change]) -> bool {
        self.interest.values(from, step).any(|(at, value)| match &self.met {
            Met::Records(records) => records.get(at).is_none_or(|&record| value > record),
            Met::All(store) => !store.contains(hash(at, value)),
        })
    }

    /// Remembers a step that is taken.
    #[inline(always)]
    pub fn note(&mut self, from: &[u64], step: &[Change]) {
        for (at, value) in self.interest.values(from, step) {
            match &mut self.met {
                Met::Records(records) => {
                    records.resize(records.len().max(at + 1), 0);
                    records[at] = records[at].max(value);
                }
                Met::All(store) => _ = store.insert(hash(at, value)),
            }
        }
    }
}

fn hash(at: usize, value: u32) -> u64 {
    mix((at as u64) << 32 | u64::from(value))
}
