//! Whole jobs: what is reported, and that it does not depend on the threads.

use std::path::Path;

use racewalk_report::{Check, Control, Define, ErrorKind, Input, Job, Outcome, Reason, Report, Verdict};

fn report(source: &str, adjust: impl Fn(&mut Job)) -> Report {
    let mut job = Job { input: Input::single("m.pml", source), ..Job::default() };
    job.options.no_reduce = true;
    adjust(&mut job);
    match racewalk_check::run(&job, &Control::default(), &|_| {}) {
        Outcome::Done(report) => report,
        other => panic!("{other:?}"),
    }
}

fn safety(source: &str, adjust: impl Fn(&mut Job)) -> Check {
    let mut report = report(source, adjust);
    assert_ne!(report.verdict, Verdict::Rejected, "{:?}", report.diagnostics);
    report.checks.remove(0)
}

fn keep_going(job: &mut Job) {
    job.options.keep_going = true;
}

/// The only error's trace, a step to a string.
fn trace(source: &str) -> Vec<String> {
    let check = safety(source, |_| {});
    let [error] = check.errors.as_slice() else { panic!("{:?}", check.errors) };
    let show = |action: &racewalk_report::Action| format!("{}: {}", action.pid, action.statement.text);
    error.trace.iter().map(|step| step.actions.iter().map(show).collect::<Vec<_>>().join(", ")).collect()
}

fn file(path: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)).unwrap()
}

#[test]
fn ties_go_to_the_highest_pid_and_then_to_source_order() {
    let model = "byte n;
        active [2] proctype P() { if :: n = n + 1 :: n++ fi }
        active proctype Q() { n == 2; assert(false) }";
    assert_eq!(trace(model), ["1: n = n + 1", "0: n = n + 1", "2: n == 2", "2: assert(false)"]);
}

#[test]
fn a_shorter_run_beats_a_higher_pid() {
    let model = "active proctype P() { skip; assert(false) } active proctype Q() { skip; skip; assert(false) }";
    assert_eq!(trace(model), ["0: skip", "0: assert(false)"]);
}

#[test]
fn a_deadlock_beats_a_failing_step_from_its_level() {
    let check = safety("active proctype P() { if :: skip; assert(false) :: true; false fi }", |_| {});
    assert_eq!(
        check.errors.iter().map(|e| (e.kind, e.trace.len())).collect::<Vec<_>>(),
        [(ErrorKind::InvalidEndState, 1)]
    );
}

#[test]
fn a_step_shows_all_its_statements_up_to_the_one_that_fails() {
    let model = "chan c = [0] of { byte }; byte x;
        active proctype S() { atomic { x = 1; c!5 } }
        active proctype R() { atomic { c?x; assert(x == 1); x = 0 } }";
    assert_eq!(trace(model), ["0: x = 1, 0: c!5, 1: c?x, 1: assert(x == 1)"]);
}

#[test]
fn a_trace_has_the_values_that_change_and_what_is_printed() {
    let model = "mtype = { on }; typedef T { byte v[2] }; T t[2]; chan c = [2] of { mtype, bool };
        active proctype P() { t[1].v[0] = 7; c!on, true; printf(\"%d%%\\n\", 5); t[t[1].v[0]].v[0] = 1 }";
    let error = safety(model, |_| {}).errors.remove(0);
    let change = |step: usize| {
        error.trace[step].actions[0]
            .changes
            .iter()
            .map(|c| format!("{} {} {}", c.name, c.before, c.after))
            .collect::<String>()
    };
    assert_eq!([change(0), change(1)], ["t[1].v[0] 0 7", "c [] [(on, true)]"]);
    assert_eq!(error.trace[2].actions[0].output, "5%\n");
    assert_eq!(
        (error.kind, error.message.as_str()),
        (ErrorKind::ArrayIndex, "index 7 is outside t, whose indexes are 0 to 1")
    );
}

#[test]
fn a_very_long_step_is_abridged() {
    let model = "int i; active proctype P() { d_step { do :: i < 5000 -> i++ :: else -> break od; assert(i == 0) } }";
    let step = safety(model, |_| {}).errors.remove(0).trace.remove(0);
    assert_eq!(
        (step.actions.len() as u64 + step.omitted, step.actions.last().unwrap().statement.text.as_str()),
        (10_002, "assert(i == 0)")
    );
}

#[test]
fn threads_change_nothing() {
    // Wide levels, and many shortest ways to the error.
    let model = "byte x[4]; active [4] proctype P() { do :: x[_pid] < 14 -> x[_pid]++ :: assert(x[0] + x[1] + x[2] + x[3] < 15) od }";
    let on = |threads| {
        let check = safety(model, |job| job.limits.threads = Some(threads));
        (check.states, check.transitions, check.errors)
    };
    let one = on(1);
    assert!(one.0 > 20_000 && one.2[0].trace.len() == 31);
    assert!([2, 3, 16].into_iter().all(|threads| on(threads) == one));
}

#[test]
fn keep_going_traces_every_place_once() {
    let asserts: String = (0..70).map(|_| "assert(false);\n").collect();
    let check =
        safety(&format!("inline fail() {{ assert(0) }} init {{ {asserts} fail(); fail(); false }}"), keep_going);
    let steps: Vec<usize> = check.errors.iter().map(|error| error.trace.len()).collect();
    assert_eq!(steps, (1..=72).collect::<Vec<_>>());
    assert_eq!(check.errors[71].kind, ErrorKind::InvalidEndState);
}

#[test]
fn an_error_before_the_first_state_has_an_empty_trace() {
    let check = safety("byte zero;\nactive proctype P() {\nbyte x = 1 / zero; skip }", |_| {});
    assert_eq!(
        check.errors.iter().map(|e| (e.kind, e.place.line, e.trace.len())).collect::<Vec<_>>(),
        [(ErrorKind::DivisionByZero, 3, 0)]
    );
}

#[test]
fn the_least_integer_can_be_divided_by_minus_one() {
    let model = "int least = -2147483647 - 1, m = -1; init { assert(least / m == least && least % m == 0 && least / -1 == least) }";
    assert_eq!(safety(model, |_| {}).verdict, Verdict::Verified);
}

#[test]
fn the_deepest_expressions_fit_the_stacks() {
    for (open, close) in [("x - (", ")"), ("a[", "]"), ("x || (x && ", ")"), ("(x -> 0 : ", ")"), ("!", "")] {
        let model = |depth: usize| {
            format!("byte x, a[1]; init {{ assert({}x{} == 9) }}", open.repeat(depth), close.repeat(depth))
        };
        let deepest =
            move || (1..50).rev().map(|n| report(&model(50 * n), |_| {}).verdict).find(|&v| v != Verdict::Rejected);
        let thread = std::thread::Builder::new().stack_size(racewalk_check::STACK_BYTES).spawn(deepest);
        assert_eq!(thread.unwrap().join().unwrap(), Some(Verdict::Violated), "{open}");
    }
}

#[test]
fn a_choice_among_hundreds_keeps_its_else_and_its_escape() {
    let options = |option: fn(u32) -> String| (0..300).map(option).collect::<String>();
    let model = format!(
        "short x, got; chan c = [0] of {{ short }};
        active proctype S() {{ {{ do {} :: else -> break od }} unless {{ x == 299 }}; c!1000 }}
        active proctype R() {{ do {} :: c?1000 -> break od; assert(got == 298 && x == 299) }}",
        options(|n| format!(":: x == {n} -> c!x; x++\n")),
        options(|n| format!(":: atomic {{ c?{n} -> got = {n} }}\n")),
    );
    let check = safety(&model, |_| {});
    assert_eq!((check.verdict, check.states), (Verdict::Verified, 3 * 299 + 6));
    assert_eq!(
        safety(&model.replace("x == 299 }", "false }").replace("298 && x == 299", "299 && x == 300"), |_| {}).verdict,
        Verdict::Verified
    );
}

#[test]
fn only_a_whole_search_lists_what_is_unreached() {
    let model = "byte x; init { x++; x++; if :: x == 9 -> assert(false) :: else fi }";
    let listed = |check: Check| check.unreached.into_iter().map(|u| (u.statement, u.assertion)).collect::<Vec<_>>();
    assert_eq!(listed(safety(model, |_| {})), [("x == 9".to_owned(), false), ("assert(false)".to_owned(), true)]);
    assert_eq!(listed(safety(model, |job| job.options.depth = Some(1))), []);
}

#[test]
fn one_step_cannot_outrun_the_limits() {
    let wide = "byte a[8]; init { byte i; atomic { for (i : 0 .. 7) { byte v; select (v : 0 .. 30); a[i] = v } } }";
    assert_eq!(safety(wide, |job| job.limits.memory = Some(8 << 20)).reason, Some(Reason::Memory));
    let long = "int a, b; init { d_step { do :: a == -1 -> a = 0; b++ :: else -> a++ od } }";
    assert_eq!(
        safety(long, |job| job.limits.timeout = Some(std::time::Duration::from_millis(200))).reason,
        Some(Reason::Time)
    );
}

#[test]
fn a_huge_state_is_not_even_built_without_the_memory_for_it() {
    let fat = "active [100] proctype P() { byte a[100000]; a[0] = 1 }";
    let check = safety(fat, |job| job.limits.memory = Some(100 << 20));
    assert_eq!((check.reason, check.states), (Some(Reason::Memory), 0));
}

#[test]
fn a_loop_that_forgets_its_counter_is_endless_whatever_else_it_counts() {
    let model = "int count; init { byte i; atomic { do :: i < 10 -> count++ :: else -> break od } }";
    let check = safety(model, |job| job.options.no_reduce = false);
    assert_eq!(check.errors.iter().map(|error| error.kind).collect::<Vec<_>>(), [ErrorKind::EndlessAtomic]);
}

#[test]
fn no_line_end_or_continuation_hides_a_statement_in_a_comment() {
    for model in ["init { // note\r assert(false);\n skip }\n", "init { /* a *\\\n/ assert(false) /* b */; skip }"] {
        assert_eq!(safety(model, |_| {}).verdict, Verdict::Violated, "{model:?}");
    }
}

#[test]
fn a_trace_too_large_for_memory_is_mentioned_and_not_verified() {
    let report = report("int i; init { do :: i++; assert(i < 20000) od }", |job| job.limits.memory = Some(4 << 20));
    assert_eq!((report.verdict, report.checks[0].reason), (Verdict::Incomplete, Some(Reason::Memory)));
    assert!(report.diagnostics.iter().any(|diagnostic| diagnostic.message.contains("an error (assertion)")));
}

#[test]
fn the_examples_do_what_they_say() {
    let kinds = |name: &str| {
        safety(&file(&format!("examples/{name}.pml")), |_| {}).errors.iter().map(|e| e.kind).collect::<Vec<_>>()
    };
    assert_eq!(kinds("tickets"), [ErrorKind::Assertion]);
    assert_eq!(kinds("tickets_fixed"), []);
    assert_eq!(kinds("transfer"), [ErrorKind::InvalidEndState]);
}

#[test]
fn small_sizes_of_the_benchmarks_have_the_counts_that_spin_gives() {
    let cases = [
        ("coherence", "N", 2, 916, 2375),
        ("diners", "N", 4, 1965, 6776),
        ("pancakes", "N", 6, 721, 3601),
        ("pool", "CLIENTS", 2, 95980, 274782),
        ("ticket_lock", "N", 3, 8160, 21024),
        ("window", "WINDOW", 1, 718, 1982),
    ];
    for (name, parameter, value, states, transitions) in cases {
        let define = Define { name: parameter.to_owned(), value: value.to_string() };
        let check = safety(&file(&format!("bench/models/{name}.pml")), |job| job.input.defines.push(define.clone()));
        assert_eq!(
            (check.verdict, check.states, check.transitions),
            (Verdict::Verified, states, transitions),
            "{name}"
        );
    }
}

#[test]
fn a_leak_of_processes_ends_a_hasty_search_early_and_counts_at_a_limit() {
    let model = "proctype Child(chan done) { done!0 } active proctype Noise() { byte n; do :: n++ :: n = 3 * n od }
        init { chan done = [1] of { bit }; do :: run Child(done); done?0 :: break od }";
    let found = |quick_traces, max_states| {
        let check = safety(model, |job| {
            (job.options.no_reduce, job.options.quick_traces, job.limits.max_states) = (true, quick_traces, max_states);
        });
        assert_eq!((check.errors[0].kind, check.errors[0].shortest), (ErrorKind::TooManyProcesses, false));
        check.states
    };
    let early = found(true, None);
    assert!(early < 300_000, "{early}");
    assert_eq!(found(false, Some(early + early / 2)), early + early / 2);
}
