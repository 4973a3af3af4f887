//! A batch of small models, against a loop of `spin -run` on the same cores.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::measure::{best_of, timed};
use crate::{Options, RACEWALK, spin};

/// A model is small if SPIN's whole search of it, without claims, stores at most this many states.
const SMALL_STATES: u64 = 10_000;
/// Ample for a small model, and it ends a large one's search soon.
const SPIN_LIMITS: [&str; 3] = ["-DMEMLIM=64", "-w18", "-m100000"];

pub fn compare(paths: &[PathBuf], options: &Options) -> Result<()> {
    let cores = options.threads.map_or_else(|| std::thread::available_parallelism().map(NonZero::get), Ok)?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(cores).build()?;
    let mut files = Vec::new();
    for path in paths {
        for entry in WalkDir::new(path.canonicalize()?).sort_by_file_name() {
            files.extend(Some(entry?.into_path()).filter(|file| file.is_file()));
        }
    }
    let small = |file: &PathBuf| is_small(file).map(|is_small| is_small.then(|| file.clone())).transpose();
    let models: Vec<PathBuf> =
        pool.install(|| files.par_iter().with_max_len(1).filter_map(small).collect::<Result<_>>())?;
    ensure!(!models.is_empty(), "there are no small models");
    println!("{} of {} files are small models.", models.len(), files.len());

    // The loop takes minutes, which evens out the noise, so it runs once.
    let started = Instant::now();
    pool.install(|| models.iter().par_bridge().try_for_each(|model| spin::whole_run(model).map(drop)))?;
    let theirs = started.elapsed().as_secs_f64();
    let [ours] = best_of(
        options.runs.into(),
        [&|| {
            let run = timed(racewalk("batch").arg(format!("--threads={cores}")).args(&models))?;
            let is_whole = matches!(run.status.code(), Some(0 | 1)) && !run.output.contains("FAIL  rejected");
            ensure!(is_whole, "the batch did not check every model:\n{}", run.output);
            Ok(run)
        }],
    )?;
    let ours = ours.time.as_secs_f64();
    println!("On {cores} cores: spin -run {theirs:.1} s, racewalk batch {ours:.2} s, {:.0}x.", theirs / ours);
    Ok(())
}

fn racewalk(command: &str) -> Command {
    let mut racewalk = Command::new(RACEWALK);
    racewalk.arg(command).env("RACEWALK_SERVER", "local").stderr(Stdio::null());
    racewalk
}

/// A file that racewalk rejects costs it next to nothing, so it does not count.
fn is_small(file: &Path) -> Result<bool> {
    if timed(racewalk("check").args(["--depth", "0"]).arg(file))?.status.code() == Some(2) {
        return Ok(false);
    }
    let (folder, mut search) = (TempDir::new()?, Command::new("spin"));
    search.args(["-run", "-DNOCLAIM", "-c0"]).args(SPIN_LIMITS).arg(file).stderr(Stdio::null()).current_dir(&folder);
    let run = timed(&mut search)?;
    let is_whole = !["Search not completed", "depth too small"].iter().any(|cut| run.output.contains(cut));
    Ok(is_whole && spin::counts(&run).is_ok_and(|counts| counts.states <= SMALL_STATES))
}
