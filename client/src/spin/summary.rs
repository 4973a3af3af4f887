//! What `pan` prints about a search. The word "violated" is only in the line of an error, since lessons look for it.

use std::io::{self, Write};

use racewalk_proto::v1;

use super::VERSION;
use super::flags::Search;
use crate::report::{Counterexample, Report};
use crate::show::words::{self, safe};

/// The errors that count, shortest first.
pub fn errors(report: &Report, most: Option<usize>) -> Vec<&Counterexample> {
    report.checks.iter().flat_map(|check| &check.errors).take(most.unwrap_or(usize::MAX)).collect()
}

/// The condition of the assertion that a run ends in.
pub fn failed_condition(run: &Counterexample) -> Option<String> {
    let last = run.trace.last()?.actions.pop().filter(|_| run.error.kind == "assertion")?;
    Some(safe(last.normal_form.strip_prefix("assert(")?.strip_suffix(')')?))
}

pub fn error_line(out: &mut dyn Write, run: &Counterexample, number: u64) -> io::Result<()> {
    let what = match run.error.kind.as_str() {
        "assertion" => {
            format!("assertion violated {}", failed_condition(run).unwrap_or_else(|| safe(&run.error.message)))
        }
        "invalid_end_state" => "invalid end state".to_owned(),
        "array_index" => "assertion violated - invalid array index".to_owned(),
        "acceptance_cycle" => "acceptance cycle".to_owned(),
        "non_progress_cycle" => "non-progress cycle".to_owned(),
        "claim" => format!("assertion violated - {}", safe(&run.error.message)),
        "d_step_blocks" => "block in d_step seq".to_owned(),
        "too_many_processes" => "too many processes".to_owned(),
        "too_many_channels" => "too many queues".to_owned(),
        "trace" => "event_trace error".to_owned(),
        _ => safe(&run.error.message),
    };
    let depth = run.error.cycle.as_ref().map_or(run.error.steps.saturating_sub(1), |cycle| cycle.start);
    writeln!(out, "pan:{number}: {what} (at depth {depth})")
}

pub fn search(out: &mut dyn Write, report: &Report, errors: usize, flags: &Search) -> io::Result<()> {
    let checks = || report.checks.iter().map(|check| &check.summary);
    let first = checks().next().cloned().unwrap_or_default();
    for reason in checks().filter_map(|check| check.reason.as_deref()).chain(report.answer.reason.as_deref()).take(1) {
        match reason {
            "memory" => writeln!(out, "pan: reached -DMEMLIM bound")?,
            "cancelled" => writeln!(out, "Interrupted")?,
            other => writeln!(out, "pan: stopped early ({})", safe(other))?,
        }
    }
    writeln!(out, "\n({VERSION})")?;
    // Only a search for safety goes on after an error.
    let has_gone_on = flags.most_errors.is_none_or(|most| errors < most)
        && checks().all(|check| check.name == "safety" && check.reason.is_none());
    let is_complete = report.answer.verdict() == v1::Verdict::Verified
        || report.answer.verdict() == v1::Verdict::Violated && has_gone_on;
    if !is_complete {
        writeln!(out, "Warning: Search not completed")?;
    }
    if first.reductions.iter().any(|reduction| reduction.name == "partial_order" && reduction.off_because.is_none()) {
        writeln!(out, "\t+ Partial Order Reduction")?;
    }
    scope(out, report, &first, flags)?;

    let (states, transitions) =
        (checks().map(|check| check.states).sum::<u64>(), checks().map(|check| check.transitions + 1).sum::<u64>());
    writeln!(out, "\nState-vector {} byte, depth reached {}, errors: {errors}", first.vector_bytes, first.depth)?;
    writeln!(out, "{states:9} states, stored\n{:9} states, matched", transitions.saturating_sub(states))?;
    writeln!(out, "{transitions:9} transitions (= stored+matched)\n")?;
    let megabytes = checks().map(|check| check.memory_bytes).max().unwrap_or(0) as f64 / f64::from(1 << 20);
    writeln!(out, "Stats on memory usage (in Megabytes):\n{megabytes:9.3}\ttotal actual memory usage\n")?;
    for check in report.checks.iter().filter(|_| is_complete && !flags.hides_unreached) {
        unreached(out, &check.unreached)?;
    }
    let seconds: f64 = checks().map(|check| words::duration(check.elapsed).as_secs_f64()).sum();
    writeln!(out, "\npan: elapsed time {seconds:.2} seconds")
}

fn scope(out: &mut dyn Write, report: &Report, first: &v1::Check, flags: &Search) -> io::Result<()> {
    let has_claim = first.name != "safety";
    let claim = match &flags.pan.claim {
        Some(v1::pan::Claim::NonProgress(_)) => "+ (:np_:)".to_owned(),
        Some(v1::pan::Claim::None(_)) => "- (not selected)".to_owned(),
        _ if has_claim => format!("+ ({})", safe(&first.name)),
        _ => "- (none specified)".to_owned(),
    };
    let assertions = match has_claim {
        _ if flags.pan.ignore_assertions => "- (disabled by -A flag)",
        true => "+ (if within scope of claim)",
        false => "+",
    };
    let kind = if first.name == "non_progress" { "non-progress" } else { "acceptance  " };
    let cycles = match flags.fair {
        _ if !flags.pan.cycles || !has_claim && report.checks.len() == 1 => "- (not selected)",
        true => "+ (fairness enabled)",
        false => "+ (fairness disabled)",
    };
    let end_states = match has_claim {
        _ if flags.pan.ignore_end_states => "- (disabled by -E flag)",
        true => "- (disabled by never claim)",
        false => "+",
    };
    writeln!(
        out,
        "\nFull statespace search for:\n\tnever claim         \t{claim}\n\tassertion violations\t{assertions}"
    )?;
    writeln!(out, "\t{kind} cycles \t{cycles}\n\tinvalid end states\t{end_states}")
}

fn unreached(out: &mut dyn Write, statements: &[v1::Unreached]) -> io::Result<()> {
    for own in statements.chunk_by(|one, other| one.process == other.process) {
        match own[0].process.as_str() {
            "init" => writeln!(out, "unreached in init")?,
            name => writeln!(out, "unreached in proctype {}", safe(name))?,
        }
        for v1::Unreached { place, normal_form, number, .. } in own {
            let v1::Place { file, line, .. } = place.clone().unwrap_or_default();
            writeln!(out, "\t{}:{line}, state {number}, \"{}\"", safe(&file), safe(normal_form))?;
        }
    }
    Ok(())
}
