//! The stages that checks of every kind go through.

use std::ops::RangeInclusive;

use racewalk_jit::{CompileError, Compiled};
use racewalk_model::interp::{Interpreter, State};
use racewalk_model::ir::Model;
use racewalk_model::space::{Fault, StateSpace};
use racewalk_reduce::{Lessons, Plan, Reduced};
use racewalk_report::{Check, Diagnostic, Options, Reason, Severity};
use racewalk_search::{Budget, Charge, Counts, Exploration, Monitor, Settings, explore};

/// The interpreter, the codec and each thread hold several copies of a state, which matters if it is huge.
const BYTES_PER_VALUE: u64 = 64;
/// The sizes of the two trial searches from which the reduction learns where it is a waste of time. The second is
/// smaller if it would take more than so many failed tests.
const FIRST_TRIAL: u64 = 1 << 10;
pub const SECOND_TRIAL: RangeInclusive<u64> = 1 << 11..=1 << 14;
const TRIAL_TESTS: u64 = 1 << 16;
/// After a reduced search has found an error, a plainer one of up to this size looks for a shortest run to it.
pub const UNREDUCED_STATES: u64 = 300_000;
/// It has done its duty once it has finished the level in which it expands this many.
pub const LESSON_STATES: u64 = 100_000;

/// A space, and what a search of it has found.
pub type Searched<'p> = (Reduced<'p>, Exploration<Reduced<'p>>);

/// Why a stage of a check has not come to its end.
pub enum Unfinished {
    Stopped(Reason),
    /// racewalk itself has gone wrong.
    Fault(String),
}

impl From<Reason> for Unfinished {
    fn from(reason: Reason) -> Self {
        Self::Stopped(reason)
    }
}

pub fn reserve_working_copies(budget: &Budget, model: &Model) -> Result<Charge, Reason> {
    let charge = budget.charge((model.initial_values() * BYTES_PER_VALUE) as usize);
    if budget.exceeded() { Err(Reason::Memory) } else { Ok(charge) }
}

pub fn reason_not_to_reduce(options: &Options) -> Option<&'static str> {
    let bounded = options.depth.map(|_| "a depth bound counts the steps of unreduced runs");
    options.no_reduce.then_some("reduction was switched off").or(bounded)
}

pub fn compile(interpreter: &Interpreter, initial: &State, monitor: &Monitor) -> Result<Compiled, Unfinished> {
    Compiled::new(interpreter, initial, monitor).map_err(|error| match error {
        CompileError::Refused => Unfinished::Stopped(monitor.refusal()),
        CompileError::Machine(error) => Unfinished::Fault(format!("cannot compile the model: {error:?}")),
    })
}

/// `initial` is the first state of the model that the plan was made for.
pub fn compile_plan<'p>(
    plan: &'p Plan,
    initial: &State,
    options: &Options,
    monitor: &Monitor,
) -> Result<Reduced<'p>, Unfinished> {
    let interpreter = Interpreter::new(&plan.model);
    let initial = plan.abstraction(&interpreter, initial);
    let reduced = Reduced::new(plan, &interpreter, &initial, compile(&interpreter, &initial, monitor)?);
    Ok(options.stubborn.then(|| reduced.with_stubborn_sets()).flatten().unwrap_or(reduced))
}

/// Lets the reduction learn from trial searches. If one of them comes to its end, it gives that one.
pub fn try_out<'p>(reduced: &mut Reduced<'p>, settings: Settings, monitor: &Monitor) -> Option<Searched<'p>> {
    let mut states = FIRST_TRIAL;
    for is_second in [false, true] {
        if !reduced.reorders() || settings.max_states.is_some_and(|most| most <= states) {
            break;
        }
        // Threads may widen a space in any order, which a later probe must not depend on. So they get a copy.
        let mut copy = reduced.on_trial();
        let found =
            explore(&mut copy, Settings { max_states: Some(states), patience: None, vault: None, ..settings }, monitor);
        // With fewer states it has had all the effort that there is, and says nothing of what is worth testing.
        if found.limit != Some(Reason::States) || found.counts.states < states {
            return Some((copy, found));
        }
        let lessons = Lessons::of(&found.scratches);
        let tests = lessons.failures();
        // A second trial that could afford hardly more states would show nothing new.
        let is_last = is_second || tests * (SECOND_TRIAL.start() / FIRST_TRIAL) >= TRIAL_TESTS;
        reduced.learn(&lessons, found.counts.transitions, is_last);
        if is_last {
            break;
        }
        states = (states * TRIAL_TESTS / tests.max(1)).clamp(*SECOND_TRIAL.start(), *SECOND_TRIAL.end());
    }
    None
}

pub fn enter_size(check: &mut Check, compiled: &Compiled, Counts { states, transitions, depth }: Counts) {
    check.vector_bytes = 8 * compiled.weight() as u64;
    (check.states, check.transitions, check.depth) = (states, transitions, depth);
}

/// Whether a fault is a run-time error, of a process or of the watcher.
pub fn cuts_run_short(fault: Fault) -> bool {
    fault.kind().cuts_run_short()
}

/// Tells of a run-time error that keeps a property from being proved.
pub fn warn_of_cut_run(model: &Model, fault: Fault, diagnostics: &mut Vec<Diagnostic>) {
    let kind = fault.kind().name().replace('_', " ");
    let (message, help) = match fault {
        Fault::Watcher(..) => (format!("in some state, evaluating this is an error ({kind})"), None),
        _ => (
            format!("some runs end here in an error ({kind}), so they cannot be judged"),
            Some("the safety check shows such a run"),
        ),
    };
    let place = fault.site().map(|site| model.sources.place(model[site].span));
    let warning = Diagnostic {
        place,
        help: help.map(str::to_owned),
        ..Diagnostic::new(Severity::Warning, "run_time_error", message)
    };
    if !diagnostics.contains(&warning) {
        diagnostics.push(warning);
    }
}

/// Says that an error was met, although it cannot be shown and so does not count.
pub fn untraced(model: &Model, fault: Fault, reason: Reason) -> Diagnostic {
    let (cause, help) = match reason {
        Reason::Memory => ("there was not enough memory for its trace", "raise the memory limit to see it"),
        _ => ("the job was stopped before its trace was ready", "run the check again to see it"),
    };
    let message = format!("the search met an error ({}), but {cause}", fault.kind().name());
    let place = fault.site().map(|site| model.sources.place(model[site].span));
    Diagnostic { place, help: Some(help.to_owned()), ..Diagnostic::new(Severity::Warning, "untraced_error", message) }
}
