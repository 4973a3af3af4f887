//! The `racewalk` command. It only joins the client to the server.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;
use racewalk_client::{
    BatchArgs, CheckArgs, CheckpointArgs, DrawArgs, InProcess, LspArgs, ManageCommand, ReplayArgs, ScalingArgs,
    SimulateArgs, SpinCommand,
};

#[derive(Parser)]
#[command(version, about, long_about = None, args_override_self = true)]
enum Command {
    /// Try every interleaving of a model, and show the shortest way it goes wrong
    Check(Box<CheckArgs>),
    /// Check many models, each against what is expected of it
    Batch(Box<BatchArgs>),
    /// Make one run of a model, at random or step by step
    Simulate(SimulateArgs),
    /// Make a saved run again
    Replay(ReplayArgs),
    /// Draw a model's automata, or all its states
    Draw(DrawArgs),
    /// Serve an editor as its language server, on standard input and output
    Lsp(Box<LspArgs>),
    /// Measure how much faster a search gets with more threads
    Scaling(ScalingArgs),
    /// Behave as SPIN does with these options
    #[command(disable_help_flag = true)]
    Spin(SpinArgs),
    /// Verify as `spin -run` does, and leave the trail beside the model
    #[command(disable_help_flag = true)]
    Spinrun(SpinArgs),
    #[command(flatten)]
    Manage(ManageCommand),
    /// Edit and check models in a browser, on a private server
    #[cfg(feature = "engine")]
    Ui(racewalk_client::UiArgs),
    /// Run a server that checks models for clients
    #[cfg(feature = "engine")]
    Serve(Box<racewalk_server::ServeArgs>),
    /// Run one job for the server that started this process
    #[cfg(feature = "engine")]
    #[command(hide = true)]
    Worker,
}

#[derive(clap::Args)]
struct SpinArgs {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<OsString>,
}

#[cfg(feature = "engine")]
const IN_PROCESS: InProcess = Some(&|| racewalk_client::transport(racewalk_server::in_process(None)));
#[cfg(not(feature = "engine"))]
const IN_PROCESS: InProcess = None;

/// The service in this process, with a checkpoint if one is asked for.
#[cfg(feature = "engine")]
fn saving(args: &CheckpointArgs) -> InProcess {
    use racewalk_server::{Checkpointing, Opening};
    let opening = if args.resume.is_some() { Opening::Resume } else { Opening::Start };
    let how =
        args.folder().map(|folder| Checkpointing { folder: folder.clone(), opening, period: args.checkpoint_every });
    Some(Box::leak(Box::new(move || racewalk_client::transport(racewalk_server::in_process(how.clone())))))
}

#[cfg(not(feature = "engine"))]
fn saving(_: &CheckpointArgs) -> InProcess {
    None
}

fn main() -> ExitCode {
    let mut words = std::env::args_os();
    if let Some(command) = words.next().and_then(|program| SpinCommand::named(program.as_ref())) {
        return racewalk_client::spin(command, &words.collect::<Vec<_>>(), IN_PROCESS);
    }
    match Command::try_parse() {
        Ok(Command::Simulate(args)) => racewalk_client::simulate(&args, IN_PROCESS),
        Ok(Command::Replay(args)) => racewalk_client::replay(&args, IN_PROCESS),
        Ok(Command::Draw(args)) => racewalk_client::draw(&args, IN_PROCESS),
        Ok(Command::Spin(args)) => racewalk_client::spin(SpinCommand::Spin, &args.words, IN_PROCESS),
        Ok(Command::Spinrun(args)) => racewalk_client::spin(SpinCommand::Spinrun, &args.words, IN_PROCESS),
        Ok(Command::Check(args)) => racewalk_client::check(&args, saving(&args.checkpoints)),
        Ok(Command::Lsp(args)) => racewalk_client::lsp(&args, IN_PROCESS),
        Ok(Command::Scaling(args)) => racewalk_client::scaling(&args, IN_PROCESS),
        Ok(Command::Batch(args)) => racewalk_client::batch(&args, IN_PROCESS),
        Ok(Command::Manage(command)) => racewalk_client::manage(command),
        #[cfg(feature = "engine")]
        Ok(Command::Ui(args)) => racewalk_client::ui(args),
        #[cfg(feature = "engine")]
        Ok(Command::Serve(args)) => {
            racewalk_server::serve(*args).map_or_else(racewalk_client::fail, |()| ExitCode::SUCCESS)
        }
        #[cfg(feature = "engine")]
        Ok(Command::Worker) => racewalk_server::work(),
        Err(error) => racewalk_client::refuse_options(&error, std::env::args_os()),
    }
}
