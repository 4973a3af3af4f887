//! The reduced state space.
//!
//! It uses ample sets as the two-phase algorithm of Nalumasu and Gopalakrishnan (2002) does. A stored state is always
//! expanded in full. Each successor then *settles*: as long as some process is independent of the others, that process
//! moves, and only the state at the end is stored. This merges local steps too, whenever they are local in fact.
//!
//! Ample sets need a proviso, lest a process be put off for ever around a cycle. The usual ones ask whether a state has
//! been visited, which in a parallel search is a matter of timing. Here it is enough that settling stops somewhere,
//! since the state at which it stops is expanded in full.

use std::ops::Range;
use std::sync::Arc;

use racewalk_jit::Compiled;
use racewalk_model::interp::{Interpreter, State};
use racewalk_model::ir::{LocationId, ProcTypeId, SiteId};
use racewalk_model::lasso::Lasso;
use racewalk_model::space::{Allowance, Expansion, Fault, Interruption, StateSpace};
use racewalk_report::Reduction;

use crate::identity::{exit_location, sort_processes};
use crate::order::{Cache, Independence};
use crate::plan::{PARTIAL_ORDER, Plan};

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
/// The bytes of successors that need no reservation.
const FREE_BYTES: usize = 1 << 20;

/// A compiled model whose successors have settled and are sorted.
#[derive(Clone)]
pub struct Reduced<'a> {
    /// The code of the plan's model.
    pub compiled: Compiled,
    plan: &'a Plan,
    independence: Option<Arc<Independence<'a>>>,
    /// The bytes of each process of each interchangeable set.
    groups: Vec<Vec<Range<usize>>>,
    /// By type and location, whether a process that stands there is tested for independence.
    promising: Vec<Vec<bool>>,
    /// By type and location, how many of the [`SETTLING_STEPS`] a step from there takes.
    prices: Vec<Vec<usize>>,
    /// By type, the location from which a process is removed.
    exits: Vec<Option<LocationId>>,
}

/// The buffers of one thread.
pub struct Scratch {
    whole: racewalk_jit::Scratch,
    settling: Settling,
    successors: Vec<u64>,
    ends: Vec<usize>,
    faults: Vec<(usize, Fault)>,
    reserved: usize,
}

struct Settling {
    single: racewalk_jit::Scratch,
    cache: Cache,
    /// The states that are still to settle, and how many steps each has taken.
    open: Vec<u64>,
    depths: Vec<usize>,
    current: Vec<u64>,
    processes: Vec<(ProcTypeId, LocationId)>,
    lasso: Lasso<Vec<u64>>,
    /// By type and location.
    experience: Vec<Vec<Experience>>,
    /// How many tests and steps there have been in this expansion.
    work: u64,
}

/// What has come of testing the processes at one location.
#[derive(Clone, Copy, Default)]
struct Experience {
    failures: u64,
    successes: u64,
    /// Settling has been cut off with a process that was about to move from here.
    ran_away: bool,
}

/// What happens while a successor settles.
enum Event<'e> {
    /// It has taken this many steps, which lead to this state.
    Passes(usize, &'e [u64]),
    /// A step from the state that it has passed last is wrong.
    Fails(Fault),
    /// It stays in that state.
    Stays(&'e [u64]),
}

impl<'a> Reduced<'a> {
    /// `interpreter` runs the plan's model, whose first state is `initial` and whose code is `compiled`.
    pub fn new(plan: &'a Plan, interpreter: &Interpreter<'a>, initial: &State, compiled: Compiled) -> Self {
        let independence =
            plan.reorders.then(|| Arc::new(Independence::new(interpreter, initial, &plan.changing, &compiled)));
        let bytes =
            |pids: &Vec<usize>| pids.iter().map(|&pid| compiled.process_bytes(pid, plan.model.initial[pid])).collect();
        let locations = plan.model.proc_types.iter().map(|proc_type| proc_type.locations.iter());
        let promising = locations.map(|of_type| of_type.map(|location| !location.edges.is_empty()).collect()).collect();
        let prices = plan.model.proc_types.iter().map(|proc_type| vec![1; proc_type.locations.len()]).collect();
        Self {
            prices,
            groups: plan.groups.iter().map(bytes).collect(),
            compiled,
            plan,
            independence,
            promising,
            exits: plan.model.proc_types.iter().map(exit_location).collect(),
        }
    }

    /// Stops testing where that has only cost time in a trial search, which had this scratch space alone and followed
    /// this many transitions. Testing less is always sound. Only a `thorough` trial shows that a test seldom succeeds.
    pub fn learn(&mut self, scratch: &Scratch, transitions: u64, thorough: bool) {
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
    }

    /// The plan's reductions, as they stand after what has been learnt.
    pub fn reductions(&self) -> Vec<Reduction> {
        let mut reductions = self.plan.reductions.clone();
        for reduction in reductions.iter_mut().filter(|reduction| reduction.name == PARTIAL_ORDER && !self.reorders()) {
            reduction.off_because.get_or_insert_with(|| "a trial search found too few independent steps".to_owned());
        }
        reductions
    }

    /// Whether any steps are put in a fixed order.
    pub fn reorders(&self) -> bool {
        self.independence.is_some()
    }

    /// Whether an expansion with this scratch space has executed a statement.
    pub fn reached(scratch: &Scratch, site: SiteId) -> bool {
        Compiled::reached(&scratch.whole, site) || Compiled::reached(&scratch.settling.single, site)
    }

    /// The vector that stands for a state of the original model. `None` means that the search has met no such state.
    pub fn encode(&self, interpreter: &Interpreter, state: &State) -> Option<Vec<u64>> {
        let mut vector = self.compiled.encode(interpreter, &self.plan.abstraction(interpreter, state))?;
        self.sort(&mut vector);
        Some(vector)
    }

    /// Spells a run out. It follows the first successor that each of `ways` accepts, and then goes to one of `faults`.
    /// It gives the vector after each single step, as [`encode`](Self::encode) would, or `None` if there is no such run.
    pub fn unfold(
        &self,
        ways: impl Iterator<Item = impl Fn(&[u64]) -> bool>,
        faults: &[Fault],
        allowance: &dyn Allowance,
    ) -> Result<Option<Vec<Vec<u64>>>, Interruption> {
        let (mut scratch, mut run) = (self.scratch(), vec![self.initial()]);
        for way in ways.map(Some).chain([None]) {
            let Scratch { whole, settling, .. } = &mut scratch;
            let expansion = self.compiled.expand(whole, &run[run.len() - 1], 1, allowance, || {})?;
            if way.is_none() && expansion.faults.iter().any(|(_, fault)| faults.contains(fault)) {
                break;
            }
            let (mut path, mut found): (Vec<Vec<u64>>, Option<Vec<Vec<u64>>>) = (Vec::new(), None);
            for successor in expansion.successors.chunks(self.words()) {
                self.settle(settling, successor, allowance, |event| {
                    let arrives = match (event, &way) {
                        (Event::Passes(steps, vector), _) => {
                            path.truncate(steps);
                            path.push(vector.to_vec());
                            return self.sort(&mut path[steps]);
                        }
                        (Event::Fails(fault), None) => faults.contains(&fault),
                        (Event::Stays(_), Some(way)) => way(&path[path.len() - 1]),
                        _ => false,
                    };
                    if arrives && found.as_ref().is_none_or(|found| path.len() < found.len()) {
                        found = Some(path.clone());
                    }
                })?;
            }
            let Some(mut found) = found else { return Ok(None) };
            run.append(&mut found);
        }
        Ok(Some(run.split_off(1)))
    }

    fn sort(&self, vector: &mut [u64]) {
        self.groups.iter().for_each(|group| sort_processes(bytemuck::cast_slice_mut(vector), group));
    }

    #[inline(always)]
    fn settle(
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
                event(Event::Passes(0, successor));
                event(Event::Stays(successor));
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
        let Settling { single, cache, open, depths, current, processes, lasso, experience, work } = settling;
        let words = successor.len();
        open.clear();
        open.extend_from_slice(successor);
        depths.clear();
        depths.push(0);
        let (mut steps_left, mut branches) = (SETTLING_STEPS, 1);
        'open: while let Some(depth) = depths.pop() {
            current.clear();
            current.extend(open.drain(depths.len() * words..));
            event(Event::Passes(depth, current));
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
                depths.resize(depths.len() + count, depth + 1);
                continue 'open;
            }
            event(Event::Stays(current));
        }
        Ok(())
    }
}

impl StateSpace for Reduced<'_> {
    type Scratch = Scratch;

    fn words(&self) -> usize {
        self.compiled.words()
    }

    fn weight(&self) -> usize {
        self.compiled.weight()
    }

    fn initial(&self) -> Vec<u64> {
        let mut initial = self.compiled.initial();
        self.sort(&mut initial);
        initial
    }

    fn scratch(&self) -> Scratch {
        let settling = Settling {
            single: self.compiled.scratch(),
            cache: Cache::default(),
            open: Vec::new(),
            depths: Vec::new(),
            current: Vec::new(),
            processes: Vec::new(),
            lasso: Lasso::default(),
            work: 0,
            experience: self.promising.iter().map(|locations| vec![Experience::default(); locations.len()]).collect(),
        };
        Scratch {
            whole: self.compiled.scratch(),
            settling,
            successors: Vec::new(),
            ends: Vec::new(),
            faults: Vec::new(),
            reserved: 0,
        }
    }

    fn expand<'s>(
        &self,
        scratch: &'s mut Scratch,
        states: &[u64],
        wanted: usize,
        allowance: &dyn Allowance,
        meanwhile: impl FnMut(),
    ) -> Result<Expansion<'s>, Interruption> {
        let Scratch { whole, settling, successors, ends, faults, reserved } = scratch;
        let unreduced = self.compiled.expand(whole, states, wanted, allowance, meanwhile)?;
        if self.independence.is_none() && self.groups.is_empty() {
            return Ok(unreduced);
        }
        settling.work = 0;
        successors.clear();
        ends.clear();
        faults.clear();
        faults.extend_from_slice(unreduced.faults);
        let (words, mut start) = (self.words(), 0);
        for (position, &end) in unreduced.ends.iter().enumerate() {
            for successor in unreduced.successors[std::mem::replace(&mut start, end)..end].chunks_exact(words) {
                self.settle(settling, successor, allowance, |event| match event {
                    Event::Passes(..) => {}
                    Event::Fails(fault) if faults.last() == Some(&(position, fault)) => {}
                    Event::Fails(fault) => faults.push((position, fault)),
                    Event::Stays(vector) => successors.extend_from_slice(vector),
                })?;
                let owed = (2 * size_of_val(successors.as_slice())).saturating_sub(FREE_BYTES + *reserved);
                if owed > 0 && (!allowance.reserve(owed) || allowance.should_stop()) {
                    return Err(Interruption::Refused);
                }
                *reserved += owed;
            }
            ends.push(successors.len());
        }
        if !self.groups.is_empty() {
            successors.chunks_exact_mut(words).for_each(|successor| self.sort(successor));
        }
        Ok(Expansion { successors, ends, faults, extra_work: settling.work })
    }

    fn widen(&mut self, scratch: &mut Scratch) {
        self.compiled.widen(&mut scratch.whole);
        self.compiled.widen(&mut scratch.settling.single);
    }
}
