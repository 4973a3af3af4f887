//! What every checker takes and returns, as plain serialisable values.
//!
//! A [`Job`] goes in. [`Progress`] comes out while it runs, and an [`Outcome`] at its end.

mod control;
mod diagnostic;
mod graph;
mod index;
mod job;
mod outcome;
mod source;
mod trace;
mod words;

pub use control::Control;
pub use diagnostic::{Diagnostic, Note, REJECTION_CODES, Severity};
pub use graph::{Arrow, Graph, Node, Role};
pub use index::{Index, Range, Reference, Slot, Symbol, SymbolId, SymbolKind};
pub use job::{
    Define, Input, Itinerary, Job, Language, Limits, Options, Origin, Pan, PanClaim, Property, Purpose, Seal,
};
pub use outcome::{
    Check, Coverage, Error, ErrorKind, Interleavings, Outcome, Phase, Progress, Reason, Reduction, Report, Spread,
    Unreached, Verdict,
};
pub use source::{FileId, Place, Ruler, Setting, Sources, Span};
pub use trace::{
    Action, Binding, Change, Choice, Cycle, Idle, Insight, Readiness, Standing, Statement, Step, Transfer,
};
pub use words::Words;
