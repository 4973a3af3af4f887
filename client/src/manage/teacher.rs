//! Setting assignments, and collecting their marks and files.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::SystemTime;

use racewalk_proto::v1;
use serde_json::{Value, json};

use super::assignments::{self, Classroom};
use super::listing::{self, ListArgs};
use super::{handed_in, say, say_json, student};
use crate::batch::assignment::rehearse;
use crate::connection::ServerArgs;
use crate::export::sheet::{self, Sheet};
use crate::files::wire_path;
use crate::properties;
use crate::report::Failure;
use crate::retry::{all_of, retrying};
use crate::show::words;

const SUMMARY: [&str; 5] = ["student", "mark", "attempts", "received", "reason"];

/// The options of `racewalk admin assign`.
#[derive(clap::Args)]
pub struct AssignArgs {
    /// The name by which students know it
    assignment: String,

    /// Its [shared] table has the terms, and its models are sample answers
    manifest: PathBuf,

    #[command(flatten)]
    server: ServerArgs,
}

/// The options of `racewalk admin unassign`.
#[derive(clap::Args)]
pub struct UnassignArgs {
    /// The assignment's name
    assignment: String,

    /// Remove it even if students have handed in, and their files and marks with it
    #[arg(long)]
    discard_hand_ins: bool,

    #[command(flatten)]
    server: ServerArgs,
}

/// Which hand-ins count.
#[derive(clap::Args)]
struct Selection {
    /// The assignment's name
    assignment: String,

    /// Count each student's last hand-in up to this time in UTC, such as 2030-05-17T23:59:59Z
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_rfc3339)]
    until: Option<SystemTime>,
}

/// The options of `racewalk admin marks`.
#[derive(clap::Args)]
pub struct MarksArgs {
    #[command(flatten)]
    which: Selection,

    #[command(flatten)]
    pub(super) list: ListArgs,
}

/// The options of `racewalk admin export`.
#[derive(clap::Args)]
pub struct ExportArgs {
    #[command(flatten)]
    which: Selection,

    /// A new folder
    folder: PathBuf,

    #[command(flatten)]
    server: ServerArgs,
}

pub async fn assign(AssignArgs { assignment, manifest, server }: AssignArgs) -> Result<ExitCode, Failure> {
    let transport = server.open(None).await?;
    let terms = match rehearse(assignment, &manifest, transport.clone()).await? {
        Ok(terms) => terms,
        Err(status) => {
            eprintln!("The assignment has not been set.");
            return Ok(status);
        }
    };
    Classroom::new(transport).set_assignment(terms.clone()).await?;
    Ok(say(student::terms(&terms)))
}

pub async fn unassign(
    UnassignArgs { assignment, discard_hand_ins, server }: UnassignArgs,
) -> Result<ExitCode, Failure> {
    let request = v1::DeleteAssignmentRequest { assignment, discard_hand_ins };
    Classroom::new(server.open(None).await?).delete_assignment(request).await?;
    Ok(ExitCode::SUCCESS)
}

impl Selection {
    async fn fetch(&self, classroom: &Classroom) -> Result<Vec<v1::StudentMark>, Failure> {
        // A receipt shows whole seconds, so all of the last one counts.
        let until = self.until.map(|until| prost_types::Timestamp { nanos: 999_999_999, ..until.into() });
        let request = v1::ListMarksRequest { assignment: self.assignment.clone(), until };
        Ok(all_of(async || classroom.clone().list_marks(request.clone()).await).await?)
    }
}

/// The cells under [`SUMMARY`].
fn summary(v1::StudentMark { student, latest }: &v1::StudentMark) -> [String; 5] {
    let mark = latest.as_ref().map_or("missing", assignments::mark);
    let v1::Attempt { number, received, reason, .. } = latest.clone().unwrap_or_default();
    [student.clone(), mark.to_owned(), number.to_string(), listing::time(received), reason]
}

pub async fn marks(args: &MarksArgs) -> Result<ExitCode, Failure> {
    let class = args.which.fetch(&Classroom::new(args.list.server.open(None).await?)).await?;
    if args.list.json {
        let describe = |entry: &v1::StudentMark| json!({ "student": entry.student, "latest": entry.latest.as_ref().map(assignments::describe) });
        return Ok(say_json(&json!({ "marks": class.iter().map(describe).collect::<Value>() })));
    }
    Ok(listing::table(SUMMARY, class.iter().map(summary)))
}

pub async fn export(ExportArgs { which, folder, server }: &ExportArgs) -> Result<ExitCode, Failure> {
    let classroom = Classroom::new(server.open(None).await?);
    let (class, terms) = (which.fetch(&classroom).await?, assignments::named(&classroom, &which.assignment).await?);
    // A new folder has no link that could lead a student's file elsewhere, and no file of an earlier export.
    fs::create_dir(folder).map_err(|error| {
        Failure::rejected("bad_option", format!("cannot make the new folder `{}`: {error}", wire_path(folder)))
    })?;
    let unwritable = |error: io::Error| Failure::not_run(format!("cannot write in `{}`: {error}", wire_path(folder)));
    let mut models = Vec::new();
    for (position, v1::StudentMark { student, latest }) in class.iter().enumerate() {
        let Some(v1::Attempt { job_id, .. }) = latest else {
            models.push(String::new());
            continue;
        };
        let request = v1::GetSolutionRequest { job_id: job_id.clone() };
        let solution = retrying(async || classroom.clone().get_solution(request.clone()).await).await?.into_inner();
        models.push(wire_path(&handed_in::write(folder, position, student, &solution).map_err(unwritable)?));
    }
    // Last, so that an export with marks is a whole one.
    let path = folder.join("marks.csv");
    write_sheet(&path, &terms, &class, models).map_err(unwritable)?;
    let (students, present) =
        (words::count(class.len() as u64, "student"), class.iter().flat_map(|it| &it.latest).count());
    Ok(say([format!("{present} of {students} have handed in. The marks are in {}.", wire_path(&path))]))
}

fn write_sheet(path: &Path, terms: &v1::Assignment, class: &[v1::StudentMark], models: Vec<String>) -> io::Result<()> {
    let mut file = File::create_new(path)?;
    file.write_all(sheet::MARK.as_bytes())?;
    let mut sheet = Sheet::new(file);
    sheet.row(
        SUMMARY.into_iter().chain(["file"]).map(str::to_owned).chain(terms.properties.iter().map(properties::name)),
    )?;
    for (entry, model) in class.iter().zip(models) {
        let verdicts = entry.latest.iter().flat_map(assignments::verdicts).chain(std::iter::repeat(""));
        sheet.row(
            summary(entry).into_iter().chain([model]).chain(verdicts.take(terms.properties.len()).map(str::to_owned)),
        )?;
    }
    sheet.finish()
}
