//! `racewalk scaling`: the same search on more and more threads.

use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;

use racewalk_proto::v1;

use crate::args::{ModelArgs, define};
use crate::ask::{Asker, InProcess};
use crate::files::ModelFiles;
use crate::report::{Failure, Report};
use crate::show::{self, Ending, View, words};

/// A sliding-window protocol, at a size that nobody's limit on states reaches the end of.
const MODEL: &str = concat!("#define WINDOW 12\n", include_str!("../../bench/models/window.pml"));
/// By default a search has this many states for each thread of the widest, so that it is not over too soon.
const STATES_PER_THREAD: u64 = 8_000_000;
const FEWEST_STATES: u64 = 30_000_000;

/// The options of `racewalk scaling`.
#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 measured, 2 rejected, 4 a search could not be run. It measures this machine.")]
pub struct ScalingArgs {
    /// The model to search, without reduction [default: a protocol that is built in]
    file: Option<PathBuf>,

    /// Define a macro; a bare NAME is 1
    #[arg(short = 'D', value_name = "NAME[=VALUE]", value_parser = define, requires = "file")]
    defines: Vec<v1::Define>,

    /// Look for included files in DIR too
    #[arg(short = 'I', value_name = "DIR", requires = "file")]
    include_dirs: Vec<PathBuf>,

    /// Go up to N threads [default: one per core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1024))]
    threads: Option<u32>,

    /// Stop each search at N states [default: 8 million for each thread, and at least 30 million]
    #[arg(long, value_name = "N")]
    max_states: Option<u64>,

    /// Keep the best of N searches
    #[arg(long, value_name = "N", default_value = "2")]
    runs: NonZero<u32>,
}

/// Runs `racewalk scaling`.
#[tokio::main(flavor = "current_thread")]
pub async fn scaling(args: &ScalingArgs, in_process: InProcess) -> ExitCode {
    let report = match measure(args, in_process).await {
        Ok(None) => return ExitCode::SUCCESS,
        Ok(Some(rejection)) => rejection,
        Err(Failure::Rejected(diagnostic)) => Report::rejected(*diagnostic),
        Err(Failure::NotRun(message)) => return crate::fail(message),
    };
    show::text(&report, &View::new("", false), Ending::Run)
}

/// Prints a row as soon as it has it. It gives the report of a model that is rejected.
async fn measure(args: &ScalingArgs, in_process: InProcess) -> Result<Option<Report>, Failure> {
    let start = in_process.ok_or_else(|| Failure::not_run("this build has no engine to measure"))?;
    let files = match args.file.clone() {
        Some(file) => ModelFiles::open(&ModelArgs {
            file,
            defines: args.defines.clone(),
            include_dirs: args.include_dirs.clone(),
            ..ModelArgs::default()
        })?,
        None => ModelFiles::of_text("window.pml", MODEL),
    };
    let asker = Asker::new(files, start());
    let most = args.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, NonZero::get) as u32);
    let max_states = args.max_states.or(Some(FEWEST_STATES.max(STATES_PER_THREAD * u64::from(most))));
    let properties = vec![v1::Property { kind: Some(v1::property::Kind::Safety(v1::Safety {})) }];
    let options =
        v1::Options { properties, no_reduce: true, keep_going: true, quick_traces: true, ..v1::Options::default() };

    let mut alone = None;
    for threads in (0..).map(|doublings| 1 << doublings).take_while(|&threads| threads < most).chain([most]) {
        let (mut seconds, mut summary) = (f64::INFINITY, v1::Check::default());
        for _ in 0..args.runs.get() {
            let limits = v1::Limits { threads: Some(threads), max_states, ..v1::Limits::default() };
            let mut report = asker.quickly(options.clone(), limits).await?;
            let Some(check) = report.checks.pop() else { return Ok(Some(report)) };
            summary = check.summary;
            seconds = seconds.min(words::duration(summary.elapsed).as_secs_f64());
        }
        if summary.reason.as_deref() == Some("memory") {
            return Err(Failure::not_run("memory ran out, so the searches cannot be compared; lower --max-states"));
        }
        let speed_up = *alone.get_or_insert(seconds) / seconds;
        show::print(0, |out| {
            if threads == 1 {
                let size = [words::count(summary.states, "state"), words::count(summary.transitions, "transition")];
                writeln!(out, "{}\nthreads  seconds  states a second  speed-up  as if serial", size.join(", "))?;
            }
            let rate = words::number((summary.states as f64 / seconds) as u64);
            let serial =
                serial_share(threads, speed_up).map_or_else(String::new, |share| format!("{:>13.1}%", 100.0 * share));
            writeln!(out, "{threads:>7}  {seconds:>7.2}  {rate:>15}  {speed_up:>7.2}x{serial}")
        });
    }
    Ok(None)
}

/// The share of the work that, if it were serial and the rest scaled perfectly, would give a speed-up (Karp and Flatt 1990).
fn serial_share(threads: u32, speed_up: f64) -> Option<f64> {
    let ideal = 1.0 / f64::from(threads);
    (threads > 1).then(|| (1.0 / speed_up - ideal) / (1.0 - ideal))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_serial_share_undoes_amdahls_law() {
        let speed_up = 1.0 / (0.25 + 0.75 / 6.0);
        assert!((super::serial_share(6, speed_up).unwrap() - 0.25).abs() < 1e-9);
    }
}
