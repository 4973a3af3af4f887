//! How one walk differs from the next.

use racewalk_model::space::{Census, StateSpace};

use super::bits::mix;
use super::novelty::Interest;
use super::order::{Dice, Focus, Order};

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
    pub(super) focus: Option<Focus>,
    /// Steps that raise this go before all others, and those that lower it are not taken.
    pub(super) census: Option<Census>,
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
    /// A depth-first search. That spends nearly all its time at the far end of its path, so a restless one jumps back
    /// to a random depth now and then.
    Dive { is_restless: bool },
    /// Sallies from the latest state that brought news, and at most so many from each.
    Climb { sallies: u32 },
}

impl Plan {
    /// The plan of this number in the series that a seed stands for. Some early ones are plain in every series.
    pub(super) fn new<S: StateSpace>(space: &S, seed: u64, number: u64, effort: u64, most_bytes: u64) -> Self {
        let mut dice = Dice(mix(mix(seed) ^ number));
        let (order, interest) = (Order::draw(&mut dice), Some(Interest::draw(&mut dice)));
        let (steady, any_dive) =
            (Gait::Dive { is_restless: false }, Gait::Dive { is_restless: dice.pick(&[false, true]) });
        let (gait, order, interest, focus, depth) = match (number, dice.roll() % 8) {
            (0, _) => (steady, Order::Random, None, None, usize::MAX),
            (2, _) => (steady, Order::Forward, None, None, SPIN_DEPTH),
            (3, _) => (steady, Order::Backward, None, None, SPIN_DEPTH),
            (6, _) => (steady, Order::Forward, None, None, usize::MAX),
            (7, _) => (steady, Order::Backward, None, None, usize::MAX),
            (_, 0..2) => (any_dive, order, None, None, dice.pick(&DEPTHS)),
            (_, 2) => (any_dive, order, interest, None, dice.pick(&DEPTHS)),
            (_, 3..6) => (steady, Order::Random, None, Some(Focus::draw(&mut dice)), usize::MAX),
            _ => (Gait::Climb { sallies: dice.pick(&[128, 512, 2048]) }, order, interest, None, usize::MAX),
        };
        let states = effort / super::effort(space, STATE_TRANSITIONS);
        let bytes = |each: u64, most: u64| (states * each).min(most).max(FEWEST_BYTES) as usize;
        Self {
            dice,
            gait,
            order,
            interest,
            focus,
            census: None,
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
