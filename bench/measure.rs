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

/// The fastest run of each program. They take turns, so that a busy spell on the machine hits all.
pub fn best_of<const N: usize>(runs: usize, programs: [&dyn Fn() -> Result<Run>; N]) -> Result<[Run; N]> {
    let mut all: [Vec<Run>; N] = programs.map(|_| Vec::new());
    for _ in 0..runs {
        for (own, program) in all.iter_mut().zip(programs) {
            own.push(program()?);
        }
    }
    Ok(all.map(|own| own.into_iter().min_by_key(|run| run.time).expect("there is at least one run")))
}
