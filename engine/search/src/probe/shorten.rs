//! Making a walk's run to an error shorter, with bounded effort.
//!
//! A draft leaves some steps out. The states after the gap are then other ones, so each remaining step is replayed as
//! the real step that is most like it. A draft is kept if it meets the error sooner. So every run here is one that the
//! space has, however poor a guess may be.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use hashbrown::HashMap;
use racewalk_model::space::{Fault, StateSpace};
use racewalk_report::Reason;

use super::DeepError;
use super::moves::{ByteChange, Cursor, Moves, changed_bytes, hash_after};
use super::stepper::Stepper;

/// Shortening gets this effort, which is under a second, and that of this many replays of the first run.
const EFFORT: u64 = 1 << 28;
const REPLAYS: u64 = 16;
/// In each round it tries to do without this many kinds of step.
const KINDS: usize = 64;
/// The first round cuts the run into this many pieces, and each later one into more.
const FIRST_PIECES: usize = 8;
const STEPS_BETWEEN_POLLS: usize = 1024;

/// A byte that a step changes, and optionally by how much.
type Kind = (usize, Option<i8>);

/// `run` leads to a state with the `faults`. If the job is stopped, it gives the shortest run so far.
pub fn shortened<S: StateSpace>(mut stepper: Stepper<S>, run: Moves, faults: Vec<Fault>) -> DeepError<S> {
    stepper.spent = 0;
    let mut editor = Editor { stepper, run, faults, effort: u64::MAX, options: Moves::default() };
    _ = editor.edit();
    DeepError::new(editor.stepper.space, &editor.run, editor.faults)
}

struct Editor<'a, S: StateSpace> {
    stepper: Stepper<'a, S>,
    run: Moves,
    /// Those of the run's last state.
    faults: Vec<Fault>,
    effort: u64,
    /// The steps from the state that was expanded last.
    options: Moves,
}

/// The effort is spent, or the job has been stopped.
struct Over;

impl From<Reason> for Over {
    fn from(_: Reason) -> Self {
        Self
    }
}

impl<S: StateSpace> Editor<'_, S> {
    fn edit(&mut self) -> Result<(), Over> {
        self.take_shortcuts()?;
        self.effort = EFFORT + REPLAYS * self.stepper.spent;
        let mut most_pieces = FIRST_PIECES;
        loop {
            let before = self.run.len();
            self.drop_kinds()?;
            self.drop_pieces(most_pieces)?;
            self.take_shortcuts()?;
            if self.run.len() == before && most_pieces >= before {
                return Ok(());
            }
            most_pieces = most_pieces.saturating_mul(4);
        }
    }

    /// Leaves out the detours: from each state it goes on to the successor that is furthest along the run.
    fn take_shortcuts(&mut self) -> Result<(), Over> {
        let (mut here, mut positions) = (self.start(), HashMap::new());
        for (position, step) in self.run.iter().enumerate() {
            here.flip(step);
            positions.insert(here.hash, position);
        }
        self.try_draft(|_, draft, options| {
            let position = |step| positions.get(&hash_after(draft.hash, &draft.vector, step));
            (0..options.len()).filter_map(|index| Some((position(options.get(index))?, index))).max().map(|best| best.1)
        })?;
        Ok(())
    }

    /// Tries to do without all steps of one kind, such as those of a process or those that decrease a variable.
    fn drop_kinds(&mut self) -> Result<(), Over> {
        let kinds_of = |change: &ByteChange| [(change.at, None), (change.at, Some(change.difference()))];
        let (mut here, mut counts) = (self.start(), BTreeMap::<Kind, usize>::new());
        for step in self.run.iter() {
            for kind in changed_bytes(&here.vector, step).flat_map(|change| kinds_of(&change)) {
                *counts.entry(kind).or_default() += 1;
            }
            here.flip(step);
        }
        let mut kinds: Vec<(Kind, usize)> = counts.into_iter().collect();
        kinds.sort_by_key(|&((_, difference), count)| (Reverse(count), difference));
        for (kind, _) in kinds.into_iter().take(KINDS) {
            self.try_without(|_, step| step.iter().any(|change| kinds_of(change).contains(&kind)))?;
        }
        Ok(())
    }

    /// Tries to do without each half, each quarter and so on.
    fn drop_pieces(&mut self, most_pieces: usize) -> Result<(), Over> {
        let (mut length, shortest) = (self.run.len() / 2, (self.run.len() / most_pieces).max(1));
        while length >= shortest {
            let mut start = 0;
            while start < self.run.len() {
                if !self.try_without(|position, _| (start..start + length).contains(&position))? {
                    start += length;
                }
            }
            length /= 2;
        }
        Ok(())
    }

    fn try_without(&mut self, is_dropped: impl Fn(usize, &[ByteChange]) -> bool) -> Result<bool, Over> {
        let (mut original, mut positions, mut wanted) = (self.start(), 0..self.run.len(), Vec::new());
        self.try_draft(|run, draft, options| {
            positions.find_map(|position| {
                wanted.clear();
                wanted.extend(changed_bytes(&original.vector, run.get(position)));
                let is_on_course = original.hash == draft.hash;
                original.flip(run.get(position));
                if is_dropped(position, &wanted) {
                    return None;
                }
                let likeness = |step| match is_on_course {
                    true => i32::from(hash_after(draft.hash, &draft.vector, step) == original.hash),
                    false => likeness(&wanted, changed_bytes(&draft.vector, step)),
                };
                let (likeness, index) = options.iter().map(likeness).zip(0..).max()?;
                (likeness > 0).then_some(index)
            })
        })
    }

    /// Takes the steps that `choose` picks, given the run, a state and its steps. If that leads to one of the errors in
    /// fewer steps, this becomes the run.
    fn try_draft(&mut self, mut choose: impl FnMut(&Moves, &Cursor, &Moves) -> Option<usize>) -> Result<bool, Over> {
        let (mut here, mut steps) = (self.start(), Moves::default());
        while steps.len() < self.run.len() {
            if steps.len().is_multiple_of(STEPS_BETWEEN_POLLS) {
                self.stepper.monitor().poll()?;
            }
            if self.stepper.spent > self.effort {
                return Err(Over);
            }
            self.options.clear();
            let faults: Vec<Fault> = self.stepper.expand(&mut here.vector, |from, expansion| {
                expansion.successors.chunks_exact(from.len()).for_each(|to| self.options.push_between(from, to));
                expansion.faults.iter().map(|&(_, fault)| fault).filter(|fault| self.faults.contains(fault)).collect()
            })?;
            if !faults.is_empty() {
                (self.run, self.faults) = (steps, faults);
                return Ok(true);
            }
            let Some(index) = choose(&self.run, &here, &self.options) else { break };
            steps.push(self.options.get(index));
            here.flip(steps.last());
        }
        Ok(false)
    }

    fn start(&self) -> Cursor {
        Cursor::new(self.stepper.space.initial())
    }
}

/// Positive if two steps have more in common than not. Adding the same to a byte counts most, since a counter or a
/// location does that wherever the step is in the run.
fn likeness(wanted: &[ByteChange], step: impl Iterator<Item = ByteChange>) -> i32 {
    let gain = |change: ByteChange| match wanted.binary_search_by_key(&change.at, |wanted| wanted.at) {
        Ok(index) if wanted[index].difference() == change.difference() => 5,
        Ok(index) if wanted[index].after == change.after => 4,
        Ok(_) => 2,
        Err(_) => -1,
    };
    step.map(gain).sum::<i32>() - wanted.len() as i32
}
