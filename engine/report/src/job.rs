//! What a user asks for.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Choice, Words};

/// One model and what to check in it. It holds every byte that the checker reads.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    /// The model.
    pub input: Input,
    /// What to check, and how.
    pub options: Options,
    /// When to give up.
    pub limits: Limits,
}

/// A model's files and preprocessor settings.
///
/// Paths are only names: they use `/` between folders, and the engine never opens one. The path of an included file
/// is the folder of the including file (or an entry of `include_dirs`), then `/`, then the name as the model wrote
/// it, without normalisation. An empty folder or an absolute name gives the name alone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    /// The language of `main`.
    pub language: Language,
    /// The path of the model, a key of `files`.
    pub main: String,
    /// Contents by path. `None` says that the client looked and found no such file.
    pub files: BTreeMap<String, Option<Vec<u8>>>,
    /// The `-D` options, in order.
    pub defines: Vec<Define>,
    /// The `-I` options, in order.
    pub include_dirs: Vec<String>,
    /// What of the job the model may not overrule.
    pub seal: Seal,
}

/// What of a job its model may not overrule. Each includes those before it, and a model that tries is rejected.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Seal {
    /// The `-D` options are only the first definitions.
    #[default]
    Nothing,
    /// It may not change or remove a macro of the options.
    Macros,
    /// Nor may its macros or declarations change what the options' macros and properties say.
    Properties,
}

impl Input {
    /// A Promela model that is one file.
    pub fn single(path: &str, contents: impl Into<Vec<u8>>) -> Self {
        let files = BTreeMap::from([(path.to_owned(), Some(contents.into()))]);
        Self { main: path.to_owned(), files, ..Self::default() }
    }
}

/// An input language.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Language {
    /// The language of SPIN.
    #[default]
    Promela,
}

/// A macro given outside the model.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Define {
    /// The name, with its parameter list if it has one.
    pub name: String,
    /// The replacement text. A bare `-DNAME` gives `1`.
    pub value: String,
}

/// What to check, and how.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Options {
    /// What kind of answer is wanted. Most of the rest is for checks.
    pub purpose: Purpose,
    /// Check only these. Empty means everything that the model states.
    pub properties: Vec<Property>,
    /// Count only weakly fair runs.
    pub fair: bool,
    /// Search the unreduced state space.
    pub no_reduce: bool,
    /// Use stubborn sets from the start, without waiting for them to pay.
    pub stubborn: bool,
    /// Show a reduced search's own traces, without looking for shorter ones in a second search. Nor are interleavings
    /// counted unasked.
    pub quick_traces: bool,
    /// Spell out only this many steps at each end of a check's trace and of its cycle, and one that fails. The others have
    /// only their choice. With 0, nothing is explained either, and interleavings are not counted unasked.
    pub told_steps: Option<u64>,
    /// Search on after an error, and keep one error per kind and place.
    pub keep_going: bool,
    /// Try only runs of up to this many steps.
    pub depth: Option<u64>,
    /// Count the interleavings even if the model is not small.
    pub interleavings: bool,
    /// Check safety and the properties of single states by many deep walks, which can find errors but prove nothing.
    pub hunt: bool,
    /// It varies a hunt's choices and the hash of the visited set, but no verdict or count of an exact search.
    pub seed: u64,
}

/// What a job is for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purpose {
    /// A verdict on each property.
    #[default]
    Check,
    /// One run.
    Run(Itinerary),
    /// A graph of each process type's locations.
    Automata,
    /// The graph of all states.
    StateGraph,
    /// The main file is a temporal formula, and the answer is the graph of its Büchi automaton.
    Formula,
}

/// Which run to make: a simulation, a replay, or one after the other.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Itinerary {
    /// What the choices were made for. Another model is refused.
    pub origin: Option<Origin>,
    /// The first steps.
    pub choices: Vec<Choice>,
    /// The most steps to take at random after those.
    pub random_steps: u64,
    /// The same seed gives the same run.
    pub seed: u64,
    /// How many of the first steps to leave out of the trace.
    pub skip: u64,
}

/// The model that a run is of.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// As in [`Error::model_digest`](crate::Error::model_digest).
    pub digest: String,
    /// The `-D` options.
    pub defines: Vec<Define>,
}

/// Something to check.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Property {
    /// Assertions, end states and run-time errors.
    Safety,
    /// The model's claim of this name.
    Claim(String),
    /// No run goes on for ever without passing progress labels.
    NonProgress,
    /// No run passes accept labels for ever.
    AcceptCycles,
    /// A property over conditions in the model's language.
    Words(Words<String>),
    /// What SPIN's verifier would check.
    AsPan(Pan),
}

/// The flags that decide what SPIN's verifier checks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pan {
    /// Under a claim, end states are not checked, and other errors only on the runs that it can follow.
    pub claim: PanClaim,
    /// Look for accepted cycles.
    pub cycles: bool,
    /// Pass over assertions.
    pub ignore_assertions: bool,
    /// Let a run stop anywhere.
    pub ignore_end_states: bool,
}

/// Which claim to check.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum PanClaim {
    /// The first `ltl` block or never claim, if there is one.
    #[default]
    First,
    /// The last.
    Last,
    /// The one of this name.
    Named(String),
    /// That there is progress.
    NonProgress,
    /// None.
    None,
}

/// Reaching one of these makes a check incomplete.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// Search threads. The default is one per core.
    pub threads: Option<usize>,
    /// Bytes. The default, and the most that is granted, follows what the machine or its cgroup has free.
    pub memory: Option<u64>,
    /// Wall time from the start of the job.
    pub timeout: Option<Duration>,
    /// Stored states.
    pub max_states: Option<u64>,
}
