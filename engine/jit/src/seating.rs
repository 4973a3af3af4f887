//! Where each process is in a state vector.
//!
//! Every pid has a slot, which holds the process's location and, if need be, its priority, and an area for its locals.
//! The initial processes get theirs at once. The search finds out which other pids occur and with which types, and
//! each discovery appends to the vector, so older vectors stay valid.
//!
//! The locations of all types share one numbering, in which each type starts at a multiple of a power of two that
//! is large enough for it. A slot stores that number XOR the start of the first type seen in the slot. The number thus
//! tells the type as well, and takes no more bits for it unless a pid really is used by several types.

use std::cmp::Reverse;

use racewalk_model::ir::{LocationId, Model, ProcTypeId, Scalar, WATCHER, Watcher};

use crate::layout::{Layout, take};

/// Where one process is. Generated code reads these fields.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Seat {
    pub pid: u32,
    /// The offset of its location.
    pub location_at: u32,
    /// What its location is stored XOR.
    pub location_key: u32,
    /// The offset of its locals, or 0 if there is no room yet for this type at this pid.
    pub locals_at: u32,
}

/// What is the same for all processes that have one pid.
#[derive(Clone, Debug)]
pub struct Slot {
    pub location_at: usize,
    /// The bits of the four bytes at `location_at` that hold the location.
    pub location_mask: u32,
    /// The stored location XOR this is a position in the shared numbering.
    pub origin: u32,
    pub priority_at: Option<usize>,
    /// By process type.
    pub seats: Vec<Seat>,
}

impl Slot {
    /// The position in the shared numbering that the four bytes at `location_at` stand for.
    #[inline(always)]
    pub fn position(&self, stored: u32) -> usize {
        (stored & self.location_mask ^ self.origin) as usize
    }

    /// The same for a vector, which may end before those four bytes do.
    #[inline(always)]
    pub fn position_in(&self, state: &[u8]) -> usize {
        let at = self.location_at.min(state.len() - 4);
        let bytes = state[at..].first_chunk().expect("there are four");
        self.position(u32::from_le_bytes(*bytes) >> (8 * (self.location_at - at)))
    }
}

/// How a process type's code finds its process.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    /// Where its locations start in the shared numbering.
    pub origin: u32,
    /// How much of the stored location its code writes.
    pub location: Scalar,
    /// Its pid, if only one process can ever be of this type.
    pub only_pid: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Seating {
    pub slots: Vec<Slot>,
    /// The watcher's location is a global, which this slot points to.
    pub watcher: Option<Slot>,
    pub kinds: Vec<Kind>,
    /// The size of the shared numbering.
    pub locations: usize,
    /// How many of the first pids keep their first process for as long as any process lives.
    pub settled: usize,
    /// Whether vectors can get longer.
    pub grows: bool,
    bytes: usize,
    /// The bytes of areas that are not their slot's largest.
    outgrown_bytes: usize,
}

impl Seating {
    pub fn new(model: &Model, layout: &Layout) -> Self {
        let started = model.started_types();
        let span = |index: usize| model.proc_types[index].locations.len().next_power_of_two();
        let mut by_span: Vec<usize> = (0..model.proc_types.len()).collect();
        by_span.sort_by_key(|&index| Reverse(span(index)));
        let mut locations = 0;
        let mut origins = vec![0; by_span.len()];
        for index in by_span {
            origins[index] = take(&mut locations, span(index)) as u32;
        }
        let shared = Scalar::with_values(locations.next_power_of_two());
        let kinds = (0..origins.len()).map(|index| {
            let mut pids = (0..model.initial.len()).filter(|&pid| model.initial[pid].index() == index);
            Kind {
                origin: origins[index],
                location: if started[index] { shared } else { Scalar::with_values(span(index)) },
                only_pid: pids.next().filter(|_| !started[index] && pids.next().is_none()),
            }
        });

        // Only the last process can go, so one that stays keeps all before it. Nobody outlives the first.
        let settled = model.initial.iter().rposition(|&id| !model[id].can_exit()).unwrap_or(0) + 1;
        let mut seating = Self {
            slots: Vec::new(),
            watcher: None,
            kinds: kinds.collect(),
            locations,
            settled: settled.min(model.initial.len()),
            grows: started.contains(&true),
            bytes: layout.frame(None).bytes,
            outgrown_bytes: 0,
        };
        for (pid, &id) in model.initial.iter().enumerate() {
            let reusable = seating.grows && pid >= seating.settled;
            seating.add_slot(layout, id, if reusable { shared } else { seating.kinds[id.index()].location });
            seating.make_room(layout, pid, id);
        }
        if let Some(Watcher { proc_type, location, .. }) = model.watcher {
            let (scalar, at) = (model[location].ty.scalar, layout.variables[location.index()].offset);
            seating.kinds[proc_type.index()].location = scalar;
            seating.watcher = at.map(|at| seating.new_slot(WATCHER, proc_type, at, scalar));
        }
        seating
    }

    /// The length of a vector.
    pub fn words(&self) -> usize {
        self.bytes.div_ceil(8)
    }

    /// The length that a vector would have if the largest type had come first to every slot.
    pub fn least_words(&self) -> usize {
        (self.bytes - self.outgrown_bytes).div_ceil(8)
    }

    /// The slot of a live process, or of the watcher.
    #[inline(always)]
    pub fn slot(&self, pid: usize) -> &Slot {
        self.slots.get(pid).or(self.watcher.as_ref()).expect("it is one or the other")
    }

    /// Where a process of this type with this pid is, if it has room.
    pub fn seat(&self, pid: usize, id: ProcTypeId) -> Option<&Seat> {
        self.slots.get(pid).map(|slot| &slot.seats[id.index()]).filter(|seat| seat.locals_at != 0)
    }

    /// What is stored for a process that has this seat and stands at this location.
    pub fn stored_location(seat: &Seat, location: LocationId) -> i32 {
        (seat.location_key ^ location as u32) as i32
    }

    /// Gives a seat to a process of this type, whose pid is at most one past the last slot's.
    pub fn make_room(&mut self, layout: &Layout, pid: usize, id: ProcTypeId) {
        if self.seat(pid, id).is_some() {
            return;
        }
        if pid == self.slots.len() {
            self.add_slot(layout, id, self.kinds[id.index()].location);
        }
        let size = |index: usize| layout.frame(Some(ProcTypeId(index as u32))).bytes;
        let seats = &mut self.slots[pid].seats;
        let bytes = size(id.index());
        // An earlier area of this slot is smaller, and stays for the types that have it.
        let outgrown = (0..seats.len()).filter(|&index| seats[index].locals_at != 0).map(size).max();
        self.outgrown_bytes += outgrown.unwrap_or(0);
        let area = take(&mut self.bytes, bytes) as u32;
        for (index, seat) in seats.iter_mut().enumerate() {
            if seat.locals_at == 0 && size(index) <= bytes {
                seat.locals_at = area;
            }
        }
    }

    fn add_slot(&mut self, layout: &Layout, first: ProcTypeId, location: Scalar) {
        let location_at = take(&mut self.bytes, location.bytes());
        let priority_at = layout.uniform_priority.is_none().then(|| take(&mut self.bytes, 1));
        self.slots.push(Slot { priority_at, ..self.new_slot(self.slots.len(), first, location_at, location) });
    }

    fn new_slot(&self, pid: usize, first: ProcTypeId, location_at: usize, location: Scalar) -> Slot {
        let origin = self.kinds[first.index()].origin;
        let seat = |kind: &Kind| Seat {
            pid: pid as u32,
            location_at: location_at as u32,
            location_key: kind.origin ^ origin,
            locals_at: 0,
        };
        let seats = self.kinds.iter().map(seat).collect();
        Slot { location_at, location_mask: location.truncate(-1) as u32, origin, priority_at: None, seats }
    }
}
