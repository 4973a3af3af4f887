//! From what a search for a violation has found to a run.

use racewalk_model::duties::Duties;
use racewalk_model::space::{Allowance, Expansion, Fault, Followed, Interruption, StateSpace};
use racewalk_report::Reason;

use super::components::component_of;
use super::graph::{Graph, Index, Node};
use super::record::Printer;
use super::tour::tour;
use crate::probe::{End, Plan, Stepper, Walker, trimmed};
use crate::{Goal, Guide, History, Monitor, Settings, explore};

/// The most ends of a prefix whose cycles are compared, and the most nodes that this may visit.
const ENTRIES: usize = 8;
const COMPARED_NODES: usize = 1 << 20;

/// A run that breaks a property.
pub struct Run<S> {
    /// The space whose vectors it holds.
    pub space: S,
    /// The target of each edge, without the zeros at its end, and the most that the edge may neglect.
    edges: Vec<(Vec<u64>, Duties)>,
    /// Why it breaks the property.
    pub ending: Ending,
    /// It comes from the breadth-first search, and not from a probe.
    pub is_nearest: bool,
}

/// What comes after the last edge of a [`Run`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The last state has this fault.
    Fault(Fault),
    /// The edges from this position on repeat for ever.
    Cycle(usize),
}

impl<S> Run<S> {
    /// For each edge, a test for its target's vector and for the processes that it neglects.
    pub fn ways(&self) -> impl ExactSizeIterator<Item = impl Fn(&[u64], Duties) -> bool> {
        self.edges.iter().map(|(target, most)| {
            move |vector: &[u64], neglected: Duties| trimmed(vector) == target && most.contains(neglected)
        })
    }

    pub(super) fn found_by_probe(self) -> Self {
        Self { is_nearest: false, ..self }
    }

    /// `states` begins with the first state.
    pub(super) fn through(space: S, states: Vec<Vec<u64>>, ending: Ending) -> Self {
        Self {
            space,
            edges: states.into_iter().skip(1).map(|state| (state, Duties::ALL)).collect(),
            ending,
            is_nearest: true,
        }
    }
}

/// The states of a shortest run to a fault that a search has first met at this depth.
pub fn shortest_run<S: StateSpace + Clone>(
    space: &mut S,
    history: History,
    (fault, depth): (Fault, u64),
    monitor: &Monitor,
) -> Result<Vec<Vec<u64>>, Reason> {
    let guide = Guide::new(space, history, &[Goal { depth, faults: vec![fault] }], monitor)?;
    let (mut states, mut walk) = (vec![trimmed(&space.initial()).to_vec()], Stepper::new(space.clone(), monitor));
    for level in guide.levels().skip(1) {
        // The last successor is as a rule that of the highest pid.
        let mut successors = walk.successors(&states[states.len() - 1])?.into_iter();
        states.push(successors.rfind(|next| level.leads_to(0, next)).expect("a marked state has a marked successor"));
    }
    *space = walk.space;
    Ok(states)
}

/// A graph that has accepted cycles.
pub struct Cycles<'a> {
    pub graph: &'a Graph,
    pub index: Index,
    pub printer: Printer,
    /// The nodes on them, sorted.
    pub accepted: Vec<Node>,
}

impl Cycles<'_> {
    /// A shortest run to one of the cycles, and round it.
    pub fn nearest<S: Followed + Clone>(&self, space: S, monitor: &Monitor) -> Result<Run<S>, Reason> {
        let mut marked = Marked { space, cycles: self };
        let found = explore(&mut marked, Settings { sought: &[&is_cycle], ..Settings::default() }, monitor);
        let depth = *found.faults.get(&Fault::Cycle).ok_or_else(|| found.limit.expect("the cycles are reachable"))?;
        let prefix = shortest_run(&mut marked, found.history, (Fault::Cycle, depth), monitor)?;
        self.close(marked.space, prefix, monitor)
    }

    /// A run to one of the cycles and round it, if the graph is that of a walk with this plan.
    pub fn along<S: Followed>(&self, space: S, plan: Plan, monitor: &Monitor) -> Result<Option<Run<S>>, Reason> {
        let mut walker = Walker::new(Marked { space, cycles: self }, plan.tireless(), monitor);
        let End::Error(faults) = walker.run(&is_cycle, &mut |_| true)? else { return Ok(None) };
        let deep = walker.into_error(faults);
        self.close(deep.space.space, deep.run, monitor).map(|run| Some(run.found_by_probe()))
    }

    fn node(&self, vector: &[u64]) -> Option<Node> {
        self.graph
            .find(&self.index, self.printer.print(vector))
            .filter(|node| self.accepted.binary_search(node).is_ok())
    }

    /// The watcher reads a state only in the step that leaves it. So the last step of a prefix can be any, and is best
    /// one that the cycle takes anyway.
    fn close<S: Followed>(&self, space: S, mut prefix: Vec<Vec<u64>>, monitor: &Monitor) -> Result<Run<S>, Reason> {
        let mut walk = Stepper::new(space, monitor);
        let mut entries: Vec<Vec<u64>> = prefix.pop().into_iter().collect();
        if let Some(before) = prefix.last() {
            let others = walk.successors(before)?.into_iter().rev().filter(|next| *next != entries[0]);
            let others: Vec<Vec<u64>> = others.filter(|next| self.node(next).is_some()).collect();
            entries.extend(others.into_iter().take(ENTRIES.min(COMPARED_NODES / self.accepted.len())));
        }
        let cycles =
            entries.iter().map(|entry| self.cycle(&mut walk, entry, monitor)).collect::<Result<Vec<_>, _>>()?;
        let own_state = |state: &Vec<u64>| {
            let mut vector = state.clone();
            vector.resize(walk.space.words(), 0);
            walk.space.reset_watcher(&mut vector);
            vector
        };
        let length = |cycle: &Vec<(Vec<u64>, Duties)>| {
            let before_entry = &cycle[cycle.len().saturating_sub(2)].0;
            cycle.len() - usize::from(prefix.last().is_some_and(|last| own_state(last) == own_state(before_entry)))
        };
        let mut cycle = cycles.into_iter().min_by_key(length).expect("there is an entry");

        let ending = Ending::Cycle(prefix.len());
        prefix.push(cycle[cycle.len() - 1].0.clone());
        let mut run = Run::through(walk.space, prefix, ending);
        run.edges.append(&mut cycle);
        Ok(run)
    }

    fn cycle<S: Followed>(
        &self,
        walk: &mut Stepper<S>,
        entry: &[u64],
        monitor: &Monitor,
    ) -> Result<Vec<(Vec<u64>, Duties)>, Reason> {
        let start = self.node(entry).expect("it is on a cycle");
        let component = component_of(self.graph, &self.accepted, start, monitor)?;
        let mut cycle: Vec<(Vec<u64>, Duties)> = Vec::new();
        for (node, neglected) in tour(self.graph, &component, start, monitor)? {
            let mut successors = walk.successors(cycle.last().map_or(entry, |(state, _)| state))?.into_iter();
            let next = successors.find(|next| self.printer.print(next) == self.graph.print(node));
            cycle.push((next.expect("it is an edge"), neglected));
        }
        Ok(cycle)
    }
}

fn is_cycle(fault: Fault) -> bool {
    fault == Fault::Cycle
}

/// A space whose only faults are the states on accepted cycles, so that they can be traced as any error is.
#[derive(Clone)]
struct Marked<'a, S> {
    space: S,
    cycles: &'a Cycles<'a>,
}

impl<S: Followed> StateSpace for Marked<'_, S> {
    type Scratch = (S::Scratch, Vec<(usize, Fault)>);

    fn words(&self) -> usize {
        self.space.words()
    }

    fn initial(&self) -> Vec<u64> {
        self.space.initial()
    }

    fn scratch(&self) -> Self::Scratch {
        (self.space.scratch(), Vec::new())
    }

    fn expand<'a>(
        &self,
        (scratch, faults): &'a mut Self::Scratch,
        states: &[u64],
        wanted: usize,
        allowance: &dyn Allowance,
        meanwhile: impl FnMut(),
    ) -> Result<Expansion<'a>, Interruption> {
        let expansion = self.space.expand(scratch, states, wanted, allowance, meanwhile)?;
        let expanded = states.chunks_exact(self.words()).take(expansion.ends.len()).enumerate();
        let on_cycles =
            expanded.filter(|(_, state)| self.space.zone(state).is_some() && self.cycles.node(state).is_some());
        faults.clear();
        faults.extend(on_cycles.map(|(position, _)| (position, Fault::Cycle)));
        Ok(Expansion { faults, ..expansion })
    }

    fn widen(&mut self, (scratch, _): &mut Self::Scratch) {
        self.space.widen(scratch);
    }
}
