//! The verdict, with what was checked and what was not.

use std::io::{self, Write};

use console::{Style, style};
use racewalk_proto::v1::{self, Verdict};

use super::View;
use super::words::{self, safe};
use crate::report::{Check, Report};

const UNREACHED_SHOWN: usize = 8;

pub fn summary(out: &mut dyn Write, report: &Report, main: &str) -> io::Result<()> {
    let verdict = report.answer.verdict();
    writeln!(
        out,
        "{}: {}",
        colour(verdict).bold().apply_to(words::verdict(verdict).unwrap_or("unknown verdict")),
        safe(main)
    )?;
    for (position, Check { summary, .. }) in report.checks.iter().enumerate() {
        headline(out, summary)?;
        summary.interleavings.iter().try_for_each(|counts| rarity(out, counts))?;
        let earlier = || report.checks[..position].iter().map(|earlier| &earlier.summary);
        if let Some(first) = earlier().find(|earlier| summary.states > 0 && search(earlier) == search(summary)) {
            writeln!(out, "    in the same search as {}", safe(&first.name))?;
            continue;
        }
        size(out, summary)?;
        summary.coverage.iter().try_for_each(|seen| coverage(out, seen))?;
        if earlier().all(|earlier| earlier.reductions != summary.reductions) {
            reductions(out, &summary.reductions)?;
        }
        spreads(out, &summary.spreads, main)?;
    }
    match &report.answer.reason {
        Some(reason) if report.checks.is_empty() => writeln!(out, "  {}", explanation(reason)),
        _ => Ok(()),
    }
}

/// The last words about a single run.
pub fn after_run(out: &mut dyn Write, check: &Check, view: &View) -> io::Result<()> {
    let Some(run) = &check.example else { return Ok(()) };
    let state = match check.summary.reason.as_deref() {
        Some("one_run") | None => safe(&run.error.message),
        Some(reason) => explanation(reason),
    };
    view.say(out, "", &format!("No error so far: {state}. One run proves nothing; `racewalk check` tries them all."))
}

fn rarity(out: &mut dyn Write, v1::Interleavings { total, failing }: &v1::Interleavings) -> io::Result<()> {
    let runs =
        if total == "1" { "1 interleaving".to_owned() } else { format!("{} interleavings", words::digits(total)) };
    if failing == "0" {
        writeln!(out, "    {runs}")
    } else {
        writeln!(out, "    fails in {} of {runs}", words::digits(failing))
    }
}

/// What is the same for the checks that have shared a search.
fn search(check: &v1::Check) -> impl PartialEq {
    (check.states, check.transitions, check.elapsed)
}

fn headline(out: &mut dyn Write, summary: &v1::Check) -> io::Result<()> {
    let about =
        if summary.description.is_empty() { String::new() } else { format!(" ({})", safe(&summary.description)) };
    let finding = colour(summary.verdict()).apply_to(safe(&summary.finding));
    writeln!(out, "  {}{about}: {finding}", style(safe(&summary.name)).bold())?;
    summary.reason.iter().try_for_each(|reason| writeln!(out, "    {}", explanation(reason)))
}

fn size(out: &mut dyn Write, summary: &v1::Check) -> io::Result<()> {
    if summary.states > 0 {
        let states = words::count(summary.states, "state");
        let transitions = words::count(summary.transitions, "transition");
        let figures = words::figures(summary.depth, summary.memory_bytes, words::duration(summary.elapsed));
        writeln!(out, "    {states}, {transitions}, {figures}")?;
    }
    Ok(())
}

fn coverage(out: &mut dyn Write, &v1::Coverage { walks, estimated_states, at_most }: &v1::Coverage) -> io::Result<()> {
    let (walks, states) = (words::count(walks, "walk"), words::count(estimated_states, "state"));
    // Rounding up keeps it an upper estimate.
    let percent = (1000.0 * at_most).ceil() / 10.0;
    writeln!(out, "    coverage: at most about {percent}%, since the overlap of {walks} suggests {states} or more")
}

/// Names the reductions that were used. The two that can save orders of magnitude also say why they were not.
fn reductions(out: &mut dyn Write, reductions: &[v1::Reduction]) -> io::Result<()> {
    let name = |reduction: &v1::Reduction| safe(&reduction.name).replace("write_only", "write-only").replace('_', " ");
    let used: Vec<String> = reductions.iter().filter(|reduction| reduction.off_because.is_none()).map(name).collect();
    if !used.is_empty() {
        writeln!(out, "    reduced by {}", used.join(", "))?;
    }
    let mut unused =
        reductions.iter().filter(|reduction| matches!(reduction.name.as_str(), "partial_order" | "symmetry"));
    if let (Some(first), true) =
        (reductions.first(), reductions.windows(2).all(|pair| pair[0].off_because == pair[1].off_because))
    {
        return first.off_because.iter().try_for_each(|why| writeln!(out, "    not reduced: {}", safe(why)));
    }
    unused.try_for_each(|reduction| {
        reduction.off_because.iter().try_for_each(|why| writeln!(out, "    not by {}: {}", name(reduction), safe(why)))
    })
}

fn spreads(out: &mut dyn Write, spreads: &[v1::Spread], main: &str) -> io::Result<()> {
    if let Some(first) = spreads.first() {
        writeln!(out, "    these take the most values, in a sample of {}:", words::count(first.sampled, "state"))?;
    }
    for v1::Spread { kind, name, values, place, .. } in spreads {
        let line = place.as_ref().map(|place| words::line(&place.file, place.line, main)).unwrap_or_default();
        writeln!(out, "      {} {}, line {line}: {}", safe(kind), safe(name), words::count(*values, "value"))?;
    }
    Ok(())
}

pub fn explanation(reason: &str) -> String {
    safe(match reason {
        "depth" => "runs longer than --depth were not tried",
        "states" => "the search stopped at the limit on states (--max-states)",
        "memory" => "the search stopped at the limit on memory (--memory)",
        "time" => "the search stopped at the limit on time (--timeout)",
        "cancelled" => "the search was cancelled",
        "lossy" => "a hunt leaves states out, so it can find errors but not rule them out",
        "vacuous" => "its first condition is never true, so it would hold whatever the second is",
        "run_time_error" => "a run-time error keeps some runs from being judged",
        other => other,
    })
}

fn colour(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Verified => Style::new().green(),
        Verdict::Incomplete => Style::new().yellow(),
        _ => Style::new().red(),
    }
}

/// Lists what no run executes. Assertions have a list of their own, so that other statements cannot crowd them out.
pub fn unreached(out: &mut dyn Write, unreached: &[v1::Unreached], main: &str, full: bool) -> io::Result<()> {
    let (assertions, others): (Vec<_>, Vec<_>) = unreached.iter().partition(|statement| statement.assertion);
    let lists = [
        ("No run executes these assertions, so they prove nothing:", assertions),
        ("No run reaches these statements:", others),
    ];
    for (heading, list) in lists.iter().filter(|(_, list)| !list.is_empty()) {
        writeln!(out, "{}", style(heading).yellow())?;
        let (shown, rest) = words::leading(list, UNREACHED_SHOWN, full);
        for v1::Unreached { process, statement, place, .. } in shown {
            let line = place.as_ref().map(|place| words::line(&place.file, place.line, main)).unwrap_or_default();
            writeln!(out, "  line {line}, in {}: {}", safe(process), safe(statement))?;
        }
        words::left_out(out, rest)?;
        writeln!(out)?;
    }
    Ok(())
}
