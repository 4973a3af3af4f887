//! Ctrl-C, and what shows only on a terminal.

use std::fs::File;
use std::io::Read;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

use nix::sys::signal::{self, Signal};
use nix::unistd::Pid;

use crate::models::{ENDLESS, RACE};
use crate::run::{Folder, Ran};

pub fn send(child: &Child, signal: Signal) {
    signal::kill(Pid::from_raw(child.id() as i32), signal).unwrap();
}

/// A command whose standard error is a terminal.
pub struct OnTerminal {
    pub child: Child,
    screen: File,
}

impl OnTerminal {
    pub fn start(mut command: Command) -> Self {
        let terminal = nix::pty::openpty(None, None).unwrap();
        let child = command.env("TERM", "xterm").stderr(terminal.slave).stdout(Stdio::piped()).spawn().unwrap();
        Self { child, screen: terminal.master.into() }
    }

    pub fn wait_for(&mut self, text: &str) {
        let mut shown = Vec::new();
        while !shown.ends_with(text.as_bytes()) {
            let mut byte = [0];
            let read = self.screen.read_exact(&mut byte);
            assert!(read.is_ok(), "no `{text}` in {:?}", String::from_utf8_lossy(&shown));
            shown.extend(byte);
        }
    }

    pub fn finish(self) -> Ran {
        self.child.wait_with_output().unwrap().into()
    }

    /// Interrupts a search once its progress line shows, and asserts that it ends with its counts.
    pub fn assert_cancels(mut self) {
        self.wait_for("searching: ");
        send(&self.child, Signal::SIGINT);
        let report = self.finish().json(3);
        assert_eq!(report["checks"][0]["reason"], "cancelled");
        assert!(report["checks"][0]["states"].as_u64().unwrap() > 0);
    }

    /// Interrupts a client whose server does not answer until it gives up, and asserts that the signal ends it.
    pub fn assert_can_be_left(mut self) {
        // Signals that arrive together count as one, so a fixed number of them might not be enough.
        while self.child.try_wait().unwrap().is_none() {
            send(&self.child, Signal::SIGINT);
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        assert_eq!(self.child.wait().unwrap().signal(), Some(Signal::SIGINT as i32));
    }
}

#[test]
fn ctrl_c_gives_the_counts_so_far() {
    let folder = Folder::with_model(ENDLESS);
    OnTerminal::start(folder.racewalk("check --json --threads 1 --timeout 2m m.pml")).assert_cancels();
}

#[test]
fn a_terminal_gets_colour_unless_no_color_is_set() {
    let folder = Folder::with_model(&RACE.replace("done++", "unknown++"));
    for (no_color, expected) in [(None, "error\x1b["), (Some("1"), "error: ")] {
        let mut command = folder.racewalk("check m.pml");
        command.env_remove("NO_COLOR").env_remove("CLICOLOR").envs(no_color.map(|value| ("NO_COLOR", value)));
        let mut run = OnTerminal::start(command);
        run.wait_for(expected);
        run.finish().says(2, &["rejected"]);
    }
}
