//! Looking into a state vector, and moving one of its processes.

use std::ops::Range;

use racewalk_model::ir::{LocationId, Model, ProcTypeId, VarId};
use racewalk_model::space::{Allowance, Expansion, Interruption};

use crate::layout::{PROCESS_COUNT, read};
use crate::{Compiled, Scratch};

/// Something in a state that has a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    /// All the elements of a variable.
    Variable(VarId),
    /// The contents of all the channels that a variable is created with.
    Channels(VarId),
    /// Where a process stands.
    Location(ProcTypeId),
}

impl Compiled {
    /// The type and location of each live process, in pid order.
    #[inline]
    pub fn processes<'a>(&'a self, vector: &'a [u64]) -> impl Iterator<Item = (ProcTypeId, LocationId)> {
        let entries = self.positions(vector).map(|position| &self.program.entries[position]);
        entries.map(|entry| (entry.proc_type, entry.location as usize))
    }

    /// The [`position`](Self::position) of each live process, in pid order.
    #[inline]
    pub fn positions<'a>(&'a self, vector: &'a [u64]) -> impl Iterator<Item = usize> {
        let bytes: &[u8] = bytemuck::cast_slice(vector);
        self.program.seating.slots[..usize::from(bytes[PROCESS_COUNT])].iter().map(|slot| slot.position_in(bytes))
    }

    /// The number of a location among those of all types.
    pub fn position(&self, id: ProcTypeId, location: LocationId) -> usize {
        self.program.seating.kinds[id.index()].origin as usize + location
    }

    /// One more than the highest [`position`](Self::position).
    pub fn position_count(&self) -> usize {
        self.program.entries.len()
    }

    /// The offset of the locals of a live process.
    pub fn locals_at(&self, vector: &[u64], pid: usize) -> usize {
        self.program.occupant(bytemuck::cast_slice(vector), &self.program.seating.slots[pid]).1.locals_at as usize
    }

    /// Where a local is among the locals of its process.
    pub fn local_range(&self, var: VarId) -> Range<usize> {
        let storage = self.program.layout.variables[var.index()];
        let start = storage.offset.expect("locals are stored");
        start..start + storage.bytes
    }

    /// The elements of a local of a live process.
    pub fn local_values(&self, model: &Model, vector: &[u64], pid: usize, var: VarId) -> Vec<i32> {
        let scalar = model[var].ty.scalar;
        bytemuck::cast_slice(vector)[self.locals_at(vector, pid)..][self.local_range(var)]
            .chunks(scalar.bytes())
            .map(|element| read(element, 0, scalar))
            .collect()
    }

    /// How many messages the channel with this number has, and how many it can have. `None` if there is no such channel.
    #[inline]
    pub fn channel_fill(&self, vector: &[u64], number: i32) -> Option<(usize, usize)> {
        let bytes = bytemuck::cast_slice(vector);
        let (frame_at, queue) = self.program.channel(bytes, number)?;
        let shape = &self.program.layout.shapes[queue.shape];
        let length = if shape.is_rendezvous() { 0 } else { read(bytes, frame_at + queue.offset, shape.length()) };
        Some((length as usize, shape.capacity))
    }

    /// Where all of an initial process is, in a model that starts no others.
    pub fn process_bytes(&self, pid: usize, id: ProcTypeId) -> Range<usize> {
        let seat =
            self.program.seating.seat(pid, id).filter(|_| !self.program.seating.grows).expect("it is such a process");
        seat.location_at as usize..seat.locals_at as usize + self.program.layout.frame(Some(id)).bytes
    }

    /// Gives `visit` each part of a state, with its bytes. A part of a process comes once for each such process.
    pub fn visit_parts(&self, model: &Model, vector: &[u64], mut visit: impl FnMut(Part, &[u8])) {
        let (layout, bytes): (_, &[u8]) = (&self.program.layout, bytemuck::cast_slice(vector));
        let mut frames = vec![(None, 0)];
        for (entry, seat) in self.program.processes(bytes) {
            visit(Part::Location(entry.proc_type), &entry.location.to_le_bytes());
            frames.push((Some(entry.proc_type), seat.locals_at as usize));
        }
        for (frame, at) in frames.into_iter().map(|(owner, at)| (layout.frame(owner), at)) {
            let mut queues = frame.channels.iter();
            for &var in &frame.variables {
                let storage = layout.variables[var.index()];
                storage.offset.inspect(|offset| visit(Part::Variable(var), &bytes[at + offset..][..storage.bytes]));
                let mut own =
                    queues.by_ref().take(if model[var].channel.is_some() { model[var].elements() } else { 0 });
                if let Some(first) = own.next() {
                    visit(
                        Part::Channels(var),
                        &bytes[at + first.offset..][..(1 + own.count()) * layout.shapes[first.shape].bytes()],
                    );
                }
            }
        }
    }

    /// The steps that one process begins in one state, as if there were no priorities and no timeouts.
    pub fn expand_process<'a>(
        &self,
        scratch: &'a mut Scratch,
        vector: &[u64],
        pid: usize,
        allowance: &dyn Allowance,
    ) -> Result<Expansion<'a>, Interruption> {
        scratch.expand_process(&self.program, vector, pid, allowance)
    }
}
