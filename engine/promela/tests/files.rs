//! Files as people save them, and includes.

mod support;

use racewalk_model::ir::Model;
use racewalk_promela::{Translation, translate};
use racewalk_report::Input;
use support::{accepted, refusal};

const CLEAN: &str = "#define TWO 1 + \\\n 1\nbyte x // note\nactive proctype P() {\n  x = TWO // note\n  x++ /* note */\n  assert(x == 3)\n}\n";

/// All that a user could see of a model, apart from the text of its comments.
fn meaning(model: &Model) -> String {
    let sites = model
        .sites
        .iter()
        .map(|site| (&site.text, model.sources.line(site.span), model.sources.place(site.span).column));
    format!("{:?} {:?}", model.proc_types, sites.collect::<Vec<_>>())
}

fn with_notes(note: &[u8]) -> Vec<u8> {
    CLEAN.split("note").map(str::as_bytes).collect::<Vec<_>>().join(note)
}

#[test]
fn every_way_of_saving_gives_the_clean_result() {
    let variants: [(&str, Vec<u8>); 11] = [
        ("byte-order mark", format!("\u{feff}{CLEAN}").into()),
        ("CRLF", CLEAN.replace('\n', "\r\n").into()),
        ("CR", CLEAN.replace('\n', "\r").into()),
        ("CR, and LF at the end", format!("{}\n", CLEAN.replace('\n', "\r")).into()),
        ("no final newline", CLEAN.trim_end().into()),
        ("final Ctrl-Z", format!("{CLEAN}\x1a").into()),
        ("trailing blanks", CLEAN.replace('\n', " \t\n").into()),
        ("UTF-8", with_notes("在庫 ещё".as_bytes())),
        ("Windows-1251", with_notes(b"\xe5\xf9\xb8 \xf8\xe0\xe3\xff")),
        ("Latin-1", with_notes(b"gr\xf6\xdfe caf\xe9")),
        ("Shift-JIS ending in 0x5C", with_notes(b"\x89\xc2\x94\x5c")),
    ];
    for (name, bytes) in variants {
        assert_eq!(meaning(&accepted(bytes)), meaning(&accepted(CLEAN)), "{name}");
    }
}

#[test]
fn utf16_is_named() {
    for text in [CLEAN.to_owned(), format!("\u{feff}{CLEAN}")] {
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let bytes: Vec<u8> = text.encode_utf16().flat_map(order).collect();
            let diagnostic = refusal(translate(&Input::single("m.pml", bytes)));
            assert!(diagnostic.message.contains("UTF-16"), "{}", diagnostic.message);
            assert_eq!(diagnostic.place.unwrap().line, 1);
        }
    }
}

#[test]
fn a_shift_jis_space_outside_comments_is_blamed_on_the_encoding() {
    let diagnostic = refusal(translate(&Input::single("m.pml", &b"init {\n\x81\x40skip }"[..])));
    assert_eq!((diagnostic.code.as_str(), diagnostic.place.unwrap().line), ("encoding", 2));
}

fn needs(input: &Input) -> Vec<String> {
    match translate(input) {
        Translation::NeedFiles(paths) => paths,
        other => panic!("{other:?}"),
    }
}

#[test]
fn all_candidates_of_all_includes_are_asked_for_at_once() {
    let main =
        "#include \"a.h\"\n#include <b.h>\n#define C \"/abs/c.h\"\n#include C\n#ifndef FROM_A\n#error wait\n#endif";
    let input = Input {
        include_dirs: vec!["lib".to_owned(), String::new()],
        ..Input::single("мои модели/m.pml", main)
    };
    assert_eq!(needs(&input), ["/abs/c.h", "a.h", "b.h", "lib/a.h", "lib/b.h", "мои модели/a.h"]);
}

#[test]
fn an_include_is_relative_to_the_file_that_holds_it() {
    let mut input = Input::single("m.pml", "#include \"sub/a.h\"\n");
    input.files.insert("sub/a.h".to_owned(), Some("#include \"../b.h\"".into()));
    assert_eq!(needs(&input), ["sub/../b.h"]);
}

#[test]
fn the_first_candidate_that_exists_is_read_and_errors_name_it() {
    let main = "#include \"a.h\"\n#include \"a.h\"\n";
    let input = Input { include_dirs: vec!["one".to_owned(), "two".to_owned()], ..Input::single("m.pml", main) };
    let read = |path: &str| (path != "a.h").then(|| "#pragma once\ninit { x++ }".into());
    let Translation::Rejected(diagnostics) = support::translate_with(input, read) else { panic!("not rejected") };
    let places: Vec<_> =
        diagnostics.iter().flat_map(|d| &d.place).map(|place| (&*place.file, place.line, place.column)).collect();
    assert_eq!(places, [("one/a.h", 2, 8)]);
}
