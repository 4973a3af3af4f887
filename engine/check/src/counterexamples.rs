//! Choosing the errors to show, and finding a run to each.

use std::collections::{BTreeMap, BTreeSet};

use racewalk_jit::Compiled;
use racewalk_model::interp::{Interpreter, State};
use racewalk_model::ir::SiteId;
use racewalk_model::space::{Fault, StateSpace};
use racewalk_reduce::Reduced;
use racewalk_report::{Error, ErrorKind, Options, Span};
use racewalk_search::{Exploration, Goal, Guide, History, MAX_GOALS, Monitor, Settings, Sought, explore};

use crate::replay::{Replayer, unfolded};
use crate::stages::{LESSON_STATES, UNREDUCED_STATES, Unfinished, compile};

/// What tells errors apart.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Identity {
    /// Nothing, since only one is wanted. Or it is a deadlock.
    First,
    /// The place and the kind. The expansions of a macro or an inline are different sites at one place.
    At(Span, ErrorKind),
    /// It is a state that answers the property at this site.
    Property(SiteId),
}

/// A test for the vector of the next state of a run.
type Way<'a> = &'a dyn Fn(&[u64]) -> bool;

/// Gives the vector that stands for a state in a space, if it has met such a state.
type Encode<S> = fn(&S, &Interpreter, &State) -> Option<Vec<u64>>;

pub struct Tracer<'a> {
    /// It runs the model as the user wrote it.
    pub interpreter: &'a Interpreter<'a>,
    pub initial: &'a State,
    options: &'a Options,
    /// Whether the errors of processes are wanted, besides those of the watcher.
    with_safety: bool,
    replayer: Replayer<'a>,
    /// The errors that a search has found.
    wanted: BTreeMap<Identity, Fault>,
    errors: BTreeMap<Identity, Error>,
}

impl<'a> Tracer<'a> {
    pub fn new(interpreter: &'a Interpreter<'a>, initial: &'a State, options: &'a Options, with_safety: bool) -> Self {
        let replayer = Replayer::new(interpreter, options);
        Self { interpreter, initial, options, with_safety, replayer, wanted: BTreeMap::new(), errors: BTreeMap::new() }
    }

    /// The errors that have a trace.
    pub fn into_errors(self) -> BTreeMap<Identity, Error> {
        self.errors
    }

    /// The others.
    pub fn untraced(&self) -> impl Iterator<Item = Fault> {
        self.wanted.iter().filter(|(identity, _)| !self.errors.contains_key(identity)).map(|(_, &fault)| fault)
    }

    /// Each edge of the space must be one step of the model.
    pub fn trace_exactly<S: StateSpace>(
        &mut self,
        space: &mut S,
        encode: Encode<S>,
        found: Exploration<S>,
        monitor: &Monitor,
    ) -> Result<(), Unfinished> {
        let interpreter = self.interpreter;
        self.note(&found);
        self.trace(space, found, monitor, |tracer, space, ways, faults| {
            let ways = ways
                .iter()
                .map(|way| |state: &State| encode(space, interpreter, state).is_some_and(|vector| way(&vector)));
            tracer.replayer.replay(tracer.initial, ways, faults, monitor)
        })
    }

    /// Reduction must not spoil a lesson, so errors that a search of all interleavings reaches soon get its traces.
    pub fn trace_reduced<'p>(
        &mut self,
        reduced: &mut Reduced<'p>,
        found: Exploration<Reduced<'p>>,
        monitor: &Monitor,
    ) -> Result<(), Unfinished> {
        self.note(&found);
        let interpreter = self.interpreter;
        // Without its dead variables a loop can come round billions of times sooner.
        let endless = all_faults(&found).any(|fault| fault.kind() == ErrorKind::EndlessAtomic);
        if reduced.has_every_step() && !endless {
            return self.trace_exactly(reduced, Reduced::encode, found, monitor);
        }
        if !self.wanted.is_empty() && !self.options.quick_traces && !endless {
            let mut unordered = reduced.clone();
            unordered.keep_order();
            if unordered.has_every_step() {
                self.trace_early(unordered, Reduced::encode, monitor)?;
            } else {
                self.trace_early(compile(interpreter, self.initial, monitor)?, Compiled::encode, monitor)?;
            }
        }
        self.trace(reduced, found, monitor, |tracer, reduced, ways, faults| {
            let ways = ways.iter().map(|way| move |vector: &[u64], _| way(vector));
            let run = unfolded(reduced, ways, faults, monitor)?;
            let ways = run
                .iter()
                .map(|step| move |state: &State| reduced.encode(interpreter, state).as_ref() == Some(&step.vector));
            Ok(Error { shortest: false, ..tracer.replayer.replay(tracer.initial, ways, faults, monitor)? })
        })
    }

    /// Looks for the wanted errors among the first states of a space that has every step.
    fn trace_early<S: StateSpace + Clone>(
        &mut self,
        mut space: S,
        encode: Encode<S>,
        monitor: &Monitor,
    ) -> Result<(), Unfinished> {
        let identify = self.identifier();
        let tests: Vec<_> = self.wanted.keys().map(|&wanted| move |fault| identify(fault) == Some(wanted)).collect();
        let sought: Vec<Sought> = tests.iter().map(|test| test as Sought).collect();
        let settings = Settings {
            sought: &sought,
            max_states: Some(UNREDUCED_STATES),
            enough_states: Some(LESSON_STATES),
            ..Settings::default()
        };
        let early = explore(&mut space, settings, monitor);
        self.trace_exactly(&mut space, encode, early, monitor)
    }

    /// Gives the identity of each fault that is to be shown.
    fn identifier(&self) -> impl Fn(Fault) -> Option<Identity> + Copy + Sync + use<'a> {
        let (model, with_safety, keep_going) = (self.interpreter.model(), self.with_safety, self.options.keep_going);
        move |fault| match fault {
            Fault::Watcher(_, site) => fault.is_violation().then_some(Identity::Property(site)),
            _ if !with_safety => None,
            Fault::At(kind, site) if keep_going => Some(Identity::At(model[site].span, kind)),
            _ => Some(Identity::First),
        }
    }

    fn note<S: StateSpace>(&mut self, found: &Exploration<S>) {
        for fault in all_faults(found) {
            if let Some(identity) = self.identifier()(fault) {
                self.wanted.entry(identity).or_insert(fault);
            }
            if fault.kind() == ErrorKind::EndlessAtomic {
                self.replayer.expect_endless_step();
            }
        }
    }

    /// For each error that has no trace yet, the states that have it soonest.
    fn goals(&self, faults: impl Iterator<Item = (Fault, u64)>) -> Vec<Goal> {
        let mut groups: BTreeMap<(u64, bool, Identity), Goal> = BTreeMap::new();
        for (fault, depth) in faults {
            let Some(identity) = self.identifier()(fault) else { continue };
            // A wrong state is one step nearer than a wrong step from it.
            let key = (depth, fault.takes_step(), identity);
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
        let follow = |tracer: &mut Self, space: &S, ways: Vec<Way>, faults: &[Fault], is_early: bool| {
            let error = replay(tracer, space, &ways, faults)?;
            let identity = tracer.identifier()(faults[0]).expect("it is a goal");
            tracer.errors.insert(identity, Error { shortest: error.shortest && is_early, ..error });
            Ok::<(), Unfinished>(())
        };
        let mut history = Some(found.history);
        for goals in self.goals(found.faults.into_iter()).chunks(MAX_GOALS) {
            let history = history.take().unwrap_or_else(|| History::new(&monitor.budget));
            let guide = Guide::new(space, history, goals, monitor)?;
            for (position, goal) in goals.iter().enumerate() {
                let levels = guide.levels().skip(1).take(goal.depth as usize);
                let ways: Vec<_> = levels.map(|level| move |vector: &[u64]| level.leads_to(position, vector)).collect();
                follow(self, space, ways.iter().map(|way| way as Way).collect(), &goal.faults, true)?;
            }
        }
        for deep in &found.deep {
            let ways: Vec<_> = deep.steps().collect();
            for goal in self.goals(deep.faults.iter().map(|&fault| (fault, 0))) {
                follow(self, &deep.space, ways.iter().map(|way| way as Way).collect(), &goal.faults, false)?;
            }
        }
        Ok(())
    }
}

fn all_faults<S: StateSpace>(found: &Exploration<S>) -> impl Iterator<Item = Fault> {
    found.faults.keys().chain(found.deep.iter().flat_map(|deep| &deep.faults)).copied()
}
