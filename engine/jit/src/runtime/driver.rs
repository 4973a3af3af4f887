//! Expanding a state: calling each process's code, and finishing the steps that it hands back.

use std::mem::MaybeUninit;

use racewalk_model::duties::Duties;
use racewalk_model::ir::{MAX_PROCESSES, Then, WATCHER};
use racewalk_model::space::{Allowance, Expansion, Fault, Interruption};
use racewalk_report::ErrorKind;

use super::{Code, Deferred, SLACK, Scratch, copy_vector};
use crate::layout::read;
use crate::program::{Entry, Program};
use crate::seating::Seat;

/// How many unfinished steps are resumed between two looks at the allowance.
const RESUMPTIONS_PER_POLL: u32 = 256;
/// A step that has been deferred fewer times than this is not checked for a cycle. An endless one gets there.
const UNSUSPECTED_DEPTH: u64 = 16;
/// The bytes of buffers that need no reservation.
const FREE_BYTES: usize = 1 << 18;

/// Whether the unfinished steps came to an end.
#[derive(PartialEq, Eq)]
enum Drained {
    Finished,
    Endless,
}

impl Scratch {
    pub(crate) fn expand(
        &mut self,
        program: &Program,
        states: &[u64],
        wanted: usize,
        allowance: &dyn Allowance,
        mut meanwhile: impl FnMut(),
    ) -> Result<Expansion<'_>, Interruption> {
        self.take_input(program, states);
        self.turns.begin(program.following.as_ref().is_some_and(|following| following.fair));
        let words = self.stride / 8;
        for at in (0..states.len() / words).map(|index| index * words) {
            // SAFETY: `input` holds whole vectors and slack, and is not touched again in this expansion.
            let state = unsafe { self.view(self.input.as_ptr().add(at).cast()) };
            meanwhile();
            match &program.seating.watcher {
                None => _ = self.expand_state(program, state, allowance)?,
                Some(watcher) => self.expand_watched(program, watcher, state, allowance)?,
            }
            self.ends.push(self.filled());
            if self.filled() >= wanted.saturating_mul(words) {
                break;
            }
        }
        self.expansion(allowance)
    }

    pub(crate) fn expand_process(
        &mut self,
        program: &Program,
        vector: &[u64],
        pid: usize,
        allowance: &dyn Allowance,
    ) -> Result<Expansion<'_>, Interruption> {
        self.take_input(program, vector);
        self.turns.begin(false);
        assert_eq!(size_of_val(vector), self.stride);
        // SAFETY: `input` holds the vector and slack, and is not touched again in this expansion.
        let state = unsafe { self.view(self.input.as_ptr().cast()) };
        let (entry, seat) = program.process(state, pid as i32).expect("the process is live");
        (self.listeners, self.timeout) = (u64::MAX, 0);
        self.steps_of(program, state, entry, seat, allowance)?;
        self.ends.push(self.filled());
        self.expansion(allowance)
    }

    #[inline(always)]
    fn take_input(&mut self, program: &Program, states: &[u64]) {
        self.begin(program);
        self.unseated = None;
        if self.input.len() < states.len() + SLACK / 8 {
            self.input.resize(states.len() + SLACK / 8, 0);
        }
        self.input[..states.len()].copy_from_slice(states);
    }

    #[inline(always)]
    fn expansion(&mut self, allowance: &dyn Allowance) -> Result<Expansion<'_>, Interruption> {
        if self.unseated.is_some() {
            return Err(Interruption::Outgrown);
        }
        self.pay_for_buffers(allowance)?;
        Ok(Expansion {
            successors: &self.successors[..self.filled()],
            ends: &self.ends,
            faults: &self.faults,
            neglected: &self.turns.edges,
            extra_work: 0,
        })
    }

    /// Takes the processes' steps, and tells whether any had an executable edge. In the usual case it does not matter
    /// which process a step belongs to.
    #[inline(always)]
    pub(super) fn expand_state(
        &mut self,
        program: &Program,
        state: &[u8],
        allowance: &dyn Allowance,
    ) -> Result<bool, Interruption> {
        let mut turns = [MaybeUninit::<(Code, &Seat)>::uninit(); MAX_PROCESSES + 1];
        // Looking all processes up before calling any lets a wrong guess at a call's target be found out sooner.
        let (mut listeners, mut movers) = (0, 0);
        for (entry, seat) in Self::occupants(program, state) {
            listeners |= entry.listens;
            turns[usize::from(movers)].write((entry.moves, seat));
            movers += u8::from(entry.has_moves);
        }
        self.listeners = listeners;
        if program.layout.uniform_priority.is_none() || self.turns.are_tracked {
            return self.expand_by_process(program, state, allowance);
        }
        let (filled, faults) = (self.filled(), self.faults.len());
        (self.timeout, self.depth) = (0, 0);
        let mut moved = false;
        for turn in &turns[..usize::from(movers)] {
            // SAFETY: the loop above has written every position below `movers`.
            let (code, seat) = unsafe { turn.assume_init() };
            if self.cursor > self.last_cursor {
                self.pay_for_buffers(allowance)?;
            }
            moved |= self.call(program, code, state, seat);
        }
        let endless = !self.deferred.is_empty() && self.drain(program, allowance)? == Drained::Endless;
        if endless || !moved && program.uses_timeout {
            self.place_cursor(program, filled);
            self.faults.truncate(faults);
            return self.expand_by_process(program, state, allowance);
        }
        if !moved {
            self.check_end(program, state);
        }
        Ok(moved)
    }

    /// The general case, with priorities, timeouts, fairness and endless steps.
    fn expand_by_process(
        &mut self,
        program: &Program,
        state: &[u8],
        allowance: &dyn Allowance,
    ) -> Result<bool, Interruption> {
        let uniform = program.layout.uniform_priority;
        let priorities = || program.processes(state).map(|(_, seat)| program.priority(state, seat));
        for timeout in 0..=i32::from(program.uses_timeout) {
            let mut turn = uniform.or_else(|| priorities().max());
            while let Some(priority) = turn {
                let mut moved = false;
                for (entry, seat) in Self::occupants(program, state) {
                    if entry.has_moves && (uniform.is_some() || program.priority(state, seat) == priority) {
                        self.timeout = timeout;
                        moved |= self.steps_of(program, state, entry, seat, allowance)?;
                    }
                }
                if moved {
                    return Ok(true);
                }
                turn = priorities().filter(|&other| other < priority).max();
            }
        }
        self.check_end(program, state);
        Ok(false)
    }

    #[inline(always)]
    pub(super) fn steps_of(
        &mut self,
        program: &Program,
        state: &[u8],
        entry: &Entry,
        seat: &Seat,
        allowance: &dyn Allowance,
    ) -> Result<bool, Interruption> {
        let (filled, faults) = (self.filled(), self.faults.len());
        self.depth = 0;
        if self.cursor > self.last_cursor {
            self.pay_for_buffers(allowance)?;
        }
        let (edges, own) = (self.turns.edges.len(), Duties::turn_of(seat.pid as usize));
        self.turns.movers = own;
        if !self.call(program, entry.moves, state, seat) {
            return Ok(false);
        }
        if !self.deferred.is_empty() && self.drain(program, allowance)? == Drained::Endless {
            self.place_cursor(program, filled);
            self.faults.truncate(faults);
            self.turns.edges.truncate(edges);
            self.report(Fault::At(ErrorKind::EndlessAtomic, entry.site));
        }
        self.pass_turn(|turns| {
            turns.ready = turns.ready | own;
            own
        });
        Ok(true)
    }

    fn check_end(&mut self, program: &Program, state: &[u8]) {
        let unfinished = program.layout.unfinished.is_some_and(|(offset, scalar)| read(state, offset, scalar) != 0);
        if program.following.is_none() && (unfinished || program.processes(state).any(|(entry, _)| !entry.valid_end)) {
            self.report(Fault::InvalidEnd);
        }
    }

    pub(super) fn report(&mut self, fault: Fault) {
        let position = self.ends.len();
        // A loop inside a step can fail the same assertion without end.
        if !self.faults.iter().rev().take_while(|(state, _)| *state == position).any(|(_, known)| *known == fault) {
            self.faults.push((position, fault));
        }
    }

    /// Runs the unfinished steps to their ends, depth first.
    fn drain(&mut self, program: &Program, allowance: &dyn Allowance) -> Result<Drained, Interruption> {
        let mut resumptions: u32 = 0;
        while let Some(step) = self.deferred.pop() {
            self.pass_turn(|turns| turns.deferred.pop().unwrap_or_default());
            resumptions = resumptions.wrapping_add(1);
            if resumptions.is_multiple_of(RESUMPTIONS_PER_POLL) {
                self.pay_for_buffers(allowance)?;
                if allowance.should_stop() {
                    return Err(Interruption::Refused);
                }
            }
            let from = self.deferred_vectors[self.deferred.len() * (self.stride / 8)..].as_ptr();
            // SAFETY: `defer` put a vector with slack there. `resumed` is not written again until the next round.
            let state = unsafe {
                copy_vector(from.cast(), self.resumed.as_mut_ptr().cast(), self.stride);
                self.view(self.resumed.as_ptr().cast())
            };
            if step.depth > UNSUSPECTED_DEPTH && self.closes_cycle(step) {
                self.deferred.clear();
                self.turns.deferred.clear();
                return Ok(Drained::Endless);
            }
            (self.timeout, self.depth) = (step.timeout, step.depth);
            let (entry, seat) = program.occupant(state, program.seating.slot(step.pid));
            if step.then == Then::Deterministic {
                self.call(program, entry.continues, state, seat);
            } else if self.outranked(program, state, seat) || !self.call(program, entry.moves, state, seat) {
                self.keep(program, state);
            }
        }
        Ok(Drained::Finished)
    }

    /// Makes a vector a successor as it is.
    #[inline(always)]
    pub(super) fn keep(&mut self, program: &Program, state: &[u8]) {
        assert!(state.len() >= self.stride + SLACK);
        self.make_room(program);
        // SAFETY: `state` has its slack, and there is room at the cursor, in a buffer of which there is no view.
        unsafe { copy_vector(state.as_ptr(), self.cursor, self.stride) };
        self.cursor = self.cursor.wrapping_add(self.stride);
    }

    fn closes_cycle(&mut self, step: Deferred) -> bool {
        let vector = &self.resumed[..self.stride / 8];
        let repeats = |(mark, marked): &(Deferred, Vec<u64>)| {
            (mark.pid, mark.then, mark.timeout) == (step.pid, step.then, step.timeout) && marked == vector
        };
        self.lasso.closes(step.depth - UNSUSPECTED_DEPTH, repeats, || (step, vector.to_vec()))
    }

    #[inline(always)]
    fn outranked(&mut self, program: &Program, state: &[u8], seat: &Seat) -> bool {
        program.layout.uniform_priority.is_none()
            && seat.pid as usize != WATCHER
            && program.processes(state).any(|(entry, other)| {
                program.priority(state, other) > program.priority(state, seat)
                    && self.probe(program, 0, false).call(program, entry.moves, state, other)
            })
    }

    /// Scratch space whose results nobody reads, ready for one call.
    pub(super) fn probe(&mut self, program: &Program, timeout: i32, inside_enabled: bool) -> &mut Self {
        let probe = self.probe.get_or_insert_with(|| Box::new(Self::new(program)));
        probe.begin(program);
        (probe.timeout, probe.inside_enabled, probe.listeners) = (timeout, inside_enabled, u64::MAX);
        probe
    }

    /// Reserves what the buffers hold, and enough for them to double before the next look.
    #[inline]
    fn pay_for_buffers(&mut self, allowance: &dyn Allowance) -> Result<(), Interruption> {
        let held = (self.successors.len() + self.deferred_vectors.len()) * 8
            + self.deferred.len() * size_of::<Deferred>()
            + size_of_val(self.turns.edges.as_slice());
        let owed = (2 * held).saturating_sub(FREE_BYTES + self.reserved);
        if owed > 0 && !allowance.reserve(owed) {
            return Err(Interruption::Refused);
        }
        self.reserved += owed;
        Ok(())
    }
}
