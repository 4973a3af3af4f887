//! `simulate` and `replay`.

use std::io::Write;
use std::process::Stdio;

use crate::models::{RACE, SOUND};
use crate::run::{Folder, Ran};

fn run(folder: &Folder, arguments: &str) -> Ran {
    Ran::of(&mut folder.racewalk(arguments))
}

fn trace(ran: &Ran) -> serde_json::Value {
    ran.json(1)["checks"][0]["errors"][0]["trace"].clone()
}

#[test]
fn a_seed_decides_the_run() {
    let folder = Folder::with_model(RACE);
    let runs: Vec<Ran> = (0..12).map(|seed| run(&folder, &format!("simulate m.pml --seed {seed}"))).collect();
    assert_eq!(runs[3].stdout, run(&folder, "simulate m.pml --seed 3").stdout);
    runs.iter()
        .find(|ran| ran.status == Some(1))
        .unwrap()
        .says(1, &["assert(done < 2 || total == 2) fails", "A lost update"]);
    runs.iter().find(|ran| ran.status == Some(0)).unwrap().says(0, &["has come to a valid end", "proves nothing"]);
    run(&folder, "simulate m.pml --steps 2").says(0, &["has 2 steps", "can go on", "makes this run again"]);
}

#[test]
fn a_simulation_is_never_verified() {
    let ran = run(&Folder::with_model(SOUND), "simulate --json m.pml");
    ran.says(0, &[r#""verdict":"incomplete","reason":"one_run""#, r#""kind":"ended""#]);
}

#[test]
fn steps_can_be_chosen_and_taken_back() {
    let folder =
        Folder::with_model("byte x; active proctype a() { x = 1 } active proctype b() { x = 2; assert(x == 2) }");
    let mut command = folder.racewalk("simulate -i m.pml --save-trace t");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"b\n2\nb\nnonsense\n9\n1\n2\n1\n").unwrap();
    let texts =
        ["1) b 1, line 1: x = 2 [x = 2 (was 0)]", "Step 1: a 0", "Step 1: b 1", "Step 3: b 1", "This run has 3 steps"];
    Ran::from(child.wait_with_output().unwrap()).says(1, &texts);
    run(&folder, "replay m.pml t").says(1, &["assert(x == 2) fails"]);
}

#[test]
fn a_saved_trace_replays_as_it_was() {
    let models = [
        RACE,
        "chan c = [0] of { bit }; active [2] proctype p() { if :: c!0 :: c?_ fi; c!1 }",
        "byte a[2], i; init { do :: i++ :: atomic { if :: skip :: i = i * 2 fi; a[i] = 1 } od }",
        "int i; init { skip; atomic { do :: i++ od } }",
    ];
    for model in models {
        let folder = Folder::with_model(model);
        let found = folder.check("--json --save-trace t m.pml");
        let replayed = run(&folder, "replay --json m.pml t");
        let choices =
            |ran: &Ran| trace(ran).as_array().unwrap().iter().map(|step| step["choice"].clone()).collect::<Vec<_>>();
        assert_eq!(choices(&replayed), choices(&found));
        assert!(model.contains("int i") || trace(&replayed) == trace(&found));
    }
}

#[test]
fn a_broken_property_replays_with_its_cycle() {
    let folder = Folder::with_model("bit x; active proctype p() { x = 1; back: goto on; on: x = 0; x = 1; goto back }");
    folder.check("--save-trace t --leads-to p@back x==2 m.pml").says(1, &[]);
    run(&folder, "replay m.pml t").says(1, &["does not always lead to", "the cycle starts"]);
}

#[test]
fn a_trace_of_something_else_is_refused_with_the_reason() {
    let model = "byte x; init { x = N; assert(x == 0) }";
    let reworded = format!("/* new */\r\n{}", model.replace("; ", ";\r\n"));
    let files = [
        ("m.pml", model),
        ("reworded.pml", &reworded),
        ("other.pml", &model.replace("== 0", "< 1")),
        ("spins", "-4:-4:-4\n1:0:0\n"),
    ];
    let folder = Folder::with(&files);
    folder.check("-DN=2 --save-trace t m.pml").says(1, &[]);
    run(&folder, "replay -DN=2 reworded.pml t").says(1, &["assert(x == 0) fails"]);
    run(&folder, "replay -DN=3 m.pml t").says(2, &["made with -DN=2, but is replayed with -DN=3"]);
    run(&folder, "replay -DN=2 other.pml t").says(2, &["another model"]);
    run(&folder, "replay -DN=2 m.pml spins").says(2, &["SPIN wrote"]);
    run(&folder, "replay -DN=2 m.pml m.pml").says(2, &["not a trace"]);

    let saved = std::fs::read_to_string(folder.0.path().join("t")).unwrap();
    let changes = [
        (format!("\u{feff}{}", saved.replace(",\"", ",\r\n\"")), 1, "fails"),
        (saved.replace("[[0,0]", "[[0,1]"), 2, "step 1 of the trace cannot be taken"),
        (saved.replace("\"version\":1", "\"version\":2"), 2, "version 2"),
        (saved.replace("\"cycle_start\":null", "\"cycle_start\":99"), 2, "damaged"),
        (saved[..saved.len() - 9].to_owned(), 2, "damaged"),
    ];
    for (text, status, said) in changes {
        std::fs::write(folder.0.path().join("changed"), text).unwrap();
        run(&folder, "replay -DN=2 m.pml changed").says(status, &[said]);
    }
}

#[test]
fn an_output_replaces_only_a_file_of_its_kind() {
    let folder = Folder::with(&[("m.pml", RACE), ("sizes.h", SOUND)]);
    for _ in 0..2 {
        run(&folder, "check m.pml --save-trace t --chart c").says(1, &[]);
        run(&folder, "draw m.pml -o d.dot").says(0, &[]);
    }
    for arguments in [
        "check m.pml --save-trace ./m.pml",
        "simulate --chart sizes.h m.pml",
        "draw m.pml -o m.pml",
        "replay m.pml t --chart t",
    ] {
        run(&folder, arguments).says(2, &["would overwrite a file"]);
    }
    run(&folder, "check m.pml --save-trace new --chart ./new").says(2, &["a file each"]);
    run(&folder, "check m.pml --chart missing/c.svg").says(4, &["violated", "cannot write `missing/c.svg`"]);
}
