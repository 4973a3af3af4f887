//! The search for a run that a watcher accepts.
//!
//! It is the breadth-first search of [`explore`](crate::explore), with its batches and its visited set. On the way it
//! records the edges that stay inside a zone, since only they can be on an accepted cycle. Each time the search has
//! grown eightfold, and at its end, that graph is searched for components. So an early cycle is found early, and
//! fairness takes a bit on each edge and no copies of states.
//!
//! All of it happens between levels or is counted in transitions, so what is found does not depend on timing.

mod components;
mod graph;
mod lasso;
mod record;
#[cfg(test)]
mod tests;
mod tour;

use std::collections::BTreeSet;

use racewalk_model::space::{Fault, Followed};
use racewalk_report::Reason;

use self::components::on_accepted_cycles;
use self::graph::{Graph, Unlinked};
use self::lasso::{Cycles, shortest_run};
pub use self::lasso::{Ending, Run};
use self::record::{Printer, Recorded};
use crate::levels::Search;
use crate::probe::{End, PROBE_SHARE, Stepper, Walker, share_out};
use crate::{Counts, Exploration, History, Monitor, Settings, Sought};

/// The states at which cycles are first looked for, and by what factor that number grows.
const FIRST_LOOK: u64 = 1 << 9;
const GROWTH: u64 = 8;
/// A billion recorded states have a collision in one attempt of forty.
const ATTEMPTS: u64 = 32;

/// What a search for a violation found.
pub struct Violation<S> {
    /// Its size.
    pub counts: Counts,
    /// What kept it from finding a run, or from proving that there is none.
    pub limit: Option<Reason>,
    /// The faults of the states that it expanded.
    pub faults: BTreeSet<Fault>,
    /// As in [`Exploration::sample`].
    pub sample: Vec<u64>,
    /// Whether it has expanded a state that is in a zone.
    pub met_zone: bool,
    /// The violation.
    pub run: Option<Run<S>>,
}

/// Searches for any fault that is sought, or an accepted cycle. It probes only when it looks for cycles.
pub fn find_violation<S: Followed + Clone>(space: &mut S, settings: Settings, monitor: &Monitor) -> Violation<S> {
    with_printers(space, settings, (0..ATTEMPTS).map(Printer::new), monitor)
}

fn with_printers<S: Followed + Clone>(
    space: &mut S,
    settings: Settings,
    mut printers: impl Iterator<Item = Printer>,
    monitor: &Monitor,
) -> Violation<S> {
    let attempt = |printer: Printer| {
        let mut recorded = Recorded::new(space.clone(), printer, &monitor.budget);
        let mut attempt = Attempt { graph: Graph::default(), printer, monitor };
        let (found, run) = attempt.search(&mut recorded, settings);
        let (run, limit) = match run {
            Ok(Some(run)) => (Some(run), None),
            Ok(None) => (None, found.limit.or(recorded.has_gaps().then_some(Reason::Memory))),
            Err(Unlinked::Stopped(reason)) => (None, found.limit.or(Some(reason))),
            Err(Unlinked::Collision) => return None,
        };
        let Exploration { counts, faults, sample, .. } = found;
        *space = recorded.space;
        Some(Violation {
            counts,
            limit,
            faults: faults.into_keys().collect(),
            sample,
            met_zone: attempt.graph.chunks() > 0,
            run,
        })
    };
    printers.find_map(attempt).expect("two states have the same print with every printer")
}

type Found<S> = Result<Option<Run<S>>, Unlinked>;

struct Attempt<'a> {
    graph: Graph,
    printer: Printer,
    monitor: &'a Monitor<'a>,
}

impl Attempt<'_> {
    fn search<S: Followed + Clone>(
        &mut self,
        recorded: &mut Recorded<S>,
        settings: Settings,
    ) -> (Exploration<Recorded<S>>, Found<S>) {
        let (monitor, is_sought) = (self.monitor, |fault: Fault| settings.sought.iter().any(|sought| sought(fault)));
        let unwidened = recorded.space.clone();
        let mut search = match Search::new(recorded, settings, monitor) {
            Ok(search) => search,
            Err(reason) => return (Exploration::not_begun(reason, &monitor.budget), Ok(None)),
        };
        let (mut next_look, mut early): (u64, Found<S>) = (FIRST_LOOK, Ok(None));
        let ended = search.run(settings.depth, |search| {
            if search.faults.keys().any(|&fault| is_sought(fault)) {
                return Ok(false);
            }
            if search.counts.states >= next_look {
                next_look = GROWTH * search.counts.states;
                self.graph.add(search.space.take(search.workers.iter_mut().map(|worker| &mut worker.expander.scratch)));
                early = self.nearest_cycle(&search.space.space);
                if matches!(early, Ok(None)) && settings.patience.is_some_and(|patience| search.effort >= patience) {
                    early = self.probe(&unwidened, search.effort / PROBE_SHARE, &is_sought);
                }
            }
            // There is more memory for another look once the visited set is gone.
            if matches!(early, Err(Unlinked::Stopped(Reason::Memory))) {
                early = Ok(None);
            }
            Ok(matches!(early, Ok(None)))
        });
        let mut found = search.finish(ended);
        if !matches!(early, Ok(None)) {
            return (found, early);
        }

        let history = std::mem::replace(&mut found.history, History::new(&monitor.budget));
        let violations = found.faults.iter().filter(|(fault, _)| is_sought(**fault));
        let run = match violations.min_by_key(|(fault, depth)| (**depth, fault.takes_step())) {
            Some((&fault, &depth)) => {
                self.graph = Graph::default();
                let states = shortest_run(&mut recorded.space, history, (fault, depth), monitor);
                states
                    .map(|states| Some(Run::through(recorded.space.clone(), states, Ending::Fault(fault))))
                    .map_err(Unlinked::from)
            }
            None => {
                drop(history);
                self.graph.add(recorded.take(found.scratches.iter_mut()));
                self.nearest_cycle(&recorded.space)
            }
        };
        (found, run)
    }

    fn nearest_cycle<S: Followed + Clone>(&mut self, space: &S) -> Found<S> {
        let Some(cycles) = cycles_of(&mut self.graph, self.printer, self.monitor)? else { return Ok(None) };
        Ok(Some(cycles.nearest(space.clone(), self.monitor)?))
    }

    /// Some cycles are so long, or lie so deep, that only a depth-first walk closes them.
    fn probe<S: Followed + Clone>(&self, space: &S, effort: u64, sought: Sought) -> Found<S> {
        let monitor = self.monitor;
        let found = share_out(space, effort, monitor, |plan, is_wanted| {
            let mut walker = Walker::new(Recorded::new(space.clone(), self.printer, &monitor.budget), plan, monitor);
            if let End::Error(faults) = walker.run(sought, &mut |_| is_wanted())? {
                let deep = walker.into_error(faults);
                let run = Run::through(deep.space.space, deep.run, Ending::Fault(deep.faults[0]));
                return Ok(Some(Ok(run.found_by_probe())));
            }
            let (Stepper { space: recorded, mut scratch, .. }, mut graph) = (walker.into_stepper(), Graph::default());
            graph.add(recorded.take(std::iter::once(&mut scratch)));
            match cycles_of(&mut graph, self.printer, monitor) {
                Ok(Some(cycles)) if is_wanted() => Ok(cycles.along(recorded.space, plan, monitor)?.map(Ok)),
                Ok(_) => Ok(None),
                Err(Unlinked::Stopped(reason)) => Err(reason),
                Err(collision) => Ok(Some(Err(collision))),
            }
        });
        found?.transpose()
    }
}

fn cycles_of<'g>(graph: &'g mut Graph, printer: Printer, monitor: &Monitor) -> Result<Option<Cycles<'g>>, Unlinked> {
    if graph.chunks() == 0 {
        return Ok(None);
    }
    let index = graph.link(monitor)?;
    let accepted = on_accepted_cycles(graph, monitor)?;
    Ok((!accepted.is_empty()).then_some(Cycles { graph, index, printer, accepted }))
}
