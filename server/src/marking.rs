//! From the result of a hand-in's job to its mark.

use std::pin::pin;

use futures_util::TryStreamExt;
use racewalk_proto::v1::result_part::Kind as Part;
use racewalk_proto::v1::{self, Mark, Verdict, outcome};
use racewalk_report::Reason;
use tonic::Status;

use crate::jobs::Jobs;
use crate::store::HandedIn;

const MAX_REASON_CHARS: usize = 1000;

pub async fn attempt(jobs: &Jobs, HandedIn { number, job }: HandedIn) -> Result<v1::Attempt, Status> {
    let (mut parts, mut tally) = (pin!(jobs.parts(&job)), Tally::default());
    while let Some(part) = parts.try_next().await? {
        part.kind.into_iter().for_each(|part| tally.add(part));
    }
    let (mark, reason) = tally.mark();
    Ok(v1::Attempt {
        job_id: job.id,
        number,
        received: Some(job.submitted.into()),
        main: job.main,
        mark: mark.into(),
        reason: format!("{reason:.MAX_REASON_CHARS$}"),
        verdicts: tally.checks.iter().map(|(check, _)| check.verdict).collect(),
    })
}

/// What of a result bears on its mark.
#[derive(Default)]
struct Tally {
    /// A job that has not finished has no result, and so none of this.
    outcome: Option<outcome::Kind>,
    rejection: Option<String>,
    /// Each with the message of its first error.
    checks: Vec<(v1::Check, Option<String>)>,
}

impl Tally {
    fn add(&mut self, part: Part) {
        match part {
            Part::Outcome(outcome) => self.outcome = outcome.kind,
            Part::Diagnostic(problem) if problem.severity() == v1::Severity::Error => {
                self.rejection.get_or_insert(problem.message);
            }
            Part::Check(check) => self.checks.push((check, None)),
            Part::Error(error) if let Some((_, first)) = self.checks.last_mut() => {
                _ = first.get_or_insert(error.message)
            }
            _ => {}
        }
    }

    fn mark(&self) -> (Mark, String) {
        let answer = match &self.outcome {
            None => return (Mark::Pending, String::new()),
            Some(outcome::Kind::Failure(message)) => return (Mark::Unmarked, message.clone()),
            Some(outcome::Kind::NeedFiles(need)) => {
                return (Mark::Unmarked, format!("it lacks {}", need.paths.join(", ")));
            }
            Some(outcome::Kind::Answer(answer)) => answer,
        };
        let violation = |(check, error): &(v1::Check, Option<String>)| {
            (check.verdict() == Verdict::Violated)
                .then(|| format!("{}: {}", check.name, error.as_ref().unwrap_or(&check.finding)))
        };
        let gap = |(check, _): &(v1::Check, _)| Some(format!("{}: {}", check.name, fault_of_model(check.reason())?));
        let fault = self.rejection.clone().or_else(|| self.checks.iter().find_map(violation));
        match fault.or_else(|| self.checks.iter().find_map(gap)) {
            _ if answer.verdict() == Verdict::Verified => (Mark::Passed, String::new()),
            Some(fault) => (Mark::Failed, fault),
            None => (Mark::Unmarked, format!("the check was stopped ({})", answer.reason())),
        }
    }
}

/// Why a property was not proved, if the same would happen on any server.
fn fault_of_model(reason: &str) -> Option<&'static str> {
    let faults = [
        (Reason::States, "it needs more states than the assignment allows"),
        (Reason::Vacuous, "its first condition is never true"),
        (Reason::RunTimeError, "some runs end in a run-time error"),
    ];
    faults.into_iter().find(|(known, _)| known.name() == reason).map(|(_, fault)| fault)
}
