//! Running shell commands as a lesson does, with `racewalk`, `spin` and `spinrun` on the path.

use std::process::Command;

use tempfile::TempDir;

use crate::run::{Folder, Ran, binary};

pub struct Shell {
    pub folder: Folder,
    links: TempDir,
}

impl Shell {
    pub fn new(folder: Folder) -> Self {
        let links = TempDir::new().unwrap();
        for name in ["racewalk", "spin", "spinrun"] {
            std::os::unix::fs::symlink(binary(), links.path().join(name)).unwrap();
        }
        Self { folder, links }
    }

    pub fn command(&self, script: &str) -> Command {
        let mut command = self.folder.command("sh");
        let path = format!("{}:{}", self.links.path().display(), std::env::var("PATH").unwrap());
        command.args(["-c", script]).env("PATH", path);
        command
    }

    pub fn run(&self, script: &str) -> Ran {
        Ran::of(&mut self.command(script))
    }
}

/// Each line that starts with `$ `, with the lines after it.
pub fn exchanges(transcript: &str) -> Vec<(&str, Vec<&str>)> {
    let mut exchanges: Vec<(&str, Vec<&str>)> = Vec::new();
    for line in transcript.lines() {
        match line.strip_prefix("$ ") {
            Some(command) => exchanges.push((command, Vec::new())),
            None => exchanges.last_mut().unwrap().1.push(line),
        }
    }
    exchanges
}
