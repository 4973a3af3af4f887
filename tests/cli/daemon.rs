//! `racewalk serve`, and checks that go through it.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};

use nix::sys::signal::Signal;

use crate::models::{ENDLESS, RACE, SOUND};
use crate::run::{Folder, Ran};
use crate::signals::{OnTerminal, send};

struct Daemon {
    child: Child,
    url: String,
    token: String,
}

impl Daemon {
    fn start(home: &Folder) -> Self {
        let mut serve = home.racewalk("serve --listen 127.0.0.1:0 --data new/data");
        let mut child = serve.stdout(Stdio::piped()).spawn().unwrap();
        let first_line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let url = first_line.strip_prefix("listening on ").unwrap().to_owned();
        Self { child, url, token: fs::read_to_string(home.0.path().join("new/data/admin.token")).unwrap() }
    }

    /// Checks `m.pml`, with the server and the token in the environment.
    fn client(&self, folder: &Folder) -> Command {
        let mut command = folder.racewalk("check --json --threads 1 --timeout 2m m.pml");
        command.env("RACEWALK_SERVER", &self.url).env("RACEWALK_TOKEN", &self.token);
        command
    }

    /// Starts a client and waits until its job is running.
    fn searching(&self, folder: &Folder) -> OnTerminal {
        let mut client = OnTerminal::start(self.client(folder));
        client.wait_for("searching: ");
        client
    }

    fn stop(mut self, signal: Signal) {
        send(&self.child, signal);
        assert_eq!(self.child.wait().unwrap().code(), Some(0));
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[test]
fn a_daemon_gives_the_same_answer_without_seeing_the_folder() {
    let (home, folder) = (Folder::with(&[]), Folder::with(&[("m.pml", "#include \"race.h\"\n"), ("race.h", RACE)]));
    let daemon = Daemon::start(&home);
    let remote = folder.check(&format!("--json m.pml --server {} --token {}", daemon.url, daemon.token)).json(1);
    let local = folder.check("--json m.pml").json(1);
    for field in ["errors", "states", "transitions"] {
        assert_eq!(remote["checks"][0][field], local["checks"][0][field]);
    }
    assert_eq!(remote["checks"][0]["errors"][0]["file"], "race.h");
}

#[test]
fn the_token_is_private_required_and_kept_over_a_restart() {
    let folder = Folder::with_model(SOUND);
    let first = Daemon::start(&folder);
    let token = first.token.clone();
    assert_eq!(fs::metadata(folder.0.path().join("new/data/admin.token")).unwrap().permissions().mode() & 0o777, 0o600);
    first.stop(Signal::SIGINT);

    let second = Daemon::start(&folder);
    assert_eq!(second.token, token);
    Ran::of(&mut second.client(&folder)).json(0);
    for (token, cause) in [("wrong", "not valid"), ("", "needs a token")] {
        let report = Ran::of(second.client(&folder).env("RACEWALK_TOKEN", token)).json(4);
        assert!(report["error"].as_str().unwrap().contains(cause), "{report}");
    }
    assert_ne!(Daemon::start(&Folder::with(&[])).token, token);
}

#[test]
fn a_port_in_use_is_reported() {
    let folder = Folder::with(&[]);
    let daemon = Daemon::start(&folder);
    let address = daemon.url.trim_start_matches("http://");
    Ran::of(&mut folder.racewalk(&format!("serve --data data --listen {address}"))).says(4, &["cannot listen on"]);
}

#[test]
fn ctrl_c_cancels_a_job_on_the_daemon() {
    let folder = Folder::with_model(ENDLESS);
    let daemon = Daemon::start(&folder);
    OnTerminal::start(daemon.client(&folder)).assert_cancels();
}

#[test]
fn ctrl_c_gets_out_when_the_daemon_hangs() {
    let folder = Folder::with_model(ENDLESS);
    let daemon = Daemon::start(&folder);
    let client = daemon.searching(&folder);
    send(&daemon.child, Signal::SIGSTOP);
    client.assert_can_be_left();
}

#[test]
fn stopping_the_daemon_fails_its_jobs() {
    let folder = Folder::with_model(ENDLESS);
    let daemon = Daemon::start(&folder);
    let client = daemon.searching(&folder);
    daemon.stop(Signal::SIGTERM);
    assert_eq!(client.finish().json(4)["error"], "the server was shut down");
}
