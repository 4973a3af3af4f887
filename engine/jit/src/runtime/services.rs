//! The functions that generated code calls. All arguments and results are 64 bits wide.
//!
//! Each may be called only by generated code, during an expansion, with the scratch space that it was given, and with
//! vectors where its arguments are `*const u8` or `*mut u8`.

use racewalk_model::duties::Duties;
use racewalk_model::ir::{ProcTypeId, SiteId, Then, WATCHER};
use racewalk_model::space::Fault;

use super::{Deferred, SLACK, Scratch, copy_vector};
use crate::layout::read;
use crate::program::{Program, Refusal, listener_bit};
use crate::seating::Seat;

impl Scratch {
    fn program<'p>(&self) -> &'p Program {
        // SAFETY: services run only inside an expansion, which borrows the program and has set the pointer.
        unsafe { &*self.program }
    }

    /// # Safety
    ///
    /// `vector` must be one, and nothing else may use it while the view is used.
    unsafe fn view_mut<'a>(&self, vector: *mut u8) -> &'a mut [u8] {
        // SAFETY: by the caller's promise.
        unsafe { std::slice::from_raw_parts_mut(vector, self.stride + SLACK) }
    }
}

/// Records the fault at this position of the program's table.
pub extern "C" fn report(scratch: &mut Scratch, fault: usize) -> u64 {
    scratch.report(scratch.program().tables.faults[fault]);
    0
}

/// Hands the unfinished step at the cursor to the driver.
pub extern "C" fn defer(scratch: &mut Scratch, pid: usize, deterministic: u64, timeout: i64) -> u64 {
    let words = scratch.stride / 8;
    let at = scratch.deferred.len() * words;
    if scratch.deferred_vectors.len() < at + words + SLACK / 8 {
        scratch.deferred_vectors.resize(at + words + SLACK / 8, 0);
    }
    // SAFETY: generated code has built a vector at the cursor, and there is now room at `at`.
    unsafe { copy_vector(scratch.cursor, scratch.deferred_vectors.as_mut_ptr().add(at).cast(), scratch.stride) };
    let then = if deterministic != 0 { Then::Deterministic } else { Then::Atomic };
    scratch.deferred.push(Deferred { pid, then, timeout: timeout as i32, depth: scratch.depth + 1 });
    if scratch.turns.are_tracked {
        scratch.turns.deferred.push(scratch.turns.movers);
    }
    0
}

/// Notes that the faults from here to the next [`offer`] count only if a receiver answers.
pub extern "C" fn begin_trial(scratch: &mut Scratch) -> u64 {
    scratch.faults_before_trial = Some(scratch.faults.len());
    0
}

/// Says that a send has no faults to take back, after one that called [`begin_trial`] has ended in an error.
pub extern "C" fn end_trial(scratch: &mut Scratch) -> u64 {
    scratch.faults_before_trial = None;
    0
}

/// Offers the message to every process but the sender, in the trial state, and tells whether one took it.
pub extern "C" fn offer(scratch: &mut Scratch, sender: usize, channel: usize, fields: usize) -> u64 {
    let program = scratch.program();
    // SAFETY: generated code has built a vector there, and receivers only read it.
    let state = unsafe { scratch.view(scratch.trial) };
    (scratch.offered_channel, scratch.offered_fields) = (channel as i32, fields as i32);
    // The sender may be offered something in its turn, later in this step.
    scratch.listeners |= program.occupant(state, &program.seating.slots[sender]).0.listens;
    let mut answered = false;
    for (entry, seat) in Scratch::occupants(program, state) {
        if entry.listens & listener_bit(channel) != 0 && seat.pid as usize != sender {
            let before = scratch.turns.movers;
            scratch.pass_turn(|_| before | Duties::turn_of(seat.pid as usize));
            answered |= scratch.call(program, entry.answers, state, seat);
            scratch.pass_turn(|_| before);
        }
    }
    if let Some(faults) = scratch.faults_before_trial.take().filter(|_| !answered) {
        scratch.faults.truncate(faults);
    }
    // The sender's function has more edges to try.
    scratch.make_room(program);
    answered.into()
}

/// Goes on with the function at this position of the program's parts, and tells whether any edge was executable.
pub unsafe extern "C" fn next_part(scratch: &mut Scratch, state: *const u8, seat: &Seat, part: usize) -> u64 {
    let program = scratch.program();
    // SAFETY: see the module's comment.
    let state = unsafe { scratch.view(state) };
    scratch.call(program, program.parts[part], state, seat).into()
}

/// Answers the question at this position of the program's table.
pub unsafe extern "C" fn ask(
    scratch: &mut Scratch,
    state: *const u8,
    question: usize,
    asker: u64,
    argument: i64,
) -> i64 {
    let program = scratch.program();
    // SAFETY: see the module's comment.
    let state = unsafe { scratch.view(state) };
    program.answer(state, program.tables.questions[question], asker as u32, argument as i32)
}

/// Whether another process has an executable edge.
pub unsafe extern "C" fn enabled(scratch: &mut Scratch, state: *const u8, asker: i64, pid: i64, timeout: i64) -> u64 {
    let program = scratch.program();
    // SAFETY: see the module's comment. The probe has buffers of its own, so it leaves this vector alone.
    let state = unsafe { scratch.view(state) };
    let other = program.process(state, pid as i32).filter(|_| pid != asker && !scratch.inside_enabled);
    other
        .is_some_and(|(entry, seat)| {
            scratch.probe(program, i32::from(timeout != 0 && asker != WATCHER as i64), true).call(
                program,
                entry.moves,
                state,
                seat,
            )
        })
        .into()
}

/// Pushes a process and gives its seat, or gives null if the step cannot go on.
pub unsafe extern "C" fn admit(
    scratch: &mut Scratch,
    state: *mut u8,
    proc_type: u64,
    priority: u64,
    site: u64,
) -> *const Seat {
    let (program, id) = (scratch.program(), ProcTypeId(proc_type as u32));
    // SAFETY: see the module's comment.
    let state = unsafe { scratch.view_mut(state) };
    match program.admit(state, id, priority as u8) {
        Ok(seat) => {
            scratch.listeners |= program.entries[program.seating.kinds[id.index()].origin as usize].listens;
            return seat;
        }
        Err(Refusal::Error(kind)) => scratch.report(Fault::At(kind, SiteId(site as u32))),
        Err(Refusal::NoSeat(pid)) => scratch.unseated = Some((pid, id)),
    }
    std::ptr::null()
}

/// Runs the set-up code of a new process, and tells whether it went without error.
pub unsafe extern "C" fn set_up(scratch: &mut Scratch, state: *mut u8, proc_type: usize, seat: *const Seat) -> u64 {
    // SAFETY: set-up code changes the vector in place and writes no successor, so it needs no room.
    unsafe { scratch.program().setups[proc_type](scratch, state, seat) }.into()
}

/// Removes a message from the channel at this offset, which has `length` messages. It leaves the length alone.
pub unsafe extern "C" fn remove_message(
    scratch: &mut Scratch,
    queue: *mut u8,
    shape: usize,
    length: usize,
    position: usize,
) -> u64 {
    let shape = &scratch.program().layout.shapes[shape];
    // SAFETY: `queue` points to a channel of this shape, inside a vector.
    let queue = unsafe { std::slice::from_raw_parts_mut(queue, shape.bytes()) };
    queue.copy_within(shape.message(position + 1)..shape.message(length), shape.message(position));
    queue[shape.message(length - 1)..shape.message(length)].fill(0);
    0
}

/// Moves the message at position `last` in front of the first that is larger.
pub unsafe extern "C" fn sort_message(scratch: &mut Scratch, queue: *mut u8, shape: usize, last: usize) -> u64 {
    let shape = &scratch.program().layout.shapes[shape];
    // SAFETY: `queue` points to a channel of this shape, inside a vector.
    let queue = unsafe { std::slice::from_raw_parts_mut(queue, shape.bytes()) };
    let fields = |position: usize| {
        let message = &queue[shape.message(position)..];
        shape.fields.iter().map(move |&(offset, scalar)| read(message, offset, scalar))
    };
    if let Some(larger) = (0..last).find(|&position| fields(position).gt(fields(last))) {
        queue[shape.message(larger)..shape.message(last + 1)].rotate_right(shape.message_bytes);
    }
    0
}
