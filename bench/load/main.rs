//! Loads a daemon on loopback as a class would, with one `racewalk` process for each command. Linux only.

mod classroom;
mod daemon;
mod trials;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};

use crate::classroom::Classroom;
use crate::trials::Trials;

#[derive(Parser)]
#[command(about = "Loads a racewalk daemon, and checks its answers and its speed")]
struct Options {
    /// Which trials to run [default: all]
    trials: Vec<Trial>,
    /// A tenth of the load. Wrong answers and lost jobs still fail, but slowness does not
    #[arg(long)]
    small: bool,
    /// The folder of classroom models
    #[arg(long, default_value = "examples")]
    models: PathBuf,
    /// The program to test
    #[arg(long, default_value = env!("CARGO_BIN_EXE_racewalk"))]
    racewalk: PathBuf,
    /// `cargo bench` adds this.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Trial {
    /// 100 users in the same second, while a large job runs
    Class,
    /// Jobs a second, against `spin -run`
    Throughput,
    /// 1,000 jobs, and 20 kills of the daemon
    Crashes,
    /// One user's 200 endless jobs, against another's small ones
    Flood,
    /// The daemon's memory over 10,000 jobs
    Memory,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let classroom = Classroom::read(&options.racewalk, &options.models)?;
    let trials = Trials { racewalk: options.racewalk, classroom, divisor: if options.small { 10 } else { 1 } };
    let mut all_met = true;
    for trial in if options.trials.is_empty() { Trial::value_variants() } else { &options.trials } {
        let met = match trial {
            Trial::Class => trials.class(),
            Trial::Throughput => trials.throughput(),
            Trial::Crashes => trials.crashes(),
            Trial::Flood => trials.flood(),
            Trial::Memory => trials.memory(),
        }?;
        if !met && !options.small {
            println!("  that misses its target");
            all_met = false;
        }
    }
    ensure!(all_met, "a target was missed");
    Ok(())
}
