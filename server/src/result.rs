//! A finished job's result, as the server keeps it.

use prost::bytes::Bytes;
use prost::{DecodeError, Message};
use racewalk_proto::v1::result_part::Kind;
use racewalk_proto::v1::{self, ResultPart};
use racewalk_report::{Outcome, Reason};

use crate::wire;

/// The parts of a result, encoded end to end. That is several times smaller than the values, and its size is known.
#[derive(Clone)]
pub struct JobResult {
    outcome: v1::Outcome,
    encoded: Bytes,
}

impl JobResult {
    fn new(outcome: v1::outcome::Kind, details: impl IntoIterator<Item = Kind>) -> Self {
        let outcome = v1::Outcome { kind: Some(outcome) };
        let mut encoded = Vec::new();
        for kind in [Kind::Outcome(outcome.clone())].into_iter().chain(details) {
            ResultPart { kind: Some(kind) }.encode_length_delimited(&mut encoded).expect("a Vec grows as needed");
        }
        Self { outcome, encoded: encoded.into_boxed_slice().into() }
    }

    /// The result of a job that never started.
    pub fn cancelled_in_queue() -> Self {
        let reason = Some(Reason::Cancelled.name().to_owned());
        Self::new(v1::outcome::Kind::Answer(v1::Answer { verdict: v1::Verdict::Incomplete.into(), reason }), [])
    }

    pub fn outcome(&self) -> &v1::Outcome {
        &self.outcome
    }

    pub fn bytes(&self) -> usize {
        self.encoded.len()
    }

    /// Decodes the parts one at a time, as they are asked for.
    pub fn parts(self) -> impl Iterator<Item = Result<ResultPart, DecodeError>> {
        let mut rest = self.encoded;
        std::iter::from_fn(move || (!rest.is_empty()).then(|| ResultPart::decode_length_delimited(&mut rest)))
    }
}

impl From<Outcome> for JobResult {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Done(report) => Self::new(wire::answer(&report), wire::details(report)),
            Outcome::NeedFiles(paths) => Self::new(wire::need_files(paths), []),
            Outcome::Failed(message) => Self::new(wire::failure(message), []),
        }
    }
}
