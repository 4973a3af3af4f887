//! Replaying a run that breaks a property of runs, and checking that it does.
//!
//! The interpreter takes every step on the model as it was written. The result is then judged by the formula's own
//! meaning and by the definition of fairness, neither of which the search has used.

use racewalk_model::duties::Duties;
use racewalk_model::interp::{Interpreter, Path, State, Steps, Wanted};
use racewalk_model::ir::{Expr, SiteId, WATCHER};
use racewalk_reduce::{Plan, Reduced, Single};
use racewalk_report::{Cycle, Error, ErrorKind, Idle, Readiness, Reason, Step};
use racewalk_search::{Ending, Monitor, Run};

use crate::agenda::RunProperty;
use crate::replay::{Replayer, bytes, unfolded};
use crate::stages::Unfinished;

pub struct Witness<'a> {
    /// It runs the model as it was written, with the property's watcher.
    pub interpreter: &'a Interpreter<'a>,
    pub plan: &'a Plan,
    pub property: &'a RunProperty,
    pub replayer: Replayer<'a>,
    pub monitor: &'a Monitor<'a>,
}

/// A state of the run, and the step from it.
struct Moment {
    state: State,
    /// `None` if the run has stopped, and the state repeats.
    step: Option<Step>,
    /// The first statement of the step.
    site: SiteId,
    /// The processes that have a step of their own, and those that take part in this one.
    ready: Duties,
    movers: Duties,
}

impl Witness<'_> {
    pub fn replay(mut self, mut state: State, run: &Run<Reduced>) -> Result<Error, Unfinished> {
        let singles = unfolded(&run.space, run.ways(), &[], self.monitor)?;
        let (mut moments, mut memory) = (Vec::new(), self.monitor.budget.charge(0));
        let state_bytes = 4 * self.interpreter.model().initial_values() as usize + 128 * (1 + state.processes.len());
        for single in &singles {
            let moment = self.advance(&mut state, single, &run.space)?;
            memory.add(state_bytes + moment.step.as_ref().map_or(0, bytes));
            moments.push(moment);
            self.monitor.poll()?;
            if self.monitor.budget.exceeded() {
                return Err(Reason::Memory.into());
            }
        }
        match run.ending {
            Ending::Cycle(edges) => {
                let start =
                    (0..singles.len()).filter(|&at| singles[at].begins_edge).nth(edges).expect("a cycle has an edge");
                self.lasso(moments, start, &state)
            }
            Ending::Fault(fault) => {
                require(
                    self.replayer.watch(&state, self.monitor)?.failures.iter().any(|it| it.fault == fault),
                    "the claim does not fail",
                )?;
                // Every way on breaks the formula, so the one that stays here must.
                self.require_broken(
                    &moments.iter().map(|moment| &moment.state).chain([&state]).collect::<Vec<_>>(),
                    moments.len(),
                )?;
                let (site, message) = (fault.site().unwrap_or_default(), self.property.wording.message.clone());
                let error = self.replayer.describe(ErrorKind::Claim, message, site, &state, trace(moments));
                Ok(Error { shortest: run.is_nearest && !run.space.reorders(), ..error })
            }
        }
    }

    fn advance(&mut self, state: &mut State, single: &Single, space: &Reduced) -> Result<Moment, Unfinished> {
        let moves = single.begins_edge.then(|| self.replayer.watch(state, self.monitor)).transpose()?;
        let watched: Vec<State> = match &moves {
            Some(moves) => moves.taken.iter().filter_map(Path::end).cloned().collect(),
            None => vec![state.clone()],
        };
        let arrives = |next: &State| space.encode(self.interpreter, next).as_ref() == Some(&single.vector);
        for before in watched {
            let choose = |steps: Steps| {
                let first_movers = steps.taken.iter().filter_map(|path| path.executed().next());
                let ready = first_movers.fold(Duties::NONE, |ready, first| ready | Duties::turn_of(first.pid));
                if steps.taken.is_empty() && !steps.failures.iter().any(|failure| failure.fault.kind().cuts_run_short())
                {
                    return arrives(&before).then_some((Path::default(), ready));
                }
                let fits =
                    |path: &Path| single.may_neglect.contains(ready - path.movers) && path.end().is_some_and(arrives);
                Some((steps.taken.into_iter().find(fits)?, ready))
            };
            if let Some((path, ready)) = self.replayer.find(&before, Wanted::All, self.monitor, choose)? {
                let step = path.end().map(|_| self.replayer.step(&before, &path));
                let site = path.executed().next().map_or(SiteId::default(), |first| first.site);
                let state = std::mem::replace(state, path.end().cloned().unwrap_or(before));
                return Ok(Moment { state, step, site, ready, movers: path.movers });
            }
        }
        Err(failure("no step leads on"))
    }

    /// The moments from `start` on are the cycle, and `last` is the state after them.
    fn lasso(mut self, mut moments: Vec<Moment>, start: usize, last: &State) -> Result<Error, Unfinished> {
        let following = self.interpreter.model().following().expect("the model has such a watcher");
        let abstraction = |state: &State| self.plan.abstraction(self.interpreter, state);
        require(abstraction(&moments[start].state) == abstraction(last), "the cycle does not close")?;
        let accepting = |moment: &Moment| self.interpreter.standing(&moment.state, WATCHER).1.accepting;
        require(moments[start..].iter().any(accepting), "the claim does not accept the cycle")?;
        require(following.repeats_end || moments.iter().all(|moment| moment.step.is_some()), "the run ends")?;

        let (start, length) = self.tightened(&moments, start);
        let last = moments.get(start + length).map_or(last, |moment| &moment.state).clone();
        moments.truncate(start + length);
        self.require_broken(&moments.iter().map(|moment| &moment.state).collect::<Vec<_>>(), start)?;
        let steps_before = moments[..start].iter().filter(|moment| moment.step.is_some()).count();
        let cycle = Cycle { start: steps_before as u64, idle: idle(&moments[start..]), verdict_if_fair: None };
        require(cycle.is_fair() || !following.fair, "the cycle is not fair")?;

        let (site, message) = (self.blamed(&moments[start..]), self.property.wording.message.clone());
        let error = self.replayer.describe(self.property.kind, message, site, &last, trace(moments));
        Ok(Error { shortest: false, cycle: Some(cycle), ..error })
    }

    /// The earliest start and the least length of the same cycle. The search's are later and longer, since for it the
    /// watcher has to be back where it was too.
    fn tightened(&self, moments: &[Moment], mut start: usize) -> (usize, usize) {
        let essence = |moment: &Moment| {
            let mut state = self.plan.abstraction(self.interpreter, &moment.state);
            self.interpreter.place(&mut state, WATCHER, 0);
            (state, moment.movers)
        };
        let same = |one: usize, other: usize| essence(&moments[one]) == essence(&moments[other]);
        let whole = moments.len() - start;
        let repeats = |length: &usize| {
            whole.is_multiple_of(*length) && (start..start + whole - length).all(|at| same(at, at + length))
        };
        let length = (1..whole).find(repeats).unwrap_or(whole);
        while start > 0 && same(start - 1, start - 1 + length) {
            start -= 1;
        }
        (start, length)
    }

    fn require_broken(&self, states: &[&State], cycle: usize) -> Result<(), Unfinished> {
        // The automaton has not needed an atom that cannot be evaluated, so any value will do for it.
        let atom = |expr: &Expr, position: usize| self.interpreter.holds(states[position], expr).unwrap_or(false);
        let holds = self
            .property
            .formula
            .as_ref()
            .is_some_and(|formula| racewalk_ltl::holds(formula, states.len(), cycle, &atom));
        require(!holds, "the formula holds on it")
    }

    /// The claim, or else the accept label, or else the cycle's first statement.
    fn blamed(&self, cycle: &[Moment]) -> SiteId {
        let mut locations =
            cycle.iter().flat_map(|moment| &moment.state.processes).map(|process| self.interpreter.location(process));
        let label = locations.find(|location| location.accepting && self.property.kind == ErrorKind::AcceptanceCycle);
        self.property.site.or(label.map(|location| location.site)).unwrap_or(cycle[0].site)
    }
}

fn trace(moments: Vec<Moment>) -> Vec<Step> {
    moments.into_iter().filter_map(|moment| moment.step).collect()
}

fn idle(cycle: &[Moment]) -> Vec<Idle> {
    let movers = cycle.iter().fold(Duties::NONE, |movers, moment| movers | moment.movers);
    let unmoved = (0..cycle[0].state.processes.len()).filter(|&pid| !movers.contains(Duties::turn_of(pid)));
    let describe = |pid: usize| {
        let could_move = match cycle.iter().filter(|moment| moment.ready.contains(Duties::turn_of(pid))).count() {
            0 => Readiness::Never,
            ready if ready == cycle.len() => Readiness::Always,
            _ => Readiness::Sometimes,
        };
        Idle { pid: pid as u32, could_move }
    };
    unmoved.map(describe).collect()
}

fn require(condition: bool, otherwise: &str) -> Result<(), Unfinished> {
    if condition { Ok(()) } else { Err(failure(otherwise)) }
}

fn failure(what: &str) -> Unfinished {
    Unfinished::Fault(format!("the interpreter cannot confirm a counterexample: {what}"))
}
