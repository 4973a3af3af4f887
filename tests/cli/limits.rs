//! Searches that are cut short.

use crate::models::{ENDLESS, SOUND};
use crate::run::Folder;

#[test]
fn reaching_a_limit_is_incomplete() {
    let folder = Folder::with_model(ENDLESS);
    let limits = [
        ("--max-states 1000", "states"),
        ("--memory 16M", "memory"),
        ("--timeout 200ms", "time"),
        ("--depth 5", "depth"),
    ];
    for (limit, reason) in limits {
        let report = folder.check(&format!("--json m.pml {limit}")).json(3);
        assert_eq!([&report["reason"], &report["checks"][0]["reason"]], [reason; 2]);
        // A slow machine may use up its time before the first state.
        assert!(reason == "time" || report["checks"][0]["states"].as_u64().unwrap() > 0, "{report}");
    }
    folder.check("m.pml --max-states 1000").says(3, &["incomplete: m.pml", "not proved", "--max-states"]);
}

#[test]
fn a_hunt_without_an_error_is_incomplete_and_tells_its_coverage() {
    let folder = Folder::with_model(SOUND);
    let report = folder.check("--json --hunt --seed 7 m.pml").json(3);
    let (check, coverage) = (&report["checks"][0], &report["checks"][0]["coverage"]);
    assert_eq!((&report["reason"], &coverage["estimated_states"]), (&"lossy".into(), &check["states"]));
    assert_eq!(coverage["at_most"], 1.0);
    folder.check("--hunt m.pml").says(3, &["not proved", "coverage: at most about 100%"]);
}

#[test]
fn a_later_option_overrides_an_earlier_one() {
    let folder = Folder::with_model(SOUND);
    folder.check("--json --threads 1 m.pml --threads 0").json(2);
    folder.check("--json --threads 0 --json m.pml --threads 1").json(0);
}

#[test]
fn scaling_has_a_row_for_each_doubling_of_threads() {
    let ran = Folder::with(&[]).run("scaling --threads 3 --max-states 20000 --runs 1");
    ran.says(0, &["20,000 states", "speed-up", "1.00x"]);
    let threads: Vec<&str> = ran.stdout.lines().skip(2).filter_map(|row| row.split_whitespace().next()).collect();
    assert_eq!(threads, ["1", "2", "3"]);
}
