//! From the interpreter's states to vectors.

use racewalk_model::interp::{Frame, Interpreter, State};
use racewalk_model::ir::ProcTypeId;

use crate::layout::{Layout, PROCESS_COUNT, write};
use crate::seating::Seating;

/// The vector of a state, or `None` if one of its processes has no seat.
pub fn encode(layout: &Layout, seating: &Seating, interpreter: &Interpreter, state: &State) -> Option<Vec<u64>> {
    let mut vector = vec![0u64; seating.words()];
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut vector);
    bytes[PROCESS_COUNT] = state.processes.len() as u8;
    encode_frame(layout, interpreter, None, &state.globals, bytes);
    for (pid, process) in state.processes.iter().enumerate() {
        let seat = seating.seat(pid, process.proc_type)?;
        let location = Seating::stored_location(seat, process.location);
        write(bytes, seat.location_at as usize, seating.kinds[process.proc_type.index()].location, location);
        if let Some(at) = seating.slots[pid].priority_at {
            bytes[at] = process.priority;
        }
        encode_frame(
            layout,
            interpreter,
            Some(process.proc_type),
            &process.frame,
            &mut bytes[seat.locals_at as usize..],
        );
    }
    Some(vector)
}

fn encode_frame(
    layout: &Layout,
    interpreter: &Interpreter,
    owner: Option<ProcTypeId>,
    frame: &Frame,
    bytes: &mut [u8],
) {
    for &var in &layout.frame(owner).variables {
        let Some(offset) = layout.variables[var.index()].offset else { continue };
        let scalar = interpreter.model()[var].ty.scalar;
        for (element, &value) in interpreter.values(frame, var).iter().enumerate() {
            write(bytes, offset + element * scalar.bytes(), scalar, value);
        }
    }
    for (queue, messages) in layout.frame(owner).channels.iter().zip(&frame.channels) {
        let shape = &layout.shapes[queue.shape];
        if shape.is_rendezvous() {
            continue;
        }
        write(bytes, queue.offset, shape.length(), messages.len() as i32);
        for (position, message) in messages.iter().enumerate() {
            for (&(offset, scalar), &value) in shape.fields.iter().zip(message) {
                write(bytes, queue.offset + shape.message(position) + offset, scalar, value);
            }
        }
    }
}
