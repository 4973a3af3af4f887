//! Making one run: given steps first, and then random ones.

use std::time::Instant;

use racewalk_explain::{Cause, Story};
use racewalk_model::interp::{Failure, Interpreter, Path, State, Steps, Wanted};
use racewalk_model::ir::{Model, SiteId};
use racewalk_report::{
    Check, Choice, Define, Diagnostic, ErrorKind, Itinerary, Origin, Phase, Reason, Severity, Step, Verdict,
};
use racewalk_search::Monitor;

use crate::replay::{ENDLESS_STATEMENTS, Walk, failed};
use crate::session::Session;
use crate::stages;

const NAME: &str = "run";
/// The most next steps that are listed.
const MOST_MOVES: usize = 1000;

pub fn run(session: &Session, model: &Model, itinerary: &Itinerary) -> Result<Check, Box<Diagnostic>> {
    itinerary.origin.iter().try_for_each(|origin| check_origin(origin, model, &session.job.input.defines))?;
    let (started, interpreter) = (Instant::now(), Interpreter::new(model));
    let mut check = Check { reason: Some(Reason::OneRun), ..Check::new(NAME, "one run") };
    let _working_copies = match stages::reserve_working_copies(&session.budget, model) {
        Ok(charge) => charge,
        Err(reason) => return Ok(Check { reason: Some(reason), ..check }),
    };
    match interpreter.initial() {
        Err(broken) => check.errors.push(failed(&interpreter, Story::new(&interpreter), &broken.1, broken.0)),
        Ok(initial) => session.limited(NAME, Phase::Tracing, |monitor| {
            let mut impatient = Interpreter::new(model);
            impatient.longest_step = ENDLESS_STATEMENTS;
            Simulation { interpreter: &interpreter, impatient, itinerary, monitor }.run(initial, &mut check)
        })?,
    }
    check.errors.iter_mut().chain(&mut check.example).for_each(|run| run.shortest = false);
    if !check.errors.is_empty() {
        (check.verdict, check.reason, check.finding) = (Verdict::Violated, None, "meets an error".to_owned());
    }
    Ok(Check { memory: session.budget.peak(), elapsed: started.elapsed(), ..check })
}

fn check_origin(origin: &Origin, model: &Model, defines: &[Define]) -> Result<(), Box<Diagnostic>> {
    let options = |defines: &[Define]| {
        let mut options: Vec<String> =
            defines.iter().map(|Define { name, value }| format!("-D{name}={value}")).collect();
        options.sort();
        if options.is_empty() { "no -D options".to_owned() } else { options.join(" ") }
    };
    let (then, now) = (options(&origin.defines), options(defines));
    if then != now {
        return Err(refusal(format!("the trace was made with {then}, but is replayed with {now}")));
    }
    if origin.digest != model.digest {
        return Err(refusal("the trace is of another model, or this one has been changed since".to_owned()));
    }
    Ok(())
}

fn refusal(message: String) -> Box<Diagnostic> {
    Box::new(Diagnostic::new(Severity::Error, "wrong_trace", message))
}

struct Simulation<'a> {
    interpreter: &'a Interpreter<'a>,
    /// A loop that counts through an `int` is too long to interpret, so a given step is first looked for with this.
    impatient: Interpreter<'a>,
    itinerary: &'a Itinerary,
    monitor: &'a Monitor<'a>,
}

/// The paths of the steps that can be chosen. One that fails an assertion is there as its failure.
fn moves(steps: &Steps) -> impl Iterator<Item = &Path> {
    steps.taken.iter().filter(|path| !path.has_failed).chain(steps.failures.iter().map(|failure| &failure.path))
}

impl Simulation<'_> {
    fn run(&self, initial: State, check: &mut Check) -> Result<(), Box<Diagnostic>> {
        let Itinerary { choices, random_steps, seed, skip, .. } = self.itinerary;
        let (mut walk, mut rng) =
            (Walk::new(Story::new(self.interpreter), initial, self.monitor), fastrand::Rng::with_seed(*seed));
        let stopped = loop {
            let given = choices.get(check.depth as usize).copied();
            let Some(steps) = self.steps(&walk.state, given) else { break Err(self.monitor.refusal()) };
            if given.is_none() {
                if let Some(deadlock) = steps.failures.first().filter(|failure| !failure.fault.takes_step()) {
                    check.errors.push(failed(self.interpreter, walk.story, &walk.state, deadlock.clone()));
                    return Ok(());
                }
                if moves(&steps).next().is_none() || check.depth - choices.len() as u64 == *random_steps {
                    break Ok(steps);
                }
            }
            let choice = given.unwrap_or_else(|| pick(&steps, &mut rng));
            check.depth += 1;
            let is_chosen = |failure: &Failure| failure.fault.takes_step() && failure.path.choice == choice;
            if let Some(failure) = steps.failures.into_iter().find(is_chosen) {
                check.errors.push(failed(self.interpreter, walk.story, &walk.state, failure));
                return Ok(());
            }
            let path = steps.taken.into_iter().find(|path| path.choice == choice);
            let path = path.ok_or_else(|| refusal(format!("step {} of the trace cannot be taken", check.depth)))?;
            let went_on = if check.depth > *skip {
                walk.take(path, self.monitor)
            } else {
                walk.state = path.into_end().expect("a step has a statement");
                self.monitor.poll()
            };
            if let Err(reason) = went_on {
                break Err(reason);
            }
        };
        let tell = |path: &Path| -> Step { Story::new(self.interpreter).tell(&walk.state, path).clone() };
        check.moves = stopped.iter().flat_map(moves).take(MOST_MOVES).map(tell).collect();
        check.moves.sort_by_key(|step| std::cmp::Reverse(step.choice.pid));
        let (kind, message) = match stopped {
            Ok(_) if check.moves.is_empty() => (ErrorKind::Ended, "the run has come to a valid end"),
            _ => (ErrorKind::Paused, "the run can go on"),
        };
        check.reason = stopped.err().or(check.reason);
        let run = walk.story.end(&walk.state, Cause::Values(Vec::new()), kind, message.to_owned(), SiteId::default());
        check.example = Some(run);
        Ok(())
    }

    /// `None` if the job must stop.
    fn steps(&self, state: &State, given: Option<Choice>) -> Option<Steps> {
        if let Some(choice) = given {
            let steps = self.impatient.steps(state, Wanted::Of(choice.pid as usize), self.monitor).ok()?;
            if steps
                .taken
                .iter()
                .chain(steps.failures.iter().map(|failure| &failure.path))
                .any(|path| path.choice == choice)
            {
                return Some(steps);
            }
        }
        self.interpreter.steps(state, Wanted::All, self.monitor).ok()
    }
}

/// Every process has the same chance, however many steps it has.
fn pick(steps: &Steps, rng: &mut fastrand::Rng) -> Choice {
    let mut choices: Vec<Choice> = moves(steps).map(|path| path.choice).collect();
    choices.sort_by_key(|choice| choice.pid);
    let by_process: Vec<&[Choice]> = choices.chunk_by(|one, other| one.pid == other.pid).collect();
    let own = by_process[rng.u32(..by_process.len() as u32) as usize];
    own[rng.u32(..own.len() as u32) as usize]
}
