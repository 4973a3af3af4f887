//! The reduced state space.

use std::ops::Range;
use std::sync::Arc;

use racewalk_jit::Compiled;
use racewalk_model::duties::Duties;
use racewalk_model::interp::{Interpreter, State};
use racewalk_model::ir::{LocationId, ProcTypeId, SiteId};
use racewalk_model::space::{
    Allowance, Census, Expansion, Fault, Followed, Interruption, Movers, Reach, StateSpace, Zone,
};
use racewalk_report::Reduction;

use crate::identity::{exit_location, sort_processes};
use crate::order::Independence;
use crate::plan::{PARTIAL_ORDER, Plan, STUBBORN_SETS};
use crate::settle::{Event, Settling};

/// The bytes of successors that need no reservation.
const FREE_BYTES: usize = 1 << 20;

/// A compiled model whose successors have settled and are sorted.
#[derive(Clone)]
pub struct Reduced<'a> {
    /// The code of the plan's model.
    pub compiled: Compiled,
    plan: &'a Plan,
    pub(crate) independence: Option<Arc<Independence<'a>>>,
    /// The bytes of each process of each interchangeable set.
    groups: Vec<Vec<Range<usize>>>,
    /// By position, whether a process that stands there is tested for independence.
    pub(crate) promising: Vec<bool>,
    /// By position, how many of a successor's steps one from there takes.
    pub(crate) prices: Vec<usize>,
    /// A process that is not independent may still be, once it is taken into account who is blocked.
    pub(crate) is_stubborn: bool,
    pub(crate) is_on_trial: bool,
    /// By type, the location from which a process is removed.
    pub(crate) exits: Vec<Option<LocationId>>,
}

/// The buffers of one thread.
pub struct Scratch {
    pub(crate) whole: racewalk_jit::Scratch,
    pub(crate) settling: Settling,
    successors: Vec<u64>,
    ends: Vec<usize>,
    faults: Vec<(usize, Fault)>,
    neglected: Vec<Duties>,
    reserved: usize,
}

impl<'a> Reduced<'a> {
    /// `interpreter` runs the plan's model, whose first state is `initial` and whose code is `compiled`.
    pub fn new(plan: &'a Plan, interpreter: &Interpreter<'a>, initial: &State, compiled: Compiled) -> Self {
        let independence =
            plan.reorders.then(|| Arc::new(Independence::new(interpreter, initial, &plan.changing, &compiled)));
        let bytes =
            |pids: &Vec<usize>| pids.iter().map(|&pid| compiled.process_bytes(pid, plan.model.initial[pid])).collect();
        let mut promising = vec![false; compiled.position_count()];
        for (proc_type, id) in plan.model.proc_types.iter().zip((0..).map(ProcTypeId)) {
            for (at, location) in proc_type.locations.iter().enumerate() {
                promising[compiled.position(id, at)] = !location.edges.is_empty();
            }
        }
        Self {
            prices: vec![1; promising.len()],
            is_stubborn: false,
            is_on_trial: false,
            groups: plan.groups.iter().map(bytes).collect(),
            compiled,
            plan,
            independence,
            promising,
            exits: plan.model.proc_types.iter().map(exit_location).collect(),
        }
    }

    /// The plan's reductions, as they stand after what has been learnt.
    pub fn reductions(&self) -> Vec<Reduction> {
        let mut reductions = self.plan.reductions.clone();
        for reduction in reductions.iter_mut().filter(|reduction| reduction.off_because.is_none()) {
            let why = match reduction.name.as_str() {
                PARTIAL_ORDER | STUBBORN_SETS if !self.reorders() => "a trial search found too few independent steps",
                STUBBORN_SETS if !self.is_stubborn => "they were not seen to pay for their cost",
                _ => continue,
            };
            reduction.off_because = Some(why.to_owned());
        }
        reductions
    }

    /// The same space with stubborn sets, if they are sound for it. It should have learnt nothing yet.
    pub fn with_stubborn_sets(&self) -> Option<Self> {
        self.plan.allows_stubborn_sets.then(|| Self { is_stubborn: true, ..self.clone() })
    }

    /// Whether any steps are put in a fixed order.
    pub fn reorders(&self) -> bool {
        self.independence.is_some()
    }

    /// Whether it looks for stubborn sets.
    pub fn is_stubborn(&self) -> bool {
        self.is_stubborn && self.reorders()
    }

    /// Whether each step of the model is an edge, so that a shortest run here is one there.
    pub fn has_every_step(&self) -> bool {
        !self.reorders() && !self.plan.spares_removals
    }

    /// Stops putting steps in a fixed order.
    pub fn keep_order(&mut self) {
        self.independence = None;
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

    pub(crate) fn sort(&self, vector: &mut [u64]) {
        self.groups.iter().for_each(|group| sort_processes(bytemuck::cast_slice_mut(vector), group));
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
        Scratch {
            whole: self.compiled.scratch(),
            settling: self.settling(),
            successors: Vec::new(),
            ends: Vec::new(),
            faults: Vec::new(),
            neglected: Vec::new(),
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
        let Scratch { whole, settling, successors, ends, faults, neglected, reserved } = scratch;
        let unreduced = self.compiled.expand(whole, states, wanted, allowance, meanwhile)?;
        if self.independence.is_none() && self.groups.is_empty() {
            return Ok(unreduced);
        }
        settling.work = 0;
        settling.diary.begin(unreduced.ends.len());
        successors.clear();
        ends.clear();
        faults.clear();
        neglected.clear();
        faults.extend_from_slice(unreduced.faults);
        // Most successors stay as they are, and are copied many at a time. `copied` is where those that wait begin.
        let (words, mut at, mut edge, mut copied) = (self.words(), 0, 0, 0);
        for (position, &end) in unreduced.ends.iter().enumerate() {
            while at < end {
                let (successor, neglect) = (&unreduced.successors[at..][..words], unreduced.neglected.get(edge));
                (at, edge) = (at + words, edge + 1);
                if !self.may_settle(successor) {
                    neglected.extend(neglect);
                    continue;
                }
                successors.extend_from_slice(&unreduced.successors[std::mem::replace(&mut copied, at)..at - words]);
                self.settle(settling, successor, allowance, |event| match event {
                    Event::Passes(..) => {}
                    Event::Fails(fault) if faults.last() == Some(&(position, fault)) => {}
                    Event::Fails(fault) => faults.push((position, fault)),
                    Event::Stays(origin, vector) => {
                        successors.extend_from_slice(vector);
                        neglected.extend(neglect.map(|&neglect| neglect - origin.movers));
                    }
                })?;
                pay_for(successors.len(), reserved, allowance)?;
            }
            ends.push(successors.len() + end - copied);
        }
        pay_for(successors.len() + at - copied, reserved, allowance)?;
        successors.extend_from_slice(&unreduced.successors[copied..]);
        if !self.groups.is_empty() {
            successors.chunks_exact_mut(words).for_each(|successor| self.sort(successor));
        }
        Ok(Expansion { successors, ends, faults, neglected, extra_work: settling.work })
    }

    fn widen(&mut self, scratch: &mut Scratch) {
        self.compiled.widen(&mut scratch.whole);
        self.compiled.widen(&mut scratch.settling.single);
    }

    #[inline(always)]
    fn confirm(&self, scratch: &mut Scratch) {
        scratch.settling.diary.confirm();
    }

    fn census(&self) -> Option<Census> {
        self.compiled.census()
    }

    fn blueprint(&self) -> String {
        let order = self.reorders().then_some((&self.promising, &self.prices, self.is_stubborn));
        format!("{} {order:?} {:?}", self.compiled.blueprint(), self.groups)
    }

    fn memento(&self, scratches: &[&Scratch]) -> Vec<u32> {
        let parts = scratches.iter().flat_map(|scratch| [&scratch.whole, &scratch.settling.single]);
        self.compiled.memento(&parts.collect::<Vec<_>>())
    }

    fn restore(&mut self, scratch: &mut Scratch, memento: &[u32]) -> bool {
        self.compiled.restore(&mut scratch.whole, memento)
    }

    fn movers(&self) -> Option<&dyn Movers<Scratch>> {
        // Settling and sorting look at every process.
        self.compiled.movers().filter(|_| self.independence.is_none() && self.groups.is_empty()).map(|_| self as _)
    }
}

impl Movers<Scratch> for Reduced<'_> {
    fn count(&self) -> usize {
        self.compiled.count()
    }

    fn standpoint(&self, mover: usize) -> Vec<u64> {
        self.compiled.standpoint(mover)
    }

    fn reach(&self, state: &[u64], mover: usize) -> Reach {
        self.compiled.reach(state, mover)
    }

    fn expand_mover<'a>(
        &self,
        scratch: &'a mut Scratch,
        state: &[u64],
        mover: usize,
        allowance: &dyn Allowance,
    ) -> Result<Expansion<'a>, Interruption> {
        self.compiled.expand_mover(&mut scratch.whole, state, mover, allowance)
    }
}

/// Reserves enough for a buffer of this many words to double.
#[inline(always)]
fn pay_for(words: usize, reserved: &mut usize, allowance: &dyn Allowance) -> Result<(), Interruption> {
    let owed = (2 * 8 * words).saturating_sub(FREE_BYTES + *reserved);
    if owed > 0 && (!allowance.reserve(owed) || allowance.should_stop()) {
        return Err(Interruption::Refused);
    }
    *reserved += owed;
    Ok(())
}

impl Followed for Reduced<'_> {
    #[inline(always)]
    fn zone(&self, vector: &[u64]) -> Option<Zone> {
        self.compiled.zone(vector)
    }

    fn reset_watcher(&self, vector: &mut [u64]) {
        self.compiled.reset_watcher(vector);
    }
}
