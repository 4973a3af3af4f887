//! `racewalk batch`: many models, each against what is expected of it.

pub mod assignment;
mod blame;
mod cases;
mod expect;
mod journal;
mod manifest;
mod report;
mod row;
mod schedule;
mod sweep;

use std::collections::HashSet;
use std::path::PathBuf;
use std::process::ExitCode;

use racewalk_proto::v1;

use self::cases::{Case, Gathering, Settings};
use self::journal::Journal;
use self::report::ReportArgs;
pub use self::report::withdraw_reports;
use self::sweep::Sweep;
use crate::args::{SearchArgs, define};
use crate::ask::InProcess;
use crate::connection::{Client, ServerArgs, Transport};
use crate::report::Failure;
use crate::retry::retrying;
use crate::show;

const STATUSES: &str = "Exit status: 0 all as expected, 1 some not, 2 wrong options or manifest, 3 interrupted, \
                        4 the batch could not be run.";
const INTERRUPTED: u8 = 3;

/// The options of `racewalk batch`.
#[derive(clap::Args)]
#[command(after_help = STATUSES)]
pub struct BatchArgs {
    /// Models, folders of models, and manifests (.toml)
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Define a macro; a bare NAME is 1
    #[arg(short = 'D', value_name = "NAME[=VALUE]", value_parser = define)]
    defines: Vec<v1::Define>,

    /// Look for included files in DIR too
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,

    /// Check each model with each value of a macro, as in N=2..8 or N=2,4,8
    #[arg(long, value_name = "NAME=VALUES", value_parser = Sweep::parse)]
    sweep: Vec<Sweep>,

    /// Keep the results in FILE, and check only what it lacks or what has changed [default: kept until the batch ends]
    #[arg(long, value_name = "FILE")]
    journal: Option<PathBuf>,

    #[command(flatten)]
    reports: ReportArgs,

    #[command(flatten)]
    search: SearchArgs,

    #[command(flatten)]
    server: ServerArgs,
}

/// Runs `racewalk batch`.
#[tokio::main(flavor = "current_thread")]
pub async fn batch(args: &BatchArgs, in_process: InProcess) -> ExitCode {
    match carry_out(args, in_process).await {
        Ok(status) => status,
        Err(Failure::Rejected(problem)) => show::mistake(*problem),
        Err(Failure::NotRun(message)) => show::failure(&message, false),
    }
}

async fn carry_out(args: &BatchArgs, in_process: InProcess) -> Result<ExitCode, Failure> {
    args.reports.withdraw();
    let mut names: HashSet<&str> = args.defines.iter().map(|define| define.name.as_str()).collect();
    if let Some(Sweep { name, .. }) = args.sweep.iter().find(|sweep| !names.insert(&sweep.name)) {
        return Err(Failure::rejected(
            "bad_option",
            format!("`{name}` is swept, and has values from another option too"),
        ));
    }
    let settings = Settings {
        defines: args.defines.clone(),
        include_dirs: args.include_dirs.clone(),
        sweeps: args.sweep.clone(),
        options: args.search.options(),
        limits: args.search.limits(),
        ..Settings::default()
    };
    let service = Service::new(args.server.open(in_process).await?).await?;
    if let Some(timeout) = settings.limits.timeout {
        manifest::allowed_timeout(timeout, &service.capabilities)
            .map_err(|why| Failure::rejected("bad_option", why))?;
    }
    let mut cases = Gathering::new(&service.capabilities);
    args.paths.iter().try_for_each(|path| cases.add(path, &settings))?;
    let cases = cases.finish();
    args.reports.check(&cases, args.journal.as_deref())?;
    service.judge(&cases, Journal::open(args.journal.as_deref(), &args.paths)?, &args.reports).await
}

/// What runs a batch's jobs.
struct Service {
    client: Client,
    capabilities: v1::Capabilities,
}

impl Service {
    async fn new(transport: Transport) -> Result<Self, Failure> {
        let client = Client::new(transport);
        let capabilities =
            retrying(async || client.clone().get_capabilities(v1::GetCapabilitiesRequest {}).await).await?;
        Ok(Self { client, capabilities: capabilities.into_inner() })
    }

    /// Runs the cases that the journal lacks, reports on all, and gives the exit status.
    async fn judge(&self, cases: &[Case], mut journal: Journal, reports: &ReportArgs) -> Result<ExitCode, Failure> {
        let left = schedule::run(self, cases, &mut journal).await?;
        if left > 0 {
            eprintln!("Interrupted, with {left} of {} left. The same command goes on from here.", cases.len());
            return Ok(INTERRUPTED.into());
        }
        if let Some(mistake) = blame::mistake(cases, &journal).map_err(|error| journal.trouble(&error))? {
            return Err(Failure::Rejected(Box::new(mistake)));
        }
        let status = reports.write(cases, &journal)?;
        journal.close();
        Ok(status)
    }
}
