//! Which steps of a long trace to show.

use std::collections::BTreeSet;

use crate::report::Counterexample;

/// A trace of up to this many steps is shown whole.
const WHOLE: usize = 80;
/// Of a longer one: the steps at its start, at its end, at the start of its cycle, and others that matter.
const HEAD: usize = 5;
const TAIL: usize = 20;
const OF_CYCLE: usize = 10;
const MATTERING: usize = 40;

/// The positions of the steps, in order.
pub fn shown_steps(run: &Counterexample, full: bool) -> Vec<usize> {
    let steps = run.trace.len();
    if full || steps <= WHOLE {
        return (0..steps).filter(|&step| run.trace.is_told(step)).collect();
    }
    let mut shown: BTreeSet<usize> = (0..HEAD).chain(steps - TAIL..steps).collect();
    let named = run.error.insights.iter().flat_map(|insight| &insight.steps).map(|&step| step as usize);
    shown.extend(named.flat_map(|step| step.saturating_sub(2)..step.saturating_add(1)));
    let cycle = run.error.cycle.iter().map(|cycle| cycle.start as usize);
    shown.extend(cycle.flat_map(|start| start.saturating_sub(2)..start.saturating_add(OF_CYCLE)));
    let mattering = (0..steps).rev().filter(|step| run.trace.matters(*step) && !shown.contains(step));
    shown.extend(mattering.take(MATTERING).collect::<Vec<_>>());
    // A gap of one step would take as much room as the step.
    let gaps: Vec<usize> =
        shown.iter().map(|step| step.saturating_add(1)).filter(|gap| shown.contains(&gap.saturating_add(1))).collect();
    shown.extend(gaps);
    shown.into_iter().filter(|&step| step < steps && run.trace.is_told(step)).collect()
}
