//! The Rust side of an expansion: buffers, the driver, and the functions that generated code calls.
//!
//! # What the unsafe code relies on
//!
//! - A **vector** here is a pointer to `stride` bytes that hold a state of the program, followed by at least
//!   [`SLACK`] more bytes of the same allocation. Copies move whole chunks and may run into the slack.
//! - Generated code checks every index against the [layout](crate::layout), so it stays inside the vector that it is
//!   given and the ones that it writes at [`Scratch::cursor`] and [`Scratch::trial`].
//! - Before each call of generated code there is room at the cursor for the program's `fan_out` vectors.
//! - The vector that a call reads is in no buffer that the call can move.

#![expect(unsafe_code, reason = "it calls generated code and is called by it")]

mod driver;
pub mod services;
mod turns;
mod watcher;

use racewalk_model::ir::{ProcTypeId, SiteId, Then};
use racewalk_model::lasso::Lasso;
use racewalk_model::space::Fault;

use self::turns::Turns;
use crate::layout::PROCESS_COUNT;
use crate::program::{Entry, Program};
use crate::seating::Seat;

/// A generated function. It takes the vector to read and the process that is to move, and gives 0 for no.
pub type Code = unsafe extern "C" fn(*mut Scratch, *const u8, *const Seat) -> u32;

/// The function of a location that has nothing to do.
pub extern "C" fn nothing(_: *mut Scratch, _: *const u8, _: *const Seat) -> u32 {
    0
}

/// How many bytes a copy moves at a time.
pub const CHUNK: usize = 32;
/// The bytes that follow every vector.
const SLACK: usize = CHUNK;

/// The buffers of one thread. Generated code uses the fields that are public in this crate.
#[repr(C)]
pub struct Scratch {
    /// Where the next successor goes.
    pub(crate) cursor: *mut u8,
    /// The bytes of a vector.
    pub(crate) stride: usize,
    /// Holds the bit of every rendezvous channel on which a process may accept a message, in the state being expanded
    /// or inside any of its steps so far.
    pub(crate) listeners: u64,
    /// Where a rendezvous send builds the state in which it makes its offer.
    pub(crate) trial: *mut u8,
    /// The fields of the message on offer.
    pub(crate) message: *mut i32,
    /// For each site, a byte that is set once it has been executed.
    pub(crate) reached: *mut u8,
    /// Where the parts of a location count its executable edges: two counts for each edge, for a move and an answer.
    pub(crate) taken: *mut u32,
    /// The number of the channel of the message on offer.
    pub(crate) offered_channel: i32,
    /// How many fields that message has.
    pub(crate) offered_fields: i32,
    pub(crate) timeout: i32,

    /// Valid during an expansion.
    program: *const Program,
    /// The last cursor that leaves room for a call.
    last_cursor: *mut u8,
    successors: Vec<u64>,
    ends: Vec<usize>,
    faults: Vec<(usize, Fault)>,
    /// How many faults there were before the rendezvous on trial, if its effects can add any.
    faults_before_trial: Option<usize>,
    /// The unfinished steps, as a stack, and their vectors.
    deferred: Vec<Deferred>,
    deferred_vectors: Vec<u64>,
    /// How often the step being run has been deferred.
    depth: u64,
    lasso: Lasso<(Deferred, Vec<u64>)>,
    /// A process that was to be created and has no seat.
    unseated: Option<(usize, ProcTypeId)>,
    input: Vec<u64>,
    /// The vector of the unfinished step that is being run.
    resumed: Vec<u64>,
    trial_vector: Vec<u64>,
    /// The vectors that the watcher's moves have led to, in the state being expanded.
    watched: Vec<u64>,
    turns: Turns,
    message_fields: Vec<i32>,
    reached_sites: Vec<u8>,
    taken_counts: Vec<u32>,
    /// For trying a process's edges without keeping anything.
    probe: Option<Box<Scratch>>,
    inside_enabled: bool,
    /// The bytes that the allowance has granted.
    reserved: usize,
}

// SAFETY: the pointers lead into the heap buffers that the value owns, except `program`, which is set anew by each
// expansion and only read.
unsafe impl Send for Scratch {}

/// A step that generated code has handed back to the driver.
#[derive(Clone, Copy, Debug)]
struct Deferred {
    pid: usize,
    then: Then,
    timeout: i32,
    depth: u64,
}

impl Scratch {
    pub(crate) fn new(program: &Program) -> Self {
        Self {
            cursor: std::ptr::null_mut(),
            stride: 0,
            listeners: 0,
            trial: std::ptr::null_mut(),
            message: std::ptr::null_mut(),
            reached: std::ptr::null_mut(),
            taken: std::ptr::null_mut(),
            offered_channel: 0,
            offered_fields: 0,
            timeout: 0,
            program,
            last_cursor: std::ptr::null_mut(),
            successors: Vec::new(),
            ends: Vec::new(),
            faults: Vec::new(),
            faults_before_trial: None,
            deferred: Vec::new(),
            deferred_vectors: Vec::new(),
            depth: 0,
            lasso: Lasso::default(),
            unseated: None,
            input: Vec::new(),
            resumed: Vec::new(),
            trial_vector: Vec::new(),
            watched: Vec::new(),
            turns: Turns::default(),
            message_fields: vec![0; program.layout.most_fields()],
            reached_sites: vec![0; program.sites],
            taken_counts: vec![0; 2 * program.tables.split_edges],
            probe: None,
            inside_enabled: false,
            reserved: 0,
        }
    }

    pub(crate) fn reached(&self, site: SiteId) -> bool {
        self.reached_sites[site.index()] != 0
    }

    pub(crate) fn mark_reached(&mut self, site: SiteId) {
        self.reached_sites[site.index()] = 1;
    }

    pub(crate) fn take_unseated(&mut self) -> Option<(usize, ProcTypeId)> {
        self.unseated.take()
    }

    /// Empties the buffers and fits them to the program's vectors.
    #[inline(always)]
    fn begin(&mut self, program: &Program) {
        assert_eq!(self.reached_sites.len(), program.sites, "scratch space of another program");
        self.program = program;
        if self.stride != program.seating.words() * 8 {
            self.fit(program);
        }
        self.ends.clear();
        self.faults.clear();
        self.deferred.clear();
        self.cursor = self.successors.as_mut_ptr().cast();
    }

    #[cold]
    fn fit(&mut self, program: &Program) {
        let words = program.seating.words();
        self.stride = words * 8;
        self.resumed.resize(words + SLACK / 8, 0);
        self.trial_vector.resize(words + SLACK / 8, 0);
        self.trial = self.trial_vector.as_mut_ptr().cast();
        self.message = self.message_fields.as_mut_ptr();
        self.reached = self.reached_sites.as_mut_ptr();
        self.taken = self.taken_counts.as_mut_ptr();
        self.place_cursor(program, 0);
    }

    /// How many words of successors there are.
    #[inline(always)]
    fn filled(&self) -> usize {
        (self.cursor.addr() - self.successors.as_ptr().addr()) / 8
    }

    /// Keeps this many words of successors, and makes room for a call after them.
    fn place_cursor(&mut self, program: &Program, filled: usize) {
        let room = (program.tables.fan_out * self.stride + SLACK) / 8;
        if self.successors.len() < filled + room {
            self.successors.resize(filled + filled / 2 + room, 0);
        }
        let start = self.successors.as_mut_ptr();
        self.cursor = start.wrapping_add(filled).cast();
        self.last_cursor = start.wrapping_add(self.successors.len() - room).cast();
    }

    #[inline(always)]
    fn make_room(&mut self, program: &Program) {
        if self.cursor > self.last_cursor {
            self.place_cursor(program, self.filled());
        }
    }

    /// Runs generated code on a vector, and tells whether the process had an executable edge.
    #[inline(always)]
    fn call(&mut self, program: &Program, code: Code, state: &[u8], seat: &Seat) -> bool {
        self.make_room(program);
        // SAFETY: `code` and `seat` are the program's own for this state, `begin` has set the pointers, and there is
        // room. `state` is not in `successors` or `deferred_vectors`, the two buffers that a call can move.
        unsafe { code(self, state.as_ptr(), seat) != 0 }
    }

    /// What [`Program::processes`] gives, without its checks of bounds, which would be half of the driver's work.
    #[inline(always)]
    fn occupants<'p>(program: &'p Program, state: &[u8]) -> impl Iterator<Item = (&'p Entry, &'p Seat)> {
        let entries = program.entries.as_slice();
        program.seating.slots[..usize::from(state[PROCESS_COUNT])].iter().map(move |slot| {
            // SAFETY: `state` is a vector with its slack, so it covers the slot, and the slot holds the number of a
            // location. Every slot has a seat for every type.
            unsafe {
                let stored = state.as_ptr().add(slot.location_at).cast::<u32>().read_unaligned();
                let entry = entries.get_unchecked(slot.position(stored));
                (entry, slot.seats.get_unchecked(entry.proc_type.index()))
            }
        })
    }

    /// Views a vector, with its slack.
    ///
    /// # Safety
    ///
    /// `vector` must be one, and must not be written while the view is used.
    #[inline(always)]
    unsafe fn view<'a>(&self, vector: *const u8) -> &'a [u8] {
        // SAFETY: by the caller's promise.
        unsafe { std::slice::from_raw_parts(vector, self.stride + SLACK) }
    }
}

/// Copies a vector. Most are a few words long, and a call of `memcpy` would cost more than the copy.
///
/// # Safety
///
/// `from` must be a vector, and `to` room for one that does not overlap it, slack included.
#[inline(always)]
unsafe fn copy_vector(from: *const u8, to: *mut u8, stride: usize) {
    let mut at = 0;
    while at < stride {
        // SAFETY: a chunk that starts inside a vector ends inside its slack.
        unsafe { to.add(at).cast::<[u8; CHUNK]>().write(from.add(at).cast::<[u8; CHUNK]>().read()) };
        // Without this the compiler turns the loop back into that call.
        at = std::hint::black_box(at + CHUNK);
    }
}
