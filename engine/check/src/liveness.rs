//! Checking a property of whole runs.

use std::time::Instant;

use racewalk_ltl::Watch;
use racewalk_model::interp::Interpreter;
use racewalk_model::ir::{Following, Model};
use racewalk_model::space::Fault;
use racewalk_reduce::{Plan, without_assertions};
use racewalk_report::{Check, Diagnostic, ErrorKind, Phase, Reason, Verdict, Words};
use racewalk_search::{Ending, Settings, find_violation};

use crate::agenda::{RunProperty, StateProperty};
use crate::lasso::Witness;
use crate::replay::Replayer;
use crate::safety;
use crate::session::Session;
use crate::spread::spreads;
use crate::stages::{self, UNREDUCED_STATES, Unfinished};

/// Cycles are more often out of a breadth-first search's reach than errors are, so probes come this much sooner.
const IMPATIENCE: u64 = 16;
/// The search that tells whether fairness would help is only a comment, and must not hold the answer up for long. It
/// gets this many times the states of the search for the answer, and at least that many.
const COMMENT_FACTOR: u64 = 4;
const COMMENT_STATES: u64 = 5_000_000;

/// Runs the check. It fails only if racewalk itself does.
pub fn check(
    session: &Session,
    model: &Model,
    property: &RunProperty,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Check, String> {
    let started = Instant::now();
    session.budget.reset_peak();
    let fair = session.job.options.fair;
    let Decision { mut check, met_zone } =
        Question { session, model, property, fair }.decide(session.bounds(), diagnostics)?;

    if let Some(cycle) = check
        .errors
        .first_mut()
        .and_then(|error| error.cycle.as_mut())
        .filter(|cycle| !cycle.is_fair() && !session.job.options.quick_traces)
    {
        let most =
            COMMENT_STATES.max(COMMENT_FACTOR * check.states).min(session.job.limits.max_states.unwrap_or(u64::MAX));
        let bounds = Settings { max_states: Some(most), ..session.bounds() };
        let if_fair = Question { session, model, property, fair: true }.decide(bounds, &mut Vec::new())?;
        cycle.verdict_if_fair = Some(if_fair.check.verdict);
    }
    let memory = session.budget.peak();
    // The watcher of such a property enters its zone only after the premise.
    if let (Verdict::Verified, false, Some(premise), Some(site)) =
        (check.verdict, met_zone, &property.premise, property.site)
    {
        let premise =
            StateProperty { wording: property.wording.clone(), site, words: Words::Reachable(premise.clone()) };
        let reachable = safety::check_exactly(session, model, &premise, diagnostics)?;
        if reachable.verdict != Verdict::Verified {
            (check.verdict, check.reason) = (Verdict::Incomplete, reachable.reason.or(Some(Reason::Vacuous)));
        }
    }
    let runs = if fair { "weakly fair run" } else { "run" };
    match check.verdict {
        Verdict::Verified => check.finding = format!("holds on every {runs}"),
        Verdict::Violated => check.finding = format!("fails on some {runs}"),
        _ => {}
    }
    Ok(Check { memory, elapsed: started.elapsed(), ..check })
}

struct Question<'a> {
    session: &'a Session<'a>,
    model: &'a Model,
    property: &'a RunProperty,
    fair: bool,
}

struct Decision {
    check: Check,
    met_zone: bool,
}

impl Question<'_> {
    fn decide(&self, bounds: Settings, diagnostics: &mut Vec<Diagnostic>) -> Result<Decision, String> {
        let mut decision = Decision { check: self.property.wording.check(), met_zone: false };
        decision.check.verdict = match self.search(bounds, &mut decision, diagnostics) {
            Ok(()) if decision.check.errors.is_empty() => Verdict::Verified,
            Ok(()) => Verdict::Violated,
            Err(Unfinished::Stopped(reason)) => {
                decision.check.reason = Some(reason);
                Verdict::Incomplete
            }
            Err(Unfinished::Fault(what)) => return Err(what),
        };
        Ok(decision)
    }

    /// Enters a violation, or proves that there is none.
    fn search(
        &self,
        bounds: Settings,
        decision: &mut Decision,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<(), Unfinished> {
        let (session, options, name) = (self.session, &self.session.job.options, &self.property.wording.name);
        let _working_copies = stages::reserve_working_copies(&session.budget, self.model)?;
        let Watch { locations, following } = self.property.watch.clone();
        let model =
            self.model.watched(locations, following.map(|following| Following { fair: self.fair, ..following }));
        let mut cut_short = |fault: Fault| {
            stages::warn_of_cut_run(&model, fault, diagnostics);
            Reason::RunTimeError
        };
        let interpreter = Interpreter::new(&model);
        let initial = interpreter.initial().map_err(|failed| cut_short(failed.0.fault))?;
        let plan = match stages::reason_not_to_reduce(options) {
            Some(why) => Plan::none(&model, why),
            None if self.property.with_errors => Plan::new(&model),
            None => Plan::new(&without_assertions(&model)),
        };

        let check = &mut decision.check;
        check.reductions = plan.reductions.clone();
        let mut space = session
            .limited(name, Phase::Compiling, |monitor| stages::compile_plan(&plan, &initial, options, monitor))?;
        let with_errors = self.property.with_errors;
        let is_sought = |fault: Fault| fault.is_violation() || with_errors && fault.takes_step();
        let patience = options.depth.is_none().then_some(session.patience / IMPATIENCE);
        let settings = Settings { sought: &[&is_sought], patience, ..bounds };
        let found = session.limited(name, Phase::Searching, |monitor| {
            stages::try_out(&mut space, settings, monitor);
            find_violation(&mut space, settings, monitor)
        });
        stages::enter_size(check, &space.compiled, found.counts);
        (check.reductions, decision.met_zone) = (space.reductions(), found.met_zone);
        let Some(mut run) = found.run else {
            check.spreads = spreads(&model, &space.compiled, &found.sample);
            let cut = found.faults.iter().copied().find(|&fault| stages::cuts_run_short(fault)).map(cut_short);
            let unshown = found.limit.zip(found.faults.iter().find(|&&fault| is_sought(fault)));
            diagnostics.extend(unshown.map(|(reason, &fault)| stages::untraced(&model, fault, reason)));
            return found.limit.or(cut).map_or(Ok(()), |reason| Err(reason.into()));
        };

        let mut replayer = Replayer::new(&interpreter, options);
        if found.faults.iter().any(|fault| fault.kind() == ErrorKind::EndlessAtomic) {
            replayer.expect_endless_step();
        }
        let ending = run.ending;
        let error = session.tracing(name, found.counts, |monitor| {
            // Reordering pulls steps into a run that have nothing to do with the violation.
            if space.reorders() && !options.quick_traces {
                space.keep_order();
                let settings = Settings { max_states: Some(UNREDUCED_STATES), patience: None, ..settings };
                run = find_violation(&mut space, settings, monitor).run.unwrap_or(run);
            }
            Witness { interpreter: &interpreter, plan: &plan, property: self.property, replayer, monitor }
                .replay(initial, &run)
        });
        if let Err(Unfinished::Stopped(reason)) = error {
            diagnostics.push(stages::untraced(
                &model,
                if let Ending::Fault(fault) = ending { fault } else { Fault::Cycle },
                reason,
            ));
        }
        check.errors.push(error?);
        Ok(())
    }
}
