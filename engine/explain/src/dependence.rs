//! Which statements of a run depend on which.
//!
//! A statement depends on the last writer of each cell that it reads, on the send of the message that it receives, and
//! on the tests that its process has passed on the way, back to the statement that started the process.

use std::collections::VecDeque;

use hashbrown::HashMap;
use racewalk_model::interp::{Accesses, Cell, Passage, Read};

/// The position of a statement in the run.
pub type EventId = usize;

/// A statement of the run.
#[derive(Clone, Copy)]
pub struct Event {
    pub id: EventId,
    /// Counted from 1.
    pub step: u64,
    pub pid: usize,
}

#[derive(Default)]
pub struct Dependence {
    /// For each event, its step and where its causes end in `causes`.
    events: Vec<(u64, usize)>,
    causes: Vec<EventId>,
    writers: HashMap<Cell, Event>,
    /// By pid, the latest test.
    tests: HashMap<usize, EventId>,
    /// By channel, the send and the number of each message in it.
    queues: HashMap<i32, VecDeque<(EventId, u64)>>,
    on_offer: Option<(EventId, u64)>,
    sends: u64,
}

impl Dependence {
    pub fn next_event(&self, step: u64, pid: usize) -> Event {
        Event { id: self.events.len(), step, pid }
    }

    /// Enters the next event, and gives the number of its message, or 0.
    pub fn add(&mut self, event: Event, accesses: &Accesses) -> u64 {
        let reads = accesses.tests.iter().flatten().chain(&accesses.reads);
        // That a channel had room or a message says little, and would tie every use of it to all before.
        let own_channel = accesses.passage.map(|passage| Cell::Channel(passage.channel));
        let writers =
            reads.filter(|read| Some(read.cell) != own_channel).filter_map(|read| self.writers.get(&read.cell));
        self.causes.extend(writers.map(|writer| writer.id).chain(self.tests.get(&event.pid).copied()));
        let message = accesses.passage.map_or(0, |passage| self.pass(event.id, passage));
        self.events.push((event.step, self.causes.len()));

        let written = accesses.stores.iter().map(|store| store.cell).chain(own_channel).chain([Cell::Place(event.pid)]);
        self.writers.extend(written.map(|cell| (cell, event)));
        if accesses.tests.is_some() {
            self.tests.insert(event.pid, event.id);
        }
        message
    }

    fn pass(&mut self, event: EventId, Passage { channel, sends, position, keeps }: Passage) -> u64 {
        let queue = self.queues.entry(channel).or_default();
        if sends {
            self.sends += 1;
            match position {
                Some(position) if position <= queue.len() => queue.insert(position, (event, self.sends)),
                Some(_) => {}
                None => self.on_offer = Some((event, self.sends)),
            }
            return self.sends;
        }
        let sent = match position {
            Some(position) if keeps => queue.get(position).copied(),
            Some(position) => queue.remove(position),
            None => self.on_offer.take(),
        };
        self.causes.extend(sent.map(|(send, _)| send));
        sent.map_or(0, |(_, number)| number)
    }

    /// Says that an event has started the process with this pid, and that this many channels were live before.
    pub fn start(&mut self, event: Event, pid: usize, older_channels: usize) {
        self.writers.retain(|cell, _| !matches!(cell, Cell::Element(Some(owner), ..) if *owner == pid));
        self.queues.retain(|&channel, _| channel as usize <= older_channels);
        self.writers.insert(Cell::Place(pid), event);
        self.tests.insert(pid, event.id);
    }

    /// Says that statements have run unseen, so that nothing is known of who wrote what.
    pub fn lose_track(&mut self) {
        self.writers.clear();
        self.queues.clear();
    }

    pub fn writer(&self, cell: Cell) -> Option<Event> {
        self.writers.get(&cell).copied()
    }

    pub fn writers_of(&self, reads: &[Read]) -> Vec<EventId> {
        reads.iter().filter_map(|read| Some(self.writer(read.cell)?.id)).collect()
    }

    pub fn last(&self) -> Option<EventId> {
        self.events.len().checked_sub(1)
    }

    /// For each event, whether it is one of these or one of them depends on it.
    pub fn behind(&self, ends: impl IntoIterator<Item = EventId>) -> Vec<bool> {
        let mut behind = vec![false; self.events.len()];
        ends.into_iter().for_each(|end| behind[end] = true);
        for id in (0..self.events.len()).rev() {
            if behind[id] {
                let start = id.checked_sub(1).map_or(0, |previous| self.events[previous].1);
                self.causes[start..self.events[id].1].iter().for_each(|&cause| behind[cause] = true);
            }
        }
        behind
    }

    pub fn step_of(&self, id: EventId) -> u64 {
        self.events[id].0
    }
}
