//! The command line: sends a model to the service, follows the job, and shows the answer.
//!
//! It knows the API and nothing of the engine, so it builds alone on any system.

mod args;
mod connection;
mod files;
mod includes;
mod interrupt;
mod job;
mod login;
mod manage;
mod properties;
mod report;
mod retry;
mod show;

use std::ffi::OsString;
use std::fmt::Display;
use std::process::ExitCode;

pub use args::CheckArgs;
pub use connection::{Transport, transport};
pub use manage::{ManageCommand, manage};

use connection::Client;
use files::ModelFiles;
use report::{Failure, Report};
use show::ProgressLine;

/// Runs `racewalk check`. `in_process` starts the service that is used when no server is named.
#[tokio::main(flavor = "current_thread")]
pub async fn check(args: &CheckArgs, in_process: Option<fn() -> Transport>) -> ExitCode {
    present(ask(args, in_process).await, &files::wire_path(&args.file), args.json, args.full)
}

/// Prints the answer about the model at `main`, and gives the exit status.
fn present(answer: Result<Report, Failure>, main: &str, json: bool, full: bool) -> ExitCode {
    let answer = match answer {
        Err(Failure::Rejected(diagnostic)) => Ok(Report::rejected(*diagnostic)),
        Err(Failure::NotRun(message)) => Err(message),
        Ok(report) => Ok(report),
    };
    // Printing can block on a pipe, and there is no job left to cancel.
    interrupt::let_it_kill();
    match answer {
        Ok(report) if json => show::json(&report),
        Ok(report) => show::text(&report, main, full),
        Err(message) => show::failure(&message, json),
    }
}

async fn ask(args: &CheckArgs, in_process: Option<fn() -> Transport>) -> Result<Report, Failure> {
    let files = ModelFiles::open(&args.file, args.defines(), &args.include_dirs)?;
    let client = Client::new(args.server.open(in_process).await?);
    let mut progress = ProgressLine::default();
    job::run(client, files, args.options(), args.limits(), interrupt::count(), |event| progress.show(event)).await
}

/// Answers a command line that does not parse, or that asks for help. With `--json` among `words`, the answer is JSON.
pub fn refuse_options(error: &clap::Error, words: impl Iterator<Item = OsString>) -> ExitCode {
    let wants_json = words.take_while(|word| word != "--").any(|word| word == "--json");
    if !(wants_json && error.use_stderr()) {
        error.exit();
    }
    // The first paragraph is the cause. Usage and tips follow it.
    let text = error.to_string();
    let cause: Vec<_> = text.lines().take_while(|line| !line.is_empty()).map(str::trim).collect();
    show::json(&Report::rejected(report::error("bad_option", cause.join(" ").trim_start_matches("error: "))))
}

/// Says why a command could not do its work, and gives the exit status for that.
pub fn fail(error: impl Display) -> ExitCode {
    show::failure(&error.to_string(), false)
}
