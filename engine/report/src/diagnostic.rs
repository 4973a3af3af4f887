//! Messages about a model's text.

use serde::{Deserialize, Serialize};

use crate::Place;

/// The code of every diagnostic that rejects a model.
pub const REJECTION_CODES: &[&str] = &[
    "argument_count",
    "checkpoint",
    "d_step_jump",
    "directive",
    "duplicate_else",
    "embedded_c",
    "encoding",
    "goto_loop",
    "limit",
    "misplaced",
    "missing_file",
    "no_process",
    "not_constant",
    "out_of_range",
    "recursive_inline",
    "redeclared",
    "run_time_error",
    "sealed",
    "stray_character",
    "syntax",
    "type",
    "unclosed",
    "undeclared_name",
    "unknown_claim",
    "unknown_field",
    "unknown_label",
    "user",
    "wrong_trace",
];

/// Something wrong or doubtful in a model or its options.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostic {
    /// Whether it stops the model from being checked.
    pub severity: Severity,
    /// A stable name for this kind of message, such as `undeclared_name`.
    pub code: String,
    /// The cause, in one sentence.
    pub message: String,
    /// Where it is, if it is about a file's text.
    pub place: Option<Place>,
    /// Other places that matter, such as the calls that led into a macro, innermost first.
    pub notes: Vec<Note>,
    /// What to try.
    pub help: Option<String>,
}

/// A second place that a diagnostic points to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    /// Why the place matters.
    pub message: String,
    /// The place.
    pub place: Place,
}

/// How much a diagnostic matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Severity {
    /// The model is rejected.
    Error,
    /// The model is checked, but may not mean what its author thinks.
    Warning,
}

impl Diagnostic {
    /// Whether it is a warning, or has one of the [`REJECTION_CODES`].
    pub fn is_listed(&self) -> bool {
        self.severity == Severity::Warning || REJECTION_CODES.contains(&self.code.as_str())
    }

    /// One with no place, notes or help.
    pub fn new(severity: Severity, code: &str, message: impl Into<String>) -> Self {
        Self { severity, code: code.to_owned(), message: message.into(), place: None, notes: Vec::new(), help: None }
    }
}
