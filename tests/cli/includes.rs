//! Models of several files, and the preprocessor's options.

use crate::run::{Folder, Ran};

#[test]
fn includes_are_found_beside_their_file_and_in_the_given_folders() {
    let folder = Folder::with(&[
        ("my models/在庫.pml", "#include \"parts/α β.h\"\ninit { check() }\n"),
        ("my models/parts/α β.h", "#include \"../size.h\"\n#include \"lib.h\"\n"),
        ("my models/size.h", "#define SIZE 3\n"),
        ("lib/lib.h", "inline check() {\n  assert(SIZE == 4)\n}\n"),
    ]);
    let report = Ran::of(folder.racewalk("check --json -I none -Ilib").arg("my models/在庫.pml")).json(1);
    let error = &report["checks"][0]["errors"][0];
    assert_eq!((error["file"].as_str(), error["line"].as_u64()), (Some("lib/lib.h"), Some(2)));
}

#[test]
fn the_last_definition_wins_wherever_it_stands() {
    let folder = Folder::with_model("init { assert(N == 1) }\n");
    folder.check("--json -DN m.pml").json(0);
    folder.check("--json -DN m.pml -D N=2").json(1);
    folder.check("--json -DN=2 m.pml -DN=1").json(0);
}

#[test]
fn an_option_can_name_the_included_file() {
    let folder = Folder::with(&[("m.pml", "#include PART\n"), ("part.h", "init { skip }\n")]);
    folder.check("--json m.pml -DPART=\"part.h\"").json(0);
}

#[test]
fn a_macro_can_quote_the_name() {
    let model = "#define QUOTE(x) #x\n#define STR(x) QUOTE(x)\n#include STR(PART)\n#include STR(b.h)\n";
    let folder = Folder::with(&[("m.pml", model), ("a.h", "byte a;\n"), ("b.h", "init { a++ }\n")]);
    folder.check("--json m.pml -DPART=a.h").json(0);
}

#[test]
fn a_file_that_includes_itself_under_ever_new_paths_is_rejected() {
    let folder = Folder::with(&[("d/m.pml", "#include \"./m.pml\"\n#include \"../d/m.pml\"\n")]);
    folder.check("--json d/m.pml").json(2);
}

#[test]
fn a_missing_file_is_reported_at_its_include() {
    Folder::with_model("byte x;\n#include \"absent.h\"\n").check("m.pml").says(2, &["absent.h", "m.pml:2:"]);
}

#[cfg(unix)]
#[test]
fn an_included_device_is_not_read() {
    Folder::with_model("#include \"/dev/zero\"\n").check("m.pml").says(2, &["not an ordinary file", "m.pml:1:10"]);
}
