//! Building a counterexample with the interpreter.
//!
//! Every step of a trace is the interpreter's own, from the first state to the error. The search only says which
//! successors are worth following, so a fault in the compiler or the search cannot produce a run that the model lacks.

use racewalk_explain::{Cause, Story};
use racewalk_model::duties::Duties;
use racewalk_model::interp::{Failure, Interpreter, Interrupted, Path, State, Steps, Wanted};
use racewalk_model::space::{Fault, Interruption};
use racewalk_reduce::{Reduced, Single};
use racewalk_report::{Action, Change, Error, Options, Reason, Statement, Step, Transfer};
use racewalk_search::{Charge, Monitor};

use crate::stages::Unfinished;

/// A trace is encoded on its way to the user, and there it is copied again.
const ENCODINGS_OF_A_TRACE: usize = 2;
/// What the allocator adds to a small block, roughly. An encoded text and a number or two take no more.
const ALLOCATION_OVERHEAD: usize = 24;

/// How far a step that is known to be endless is followed.
pub const ENDLESS_STATEMENTS: u64 = 1 << 20;

pub struct Replayer<'a> {
    interpreter: &'a Interpreter<'a>,
    /// One that takes a very long step to be endless, if the search has proved that one is.
    impatient: Option<Interpreter<'a>>,
    told_steps: Option<u64>,
    /// The memory of the traces built so far.
    memory: Vec<Charge>,
}

/// A run, as far as it has been replayed.
pub struct Walk<'a> {
    pub state: State,
    pub story: Story<'a>,
    memory: Charge,
}

impl<'a> Walk<'a> {
    pub fn new(story: Story<'a>, state: State, monitor: &Monitor) -> Self {
        Self { state, story, memory: monitor.budget.charge(0) }
    }

    /// Takes a step from its state.
    pub fn take(&mut self, path: Path, monitor: &Monitor) -> Result<(), Reason> {
        self.memory.add(bytes(self.story.tell(&self.state, &path)));
        self.state = path.into_end().expect("a step has a statement");
        if monitor.budget.exceeded() { Err(Reason::Memory) } else { monitor.poll() }
    }
}

/// Ends a story with a failure of the state that it has led to.
pub fn failed(
    interpreter: &Interpreter,
    mut story: Story,
    state: &State,
    Failure { fault, message, path }: Failure,
) -> Error {
    let model = interpreter.model();
    let (cause, last) = match (fault, path.end()) {
        (Fault::InvalidEnd, _) => (Cause::Deadlock, state),
        (Fault::Watcher(_, site), _) => {
            let edges = model
                .watcher
                .iter()
                .flat_map(|watcher| &model[watcher.proc_type].locations)
                .flat_map(|location| &location.edges);
            (Cause::Values(edges.filter(|edge| edge.site == site).flat_map(|edge| edge.operands()).collect()), state)
        }
        (_, Some(end)) => {
            story.tell(state, &path);
            (Cause::Statement, end)
        }
        (_, None) => (Cause::Statement, state),
    };
    let site = fault.site().or_else(|| Some(interpreter.bad_end(last)?.0)).expect("that is the failure");
    story.end(last, cause, fault.kind(), message, site)
}

impl<'a> Replayer<'a> {
    pub fn new(interpreter: &'a Interpreter<'a>, options: &Options) -> Self {
        Self { interpreter, impatient: None, told_steps: options.told_steps, memory: Vec::new() }
    }

    /// A run of no steps. It is expected to have `steps` of them, and `cycle` before its cycle if it has one.
    pub fn walk(&self, state: State, cycle: usize, steps: usize, monitor: &Monitor) -> Walk<'a> {
        Walk::new(Story::abridged(self.interpreter, self.told_steps, cycle, steps), state, monitor)
    }

    /// Says that the search has proved a step to be endless, so that it need not be followed all the way round.
    pub fn expect_endless_step(&mut self) {
        let mut interpreter = Interpreter::new(self.interpreter.model());
        interpreter.longest_step = ENDLESS_STATEMENTS;
        self.impatient = Some(interpreter);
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
        for interpreter in self.impatient.iter().chain([self.interpreter]) {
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
        ways: impl ExactSizeIterator<Item = impl Fn(&State) -> bool>,
        faults: &[Fault],
        monitor: &Monitor,
    ) -> Result<Error, Unfinished> {
        let mut walk = self.walk(initial.clone(), 0, ways.len(), monitor);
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
                return Ok(failed(self.interpreter, walk.story, &walk.state, failure));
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
        let Some(path) = self.find(&walk.state, Wanted::First(way), monitor, |mut steps| steps.taken.pop())? else {
            return Ok(false);
        };
        walk.take(path, monitor)?;
        Ok(true)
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
            walk.story.steps()
        )))
    }
}

/// About how much memory a step takes, with its copies.
fn bytes(step: &Step) -> usize {
    let texts = |texts: &[&str]| -> usize {
        texts.iter().map(|text| (1 + ENCODINGS_OF_A_TRACE) * text.len() + ALLOCATION_OVERHEAD).sum()
    };
    let of_change = |change: &Change| size_of::<Change>() + texts(&[&change.name, &change.before, &change.after]);
    let of_transfer = |transfer: &Transfer| {
        size_of::<Transfer>() + transfer.fields.iter().map(|field| ALLOCATION_OVERHEAD + texts(&[field])).sum::<usize>()
    };
    let of_action = |action: &Action| {
        let Statement { process, file, text, normal_form, .. } = &*action.statement;
        size_of::<Action>()
            + texts(&[process, file, text, normal_form, &action.output])
            + action.transfer.as_deref().map_or(0, of_transfer)
            + action.changes.iter().map(of_change).sum::<usize>()
    };
    (1 + ENCODINGS_OF_A_TRACE) * size_of::<Step>() + step.actions.iter().map(of_action).sum::<usize>()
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
