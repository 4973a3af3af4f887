//! The table of a trace, with a lane for each process.
//!
//! A row has one statement, so it may run over the lanes to its right. That lets lanes be narrow when there are many.

use std::collections::BTreeSet;
use std::io::{self, Write};

use console::{Alignment, Style, measure_text_width as width_of, pad_str, style};
use racewalk_proto::v1;

use super::words::{self, safe};
use super::{View, fold};
use crate::report::Counterexample;

const CHANGES_SHOWN: usize = 8;
/// How many statements of a long step are shown from its start, and from its end.
const STATEMENTS_SHOWN: usize = 10;
/// No lane is wider, and the last one leaves at least this much room if it can.
const WIDEST_LANE: usize = 40;
const ROOM_FOR_TEXT: usize = 32;
const WIDEST_LINE_COLUMN: usize = 20;

enum Row<'a> {
    /// Only the first action of a step has its number.
    Action {
        number: Option<usize>,
        step: &'a v1::Step,
        action: &'a v1::Action,
    },
    Note(String),
}

struct Table<'a> {
    view: &'a View,
    lanes: Vec<(u32, &'a str)>,
    lane_width: usize,
    /// Whether the lanes are wide enough for a heading each. If not, each row names its process.
    is_headed: bool,
    /// Whether the steps that matter are marked.
    is_marked: bool,
    /// Of the step's number and of the line.
    widths: [usize; 2],
}

/// Whether marks would tell some steps from others.
pub fn is_marked(run: &Counterexample) -> bool {
    let mut told = (1..run.trace.len()).filter(|&position| run.trace.is_told(position));
    told.any(|position| run.trace.matters(position) != run.trace.matters(0))
}

pub fn table(out: &mut dyn Write, run: &Counterexample, view: &View) -> io::Result<()> {
    let shown = fold::shown_steps(run, view.full).into_iter().map(|position| (position, run.trace.step(position)));
    let shown: Vec<(usize, v1::Step)> = shown.collect();
    let rows = rows(run, &shown, view.full);
    let actions =
        || rows.iter().filter_map(|row| if let Row::Action { action, .. } = row { Some(*action) } else { None });
    let lanes: BTreeSet<(u32, &str)> = actions().map(|action| (action.pid, action.process.as_str())).collect();
    if lanes.is_empty() {
        return Ok(());
    }
    let line_width = actions().map(|action| width_of(&words::line(&action.file, action.line, &view.main))).max();
    let most_line_width = WIDEST_LINE_COLUMN.min(view.width / 5);
    let widths = [run.trace.len().to_string().len().max(4), line_width.unwrap_or(0).clamp(4, most_line_width)];
    let mut table = Table {
        view,
        lanes: lanes.into_iter().collect(),
        lane_width: 0,
        is_headed: false,
        is_marked: is_marked(run),
        widths,
    };

    let heading = table.lanes.iter().map(|&(pid, name)| width_of(&words::process(name, pid))).max().unwrap_or(0) + 2;
    let statement = actions().map(|action| width_of(&safe(words::statement(action)))).max().unwrap_or(0) + 2;
    let (room, count) = (view.width - table.margin(), table.lanes.len());
    let affordable = (room.saturating_sub(ROOM_FOR_TEXT) / (count - 1).max(1)).min(room / count);
    // Beside the lanes there should be room for effects, but not at the price of their headings.
    let roomy = (room.saturating_sub(ROOM_FOR_TEXT) / count).max(heading);
    table.lane_width = statement.clamp(heading, WIDEST_LANE.max(heading)).min(roomy).min(affordable);
    table.is_headed = table.lane_width >= heading;
    table.heading(out)?;
    rows.iter().try_for_each(|row| table.row(out, row))?;
    writeln!(out)
}

fn rows<'a>(run: &Counterexample, shown: &'a [(usize, v1::Step)], full: bool) -> Vec<Row<'a>> {
    let (mut rows, mut next) = (Vec::new(), 0);
    for &(position, ref step) in shown {
        if position > next {
            let (steps, command) =
                (words::count((position - next) as u64, "more step"), if full { "check " } else { "" });
            rows.push(Row::Note(format!("... {steps} ({command}--full shows them) ...")));
        }
        next = position + 1;
        if run.error.cycle.as_ref().is_some_and(|cycle| cycle.start == position as u64) {
            rows.push(Row::Note("--- the cycle starts ---".to_owned()));
        }
        let count = step.actions.len();
        let folded = if full { 0 } else { count.saturating_sub(2 * STATEMENTS_SHOWN) };
        // What the server has left out lies before the last statement, so nothing between the two gaps is shown.
        let gap = match (folded, step.omitted) {
            (0, _) => count.saturating_sub(1)..count.saturating_sub(1),
            (_, 0) => STATEMENTS_SHOWN..STATEMENTS_SHOWN + folded,
            _ => STATEMENTS_SHOWN..count - 1,
        };
        for (index, action) in step.actions.iter().enumerate().filter(|(index, _)| !gap.contains(index)) {
            let missing = step.omitted.saturating_add(gap.len() as u64);
            if index == gap.end && missing > 0 {
                rows.push(Row::Note(format!("... {} ...", words::count(missing, "more statement"))));
            }
            rows.push(Row::Action { number: (index == 0).then_some(position + 1), step, action });
        }
    }
    rows
}

impl Table<'_> {
    /// The width of all that comes before the lanes.
    fn margin(&self) -> usize {
        self.widths[0] + self.widths[1] + 6
    }

    fn lead(&self, mark: &str, number: &str, line: &str) -> String {
        // The end of a file's name and the line's number are what tells places apart.
        let mut line = line;
        while width_of(line) > self.widths[1] {
            line = &line[line.ceil_char_boundary(1)..];
        }
        let [number, line] = [(number, self.widths[0]), (line, self.widths[1])]
            .map(|(text, width)| pad_str(text, width, Alignment::Right, None));
        format!("{mark:1} {number}  {line}  ")
    }

    fn heading(&self, out: &mut dyn Write) -> io::Result<()> {
        let names = self.lanes.iter().filter(|_| self.is_headed).map(|&(pid, name)| words::process(name, pid));
        let names: String =
            names.map(|name| pad_str(&name, self.lane_width, Alignment::Left, None).into_owned()).collect();
        writeln!(out, "{}", style(format!("{}{names}", self.lead("", "step", "line")).trim_end()).bold())
    }

    /// The lines of the lanes that start in a range of columns, and blanks between them.
    fn guides(&self, columns: std::ops::Range<usize>) -> String {
        let is_guide = |column: &usize| {
            self.lane_width > 1 && column.is_multiple_of(self.lane_width) && column / self.lane_width < self.lanes.len()
        };
        columns.map(|column| if is_guide(&column) { '│' } else { ' ' }).collect()
    }

    fn row(&self, out: &mut dyn Write, row: &Row) -> io::Result<()> {
        let (number, step, action) = match *row {
            Row::Action { number, step, action } => (number, step, action),
            Row::Note(ref note) => {
                return self.view.say(out, &" ".repeat(self.margin()), &style(note).yellow().to_string());
            }
        };
        let lane = self.lanes.binary_search(&(action.pid, action.process.as_str())).unwrap_or(0);
        let (start, room) = (lane * self.lane_width, self.view.width - self.margin());
        let who =
            if self.is_headed { String::new() } else { format!("{}: ", words::process(&action.process, action.pid)) };
        let (statement, effect) = (who + &safe(words::statement(action)), effect(action, self.view.full));
        let fails = step.choice.is_some_and(|choice| choice.fails)
            && step.actions.last().is_some_and(|last| std::ptr::eq(last, action));
        let ink = match () {
            () if fails => Style::new().red().bold(),
            () if self.is_marked && !step.matters => Style::new().dim(),
            () => Style::new(),
        };

        let mark = if self.is_marked && step.matters && number.is_some() { "*" } else { "" };
        let line = words::line(&action.file, action.line, &self.view.main);
        let mut lead = self.lead(mark, &number.map(|number| number.to_string()).unwrap_or_default(), &line);
        let mut write = |text: String| {
            let lead = std::mem::replace(&mut lead, " ".repeat(self.margin()));
            writeln!(out, "{lead}{}{text}", style(self.guides(0..start)).dim())
        };
        let (end, lanes_end) = (start + width_of(&statement), self.lanes.len() * self.lane_width);
        let between = |column: usize| {
            format!("{}{}", " ".repeat(column.saturating_sub(end).min(1)), self.guides(end + 1..column))
        };
        let effect_start = lanes_end.max(end + 2);
        if !effect.is_empty() && effect_start + width_of(&effect) <= room {
            return write(format!(
                "{}{}{}",
                ink.apply_to(statement),
                style(between(effect_start)).dim(),
                style(effect).cyan()
            ));
        }
        if end <= room {
            write(format!("{}{}", ink.apply_to(&statement), style(between(lanes_end).trim_end()).dim()))?;
        } else {
            wrap(&statement, room - start).try_for_each(|part| write(ink.apply_to(part).to_string()))?;
        }
        wrap(&effect, room - start - 2).try_for_each(|part| write(format!("  {}", style(part).cyan())))
    }
}

fn wrap(text: &str, width: usize) -> impl Iterator<Item = std::borrow::Cow<'_, str>> {
    let options = textwrap::Options::new(width).word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(text, options).into_iter().filter(|line| !line.is_empty())
}

/// What a statement has done, as safe text.
pub fn effect(action: &v1::Action, full: bool) -> String {
    let mut effects = Vec::new();
    if let Some(transfer) = action.transfer.as_ref().filter(|transfer| transfer.rendezvous) {
        effects.push(format!("{} {}", if transfer.sends { "sends" } else { "receives" }, transfer.fields.join(", ")));
    }
    effects.extend(action.starts.iter().map(|child| format!("starts {}", words::process(&child.process, child.pid))));
    let (changes, rest) = words::leading(&action.changes, CHANGES_SHOWN, full);
    for v1::Change { name, pid, before, after, channel_number } in changes {
        let owner = pid.filter(|&pid| pid != action.pid).map(|pid| format!(" of process {pid}")).unwrap_or_default();
        effects.push(match channel_number {
            Some(_) => format!("{name}{owner} holds {after}"),
            None if before == after && pid.is_some() => format!("{name}{owner} = {after}"),
            None if before == after => format!("{name} = {after} (as before)"),
            None => format!("{name}{owner} = {after} (was {before})"),
        });
    }
    let unlisted = action.omitted_changes.saturating_add(rest as u64);
    effects.extend((unlisted > 0).then(|| words::count(unlisted, "more change")));
    if !action.output.is_empty() {
        effects.push(format!(
            "prints \"{}\"",
            action.output.strip_suffix('\n').unwrap_or(&action.output).replace('\n', "\\n")
        ));
    }
    safe(&effects.join(", "))
}
