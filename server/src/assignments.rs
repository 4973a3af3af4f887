//! The calls of the `Assignments` service.

use std::sync::Arc;
use std::time::SystemTime;

use futures_util::stream::{self, StreamExt};
use prost::Message;
use racewalk_proto::v1::assignments_server::Assignments;
use racewalk_proto::v1::{self, property};
use tonic::{Request, Response, Status};
use tracing::info;

use crate::accounts::{Caller, invalid_token};
use crate::admin::from_admin;
use crate::checker::{Replies, Reply, cut_off};
use crate::store::{Ledger, NewJob};
use crate::{Config, Service, marking};

const MAX_NAME_BYTES: usize = 64;
const MAX_TERMS_BYTES: usize = 256 << 10;
/// A solution is kept for good, and has to fit in one reply.
const MAX_SOLUTION_BYTES: usize = 1 << 20;
const MAX_SOLUTION_FILES: usize = 200;

fn check_terms(terms: &v1::Assignment) -> Result<(), String> {
    let (name, properties) = (&terms.name, &terms.properties);
    let is_students_own = |property: &v1::Property| {
        matches!(
            property.kind,
            Some(property::Kind::Claim(_) | property::Kind::AcceptCycles(_) | property::Kind::AsPan(_))
        )
    };
    Err(
        if name.len() > MAX_NAME_BYTES
            || !name.starts_with(|c: char| c.is_ascii_alphanumeric())
            || !name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
        {
            format!(
                "a name has up to {MAX_NAME_BYTES} ASCII letters, digits, `.`, `_` and `-`, and starts with a letter or a digit"
            )
        } else if terms.encoded_len() > MAX_TERMS_BYTES {
            format!("an assignment can take up at most {} KiB", MAX_TERMS_BYTES >> 10)
        } else if properties.is_empty() {
            "an assignment needs a property".to_owned()
        } else if properties.iter().any(is_students_own) {
            "an assignment cannot ask for claims or accept labels, since students would write those themselves"
                .to_owned()
        } else if terms.max_states == 0 {
            "an assignment needs a limit on states".to_owned()
        } else if (1..properties.len()).any(|at| properties[..at].contains(&properties[at])) {
            "a property is given twice".to_owned()
        } else {
            return Ok(());
        },
    )
}

/// The job that marks a solution. So that load decides nothing it has all the time that the server allows, and one
/// thread, with which a search meets its limit on states at the same point on every run.
pub fn job(terms: v1::Assignment, solution: v1::Solution, request_id: String, config: &Config) -> v1::SubmitJobRequest {
    let v1::Assignment { language, defines, properties, fair, max_states, .. } = terms;
    let v1::Solution { main, files } = solution;
    let (seal, timeout) = (v1::Seal::Properties.into(), config.max_timeout.and_then(|most| most.try_into().ok()));
    v1::SubmitJobRequest {
        input: Some(v1::Input { language, main, files, defines, include_dirs: Vec::new(), seal }),
        options: Some(v1::Options { properties, fair, ..v1::Options::default() }),
        limits: Some(v1::Limits { threads: Some(1), max_states: Some(max_states), timeout, memory_bytes: None }),
        request_id,
        // The solution and the terms are kept, and this can be made from them again.
        keep_request: false,
    }
}

impl Service {
    /// Makes each reply only when it is asked for. The call stays open meanwhile, unless its token ends.
    fn replies<T: Send + 'static, R: Send + 'static, F: Future<Output = Result<R, Status>> + Send + 'static>(
        &self,
        caller: Caller,
        items: Vec<T>,
        reply: impl Fn(Self, T) -> F + Send + 'static,
    ) -> Reply<Replies<R>> {
        let (this, ended) = (self.clone(), caller.account.ended.clone());
        let replies = stream::iter(items).then(move |item| {
            let _open = &caller;
            reply(this.clone(), item)
        });
        Ok(Response::new(cut_off(replies, &ended, invalid_token)))
    }
}

#[tonic::async_trait]
impl Assignments for Service {
    type ListAssignmentsStream = Replies<v1::Assignment>;
    type ListAttemptsStream = Replies<v1::Attempt>;
    type ListMarksStream = Replies<v1::StudentMark>;

    async fn set_assignment(&self, request: Request<v1::Assignment>) -> Reply<v1::SetAssignmentResponse> {
        let (caller, terms) = from_admin(request)?;
        let empty = v1::File { path: String::new(), content: Some(Vec::new()) };
        let empty = v1::Solution { main: String::new(), files: vec![empty] };
        self.jobs.validate(&job(terms.clone(), empty, String::new(), &self.jobs.config))?;
        check_terms(&terms).map_err(Status::invalid_argument)?;
        let assignment = terms.name.clone();
        self.database.call(move |database| database.set_assignment(&terms)).await?;
        info!(by = caller.account.name, assignment, "assignment set");
        Ok(Response::new(v1::SetAssignmentResponse {}))
    }

    async fn delete_assignment(
        &self,
        request: Request<v1::DeleteAssignmentRequest>,
    ) -> Reply<v1::DeleteAssignmentResponse> {
        let (caller, v1::DeleteAssignmentRequest { assignment, discard_hand_ins }) = from_admin(request)?;
        let name = assignment.clone();
        self.database.call(move |database| database.delete_assignment(&name, discard_hand_ins)).await?;
        info!(by = caller.account.name, assignment, "assignment deleted");
        Ok(Response::new(v1::DeleteAssignmentResponse {}))
    }

    async fn list_assignments(
        &self,
        request: Request<v1::ListAssignmentsRequest>,
    ) -> Reply<Self::ListAssignmentsStream> {
        let (caller, _) = Caller::of(request)?;
        let all = self.database.call(|database| database.assignments()).await?;
        self.replies(caller, all, async |_, terms| Ok(terms))
    }

    async fn hand_in(&self, request: Request<v1::HandInRequest>) -> Reply<v1::HandInResponse> {
        let (caller, v1::HandInRequest { assignment, solution, request_id }) = Caller::of(request)?;
        let (solution, jobs) = (solution.unwrap_or_default(), Arc::clone(&self.jobs));
        if solution.encoded_len() > MAX_SOLUTION_BYTES || solution.files.len() > MAX_SOLUTION_FILES {
            let most = format!("{MAX_SOLUTION_FILES} files and {} MiB", MAX_SOLUTION_BYTES >> 20);
            return Err(Status::out_of_range(format!("a hand-in can have at most {most}")));
        }
        // In one turn, so that the terms cannot change in between.
        let hand_in = self.database.call(move |database| {
            let ((id, terms), user) = (database.assignment(&assignment)?, caller.account.id);
            let request = job(terms, solution.clone(), request_id, &jobs.config);
            jobs.validate(&request)?;
            let job_id = jobs.admit(database, &caller, NewJob::new(user, request).handed_in(id, &solution))?;
            Ok(v1::HandInResponse { received: Some(database.job(user, &job_id)?.submitted.into()), job_id })
        });
        Ok(Response::new(hand_in.await?))
    }

    async fn list_attempts(&self, request: Request<v1::ListAttemptsRequest>) -> Reply<Self::ListAttemptsStream> {
        let (caller, v1::ListAttemptsRequest { assignment }) = Caller::of(request)?;
        let user = caller.account.id;
        let own =
            self.database.call(move |database| database.hand_ins(database.assignment(&assignment)?.0, user)).await?;
        self.replies(caller, own, async |this, hand_in| marking::attempt(&this.jobs, hand_in).await)
    }

    async fn get_solution(&self, request: Request<v1::GetSolutionRequest>) -> Reply<v1::Solution> {
        let (caller, v1::GetSolutionRequest { job_id }) = Caller::of(request)?;
        let owner = (!caller.account.admin).then_some(caller.account.id);
        Ok(Response::new(self.database.call(move |database| database.solution(&job_id, owner)).await?))
    }

    async fn list_marks(&self, request: Request<v1::ListMarksRequest>) -> Reply<Self::ListMarksStream> {
        let (caller, v1::ListMarksRequest { assignment, until }) = from_admin(request)?;
        let until = until.map(|time| SystemTime::try_from(time).ok().filter(|_| time.seconds < 1 << 40));
        let until =
            until.map(|time| time.ok_or_else(|| Status::invalid_argument("that time is out of range"))).transpose()?;
        let class =
            self.database.call(move |database| database.latest_hand_ins(database.assignment(&assignment)?.0, until));
        self.replies(caller, class.await?, async |this, (student, latest)| {
            let latest = match latest {
                Some(hand_in) => Some(marking::attempt(&this.jobs, hand_in).await?),
                None => None,
            };
            Ok(v1::StudentMark { student, latest })
        })
    }
}
