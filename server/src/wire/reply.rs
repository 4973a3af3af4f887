//! From what the engine says to messages.

use racewalk_proto::v1::result_part::Kind as Part;
use racewalk_proto::v1::{self, outcome};
use racewalk_report::{
    Arrow, Check, Coverage, Cycle, Diagnostic, Error, Graph, Idle, Interleavings, Node, Phase, Place, Progress,
    Readiness, Reduction, Report, Role, Setting, Severity, Spread, Unreached, Verdict,
};

use super::fit::{list, text};
use super::trace;

pub fn progress(progress: Progress) -> v1::Progress {
    let phase = match progress.phase {
        Phase::Compiling => v1::Phase::Compiling,
        Phase::Searching => v1::Phase::Searching,
        Phase::Tracing => v1::Phase::Tracing,
    };
    v1::Progress {
        check: text(progress.check),
        phase: phase.into(),
        states: progress.states,
        transitions: progress.transitions,
        depth: progress.depth,
        memory_bytes: progress.memory,
        elapsed: progress.elapsed.try_into().ok(),
    }
}

pub fn answer(report: &Report) -> outcome::Kind {
    let reason = report.checks.iter().find_map(|check| check.reason).filter(|_| report.verdict == Verdict::Incomplete);
    let reason = reason.map(|reason| reason.name().to_owned());
    outcome::Kind::Answer(v1::Answer { verdict: verdict(report.verdict).into(), reason })
}

/// Paths that do not fit are asked for when the job is next submitted.
pub fn need_files(paths: Vec<String>) -> outcome::Kind {
    match list(paths) {
        paths if paths.is_empty() => failure("the model includes a file whose path is too long".to_owned()),
        paths => outcome::Kind::NeedFiles(v1::NeedFiles { paths }),
    }
}

pub fn failure(message: String) -> outcome::Kind {
    outcome::Kind::Failure(text(message))
}

/// The parts of a result that follow its outcome.
pub fn details(report: Report) -> impl Iterator<Item = Part> {
    let diagnostics = report.diagnostics.into_iter().map(diagnostic).map(Part::Diagnostic);
    diagnostics
        .chain(report.checks.into_iter().flat_map(check_parts))
        .chain(report.graphs.into_iter().flat_map(graph_parts))
}

fn graph_parts(Graph { name, nodes, arrows }: Graph) -> impl Iterator<Item = Part> {
    let node = |Node { label, role }: Node| {
        let role = match role {
            Role::Plain => v1::Role::Unspecified,
            Role::End => v1::Role::End,
            Role::Accepting => v1::Role::Accepting,
            Role::Error => v1::Role::Error,
        };
        Part::Node(v1::Node { label: text(label), role: role.into() })
    };
    let arrow = |Arrow { from, to, label }: Arrow| Part::Arrow(v1::Arrow { from, to, label: text(label) });
    std::iter::once(Part::Graph(text(name))).chain(nodes.into_iter().map(node)).chain(arrows.into_iter().map(arrow))
}

fn check_parts(check: Check) -> impl Iterator<Item = Part> {
    let head = v1::Check {
        name: text(check.name),
        description: text(check.description),
        verdict: verdict(check.verdict).into(),
        finding: check.finding,
        interleavings: check
            .interleavings
            .map(|Interleavings { total, failing }| v1::Interleavings { total: text(total), failing: text(failing) }),
        vector_bytes: check.vector_bytes,
        reason: check.reason.map(|reason| reason.name().to_owned()),
        states: check.states,
        transitions: check.transitions,
        depth: check.depth,
        memory_bytes: check.memory,
        elapsed: check.elapsed.try_into().ok(),
        reductions: check.reductions.into_iter().map(reduction).collect(),
        spreads: check.spreads.into_iter().map(spread).collect(),
        coverage: check.coverage.map(|Coverage { walks, estimated_states }| v1::Coverage {
            walks,
            estimated_states,
            at_most: check.states as f64 / estimated_states.max(1) as f64,
        }),
    };
    std::iter::once(Part::Check(head))
        .chain(check.unreached.into_iter().map(unreached).map(Part::Unreached))
        .chain(check.moves.into_iter().map(trace::step).map(Part::Move))
        .chain(check.errors.into_iter().flat_map(|error| run_parts(error, Part::Error)))
        .chain(check.example.into_iter().flat_map(|example| run_parts(example, Part::Example)))
}

fn reduction(reduction: Reduction) -> v1::Reduction {
    v1::Reduction { name: reduction.name, off_because: reduction.off_because.map(text) }
}

fn spread(Spread { kind, name, values, sampled, place: declaration }: Spread) -> v1::Spread {
    v1::Spread { kind, name: text(name), values, sampled, place: Some(place(declaration)) }
}

fn run_parts(error: Error, part: fn(v1::Error) -> Part) -> impl Iterator<Item = Part> {
    let head = v1::Error {
        kind: error.kind.name().to_owned(),
        message: text(error.message),
        place: Some(place(error.place)),
        steps: error.trace.len() as u64,
        shortest: error.shortest,
        cycle: error.cycle.map(cycle),
        insights: list(error.insights.into_iter().map(trace::insight)),
        model_digest: error.model_digest,
    };
    std::iter::once(part(head))
        .chain(trace::parts(error.trace))
        .chain(error.values.into_iter().map(trace::binding).map(Part::Value))
        .chain(error.processes.into_iter().map(trace::standing).map(Part::Process))
}

fn cycle(cycle: Cycle) -> v1::Cycle {
    let idle = |&Idle { pid, could_move }: &Idle| {
        let could_move = match could_move {
            Readiness::Always => v1::Readiness::Always,
            Readiness::Sometimes => v1::Readiness::Sometimes,
            Readiness::Never => v1::Readiness::Never,
        };
        v1::Idle { pid, could_move: could_move.into() }
    };
    v1::Cycle {
        start: cycle.start,
        idle: cycle.idle.iter().map(idle).collect(),
        fair: cycle.is_fair(),
        verdict_if_fair: cycle.verdict_if_fair.map(|if_fair| verdict(if_fair).into()),
    }
}

fn verdict(verdict: Verdict) -> v1::Verdict {
    match verdict {
        Verdict::Verified => v1::Verdict::Verified,
        Verdict::Incomplete => v1::Verdict::Incomplete,
        Verdict::Violated => v1::Verdict::Violated,
        Verdict::Rejected => v1::Verdict::Rejected,
    }
}

fn unreached(unreached: Unreached) -> v1::Unreached {
    v1::Unreached {
        process: text(unreached.process),
        statement: text(unreached.statement),
        assertion: unreached.assertion,
        normal_form: text(unreached.normal_form),
        number: unreached.number,
        place: Some(place(unreached.place)),
    }
}

pub fn diagnostic(diagnostic: Diagnostic) -> v1::Diagnostic {
    let severity = match diagnostic.severity {
        Severity::Error => v1::Severity::Error,
        Severity::Warning => v1::Severity::Warning,
    };
    let notes = diagnostic.notes.into_iter();
    v1::Diagnostic {
        severity: severity.into(),
        code: diagnostic.code,
        message: text(diagnostic.message),
        place: diagnostic.place.map(place),
        notes: list(notes.map(|note| v1::Note { message: text(note.message), place: Some(place(note.place)) })),
        help: diagnostic.help.map(text),
    }
}

fn place(place: Place) -> v1::Place {
    let Place { file, line, column, end_line, end_column, excerpt, excerpt_column, setting } = place;
    let setting = setting.map(|setting| match setting {
        Setting::Define(position) => v1::place::Setting::Define(position),
        Setting::Property(position) => v1::place::Setting::Property(position),
    });
    v1::Place { file: text(file), line, column, end_line, end_column, excerpt: text(excerpt), excerpt_column, setting }
}
