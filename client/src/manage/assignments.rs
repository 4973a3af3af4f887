//! What students' and teachers' commands share.

use racewalk_proto::v1::assignments_client::AssignmentsClient;
use racewalk_proto::v1::{self, Mark};
use serde_json::{Value, json};

use super::listing::time;
use crate::connection::Transport;
use crate::report::Failure;
use crate::retry::all_of;
use crate::show::words;

pub type Classroom = AssignmentsClient<Transport>;

pub async fn all(classroom: &Classroom) -> Result<Vec<v1::Assignment>, Failure> {
    Ok(all_of(async || classroom.clone().list_assignments(v1::ListAssignmentsRequest {}).await).await?)
}

pub async fn named(classroom: &Classroom, name: &str) -> Result<v1::Assignment, Failure> {
    let found = all(classroom).await?.into_iter().find(|terms| terms.name.eq_ignore_ascii_case(name));
    found.ok_or_else(|| Failure::not_run(format!("there is no assignment `{name}`; `racewalk assignments` lists them")))
}

pub fn mark(attempt: &v1::Attempt) -> &'static str {
    match attempt.mark() {
        Mark::Pending => "pending",
        Mark::Passed => "passed",
        Mark::Failed => "failed",
        Mark::Unmarked | Mark::Unspecified => "unmarked",
    }
}

pub fn verdicts(attempt: &v1::Attempt) -> impl Iterator<Item = &'static str> {
    attempt.verdicts().map(|verdict| words::verdict(verdict).unwrap_or("unknown"))
}

pub fn describe(attempt: &v1::Attempt) -> Value {
    json!({
        "job": attempt.job_id, "attempt": attempt.number, "received": time(attempt.received), "file": attempt.main,
        "mark": mark(attempt), "reason": attempt.reason, "verdicts": verdicts(attempt).collect::<Vec<_>>(),
    })
}
