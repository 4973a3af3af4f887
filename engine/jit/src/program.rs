//! A compiled model: its code, and the tables through which the runtime finds things in a vector.

use std::sync::Arc;

use racewalk_model::ir::{Following, LocationId, MAX_CHANNELS, MAX_PROCESSES, ProcTypeId, Scalar, SiteId};
use racewalk_model::space::{Fault, Zone};
use racewalk_report::ErrorKind;

use crate::layout::{Layout, PROCESS_COUNT, Queue, read, write};
use crate::machine::Machine;
use crate::runtime::Code;
use crate::seating::{Seat, Seating, Slot};

/// A clone shares the code, and seats processes on its own.
#[derive(Clone)]
pub struct Program {
    pub layout: Arc<Layout>,
    pub seating: Seating,
    /// By position in the shared numbering of locations.
    pub entries: Vec<Entry>,
    /// By process type: runs its set-up code, and tells whether that went without error.
    pub setups: Vec<Code>,
    /// Functions that go on with the edges of a location that has too many for one.
    pub parts: Vec<Code>,
    pub tables: Arc<Tables>,
    pub sites: usize,
    pub uses_timeout: bool,
    pub watcher_uses_timeout: bool,
    pub following: Option<Following>,
    #[expect(dead_code, reason = "it keeps the code alive")]
    pub machine: Arc<Machine>,
}

/// What code generation collects for the runtime.
#[derive(Debug, Default)]
pub struct Tables {
    /// Generated code names these by position.
    pub faults: Vec<Fault>,
    /// Generated code names these by position.
    pub questions: Vec<Question>,
    #[expect(dead_code, reason = "generated code holds their address")]
    pub settled_channels: Vec<u64>,
    /// The most edges of a location that is split into parts.
    pub split_edges: usize,
    /// The most successors that one call of one function writes.
    pub fan_out: usize,
}

/// One location of one process type.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Entry {
    /// Takes each executable edge, and tells whether there was one.
    pub moves: Code,
    /// Takes each receive that accepts the message on offer, and tells whether there was one.
    pub answers: Code,
    /// Goes on with a deterministic sequence.
    pub continues: Code,
    /// The [`listener_bit`]s of the rendezvous channels that `answers` may accept.
    pub listens: u64,
    pub proc_type: ProcTypeId,
    pub location: u32,
    pub site: SiteId,
    pub number: i32,
    /// False if `moves` does nothing.
    pub has_moves: bool,
    pub valid_end: bool,
    pub progress: bool,
    pub accepting: bool,
}

/// A channel's bit in a set of channels. Channels may share one.
pub fn listener_bit(number: usize) -> u64 {
    1 << (number % 64)
}

/// Something about other processes that generated code asks the runtime, with one value as the argument.
#[derive(Clone, Copy, Debug)]
pub enum Question {
    FirstPid(ProcTypeId),
    At(ProcTypeId, LocationId),
    /// The offset of the locals of the process with the given pid, or 0 unless it has this type.
    Locals(ProcTypeId),
    LocationNumber,
    Priority,
    /// The offset of the priority of the process with the given pid, or 0.
    PriorityOffset,
    AnyProgress,
    AnyAccepting,
    /// Whether another process of this type has the given value at this offset of its locals.
    HeldByOther(ProcTypeId, usize, Scalar),
    /// The [`channel_address`] of the channel with the given number, or 0.
    Channel,
}

/// A channel's offset in the vector in the low half, and its shape plus one in the high half.
pub fn channel_address(frame_at: usize, queue: &Queue) -> u64 {
    (frame_at + queue.offset) as u64 | (queue.shape as u64 + 1) << 32
}

/// Why a process was not created.
pub enum Refusal {
    Error(ErrorKind),
    NoSeat(usize),
}

impl Program {
    /// The entry and the seat of the process in a slot.
    #[inline(always)]
    pub fn occupant<'p>(&'p self, state: &[u8], slot: &'p Slot) -> (&'p Entry, &'p Seat) {
        let entry = &self.entries[slot.position_in(state)];
        (entry, &slot.seats[entry.proc_type.index()])
    }

    /// The live processes, in pid order.
    #[inline(always)]
    pub fn processes<'p>(&'p self, state: &[u8]) -> impl DoubleEndedIterator<Item = (&'p Entry, &'p Seat)> {
        self.seating.slots[..usize::from(state[PROCESS_COUNT])].iter().map(|slot| self.occupant(state, slot))
    }

    /// The zone that the watcher is in, if any.
    #[inline(always)]
    pub fn zone(&self, state: &[u8]) -> Option<Zone> {
        let (entry, _) = self.occupant(state, self.seating.watcher.as_ref()?);
        Some(Zone { id: self.following.as_ref()?.zones[entry.location as usize]?, accepting: entry.accepting })
    }

    #[inline(always)]
    pub fn process(&self, state: &[u8], pid: i32) -> Option<(&Entry, &Seat)> {
        let live = (0..i32::from(state[PROCESS_COUNT])).contains(&pid);
        live.then(|| self.occupant(state, &self.seating.slots[pid as usize]))
    }

    pub fn priority(&self, state: &[u8], seat: &Seat) -> u8 {
        let stored = self.seating.slots[seat.pid as usize].priority_at.map(|at| state[at]);
        stored.or(self.layout.uniform_priority).unwrap_or_default()
    }

    pub fn answer(&self, state: &[u8], question: Question, asker: u32, argument: i32) -> i64 {
        let named = || self.process(state, argument);
        match question {
            Question::FirstPid(id) => {
                self.processes(state).find(|(entry, _)| entry.proc_type == id).map_or(-1, |(_, seat)| seat.pid.into())
            }
            Question::At(id, location) => {
                named().is_some_and(|(entry, _)| (entry.proc_type, entry.location as usize) == (id, location)).into()
            }
            Question::Locals(id) => {
                named().filter(|(entry, _)| entry.proc_type == id).map_or(0, |(_, seat)| seat.locals_at.into())
            }
            Question::LocationNumber => named().map_or(0, |(entry, _)| entry.number.into()),
            Question::Priority => named().map_or(0, |(_, seat)| self.priority(state, seat).into()),
            Question::PriorityOffset => {
                named().and_then(|(_, seat)| self.seating.slots[seat.pid as usize].priority_at).unwrap_or(0) as i64
            }
            Question::AnyProgress => self.processes(state).any(|(entry, _)| entry.progress).into(),
            Question::AnyAccepting => self.processes(state).any(|(entry, _)| entry.accepting).into(),
            Question::HeldByOther(id, offset, scalar) => {
                let mut others =
                    self.processes(state).filter(|(entry, seat)| entry.proc_type == id && seat.pid != asker);
                others.any(|(_, seat)| read(state, seat.locals_at as usize + offset, scalar) == argument).into()
            }
            Question::Channel => {
                self.channel(state, argument).map_or(0, |(at, queue)| channel_address(at, queue) as i64)
            }
        }
    }

    /// The channel with this number, and the offset of its frame.
    #[inline]
    pub fn channel(&self, state: &[u8], number: i32) -> Option<(usize, &Queue)> {
        let mut position = (number as usize).wrapping_sub(1);
        if let Some(global) = self.layout.frame(None).channels.get(position) {
            return Some((0, global));
        }
        self.channels(state).find_map(|(frame_at, channels)| {
            let found = channels.get(position).map(|queue| (frame_at, queue));
            position = position.wrapping_sub(channels.len());
            found
        })
    }

    /// Pushes a process with its channels, but without its parameters or its set-up code.
    pub fn admit(&self, state: &mut [u8], id: ProcTypeId, priority: u8) -> Result<&Seat, Refusal> {
        let pid = usize::from(state[PROCESS_COUNT]);
        if pid == MAX_PROCESSES {
            return Err(Refusal::Error(ErrorKind::TooManyProcesses));
        }
        let own = &self.layout.frame(Some(id)).channels;
        let live: usize =
            if own.is_empty() { 0 } else { self.channels(state).map(|(_, channels)| channels.len()).sum() };
        if live + own.len() > MAX_CHANNELS {
            return Err(Refusal::Error(ErrorKind::TooManyChannels));
        }
        let seat = self.seating.seat(pid, id).ok_or(Refusal::NoSeat(pid))?;
        state[PROCESS_COUNT] += 1;
        write(
            state,
            seat.location_at as usize,
            self.seating.kinds[id.index()].location,
            Seating::stored_location(seat, 0),
        );
        if let Some(at) = self.seating.slots[pid].priority_at {
            state[at] = priority;
        }
        for (index, queue) in own.iter().enumerate() {
            let (offset, scalar) = queue.variable.expect("local channel variables are stored");
            write(state, seat.locals_at as usize + offset, scalar, (live + index + 1) as i32);
        }
        Ok(seat)
    }

    /// The live channels, in the order of their numbers, grouped by the offset of their frame.
    pub fn channels<'p>(&'p self, state: &[u8]) -> impl Iterator<Item = (usize, &'p [Queue])> {
        let local = self.processes(state).map(|(entry, seat)| (seat.locals_at as usize, Some(entry.proc_type)));
        std::iter::once((0, None)).chain(local).map(|(at, owner)| (at, self.layout.frame(owner).channels.as_slice()))
    }
}
