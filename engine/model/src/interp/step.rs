//! Whole steps: who may move, and how indivisible sequences go on.

use std::cmp::Reverse;

use racewalk_report::{Choice, ErrorKind};
use smallvec::SmallVec;

use super::edge::{Event, Mode, Turn};
use super::eval::Scope;
use super::{Failure, Interpreter, Path, State, Trap};
use crate::ir::{Expr, SiteId, Then, WATCHER};
use crate::lasso::Lasso;
use crate::space::{Allowance, Fault};

/// What can happen in a state. Both lists are in the order that breaks ties between traces: highest pid first, then
/// edge order.
#[derive(Debug, Default)]
pub struct Steps {
    /// The steps that have a successor, which is the [`Path::end`] of each.
    pub taken: Vec<Path>,
    /// For each process, its first way to each error.
    pub failures: Vec<Failure>,
}

/// The [`Allowance`] said to stop.
#[derive(Debug)]
pub struct Interrupted;

/// Which steps to keep. A state can have millions.
#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    /// All of them.
    All,
    /// The first whose successor passes a test. The processes after the one that has it are not tried.
    First(&'a dyn Fn(&State) -> bool),
    /// Those of the process with this pid. If it has any, no other process is tried.
    Of(usize),
    /// None: only the errors matter.
    None,
}

/// How the caller limits the work and what is kept.
#[derive(Clone, Copy)]
struct Request<'a> {
    wanted: Wanted<'a>,
    allowance: &'a dyn Allowance,
}

impl Steps {
    /// Only for the steps of one process.
    fn add_failure(&mut self, pid: usize, mut failure: Failure) {
        if self.failures.iter().all(|known| known.fault != failure.fault) {
            failure.path.choice = Choice { pid: pid as u32, way: self.failures.len() as u32, fails: true };
            self.failures.push(failure);
        }
    }
}

impl Interpreter<'_> {
    /// Finds a state's errors, and the steps that are wanted. The watcher has no part in them.
    pub fn steps(&self, state: &State, wanted: Wanted, allowance: &dyn Allowance) -> Result<Steps, Interrupted> {
        let priority = |pid: usize| state.processes[pid].priority;
        let is_named = |pid: usize| matches!(wanted, Wanted::Of(named) if named == pid);
        let mut order: SmallVec<[usize; 16]> = (0..state.processes.len()).rev().collect();
        order.sort_unstable_by_key(|&pid| Reverse((priority(pid), is_named(pid), pid)));

        let mut steps = Steps::default();
        for timeout in [false, true] {
            for peers in order.chunk_by(|&a, &b| priority(a) == priority(b)) {
                let mut moved = false;
                for &pid in peers {
                    let scope = Scope { pid, timeout, ..Scope::default() };
                    moved |= self.steps_of(state, scope, Request { wanted, allowance }, &mut steps)?;
                    if matches!(wanted, Wanted::First(_) | Wanted::Of(_)) && !steps.taken.is_empty() {
                        break;
                    }
                }
                if moved {
                    return Ok(steps);
                }
            }
        }
        if let Some((_, message)) = self.bad_end(state) {
            let message = message.to_owned();
            steps.failures.push(Failure { fault: Fault::InvalidEnd, message, path: Path::default() });
        }
        Ok(steps)
    }

    /// Finds the watcher's moves in a state, and its errors. The model must have one.
    pub fn watch(&self, state: &State, allowance: &dyn Allowance) -> Result<Steps, Interrupted> {
        let mut steps = Steps::default();
        self.steps_of(state, self.watcher_scope(state), Request { wanted: Wanted::All, allowance }, &mut steps)?;
        steps.failures.iter_mut().for_each(|failure| failure.fault = failure.fault.of_watcher());
        Ok(steps)
    }

    /// Whether a claim's expression is true in a state. `None` means a run-time error.
    pub fn holds(&self, state: &State, condition: &Expr) -> Option<bool> {
        self.eval(state, self.watcher_scope(state), condition).ok().map(|value| value != 0)
    }

    pub(super) fn watcher_scope(&self, state: &State) -> Scope<'static> {
        let timeout = !(0..state.processes.len()).any(|pid| self.can_move(state, Scope { pid, ..Scope::default() }));
        Scope { pid: WATCHER, timeout, ..Scope::default() }
    }

    /// What to blame and why, if it is an error for a state to have no step.
    pub fn bad_end(&self, state: &State) -> Option<(SiteId, &'static str)> {
        let mut locations = state.processes.iter().rev().map(|process| self.location(process));
        if let Some(stuck) = locations.find(|location| !location.valid_end) {
            return Some((stuck.site, "no process can move, and not all have finished"));
        }
        let unfinished = self.model.unfinished.filter(|&var| self.values(&state.globals, var) != [0])?;
        Some((self.model[unfinished].site, "the run ends while this block still expects events"))
    }

    /// Adds the steps that one process begins, and tells whether it has an executable edge.
    fn steps_of(&self, state: &State, scope: Scope, request: Request, all: &mut Steps) -> Result<bool, Interrupted> {
        let mut events = Vec::new();
        let moved = self.take_turn(Turn::new(state, &Path::default(), scope, Mode::Choose), &mut events);

        if events.is_empty() {
            return Ok(moved);
        }

        let (mut own, mut choice) = (Steps::default(), Choice { pid: scope.pid as u32, way: 0, fails: false });
        let mut lasso: Lasso<(State, usize, Then, bool)> = Lasso::default();
        let mut stack: SmallVec<[(Event, u64, bool); 2]> =
            events.drain(..).rev().map(|event| (event, 1, scope.timeout)).collect();
        while let Some((event, depth, timeout)) = stack.pop() {
            let (mut path, pid, then) = match event {
                Event::Moved(path, pid, then) => (path, pid, then),
                Event::Failed(failure) => {
                    own.add_failure(scope.pid, failure);
                    continue;
                }
            };
            let reached = path.end().expect("a move is on its path");
            let timeout = timeout && then == Then::Deterministic;
            if then != Then::Release {
                if request.allowance.should_stop() {
                    return Err(Interrupted);
                }
                let repeats = |mark: &(State, usize, Then, bool)| {
                    (&mark.0, mark.1, mark.2, mark.3) == (reached, pid, then, timeout)
                };
                if depth > self.longest_step || lasso.closes(depth, repeats, || (reached.clone(), pid, then, timeout)) {
                    let fault = Fault::At(ErrorKind::EndlessAtomic, self.standing(state, scope.pid).site);
                    let message = "an atomic or d_step sequence that starts here can loop for ever".to_owned();
                    own.failures.clear();
                    own.add_failure(scope.pid, Failure { fault, message, path });
                    all.failures.append(&mut own.failures);
                    return Ok(true);
                }
            }
            let onward = Scope { pid, timeout, ..Scope::default() };
            let goes_on = self.go_on(Turn::new(reached, &path, onward, Mode::Choose), then, &mut events);
            stack.extend(events.drain(..).rev().map(|event| (event, depth + 1, timeout)));
            let keep = !goes_on
                && match request.wanted {
                    Wanted::All => true,
                    Wanted::First(test) => own.taken.is_empty() && test(reached),
                    Wanted::Of(named) => named == scope.pid,
                    Wanted::None => false,
                };
            if keep {
                path.choice = choice;
                own.taken.push(path);
            }
            choice.way += u32::from(!goes_on);
        }
        if all.taken.is_empty() {
            all.taken = own.taken;
        } else {
            all.taken.append(&mut own.taken);
        }
        all.failures.append(&mut own.failures);
        Ok(moved)
    }

    /// Lets the process that has just moved take its next edge, and tells whether the step goes on.
    fn go_on(&self, turn: Turn, then: Then, events: &mut Vec<Event>) -> bool {
        match then {
            Then::Release => false,
            Then::Atomic => !self.outranked(turn.state, turn.scope) && self.take_turn(turn, events),
            Then::Deterministic => {
                if !self.take_turn(Turn { mode: Mode::Continue, ..turn }, events) {
                    let site = self.standing(turn.state, turn.scope.pid).site;
                    let message = format!("a d_step cannot wait, but {} blocks", self.model[site].text);
                    events.push(self.fail(turn, site, turn.state.clone(), Trap::new(ErrorKind::DStepBlocks, message)));
                }
                true
            }
        }
    }

    fn outranked(&self, state: &State, scope: Scope) -> bool {
        let own = state.processes.get(scope.pid).map_or(u8::MAX, |process| process.priority);
        let mut processes = state.processes.iter().enumerate();
        processes.any(|(pid, other)| other.priority > own && self.can_move(state, Scope { pid, ..scope }))
    }
}
