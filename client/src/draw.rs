//! `racewalk draw`: a model's automata or its states.

use std::path::PathBuf;
use std::process::ExitCode;

use racewalk_proto::v1;

use crate::args::ModelArgs;
use crate::ask::{Asker, InProcess};
use crate::connection::ServerArgs;
use crate::export::{self, dot, layers};
use crate::files::wire_path;
use crate::report::{Failure, Report};
use crate::show::{self, Ending, View};

/// The options of `racewalk draw`.
#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 drawn, 2 rejected, 4 the job could not be run.")]
pub struct DrawArgs {
    #[command(flatten)]
    model: ModelArgs,

    /// Draw the graph of all states, and not each process's automaton
    #[arg(long)]
    states: bool,

    /// Draw only this process type's automaton
    #[arg(long, value_name = "NAME", conflicts_with = "states")]
    process: Option<String>,

    /// Refuse to draw more than N states [default: 500]
    #[arg(long, value_name = "N", requires = "states")]
    max_states: Option<u64>,

    /// Write to this file [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// [default: dot if the output's name ends in .dot or .gv, or else svg]
    #[arg(long)]
    format: Option<Format>,

    #[command(flatten)]
    server: ServerArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Svg,
    Dot,
}

/// Runs `racewalk draw`.
#[tokio::main(flavor = "current_thread")]
pub async fn draw(args: &DrawArgs, in_process: InProcess) -> ExitCode {
    let report = match graphs(args, in_process).await {
        Ok(report) => report,
        Err(Failure::Rejected(diagnostic)) => Report::rejected(*diagnostic),
        Err(Failure::NotRun(message)) => return crate::fail(message),
    };
    if report.is_rejected() {
        return show::text(&report, &View::new(&wire_path(&args.model.file), false), Ending::Run);
    }
    let is_dot = args.output.as_ref().and_then(|path| path.extension()).is_some_and(|end| end == "dot" || end == "gv");
    let text = match args.format.unwrap_or(if is_dot { Format::Dot } else { Format::Svg }) {
        Format::Svg => layers::svg(&report.graphs),
        Format::Dot => dot::dot(&report.graphs),
    };
    match &args.output {
        Some(path) => export::write(path, &text).map_or_else(crate::fail, |()| ExitCode::SUCCESS),
        None => show::print(0, |out| out.write_all(text.as_bytes())),
    }
}

async fn graphs(args: &DrawArgs, in_process: InProcess) -> Result<Report, Failure> {
    args.output.iter().try_for_each(|path| export::replaces_only_drawing(path))?;
    let asker = Asker::open(args.model.open()?, &args.server, in_process).await?;
    let drawing = if args.states { v1::Drawing::States } else { v1::Drawing::Automata };
    let mut report = asker.draw(drawing, v1::Limits { max_states: args.max_states, ..v1::Limits::default() }).await?;
    if let Some(name) = args.process.as_ref().filter(|_| !report.is_rejected()) {
        report.graphs.retain(|graph| graph.name == *name);
        if report.graphs.is_empty() {
            return Err(Failure::rejected("bad_option", format!("the model has no process type `{name}`")));
        }
    }
    Ok(report)
}
