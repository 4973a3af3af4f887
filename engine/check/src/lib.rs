//! Runs one job: front end, compiler, search and replay.

mod agenda;
mod counterexamples;
mod lasso;
mod liveness;
mod memory;
mod replay;
mod safety;
mod session;
mod spread;
mod stages;
mod unreached;

use racewalk_model::ir::Model;
use racewalk_promela::Translation;
use racewalk_report::{Check, Control, Diagnostic, Job, Language, Outcome, Progress, Report, Verdict};

use self::agenda::{StateProperty, Task};
pub use self::memory::default_memory;
use self::session::Session;

/// The stack that the thread which calls [`run`] must have. Front ends recurse over nested text.
pub const STACK_BYTES: usize = racewalk_promela::STACK_BYTES;
/// Back ends recurse only over expressions. There can be many of these threads, and address space may be limited.
const SEARCH_STACK_BYTES: usize = 16 << 20;

/// Runs a job to its end, and blocks meanwhile. `progress` is called about ten times a second.
pub fn run(job: &Job, control: &Control, progress: &(dyn Fn(Progress) + Sync)) -> Outcome {
    check(&Session::start(job, control, progress)).unwrap_or_else(Outcome::Failed)
}

/// Only reads a job's model. The report has no checks, and is `Verified` unless the model is rejected.
pub fn analyze(job: &Job) -> Outcome {
    let translation = match job.input.language {
        Language::Promela => racewalk_promela::translate(&job.input),
    };
    let (verdict, diagnostics) = match translation {
        Translation::Accepted(_, warnings) => (Verdict::Verified, warnings),
        Translation::Rejected(diagnostics) => (Verdict::Rejected, diagnostics),
        Translation::NeedFiles(paths) => return Outcome::NeedFiles(paths),
    };
    Outcome::Done(Report { verdict, checks: Vec::new(), diagnostics })
}

fn check(session: &Session) -> Result<Outcome, String> {
    let Job { input, options, .. } = session.job;
    let translation = match input.language {
        Language::Promela => racewalk_promela::translate_with(input, &agenda::asked_words(&options.properties)),
    };
    let rejected =
        |diagnostics| Ok(Outcome::Done(Report { verdict: Verdict::Rejected, checks: Vec::new(), diagnostics }));
    let (model, mut diagnostics): (_, Vec<Diagnostic>) = match translation {
        Translation::Accepted(model, warnings) => (model, warnings),
        Translation::NeedFiles(paths) => return Ok(Outcome::NeedFiles(paths)),
        Translation::Rejected(diagnostics) => return rejected(diagnostics),
    };
    let tasks = match agenda::tasks(&model, &options.properties) {
        Ok(tasks) => tasks,
        Err(problem) => return rejected([diagnostics, vec![*problem]].concat()),
    };
    let threads = session.threads();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(SEARCH_STACK_BYTES);
    let pool = pool.thread_name(|index| format!("search-{index}")).build();
    let pool = pool.map_err(|error| format!("cannot start {threads} threads: {error}"))?;
    let checks = pool.install(|| carry_out(session, &model, &tasks, &mut diagnostics))?;
    let verdict = checks.iter().map(|check| check.verdict).fold(Verdict::Verified, Verdict::max);
    Ok(Outcome::Done(Report { verdict, checks, diagnostics }))
}

/// Safety and all properties of states share one search, and each property of runs has its own.
fn carry_out(
    session: &Session,
    model: &Model,
    tasks: &[Task],
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Vec<Check>, String> {
    let with_safety = tasks.iter().any(|task| matches!(task, Task::Safety));
    let of_states: Vec<&StateProperty> =
        tasks.iter().filter_map(|task| if let Task::States(property) = task { Some(property) } else { None }).collect();
    let mut shared = safety::check(session, model, with_safety, &of_states, diagnostics)?;
    let mut of_states = shared.split_off(usize::from(with_safety)).into_iter();
    let check = |task: &Task| match task {
        Task::Safety => Ok(shared.remove(0)),
        Task::States(_) => Ok(of_states.next().expect("there is one for each")),
        Task::Runs(property) => liveness::check(session, model, property, diagnostics),
    };
    tasks.iter().map(check).collect()
}

#[cfg(test)]
mod tests {
    use racewalk_report::{ErrorKind, Input, Options};

    use super::*;

    #[test]
    fn a_leak_of_processes_is_found_behind_a_huge_state_space() {
        let model = "proctype W() { end: false } init { do :: run W() od } active proctype Noise() { int n; do :: n++ :: n = 3 * n od }";
        let (job, control) = (
            Job {
                input: Input::single("m.pml", model),
                options: Options { no_reduce: true, ..Options::default() },
                ..Job::default()
            },
            Control::default(),
        );
        let mut session = Session::start(&job, &control, &|_| {});
        session.patience = 1 << 20;
        let Ok(Outcome::Done(report)) = check(&session) else { panic!("no report") };
        let errors: Vec<_> =
            report.checks[0].errors.iter().map(|error| (error.kind, error.trace.len(), error.shortest)).collect();
        assert_eq!(errors, [(ErrorKind::TooManyProcesses, 254, false)]);
    }
}
