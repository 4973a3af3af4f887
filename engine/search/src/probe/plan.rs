//! How one walk differs from the next.

use racewalk_model::space::StateSpace;

use super::bits::mix;
use super::order::{Dice, Interest, Order};

/// Where SPIN's search turns back. Errors that it meets early are met by a walk in its order and to this depth.
const SPIN_DEPTH: usize = 10_000;
const DEPTHS: [usize; 8] = [1 << 6, 1 << 9, 1 << 11, 1 << 13, 1 << 14, 1 << 15, 1 << 17, usize::MAX];
/// The least that a state of a walk costs, in transitions, and the most bytes that the store and the stack need for it.
const STATE_TRANSITIONS: u64 = 4;
const STORE_BYTES_EACH: u64 = 8;
const STACK_BYTES_EACH: u64 = 256;
/// The store of values is this many times smaller than that of states.
const VALUES_SHARE: usize = 4;
const FEWEST_BYTES: u64 = 4096;

/// All that decides a walk. The same plan gives the same walk, also in a space that the first has widened.
#[derive(Clone, Copy)]
pub struct Plan {
    pub(super) dice: Dice,
    pub(super) gait: Gait,
    pub(super) order: Order,
    /// Steps that bring such news go before all others.
    pub(super) interest: Option<Interest>,
    pub(super) effort: u64,
    /// Where the walk turns back.
    pub(super) depth: usize,
    /// Longer runs are of no concern.
    pub(super) horizon: usize,
    pub(super) store_bytes: usize,
    pub(super) stack_bytes: usize,
}

#[derive(Clone, Copy)]
pub enum Gait {
    /// A depth-first search.
    Dive,
    /// Sallies from the latest state that brought news: so many from each, of up to 2^`reach` steps.
    Climb { sallies: u32, reach: u32 },
}

impl Plan {
    /// The plan of this number in the series that a seed stands for. The first few are the same kinds in every series.
    pub(super) fn new<S: StateSpace>(space: &S, seed: u64, number: u64, effort: u64, most_bytes: u64) -> Self {
        let mut dice = Dice(mix(mix(seed) ^ number));
        let (order, interest) = (Order::draw(&mut dice), Some(Interest::draw(&mut dice)));
        let (gait, order, interest, depth) = match (number, dice.roll() % 8) {
            (0, _) => (Gait::Dive, Order::Random, None, usize::MAX),
            (1, _) => (Gait::Dive, Order::Forward, None, SPIN_DEPTH),
            (2, _) => (Gait::Dive, Order::Backward, None, SPIN_DEPTH),
            (3, _) => (Gait::Dive, Order::Forward, None, usize::MAX),
            (4, _) => (Gait::Dive, Order::Backward, None, usize::MAX),
            (_, 0..3) => (Gait::Dive, order, None, dice.pick(&DEPTHS)),
            (_, 3..5) => (Gait::Dive, order, interest, dice.pick(&DEPTHS)),
            _ => {
                let gait = Gait::Climb { sallies: dice.pick(&[32, 128, 1024]), reach: dice.pick(&[4, 6, 9]) };
                (gait, order, interest, usize::MAX)
            }
        };
        let states = effort / super::effort(space, STATE_TRANSITIONS);
        let bytes = |each: u64, most: u64| (states * each).min(most).max(FEWEST_BYTES) as usize;
        Self {
            dice,
            gait,
            order,
            interest,
            effort,
            // A run to an error is kept as whole vectors.
            depth: depth.min(most_bytes as usize / (size_of::<Vec<u64>>() + 8 * space.weight())),
            horizon: usize::MAX,
            store_bytes: bytes(STORE_BYTES_EACH, most_bytes / 5 * 2),
            stack_bytes: bytes(STACK_BYTES_EACH, most_bytes / 2),
        }
    }

    pub(super) fn no_deeper_than(self, depth: usize) -> Self {
        Self { depth: self.depth.min(depth), ..self }
    }

    /// The same walk, for as long as it takes.
    pub fn tireless(self) -> Self {
        Self { effort: u64::MAX, ..self }
    }

    pub(super) fn values_bytes(&self) -> usize {
        self.store_bytes / VALUES_SHARE
    }

    /// The most memory that the walk takes.
    pub(super) fn bytes(&self) -> usize {
        self.store_bytes + self.values_bytes() + self.stack_bytes
    }
}
