//! What a check prints.

use std::process::Stdio;

use serde_json::json;

use crate::models::{RACE, SOUND};
use crate::run::{Folder, Ran};

const LONG_RUN: &str = "int i;\nactive proctype p() { do :: i < 5000 -> i++ :: else -> break od; assert(false) }\n";

#[test]
fn a_sound_model_is_verified() {
    let folder = Folder::with_model(SOUND);
    let report = folder.check("--json --no-reduce --safety m.pml").json(0);
    let check = &report["checks"][0];
    let found = json!([check["name"], check["verdict"], check["states"], check["transitions"], check["errors"]]);
    assert_eq!(found, json!(["safety", "verified", 3, 2, []]));
    folder.check("--no-reduce m.pml").says(0, &["verified: m.pml", "assertions", "3 states, 2 transitions"]);
}

#[test]
fn a_race_comes_with_its_trace() {
    let folder = Folder::with_model(RACE);
    let report = folder.check("--json m.pml").json(1);
    let error = &report["checks"][0]["errors"][0];
    assert_eq!(
        json!([error["kind"], error["file"], error["line"], error["steps"]]),
        json!(["assertion", "m.pml", 7, 7])
    );
    assert_eq!(error["trace"].as_array().unwrap().len(), 7);
    assert_eq!(error["trace"][0]["actions"][0]["statement"], "seen = total");

    let ran = folder.check("m.pml");
    ran.says(1, &["m.pml:7:3", "has 7 steps", "total = seen + 1", "total = 1 (was 0)"]);
    ran.says(1, &["global: total = 1, done = 2", "violated: m.pml"]);
    assert_eq!(ran.stderr, "", "there is no progress line without a terminal");
}

#[test]
fn a_deadlock_says_who_is_stuck() {
    let model = "bool a, b;\nactive proctype left() { a; b = 1 }\nactive proctype right() { b; a = 1 }\n";
    let stuck = ["initial state", "left 0 is stuck at line 2: a", "right 1 is stuck at line 3: b"];
    let ran = Folder::with_model(model).check("m.pml");
    ran.says(1, &stuck);
    assert!(!ran.stdout.contains("No run reaches"), "{}", ran.stdout);
}

#[test]
fn keep_going_finds_each_error() {
    let folder = Folder::with_model("active proctype p() {\n  assert(false);\n  assert(1 > 2)\n}\n");
    folder.check("m.pml").says(1, &["found 1 error\n"]);
    folder.check("m.pml --keep-going").says(1, &["found 2 errors", "m.pml:2:3", "m.pml:3:3"]);
}

#[test]
fn an_assertion_that_never_runs_is_pointed_out() {
    let model = "byte x;\nactive proctype p() {\n  if\n  :: x > 0 ->\n     assert(x == 9)\n  :: else\n  fi\n}\n";
    Folder::with_model(model).check("m.pml").says(0, &["prove nothing:\n  line 5, in p: assert(x == 9)"]);
}

#[test]
fn a_mistake_is_shown_with_a_caret() {
    let folder = Folder::with_model("active proctype p() {\n\t/* 在庫 */ missing++\n}\n");
    folder.check("m.pml").says(2, &["2 |     /* 在庫 */ missing++\n  |                ^^^^^^^", "rejected: m.pml"]);
    let report = folder.check("--json m.pml").json(2);
    let diagnostic = &report["diagnostics"][0];
    assert_eq!(json!([diagnostic["file"], diagnostic["line"], diagnostic["column"]]), json!(["m.pml", 2, 11]));
}

#[test]
fn other_languages_are_refused_by_name() {
    let folder = Folder::with(&[("m.als", ""), ("m.rs", ""), ("m.c", "")]);
    for (file, language) in [("m.als", "`alloy`"), ("m.rs", "`rust`"), ("m.c", "`c`")] {
        folder.check(file).says(2, &[language, "not supported yet"]);
    }
}

#[test]
fn a_model_cannot_drive_the_terminal() {
    let folder = Folder::with_model("init { printf(\"hi\x1b[2J\u{9b}%c\\n\", 27); assert(false) /* \x1b[0m */ }\n");
    for (arguments, printed) in [("m.pml", "prints \"hi"), ("--json m.pml", "\"output\":\"hi\\u001b[2J\\u009b")] {
        let ran = folder.check(arguments);
        ran.says(1, &[printed]);
        assert!(!ran.stdout.contains(['\x1b', '\u{9b}']), "{ran:?}");
    }
}

#[test]
fn a_closed_pipe_leaves_the_exit_status_alone() {
    let folder = Folder::with_model(LONG_RUN);
    for arguments in ["check --full m.pml", "check --json m.pml"] {
        let mut child = folder.racewalk(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        let ran = Ran::from(child.wait_with_output().unwrap());
        assert_eq!((ran.status, ran.stderr.as_str()), (Some(1), ""));
    }
}
