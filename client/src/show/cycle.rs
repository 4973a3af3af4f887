//! What there is to say about a run that never ends.

use std::io::{self, Write};

use racewalk_proto::v1::{self, Readiness, Verdict};

use super::View;
use super::words::{self, process, safe};
use crate::report::Counterexample;

/// The sentence above a trace of this many steps.
pub fn heading(cycle: &v1::Cycle, steps: u64) -> String {
    let (before, round) = (words::count(cycle.start, "step"), words::count(steps.saturating_sub(cycle.start), "step"));
    match cycle.start {
        0 if steps == 0 => "No process can move even in the initial state, so it stays as it is for ever.".to_owned(),
        0 => format!("This run repeats a cycle of {round} for ever:"),
        start if start >= steps => format!("This run stops after {before}, and then stays as it is for ever:"),
        _ => format!("This run takes {before}, and then repeats a cycle of {round} for ever:"),
    }
}

/// Who never moves, and what fairness would change.
pub fn remarks(out: &mut dyn Write, cycle: &v1::Cycle, found: &Counterexample, view: &View) -> io::Result<()> {
    let has_stopped = cycle.start >= found.trace.len() as u64;
    let (mut lines, mut is_anyone_left_out) = (Vec::new(), false);
    for idle in &cycle.idle {
        let Some(standing) = found.processes.iter().find(|standing| standing.pid == idle.pid) else { continue };
        let how = match idle.could_move() {
            _ if standing.has_finished => continue,
            Readiness::Always => {
                is_anyone_left_out = true;
                "is starved: it could move all the time, but never gets to"
            }
            Readiness::Never if standing.valid_end => continue,
            Readiness::Never if has_stopped => "is stuck",
            Readiness::Never => "never moves, and is never able to start a step by itself",
            _ => "is starved: it could move now and then, but never gets to",
        };
        let (who, line) =
            (process(&standing.process, idle.pid), words::line(&standing.file, standing.line, &view.main));
        lines.push(format!("{who} {how} (line {line}: {})", safe(&standing.statement)));
    }
    if !has_stopped {
        lines.push(fairness(cycle, is_anyone_left_out).to_owned());
    }
    lines.iter().try_for_each(|line| view.say(out, "", line))?;
    if lines.is_empty() { Ok(()) } else { writeln!(out) }
}

/// A cycle can be unfair only in that it never removes a finished process, which as a rule makes no difference.
fn fairness(cycle: &v1::Cycle, is_anyone_left_out: bool) -> &'static str {
    match cycle.verdict_if_fair() {
        _ if cycle.fair => "The cycle is weakly fair: no process that could move all the time is left out.",
        Verdict::Violated if !is_anyone_left_out => "No process is treated unfairly, and weak fairness would not help.",
        Verdict::Verified if !is_anyone_left_out => {
            "The cycle never removes a finished process. Under weak fairness (--fair) the property holds."
        }
        Verdict::Verified => "The cycle is unfair. Under weak fairness (--fair) the property holds.",
        Verdict::Violated => "The cycle is unfair, but the property fails under weak fairness too; --fair shows how.",
        _ => {
            "The cycle is unfair. A short search could not tell whether the property holds under weak fairness (--fair)."
        }
    }
}
