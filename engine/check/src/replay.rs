//! Building a counterexample with the interpreter.
//!
//! Every step of a trace is the interpreter's own, from the first state to the error. The search only says which
//! successors are worth following, so a fault in the compiler or the search cannot produce a run that the model lacks.

use std::collections::HashMap;
use std::rc::Rc;

use racewalk_model::duties::Duties;
use racewalk_model::interp::{Failure, Interpreter, Interrupted, Path, State, Steps, Wanted};
use racewalk_model::ir::{Model, SiteId};
use racewalk_model::space::{Fault, Interruption};
use racewalk_reduce::{Reduced, Single};
use racewalk_report::{Action, Change, Error, ErrorKind, Place, Reason, Standing, Step};
use racewalk_search::{Charge, Monitor};

use crate::stages::Unfinished;

/// A trace is copied on its way to the user: into wire types, and into text.
const COPIES_OF_A_TRACE: usize = 3;
/// What the allocator adds to a short string, roughly.
const ALLOCATION_OVERHEAD: usize = 24;

/// How far a step that is known to be endless is followed.
const ENDLESS_STATEMENTS: u64 = 1 << 20;

pub struct Replayer<'a> {
    interpreter: Rc<Interpreter<'a>>,
    /// One that takes a very long step to be endless, if the search has proved that one is.
    impatient: Option<Rc<Interpreter<'a>>>,
    places: HashMap<SiteId, Place>,
    /// The memory of the traces built so far.
    memory: Vec<Charge>,
}

/// A run, as far as it has been replayed.
struct Walk {
    state: State,
    trace: Vec<Step>,
    memory: Charge,
}

impl<'a> Replayer<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self {
            interpreter: Rc::new(Interpreter::new(model)),
            impatient: None,
            places: HashMap::new(),
            memory: Vec::new(),
        }
    }

    /// Says that the search has proved a step to be endless, so that it need not be followed all the way round.
    pub fn expect_endless_step(&mut self) {
        let mut interpreter = Interpreter::new(self.interpreter.model());
        interpreter.longest_step = ENDLESS_STATEMENTS;
        self.impatient = Some(Rc::new(interpreter));
    }

    /// The first thing that `find` finds among a state's steps. A step that looks endless may only be long, so the
    /// impatient interpreter can be believed only if it finds something.
    pub fn find<T>(
        &self,
        state: &State,
        wanted: Wanted,
        monitor: &Monitor,
        find: impl Fn(Steps) -> Option<T>,
    ) -> Result<Option<T>, Unfinished> {
        for interpreter in self.impatient.iter().chain([&self.interpreter]) {
            let steps = interpreter
                .steps(state, wanted, monitor)
                .map_err(|Interrupted| Unfinished::Stopped(monitor.refusal()))?;
            if let Some(found) = find(steps) {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// The watcher's moves and errors.
    pub fn watch(&self, state: &State, monitor: &Monitor) -> Result<Steps, Unfinished> {
        self.interpreter.watch(state, monitor).map_err(|Interrupted| monitor.refusal().into())
    }

    /// Takes the first step that each of `ways` accepts, in turn, and then the first that has one of the `faults`.
    pub fn replay(
        &mut self,
        initial: &State,
        ways: impl Iterator<Item = impl Fn(&State) -> bool>,
        faults: &[Fault],
        monitor: &Monitor,
    ) -> Result<Error, Unfinished> {
        let mut walk = Walk { state: initial.clone(), trace: Vec::new(), memory: monitor.budget.charge(0) };
        for way in ways {
            while !self.advance(&mut walk, &way, monitor)? {
                self.remove_process(&mut walk, "no step leads on", monitor)?;
            }
        }
        loop {
            let wanted = |steps: Steps| steps.failures.into_iter().find(|failure| faults.contains(&failure.fault));
            let failure = match faults[0] {
                Fault::Watcher(..) => wanted(self.watch(&walk.state, monitor)?),
                _ => self.find(&walk.state, Wanted::None, monitor, wanted)?,
            };
            if let Some(failure) = failure {
                self.memory.push(walk.memory);
                return Ok(self.error(failure, &walk.state, walk.trace));
            }
            self.remove_process(&mut walk, "the error is not there", monitor)?;
        }
    }

    /// Takes the first step to a state that `way` accepts, and tells whether there is one.
    fn advance(
        &mut self,
        walk: &mut Walk,
        way: &dyn Fn(&State) -> bool,
        monitor: &Monitor,
    ) -> Result<bool, Unfinished> {
        monitor.poll()?;
        let Some(path) = self.find(&walk.state, Wanted::First(way), monitor, |mut steps| steps.taken.pop())? else {
            return Ok(false);
        };
        let step = self.step(&walk.state, &path);
        walk.memory.add(bytes(&step));
        walk.trace.push(step);
        walk.state = path.end().expect("a step has a statement").clone();
        if monitor.budget.exceeded() { Err(Unfinished::Stopped(Reason::Memory)) } else { Ok(true) }
    }

    /// A reduced search may leave finished processes in place, but they must go before a timeout or a deadlock. If
    /// there is none, the interpreter does not find what the search did.
    fn remove_process(&mut self, walk: &mut Walk, otherwise: &str, monitor: &Monitor) -> Result<(), Unfinished> {
        let processes = walk.state.processes.len();
        if self.advance(walk, &|next| next.processes.len() < processes, monitor)? {
            return Ok(());
        }
        Err(Unfinished::Fault(format!(
            "the interpreter cannot replay a counterexample: {otherwise} after {} steps",
            walk.trace.len()
        )))
    }

    /// Describes a failure of the state that `trace` leads to.
    pub fn error(&mut self, failure: Failure, state: &State, mut trace: Vec<Step>) -> Error {
        let last = failure.path.end().filter(|_| failure.fault.takes_step());
        trace.extend(last.map(|_| self.step(state, &failure.path)));
        let last = last.unwrap_or(state);
        let site =
            failure.fault.site().or_else(|| Some(self.interpreter.bad_end(last)?.0)).expect("that is the failure");
        self.describe(failure.fault.kind(), failure.message, site, last, trace)
    }

    /// An error with a trace that ends in the state `last`.
    pub fn describe(
        &mut self,
        kind: ErrorKind,
        message: String,
        site: SiteId,
        last: &State,
        trace: Vec<Step>,
    ) -> Error {
        let interpreter = self.interpreter.clone();
        let processes = last.processes.iter().enumerate().map(|(pid, process)| {
            let (location, model) = (interpreter.location(process), interpreter.model());
            let place = self.place(location.site);
            Standing {
                pid: pid as u32,
                process: model[process.proc_type].name.clone(),
                file: place.file.clone(),
                line: place.line,
                statement: model[location.site].text.clone(),
                valid_end: location.valid_end,
            }
        });
        Error {
            kind,
            processes: processes.collect(),
            place: self.place(site).clone(),
            values: interpreter.bindings(last),
            message,
            trace,
            shortest: true,
            cycle: None,
        }
    }

    pub fn step<'s>(&mut self, mut before: &'s State, path: &'s Path) -> Step {
        let (interpreter, model) = (self.interpreter.clone(), self.interpreter.model());
        let actions = path.executed().map(|executed| {
            let place = self.place(executed.site);
            Action {
                pid: executed.pid as u32,
                process: model[executed.proc_type].name.clone(),
                file: place.file.clone(),
                line: place.line,
                column: place.column,
                statement: model[executed.site].text.clone(),
                changes: interpreter.changes(std::mem::replace(&mut before, &executed.after), &executed.after),
                output: executed.output.clone(),
            }
        });
        Step { actions: actions.collect(), omitted: path.omitted }
    }

    fn place(&mut self, site: SiteId) -> &Place {
        let model = self.interpreter.model();
        self.places.entry(site).or_insert_with(|| model.sources.place(model[site].span))
    }
}

/// About how much memory a step takes, with its copies.
pub fn bytes(step: &Step) -> usize {
    let text = |texts: &[&String]| texts.iter().map(|text| text.len() + ALLOCATION_OVERHEAD).sum::<usize>();
    let of_change = |change: &Change| size_of::<Change>() + text(&[&change.name, &change.before, &change.after]);
    let of_action = |action: &Action| {
        let texts = text(&[&action.process, &action.file, &action.statement, &action.output]);
        size_of::<Action>() + texts + action.changes.iter().map(of_change).sum::<usize>()
    };
    COPIES_OF_A_TRACE * (size_of::<Step>() + step.actions.iter().map(of_action).sum::<usize>())
}

/// The single steps of a run of a reduced space.
pub fn unfolded(
    reduced: &Reduced,
    ways: impl Iterator<Item = impl Fn(&[u64], Duties) -> bool>,
    faults: &[Fault],
    monitor: &Monitor,
) -> Result<Vec<Single>, Unfinished> {
    match reduced.unfold(ways, faults, monitor) {
        Ok(Some(run)) => Ok(run),
        Err(Interruption::Refused) => Err(monitor.refusal().into()),
        _ => Err(Unfinished::Fault("a reduced run cannot be followed again".to_owned())),
    }
}
