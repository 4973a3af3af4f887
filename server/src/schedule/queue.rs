//! The jobs that wait and run in one lane, and whose turn it is.

use std::collections::{BTreeMap, VecDeque};

use tokio::sync::mpsc::UnboundedSender;
use tokio_util::sync::CancellationToken;

use super::{Grant, Lane, Load};
use crate::OVERHEAD_BYTES;
use crate::store::UserId;

/// A job, as a lane knows it.
#[derive(Clone)]
pub struct Entry {
    pub user: UserId,
    /// Rises with the time of arrival.
    pub number: u64,
    pub wanted: Option<u64>,
    /// Whether it has run before.
    pub again: bool,
    pub grants: UnboundedSender<Grant>,
}

pub struct Queue {
    index: usize,
    lane: Lane,
    /// A line for each user who waits, oldest job first. The user who was served last is at the back.
    lines: VecDeque<(UserId, BTreeMap<u64, Entry>)>,
    /// In the order in which they started.
    running: Vec<Running>,
}

struct Running {
    user: UserId,
    number: u64,
    reserved: u64,
    evicted: CancellationToken,
}

impl Queue {
    pub fn new(index: usize, lane: Lane) -> Self {
        Self { index, lane, lines: VecDeque::new(), running: Vec::new() }
    }

    /// Whether a job could start here now, without passing anyone.
    pub fn is_free_for(&self, entry: &Entry) -> bool {
        self.lines.is_empty() && self.has_room_for(entry)
    }

    pub fn add(&mut self, entry: Entry) {
        match self.lines.iter_mut().find(|(user, _)| *user == entry.user) {
            Some((_, line)) => _ = line.insert(entry.number, entry),
            None => self.lines.push_back((entry.user, BTreeMap::from([(entry.number, entry)]))),
        }
    }

    pub fn remove(&mut self, entry: &Entry) {
        self.running.retain(|job| job.number != entry.number);
        self.lines.retain_mut(|(_, line)| {
            line.remove(&entry.number);
            !line.is_empty()
        });
    }

    /// Starts jobs while there is room. The turn is that of the user with the fewest running jobs, and among those,
    /// of the one who has waited longest. Nobody passes a job that waits for memory, or it might wait for ever.
    pub fn dispatch(&mut self) {
        while let Some(turn) = (0..self.lines.len()).min_by_key(|&turn| self.running_of(self.lines[turn].0)) {
            let (_, next) = self.lines[turn].1.first_key_value().expect("no line is empty");
            if !self.has_room_for(next) {
                return self.evict_for(next.user);
            }
            let (user, mut line) = self.lines.remove(turn).expect("it was just found");
            let (_, entry) = line.pop_first().expect("no line is empty");
            if !line.is_empty() {
                self.lines.push_back((user, line));
            }
            self.start(&entry);
        }
    }

    fn start(&mut self, entry: &Entry) {
        let (memory, evicted) = (self.lane.budget(entry.wanted), CancellationToken::new());
        let reserved = self.reservation(entry);
        self.running.push(Running { user: entry.user, number: entry.number, reserved, evicted: evicted.clone() });
        let all_its_memory = self.lane.slice.is_none() || memory == entry.wanted;
        let (slice, again) = (self.lane.slice, entry.again);
        // A ticket leaves the queue before its receiver is dropped.
        _ = entry.grants.send(Grant { lane: self.index, memory, all_its_memory, slice, again, evicted });
    }

    /// Jobs with no slice could keep their slots for hours. So a user who runs at least two more of them than one who
    /// waits gives up the youngest, which loses the least work. With a gap of two, the swap cannot be undone in turn.
    fn evict_for(&self, waiting: UserId) {
        if self.lane.slice.is_some() || self.running.iter().any(|job| job.evicted.is_cancelled()) {
            return;
        }
        let richest = self.running.iter().max_by_key(|job| self.running_of(job.user));
        if let Some(job) = richest.filter(|job| self.running_of(job.user) >= self.running_of(waiting) + 2) {
            job.evicted.cancel();
        }
    }

    /// Which start a waiting job would be, if the users who wait now went on taking turns.
    pub fn position(&self, entry: &Entry) -> Option<u32> {
        let turn =
            self.lines.iter().position(|(user, line)| *user == entry.user && line.contains_key(&entry.number))?;
        let rounds = self.lines[turn].1.range(..entry.number).count();
        let rank = |turn: usize| (self.running_of(self.lines[turn].0), turn);
        let own = rank(turn);
        let starts = |other: usize| self.lines[other].1.len().min(rounds + usize::from(rank(other) <= own));
        Some((0..self.lines.len()).map(starts).sum::<usize>() as u32)
    }

    pub fn load(&self) -> Load {
        let waiting = self.lines.iter().map(|(_, line)| line.len() as u64).sum();
        Load { name: self.lane.name, waiting, running: self.running.len() as u64, reserved: self.reserved() }
    }

    fn has_room_for(&self, entry: &Entry) -> bool {
        self.running.len() < self.lane.slots
            && self.lane.memory.is_none_or(|pool| self.reserved() + self.reservation(entry) <= pool.total)
    }

    fn reservation(&self, entry: &Entry) -> u64 {
        self.lane.memory.and(self.lane.budget(entry.wanted)).map_or(0, |budget| budget + OVERHEAD_BYTES)
    }

    fn reserved(&self) -> u64 {
        self.running.iter().map(|job| job.reserved).sum()
    }

    fn running_of(&self, user: UserId) -> usize {
        self.running.iter().filter(|job| job.user == user).count()
    }
}
