//! The files that commands write.

mod chart;
pub mod dot;
pub mod layers;
pub mod sheet;
pub mod svg;

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use crate::args::OutputArgs;
use crate::files::wire_path;
use crate::report::{Failure, Report};
use crate::saved::{SavedTrace, Source};

const OPENING_BYTES: u64 = 64;

/// Refuses an output that would destroy something, before any work is done.
pub fn protect(output: &OutputArgs) -> Result<(), Failure> {
    let [trace, chart] = [&output.save_trace, &output.chart].map(|path| std::path::absolute(path.as_ref()?).ok());
    if trace.is_some() && trace == chart {
        return Err(Failure::rejected("bad_option", "the trace and the chart need a file each"));
    }
    output.save_trace.iter().try_for_each(|path| replaces_only(path, "trace", &[SavedTrace::OPENING]))?;
    output.chart.iter().try_for_each(|path| replaces_only_drawing(path))
}

pub fn replaces_only_drawing(path: &Path) -> Result<(), Failure> {
    replaces_only(path, "drawing", &[svg::OPENING, "digraph model {"])
}

/// A forgotten file name makes the next word the output, so a file is replaced only if it opens as ours of its kind do.
pub fn replaces_only(path: &Path, kind: &str, openings: &[&str]) -> Result<(), Failure> {
    let start = start_of(path);
    if start.is_empty() || openings.iter().any(|opening| start.starts_with(opening.as_bytes())) {
        return Ok(());
    }
    Err(Failure::rejected(
        "bad_option",
        format!("writing to `{}` would overwrite a file that is no {kind}", wire_path(path)),
    ))
}

/// Removes a file that opens like this, or failing that empties it.
pub fn withdraw(path: &Path, opening: &str) {
    if start_of(path).starts_with(opening.as_bytes()) {
        _ = path.canonicalize().and_then(fs::remove_file).or_else(|_| fs::write(path, ""));
    }
}

fn start_of(path: &Path) -> Vec<u8> {
    let mut start = Vec::new();
    if path.is_file() {
        // What cannot be read is found out when it is written.
        _ = File::open(path).and_then(|file| file.take(OPENING_BYTES).read_to_end(&mut start));
    }
    start
}

/// Writes the trace and the chart that are asked for.
pub fn first_run(report: &Report, source: &Source, output: &OutputArgs) -> Result<(), String> {
    let Some(run) = report.runs().next() else {
        if (output.save_trace.is_some() || output.chart.is_some()) && !report.is_rejected() {
            _ = writeln!(io::stderr(), "There is no trace, so no file has been written.");
        }
        return Ok(());
    };
    output.save_trace.iter().try_for_each(|path| SavedTrace::new(run, source).write(path))?;
    output.chart.iter().try_for_each(|path| write(path, &chart::svg(run)))
}

pub fn write(path: &Path, text: &str) -> Result<(), String> {
    fs::write(path, text).map_err(|error| format!("cannot write `{}`: {error}", wire_path(path)))
}
