//! `racewalk serve`, and checks that go through it.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};

use nix::sys::signal::Signal;

use crate::models::{ENDLESS, RACE, SOUND};
use crate::run::{Folder, Ran};
use crate::signals::{OnTerminal, send};

pub struct Daemon {
    pub child: Child,
    pub url: String,
    pub token: String,
}

impl Daemon {
    pub fn start(home: &Folder) -> Self {
        Self::start_with(home, "")
    }

    /// Its data is in `new/data` and its log in `log`.
    pub fn start_with(home: &Folder, options: &str) -> Self {
        let mut serve = home.racewalk(&format!("serve --listen 127.0.0.1:0 --data new/data --drain 0s {options}"));
        let log = home.0.path().join("log");
        let mut child = serve.stdout(Stdio::piped()).stderr(fs::File::create(&log).unwrap()).spawn().unwrap();
        let first_line = BufReader::new(child.stdout.take().unwrap()).lines().next();
        let first_line = first_line.unwrap_or_else(|| panic!("{:?}", fs::read_to_string(log))).unwrap();
        let url = first_line.strip_prefix("listening on ").unwrap().to_owned();
        Self { child, url, token: fs::read_to_string(home.0.path().join("new/data/admin.token")).unwrap() }
    }

    pub fn address(&self) -> &str {
        self.url.rsplit('/').next().unwrap()
    }

    /// A command with the server and the admin's token in its environment.
    pub fn command(&self, folder: &Folder, arguments: &str) -> Command {
        let mut command = folder.racewalk(arguments);
        command.env("RACEWALK_SERVER", &self.url).env("RACEWALK_TOKEN", &self.token);
        command
    }

    pub fn run(&self, folder: &Folder, arguments: &str) -> Ran {
        Ran::of(&mut self.command(folder, arguments))
    }

    /// What a command that succeeds prints.
    #[track_caller]
    pub fn output(&self, folder: &Folder, arguments: &str) -> String {
        let ran = self.run(folder, arguments);
        ran.says(0, &[]);
        ran.stdout.trim().to_owned()
    }

    /// Checks `m.pml`.
    fn client(&self, folder: &Folder) -> Command {
        self.command(folder, "check --json --threads 1 --timeout 2m m.pml")
    }

    /// Starts a client and waits until its job is running.
    pub fn searching(&self, folder: &Folder) -> OnTerminal {
        let mut client = OnTerminal::start(self.client(folder));
        client.wait_for("searching: ");
        client
    }

    pub fn stop(mut self, signal: Signal) {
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
fn a_port_or_a_folder_in_use_is_reported() {
    let folder = Folder::with(&[]);
    let daemon = Daemon::start(&folder);
    folder.run(&format!("serve --data data --listen {}", daemon.address())).says(4, &["cannot listen on"]);
    folder.run("serve --data new/data --listen 127.0.0.1:0").says(4, &["another server is using it"]);
}

#[test]
fn a_token_file_that_could_be_guessed_is_refused() {
    let folder = Folder::with(&[("data/admin.token", "sesame\n")]);
    folder.run("serve --data data --listen 127.0.0.1:0").says(4, &["admin.token", "delete the file"]);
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
fn a_client_follows_its_job_over_a_restart() {
    for signal in [Signal::SIGTERM, Signal::SIGKILL] {
        let folder = Folder::with_model(ENDLESS);
        let mut first = Daemon::start(&folder);
        let client = first.searching(&folder);
        send(&first.child, signal);
        assert_eq!(first.child.wait().unwrap().success(), signal == Signal::SIGTERM);

        let second = Daemon::start_with(&folder, &format!("--listen {}", first.address()));
        let jobs: serde_json::Value = second.output(&folder, "jobs --json").parse().unwrap();
        second.output(&folder, &format!("cancel {}", jobs["jobs"][0]["job"].as_str().unwrap()));
        assert_eq!(client.finish().json(3)["reason"], "cancelled");
    }
}
