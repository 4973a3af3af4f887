//! Which processes take part in each step. That matters only under fairness, and generated code knows nothing of it.

use racewalk_model::duties::Duties;

use super::Scratch;

#[derive(Default)]
pub struct Turns {
    /// Whether the rest is kept up.
    pub are_tracked: bool,
    /// Those that have taken part in the step being run.
    pub movers: Duties,
    /// The same for each unfinished step.
    pub deferred: Vec<Duties>,
    /// Those that have an executable edge of their own in the state being expanded.
    pub ready: Duties,
    /// For each successor, the processes that its edge neglects. Until its state is done, those that take part in it.
    pub edges: Vec<Duties>,
}

impl Turns {
    pub fn begin(&mut self, are_tracked: bool) {
        (self.are_tracked, self.ready) = (are_tracked, Duties::NONE);
        self.deferred.clear();
        self.edges.clear();
    }

    /// Says that the edges from this position on are all those of one state.
    pub fn finish_state(&mut self, first: usize) {
        let ready = std::mem::take(&mut self.ready);
        self.edges[first..].iter_mut().for_each(|edge| *edge = ready - *edge);
    }
}

impl Scratch {
    /// Credits the successors since the last call to the current movers, and makes others current.
    #[inline(always)]
    pub(super) fn pass_turn(&mut self, next: impl FnOnce(&mut Turns) -> Duties) {
        if self.turns.are_tracked {
            // Few successors are new, so counting up beats dividing.
            let (filled, words) = (self.filled(), self.stride / 8);
            while self.turns.edges.len() * words < filled {
                self.turns.edges.push(self.turns.movers);
            }
            self.turns.movers = next(&mut self.turns);
        }
    }
}
