//! Telling a mistake in a batch's macros and properties from one in a model.
//!
//! A name that one model lacks is that model's fault, and the batch goes on. If no model can be checked with a macro or a
//! property, and some are rejected only for such text, then that is what is wrong.

use std::io;

use indexmap::IndexMap;
use racewalk_proto::v1::{self, place::Setting};
use serde::{Deserialize, Serialize};

use super::cases::Case;
use super::journal::Journal;
use super::manifest::Origin;
use crate::files::wire_path;
use crate::report::{self, Report};

/// The code of a model's attempt to overrule the batch, which is never the batch's fault.
const SEALED: &str = "sealed";

/// A macro, whatever its value, or a property.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Subject {
    Macro(String),
    Property(v1::Property),
}

/// An error in the text of a macro or a property.
#[derive(Serialize, Deserialize)]
pub struct Doubt {
    /// Its position among the case's [`subjects`].
    subject: usize,
    code: String,
    message: String,
    help: Option<String>,
}

fn subjects(case: &Case) -> Vec<Subject> {
    let properties = case.settings.options.properties.iter().cloned().map(Subject::Property);
    properties.chain(case.model().defines().into_iter().map(|define| Subject::Macro(define.name))).collect()
}

/// There are none if the model has an error of its own, of which the others may come.
pub fn doubts(case: &Case, report: &Report) -> Vec<Doubt> {
    let doubt = |problem: &v1::Diagnostic| {
        let subject = match problem.place.as_ref().filter(|_| problem.code != SEALED)?.setting? {
            Setting::Property(position) => position as usize,
            Setting::Define(position) => case.settings.options.properties.len() + position as usize,
        };
        let v1::Diagnostic { code, message, help, .. } = problem.clone();
        Some(Doubt { subject, code, message, help })
    };
    let errors = report.diagnostics.iter().filter(|problem| problem.severity() == v1::Severity::Error);
    errors.map(doubt).collect::<Option<_>>().unwrap_or_default()
}

/// The same text in two places of a manifest is two suspects.
fn as_written(case: &Case, subject: Subject) -> (Option<(&str, usize)>, Subject) {
    (case.settings.origin(&subject).map(Origin::identity), subject)
}

/// The mistake that the most models were rejected for, if there is one.
pub fn mistake(cases: &[Case], journal: &Journal) -> io::Result<Option<v1::Diagnostic>> {
    let mut suspects = IndexMap::new();
    for case in cases {
        let is_intended = |doubt: &Doubt| case.settings.expectation.kind.as_ref() == Some(&doubt.code);
        for doubt in journal.get(case.key())?.doubts.into_iter().filter(|doubt| !is_intended(doubt)) {
            if let Some(subject) = subjects(case).into_iter().nth(doubt.subject) {
                suspects.entry(as_written(case, subject)).or_insert((0, case, doubt)).0 += 1;
            }
        }
    }
    for case in cases {
        if !suspects.is_empty() && journal.get(case.key())?.row.is_checked() {
            subjects(case).into_iter().for_each(|subject| _ = suspects.shift_remove(&as_written(case, subject)));
        }
    }
    let worst = suspects.into_iter().rev().max_by_key(|(_, (count, ..))| *count);
    Ok(worst.map(|((_, subject), (_, case, Doubt { message, help, .. }))| {
        let origin = case.settings.origin(&subject);
        let subject = match subject {
            Subject::Macro(name) => name,
            Subject::Property(property) => crate::properties::name(&property),
        };
        let message = format!("no model can be checked with `{subject}`; in {}, {message}", wire_path(&case.file));
        let problem = match origin {
            Some(origin) => origin.mistake(message),
            None => report::error("bad_option", message),
        };
        v1::Diagnostic { help, ..problem }
    }))
}
