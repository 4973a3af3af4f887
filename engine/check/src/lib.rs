//! Runs one job: front end, compiler, search and replay.

mod agenda;
mod checkpoint;
mod contest;
mod counterexamples;
mod disk;
mod drawings;
mod hunt;
mod lasso;
mod liveness;
mod memory;
mod pan;
mod rarity;
mod replay;
mod safety;
mod session;
mod simulate;
mod spread;
mod stages;
mod unreached;

use racewalk_model::ir::Model;
use racewalk_promela::Translation;
use racewalk_report::{
    Check, Control, Diagnostic, Graph, Index, Input, Job, Language, Outcome, Progress, Property, Purpose, Report,
    Severity,
};

pub use racewalk_search::Opening;

use self::agenda::{StateProperty, Task};
use self::checkpoint::{Abort, Checkpoint, Stage};
pub use self::disk::{Checkpointing, Disk};
pub use self::memory::default_memory;
use self::session::Session;

/// The stack that the thread which calls [`run`] must have. Front ends recurse over nested text.
pub const STACK_BYTES: usize = racewalk_promela::STACK_BYTES;
/// Back ends recurse only over expressions. There can be many of these threads, and address space may be limited.
const SEARCH_STACK_BYTES: usize = 16 << 20;

/// Runs a job to its end, and blocks meanwhile. `progress` is called about ten times a second.
pub fn run(job: &Job, control: &Control, progress: &(dyn Fn(Progress) + Sync)) -> Outcome {
    run_on(Disk::temporary(), job, control, progress)
}

/// The same with these files.
pub fn run_on(disk: Disk, job: &Job, control: &Control, progress: &(dyn Fn(Progress) + Sync)) -> Outcome {
    check(&Session::start(job, disk, control, progress)).unwrap_or_else(Outcome::Failed)
}

/// Only reads a job's model. The report has diagnostics and no checks.
pub fn analyze(job: &Job) -> Outcome {
    let translation = match job.input.language {
        Language::Promela => racewalk_promela::translate(&job.input),
    };
    match translation {
        Translation::Accepted(_, warnings) => Outcome::Done(Report::of(Vec::new(), warnings)),
        Translation::Rejected(diagnostics) => Outcome::Done(Report::rejected(diagnostics)),
        Translation::NeedFiles(paths) => Outcome::NeedFiles(paths),
    }
}

/// What the names in a model stand for.
pub fn index(input: &Input) -> Index {
    match input.language {
        Language::Promela => racewalk_promela::index(input),
    }
}

fn check(session: &Session) -> Result<Outcome, String> {
    let Job { input, options, .. } = session.job;
    let drawn = |graphs: Vec<Graph>| Report { graphs, ..Report::of(Vec::new(), Vec::new()) };
    let translation = match input.language {
        Language::Promela if options.purpose == Purpose::Formula => {
            return Ok(Outcome::Done(
                drawings::formula(input).map_or_else(Report::rejected, |graph| drawn(vec![graph])),
            ));
        }
        Language::Promela => racewalk_promela::translate_with(input, &options.properties),
    };
    let (model, warnings): (_, Vec<Diagnostic>) = match translation {
        Translation::Accepted(model, warnings) => (model, warnings),
        Translation::NeedFiles(paths) => return Ok(Outcome::NeedFiles(paths)),
        Translation::Rejected(diagnostics) => return Ok(Outcome::Done(Report::rejected(diagnostics))),
    };
    let report = match &options.purpose {
        Purpose::Check | Purpose::Formula => Ok(verify(session, *model)?),
        Purpose::Run(itinerary) => {
            simulate::run(session, &model, itinerary).map(|check| Report::of(vec![check], Vec::new()))
        }
        Purpose::Automata => Ok(drawn(racewalk_explain::automata(&model))),
        Purpose::StateGraph => drawings::state_graph(session, &model).map(|graph| drawn(vec![graph])),
    };
    let mut report = report.unwrap_or_else(|problem| Report::rejected(vec![*problem]));
    report.diagnostics.splice(..0, warnings);
    Ok(Outcome::Done(report))
}

fn verify(session: &Session, mut model: Model) -> Result<Report, String> {
    let (properties, mut diagnostics) = (&session.job.options.properties, Vec::new());
    let mut tasks = match agenda::tasks(&model, properties) {
        Ok(tasks) => tasks,
        Err(problem) => return Ok(Report::rejected(vec![*problem])),
    };
    if properties.contains(&Property::AcceptCycles) && !agenda::has_label(&model, |location| location.accepting) {
        diagnostics.push(Diagnostic::new(
            Severity::Warning,
            "no_label",
            "no process has an accept label, so no cycle passes one",
        ));
    }
    if let [Property::AsPan(flags)] = properties.as_slice() {
        pan::blind(&mut model, flags);
        diagnostics.extend(pan::drop_cycles(&mut tasks, flags));
    }
    let threads = session.threads();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(SEARCH_STACK_BYTES);
    let pool = pool.thread_name(|index| format!("search-{index}")).build();
    let pool = pool.map_err(|error| format!("cannot start {threads} threads: {error}"))?;
    match pool.install(|| carry_out(session, &model, &tasks, &mut diagnostics)) {
        Ok(checks) => Ok(Report::of(checks, diagnostics)),
        Err(Abort::Rejected(problem)) => Ok(Report::rejected(vec![*problem])),
        Err(Abort::Fault(what)) => Err(what),
    }
}

/// Safety and all properties of states share one search, and each property of runs has its own.
fn carry_out(
    session: &Session,
    model: &Model,
    tasks: &[Task],
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Vec<Check>, Abort> {
    let mut checkpoint = Checkpoint::begin(session, model)?;
    let with_safety = tasks.iter().any(|task| matches!(task, Task::Safety));
    let of_states: Vec<&StateProperty> =
        tasks.iter().filter_map(|task| if let Task::States(property) = task { Some(property) } else { None }).collect();
    let mut shared = checkpoint.pass(Stage::States, diagnostics, |diagnostics| {
        let mut checks = safety::check(session, model, with_safety, &of_states, diagnostics)?;
        checks
            .iter_mut()
            .take(with_safety.into())
            .for_each(|safety| rarity::count(session, model, safety, diagnostics));
        Ok(checks)
    })?;
    let mut of_states = shared.split_off(usize::from(with_safety)).into_iter();
    let check = |(position, task): (usize, &Task)| match task {
        Task::Safety => Ok(shared.remove(0)),
        Task::States(_) => Ok(of_states.next().expect("there is one for each")),
        Task::Runs(property) => {
            let run =
                |diagnostics: &mut Vec<Diagnostic>| Ok(vec![liveness::check(session, model, property, diagnostics)?]);
            Ok(checkpoint.pass(Stage::Runs(position), diagnostics, run)?.remove(0))
        }
    };
    tasks.iter().enumerate().map(check).collect()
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
        let mut session = Session::start(&job, Disk::none(), &control, &|_| {});
        session.patience = 1 << 20;
        let Ok(Outcome::Done(report)) = check(&session) else { panic!("no report") };
        let errors: Vec<_> =
            report.checks[0].errors.iter().map(|error| (error.kind, error.trace.len(), error.shortest)).collect();
        assert_eq!(errors, [(ErrorKind::TooManyProcesses, 254, false)]);
    }
}
