//! The safety check: assertions, end states and run-time errors.

use racewalk_jit::{CompileError, Compiled};
use racewalk_model::interp::{Interpreter, State};
use racewalk_model::ir::{Model, SiteId};
use racewalk_model::space::StateSpace;
use racewalk_reduce::{Plan, Reduced};
use racewalk_report::{Check, Diagnostic, Phase, Reason, Reduction, Verdict};
use racewalk_search::{Exploration, Monitor, Settings, explore};

use crate::claims::not_begun;
use crate::counterexamples::Tracer;
use crate::replay::{Replayer, Unfinished};
use crate::session::Session;
use crate::spread::spreads;
use crate::unreached::unreached;

const NAME: &str = "safety";
const DESCRIPTION: &str = "assertions, end states and run-time errors";
/// The interpreter, the codec and each thread hold several copies of a state, which matters if it is huge.
const BYTES_PER_VALUE: u64 = 64;
/// The sizes of the trial searches from which the reduction learns where it is a waste of time.
const TRIAL_STATES: [u64; 2] = [1 << 10, 1 << 14];

/// Runs the check. It fails only if racewalk itself does.
pub fn check(session: &Session, model: &Model, diagnostics: &mut Vec<Diagnostic>) -> Result<Check, String> {
    let mut check = Check { reason: None, ..not_begun(NAME, DESCRIPTION) };
    let _working_copies = session.budget.charge((model.initial_values() * BYTES_PER_VALUE) as usize);
    if session.budget.exceeded() {
        return Ok(Check { reason: Some(Reason::Memory), ..check });
    }
    let interpreter = Interpreter::new(model);
    match interpreter.initial() {
        Err(failed) => check.errors.push(Replayer::new(model).error(failed.0, &failed.1, Vec::new())),
        Ok(initial) => {
            let mut tracer = Tracer::new(&interpreter, &initial, &session.job.options);
            let searched = match reason_not_to_reduce(session) {
                Some(why) => search_unreduced(session, &mut tracer, why, &mut check),
                None => search_reduced(session, &mut tracer, &mut check),
            };
            match searched {
                Ok(()) => {}
                Err(Unfinished::Fault(what)) => return Err(what),
                Err(Unfinished::Stopped(reason)) => {
                    check.reason = Some(reason);
                    diagnostics.extend(tracer.untraced(reason));
                }
            }
            check.errors = tracer.into_errors();
        }
    }
    check.verdict = match check.reason {
        _ if !check.errors.is_empty() => Verdict::Violated,
        Some(_) => Verdict::Incomplete,
        None => Verdict::Verified,
    };
    Ok(Check { memory: session.budget.peak(), elapsed: session.elapsed(), ..check })
}

fn reason_not_to_reduce(session: &Session) -> Option<&'static str> {
    let options = &session.job.options;
    let bounded = options.depth.map(|_| "a depth bound counts the steps of unreduced runs");
    options.no_reduce.then_some("reduction was switched off").or(bounded)
}

fn settings(session: &Session) -> Settings {
    let options = &session.job.options;
    Settings {
        enough_faults: (!options.keep_going).then_some(1),
        depth: options.depth,
        max_states: session.job.limits.max_states,
        // Those two options ask about all errors, or about the early ones, and a deep one answers neither.
        patience: (!options.keep_going && options.depth.is_none()).then_some(session.patience),
        alone: false,
    }
}

pub fn compile(interpreter: &Interpreter, initial: &State, monitor: &Monitor) -> Result<Compiled, Unfinished> {
    Compiled::new(interpreter, initial, monitor).map_err(|error| match error {
        CompileError::Refused => Unfinished::Stopped(monitor.refusal()),
        CompileError::Machine(error) => Unfinished::Fault(format!("cannot compile the model: {error:?}")),
    })
}

fn search_unreduced(session: &Session, tracer: &mut Tracer, why: &str, check: &mut Check) -> Result<(), Unfinished> {
    check.reductions = Plan::REDUCTIONS.map(|name| Reduction::new(name, Some(why))).into();
    let mut compiled =
        session.limited(NAME, Phase::Compiling, |monitor| compile(tracer.interpreter, tracer.initial, monitor))?;
    let found = session.limited(NAME, Phase::Searching, |monitor| explore(&mut compiled, settings(session), monitor));
    record(check, tracer.interpreter.model(), &compiled, &found, Compiled::reached);
    session.tracing(NAME, found.counts, |monitor| tracer.trace_unreduced(&mut compiled, found, monitor))
}

fn search_reduced(session: &Session, tracer: &mut Tracer, check: &mut Check) -> Result<(), Unfinished> {
    let plan = Plan::new(tracer.interpreter.model());
    check.reductions = plan.reductions.clone();
    let (interpreter, initial) = (Interpreter::new(&plan.model), plan.abstraction(tracer.interpreter, tracer.initial));
    let compiled = session.limited(NAME, Phase::Compiling, |monitor| compile(&interpreter, &initial, monitor))?;
    let mut reduced = Reduced::new(&plan, &interpreter, &initial, compiled);

    let settings = settings(session);
    let found = session.limited(NAME, Phase::Searching, |monitor| {
        for (trial, &states) in TRIAL_STATES.iter().enumerate() {
            if !reduced.reorders() || settings.max_states.is_some_and(|most| most <= states) {
                break;
            }
            let found = explore(
                &mut reduced,
                Settings { max_states: Some(states), patience: None, alone: true, ..settings },
                monitor,
            );
            if found.limit != Some(Reason::States) {
                return found;
            }
            reduced.learn(&found.scratches[0], found.counts.transitions, trial + 1 == TRIAL_STATES.len());
        }
        explore(&mut reduced, settings, monitor)
    });
    check.reductions = reduced.reductions();
    record(check, tracer.interpreter.model(), &reduced.compiled, &found, Reduced::reached);
    session.tracing(NAME, found.counts, |monitor| tracer.trace_reduced(&mut reduced, found, monitor))
}

/// Enters what a search says besides its errors.
fn record<S: StateSpace>(
    check: &mut Check,
    model: &Model,
    compiled: &Compiled,
    found: &Exploration<S>,
    reached: fn(&S::Scratch, SiteId) -> bool,
) {
    (check.states, check.transitions, check.depth) =
        (found.counts.states, found.counts.transitions, found.counts.depth);
    check.reason = found.limit;
    check.spreads = spreads(model, compiled, &found.sample);
    if found.exhaustive {
        check.unreached = unreached(model, |site| found.scratches.iter().any(|scratch| reached(scratch, site)));
    }
}
