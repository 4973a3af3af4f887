//! Running SPIN at its best.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::measure::{Counts, Run, timed};

/// Which of its reductions SPIN uses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reduce {
    Nothing,
    Default,
}

/// What a search is for.
#[derive(Clone, Copy)]
pub enum Goal<'a> {
    /// Every safety error.
    Safety,
    /// A cycle that breaks the claim of this name.
    Claim { name: &'a str, fair: bool },
}

/// A verifier that SPIN has generated for one model, with a table and a stack of the right size.
pub struct Pan<'a> {
    folder: TempDir,
    goal: Goal<'a>,
    reduce: Reduce,
    states: u64,
    depth: u64,
}

impl<'a> Pan<'a> {
    /// Builds the verifier for a model of at most about this many states, and runs it until its limits fit. None of
    /// that is timed.
    pub fn prepare(model: &Path, goal: Goal<'a>, reduce: Reduce, states: u64) -> Result<Self> {
        let mut pan = Self { folder: TempDir::new()?, goal, reduce, states, depth: states.max(10_000) };
        let unoptimised = if reduce == Reduce::Nothing { ["-o1", "-o2", "-o3"].as_slice() } else { &[] };
        pan.tool(Command::new("spin").args(unoptimised).arg("-a").arg(model))?;
        let mut vector_bytes = 1024;
        pan.compile(vector_bytes)?;
        loop {
            let run = pan.run()?;
            if run.output.contains("VECTORSZ") {
                vector_bytes *= 4;
                pan.compile(vector_bytes)?;
            } else if run.output.contains("-DNOREDUCE") && pan.reduce == Reduce::Default {
                // It cannot combine its reduction with fairness and rendezvous.
                pan.reduce = Reduce::Nothing;
                pan.compile(vector_bytes)?;
            } else if run.output.contains("max search depth too small") {
                pan.depth *= 4;
            } else {
                // pan clears its whole stack and table when it starts, so sizes too large would count against it.
                let (_, rest) = run.output.split_once("depth reached ").with_context(|| run.output.clone())?;
                pan.depth = rest.split(',').next().unwrap_or_default().parse::<u64>()? + 100;
                pan.states = counts(&run)?.states;
                return Ok(pan);
            }
        }
    }

    pub fn run(&self) -> Result<Run> {
        // At least one slot for each state.
        let table_bits = self.states.next_power_of_two().ilog2().max(10);
        let mut pan = Command::new(self.folder.path().join("pan"));
        pan.args(["-n", &format!("-w{table_bits}"), &format!("-m{}", self.depth)]);
        match self.goal {
            Goal::Safety => pan.arg("-c0"),
            Goal::Claim { name, fair } => pan.args(["-a", "-N", name]).args(fair.then_some("-f")),
        };
        timed(pan.stderr(Stdio::null()).env("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1").current_dir(&self.folder))
    }

    fn compile(&self, vector_bytes: u32) -> Result<()> {
        let mut gcc = Command::new("gcc");
        gcc.args(["-O2", "-DMEMLIM=1000000", "-w", "-o", "pan", "pan.c"]).args(match self.goal {
            Goal::Safety => ["-DSAFETY", "-DNOFAIR", "-DNOCLAIM"].as_slice(),
            Goal::Claim { fair: false, .. } => &["-DNOFAIR"],
            // Room for 18 processes.
            Goal::Claim { fair: true, .. } => &["-DNFAIR=5"],
        });
        self.tool(
            gcc.arg(format!("-DVECTORSZ={vector_bytes}"))
                .args((self.reduce == Reduce::Nothing).then_some("-DNOREDUCE")),
        )
    }

    fn tool(&self, command: &mut Command) -> Result<()> {
        let output = command.current_dir(&self.folder).output();
        let output = output.with_context(|| format!("cannot start {}", command.get_program().display()))?;
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        ensure!(output.status.success(), "{} failed:\n{said}", command.get_program().display());
        Ok(())
    }
}

/// The counts that a run of pan has printed.
pub fn counts(run: &Run) -> Result<Counts> {
    let count = |label: &str| -> Result<u64> {
        let found = run.output.lines().find_map(|line| line.split_once(label));
        Ok(found.with_context(|| format!("pan did not finish:\n{}", run.output))?.0.trim().parse::<f64>()? as u64)
    };
    // pan counts the first state as a transition.
    Ok(Counts { states: count("states, stored")?, transitions: count("transitions (=")? - 1 })
}

/// Counts to the eight significant digits that pan prints.
pub fn as_printed(counts: Counts) -> String {
    format!("{:.7e} {:.7e}", counts.states as f64, (counts.transitions + 1) as f64)
}

/// What a student runs: generating, compiling and searching.
pub fn whole_run(model: &Path) -> Result<Run> {
    let folder = TempDir::new()?;
    let run = timed(Command::new("spin").arg("-run").arg(model).current_dir(&folder))?;
    ensure!(run.output.contains("errors:"), "spin -run did not finish:\n{}", run.output);
    Ok(run)
}
