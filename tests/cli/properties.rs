//! Properties on the command line.

use serde_json::json;

use crate::run::Folder;

const GREEDY: &str = "\
bool asked, served;
bit busy;
active proctype guest() { asked = true; served = true }
active proctype host() { do :: busy = 1; busy = 0 od }
";

#[test]
fn results_are_worded_as_the_options_are() {
    let ran = Folder::with_model(GREEDY)
        .check("--always served->asked --never busy==2 --reachable served --never -busy<-1 m.pml");
    let lines = [
        "always served->asked: holds in every state",
        "never busy==2: holds, since no run gets there\n    in the same search as always served->asked",
        "never -busy<-1: holds",
        "reachable served: holds, since a run gets there",
        "example: `served` is reachable",
        "has 2 steps",
    ];
    ran.says(0, &lines);
}

#[test]
fn a_lasso_is_marked_and_explained() {
    let folder = Folder::with_model(GREEDY);
    let lines = [
        "`asked` does not always lead to `served`",
        "takes 1 step, and then repeats a cycle of 2 steps for ever",
        "--- the cycle starts ---\n     2",
        "guest 0 is starved: it could move all the time, but never gets to (line 3: served = true)",
        "Under weak fairness (--fair) the property holds",
    ];
    folder.check("--leads-to asked served m.pml").says(1, &lines);
    folder
        .check("m.pml --fair --leads-to asked served")
        .says(0, &["asked leads to served: holds on every weakly fair run"]);

    let report = folder.check("--json --leads-to asked served m.pml").json(1);
    let idle = json!([{ "pid": 0, "could_move": "always" }]);
    let cycle = json!({ "start": 1, "idle": idle, "fair": false, "verdict_if_fair": "verified" });
    assert_eq!(report["checks"][0]["errors"][0]["cycle"], cycle);
}

#[test]
fn a_vacuous_property_is_incomplete() {
    let report = Folder::with_model(GREEDY).check("--json --leads-to busy==2 served m.pml").json(3);
    assert_eq!(report["reason"], "vacuous");
}

#[test]
fn a_mistake_in_a_property_is_shown_in_it() {
    Folder::with_model(GREEDY)
        .check("--eventually servd m.pml")
        .says(2, &["eventually servd\n  |            ^^^^^", "`served`"]);
}
