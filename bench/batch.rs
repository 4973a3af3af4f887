//! A batch of small models, against a loop of `spin -run` on the same cores.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::measure::{Run, best_of, timed};
use crate::{Options, RACEWALK, spin};

/// A model is small if SPIN's whole search of it, without claims, stores at most this many states.
const SMALL_STATES: u64 = 10_000;
/// Ample for a small model, and it ends a large one's search soon.
const SPIN_LIMITS: [&str; 3] = ["-DMEMLIM=64", "-w18", "-m100000"];

struct Small {
    file: PathBuf,
    /// Whether both tools or neither find an error in it, claims aside.
    is_agreed: bool,
}

pub fn compare(paths: &[PathBuf], options: &Options) -> Result<()> {
    let cores = options.threads.map_or_else(|| std::thread::available_parallelism().map(NonZero::get), Ok)?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(cores).build()?;
    let mut files = Vec::new();
    for path in paths {
        for entry in WalkDir::new(path.canonicalize()?).sort_by_file_name() {
            files.extend(Some(entry?.into_path()).filter(|file| file.is_file()));
        }
    }
    let small = |file: &PathBuf| classify(file).transpose();
    let small: Vec<Small> =
        pool.install(|| files.par_iter().with_max_len(1).filter_map(small).collect::<Result<_>>())?;
    println!("{} of {} files are small models.", small.len(), files.len());

    // A wrong answer can be far cheaper than the right one, so there is also a figure without the disputed models.
    let (agreed, disputed): (Vec<_>, Vec<_>) = small.into_iter().partition(|model| model.is_agreed);
    disputed.iter().for_each(|model| println!("The tools disagree on the safety of {}.", model.file.display()));
    let (mut models, mut theirs) = (Vec::new(), 0.0);
    for (more, which) in
        [(agreed, "on which they agree"), (disputed, "in all")].into_iter().filter(|(more, _)| !more.is_empty())
    {
        // The loop is long enough to even out the noise, so it runs once.
        let started = Instant::now();
        pool.install(|| more.iter().par_bridge().try_for_each(|model| spin::whole_run(&model.file).map(drop)))?;
        theirs += started.elapsed().as_secs_f64();
        models.extend(more.into_iter().map(|model| model.file));
        let [ours] = best_of(options.runs.into(), [&|| batch(&models, cores)])?;
        let (count, ours) = (models.len(), ours.time.as_secs_f64());
        println!(
            "{count} {which}, {cores} cores: spin -run {theirs:.1} s, racewalk {ours:.2} s, {:.1}x.",
            theirs / ours
        );
    }
    Ok(())
}

fn batch(models: &[PathBuf], cores: usize) -> Result<Run> {
    let run = timed(racewalk("batch").arg(format!("--threads={cores}")).args(models))?;
    let is_whole = matches!(run.status.code(), Some(0 | 1)) && !run.output.contains("FAIL  rejected");
    ensure!(is_whole, "the batch did not check every model:\n{}", run.output);
    Ok(run)
}

fn racewalk(command: &str) -> Command {
    let mut racewalk = Command::new(RACEWALK);
    racewalk.arg(command).env("RACEWALK_SERVER", "local").stderr(Stdio::null());
    racewalk
}

/// A file that racewalk rejects costs it next to nothing, so it does not count.
fn classify(file: &Path) -> Result<Option<Small>> {
    let status = |options: &[&str]| timed(racewalk("check").args(options).arg(file)).map(|run| run.status.code());
    if status(&["--depth", "0"])? == Some(2) {
        return Ok(None);
    }
    let (folder, mut search) = (TempDir::new()?, Command::new("spin"));
    search.args(["-run", "-DNOCLAIM", "-c0"]).args(SPIN_LIMITS).arg(file).stderr(Stdio::null()).current_dir(&folder);
    let run = timed(&mut search)?;
    let is_whole = !["Search not completed", "depth too small"].iter().any(|cut| run.output.contains(cut));
    if !is_whole || !spin::counts(&run).is_ok_and(|counts| counts.states <= SMALL_STATES) {
        return Ok(None);
    }
    let is_agreed = run.output.contains("errors: 0\n") == (status(&["--safety"])? == Some(0));
    Ok(Some(Small { file: file.to_owned(), is_agreed }))
}
