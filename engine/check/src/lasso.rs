//! Replaying a run that breaks a property of runs, and checking that it does.
//!
//! The interpreter takes every step on the model as it was written. The result is then judged by the formula's own
//! meaning and by the definition of fairness, neither of which the search has used.

use racewalk_explain::Cause;
use racewalk_model::duties::Duties;
use racewalk_model::interp::{Interpreter, Path, State, Steps, Wanted};
use racewalk_model::ir::{Expr, SiteId, WATCHER};
use racewalk_reduce::{Plan, Reduced, Single};
use racewalk_report::{Cycle, Error, ErrorKind, Idle, Readiness, Reason};
use racewalk_search::{Ending, Monitor, Run};

use crate::agenda::RunProperty;
use crate::replay::{Replayer, Walk, failed, unfolded};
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
    /// Empty if the run has stopped, and the state repeats.
    path: Path,
    /// The processes that have a step of their own.
    ready: Duties,
}

impl Moment {
    fn moves(&self) -> bool {
        self.path.end().is_some()
    }
}

impl<'a> Witness<'a> {
    pub fn replay(self, mut state: State, run: &Run<Reduced>) -> Result<Error, Unfinished> {
        let of_process =
            if let Ending::Fault(fault) = run.ending { Some(fault).filter(|fault| fault.takes_step()) } else { None };
        let singles = unfolded(&run.space, run.ways(), of_process.as_slice(), self.monitor)?;
        let (mut moments, mut memory) = (Vec::new(), self.monitor.budget.charge(0));
        let state_bytes = 4 * self.interpreter.model().initial_values() as usize + 128 * (1 + state.processes.len());
        for single in &singles {
            let moment = self.advance(&mut state, single, &run.space)?;
            memory.add(state_bytes * (1 + moment.path.executed().count()));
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
            Ending::Fault(fault) if fault.takes_step() => {
                let wanted = |steps: Steps| steps.failures.into_iter().find(|failure| failure.fault == fault);
                let found = self.replayer.find(&state, Wanted::None, self.monitor, wanted)?;
                let found = found.ok_or_else(|| failure("the error is not there"))?;
                let error = failed(self.interpreter, self.told(moments, 0, &state)?.story, &state, found);
                Ok(Error { shortest: run.is_nearest && !run.space.reorders(), ..error })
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
                let error =
                    self.told(moments, 0, &state)?.story.end(&state, self.cause(), ErrorKind::Claim, message, site);
                Ok(Error { shortest: run.is_nearest && !run.space.reorders(), ..error })
            }
        }
    }

    fn advance(&self, state: &mut State, single: &Single, space: &Reduced) -> Result<Moment, Unfinished> {
        let moves = single.begins_edge.then(|| self.replayer.watch(state, self.monitor)).transpose()?;
        let watched: Vec<State> = match &moves {
            Some(moves) => moves.taken.iter().filter_map(Path::end).cloned().collect(),
            None => vec![state.clone()],
        };
        let arrives = |next: &State| space.encode(self.interpreter, next).as_ref() == Some(&single.vector);
        for before in watched {
            let choose = |steps: Steps| {
                let cut_short = steps.failures.iter().filter(|failure| failure.fault.kind().cuts_run_short());
                let begun = steps.taken.iter().chain(cut_short.map(|failure| &failure.path));
                let ready = begun.fold(Duties::NONE, |ready, path| ready | Duties::turn_of(path.choice.pid as usize));
                if ready == Duties::NONE {
                    return arrives(&before).then_some((Path::default(), ready));
                }
                let fits =
                    |path: &Path| single.may_neglect.contains(ready - path.movers) && path.end().is_some_and(arrives);
                Some((steps.taken.into_iter().find(fits)?, ready))
            };
            if let Some((path, ready)) = self.replayer.find(&before, Wanted::All, self.monitor, choose)? {
                let next = path.end().unwrap_or(&before).clone();
                return Ok(Moment { state: std::mem::replace(state, next), path, ready });
            }
        }
        Err(failure("no step leads on"))
    }

    /// The moments from `start` on are the cycle, and `last` is the state after them.
    fn lasso(self, mut moments: Vec<Moment>, start: usize, last: &State) -> Result<Error, Unfinished> {
        let following = self.interpreter.model().following().expect("the model has such a watcher");
        let abstraction = |state: &State| self.plan.abstraction(self.interpreter, state);
        require(abstraction(&moments[start].state) == abstraction(last), "the cycle does not close")?;
        let accepting = |moment: &Moment| self.interpreter.standing(&moment.state, WATCHER).accepting;
        require(moments[start..].iter().any(accepting), "the claim does not accept the cycle")?;
        require(following.repeats_end || moments.iter().all(Moment::moves), "the run ends")?;

        let (start, length) = self.tightened(&moments, start);
        let last = moments.get(start + length).map_or(last, |moment| &moment.state).clone();
        moments.truncate(start + length);
        self.require_broken(&moments.iter().map(|moment| &moment.state).collect::<Vec<_>>(), start)?;
        let steps_before = moments[..start].iter().filter(|moment| moment.moves()).count();
        let cycle = Cycle { start: steps_before as u64, idle: idle(&moments[start..]), verdict_if_fair: None };
        require(cycle.is_fair() || !following.fair, "the cycle is not fair")?;

        let (site, message) = (self.blamed(&moments[start..]), self.property.wording.message.clone());
        let error =
            self.told(moments, steps_before, &last)?.story.end(&last, self.cause(), self.property.kind, message, site);
        Ok(Error { shortest: false, cycle: Some(cycle), ..error })
    }

    /// The earliest start and the least length of the same cycle. The search's are later and longer, since for it the
    /// watcher has to be back where it was too.
    fn tightened(&self, moments: &[Moment], mut start: usize) -> (usize, usize) {
        let essence = |moment: &Moment| {
            let mut state = self.plan.abstraction(self.interpreter, &moment.state);
            self.interpreter.place(&mut state, WATCHER, 0);
            (state, moment.path.movers)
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
        self.property
            .site
            .or(label.map(|location| location.site))
            .or(cycle[0].path.executed().next().map(|first| first.site))
            .unwrap_or_default()
    }

    /// `cycle` is how many steps come before the cycle, or 0.
    fn told(&self, moments: Vec<Moment>, cycle: usize, last: &State) -> Result<Walk<'a>, Reason> {
        let steps = moments.iter().filter(|moment| moment.moves()).count();
        let mut walk = self.replayer.walk(last.clone(), cycle, steps, self.monitor);
        for Moment { state, path, .. } in moments.into_iter().filter(Moment::moves) {
            walk.state = state;
            walk.take(path, self.monitor)?;
        }
        Ok(walk)
    }

    fn cause(&self) -> Cause<'a> {
        let model = self.interpreter.model();
        Cause::Values(model.watcher.iter().flat_map(|watcher| model[watcher.proc_type].expressions()).collect())
    }
}

fn idle(cycle: &[Moment]) -> Vec<Idle> {
    let movers = cycle.iter().fold(Duties::NONE, |movers, moment| movers | moment.path.movers);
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
