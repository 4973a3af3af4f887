//! What the reductions save, what they say of themselves, and that they leave traces as they were.

use racewalk_report::{Check, Control, ErrorKind, Input, Job, Outcome, Reason, Verdict};

fn check(source: &str, adjust: impl Fn(&mut Job)) -> Check {
    let mut job = Job { input: Input::single("m.pml", source), ..Job::default() };
    adjust(&mut job);
    match racewalk_check::run(&job, &Control::default(), &|_| {}) {
        Outcome::Done(mut report) if report.verdict != Verdict::Rejected => report.checks.remove(0),
        other => panic!("{other:?}"),
    }
}

fn off_because(check: &Check, name: &str) -> Option<String> {
    check.reductions.iter().find(|reduction| reduction.name == name).unwrap().off_because.clone()
}

/// Tills that sell one item each. `sale` takes it from the stock.
fn tills(count: u32, sale: &str) -> String {
    format!(
        "byte stock = {count}, sold;
        active [{count}] proctype till() {{ byte seen; {sale}; sold++ }}
        active proctype audit() {{ sold == {count}; assert(stock == 0) }}"
    )
}

#[test]
fn forty_equal_processes_are_counted_and_not_told_apart() {
    let check = check(&tills(40, "atomic { seen = stock; stock = seen - 1 }"), |_| {});
    // How many have not begun, and how many of the rest have finished.
    assert_eq!((check.verdict, check.states, off_because(&check, "symmetry")), (Verdict::Verified, 41 * 42 / 2, None));
}

#[test]
fn whatever_can_tell_processes_apart_switches_symmetry_off() {
    let cases = [
        ("stock = stock - 1 + (_pid > 99)", "till uses its pid"),
        ("stock = stock - 1 + (_nr_pr > 99)", "the model uses _nr_pr"),
        ("stock = stock - 1 + (pc_value(0) > 99)", "the model looks at other processes"),
        ("stock = stock - 1 + (_last > 99)", "the end of a process has a condition or an effect"),
    ];
    for (sale, why) in cases {
        assert_eq!(off_because(&check(&tills(3, sale), |_| {}), "symmetry").as_deref(), Some(why));
    }
    assert_eq!(off_because(&check(&tills(3, "printf(\"%d\", _pid); stock--"), |_| {}), "symmetry"), None);
}

#[test]
fn a_lesson_keeps_its_shortest_trace() {
    let model = tills(3, "seen = stock; stock = seen - 1");
    let (reduced, unreduced) = (check(&model, |_| {}), check(&model, |job| job.options.no_reduce = true));
    assert!(reduced.states < unreduced.states / 4);
    assert_eq!(reduced.errors, unreduced.errors);
}

#[test]
fn a_reduced_trace_has_every_statement_with_real_pids_and_values() {
    let error =
        check(&tills(4, "seen = stock; stock = seen - 1"), |job| job.options.quick_traces = true).errors.remove(0);
    assert_eq!((error.kind, error.shortest, error.trace.len()), (ErrorKind::Assertion, false, 3 * 4 + 2));
    for pid in 0..4 {
        let own = error.trace.iter().flat_map(|step| &step.actions).filter(|action| action.pid == pid);
        assert_eq!(
            own.map(|action| action.statement.text.as_str()).collect::<Vec<_>>(),
            ["seen = stock", "stock = seen - 1", "sold++"]
        );
    }
    assert!(error.values.iter().filter(|binding| binding.name == "seen").all(|binding| binding.value != "0"));
}

#[test]
fn a_pipeline_needs_no_promises_about_its_channels() {
    let model = "chan link[9] = [2] of { byte }; byte seen[9];
        proctype stage(chan from, to) { byte v; end: do :: from?v -> seen[_pid] = seen[_pid] + v; assert(seen[_pid] < 9); to!v od }
        init { byte i; atomic { for (i : 0 .. 7) { run stage(link[i], link[i + 1]) } }; link[0]!1; link[0]!2 }";
    let check = check(model, |_| {});
    assert!(check.verdict == Verdict::Verified && check.states < 10, "{check:?}");
}

#[test]
fn a_private_loop_does_not_hide_another_process() {
    let model = "bit x; active proctype Other() { x = 1; assert(!x) } active proctype Other2() { x = 0 }
        active proctype Busy() { byte n; do :: n != 7 -> n = (n + 1) % 3 od }";
    assert_eq!(check(model, |job| job.options.quick_traces = true).verdict, Verdict::Violated);
}

#[test]
fn a_step_includes_the_moves_of_a_process_that_it_starts_and_hands_over_to() {
    let model = "chan c = [0] of { byte }; byte g, h; proctype Q() { c?g }
        active proctype R() { h == 1 -> assert(g == 1) }
        active proctype P() { h = 1; atomic { run Q(); c!1 } }";
    assert_eq!(check(model, |_| {}).verdict, Verdict::Violated);
}

#[test]
fn a_store_that_nobody_reads_keeps_its_checks() {
    for (store, kind) in [("log[i] = 1", ErrorKind::ArrayIndex), ("log[0] = 6 / (i - 2)", ErrorKind::DivisionByZero)] {
        let check = check(&format!("byte log[2]; init {{ byte i; do :: {store}; i++ od }}"), |job| {
            job.options.quick_traces = true
        });
        assert_eq!((check.errors[0].kind, off_because(&check, "write_only_variables")), (kind, None));
    }
}

#[test]
fn an_explosion_names_its_cause() {
    let model = "bit small;\nint big;\nactive [2] proctype P() { do :: big = 3 * big + small :: big != -1 -> big++; small = big & 1 od }";
    let check = check(model, |job| job.limits.memory = Some(1 << 20));
    assert_eq!(check.reason, Some(Reason::Memory));
    let first = &check.spreads[0];
    assert_eq!((first.kind.as_str(), first.name.as_str(), first.place.line), ("variable", "big", 2));
}

/// Clients that each talk to a server of their own, by rendezvous.
fn conversations(count: u32, last_answer: u32) -> String {
    format!(
        "chan ask[{count}] = [0] of {{ byte }}; chan tell[{count}] = [0] of {{ byte }};
        active [{count}] proctype client() {{
            byte answer;
            do :: answer < 8 -> ask[_pid]!answer; tell[_pid]?answer :: else -> break od;
            assert(answer == {last_answer})
        }}
        active [{count}] proctype server() {{ byte n; end: do :: ask[_pid - {count}]?n -> tell[_pid - {count}]!n + 1 od }}"
    )
}

#[test]
fn stubborn_sets_take_over_where_they_save_time() {
    let small = check(&conversations(2, 8), |_| {});
    assert_eq!(off_because(&small, "stubborn_sets").as_deref(), Some("they were not seen to pay for their cost"));
    let large = check(&conversations(12, 8), |_| {});
    assert_eq!((large.verdict, off_because(&large, "stubborn_sets")), (Verdict::Verified, None));
    assert!(large.states < 100, "{large:?}");
    assert_eq!(
        check(&conversations(12, 9), |job| (job.options.stubborn, job.options.quick_traces) = (true, true)).errors[0]
            .kind,
        ErrorKind::Assertion
    );
}

#[test]
fn stubborn_sets_take_over_where_memory_runs_out() {
    let check = check(&conversations(12, 8), |job| job.limits.memory = Some(1 << 20));
    assert_eq!((check.verdict, off_because(&check, "stubborn_sets")), (Verdict::Verified, None));
}

#[test]
fn a_blocked_rival_counts_if_another_process_can_wake_it() {
    let model = "bit x, go; active proctype Waker() { go = 1 } active proctype Rival() { go -> x = 1 }
        active proctype Reader() { assert(x == 0) }";
    assert_eq!(check(model, |job| job.options.stubborn = true).verdict, Verdict::Violated);
}

#[test]
fn a_process_that_waits_on_very_many_channels_can_be_woken_by_each() {
    let others: String = (1..16).map(|channel| format!(":: q[{channel}]?_ ")).collect();
    let model = format!(
        "chan q[16] = [1] of {{ bit }}; chan d = [1] of {{ bit }}; bit a[2], g, h;
        active proctype Sender() {{ h = 1; q[15]!1 }}
        active proctype Waiter() {{ if :: q[0]?a[len(d)] {others} fi; assert(g == 1 && a[0] + h < 3) }}
        active proctype Setter() {{ g = 1 }}"
    );
    assert_eq!(check(&model, |job| job.options.stubborn = true).verdict, Verdict::Violated);
}
