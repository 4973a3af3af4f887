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
use racewalk_model::space::{Allowance, Fault, Interruption, Movers, StateSpace};

use crate::order::{Cache, Scene};
use crate::space::Reduced;
use crate::trial::{Diary, Outcome};

/// The most steps that one successor takes while it settles, in all its branches.
const SETTLING_STEPS: usize = 512;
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
    pub diary: Diary,
    /// How many tests and steps there have been in this expansion.
    pub work: u64,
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
            diary: if self.is_on_trial { Diary::kept(self.promising.len()) } else { Diary::default() },
        }
    }

    /// False if settling would surely leave a successor as it is.
    #[inline(always)]
    pub(crate) fn may_settle(&self, successor: &[u64]) -> bool {
        // It looks at them all, since that is cheaper than a branch for each.
        self.independence.is_some()
            && self.compiled.positions(successor).fold(false, |any, position| any | self.promising[position])
    }

    pub(crate) fn settle(
        &self,
        settling: &mut Settling,
        successor: &[u64],
        allowance: &dyn Allowance,
        mut event: impl FnMut(Event),
    ) -> Result<(), Interruption> {
        let Settling { single, cache, open, origins, current, processes, lasso, diary, work } = settling;
        let (words, compiled) = (successor.len(), &self.compiled);
        open.clear();
        origins.clear();
        current.clear();
        current.extend_from_slice(successor);
        let (mut origin, mut steps_left, mut branches) = (Origin::default(), SETTLING_STEPS, 1);
        'states: loop {
            let depth = origin.steps;
            event(Event::Passes(&origin, current));
            let in_cycle = depth > UNSUSPECTED_STEPS
                && lasso.closes((depth - UNSUSPECTED_STEPS) as u64, |mark| mark == current, || current.clone());
            cache.begin_state();
            processes.clear();
            processes.extend(compiled.processes(current));
            for (pid, &(id, location)) in processes.iter().enumerate().rev() {
                let position = compiled.position(id, location);
                let Some(independence) = self.independence.as_ref().filter(|_| self.promising[position]) else {
                    continue;
                };
                // Finished processes can pile up, and only the youngest can go.
                if pid + 1 < processes.len() && self.exits[id.index()] == Some(location) {
                    continue;
                }
                let scene = Scene { compiled, vector: current, processes };
                *work += 1;
                let is_ample = independence.holds(cache, scene, pid);
                let mut is_blocked = |other: usize| {
                    *work += 1;
                    let steps = compiled.expand_mover(single, current, other, allowance)?;
                    steps.faults.iter().for_each(|&(_, fault)| event(Event::Fails(fault)));
                    Ok(steps.successors.is_empty() && steps.faults.is_empty())
                };
                if !(is_ample
                    || self.is_stubborn && independence.holds_with_blocked(cache, scene, pid, &mut is_blocked)?)
                {
                    diary.note(position, Outcome::Failure);
                    continue;
                }
                *work += 1;
                let steps = compiled.expand_mover(single, current, pid, allowance)?;
                steps.faults.iter().for_each(|&(_, fault)| event(Event::Fails(fault)));
                let Some(others) = steps.successors.len().checked_sub(words) else {
                    diary.note(position, Outcome::Failure);
                    continue;
                };
                let choices = if others == 0 { 0 } else { others / words };
                if branches + choices > BRANCHES {
                    diary.note(position, Outcome::Runaway);
                    continue;
                }
                if in_cycle || steps_left == 0 {
                    diary.note(position, Outcome::Runaway);
                    break;
                }
                diary.note(position, if is_ample { Outcome::Success } else { Outcome::StubbornSuccess });
                (steps_left, branches) = (steps_left.saturating_sub(self.prices[position]), branches + choices);
                origin = Origin { steps: depth + 1, pid, movers: origin.movers | Duties::turn_of(pid) };
                current.copy_from_slice(&steps.successors[others..]);
                if choices > 0 {
                    open.extend_from_slice(&steps.successors[..others]);
                    origins.resize(origins.len() + choices, origin);
                }
                continue 'states;
            }
            event(Event::Stays(&origin, current));
            let Some(next) = origins.pop() else { return Ok(()) };
            origin = next;
            current.copy_from_slice(&open[origins.len() * words..]);
            open.truncate(origins.len() * words);
        }
    }
}
