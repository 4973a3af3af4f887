//! Choosing the errors to show, and finding a run to each.

use std::collections::{BTreeMap, BTreeSet};

use racewalk_jit::Compiled;
use racewalk_model::interp::{Interpreter, State};
use racewalk_model::space::{Fault, Interruption, StateSpace};
use racewalk_reduce::Reduced;
use racewalk_report::{Diagnostic, Error, ErrorKind, Options, Reason, Severity, Span};
use racewalk_search::{Exploration, Goal, Guide, History, MAX_GOALS, Monitor, Settings, explore};

use crate::replay::{Replayer, Unfinished};
use crate::safety::compile;

/// After a reduced search has found an error, an unreduced one of up to this size looks for a shortest run to it.
const UNREDUCED_STATES: u64 = 300_000;

/// What tells errors apart: the kind and the place, or nothing if only one error is wanted. The expansions of a macro
/// or an inline are different sites at one place.
type Identity = Option<(Span, ErrorKind)>;

/// A test for the vector of the next state of a run.
type Way<'a> = &'a dyn Fn(&[u64]) -> bool;

pub struct Tracer<'a> {
    /// It runs the model as the user wrote it.
    pub interpreter: &'a Interpreter<'a>,
    pub initial: &'a State,
    options: &'a Options,
    replayer: Replayer<'a>,
    /// The errors that a search has found.
    wanted: BTreeMap<Identity, Fault>,
    errors: BTreeMap<Identity, Error>,
}

impl<'a> Tracer<'a> {
    pub fn new(interpreter: &'a Interpreter<'a>, initial: &'a State, options: &'a Options) -> Self {
        let replayer = Replayer::new(interpreter.model());
        Self { interpreter, initial, options, replayer, wanted: BTreeMap::new(), errors: BTreeMap::new() }
    }

    /// The errors that have a trace, shortest first.
    pub fn into_errors(self) -> Vec<Error> {
        let mut errors: Vec<Error> = self.errors.into_values().collect();
        errors.sort_by_key(|error| error.trace.len());
        errors
    }

    /// Says that errors were met, although they cannot be shown and so do not count.
    pub fn untraced(&self, reason: Reason) -> impl Iterator<Item = Diagnostic> {
        let (cause, help) = match reason {
            Reason::Memory => ("there was not enough memory for its trace", "raise the memory limit to see it"),
            _ => ("the job was stopped before its trace was ready", "run the check again to see it"),
        };
        let model = self.interpreter.model();
        let missing = self.wanted.iter().filter(|(identity, _)| !self.errors.contains_key(identity));
        missing.map(move |(_, &fault)| Diagnostic {
            severity: Severity::Warning,
            code: "untraced_error".to_owned(),
            message: format!("the search met an error ({}), but {cause}", fault.kind().name()),
            place: if let Fault::At(_, site) = fault { Some(model.sources.place(model[site].span)) } else { None },
            notes: Vec::new(),
            help: Some(help.to_owned()),
        })
    }

    pub fn trace_unreduced(
        &mut self,
        compiled: &mut Compiled,
        found: Exploration<Compiled>,
        monitor: &Monitor,
    ) -> Result<(), Unfinished> {
        let (interpreter, shortest) = (self.interpreter, found.deep.is_none());
        self.note(&found);
        self.trace(compiled, found, monitor, |tracer, compiled, ways, faults| {
            let ways = ways
                .iter()
                .map(|way| |state: &State| compiled.encode(interpreter, state).is_some_and(|vector| way(&vector)));
            Ok(Error { shortest, ..tracer.replayer.replay(tracer.initial, ways, faults, monitor)? })
        })
    }

    /// Reduction must not spoil a lesson, so errors that an unreduced search reaches soon get its traces.
    pub fn trace_reduced<'p>(
        &mut self,
        reduced: &mut Reduced<'p>,
        found: Exploration<Reduced<'p>>,
        monitor: &Monitor,
    ) -> Result<(), Unfinished> {
        self.note(&found);
        let interpreter = self.interpreter;
        // Without its dead variables a loop can come round billions of times sooner.
        let endless = found.faults.keys().any(|fault| fault.kind() == ErrorKind::EndlessAtomic);
        if !self.wanted.is_empty() && !self.options.quick_traces && !endless {
            let enough_faults = Some(if self.options.keep_going { found.faults.len() } else { 1 });
            let settings = Settings { enough_faults, max_states: Some(UNREDUCED_STATES), ..Settings::default() };
            let mut compiled = compile(interpreter, self.initial, monitor)?;
            let early = explore(&mut compiled, settings, monitor);
            self.trace_unreduced(&mut compiled, early, monitor)?;
        }
        self.trace(reduced, found, monitor, |tracer, reduced, ways, faults| {
            let run = match reduced.unfold(ways.iter(), faults, monitor) {
                Ok(Some(run)) => run,
                Err(Interruption::Refused) => return Err(Unfinished::Stopped(monitor.refusal())),
                _ => return Err(Unfinished::Fault("a reduced run cannot be followed again".to_owned())),
            };
            let ways = run
                .iter()
                .map(|vector| move |state: &State| reduced.encode(interpreter, state).as_ref() == Some(vector));
            Ok(Error { shortest: false, ..tracer.replayer.replay(tracer.initial, ways, faults, monitor)? })
        })
    }

    fn identity(&self, fault: Fault) -> Identity {
        match fault {
            Fault::At(kind, site) if self.options.keep_going => Some((self.interpreter.model()[site].span, kind)),
            _ => None,
        }
    }

    fn note<S: StateSpace>(&mut self, found: &Exploration<S>) {
        for &fault in found.faults.keys().chain(found.deep.iter().flat_map(|deep| &deep.faults)) {
            self.wanted.entry(self.identity(fault)).or_insert(fault);
            if fault.kind() == ErrorKind::EndlessAtomic {
                self.replayer.expect_endless_step();
            }
        }
    }

    /// For each error that has no trace yet, the states that have it soonest.
    fn goals(&self, faults: &BTreeMap<Fault, u64>) -> Vec<Goal> {
        let mut groups: BTreeMap<(u64, bool, Identity), Goal> = BTreeMap::new();
        for (&fault, &depth) in faults {
            // A wrong state is one step nearer than a wrong step from it.
            let key = (depth, fault != Fault::InvalidEnd, self.identity(fault));
            groups.entry(key).or_insert(Goal { depth, faults: Vec::new() }).faults.push(fault);
        }
        let mut covered: BTreeSet<Identity> = self.errors.keys().copied().collect();
        groups.into_iter().filter(|((.., identity), _)| covered.insert(*identity)).map(|(_, goal)| goal).collect()
    }

    /// Has `replay` follow the way to each error of a search.
    fn trace<S: StateSpace>(
        &mut self,
        space: &mut S,
        found: Exploration<S>,
        monitor: &Monitor,
        replay: impl Fn(&mut Self, &S, &[Way], &[Fault]) -> Result<Error, Unfinished>,
    ) -> Result<(), Unfinished> {
        let follow = |tracer: &mut Self, space: &S, ways: Vec<Way>, faults: &[Fault]| {
            let error = replay(tracer, space, &ways, faults)?;
            tracer.errors.insert(tracer.identity(faults[0]), error);
            Ok(())
        };
        if let Some(deep) = found.deep.filter(|_| self.errors.is_empty()) {
            let ways: Vec<_> = deep.steps().collect();
            return follow(self, &deep.space, ways.iter().map(|way| way as Way).collect(), &deep.faults);
        }
        let mut history = Some(found.history);
        for goals in self.goals(&found.faults).chunks(MAX_GOALS) {
            let history = history.take().unwrap_or_else(|| History::new(&monitor.budget));
            let guide = Guide::new(space, history, goals, monitor).map_err(Unfinished::Stopped)?;
            for (position, goal) in goals.iter().enumerate() {
                let levels = guide.levels().skip(1).take(goal.depth as usize);
                let ways: Vec<_> = levels.map(|level| move |vector: &[u64]| level.leads_to(position, vector)).collect();
                follow(self, space, ways.iter().map(|way| way as Way).collect(), &goal.faults)?;
            }
        }
        Ok(())
    }
}
