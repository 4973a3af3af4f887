//! Properties of states and of runs: their verdicts, their runs and their wording.

use racewalk_report::Verdict::{Incomplete, Rejected, Verified, Violated};
use racewalk_report::{
    Check, Control, Cycle, ErrorKind, Idle, Input, Job, Outcome, Property, Readiness, Reason, Report, Verdict, Words,
};

/// `Slow` can always finish, and `Flicker` only now and then.
const RIVALS: &str = "\
bit flag; bool slow, flicker;
active proctype Flip() { do :: flag = 1 - flag od }
active proctype Slow() { slow = true; end: false }
active proctype Flicker() { atomic { flag == 1 -> flicker = true }; end: false }
";

fn report(source: &str, adjust: impl Fn(&mut Job)) -> Report {
    let mut job = Job { input: Input::single("m.pml", source), ..Job::default() };
    adjust(&mut job);
    match racewalk_check::run(&job, &Control::default(), &|_| {}) {
        Outcome::Done(report) => report,
        other => panic!("{other:?}"),
    }
}

fn ask(source: &str, words: Words<&str>, adjust: impl Fn(&mut Job)) -> Check {
    let mut report = report(source, |job| {
        job.options.properties = vec![Property::Words(words.map(str::to_owned))];
        adjust(job);
    });
    assert_eq!(report.checks.len(), 1, "{:?}", report.diagnostics);
    report.checks.remove(0)
}

fn fair(job: &mut Job) {
    job.options.fair = true;
}

#[track_caller]
fn assert_verdicts(source: &str, adjust: impl Fn(&mut Job), expected: &[(&str, Verdict)]) {
    for no_reduce in [false, true] {
        let report = report(source, |job| {
            job.options.no_reduce = no_reduce;
            adjust(job);
        });
        let found: Vec<_> = report.checks.iter().map(|check| (check.name.as_str(), check.verdict)).collect();
        assert_eq!(found, expected, "{:?}", report.diagnostics);
    }
}

fn statements(check: &Check) -> Vec<&str> {
    let run = check.errors.first().or(check.example.as_ref()).unwrap();
    run.trace.iter().map(|step| step.actions[0].statement.text.as_str()).collect()
}

fn cycle(check: &Check) -> &Cycle {
    check.errors[0].cycle.as_ref().unwrap()
}

#[test]
fn one_job_checks_everything_and_no_claim_hides_a_deadlock() {
    let model = "bit x; active proctype P() { progress: x = 1; accept: x == 0 }
        ltl soon { <> x } ltl zero { [] !x } never { do :: x == 2 -> break :: else od }";
    let verdicts = [Violated, Verified, Violated, Verified, Violated, Verified];
    let names = ["safety", "soon", "zero", "never_0", "accept_cycles", "non_progress"];
    assert_verdicts(model, |_| {}, &names.into_iter().zip(verdicts).collect::<Vec<_>>());
    assert_verdicts(
        model,
        |job| job.options.properties = vec![Property::Claim("soon".into()); 2],
        &[("soon", Verified)],
    );
    let unknown = report(model, |job| job.options.properties = vec![Property::Claim("son".into())]);
    assert_eq!(
        (unknown.verdict, unknown.diagnostics[0].help.as_deref()),
        (Rejected, Some("it has soon, zero, never_0"))
    );
}

#[test]
fn invariants_share_a_search_that_goes_on_until_each_is_decided() {
    let model = "byte x; init { assert(false); do :: x < 9 -> x++ od } ltl late { [] x < 9 } ltl never_ { [] x < 10 }";
    let checks = report(model, |job| job.options.no_reduce = true).checks;
    let found: Vec<_> =
        checks.iter().map(|check| (check.states, check.errors.first().map(|error| error.trace.len()))).collect();
    assert_eq!(found, [(20, Some(1)), (20, Some(19)), (20, None)]);
}

#[test]
fn a_reachable_state_comes_with_a_shortest_run() {
    let reached = ask(RIVALS, Words::Reachable("flicker"), |_| {});
    assert_eq!((reached.verdict, statements(&reached)), (Verified, vec!["flag = 1 - flag", "flag == 1"]));
    assert!(reached.errors.is_empty());
    assert_eq!(ask(RIVALS, Words::Reachable("flag == 2"), |_| {}).verdict, Violated);
    assert_eq!(ask(RIVALS, Words::Never("Slow@end && !slow"), |_| {}).verdict, Verified);
    assert_eq!(ask(RIVALS, Words::Always("slow -> Slow@end"), |_| {}).verdict, Verified);
    assert_eq!(ask(RIVALS, Words::Reachable("flag == 2"), |job| job.limits.max_states = Some(2)).verdict, Incomplete);
}

#[test]
fn a_lasso_says_who_is_starved_and_what_fairness_would_change() {
    let idle = |pid, could_move| Idle { pid, could_move };
    let slow = ask(RIVALS, Words::Eventually("slow"), |_| {});
    assert_eq!(statements(&slow), ["flag = 1 - flag"; 2]);
    let starved = vec![idle(1, Readiness::Always), idle(2, Readiness::Sometimes)];
    assert_eq!(*cycle(&slow), Cycle { start: 0, idle: starved, verdict_if_fair: Some(Verified) });
    assert_eq!(ask(RIVALS, Words::Eventually("slow"), fair).verdict, Verified);

    assert_eq!(cycle(&ask(RIVALS, Words::Eventually("flicker"), |_| {})).verdict_if_fair, Some(Violated));
    let flicker = ask(RIVALS, Words::Eventually("flicker"), fair);
    let starved = vec![idle(1, Readiness::Never), idle(2, Readiness::Sometimes)];
    assert_eq!(*cycle(&flicker), Cycle { start: 1, idle: starved, verdict_if_fair: None });
}

#[test]
fn a_lasso_has_no_step_that_only_the_claim_needs() {
    let model = "bool asked, told; bit x; active proctype A() { asked = true; told = true }
        active proctype Spin() { do :: x = 1; x = 0 od } active proctype Bystander() { skip; skip }";
    let check = ask(model, Words::LeadsTo("asked", "told"), |_| {});
    assert_eq!((statements(&check), cycle(&check).start), (vec!["asked = true", "x = 1", "x = 0"], 1));
}

#[test]
fn a_run_that_ends_repeats_its_last_state_but_is_no_cycle_without_progress() {
    let model = "byte x; init { x = 1 }";
    for adjust in [|_: &mut Job| {}, fair] {
        let check = ask(model, Words::Eventually("x == 2"), adjust);
        assert_eq!((statements(&check), cycle(&check).start), (vec!["x = 1", "}"], 2));
    }
    assert_verdicts(model, |job| job.options.properties = vec![Property::NonProgress], &[("non_progress", Verified)]);
}

#[test]
fn a_cause_that_never_happens_proves_nothing() {
    let vacuous = ask(RIVALS, Words::LeadsTo("flag == 2", "slow"), |_| {});
    assert_eq!((vacuous.verdict, vacuous.reason), (Incomplete, Some(Reason::Vacuous)));
    // Here the cause happens, but is never without its effect.
    assert_eq!(ask(RIVALS, Words::LeadsTo("slow", "Slow@end"), |_| {}).verdict, Verified);
}

#[test]
fn a_run_time_error_keeps_a_property_from_being_proved() {
    let crashes = "byte a[2], i; init { if :: i = 2 :: skip fi; a[i] = 1 }";
    let sound = "byte a[2], i; init { i = 2; i = 0; a[0] = 1 }";
    let cases = [
        (crashes, Words::Eventually("a[0]")),
        (crashes, Words::Always("i < 3")),
        (crashes, Words::Reachable("i == 3")),
        (sound, Words::Always("a[i] < 2")),
        (sound, Words::Eventually("a[i] == 1")),
        ("byte z; byte y = 1 / z; init { skip }", Words::Eventually("y")),
        ("byte z; byte y = 1 / z; init { skip }", Words::Always("true")),
    ];
    for (model, words) in cases {
        assert_eq!(ask(model, words, |_| {}).reason, Some(Reason::RunTimeError), "{words}");
    }
    assert_eq!(ask(crashes, Words::Always("i < 2"), |_| {}).verdict, Violated);
    assert_eq!(ask(sound, Words::Always("i < 2 -> a[i] < 2"), |_| {}).verdict, Verified);
    assert_eq!(ask("bit x; init { assert(false); x = 1 }", Words::Eventually("x"), |_| {}).verdict, Verified);
}

#[test]
fn comments_state_properties_with_macros_and_names() {
    let model = "/* racewalk: always x <= TOP\n * racewalk(climbs): x == 0 leads to x == TOP\n * racewalk is run on this. **/
        #define TOP 2\n#if 0\n// racewalk: always false\n#endif
        byte x; active proctype P() { x++; here: x++ } // racewalk: reachable P@here;\r\n/** racewalk: never x == 1 **/";
    let names = ["safety", "always x <= TOP", "climbs", "reachable P@here", "never x == 1"];
    let expected: Vec<_> = names.into_iter().zip([Verified, Verified, Verified, Verified, Violated]).collect();
    assert_verdicts(model, |_| {}, &expected);
}

#[test]
fn a_property_that_cannot_be_read_is_refused_at_its_place() {
    let wrong = ["alwys x", "always", "always y", "always x x", "x leads to", "always [] x", "", "always _pid == 0"];
    for text in wrong {
        let report = report(&format!("bit x;\n/* racewalk: {text} */\ninit {{ skip }}"), |_| {});
        assert_eq!((report.verdict, report.diagnostics[0].place.as_ref().unwrap().line), (Rejected, 2), "{text}");
    }
    for text in ["", "x) || (x", "x } ltl { x", "x /* open", "#define x 1", "é"] {
        let asked = Property::Words(Words::LeadsTo("x".to_owned(), text.to_owned()));
        let report = report("bit x; init { skip }", |job| job.options.properties = vec![asked.clone()]);
        assert_eq!(report.verdict, Rejected, "{text}");
        assert_eq!(report.diagnostics[0].place.as_ref().unwrap().file, "<command line>");
    }
}

#[test]
fn a_never_claim_can_assert_count_and_wait_for_a_timeout() {
    let model = "byte x; active proctype P() { x = 1; x = 2; end: false }
        never asserts { do :: atomic { x == 2 -> assert(x != 2) } :: x != 2 od }
        never counts { byte n; do :: d_step { x < 2 -> n++ } :: x == 2 -> assert(n == 2) od }
        never waits { do :: timeout && x < 2 -> break :: else od }
        never stops { do :: timeout -> break :: else od }";
    let expected =
        [("safety", Verified), ("asserts", Violated), ("counts", Verified), ("waits", Verified), ("stops", Violated)];
    assert_verdicts(model, |_| {}, &expected);
    let error = report(model, |_| {}).checks.remove(1).errors.remove(0);
    assert_eq!((error.kind, error.place.line, error.trace.len()), (ErrorKind::Claim, 2, 2));
}

#[test]
fn fairness_counts_a_receiver_as_moving_but_never_as_ready() {
    let always_served = "chan c = [0] of { bit }; bool done; active proctype S() { do :: c!0 od }
        active proctype R() { do :: c?_ :: done = true od }";
    let passed_over = "chan c = [0] of { bit }; bool done; active proctype S() { do :: c!0 od }
        active proctype R() { do :: c?_ od } active proctype Other() { c?_; done = true }";
    for model in [always_served, passed_over] {
        assert_eq!(ask(model, Words::Eventually("done"), fair).verdict, Violated);
    }
}

#[test]
fn reduction_does_not_make_a_fair_run_look_unfair() {
    let second_receiver = "chan c = [2] of { bit }; bool done; active proctype S() { do :: c!0 od }
        active proctype R() { do :: c?_ od } active proctype Other() { c?_; done = true }";
    let second_waiter = "bool done; active proctype A() { bit l; do :: timeout; l = 1 - l; l < 2 od }
        active proctype B() { atomic { timeout -> done = true } }";
    for model in [second_receiver, second_waiter] {
        assert_eq!(ask(model, Words::Eventually("done"), fair).verdict, Violated);
    }
}

#[test]
fn fairness_works_for_the_most_processes_that_there_can_be() {
    let model =
        "byte turn; bit t; active [254] proctype P() { do :: atomic { turn == _pid -> turn = (turn + 1) % 254 } od }
        active proctype Spin() { do :: t = 1 - t; t < 2 od }";
    assert_eq!(ask(model, Words::LeadsTo("turn == 253", "turn == 252"), fair).verdict, Verified);
    let check = ask(model, Words::Eventually("turn == 255"), fair);
    assert!(cycle(&check).idle.is_empty() && check.errors[0].trace.len() > 254);
}

#[test]
fn a_temporal_operator_takes_in_a_comparison() {
    let model = "bit t; active [2] proctype P() { do :: t = 1 - t od } ltl bare { []<> _last == 1 }";
    assert_verdicts(model, |_| {}, &[("safety", Verified), ("bare", Violated)]);
    assert_verdicts(model, fair, &[("safety", Verified), ("bare", Verified)]);
}

#[test]
fn a_lasso_does_not_depend_on_the_threads() {
    let model = "byte a[3]; bool done; active [3] proctype P() { do :: a[_pid] = (a[_pid] + 1) % 40 od }
        ltl late { <> [] (a[0] + a[1] + a[2] != 100) }";
    let run = |threads| {
        let mut report = report(model, |job| (job.limits.threads, job.options.fair) = (Some(threads), true));
        (report.checks[1].states, report.checks.remove(1).errors)
    };
    let alone = run(1);
    assert!(alone.0 > 30_000 && alone.1.len() == 1 && alone == run(4));
}

#[test]
fn limits_never_give_verified_and_hide_no_early_cycle() {
    let huge =
        "int a, b; bit t; active proctype P() { do :: a++ :: b++ od } active proctype Q() { do :: t = 1 - t od }";
    type Limit = fn(&mut Job);
    let limits: [(Limit, Reason); 3] = [
        (|job| job.limits.max_states = Some(5000), Reason::States),
        (|job| job.limits.memory = Some(2 << 20), Reason::Memory),
        (|job| job.options.depth = Some(9), Reason::Depth),
    ];
    for (limit, reason) in limits {
        let holds = ask(huge, Words::Eventually("a + b < 0"), |job| {
            limit(job);
            fair(job);
        });
        assert_eq!((holds.verdict, holds.reason), (Incomplete, Some(reason)));
        assert_eq!(cycle(&ask(huge, Words::Eventually("a + b < 0"), limit)).verdict_if_fair, Some(Incomplete));
    }
}

#[test]
fn no_property_in_a_comment_is_dropped_or_cut_short() {
    let verdict =
        |comment: &str| report(&format!("byte x; active proctype P() {{ x = 1 }}\n{comment}\n"), |_| {}).verdict;
    let broken = [
        "/* racewalk: always x < 2\n *   && x == 0 */",
        "// racewalk: always x < 2\n//   && x == 0",
        "// racewalk: always x < 2 \\\n && x == 0",
        "//\u{a0}racewalk: always x == 0",
    ];
    assert_eq!(broken.map(verdict), [Violated; 4]);
    let malformed = [
        "// racewalk(mutual-exclusion): always x == 0",
        "// racewalk(m) always x == 0",
        "// Racewalk: always x == 0",
        "// racewalk always x == 0",
        "/* racewalk: always x < 2\n always x == 0 */",
    ];
    assert_eq!(malformed.map(verdict), [Rejected; 5]);
    let prose = [
        "/* racewalk: always x < 2\n\n So says the manual. */",
        "// racewalk: always x < 2\n// is all",
        "// racewalk checks this",
    ];
    assert_eq!(prose.map(verdict), [Verified; 3]);
}

#[test]
fn a_reference_that_cannot_mean_what_it_seems_to_gets_a_warning() {
    let cases = [
        ("proctype P() { skip; cs: skip } init { run P() }", "P[0]@cs", "never a `P`"),
        ("active [2] proctype P() { skip; cs: skip }", "P@cs", "lowest pid"),
        ("inline f() { skip; cs: skip } active proctype P() { f(); f() }", "P@cs", "several places"),
        ("bit x; active proctype P() { atomic { x = 1; cs: x = 0 } }", "P@cs", "indivisible"),
        ("bit x; active proctype P() { atomic { x = 1; accept: x = 0 } }", "false", "indivisible"),
    ];
    for (model, condition, said) in cases {
        let report =
            report(model, |job| job.options.properties = vec![Property::Words(Words::Never(condition.to_owned()))]);
        assert!(matches!(&report.diagnostics[..], [only] if only.message.contains(said)), "{:?}", report.diagnostics);
    }
}

#[test]
fn a_process_whose_step_is_an_error_is_ready_to_move() {
    let model = "bool done; byte i; active proctype Idle() { do :: !done od } active proctype W() { done = 1 / i }";
    assert_eq!(ask(model, Words::Eventually("done"), fair).reason, Some(Reason::RunTimeError));
}

#[test]
fn a_property_sees_a_timeout_but_no_process_as_enabled_by_it() {
    let model = "active proctype P() { do :: timeout od }";
    assert_eq!(ask(model, Words::Always("timeout && !enabled(0)"), |_| {}).verdict, Verified);
    assert_eq!(ask(model, Words::Eventually("enabled(0)"), |_| {}).verdict, Violated);
}

#[test]
fn a_claim_that_blocks_inside_atomic_drops_the_run() {
    let model = "byte x; active proctype P() { x = 1 } never { atomic { x == 0; x == 1 } }";
    assert_verdicts(model, |_| {}, &[("safety", Verified), ("never_0", Verified)]);
}

#[test]
fn states_that_end_in_words_of_ones_are_told_apart() {
    let model = "bool done; byte pad[4]; active proctype P() { int a[4];
        do :: d_step { a[0] == a[1] && a[2] == a[3]; a[0] = ~a[0]; a[1] = ~a[1]; a[2] = ~a[2]; a[3] = ~a[3] } od }";
    assert_eq!(ask(model, Words::Eventually("done"), |_| {}).verdict, Violated);
}
