//! The `racewalk` command. It only joins the client to the server.

use std::process::ExitCode;

use clap::Parser;
use racewalk_client::{CheckArgs, ManageCommand, Transport};

#[derive(Parser)]
#[command(version, about, long_about = None, args_override_self = true)]
enum Command {
    /// Try every interleaving of a model, and show the shortest way it goes wrong
    Check(Box<CheckArgs>),
    #[command(flatten)]
    Manage(ManageCommand),
    /// Run a server that checks models for clients
    #[cfg(feature = "engine")]
    Serve(Box<racewalk_server::ServeArgs>),
    /// Run one job for the server that started this process
    #[cfg(feature = "engine")]
    #[command(hide = true)]
    Worker,
}

#[cfg(feature = "engine")]
const IN_PROCESS: Option<fn() -> Transport> = Some(|| racewalk_client::transport(racewalk_server::in_process()));
#[cfg(not(feature = "engine"))]
const IN_PROCESS: Option<fn() -> Transport> = None;

fn main() -> ExitCode {
    match Command::try_parse() {
        Ok(Command::Check(args)) => racewalk_client::check(&args, IN_PROCESS),
        Ok(Command::Manage(command)) => racewalk_client::manage(command),
        #[cfg(feature = "engine")]
        Ok(Command::Serve(args)) => {
            racewalk_server::serve(*args).map_or_else(racewalk_client::fail, |()| ExitCode::SUCCESS)
        }
        #[cfg(feature = "engine")]
        Ok(Command::Worker) => racewalk_server::work(),
        Err(error) => racewalk_client::refuse_options(&error, std::env::args_os()),
    }
}
