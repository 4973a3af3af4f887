//! A counterexample: the error, a table of the steps that lead to it, and where they end.

use std::collections::BTreeMap;
use std::io::{self, Write};

use console::{Alignment, measure_text_width, pad_str, style};
use racewalk_proto::v1;

use super::words::{self, safe};
use super::{cycle, snippet};
use crate::report::Counterexample;

/// How many rows of a long trace are shown from its start and from its end, where the error is.
const HEAD_ROWS: usize = 50;
const TAIL_ROWS: usize = 150;

const CHANGES_SHOWN: usize = 8;
const VALUES_SHOWN: usize = 60;

/// A longer cell pushes the rest of its own row aside, instead of widening the whole table.
const WIDEST_COLUMN: usize = 44;

/// Where a line of final values is broken.
const LINE_WIDTH: usize = 100;

/// Step, process, line, statement and effect.
type Cells = [String; 5];

enum Row<'a> {
    /// Only the first action of a step has a number.
    Action(Option<usize>, &'a v1::Action),
    /// Statements that the server left out of a very long step.
    Omitted(u64),
    CycleStart,
}

pub fn counterexample(out: &mut dyn Write, found: &Counterexample, main: &str, full: bool) -> io::Result<()> {
    writeln!(out, "{}\n", snippet::error(&found.error, console::colors_enabled()))?;
    if let Some(cycle) = &found.error.cycle {
        writeln!(out, "{}", cycle::heading(cycle, found.trace.len() as u64))?;
        table(out, &found.trace, Some(cycle.start as usize), main, full)?;
        cycle::remarks(out, cycle, found, main)?;
    } else if found.trace.is_empty() {
        writeln!(out, "This happens in the initial state, before any step.\n")?;
    } else {
        let steps = words::count(found.trace.len() as u64, "step");
        if found.error.shortest {
            writeln!(out, "The shortest run that gets there has {steps}:")?;
        } else {
            writeln!(
                out,
                "This run gets there in {steps}. There are too many states to tell whether a shorter one does:"
            )?;
        }
        table(out, &found.trace, None, main, full)?;
    }
    if found.error.kind == "invalid_end_state" {
        stuck(out, &found.processes, main)?;
    }
    final_values(out, found, full)
}

fn table(out: &mut dyn Write, trace: &[v1::Step], cycle: Option<usize>, main: &str, full: bool) -> io::Result<()> {
    if trace.is_empty() {
        return writeln!(out);
    }
    let marked =
        |(before, step)| (cycle == Some(before)).then_some(Row::CycleStart).into_iter().chain(rows(step, before + 1));
    let rows: Vec<_> = trace.iter().enumerate().flat_map(marked).collect();
    let folded = if full { 0 } else { rows.len().saturating_sub(HEAD_ROWS + TAIL_ROWS) };
    let (head, rest) = rows.split_at(rows.len().min(HEAD_ROWS));
    let shown = || head.iter().chain(&rest[folded..]).map(|row| cells(row, main, full));

    let titles = ["step", "process", "line", "statement", "effect"].map(str::to_owned);
    let mut widths = titles.each_ref().map(String::len);
    for cells in shown() {
        for (width, cell) in widths.iter_mut().zip(&cells) {
            *width = measure_text_width(cell).clamp(*width, WIDEST_COLUMN);
        }
    }
    writeln!(out, "{}", style(aligned(&titles, widths)).dim())?;
    for (index, cells) in shown().enumerate() {
        if index == HEAD_ROWS {
            words::left_out(out, folded)?;
        }
        writeln!(out, "{}", aligned(&cells, widths))?;
    }
    writeln!(out)
}

fn rows(step: &v1::Step, number: usize) -> impl Iterator<Item = Row<'_>> {
    step.actions.iter().enumerate().flat_map(move |(index, action)| {
        let gap = (step.omitted > 0 && index + 1 == step.actions.len()).then_some(Row::Omitted(step.omitted));
        gap.into_iter().chain([Row::Action((index == 0).then_some(number), action)])
    })
}

fn cells(row: &Row<'_>, main: &str, full: bool) -> Cells {
    match *row {
        Row::Action(number, action) => [
            number.map(|number| number.to_string()).unwrap_or_default(),
            process(&action.process, action.pid),
            words::line(&action.file, action.line, main),
            safe(&action.statement),
            effect(action, full),
        ],
        Row::CycleStart => {
            let mark = style("--- the cycle starts ---").yellow().to_string();
            [String::new(), String::new(), String::new(), mark, String::new()]
        }
        Row::Omitted(count) => {
            let gap = format!("... {} ...", words::count(count, "more statement"));
            [String::new(), String::new(), String::new(), gap, String::new()]
        }
    }
}

fn aligned([step, process, line, statement, effect]: &Cells, widths: [usize; 5]) -> String {
    let row = format!(
        "  {}  {}  {}  {}  {effect}",
        pad_str(step, widths[0], Alignment::Right, None),
        pad_str(process, widths[1], Alignment::Left, None),
        pad_str(line, widths[2], Alignment::Right, None),
        pad_str(statement, widths[3], Alignment::Left, None),
    );
    row.trim_end().to_owned()
}

fn effect(action: &v1::Action, full: bool) -> String {
    let (changes, rest) = words::leading(&action.changes, CHANGES_SHOWN, full);
    let mut effects = Vec::new();
    for v1::Change { name, pid, before, after } in changes {
        let owner = pid.filter(|&pid| pid != action.pid).map(|pid| format!(" of process {pid}")).unwrap_or_default();
        let now = style(safe(&format!("{name}{owner} = {after}"))).cyan();
        effects.push(if before.is_empty() { now.to_string() } else { format!("{now} (was {})", safe(before)) });
    }
    let unlisted = action.omitted_changes.saturating_add(rest as u64);
    if unlisted > 0 {
        effects.push(words::count(unlisted, "more change"));
    }
    if !action.output.is_empty() {
        let output = action.output.strip_suffix('\n').unwrap_or(&action.output).replace('\n', "\\n");
        effects.push(format!("prints \"{}\"", style(safe(&output)).green()));
    }
    effects.join(", ")
}

fn stuck(out: &mut dyn Write, processes: &[v1::Standing], main: &str) -> io::Result<()> {
    writeln!(out, "Now no process can move:")?;
    for standing in processes {
        let who = process(&standing.process, standing.pid);
        let line = words::line(&standing.file, standing.line, main);
        if standing.valid_end {
            writeln!(out, "  {who} is at line {line}, where it may end")?;
        } else {
            writeln!(out, "  {who} is {} at line {line}: {}", style("stuck").red(), safe(&standing.statement))?;
        }
    }
    writeln!(out)
}

fn final_values(out: &mut dyn Write, found: &Counterexample, full: bool) -> io::Result<()> {
    if found.values.is_empty() {
        return Ok(());
    }
    let (values, rest) = words::leading(&found.values, VALUES_SHOWN, full);
    let mut by_owner = BTreeMap::<_, Vec<_>>::new();
    for v1::Binding { name, pid, value } in values {
        by_owner.entry(*pid).or_default().push(safe(&format!("{name} = {value}")));
    }
    writeln!(out, "Values at the end:")?;
    for (pid, values) in by_owner {
        let owner = pid.map_or("global".to_owned(), |pid| {
            let standing = found.processes.iter().find(|standing| standing.pid == pid);
            process(standing.map_or("process", |standing| &standing.process), pid)
        });
        let mut line = format!("  {owner}:");
        for (index, value) in values.iter().enumerate() {
            if index > 0 && line.len() + value.len() > LINE_WIDTH {
                writeln!(out, "{}", std::mem::replace(&mut line, "   ".to_owned()))?;
            }
            line += &format!(" {value}{}", if index + 1 < values.len() { "," } else { "" });
        }
        writeln!(out, "{line}")?;
    }
    words::left_out(out, rest)?;
    writeln!(out)
}

pub fn process(name: &str, pid: u32) -> String {
    format!("{} {pid}", safe(name))
}
