//! A job's answer, put together from the parts in which it arrives.

use racewalk_proto::v1;
use racewalk_proto::v1::result_part::Kind as Part;
use tonic::{Code, Status};

use crate::trace::Trace;

/// The answer to a job.
#[derive(Debug)]
pub struct Report {
    pub answer: v1::Answer,
    pub diagnostics: Vec<v1::Diagnostic>,
    pub checks: Vec<Check>,
    pub graphs: Vec<Graph>,
}

/// An automaton or a state space. Every arrow joins two of its nodes.
#[derive(Debug, Default)]
pub struct Graph {
    pub name: String,
    pub nodes: Vec<v1::Node>,
    pub arrows: Vec<v1::Arrow>,
}

/// The answer for one property.
#[derive(Debug, Default)]
pub struct Check {
    pub summary: v1::Check,
    pub unreached: Vec<v1::Unreached>,
    pub errors: Vec<Counterexample>,
    pub example: Option<Counterexample>,
    pub moves: Vec<v1::Step>,
}

/// An error, the run that leads to it, and the state at the end of that run.
#[derive(Debug)]
pub struct Counterexample {
    pub error: v1::Error,
    pub trace: Trace,
    pub values: Vec<v1::Binding>,
    pub processes: Vec<v1::Standing>,
}

impl Counterexample {
    fn new(error: v1::Error) -> Self {
        Self { error, trace: Trace::default(), values: Vec::new(), processes: Vec::new() }
    }

    /// Whether it shows no error.
    pub fn is_example(&self) -> bool {
        matches!(self.error.kind.as_str(), "reached" | "ended" | "paused")
    }
}

impl Report {
    pub fn new(answer: v1::Answer) -> Self {
        Self { answer, diagnostics: Vec::new(), checks: Vec::new(), graphs: Vec::new() }
    }

    /// Every error, and then every example.
    pub fn runs(&self) -> impl Iterator<Item = &Counterexample> {
        let checks = || self.checks.iter();
        checks().flat_map(|check| &check.errors).chain(checks().flat_map(|check| &check.example))
    }

    pub fn is_rejected(&self) -> bool {
        self.answer.verdict() == v1::Verdict::Rejected
    }

    /// The answer to a job that was refused before it ran.
    pub fn rejected(diagnostic: v1::Diagnostic) -> Self {
        let answer = v1::Answer { verdict: v1::Verdict::Rejected.into(), reason: None };
        Self { diagnostics: vec![diagnostic], ..Self::new(answer) }
    }

    /// Returns `None` if the part comes before the check or the error to which it belongs, or cannot be read.
    pub fn add(&mut self, part: Part) -> Option<()> {
        match part {
            Part::Outcome(_) => {}
            Part::Diagnostic(diagnostic) => self.diagnostics.push(diagnostic),
            Part::Check(summary) => self.checks.push(Check { summary, ..Check::default() }),
            Part::Unreached(unreached) => self.checks.last_mut()?.unreached.push(unreached),
            Part::Error(error) => self.checks.last_mut()?.errors.push(Counterexample::new(error)),
            Part::Example(example) => self.checks.last_mut()?.example = Some(Counterexample::new(example)),
            Part::Move(step) => self.checks.last_mut()?.moves.push(step),
            Part::Graph(name) => self.graphs.push(Graph { name, ..Graph::default() }),
            Part::Node(node) => self.graphs.last_mut()?.nodes.push(node),
            Part::Arrow(arrow) => {
                self.graphs
                    .last_mut()
                    .filter(|graph| (arrow.from.max(arrow.to) as usize) < graph.nodes.len())?
                    .arrows
                    .push(arrow);
            }
            Part::Step(step) => self.latest_error()?.trace.push(step)?,
            Part::Untold(steps) => self.latest_error()?.trace.extend_untold(steps),
            Part::Value(value) => self.latest_error()?.values.push(value),
            Part::Process(process) => self.latest_error()?.processes.push(process),
        }
        Some(())
    }

    fn latest_error(&mut self) -> Option<&mut Counterexample> {
        let check = self.checks.last_mut()?;
        check.example.as_mut().or(check.errors.last_mut())
    }
}

/// Why there is no report from the server.
#[derive(Debug)]
pub enum Failure {
    /// The options or the files are wrong. The verdict is `rejected`.
    Rejected(Box<v1::Diagnostic>),
    /// The job could not be run. There is no verdict.
    NotRun(String),
}

impl Failure {
    pub fn rejected(code: &str, message: impl Into<String>) -> Self {
        Self::Rejected(Box::new(error(code, message)))
    }

    pub fn not_run(message: impl Into<String>) -> Self {
        Self::NotRun(message.into())
    }
}

impl From<Status> for Failure {
    fn from(status: Status) -> Self {
        match status.code() {
            Code::InvalidArgument => Self::rejected("bad_option", status.message()),
            Code::Unauthenticated | Code::PermissionDenied | Code::ResourceExhausted | Code::OutOfRange => {
                Self::NotRun(format!("the server refused the call: {}", status.message()))
            }
            Code::NotFound | Code::FailedPrecondition => Self::not_run(status.message()),
            Code::Unavailable => Self::NotRun(format!("the server has gone away: {}", status.message())),
            code => Self::NotRun(format!("a call to the server failed ({code:?}): {}", status.message())),
        }
    }
}

/// An error with no place.
pub fn error(code: &str, message: impl Into<String>) -> v1::Diagnostic {
    let severity = v1::Severity::Error.into();
    v1::Diagnostic { severity, code: code.to_owned(), message: message.into(), ..v1::Diagnostic::default() }
}
