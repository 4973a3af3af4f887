//! The commands that send a model to the service, follow the job, and show the answer.
//!
//! It knows the API and nothing of the engine, so it builds alone on any system.

mod args;
mod ask;
mod batch;
mod connection;
mod draw;
mod export;
mod files;
mod includes;
mod interrupt;
mod job;
mod languages;
mod login;
mod lsp;
mod manage;
mod properties;
mod report;
mod retry;
mod runs;
mod saved;
mod scaling;
mod show;
mod spin;
mod trace;
mod ui;

use std::ffi::OsString;
use std::fmt::Display;
use std::process::ExitCode;

pub use args::{CheckArgs, CheckpointArgs};
pub use ask::InProcess;
pub use batch::{BatchArgs, batch};
pub use connection::{Transport, transport};
pub use lsp::{LspArgs, lsp};
pub use manage::{ManageCommand, manage};

pub use draw::{DrawArgs, draw};
pub use runs::{ReplayArgs, SimulateArgs, replay, simulate};
pub use scaling::{ScalingArgs, scaling};
pub use spin::{SpinCommand, spin};
pub use ui::{UiArgs, ui};

use ask::Asker;
use racewalk_proto::v1;
use report::{Failure, Report};
use saved::Source;

/// A folded trace shows a hundred steps, and a chart 10,000.
const TOLD_STEPS: u64 = 25_000;

/// Runs `racewalk check`. `in_process` starts the service that is used when no server is named.
#[tokio::main(flavor = "current_thread")]
pub async fn check(args: &CheckArgs, in_process: InProcess) -> ExitCode {
    let source = Source { conditions: args.search.properties.conditions(), ..Source::of(&args.model) };
    let answer = async {
        export::protect(&args.output)?;
        if args.checkpoints.folder().is_some() && args.server.login()?.is_some() {
            let message = "a server keeps checkpoints by itself; to keep one on this machine, add --server local";
            return Err(Failure::rejected("bad_option", message));
        }
        // A checkpoint keeps the traces of finished checks, and may be resumed with other output.
        let wants_all = args.output.json || args.output.full || args.checkpoints.folder().is_some();
        let told_steps = (!wants_all).then_some(TOLD_STEPS);
        let options = v1::Options { told_steps, ..args.search.options() };
        Asker::open(args.model.open()?, &args.server, in_process).await?.search(options, args.search.limits()).await
    };
    conclude(answer.await, &source, &args.output, show::Ending::Verdict)
}

/// Shows an answer, writes the files that are asked for, and gives the exit status.
fn conclude(
    answer: Result<Report, Failure>,
    source: &Source,
    output: &args::OutputArgs,
    ending: show::Ending,
) -> ExitCode {
    let report = match answer {
        Ok(report) => report,
        Err(Failure::Rejected(diagnostic)) => Report::rejected(*diagnostic),
        Err(Failure::NotRun(message)) => return show::failure(&message, output.json),
    };
    // The answer may have taken hours, so it is shown even if a file cannot be written.
    let exported = export::first_run(&report, source, output);
    let view = show::View::new(&source.model, output.full);
    let status = if output.json { show::json(&report, ending) } else { show::text(&report, &view, ending) };
    exported.map_or_else(fail, |()| status)
}

/// Answers a command line that does not parse, or that asks for help. With `--json` among `words`, the answer is JSON.
pub fn refuse_options(error: &clap::Error, words: impl Iterator<Item = OsString>) -> ExitCode {
    let words: Vec<OsString> = words.take_while(|word| word != "--").collect();
    if error.use_stderr() && words.get(1).is_some_and(|command| command == "batch") {
        batch::withdraw_reports(&words);
    }
    let wants_json = words.iter().any(|word| word == "--json");
    if !(wants_json && error.use_stderr()) {
        error.exit();
    }
    // The first paragraph is the cause. Usage and tips follow it.
    let text = error.to_string();
    let cause: Vec<_> = text.lines().take_while(|line| !line.is_empty()).map(str::trim).collect();
    show::json(
        &Report::rejected(report::error("bad_option", cause.join(" ").trim_start_matches("error: "))),
        show::Ending::Verdict,
    )
}

/// Says why a command could not do its work, and gives the exit status for that.
pub fn fail(error: impl Display) -> ExitCode {
    show::failure(&error.to_string(), false)
}
