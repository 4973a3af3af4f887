//! What a job says while it runs and when it ends.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use crate::{Binding, Cycle, Diagnostic, Graph, Insight, Place, Standing, Step};

/// How a job ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    /// The model names these paths, which the job says nothing about. Add each to its files and run it again.
    NeedFiles(Vec<String>),
    /// The answer.
    Done(Report),
    /// racewalk itself went wrong, and there is no verdict.
    Failed(String),
}

/// The answer to a job.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    /// The worst verdict of the checks, or `Rejected`.
    pub verdict: Verdict,
    /// One entry for each property.
    pub checks: Vec<Check>,
    /// Errors and warnings about the model's text.
    pub diagnostics: Vec<Diagnostic>,
    /// What was to be drawn.
    pub graphs: Vec<Graph>,
}

impl Report {
    /// The report of some checks. With none it proves nothing.
    pub fn of(checks: Vec<Check>, diagnostics: Vec<Diagnostic>) -> Self {
        let verdict = checks.iter().map(|check| check.verdict).max().unwrap_or(Verdict::Incomplete);
        Self { verdict, checks, diagnostics, graphs: Vec::new() }
    }

    /// The report of a job that cannot be done.
    pub fn rejected(diagnostics: Vec<Diagnostic>) -> Self {
        debug_assert!(diagnostics.iter().all(Diagnostic::is_listed), "REJECTION_CODES lacks one of {diagnostics:?}");
        Self { verdict: Verdict::Rejected, ..Self::of(Vec::new(), diagnostics) }
    }
}

/// The answer for a job or a check, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Verdict {
    /// The search ran to its end and found nothing.
    Verified,
    /// Nothing failed, but something was not proved.
    Incomplete,
    /// There is a counterexample.
    Violated,
    /// The model or the options are wrong or unsupported.
    Rejected,
}

/// The answer for one property.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    /// `safety`, `non_progress`, `accept_cycles`, the name of a claim, or the words of a property that has none.
    pub name: String,
    /// What it is about, such as "assertions, end states and run-time errors". Empty if the name says it all.
    pub description: String,
    /// Never `Rejected`.
    pub verdict: Verdict,
    /// The verdict in the property's own words, such as "true in every state of every run".
    pub finding: String,
    /// Why something was not proved. Always there if the check is incomplete, and possible if it is violated.
    pub reason: Option<Reason>,
    /// Distinct states stored.
    pub states: u64,
    /// Edges followed.
    pub transitions: u64,
    /// The most steps that any stored state is from the first.
    pub depth: u64,
    /// The bytes of a state before it is packed.
    pub vector_bytes: u64,
    /// The most bytes that the search held at once.
    pub memory: u64,
    /// Wall time.
    pub elapsed: Duration,
    /// Counterexamples, shortest first.
    pub errors: Vec<Error>,
    /// A run that gets to what a property says is reachable, or a simulated run that meets no error.
    pub example: Option<Error>,
    /// The steps that such a simulated run could take next.
    pub moves: Vec<Step>,
    /// How many runs there are, if they all end and have been counted.
    pub interleavings: Option<Interleavings>,
    /// After a search of the whole state space, the statements that no run executes.
    pub unreached: Vec<Unreached>,
    /// Every reduction, and whether it was used.
    pub reductions: Vec<Reduction>,
    /// If memory or time ran out, the parts of the state that take the most values, largest first.
    pub spreads: Vec<Spread>,
    /// How much a hunt has seen, if it has not found all that it sought.
    pub coverage: Option<Coverage>,
}

impl Check {
    /// A check that has proved nothing yet.
    pub fn new(name: &str, description: &str) -> Self {
        Self {
            name: name.to_owned(),
            description: description.to_owned(),
            verdict: Verdict::Incomplete,
            finding: "not proved".to_owned(),
            reason: None,
            states: 0,
            transitions: 0,
            depth: 0,
            vector_bytes: 0,
            memory: 0,
            elapsed: Duration::ZERO,
            errors: Vec::new(),
            example: None,
            moves: Vec::new(),
            interleavings: None,
            unreached: Vec::new(),
            reductions: Vec::new(),
            spreads: Vec::new(),
            coverage: None,
        }
    }
}

/// How a hunt's [states](Check::states) compare with the whole space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Coverage {
    /// The walks that were begun.
    pub walks: u64,
    /// The size of the space, judged by how much the walks overlap. It errs on the low side, often by far.
    pub estimated_states: u64,
}

/// Numbers of runs, in decimal. Runs that differ only in when finished processes are removed count as one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Interleavings {
    /// All of them.
    pub total: String,
    /// Those that meet an error.
    pub failing: String,
}

/// A way to store fewer states.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reduction {
    /// `dead_variables`, `write_only_variables`, `partial_order`, `stubborn_sets` or `symmetry`.
    pub name: String,
    /// Why it was not used, if it was not.
    pub off_because: Option<String>,
}

impl Reduction {
    /// The reduction of this name.
    pub fn new(name: &str, off_because: Option<&str>) -> Self {
        Self { name: name.to_owned(), off_because: off_because.map(str::to_owned) }
    }
}

/// How many values a variable, a channel or a process's location takes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spread {
    /// `variable`, `channel` or `process`.
    pub kind: String,
    /// Its name. That of a local starts with its process type's and a colon.
    pub name: String,
    /// Its distinct values in a random sample of the stored states. Those of an array, or of all processes of a type,
    /// count as one value together.
    pub values: u64,
    /// The states in that sample.
    pub sampled: u64,
    /// Its declaration.
    pub place: Place,
}

/// Why something was not proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, VariantArray)]
pub enum Reason {
    /// Some runs are longer than the depth bound.
    Depth,
    /// The limit on states.
    States,
    /// The limit on memory.
    Memory,
    /// The limit on time.
    Time,
    /// The user stopped it.
    Cancelled,
    /// The property holds only because its premise is never true.
    Vacuous,
    /// Some runs end in a run-time error, so what follows it is unknown.
    RunTimeError,
    /// Only one run was to be made.
    OneRun,
    /// A hunt leaves states out.
    Lossy,
}

impl Reason {
    /// Every reason.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// The name that the API and JSON use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Depth => "depth",
            Self::States => "states",
            Self::Memory => "memory",
            Self::Time => "time",
            Self::Cancelled => "cancelled",
            Self::Vacuous => "vacuous",
            Self::RunTimeError => "run_time_error",
            Self::OneRun => "one_run",
            Self::Lossy => "lossy",
        }
    }
}

/// One way in which a model goes wrong.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error {
    /// What kind of error it is.
    pub kind: ErrorKind,
    /// What happened, in one sentence.
    pub message: String,
    /// The statement that failed, or at which a process is stuck.
    pub place: Place,
    /// A run that gets there. If a statement failed, it is the last action of the last step.
    pub trace: Vec<Step>,
    /// Whether it is known that no run gets there sooner. A reduced search or a probe cannot tell.
    pub shortest: bool,
    /// The end of the trace that repeats, if the error is a whole run.
    pub cycle: Option<Cycle>,
    /// Why it goes wrong, where the trace shows a known pattern.
    pub insights: Vec<Insight>,
    /// Tells the model from others. Comments and layout make no difference to it.
    pub model_digest: String,
    /// The values at the end of the trace.
    pub values: Vec<Binding>,
    /// The live processes at the end of the trace.
    pub processes: Vec<Standing>,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, VariantArray)]
pub enum ErrorKind {
    /// An assertion is false.
    Assertion,
    /// Nothing can move, and some process has not finished.
    InvalidEndState,
    /// An index is outside its array.
    ArrayIndex,
    /// A divisor is zero.
    DivisionByZero,
    /// A deterministic sequence cannot go on.
    DStepBlocks,
    /// A deterministic sequence tries a rendezvous send.
    RendezvousInDStep,
    /// An indivisible sequence can run for ever.
    EndlessAtomic,
    /// A process uses the end of a channel that another has claimed.
    XrXs,
    /// Channel operations break a `trace` block or match a `notrace` block.
    Trace,
    /// There is no room for another process.
    TooManyProcesses,
    /// There is no room for another channel.
    TooManyChannels,
    /// A channel variable names no live channel.
    UninitializedChannel,
    /// A message has more or fewer fields than its channel.
    MessageArity,
    /// A rendezvous channel is asked for a message that it cannot hold.
    RendezvousPoll,
    /// A state breaks a property of all states.
    Invariant,
    /// The start of a run breaks a claim, however the run goes on.
    Claim,
    /// A whole run breaks a claim, or passes accept labels for ever.
    AcceptanceCycle,
    /// A run goes on for ever without passing progress labels.
    NonProgressCycle,
    /// This and the rest are no errors, but the kinds of a [`Check::example`]. It has got to what was sought.
    Reached,
    /// It has come to a valid end.
    Ended,
    /// It could go on.
    Paused,
}

impl ErrorKind {
    /// The kinds that are errors.
    pub fn errors() -> impl Iterator<Item = Self> {
        Self::VARIANTS.iter().copied().filter(|&kind| kind < Self::Reached)
    }

    /// Whether it is a run-time error: one after which a run cannot be followed, although it has not ended.
    pub fn cuts_run_short(self) -> bool {
        !matches!(self, Self::Assertion | Self::InvalidEndState | Self::XrXs | Self::Trace)
    }

    /// The name that the API and JSON use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Assertion => "assertion",
            Self::InvalidEndState => "invalid_end_state",
            Self::ArrayIndex => "array_index",
            Self::DivisionByZero => "division_by_zero",
            Self::DStepBlocks => "d_step_blocks",
            Self::RendezvousInDStep => "rendezvous_in_d_step",
            Self::EndlessAtomic => "endless_atomic",
            Self::XrXs => "xr_xs",
            Self::Trace => "trace",
            Self::TooManyProcesses => "too_many_processes",
            Self::TooManyChannels => "too_many_channels",
            Self::UninitializedChannel => "uninitialized_channel",
            Self::MessageArity => "message_arity",
            Self::RendezvousPoll => "rendezvous_poll",
            Self::Invariant => "invariant",
            Self::Claim => "claim",
            Self::AcceptanceCycle => "acceptance_cycle",
            Self::NonProgressCycle => "non_progress_cycle",
            Self::Reached => "reached",
            Self::Ended => "ended",
            Self::Paused => "paused",
        }
    }
}

/// A statement that no run executes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unreached {
    /// The name of the process type that holds it.
    pub process: String,
    /// The statement, on one line.
    pub statement: String,
    /// As in [`Action`](crate::Action).
    pub normal_form: String,
    /// As there.
    pub number: u32,
    /// Whether it is an assertion, which then passed for no reason.
    pub assertion: bool,
    /// Where it is.
    pub place: Place,
}

/// How far a running check has come.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    /// The check's name.
    pub check: String,
    /// What it is doing.
    pub phase: Phase,
    /// Distinct states stored.
    pub states: u64,
    /// Edges followed.
    pub transitions: u64,
    /// The level being searched.
    pub depth: u64,
    /// Bytes that the search holds.
    pub memory: u64,
    /// Wall time since the job started.
    pub elapsed: Duration,
}

/// The stages of a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    /// Turning the model into machine code.
    Compiling,
    /// Exploring states.
    Searching,
    /// Finding the shortest way to the errors found.
    Tracing,
}
