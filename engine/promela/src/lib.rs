//! The Promela front end.

use racewalk_model::ir::Model;
use racewalk_report::{Diagnostic, Input};

/// What came of reading a model.
#[derive(Debug)]
pub enum Translation {
    /// The model, and any warnings.
    Accepted(Box<Model>, Vec<Diagnostic>),
    /// At least one error, and any warnings.
    Rejected(Vec<Diagnostic>),
    /// The model includes these paths, which the input says nothing about.
    NeedFiles(Vec<String>),
}

/// Preprocesses, parses, checks and lowers a model.
pub fn translate(_input: &Input) -> Translation {
    Translation::Rejected(Vec::new())
}
