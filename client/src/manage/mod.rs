//! The commands that are about a server: its jobs, its users, its assignments, and which one to use.

mod admin;
mod assignments;
mod class_list;
mod handed_in;
mod jobs;
mod listing;
mod session;
mod student;
mod teacher;

use std::process::ExitCode;

use self::admin::AdminCommand;
use self::jobs::{AnswerArgs, IdsArgs};
use self::listing::ListArgs;
use self::session::LoginArgs;
use self::student::{AttemptsArgs, HandInArgs};
use crate::login::Login;
use crate::report::{Failure, Report};
use crate::{CheckArgs, show};

/// The commands that are about a server.
#[derive(clap::Subcommand)]
pub enum ManageCommand {
    /// Hand a model to the server and print its job's id, without waiting
    #[command(after_help = None::<&str>)]
    Submit(Box<CheckArgs>),
    /// List your jobs on the server, newest first
    Jobs(ListArgs),
    /// Wait for a job and show its answer; Ctrl-C leaves it running
    Watch(AnswerArgs),
    /// Show the answer of a job that has finished
    Result(AnswerArgs),
    /// Stop jobs; each keeps the counts so far
    Cancel(IdsArgs),
    /// Remove finished jobs from the server
    Delete(IdsArgs),
    /// List the server's assignments, and what each asks
    Assignments(ListArgs),
    /// Hand in a model for an assignment, and see which of its properties hold
    HandIn(HandInArgs),
    /// List what you have handed in for an assignment
    HandIns(AttemptsArgs),
    /// Remember a server and your token for the other commands
    Login(LoginArgs),
    /// Forget the remembered server
    Logout,
    /// Manage a server's users and assignments, and see its queue
    #[command(subcommand)]
    Admin(AdminCommand),
}

/// Runs one of these commands.
#[tokio::main(flavor = "current_thread")]
pub async fn manage(command: ManageCommand) -> ExitCode {
    let (json, done) = match command {
        ManageCommand::Submit(args) => (args.output.json, jobs::submit(&args).await),
        ManageCommand::Jobs(args) => (args.json, jobs::list(&args).await),
        ManageCommand::Watch(args) => (args.shown.json, jobs::answer(&args, true).await),
        ManageCommand::Result(args) => (args.shown.json, jobs::answer(&args, false).await),
        ManageCommand::Cancel(args) => (false, jobs::each(&args, async |job| job.cancel().await).await),
        ManageCommand::Delete(args) => (false, jobs::each(&args, async |job| job.delete().await).await),
        ManageCommand::Assignments(args) => (args.json, student::assignments(&args).await),
        ManageCommand::HandIn(args) => (args.shown.json, student::hand_in(&args).await),
        ManageCommand::HandIns(args) => (args.list.json, student::attempts(&args).await),
        ManageCommand::Login(args) => (false, session::login(&args).await),
        ManageCommand::Logout => (false, Login::forget().map(|()| ExitCode::SUCCESS)),
        ManageCommand::Admin(command) => (command.wants_json(), admin::run(command).await),
    };
    done.unwrap_or_else(|failure| match failure {
        Failure::Rejected(diagnostic) if json => show::json(&Report::rejected(*diagnostic), show::Ending::Verdict),
        Failure::Rejected(diagnostic) => show::mistake(*diagnostic),
        Failure::NotRun(message) => show::failure(&message, json),
    })
}

/// Prints lines, which may hold what a server or another user wrote.
fn say(lines: impl IntoIterator<Item = String>) -> ExitCode {
    show::print(0, |out| lines.into_iter().try_for_each(|line| writeln!(out, "{}", show::words::safe(&line))))
}

fn say_json(value: &serde_json::Value) -> ExitCode {
    show::print(0, |out| writeln!(out, "{value}"))
}
