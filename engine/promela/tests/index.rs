//! What the index says that each name stands for.
//!
//! In these models `«1»` stands before a declaration, and `‹1›` before each of its uses. A use can have several marks.

mod support;

use std::collections::{BTreeMap, BTreeSet};

use racewalk_promela::{Translation, index, preprocessed, translate};
use racewalk_report::{Define, Index, Input, Range, Symbol, SymbolKind};

/// A file, a line and a column.
type Point = (u32, u32, u32);

fn start(range: Range) -> Point {
    (range.file, range.start.0, range.start.1)
}

#[derive(Default)]
struct Marked {
    input: Input,
    declarations: BTreeMap<char, Point>,
    uses: BTreeMap<char, BTreeSet<Point>>,
    /// Where each `‸` is.
    cursors: Vec<Point>,
}

/// The files must be in the order in which they are read.
fn marked(files: &[(&str, &str)]) -> Marked {
    let mut marked = Marked::default();
    marked.input.main = files[0].0.to_owned();
    for ((path, source), file) in files.iter().zip(0..) {
        let (mut plain, mut point, mut characters) = (String::new(), (file, 1, 1), source.chars());
        while let Some(character) = characters.next() {
            let mut mark = || (characters.next().unwrap(), characters.next()).0;
            match character {
                '«' => _ = marked.declarations.insert(mark(), point),
                '‹' => _ = marked.uses.entry(mark()).or_default().insert(point),
                '‸' => marked.cursors.push(point),
                _ => {
                    plain.push(character);
                    point = if character == '\n' { (file, point.1 + 1, 1) } else { (file, point.1, point.2 + 1) };
                }
            }
        }
        marked.input.files.insert((*path).to_owned(), Some(plain.into_bytes()));
    }
    marked
}

/// Each marked declaration must have just the marked uses.
#[track_caller]
fn check_files(files: &[(&str, &str)]) -> Index {
    let marked = marked(files);
    let index = index(&marked.input);
    support::assert_sound(&index);
    for (mark, &point) in &marked.declarations {
        let symbol = index.symbols.iter().position(|symbol| symbol.place.map(start) == Some(point));
        let symbol = symbol.unwrap_or_else(|| panic!("«{mark}» declares nothing")) as u32;
        let uses = index.references.iter().filter(|reference| reference.symbol == symbol);
        let uses: BTreeSet<Point> = uses.map(|reference| start(reference.range)).collect();
        assert_eq!(uses, marked.uses.get(mark).cloned().unwrap_or_default(), "the uses of «{mark}»");
    }
    index
}

#[track_caller]
fn check(source: &str) -> Index {
    check_files(&[("m.pml", source)])
}

#[track_caller]
fn symbol<'i>(index: &'i Index, name: &str) -> &'i Symbol {
    index.symbols.iter().find(|symbol| symbol.name == name).unwrap()
}

/// The model's own names that fit at each cursor, by the rule that the API gives.
fn offers(source: &str) -> Vec<String> {
    let marked = marked(&[("m.pml", source)]);
    let index = index(&marked.input);
    let at = |&(_, line, column): &Point| {
        let holds = |range: Range| (range.start..=range.end).contains(&(line, column));
        let slots: Vec<_> = index.slots.iter().filter(|slot| holds(slot.range)).collect();
        let fits = |symbol: &&Symbol| match slots.is_empty() {
            true => symbol.global || symbol.scope.is_some_and(holds),
            false => slots.iter().any(|slot| slot.parent == symbol.parent && slot.kinds.contains(&symbol.kind)),
        };
        let names = index.symbols.iter().filter(fits).filter(|symbol| symbol.place.is_some());
        names.map(|symbol| symbol.name.as_str()).collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>().join(" ")
    };
    marked.cursors.iter().map(at).collect()
}

#[test]
fn a_name_lasts_to_the_end_of_its_braces() {
    check(
        "proctype P(byte «1»n; bit «2»a, «3»b) { byte «4»x = ‹1›n; { byte «5»t; ‹5›t = ‹4›x }; atomic { byte «6»t = ‹2›a; ‹6›t++ }; t = ‹3›b }
         byte «7»x, «8»y[2] = { 1, 2 }
         init { ‹8›y[‹7›x] = n; for (‹7›x : 0 .. 1) { select(‹7›x : 1 .. ‹8›y[0]) }; ‹7›x = (1 -> ‹7›x : ‹7›x) }",
    );
}

#[test]
fn a_declaration_hides_another_even_though_that_is_an_error() {
    check("byte «1»x; active proctype P() { ‹1›x++; { byte «2»x; ‹2›x++ }; ‹1›x++ }");
}

#[test]
fn a_field_is_of_its_own_structure() {
    check(
        "typedef «1»In { byte «2»n; unsigned «3»w : 3 }
         typedef «4»Out { ‹1›In «5»part[2]; byte «6»n }
         ‹4›Out «7»o[2]; byte «8»n; chan c = [1] of { ‹1›In, byte }
         init { ‹7›o[‹7›o[‹8›n].‹6›n].‹5›part[‹8›n].‹2›n = ‹7›o[0].‹5›part[1].‹3›w; ‹8›n.n }",
    );
}

#[test]
fn mtype_names_and_sets() {
    let index = check(
        "mtype = { «1»ack, «2»nak }; mtype:«3»colour = { «4»red }; mtype:‹3›colour { «5»blue }
         mtype:‹3›colour «6»c = ‹4›red; chan «7»q = [1] of { mtype:‹3›colour, mtype }
         init { ‹7›q!‹5›blue(‹1›ack); ‹7›q?‹6›c, ‹2›nak }",
    );
    assert_eq!(symbol(&index, "blue").detail, "mtype:colour blue");
    assert_eq!(index.symbols[symbol(&index, "blue").parent.unwrap() as usize].name, "colour");
}

#[test]
fn a_label_is_of_its_body_and_of_the_nearest_block() {
    check(
        "inline spin() { «1»again: skip; goto ‹1›again }
         proctype P() { goto ‹2›again; spin(); «2»again: «3»end: goto ‹4›inner; atomic { skip; «4»inner: goto ‹3›end } }
         proctype Q() { byte «6»again; «5»again: ‹6›again++; goto ‹5›again }",
    );
}

#[test]
fn remote_references_and_claims_may_come_first() {
    let index = check(
        "ltl «1»safe { [] (‹2›P[‹5›g]@‹4›cs -> ‹2›P[0]:‹3›s.‹6›f U ‹2›P@‹4›cs) }
         never { do :: ‹2›P:‹3›s.‹6›f > ‹5›g :: ‹8›U od }
         /* racewalk(«7»small): always ‹5›g < 3
            racewalk: reachable ‹2›P@‹4›cs */
         init { run ‹2›P(); ‹2›P@‹4›cs }
         typedef S { bit «6»f }; byte «5»g, «8»U
         proctype «2»P() { S «3»s; «4»cs: skip }",
    );
    let properties = index.symbols.iter().filter(|symbol| symbol.kind == SymbolKind::Property);
    let properties: Vec<_> = properties.map(|symbol| (symbol.name.as_str(), symbol.claim)).collect();
    assert_eq!(properties, [("safe", true), ("never", false), ("small", true), ("reachable P@cs", false)]);
}

#[test]
fn an_inline_takes_its_names_from_each_call() {
    check(
        "typedef S { byte «1»f }; byte «2»g, «9»v
         inline «3»bump(«4»v, «a»unused) { byte «5»old = ‹4›v.‹1›f; ‹6›‹7›own = ‹5›old + ‹2›g }
         inline idle(«b»g) { ‹b›g = ‹9›v; ‹3›bump(‹b›g, 0) }
         proctype P() { S «8»s; byte «6»own; ‹3›bump(‹8›s, ‹2›g); old++ }
         proctype Q() { S s; byte «7»own; ‹3›bump(s, 0) }",
    );
}

#[test]
fn an_argument_can_be_a_field_a_label_or_a_new_name() {
    check(
        "typedef S { byte «1»f }; S s; byte «2»f
         inline pick(«3»field, «4»exit, «5»name) { byte ‹5›name; ‹5›name = s.‹3›field; goto ‹4›exit }
         init { pick(‹1›f, ‹6›done, «7»t); «6»done: ‹2›f++ }",
    );
}

#[test]
fn macros_with_their_parameters_and_definitions() {
    check(
        "#ifndef ‹1›N\n#define «1»N 2\n#endif\nbyte «2»a[‹1›N], «3»x
         #define «4»AT(«5»x) ‹2›a[‹5›x % ‹1›N] + ‹8›mine\n#define IDLE(«9»y) ‹3›x + ‹9›y + ‹1›N
         #if defined(‹4›AT) && ‹1›N > 1
         init { byte «8»mine; ‹3›x = ‹4›AT(‹3›x) }
         #endif\n#undef ‹1›N\n#define «6»N 3\nbyte b[‹6›N]\n#if 0\nx N\n#endif",
    );
}

#[test]
fn a_macro_can_declare() {
    let index = check(
        "#define COUNTER(n) byte n = 1; bit n##_set\n#define USE(n) n##_set\nCOUNTER(«1»hits)\ninit { ‹1›hits = USE(hits) }",
    );
    assert_eq!(symbol(&index, "hits").detail, "byte hits = 1");
    let pasted = index.symbols.iter().position(|symbol| symbol.name == "hits_set").unwrap();
    assert_eq!(index.symbols[pasted].place.map(start), Some((0, 3, 1)));
    assert!(index.references.iter().any(|found| (found.symbol as usize, start(found.range)) == (pasted, (0, 4, 15))));
}

#[test]
fn names_cross_files() {
    let index = check_files(&[
        ("a/m.pml", "#include ‹3›\"lib/s.h\"\n#include \"lost.h\"\n/* 在庫😀 */ init { ‹1›n = ‹2›K }"),
        ("a/lib/s.h", "«3»\n#define «2»K 1\r\nbyte «1»n = ‹2›K"),
    ]);
    assert_eq!(index.files, ["a/m.pml", "a/lib/s.h"]);
}

#[test]
fn what_no_file_declares_has_no_place() {
    let mut input = marked(&[("m.pml", "#include \"s.h\"\ninit { n = N + _pid }"), ("s.h", "byte n")]).input;
    input.defines.push(Define { name: "N".to_owned(), value: "n + 1".to_owned() });
    let index = index(&input);
    let found = |name| (symbol(&index, name).detail.as_str(), symbol(&index, name).place.map(start));
    assert_eq!(["N", "_pid", "n"].map(found), [("#define N n + 1", None), ("_pid", None), ("byte n", Some((1, 1, 6)))]);
    assert_eq!(index.references.len(), 4);
}

#[test]
fn declarations_are_shown_as_written_with_their_comments() {
    let index = check(
        "/* The model. */\n\n#define N 2 // Seats.\n// How many\n// are left.\nhidden byte left[N] = N, sold;
         bit a; /* Only a. */\nbit b\n/**\n * A kiosk.\n */\nactive [N] proctype Kiosk(chan in) { skip }
         bit c, // Of c.\n d // Of d.\n/* racewalk: always a */\nbit e",
    );
    let shown = |name| format!("{} | {}", symbol(&index, name).detail, symbol(&index, name).doc);
    let expected = [
        "#define N 2 | Seats.",
        "hidden byte left[N] = N | How many\nare left.",
        "hidden byte sold | How many\nare left.",
        "bit a | Only a.",
        "bit b | ",
        "active [N] proctype Kiosk(chan in) | A kiosk.",
        "chan in | ",
        "bit c | Of c.",
        "bit d | Of d.",
        "bit e | ",
    ];
    assert_eq!(["N", "left", "sold", "a", "b", "Kiosk", "in", "c", "d", "e"].map(shown), expected);
    let kiosk = symbol(&index, "Kiosk").extent.unwrap();
    assert_eq!((kiosk.start, kiosk.end), ((12, 1), (12, 44)));
}

#[test]
fn text_that_is_being_typed_costs_no_other_name() {
    let typed = [
        "if :: (", "s.", "byte", "byte z =", "byte z[", "MAX(1,", "f(", "goto", "init", "atomic {", "\"", "é $",
        "fi }{",
    ];
    for typed in typed {
        check(&format!(
            "#define MAX(a, b) a\ntypedef S {{ bit f }}; S s; byte «1»g\ninline f(a) {{ skip }}
             proctype P() {{ byte «2»x\n {typed}\n ‹1›g = 1;\n byte «3»y; ‹3›y = ‹1›g }}
             proctype Q() {{ byte «4»x; «5»l: ‹4›x = ‹1›g; goto ‹5›l }}"
        ));
    }
}

#[test]
fn what_fits_depends_on_the_place() {
    let offered = offers(
        "typedef S { byte a, b }; S s[2]\ninline f(p) { byte t; ‸p.‸ }
         proctype P(bit n) { ‸byte x; l: s[x].‸\n f(s[0]); goto ‸\n { byte y; ‸skip }; x.‸; run‸ ‸Q }
         proctype Q() { m: P[0]:‸; P@‸\n ‸",
    );
    let globals = "P Q S f";
    let expected = [
        format!("{globals} p s t"),
        "a b".to_owned(),
        format!("{globals} n s"),
        "a b".to_owned(),
        "l".to_owned(),
        format!("{globals} n s x y"),
        String::new(),
        format!("{globals} n s x"),
        "P Q".to_owned(),
        "n x y".to_owned(),
        "l".to_owned(),
        format!("{globals} s"),
    ];
    assert_eq!(offered, expected);
}

#[test]
fn text_past_the_limits_still_gets_an_index() {
    let doubling: String = (1..40).map(|n| format!("inline f{n}() {{ f{0}(); f{0}() }}\n", n - 1)).collect();
    let models = [
        format!("inline f0() {{ skip }}\n{doubling} init {{ f39() }}"),
        "inline f() { f() }\n#define A F(A\n#define F(x) x\ninit { f(); A }".to_owned(),
        format!("init {{ {} }}", "{ a[(".repeat(50_000)),
    ];
    for model in models {
        let index = support::on_stack(|| index(&Input::single("m.pml", format!("byte first\n{model}"))));
        assert_eq!(symbol(&index, "first").detail, "byte first");
    }
}

/// Each stretch of text that the index takes for a name, with the name of its symbol.
fn named<'i>(index: &'i Index, text: &str) -> BTreeMap<Range, (String, &'i str)> {
    let lines: Vec<Vec<char>> = text.split('\n').map(|line| line.chars().collect()).collect();
    let declared = index.symbols.iter().filter_map(|symbol| Some((symbol.place?, symbol)));
    let used = index.references.iter().map(|reference| (reference.range, &index.symbols[reference.symbol as usize]));
    let is_word = |(range, symbol): &(Range, &Symbol)| range.start.0 == range.end.0 && !symbol.name.contains(' ');
    let spelt = |Range { start, end, .. }| &lines[start.0 as usize - 1][start.1 as usize - 1..end.1 as usize - 1];
    let entry = |(range, symbol): (Range, &'i Symbol)| (range, (spelt(range).iter().collect(), symbol.name.as_str()));
    declared.chain(used).filter(is_word).map(entry).collect()
}

/// The names that a model's index has in the wrong place, and, if it is accepted, those that the index lacks.
fn faults(text: &str) -> Vec<String> {
    let input = Input::single("m.pml", text);
    let index = index(&input);
    support::assert_sound(&index);
    let (mut faults, mut places) = (Vec::new(), BTreeMap::<&str, usize>::new());
    for (spelt, name) in named(&index, text).into_values() {
        faults.extend((spelt != name && !text.contains("##")).then(|| format!("{name} at {spelt}")));
        *places.entry(name).or_default() += 1;
    }
    if let Translation::Accepted(..) = translate(&input) {
        let code = preprocessed(&input).unwrap().replace("\\\\", "").replace("\\\"", "").replace("'\"'", "");
        let words = code.split('"').step_by(2).flat_map(|code| code.split(' '));
        let is_language =
            |word: &str| index.keywords.contains(&word.to_owned()) || ["in", "U", "V", "W", "X"].contains(&word);
        for name in words.filter(|word| word.starts_with(|c: char| c.is_ascii_alphabetic()) && !is_language(word)) {
            match places.get_mut(name) {
                // Only without macros is each token spelt in the text just once.
                Some(left @ 1..) => *left -= usize::from(!text.contains('#')),
                _ => faults.push(name.to_owned()),
            }
        }
    }
    faults
}

/// This holds the index to the front end. `INDEX_MODELS` can list more models, one a line.
#[test]
fn every_name_in_an_accepted_model_is_resolved() {
    let mut paths = support::models_in("models");
    paths.extend(std::env::var("INDEX_MODELS").unwrap_or_default().lines().map(Into::into));
    let of_file = |path: &std::path::PathBuf| {
        let text = String::from_utf8_lossy(&std::fs::read(path).unwrap()).replace("\r\n", "\n").replace('\r', "\n");
        let faults = faults(text.trim_start_matches('\u{feff}'));
        (!faults.is_empty()).then(|| format!("{}: {}", path.display(), faults[..faults.len().min(9)].join(", ")))
    };
    let faults: Vec<String> = support::on_stack(|| paths.iter().filter_map(of_file).collect());
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
