//! What the IR says that state counts do not show: sites, printing and claims.

mod support;

use racewalk_model::ir::{Effect, Formula, Model, Property};
use support::accepted;

/// The line and text of each statement that would be listed if it never ran.
fn watched(model: &Model) -> Vec<(u32, &str)> {
    let sites = model.sites.iter().filter(|site| site.report_unreached);
    sites.map(|site| (model.sources.line(site.span), site.text.as_str())).collect()
}

#[test]
fn statements_are_shown_as_written() {
    let model = accepted(
        "#define N 3
         #define SET(v, e) v = e
         #define SWAP(a, b) t = a; a = b; b = t
         byte x, y, t;
         inline bump(v) { v = v + N }
         init {
           x = N /* start */ +
               1;
           SET(x, 2);
           SWAP(x, y);
           bump(x); bump(y);
           for (x : 1..2) { assert(x<N) }
         }",
    );
    let expected = [
        (7, "x = N + 1"),
        (9, "SET(x, 2)"),
        (10, "t = x"),
        (10, "x = y"),
        (10, "y = t"),
        (5, "v = v + N"),
        (12, "for (x : 1..2)"),
        (12, "assert(x<N)"),
    ];
    assert_eq!(watched(&model), expected);
    let assertions: Vec<_> = model.sites.iter().filter(|site| site.assertion).map(|site| site.text.as_str()).collect();
    assert_eq!(assertions, ["assert(x<N)"]);
}

#[test]
fn a_long_statement_is_cut() {
    let model = accepted(format!("byte x; init {{ x = x{} }}", " + x".repeat(1000)));
    let text = watched(&model)[0].1;
    assert_eq!((text.chars().count(), text.chars().last()), (161, Some('…')));
}

#[test]
fn only_statements_that_can_be_steps_are_watched() {
    let model = accepted("init { do :: skip; break :: goto out od; out: false; printf(\"dead\") } never { skip }");
    assert_eq!(watched(&model), [(1, "skip"), (1, "goto out"), (1, "printf(\"dead\")")]);
}

#[test]
fn every_watched_statement_that_control_reaches_has_an_edge() {
    let model = accepted(
        "byte x; init { select (x : 1..2); d_step { x++; x-- }; { x > 0 } unless { else }; goto out; x = 9; out: skip }",
    );
    let edges = || model.proc_types[0].locations.iter().flat_map(|location| &location.edges);
    let sites = model.sites.iter().enumerate().filter(|(_, site)| site.report_unreached);
    let without_edge = sites.filter(|&(index, _)| edges().all(|edge| edge.site.index() != index));
    assert_eq!(without_edge.map(|(_, site)| site.text.as_str()).collect::<Vec<_>>(), ["x = 9"]);
}

#[test]
fn a_format_is_split_at_its_conversions() {
    let model = accepted(r#"mtype:coin = { heads }; init { printf("%3d%% %x %c %e %s %d\n", 1, 2, 'a', heads) }"#);
    let Effect::Print(pieces) = &model.proc_types[0].locations[0].edges[0].effects[0] else { panic!("no print") };
    let expected = r#"[Value(Const(1), Number), Literal("% "), Unsigned(Const(2), 16), Literal(" "), Char(Const(97)), Literal(" "), Value(Const(1), Symbol(1)), Literal(" %s %d\n")]"#;
    assert_eq!(format!("{pieces:?}"), expected);
}

fn formula(text: &str) -> Formula {
    match accepted(format!("ltl {{ {text} }} bit p, q, r; byte x; init {{ skip }}")).claims.remove(0).property {
        Property::Holds(formula) => formula,
        _ => panic!("not a formula"),
    }
}

#[test]
fn formulas_group_as_in_spin() {
    let pairs = [
        ("[] p U q", "([] p) U q"),
        ("[] p -> <> q", "([] p) -> (<> q)"),
        ("p && q U r", "p && (q U r)"),
        ("p -> q -> r", "(p -> q) -> r"),
        ("p U q W r V p", "((p U q) W r) V p"),
        ("p || <> q && r <-> p", "(p || ((<> q) && r)) <-> p"),
        ("![]<>!p", "!([] (<> (!p)))"),
        ("[] x + 1 > 0", "[] ((x + 1) > 0)"),
        ("always eventually p implies next q", "([] <> p) -> (X q)"),
        (r"<> p /\ q \/ r", "((<> p) && q) || r"),
    ];
    for (bare, bracketed) in pairs {
        assert_eq!(formula(bare), formula(bracketed), "{bare}");
    }
    assert_ne!(formula("p -> q -> <> r"), formula("p -> (q -> <> r)"));
    assert!(matches!(formula("!p && (x > 0 || q)"), Formula::Atom(_)));
}

#[test]
fn claims_are_named_as_in_spin_and_kept_in_order() {
    let model = accepted("ltl { true } never a { skip } ltl b { true } init { skip } never { skip } ltl { true }");
    let names: Vec<_> = model.claims.iter().map(|claim| claim.name.as_deref().unwrap()).collect();
    assert_eq!(names, ["ltl_0", "a", "b", "never_1", "ltl_1"]);
}
