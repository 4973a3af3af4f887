//! What a statement has read and written. It is worked out afterwards, for the few statements that are shown.

use std::cell::RefCell;

use super::effect::Draft;
use super::eval::Scope;
use super::{Executed, Interpreter, State};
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
        let scope = if pid == WATCHER { self.watcher_scope(state) } else { Scope { pid, ..Scope::default() } };
        self.logged(state, scope, expr)
    }

    fn logged(&self, state: &State, scope: Scope, expr: &Expr) -> (Option<i32>, Vec<Read>) {
        let log = RefCell::default();
        let value = self.eval(state, Scope { log: Some(&log), ..scope }, expr).ok();
        (value, log.into_inner())
    }

    /// What decides whether a trigger lets a process go on.
    pub fn tested_by(&self, state: &State, pid: usize, trigger: &Trigger) -> Vec<Read> {
        match trigger {
            Trigger::Always | Trigger::Exit => Vec::new(),
            Trigger::When(test) => self.inspect(state, pid, test).1,
            Trigger::Send(send) => self.inspect(state, pid, &Expr::Len(Box::new(send.channel.clone()))).1,
            Trigger::Receive(receive) => {
                let wanted =
                    receive.pattern.fields.iter().flatten().flat_map(|value| self.inspect(state, pid, value).1);
                wanted
                    .chain(self.inspect(state, pid, &Expr::Len(Box::new(receive.pattern.channel.clone()))).1)
                    .collect()
            }
        }
    }

    /// `before` is the state in which the statement ran.
    pub fn accesses(&self, before: &State, executed: &Executed) -> Accesses {
        let Some(edge) = self.edge_of(executed) else { return Accesses::default() };
        let scope = Scope { pid: executed.pid, message: &executed.message, ..Scope::default() };
        let is_test = !edge.yields_to.is_empty() || !matches!(edge.trigger, Trigger::Always | Trigger::Exit);
        let triggers = self.rivals_of(executed).chain([edge]).map(|edge| &edge.trigger);
        let tests = is_test.then(|| triggers.flat_map(|trigger| self.tested_by(before, scope.pid, trigger)).collect());
        let mut accesses = Accesses { tests, passage: self.passage(before, executed, edge), ..Accesses::default() };
        if let Trigger::Send(send) = &edge.trigger {
            accesses.reads.extend(send.fields.iter().flat_map(|value| self.logged(before, scope, value).1));
        }
        // A receive that has failed has no message to look at.
        let needs_message = |effect: &&Effect| {
            effect.operands().iter().any(|value| value.contains(&|part| matches!(part, Expr::Message(_))))
        };
        let mut draft = Draft::new(before.clone(), edge.site);
        for effect in edge.effects.iter().filter(|effect| executed.is_taken || !needs_message(effect)) {
            let reads: Vec<Vec<Read>> =
                effect.operands().into_iter().map(|value| self.logged(&draft.state, scope, value).1).collect();
            let elements = match effect {
                Effect::Assign(place, _) => {
                    self.element(&draft.state, scope, place).ok().map(|at| (place.var, at..at + 1))
                }
                Effect::Fill(var, _) => Some((*var, 0..self.model[*var].elements())),
                _ => None,
            };
            let owner = elements.as_ref().and_then(|(var, _)| self.holder(scope, *var));
            let values = |state: &State| {
                elements.clone().map_or(Vec::new(), |(var, range)| self.values(state.frame(owner), var)[range].to_vec())
            };
            let old = values(&draft.state);
            accesses.reads.extend(reads.iter().flatten());
            if self.apply(&mut draft, scope, effect).is_err() {
                break;
            }
            let cells = elements
                .iter()
                .flat_map(|(var, range)| range.clone().map(|element| Cell::Element(owner, *var, element)));
            let stores = cells.zip(old.into_iter().zip(values(&draft.state))).filter(|_| executed.is_taken);
            accesses.stores.extend(stores.map(|(cell, (before, after))| Store {
                cell,
                before,
                after,
                sources: reads[0].clone(),
            }));
        }
        accesses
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
        let number = self.inspect(before, executed.pid, channel).0?;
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
