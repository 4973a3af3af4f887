//! racewalk against SPIN, through the oracle script of the conformance suites.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use racewalk_report::{Check, ErrorKind};
use serde_json::Value;

use crate::{Comparison, check, translate};

pub fn compare(oracle: &Path, source: &str) -> Comparison {
    if let Err(code) = translate(source) {
        // Some models are refused only when pan starts, which leaves the search incomplete.
        let theirs = ask(oracle, source);
        let accepted = theirs["accepted"] == true && theirs["safety"] != "incomplete";
        return if accepted {
            Comparison::Different(format!("only SPIN accepts it ({code})"))
        } else {
            Comparison::Skipped("both refuse it")
        };
    }
    let ours = match check(source) {
        Ok(ours) => ours,
        Err(failure) => return Comparison::Different(failure),
    };
    if ours.reason.is_some() {
        return Comparison::Skipped("too large");
    }
    if ours.errors.iter().any(|error| error.kind == ErrorKind::EndlessAtomic) {
        return Comparison::Skipped("an endless step, on which SPIN does not finish");
    }
    let theirs = ask(oracle, source);
    let comparison = judge(&ours, &theirs);
    if let Comparison::Skipped(reason) = comparison {
        println!("{reason}: {theirs}\n{source}");
    }
    comparison
}

fn ask(oracle: &Path, source: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("random.pml");
    std::fs::write(&model, source).unwrap();
    let output = Command::new(oracle).args(["--seconds", "5"]).arg(model).output().expect("the oracle runs");
    serde_json::from_slice(&output.stdout).unwrap_or_default()
}

fn judge(ours: &Check, theirs: &Value) -> Comparison {
    if theirs["accepted"] != true {
        return Comparison::Skipped("SPIN refuses it");
    }
    if theirs["safety"] == "incomplete" {
        return Comparison::Skipped("SPIN does not finish");
    }
    let our_kinds: BTreeSet<&str> = ours.errors.iter().map(|error| error.kind.name()).collect();
    let their_kinds: BTreeSet<&str> =
        theirs["safety"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
    let exact = &theirs["exact"];
    if exact.is_null() {
        // After a run-time error SPIN stops, or goes on from a state that is not defined. Its first error is real.
        let stops = |kind: &&str| !["assertion", "invalid_end_state", "xr_xs"].contains(kind);
        return match our_kinds.iter().any(stops) {
            true => Comparison::Same,
            false => Comparison::Different(format!("kinds: {our_kinds:?} here, {their_kinds:?} in SPIN")),
        };
    }
    if exact["order_independent"] == false {
        return Comparison::Skipped("SPIN's counts depend on its search order");
    }
    if exact["states"] != ours.states || exact["transitions"] != ours.transitions + 1 {
        return Comparison::Different(format!(
            "counts: {} and {} here, {exact} in SPIN",
            ours.states,
            ours.transitions + 1
        ));
    }
    if our_kinds != their_kinds {
        return Comparison::Different(format!("kinds: {our_kinds:?} here, {their_kinds:?} in SPIN"));
    }
    Comparison::Same
}
