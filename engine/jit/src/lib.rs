//! Compiles the IR to machine code, with Cranelift.
//!
//! Each location becomes a small function that tries its edges on a state vector and writes the successors to a
//! buffer (`codegen`). A driver in Rust calls the function of each live process, and does what does not fit in one
//! function: pairing senders with receivers, and branching inside atomic sequences (`runtime`).

mod codegen;
mod encode;
mod inspect;
mod layout;
mod machine;
mod program;
mod reach;
mod runtime;
mod seating;

use std::sync::Arc;

pub use inspect::Part;
pub use machine::MachineError;
use program::Program;
use racewalk_model::interp::{Interpreter, State};
use racewalk_model::ir::{ProcTypeId, SiteId};
use racewalk_model::space::{Allowance, Census, Expansion, Followed, Interruption, Movers, Reach, StateSpace, Zone};
use reach::Source;
pub use runtime::Scratch;

#[cfg(not(all(target_endian = "little", target_pointer_width = "64")))]
compile_error!("the engine needs a 64-bit little-endian processor; the client alone builds anywhere");

/// A model as machine code.
#[derive(Clone)]
pub struct Compiled {
    program: Program,
    initial: Vec<u64>,
    source: Arc<Source>,
    /// The pid and type of each process that it has been widened for, in that order.
    newcomers: Vec<[u32; 2]>,
}

/// Why a model was not compiled.
#[derive(Debug)]
pub enum CompileError {
    /// The [`Allowance`] said no.
    Refused,
    /// Cranelift or the system failed.
    Machine(MachineError),
}

impl Compiled {
    /// Compiles the interpreter's model, on the current rayon pool. `initial` is that model's first state.
    pub fn new(interpreter: &Interpreter, initial: &State, allowance: &dyn Allowance) -> Result<Self, CompileError> {
        let model = interpreter.model();
        let mut compiled = Self {
            program: codegen::compile(model, allowance)?,
            initial: Vec::new(),
            source: Arc::new(Source::new(model)),
            newcomers: Vec::new(),
        };
        compiled.initial = compiled.encode(interpreter, initial).expect("the initial processes have seats");
        Ok(compiled)
    }

    /// The vector of one of the interpreter's states. `None` means that the search has met no such state.
    pub fn encode(&self, interpreter: &Interpreter, state: &State) -> Option<Vec<u64>> {
        encode::encode(&self.program.layout, &self.program.seating, interpreter, state)
    }

    fn seat(&mut self, pid: u32, proc_type: u32) {
        if self.program.seating.seat(pid as usize, ProcTypeId(proc_type)).is_none() {
            self.program.seating.make_room(&self.program.layout, pid as usize, ProcTypeId(proc_type));
            self.newcomers.push([pid, proc_type]);
        }
    }

    /// Whether an expansion with this scratch space has executed a statement.
    pub fn reached(scratch: &Scratch, site: SiteId) -> bool {
        scratch.reached(site)
    }
}

impl StateSpace for Compiled {
    type Scratch = Scratch;

    fn words(&self) -> usize {
        self.program.seating.words()
    }

    fn weight(&self) -> usize {
        self.program.seating.least_words()
    }

    fn initial(&self) -> Vec<u64> {
        let mut initial = self.initial.clone();
        initial.resize(self.words(), 0);
        initial
    }

    fn scratch(&self) -> Scratch {
        Scratch::new(&self.program)
    }

    fn expand<'a>(
        &self,
        scratch: &'a mut Scratch,
        states: &[u64],
        wanted: usize,
        allowance: &dyn Allowance,
        meanwhile: impl FnMut(),
    ) -> Result<Expansion<'a>, Interruption> {
        scratch.expand(&self.program, states, wanted, allowance, meanwhile)
    }

    fn widen(&mut self, scratch: &mut Scratch) {
        if let Some((pid, proc_type)) = scratch.take_unseated() {
            self.seat(pid as u32, proc_type.0);
        }
    }

    fn census(&self) -> Option<Census> {
        let census: Census = |vector| bytemuck::cast_slice::<u64, u8>(vector)[layout::PROCESS_COUNT].into();
        self.program.seating.grows.then_some(census)
    }

    fn blueprint(&self) -> String {
        format!("{:?}", (&self.source, &self.program.layout, &self.program.seating.kinds, &self.initial))
    }

    /// The number of newcomers, then each of those, and then the statements that have been executed.
    fn memento(&self, scratches: &[&Scratch]) -> Vec<u32> {
        let is_reached = |&site: &u32| scratches.iter().any(|scratch| scratch.reached(SiteId(site)));
        let reached = (0..self.program.sites as u32).filter(is_reached);
        [self.newcomers.len() as u32]
            .into_iter()
            .chain(self.newcomers.iter().flatten().copied())
            .chain(reached)
            .collect()
    }

    fn restore(&mut self, scratch: &mut Scratch, memento: &[u32]) -> bool {
        let parts = memento.split_first().and_then(|(&count, rest)| rest.split_at_checked(2 * count as usize));
        let Some((newcomers, reached)) = parts else { return false };
        newcomers.as_chunks().0.iter().for_each(|&[pid, proc_type]| self.seat(pid, proc_type));
        reached.iter().for_each(|&site| scratch.mark_reached(SiteId(site)));
        self.newcomers.as_flattened() == newcomers
    }

    fn movers(&self) -> Option<&dyn Movers<Scratch>> {
        let Program { layout, seating, .. } = &self.program;
        (layout.uniform_priority.is_some() && seating.watcher.is_none()).then_some(self)
    }
}

/// Each pid is a mover. Its edges are the steps that it begins, as if there were no priorities and no timeouts.
impl Movers<Scratch> for Compiled {
    fn count(&self) -> usize {
        self.program.seating.slots.len()
    }

    fn standpoint(&self, pid: usize) -> Vec<u64> {
        reach::standpoint(&self.program, pid)
    }

    fn reach(&self, state: &[u64], pid: usize) -> Reach {
        reach::reach(&self.program, &self.source, bytemuck::cast_slice(state), pid)
    }

    #[inline]
    fn expand_mover<'a>(
        &self,
        scratch: &'a mut Scratch,
        state: &[u64],
        pid: usize,
        allowance: &dyn Allowance,
    ) -> Result<Expansion<'a>, Interruption> {
        scratch.expand_process(&self.program, state, pid, allowance)
    }
}

impl Followed for Compiled {
    #[inline(always)]
    fn zone(&self, vector: &[u64]) -> Option<Zone> {
        self.program.zone(bytemuck::cast_slice(vector))
    }

    fn reset_watcher(&self, vector: &mut [u64]) {
        if let Some(slot) = &self.program.seating.watcher {
            let bytes = slot.location_mask.count_ones().div_ceil(8) as usize;
            bytemuck::cast_slice_mut::<u64, u8>(vector)[slot.location_at..][..bytes].fill(0);
        }
    }
}
