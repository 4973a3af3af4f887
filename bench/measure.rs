//! Timing a process.

use std::io::read_to_string;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use wait4::Wait4;

/// The size of a state space.
#[derive(Clone, Copy, Debug)]
pub struct Counts {
    pub states: u64,
    /// Edges.
    pub transitions: u64,
}

/// One run of a program.
pub struct Run {
    pub status: ExitStatus,
    pub output: String,
    /// Wall time, from before it starts until it is gone.
    pub time: Duration,
    /// Peak resident bytes.
    pub memory: u64,
}

pub fn timed(command: &mut Command) -> Result<Run> {
    let started = Instant::now();
    let spawned = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn();
    let mut child = spawned.with_context(|| format!("cannot start {}", command.get_program().display()))?;
    let output = read_to_string(child.stdout.take().context("no pipe")?)?;
    let usage = child.wait4()?;
    Ok(Run { status: usage.status, output, time: started.elapsed(), memory: usage.rusage.maxrss })
}

/// The fastest run of each of two programs. They take turns, so that a busy spell on the machine hits both.
pub fn best_of(runs: usize, first: impl Fn() -> Result<Run>, second: impl Fn() -> Result<Run>) -> Result<(Run, Run)> {
    let faster = |a: Run, b: Run| if a.time <= b.time { a } else { b };
    let mut best = (first()?, second()?);
    for _ in 1..runs {
        best = (faster(best.0, first()?), faster(best.1, second()?));
    }
    Ok(best)
}
