//! The files that commands write.

mod chart;
pub mod dot;
pub mod layers;
mod svg;

use std::io::{self, Write};
use std::path::Path;

use crate::args::{ModelArgs, OutputArgs};
use crate::files::wire_path;
use crate::report::{Failure, Report};
use crate::saved::{SavedTrace, Source};

/// Refuses an output that would overwrite the model, before any work is done.
pub fn protect(model: &ModelArgs, output: &OutputArgs) -> Result<(), Failure> {
    output.save_trace.iter().chain(&output.chart).try_for_each(|path| keep_off(model, path))
}

/// The same for one path. Any `.pml` file counts, since a forgotten file name makes the next word the output.
pub fn keep_off(model: &ModelArgs, path: &Path) -> Result<(), Failure> {
    let is_model = |existing: &Path| {
        model.file.canonicalize().is_ok_and(|own| own == existing)
            || existing.extension().is_some_and(|end| end == "pml")
    };
    match path.canonicalize() {
        Ok(existing) if is_model(&existing) => {
            Err(Failure::rejected("bad_option", format!("writing to `{}` would overwrite a model", wire_path(path))))
        }
        _ => Ok(()),
    }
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
    std::fs::write(path, text).map_err(|error| format!("cannot write `{}`: {error}", wire_path(path)))
}
