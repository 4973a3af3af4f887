//! What every checker takes and returns, as plain serialisable values.
//!
//! A [`Job`] goes in. [`Progress`] comes out while it runs, and an [`Outcome`] at its end.

mod control;
mod diagnostic;
mod job;
mod outcome;
mod source;
mod trace;
mod words;

pub use control::Control;
pub use diagnostic::{Diagnostic, Note, Severity};
pub use job::{Define, Input, Job, Language, Limits, Options, Property};
pub use outcome::{
    Check, Error, ErrorKind, Outcome, Phase, Progress, Reason, Reduction, Report, Spread, Unreached, Verdict,
};
pub use source::{FileId, Place, Sources, Span};
pub use trace::{Action, Binding, Change, Cycle, Idle, Readiness, Standing, Step};
pub use words::Words;
