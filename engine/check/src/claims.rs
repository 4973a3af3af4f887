//! Temporal properties, which are read but not checked. Saying so keeps a job that states one from being `verified`.

use std::time::Duration;

use racewalk_model::ir::{Location, Model, Property};
use racewalk_report::{Check, Reason, Verdict};

/// An incomplete check for each temporal property that a model states.
pub fn unchecked(model: &Model) -> Vec<Check> {
    let mut stated: Vec<(&str, &str)> = Vec::new();
    for claim in &model.claims {
        stated.push(match claim.property {
            Property::Holds(_) => (&claim.name, "an ltl formula"),
            Property::Never(_) => (&claim.name, "a never claim"),
        });
    }
    let any_location = |test: fn(&Location) -> bool| model.proc_types.iter().flat_map(|ty| &ty.locations).any(test);
    if any_location(|location| location.accepting) {
        stated.push(("accept_cycles", "cycles through accept labels"));
    }
    if any_location(|location| location.progress) {
        stated.push(("non_progress", "cycles that pass no progress label"));
    }
    stated.into_iter().map(|(name, description)| not_begun(name, description)).collect()
}

/// A check that has proved nothing.
pub fn not_begun(name: &str, description: &str) -> Check {
    Check {
        name: name.to_owned(),
        description: description.to_owned(),
        verdict: Verdict::Incomplete,
        reason: Some(Reason::NotChecked),
        states: 0,
        transitions: 0,
        depth: 0,
        memory: 0,
        elapsed: Duration::ZERO,
        errors: Vec::new(),
        unreached: Vec::new(),
        reductions: Vec::new(),
        spreads: Vec::new(),
    }
}
