//! Runs racewalk and SPIN in turn on the same models, and compares their counts, time and memory.

mod batch;
mod claims;
mod measure;
mod shapes;
mod spin;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Parser;

use crate::measure::{Counts, Run, best_of, timed};
use crate::spin::{Goal, Pan, Reduce};

const RACEWALK: &str = env!("CARGO_BIN_EXE_racewalk");
const MEGABYTE: f64 = (1 << 20) as f64;
/// A start-up is short and noisy, so it is timed this many times more often.
const START_UP_REPEATS: usize = 5;

#[derive(Parser)]
#[command(about = "Compares racewalk with SPIN, which must be installed, as must gcc")]
struct Options {
    /// Models, or folders of .pml files [default: bench/models, bench/liveness with --claims, examples with --start-up]
    paths: Vec<PathBuf>,
    /// racewalk's threads [default: one per core]
    #[arg(long)]
    threads: Option<usize>,
    /// Time each tool this often, and keep its best run
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// Time `racewalk check` against `spin -run`, both as whole processes, and not the search
    #[arg(long)]
    start_up: bool,
    /// Let both tools use their default reductions
    #[arg(long, conflicts_with = "start_up")]
    reduce: bool,
    /// Time each claim that holds, against `pan -a`
    #[arg(long, conflicts_with = "start_up")]
    claims: bool,
    /// With weak fairness, against `pan -a -f`
    #[arg(long, requires = "claims")]
    fair: bool,
    /// Time `racewalk batch` against a loop of `spin -run`, on the small models in and below the paths
    #[arg(long, conflicts_with_all = ["start_up", "reduce", "claims"], requires = "paths")]
    batch: bool,
    /// Time models of unusual shapes through each interface, against SPIN's commands
    #[arg(long, conflicts_with_all = ["start_up", "reduce", "claims", "batch"])]
    shapes: bool,
    /// `cargo bench` adds this.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let options = Options::parse();
    if options.batch {
        return batch::compare(&options.paths, &options);
    }
    if options.shapes {
        return shapes::compare(&options);
    }
    let default = Path::new(env!("CARGO_MANIFEST_DIR")).join(match options {
        Options { start_up: true, .. } => "examples",
        Options { claims: true, .. } => "bench/liveness",
        _ => "bench/models",
    });
    let models = models(if options.paths.is_empty() { std::slice::from_ref(&default) } else { &options.paths })?;
    let compare: fn(&Path, &Options) -> Result<Vec<Ratios>> = if options.start_up {
        heading(&["spin -run, ms", "racewalk, ms", "Speed"]);
        compare_start_up
    } else if options.claims {
        heading(&claims::COLUMNS);
        claims::compare
    } else if options.reduce {
        heading(&["SPIN's states", "racewalk's", "SPIN, s", "racewalk, s", "Speed", "racewalk unreduced, s"]);
        compare_reduced
    } else {
        heading(&["States", "SPIN, s", "racewalk, s", "Speed", "On one thread", "SPIN, bytes a state", "racewalk's"]);
        compare_search
    };
    let mut ratios = Vec::new();
    for model in &models {
        ratios.extend(compare(model, &options).with_context(|| model.display().to_string())?);
    }
    summarise("Speed", ratios.iter().map(|ratios| ratios.speed).collect());
    summarise("Speed on one thread", ratios.iter().filter_map(|ratios| Some(ratios.speed / ratios.scaling?)).collect());
    summarise("Memory", ratios.iter().filter_map(|ratios| ratios.memory).collect());
    summarise("Against one thread", ratios.iter().filter_map(|ratios| ratios.scaling).collect());
    Ok(())
}

fn heading(columns: &[&str]) {
    println!("| Model | {} |\n|---|{}", columns.join(" | "), "--:|".repeat(columns.len()));
}

/// SPIN's figures divided by racewalk's.
struct Ratios {
    speed: f64,
    memory: Option<f64>,
    /// racewalk's time on one thread, divided by its time on all.
    scaling: Option<f64>,
}

fn models(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut models = Vec::new();
    for path in paths {
        let path = path.canonicalize().with_context(|| path.display().to_string())?;
        if path.is_file() {
            models.push(path);
            continue;
        }
        let mut files = path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<PathBuf>>>()?;
        files.retain(|file| file.extension().is_some_and(|extension| extension == "pml"));
        files.sort();
        models.append(&mut files);
    }
    ensure!(!models.is_empty(), "there are no models");
    Ok(models)
}

fn racewalk(model: &Path, options: &Options, arguments: &[&str]) -> Result<Run> {
    racewalk_on(options.threads, model, arguments)
}

fn racewalk_on(threads: Option<usize>, model: &Path, arguments: &[&str]) -> Result<Run> {
    let mut command = Command::new(RACEWALK);
    command.arg("check").args(arguments).arg(model).env("RACEWALK_SERVER", "local");
    command.args(threads.map(|threads| format!("--threads={threads}")));
    let run = timed(&mut command)?;
    ensure!(matches!(run.status.code(), Some(0 | 1)), "racewalk did not finish:\n{}", run.output);
    Ok(run)
}

const REDUCED: &[&str] = &["--json", "--safety", "--keep-going"];
const UNREDUCED: &[&str] = &["--json", "--safety", "--keep-going", "--no-reduce"];

fn counts(run: &Run) -> Result<Counts> {
    let report: serde_json::Value = serde_json::from_str(&run.output)?;
    let count = |name: &str| report["checks"][0][name].as_u64().with_context(|| format!("racewalk gave no {name}"));
    Ok(Counts { states: count("states")?, transitions: count("transitions")? })
}

fn compare_reduced(model: &Path, options: &Options) -> Result<Vec<Ratios>> {
    let (reduced, unreduced) = (|| racewalk(model, options, REDUCED), || racewalk(model, options, UNREDUCED));
    let pan = Pan::prepare(model, Goal::Safety, Reduce::Default, counts(&unreduced()?)?.states)?;
    let [theirs, ours, plain] = best_of(options.runs.into(), [&|| pan.run(), &reduced, &unreduced])?;
    let speed = theirs.time.div_duration_f64(ours.time);
    let [theirs_s, ours_s, plain_s] = [&theirs, &ours, &plain].map(|run| run.time.as_secs_f64());
    let (their_states, our_states) = (spin::counts(&theirs)?.states, counts(&ours)?.states);
    println!(
        "| {} | {their_states} | {our_states} | {theirs_s:.2} | {ours_s:.3} | {speed:.1}x | {plain_s:.3} |",
        name(model)
    );
    Ok(vec![Ratios { speed, memory: None, scaling: None }])
}

fn compare_search(model: &Path, options: &Options) -> Result<Vec<Ratios>> {
    let search = || racewalk(model, options, UNREDUCED);
    let counts = counts(&search()?)?;
    let pan = Pan::prepare(model, Goal::Safety, Reduce::Nothing, counts.states)?;
    let alone = || racewalk_on(Some(1), model, UNREDUCED);
    let [theirs, ours, alone] = best_of(options.runs.into(), [&|| pan.run(), &search, &alone])?;
    let their_counts = spin::counts(&theirs)?;
    ensure!(
        spin::as_printed(their_counts) == spin::as_printed(counts),
        "SPIN has {their_counts:?}, but racewalk has {counts:?}"
    );
    let [theirs_s, ours_s, alone_s] = [&theirs, &ours, &alone].map(|run| run.time.as_secs_f64());
    let [their_bytes, our_bytes] = [&theirs, &ours].map(|run| run.memory as f64 / counts.states as f64);
    let (speed, speed_alone) = (theirs_s / ours_s, theirs_s / alone_s);
    println!(
        "| {} | {} | {theirs_s:.2} | {ours_s:.3} | {speed:.1}x | {speed_alone:.1}x | {their_bytes:.0} | {our_bytes:.1} |",
        name(model),
        counts.states,
    );
    Ok(vec![Ratios { speed, memory: Some(their_bytes / our_bytes), scaling: Some(alone_s / ours_s) }])
}

fn compare_start_up(model: &Path, options: &Options) -> Result<Vec<Ratios>> {
    let runs = usize::from(options.runs) * START_UP_REPEATS;
    let [theirs, ours] = best_of(runs, [&|| spin::whole_run(model), &|| racewalk(model, options, &[])])?;
    let speed = theirs.time.div_duration_f64(ours.time);
    let milliseconds = |time: Duration| time.as_secs_f64() * 1000.0;
    println!("| {} | {:.0} | {:.1} | {speed:.0}x |", name(model), milliseconds(theirs.time), milliseconds(ours.time));
    Ok(vec![Ratios { speed, memory: None, scaling: None }])
}

fn name(model: &Path) -> String {
    model.file_name().unwrap_or_default().to_string_lossy().trim_end_matches(".pml").to_owned()
}

fn summarise(what: &str, ratios: Vec<f64>) {
    let Some(worst) = ratios.iter().copied().reduce(f64::min) else { return };
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    println!("\n{what}: {mean:.1}x in geometric mean, {worst:.1}x at worst.");
}
