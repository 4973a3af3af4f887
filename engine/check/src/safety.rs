//! The search that safety and the properties of single states share.

use std::collections::BTreeMap;
use std::time::Instant;

use racewalk_explain::Story;
use racewalk_jit::Compiled;
use racewalk_ltl::Watch;
use racewalk_model::interp::Interpreter;
use racewalk_model::ir::{Model, SiteId};
use racewalk_model::space::{Fault, StateSpace};
use racewalk_reduce::{Plan, Reduced, without_assertions};
use racewalk_report::{Check, Diagnostic, Error, ErrorKind, Phase, Reason, Verdict, Words};
use racewalk_search::{Exploration, Hunt, Monitor, Settings, Sought, Vault, explore};

use crate::agenda::StateProperty;
use crate::counterexamples::{Identity, Tracer};
use crate::session::Session;
use crate::spread::spreads;
use crate::stages::{self, Unfinished};
use crate::unreached::unreached;
use crate::{contest, hunt, replay};

const NAME: &str = "safety";
const DESCRIPTION: &str = "assertions, end states and run-time errors";

/// Gives the safety check, if that is wanted, and then one for each property. It fails only if racewalk itself does.
pub fn check(
    session: &Session,
    model: &Model,
    with_safety: bool,
    properties: &[&StateProperty],
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Vec<Check>, String> {
    let method = hunt::asked_for(session.job, model).map_or(Method::Search(session.vault.as_ref()), Method::Hunt);
    check_by(method, session, model, with_safety, properties, diagnostics)
}

/// Checks one property by a search, even if the job asks for a hunt.
pub fn check_exactly(
    session: &Session,
    model: &Model,
    property: &StateProperty,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Check, String> {
    Ok(check_by(Method::Search(None), session, model, false, &[property], diagnostics)?.remove(0))
}

#[derive(Clone, Copy)]
enum Method<'a> {
    /// It is saved in this.
    Search(Option<&'a Vault>),
    Hunt(Hunt),
}

fn check_by(
    method: Method,
    session: &Session,
    model: &Model,
    with_safety: bool,
    properties: &[&StateProperty],
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Vec<Check>, String> {
    let first = properties.first().map(|property| property.wording.name.as_str());
    let Some(name) = with_safety.then_some(NAME).or(first) else { return Ok(Vec::new()) };
    let started = Instant::now();
    session.budget.reset_peak();
    let mut shared = Shared {
        session,
        name,
        method,
        with_safety,
        sites: properties.iter().map(|property| property.site).collect(),
        summary: Check::new(NAME, DESCRIPTION),
        faults: Vec::new(),
        errors: BTreeMap::new(),
    };
    let watched = (!properties.is_empty()).then(|| with_watcher(model, properties));
    match shared.search(watched.as_ref().unwrap_or(model), diagnostics) {
        Ok(()) => {}
        Err(Unfinished::Stopped(reason)) => shared.summary.reason = Some(reason),
        Err(Unfinished::Fault(what)) => return Err(what),
    }
    (shared.summary.memory, shared.summary.elapsed) = (session.budget.peak(), started.elapsed());
    let answers: Vec<Check> = properties.iter().map(|property| shared.answer(model, property, diagnostics)).collect();
    Ok(with_safety.then(|| shared.into_safety()).into_iter().chain(answers).collect())
}

fn with_watcher(model: &Model, properties: &[&StateProperty]) -> Model {
    let invariant = |property: &&StateProperty| match property.words.clone() {
        Words::Never(sought) | Words::Reachable(sought) => (property.site, sought.negated()),
        Words::Always(holds) => (property.site, holds),
        _ => unreachable!("the others are about runs"),
    };
    let Watch { locations, following } = Watch::of_invariants(properties.iter().map(invariant));
    model.watched(locations, following)
}

struct Shared<'a> {
    session: &'a Session<'a>,
    /// The check that progress is reported for.
    name: &'a str,
    method: Method<'a>,
    with_safety: bool,
    /// Where the watcher fails for each property.
    sites: Vec<SiteId>,
    /// What is the same for all the checks.
    summary: Check,
    faults: Vec<Fault>,
    errors: BTreeMap<Identity, Error>,
}

impl Shared<'_> {
    fn search(&mut self, model: &Model, diagnostics: &mut Vec<Diagnostic>) -> Result<(), Unfinished> {
        let (session, options) = (self.session, &self.session.job.options);
        let _working_copies = stages::reserve_working_copies(&session.budget, model)?;
        let interpreter = Interpreter::new(model);
        let initial = match interpreter.initial() {
            Ok(initial) => initial,
            Err(failed) => {
                self.faults.push(failed.0.fault);
                self.errors.insert(
                    Identity::First,
                    replay::failed(&interpreter, Story::new(&interpreter), &failed.1, failed.0),
                );
                return Ok(());
            }
        };

        let is_failure = |site: SiteId| move |fault: Fault| fault == Fault::Watcher(ErrorKind::Assertion, site);
        let failures: Vec<_> = self.sites.iter().copied().map(is_failure).collect();
        let is_unsafe = |fault: Fault| !matches!(fault, Fault::Watcher(..));
        let mut sought: Vec<Sought> = failures.iter().map(|test| test as Sought).collect();
        sought.extend(self.with_safety.then_some(&is_unsafe as Sought));
        // Those two options ask about all errors, or about the early ones, and a deep one answers neither.
        let wants_all = self.with_safety && options.keep_going;
        // Under such a low limit the trial searches are cut short, and so the reduction is not that of a larger search.
        let is_tiny = session.job.limits.max_states.is_some_and(|most| most <= *stages::SECOND_TRIAL.end());
        let settings = Settings {
            vault: if let (Method::Search(vault), false) = (self.method, is_tiny) { vault } else { None },
            sought: if wants_all { &[] } else { &sought },
            patience: (!wants_all && options.depth.is_none()).then_some(session.patience),
            is_hasty: options.quick_traces,
            ..session.bounds()
        };

        let mut tracer = Tracer::new(&interpreter, &initial, options, self.with_safety);
        let searched = match stages::reason_not_to_reduce(options) {
            Some(why) => self.search_unreduced(&mut tracer, settings, why),
            None => self.search_reduced(&mut tracer, settings),
        };
        if let Err(Unfinished::Stopped(reason)) = searched {
            diagnostics.extend(tracer.untraced().map(|fault| stages::untraced(model, fault, reason)));
        }
        self.errors = tracer.into_errors();
        searched
    }

    fn search_unreduced(&mut self, tracer: &mut Tracer, settings: Settings, why: &str) -> Result<(), Unfinished> {
        let (session, name) = (self.session, self.name);
        self.summary.reductions = Plan::all_off(why);
        let mut compiled = session
            .limited(name, Phase::Compiling, |monitor| stages::compile(tracer.interpreter, tracer.initial, monitor))?;
        let found = session.limited(name, Phase::Searching, |monitor| match self.method {
            Method::Hunt(how) => self.hunt_in(&mut compiled, settings, how, monitor),
            Method::Search(_) => explore(&mut compiled, settings, monitor),
        });
        self.record(tracer.interpreter.model(), &compiled, &found, Compiled::reached);
        session.tracing(name, found.counts, |monitor| {
            tracer.trace_exactly(&mut compiled, Compiled::encode, found, monitor)
        })
    }

    fn search_reduced(&mut self, tracer: &mut Tracer, settings: Settings) -> Result<(), Unfinished> {
        let (session, name, model) = (self.session, self.name, tracer.interpreter.model());
        let plan = if self.with_safety { Plan::new(model) } else { Plan::new(&without_assertions(model)) };
        self.summary.reductions = plan.reductions.clone();
        let compile = |monitor: &Monitor| stages::compile_plan(&plan, tracer.initial, &session.job.options, monitor);
        let mut reduced = session.limited(name, Phase::Compiling, compile)?;
        let (mut reduced, found) = session.limited(name, Phase::Searching, |monitor| match self.method {
            Method::Hunt(how) => {
                // This only teaches the reduction where it pays.
                stages::try_out(&mut reduced, settings, monitor);
                let found = self.hunt_in(&mut reduced, settings, how, monitor);
                (reduced, found)
            }
            Method::Search(_) => contest::search(reduced, settings, monitor),
        });
        self.summary.reductions = reduced.reductions();
        self.record(model, &reduced.compiled, &found, Reduced::reached);
        session.tracing(name, found.counts, |monitor| tracer.trace_reduced(&mut reduced, found, monitor))
    }

    fn hunt_in<S: StateSpace + Clone>(
        &mut self,
        space: &mut S,
        settings: Settings,
        how: Hunt,
        monitor: &Monitor,
    ) -> Exploration<S> {
        let (found, coverage) = racewalk_search::hunt(space, settings, how, monitor);
        self.summary.coverage = (found.limit.is_some() && found.counts.states > 0).then_some(coverage);
        found
    }

    /// Enters what a search says besides its traces.
    fn record<S: StateSpace>(
        &mut self,
        model: &Model,
        compiled: &Compiled,
        found: &Exploration<S>,
        reached: fn(&S::Scratch, SiteId) -> bool,
    ) {
        stages::enter_size(&mut self.summary, compiled, found.counts);
        self.summary.reason = found.limit;
        self.summary.spreads = spreads(model, compiled, &found.sample);
        self.faults = found.faults.keys().copied().collect();
        if found.exhaustive && self.with_safety {
            self.summary.unreached =
                unreached(model, |site| found.scratches.iter().any(|scratch| reached(scratch, site)));
        }
    }

    fn answer(&mut self, model: &Model, property: &StateProperty, diagnostics: &mut Vec<Diagnostic>) -> Check {
        let Check { name, description, .. } = property.wording.check();
        let mut check = Check { name, description, unreached: Vec::new(), ..self.summary.clone() };
        let run = self.errors.remove(&Identity::Property(property.site));
        let is_relevant = |fault: &Fault| match *fault {
            Fault::Watcher(_, site) if site != property.site => false,
            fault => stages::cuts_run_short(fault),
        };
        if run.is_none() {
            if let Some(fault) = self.faults.iter().copied().find(is_relevant) {
                stages::warn_of_cut_run(model, fault, diagnostics);
                check.reason = check.reason.or(Some(Reason::RunTimeError));
            }
            if check.reason.is_some() {
                return check;
            }
        }
        let (verdict, finding) = match (&property.words, &run) {
            (Words::Always(_), None) => (Verdict::Verified, "holds in every state of every run"),
            (Words::Always(_), Some(_)) => (Verdict::Violated, "fails in some state"),
            (Words::Reachable(_), Some(_)) => (Verdict::Verified, "holds, since a run gets there"),
            (Words::Reachable(_), None) => (Verdict::Violated, "fails, since no run gets there"),
            (_, None) => (Verdict::Verified, "holds, since no run gets there"),
            (_, Some(_)) => (Verdict::Violated, "fails, since a run gets there"),
        };
        let worded = |kind: ErrorKind| run.map(|run| Error { kind, message: property.wording.message.clone(), ..run });
        match verdict {
            Verdict::Verified => check.example = worded(ErrorKind::Reached),
            _ => check.errors.extend(worded(ErrorKind::Invariant)),
        }
        // A limit that the search met later, on behalf of other checks, takes nothing from this one.
        Check { verdict, finding: finding.to_owned(), reason: None, spreads: Vec::new(), coverage: None, ..check }
    }

    /// Comes after all answers, which take their own errors.
    fn into_safety(self) -> Check {
        let mut check = Check { errors: self.errors.into_values().collect(), ..self.summary };
        check.errors.sort_by_key(|error| error.trace.len());
        (check.verdict, check.finding) = match check.errors.len() {
            0 if check.reason.is_some() => return check,
            0 => (Verdict::Verified, "no errors in any run".to_owned()),
            1 => (Verdict::Violated, "found 1 error".to_owned()),
            errors => (Verdict::Violated, format!("found {errors} errors")),
        };
        check
    }
}
