//! How a trace is laid out.

use crate::models::RACE;
use crate::run::{Folder, Ran};

#[test]
fn each_process_has_a_lane() {
    let ran = Folder::with_model(RACE).check("m.pml");
    let column =
        |text: &str| ran.stdout.lines().find_map(|line| Some(line[..line.find(text)?].chars().count())).unwrap();
    assert_eq!(column("     1     4  │") + 14, column("adder 0"));
    assert_eq!(column("total = seen + 1"), column("adder 1"));
    ran.says(1, &["total = 1 (was 0)", "total = 1 (as before)", "seen = 0"]);
}

#[test]
fn a_trace_fits_any_width() {
    let wide = "chan c = [2] of { byte, byte }; byte a_rather_long_name_for_a_counter[3];
        active [9] proctype 働() { skip }";
    let wide = wide.replace(
        "働() { skip }",
        "worker_with_a_long_name() {
        printf(\"在庫が足りません。在庫が足りません。在庫が足りません。在庫が足りません。 %d\\n\", _pid);
        atomic { c!_pid, 1; c?_, _; a_rather_long_name_for_a_counter[1] = a_rather_long_name_for_a_counter[1] + 1 };
        assert(a_rather_long_name_for_a_counter[1] < 9) }",
    );
    for model in [RACE, &wide] {
        let folder = Folder::with_model(model);
        for columns in [40, 57, 80, 132, 400] {
            let ran = Ran::of(folder.racewalk("check m.pml").env("COLUMNS", columns.to_string()));
            let (_, rest) = ran.stdout.split_once("gets there").unwrap();
            let trace = rest.split("violated: ").next().unwrap();
            assert!(trace.lines().all(|line| console::measure_text_width(line) <= columns), "{columns}:\n{trace}");
            assert_eq!(trace.matches('庫').count(), if model == RACE { 0 } else { 2 * 4 * 9 }, "{trace}");
        }
    }
}

#[test]
fn colour_is_off_unless_wanted() {
    let folder = Folder::with_model(RACE);
    assert!(!folder.check("m.pml").stdout.contains('\x1b'));
    assert!(Ran::of(folder.racewalk("check m.pml").env("CLICOLOR_FORCE", "1")).stdout.contains('\x1b'));
}

#[test]
fn a_long_trace_is_folded_around_its_race() {
    let model = "byte total, done; int i;
        active proctype slow() { byte seen; do :: i < 300 -> i++ :: else -> break od; seen = total;
          do :: i < 450 -> i++ :: else -> break od; done == 1; do :: i < 600 -> i++ :: else -> break od;
          total = seen + 1; do :: i < 900 -> i++ :: else -> break od; done++ }
        active proctype quick() { i == 450; total++; done++; done == 2; assert(total == 2) }";
    let folder = Folder::with_model(model);
    let ran = folder.check("m.pml");
    ran.says(1, &["seen = total", "total++", "total = seen + 1", "more steps (--full shows them)", "A lost update"]);
    assert!(ran.stdout.lines().count() < 120 && !ran.stdout.contains("i = 150 "));
    folder.check("--full m.pml").says(1, &["i = 150 (was 149)"]);
}

#[test]
fn messages_and_new_processes_are_shown() {
    let model = "mtype = { ping }; chan q = [2] of { mtype, byte }; chan r = [0] of { byte };
        proctype child() { r!7 } init { byte got; q!ping, 3; run child(); r?got; assert(false) }";
    let folder = Folder::with_model(model);
    folder.check("m.pml").says(1, &["q holds [(ping, 3)]", "starts child 1", "sends 7", "receives 7, got = 7 (was 0)"]);
    let trace = &folder.check("--json m.pml").json(1)["checks"][0]["errors"][0]["trace"];
    let [sent, received] = [0, 1].map(|side| &trace[2]["actions"][side]["transfer"]);
    assert_eq!((&sent["id"], &sent["sends"], &received["id"]), (&2.into(), &true.into(), &2.into()));
}

#[test]
fn the_middle_of_a_very_long_trace_is_saved_though_it_is_not_spelt_out() {
    let folder = Folder::with_model("int i; init { do :: i < 26000 -> i++ :: else -> break od; assert(false) }");
    folder.check("--save-trace t.json m.pml").says(1, &["52,002 steps", "i = 1 (was 0)", "i = 26000 (was 25999)"]);
    Ran::of(&mut folder.racewalk("replay --full m.pml t.json")).says(1, &["i = 13000 (was 12999)"]);
}
