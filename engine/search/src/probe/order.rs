//! Which successor a walk likes best.
//!
//! A random choice in each state seldom does one thing a thousand times, or leaves one thing undone for as long, and
//! deep errors need just that. So most walks have lasting tastes. The search knows no statements or variables, but the
//! bytes that a step changes tell much the same.

use super::bits::{BitStore, mix};
use super::moves::{ByteChange, Change, changed_bytes};

/// A seeded stream of random numbers.
#[derive(Clone, Copy)]
pub struct Dice(pub u64);

impl Dice {
    #[inline(always)]
    pub fn roll(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        mix(self.0)
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.roll() as usize % choices.len()]
    }
}

#[derive(Clone, Copy)]
pub enum Order {
    Forward,
    Backward,
    /// Anew in each state.
    Random,
    Ranked(Ranking),
}

/// A random ranking of the kinds of step.
#[derive(Clone, Copy)]
pub struct Ranking {
    seed: u64,
    detail: Detail,
    blend: Blend,
    /// Chance adds a number of this many bits to a rank, which has 32.
    chance_bits: u32,
}

/// What tells the kinds of change to a byte apart.
#[derive(Clone, Copy)]
enum Detail {
    /// Nothing: this ranks processes and variables.
    Place,
    /// Whether it goes up or down.
    Direction,
    /// Both its values: for a location, this ranks statements.
    Values,
}

/// How a step's rank follows from those of its bytes.
#[derive(Clone, Copy)]
enum Blend {
    /// Some changes are sought.
    Highest,
    /// Some are shunned.
    Lowest,
    /// Each combination has a rank of its own.
    Jointly,
}

impl Order {
    /// Mostly a ranking, and never a fixed order.
    pub fn draw(dice: &mut Dice) -> Self {
        let ranked = Self::Ranked(Ranking {
            seed: dice.roll(),
            detail: dice.pick(&[Detail::Place, Detail::Direction, Detail::Values]),
            blend: dice.pick(&[Blend::Highest, Blend::Lowest, Blend::Jointly]),
            chance_bits: dice.pick(&[8, 8, 30, 32]),
        });
        dice.pick(&[Self::Random, ranked, ranked, ranked])
    }

    /// A number below 2^34 for the step at this index among those from a state. The highest goes first.
    #[inline(always)]
    pub fn score(self, index: usize, from: &[u64], step: &[Change], dice: &mut Dice) -> u64 {
        match self {
            Self::Forward => u64::from(!(index as u32)),
            Self::Backward => index as u64,
            Self::Random => dice.roll() >> 32,
            Self::Ranked(ranking) => u64::from(ranking.of(from, step)) + (dice.roll() >> (64 - ranking.chance_bits)),
        }
    }
}

impl Ranking {
    #[inline(always)]
    fn of(self, from: &[u64], step: &[Change]) -> u32 {
        let ranks = changed_bytes(from, step).map(|change| {
            let detail = match self.detail {
                Detail::Place => 0,
                Detail::Direction => u64::from(change.difference() > 0),
                Detail::Values => u64::from(change.before) << 8 | u64::from(change.after),
            };
            mix(self.seed ^ ((change.at as u64) << 16 | detail)) as u32
        });
        match self.blend {
            Blend::Highest => ranks.fold(0, u32::max),
            Blend::Lowest => ranks.fold(u32::MAX, u32::min),
            Blend::Jointly => ranks.fold(0, u32::wrapping_add),
        }
    }
}

/// What a walk counts as news: a value at a place in the vector.
#[derive(Clone, Copy)]
pub struct Interest {
    seed: u64,
    /// It watches one place in this many, since a variable that is always new drowns the others.
    one_in: u64,
    /// The bits of a value, which starts at a byte that has changed.
    mask: u32,
    /// Only a value above or below all earlier ones counts. Noise soon runs out of those, and a counter does not.
    records_only: bool,
}

impl Interest {
    pub fn draw(dice: &mut Dice) -> Self {
        Self {
            seed: dice.roll(),
            one_in: dice.pick(&[1, 1, 2, 4, 8, 32]),
            mask: dice.pick(&[0xff, 0xffff, 0xffff, u32::MAX]),
            records_only: dice.pick(&[true, true, false]),
        }
    }

    /// The watched places that a step changes, with their values after it.
    #[inline(always)]
    fn values(self, from: &[u64], step: &[Change], to: &[u64]) -> impl Iterator<Item = (usize, u32)> {
        let is_watched = move |change: &ByteChange| mix(self.seed ^ change.at as u64) & (self.one_in - 1) == 0;
        changed_bytes(from, step).filter(is_watched).map(move |ByteChange { at, .. }| {
            let words = u128::from(to[at / 8]) | u128::from(to.get(at / 8 + 1).copied().unwrap_or(0)) << 64;
            (at, (words >> (at % 8 * 8)) as u32 & self.mask)
        })
    }
}

/// The values of interest that a walk has met.
pub struct Novelty {
    interest: Interest,
    met: Met,
}

enum Met {
    /// By place, the lowest and the highest.
    Records(Vec<(u32, u32)>),
    All(BitStore),
}

const NO_RECORDS: (u32, u32) = (u32::MAX, 0);

impl Novelty {
    pub fn new(interest: Interest, bytes: usize) -> Self {
        let met = if interest.records_only {
            Met::Records(Vec::new())
        } else {
            Met::All(BitStore::new(bytes, interest.seed))
        };
        Self { interest, met }
    }

    #[inline(always)]
    pub fn is_news(&self, from: &[u64], step: &[Change], to: &[u64]) -> bool {
        self.interest.values(from, step, to).any(|(at, value)| match &self.met {
            Met::Records(records) => records.get(at).is_none_or(|&(low, high)| value < low || value > high),
            Met::All(store) => !store.contains(hash(at, value)),
        })
    }

    /// Remembers a step that has led to a vector.
    #[inline(always)]
    pub fn note(&mut self, step: &[Change], to: &[u64]) {
        // Only the places count here, and a step changes the same ones in both directions.
        for (at, value) in self.interest.values(to, step, to) {
            match &mut self.met {
                Met::Records(records) => {
                    records.resize(records.len().max(at + 1), NO_RECORDS);
                    records[at] = (records[at].0.min(value), records[at].1.max(value));
                }
                Met::All(store) => _ = store.insert(hash(at, value)),
            }
        }
    }
}

fn hash(at: usize, value: u32) -> u64 {
    mix((at as u64) << 32 | u64::from(value))
}
