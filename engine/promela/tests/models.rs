//! Runs every model in `models/` and `diagnostics/`.
//!
//! A model starts with `// expect:` lines that give all that comes of it: its diagnostics, the size of its unreduced
//! state space, and the errors in that. With `BLESS=1`, the lines are rewritten to say what does come of it.

mod support;

use std::collections::BTreeSet;
use std::path::Path;

use racewalk_model::interp::explore;
use racewalk_model::ir::Model;
use racewalk_model::space::Fault;
use racewalk_promela::Translation;
use racewalk_report::{Diagnostic, Input, Place, Severity};

const EXPECT: &str = "// expect: ";

#[test]
fn models_have_their_meaning() {
    check_folder("models");
}

#[test]
fn mistakes_are_explained() {
    check_folder("diagnostics");
}

fn check_folder(folder: &str) {
    let failures: Vec<String> = support::models_in(folder).iter().filter_map(|path| check(path)).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn check(path: &Path) -> Option<String> {
    let text = std::fs::read_to_string(path).unwrap();
    let (header, body): (Vec<&str>, Vec<&str>) = text.split_inclusive('\n').partition(|line| line.starts_with(EXPECT));
    let expected: Vec<&str> = header.iter().map(|line| line[EXPECT.len()..].trim_end()).collect();
    let actual = outcome(path, &text);
    if expected == actual {
        return None;
    }
    if std::env::var_os("BLESS").is_some() {
        let header: String = actual.iter().map(|line| format!("{EXPECT}{line}\n")).collect();
        std::fs::write(path, header + &body.concat()).unwrap();
        // The header's length changes the line numbers in it.
        return check(path);
    }
    Some(format!("{}\n  expected {expected:#?}\n  but got {actual:#?}", path.display()))
}

fn outcome(path: &Path, text: &str) -> Vec<String> {
    match support::translate_with(Input::single(path.to_str().unwrap(), text), |path| std::fs::read(path).ok()) {
        Translation::Accepted(model, warnings) => warnings.iter().flat_map(describe).chain(search(&model)).collect(),
        Translation::Rejected(diagnostics) => diagnostics.iter().flat_map(describe).collect(),
        Translation::NeedFiles(_) => unreachable!("every request is answered"),
    }
}

fn describe(diagnostic: &Diagnostic) -> Vec<String> {
    let at = |place: &Place| format!("{}:{}", place.line, place.column);
    let Diagnostic { severity, code, message, place, notes, help } = diagnostic;
    let severity = if *severity == Severity::Error { "error" } else { "warning" };
    let mut lines = vec![format!("{} {severity} {code}: {message}", at(place.as_ref().unwrap()))];
    lines.extend(notes.iter().map(|note| format!("  {} {}", at(&note.place), note.message)));
    lines.extend(help.iter().map(|help| format!("  help: {help}")));
    lines
}

fn search(model: &Model) -> Vec<String> {
    let found = explore(model, 10_000).expect("test models are small");
    let describe = |fault: &Fault| match *fault {
        Fault::InvalidEnd => fault.kind().name().to_owned(),
        Fault::At(kind, site) => format!("{} on line {}", kind.name(), model.sources.line(model[site].span)),
        Fault::Watcher(..) | Fault::Cycle => unreachable!("there is no watcher"),
    };
    let faults: BTreeSet<String> = found.faults.keys().map(describe).collect();
    std::iter::once(format!("{} states, {} transitions", found.states, found.transitions)).chain(faults).collect()
}
