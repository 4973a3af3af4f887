//! Expanding a state of a model that has a watcher.

use racewalk_model::duties::Duties;
use racewalk_model::space::{Allowance, Interruption};

use super::{SLACK, Scratch};
use crate::program::Program;
use crate::seating::Slot;

impl Scratch {
    #[inline(always)]
    pub(super) fn expand_watched(
        &mut self,
        program: &Program,
        watcher: &Slot,
        state: &[u8],
        allowance: &dyn Allowance,
    ) -> Result<(), Interruption> {
        let (filled, faults) = (self.filled(), self.faults.len());
        let (entry, seat) = program.occupant(state, watcher);
        self.timeout = i32::from(program.watcher_uses_timeout && !self.any_can_move(program, state));
        let are_tracked = std::mem::take(&mut self.turns.are_tracked);
        self.steps_of(program, state, entry, seat, allowance)?;
        self.turns.are_tracked = are_tracked;
        self.faults[faults..].iter_mut().for_each(|(_, fault)| *fault = fault.of_watcher());
        let Some(following) = &program.following else {
            return self.expand_state(program, state, allowance).map(drop);
        };

        let (words, mut watched) = (self.stride / 8, std::mem::take(&mut self.watched));
        watched.clear();
        watched.extend_from_slice(&self.successors[filled..self.filled()]);
        watched.extend_from_slice(&[0; SLACK / 8]);
        self.place_cursor(program, filled);
        let mut rest = watched.as_slice();
        while rest.len() > SLACK / 8 {
            let (state, first_edge) = (bytemuck::cast_slice(&rest[..words + SLACK / 8]), self.turns.edges.len());
            if !self.expand_state(program, state, allowance)? && following.repeats_end {
                self.keep(program, state);
                self.pass_turn(|_| Duties::NONE);
            }
            self.turns.finish_state(first_edge);
            rest = &rest[words..];
        }
        self.watched = watched;
        Ok(())
    }

    fn any_can_move(&mut self, program: &Program, state: &[u8]) -> bool {
        program
            .processes(state)
            .any(|(entry, seat)| self.probe(program, 0, false).call(program, entry.moves, state, seat))
    }
}
