//! Running the cases: small ones side by side, and then each large one on all cores.
//!
//! Nobody can tell a small model from a large one without running it. So each first gets one thread and a little time and
//! memory, and starts afresh if that is not enough.

use std::cmp::Reverse;
use std::num::NonZero;
use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};
use racewalk_proto::v1;
use tokio::sync::watch;

use super::cases::{Case, digest};
use super::journal::{Entry, Journal};
use super::row::{NOT_RUN, Row};
use super::{Service, blame};
use crate::job::{self, Afterwards};
use crate::report::{Failure, Report};
use crate::show::ProgressLine;
use crate::show::words::{self, safe};
use crate::{files, interrupt, languages};

const SMALL_TIME: Duration = Duration::from_secs(2);
const SMALL_MEMORY: u64 = 128 << 20;
/// A server lets a user have this many calls open.
const MOST_AT_ONCE: usize = 32;
/// After so many jobs in a row that could not be run, the fault is not theirs.
const MOST_FAILURES: usize = 5;

struct Pass<'a> {
    service: &'a Service,
    journal: &'a mut Journal,
    cancellations: watch::Receiver<u32>,
    progress: ProgressLine,
    total: usize,
    left: usize,
}

/// Gives how many cases are left, which is 0 unless the user has interrupted it.
pub async fn run(service: &Service, cases: &[Case], journal: &mut Journal) -> Result<usize, Failure> {
    let mut open: Vec<&Case> = cases.iter().filter(|case| !journal.is_current(case.key())).collect();
    if open.len() < cases.len() {
        eprintln!("{} of {} results are taken from the journal.", cases.len() - open.len(), cases.len());
    }
    // A long text takes long to compile. Were it to start last, the other cores would stand idle meanwhile.
    open.sort_by_cached_key(|case| Reverse(case.file.metadata().map_or(0, |file| file.len())));
    let threads = cases.first().and_then(|case| case.settings.limits.threads);
    let cores = threads.map_or_else(|| std::thread::available_parallelism().map_or(1, NonZero::get), |n| n as usize);
    let (cancellations, progress) = (interrupt::count(), ProgressLine::default());
    let mut pass = Pass { service, journal, cancellations, progress, total: cases.len(), left: open.len() };
    let large = if cores > 1 && open.len() > 1 { pass.run(open, cores.min(MOST_AT_ONCE)).await? } else { open };
    pass.run(large, 1).await?;
    interrupt::let_it_kill();
    Ok(pass.left)
}

impl Pass<'_> {
    /// Gives the cases that were too large to run side by side.
    async fn run<'c>(&mut self, cases: Vec<&'c Case>, at_once: usize) -> Result<Vec<&'c Case>, Failure> {
        let (service, cancellations) = (self.service, self.cancellations.clone());
        let is_cancelled = || *cancellations.borrow() > 0;
        let attempt = |case: &'c Case| {
            let limits = if at_once > 1 { small(case.settings.limits) } else { case.settings.limits };
            let cancellations = cancellations.clone();
            async move { (case, check(service, case, limits, cancellations).await) }
        };
        let mut results =
            stream::iter(cases.into_iter().take_while(|_| !is_cancelled())).map(attempt).buffer_unordered(at_once);
        let (mut large, mut failures) = (Vec::new(), 0);
        while let Some((case, result)) = results.next().await {
            let (mut entry, stop) = result?;
            match stop {
                Some(_) if is_cancelled() => continue,
                Some(Stop::Limit) if at_once > 1 => {
                    large.push(case);
                    continue;
                }
                // Going on with a batch should not wait out a limit again, but a later batch may have a better machine.
                Some(Stop::Limit) if !self.journal.is_kept => {}
                Some(_) => entry.files = None,
                None => {}
            }
            failures = if entry.row.verdict == NOT_RUN { failures + 1 } else { 0 };
            if failures == MOST_FAILURES {
                return Err(Failure::NotRun(entry.row.reason.unwrap_or_default()));
            }
            self.journal.add(&entry)?;
            self.left -= 1;
            let done = words::number((self.total - self.left) as u64);
            self.progress.say(&format!("{done} of {}: {}", words::number(self.total as u64), safe(&case.name(None))));
        }
        Ok(large)
    }
}

fn small(limits: v1::Limits) -> v1::Limits {
    let time = limits.timeout.map_or(SMALL_TIME, |asked| words::duration(Some(asked)).min(SMALL_TIME));
    let memory = limits.memory_bytes.unwrap_or(u64::MAX).min(SMALL_MEMORY);
    v1::Limits { threads: Some(1), memory_bytes: Some(memory), timeout: time.try_into().ok(), ..limits }
}

/// What has stopped a job, if that does not follow from the model.
enum Stop {
    /// Time or memory.
    Limit,
    Cancelled,
}

/// Fails only if the service refuses the options, which is no fault of the model.
async fn check(
    Service { client, capabilities }: &Service,
    case: &Case,
    limits: v1::Limits,
    cancellations: watch::Receiver<u32>,
) -> Result<(Entry, Option<Stop>), Failure> {
    let (started, mut stamps) = (Instant::now(), None);
    let answer = async {
        let (mut files, options, language) = (case.model().open()?, case.options(), languages::of(&case.file));
        if !capabilities.languages.iter().any(|known| known == language) {
            return Err(Failure::rejected(
                files::UNSUPPORTED,
                format!("the language `{language}` is not supported yet"),
            ));
        }
        let report = job::run(client, &mut files, options, limits, cancellations, Afterwards::Delete, |_| {}).await?;
        let stamp = |file: v1::File| (file.path, file.content.as_deref().map(digest));
        stamps = Some(files.input().files.into_iter().map(stamp).collect());
        Ok(report)
    };
    let report = match answer.await {
        Ok(report) => report,
        Err(Failure::Rejected(problem)) if problem.code == "bad_option" => return Err(Failure::Rejected(problem)),
        Err(Failure::Rejected(problem)) => Report::rejected(*problem),
        Err(Failure::NotRun(why)) => {
            return Ok((Entry { key: case.key(), files: None, row: Row::not_run(why), doubts: Vec::new() }, None));
        }
    };
    let mut reasons = report.checks.iter().flat_map(|check| &check.summary.reason).chain(&report.answer.reason);
    let stop = reasons.find_map(|reason| match reason.as_str() {
        "time" | "memory" => Some(Stop::Limit),
        "cancelled" => Some(Stop::Cancelled),
        _ => None,
    });
    let (row, doubts) = (Row::new(&report, started.elapsed().as_secs_f64()), blame::doubts(case, &report));
    Ok((Entry { key: case.key(), files: stamps, row, doubts }, stop))
}
