//! Which successor a walk likes best.
//!
//! A random choice in each state seldom does one thing a thousand times, or leaves one thing undone for as long, and
//! deep errors need just that. So most walks have lasting tastes. The search knows no statements or variables, but the
//! bytes that a step changes tell much the same.

use super::bits::mix;
use super::moves::{Change, changed_bytes};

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

/// A walk that is confined to the steps of the highest rank, such as those of one process. That often leaves so few
/// states that it can take its wrong choices back, where other walks wander off among the steps of other processes.
#[derive(Clone, Copy)]
pub struct Focus {
    ranking: Ranking,
    /// Steps of this rank are taken even if there are higher ones.
    enough: u32,
    /// The first steps are free, to set the scene.
    pub from_depth: usize,
}

impl Focus {
    pub fn draw(dice: &mut Dice) -> Self {
        let blend = dice.pick(&[Blend::Highest, Blend::Highest, Blend::Highest, Blend::Lowest]);
        Self {
            ranking: Ranking { seed: dice.roll(), detail: Detail::Place, blend, chance_bits: 0 },
            enough: dice.pick(&[u32::MAX, u32::MAX, 7 << 29, 3 << 30, 1 << 31]),
            from_depth: dice.pick(&[0, 32, 256]),
        }
    }

    /// Only the steps with the highest of these are taken.
    #[inline(always)]
    pub fn rank(self, from: &[u64], step: &[Change]) -> u32 {
        if step.is_empty() { 0 } else { self.ranking.of(from, step).min(self.enough) }
    }
}
