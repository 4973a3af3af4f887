//! Lists of jobs and users.

use std::process::ExitCode;
use std::time::SystemTime;

use console::{Alignment, measure_text_width, pad_str};
use racewalk_proto::v1::{self, JobState};
use serde_json::json;
use tonic::{Response, Status};

use super::{say, say_json};
use crate::connection::ServerArgs;
use crate::report::Failure;
use crate::retry::retrying;
use crate::show::words;

/// The options of a command that lists something.
#[derive(clap::Args)]
pub struct ListArgs {
    /// Print one JSON object
    #[arg(long)]
    pub(super) json: bool,

    #[command(flatten)]
    pub(super) server: ServerArgs,
}

/// Fetches every page, and prints the jobs.
pub async fn jobs(
    args: &ListArgs,
    fetch: impl AsyncFn(v1::ListJobsRequest) -> Result<Response<v1::ListJobsResponse>, Status>,
) -> Result<ExitCode, Failure> {
    let (mut jobs, mut request) = (Vec::new(), v1::ListJobsRequest::default());
    loop {
        let page = retrying(async || fetch(request.clone()).await).await?.into_inner();
        jobs.extend(page.jobs);
        request.page_token = page.next_page_token;
        if request.page_token.is_empty() {
            break;
        }
    }
    if args.json {
        let describe = |job: &v1::JobInfo| {
            json!({
                "job": job.job_id, "user": job.user, "file": job.main, "submitted": time(job.submitted), "state": state(job),
                "position": Some(job.position).filter(|&position| position > 0),
                "reason": job.answer.as_ref().and_then(|answer| answer.reason.as_ref()),
            })
        };
        return Ok(say_json(&json!({ "jobs": jobs.iter().map(describe).collect::<Vec<_>>() })));
    }
    let row = |job: v1::JobInfo| {
        let place = Some(job.position.to_string()).filter(|_| job.position > 0);
        let detail = job.answer.as_ref().and_then(|answer| answer.reason.clone()).or(place);
        let state = detail.map_or_else(|| state(&job).to_owned(), |detail| format!("{} ({detail})", state(&job)));
        [job.job_id, job.user, time(job.submitted), state, job.main]
    };
    Ok(table(["job", "user", "submitted", "state", "file"], jobs.into_iter().map(row)))
}

pub fn users(args: &ListArgs, users: Vec<v1::User>) -> ExitCode {
    if args.json {
        let describe = |v1::User { name, admin, revoked, stored_bytes }| json!({ "name": name, "admin": admin, "revoked": revoked, "stored_bytes": stored_bytes });
        return say_json(&json!({ "users": users.into_iter().map(describe).collect::<Vec<_>>() }));
    }
    let row = |user: v1::User| {
        let [role, token] = [if user.admin { "admin" } else { "user" }, if user.revoked { "revoked" } else { "valid" }];
        [user.name, role.to_owned(), token.to_owned(), words::count(user.stored_bytes, "byte")]
    };
    table(["name", "role", "token", "stored"], users.into_iter().map(row))
}

fn state(job: &v1::JobInfo) -> &'static str {
    match job.state() {
        JobState::Queued => "queued",
        JobState::Running => "running",
        JobState::NeedsFiles => "needs_files",
        JobState::Failed => "failed",
        JobState::Answered | JobState::Unspecified => {
            job.answer.as_ref().and_then(|answer| words::verdict(answer.verdict())).unwrap_or("unknown")
        }
    }
}

/// In UTC, to the second.
pub fn time(time: Option<prost_types::Timestamp>) -> String {
    let time = time.filter(|time| (0..1 << 37).contains(&time.seconds));
    let time = time.and_then(|time| SystemTime::try_from(time).ok());
    time.map(|time| humantime::format_rfc3339_seconds(time).to_string()).unwrap_or_default()
}

pub fn table<const N: usize>(headings: [&str; N], rows: impl Iterator<Item = [String; N]>) -> ExitCode {
    let rows: Vec<_> = std::iter::once(headings.map(str::to_owned)).chain(rows).collect();
    let width = |column: usize| rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or(0);
    let widths: [usize; N] = std::array::from_fn(width);
    say(rows.iter().map(|row| {
        let cells: Vec<_> =
            row.iter().zip(widths).map(|(cell, width)| pad_str(cell, width, Alignment::Left, None)).collect();
        cells.join("  ").trim_end().to_owned()
    }))
}
