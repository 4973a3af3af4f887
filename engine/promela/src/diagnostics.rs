//! Collecting errors and warnings, with the macro and inline calls that led to each.

use std::collections::HashSet;
use std::num::NonZeroU32;

use racewalk_report::{Diagnostic, Note, Seal, Setting, Severity, Sources, Span};

use crate::limits;

/// How many calls a diagnostic lists.
const CALL_NOTES: usize = 8;
/// Past this many errors, most of them repeats, no more advice is worked out.
const REPEATED_ERRORS: usize = 1000;

const SEALED: &str = "sealed";

/// A place in a file, and how the text there came into the model.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pos {
    pub span: Span,
    /// The call of the macro whose definition holds the text.
    pub macro_call: Option<CallId>,
    /// The call of the inline whose body holds the text or that macro call.
    pub inline_call: Option<CallId>,
}

impl From<Span> for Pos {
    fn from(span: Span) -> Self {
        Self { span, ..Self::default() }
    }
}

/// One call of a macro or an inline.
#[derive(Clone, Copy, Debug)]
pub struct CallId(NonZeroU32);

/// A diagnostic before its places are worked out.
pub struct Problem {
    severity: Severity,
    code: &'static str,
    pos: Pos,
    message: String,
    note: Option<(Pos, String)>,
    help: Option<String>,
}

impl Problem {
    pub fn error(code: &'static str, pos: Pos, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, code, pos, message: message.into(), note: None, help: None }
    }

    pub fn warning(code: &'static str, pos: Pos, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, pos, message) }
    }

    /// The model is past one of [`limits`].
    pub fn limit(pos: Pos, message: impl Into<String>) -> Self {
        Self::error("limit", pos, message)
    }

    /// The model goes against the job's [`Seal`].
    pub fn sealed(pos: Pos, message: impl Into<String>) -> Self {
        Self::error(SEALED, pos, message)
    }

    pub fn too_deep(pos: Pos) -> Self {
        Self::limit(pos, format!("this is nested more than {} levels deep", limits::NESTING))
    }

    pub fn note(self, pos: Pos, message: impl Into<String>) -> Self {
        Self { note: Some((pos, message.into())), ..self }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Offers the candidate that `name` is most likely a misspelling of, if there is one.
    pub fn suggest<'n>(self, name: &str, candidates: impl IntoIterator<Item = &'n str>) -> Self {
        match crate::spelling::closest(name, candidates) {
            Some(candidate) => self.help(format!("did you mean `{candidate}`?")),
            None => self,
        }
    }
}

/// The files read so far, and what is wrong with them.
#[derive(Default)]
pub struct Diagnostics {
    pub sources: Sources,
    pub seal: Seal,
    /// Where each call names its macro or inline.
    calls: Vec<Pos>,
    list: Vec<(Span, Diagnostic)>,
    /// A fault in a macro or an inline is met at every call, and told once.
    told: HashSet<(&'static str, Span)>,
    errors: usize,
    told_errors: usize,
}

impl Diagnostics {
    pub fn under(seal: Seal) -> Self {
        Self { seal, ..Self::default() }
    }

    /// Whether the text there comes from the job, and not from the model.
    pub fn is_setting(&self, pos: Pos) -> bool {
        self.sources.setting(pos.span).is_some()
    }

    pub fn record_call(&mut self, name: Pos) -> CallId {
        let id = CallId(NonZeroU32::MIN.saturating_add(self.calls.len() as u32));
        self.calls.push(name);
        id
    }

    /// How many errors have been met, told or not.
    pub fn errors(&self) -> usize {
        self.errors
    }

    /// Whether further errors are likely to go untold, so that work on their wording would be wasted.
    pub fn is_full(&self) -> bool {
        self.told_errors >= limits::DIAGNOSTICS || self.errors >= REPEATED_ERRORS
    }

    pub fn report(&mut self, mut problem: Problem) {
        // A sealed property that may not mean what it says must not get a verdict.
        if self.seal == Seal::Properties
            && problem.severity == Severity::Warning
            && matches!(self.sources.setting(problem.pos.span), Some(Setting::Property(_)))
        {
            problem = Problem { severity: Severity::Error, code: SEALED, ..problem };
        }
        let is_error = problem.severity == Severity::Error;
        self.errors += usize::from(is_error);
        let told_alike = if is_error { self.told_errors } else { self.list.len() - self.told_errors };
        if told_alike >= limits::DIAGNOSTICS || !self.told.insert((problem.code, problem.pos.span)) {
            return;
        }
        self.told_errors += usize::from(is_error);
        let mut notes = self.call_notes(problem.pos);
        notes.extend(problem.note.map(|(pos, message)| Note { message, place: self.sources.place(pos.span) }));
        let diagnostic = Diagnostic {
            severity: problem.severity,
            code: problem.code.to_owned(),
            message: problem.message,
            place: Some(self.sources.place(problem.pos.span)),
            notes,
            help: problem.help,
        };
        debug_assert!(diagnostic.is_listed(), "REJECTION_CODES lacks `{}`", diagnostic.code);
        self.list.push((problem.pos.span, diagnostic));
    }

    /// Reports a problem that leaves the caller without a result.
    pub fn fail<T>(&mut self, problem: Problem) -> Option<T> {
        self.report(problem);
        None
    }

    /// As [`Self::fail`], with a suggestion for the unknown `name`.
    pub fn fail_misspelt<'n, T>(
        &mut self,
        problem: Problem,
        name: &str,
        known: impl IntoIterator<Item = &'n str>,
    ) -> Option<T> {
        let problem = if self.is_full() { problem } else { problem.suggest(name, known) };
        self.fail(problem)
    }

    /// The diagnostics come in the order of their places, whichever pass found them.
    pub fn finish(mut self) -> (Sources, Vec<Diagnostic>) {
        self.list.sort_by_key(|(span, _)| (span.file, span.start));
        (self.sources, self.list.into_iter().map(|(_, diagnostic)| diagnostic).collect())
    }

    /// The innermost calls, and always the outermost.
    fn call_notes(&self, mut pos: Pos) -> Vec<Note> {
        let mut calls = Vec::new();
        let mut inline_call = pos.inline_call;
        while let Some(CallId(id)) = pos.macro_call.or(inline_call) {
            let is_macro = pos.macro_call.is_some();
            pos = self.calls[id.get() as usize - 1];
            if !is_macro {
                inline_call = pos.inline_call;
            }
            calls.truncate(CALL_NOTES - 1);
            calls.push((if is_macro { "macro" } else { "inline" }, pos.span));
        }
        let note = |(what, span)| Note {
            message: format!("in this call of the {what} `{}`", self.sources.slice(span)),
            place: self.sources.place(span),
        };
        calls.into_iter().map(note).collect()
    }
}

/// Such as "1 field" and "2 fields".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
