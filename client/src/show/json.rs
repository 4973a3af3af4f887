//! The `--json` object. Scripts rely on its names, so fields may be added but never renamed.

use std::io::{self, Write};

use racewalk_proto::v1;
use serde::Serialize;

use super::words;
use crate::report;
use crate::trace::Trace;

#[derive(Default, Serialize)]
struct Report<'a> {
    verdict: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a str>,
    checks: Vec<Check<'a>>,
    diagnostics: Vec<Diagnostic<'a>>,
}

#[derive(Serialize)]
struct Check<'a> {
    name: &'a str,
    description: &'a str,
    verdict: Option<&'static str>,
    finding: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    states: u64,
    transitions: u64,
    depth: u64,
    memory_bytes: u64,
    seconds: f64,
    errors: Vec<Error<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    example: Option<Error<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    moves: &'a [v1::Step],
    #[serde(skip_serializing_if = "Option::is_none")]
    interleavings: Option<&'a v1::Interleavings>,
    #[serde(skip_serializing_if = "Option::is_none")]
    coverage: Option<&'a v1::Coverage>,
    unreached: Vec<Unreached<'a>>,
    reductions: Vec<Reduction<'a>>,
    spreads: Vec<Spread<'a>>,
}

#[derive(Serialize)]
struct Reduction<'a> {
    name: &'a str,
    used: bool,
    off_because: Option<&'a str>,
}

#[derive(Serialize)]
struct Spread<'a> {
    kind: &'a str,
    name: &'a str,
    values: u64,
    sampled: u64,
    #[serde(flatten)]
    place: v1::Place,
}

#[derive(Serialize)]
struct Error<'a> {
    kind: &'a str,
    #[serde(flatten)]
    at: Message<'a>,
    steps: u64,
    shortest: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    cycle: Option<Cycle>,
    insights: &'a [v1::Insight],
    trace: &'a Trace,
    values: &'a [v1::Binding],
    processes: &'a [v1::Standing],
}

#[derive(Serialize)]
struct Cycle {
    start: u64,
    idle: Vec<Idle>,
    fair: bool,
    verdict_if_fair: Option<&'static str>,
}

#[derive(Serialize)]
struct Idle {
    pid: u32,
    could_move: &'static str,
}

#[derive(Serialize)]
struct Unreached<'a> {
    process: &'a str,
    statement: &'a str,
    assertion: bool,
    #[serde(flatten)]
    place: v1::Place,
}

#[derive(Serialize)]
struct Diagnostic<'a> {
    severity: &'static str,
    code: &'a str,
    #[serde(flatten)]
    at: Message<'a>,
    notes: Vec<Message<'a>>,
    help: Option<&'a str>,
}

/// A sentence and its place. With no place, the line is 0.
#[derive(Serialize)]
struct Message<'a> {
    message: &'a str,
    #[serde(flatten)]
    place: v1::Place,
}

pub fn report(out: &mut dyn Write, report: &report::Report) -> io::Result<()> {
    let object = Report {
        verdict: words::verdict(report.answer.verdict()),
        reason: report.answer.reason.as_deref(),
        error: None,
        checks: report.checks.iter().map(check).collect(),
        diagnostics: report.diagnostics.iter().map(diagnostic).collect(),
    };
    write(out, &object)
}

pub fn failure(out: &mut dyn Write, message: &str) -> io::Result<()> {
    write(out, &Report { error: Some(message), ..Report::default() })
}

fn check(report::Check { summary, unreached, errors, example, moves }: &report::Check) -> Check<'_> {
    let unreached = unreached.iter().map(|v1::Unreached { process, statement, assertion, place, .. }| Unreached {
        process,
        statement,
        assertion: *assertion,
        place: place.clone().unwrap_or_default(),
    });
    Check {
        name: &summary.name,
        description: &summary.description,
        verdict: words::verdict(summary.verdict()),
        finding: &summary.finding,
        reason: summary.reason.as_deref(),
        states: summary.states,
        transitions: summary.transitions,
        depth: summary.depth,
        memory_bytes: summary.memory_bytes,
        seconds: words::duration(summary.elapsed).as_secs_f64(),
        errors: errors.iter().map(error).collect(),
        example: example.as_ref().map(error),
        moves,
        interleavings: summary.interleavings.as_ref(),
        coverage: summary.coverage.as_ref(),
        unreached: unreached.collect(),
        reductions: summary.reductions.iter().map(reduction).collect(),
        spreads: summary.spreads.iter().map(spread).collect(),
    }
}

fn reduction(v1::Reduction { name, off_because }: &v1::Reduction) -> Reduction<'_> {
    Reduction { name, used: off_because.is_none(), off_because: off_because.as_deref() }
}

fn spread(v1::Spread { kind, name, values, sampled, place }: &v1::Spread) -> Spread<'_> {
    Spread { kind, name, values: *values, sampled: *sampled, place: place.clone().unwrap_or_default() }
}

fn error(report::Counterexample { error, trace, values, processes }: &report::Counterexample) -> Error<'_> {
    Error {
        kind: &error.kind,
        at: message(&error.message, &error.place),
        steps: error.steps,
        shortest: error.shortest,
        cycle: error.cycle.as_ref().map(cycle),
        insights: &error.insights,
        trace,
        values,
        processes,
    }
}

fn cycle(cycle: &v1::Cycle) -> Cycle {
    let idle = |idle: &v1::Idle| Idle {
        pid: idle.pid,
        could_move: match idle.could_move() {
            v1::Readiness::Always => "always",
            v1::Readiness::Sometimes | v1::Readiness::Unspecified => "sometimes",
            v1::Readiness::Never => "never",
        },
    };
    let (idle, verdict_if_fair) = (cycle.idle.iter().map(idle).collect(), words::verdict(cycle.verdict_if_fair()));
    Cycle { start: cycle.start, idle, fair: cycle.fair, verdict_if_fair }
}

fn diagnostic(diagnostic: &v1::Diagnostic) -> Diagnostic<'_> {
    Diagnostic {
        severity: if diagnostic.severity() == v1::Severity::Warning { "warning" } else { "error" },
        code: &diagnostic.code,
        at: message(&diagnostic.message, &diagnostic.place),
        notes: diagnostic.notes.iter().map(|note| message(&note.message, &note.place)).collect(),
        help: diagnostic.help.as_deref(),
    }
}

fn message<'a>(message: &'a str, place: &Option<v1::Place>) -> Message<'a> {
    Message { message, place: place.clone().unwrap_or_default() }
}

fn write(out: &mut dyn Write, object: &Report<'_>) -> io::Result<()> {
    object.serialize(&mut serde_json::Serializer::with_formatter(&mut *out, TerminalSafe))?;
    writeln!(out)
}

/// Also escapes the characters that JSON allows in a string but a terminal acts on.
struct TerminalSafe;

impl serde_json::ser::Formatter for TerminalSafe {
    fn write_string_fragment<W: Write + ?Sized>(&mut self, out: &mut W, mut text: &str) -> io::Result<()> {
        while let Some((at, c)) = text.char_indices().find(|&(_, c)| words::is_unsafe(c)) {
            write!(out, "{}\\u{:04x}", &text[..at], u32::from(c))?;
            text = &text[at + c.len_utf8()..];
        }
        out.write_all(text.as_bytes())
    }
}
