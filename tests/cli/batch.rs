//! `racewalk batch`.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use serde_json::Value;

use crate::daemon::Daemon;
use crate::models::{ENDLESS, RACE, SOUND};
use crate::run::Folder;

const COUNTER: &str = "byte x; active [N] proctype P() { x = x + _pid } init { x < 99; assert(N < 4) }";

pub fn lines(folder: &Folder, name: &str) -> Vec<Value> {
    folder.read(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn verdicts(folder: &Folder) -> Vec<String> {
    lines(folder, "r.jsonl").iter().map(|line| line["verdict"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_batch_goes_on_past_a_broken_file_here_and_on_a_server() {
    let files = [
        ("m/a.pml", "init {"),
        ("m/b.PML", RACE),
        ("m/c/d.pml", "#include \"../e.h\""),
        ("m/e.h", SOUND),
        ("m/.f/g.pml", ""),
    ];
    let (folder, home) = (Folder::with(&files), Folder::with(&[]));
    let (daemon, arguments) = (Daemon::start(&home), "batch m m/b.PML missing.pml --jsonl r.jsonl");
    for on_server in [false, true] {
        let ran = if on_server { daemon.run(&folder, arguments) } else { folder.run(arguments) };
        ran.says(1, &["1 of 4 as expected", "assertion in safety, m/b.PML:7"]);
        assert_eq!(verdicts(&folder), ["rejected", "violated", "verified", "rejected"]);
    }
    assert!(!daemon.output(&folder, "jobs").contains(".pml"));
    folder.run("batch m/c").says(0, &["1 of 1"]);
    folder.run("batch .cache").says(2, &["has no file that ends in .pml"]);
}

#[test]
fn a_variant_must_fail_for_the_right_reason() {
    let manifest = |expectation: &str| {
        format!("[shared]\nsafety = true\nalways = ['total < 9']\n[[model]]\npath = 'm.pml'\n{expectation}")
    };
    for (expectation, status) in [
        ("expect = 'violated'", 0),
        ("expect-check = 'safety'\nexpect-kind = 'assertion'", 0),
        ("expect-kind = 'invalid_end_state'", 1),
        ("expect-check = 'always total < 9'", 1),
        ("", 1),
    ] {
        Folder::with(&[("d/m.pml", RACE), ("d/b.toml", &manifest(expectation))])
            .run("batch d/b.toml")
            .says(status, &[]);
    }
}

#[test]
fn a_check_that_is_only_unproved_has_not_failed() {
    let model = "byte n, a[1]; active [2] proctype p() { do :: d_step { a[n] = 0; n++ }; n-- od }";
    let manifest = "[[model]]\npath = 'm.pml'\nsafety = true\nalways = ['n <= 1']\nexpect-check = 'always n <= 1'";
    Folder::with(&[("m.pml", model), ("b.toml", manifest)]).run("batch b.toml").says(1, &["array_index"]);
}

#[test]
fn a_mistake_in_a_manifest_has_its_line() {
    for (mistake, cause) in [
        ("expekt = 'violated'", "unknown field `expekt`"),
        ("expect = 'broken'", "unknown variant `broken`"),
        ("sweep = { N = '8..2' }", "rising range"),
        ("define = { BUG = false }", "a whole number or a string"),
        ("timeout = 'soon'", "expected number"),
        ("leads-to = [['a']]", "two conditions"),
        ("[[model]]", "no `path`"),
        ("fair = ", "error"),
        ("timeout = '20years'", "at most 10years"),
        ("max-states = 0", "nonzero"),
        ("always = ['x <']", "expected an expression"),
        ("never = ['x > 1', 'y']", "in m.pml, `y` is not declared"),
        ("leads-to = [['x', 'once@nowhere']]", "no label `nowhere`"),
        ("claim = ['absent']", "no claim `absent`"),
        ("define = { 1N = 2 }", "needs the name of a macro"),
        ("expect-kind = 'asertion'", "the kinds are assertion, "),
        ("expect-kind = 'syntax'", "no model is violated with `syntax`"),
        ("expect-kind = 'sintax'\r\nexpect = 'rejected'", "no model is rejected with `sintax`"),
    ] {
        let manifest = format!("\u{feff}[[model]]\r\npath = 'm.pml'\r\n{mistake}\r\n");
        Folder::with(&[("b.toml", &manifest), ("m.pml", SOUND)]).run("batch b.toml").says(2, &[cause, "b.toml:3"]);
    }
}

#[test]
fn a_property_is_wrong_only_if_no_model_can_be_checked_with_it() {
    let manifest = |shared: &str| format!("[shared]\n{shared}\n[[model]]\npath = 'a.pml'\n[[model]]\npath = 'more'");
    let folder = Folder::with(&[
        ("a.pml", RACE),
        ("more/b.pml", "#include \"absent.h\""),
        ("more/c.pml", SOUND),
        ("more/d.als", ""),
        ("right.toml", &manifest("always = ['x < 2']")),
        ("wrong.toml", &manifest("always = ['x < 2']\nnever = ['y']")),
    ]);
    folder.run("batch right.toml").says(1, &["1 of 3 as expected", "`x` is not declared"]);
    folder.run("batch wrong.toml").says(2, &["wrong.toml:3", "`y` is not declared"]);
    folder.run("batch more --never y").says(2, &["no model can be checked with `never y`"]);
    folder.run("batch more --threads 0").says(2, &["from 1 to 1024"]);
    folder.run("batch more/c.pml more/d.als").says(1, &["1 of 2", "`alloy` is not supported"]);
    Folder::with_model("init { z++ }").run("batch m.pml --never y").says(1, &["0 of 1"]);
    Folder::with_model("byte a[N]; init { skip }").run("batch m.pml --sweep N=0..1").says(1, &["1 of 2"]);
}

#[test]
fn a_batch_that_is_refused_leaves_no_earlier_report() {
    let folder = Folder::with(&[("m.pml", SOUND), ("b.toml", "wrong"), ("notes.csv", "a,b")]);
    for wrong in ["b.toml", "m.pml --never y", "m.pml --sweep N=2..1", "m.pml --csv notes.csv"] {
        folder.run("batch m.pml --junit r.xml --sarif r.sarif").says(0, &[]);
        folder.run(&format!("batch {wrong} --junit r.xml --sarif=r.sarif")).says(2, &[]);
        assert!(["r.xml", "r.sarif"].iter().all(|report| !folder.0.path().join(report).exists()), "{wrong}");
    }
    assert_eq!(folder.read("notes.csv"), "a,b");
}

#[test]
fn a_sweep_is_checked_and_plotted() {
    let manifest = "[shared]\ndefine = { N = 9 }\n[[model]]\npath = 'm.pml'\nsweep = { N = '2..4' }";
    let folder = Folder::with(&[("m.pml", COUNTER), ("b.toml", manifest)]);
    for arguments in ["b.toml", "m.pml --sweep N=2,3..4"] {
        folder.run(&format!("batch {arguments} --jsonl r.jsonl --plot p.svg")).says(1, &["m.pml -DN=4"]);
        assert_eq!(verdicts(&folder), ["verified", "verified", "violated"]);
    }
    let plot = folder.read("p.svg");
    let marks = roxmltree::Document::parse(&plot)
        .unwrap()
        .descendants()
        .filter(|node| node.is_text() && node.text() == Some("A"))
        .count();
    assert_eq!(marks, 2 * 3);
    Folder::with_model(&format!("#define N 2\n{COUNTER}"))
        .run("batch m.pml --sweep N=2..4")
        .says(1, &["1 of 3", "may not redefine it"]);
    folder.run("batch b.toml -DN=1").says(0, &["1 of 1"]);
    folder.run("batch m.pml --plot p.svg").says(2, &["needs a sweep"]);
}

#[test]
fn names_stay_text_in_every_report() {
    let name = "=1+1;@<a>&\"b\" é.pml";
    let folder = Folder::with(&[(name, RACE), ("ok.pml", SOUND), ("notes.csv", "a,b")]);
    for _ in 0..2 {
        let mut batch = folder.racewalk("batch --csv r.csv --junit r.xml --sarif r.sarif ok.pml");
        assert_eq!(batch.arg(name).output().unwrap().status.code(), Some(1));
    }
    assert!(folder.read("r.csv").contains("\n\"'=1+1;'@<a>&\"\"b\"\" é.pml\",\"\",\"no\",\"violated\","));
    let junit = folder.read("r.xml");
    let junit = roxmltree::Document::parse(&junit).unwrap();
    let failure = junit.descendants().find(|node| node.has_tag_name("failure")).unwrap();
    assert_eq!(failure.parent().unwrap().attribute("name"), Some(name));
    let sarif: Value = serde_json::from_str(&folder.read("r.sarif")).unwrap();
    let place = &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "%3D1%2B1%3B%40%3Ca%3E%26%22b%22%20%C3%A9.pml");
    assert_eq!(place["region"]["startLine"], 7);
    folder.run("batch ok.pml --csv notes.csv").says(2, &["would overwrite"]);
    folder.run("batch ok.pml --journal notes.csv").says(4, &["another kind of file"]);
    assert_eq!(folder.read("notes.csv"), "a,b");
}

#[test]
fn only_what_has_changed_is_checked_again() {
    let files = [("a.pml", "#include \"x.h\""), ("far/x.h", SOUND), ("b.pml", SOUND), ("c.pml", SOUND)];
    let (folder, batch) = (Folder::with(&files), "batch . -I far --journal j");
    let write = |name: &str, text: &str| fs::write(folder.0.path().join(name), text).unwrap();
    folder.run(batch).says(0, &[]);
    folder.run(batch).says(0, &["3 of 3 results are taken"]);
    write("far/x.h", RACE);
    folder.run(batch).says(1, &["2 of 3 results are taken"]);
    // A nearer file now hides the one that was included.
    write("x.h", SOUND);
    folder.run(batch).says(0, &["2 of 3 results are taken"]);
    write("j", &(folder.read("j") + "{\"key\":[1,"));
    folder.run(batch).says(0, &["3 of 3 results are taken"]);
    folder.run(&format!("{batch} --never true")).says(1, &["0 of 3 as expected"]);
}

#[test]
fn a_killed_batch_goes_on_and_reports_each_model_once() {
    let (folder, batch) =
        (Folder::with_model("init { assert(N % 2 == 0) }"), "batch m.pml --sweep N=1..200 --jsonl r.jsonl");
    let mut first = folder.racewalk(batch).stdout(Stdio::null()).spawn().unwrap();
    let journals = || fs::read_dir(folder.0.path().join(".cache/racewalk")).into_iter().flatten().flatten();
    while journals().all(|journal| journal.metadata().unwrap().len() < 1000) {
        assert!(first.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(1));
    }
    first.kill().unwrap();
    first.wait().unwrap();
    folder.run(batch).says(1, &["taken from the journal", "100 of 200 as expected"]);
    let values: Vec<String> =
        lines(&folder, "r.jsonl").iter().map(|line| line["macros"]["N"].as_str().unwrap().to_owned()).collect();
    assert_eq!(values, (1..=200).map(|value| value.to_string()).collect::<Vec<_>>());
    assert_eq!(journals().count(), 0);
}

#[test]
fn nothing_passes_unchecked() {
    let folder = Folder::with(&[
        ("undef.pml", "#undef N\n#define N 1\ninit { assert(N < 2) }"),
        ("far/bad.pml", RACE),
        ("class/good.pml", SOUND),
        ("endless.pml", ENDLESS),
        ("gone.TOML", "[[model]]\npath = 'gone.pml'\nexpect = 'rejected'"),
        ("kind.toml", "[shared]\nexpect-kind = 'array_index'\n[[model]]\npath = 'far'\nexpect = 'violated'"),
    ]);
    folder.run("batch undef.pml --sweep N=1..3").says(1, &["0 of 3", "may not remove it"]);
    for (target, link) in [("../far", "class/linked"), (".", "class/circle"), ("nowhere", "class/broken")] {
        std::os::unix::fs::symlink(target, folder.0.path().join(link)).unwrap();
    }
    folder.run("batch class").says(1, &["1 of 2", "class/linked/bad.pml"]);
    folder.run("batch gone.TOML").says(1, &["cannot read `gone.pml`"]);
    folder.run("batch kind.toml").says(1, &["expected violated with array_index"]);
    folder.run("batch far --sweep N=5,6 --sweep N=0,1").says(2, &["another option too"]);
    folder.run("batch far --journal j --jsonl j").says(2, &["named twice"]);
    for _ in 0..2 {
        let ran = folder.run("batch endless.pml --timeout 50ms --journal j");
        assert!(ran.stdout.contains("got incomplete") && !ran.stderr.contains("journal"), "{ran:#?}");
    }
}
