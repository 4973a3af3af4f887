//! racewalk against SPIN, through the oracle script of the conformance suites.
//!
//! A difference passes only if `docs/promela.md` lists it. For that the model must hold the construct in question, and
//! the two must agree once it is written in another way.
//!
//! `SPIN_CACHE=folder` keeps the oracle's answers, so that a second run need not wait for them.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::process::Command;

use racewalk_report::{Check, ErrorKind};
use serde_json::Value;

use crate::{Comparison, check, translate};

/// What SPIN says of a model that only racewalk accepts, and the name under which that is counted.
const REFUSALS: [(&str, &str); 8] = [
    ("priorities cannot be combined with rendezvous", "SPIN refuses: priorities with rendezvous"),
    ("ref to array element invalid", "SPIN refuses: xr or xs on an array's element"),
    ("x[rs] claims from", "SPIN refuses: xr or xs in two process types"),
    ("combined with i/o and xr/xs", "SPIN refuses: else beside a channel operation, with xr or xs"),
    ("jump into d_step", "SPIN refuses: a jump to just before a d_step"),
    ("remote reference in d_step", "SPIN refuses: a remote reference in a d_step"),
    ("inside d_step", "SPIN refuses: a remote reference in a d_step"),
    // This one is only a warning, but the oracle keeps no more than three messages.
    ("dubious use of 'else'", "SPIN refuses: its reason is lost among warnings"),
];

/// Rewrites a model so that it keeps clear of one of SPIN's faults.
type Detour = fn(&str) -> String;

const DETOURS: [(&str, Detour); 6] = [
    ("documented: an else opens an escape", |source| with_skips(source, escapes_opened_by_else)),
    ("documented: a rendezvous is one option of an escape", |source| with_skips(source, escapes_that_may_send)),
    ("documented: nested escapes", |source| with_skips(source, nested_escapes)),
    ("documented: a d_step opens with no guard", |source| with_skips(source, unguarded_d_step_openings)),
    ("documented: a choice opens an option in a d_step", |source| with_skips(source, nested_choices_in_d_steps)),
    ("documented: a receive stores what it evals", |source| source.replace("l, eval(l)", "_, eval(l)")),
];

pub fn compare(oracle: &Path, source: &str) -> Comparison {
    let comparison = compare_as_written(oracle, source);
    if !matches!(comparison, Comparison::Different(_)) {
        return comparison;
    }
    let explains = |detours: &[(&str, Detour)]| {
        let rewritten = detours.iter().fold(source.to_owned(), |source, &(_, detour)| detour(&source));
        rewritten != source && matches!(compare_as_written(oracle, &rewritten), Comparison::Same)
    };
    match DETOURS.into_iter().find(|&detour| explains(&[detour])) {
        Some((name, _)) => Comparison::Skipped(name),
        None if explains(&DETOURS) => Comparison::Skipped("documented: several at once"),
        None => comparison,
    }
}

fn compare_as_written(oracle: &Path, source: &str) -> Comparison {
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

/// The oracle's answer, from the cache if it is there.
fn ask(oracle: &Path, source: &str) -> Value {
    let Some(cache) = std::env::var_os("SPIN_CACHE") else { return run_oracle(oracle, source) };
    let mut hasher = DefaultHasher::new();
    source.hash(&mut hasher);
    let entry = Path::new(&cache).join(format!("{:016x}.json", hasher.finish()));
    if let Some(answer) = std::fs::read(&entry).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
        return answer;
    }
    let answer = run_oracle(oracle, source);
    std::fs::create_dir_all(cache).unwrap();
    std::fs::write(entry, answer.to_string()).unwrap();
    answer
}

fn run_oracle(oracle: &Path, source: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("random.pml");
    std::fs::write(&model, source).unwrap();
    let output = Command::new(oracle).args(["--seconds", "5"]).arg(model).output().expect("the oracle runs");
    serde_json::from_slice(&output.stdout).expect("the oracle answers in JSON")
}

fn judge(ours: &Check, theirs: &Value) -> Comparison {
    if let Some(message) = theirs["reject_message"].as_str() {
        return match REFUSALS.iter().find(|(words, _)| message.contains(words)) {
            Some((_, name)) => Comparison::Skipped(name),
            None => Comparison::Different(format!("only racewalk accepts it: {message}")),
        };
    }
    if theirs["safety"] == "incomplete" && theirs["limit"] == "pan_failed" {
        return Comparison::Skipped("pan gives no result, as for a loop of skip or two elses in a state");
    }
    let our_kinds: BTreeSet<&str> = ours.errors.iter().map(|error| error.kind.name()).collect();
    let their_kinds = kinds(theirs);
    let other_kinds = Comparison::Different(format!("kinds: {our_kinds:?} here, {their_kinds:?} in SPIN"));
    let exact = &theirs["exact"];
    if exact.is_null() {
        // After a run-time error SPIN stops, or goes on from a state that is not defined. Only its first is real.
        let stops = |kind: &&str| !["assertion", "invalid_end_state", "xr_xs"].contains(kind);
        return if our_kinds.intersection(&their_kinds).any(stops) { Comparison::Same } else { other_kinds };
    }
    // Counts that depend on SPIN's search order come of a fault in SPIN, so they are not excused.
    if exact["states"] != ours.states || exact["transitions"] != ours.transitions + 1 {
        return Comparison::Different(format!(
            "counts: {} and {} here, {exact} in SPIN",
            ours.states,
            ours.transitions + 1
        ));
    }
    let uses = |feature: &str| theirs["features"].as_array().is_some_and(|features| features.contains(&feature.into()));
    let cannot_reduce = uses("_last") || uses("else") && theirs["default_states"] == exact["states"];
    match Vec::from_iter(our_kinds.symmetric_difference(&their_kinds).copied())[..] {
        [] => Comparison::Same,
        ["xr_xs"] if their_kinds.contains("xr_xs") => Comparison::Skipped("documented: SPIN's xr and xs forbid more"),
        ["xr_xs"] if cannot_reduce => Comparison::Skipped("documented: SPIN checks xr and xs only if it can reduce"),
        _ => other_kinds,
    }
}

/// The errors that SPIN met, by racewalk's names.
fn kinds(theirs: &Value) -> BTreeSet<&str> {
    let messages = theirs["safety_messages"].as_object().into_iter().flatten();
    messages
        .map(|(kind, message)| match message.as_str() {
            Some("rv-attempt in d_step") => ErrorKind::RendezvousInDStep.name(),
            _ => kind,
        })
        .collect()
}

/// Puts a `skip` before each of the words that `find` picks.
fn with_skips(source: &str, find: fn(&[&str]) -> Vec<usize>) -> String {
    let pieces: Vec<&str> = source.split_inclusive([' ', '\n']).collect();
    let places = find(&pieces.iter().map(|piece| piece.trim_end()).collect::<Vec<_>>());
    let skip = |at| if places.contains(&at) { "skip; " } else { "" };
    pieces.iter().enumerate().flat_map(|(at, piece)| [skip(at), piece]).collect()
}

fn positions<'a>(words: &'a [&str], wanted: &'a str) -> impl Iterator<Item = usize> {
    (0..words.len()).filter(move |&at| words[at] == wanted)
}

/// The words directly inside the braces, `if` or `do` at `open`, with the one that closes it.
fn inside(words: &[&str], open: usize) -> Vec<usize> {
    let (mut depth, mut found) = (0, Vec::new());
    for (at, word) in words.iter().enumerate().skip(open + 1) {
        found.extend((depth == 0).then_some(at));
        match word.trim_end_matches(';') {
            "{" | "if" | "do" => depth += 1,
            "}" | "fi" | "od" if depth == 0 => break,
            "}" | "fi" | "od" => depth -= 1,
            _ => {}
        }
    }
    found
}

fn closing(words: &[&str], open: usize) -> usize {
    inside(words, open).pop().expect("the model is valid")
}

fn is_choice(word: &str) -> bool {
    matches!(word, "if" | "do")
}

/// The first word of each option of the choice at `open`.
fn options(words: &[&str], open: usize) -> Vec<usize> {
    inside(words, open).into_iter().filter(|&at| words[at] == "::").map(|at| at + 1).collect()
}

/// The simple statements with which the statement at `at` can begin.
fn guards(words: &[&str], at: usize) -> Vec<usize> {
    match words[at] {
        "{" | "atomic" => guards(words, at + 1),
        "if" | "do" => options(words, at).into_iter().flat_map(|option| guards(words, option)).collect(),
        _ => vec![at],
    }
}

/// The first word of each escape whose guards are `wanted`.
fn escapes(words: &[&str], wanted: impl Fn(Vec<usize>) -> bool) -> Vec<usize> {
    positions(words, "unless").map(|at| at + 2).filter(|&at| wanted(guards(words, at))).collect()
}

fn escapes_opened_by_else(words: &[&str]) -> Vec<usize> {
    escapes(words, |guards| guards.into_iter().any(|at| words[at] == "else"))
}

fn escapes_that_may_send(words: &[&str]) -> Vec<usize> {
    let sends = |at: usize| {
        let statement: String = words[at..].iter().take(3).copied().collect();
        ["r!", "v[1]!", "v[l&1]!", "c!", "own!"].iter().any(|start| statement.starts_with(start))
    };
    escapes(words, |guards| guards.len() > 1 && guards.into_iter().any(sends))
}

/// Each `unless` inside another. The generator puts braces around every one.
fn nested_escapes(words: &[&str]) -> Vec<usize> {
    let spans: Vec<_> = positions(words, "{")
        .filter(|&open| inside(words, open).into_iter().any(|at| words[at] == "unless"))
        .map(|open| open + 1..closing(words, open))
        .collect();
    let is_nested = |&start: &usize| spans.iter().any(|outer| outer.start < start && start < outer.end);
    spans.iter().map(|span| span.start).filter(is_nested).collect()
}

fn unguarded_d_step_openings(words: &[&str]) -> Vec<usize> {
    let starts = |at: usize, prefixes: &[&str]| prefixes.iter().any(|prefix| words[at].starts_with(prefix));
    let is_call = |&at: &usize| starts(at, &["assert(", "printf("]);
    let is_assignment = |at: usize| {
        let mut statement = words[at..].iter().take_while(|word| !word.ends_with(';') && **word != "::");
        starts(at, &["bump("]) || (words[at] != "else" && statement.any(|&word| word == "="))
    };
    let openings = positions(words, "d_step").map(|at| at + 2);
    openings
        .flat_map(|at| match is_choice(words[at]) {
            true => options(words, at).into_iter().filter(|&at| is_call(&at) || is_assignment(at)).collect(),
            false => Vec::from_iter(Some(at).filter(is_call)),
        })
        .collect()
}

fn nested_choices_in_d_steps(words: &[&str]) -> Vec<usize> {
    let bodies = positions(words, "d_step").flat_map(|at| at + 2..closing(words, at + 1));
    bodies.filter(|&at| words[at - 1] == "::" && is_choice(words[at])).collect()
}
