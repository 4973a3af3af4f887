//! SPIN's commands, for courses, scripts and front ends that are written around them.

mod flags;
mod never;
mod pan_c;
mod run;
mod steps;
mod summary;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use racewalk_proto::v1;

use self::flags::{Flags, Mode};
use crate::ask::{Asker, InProcess};
use crate::connection::ServerArgs;
use crate::export;
use crate::files::{ModelFiles, wire_path};
use crate::report::{Failure, Report};
use crate::saved::{SavedTrace, Source};
use crate::show::words::safe;

/// Front ends look for the first three words, and want a number from 6 on.
const VERSION: &str = concat!("Spin Version 6.5.2 -- as emulated by racewalk ", env!("CARGO_PKG_VERSION"));

const USAGE: &str = "\
use: spin [-DNAME] [-nSEED] [-uSTEPS] [-i] [-p -g -l -s -r -c] FILE    simulate
     spin [-DNAME] -run [-a -l -f -safety -noclaim] [-ltl NAME] FILE   verify
     spin -t [-k TRAIL] [-p -g -l -s -r -c] FILE                       follow a trail
     spin -a FILE                                                      write pan.c
     spin -f FORMULA                                                   print a never claim
";

/// One of SPIN's programs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SpinCommand {
    /// `spin`.
    Spin,
    /// `spin -run`, but with the trail beside the model.
    Spinrun,
    /// The verifier. Only the `pan.c` of `spin -a` calls it.
    Pan,
}

impl SpinCommand {
    /// The command that a program of this name is.
    pub fn named(program: &Path) -> Option<Self> {
        match program.file_stem()?.to_str()? {
            "spin" => Some(Self::Spin),
            "spinrun" => Some(Self::Spinrun),
            pan_c::PROGRAM => Some(Self::Pan),
            _ => None,
        }
    }
}

/// Why a command ends early.
enum Stop {
    /// With this status. All has been said.
    Exit(u8),
    /// With this complaint, and the status 1.
    Refused(String),
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Refused(match failure {
            Failure::Rejected(diagnostic) => diagnostic.message,
            Failure::NotRun(message) => message,
        })
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::BrokenPipe { Self::Exit(0) } else { Self::Refused(error.to_string()) }
    }
}

/// What every command has to work with.
struct Spin<'a> {
    flags: Flags,
    /// The never claim of the formula, if there is one.
    claim_text: Option<String>,
    server: ServerArgs,
    in_process: InProcess,
    out: &'a mut dyn Write,
}

/// Runs one of SPIN's programs. Like SPIN, it says everything on standard output.
#[tokio::main(flavor = "current_thread")]
pub async fn spin(command: SpinCommand, arguments: &[OsString], in_process: InProcess) -> ExitCode {
    let mut out = io::BufWriter::with_capacity(64 << 10, io::stdout().lock());
    let ended = match Flags::parse(command, arguments) {
        // These commands have no options for a server, so only the environment names one.
        Ok(flags) => {
            Spin { flags, claim_text: None, server: ServerArgs::parse_from(["spin"]), in_process, out: &mut out }
                .carry_out()
                .await
        }
        Err(complaint) => Err(Stop::Refused(complaint)),
    };
    match ended.and_then(|()| Ok(out.flush()?)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Stop::Exit(status)) => status.into(),
        Err(Stop::Refused(complaint)) => {
            _ = writeln!(out, "{}: {}", if command == SpinCommand::Pan { "pan" } else { "spin" }, safe(&complaint));
            ExitCode::FAILURE
        }
    }
}

impl Spin<'_> {
    async fn carry_out(&mut self) -> Result<(), Stop> {
        self.flags.warnings.iter().try_for_each(|warning| writeln!(self.out, "spin: warning, {}", safe(warning)))?;
        if let Some(formula) = self.flags.formula.clone() {
            self.claim_text = Some(self.never_claim(&formula).await?);
        }
        match self.flags.mode {
            Mode::Version => Ok(writeln!(self.out, "{VERSION}")?),
            Mode::Usage => Ok(write!(self.out, "{USAGE}")?),
            Mode::Formula => Ok(write!(self.out, "{}", self.claim_text.as_deref().unwrap_or_default())?),
            Mode::Generate => {
                let report = self.asker().await?.run(v1::Itinerary::default(), &[]).await?;
                self.accept(&report, "spin")?;
                export::write(Path::new("pan.c"), &pan_c::source(&self.flags)?).map_err(Stop::Refused)
            }
            Mode::Verify => self.verify().await,
            Mode::Replay => self.replay().await,
            Mode::Simulate => self.simulate().await,
        }
    }

    async fn never_claim(&mut self, formula: &str) -> Result<String, Stop> {
        let asker = Asker::open(ModelFiles::of_text("formula", formula), &self.server, self.in_process).await?;
        let (report, mut text) = (asker.draw(v1::Drawing::Formula, v1::Limits::default()).await?, Vec::new());
        self.accept(&report, "tl_spin")?;
        let graph = report.graphs.first().ok_or_else(|| Stop::Refused("the formula was not translated".to_owned()))?;
        never::claim(&mut text, graph, formula)?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }

    fn source(&self) -> io::Result<Source> {
        let claim_file = self.flags.claim_file.as_ref().map(std::path::absolute).transpose()?;
        Ok(Source { claim_file, claim_text: self.claim_text.clone(), ..Source::of(&self.flags.model) })
    }

    async fn asker(&self) -> Result<Asker, Stop> {
        Ok(Asker::open(self.source()?.open(&self.flags.model)?, &self.server, self.in_process).await?)
    }

    /// Prints a report's diagnostics, and stops if it is rejected.
    fn accept(&mut self, report: &Report, program: &str) -> Result<(), Stop> {
        for diagnostic in &report.diagnostics {
            let message = safe(&diagnostic.message);
            match (&diagnostic.place, diagnostic.severity()) {
                (Some(place), severity) => {
                    let severity = if severity == v1::Severity::Warning { "warning" } else { "Error" };
                    writeln!(self.out, "{program}: {}:{}, {severity}: {message}", safe(&place.file), place.line)?;
                }
                (None, v1::Severity::Warning) => writeln!(self.out, "warning: {message}")?,
                (None, _) => writeln!(self.out, "{program}: Error: {message}")?,
            }
            diagnostic.help.iter().try_for_each(|help| writeln!(self.out, "\t{}", safe(help)))?;
        }
        if report.is_rejected() { Err(Stop::Exit(1)) } else { Ok(()) }
    }

    async fn verify(&mut self) -> Result<(), Stop> {
        let report = self.asker().await?.search(self.flags.search.options(), self.flags.search.limits).await?;
        if let Some(unknown) = report.diagnostics.iter().find(|diagnostic| diagnostic.code == "unknown_claim") {
            // SPIN's status is 0 here too, and scripts read the text.
            return Ok(writeln!(self.out, "pan: error: cannot find claim: {}", safe(&unknown.message))?);
        }
        self.accept(&report, "spin")?;
        let source = self.source()?;
        let errors = summary::errors(&report, self.flags.search.most_errors);
        for (run, number) in errors.iter().zip(1..) {
            summary::error_line(self.out, run, number)?;
            if number == 1 || self.flags.search.all_trails {
                let name = self.trail_name(self.flags.search.all_trails.then_some(number));
                let path = if self.flags.trail_beside_model {
                    self.flags.model.file.with_file_name(&name)
                } else {
                    name.clone()
                };
                match SavedTrace::new(run, &source).write(&path) {
                    Ok(()) => writeln!(self.out, "pan: wrote {}", safe(&wire_path(&name)))?,
                    Err(why) => writeln!(self.out, "pan: {}", safe(&why))?,
                }
            }
        }
        Ok(summary::search(self.out, &report, errors.len(), &self.flags.search)?)
    }

    fn trail_name(&self, number: Option<u64>) -> PathBuf {
        let mut name = self.flags.model.file.file_name().unwrap_or_default().to_owned();
        name.push(format!("{}.trail", number.map(|number| number.to_string()).unwrap_or_default()));
        name.into()
    }
}
