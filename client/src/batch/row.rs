//! What is kept of a model's report.

use std::fmt;

use racewalk_proto::v1;
use serde::{Deserialize, Serialize};

use crate::report::{Check, Report};
use crate::show::words;

/// In the place of a verdict, for a job that could not be run.
pub const NOT_RUN: &str = "not run";

/// The kind of a violation that has no run to show: what should be reachable is not.
pub const UNREACHABLE: &str = "unreachable";

#[derive(Default, Serialize, Deserialize)]
pub struct Row {
    pub verdict: String,
    pub reason: Option<String>,
    /// Of the largest search.
    pub states: u64,
    pub seconds: f64,
    pub findings: Vec<Finding>,
}

/// An error of a check, a check that did not hold for another reason, or why the model was rejected.
#[derive(Default, Serialize, Deserialize)]
pub struct Finding {
    /// Empty for a rejection.
    pub check: String,
    pub kind: String,
    pub message: String,
    pub file: String,
    /// 0 if it is in no file.
    pub line: u32,
    /// Its check is incomplete, and has not failed.
    pub is_unproved: bool,
}

impl Finding {
    fn new(check: &str, kind: &str, message: &str, place: Option<&v1::Place>) -> Self {
        let in_file = place.filter(|place| place.setting.is_none());
        let (file, line) = in_file.map(|place| (place.file.clone(), place.line)).unwrap_or_default();
        Self {
            check: check.to_owned(),
            kind: kind.to_owned(),
            message: message.to_owned(),
            file,
            line,
            is_unproved: false,
        }
    }

    fn of_check(Check { summary, errors, .. }: &Check) -> Vec<Self> {
        if errors.is_empty() && summary.verdict() != v1::Verdict::Verified {
            let finding =
                Self::new(&summary.name, summary.reason.as_deref().unwrap_or(UNREACHABLE), &summary.finding, None);
            return vec![Self { is_unproved: summary.verdict() == v1::Verdict::Incomplete, ..finding }];
        }
        let of_error = |error: &v1::Error| Self::new(&summary.name, &error.kind, &error.message, error.place.as_ref());
        errors.iter().map(|found| of_error(&found.error)).collect()
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} ({}", self.message, self.kind)?;
        if !self.check.is_empty() {
            write!(out, " in {}", self.check)?;
        }
        if self.line > 0 {
            write!(out, ", {}:{}", self.file, self.line)?;
        }
        write!(out, ")")
    }
}

impl Row {
    pub fn new(report: &Report, seconds: f64) -> Self {
        let problems = report.diagnostics.iter().filter(|problem| problem.severity() == v1::Severity::Error);
        let rejections =
            problems.map(|problem| Finding::new("", &problem.code, &problem.message, problem.place.as_ref()));
        // What is violated comes before what is only unfinished.
        let (violated, others): (Vec<&Check>, _) =
            report.checks.iter().partition(|check| check.summary.verdict() == v1::Verdict::Violated);
        Self {
            verdict: words::verdict(report.answer.verdict()).unwrap_or(NOT_RUN).to_owned(),
            reason: report.answer.reason.clone(),
            states: report.checks.iter().map(|check| check.summary.states).max().unwrap_or(0),
            seconds,
            findings: rejections.chain(violated.into_iter().chain(others).flat_map(Finding::of_check)).collect(),
        }
    }

    /// Whether the model was accepted and searched.
    pub fn is_checked(&self) -> bool {
        self.verdict != NOT_RUN && Some(self.verdict.as_str()) != words::verdict(v1::Verdict::Rejected)
    }

    pub fn not_run(why: String) -> Self {
        Self { verdict: NOT_RUN.to_owned(), reason: Some(why), ..Self::default() }
    }
}
