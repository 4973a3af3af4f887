//! The daemon's child processes.

use std::time::Duration;
use std::{fs, thread};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::daemon::Daemon;
use crate::models::{ENDLESS, SOUND};
use crate::run::Folder;

fn workers(daemon: &Daemon) -> Vec<Pid> {
    let parent = format!("\nPPid:\t{}\n", daemon.child.id());
    let pids = fs::read_dir("/proc").unwrap().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    pids.map(Pid::from_raw).filter(|&pid| about(pid, "status").contains(&parent)).collect()
}

/// Empty once the process is gone.
fn about(pid: Pid, file: &str) -> String {
    fs::read_to_string(format!("/proc/{pid}/{file}")).unwrap_or_default()
}

fn wait_until(condition: impl Fn() -> bool) {
    let met = (0..6000).any(|_| {
        thread::sleep(Duration::from_millis(10));
        condition()
    });
    assert!(met);
}

#[test]
fn a_killed_worker_fails_its_job_alone() {
    let folder = Folder::with_model(ENDLESS);
    let daemon = Daemon::start(&folder);
    let doomed = daemon.searching(&folder);
    let [worker] = workers(&daemon)[..] else { panic!("one job has one worker") };
    let spared = daemon.searching(&folder);
    kill(worker, Signal::SIGKILL).unwrap();
    let report = doomed.finish().json(4);
    assert!(report["error"].as_str().unwrap().contains("SIGKILL"), "{report}");
    spared.assert_cancels();
}

#[test]
fn a_worker_is_confined_gives_way_and_dies_with_the_daemon() {
    let folder = Folder::with_model(ENDLESS);
    let daemon = Daemon::start(&folder);
    let mut client = daemon.searching(&folder);
    let worker = workers(&daemon)[0];
    assert!(about(worker, "status").contains("\nSeccomp:\t2\n"));
    assert_eq!(about(worker, "environ"), "");
    wait_until(|| about(worker, "stat").split(' ').nth(18).unwrap().parse::<i32>().unwrap() >= 15);

    // Now it cannot notice that its pipe has closed.
    kill(worker, Signal::SIGSTOP).unwrap();
    drop(daemon);
    wait_until(|| about(worker, "cmdline").is_empty());
    client.child.kill().unwrap();
}

#[test]
fn a_worker_that_hangs_is_killed_on_request_or_at_its_time_limit() {
    let folder = Folder::with_model(ENDLESS);
    let daemon = Daemon::start(&folder);
    for (timeout, reason) in [("1h", "cancelled"), ("1s", "time")] {
        let job = daemon.output(&folder, &format!("submit m.pml --timeout {timeout}"));
        wait_until(|| !workers(&daemon).is_empty());
        kill(workers(&daemon)[0], Signal::SIGSTOP).unwrap();
        if reason == "cancelled" {
            daemon.output(&folder, &format!("cancel {job} {job}"));
        }
        assert_eq!(daemon.run(&folder, &format!("watch --json {job}")).json(3)["reason"], reason);
        assert_eq!(workers(&daemon), []);
    }
}

#[test]
fn reading_a_model_counts_against_its_memory() {
    let model = format!("byte x; init {{ {} }}", "x++; ".repeat(1_000_000));
    let folder = Folder::with_model(&model);
    let report = Daemon::start(&folder).run(&folder, "check --json --memory 1M m.pml").json(3);
    assert_eq!((report["reason"].as_str(), report["checks"].as_array().unwrap().len()), (Some("memory"), 0));
}

#[test]
fn a_small_job_passes_endless_ones_that_hold_every_slot() {
    let folder = Folder::with(&[("m.pml", SOUND), ("endless.pml", ENDLESS)]);
    let daemon = Daemon::start_with(&folder, "--cores 1 --long-jobs 1 --short-time 300ms");
    let endless: Vec<_> = (0..6).map(|_| daemon.output(&folder, "submit endless.pml --timeout 1h")).collect();
    daemon.run(&folder, "check --json m.pml").json(0);
    wait_until(|| daemon.output(&folder, "jobs").contains("queued (5)"));
    assert_eq!(workers(&daemon).len(), 1);
    daemon.output(&folder, &format!("cancel {}", endless.join(" ")));
}
