//! A run in the lines that SPIN prints for one.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::io::{self, Write};

use racewalk_proto::v1;

use super::flags::{Flags, Mode};
use super::summary::failed_condition;
use crate::report::Counterexample;
use crate::show::words::{harmless, safe, safe_char};

pub struct Printer<'a> {
    flags: &'a Flags,
    /// How many steps it has been given.
    pub taken: u64,
    removed: usize,
    has_column_heads: bool,
}

fn name(process: &str) -> Cow<'_, str> {
    if process == "init" { ":init:".into() } else { harmless(process) }
}

fn who(pid: u32, process: &str) -> impl Display {
    fmt::from_fn(move |out| write!(out, "proc {pid:2} ({}:1)", name(process)))
}

/// The process, the place and the text of a statement, with a gap before the text.
pub fn statement(action: &v1::Action, gap: &str) -> impl Display {
    let v1::Action { pid, process, file, line, number, .. } = action;
    let text = harmless(if action.exits { "-end-" } else { &action.normal_form });
    fmt::from_fn(move |out| {
        write!(out, "{} {}:{line} (state {number}){gap}[{text}]", who(*pid, process), harmless(file))
    })
}

/// SPIN shows truth values as numbers.
fn scalar(value: &str) -> Cow<'_, str> {
    match value {
        "false" => "0".into(),
        "true" => "1".into(),
        other => harmless(other),
    }
}

fn fields<'a>(values: impl Iterator<Item = &'a str> + Clone) -> impl Display {
    fmt::from_fn(move |out| {
        let mut values = values.clone().map(scalar);
        out.write_str(&values.next().unwrap_or_default())?;
        values.try_for_each(|value| write!(out, ",{value}"))
    })
}

/// A variable's line, or a channel's. `owner` is the type's name and the pid for a local.
fn value_line(name: &str, owner: Option<(&str, u32)>, channel: Option<u32>, value: &str) -> impl Display {
    let name = fmt::from_fn(move |out| {
        owner.iter().try_for_each(|(process, pid)| write!(out, "{}({pid}):", self::name(process)))?;
        out.write_str(&harmless(name))
    });
    fmt::from_fn(move |out| {
        let Some(number) = channel else { return write!(out, "\t\t{name} = {}", scalar(value)) };
        write!(out, "\t\tqueue {number} ({name}): ")?;
        // The contents come as `[1, 2]` or `[(ping, 1), (pong, 2)]`.
        let inside = value.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(value);
        let messages = inside.split(if inside.starts_with('(') { ')' } else { ',' });
        let mut messages =
            messages.map(|text| text.trim_start_matches([',', ' ', '('])).filter(|text| !text.is_empty());
        messages.try_for_each(|message| write!(out, "[{}]", fields(message.split(',').map(str::trim_start))))
    })
}

impl<'a> Printer<'a> {
    pub fn new(flags: &'a Flags) -> Self {
        Self { flags, taken: 0, removed: 0, has_column_heads: false }
    }

    /// `run` has no steps.
    pub fn beginning(&self, out: &mut dyn Write, run: &Counterexample) -> io::Result<()> {
        for v1::Standing { pid, process, .. } in &run.processes {
            if self.flags.has('c') {
                writeln!(out, "proc {pid} = {}", name(process))?;
            } else if self.flags.has('p') {
                writeln!(out, "  0:\tproc  - (:root:) creates proc {pid:2} ({})", name(process))?;
            }
        }
        if run.is_example() { Ok(()) } else { self.error(out, run) }
    }

    pub fn steps(&mut self, out: &mut dyn Write, run: &Counterexample) -> io::Result<()> {
        let is_cycle_start = |taken: u64| run.error.cycle.as_ref().is_some_and(|cycle| cycle.start == taken);
        for step in run.trace.steps() {
            if is_cycle_start(self.taken) {
                writeln!(out, "  <<<<<START OF CYCLE>>>>>")?;
            }
            self.taken += 1;
            for (position, action) in step.actions.iter().enumerate() {
                self.removed += usize::from(action.exits);
                if step.choice.is_some_and(|choice| choice.fails) && position + 1 == step.actions.len() {
                    self.error(out, run)?;
                }
                if self.taken > self.flags.skipped_steps {
                    self.action(out, action, run)?;
                }
            }
        }
        if is_cycle_start(self.taken) {
            writeln!(out, "  <<<<<START OF CYCLE>>>>>")?;
        }
        // A broken claim, or a model that cannot start, has no step to blame.
        let is_unblamed = run.error.kind == "claim" || run.trace.is_empty() && self.flags.mode == Mode::Replay;
        if is_unblamed && !run.is_example() && run.error.cycle.is_none() { self.error(out, run) } else { Ok(()) }
    }

    fn error(&self, out: &mut dyn Write, run: &Counterexample) -> io::Result<()> {
        let place =
            run.error.place.as_ref().map(|place| format!("{}:{}, ", safe(&place.file), place.line)).unwrap_or_default();
        match failed_condition(run) {
            Some(condition) => writeln!(
                out,
                "spin: {place}Error: assertion violated\nspin: text of failed assertion: assert({condition})"
            ),
            None if run.error.kind == "claim" => {
                writeln!(out, "spin: Error: assertion violated - {}", safe(&run.error.message))
            }
            None if run.error.kind == "invalid_end_state" => Ok(()),
            None => writeln!(out, "spin: {place}Error: {}", safe(&run.error.message)),
        }
    }

    fn action(&mut self, out: &mut dyn Write, action: &v1::Action, run: &Counterexample) -> io::Result<()> {
        let (flags, step, who) = (self.flags, self.taken, who(action.pid, &action.process));
        if let Some(child) = &action.starts {
            if flags.has('c') {
                writeln!(out, "proc {} = {}", child.pid, name(&child.process))?;
            } else if flags.has('p') {
                writeln!(out, "Starting {} with pid {}", name(&child.process), child.pid)?;
            }
        }
        if !action.output.is_empty() && !flags.has('b') {
            let indent = if flags.has('T') || flags.has('X') { 0 } else { 4 * action.pid.min(255) as usize + 6 };
            let text: String =
                action.output.chars().map(|c| if matches!(c, '\n' | '\t') { c } else { safe_char(c) }).collect();
            write!(out, "{:indent$}{text}", "")?;
        }
        if let Some(transfer) = &action.transfer {
            self.transfer(out, action, transfer, run)?;
        }
        match &flags.mode {
            _ if !flags.has('p') => {}
            Mode::Replay if action.exits => writeln!(out, "{step:3}: proc {} terminates", action.pid)?,
            _ if action.exits => writeln!(out, "{step:3}:\t{who} terminates")?,
            _ => writeln!(out, "{step:3}:\t{}", statement(action, "\t"))?,
        }
        for change in action.changes.iter().filter(|change| flags.has(if change.pid.is_some() { 'l' } else { 'g' })) {
            let owner = change.pid.map(|pid| (if pid == action.pid { action.process.as_str() } else { "proc" }, pid));
            writeln!(out, "{}", value_line(&change.name, owner, change.channel_number, &change.after))?;
        }
        if flags.has('X') && flags.has('p') { writeln!(out) } else { Ok(()) }
    }

    fn transfer(
        &mut self,
        out: &mut dyn Write,
        action: &v1::Action,
        transfer: &v1::Transfer,
        run: &Counterexample,
    ) -> io::Result<()> {
        let fields = fields(transfer.fields.iter().map(String::as_str));
        let (number, channel) = (transfer.channel_number, harmless(&transfer.channel));
        if self.flags.has('c') {
            if !std::mem::replace(&mut self.has_column_heads, true) {
                let movers = run.trace.steps().flat_map(|step| step.actions).map(|action| action.pid);
                let columns: String = (0..=movers.max().unwrap_or(0).min(255)).map(|pid| format!("{pid:4}")).collect();
                writeln!(out, "q\\p{columns}")?;
            }
            let (dots, mark) = ("   .".repeat(action.pid.min(255) as usize), if transfer.sends { '!' } else { '?' });
            return writeln!(out, "{number:3}{dots}   {channel}{mark}{fields}");
        }
        let (verb, arrow) = match (transfer.sends, transfer.rendezvous) {
            (true, true) if self.flags.has('s') => ("Sent", "->"),
            (true, false) if self.flags.has('s') => ("Send", "->"),
            (false, _) if self.flags.has('r') => ("Recv", "<-"),
            _ => return Ok(()),
        };
        let (step, who) = (self.taken, who(action.pid, &action.process));
        writeln!(
            out,
            "{step:3}:\t{who} {}:{} {verb} {fields}\t{arrow} queue {number} ({channel})",
            safe(&action.file),
            action.line
        )
    }

    /// The last state.
    pub fn ending(&self, out: &mut dyn Write, run: &Counterexample) -> io::Result<()> {
        let values = |owner: Option<(&str, u32)>| {
            let own = run.values.iter().filter(|binding| binding.pid == owner.map(|(_, pid)| pid));
            own.map(|binding| format!("{}\n", value_line(&binding.name, owner, binding.channel_number, &binding.value)))
                .collect::<String>()
        };
        if self.flags.has('c') {
            writeln!(out, "-------------\nfinal state:\n-------------")?;
        }
        if !self.flags.has('B') && (!run.processes.is_empty() || self.flags.mode == Mode::Replay) {
            write!(out, "#processes: {}\n{}", run.processes.len(), values(None))?;
            for v1::Standing { pid, process, file, line, number, valid_end, .. } in run.processes.iter().rev() {
                let end = if *valid_end { " <valid end state>" } else { "" };
                writeln!(out, "{:3}:\t{} {}:{line} (state {number}){end}", self.taken, who(*pid, process), safe(file))?;
                if self.flags.has('l') {
                    write!(out, "{}", values(Some((process, *pid))))?;
                }
            }
        }
        let created = run.processes.len() + self.removed;
        writeln!(out, "{created} process{} created", if created == 1 { "" } else { "es" })
    }
}
