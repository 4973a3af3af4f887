//! Running SPIN at its best.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use crate::measure::{Counts, Run, timed};

/// A verifier that SPIN has generated for one model, with a table and a stack of the right size.
pub struct Pan {
    folder: TempDir,
    expected: Counts,
    depth: u64,
}

impl Pan {
    /// Builds the verifier, and runs it until its limits fit. None of that is timed.
    pub fn prepare(model: &Path, expected: Counts) -> Result<Self> {
        let mut pan = Self { folder: TempDir::new()?, expected, depth: expected.states.max(10_000) };
        pan.tool(Command::new("spin").args(["-o1", "-o2", "-o3", "-a"]).arg(model))?;
        let mut vector_bytes = 1024;
        pan.compile(vector_bytes)?;
        loop {
            let output = pan.run()?.output;
            if output.contains("VECTORSZ") {
                vector_bytes *= 4;
                pan.compile(vector_bytes)?;
            } else if output.contains("max search depth too small") {
                pan.depth *= 4;
            } else {
                // pan clears its whole stack when it starts, so one that is too large would count against it.
                let (_, rest) = output.split_once("depth reached ").with_context(|| output.clone())?;
                pan.depth = rest.split(',').next().unwrap_or_default().parse::<u64>()? + 100;
                return Ok(pan);
            }
        }
    }

    /// Searches the whole state space, and checks that it has the expected size.
    pub fn search(&self) -> Result<Run> {
        let run = self.run()?;
        // pan counts the first state as a transition.
        for (label, expected) in
            [("states, stored", self.expected.states), ("transitions (=", self.expected.transitions + 1)]
        {
            let Some((count, _)) = run.output.lines().find_map(|line| line.split_once(label)) else {
                bail!("pan did not finish:\n{}", run.output);
            };
            // It prints eight significant digits.
            let (count, expected): (f64, f64) = (count.trim().parse()?, expected as f64);
            ensure!(
                format!("{count:.7e}") == format!("{expected:.7e}"),
                "SPIN has {count} {label}, but racewalk has {expected}"
            );
        }
        Ok(run)
    }

    fn compile(&self, vector_bytes: u32) -> Result<()> {
        let mut gcc = Command::new("gcc");
        gcc.args([
            "-O2",
            "-DSAFETY",
            "-DNOREDUCE",
            "-DNOFAIR",
            "-DNOCLAIM",
            "-DMEMLIM=1000000",
            "-w",
            "-o",
            "pan",
            "pan.c",
        ]);
        self.tool(gcc.arg(format!("-DVECTORSZ={vector_bytes}")))
    }

    fn run(&self) -> Result<Run> {
        // At least one slot for each state.
        let table_bits = self.expected.states.next_power_of_two().ilog2().max(10);
        let mut pan = Command::new(self.folder.path().join("pan"));
        pan.args(["-c0", "-n", &format!("-w{table_bits}"), &format!("-m{}", self.depth)]);
        timed(pan.env("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1").current_dir(&self.folder))
    }

    fn tool(&self, command: &mut Command) -> Result<()> {
        let run = timed(command.current_dir(&self.folder))?;
        ensure!(run.status.success(), "{} failed:\n{}", command.get_program().display(), run.output);
        Ok(())
    }
}

/// What a student runs: generating, compiling and searching.
pub fn whole_run(model: &Path) -> Result<Run> {
    let folder = TempDir::new()?;
    let run = timed(Command::new("spin").arg("-run").arg(model).current_dir(&folder))?;
    ensure!(run.output.contains("errors:"), "spin -run did not finish:\n{}", run.output);
    Ok(run)
}
