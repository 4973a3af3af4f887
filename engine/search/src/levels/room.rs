//! What happens between rounds: making room for what the workers have met, within the budget.

use std::time::Instant;

use racewalk_model::space::StateSpace;
use racewalk_report::Reason;

use super::Search;
use crate::codec::Codec;
use crate::visited::{OutOfMemory, Visited};
use crate::worker::Need;

/// After this many states, a model has usually finished setting itself up.
const BEGINNING_STATES: u64 = 1024;
const BEGINNING_WORDS: u64 = 1 << 19;
/// The frontier goes to disk only if it has one part in this many of the budget. It comes back in halves of that.
const SPILLED_SHARE: u64 = 32;

impl<S: StateSpace> Search<'_, S> {
    /// Meets a worker's need. A limit or a stop is passed on.
    pub(super) fn provide(&mut self, need: Need, storing: bool) -> Result<(), Need> {
        let states = self.counts.states;
        let result = match need {
            Need::Vectors => {
                self.workers.iter_mut().for_each(|worker| self.space.widen(&mut worker.expander.scratch));
                let nothing = vec![0; self.space.words()];
                self.change_visited(|visited| visited.widen(states, &nothing))
            }
            Need::Bits(mut stray) if storing => {
                stray.resize(self.space.words(), 0);
                self.change_visited(|visited| visited.widen(states, &stray))
            }
            Need::Cells(wanted) if storing => {
                // This may be the table's last growth, so it should get all that there is.
                if self.monitor.budget.room() < self.visited.bytes() as u64 {
                    self.spill();
                }
                self.change_visited(|visited| visited.make_room(states, wanted))
            }
            Need::Checkpoint if storing && self.vault.is_some_and(|vault| vault.due() <= Instant::now()) => {
                self.save();
                Ok(())
            }
            Need::Bits(_) | Need::Cells(_) | Need::Checkpoint => Ok(()),
            Need::Limit(Reason::Memory) => self.free_memory(),
            Need::Limit(_) | Need::Stop(_) => return Err(need),
        };
        result.map_err(|OutOfMemory| Need::Limit(Reason::Memory))
    }

    /// Gets back within the budget, if it can.
    pub(super) fn free_memory(&mut self) -> Result<(), OutOfMemory> {
        while self.monitor.budget.exceeded() && (self.history.shed() || self.spill()) {}
        if self.monitor.budget.exceeded() { Err(OutOfMemory) } else { Ok(()) }
    }

    /// Moves the frontier to disk if that is worth it, and tells whether any of it has gone.
    fn spill(&mut self) -> bool {
        let held = |search: &mut Self| (search.current.bytes() + search.next.bytes()) as u64;
        let before = held(self);
        if before >= self.monitor.budget.limit() / SPILLED_SHARE {
            [&mut self.next, &mut self.current].into_iter().for_each(|level| level.spill(&self.visited.codec));
        }
        held(self) < before
    }

    /// What cannot be read back from disk counts as having had no room.
    #[inline]
    pub(super) fn reload(&mut self) -> Result<(), Reason> {
        let bytes = self.monitor.budget.limit() / SPILLED_SHARE / 2;
        self.current.reload(&self.visited.codec, bytes as usize).map_err(|_| Reason::Memory)
    }

    #[inline]
    pub(super) fn leave_the_beginning(&mut self) -> Result<(), Reason> {
        let states = self.counts.states;
        if states < BEGINNING_STATES || std::mem::replace(&mut self.past_the_beginning, true) {
            return Ok(());
        }
        if states * self.space.words() as u64 > BEGINNING_WORDS.min(self.monitor.budget.room() / 64) {
            return Ok(());
        }
        let (mut frontier, earlier) = (Vec::new(), self.visited.codec.clone());
        let read = self.current.read(&earlier, |keys| {
            frontier.extend_from_slice(keys);
            Ok(())
        });
        read.map_err(|_| Reason::Memory)?;
        self.visited.forget_the_beginning(states, &frontier).map_err(|OutOfMemory| Reason::Memory)?;
        self.follow_visited(&earlier);
        Ok(())
    }

    /// Changes the visited set, and gives up history or spills the frontier if that makes it possible.
    fn change_visited(&mut self, change: impl Fn(&mut Visited) -> Result<(), OutOfMemory>) -> Result<(), OutOfMemory> {
        loop {
            let earlier = self.visited.codec.clone();
            let result = change(&mut self.visited);
            self.follow_visited(&earlier);
            if result.is_ok() || !(self.history.shed() || self.spill()) {
                return result;
            }
        }
    }

    /// Brings the frontier and the workers in line with a visited set that has changed.
    fn follow_visited(&mut self, earlier: &Codec) {
        self.workers.iter_mut().for_each(|worker| worker.credit = 0);
        if !self.visited.codec.reads_keys_of(earlier) {
            [&mut self.current, &mut self.next]
                .into_iter()
                .for_each(|level| level.recode(earlier, &self.visited.codec));
        }
    }
}
