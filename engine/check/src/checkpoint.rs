//! Keeping the checks that a job has finished, so that they are not run again.

use std::collections::BTreeMap;
use std::time::Duration;

use racewalk_model::ir::Model;
use racewalk_report::{Check, Diagnostic, Input, Job, Reason, Severity};
use racewalk_search::{Refusal, Vault};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::session::Session;

/// Unless a user has asked for a checkpoint, checks are written down once a job has run this long. Sooner, it is as cheap to do them again.
const WORTH_KEEPING: Duration = Duration::from_millis(500);

/// A part of a job that gives checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Stage {
    /// Safety and the properties of single states.
    States,
    /// The task at this position, which is a property of runs.
    Runs(usize),
}

#[derive(Serialize, Deserialize)]
struct Finished {
    stage: Stage,
    checks: Vec<Check>,
    diagnostics: Vec<Diagnostic>,
}

/// Why a job has no checks.
pub enum Abort {
    Rejected(Box<Diagnostic>),
    /// racewalk itself has gone wrong.
    Fault(String),
}

pub struct Checkpoint<'a> {
    session: &'a Session<'a>,
    finished: BTreeMap<Stage, Finished>,
    unwritten: Vec<(Vec<u8>, Stage)>,
}

impl<'a> Checkpoint<'a> {
    pub fn begin(session: &'a Session<'a>, model: &Model) -> Result<Self, Abort> {
        let read = |vault: &Vault| -> Result<BTreeMap<Stage, Finished>, Refusal> {
            let records = vault.begin(&identity(session.job, model))?.into_iter();
            let parsed =
                records.map(|record| serde_json::from_slice::<Finished>(&record).map_err(|_| Refusal::Damaged));
            parsed.map(|finished| finished.map(|finished| (finished.stage, finished))).collect()
        };
        let finished =
            session.vault.as_ref().map(read).transpose().map_err(|refusal| Abort::Rejected(refused(&refusal)))?;
        Ok(Self { session, finished: finished.unwrap_or_default(), unwritten: Vec::new() })
    }

    /// Gives a stage's checks, and runs it unless an earlier attempt has finished it.
    pub fn pass(
        &mut self,
        stage: Stage,
        all_diagnostics: &mut Vec<Diagnostic>,
        run: impl Fn(&mut Vec<Diagnostic>) -> Result<Vec<Check>, String>,
    ) -> Result<Vec<Check>, Abort> {
        let Some(vault) = &self.session.vault else { return run(all_diagnostics).map_err(Abort::Fault) };
        if let Some(Finished { checks, diagnostics, .. }) = self.finished.remove(&stage) {
            all_diagnostics.extend(diagnostics);
            return Ok(checks);
        }
        let mut diagnostics = Vec::new();
        let checks = run(&mut diagnostics).map_err(Abort::Fault)?;
        let incidents = vault.take_incidents();
        match incidents.refusal {
            Some(_) if vault.drop_snapshot_unasked() => return self.pass(stage, all_diagnostics, run),
            Some(refusal) => return Err(Abort::Rejected(refused(&refusal))),
            None => {}
        }
        let finished = Finished { stage, checks, diagnostics };
        if !finished.checks.is_empty() && !finished.checks.iter().any(is_cut_short) {
            self.unwritten
                .push((serde_json::to_vec(&finished).map_err(|error| Abort::Fault(error.to_string()))?, stage));
        }
        if vault.is_attended() || self.session.elapsed() >= WORTH_KEEPING {
            self.unwritten.drain(..).for_each(|(record, stage)| vault.record(&record, stage == Stage::States));
        }
        let warning = |code: &str, message: String| Diagnostic::new(Severity::Warning, code, message);
        let resumed =
            incidents.resumed_at.map(|states| format!("the search went on from a checkpoint of {states} states"));
        let failure = incidents.failure.or(vault.take_incidents().failure);
        all_diagnostics.extend(resumed.map(|message| warning("resumed", message)));
        all_diagnostics
            .extend(failure.map(|why| warning("checkpoint", format!("a checkpoint was not written: {why}"))));
        all_diagnostics.extend(finished.diagnostics);
        Ok(finished.checks)
    }
}

/// Whether another attempt, perhaps with other limits, could say more.
fn is_cut_short(check: &Check) -> bool {
    matches!(check.reason, Some(Reason::States | Reason::Memory | Reason::Time | Reason::Cancelled | Reason::Lossy))
}

/// It leaves out the limits, and the files' paths, so that a job can go on from another folder.
fn identity(Job { input, options, .. }: &Job, model: &Model) -> Vec<u8> {
    let digest = |contents: &Vec<u8>| Sha256::digest(contents).to_vec();
    let mut files: Vec<Vec<u8>> = input.files.values().flatten().map(digest).collect();
    files.sort();
    let unnamed = Input { main: String::new(), files: BTreeMap::new(), include_dirs: Vec::new(), ..input.clone() };
    let main = input.files.get(&input.main).and_then(Option::as_ref).map(digest);
    digest(&serde_json::to_vec(&(&model.digest, main, files, unnamed, options)).expect("they are plain values"))
}

pub fn refused(refusal: &Refusal) -> Box<Diagnostic> {
    let afresh = Some("to start afresh, remove the folder or choose another");
    let (why, help) = match refusal {
        Refusal::Exists => ("the folder holds a checkpoint already".to_owned(), Some("resume it, or remove it")),
        Refusal::Missing => ("the folder holds no checkpoint".to_owned(), None),
        Refusal::Damaged => ("the checkpoint is damaged".to_owned(), afresh),
        Refusal::OtherJob => {
            let help = "only limits and threads may change; every file must be as it was";
            ("the checkpoint is of another model, or was made with other options".to_owned(), Some(help))
        }
        Refusal::OtherFormat(format) => {
            (format!("the checkpoint has format {format}, which this racewalk cannot read"), afresh)
        }
        Refusal::OtherBuild => {
            ("the checkpoint is from a racewalk that compiles this model differently".to_owned(), afresh)
        }
        Refusal::Unusable(why) => (format!("the checkpoint's folder cannot be used: {why}"), None),
    };
    Box::new(Diagnostic { help: help.map(str::to_owned), ..Diagnostic::new(Severity::Error, "checkpoint", why) })
}
