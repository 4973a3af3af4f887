//! Where things are in a state vector, as far as that is known before the search.
//!
//! Byte 0 is the number of processes. The globals follow, and then the processes (see [`crate::seating`]). Every value
//! takes whole bytes, in little-endian order and without padding; the search squeezes out the bits that never change.
//! Unused bytes are zero, so that equal states are equal vectors.

use std::collections::HashMap;

use racewalk_model::analysis::owner_index;
use racewalk_model::ir::{ChannelType, Model, ProcTypeId, Scalar, VarId};

/// Where the number of live processes is.
pub const PROCESS_COUNT: usize = 0;

/// The static part of the layout.
#[derive(Debug)]
pub struct Layout {
    pub variables: Vec<Storage>,
    /// The distinct ways in which channels are stored.
    pub shapes: Vec<Shape>,
    /// The globals' frame, and then each process type's.
    frames: Vec<Frame>,
    /// `None` if each process stores its priority.
    pub uniform_priority: Option<u8>,
    /// The offset and type of [`Model::unfinished`].
    pub unfinished: Option<(usize, Scalar)>,
}

/// Where a variable is. Offsets count from the start of the vector for a global, and of its process's locals otherwise.
#[derive(Clone, Copy, Debug, Default)]
pub struct Storage {
    /// `None` for a global that always holds the numbers of its own channels.
    pub offset: Option<usize>,
    pub bytes: usize,
    /// If it always names the channels that it is created with: their first position in [`Frame::channels`].
    pub own_channels: Option<usize>,
}

/// The variables and channels of one owner.
#[derive(Debug, Default)]
pub struct Frame {
    pub bytes: usize,
    pub variables: Vec<VarId>,
    /// In the order of their numbers.
    pub channels: Vec<Queue>,
}

/// Where a channel is.
#[derive(Clone, Copy, Debug)]
pub struct Queue {
    pub offset: usize,
    /// An entry of [`Layout::shapes`].
    pub shape: usize,
    /// The offset and type of the element that starts as the channel's number, if that is stored.
    pub variable: Option<(usize, Scalar)>,
}

/// A channel's bytes: its length, then room for each message, oldest first. A rendezvous channel has none.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub capacity: usize,
    /// Each field's offset in a message, and its type.
    pub fields: Vec<(usize, Scalar)>,
    pub message_bytes: usize,
}

impl Shape {
    fn new(ty: &ChannelType) -> Self {
        let mut message_bytes = 0;
        let fields = ty.fields.iter().map(|field| (take(&mut message_bytes, field.scalar.bytes()), field.scalar));
        Self { capacity: ty.capacity as usize, fields: fields.collect(), message_bytes }
    }

    pub fn is_rendezvous(&self) -> bool {
        self.capacity == 0
    }

    /// The type of the length.
    pub fn length(&self) -> Scalar {
        Scalar::with_values(self.capacity + 1)
    }

    /// Where the message at this position starts.
    pub fn message(&self, position: usize) -> usize {
        self.length().bytes() + position * self.message_bytes
    }

    pub fn bytes(&self) -> usize {
        if self.is_rendezvous() { 0 } else { self.message(self.capacity) }
    }
}

impl Layout {
    pub fn new(model: &Model) -> Self {
        let written = model.written_variables();
        let mut variables = vec![Storage::default(); model.variables.len()];
        let mut shapes: Vec<Shape> = Vec::new();
        let mut shape_ids: HashMap<Shape, usize> = HashMap::new();
        let mut frames = Vec::new();
        for (owner, owned) in model.variables_by_owner().into_iter().enumerate() {
            let global = owner == owner_index(None);
            let mut frame = Frame { bytes: if global { PROCESS_COUNT + 1 } else { 0 }, ..Frame::default() };
            for &var in &owned {
                let variable = &model[var];
                let scalar = variable.ty.scalar;
                let constant = variable.channel.is_some() && !written[var.index()];
                let bytes = variable.elements() * scalar.bytes();
                let offset = (!(constant && global)).then(|| take(&mut frame.bytes, bytes));
                variables[var.index()] =
                    Storage { offset, bytes, own_channels: constant.then_some(frame.channels.len()) };
                let Some(shape) = variable.channel.as_ref().map(Shape::new) else { continue };
                let bytes = shape.bytes();
                let shape = *shape_ids.entry(shape).or_insert_with_key(|shape| {
                    shapes.push(shape.clone());
                    shapes.len() - 1
                });
                for element in 0..variable.elements() {
                    let variable = offset.map(|offset| (offset + element * scalar.bytes(), scalar));
                    frame.channels.push(Queue { offset: take(&mut frame.bytes, bytes), shape, variable });
                }
            }
            frames.push(Frame { variables: owned, ..frame });
        }
        let unfinished = model.unfinished.and_then(|var| Some((variables[var.index()].offset?, model[var].ty.scalar)));
        Self { variables, shapes, frames, uniform_priority: model.uniform_priority(), unfinished }
    }

    pub fn frame(&self, owner: Option<ProcTypeId>) -> &Frame {
        &self.frames[owner_index(owner)]
    }

    /// The fields of the longest message.
    pub fn most_fields(&self) -> usize {
        self.shapes.iter().map(|shape| shape.fields.len()).max().unwrap_or(0)
    }

    pub fn has_rendezvous(&self) -> bool {
        self.shapes.iter().any(Shape::is_rendezvous)
    }
}

/// Adds `bytes` to the end of an area, and gives their offset.
pub fn take(end: &mut usize, bytes: usize) -> usize {
    std::mem::replace(end, *end + bytes)
}

pub fn read(state: &[u8], offset: usize, scalar: Scalar) -> i32 {
    let mut bytes = [0; 4];
    bytes[..scalar.bytes()].copy_from_slice(&state[offset..][..scalar.bytes()]);
    scalar.truncate(i32::from_le_bytes(bytes))
}

pub fn write(state: &mut [u8], offset: usize, scalar: Scalar, value: i32) {
    state[offset..][..scalar.bytes()].copy_from_slice(&scalar.truncate(value).to_le_bytes()[..scalar.bytes()]);
}
