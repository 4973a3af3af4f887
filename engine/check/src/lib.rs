//! Runs one job: front end, compiler, search and replay.

mod claims;
mod memory;
mod replay;
mod safety;
mod session;
mod unreached;

use racewalk_promela::Translation;
use racewalk_report::{Control, Diagnostic, Job, Language, Outcome, Progress, Report, Selection, Verdict};

pub use self::memory::default_memory;
use self::session::Session;

/// Front ends and back ends recurse over expressions, whose depth is bounded to fit this.
const STACK_BYTES: usize = 64 << 20;

/// Runs a job to its end on threads of its own, and blocks meanwhile. `progress` is called about ten times a second.
pub fn run(job: &Job, control: &Control, progress: &(dyn Fn(Progress) + Sync)) -> Outcome {
    let session = Session::start(job, control, progress);
    let threads = rayon::ThreadPoolBuilder::new().num_threads(session.threads()).stack_size(STACK_BYTES);
    match threads.thread_name(|index| format!("search-{index}")).build() {
        Ok(pool) => pool.install(|| check(&session).unwrap_or_else(Outcome::Failed)),
        Err(error) => Outcome::Failed(format!("cannot start {} threads: {error}", session.threads())),
    }
}

fn check(session: &Session) -> Result<Outcome, String> {
    let translation = match session.job.input.language {
        Language::Promela => racewalk_promela::translate(&session.job.input),
    };
    let (model, mut diagnostics): (_, Vec<Diagnostic>) = match translation {
        Translation::Accepted(model, warnings) => (model, warnings),
        Translation::NeedFiles(paths) => return Ok(Outcome::NeedFiles(paths)),
        Translation::Rejected(diagnostics) => {
            return Ok(Outcome::Done(Report { verdict: Verdict::Rejected, checks: Vec::new(), diagnostics }));
        }
    };
    let mut checks = vec![safety::check(session, &model, &mut diagnostics)?];
    if session.job.options.selection == Selection::Everything {
        checks.extend(claims::unchecked(&model));
    }
    let verdict = checks.iter().map(|check| check.verdict).fold(Verdict::Verified, Verdict::max);
    Ok(Outcome::Done(Report { verdict, checks, diagnostics }))
}
