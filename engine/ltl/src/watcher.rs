//! Each kind of property as the watcher of a model. A watcher fails an assertion where a property is plainly broken.

use std::collections::BTreeSet;

use racewalk_model::ir::{BinaryOp, Demand, Edge, Effect, Expr, Following, Formula, Location, SiteId, Then, Trigger};
use racewalk_report::ErrorKind;

use crate::{Automaton, Literal, TooLarge, components};

/// What [`Model::watched`](racewalk_model::ir::Model::watched) takes.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "see there")]
pub struct Watch {
    pub locations: Vec<Location>,
    pub following: Option<Following>,
}

impl Watch {
    /// Fails at a site in each state in which its condition is false.
    pub fn of_invariants(invariants: impl Iterator<Item = (SiteId, Expr)>) -> Self {
        let edge = |(site, holds): (SiteId, Expr)| Edge {
            demands: vec![Demand { kind: ErrorKind::Assertion, holds }],
            trigger: Trigger::When(Expr::Const(0)),
            site,
            ..Edge::default()
        };
        Self {
            locations: vec![Location { edges: invariants.map(edge).collect(), ..Location::default() }],
            following: None,
        }
    }

    /// Accepts the runs on which a formula is false. All its edges have this site.
    pub fn of_formula(formula: &Formula, site: SiteId) -> Result<Self, TooLarge> {
        let Automaton { atoms, states, counts_steps } = Automaton::of_violations(formula)?;
        let locations = states.iter().map(|state| {
            let edges = state.transitions.iter().map(|transition| Edge {
                trigger: conjunction(&atoms, &transition.literals).map_or(Trigger::Always, Trigger::When),
                effects: transition.target.map_or_else(|| vec![failure()], |_| Vec::new()),
                target: transition.target.unwrap_or(0),
                site,
                ..Edge::default()
            });
            Location { edges: edges.collect(), site, accepting: state.accepting, ..Location::default() }
        });
        let zones = states.iter().map(|state| state.zone).collect();
        let following = Following { zones, repeats_end: true, counts_steps, fair: false };
        Ok(Self { locations: locations.collect(), following: Some(following) })
    }

    /// Accepts the runs that a never claim does.
    pub fn of_never_claim(claim: &[Location]) -> Self {
        let mut locations = claim.to_vec();
        for location in &mut locations {
            if location.valid_end {
                location.edges = vec![Edge { effects: vec![failure()], site: location.site, ..Edge::default() }];
            }
            // The run is broken as soon as the claim gets to its end, and a step later would only be confusing.
            location
                .edges
                .iter_mut()
                .filter(|edge| claim[edge.target].valid_end)
                .for_each(|edge| edge.effects.push(failure()));
        }
        // A claim that blocks inside an atomic sequence drops the run, and does not wait as a process would.
        let resumed: BTreeSet<usize> = claim
            .iter()
            .flat_map(|at| &at.edges)
            .filter(|edge| edge.then == Then::Atomic)
            .map(|edge| edge.target)
            .collect();
        for location in resumed {
            let Location { edges, site, .. } = &mut locations[location];
            edges.push(Edge {
                yields_to: Vec::from_iter(Some(0..edges.len())),
                target: claim.len(),
                site: *site,
                ..Edge::default()
            });
        }
        locations.push(Location::default());
        let edges =
            || locations.iter().enumerate().flat_map(|(from, at)| at.edges.iter().map(move |edge| (from, edge.target)));
        let part_of = components(locations.len(), edges());
        let mut accepts = vec![false; locations.len()];
        for (from, _) in edges().filter(|&(from, to)| locations[from].accepting && part_of[from] == part_of[to]) {
            accepts[part_of[from]] = true;
        }
        let zones = part_of.iter().map(|&part| accepts[part].then_some(part as u32)).collect();
        Self { locations, following: Some(Following { zones, repeats_end: true, counts_steps: true, fair: false }) }
    }
}

fn failure() -> Effect {
    Effect::Assert(Demand { kind: ErrorKind::Assertion, holds: Expr::Const(0) })
}

/// A balanced tree, since back ends recurse over it.
fn conjunction(atoms: &[Expr], literals: &[Literal]) -> Option<Expr> {
    match literals {
        [] => None,
        [Literal { atom, is_true: true }] => Some(atoms[*atom].clone()),
        [Literal { atom, is_true: false }] => Some(atoms[*atom].clone().negated()),
        _ => {
            let (left, right) = literals.split_at(literals.len() / 2);
            Some(Expr::binary(BinaryOp::And, conjunction(atoms, left)?, conjunction(atoms, right)?))
        }
    }
}
