//! What a check has found, as diagnostics and in a sentence.

use lsp_types::{Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag};
use racewalk_proto::v1::{self, Verdict};

use super::analysis::Analysis;
use super::check::Checked;
use super::diagnostics::{self, Placed, placed, related};
use super::sources::Sources;
use crate::report::{Check, Counterexample, Report};
use crate::show::{self, words};

/// Editors list related places in a hover, which has to stay readable.
const STATEMENTS_OF_A_STEP: usize = 8;
const UNREACHED_SHOWN: usize = 500;

pub fn all<'m>(Checked { report, sources, .. }: &'m Checked, analysis: &'m Analysis) -> Vec<Placed<'m>> {
    let mut all: Vec<_> =
        report.diagnostics.iter().map(|diagnostic| diagnostics::convert(diagnostic, sources)).collect();
    for Check { summary, errors, unreached, .. } in &report.checks {
        all.extend(errors.iter().map(|found| violation(found, sources)));
        if errors.is_empty() {
            // What lies behind a deadlock is never reached, and marking it would only bury the error.
            all.extend(
                unreached.iter().take(UNREACHED_SHOWN).filter_map(|statement| unreached_statement(statement, sources)),
            );
            all.extend((summary.verdict() == Verdict::Violated).then(|| without_a_run(summary, analysis)));
        }
    }
    all
}

fn violation<'s>(found: &Counterexample, sources: &'s Sources) -> Placed<'s> {
    let v1::Error { kind, message, place, cycle, insights, .. } = &found.error;
    let place = place.as_ref().and_then(|place| sources.find(place)).unwrap_or_else(|| sources.top());
    let cycle = cycle.iter().map(|cycle| show::cycle_heading(cycle, found.trace.len() as u64).replace(':', "."));
    let lines: Vec<String> = std::iter::once(message.clone())
        .chain(cycle)
        .chain(insights.iter().map(|insight| insight.text.clone()))
        .collect();
    let (file, diagnostic) = placed(place, DiagnosticSeverity::ERROR, kind, &lines.join("\n"));
    (file, Diagnostic { related_information: Some(steps(found, sources)), ..diagnostic })
}

/// Of a long run, those that `racewalk check` would print.
fn steps(found: &Counterexample, sources: &Sources) -> Vec<DiagnosticRelatedInformation> {
    let mut steps = Vec::new();
    for position in show::shown_steps(found, false) {
        let is_repeated = found.error.cycle.as_ref().is_some_and(|cycle| position as u64 >= cycle.start);
        let actions = found.trace.step(position).actions;
        // The last of an indivisible sequence may be the one that fails.
        let is_shown = |&(at, _): &(usize, _)| at + 1 < STATEMENTS_OF_A_STEP || at + 1 == actions.len();
        for (_, action) in actions.iter().enumerate().filter(is_shown) {
            let file = sources.named(&action.file);
            let place = file.map(|file| (file, file.text.range_of((action.line, action.column), &action.statement)));
            let effect = show::effect(action, false);
            let message = format!(
                "step {}{}, {}: {}{}{effect}",
                position + 1,
                if is_repeated { " (in the cycle)" } else { "" },
                words::process(&action.process, action.pid),
                words::statement(action),
                if effect.is_empty() { "" } else { "  →  " },
            );
            steps.push(related(place.unwrap_or_else(|| sources.top()), &message));
        }
    }
    steps
}

fn unreached_statement<'s>(statement: &v1::Unreached, sources: &'s Sources) -> Option<Placed<'s>> {
    let (severity, message) = match statement.assertion {
        true => (
            DiagnosticSeverity::WARNING,
            format!("no `{}` executes this assertion, so it proves nothing", statement.process),
        ),
        false => (DiagnosticSeverity::HINT, format!("no `{}` reaches this statement", statement.process)),
    };
    let (file, diagnostic) = placed(sources.find(statement.place.as_ref()?)?, severity, "unreached", &message);
    Some((file, Diagnostic { tags: Some(vec![DiagnosticTag::UNNECESSARY]), ..diagnostic }))
}

/// No run shows that a state cannot be reached, so that is said at the property.
fn without_a_run<'m>(check: &v1::Check, analysis: &'m Analysis) -> Placed<'m> {
    let is_it = |symbol: &&v1::Symbol| symbol.kind() == v1::SymbolKind::Property && symbol.name == check.name;
    let place = analysis.index.symbols.iter().find(is_it).and_then(|symbol| analysis.find(symbol.extent));
    placed(place.unwrap_or_else(|| analysis.sources.top()), DiagnosticSeverity::ERROR, "violated", &finding(check))
}

fn finding(check: &v1::Check) -> String {
    format!("{}: {}", check.name, check.finding)
}

pub fn verdict(report: &Report) -> &'static str {
    words::verdict(report.answer.verdict()).unwrap_or("unknown verdict")
}

/// The verdict, and the first reason for it.
pub fn sentence(report: &Report) -> String {
    let check = report.checks.iter().find(|check| check.summary.verdict == report.answer.verdict);
    let is_error = |diagnostic: &&v1::Diagnostic| diagnostic.severity() == v1::Severity::Error;
    let why = match (report.answer.verdict(), &report.answer.reason, check) {
        (Verdict::Rejected, ..) => report.diagnostics.iter().find(is_error).map(|error| error.message.clone()),
        (_, Some(reason), _) => Some(show::explanation(reason)),
        (Verdict::Violated, _, Some(Check { summary, errors, .. })) => {
            Some(errors.first().map_or_else(|| finding(summary), |found| found.error.message.clone()))
        }
        _ => report.checks.iter().map(|check| check.summary.states).max().map(|states| words::count(states, "state")),
    };
    why.map_or_else(|| verdict(report).to_owned(), |why| format!("{} ({why})", verdict(report)))
}
