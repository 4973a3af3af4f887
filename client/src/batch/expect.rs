//! What a model should give.

use racewalk_proto::v1;
use serde::Deserialize;

use super::row::{Finding, Row, UNREACHABLE};
use crate::files;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Expected {
    Verified,
    Violated,
    Rejected,
    Incomplete,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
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

    pub fn is_rejection(&self) -> bool {
        self.verdict == Some(Expected::Rejected)
    }

    /// Refuses a kind that no result with the expected verdict can have.
    pub fn check_kind(&self, service: &v1::Capabilities) -> Result<(), String> {
        let Some(kind) = &self.kind else { return Ok(()) };
        let (theirs, ours): (&[String], &[&str]) = match self.verdict {
            None | Some(Expected::Violated) => (&service.error_kinds, &[UNREACHABLE]),
            Some(Expected::Rejected) => (&service.rejection_codes, &files::REJECTION_CODES),
            Some(Expected::Incomplete) => (&service.reasons, &[]),
            Some(Expected::Verified) => return Err("a model that is verified has no kind of error".to_owned()),
        };
        let kinds: Vec<&str> = theirs.iter().map(String::as_str).chain(ours.iter().copied()).collect();
        if kinds.contains(&kind.as_str()) {
            return Ok(());
        }
        Err(format!("no model is {} with `{kind}`; the kinds are {}", self.verdict(), kinds.join(", ")))
    }

    /// Why a result is not as expected, if it is not.
    pub fn complaint(&self, row: &Row) -> Option<String> {
        let fits = |finding: &Finding| {
            finding.is_unproved == (self.verdict == Some(Expected::Incomplete))
                && self.check.iter().all(|check| *check == finding.check)
                && self.kind.iter().all(|kind| *kind == finding.kind)
        };
        // A file that has been renamed must not pass for one that is rejected on purpose.
        let is_missing = self.kind.is_none() && row.findings.iter().any(|finding| finding.kind == files::UNREADABLE);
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
