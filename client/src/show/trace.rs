//! A run: what it shows, the table of its steps, why it goes wrong, and where it ends.

use std::collections::BTreeMap;
use std::io::{self, Write};

use console::style;
use racewalk_proto::v1;

use super::words::{self, process, safe};
use super::{Ending, GLUE, View, cycle, lanes, snippet};
use crate::report::Counterexample;

const VALUES_SHOWN: usize = 60;
const MOVES_SHOWN: usize = 40;
const STATEMENTS_OF_A_MOVE: usize = 6;

pub fn counterexample(out: &mut dyn Write, found: &Counterexample, view: &View, ending: Ending) -> io::Result<()> {
    if ending == Ending::Verdict || !found.is_example() {
        writeln!(out, "{}\n", snippet::error(found, view.width, console::colors_enabled()))?;
    }
    let steps = words::count(found.trace.len() as u64, "step");
    let heading = match &found.error.cycle {
        Some(cycle) => cycle::heading(cycle, found.trace.len() as u64),
        None if found.trace.is_empty() && ending == Ending::Run && found.is_example() => {
            "The run has no steps.\n".to_owned()
        }
        None if found.trace.is_empty() => "This happens in the initial state, before any step.\n".to_owned(),
        None if ending == Ending::Run => format!("This run has {steps}:"),
        None if found.error.shortest => format!("The shortest run that gets there has {steps}:"),
        None => {
            format!("This run gets there in {steps}. There are too many states to tell whether a shorter one does:")
        }
    };
    view.say(out, "", &heading)?;
    lanes::table(out, found, view)?;
    if lanes::is_marked(found) {
        view.say(out, "", "The steps marked * are those that lead to this.\n")?;
    }
    if let Some(cycle) = found.error.cycle.as_ref().filter(|_| ending == Ending::Verdict) {
        cycle::remarks(out, cycle, found, view)?;
    }
    if found.error.kind == "invalid_end_state" {
        stuck(out, &found.processes, view)?;
    }
    insights(out, &found.error.insights, view)?;
    values(out, found, "Values at the end:", view)
}

/// The latest of `taken` steps, which is all that `run` has, and the steps that can follow it.
pub fn crossroads(
    out: &mut dyn Write,
    run: &Counterexample,
    moves: &[v1::Step],
    taken: usize,
    view: &View,
) -> io::Result<()> {
    let describe = |step: &v1::Step| {
        let (shown, rest) = words::leading(&step.actions, STATEMENTS_OF_A_MOVE, view.full);
        let mut mover = None;
        let action = |action: &v1::Action| {
            let who = (mover.replace(action.pid) != Some(action.pid)).then(|| {
                format!(
                    "{}, line {}: ",
                    process(&action.process, action.pid),
                    words::line(&action.file, action.line, &view.main)
                )
            });
            let effect = Some(lanes::effect(action, view.full)).filter(|effect| !effect.is_empty());
            let effect = effect.map(|effect| format!(" {}", style(format!("[{effect}]")).cyan()));
            format!("{}{}{}", who.unwrap_or_default(), safe(words::statement(action)), effect.unwrap_or_default())
        };
        shown.iter().map(action).chain((rest > 0).then(|| "...".to_owned())).collect::<Vec<_>>().join("; ")
    };
    writeln!(out)?;
    match run.trace.last() {
        Some(step) => view.say(out, "", &format!("Step {taken}: {}", describe(&step)))?,
        None => writeln!(out, "This is the initial state.")?,
    }
    values(out, run, "Values:", view)?;
    if moves.is_empty() {
        let ink = if run.is_example() { style("").green() } else { style("error: ").red().bold() };
        view.say(out, "", &format!("{ink}{}", safe(&run.error.message)))?;
    }
    let (shown, rest) = words::leading(moves, MOVES_SHOWN, view.full);
    shown
        .iter()
        .zip(1..)
        .try_for_each(|(step, number): (_, u32)| view.say(out, "  ", &format!("{number}) {}", describe(step))))?;
    words::left_out(out, rest)
}

fn insights(out: &mut dyn Write, insights: &[v1::Insight], view: &View) -> io::Result<()> {
    for insight in insights {
        let title = match insight.pattern.as_str() {
            "lost_update" => "A lost update: ",
            "check_then_act" => "A check, then an act: ",
            "wait_cycle" => "A circle of waits: ",
            _ => "",
        };
        view.say(out, "", &format!("{}{}.", style(title).bold(), safe(&insight.text)))?;
    }
    if insights.is_empty() { Ok(()) } else { writeln!(out) }
}

fn stuck(out: &mut dyn Write, processes: &[v1::Standing], view: &View) -> io::Result<()> {
    writeln!(out, "Now no process can move:")?;
    for standing in processes {
        let (who, line) =
            (process(&standing.process, standing.pid), words::line(&standing.file, standing.line, &view.main));
        let text = if standing.has_finished {
            format!("{who} has finished")
        } else if standing.valid_end {
            format!("{who} is at line {line}, where it may end")
        } else {
            format!("{who} is {} at line {line}: {}", style("stuck").red(), safe(&standing.statement))
        };
        view.say(out, "  ", &text)?;
    }
    writeln!(out)
}

fn values(out: &mut dyn Write, found: &Counterexample, title: &str, view: &View) -> io::Result<()> {
    if found.values.is_empty() {
        return Ok(());
    }
    let (values, rest) = words::leading(&found.values, VALUES_SHOWN, view.full);
    let mut by_owner = BTreeMap::<_, Vec<_>>::new();
    for v1::Binding { name, pid, value, .. } in values {
        by_owner.entry(*pid).or_default().push(safe(&format!("{name}{GLUE}={GLUE}{value}")));
    }
    writeln!(out, "{title}")?;
    for (pid, values) in by_owner {
        let owner = pid.map_or("global".to_owned(), |pid| {
            let standing = found.processes.iter().find(|standing| standing.pid == pid);
            process(standing.map_or("process", |standing| &standing.process), pid)
        });
        view.say(out, "  ", &format!("{owner}: {}", values.join(", ")))?;
    }
    words::left_out(out, rest)?;
    writeln!(out)
}
