//! What a service needs of the place in which its jobs are kept.

use std::time::SystemTime;

use prost::Message;
use prost::bytes::Bytes;
use racewalk_proto::v1;
use tonic::Status;

use super::assignments::AssignmentId;
use super::{Result, UserId};
use crate::Quotas;

/// Jobs, with their requests or results. Each change is made whole or not at all.
pub trait Ledger {
    fn add_job(&mut self, job: NewJob, quotas: Quotas) -> Result<Admitted>;

    /// A piece of a finished job's result. The one piece of an unfinished job is its encoded request.
    fn chunk(&self, serial: i64, position: u32) -> Result<Bytes>;

    /// Keeps a job from running again after a restart.
    fn mark_cancelled(&mut self, id: &str) -> Result<()>;

    /// Puts a job's result in the place of its request, or beside one that is to be kept, unless that takes its user past `quota` bytes.
    fn finish_job(&mut self, serial: i64, last_event: &v1::Event, chunks: &[Bytes], quota: u64) -> Result<()>;

    /// Another user's job is as good as absent.
    fn job(&self, user: UserId, id: &str) -> Result<Record>;

    /// The newest jobs whose serial number is below `before`. Records can be large, so they come one at a time.
    fn jobs(&self, which: Selection, before: i64, most: u32, each: &mut dyn FnMut(Record)) -> Result<()>;

    fn delete_job(&mut self, serial: i64) -> Result<()>;
}

/// A request, ready to be stored.
pub struct NewJob {
    pub(super) user: UserId,
    pub(super) request_id: Option<String>,
    pub(super) main: String,
    pub(super) limits: v1::Limits,
    pub(super) encoded: Vec<u8>,
    pub(super) keeps_request: bool,
    /// If it is a hand-in, the assignment and the encoded solution.
    pub(super) hand_in: Option<(AssignmentId, Vec<u8>)>,
}

pub enum Admitted {
    Now(Unfinished),
    /// The request repeats the one that made this job.
    Before(String),
}

/// What it takes to queue a job.
pub struct Unfinished {
    pub serial: i64,
    pub id: String,
    pub user: UserId,
    pub limits: v1::Limits,
    pub restarts: u32,
    pub cancelled: bool,
}

#[derive(Clone)]
pub struct Record {
    pub serial: i64,
    pub id: String,
    pub user_name: String,
    pub main: String,
    pub submitted: SystemTime,
    pub chunks: u32,
    /// Present once the job has finished.
    pub last_event: Option<v1::Event>,
    pub shared: bool,
}

#[derive(Clone, Copy)]
pub enum Selection {
    Of(UserId),
    Unfinished,
    All,
}

impl NewJob {
    pub fn new(user: UserId, request: v1::SubmitJobRequest) -> Self {
        Self {
            user,
            encoded: request.encode_to_vec(),
            keeps_request: request.keep_request,
            request_id: Some(request.request_id).filter(|id| !id.is_empty()),
            main: format!("{:.1024}", request.input.unwrap_or_default().main),
            limits: request.limits.unwrap_or_default(),
            hand_in: None,
        }
    }

    pub fn handed_in(self, assignment: AssignmentId, solution: &v1::Solution) -> Self {
        Self { hand_in: Some((assignment, solution.encode_to_vec())), ..self }
    }
}

impl Record {
    pub fn finished(self) -> Result<Self, Status> {
        if self.last_event.is_some() { Ok(self) } else { Err(Status::failed_precondition("the job has not finished")) }
    }
}

pub fn no_such_job() -> Status {
    Status::not_found("you have no such job; it may have expired")
}
