//! Letting a successor take its independent steps before it is stored.
//!
//! It uses ample sets as the two-phase algorithm of Nalumasu and Gopalakrishnan (2002) does. A stored state is always
//! expanded in full. Each successor then *settles*: as long as some process is independent of the others, that process
//! moves, and only the state at the end is stored. This merges local steps too, whenever they are local in fact.
//!
//! Ample sets need a proviso, lest a process be put off for ever around a cycle. The usual ones ask whether a state has
//! been visited, which in a parallel search is a matter of timing. Here it is enough that settling stops somewhere,
//! since the state at which it stops is expanded in full.

use racewalk_model::duties::Duties;
use racewalk_model::ir::{LocationId, ProcTypeId};
use racewalk_model::lasso::Lasso;
use racewalk_model::space::{Allowance, Fault, Interruption, StateSpace};

use crate::order::{Cache, Independence};
use crate::space::{Reduced, Scratch};

/// The most steps that one successor takes while it settles, in all its branches.
const SETTLING_STEPS: usize = 512;
/// How many of those a step counts as, from a location that no trial has reached. It may be in a long private loop.
const UNTRIED_STEP: usize = 64;
/// A test that succeeds less often than once in this many times is not worth making.
const WORTHWHILE_ODDS: u64 = 64;
/// The most states that one successor may become, when an independent process has a choice.
const BRANCHES: usize = 16;
/// Settling is not checked for a cycle before it has gone this far.
const UNSUSPECTED_STEPS: usize = 8;

/// One thread's buffers.
pub struct Settling {
    pub single: racewalk_jit::Scratch,
    cache: Cache,
    /// The states that are still to settle, and how each has come about.
    open: Vec<u64>,
    origins: Vec<Origin>,
    current: Vec<u64>,
    processes: Vec<(ProcTypeId, LocationId)>,
    lasso: Lasso<Vec<u64>>,
    /// By type and location.
    experience: Vec<Vec<Experience>>,
    /// How many tests and steps there have been in this expansion.
    pub work: u64,
}

/// What has come of testing the processes at one location.
#[derive(Clone, Copy, Default)]
struct Experience {
    failures: u64,
    successes: u64,
    /// Settling has been cut off with a process that was about to move from here.
    ran_away: bool,
}

/// The steps that a successor has taken while it settles.
#[derive(Clone, Copy, Default)]
pub struct Origin {
    pub steps: usize,
    /// Who took the last.
    pub pid: usize,
    /// Who took any.
    pub movers: Duties,
}

/// What happens while a successor settles.
pub enum Event<'e> {
    /// It has come to this state.
    Passes(&'e Origin, &'e [u64]),
    /// A step from the state that it has passed last is wrong.
    Fails(Fault),
    /// It stays in that state.
    Stays(&'e Origin, &'e [u64]),
}

impl Reduced<'_> {
    pub(crate) fn settling(&self) -> Settling {
        Settling {
            single: self.compiled.scratch(),
            cache: Cache::default(),
            open: Vec::new(),
            origins: Vec::new(),
            current: Vec::new(),
            processes: Vec::new(),
            lasso: Lasso::default(),
            work: 0,
            experience: self.promising.iter().map(|locations| vec![Experience::default(); locations.len()]).collect(),
        }
    }

    /// Stops testing where that has only cost time in a trial search, which had this scratch space alone and followed
    /// this many transitions. Testing less is always sound. Only a `thorough` trial shows that a test seldom succeeds.
    /// It gives the number of tests that have failed.
    pub fn learn(&mut self, scratch: &Scratch, transitions: u64, thorough: bool) -> u64 {
        let experiences = || scratch.settling.experience.iter().flatten();
        for (promising, experience) in self.promising.iter_mut().flatten().zip(experiences()) {
            *promising &=
                !(experience.ran_away || thorough && experience.successes * WORTHWHILE_ODDS < experience.failures);
        }
        for (price, experience) in self.prices.iter_mut().flatten().zip(experiences()) {
            if thorough && experience.successes + experience.failures == 0 {
                *price = UNTRIED_STEP;
            }
        }
        if thorough && experiences().map(|experience| experience.successes).sum::<u64>() * WORTHWHILE_ODDS < transitions
        {
            self.independence = None;
        }
        experiences().map(|experience| experience.failures).sum()
    }

    #[inline(always)]
    pub(crate) fn settle(
        &self,
        settling: &mut Settling,
        successor: &[u64],
        allowance: &dyn Allowance,
        mut event: impl FnMut(Event),
    ) -> Result<(), Interruption> {
        let promising = |(id, location): (ProcTypeId, LocationId)| self.promising[id.index()][location];
        match &self.independence {
            Some(independence) if self.compiled.processes(successor).any(promising) => {
                self.settle_slowly(independence, settling, successor, allowance, event)
            }
            _ => {
                event(Event::Passes(&Origin::default(), successor));
                event(Event::Stays(&Origin::default(), successor));
                Ok(())
            }
        }
    }

    fn settle_slowly(
        &self,
        independence: &Independence,
        settling: &mut Settling,
        successor: &[u64],
        allowance: &dyn Allowance,
        mut event: impl FnMut(Event),
    ) -> Result<(), Interruption> {
        let Settling { single, cache, open, origins, current, processes, lasso, experience, work } = settling;
        let words = successor.len();
        open.clear();
        open.extend_from_slice(successor);
        origins.clear();
        origins.push(Origin::default());
        let (mut steps_left, mut branches) = (SETTLING_STEPS, 1);
        'open: while let Some(origin) = origins.pop() {
            let depth = origin.steps;
            current.clear();
            current.extend(open.drain(origins.len() * words..));
            event(Event::Passes(&origin, current));
            let in_cycle = depth > UNSUSPECTED_STEPS
                && lasso.closes((depth - UNSUSPECTED_STEPS) as u64, |mark| mark == current, || current.clone());
            cache.begin_state();
            processes.clear();
            processes.extend(self.compiled.processes(current));
            for (pid, &(id, location)) in processes.iter().enumerate().rev() {
                // Finished processes can pile up, and only the youngest can go.
                let waits_to_go = pid + 1 < processes.len() && self.exits[id.index()] == Some(location);
                if waits_to_go || !self.promising[id.index()][location] {
                    continue;
                }
                let experience = &mut experience[id.index()][location];
                *work += 1;
                if !independence.holds(&self.compiled, cache, current, processes, pid) {
                    experience.failures += 1;
                    continue;
                }
                *work += 1;
                let steps = self.compiled.expand_process(single, current, pid, allowance)?;
                steps.faults.iter().for_each(|&(_, fault)| event(Event::Fails(fault)));
                let count = steps.successors.len() / words;
                if count == 0 {
                    experience.failures += 1;
                    continue;
                }
                if branches + count - 1 > BRANCHES {
                    experience.ran_away = true;
                    continue;
                }
                if in_cycle || steps_left == 0 {
                    experience.ran_away = true;
                    break;
                }
                experience.successes += 1;
                (steps_left, branches) =
                    (steps_left.saturating_sub(self.prices[id.index()][location]), branches + count - 1);
                open.extend_from_slice(steps.successors);
                let movers = origin.movers | Duties::turn_of(pid);
                origins.resize(origins.len() + count, Origin { steps: depth + 1, pid, movers });
                continue 'open;
            }
            event(Event::Stays(&origin, current));
        }
        Ok(())
    }
}
