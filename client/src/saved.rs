//! The file that holds a trace. It has the steps' choices and not their effects, so a replay makes them anew.

use std::path::{Path, PathBuf};

use racewalk_proto::v1;
use serde::{Deserialize, Serialize};

use crate::args::ModelArgs;
use crate::files::{ModelFiles, wire_path};
use crate::report::{Counterexample, Failure, Report};

const FORMAT: &str = "racewalk trace";
const VERSION: u32 = 1;
const MAX_BYTES: u64 = 256 << 20;

/// How the model was read.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Source {
    /// Its path, for people.
    pub model: String,
    /// The `-D` options, each a name and a value.
    pub defines: Vec<(String, String)>,
    /// The conditions of the properties in words. They can change what counts as a step.
    pub conditions: Vec<String>,
    /// The file of a never claim that was added to it.
    pub claim_file: Option<PathBuf>,
    /// A never claim that was added to it as text.
    pub claim_text: Option<String>,
}

impl Source {
    pub fn of(model: &ModelArgs) -> Self {
        let defines = model.defines().into_iter().map(|define| (define.name, define.value)).collect();
        Self { model: wire_path(&model.file), defines, ..Self::default() }
    }

    /// Reads a model, and adds the claims.
    pub fn open(&self, model: &ModelArgs) -> Result<ModelFiles, Failure> {
        let mut files = model.open()?;
        self.claim_file.iter().try_for_each(|claim| files.append(claim))?;
        self.claim_text.iter().for_each(|claim| files.append_text(claim));
        Ok(files)
    }
}

#[derive(Deserialize)]
struct Heading {
    format: String,
    version: u32,
}

#[derive(Serialize, Deserialize)]
pub struct SavedTrace {
    format: String,
    version: u32,
    pub source: Source,
    model_digest: String,
    kind: String,
    message: String,
    cycle_start: Option<u64>,
    /// Whether the last step is an error.
    fails: bool,
    /// Each is a pid and a way.
    steps: Vec<(u32, u32)>,
}

impl SavedTrace {
    /// What each file starts with.
    pub const OPENING: &str = r#"{"format":"racewalk trace""#;

    pub fn new(run: &Counterexample, source: &Source) -> Self {
        Self {
            format: FORMAT.to_owned(),
            version: VERSION,
            source: source.clone(),
            model_digest: run.error.model_digest.clone(),
            kind: run.error.kind.clone(),
            message: run.error.message.clone(),
            cycle_start: run.error.cycle.as_ref().map(|cycle| cycle.start),
            fails: run.trace.choices().next_back().is_some_and(|choice| choice.fails),
            steps: run.trace.choices().map(|choice| (choice.pid, choice.way)).collect(),
        }
    }

    pub fn write(&self, path: &Path) -> Result<(), String> {
        let text = serde_json::to_string(self).map_err(|error| format!("cannot save the trace: {error}"))?;
        crate::export::write(path, &(text + "\n"))
    }

    pub fn read(path: &Path) -> Result<Self, Failure> {
        let refusal = |why: String| Failure::rejected("wrong_trace", format!("`{}` {why}", wire_path(path)));
        let bytes =
            crate::files::read_up_to(path, MAX_BYTES).map_err(|error| refusal(format!("cannot be read: {error}")))?;
        let text = &crate::files::text_of(&bytes).map_err(|why| refusal(why.to_owned()))?;
        let is_spins = text.lines().next().is_some_and(|line| {
            line.split(':').map(|part| part.trim().parse::<i64>()).filter(Result::is_ok).count() == 3
        });
        match serde_json::from_str::<Heading>(text) {
            _ if is_spins => Err(refusal(
                "is a trail that SPIN wrote, which racewalk cannot follow; verify the model again".to_owned(),
            )),
            Ok(Heading { format, version: VERSION }) if format == FORMAT => {
                let saved: Self =
                    serde_json::from_str(text).map_err(|error| refusal(format!("is damaged: {error}")))?;
                if saved.cycle_start.is_some_and(|start| start > saved.steps.len() as u64) {
                    return Err(refusal("is damaged: its cycle starts after its last step".to_owned()));
                }
                Ok(saved)
            }
            Ok(Heading { format, version }) if format == FORMAT => {
                Err(refusal(format!("is a trace of version {version}, and this racewalk knows only version {VERSION}")))
            }
            Err(error) if text.contains(FORMAT) => Err(refusal(format!("is damaged: {error}"))),
            _ => Err(refusal("is not a trace that racewalk has saved".to_owned())),
        }
    }

    pub fn itinerary(&self) -> v1::Itinerary {
        let mut choices: Vec<v1::Choice> =
            self.steps.iter().map(|&(pid, way)| v1::Choice { pid, way, fails: false }).collect();
        choices.last_mut().into_iter().for_each(|last| last.fails = self.fails);
        let defines = self.source.defines.iter().cloned().map(|(name, value)| v1::Define { name, value }).collect();
        let origin = v1::Origin { model_digest: self.model_digest.clone(), defines };
        v1::Itinerary { origin: Some(origin), choices, ..v1::Itinerary::default() }
    }

    /// A replay finds the errors of processes again by itself. That a run breaks a property is taken from the file.
    pub fn restore(&self, replayed: &mut Report) {
        if !matches!(self.kind.as_str(), "invariant" | "claim" | "acceptance_cycle" | "non_progress_cycle") {
            return;
        }
        for check in &mut replayed.checks {
            check.errors.extend(check.example.take());
            for run in &mut check.errors {
                let cycle = self.cycle_start.map(|start| v1::Cycle { start, ..v1::Cycle::default() });
                let (kind, message) = (self.kind.clone(), self.message.clone());
                run.error = v1::Error { kind, message, cycle, place: None, ..std::mem::take(&mut run.error) };
            }
            if !check.errors.is_empty() {
                (check.summary.verdict, check.summary.reason) = (v1::Verdict::Violated.into(), None);
                check.summary.finding = "was saved as a counterexample".to_owned();
                replayed.answer = v1::Answer { verdict: v1::Verdict::Violated.into(), reason: None };
            }
        }
    }
}
