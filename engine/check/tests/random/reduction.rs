//! The reduced search against the unreduced one.

use std::collections::BTreeSet;

use racewalk_report::{Check, ErrorKind, Job, Options};

use crate::{Comparison, check, check_with, translate};

/// With stubborn sets and without, both find the same errors and reach the same statements, and every reduced run replays.
pub fn compare(source: &str) -> Comparison {
    if translate(source).is_err() {
        return Comparison::Skipped("rejected");
    }
    let unreduced = match check(source) {
        Ok(check) if check.reason.is_some() => return Comparison::Skipped("too large"),
        Ok(check) => check,
        Err(failure) => return Comparison::Different(failure),
    };
    match against(source, &unreduced, true) {
        Comparison::Different(difference) => Comparison::Different(format!("stubborn {difference}")),
        _ => against(source, &unreduced, false),
    }
}

fn against(source: &str, unreduced: &Check, stubborn: bool) -> Comparison {
    // With no second search, each trace has to come from the reduced one.
    let adjust =
        |job: &mut Job| job.options = Options { no_reduce: false, quick_traces: true, stubborn, ..job.options.clone() };
    let reduced = match check_with(source, adjust) {
        Ok(check) => check,
        Err(failure) => return Comparison::Different(failure),
    };
    let (all, kept) = (errors(unreduced), errors(&reduced));
    // An endless step replaces its process's other steps, and so decides what else is reachable.
    let is_endless =
        |errors: &BTreeSet<(ErrorKind, u32, u32)>| errors.iter().any(|error| error.0 == ErrorKind::EndlessAtomic);
    if all != kept && !(is_endless(&all) && is_endless(&kept) && kept.is_subset(&all)) {
        return Comparison::Different(format!("errors: {kept:?} reduced, {all:?} unreduced"));
    }
    if reduced.unreached != unreduced.unreached && !is_endless(&all) {
        return Comparison::Different("unreached statements".to_owned());
    }
    if reduced.states > unreduced.states {
        return Comparison::Different(format!(
            "more states: {} reduced, {} unreduced",
            reduced.states, unreduced.states
        ));
    }
    if 2 * reduced.states > unreduced.states {
        Comparison::Skipped("same, and less than halved")
    } else {
        Comparison::Same
    }
}

/// By kind and place, and deadlocks by kind.
fn errors(check: &Check) -> BTreeSet<(ErrorKind, u32, u32)> {
    let identity = |error: &racewalk_report::Error| match error.kind {
        ErrorKind::InvalidEndState => (error.kind, 0, 0),
        kind => (kind, error.place.line, error.place.column),
    };
    check.errors.iter().map(identity).collect()
}
