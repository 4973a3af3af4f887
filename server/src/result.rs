//! A finished job's result, as workers send it and the store keeps it.

use prost::Message;
use prost::bytes::Bytes;
use racewalk_proto::v1::result_part::Kind;
use racewalk_proto::v1::{self, ResultPart};
use racewalk_report::{Outcome, Reason};
use tonic::Status;

use crate::wire;

/// A chunk ends with the part that takes it past this size. A reader of a result holds one chunk at a time.
const CHUNK_BYTES: usize = 256 << 10;

pub struct JobResult {
    pub outcome: v1::Outcome,
    /// Whole parts, encoded end to end. That is several times smaller than the values, and its size is known.
    pub chunks: Vec<Bytes>,
}

impl JobResult {
    fn new(outcome: v1::outcome::Kind, details: impl IntoIterator<Item = Kind>) -> Self {
        let outcome = v1::Outcome { kind: Some(outcome) };
        let (mut chunks, mut chunk) = (Vec::new(), Vec::new());
        for kind in [Kind::Outcome(outcome.clone())].into_iter().chain(details) {
            if chunk.len() >= CHUNK_BYTES {
                chunks.push(std::mem::take(&mut chunk).into_boxed_slice().into());
            }
            ResultPart { kind: Some(kind) }.encode_length_delimited(&mut chunk).expect("a Vec grows as needed");
        }
        chunks.push(chunk.into());
        Self { outcome, chunks }
    }

    /// The result of a job that was stopped from outside, and so has no counts.
    pub fn stopped(reason: Reason) -> Self {
        let reason = Some(reason.name().to_owned());
        Self::new(v1::outcome::Kind::Answer(v1::Answer { verdict: v1::Verdict::Incomplete.into(), reason }), [])
    }

    pub fn failed(message: impl Into<String>) -> Self {
        Self::new(wire::failure(message.into()), [])
    }

    /// How the job ended, in a word that holds nothing of the model.
    pub fn label(&self) -> &'static str {
        match &self.outcome.kind {
            Some(v1::outcome::Kind::Answer(answer)) => match answer.verdict() {
                v1::Verdict::Verified => "verified",
                v1::Verdict::Violated => "violated",
                v1::Verdict::Rejected => "rejected",
                v1::Verdict::Incomplete | v1::Verdict::Unspecified => "incomplete",
            },
            Some(v1::outcome::Kind::NeedFiles(_)) => "need_files",
            Some(v1::outcome::Kind::Failure(_)) | None => "failure",
        }
    }
}

impl From<Outcome> for JobResult {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Done(report) => Self::new(wire::answer(&report), wire::details(report)),
            Outcome::NeedFiles(paths) => Self::new(wire::need_files(paths), []),
            Outcome::Failed(message) => Self::failed(message),
        }
    }
}

/// Decodes the parts of a chunk one at a time, as they are asked for.
pub fn parts(mut chunk: Bytes) -> impl Iterator<Item = Result<ResultPart, Status>> {
    std::iter::from_fn(move || {
        let part = (!chunk.is_empty()).then(|| ResultPart::decode_length_delimited(&mut chunk))?;
        Some(part.inspect_err(|_| chunk.clear()).map_err(|error| Status::data_loss(error.to_string())))
    })
}
