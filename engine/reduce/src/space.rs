//! The reduced state space, and the way back from its runs to single steps.

use std::ops::Range;
use std::sync::Arc;

use racewalk_jit::Compiled;
use racewalk_model::interp::{Interpreter, State};
use racewalk_model::ir::{LocationId, SiteId};
use racewalk_model::space::{Allowance, Expansion, Fault, Interruption, StateSpace};
use racewalk_report::Reduction;

use crate::identity::{exit_location, sort_processes};
use crate::order::Independence;
use crate::plan::{PARTIAL_ORDER, Plan};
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
    /// By type and location, whether a process that stands there is tested for independence.
    pub(crate) promising: Vec<Vec<bool>>,
    /// By type and location, how many of a successor's steps one from there takes.
    pub(crate) prices: Vec<Vec<usize>>,
    /// By type, the location from which a process is removed.
    pub(crate) exits: Vec<Option<LocationId>>,
}

/// The buffers of one thread.
pub struct Scratch {
    whole: racewalk_jit::Scratch,
    pub(crate) settling: Settling,
    successors: Vec<u64>,
    ends: Vec<usize>,
    faults: Vec<(usize, Fault)>,
    reserved: usize,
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
