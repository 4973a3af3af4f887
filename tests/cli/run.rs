//! Running the binary in a folder of its own.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// The environment variables that change what the binary does.
const SETTINGS: [&str; 4] = ["RACEWALK_SERVER", "RACEWALK_TOKEN", "CLICOLOR_FORCE", "COLUMNS"];

/// `RACEWALK_BIN` can name a faster build than the one that is made for the tests.
pub fn binary() -> PathBuf {
    std::env::var_os("RACEWALK_BIN").map_or(env!("CARGO_BIN_EXE_racewalk").into(), PathBuf::from)
}

pub struct Folder(pub TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        Self(folder)
    }

    /// A folder that holds `m.pml`.
    pub fn with_model(text: &str) -> Self {
        Self::with(&[("m.pml", text)])
    }

    #[cfg(all(feature = "engine", unix))]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// A program that runs here, and sees none of the developer's settings and no login.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        for variable in SETTINGS {
            command.env_remove(variable);
        }
        command.env("XDG_CACHE_HOME", self.0.path().join(".cache"));
        command.env("RACEWALK_LOGIN", self.0.path().join("login.json")).current_dir(self.0.path());
        command
    }

    /// The arguments are split at spaces.
    pub fn racewalk(&self, arguments: &str) -> Command {
        let mut command = self.command(binary());
        command.args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.racewalk(arguments))
    }

    pub fn check(&self, arguments: &str) -> Ran {
        self.run(&format!("check {arguments}"))
    }
}

#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), stdout, stderr }
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    /// Asserts that the output is one JSON object whose verdict goes with the exit status.
    #[track_caller]
    pub fn json(&self, status: usize) -> Value {
        assert_eq!(self.status, Some(status as i32), "{self:#?}");
        let report: Value = serde_json::from_str(&self.stdout).unwrap();
        assert_eq!(report["verdict"].as_str(), ["verified", "violated", "rejected", "incomplete"].get(status).copied());
        report
    }

    /// Asserts the exit status, and that the output or the error output holds each of some texts.
    #[track_caller]
    pub fn says(&self, status: i32, texts: &[&str]) {
        let all = format!("{}{}", self.stderr, self.stdout);
        assert_eq!(self.status, Some(status), "{all}");
        for text in texts {
            assert!(all.contains(text), "no `{text}` in:\n{all}");
        }
    }
}
