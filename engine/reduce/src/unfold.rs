//! The way back from a run of the reduced space to single steps.

use racewalk_model::duties::Duties;
use racewalk_model::space::{Allowance, Fault, Interruption, StateSpace};

use crate::settle::{Event, Origin};
use crate::space::{Reduced, Scratch};

/// One step of the model.
#[derive(Clone)]
pub struct Single {
    /// The state after it, as [`Reduced::encode`] would give it.
    pub vector: Vec<u64>,
    /// It neglects no other processes than these.
    pub may_neglect: Duties,
    /// It is the first of an edge of the reduced space. The watcher sits out the others.
    pub begins_edge: bool,
}

impl Reduced<'_> {
    /// Spells a run out. It follows the first edge that each of `ways` accepts, given its target and what it neglects.
    /// Then it goes to one of `faults`, if there are any. `None` means that there is no such run.
    pub fn unfold(
        &self,
        ways: impl Iterator<Item = impl Fn(&[u64], Duties) -> bool>,
        faults: &[Fault],
        allowance: &dyn Allowance,
    ) -> Result<Option<Vec<Single>>, Interruption> {
        let (mut scratch, mut run, initial) = (self.scratch(), Vec::<Single>::new(), self.initial());
        for way in ways.map(Some).chain((!faults.is_empty()).then_some(None)) {
            let Scratch { whole, settling, .. } = &mut scratch;
            let state = run.last().map_or(&initial, |last| &last.vector);
            let expansion = self.compiled.expand(whole, state, 1, allowance, || {})?;
            if way.is_none() && expansion.faults.iter().any(|(_, fault)| faults.contains(fault)) {
                break;
            }
            let (mut path, mut found): (Vec<Single>, Option<Vec<Single>>) = (Vec::new(), None);
            for (edge, successor) in expansion.successors.chunks(self.words()).enumerate() {
                let neglected = expansion.neglected.get(edge).copied();
                self.settle(settling, successor, allowance, |event| {
                    let arrives = match (event, &way) {
                        (Event::Passes(origin, vector), _) => {
                            path.truncate(origin.steps);
                            return path.push(self.single(origin, vector, neglected));
                        }
                        (Event::Fails(fault), None) => faults.contains(&fault),
                        (Event::Stays(origin, _), Some(way)) => {
                            way(&path[origin.steps].vector, neglected.unwrap_or_default() - origin.movers)
                        }
                        _ => false,
                    };
                    if arrives && found.as_ref().is_none_or(|found| path.len() < found.len()) {
                        found = Some(path.clone());
                    }
                })?;
            }
            let Some(mut found) = found else { return Ok(None) };
            run.append(&mut found);
        }
        Ok(Some(run))
    }

    /// `neglected` is about the first step of the edge, and is there only if fairness matters.
    fn single(&self, origin: &Origin, vector: &[u64], neglected: Option<Duties>) -> Single {
        let (mut vector, begins_edge) = (vector.to_vec(), origin.steps == 0);
        self.sort(&mut vector);
        let may_neglect =
            neglected.map(|first| if begins_edge { first } else { Duties::ALL - Duties::turn_of(origin.pid) });
        Single { vector, may_neglect: may_neglect.unwrap_or(Duties::ALL), begins_edge }
    }
}
