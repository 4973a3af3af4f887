//! `racewalk simulate` and `racewalk replay`: one run, and no search.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use racewalk_proto::v1;

use crate::args::{ModelArgs, OutputArgs};
use crate::ask::{Asker, InProcess};
use crate::connection::ServerArgs;
use crate::report::{Failure, Report};
use crate::saved::{SavedTrace, Source};
use crate::show::{self, Ending, View};
use crate::{conclude, export};

const STATUSES: &str = "Exit status: 0 no error in this run, 1 an error, 2 rejected, 4 the job could not be run.";

/// The options of `racewalk simulate`.
#[derive(clap::Args)]
#[command(after_help = STATUSES)]
pub struct SimulateArgs {
    #[command(flatten)]
    model: ModelArgs,

    /// The same seed gives the same run [default: a new one, which is printed]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// Stop after N steps
    #[arg(long, value_name = "N", default_value_t = 1000)]
    steps: u64,

    /// Choose each step, and take steps back
    #[arg(short, long, conflicts_with_all = ["json", "steps"])]
    interactive: bool,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    server: ServerArgs,
}

/// The options of `racewalk replay`.
#[derive(clap::Args)]
#[command(after_help = STATUSES)]
pub struct ReplayArgs {
    #[command(flatten)]
    model: ModelArgs,

    /// A file from --save-trace, or a trail from `racewalk spin`
    trace: PathBuf,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    server: ServerArgs,
}

/// Runs `racewalk simulate`.
#[tokio::main(flavor = "current_thread")]
pub async fn simulate(args: &SimulateArgs, in_process: InProcess) -> ExitCode {
    let (source, seed) = (Source::of(&args.model), args.seed.unwrap_or_else(|| fastrand::u64(..1_000_000)));
    let answer = async {
        export::protect(&args.output)?;
        let asker = Asker::open(args.model.open()?, &args.server, in_process).await?;
        let itinerary = if args.interactive {
            let choices = converse(&asker, &View::new(&source.model, args.output.full), seed).await?;
            _ = writeln!(io::stdout());
            v1::Itinerary { choices, ..Default::default() }
        } else {
            v1::Itinerary { random_steps: args.steps, seed, ..Default::default() }
        };
        asker.run(itinerary, &[]).await
    };
    let answer = answer.await;
    if args.seed.is_none() && !args.interactive && answer.as_ref().is_ok_and(|report| !report.is_rejected()) {
        _ = writeln!(io::stderr(), "--seed {seed} makes this run again.\n");
    }
    conclude(answer, &source, &args.output, Ending::Run)
}

/// Lets the user choose steps until they quit, and gives their choices.
async fn converse(asker: &Asker, view: &View, seed: u64) -> Result<Vec<v1::Choice>, Failure> {
    let (mut choices, mut rng): (Vec<v1::Choice>, _) = (Vec::new(), fastrand::Rng::with_seed(seed));
    loop {
        let skip = choices.len().saturating_sub(1) as u64;
        let report = asker.run(v1::Itinerary { choices: choices.clone(), skip, ..Default::default() }, &[]).await?;
        let (Some(check), Some(run)) = (report.checks.first(), report.runs().next()) else { return Ok(choices) };
        let moves = &check.moves;
        if show::crossroads(&mut io::stdout(), run, moves, choices.len(), view).is_err() {
            return Ok(choices);
        }
        let chosen = loop {
            let offer = if moves.is_empty() {
                String::new()
            } else {
                format!("1-{} takes a step, r one at random, ", moves.len())
            };
            let Some(answer) = show::prompt(&format!("{offer}b goes back, q quits: ")) else { return Ok(choices) };
            match answer.as_str() {
                "q" => return Ok(choices),
                "b" => break None,
                "r" | "" if !moves.is_empty() => break rng.choice(moves),
                number if let Some(step) = number.parse().ok().and_then(|n: usize| moves.get(n.checked_sub(1)?)) => {
                    break Some(step);
                }
                _ => {}
            }
        };
        match chosen {
            Some(step) => choices.push(step.choice.unwrap_or_default()),
            None => _ = choices.pop(),
        }
    }
}

/// Runs `racewalk replay`.
#[tokio::main(flavor = "current_thread")]
pub async fn replay(args: &ReplayArgs, in_process: InProcess) -> ExitCode {
    let mut source = Source::of(&args.model);
    let answer = async {
        export::protect(&args.output)?;
        let saved = SavedTrace::read(&args.trace)?;
        source = Source { model: source.model.clone(), ..saved.source.clone() };
        follow(&saved, &args.model, &args.server, in_process).await
    };
    let answer = answer.await;
    conclude(answer, &source, &args.output, Ending::Run)
}

pub(crate) async fn follow(
    saved: &SavedTrace,
    model: &ModelArgs,
    server: &ServerArgs,
    in_process: InProcess,
) -> Result<Report, Failure> {
    let files = saved.source.open(model)?;
    let mut report =
        Asker::open(files, server, in_process).await?.run(saved.itinerary(), &saved.source.conditions).await?;
    saved.restore(&mut report);
    Ok(report)
}
