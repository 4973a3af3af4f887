//! Everything that `racewalk check` prints.

mod cycle;
mod json;
mod progress;
mod snippet;
mod trace;
mod verdict;
pub mod words;

use std::io::{self, BufWriter, ErrorKind, Write};
use std::process::ExitCode;

use console::style;
use racewalk_proto::v1::Verdict;

pub use progress::ProgressLine;

use crate::report::Report;

/// The exit status when there is no verdict.
const NOT_RUN: u8 = 4;

/// Prints a report as JSON, and gives its exit status.
pub fn json(report: &Report) -> ExitCode {
    print(exit_status(report), |out| json::report(out, report))
}

/// Prints a report for people, and gives its exit status. Unless `full`, long traces and lists are shortened.
pub fn text(report: &Report, main: &str, full: bool) -> ExitCode {
    for diagnostic in &report.diagnostics {
        _ = writeln!(io::stderr(), "{}\n", snippet::diagnostic(diagnostic, console::colors_enabled_stderr()));
    }
    print(exit_status(report), |out| {
        // The verdict comes last, where a long trace cannot push it off the screen.
        for check in &report.checks {
            for found in check.errors.iter().chain(&check.example) {
                trace::counterexample(out, found, main, full)?;
            }
            // What lies behind a deadlock is never reached, and listing it would only bury the error.
            if check.errors.is_empty() || full {
                verdict::unreached(out, &check.unreached, main, full)?;
            }
        }
        verdict::summary(out, report, main)
    })
}

/// Says why there is no verdict, and gives the exit status for that.
pub fn failure(message: &str, as_json: bool) -> ExitCode {
    _ = writeln!(io::stderr(), "{}: {}", style("error").for_stderr().red().bold(), words::safe(message));
    if as_json { print(NOT_RUN, |out| json::failure(out, message)) } else { NOT_RUN.into() }
}

fn exit_status(report: &Report) -> u8 {
    match report.answer.verdict() {
        Verdict::Verified => 0,
        Verdict::Violated => 1,
        Verdict::Rejected => 2,
        Verdict::Incomplete => 3,
        Verdict::Unspecified => NOT_RUN,
    }
}

/// A reader that has seen enough, such as `head`, does not change the exit status.
pub fn print(status: u8, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> ExitCode {
    let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            failure(&format!("cannot write the answer: {error}"), false)
        }
        _ => status.into(),
    }
}
