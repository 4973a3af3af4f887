//! What a model should give.

use serde::Deserialize;

use super::row::{Finding, Row};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Expected {
    Verified,
    Violated,
    Rejected,
    Incomplete,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Expectation {
    /// By default `violated` if a check or a kind is named, and `verified` otherwise.
    pub verdict: Option<Expected>,
    /// The check that should fail.
    pub check: Option<String>,
    /// The kind of error, or the code of a rejection.
    pub kind: Option<String>,
}

impl Expectation {
    fn verdict(&self) -> &'static str {
        match self.verdict {
            None if self.check.is_some() || self.kind.is_some() => "violated",
            None | Some(Expected::Verified) => "verified",
            Some(Expected::Violated) => "violated",
            Some(Expected::Rejected) => "rejected",
            Some(Expected::Incomplete) => "incomplete",
        }
    }

    /// Fills in what this does not say from a wider one, unless that is about another verdict.
    pub fn within(self, wider: Self) -> Self {
        if self == Self::default() {
            return wider;
        }
        if self.verdict() != wider.verdict() {
            return self;
        }
        Self { verdict: self.verdict, check: self.check.or(wider.check), kind: self.kind.or(wider.kind) }
    }

    /// Why a result is not as expected, if it is not.
    pub fn complaint(&self, row: &Row) -> Option<String> {
        let fits = |finding: &Finding| {
            self.check.iter().all(|check| *check == finding.check) && self.kind.iter().all(|kind| *kind == finding.kind)
        };
        // A file that has been renamed must not pass for one that is rejected on purpose.
        let is_missing = self.kind.is_none() && row.findings.iter().any(|finding| finding.kind == "unreadable_file");
        let is_plain = self.check.is_none() && self.kind.is_none();
        if row.verdict == self.verdict() && !is_missing && (is_plain || row.findings.iter().any(fits)) {
            return None;
        }
        let kind = self.kind.as_ref().map(|kind| format!(" with {kind}")).unwrap_or_default();
        let check = self.check.as_ref().map(|check| format!(" in {check}")).unwrap_or_default();
        let cause = row.findings.first().map(Finding::to_string).or_else(|| row.reason.clone());
        let cause = cause.map(|cause| format!(": {cause}")).unwrap_or_default();
        Some(format!("expected {}{kind}{check}, but got {}{cause}", self.verdict(), row.verdict))
    }
}
