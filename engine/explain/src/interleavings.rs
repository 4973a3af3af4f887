//! Counting the runs of a model, and those that fail.
//!
//! Removing a finished process is no step that anyone wrote, so a run here is its sequence of other steps. Since a
//! model can sometimes tell when a removal happens, one such sequence leads to a *set* of states. The sets form a graph
//! with one path for each run, and the paths are counted from its leaves back.

use std::cell::Cell;
use std::collections::BTreeMap;

use indexmap::IndexSet;
use num_bigint::BigUint;
use racewalk_model::interp::{Executed, Interpreter, Path, State, Wanted};
use racewalk_model::ir::LocationId;
use racewalk_model::space::{Allowance, Fault};
use racewalk_report::{ErrorKind, Interleavings};

use crate::has_finished;

/// What a state takes besides its values, roughly, for itself and for each process.
const STATE_OVERHEAD: usize = 128;

/// Why there is no count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Uncounted {
    /// Some run never ends.
    Endless,
    /// It would take more work than was allowed, or the [`Allowance`] said no.
    Refused,
}

/// A state, or `None` after a run-time error; whether the run has failed on its way there; and each pid's seat.
///
/// A new process's pid depends on which have been removed. Its seat does not: it is the lowest that no unfinished one has.
type Member = (Option<State>, bool, Vec<usize>);
/// The seats and statements of a step, and how many steps of its state have had the same before it.
type Label = (Vec<(usize, Option<(LocationId, usize)>)>, usize);

#[derive(Clone, Default)]
struct Tally {
    total: BigUint,
    failing: BigUint,
}

struct Counter<'a> {
    interpreter: &'a Interpreter<'a>,
    work: Work<'a>,
    members: IndexSet<Member>,
    /// Sorted positions in `members`.
    sets: IndexSet<Vec<usize>>,
}

/// Counts the states that are built. The interpreter asks it before each one inside a step, which may be very long.
struct Work<'a> {
    allowance: &'a dyn Allowance,
    state_bytes: usize,
    /// `None` once it is used up.
    bytes_left: Cell<Option<u64>>,
}

impl Allowance for Work<'_> {
    fn should_stop(&self) -> bool {
        self.bytes_left.set(self.bytes_left.get().and_then(|left| left.checked_sub(self.state_bytes as u64)));
        self.bytes_left.get().is_none() || self.allowance.should_stop()
    }

    fn reserve(&self, bytes: usize) -> bool {
        self.allowance.reserve(bytes)
    }
}

/// Counts, unless that builds more than `work` bytes of states. A failed assertion does not end its run.
pub fn interleavings(
    interpreter: &Interpreter,
    initial: &State,
    work: u64,
    allowance: &dyn Allowance,
) -> Result<Interleavings, Uncounted> {
    let state_bytes =
        4 * interpreter.model().initial_values() as usize + STATE_OVERHEAD * (1 + initial.processes.len());
    let (members, sets) = (
        IndexSet::from([(Some(initial.clone()), false, (0..initial.processes.len()).collect())]),
        IndexSet::from([vec![0]]),
    );
    let mut counter =
        Counter { interpreter, work: Work { allowance, state_bytes, bytes_left: Some(work).into() }, members, sets };

    // A set has `Some(None)` while it is on the path.
    let mut tallies: BTreeMap<usize, Option<Tally>> = BTreeMap::from([(0, None)]);
    let mut path = vec![(0, counter.expand(0)?)];
    while let Some((set, (tally, successors))) = path.last_mut() {
        match successors.last().map(|&next| (next, tallies.get(&next))) {
            Some((_, Some(None))) => return Err(Uncounted::Endless),
            Some((_, Some(Some(onward)))) => {
                tally.total += &onward.total;
                tally.failing += &onward.failing;
                successors.pop();
            }
            Some((next, None)) => {
                tallies.insert(next, None);
                path.push((next, counter.expand(next)?));
            }
            None => {
                counter.reserve(tally.total.bits() as usize / 4)?;
                tallies.insert(*set, Some(std::mem::take(tally)));
                path.pop();
            }
        }
    }
    let Tally { total, failing } = tallies.remove(&0).flatten().unwrap_or_default();
    Ok(Interleavings { total: total.to_string(), failing: failing.to_string() })
}

impl Counter<'_> {
    fn reserve(&self, bytes: usize) -> Result<(), Uncounted> {
        if self.work.reserve(bytes) && !self.work.should_stop() { Ok(()) } else { Err(Uncounted::Refused) }
    }

    fn member(&mut self, member: Member) -> Result<usize, Uncounted> {
        let (position, is_new) = self.members.insert_full(member);
        self.reserve(if is_new { self.work.state_bytes } else { 0 }).map(|()| position)
    }

    fn seat_newcomers(&self, seats: &mut Vec<usize>, state: &State) {
        while seats.len() < state.processes.len() {
            let is_taken = |seat: &usize| {
                (0..seats.len()).any(|pid| seats[pid] == *seat && !has_finished(self.interpreter, state, pid))
            };
            seats.push((0..=seats.len()).find(|seat| !is_taken(seat)).expect("there are more seats than processes"));
        }
    }

    /// The run that ends in a set, if one does, and the set after each step.
    fn expand(&mut self, set: usize) -> Result<(Tally, Vec<usize>), Uncounted> {
        let (mut open, mut done): (IndexSet<usize>, usize) = (self.sets[set].iter().copied().collect(), 0);
        let (mut ends, mut fails, mut onward) = (false, false, BTreeMap::<Label, Vec<usize>>::new());
        while let Some(&member) = open.get_index(done) {
            done += 1;
            let (Some(state), has_failed, seats) = self.members[member].clone() else {
                (ends, fails) = (true, true);
                continue;
            };
            let steps = self.interpreter.steps(&state, Wanted::All, &self.work).map_err(|_| Uncounted::Refused)?;
            if steps.failures.iter().any(|failure| failure.fault.kind() == ErrorKind::EndlessAtomic) {
                return Err(Uncounted::Endless);
            }
            // These two errors are in no path.
            let is_wrong = |fault: Fault| matches!(fault.kind(), ErrorKind::InvalidEndState | ErrorKind::XrXs);
            let has_failed = has_failed || steps.failures.iter().any(|failure| is_wrong(failure.fault));
            let cut_short = steps.failures.iter().filter(|failure| failure.fault.kind().cuts_run_short());
            let taken = steps.taken.iter().map(|path| (path, path.end()));
            let paths: Vec<(&Path, Option<&State>)> =
                taken.chain(cut_short.map(|failure| (&failure.path, None))).collect();
            if paths.is_empty() {
                (ends, fails) = (true, fails || has_failed);
            }
            let mut repeats: BTreeMap<_, usize> = BTreeMap::new();
            for (path, end) in paths {
                let mut seats = seats.clone();
                let mut statement = |executed: &Executed| {
                    self.seat_newcomers(&mut seats, &executed.after);
                    (seats[executed.pid], executed.edge)
                };
                let statements: Vec<_> = path.executed().map(&mut statement).collect();
                seats.truncate(end.map_or(0, |end| end.processes.len()));
                let next = self.member((end.cloned(), has_failed || path.has_failed, seats))?;
                if statements.len() == 1 && end.is_some_and(|end| end.processes.len() < state.processes.len()) {
                    open.insert(next);
                } else {
                    let earlier = *repeats.entry(statements.clone()).and_modify(|count| *count += 1).or_default();
                    onward.entry((statements, earlier)).or_default().push(next);
                }
            }
        }
        let number = |mut members: Vec<usize>| {
            members.sort_unstable();
            members.dedup();
            self.sets.insert_full(members).0
        };
        Ok((
            Tally { total: u8::from(ends).into(), failing: u8::from(fails).into() },
            onward.into_values().map(number).collect(),
        ))
    }
}
