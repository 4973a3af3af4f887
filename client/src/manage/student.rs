//! Reading assignments and handing them in.

use std::path::PathBuf;
use std::process::ExitCode;

use racewalk_proto::v1;
use serde_json::{Map, Value, json};

use super::assignments::{self, Classroom};
use super::jobs::{self, ShownArgs};
use super::listing::{self, ListArgs};
use super::{say, say_json};
use crate::args::ModelArgs;
use crate::connection::{Client, ServerArgs};
use crate::job::{self, Submitted};
use crate::properties;
use crate::report::Failure;
use crate::retry::{all_of, retrying};
use crate::show::words;

/// The options of `racewalk hand-in`.
#[derive(clap::Args)]
pub struct HandInArgs {
    /// The assignment's name
    assignment: String,

    /// Your model
    file: PathBuf,

    #[command(flatten)]
    pub(super) shown: ShownArgs,

    #[command(flatten)]
    server: ServerArgs,
}

/// The options of `racewalk hand-ins`.
#[derive(clap::Args)]
pub struct AttemptsArgs {
    /// The assignment's name
    assignment: String,

    #[command(flatten)]
    pub(super) list: ListArgs,
}

pub async fn assignments(args: &ListArgs) -> Result<ExitCode, Failure> {
    let all = assignments::all(&Classroom::new(args.server.open(None).await?)).await?;
    if args.json {
        let describe = |v1::Assignment { name, defines, properties, fair, max_states, .. }| {
            let macros: Map<_, _> = defines.into_iter().map(|define| (define.name, define.value.into())).collect();
            let properties: Vec<_> = properties.iter().map(properties::name).collect();
            json!({ "name": name, "macros": macros, "properties": properties, "fair": fair, "max_states": max_states })
        };
        return Ok(say_json(&json!({ "assignments": all.into_iter().map(describe).collect::<Value>() })));
    }
    Ok(say(all.iter().flat_map(terms)))
}

pub fn terms(terms: &v1::Assignment) -> Vec<String> {
    let runs = if terms.fair { ", on weakly fair runs" } else { "" };
    let heading = format!("{}: within {}{runs}", terms.name, words::count(terms.max_states, "state"));
    let macros = terms.defines.iter().map(|define| format!("  -D{}={}", define.name, define.value));
    let properties = terms.properties.iter().map(|property| format!("  {}", properties::name(property)));
    std::iter::once(heading).chain(macros).chain(properties).collect()
}

pub async fn hand_in(args: &HandInArgs) -> Result<ExitCode, Failure> {
    let transport = args.server.open(None).await?;
    let (client, classroom) = (Client::new(transport.clone()), Classroom::new(transport));
    let v1::Assignment { name, defines, .. } = assignments::named(&classroom, &args.assignment).await?;
    // The macros can decide which files the model includes.
    let model = ModelArgs { file: args.file.clone(), defines, include_dirs: Vec::new(), seal: v1::Seal::Properties };
    let mut files = model.open()?;
    job::gather(&client, &mut files).await?;
    let v1::Input { main, files, .. } = files.input();
    let solution = Some(v1::Solution { main: main.clone(), files });
    let request = v1::HandInRequest { assignment: name.clone(), solution, request_id: job::request_id()? };
    let receipt = retrying(async || classroom.clone().hand_in(request.clone()).await).await?.into_inner();
    eprintln!("Handed in at {}, as job {}.", listing::time(receipt.received), words::safe(&receipt.job_id));

    let job = Submitted { client, job_id: receipt.job_id };
    let status = jobs::follow(&job, &main, &args.shown).await?;
    if !args.shown.json {
        let own = own_attempts(&classroom, &name).await?;
        say(own.iter().filter(|attempt| attempt.job_id == job.job_id).map(|attempt| {
            let reason = if attempt.reason.is_empty() { String::new() } else { format!(" ({})", attempt.reason) };
            format!("Attempt {} at {name}: {}{reason}", attempt.number, assignments::mark(attempt))
        }));
    }
    Ok(status)
}

async fn own_attempts(classroom: &Classroom, assignment: &str) -> Result<Vec<v1::Attempt>, Failure> {
    let request = v1::ListAttemptsRequest { assignment: assignment.to_owned() };
    Ok(all_of(async || classroom.clone().list_attempts(request.clone()).await).await?)
}

pub async fn attempts(args: &AttemptsArgs) -> Result<ExitCode, Failure> {
    let own = own_attempts(&Classroom::new(args.list.server.open(None).await?), &args.assignment).await?;
    if args.list.json {
        return Ok(say_json(&json!({ "hand_ins": own.iter().map(assignments::describe).collect::<Value>() })));
    }
    let row = |attempt: v1::Attempt| {
        let (number, mark) = (attempt.number.to_string(), assignments::mark(&attempt).to_owned());
        [number, attempt.job_id, listing::time(attempt.received), mark, attempt.main, attempt.reason]
    };
    Ok(listing::table(["attempt", "job", "received", "mark", "file", "reason"], own.into_iter().map(row)))
}
