//! Two requests beyond the protocol's, for an editor that has a view of traces. Their answers hold the API's own
//! `ResultPart`s, each after its length as a varint, and all in base64.

use base64::prelude::{BASE64_STANDARD, Engine};
use lsp_types::Uri;
use prost::Message;
use racewalk_proto::v1::result_part::Kind as Part;
use racewalk_proto::v1::{self, outcome};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::watch;

use super::check::Checked;
use super::service::Service;
use crate::job::{self, Afterwards};
use crate::report::{Counterexample, Failure, Report};

/// Gives the latest result of a model, with the texts that were checked.
pub const RESULT: &str = "racewalk/result";
/// Makes another run of those texts.
pub const FOLLOW: &str = "racewalk/follow";

#[derive(Deserialize)]
pub struct ResultParams {
    pub uri: Uri,
    /// The `number` of a result that the editor has, and of which it only asks whether it is current.
    pub known: Option<u64>,
}

#[derive(Deserialize)]
pub struct FollowParams {
    /// The `number` of a result.
    pub number: u64,
    /// An encoded `Itinerary`.
    itinerary: String,
}

impl FollowParams {
    pub fn itinerary(&self) -> Option<v1::Itinerary> {
        v1::Itinerary::decode(&*BASE64_STANDARD.decode(&self.itinerary).ok()?).ok()
    }
}

pub fn result(checked: &Checked, known: Option<u64>) -> Value {
    let mut result = json!({"number": checked.number, "current": checked.is_current});
    if known == Some(checked.number) {
        return result;
    }
    let files = checked.sources.files.iter();
    let files: Vec<Value> =
        files.map(|file| json!({"path": file.path, "uri": file.uri, "text": file.text.as_str()})).collect();
    result["files"] = files.into();
    result["parts"] = encode(&checked.report).into();
    result
}

pub fn follow<'a>(
    service: &'a Service<'a>,
    checked: &Checked,
    itinerary: v1::Itinerary,
) -> impl Future<Output = Result<Value, Failure>> + use<'a> {
    let (mut files, properties) = (checked.files.clone(), checked.options.properties.clone());
    let options =
        v1::Options { properties, purpose: Some(v1::options::Purpose::Run(itinerary)), ..v1::Options::default() };
    async move {
        let (client, (_nobody_cancels, cancellations)) = (service.client().await?, watch::channel(0));
        let limits = service.args.search.limits();
        let report = job::run(&client, &mut files, options, limits, cancellations, Afterwards::Delete, |_| {}).await?;
        Ok(json!({"parts": encode(&report)}))
    }
}

fn encode(report: &Report) -> String {
    let outcome = Part::Outcome(v1::Outcome { kind: Some(outcome::Kind::Answer(report.answer.clone())) });
    let checks = report.checks.iter().flat_map(|check| {
        std::iter::once(Part::Check(check.summary.clone()))
            .chain(check.unreached.iter().cloned().map(Part::Unreached))
            .chain(check.moves.iter().cloned().map(Part::Move))
            .chain(check.errors.iter().flat_map(|found| run_parts(found, Part::Error)))
            .chain(check.example.iter().flat_map(|found| run_parts(found, Part::Example)))
    });
    let mut bytes = Vec::new();
    for part in std::iter::once(outcome).chain(report.diagnostics.iter().cloned().map(Part::Diagnostic)).chain(checks) {
        v1::ResultPart { kind: Some(part) }.encode_length_delimited(&mut bytes).expect("a Vec grows as needed");
    }
    BASE64_STANDARD.encode(bytes)
}

fn run_parts(found: &Counterexample, head: fn(v1::Error) -> Part) -> impl Iterator<Item = Part> {
    std::iter::once(head(found.error.clone()))
        .chain(found.trace.steps().map(|step| Part::Step(step.encode_to_vec().into())))
        .chain(found.values.iter().cloned().map(Part::Value))
        .chain(found.processes.iter().cloned().map(Part::Process))
}
