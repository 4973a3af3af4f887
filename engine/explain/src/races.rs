//! The two commonest races, as far as a run shows them.
//!
//! In a *lost update* a process stores to a global a value that it has computed from an earlier read of that global,
//! which another process has changed in between. In a *check-then-act* a process passes a test, another makes the test
//! false, and the first goes on to touch something shared.

use hashbrown::HashMap;
use racewalk_model::interp::{Accesses, Cell, Executed, Interpreter, Read, State, Store};
use racewalk_model::ir::{Expr, Trigger};
use racewalk_report::Insight;
use smallvec::SmallVec;

use crate::dependence::{Event, EventId};
use crate::{ProcessName, process_name};

/// The most earlier reads that one value is traced to.
const ORIGINS: usize = 8;
/// The most tests of one process that are kept in mind.
const OPEN_TESTS: usize = 8;

/// A race, and the events in it.
pub struct Race {
    pub insight: Insight,
    pub events: Vec<EventId>,
    /// The events through which it can do harm: the last one, and a test that has let the process go on.
    pub harms: Vec<EventId>,
}

/// A read of a global.
#[derive(Clone, Copy)]
struct Origin {
    read: Read,
    event: Event,
}

/// A change of something shared.
#[derive(Clone, Copy)]
struct Change<'m> {
    event: Event,
    process: ProcessName<'m>,
    value: i32,
}

/// A test that a process has passed, and on which it has not acted yet.
struct Test<'m> {
    event: Event,
    text: &'m str,
    /// The conditions, each with the value that it had. An `else` has those of the other options.
    conditions: Vec<(&'m Expr, bool)>,
    shared: Vec<Cell>,
    /// The reads behind the locals that it looked at.
    copies: Vec<Origin>,
    /// What made it false.
    spoiled_by: Option<(Cell, Change<'m>)>,
}

pub struct Races<'m> {
    interpreter: &'m Interpreter<'m>,
    /// For each cell, who stored to it last, and the reads that the value came from.
    origins: HashMap<Cell, (usize, Vec<Origin>)>,
    changes: HashMap<Cell, Change<'m>>,
    /// When each process last looked at a cell in a test.
    tested: HashMap<(usize, Cell), EventId>,
    tests: Vec<Test<'m>>,
    pub found: Vec<Race>,
}

impl<'m> Races<'m> {
    pub fn new(interpreter: &'m Interpreter<'m>) -> Self {
        Self {
            interpreter,
            origins: HashMap::new(),
            changes: HashMap::new(),
            tested: HashMap::new(),
            tests: Vec::new(),
            found: Vec::new(),
        }
    }

    /// Forgets what a process has read, or with `None` what any has.
    pub fn forget(&mut self, pid: Option<usize>) {
        self.origins.retain(|_, (owner, _)| pid.is_some_and(|pid| pid != *owner));
        self.tests.retain(|test| pid.is_some_and(|pid| pid != test.event.pid));
    }

    /// Takes note of what a new process's declarations have read. Before the first step, the event's step is 0.
    pub fn start(&mut self, event: Event, stores: &[Store]) {
        for store in stores {
            self.origins.insert(store.cell, (event.pid, self.origins_of(event, &store.sources)));
        }
    }

    pub fn add(&mut self, event: Event, before: &State, executed: &Executed, accesses: &Accesses) {
        let mut touched: SmallVec<[Cell; 2]> =
            accesses.stores.iter().map(|store| store.cell).filter(|&cell| self.is_shared(cell)).collect();
        touched.extend(accesses.passage.map(|passage| Cell::Channel(passage.channel)));
        if !touched.is_empty() || !executed.is_taken {
            self.act(event, before, executed, &touched);
        }
        if let Some(reads) = accesses.tests.as_ref().filter(|_| executed.is_taken) {
            self.pass_test(event, executed, reads);
        }
        let process = || process_name(self.interpreter, before, event.pid);
        let mut changed: SmallVec<[(Cell, Change); 2]> = SmallVec::new();
        for store in &accesses.stores {
            let origins = self.origins_of(event, &store.sources);
            if self.is_shared(store.cell) {
                let latest_read = origins.iter().find(|origin| origin.read.cell == store.cell);
                let race = latest_read.and_then(|&origin| self.lost_update(event, before, origin));
                self.found.extend(race);
                changed.extend(
                    (store.before != store.after)
                        .then(|| (store.cell, Change { event, process: process(), value: store.after })),
                );
            }
            self.origins.insert(store.cell, (event.pid, origins));
        }
        changed.extend(
            accesses
                .passage
                .map(|passage| (Cell::Channel(passage.channel), Change { event, process: process(), value: 0 })),
        );
        for (cell, change) in changed {
            self.spoil_tests(&executed.after, cell, &change);
            self.changes.insert(cell, change);
        }
    }

    fn is_shared(&self, cell: Cell) -> bool {
        match cell {
            Cell::Element(owner, var, _) => owner.is_none() && !self.interpreter.model()[var].internal,
            Cell::Channel(_) => true,
            Cell::Place(_) => false,
        }
    }

    /// The process's own reads of globals that some values have come from, latest first, and one for each global.
    fn origins_of(&self, event: Event, reads: &[Read]) -> Vec<Origin> {
        let direct = reads.iter().filter(|read| matches!(read.cell, Cell::Element(..)) && self.is_shared(read.cell));
        let kept = reads.iter().filter_map(|read| self.origins.get(&read.cell)).filter(|(pid, _)| *pid == event.pid);
        let mut all: SmallVec<[Origin; 4]> =
            direct.map(|&read| Origin { read, event }).chain(kept.flat_map(|(_, origins)| origins).copied()).collect();
        all.sort_by_key(|origin| std::cmp::Reverse(origin.event.id));
        let mut origins: Vec<Origin> = Vec::new();
        for origin in all {
            if origins.len() < ORIGINS && origins.iter().all(|known| known.read.cell != origin.read.cell) {
                origins.push(origin);
            }
        }
        origins
    }

    /// The latest change of what was read, if another process has made it since and the value is not as it was.
    fn change_since(&self, origin: Origin) -> Option<&Change<'m>> {
        let change = self.changes.get(&origin.read.cell)?;
        ((change.event.step, change.event.id) > (origin.event.step, origin.event.id)
            && change.event.pid != origin.event.pid
            && change.value != origin.read.value)
            .then_some(change)
    }

    fn stale_read(&self, state: &State, origin: Origin, change: &Change) -> String {
        let (name, old) = self.interpreter.show_cell(state, origin.read.cell, origin.read.value);
        let (_, new) = self.interpreter.show_cell(state, origin.read.cell, change.value);
        let reader = process_name(self.interpreter, state, origin.event.pid);
        let when = if origin.event.step == 0 {
            "when it started".to_owned()
        } else {
            format!("at step {}", origin.event.step)
        };
        format!(
            "{reader} read {name} = {old} {when}; {} changed it to {new} at step {}",
            change.process, change.event.step
        )
    }

    fn lost_update(&self, event: Event, state: &State, origin: Origin) -> Option<Race> {
        let (change, writer) = (self.change_since(origin)?, process_name(self.interpreter, state, event.pid));
        if self.tested.get(&(event.pid, origin.read.cell)).is_some_and(|&test| test > change.event.id) {
            // It has seen the change, and means to undo it.
            return None;
        }
        let start = self.stale_read(state, origin, change);
        let text =
            format!("{start}; {writer} overwrote that at step {} with a value computed from its old read", event.step);
        Some(race("lost_update", text, [origin.event, change.event, event], None))
    }

    fn pass_test(&mut self, event: Event, executed: &Executed, reads: &[Read]) {
        let shared: SmallVec<[Cell; 4]> =
            reads.iter().map(|read| read.cell).filter(|&cell| self.is_shared(cell)).collect();
        let local: SmallVec<[Read; 4]> = reads.iter().copied().filter(|read| !self.is_shared(read.cell)).collect();
        let copies = self.origins_of(event, &local);
        self.tested.extend(shared.iter().map(|&cell| ((event.pid, cell), event.id)));
        // Looking again is what a careful process does.
        for test in self.tests.iter_mut().filter(|test| test.event.pid == event.pid) {
            test.copies.retain(|copy| {
                !shared.contains(&copy.read.cell) && copies.iter().all(|new| new.read.cell != copy.read.cell)
            });
            if test.shared.iter().any(|cell| shared.contains(cell)) {
                (test.shared, test.spoiled_by) = (Vec::new(), None);
            }
        }
        self.tests.retain(|test| !test.shared.is_empty() || !test.copies.is_empty());

        let own = self.interpreter.edge_of(executed).into_iter().map(|edge| (edge, true));
        let triggers = own.chain(self.interpreter.rivals_of(executed).map(|edge| (edge, false)));
        let conditions: Vec<(&Expr, bool)> = triggers
            .filter_map(
                |(edge, value)| if let Trigger::When(test) = &edge.trigger { Some((test, value)) } else { None },
            )
            .collect();
        if !conditions.is_empty() && (!shared.is_empty() || !copies.is_empty()) {
            let own = || self.tests.iter().enumerate().filter(|(_, test)| test.event.pid == event.pid);
            if let Some((oldest, _)) = own().next().filter(|_| own().count() >= OPEN_TESTS) {
                self.tests.remove(oldest);
            }
            let text = &self.interpreter.model()[executed.site].text;
            self.tests.push(Test { event, text, conditions, shared: shared.into_vec(), copies, spoiled_by: None });
        }
    }

    fn spoil_tests(&mut self, after: &State, cell: Cell, change: &Change<'m>) {
        for test in
            self.tests.iter_mut().filter(|test| test.event.pid != change.event.pid && test.shared.contains(&cell))
        {
            let spoiled_by = test.spoiled_by.take().unwrap_or((cell, *change));
            test.spoiled_by = test.fails(self.interpreter, after).then_some(spoiled_by);
        }
    }

    /// The process does what its open tests were for.
    fn act(&mut self, event: Event, before: &State, executed: &Executed, touched: &[Cell]) {
        let tests: Vec<Test> = self.tests.extract_if(.., |test| test.event.pid == event.pid).collect();
        let actor = || process_name(self.interpreter, before, event.pid);
        let deed = || {
            format!(
                "{} went ahead with `{}` at step {}",
                actor(),
                self.interpreter.model()[executed.site].text,
                event.step
            )
        };
        let race_of = |test: &Test| {
            if let Some((cell, change)) = test.spoiled_by.as_ref().filter(|_| test.fails(self.interpreter, before)) {
                let (name, _) = self.interpreter.show_cell(before, *cell, 0);
                let start = format!("{} passed the test `{}` at step {}", actor(), test.text, test.event.step);
                let middle =
                    format!("{} changed {name} at step {}, which made it false", change.process, change.event.step);
                return Some(race(
                    "check_then_act",
                    format!("{start}; {middle}; {}", deed()),
                    [test.event, change.event, event],
                    Some(test.event),
                ));
            }
            let mut copies = test.copies.iter().filter(|copy| touched.contains(&copy.read.cell));
            let (&copy, change) = copies.find_map(|copy| Some((copy, self.change_since(*copy)?)))?;
            let start = self.stale_read(before, copy, change);
            let text = format!("{start}; having tested only its old read, at step {}, {}", test.event.step, deed());
            Some(race("check_then_act", text, [copy.event, change.event, event], Some(test.event)))
        };
        let race = tests.iter().rev().find_map(race_of);
        self.found.extend(race);
    }
}

impl Test<'_> {
    /// Whether it would not be passed now.
    fn fails(&self, interpreter: &Interpreter, state: &State) -> bool {
        let differs = |&(condition, was): &(&Expr, bool)| {
            interpreter.inspect(state, self.event.pid, condition).0.is_some_and(|now| (now != 0) != was)
        };
        self.conditions.iter().any(differs)
    }
}

fn race(pattern: &str, text: String, events: [Event; 3], test: Option<Event>) -> Race {
    let shown = || events.iter().filter(|event| event.step > 0);
    let insight = Insight { pattern: pattern.to_owned(), text, steps: shown().map(|event| event.step).collect() };
    let harms = test.into_iter().chain([events[2]]).map(|event| event.id).collect();
    Race { insight, events: shown().map(|event| event.id).collect(), harms }
}
