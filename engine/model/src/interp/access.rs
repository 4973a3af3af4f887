//! What a statement has read and written. It is worked out afterwards, for the few statements that are shown.

use std::cell::RefCell;

use super::effect::Draft;
use super::eval::Scope;
use super::{Executed, Interpreter, Message, State};
use crate::ir::{Edge, Effect, Expr, SiteId, Trigger, VarId, WATCHER};

/// Something that has a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cell {
    /// An element of a global, or of a local of the process with this pid.
    Element(Option<usize>, VarId, usize),
    /// The contents of the channel with this number. Its value is how many messages there are.
    Channel(i32),
    /// Where the process with this pid stands.
    Place(usize),
}

/// A look at a cell.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Read {
    pub cell: Cell,
    pub value: i32,
}

/// A store to an element.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Store {
    pub cell: Cell,
    pub before: i32,
    pub after: i32,
    /// What the new value was computed from.
    pub sources: Vec<Read>,
}

/// A send or a receive.
#[derive(Clone, Copy, Debug)]
pub struct Passage {
    /// The channel's number.
    pub channel: i32,
    /// It is a send.
    pub sends: bool,
    /// The message's position in the channel. `None` for a rendezvous.
    pub position: Option<usize>,
    /// A receive has left the message there.
    pub keeps: bool,
}

/// All that one statement has touched.
#[derive(Clone, Debug, Default)]
pub struct Accesses {
    /// What decided that it could be taken. `None` if it always can.
    pub tests: Option<Vec<Read>>,
    /// Everything else that it read.
    pub reads: Vec<Read>,
    /// In order.
    pub stores: Vec<Store>,
    /// The message that it sent or received.
    pub passage: Option<Passage>,
}

impl<'m> Interpreter<'m> {
    /// The edge of a statement, unless something else than an edge has failed.
    pub fn edge_of(&self, executed: &Executed) -> Option<&'m Edge> {
        executed.edge.map(|(location, index)| &self.model[executed.proc_type].locations[location].edges[index])
    }

    /// The edges that must be blocked for one of a location to be taken.
    pub fn rivals_of(&self, executed: &Executed) -> impl Iterator<Item = &'m Edge> + use<'m> {
        let edges =
            executed.edge.map_or(&[][..], |(location, _)| &self.model[executed.proc_type].locations[location].edges);
        self.edge_of(executed).into_iter().flat_map(|edge| &edge.yields_to).flat_map(|earlier| &edges[earlier.clone()])
    }

    /// An expression's value for a process or the watcher, unless that is an error, and what it reads on the way.
    pub fn inspect(&self, state: &State, pid: usize, expr: &Expr) -> (Option<i32>, Vec<Read>) {
        self.logged(state, self.scope_of(state, pid), expr)
    }

    fn scope_of(&self, state: &State, pid: usize) -> Scope<'static> {
        if pid == WATCHER { self.watcher_scope(state) } else { Scope { pid, ..Scope::default() } }
    }

    fn logged(&self, state: &State, scope: Scope, expr: &Expr) -> (Option<i32>, Vec<Read>) {
        let log = RefCell::default();
        let value = self.eval(state, Scope { log: Some(&log), ..scope }, expr).ok();
        (value, log.into_inner())
    }

    /// What decides whether a trigger lets a process go on.
    pub fn tested_by(&self, state: &State, pid: usize, trigger: &Trigger) -> Vec<Read> {
        let log = RefCell::default();
        self.log_test(state, Scope { log: Some(&log), ..self.scope_of(state, pid) }, trigger);
        log.into_inner()
    }

    fn log_test(&self, state: &State, scope: Scope, trigger: &Trigger) {
        match trigger {
            Trigger::Always | Trigger::Exit => {}
            Trigger::When(test) => _ = self.eval(state, scope, test),
            Trigger::Send(send) => _ = self.look_into(state, scope, &send.channel),
            Trigger::Receive(receive) => {
                receive.pattern.fields.iter().flatten().for_each(|value| _ = self.eval(state, scope, value));
                _ = self.look_into(state, scope, &receive.pattern.channel);
            }
        }
    }

    /// `before` is the state in which the statement ran.
    pub fn accesses(&self, before: &State, executed: &Executed) -> Accesses {
        let Some(edge) = self.edge_of(executed) else { return Accesses::default() };
        let (log, scope) =
            (RefCell::default(), Scope { pid: executed.pid, message: &executed.message, ..Scope::default() });
        let logging = Scope { log: Some(&log), ..scope };
        let is_test = !edge.yields_to.is_empty() || !matches!(edge.trigger, Trigger::Always | Trigger::Exit);
        let testing = Scope { log: Some(&log), ..self.scope_of(before, scope.pid) };
        self.rivals_of(executed).chain([edge]).for_each(|edge| self.log_test(before, testing, &edge.trigger));
        let (tests, mut stores) = (is_test.then(|| log.take()), Vec::new());
        if let Trigger::Send(send) = &edge.trigger {
            send.fields.iter().for_each(|value| _ = self.eval(before, logging, value));
        }
        // A receive that has failed has no message to look at.
        let needs_message = |effect: &&Effect| {
            effect.operands().iter().any(|value| value.contains(&|part| matches!(part, Expr::Message(_))))
        };
        // Most statements have one effect, and the state after that is known.
        let is_plain = executed.is_taken && edge.effects.len() == 1 && !matches!(edge.trigger, Trigger::Exit);
        let mut draft = (!is_plain && !edge.effects.is_empty()).then(|| Draft::new(before.clone(), edge.site));
        for effect in edge.effects.iter().filter(|effect| executed.is_taken || !needs_message(effect)) {
            let (state, operands) = (draft.as_ref().map_or(before, |draft| &draft.state), effect.operands());
            let start = log.borrow().len();
            operands.iter().take(1).for_each(|value| _ = self.eval(state, logging, value));
            let sources = start..log.borrow().len();
            operands.iter().skip(1).for_each(|value| _ = self.eval(state, logging, value));
            let elements = match effect {
                Effect::Assign(place, _) => self.element(state, scope, place).ok().map(|at| (place.var, at..at + 1)),
                Effect::Fill(var, _) => Some((*var, 0..self.model[*var].elements())),
                _ => None,
            };
            let elements = elements.filter(|_| executed.is_taken);
            let owner = elements.as_ref().and_then(|(var, _)| self.holder(scope, *var));
            let values = |state: &State| -> Message {
                let values = |(var, range)| Message::from_slice(&self.values(state.frame(owner), var)[range]);
                elements.clone().map(values).unwrap_or_default()
            };
            let old = values(state);
            if draft.as_mut().is_some_and(|draft| self.apply(draft, scope, effect).is_err()) {
                break;
            }
            let new = values(draft.as_ref().map_or(&executed.after, |draft| &draft.state));
            let cells = elements
                .iter()
                .flat_map(|(var, range)| range.clone().map(|element| Cell::Element(owner, *var, element)));
            stores.extend(cells.zip(old.into_iter().zip(new)).map(|(cell, (before, after))| Store {
                cell,
                before,
                after,
                sources: log.borrow()[sources.clone()].to_vec(),
            }));
        }
        Accesses { tests, reads: log.take(), stores, passage: self.passage(before, executed, edge) }
    }

    /// The declarations of a process that has just started, as far as their values come from variables.
    pub fn declared_copies(&self, state: &State, pid: usize) -> Vec<Store> {
        let scope = Scope { pid, ..Scope::default() };
        let store = |(_, effect): &(SiteId, Effect)| {
            let (var, element, value) = match effect {
                Effect::Assign(place, value) => (place.var, self.element(state, scope, place).ok()?, value),
                Effect::Fill(var, value) => (*var, 0, value),
                _ => return None,
            };
            let (after, sources) = self.logged(state, scope, value);
            let cell = Cell::Element(self.holder(scope, var), var, element);
            Some(Store { cell, before: 0, after: after?, sources }).filter(|store| !store.sources.is_empty())
        };
        self.model[state.processes[pid].proc_type].setup.iter().filter_map(store).collect()
    }

    fn passage(&self, before: &State, executed: &Executed, edge: &Edge) -> Option<Passage> {
        let (channel, sends, keeps) = match &edge.trigger {
            Trigger::Send(send) if executed.is_taken => (&send.channel, true, false),
            Trigger::Receive(receive) if executed.is_taken => (&receive.pattern.channel, false, receive.keep),
            _ => return None,
        };
        let number = self.eval(before, self.scope_of(before, executed.pid), channel).ok()?;
        let channel = self.channel(before, number).ok()?;
        let queue = before.queue(channel);
        let position = match &edge.trigger {
            _ if channel.ty.capacity == 0 => None,
            Trigger::Send(send) => {
                queue.iter().position(|other| send.sorted && *other > executed.message).or(Some(queue.len()))
            }
            _ => queue.iter().position(|other| *other == executed.message),
        };
        Some(Passage { channel: number, sends, position, keeps })
    }

    /// How many messages the channel with this number can hold, if it is live.
    pub fn capacity(&self, state: &State, channel: i32) -> Option<u32> {
        self.channel(state, channel).ok().map(|channel| channel.ty.capacity)
    }
}
