//! A batch's results, in each form that is asked for. Each form reads the journal anew, so none is held in memory.

mod junit;
mod lines;
mod plot;
mod sarif;

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;

use super::cases::Case;
use super::journal::Journal;
use super::row::{NOT_RUN, Row};
use crate::export::{self, svg};
use crate::files::wire_path;
use crate::report::Failure;
use crate::show;

#[derive(Default, clap::Parser)]
pub struct ReportArgs {
    /// Write a JSON object for each check, one to a line
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    jsonl: Option<PathBuf>,

    /// Write a row for each check
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    csv: Option<PathBuf>,

    /// Write JUnit XML
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    junit: Option<PathBuf>,

    /// Write SARIF 2.1.0, with a result for each check that is not as expected
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    sarif: Option<PathBuf>,

    /// Draw states and time against a sweep's macro, in SVG
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    plot: Option<PathBuf>,
}

/// A case and what came of it.
struct Judged<'a> {
    case: &'a Case,
    row: Row,
    /// Why it is not as expected.
    complaint: Option<String>,
}

struct Results<'a> {
    cases: &'a [Case],
    journal: &'a Journal,
    /// How many are not as expected, and how many of those could not be run.
    unexpected: usize,
    not_run: usize,
}

type Writer = fn(&mut dyn Write, &Results) -> io::Result<()>;

impl<'a> Results<'a> {
    fn new(cases: &'a [Case], journal: &'a Journal) -> io::Result<Self> {
        let mut results = Self { cases, journal, unexpected: 0, not_run: 0 };
        for judged in results.each() {
            let Judged { row, complaint, .. } = judged?;
            results.unexpected += usize::from(complaint.is_some());
            results.not_run += usize::from(row.verdict == NOT_RUN);
        }
        Ok(results)
    }

    fn each(&self) -> impl Iterator<Item = io::Result<Judged<'a>>> + use<'a> {
        let journal = self.journal;
        self.cases.iter().map(move |case| {
            let row = journal.get(case.key())?.row;
            Ok(Judged { case, complaint: case.settings.expectation.complaint(&row), row })
        })
    }
}

/// Withdraws the reports that a command line names, although it does not parse as a whole.
pub fn withdraw_reports(words: &[OsString]) {
    let options = words.windows(2).chain(words.chunks(1)).filter(|some| some[0].as_encoded_bytes().starts_with(b"--"));
    options
        .flat_map(|option| ReportArgs::try_parse_from(words[..1].iter().chain(option)))
        .for_each(|named| named.withdraw());
}

impl ReportArgs {
    /// Each file, what it is, how it opens, and what writes it.
    fn asked(&self) -> impl Iterator<Item = (&Path, &'static str, &'static str, Writer)> {
        let forms: [(_, _, _, Writer); 5] = [
            (&self.jsonl, "JSON Lines report", lines::JSON_OPENING, lines::json),
            (&self.csv, "CSV report", lines::CSV_OPENING, lines::csv),
            (&self.junit, "JUnit report", junit::OPENING, junit::write),
            (&self.sarif, "SARIF report", sarif::OPENING, sarif::write),
            (&self.plot, "drawing", svg::OPENING, plot::write),
        ];
        forms.into_iter().filter_map(|(path, kind, opening, write)| Some((path.as_deref()?, kind, opening, write)))
    }

    /// Removes an earlier batch's reports, which would pass for this one's if it does not get to its end.
    pub fn withdraw(&self) {
        self.asked().for_each(|(path, _, opening, _)| export::withdraw(path, opening));
    }

    /// Refuses what could not be written in the end, before any work is done.
    pub fn check(&self, cases: &[Case], journal: Option<&Path>) -> Result<(), Failure> {
        if self.plot.is_some() && cases.iter().all(|case| plot::parameter(case).is_none()) {
            return Err(Failure::rejected("bad_option", "--plot needs a sweep over whole numbers"));
        }
        let mut paths: HashSet<PathBuf> = journal.into_iter().flat_map(std::path::absolute).collect();
        for (path, kind, opening, _) in self.asked() {
            let whole = std::path::absolute(path).unwrap_or_default();
            if !whole.parent().is_some_and(Path::is_dir) || !paths.insert(whole) {
                let message = format!("`{}` is named twice, or its folder is missing", wire_path(path));
                return Err(Failure::rejected("bad_option", message));
            }
            export::replaces_only(path, kind, &[opening])?;
        }
        Ok(())
    }

    /// Prints the table, writes the files, and gives the exit status.
    pub fn write(&self, cases: &[Case], journal: &Journal) -> Result<ExitCode, Failure> {
        let results = Results::new(cases, journal).map_err(|error| journal.trouble(&error))?;
        let status = if results.not_run > 0 { show::NOT_RUN } else { u8::from(results.unexpected > 0) };
        let status = show::print(status, |out| lines::table(out, &results));
        for (path, _, _, write) in self.asked() {
            let written = File::create(path).map(BufWriter::new).and_then(|mut out| {
                write(&mut out, &results)?;
                out.flush()
            });
            written.map_err(|error| Failure::not_run(format!("cannot write `{}`: {error}", wire_path(path))))?;
        }
        Ok(status)
    }
}
