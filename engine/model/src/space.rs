//! The interface between a compiled model and a search.

use racewalk_report::ErrorKind;
use serde::{Deserialize, Serialize};

use crate::duties::Duties;
use crate::ir::SiteId;

/// An error, by kind and place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Fault {
    /// The state itself is wrong: nothing can move, and some process may not stop.
    InvalidEnd,
    /// A step from the state goes wrong at this statement.
    At(ErrorKind, SiteId),
    /// The watcher goes wrong in the state, at this statement.
    Watcher(ErrorKind, SiteId),
    /// The state is on a cycle that the watcher accepts. Only a search can tell.
    Cycle,
}

impl Fault {
    /// The kind of error.
    pub fn kind(self) -> ErrorKind {
        match self {
            Self::InvalidEnd => ErrorKind::InvalidEndState,
            Self::At(kind, _) | Self::Watcher(kind, _) => kind,
            Self::Cycle => ErrorKind::AcceptanceCycle,
        }
    }

    /// The statement to blame, if the fault names one.
    pub fn site(self) -> Option<SiteId> {
        match self {
            Self::At(_, site) | Self::Watcher(_, site) => Some(site),
            Self::InvalidEnd | Self::Cycle => None,
        }
    }

    /// Whether it takes a step from the state that has it.
    pub fn takes_step(self) -> bool {
        matches!(self, Self::At(..))
    }

    /// The same error, made by the watcher.
    pub fn of_watcher(self) -> Self {
        self.site().map_or(self, |site| Self::Watcher(self.kind(), site))
    }

    /// Whether it says that the watcher's property is broken.
    pub fn is_violation(self) -> bool {
        matches!(self, Self::Watcher(ErrorKind::Assertion, _))
    }
}

/// Gives the number of processes in a state.
pub type Census = fn(&[u64]) -> usize;

/// A graph whose states are vectors of words. Equal states have equal vectors.
///
/// Vectors may get longer during a search. A vector then stands for the same state with zeros added at its end.
pub trait StateSpace: Send + Sync {
    /// What one thread needs in order to expand states.
    type Scratch: Send;

    /// The length of a vector. At least 1.
    fn words(&self) -> usize;

    /// About the same as [`words`](Self::words), but independent of the order in which the space was widened.
    fn weight(&self) -> usize {
        self.words()
    }

    /// The first state.
    fn initial(&self) -> Vec<u64>;

    /// Makes the scratch space of one thread.
    fn scratch(&self) -> Self::Scratch;

    /// Expands the first of `states`, and then more of them until it has `wanted` successors.
    ///
    /// The vectors must have come from this space. `meanwhile` is called before each state: it lets a search spread
    /// its requests to memory over the time that expanding takes.
    fn expand<'a>(
        &self,
        scratch: &'a mut Self::Scratch,
        states: &[u64],
        wanted: usize,
        allowance: &dyn Allowance,
        meanwhile: impl FnMut(),
    ) -> Result<Expansion<'a>, Interruption>;

    /// Makes room for what `scratch` met when it gave [`Interruption::Outgrown`], if it did.
    fn widen(&mut self, scratch: &mut Self::Scratch);

    /// Says that the latest expansion counts. A search may expand a state several times, but confirms it once.
    #[inline(always)]
    fn confirm(&self, _scratch: &mut Self::Scratch) {}

    /// If the number of processes can rise until that is an error, the way to read it from a vector.
    fn census(&self) -> Option<Census> {
        None
    }

    /// All that decides what its vectors mean. A saved search goes on only in a space with the same.
    fn blueprint(&self) -> String {
        format!("{:?}", self.initial())
    }

    /// How it has been widened, and what a search has left in these scratch spaces.
    fn memento(&self, _scratches: &[&Self::Scratch]) -> Vec<u32> {
        vec![self.words() as u32]
    }

    /// Takes a [`memento`](Self::memento) back, and tells whether its vectors are now what they were then.
    fn restore(&mut self, _scratch: &mut Self::Scratch, memento: &[u32]) -> bool {
        memento == [self.words() as u32]
    }

    /// Its edges by mover, if they can be told apart and nothing needs confirming.
    fn movers(&self) -> Option<&dyn Movers<Self::Scratch>> {
        None
    }
}

/// The edges of a space, divided among movers that each look at a small part of a state. A search can then remember
/// what a mover does, and need not ask again.
///
/// If any mover has a successor in a state, the state's successors and faults are those of all movers together.
///
/// A *mask* is as long as a vector. If it has a bit of a byte, it has all the higher ones of that byte.
pub trait Movers<Scratch> {
    /// How many there are. It changes only when the space is widened.
    fn count(&self) -> usize;

    /// A mask of a few bits that are likely to decide what the rest of a mover's [`Reach`] is.
    fn standpoint(&self, mover: usize) -> Vec<u64>;

    /// What a mover's edges from a state have to do with.
    fn reach(&self, state: &[u64], mover: usize) -> Reach;

    /// Those edges.
    fn expand_mover<'a>(
        &self,
        scratch: &'a mut Scratch,
        state: &[u64],
        mover: usize,
        allowance: &dyn Allowance,
    ) -> Result<Expansion<'a>, Interruption>;
}

/// Two masks, about one mover in one state.
pub struct Reach {
    /// Its edges change only these bits, and do so in the same way in every state that agrees on them.
    pub touched: Vec<u64>,
    /// The part of `touched` that decides both masks.
    pub deciding: Vec<u64>,
}

/// A state space that includes a watcher which [follows](crate::ir::Following) its runs.
pub trait Followed: StateSpace {
    /// The zone that the watcher is in, if any.
    fn zone(&self, vector: &[u64]) -> Option<Zone>;

    /// Puts the watcher at its first location, so that only the model's own state is left to compare.
    fn reset_watcher(&self, vector: &mut [u64]);
}

/// What a state means for cycles.
#[derive(Clone, Copy, Debug)]
pub struct Zone {
    /// A cycle counts only if this is the same in all its states.
    pub id: u32,
    /// It also needs one state for which this is true.
    pub accepting: bool,
}

/// What the search lets one expansion use. Most never ask, but one step can be arbitrarily long or wide.
pub trait Allowance {
    /// Whether to give up.
    fn should_stop(&self) -> bool;

    /// Asks for more memory, for as long as the scratch space lives.
    fn reserve(&self, bytes: usize) -> bool;
}

/// Allows everything.
#[derive(Debug)]
pub struct Unlimited;

impl Allowance for Unlimited {
    fn should_stop(&self) -> bool {
        false
    }

    fn reserve(&self, _bytes: usize) -> bool {
        true
    }
}

/// Why states were not expanded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interruption {
    /// A successor does not fit a vector. Call [`StateSpace::widen`] and try again.
    Outgrown,
    /// The [`Allowance`] said no.
    Refused,
}

/// The successors of some states.
#[derive(Clone, Copy, Debug)]
pub struct Expansion<'a> {
    /// One vector for each edge, so the same state can be there twice.
    pub successors: &'a [u64],
    /// For each state that was expanded, how many words of `successors` it and the states before it fill.
    pub ends: &'a [usize],
    /// Errors, each with the position of the state that has it. They may repeat.
    pub faults: &'a [(usize, Fault)],
    /// If only fair cycles count, the processes that each edge neglects. Otherwise it is empty.
    pub neglected: &'a [Duties],
    /// The work that it took besides writing `successors`, as a number of successors. It follows from the states alone.
    pub extra_work: u64,
}
