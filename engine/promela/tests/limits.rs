//! Past a limit a model is refused with a place, and below the limits generated models work.

mod support;

use racewalk_model::interp::explore;
use racewalk_model::ir::Expr;
use racewalk_report::Input;
use support::{accepted, on_stack, refusal, translate_with};

/// Every file that it includes is the model itself.
#[track_caller]
fn assert_past_limit(source: &str, cause: &str) {
    let diagnostic = on_stack(|| refusal(translate_with(Input::single("m.pml", source), |_| Some(source.into()))));
    assert!(diagnostic.message.contains(cause), "{}", diagnostic.message);
    assert_eq!(diagnostic.code, "limit");
    assert!(diagnostic.place.is_some());
}

fn nest(open: &str, core: &str, close: &str, depth: usize) -> String {
    open.repeat(depth) + core + &close.repeat(depth)
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(line).collect()
}

fn in_process(body: &str) -> String {
    format!("#define F(x) x\nint x, a[1]; chan c = [1] of {{ int }};\ninit {{ {body} }}")
}

/// Models that nest one construct so many times.
fn nestings(depth: usize) -> Vec<String> {
    let expressions =
        [("(", ")"), ("! ", ""), ("- ", ""), ("a[", "]"), ("(x -> 0 : ", ")"), ("", " / 2"), ("pc_value(", ")")];
    let statements = [
        ("{ ", " }"),
        ("atomic { skip; ", " }"),
        ("d_step { ", " }"),
        ("if :: ", " fi"),
        ("if :: x > 0 :: else -> ", " fi"),
        ("do :: x > 0 -> ", " :: break od"),
        ("for (x : 0 .. 0) { ", " }"),
        ("skip unless { x > 0; ", " }"),
    ];
    let expressions = expressions.map(|(open, close)| in_process(&format!("x = {}", nest(open, "x", close, depth))));
    let statements = statements.map(|(open, close)| in_process(&nest(open, "skip", close, depth)));
    let others = [
        in_process(&format!("c?{}", nest("(", "x", ")", depth))),
        format!("#if {}\ninit {{ skip }}\n#endif", nest("(", "1", ")", depth)),
        format!("bit p; init {{ skip }} ltl {{ {} }}", nest("[] ", "p", "", depth)),
        format!("bit p; init {{ skip }} ltl {{ {} }}", nest("", "p", " U p", depth)),
        numbered(depth, |n| format!("inline f{n}() {{ f{}() }}\n", n - 1))
            + &format!("inline f0() {{ skip }} init {{ f{depth}() }}"),
    ];
    [&expressions[..], &statements, &others].concat()
}

#[test]
fn nesting_just_below_the_limit_fits_the_stack() {
    for source in nestings(2490) {
        assert_eq!(on_stack(|| accepted(source).initial.len()), 1);
    }
}

#[test]
fn deeper_nesting_is_refused() {
    for source in nestings(3000) {
        assert_past_limit(&source, "nested more than");
    }
    assert_past_limit(&in_process(&nest("(", "x", ")", 100_000)), "nested more than");
    assert_past_limit(&in_process(&nest("F(", "x", ")", 100_000)), "expands to more than");
    assert_past_limit(
        &(numbered(100, |n| format!("typedef T{n} {{ T{} f }}\n", n - 1)).replace("T0", "bit")),
        "nested more than",
    );
}

#[test]
fn macros_whose_arguments_nest_without_end_are_refused() {
    let chain = numbered(3000, |n| format!("#define M{n} F(M{})\n", n - 1));
    assert_past_limit(&(chain + &in_process("M3000")), "nested more than");
}

#[test]
fn expansions_that_double_are_refused() {
    let macros = |body: &str| numbered(60, |n| format!("#define M{n}{}\n", body.replace('@', &format!("M{}", n - 1))));
    assert_past_limit(&(macros(" @ @") + "M60"), "expands to more than");
    assert_past_limit(&(macros(" @ @") + "#define M0\nM60"), "expands to more than");
    assert_past_limit(&(macros("(x) @(x ## x)") + "M60(a)"), "expands to more than");
    assert_past_limit(&(macros("(x) @(#x)") + "M60(a)"), "expands to more than");
    let inlines = numbered(60, |n| format!("inline f{n}(x) {{ f{}(x + x) }}\n", n - 1));
    assert_past_limit(&(inlines + "init { f60(1) }"), "inline calls expand");
}

#[test]
fn a_file_that_includes_itself_is_refused() {
    assert_past_limit("#include \"m.pml\"\n#include \"m.pml\"\n", "includes are nested");
    assert_past_limit("#include \"./m.pml\"\n", "includes are nested");
    assert_past_limit("#include \"a/m.pml\"\n#include \"b/m.pml\"\n", "paths");
}

#[test]
fn large_states_are_refused() {
    assert_past_limit("byte a[2000000000];", "too large");
    assert_past_limit("init { int a[200000], b[200000] }", "too large");
    assert_past_limit("chan c[200] = [60000] of { int };", "too large");
    assert_past_limit("typedef A { int v[60000] } typedef B { A v[2000000000] }", "too large");
    assert_past_limit("chan c[256] = [0] of { bit }; init { skip }", "255 channels");
    assert_past_limit("active [200] proctype P() { skip } active [56] proctype Q() { skip }", "255 processes");
    assert_past_limit(&format!("mtype = {{ {} }}", numbered(256, |n| format!("m{n}, "))), "255 names");
}

#[test]
fn a_small_model_cannot_ask_for_a_huge_one() {
    let send = "typedef T { byte v[100000] } T t; chan c = [1] of { T };";
    assert_past_limit(&format!("{send} init {{ {} }}", "c!t; ".repeat(100)), "operations");
    let escape = format!("x > 0{}", " || x > 0".repeat(2000));
    assert_past_limit(&in_process(&format!("{{ {} }} unless {escape}", "x++; ".repeat(2000))), "operations");
}

#[test]
fn a_file_over_16_mib_is_refused() {
    assert_past_limit(&" ".repeat((16 << 20) + 1), "16 MiB");
}

#[test]
fn long_chains_keep_their_value_and_become_shallow() {
    fn depth(expr: &Expr) -> usize {
        if let Expr::Binary(_, left, right) = expr { 1 + depth(left).max(depth(right)) } else { 0 }
    }
    let sum = numbered(5000, |n| format!(" {} x * {n}", if n % 2 == 0 { '+' } else { '-' }));
    // The second half would be out of bounds if it were evaluated.
    let guarded = format!("x == 1{} && x == 0{}", " && x".repeat(5000), " && a[x]".repeat(5000));
    let model = accepted(in_process(&format!("x = 1; 0{sum} == 2500; !({guarded})")));
    let found = explore(&model, 10).unwrap();
    assert_eq!((found.states, found.faults.len()), (5, 0));
    let racewalk_model::ir::Trigger::When(test) = &model.proc_types[0].locations[1].edges[0].trigger else { panic!() };
    assert!(depth(test) < 20);
}

#[test]
fn at_most_fifty_errors_are_told() {
    let source = in_process(&numbered(1000, |n| format!("unknown{n}++; ")));
    let racewalk_promela::Translation::Rejected(errors) = racewalk_promela::translate(&Input::single("m.pml", source))
    else {
        panic!("not rejected")
    };
    assert_eq!(errors.len(), 50);
}
