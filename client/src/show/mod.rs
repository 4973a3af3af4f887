//! Everything that racewalk's own commands print.

mod cycle;
mod fold;
mod json;
mod lanes;
mod progress;
mod snippet;
mod trace;
mod verdict;
pub mod words;

use std::io::{self, BufWriter, ErrorKind, Write};
use std::process::ExitCode;

use console::{Term, style};
use racewalk_proto::v1::{self, Verdict};

pub use cycle::heading as cycle_heading;
pub use fold::shown_steps;
pub use lanes::effect;
pub use progress::{ProgressLine, progress_words};
pub use trace::crossroads;
pub use verdict::explanation;

use crate::report::Report;

/// The exit status when there is no verdict.
pub const NOT_RUN: u8 = 4;
/// The width of output that is not for a terminal, and the least that is believed.
const USUAL_WIDTH: usize = 120;
const LEAST_WIDTH: usize = 40;

/// A space at which [`View::say`] does not break a line.
const GLUE: char = '\u{a0}';

/// How text is laid out.
pub struct View {
    /// The path of the model's main file.
    main: String,
    /// Long traces and lists are not shortened.
    full: bool,
    width: usize,
}

impl View {
    pub fn new(main: &str, full: bool) -> Self {
        let given = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
        let width = given.or_else(|| Term::stdout().size_checked().map(|(_, columns)| usize::from(columns)));
        Self { main: main.to_owned(), full, width: width.unwrap_or(USUAL_WIDTH).clamp(LEAST_WIDTH, 1000) }
    }

    /// Writes a text that is safe, in lines that fit. Those after the first are indented a little more.
    fn say(&self, out: &mut dyn Write, indent: &str, text: &str) -> io::Result<()> {
        let further = format!("{indent}  ");
        let options = textwrap::Options::new(self.width).initial_indent(indent).subsequent_indent(&further);
        writeln!(
            out,
            "{}",
            textwrap::fill(text, options.word_splitter(textwrap::WordSplitter::NoHyphenation)).replace(GLUE, " ")
        )
    }
}

/// What a report is the answer to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// A check, which ends in a verdict.
    Verdict,
    /// A request for one run, which is a success unless it meets an error.
    Run,
}

/// Prints a report as JSON, and gives its exit status.
pub fn json(report: &Report, ending: Ending) -> ExitCode {
    print(exit_status(report, ending), |out| json::report(out, report))
}

/// Prints a report for people, and gives its exit status.
pub fn text(report: &Report, view: &View, ending: Ending) -> ExitCode {
    for diagnostic in &report.diagnostics {
        _ = writeln!(io::stderr(), "{}\n", snippet::diagnostic(diagnostic, console::colors_enabled_stderr()));
    }
    print(exit_status(report, ending), |out| {
        // The verdict comes last, where a long trace cannot push it off the screen.
        for check in &report.checks {
            for found in check.errors.iter().chain(&check.example) {
                trace::counterexample(out, found, view, ending)?;
            }
            // What lies behind a deadlock is never reached, and listing it would only bury the error.
            if check.errors.is_empty() || view.full {
                verdict::unreached(out, &check.unreached, &view.main, view.full)?;
            }
        }
        match ending {
            Ending::Verdict => verdict::summary(out, report, &view.main),
            Ending::Run => report.checks.iter().try_for_each(|check| verdict::after_run(out, check, view)),
        }
    })
}

/// Shows what is wrong with a command's options or files, and gives the exit status for that.
pub fn mistake(problem: v1::Diagnostic) -> ExitCode {
    text(&Report::rejected(problem), &View::new("", false), Ending::Run)
}

/// Asks for a line, and gives `None` at the end of the input.
pub fn prompt(question: &str) -> Option<String> {
    write!(io::stdout(), "{question}").and_then(|()| io::stdout().flush()).ok()?;
    Some(io::stdin().lines().next()?.ok()?.trim().to_owned())
}

/// Says why there is no verdict, and gives the exit status for that.
pub fn failure(message: &str, as_json: bool) -> ExitCode {
    _ = writeln!(io::stderr(), "{}: {}", style("error").for_stderr().red().bold(), words::safe(message));
    if as_json { print(NOT_RUN, |out| json::failure(out, message)) } else { NOT_RUN.into() }
}

fn exit_status(report: &Report, ending: Ending) -> u8 {
    match report.answer.verdict() {
        Verdict::Incomplete if ending == Ending::Run && report.answer.reason.as_deref() == Some("one_run") => 0,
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
