//! What is said about a counterexample: its patterns, the steps that matter, and how rare it is.

use racewalk_report::{Check, Control, Input, Job, Outcome, Report};

fn report(source: &str, asks_for_count: bool) -> Report {
    let mut job = Job { input: Input::single("m.pml", source), ..Job::default() };
    job.options.interleavings = asks_for_count;
    match racewalk_check::run(&job, &Control::default(), &|_| {}) {
        Outcome::Done(report) if !report.checks.is_empty() => report,
        other => panic!("{other:?}"),
    }
}

fn safety(source: &str) -> Check {
    report(source, false).checks.remove(0)
}

fn insights(source: &str) -> Vec<String> {
    let error = report(source, false).checks.into_iter().flat_map(|check| check.errors).next().unwrap();
    error.insights.into_iter().map(|insight| format!("{}: {}", insight.pattern, insight.text)).collect()
}

fn tills(count: usize) -> String {
    format!(
        "byte stock = {count}, sold; active [{count}] proctype till() {{ byte seen; seen = stock; stock = seen - 1; sold++ }}
        active proctype audit() {{ sold == {count}; assert(stock == 0) }}"
    )
}

#[test]
fn a_lost_update_names_the_read_the_change_and_the_store() {
    let expected = "lost_update: till 0 read stock = 2 at step 2; till 1 changed it to 1 at step 3; \
                    till 0 overwrote that at step 5 with a value computed from its old read";
    assert_eq!(insights(&tills(2)), [expected]);
    let through_a_global_slot = "byte n, done, slot[2];
        active [2] proctype P() { byte t; slot[_pid] = n; t = slot[_pid] + 1; n = t; done++; assert(done < 2 || n == 2) }";
    assert!(matches!(&insights(through_a_global_slot)[..], [only] if only.starts_with("lost_update: P 0 read n = 0")));
}

#[test]
fn a_check_then_act_needs_a_test_that_has_become_false() {
    let direct = "byte seats = 1, sold; active [2] proctype P() { end: seats > 0; seats--; assert(seats < 9) }";
    let expected = "check_then_act: P 0 passed the test `seats > 0` at step 2; P 1 changed seats at step 3, which made it \
                    false; P 0 went ahead with `seats--` at step 4";
    assert_eq!(insights(direct), [expected]);
    let by_else = direct.replace("end: seats > 0;", "if :: seats == 0 -> end: false :: else fi;");
    let by_copy = "bit lock; byte inside; active [2] proctype P() { bit t; t = lock; end: t == 0; lock = 1; inside++; assert(lock && inside == 1) }";
    let by_probe = "chan c = [1] of { bit }; byte n; active proctype S() { c!0 } active [2] proctype R() { end: nempty(c); n++; assert(n < 2); end2: c?_ }";
    assert!(matches!(&insights(&by_else)[..], [only] if only.contains("passed the test `else`")));
    assert!(
        matches!(&insights(by_copy)[..], [only] if only.contains("having tested only its old read")),
        "{:?}",
        insights(by_copy)
    );
    // Both tests are still true when the processes act.
    assert_eq!(insights(by_probe), [""; 0]);
}

#[test]
fn no_pattern_is_claimed_that_the_trace_does_not_show() {
    let models = [
        // The second store is not computed from the read.
        "byte x, done; active [2] proctype P() { byte t; t = x; x = 5; done++; assert(done < 2 || t == 5) }",
        // The read and the store are one step.
        "byte x; active [2] proctype P() { byte t; atomic { t = x; x = t + 1 }; assert(x < 2) }",
        // The process itself makes its test false.
        "byte x; active proctype P() { x == 0; x = 1; x = 2; assert(x == 0) }",
        // The other's change leaves the test true.
        "byte x = 1, y; active proctype P() { x > 0; y == 1; x++; assert(x < 3) } active proctype Q() { x = 2; y = 1 }",
        // The process looks again.
        "byte x, y, z; active proctype P() { x == 0; z = 0 * z; y = 1; x == 1; z = 1; assert(!z) } active proctype Q() { y == 1; x = 1 }",
        // There is a lost update, but the failure has nothing to do with it.
        "byte x, a, b; active proctype P() { byte t; t = x; a = 1; b == 1; x = t + 1; assert(b == 0) } active proctype Q() { a == 1; x++; b = 1 }",
    ];
    for model in models {
        assert_eq!(insights(model), [""; 0], "{model}");
    }
}

#[test]
fn a_deadlock_says_who_waits_for_whom() {
    let diners = "bool fork[3]; active [3] proctype D() { byte left = _pid, right = (_pid + 1) % 3;
        do :: atomic { !fork[left] -> fork[left] = true }; atomic { !fork[right] -> fork[right] = true }; fork[left] = false; fork[right] = false od }";
    let said = insights(diners);
    assert_eq!(
        said[0],
        "waits: D 0 waits for a change of fork[1], which is true since step 2, and D 1 could change it if it went on"
    );
    assert_eq!(said[3..], ["wait_cycle: D 0 waits for D 1, which waits for D 2, which waits for D 0"]);

    let polite = "chan a = [0] of { bit }; chan b = [1] of { bit }; active proctype P() { a?_; b!0 } active proctype Q() { b?_; a!0 }";
    assert_eq!(insights(polite)[2], "wait_cycle: P 0 waits for Q 1, which waits for P 0");
    let alone =
        "chan c = [1] of { bit }; byte x, y; active proctype P() { c!0; c!0 } active proctype Q() { x == 0 && y == 1 }";
    let expected = [
        "waits: P 0 waits for room in c, which is full, and no other process is left to receive from it",
        "waits: Q 1 waits for a change of y, which is 0, and no other process is left to change it",
    ];
    assert_eq!(insights(alone), expected);
}

#[test]
fn the_steps_that_matter_are_those_that_the_failure_depends_on() {
    let model = "chan c = [2] of { byte }; byte noise, x;
        active proctype S() { byte v; v = 4; noise = 1; c!v; c!9 } active proctype R() { len(c) == 2; noise = 2; c?x; assert(x != 4) }";
    let error = safety(model).errors.remove(0);
    let mattering: Vec<&str> =
        error.trace.iter().filter(|step| step.matters).map(|step| step.actions[0].statement.text.as_str()).collect();
    assert_eq!(mattering, ["v = 4", "c!v", "c!9", "len(c) == 2", "c?x", "assert(x != 4)"]);
}

#[test]
fn a_broken_invariant_is_explained_too() {
    let model = tills(2).replace("assert(stock == 0)", "skip") + "/* racewalk: always stock + sold <= 2 */";
    assert!(matches!(&insights(&model)[..], [only] if only.starts_with("lost_update")));
}

fn counts(check: Check) -> Option<(String, String)> {
    check.interleavings.map(|counts| (counts.failing, counts.total))
}

fn pair(steps: usize) -> String {
    format!("byte x; active [2] proctype P() {{ {} }}", vec!["x++"; steps].join("; "))
}

#[test]
fn interleavings_are_counted_exactly() {
    let of = |failing: &str, total: &str| Some((failing.to_owned(), total.to_owned()));
    for (steps, total) in [(2, "6"), (3, "20"), (4, "70"), (5, "252"), (10, "184756")] {
        assert_eq!(counts(safety(&pair(steps))), of("0", total));
    }
    assert_eq!(counts(safety(&tills(2))), of("12", "20"));
    assert_eq!(counts(safety(&tills(3))), of("1512", "1680"));
    assert_eq!(
        counts(report(&pair(100), true).checks.remove(0)),
        of("0", "90548514656103281165404177077484163874504589675413336841320")
    );
    // A deadlock and a run-time error fail a run too, and a failed assertion does not end it.
    assert_eq!(counts(safety("byte x; active proctype P() { x = 1 } active proctype Q() { x == 0 }")), of("1", "2"));
    assert_eq!(
        counts(safety("byte x; active proctype P() { x = 1; skip } active proctype Q() { x = 2 / x }")),
        of("1", "3")
    );
    assert_eq!(
        counts(safety("active proctype P() { assert(false); skip } active proctype Q() { skip }")),
        of("3", "3")
    );
    // Only when Q is removed decides this one, and that makes no second run.
    assert_eq!(
        counts(safety("bit x; active proctype P() { x; assert(_nr_pr == 1) } active proctype Q() { x = 1 }")),
        of("1", "1")
    );
}

#[test]
fn runs_that_never_end_are_not_counted() {
    let endless = "bit x; init { do :: x = 1 - x :: break od }";
    assert_eq!((counts(safety(endless)), report(endless, false).diagnostics.len()), (None, 0));
    assert!(report(endless, true).diagnostics[0].message.contains("never ends"));
}

#[test]
fn a_spoiled_test_is_blamed_for_what_comes_after_the_act() {
    let found = insights(include_str!("../../../examples/tickets.pml"));
    assert!(matches!(&found[..], [only] if only.starts_with("check_then_act: kiosk 0 passed the test")), "{found:?}");
}

#[test]
fn a_read_in_a_declaration_can_be_stale() {
    let started =
        "byte x; proctype W() { byte t = x; x = t + 1 } init { run W(); run W(); _nr_pr == 1; assert(x == 2) }";
    let active = "byte x, n; active [2] proctype W() { byte t = x; x = t + 1; n++; assert(n < 2 || x == 2) }";
    for (model, read) in [(started, "read x = 0 at step"), (active, "read x = 0 when it started")] {
        let found = insights(model);
        assert!(matches!(&found[..], [only] if only.starts_with("lost_update") && only.contains(read)), "{found:?}");
    }
}

#[test]
fn restoring_a_value_after_seeing_its_change_is_no_lost_update() {
    let model = "byte turn; active proctype A() { byte t; t = turn; turn = 1; turn == 2; turn = t; assert(turn == 9) }
        active proctype B() { turn == 1; turn = 2 }";
    assert_eq!(insights(model), [""; 0]);
}

#[test]
fn a_pid_that_is_used_again_makes_no_second_run() {
    let total = |model: &str| counts(safety(model)).unwrap().1;
    assert_eq!(total("byte x; proctype W() { x++ } init { run W(); run W() }"), "3");
    // Each order of three chains of three steps, whose first steps are in a given order.
    assert_eq!(total("byte x; proctype W() { x++; x++ } init { run W(); run W(); run W() }"), "280");
    assert!(
        report("proctype W() { skip } init { do :: _nr_pr == 1 -> run W() od }", true).diagnostics[0]
            .message
            .contains("never ends")
    );
}

#[test]
fn an_abridged_trace_has_every_choice_and_the_whole_explanation() {
    let model = "byte total, done; int i;
        active [2] proctype adder() { byte seen; i == 100; seen = total; total = seen + 1; done++ }
        active proctype counter() { do :: i < 100 -> i++ :: else -> break od; done == 2;
          do :: i < 200 -> i++ :: else -> break od; assert(total == 2) }";
    let told = |told_steps| {
        let mut job = Job { input: Input::single("m.pml", model), ..Job::default() };
        job.options.told_steps = told_steps;
        let Outcome::Done(mut report) = racewalk_check::run(&job, &Control::default(), &|_| {}) else { panic!() };
        report.checks.remove(0).errors.remove(0)
    };
    let (whole, abridged, bare) = (told(None), told(Some(20)), told(Some(0)));
    let steps = whole.trace.len();
    for other in [&abridged, &bare] {
        assert!(other.trace.iter().map(|step| step.choice).eq(whole.trace.iter().map(|step| step.choice)));
        assert_eq!((&other.values, &other.trace[steps - 1].actions), (&whole.values, &whole.trace[steps - 1].actions));
    }
    assert!(abridged.trace[20..steps - 21].iter().chain(&bare.trace[..steps - 1]).all(|step| step.actions.is_empty()));
    assert_eq!(abridged.trace[steps - 20..], whole.trace[steps - 20..]);
    assert!(abridged.trace.iter().map(|step| step.matters).eq(whole.trace.iter().map(|step| step.matters)));
    assert_eq!((abridged.insights.len(), &abridged.insights, bare.insights), (1, &whole.insights, Vec::new()));
}
