//! Looking for errors that lie too deep for a breadth-first search.
//!
//! A leak of processes or a counter that overflows can take thousands of steps, behind more states than any machine
//! holds. A depth-first search often walks straight there. So a search that has grown large lends a little of its
//! effort to a few of those, each with its own order of successors. They prove nothing if they find nothing, which is
//! why they may remember states by fingerprint. They run on one thread and count effort and not time, so what they find
//! does not depend on timing.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use hashbrown::{HashMap, HashSet};
use racewalk_model::space::{Fault, Interruption, StateSpace};
use racewalk_report::Reason;

use crate::{Monitor, Sought};

/// A probe gets one part in this many of the effort spent so far.
pub const PROBE_SHARE: u64 = 32;

/// The longest run that is followed. A longer trace would be of little use, and SPIN stops here too.
const DEPTH: usize = 10_000;
/// What a transition costs besides its vector's words, in the same unit.
const FIXED_EFFORT: u64 = 16;
/// What the set of fingerprints takes for each, at worst.
const FINGERPRINT_BYTES: usize = 32;

/// The effort of following this many transitions. One unit takes about two nanoseconds.
pub fn effort<S: StateSpace>(space: &S, transitions: u64) -> u64 {
    transitions * (FIXED_EFFORT + space.weight() as u64)
}

/// A run to an error, which need not be a shortest one.
pub struct DeepError<S> {
    /// The space whose vectors `run` holds.
    pub space: S,
    /// From the first state to the one that has the errors. Zeros at the end of a vector are left out.
    pub(crate) run: Vec<Vec<u64>>,
    /// The errors of that state that were sought.
    pub faults: Vec<Fault>,
}

impl<S> DeepError<S> {
    /// For each step, a test for the vector of the state that it leads to.
    pub fn steps(&self) -> impl ExactSizeIterator<Item = impl Fn(&[u64]) -> bool> {
        self.run[1..].iter().map(|state| move |vector: &[u64]| trimmed(vector) == state)
    }
}

/// Which successor a walk tries first.
#[derive(Clone, Copy)]
pub enum Order {
    Forward,
    Backward,
    Random(u64),
}

/// The walks that an effort is shared between, each with its share.
pub fn walks(effort: u64) -> [(Order, u64); 4] {
    [Order::Forward, Order::Backward, Order::Random(effort), Order::Random(effort + 1)].map(|order| (order, effort / 4))
}

/// Probes a copy of a space, so that the vectors of the original stay as short as they are.
pub fn probe<S: StateSpace + Clone>(
    space: &S,
    effort: u64,
    sought: Sought,
    monitor: &Monitor,
) -> Result<Option<DeepError<S>>, Reason> {
    for (order, effort) in walks(effort) {
        let mut walk = Walk::new(space.clone(), monitor);
        if let Some(run) = walk.descend(order, effort, sought)? {
            return walk.into_error(run, sought).map(Some);
        }
    }
    Ok(None)
}

/// Follows single edges. Its vectors are [`trimmed`].
pub struct Walk<'a, S: StateSpace> {
    pub space: S,
    pub scratch: S::Scratch,
    monitor: &'a Monitor<'a>,
}

pub struct Neighbours {
    pub successors: Vec<Vec<u64>>,
    faults: Vec<Fault>,
    extra_work: u64,
}

impl<'a, S: StateSpace> Walk<'a, S> {
    pub fn new(space: S, monitor: &'a Monitor<'a>) -> Self {
        Self { scratch: space.scratch(), space, monitor }
    }

    /// Takes what [`descend`](Self::descend) has given.
    pub fn into_error(mut self, run: Vec<Vec<u64>>, sought: Sought) -> Result<DeepError<S>, Reason> {
        let run = self.shorten(run)?;
        let faults = self.expand(&run[run.len() - 1])?.faults.into_iter().filter(|&fault| sought(fault)).collect();
        Ok(DeepError { space: self.space, run, faults })
    }

    /// Gives the path to the first state with an error that is sought, if it meets one in time.
    ///
    /// Only the path is stored. A state is expanded again on the way back, and its next successor is the first that
    /// has not been seen.
    pub fn descend(
        &mut self,
        order: Order,
        mut effort_left: u64,
        sought: Sought,
    ) -> Result<Option<Vec<Vec<u64>>>, Reason> {
        let mut path = vec![trimmed(&self.space.initial()).to_vec()];
        let mut seen: HashSet<u64> = HashSet::from([fingerprint(&path[0])]);
        let mut memory = self.monitor.budget.charge(size_of_val(path[0].as_slice()));
        let mut is_new = true;
        while let Some(state) = path.last().filter(|_| effort_left > 0 && !self.monitor.budget.exceeded()) {
            let Neighbours { mut successors, faults, extra_work, .. } = self.expand(state)?;
            if std::mem::take(&mut is_new) {
                self.space.confirm(&mut self.scratch);
            }
            if faults.into_iter().any(sought) {
                return Ok(Some(path));
            }
            // One state at a time and with allocations, a transition costs several times what it does in a batch.
            effort_left =
                effort_left.saturating_sub(effort(&self.space, 2 * (successors.len() as u64 + 1) + extra_work));
            match order {
                Order::Forward => {}
                Order::Backward => successors.reverse(),
                Order::Random(seed) => {
                    let first = fingerprint(&[seed, seen.len() as u64]) as usize % successors.len().max(1);
                    successors.rotate_left(first);
                }
            }
            match successors.into_iter().find(|next| path.len() <= DEPTH && seen.insert(fingerprint(next))) {
                Some(next) => {
                    memory.add(size_of_val(next.as_slice()) + FINGERPRINT_BYTES);
                    path.push(next);
                    is_new = true;
                }
                None => memory.release(path.pop().map_or(0, |state| size_of_val(state.as_slice()))),
            }
        }
        Ok(None)
    }

    /// Leaves out the detours: from each state it goes on to the successor that is furthest along the run.
    fn shorten(&mut self, run: Vec<Vec<u64>>) -> Result<Vec<Vec<u64>>, Reason> {
        let positions: HashMap<&Vec<u64>, usize> = run.iter().zip(0..).collect();
        let (mut at, mut shorter) = (0, vec![run[0].clone()]);
        while at + 1 < run.len() {
            let successors = self.expand(&run[at])?.successors;
            at = successors.iter().filter_map(|next| positions.get(next).copied()).fold(at + 1, usize::max);
            shorter.push(run[at].clone());
        }
        Ok(shorter)
    }

    pub fn expand(&mut self, state: &[u64]) -> Result<Neighbours, Reason> {
        self.monitor.poll()?;
        loop {
            let mut vector = state.to_vec();
            vector.resize(self.space.words(), 0);
            match self.space.expand(&mut self.scratch, &vector, 1, self.monitor, || {}) {
                Ok(expansion) => {
                    let successors = expansion.successors.chunks(vector.len()).map(|next| trimmed(next).to_vec());
                    let faults = expansion.faults.iter().map(|&(_, fault)| fault).collect();
                    return Ok(Neighbours {
                        successors: successors.collect(),
                        faults,
                        extra_work: expansion.extra_work,
                    });
                }
                Err(Interruption::Outgrown) => self.space.widen(&mut self.scratch),
                Err(Interruption::Refused) => return Err(self.monitor.refusal()),
            }
        }
    }
}

/// The form of a vector that stays the same when vectors get longer.
pub fn trimmed(vector: &[u64]) -> &[u64] {
    &vector[..vector.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1)]
}

fn fingerprint(words: &[u64]) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(words)
}
