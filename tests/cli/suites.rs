//! Checks over the conformance suites, which are other people's models and are kept beside the repository.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::batch::lines;
use crate::run::{Folder, Ran};
use crate::shell::{Shell, exchanges};

fn suites() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/conformance")
}

/// Each Promela case's model, options and line.
fn cases(names: &[&str]) -> Vec<(PathBuf, Vec<String>, Value)> {
    let of_suite = |name: &&str| {
        let text = std::fs::read_to_string(suites().join(name).join("cases.jsonl")).unwrap();
        let case = |case: Value| {
            (
                suites().join(name).join(case["path"].as_str().unwrap()),
                serde_json::from_value(case["args"].clone()).unwrap(),
                case,
            )
        };
        text.lines().map(|line| case(serde_json::from_str(line).unwrap())).collect::<Vec<(PathBuf, _, _)>>()
    };
    let is_promela = |model: &Path| !model.extension().is_some_and(|end| end == "als" || end == "rs");
    names.iter().flat_map(of_suite).filter(|(model, ..)| is_promela(model)).collect()
}

/// The figures that depend on how a search goes about its work.
fn without_figures(line: &str) -> String {
    match line.split_once(", errors: ") {
        Some((start, errors)) => format!("{}, errors: {errors}", start.replace(|c: char| c.is_ascii_digit(), "")),
        None => line.to_owned(),
    }
}

#[test]
#[ignore = "needs the conformance suites"]
fn a_lesson_written_for_spin_runs_as_it_stands() {
    let transcript = std::fs::read_to_string(suites().join("lessons/spin-transcript.txt")).unwrap();
    let (shell, mut filtered) = (Shell::new(Folder::with(&[])), 0);
    for (command, spins) in exchanges(&transcript) {
        let ran = shell.run(command);
        assert_eq!((ran.status, ran.stdout.is_empty()), (Some(0), spins.is_empty()), "{command}\n{ran:#?}");
        if command.contains("| grep") {
            let [ours, spins] = [ran.stdout.lines().collect(), spins]
                .map(|lines| lines.into_iter().map(without_figures).collect::<Vec<_>>());
            assert_eq!(ours, spins, "{command}");
            filtered += 1;
        }
    }
    assert!(filtered > 0);
}

#[test]
#[ignore = "needs the conformance suites"]
fn every_counterexample_replays_in_both_styles_and_is_drawn() {
    let (folder, mut replayed) = (Folder::with(&[]), 0);
    for (model, options, case) in cases(&["semantics", "corpus"]) {
        let is_disputed =
            include_str!("../../.ci/disputed.tsv").contains(&format!("{}\t", case["path"].as_str().unwrap()));
        if case["expect"]["verdict"] != serde_json::json!(["violated"])
            || (is_disputed && options.contains(&"--fair".to_owned()))
        {
            continue;
        }
        let defines = || options.iter().filter(|option| option.starts_with("-D"));
        let found = Ran::of(folder.racewalk("check --json --save-trace t").args(&options).arg(&model)).json(1);
        let again = Ran::of(folder.racewalk("replay --json").args(defines()).arg(&model).arg("t")).json(1);
        let [error, error_again] = [&found, &again].map(|report| &report["checks"][0]["errors"][0]);
        for field in ["kind", "steps", "values"] {
            assert_eq!(error[field], error_again[field], "{case}");
        }
        Ran::of(folder.racewalk("replay --chart c.svg").args(defines()).arg(&model).arg("t")).says(1, &["error: "]);
        roxmltree::Document::parse(&std::fs::read_to_string(folder.0.path().join("c.svg")).unwrap()).unwrap();
        let ending = format!("spin: trail ends after {} steps", error["steps"]);
        Ran::of(folder.racewalk("spin -p -g -l -s -r -k t").args(defines()).arg(&model)).says(0, &[&ending]);
        replayed += 1;
    }
    println!("{replayed} counterexamples");
    assert!(replayed > 0);
}

#[test]
#[ignore = "needs the conformance suites"]
fn reduction_keeps_every_error() {
    let is_exact =
        |case: &Value| case["expect"].get("states").is_some() && case["tags"] != serde_json::json!(["large"]);
    let models = cases(&["lessons", "semantics", "corpus", "beem"]).into_iter().filter(|(_, options, case)| {
        case["expect"]["verdict"] != serde_json::json!(["rejected"])
            && (is_exact(case) || options.contains(&"--safety".to_owned()))
    });
    let models: BTreeSet<(PathBuf, Vec<String>)> = models
        .map(|(model, options, _)| (model, options.into_iter().filter(|option| option.starts_with("-D")).collect()))
        .collect();
    let (folder, mut compared) = (Folder::with(&[]), 0);
    for (model, defines) in &models {
        let errors = |mode: &str| {
            let ran = Ran::of(
                folder
                    .racewalk(&format!("check --json --safety --keep-going --max-states 3000000 --memory 1G {mode}"))
                    .args(defines)
                    .arg(model),
            );
            let check = serde_json::from_str::<Value>(&ran.stdout).unwrap()["checks"].get(0)?.clone();
            let identity = |error: &Value| {
                format!(
                    "{} {}",
                    error["kind"],
                    if error["kind"] == "invalid_end_state" { &Value::Null } else { &error["line"] }
                )
            };
            Some(check["errors"].as_array()?.iter().map(identity).collect::<BTreeSet<_>>())
                .filter(|_| check["reason"].is_null())
        };
        if let Some(all) = errors("--no-reduce") {
            assert_eq!(errors(""), Some(all), "{}", model.display());
            compared += 1;
        }
    }
    println!("{compared} of {} models", models.len());
    assert!(compared > 0);
}

#[test]
#[ignore = "needs the conformance suites"]
fn a_batch_gives_the_verdicts_of_single_checks() {
    // Some of the models have no end, and only a limit on states stops both sides at the same point.
    let (folder, limit) = (Folder::with(&[]), "--max-states 2000000");
    Ran::of(folder.racewalk(&format!("batch --jsonl r.jsonl {limit}")).arg(suites().join("corpus"))).says(1, &[]);
    let rows = lines(&folder, "r.jsonl");
    for row in &rows {
        let alone = Ran::of(folder.racewalk(&format!("check --json {limit}")).arg(row["model"].as_str().unwrap()));
        let alone: Value = serde_json::from_str(&alone.stdout).unwrap();
        assert_eq!(row["verdict"], alone["verdict"], "{row}");
        let failing = |checks: &Value, name: &str, fails: fn(&Value) -> bool| -> BTreeSet<String> {
            checks
                .as_array()
                .into_iter()
                .flatten()
                .filter(|check| fails(check))
                .map(|check| check[name].to_string())
                .collect()
        };
        let in_batch = failing(&row["findings"], "check", |finding| finding["check"] != "");
        assert_eq!(in_batch, failing(&alone["checks"], "name", |check| check["verdict"] != "verified"), "{row}");
    }
    println!("{} models", rows.len());
    assert!(!rows.is_empty());
}
