//! The commands for jobs that nobody waits for.

use std::process::ExitCode;

use racewalk_proto::v1::JobState;
use serde_json::json;
use tonic::Status;

use super::listing::{self, ListArgs};
use super::{say, say_json};
use crate::CheckArgs;
use crate::connection::{Client, ServerArgs};
use crate::job::{self, Submitted};
use crate::report::Failure;
use crate::show::{self, Ending, ProgressLine, View};

/// The options of `racewalk watch` and `racewalk result`.
#[derive(clap::Args)]
pub struct AnswerArgs {
    /// The job's id
    job: String,

    #[command(flatten)]
    pub(super) shown: ShownArgs,

    #[command(flatten)]
    server: ServerArgs,
}

/// How to show a job's answer.
#[derive(clap::Args)]
pub struct ShownArgs {
    /// Print one JSON object, as `check` does
    #[arg(long)]
    pub(super) json: bool,

    /// Leave nothing out of a long trace or list
    #[arg(long)]
    full: bool,
}

/// The options of `racewalk cancel` and `racewalk delete`.
#[derive(clap::Args)]
pub struct IdsArgs {
    /// The jobs' ids
    #[arg(required = true)]
    jobs: Vec<String>,

    #[command(flatten)]
    server: ServerArgs,
}

async fn client(server: &ServerArgs) -> Result<Client, Failure> {
    Ok(Client::new(server.open(None).await?))
}

pub async fn submit(args: &CheckArgs) -> Result<ExitCode, Failure> {
    if args.output.save_trace.is_some() || args.output.chart.is_some() {
        return Err(Failure::rejected("bad_option", "`submit` does not wait, so it has no trace to save or draw"));
    }
    let mut files = args.model.open()?;
    let client = client(&args.server).await?;
    job::gather(&client, &mut files).await?;
    let id = job::submit(&client, &files, args.search.options(), args.search.limits()).await?.job_id;
    Ok(if args.output.json { say_json(&json!({ "job": id })) } else { say([id]) })
}

pub async fn list(args: &ListArgs) -> Result<ExitCode, Failure> {
    let client = client(&args.server).await?;
    listing::jobs(args, async |page| client.clone().list_jobs(page).await).await
}

pub async fn answer(args: &AnswerArgs, wait: bool) -> Result<ExitCode, Failure> {
    let job = Submitted { client: client(&args.server).await?, job_id: args.job.clone() };
    let info = job.info().await?;
    if !wait && matches!(info.state(), JobState::Queued | JobState::Running) {
        return Err(Failure::not_run("the job has not finished; `racewalk watch` waits for it"));
    }
    follow(&job, &info.main, &args.shown).await
}

/// Waits for a job, and shows its answer.
pub async fn follow(job: &Submitted, main: &str, args: &ShownArgs) -> Result<ExitCode, Failure> {
    let mut progress = ProgressLine::default();
    let outcome = job.watch(&mut |event| progress.show(event)).await?;
    drop(progress);
    let (report, view) = (job.report(outcome).await?, View::new(main, args.full));
    Ok(if args.json { show::json(&report, Ending::Verdict) } else { show::text(&report, &view, Ending::Verdict) })
}

/// A job for which it fails does not keep it from the others.
pub async fn each(args: &IdsArgs, act: impl AsyncFn(Submitted) -> Result<(), Status>) -> Result<ExitCode, Failure> {
    let (client, mut status) = (client(&args.server).await?, ExitCode::SUCCESS);
    for id in &args.jobs {
        if let Err(refusal) = act(Submitted { client: client.clone(), job_id: id.clone() }).await {
            status = show::failure(&format!("{id}: {}", refusal.message()), false);
        }
    }
    Ok(status)
}
