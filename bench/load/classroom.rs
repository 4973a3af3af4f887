//! The models that students send, and the right answers.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

pub struct Classroom(Vec<(PathBuf, Value)>);

impl Classroom {
    /// The right answer is the one that `racewalk check` gives without a server.
    pub fn read(racewalk: &Path, folder: &Path) -> Result<Self> {
        let mut models = Vec::new();
        for entry in fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))? {
            let path = fs::canonicalize(entry?.path())?;
            if path.extension().is_some_and(|extension| extension == "pml") {
                let answer = answer(Command::new(racewalk).args(["check", "--server", "local"]).arg(&path))?;
                models.push((path, answer));
            }
        }
        ensure!(!models.is_empty(), "{} holds no .pml file", folder.display());
        models.sort_by(|one, other| one.0.cmp(&other.0));
        Ok(Self(models))
    }

    /// The model of the job with this number.
    pub fn model(&self, job: usize) -> &Path {
        &self.0[job % self.0.len()].0
    }

    /// Runs a command that prints the answer of the job with this number, and fails if that is wrong.
    pub fn expect(&self, job: usize, command: &mut Command) -> Result<()> {
        let ((path, right), given) = (&self.0[job % self.0.len()], answer(command)?);
        ensure!(given == *right, "{} got {given} and not {right}", path.display());
        Ok(())
    }
}

/// The whole report, without the figures that differ from run to run.
fn answer(command: &mut Command) -> Result<Value> {
    let mut report: Value = serde_json::from_slice(&command.arg("--json").output()?.stdout)?;
    for check in report["checks"].as_array_mut().into_iter().flatten() {
        (check["seconds"], check["memory_bytes"]) = (json!(0), json!(0));
    }
    Ok(report)
}
