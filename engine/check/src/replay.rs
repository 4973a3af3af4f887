//! Building a counterexample with the interpreter.
//!
//! Every step of a trace is the interpreter's own, from the first state to the error. The search only says which
//! successors are worth following, so a fault in the compiler or the search cannot produce a run that the model lacks.

use std::collections::HashMap;

use racewalk_model::interp::{Failure, Interpreter, Interrupted, Path, State, Wanted};
use racewalk_model::ir::SiteId;
use racewalk_model::space::Fault;
use racewalk_report::{Action, Change, Error, Place, Reason, Standing, Step};
use racewalk_search::{Charge, Monitor};

/// A trace is copied on its way to the user: into wire types, and into text.
const COPIES_OF_A_TRACE: usize = 3;
/// What the allocator adds to a short string, roughly.
const ALLOCATION_OVERHEAD: usize = 24;

/// Why there is no trace.
pub enum Untraced {
    Stopped(Reason),
    /// The interpreter does not find what the search did, which is a fault in racewalk.
    Disagreement(String),
}

pub struct Replayer<'a> {
    interpreter: &'a Interpreter<'a>,
    places: HashMap<SiteId, Place>,
}

impl<'a> Replayer<'a> {
    pub fn new(interpreter: &'a Interpreter<'a>) -> Self {
        Self { interpreter, places: HashMap::new() }
    }

    /// Takes the first step that each of `ways` accepts, in turn, and then the first that has one of the `faults`.
    pub fn replay(
        &mut self,
        initial: &State,
        ways: impl Iterator<Item = impl Fn(&State) -> bool>,
        faults: &[Fault],
        monitor: &Monitor,
        memory: &mut Charge,
    ) -> Result<Error, Untraced> {
        let stopped = |Interrupted| Untraced::Stopped(monitor.refusal());
        let (mut state, mut trace) = (initial.clone(), Vec::new());
        for way in ways {
            monitor.poll().map_err(Untraced::Stopped)?;
            let steps = self.interpreter.steps(&state, Wanted::First(&way), monitor).map_err(stopped)?;
            let Some(path) = steps.taken.first() else {
                return Err(Untraced::Disagreement(format!("no step leads on after {}", trace.len())));
            };
            let step = self.step(&state, path);
            memory.add(COPIES_OF_A_TRACE * bytes(&step));
            if monitor.budget.exceeded() {
                return Err(Untraced::Stopped(Reason::Memory));
            }
            trace.push(step);
            state = path.end().expect("a step has a statement").clone();
        }
        let failures = self.interpreter.steps(&state, Wanted::None, monitor).map_err(stopped)?.failures;
        let Some(failure) = failures.into_iter().find(|failure| faults.contains(&failure.fault)) else {
            return Err(Untraced::Disagreement(format!(
                "there is no {} after {} steps",
                faults[0].kind().name(),
                trace.len()
            )));
        };
        Ok(self.error(failure, &state, trace))
    }

    /// Describes a failure of the state that `trace` leads to.
    pub fn error(&mut self, failure: Failure, state: &State, mut trace: Vec<Step>) -> Error {
        let interpreter = self.interpreter;
        let last = failure.path.end().unwrap_or(state);
        if failure.path.end().is_some() {
            trace.push(self.step(state, &failure.path));
        }
        let site = match failure.fault {
            Fault::At(_, site) => site,
            Fault::InvalidEnd => interpreter.bad_end(last).expect("that is the failure").0,
        };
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
            kind: failure.fault.kind(),
            processes: processes.collect(),
            place: self.place(site).clone(),
            values: interpreter.bindings(last),
            message: failure.message,
            trace,
            shortest: true,
        }
    }

    fn step<'s>(&mut self, mut before: &'s State, path: &'s Path) -> Step {
        let (interpreter, model) = (self.interpreter, self.interpreter.model());
        let actions = path.executed.iter().map(|executed| {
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

/// About how much memory a step takes.
fn bytes(step: &Step) -> usize {
    let text = |texts: &[&String]| texts.iter().map(|text| text.len() + ALLOCATION_OVERHEAD).sum::<usize>();
    let of_change = |change: &Change| size_of::<Change>() + text(&[&change.name, &change.before, &change.after]);
    let of_action = |action: &Action| {
        let texts = text(&[&action.process, &action.file, &action.statement, &action.output]);
        size_of::<Action>() + texts + action.changes.iter().map(of_change).sum::<usize>()
    };
    size_of::<Step>() + step.actions.iter().map(of_action).sum::<usize>()
}
