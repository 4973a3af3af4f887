//! Simulations, and replays of a trail.

use std::path::PathBuf;

use racewalk_proto::v1;

use super::steps::{Printer, statement};
use super::{Spin, Stop};
use crate::report::{Counterexample, Report};
use crate::saved::SavedTrace;
use crate::{runs, show};

/// A simulation may never end, so it is asked for in parts, which start small and double up to the most.
const FIRST_PART: u64 = 1 << 10;
const LARGEST_PART: u64 = 1 << 17;

fn only_run(report: &Report) -> Result<&Counterexample, Stop> {
    let stopped = report.answer.reason.as_deref().filter(|&reason| reason != "one_run");
    report
        .runs()
        .next()
        .filter(|_| stopped.is_none())
        .ok_or_else(|| Stop::Refused(format!("the run was stopped ({})", stopped.unwrap_or("no trace"))))
}

impl Spin<'_> {
    pub(super) async fn replay(&mut self) -> Result<(), Stop> {
        let saved = SavedTrace::read(&self.trail()?)?;
        let report = runs::follow(&saved, &self.flags.model, &self.server, self.in_process).await?;
        self.accept(&report, "spin")?;
        let (run, mut printer) = (only_run(&report)?, Printer::new(&self.flags));
        printer.steps(self.out, run)?;
        writeln!(self.out, "spin: trail ends after {} steps", run.trace.len())?;
        Ok(printer.ending(self.out, run)?)
    }

    /// `pan` leaves its trail where it is run, and `spinrun` beside the model. If there are two, the later one counts.
    fn trail(&self) -> Result<PathBuf, Stop> {
        let name = self.trail_name(self.flags.trail_number);
        let dated = [self.flags.model.file.with_file_name(&name), name]
            .into_iter()
            .filter_map(|path| Some((path.metadata().ok()?.modified().ok()?, path)));
        let found = self.flags.trail_file.clone().or_else(|| Some(dated.max()?.1));
        found.ok_or_else(|| Stop::Refused("cannot find trail file".to_owned()))
    }

    pub(super) async fn simulate(&mut self) -> Result<(), Stop> {
        let (asker, seed) = (self.asker().await?, self.flags.seed.unwrap_or_else(|| fastrand::u64(1..1 << 31)));
        let (most, mut itinerary) =
            (self.flags.most_steps.unwrap_or(u64::MAX), v1::Itinerary { seed, ..Default::default() });
        let mut report = asker.run(itinerary.clone(), &[]).await?;
        self.accept(&report, "spin")?;
        let mut printer = Printer::new(&self.flags);
        printer.beginning(self.out, only_run(&report)?)?;
        while only_run(&report)?.error.kind == "paused" && printer.taken < most {
            itinerary.skip = printer.taken;
            if self.flags.has('i') {
                let Some(choice) = select(self.out, &report.checks[0].moves, self.flags.has('X'))? else { break };
                itinerary.choices.push(choice);
            } else {
                itinerary.random_steps = most.min(printer.taken + printer.taken.clamp(FIRST_PART, LARGEST_PART));
            }
            report = asker.run(itinerary.clone(), &[]).await?;
            printer.steps(self.out, only_run(&report)?)?;
            self.out.flush()?;
        }
        let run = only_run(&report)?;
        match run.error.kind.as_str() {
            "paused" if printer.taken >= most => {
                writeln!(self.out, "-------------\ndepth-limit (-u{most} steps) reached")?
            }
            "invalid_end_state" | "ended" if !run.processes.is_empty() => writeln!(self.out, "      timeout")?,
            _ => {}
        }
        printer.ending(self.out, run)?;
        if self.flags.has('h') {
            writeln!(self.out, "seed used: {seed}")?;
        }
        if run.is_example() || run.error.kind == "invalid_end_state" { Ok(()) } else { Err(Stop::Exit(1)) }
    }
}

/// Asks which step to take, unless there is only one. `None` means to quit.
fn select(out: &mut dyn std::io::Write, moves: &[v1::Step], for_program: bool) -> Result<Option<v1::Choice>, Stop> {
    if let [only] = moves {
        return Ok(only.choice);
    }
    writeln!(out, "Select a statement")?;
    for (step, number) in moves.iter().zip(1..) {
        // Steps that begin alike differ in how they go on.
        let mut texts = step.actions.iter().map(|action| statement(action, " ").to_string());
        let rest: String = texts.clone().skip(1).take(3).map(|text| format!(", then {text}")).collect();
        writeln!(out, "\tchoice {number}: {}{rest}", texts.next().unwrap_or_default())?;
    }
    out.flush()?;
    let question = if for_program {
        format!("Make Selection {}\n\n", moves.len())
    } else {
        format!("Select [1-{}]: ", moves.len())
    };
    while let Some(answer) = show::prompt(&question).filter(|answer| answer != "q") {
        if let Some(step) = answer.parse().ok().and_then(|number: usize| moves.get(number.checked_sub(1)?)) {
            return Ok(step.choice);
        }
    }
    Ok(None)
}
