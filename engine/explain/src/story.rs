//! Turning the steps of a run into its trace and its explanation.

use std::sync::Arc;

use hashbrown::HashMap;
use racewalk_model::interp::{Accesses, Executed, Interpreter, Path, State};
use racewalk_model::ir::{Expr, LocationId, ProcTypeId, SiteId, WATCHER};
use racewalk_report::{Action, Error, ErrorKind, Insight, Place, Standing, Statement, Step};

use crate::deadlock::Deadlock;
use crate::dependence::{Dependence, Event};
use crate::has_finished;
use crate::races::{Race, Races};

/// The most races that are told of. They are the ones nearest to the end.
const MOST_RACES: usize = 3;

/// What makes the end of a run worth showing.
pub enum Cause<'a> {
    /// Its last statement has failed.
    Statement,
    /// Nothing can move.
    Deadlock,
    /// The values of these expressions of a claim, or nothing if there are none.
    Values(Vec<&'a Expr>),
}

/// What a statement has done.
struct Deed {
    accesses: Accesses,
    /// The number of the message that it sent or received, or 0.
    message: u64,
    /// The pid of the process that it started.
    started: Option<usize>,
    exits: bool,
}

/// Tells statements apart: the type, the site, and the location and position of the edge.
type StatementKey = (ProcTypeId, SiteId, Option<(LocationId, usize)>);

/// A run, as far as it has been told.
pub struct Story<'a> {
    interpreter: &'a Interpreter<'a>,
    places: HashMap<SiteId, Place>,
    statements: HashMap<StatementKey, Arc<Statement>>,
    /// Only the steps within this distance of a landmark are spelt out, and one that fails. With 0 nothing is explained.
    reach: usize,
    /// The landmarks besides the start. The end is only expected there, and all beyond it is near it.
    cycle: usize,
    end: usize,
    trace: Vec<Step>,
    dependence: Dependence,
    races: Races<'a>,
}

impl<'a> Story<'a> {
    /// A run of no steps.
    pub fn new(interpreter: &'a Interpreter<'a>) -> Self {
        Self {
            interpreter,
            places: HashMap::new(),
            statements: HashMap::new(),
            reach: usize::MAX,
            cycle: 0,
            end: 0,
            trace: Vec::new(),
            dependence: Dependence::default(),
            races: Races::new(interpreter),
        }
    }

    /// The same, which spells out only so many steps around its start, its cycle's start and its expected end.
    pub fn abridged(interpreter: &'a Interpreter<'a>, told_steps: Option<u64>, cycle: usize, end: usize) -> Self {
        let reach = told_steps.map_or(usize::MAX, |steps| steps as usize);
        Self { reach, end, cycle, ..Self::new(interpreter) }
    }

    /// How many steps it has.
    pub fn steps(&self) -> usize {
        self.trace.len()
    }

    /// Adds a step from a state.
    pub fn tell<'s>(&mut self, mut before: &'s State, path: &'s Path) -> &Step {
        if self.trace.is_empty() && self.reach > 0 {
            self.begin(before);
        }
        let position = self.trace.len();
        let distance = position.min(position.abs_diff(self.cycle)).min(self.end.saturating_sub(position + 1));
        let is_told = path.choice.fails || distance < self.reach;
        let count = if is_told || self.reach > 0 { path.executed().count() } else { 0 };
        let mut actions = Vec::with_capacity(if is_told { count } else { 0 });
        for (executed, number) in path.executed().zip(1..=count) {
            let before = std::mem::replace(&mut before, &executed.after);
            let deed = self.note(before, executed, path.omitted > 0 && number == count);
            actions.extend(is_told.then(|| self.action(before, executed, &deed)));
        }
        self.trace.push(Step { actions, omitted: path.omitted, choice: path.choice, matters: false });
        &self.trace[self.trace.len() - 1]
    }

    /// Takes note of what the declarations of the first processes have read, if the story starts where the run does.
    fn begin(&mut self, first: &State) {
        let stores: Vec<_> =
            (0..first.processes.len()).map(|pid| self.interpreter.declared_copies(first, pid)).collect();
        if stores.iter().any(|own| !own.is_empty()) && self.interpreter.initial().is_ok_and(|initial| initial == *first)
        {
            stores.iter().enumerate().for_each(|(pid, own)| self.races.start(Event { id: 0, step: 0, pid }, own));
        }
    }

    /// Enters a statement for the explanation. `follows_gap` says that other statements have run unrecorded since the state `before`.
    fn note(&mut self, before: &State, executed: &Executed, follows_gap: bool) -> Deed {
        let (interpreter, pid) = (self.interpreter, executed.pid);
        let event = self.dependence.next_event(self.trace.len() as u64 + 1, pid);
        let mut accesses = if follows_gap { Accesses::default() } else { interpreter.accesses(before, executed) };
        if follows_gap {
            self.dependence.lose_track();
            self.races.forget(None);
        } else {
            self.races.add(event, before, executed, &accesses);
        }
        let (processes, after) = (before.processes.len(), &executed.after);
        let started = (after.processes.len() > processes && !follows_gap).then_some(processes);
        if let Some(child) = started {
            let stores = interpreter.declared_copies(after, child);
            self.races.start(Event { pid: child, ..event }, &stores);
            accesses.reads.extend(stores.into_iter().flat_map(|store| store.sources));
        }
        let message = self.dependence.add(event, &accesses);
        let exits = after.processes.len() < processes;
        started.inspect(|&child| self.dependence.start(event, child, before.channel_count()));
        if exits {
            self.races.forget(Some(pid));
        }
        Deed { accesses, message, started, exits }
    }

    fn action(&mut self, before: &State, executed: &Executed, deed: &Deed) -> Action {
        let (interpreter, pid, after) = (self.interpreter, executed.pid, &executed.after);
        let &Deed { ref accesses, message, started, exits } = deed;
        let transfer = |passage| Box::new(interpreter.transfer(before, passage, &executed.message, message));
        Action {
            pid: pid as u32,
            statement: self.statement(executed),
            transfer: accesses.passage.map(transfer),
            starts: started.map(|child| Box::new(self.standing(after, child))),
            exits,
            changes: interpreter.changes(before, after, &accesses.stores),
            output: executed.output.clone(),
        }
    }

    fn statement(&mut self, executed: &Executed) -> Arc<Statement> {
        let (model, edge, site) = (self.interpreter.model(), self.interpreter.edge_of(executed), executed.site);
        let describe = || {
            let Place { file, line, column, .. } = model.sources.place(model[site].span);
            Arc::new(Statement {
                process: model[executed.proc_type].name.clone(),
                file,
                line,
                column,
                text: model[site].text.clone(),
                normal_form: edge.map_or(model[site].text.as_str(), |edge| model.normal_form(edge)).to_owned(),
                number: edge.map_or(0, |edge| edge.number as u32),
            })
        };
        self.statements.entry((executed.proc_type, site, executed.edge)).or_insert_with(describe).clone()
    }

    /// Ends the run in the state `last`, and blames a statement.
    pub fn end(mut self, last: &State, cause: Cause, kind: ErrorKind, message: String, site: SiteId) -> Error {
        let insights = if self.reach == 0 { Vec::new() } else { self.explain(last, cause) };
        Error {
            kind,
            message,
            place: self.place(site).clone(),
            shortest: true,
            cycle: None,
            insights,
            model_digest: self.interpreter.model().digest.clone(),
            values: self.interpreter.bindings(last),
            processes: (0..last.processes.len()).map(|pid| self.standing(last, pid)).collect(),
            trace: self.trace,
        }
    }

    /// Marks the steps that matter.
    fn explain(&mut self, last: &State, cause: Cause) -> Vec<Insight> {
        let (mut ends, waits) = match cause {
            Cause::Statement => (Vec::from_iter(self.dependence.last()), Vec::new()),
            Cause::Deadlock => {
                let deadlock = Deadlock::new(self.interpreter, last, &self.dependence);
                (deadlock.causes(), deadlock.insights())
            }
            Cause::Values(exprs) => {
                let reads = exprs.into_iter().flat_map(|expr| self.interpreter.inspect(last, WATCHER, expr).1);
                (self.dependence.writers_of(&reads.collect::<Vec<_>>()), Vec::new())
            }
        };
        let behind = self.dependence.behind(ends.iter().copied());
        let harmful = self.races.found.drain(..).filter(|race| race.harms.iter().any(|&event| behind[event]));
        let mut races: Vec<Race> = harmful.rev().take(MOST_RACES).collect();
        races.reverse();

        ends.extend(races.iter().flat_map(|race| &race.events));
        for (event, _) in self.dependence.behind(ends).into_iter().enumerate().filter(|(_, behind)| *behind) {
            self.trace[self.dependence.step_of(event) as usize - 1].matters = true;
        }
        races.into_iter().map(|race| race.insight).chain(waits).collect()
    }

    fn standing(&mut self, state: &State, pid: usize) -> Standing {
        let (location, model) = (self.interpreter.standing(state, pid), self.interpreter.model());
        let place = self.place(location.site);
        Standing {
            pid: pid as u32,
            process: model[state.processes[pid].proc_type].name.clone(),
            file: place.file.clone(),
            line: place.line,
            statement: model[location.site].text.clone(),
            number: location.number as u32,
            valid_end: location.valid_end,
            has_finished: has_finished(self.interpreter, state, pid),
        }
    }

    fn place(&mut self, site: SiteId) -> &Place {
        let model = self.interpreter.model();
        self.places.entry(site).or_insert_with(|| model.sources.place(model[site].span))
    }
}
