//! The worked assignment, from setting it to exporting the marks.

use std::path::Path;

use serde_json::Value;

use crate::daemon::Daemon;
use crate::run::{Folder, Ran};

const RACY: &str = include_str!("../../examples/mutex/no_assertion.pml");

/// A folder with the example and these files in it, and a server on which the example is set.
fn course(files: &[(&str, &str)]) -> (Folder, Daemon) {
    let folder = Folder::with(files);
    Ran::of(folder.command("cp").arg("-R").arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/mutex")).arg("."))
        .says(0, &[]);
    let daemon = Daemon::start(&folder);
    daemon.run(&folder, "admin assign mutex mutex/assignment.toml").says(0, &["5 of 5 as expected", "-DN=3"]);
    (folder, daemon)
}

/// Adds a student, and gives what runs their commands.
fn student<'a>(folder: &'a Folder, daemon: &'a Daemon, name: &str) -> impl Fn(&str) -> Ran + use<'a> {
    let token = daemon.output(folder, &format!("admin add {name}"));
    move |arguments| daemon.run(folder, &format!("{arguments} --token {token}"))
}

#[test]
fn the_right_answer_passes_and_each_wrong_one_fails_with_its_reason() {
    let (folder, daemon) = course(&[]);
    let answers = [
        ("blocked", 1, "failed", "reachable user[0]@critical: fails, since no run gets there"),
        ("no_assertion", 1, "failed", "always INSIDE <= 1: `INSIDE <= 1` is not always true"),
        ("racy", 1, "failed", "safety: assert(inside == 1) fails"),
        ("redefines_n", 2, "failed", "`N` is set for this check, so the model may not remove it"),
        ("right", 0, "passed", ""),
    ];
    for (name, status, mark, reason) in answers {
        let ran = student(&folder, &daemon, name)(&format!("hand-in mutex mutex/{name}.pml"));
        ran.says(status, &["Handed in at 20", &format!("Attempt 1 at mutex: {mark}"), reason]);
    }
    daemon.output(&folder, "admin add zero");
    daemon.run(&folder, "admin export mutex out").says(0, &["5 of 6 students have handed in"]);

    let sheet = folder.read("out/marks.csv");
    let rows: Vec<&str> = sheet.lines().collect();
    assert!(rows[0].starts_with(
        "\u{feff}\"student\",\"mark\",\"attempts\",\"received\",\"reason\",\"file\",\"safety\",\"always "
    ));
    for (row, (name, _, mark, reason)) in rows[1..].iter().zip(answers) {
        let file = format!("files/{name}/{name}.pml");
        assert!(
            row.starts_with(&format!("\"{name}\",\"{mark}\",1,\"20"))
                && row.contains(&format!("\"{reason}\",\"{file}\"")),
            "{row}"
        );
        assert_eq!(folder.read(&format!("out/{file}")), folder.read(&format!("mutex/{name}.pml")));
    }
    assert!(rows[2].contains(".pml\",\"verified\",\"violated\",\"verified\""), "{sheet}");
    assert_eq!(rows[6..], [format!("\"zero\",\"missing\",0{}", ",\"\"".repeat(10))]);
    daemon.run(&folder, "admin export mutex out").says(2, &["cannot make the new folder"]);
}

#[test]
fn a_student_sees_the_trace_and_tries_again() {
    let main = "#if N == 3\n#include \"../mutex/right.pml\"\n#endif";
    let (folder, daemon) = course(&[("own/m.pml", main)]);
    let run = student(&folder, &daemon, "one;=1+1");
    run("assignments").says(0, &["mutex: within 100,000 states, on weakly fair runs", "always INSIDE <= 1"]);
    let report = run("hand-in mutex mutex/racy.pml --json").json(1);
    assert!(report["checks"][1]["errors"][0]["trace"].as_array().is_some_and(|steps| !steps.is_empty()));
    let receipt = run("hand-in mutex own/m.pml");
    receipt.says(0, &["Attempt 2 at mutex: passed"]);
    let time = receipt.stderr.split_once("Handed in at ").unwrap().1.split(',').next().unwrap();
    daemon.run(&folder, &format!("admin marks mutex --until {time}")).says(0, &["passed"]);
    run("hand-ins mutex").says(0, &["failed", "passed"]);
    let own: Value = serde_json::from_str(&run("hand-ins mutex --json").stdout).unwrap();
    assert_eq!(run(&format!("result --json {}", own["hand_ins"][0]["job"].as_str().unwrap())).json(1), report);

    run("admin marks mutex").says(4, &["only an admin"]);
    run("hand-in other own/m.pml").says(4, &["no assignment `other`"]);
    daemon.run(&folder, "admin marks mutex").says(0, &["passed"]);
    daemon.run(&folder, "admin marks mutex --until 2001-01-01T00:00:00Z").says(0, &["missing"]);
    daemon.output(&folder, "admin export mutex out");
    assert!(folder.read("out/marks.csv").contains("\n\"one;'=1+1\",\"passed\",2,"));
    folder.check("-DN=3 --json out/files/~1-one__1+1/own/m.pml").json(0);
    daemon.run(&folder, "admin unassign mutex").says(4, &["students have handed in"]);
    daemon.output(&folder, "admin unassign mutex --discard-hand-ins");
    assert_eq!(daemon.output(&folder, "assignments --json"), r#"{"assignments":[]}"#);
}

#[test]
fn a_student_cannot_change_the_terms() {
    let tricks = [
        (format!("{RACY}\n#undef INSIDE\n#define INSIDE 1"), 2, "`INSIDE` is set for this check"),
        (format!("{RACY}\n#define critical parked"), 2, "may not make that a macro"),
        (
            "bool locked; active [N] proctype user() { trying: end: atomic { !locked -> locked = true }; critical: end2: false; goto trying }".to_owned(),
            1,
            "INSIDE == 1 leads to INSIDE == 0",
        ),
        (RACY.replace("[N]", "[1]"), 2, "is never a `user`"),
        (
            format!("{RACY}\nltl safety {{ [] true }}\n/* racewalk: always true */"),
            1,
            "`INSIDE <= 1` is not always true",
        ),
        (
            include_str!("../../examples/mutex/right.pml")
                .replace("goto", "n++; n > 0 || n <= 0; goto")
                .replace("bool", "int n; bool"),
            3,
            "more states than the assignment allows",
        ),
    ];
    let (folder, daemon) = course(&[]);
    let run = student(&folder, &daemon, "s");
    for (model, status, reason) in tricks {
        std::fs::write(folder.0.path().join("m.pml"), model).unwrap();
        run("hand-in mutex m.pml").says(status, &["at mutex: failed", reason]);
    }
    for option in ["-DN=1", "--max-states 1", "--safety"] {
        run(&format!("hand-in mutex m.pml {option}")).says(2, &["unexpected argument"]);
    }
    run("admin assign mutex mutex/assignment.toml").says(4, &["only an admin"]);
}

#[test]
fn an_assignment_with_a_mistake_is_not_set() {
    let (folder, daemon) = course(&[]);
    let sample = "[[model]]\npath = 'mutex/right.pml'";
    for (manifest, status, told) in [
        ("[shared]\ntimeout = '1s'".to_owned(), 2, ["a.toml:2", "cannot have `timeout`"]),
        ("[shared]\nclaim = ['own']".to_owned(), 2, ["a.toml:2", "cannot have `claim`"]),
        ("[shared]\nsealed = false".to_owned(), 2, ["a.toml:2", "always sealed"]),
        (format!("{sample}\nalways = ['locked']"), 2, ["a.toml:3", "cannot have `always`"]),
        (format!("[shared]\nalways = ['insde < 2']\n{sample}"), 2, ["a.toml:2", "did you mean `inside`"]),
        (format!("[shared]\nalways = ['inside < 1']\n{sample}"), 1, ["0 of 1 as expected", "has not been set"]),
        ("[shared]\nalways = ['inside <= ']".to_owned(), 2, ["a.toml", "needs a [[model]]"]),
        (format!("[shared]\nfair = true\n{sample}"), 2, ["1 of 1 as expected", "needs a property"]),
    ] {
        std::fs::write(folder.0.path().join("a.toml"), manifest).unwrap();
        daemon.run(&folder, "admin assign other a.toml").says(status, &told);
    }
    assert!(!daemon.output(&folder, "assignments").contains("other"));
}
