//! Random models, on which two implementations must agree. A model on which they do not is shrunk and printed.
//!
//! `RANDOM_SEEDS=1000..5000` chooses other models than the usual ones.

mod back_ends;
mod generate;
mod liveness;
mod looping;
mod memo;
mod reduction;
mod slow;
mod spin;
mod text;
mod waiting;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use racewalk_model::ir::Model;
use racewalk_promela::Translation;
use racewalk_report::{Check, Control, Input, Job, Limits, Options, Outcome, Property, Severity};

enum Comparison {
    Same,
    /// The two cannot be compared on this model, for this reason.
    Skipped(&'static str),
    /// Starts with the kind of difference, up to a colon.
    Different(String),
}

/// The model, or the code of its first error.
fn translate(source: &str) -> Result<Box<Model>, String> {
    match racewalk_promela::translate(&Input::single("random.pml", source)) {
        Translation::Accepted(model, _) => Ok(model),
        Translation::Rejected(mut diagnostics) => {
            Err(diagnostics.remove(diagnostics.iter().position(|d| d.severity == Severity::Error).unwrap()).code)
        }
        Translation::NeedFiles(_) => unreachable!("random models include nothing"),
    }
}

/// The safety check of an accepted model, unreduced and past its errors.
fn check(source: &str) -> Result<Check, String> {
    check_with(source, |_| {})
}

fn check_with(source: &str, adjust: impl FnOnce(&mut Job)) -> Result<Check, String> {
    let options =
        Options { properties: vec![Property::Safety], no_reduce: true, keep_going: true, ..Options::default() };
    let limits = Limits { threads: Some(1), max_states: Some(50_000), ..Limits::default() };
    let mut job = Job { input: Input::single("random.pml", source), options, limits };
    adjust(&mut job);
    match racewalk_check::run(&job, &Control::default(), &|_| {}) {
        Outcome::Done(mut report) => Ok(report.checks.remove(0)),
        other => Err(format!("outcome: {other:?}")),
    }
}

/// Compares on each seed's model, and gives how many were the same.
fn run(usual_seeds: Range<u64>, generate: fn(u64) -> text::Text, compare: impl Fn(&str) -> Comparison) -> usize {
    let seeds = std::env::var("RANDOM_SEEDS").map_or(usual_seeds, |range| {
        let (start, end) = range.split_once("..").expect("RANDOM_SEEDS is a range");
        start.parse().unwrap()..end.parse().unwrap()
    });
    let mut tally: BTreeMap<&str, usize> = BTreeMap::new();
    for seed in seeds {
        let model = generate(seed);
        let outcome = match compare(&model.to_string()) {
            Comparison::Same => "same",
            Comparison::Skipped(reason) => reason,
            Comparison::Different(difference) => {
                println!("seed {seed}: {difference}");
                let kind = difference.split(':').next().unwrap();
                let persists =
                    |source: &str| matches!(compare(source), Comparison::Different(other) if other.starts_with(kind));
                let shrinks = std::env::var_os("RANDOM_UNSHRUNK").is_none();
                println!("{}", if shrinks { model.shrink(persists) } else { model });
                "different"
            }
        };
        *tally.entry(outcome).or_default() += 1;
    }
    println!("{tally:#?}");
    assert_eq!(tally.get("different"), None);
    tally.get("same").copied().unwrap_or(0)
}

#[test]
fn compiled_code_agrees_with_the_interpreter() {
    assert!(run(0..400, generate::model, back_ends::compare) >= 300, "too few of the models are valid");
}

#[test]
fn a_memo_changes_no_result() {
    assert!(run(0..400, generate::model, memo::compare) >= 250, "too few of the models are valid");
}

#[test]
fn reduction_keeps_every_error() {
    assert!(run(0..500, generate::model, reduction::compare) >= 100, "too few of the models are reduced by half");
}

#[test]
fn stubborn_sets_keep_every_error() {
    assert!(run(0..500, waiting::model, reduction::compare) >= 50, "too few of the models are reduced by half");
}

#[test]
fn properties_of_runs_agree_with_a_slow_checker() {
    assert!(run(0..250, looping::model_with_formula, liveness::compare) >= 10, "fairness decides too few of the pairs");
}

#[test]
#[ignore = "needs SPIN, and the path of spin_oracle.py in SPIN_ORACLE"]
fn racewalk_agrees_with_spin() {
    let oracle = std::env::var_os("SPIN_ORACLE").expect("SPIN_ORACLE is the path of spin_oracle.py");
    assert!(run(0..1300, generate::model, |source| spin::compare(Path::new(&oracle), source)) > 0);
}
