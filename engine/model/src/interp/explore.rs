//! The plainest possible search, as a reference for tests.

use std::collections::{BTreeMap, HashSet, VecDeque};

use super::{Interpreter, Wanted};
use crate::ir::Model;
use crate::space::{Fault, Unlimited};

/// A whole state space, in numbers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Exploration {
    /// Distinct states.
    pub states: u64,
    /// Edges.
    pub transitions: u64,
    /// Every error, with the steps of a shortest run to it.
    pub faults: BTreeMap<Fault, u64>,
}

/// Searches on past errors, to the end. Gives `None` if there are more than `max_states`.
pub fn explore(model: &Model, max_states: usize) -> Option<Exploration> {
    let interpreter = Interpreter::new(model);
    let mut found = Exploration::default();
    let initial = match interpreter.initial() {
        Ok(initial) => initial,
        Err(failed) => return Some(Exploration { faults: BTreeMap::from([(failed.0.fault, 0)]), ..found }),
    };
    let mut seen = HashSet::from([initial.clone()]);
    let mut queue = VecDeque::from([(initial, 0)]);
    while let Some((state, depth)) = queue.pop_front() {
        let steps = interpreter.steps(&state, Wanted::All, &Unlimited).ok()?;
        for failure in steps.failures {
            found.faults.entry(failure.fault).or_insert(depth + u64::from(failure.fault.takes_step()));
        }
        for successor in steps.taken.iter().filter_map(|path| path.end()) {
            found.transitions += 1;
            if seen.insert(successor.clone()) {
                queue.push_back((successor.clone(), depth + 1));
            }
        }
        if seen.len() > max_states {
            return None;
        }
    }
    Some(Exploration { states: seen.len() as u64, ..found })
}
