//! Who waits for what in a state in which nothing can move, and whether they wait in a circle.

use std::collections::{BTreeMap, BTreeSet};

use racewalk_model::interp::{Cell, Interpreter, Read, State};
use racewalk_model::ir::{Edge, Effect, Expr, Ref, Trigger};
use racewalk_report::Insight;

use crate::dependence::{Dependence, EventId};
use crate::process_name;

/// The most things that one process is said to wait for.
const MOST_NEEDS: usize = 4;

/// Something that would let a process go on, if another did it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    /// A change of a global, or of what a channel holds.
    Change(Cell, i32),
    Send(i32),
    Receive(i32),
}

pub struct Deadlock<'a> {
    interpreter: &'a Interpreter<'a>,
    state: &'a State,
    dependence: &'a Dependence,
    /// By pid, the edges that it may still take.
    futures: Vec<Vec<&'a Edge>>,
    written: Vec<bool>,
}

impl<'a> Deadlock<'a> {
    pub fn new(interpreter: &'a Interpreter<'a>, state: &'a State, dependence: &'a Dependence) -> Self {
        let model = interpreter.model();
        let futures =
            state.processes.iter().map(|process| model[process.proc_type].edges_from(process.location)).collect();
        let mut written = vec![false; model.variables.len()];
        model
            .edges()
            .flat_map(|edge| &edge.effects)
            .filter_map(Effect::target)
            .for_each(|var| written[var.index()] = true);
        Self { interpreter, state, dependence, futures, written }
    }

    fn stuck(&self) -> impl Iterator<Item = usize> {
        (0..self.state.processes.len()).filter(|&pid| !self.interpreter.standing(self.state, pid).valid_end)
    }

    fn edges(&self, pid: usize) -> &'a [Edge] {
        &self.interpreter.standing(self.state, pid).edges
    }

    /// The events that have brought the processes to where they are, and made their statements block.
    pub fn causes(&self) -> Vec<EventId> {
        let reads = |pid: usize| {
            let tested =
                self.edges(pid).iter().flat_map(move |edge| self.interpreter.tested_by(self.state, pid, &edge.trigger));
            tested.chain([Read { cell: Cell::Place(pid), value: 0 }])
        };
        self.dependence.writers_of(&(0..self.futures.len()).flat_map(reads).collect::<Vec<Read>>())
    }

    pub fn insights(&self) -> Vec<Insight> {
        let (mut insights, mut awaited) = (Vec::new(), BTreeMap::new());
        for pid in self.stuck() {
            let (mut clauses, mut steps, mut others) = (Vec::new(), Vec::new(), BTreeSet::new());
            let needs = self.needs(pid);
            for (position, &need) in needs.iter().enumerate() {
                let mut helpers: Vec<usize> =
                    (0..self.futures.len()).filter(|&other| other != pid && self.may_meet(other, need)).collect();
                let writer = if let Need::Change(cell, _) = need { self.dependence.writer(cell) } else { None };
                // Among several that could, the one that made the value what it is has the say.
                if let Some(holder) = writer.filter(|writer| helpers.contains(&writer.pid)) {
                    helpers = vec![holder.pid];
                }
                if position < MOST_NEEDS {
                    let since = writer.map(|writer| format!(" since step {}", writer.step)).unwrap_or_default();
                    clauses.push(self.describe(need, &since, &helpers));
                    steps.extend(writer.map(|writer| writer.step));
                }
                others.extend(helpers);
            }
            clauses.extend((needs.len() > MOST_NEEDS).then(|| "for something else".to_owned()));
            if !clauses.is_empty() {
                let text = format!("{} waits {}", self.name(pid), clauses.join("; or "));
                insights.push(Insight { pattern: "waits".to_owned(), text, steps });
            }
            awaited.extend(others.first().filter(|_| others.len() == 1).map(|&other| (pid, other)));
        }
        insights.extend(cycles(&awaited).into_iter().map(|cycle| {
            let names: Vec<String> = cycle.iter().chain(&cycle[..1]).map(|&pid| self.name(pid)).collect();
            let text = format!("{} waits for {}", names[0], names[1..].join(", which waits for "));
            Insight { pattern: "wait_cycle".to_owned(), text, steps: Vec::new() }
        }));
        insights
    }

    fn name(&self, pid: usize) -> String {
        process_name(self.interpreter, self.state, pid).to_string()
    }

    /// Empty if the process is held up by something else than its statements.
    fn needs(&self, pid: usize) -> Vec<Need> {
        let provided = &self.interpreter.model()[self.state.processes[pid].proc_type].provided;
        let value = |expr: &Expr| self.interpreter.inspect(self.state, pid, expr).0;
        let mut needs: Vec<Need> = Vec::new();
        if let Some((_, clause)) = provided.as_ref().filter(|(_, clause)| value(clause) == Some(0)) {
            self.add_changes(pid, clause, &mut needs);
            return needs;
        }
        for edge in self.edges(pid) {
            match &edge.trigger {
                Trigger::When(test) => self.add_changes(pid, test, &mut needs),
                Trigger::Send(send) => add(&mut needs, value(&send.channel).map(Need::Receive)),
                Trigger::Receive(receive) => add(&mut needs, value(&receive.pattern.channel).map(Need::Send)),
                Trigger::Always | Trigger::Exit => {}
            }
        }
        needs
    }

    /// Adds what a false condition is false because of.
    fn add_changes(&self, pid: usize, test: &Expr, needs: &mut Vec<Need>) {
        use racewalk_model::ir::BinaryOp::{And, Or};
        if let Expr::Binary(And | Or, left, right) = test {
            let is_false = |side: &&Expr| self.interpreter.inspect(self.state, pid, side).0 == Some(0);
            return [&**left, &**right]
                .into_iter()
                .filter(is_false)
                .for_each(|side| self.add_changes(pid, side, needs));
        }
        for Read { cell, value } in self.interpreter.inspect(self.state, pid, test).1 {
            let is_shared = match cell {
                Cell::Element(owner, var, _) => owner.is_none() && self.interpreter.model()[var].channel.is_none(),
                other => matches!(other, Cell::Channel(_)),
            };
            add(needs, is_shared.then_some(Need::Change(cell, value)));
        }
    }

    fn describe(&self, need: Need, since: &str, helpers: &[usize]) -> String {
        let show = |cell: Cell, value: i32| self.interpreter.show_cell(self.state, cell, value);
        let channel = |number: i32| {
            let length = self.interpreter.inspect(self.state, 0, &Expr::Len(Box::new(Expr::Const(number)))).0;
            (show(Cell::Channel(number), 0).0, self.interpreter.capacity(self.state, number), length)
        };
        let (what, verb) = match need {
            Need::Change(Cell::Channel(number), _) => {
                (format!("for a change in channel {}", channel(number).0), "use it")
            }
            Need::Change(cell, value) => {
                let (name, value) = show(cell, value);
                (format!("for a change of {name}, which is {value}{since}"), "change it")
            }
            Need::Send(number) => match channel(number) {
                (name, _, Some(1..)) => (format!("for another message on {name} than it holds"), "send on it"),
                (name, ..) => (format!("for a message on {name}"), "send one"),
            },
            Need::Receive(number) => match channel(number) {
                (name, Some(0), _) => (format!("for a process to take its message on {name}"), "receive from it"),
                (name, ..) => (format!("for room in {name}, which is full"), "receive from it"),
            },
        };
        match helpers {
            [] => format!("{what}, and no other process is left to {verb}"),
            [only] => format!("{what}, and {} could {verb} if it went on", self.name(*only)),
            _ => what,
        }
    }

    /// Whether a process has a statement ahead that may do what is needed. It errs towards yes.
    fn may_meet(&self, pid: usize, need: Need) -> bool {
        let may_be = |expr: &Expr, number: i32| self.settled(pid, expr).is_none_or(|value| value == number);
        let stores = |effect: &Effect| match (effect, need) {
            (Effect::Run { .. }, _) => true,
            (Effect::Assign(place, _), Need::Change(Cell::Element(_, var, element), _)) if place.var == var => {
                self.element(pid, place).is_none_or(|own| own == element)
            }
            (Effect::Fill(filled, _), Need::Change(Cell::Element(_, var, _), _)) => *filled == var,
            _ => false,
        };
        self.futures[pid].iter().any(|edge| match (&edge.trigger, need) {
            (Trigger::Send(send), Need::Send(number) | Need::Change(Cell::Channel(number), _))
                if may_be(&send.channel, number) =>
            {
                true
            }
            (Trigger::Receive(receive), Need::Receive(number) | Need::Change(Cell::Channel(number), _))
                if may_be(&receive.pattern.channel, number) =>
            {
                true
            }
            _ => edge.effects.iter().any(stores),
        })
    }

    /// An expression's value, if it will be the same whenever the process gets to it.
    fn settled(&self, pid: usize, expr: &Expr) -> Option<i32> {
        let (value, reads) = self.interpreter.inspect(self.state, pid, expr);
        let stays = |read: &Read| match read.cell {
            Cell::Element(None, var, _) => !self.written[var.index()],
            Cell::Element(Some(_), var, _) => {
                !self.futures[pid].iter().flat_map(|edge| &edge.effects).any(|effect| effect.target() == Some(var))
            }
            _ => false,
        };
        let is_plain = !expr.contains(&|part| {
            !matches!(
                part,
                Expr::Const(_) | Expr::Pid | Expr::Load(_) | Expr::Unary(..) | Expr::Binary(..) | Expr::Cond(..)
            )
        });
        value.filter(|_| is_plain && reads.iter().all(stays))
    }

    fn element(&self, pid: usize, place: &Ref) -> Option<usize> {
        let mut dimensions = place.indexes.iter().zip(&self.interpreter.model()[place.var].dims);
        dimensions.try_fold(0, |outer: usize, (index, &length)| {
            outer.checked_mul(length as usize)?.checked_add(self.settled(pid, index)?.try_into().ok()?)
        })
    }
}

fn add(needs: &mut Vec<Need>, need: Option<Need>) {
    if let Some(need) = need.filter(|need| !needs.contains(need)) {
        needs.push(need);
    }
}

/// The cycles among processes that each wait for one other, each from its lowest pid.
fn cycles(awaited: &BTreeMap<usize, usize>) -> Vec<Vec<usize>> {
    let from = |&start: &usize| {
        let onward = std::iter::successors(awaited.get(&start), |pid| awaited.get(pid)).take(awaited.len());
        let rest: Vec<usize> = onward.copied().take_while(|&pid| pid > start).collect();
        (awaited.get(rest.last()?) == Some(&start)).then(|| [vec![start], rest].concat())
    };
    awaited.keys().filter_map(from).collect()
}
