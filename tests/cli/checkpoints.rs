//! Searches that outlive their process.

use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, SystemTime};
use std::{fs, thread};

use nix::sys::signal::Signal;
use serde_json::Value;

use crate::daemon::Daemon;
use crate::run::{Folder, Ran};
use crate::signals::send;

/// It takes a few seconds in any build, nearly all of them in compiled code.
const SLOW: &str = "byte a, b; int i;
    active proctype p() { end: do :: d_step { a < 250; for (i : 1 .. 1000) { b = b + 256 }; i = 0; a++ } od }
    active proctype q() { end: do :: b < 250 -> b++ od }
    active proctype r() { byte c; end: do :: c < 1 -> c++ od }";

fn size(report: &Value) -> [&Value; 3] {
    ["states", "transitions", "depth"].map(|count| &report["checks"][0][count])
}

fn is_resumed(report: &Value) -> bool {
    report["diagnostics"].as_array().unwrap().iter().any(|diagnostic| diagnostic["code"] == "resumed")
}

/// Waits for a snapshot that has been sealed since a moment.
fn wait_for_snapshot(folder: &Path, since: SystemTime) {
    let is_new = |name: &str| {
        let file = folder.join(name);
        fs::read(&file).is_ok_and(|bytes| bytes.first().is_some_and(|&first| first != 0))
            && file.metadata().and_then(|about| about.modified()).is_ok_and(|modified| modified > since)
    };
    while !(is_new("search-0") || is_new("search-1")) {
        assert!(since.elapsed().unwrap() < Duration::from_secs(120), "no snapshot is made");
        thread::sleep(Duration::from_millis(2));
    }
}

#[test]
fn a_search_that_is_killed_three_times_ends_with_the_counts_of_an_unbroken_one() {
    let folder = Folder::with_model(SLOW);
    let unbroken = folder.check("--json --no-reduce m.pml").json(0);
    for option in ["--checkpoint", "--resume", "--resume"] {
        let mut check = folder.racewalk(&format!("check --no-reduce m.pml {option} saved --checkpoint-every 1ms"));
        let (started, mut child) = (SystemTime::now(), check.stdout(Stdio::null()).spawn().unwrap());
        wait_for_snapshot(&folder.0.path().join("saved"), started);
        child.kill().unwrap();
        assert_eq!(child.wait().unwrap().code(), None, "it had finished");
    }
    let resumed = folder.check("--json --no-reduce m.pml --resume saved").json(0);
    assert_eq!((size(&resumed), is_resumed(&resumed)), (size(&unbroken), true));
    folder.check("m.pml --resume saved").says(2, &["other options"]);
    folder.check("m.pml --checkpoint saved --server localhost:1").says(2, &["--server local"]);
}

#[test]
fn a_daemon_goes_on_after_a_crash_and_then_clears_up() {
    let folder = Folder::with_model(SLOW);
    let unbroken = folder.check("--json --no-reduce m.pml").json(0);
    let (options, started) = ("--short-time 10ms --checkpoint-every 1ms", SystemTime::now());
    let mut first = Daemon::start_with(&folder, options);
    let client =
        first.command(&folder, "check --json --no-reduce --threads 1 m.pml").stdout(Stdio::piped()).spawn().unwrap();
    let shelter = folder.0.path().join("new/data/checkpoints/1");
    wait_for_snapshot(&shelter, started);
    send(&first.child, Signal::SIGKILL);
    first.child.wait().unwrap();

    let second = Daemon::start_with(&folder, &format!("{options} --listen {}", first.address()));
    let resumed = Ran::from(client.wait_with_output().unwrap()).json(0);
    assert_eq!((size(&resumed), is_resumed(&resumed)), (size(&unbroken), true));
    second.stop(Signal::SIGTERM);
    let _third = Daemon::start_with(&folder, options);
    assert!(!shelter.exists());
}
