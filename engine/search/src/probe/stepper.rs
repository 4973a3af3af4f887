//! Expanding one state at a time.

use std::cell::RefCell;

use racewalk_model::space::{Allowance, Expansion, Interruption, StateSpace};
use racewalk_report::Reason;

use crate::{Charge, Monitor};

/// What the lack of a batch adds to the cost of expanding a state, as a number of transitions.
const LONE_STATE_TRANSITIONS: u64 = 3;

/// A space of its own, which it widens when it must.
pub struct Stepper<'a, S: StateSpace> {
    pub space: S,
    pub scratch: S::Scratch,
    pub has_widened: bool,
    /// The [effort](super::effort) of all expansions so far.
    pub spent: u64,
    allowance: OwnAllowance<'a>,
}

/// A monitor keeps what it has granted for as long as it lives, and outlives thousands of steppers.
struct OwnAllowance<'a> {
    monitor: &'a Monitor<'a>,
    granted: RefCell<Charge>,
}

impl Allowance for OwnAllowance<'_> {
    fn should_stop(&self) -> bool {
        self.monitor.should_stop()
    }

    fn reserve(&self, bytes: usize) -> bool {
        (bytes as u64 <= self.monitor.budget.room()).then(|| self.granted.borrow_mut().add(bytes)).is_some()
    }
}

impl<'a, S: StateSpace> Stepper<'a, S> {
    pub fn new(space: S, monitor: &'a Monitor<'a>) -> Self {
        let allowance = OwnAllowance { monitor, granted: RefCell::new(monitor.budget.charge(0)) };
        Self { scratch: space.scratch(), space, has_widened: false, spent: 0, allowance }
    }

    pub fn monitor(&self) -> &'a Monitor<'a> {
        self.allowance.monitor
    }

    /// Gives the state the length of its successors. Then `read` gets it, with its expansion.
    #[inline(always)]
    pub fn expand<R>(&mut self, state: &mut Vec<u64>, read: impl FnOnce(&[u64], Expansion) -> R) -> Result<R, Reason> {
        loop {
            state.resize(self.space.words(), 0);
            match self.space.expand(&mut self.scratch, state, 1, &self.allowance, || {}) {
                Ok(expansion) => {
                    let transitions = (expansion.successors.len() / state.len()) as u64;
                    self.spent +=
                        super::effort(&self.space, LONE_STATE_TRANSITIONS + transitions + expansion.extra_work);
                    return Ok(read(state, expansion));
                }
                Err(Interruption::Outgrown) => {
                    self.space.widen(&mut self.scratch);
                    self.has_widened = true;
                }
                Err(Interruption::Refused) => return Err(self.monitor().refusal()),
            }
        }
    }

    /// They are [`trimmed`], and the state may be.
    pub fn successors(&mut self, state: &[u64]) -> Result<Vec<Vec<u64>>, Reason> {
        self.monitor().poll()?;
        self.expand(&mut state.to_vec(), |state, expansion| {
            expansion.successors.chunks(state.len()).map(|next| trimmed(next).to_vec()).collect()
        })
    }
}

/// The form of a vector that stays the same when vectors get longer.
pub fn trimmed(vector: &[u64]) -> &[u64] {
    &vector[..vector.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1)]
}
