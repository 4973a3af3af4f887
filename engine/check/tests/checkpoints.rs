//! A job that is stopped and resumed gives what an unbroken one does, and a checkpoint that is not its own is refused.

use std::fs;
use std::path::Path;
use std::time::Duration;

use racewalk_check::{Checkpointing, Disk, Opening, run_on};
use racewalk_report::{Check, Control, Input, Job, Outcome, Property, Reason, Report, Verdict, Words};
use tempfile::TempDir;

/// It starts processes late, so that vectors grow between stops. One statement is executed only at first, and one never.
const MODEL: &str = "byte a, b, c;
    proctype late(byte by) { c = (c + by) % 3; assert(a + b < 280) }
    active proctype first() { c = 1; end: do :: a < 150 -> a++ :: a == 200 -> a = 0 od }
    active proctype second() { end: do :: b < 150 -> b++ :: b % 40 == 39 && a > b && _nr_pr < 3 + b / 100 -> run late(b) od }";

fn job(source: &str, max_states: Option<u64>) -> Job {
    let mut job = Job { input: Input::single("m.pml", source), ..Job::default() };
    (job.options.keep_going, job.limits.max_states) = (true, max_states);
    job
}

fn attempt(folder: &Path, opening: Opening, job: &Job) -> Report {
    let how = Checkpointing { folder: folder.to_owned(), opening, period: Duration::from_secs(1000) };
    match Disk::open(&how, |_| {}).map(|disk| run_on(disk, job, &Control::default(), &|_| {})) {
        Ok(Outcome::Done(report)) => report,
        Ok(other) => panic!("{other:?}"),
        Err(problem) => Report::rejected(vec![*problem]),
    }
}

fn is_resumed(report: &Report) -> bool {
    report.diagnostics.iter().any(|diagnostic| diagnostic.code == "resumed")
}

#[track_caller]
fn assert_refused(report: &Report, why: &str) {
    assert_eq!(report.verdict, Verdict::Rejected);
    assert!(report.diagnostics.last().unwrap().message.contains(why), "{:?}", report.diagnostics);
}

/// A folder with a search that has been stopped.
fn stopped() -> TempDir {
    let folder = TempDir::new().unwrap();
    assert_eq!(
        attempt(folder.path(), Opening::Start, &job(MODEL, Some(20_000))).checks[0].reason,
        Some(Reason::States)
    );
    folder
}

#[test]
fn a_search_that_is_stopped_three_times_ends_as_an_unbroken_one() {
    for no_reduce in [false, true] {
        let (folder, mut job) = (TempDir::new().unwrap(), job(MODEL, None));
        job.options.no_reduce = no_reduce;
        let unbroken = attempt(&folder.path().join("unbroken"), Opening::Start, &job).checks.remove(0);
        assert!(
            unbroken.states > 66_000 && !unbroken.errors.is_empty() && !unbroken.unreached.is_empty(),
            "{}",
            unbroken.states
        );
        for (quarters, opening) in [(1, Opening::Start), (2, Opening::Resume), (3, Opening::Resume)] {
            (job.limits.max_states, job.limits.threads) =
                (Some(unbroken.states * quarters / 4), Some(quarters as usize));
            let report = attempt(folder.path(), opening, &job);
            assert_eq!((report.checks[0].reason, is_resumed(&report)), (Some(Reason::States), quarters > 1));
        }
        job.limits.max_states = None;
        let mut report = attempt(folder.path(), Opening::Resume, &job);
        let check = report.checks.remove(0);
        assert!(is_resumed(&report));
        assert_eq!(Check { memory: unbroken.memory, elapsed: unbroken.elapsed, ..check }, unbroken);
    }
}

#[test]
fn a_search_goes_on_with_more_memory() {
    let (folder, mut job) = (TempDir::new().unwrap(), job(MODEL, None));
    job.options.no_reduce = true;
    let unbroken = attempt(&folder.path().join("unbroken"), Opening::Start, &job).checks.remove(0);
    job.limits.memory = Some(400 << 10);
    assert_eq!(attempt(folder.path(), Opening::Start, &job).checks[0].reason, Some(Reason::Memory));
    job.limits.memory = None;
    let report = attempt(folder.path(), Opening::Resume, &job);
    assert_eq!((report.checks[0].states, report.checks[0].transitions), (unbroken.states, unbroken.transitions));
    assert!(is_resumed(&report));
}

#[test]
fn finished_checks_are_not_run_again() {
    let model = "byte n, far; active proctype p() { do :: n = (n + 1) % 4 :: far++ od }
        ltl small { [] (n < 4) } ltl returns { [] <> (n == 0 || n != 0) } ltl large { [] <> (far < 255 || far == 255) }";
    let folder = TempDir::new().unwrap();
    let first = attempt(folder.path(), Opening::Start, &job(model, Some(100)));
    let second = attempt(folder.path(), Opening::Resume, &job(model, None));
    assert_eq!((first.verdict, second.verdict), (Verdict::Incomplete, Verdict::Verified));
    // Equal times to the nanosecond show that a check was not run again.
    let kept: Vec<bool> = first.checks.iter().zip(&second.checks).map(|(first, second)| first == second).collect();
    assert_eq!(kept, [true, true, true, false]);
}

#[test]
fn a_checkpoint_is_neither_overwritten_nor_used_for_another_job() {
    let folder = stopped();
    assert_refused(&attempt(folder.path(), Opening::Start, &job(MODEL, None)), "already");
    assert_refused(&attempt(&folder.path().join("other"), Opening::Resume, &job(MODEL, None)), "no checkpoint");
    assert_refused(&attempt(folder.path(), Opening::Resume, &job(&MODEL.replace("280", "281"), None)), "another model");
    let mut unreduced = job(MODEL, None);
    unreduced.options.no_reduce = true;
    assert_refused(&attempt(folder.path(), Opening::Resume, &unreduced), "other options");
    let moved = Job { input: Input::single("elsewhere/m.pml", MODEL), ..job(MODEL, Some(30_000)) };
    assert!(is_resumed(&attempt(folder.path(), Opening::Resume, &moved)));
}

#[test]
fn damage_anywhere_is_noticed() {
    let (folder, job) = (stopped(), job(MODEL, Some(30_000)));
    for name in ["job", "search-0"] {
        let path = folder.path().join(name);
        let whole = fs::read(&path).unwrap();
        for at in [0, 9, 17, 40, whole.len() / 2, whole.len() - 30, whole.len() - 1] {
            let mut flipped = whole.clone();
            flipped[at] ^= 4;
            for damaged in [flipped, whole[..at.max(1)].to_vec()] {
                fs::write(&path, damaged).unwrap();
                assert_refused(&attempt(folder.path(), Opening::Resume, &job), "damaged");
            }
        }
        fs::write(&path, whole).unwrap();
    }
    assert!(is_resumed(&attempt(folder.path(), Opening::Resume, &job)));
}

#[test]
fn a_snapshot_that_was_being_written_leaves_the_last_one() {
    let folder = stopped();
    fs::write(folder.path().join("search-1"), [[0; 16].as_slice(), b"half of a frame"].concat()).unwrap();
    assert!(is_resumed(&attempt(folder.path(), Opening::Resume, &job(MODEL, Some(30_000)))));
}

#[test]
fn a_server_starts_afresh_from_a_damaged_checkpoint() {
    let (folder, job) = (stopped(), job(MODEL, Some(30_000)));
    let path = folder.path().join("search-0");
    fs::write(&path, &fs::read(&path).unwrap()[..1000]).unwrap();
    let report = attempt(folder.path(), Opening::Unattended, &job);
    assert_eq!(
        (report.checks[0].reason, report.checks[0].states, is_resumed(&report)),
        (Some(Reason::States), 30_000, false)
    );
}

#[test]
fn a_leak_is_found_behind_an_answered_question_and_again_within_a_resumed_level() {
    let model = "byte g; proctype W() { g = (g + 1) % 7; g = g * 3 % 7; g = (g + 2) % 7 } init { do :: run W() od }";
    let folder = TempDir::new().unwrap();
    for (opening, states) in [(Opening::Start, 600_000), (Opening::Resume, 600_001)] {
        let mut job = job(model, Some(states));
        (job.options.keep_going, job.options.no_reduce) = (false, true);
        job.options.properties = vec![Property::Safety, Property::Words(Words::Reachable("_nr_pr > 30".to_owned()))];
        let report = attempt(folder.path(), opening, &job);
        let verdicts: Vec<Verdict> = report.checks.iter().map(|check| check.verdict).collect();
        assert_eq!((verdicts, is_resumed(&report)), (vec![Verdict::Violated, Verdict::Verified], states > 600_000));
    }
}
