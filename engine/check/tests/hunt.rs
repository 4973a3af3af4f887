//! Hunts: what they find, and what they say when they find nothing.

use racewalk_report::{
    Check, Control, ErrorKind, Input, Job, Outcome, Phase, Progress, Property, Reason, Verdict, Words,
};

/// 256 * 256 states without an error.
const TORUS: &str = "byte a, b; active proctype P() { do :: a++ :: b++ :: assert(a + b < 1000) od }";
const ENDLESS: &str = "int a, b; active proctype P() { do :: a = 3 * a + b :: b++ :: a == b -> a++ od }";
/// Far more than any of these hunts needs. It only keeps a broken one from taking its minute.
const STATES: u64 = 30_000_000;

fn job(source: &str) -> Job {
    let mut job = Job { input: Input::single("m.pml", source), ..Job::default() };
    (job.options.hunt, job.limits.max_states) = (true, Some(STATES));
    job
}

fn checks_of(job: &Job, control: &Control, progress: &(dyn Fn(Progress) + Sync)) -> Vec<Check> {
    match racewalk_check::run(job, control, progress) {
        Outcome::Done(report) if report.verdict != Verdict::Rejected => report.checks,
        other => panic!("{other:?}"),
    }
}

fn hunt(source: &str, adjust: impl FnOnce(&mut Job)) -> Vec<Check> {
    let mut job = job(source);
    adjust(&mut job);
    checks_of(&job, &Control::default(), &|_| {})
}

fn errors(check: &Check) -> Vec<(ErrorKind, usize)> {
    check.errors.iter().map(|error| (error.kind, error.trace.len())).collect()
}

#[test]
fn the_radios_bug_is_found_at_its_depth_whatever_the_threads() {
    let on = |threads| {
        let radio = include_str!("../../../examples/large/radio.pml");
        hunt(radio, |job| (job.options.seed, job.limits.threads, job.limits.max_states) = (5, Some(threads), None))
            .remove(0)
    };
    let (one, three) = (on(1), on(3));
    assert_eq!((one.verdict, one.reason, one.coverage), (Verdict::Violated, None, None));
    assert!(matches!(errors(&one)[..], [(ErrorKind::Assertion, 5000..5010)]), "{:?}", errors(&one));
    assert!(one.errors == three.errors);
}

#[test]
fn a_counter_is_raised_against_resets_and_noise_is_left_out_of_the_trace() {
    let model = "int a, b; short level;
        active proctype A() { do :: a = a * 1103515245 + 12345 :: a = a ^ b od }
        active proctype Tank() { do :: level-- :: level++ :: level = 0 :: assert(level < 700 || a == b + 7) od }
        active proctype B() { do :: b = b * 69069 + 1 :: b = b + a od }";
    for no_reduce in [false, true] {
        assert_eq!(errors(&hunt(model, |job| job.options.no_reduce = no_reduce)[0]), [(ErrorKind::Assertion, 701)]);
    }
}

#[test]
fn an_exhausted_space_is_still_not_verified() {
    let words = |words: fn(String) -> Words<String>, text: &str| Property::Words(words(text.to_owned()));
    let properties = vec![
        Property::Safety,
        words(Words::Always, "a < 256"),
        words(Words::Reachable, "a == 256"),
        words(Words::Reachable, "a == 200 && b == 100"),
        words(Words::Never, "a == 7"),
    ];
    let checks = hunt(TORUS, |job| job.options.properties = properties);
    let answers: Vec<_> = checks.iter().map(|check| (check.verdict, check.reason)).collect();
    let lossy = (Verdict::Incomplete, Some(Reason::Lossy));
    assert_eq!(answers, [lossy, lossy, lossy, (Verdict::Verified, None), (Verdict::Violated, None)]);
    assert_eq!((checks[0].states, checks[0].coverage.unwrap().estimated_states), (65_536, 65_536));
    assert_eq!(hunt("init { skip }", |_| {})[0].reason, Some(Reason::Lossy));
}

#[test]
fn properties_of_runs_are_searched_as_usual() {
    let leads_to = |cause: &str| Property::Words(Words::LeadsTo(cause.to_owned(), "x == 2".to_owned()));
    let properties = vec![leads_to("x == 2"), leads_to("x == 3")];
    let checks = hunt("byte x; init { x = 1; x = 2 }", |job| job.options.properties = properties);
    assert_eq!((checks[0].verdict, checks[1].reason), (Verdict::Verified, Some(Reason::Vacuous)));
}

#[test]
fn the_estimate_of_a_space_of_known_size_is_not_too_high() {
    let model =
        "byte a, b, c; active proctype P() { do :: a++ :: b = b + a :: c = c + b + 1 :: assert(a + b + c < 999) od }";
    let check = hunt(model, |job| (job.limits.max_states, job.limits.threads) = (Some(500_000), Some(1))).remove(0);
    assert_eq!((check.verdict, check.reason, check.states), (Verdict::Incomplete, Some(Reason::States), 500_000));
    let estimate = check.coverage.unwrap().estimated_states;
    assert!((1_000_000..1 << 24).contains(&estimate), "{estimate}");
}

#[test]
fn it_keeps_going_and_keeps_to_a_depth() {
    let model = "byte n; active proctype P() { do :: n++ :: assert(n != 30)\n :: assert(n != 60) od }";
    let found = |depth| {
        let check = hunt(model, |job| (job.options.keep_going, job.options.depth) = (true, depth)).remove(0);
        assert_eq!(check.reason, Some(Reason::Lossy));
        errors(&check).into_iter().map(|(_, steps)| steps).collect::<Vec<_>>()
    };
    assert_eq!([None, Some(61), Some(60), Some(30)].map(found), [vec![31, 61], vec![31, 61], vec![31], vec![]]);
}

#[test]
fn it_keeps_to_its_memory_and_its_time() {
    let within =
        |memory| hunt(ENDLESS, |job| (job.limits.memory, job.limits.max_states) = (Some(memory), Some(300_000)));
    let check = within(2 << 20).remove(0);
    assert_eq!((check.reason, check.memory <= 2 << 20), (Some(Reason::States), true));
    assert_eq!(within(100 << 10)[0].reason, Some(Reason::Memory));
    let timeout = Some(std::time::Duration::from_secs(1));
    let check = hunt(ENDLESS, |job| (job.limits.timeout, job.limits.max_states) = (timeout, None)).remove(0);
    // A slow machine may use up its time before the first state.
    assert!(check.reason == Some(Reason::Lossy) || check.states == 0, "{check:?}");
}

#[test]
fn it_reports_progress_and_can_be_cancelled() {
    let control = Control::default();
    let cancel = |progress: Progress| {
        if progress.phase == Phase::Searching && progress.states > 50_000 {
            control.cancel();
        }
    };
    let check = checks_of(&job(ENDLESS), &control, &cancel).remove(0);
    assert_eq!((check.reason, check.coverage.is_some()), (Some(Reason::Cancelled), true));
}

#[test]
fn an_ordinary_check_probes_when_memory_runs_out() {
    let model = "int a, b; short n;
        active proctype P() { do :: a = 3 * a + b :: b = 5 * b + a + 1 :: n++; assert(n < 300 || a == b + 7) od }";
    let check = hunt(model, |job| (job.options.hunt, job.limits.memory) = (false, Some(16 << 20))).remove(0);
    assert_eq!((check.verdict, check.reason, check.coverage), (Verdict::Violated, Some(Reason::Memory), None));
}
