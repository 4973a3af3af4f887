//! The options of `racewalk check`, and those that other commands share with it.

use std::path::PathBuf;
use std::time::Duration;

use racewalk_proto::v1;

use crate::connection::ServerArgs;
use crate::files::{ModelFiles, wire_path};
use crate::languages;
use crate::properties::Properties;
use crate::report::Failure;

/// The options of `racewalk check`.
#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 verified, 1 violated, 2 rejected, 3 incomplete, 4 the job could not be run.")]
pub struct CheckArgs {
    #[command(flatten)]
    pub(crate) model: ModelArgs,

    #[command(flatten)]
    pub(crate) output: OutputArgs,

    #[command(flatten)]
    pub(crate) search: SearchArgs,

    /// They are for the service in this process, since a server has its own.
    #[command(flatten)]
    pub checkpoints: CheckpointArgs,

    #[command(flatten)]
    pub(crate) server: ServerArgs,
}

/// Where a job's progress is saved.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("folder").conflicts_with("hunt"))]
pub struct CheckpointArgs {
    /// Save the job's progress in DIR, now and then and when it is stopped
    #[arg(long, value_name = "DIR", group = "folder", help_heading = "Checkpoints")]
    pub checkpoint: Option<PathBuf>,

    /// Go on from what is saved in DIR, and keep saving there
    #[arg(long, value_name = "DIR", group = "folder", help_heading = "Checkpoints")]
    pub resume: Option<PathBuf>,

    /// How often a search is saved
    #[arg(long, value_name = "TIME", default_value = "5m", requires = "folder", help_heading = "Checkpoints")]
    #[arg(value_parser = humantime::parse_duration)]
    pub checkpoint_every: Duration,
}

impl CheckpointArgs {
    /// The one that is named, if any.
    pub fn folder(&self) -> Option<&PathBuf> {
        self.checkpoint.as_ref().or(self.resume.as_ref())
    }
}

/// What to check, how, and within which limits.
#[derive(clap::Args)]
pub struct SearchArgs {
    #[command(flatten)]
    pub(crate) properties: Properties,

    /// Count only weakly fair runs: a process that can always move does move
    #[arg(long, help_heading = "Search")]
    fair: bool,

    /// Search the unreduced state space
    #[arg(long, help_heading = "Search")]
    no_reduce: bool,

    /// Use stubborn sets from the start: fewer states, and often more time
    #[arg(long, conflicts_with = "no_reduce", help_heading = "Search")]
    stubborn: bool,

    /// Search on after an error, and keep one error per kind and place
    #[arg(long, help_heading = "Search")]
    keep_going: bool,

    /// Try only runs of up to N steps
    #[arg(long, value_name = "N", help_heading = "Search")]
    depth: Option<u64>,

    /// Count the runs, and those that fail, even if the model is not small
    #[arg(long, help_heading = "Search")]
    interleavings: bool,

    /// Look for deep errors in a model that is too large to search, until --timeout or for a minute; proves nothing
    #[arg(long, help_heading = "Search")]
    hunt: bool,

    /// Vary a hunt's choices and the hash of states; never changes a verdict or count of an exact search
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Search")]
    seed: u64,

    /// Search with N threads [default: one per core]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    threads: Option<u32>,

    /// Stop at this much memory, such as 512M or 4G [default: what is free]
    #[arg(long, value_name = "SIZE", value_parser = racewalk_proto::parse_size, help_heading = "Limits")]
    memory: Option<u64>,

    /// Stop after this long, such as 500ms, 30s or 2h
    #[arg(long, value_name = "TIME", value_parser = duration, help_heading = "Limits")]
    timeout: Option<prost_types::Duration>,

    /// Stop at N stored states
    #[arg(long, value_name = "N", help_heading = "Limits")]
    max_states: Option<u64>,
}

/// Which model to read.
#[derive(clap::Args, Clone, Default)]
pub struct ModelArgs {
    /// The Promela model
    pub file: PathBuf,

    /// Define a macro; a bare NAME is 1
    #[arg(short = 'D', value_name = "NAME[=VALUE]", value_parser = define)]
    pub defines: Vec<v1::Define>,

    /// Look for included files in DIR too
    #[arg(short = 'I', value_name = "DIR")]
    pub include_dirs: Vec<PathBuf>,

    #[arg(skip)]
    pub seal: v1::Seal,
}

/// How to show a run.
#[derive(clap::Args)]
pub struct OutputArgs {
    /// Print one JSON object, and nothing else, on standard output
    #[arg(long)]
    pub json: bool,

    /// Show every step of a long trace, and every item of a long list
    #[arg(long)]
    pub full: bool,

    /// Save the first trace, for `racewalk replay`
    #[arg(long, value_name = "FILE")]
    pub save_trace: Option<PathBuf>,

    /// Draw the first trace as a message sequence chart, in SVG
    #[arg(long, value_name = "FILE")]
    pub chart: Option<PathBuf>,
}

impl ModelArgs {
    pub(crate) fn open(&self) -> Result<ModelFiles, Failure> {
        ModelFiles::open(self)
    }

    /// What the server is told, but for the files.
    pub(crate) fn input(&self) -> v1::Input {
        v1::Input {
            language: languages::of(&self.file).to_owned(),
            main: wire_path(&self.file),
            files: Vec::new(),
            defines: self.defines(),
            include_dirs: self.include_dirs.iter().map(|folder| wire_path(folder)).collect(),
            seal: self.seal.into(),
        }
    }

    /// The last definition of each macro.
    pub(crate) fn defines(&self) -> Vec<v1::Define> {
        let mut defines = Vec::<v1::Define>::new();
        for define in &self.defines {
            defines.retain(|earlier| earlier.name != define.name);
            defines.push(define.clone());
        }
        defines
    }
}

impl SearchArgs {
    pub(crate) fn options(&self) -> v1::Options {
        v1::Options {
            properties: self.properties.all(),
            fair: self.fair,
            no_reduce: self.no_reduce,
            stubborn: self.stubborn,
            keep_going: self.keep_going,
            depth: self.depth,
            interleavings: self.interleavings,
            quick_traces: false,
            told_steps: None,
            hunt: self.hunt,
            seed: self.seed,
            purpose: None,
        }
    }

    pub(crate) fn limits(&self) -> v1::Limits {
        let Self { threads, memory, timeout, max_states, .. } = *self;
        v1::Limits { threads, memory_bytes: memory, timeout, max_states }
    }
}

pub fn define(text: &str) -> Result<v1::Define, &'static str> {
    match text.split_once('=').unwrap_or((text, "1")) {
        ("", _) => Err("the macro has no name"),
        (name, value) => Ok(v1::Define { name: name.to_owned(), value: value.to_owned() }),
    }
}

pub fn duration(text: &str) -> Result<prost_types::Duration, Box<dyn std::error::Error + Send + Sync>> {
    Ok(humantime::parse_duration(text)?.try_into()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_macro_is_split_at_its_first_equals_sign() {
        let parts = |text| define(text).map(|define| format!("{}|{}", define.name, define.value));
        assert_eq!(["N", "N=", "F(x)=x==1"].map(|text| parts(text).unwrap()), ["N|1", "N|", "F(x)|x==1"]);
        assert!(parts("=1").is_err());
    }
}
