//! The safety check: assertions, end states and run-time errors.

use std::collections::BTreeMap;

use racewalk_jit::{CompileError, Compiled};
use racewalk_model::interp::{Interpreter, State};
use racewalk_model::ir::Model;
use racewalk_model::space::Fault;
use racewalk_report::{Check, Diagnostic, Error, Phase, Reason, Severity, Verdict};
use racewalk_search::{DeepError, Goal, Guide, History, MAX_GOALS, Monitor, Settings, explore};

use crate::claims::not_begun;
use crate::replay::{Replayer, Untraced};
use crate::session::Session;
use crate::unreached::unreached;

const NAME: &str = "safety";
const DESCRIPTION: &str = "assertions, end states and run-time errors";

/// Runs the check. It fails only if racewalk itself does.
pub fn check(session: &Session, model: &Model, diagnostics: &mut Vec<Diagnostic>) -> Result<Check, String> {
    let mut check = Check { reason: None, ..not_begun(NAME, DESCRIPTION) };
    let interpreter = Interpreter::new(model);
    match interpreter.initial() {
        Ok(initial) => search(session, &interpreter, &initial, &mut check, diagnostics)?,
        Err(failed) => check.errors.push(Replayer::new(&interpreter).error(failed.0, &failed.1, Vec::new())),
    }
    check.verdict = match check.reason {
        _ if !check.errors.is_empty() => Verdict::Violated,
        Some(_) => Verdict::Incomplete,
        None => Verdict::Verified,
    };
    Ok(Check { memory: session.budget.peak(), elapsed: session.elapsed(), ..check })
}

fn search(
    session: &Session,
    interpreter: &Interpreter,
    initial: &State,
    check: &mut Check,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<(), String> {
    let compile =
        |monitor: &Monitor| Compiled::new(interpreter, initial, monitor).map_err(|error| (error, monitor.refusal()));
    let mut compiled = match session.limited(NAME, Phase::Compiling, compile) {
        Ok(compiled) => compiled,
        Err((CompileError::Machine(error), _)) => return Err(format!("cannot compile the model: {error:?}")),
        Err((CompileError::Refused, reason)) => {
            check.reason = Some(reason);
            return Ok(());
        }
    };

    let (options, max_states) = (&session.job.options, session.job.limits.max_states);
    // Those two options ask about all errors, or about the early ones, and a deep one answers neither.
    let patience = (!options.keep_going && options.depth.is_none()).then_some(session.patience);
    let settings = Settings { keep_going: options.keep_going, depth: options.depth, max_states, patience };
    let found = session.limited(NAME, Phase::Searching, |monitor| explore(&mut compiled, settings, monitor));
    (check.states, check.transitions, check.depth) =
        (found.counts.states, found.counts.transitions, found.counts.depth);
    check.reason = found.limit;
    if found.exhaustive {
        check.unreached = unreached(interpreter.model(), &found.scratches);
    }

    let goals = match &found.deep {
        Some(deep) => vec![Goal { depth: deep.steps().len() as u64, faults: deep.faults.clone() }],
        None => goals(interpreter.model(), &found.faults, options.keep_going),
    };
    let trace_all = |monitor: &Monitor| match &found.deep {
        Some(deep) => trace_deep(interpreter, initial, deep, monitor).map(|error| check.errors.push(error)),
        None => trace(interpreter, initial, &mut compiled, found.history, &goals, monitor, &mut check.errors),
    };
    match session.tracing(NAME, found.counts, trace_all) {
        Ok(()) => Ok(()),
        Err(Untraced::Disagreement(what)) => Err(format!("the interpreter cannot replay a counterexample: {what}")),
        Err(Untraced::Stopped(reason)) => {
            check.reason = Some(reason);
            diagnostics
                .extend(goals[check.errors.len()..].iter().map(|goal| untraced(interpreter.model(), goal, reason)));
            Ok(())
        }
    }
}

/// How many steps the trace to an error of a state at this depth has.
fn steps(fault: Fault, depth: u64) -> u64 {
    depth + u64::from(fault != Fault::InvalidEnd)
}

/// The errors to show, shortest first: one for each kind and place, or else just one.
fn goals(model: &Model, faults: &BTreeMap<Fault, u64>, keep_going: bool) -> Vec<Goal> {
    let mut groups: BTreeMap<_, Goal> = BTreeMap::new();
    for (&fault, &depth) in faults {
        let place = match fault {
            Fault::At(_, site) if keep_going => Some((model[site].span, fault.kind())),
            _ => None,
        };
        groups
            .entry((steps(fault, depth), depth, place))
            .or_insert(Goal { depth, faults: Vec::new() })
            .faults
            .push(fault);
    }
    // The expansions of a macro or an inline are different sites at one place.
    let mut shown = std::collections::BTreeSet::new();
    groups.into_iter().filter(|((.., place), _)| shown.insert(*place)).map(|(_, goal)| goal).collect()
}

fn trace(
    interpreter: &Interpreter,
    initial: &State,
    compiled: &mut Compiled,
    history: History,
    goals: &[Goal],
    monitor: &Monitor,
    errors: &mut Vec<Error>,
) -> Result<(), Untraced> {
    let (mut replayer, mut history) = (Replayer::new(interpreter), Some(history));
    let mut memory = monitor.budget.charge(0);
    for goals in goals.chunks(MAX_GOALS) {
        let history = history.take().unwrap_or_else(|| History::new(&monitor.budget));
        let guide = Guide::new(compiled, history, goals, monitor).map_err(Untraced::Stopped)?;
        for (position, goal) in goals.iter().enumerate() {
            let ways = guide.levels().skip(1).take(goal.depth as usize).map(|level| {
                let compiled = &*compiled;
                move |state: &State| {
                    compiled.encode(interpreter, state).is_some_and(|vector| level.leads_to(position, &vector))
                }
            });
            errors.push(replayer.replay(initial, ways, &goal.faults, monitor, &mut memory)?);
        }
    }
    Ok(())
}

fn trace_deep(
    interpreter: &Interpreter,
    initial: &State,
    deep: &DeepError<Compiled>,
    monitor: &Monitor,
) -> Result<Error, Untraced> {
    let ways = deep.steps().map(|leads_to| {
        move |state: &State| deep.space.encode(interpreter, state).is_some_and(|vector| leads_to(&vector))
    });
    let error =
        Replayer::new(interpreter).replay(initial, ways, &deep.faults, monitor, &mut monitor.budget.charge(0))?;
    Ok(Error { shortest: false, ..error })
}

/// Says that an error was met, although it cannot be shown and so does not count.
fn untraced(model: &Model, goal: &Goal, reason: Reason) -> Diagnostic {
    let fault = goal.faults[0];
    let (cause, help) = match reason {
        Reason::Memory => ("there was not enough memory for its trace", "raise the memory limit to see it"),
        _ => ("the job was stopped before its trace was ready", "run the check again to see it"),
    };
    Diagnostic {
        severity: Severity::Warning,
        code: "untraced_error".to_owned(),
        message: format!(
            "the search met an error ({}) after {} steps, but {cause}",
            fault.kind().name(),
            steps(fault, goal.depth)
        ),
        place: if let Fault::At(_, site) = fault { Some(model.sources.place(model[site].span)) } else { None },
        notes: Vec::new(),
        help: Some(help.to_owned()),
    }
}
