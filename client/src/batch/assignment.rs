//! A manifest as the terms of an assignment.

use std::path::Path;
use std::process::ExitCode;

use racewalk_proto::v1;

use super::Service;
use super::cases::{Gathering, Settings};
use super::journal::Journal;
use super::manifest::Manifest;
use super::report::ReportArgs;
use crate::connection::Transport;
use crate::report::Failure;

const DEFAULT_STATES: u64 = 1_000_000;
const TERMS: [&str; 11] = [
    "define",
    "safety",
    "always",
    "never",
    "reachable",
    "eventually",
    "leads-to",
    "non-progress",
    "fair",
    "max-states",
    "sealed",
];
const OF_A_SAMPLE: [&str; 4] = ["path", "expect", "expect-check", "expect-kind"];

/// The terms are the shared table. The manifest's models are sample answers, which are checked on those terms first, so
/// that a mistake is found before students meet it. If that does not go as expected, this gives the exit status.
pub async fn rehearse(
    name: String,
    path: &Path,
    transport: Transport,
) -> Result<Result<v1::Assignment, ExitCode>, Failure> {
    let manifest = Manifest::read(path)?;
    check_keys(&manifest)?;
    let service = Service::new(transport).await?;
    let Settings { defines, options, limits, .. } = manifest.shared(&service.capabilities)?;
    let max_states = limits.max_states.unwrap_or(DEFAULT_STATES);

    let limits = v1::Limits { max_states: Some(max_states), threads: Some(1), ..v1::Limits::default() };
    let mut samples = Gathering::new(&service.capabilities);
    samples.add_manifest(&manifest, &Settings { limits, is_sealed: true, ..Settings::default() })?;
    let samples = samples.finish();
    if samples.iter().all(|sample| sample.settings.expectation.is_rejection()) {
        // A mistake in a property would fail every student, and the terms are fixed by the first hand-in.
        return Err(
            manifest.refuse(0..0, "an assignment needs a [[model]] that is not rejected, to try its properties on")
        );
    }
    let status = service.judge(&samples, Journal::open(None, &[path.to_owned()])?, &ReportArgs::default()).await?;
    if status != ExitCode::SUCCESS {
        return Ok(Err(status));
    }
    let v1::Options { properties, fair, .. } = options;
    Ok(Ok(v1::Assignment { name, language: String::new(), defines, properties, fair, max_states }))
}

/// What would not reach the server must not look as if it counted.
fn check_keys(manifest: &Manifest) -> Result<(), Failure> {
    let tables = manifest.keys()?;
    let samples = tables.model.iter().map(|table| (table.get_ref(), &OF_A_SAMPLE[..], "[[model]]"));
    for (table, allowed, heading) in samples.chain([(&tables.shared, &TERMS[..], "[shared]")]) {
        for (key, value) in table {
            let why = match key.get_ref().as_str() {
                "sealed" if value.as_bool() == Some(false) => "an assignment is always sealed".to_owned(),
                key if allowed.contains(&key) => continue,
                key => format!("in an assignment, {heading} cannot have `{key}`; it takes {}", allowed.join(", ")),
            };
            return Err(manifest.refuse(key.span(), why));
        }
    }
    Ok(())
}
