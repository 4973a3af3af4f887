//! How long a hunt may take.

use std::time::{Duration, Instant};

use racewalk_model::ir::Model;
use racewalk_report::Job;
use racewalk_search::Hunt;

use crate::agenda::{self, Task};

const DEFAULT_TIME: Duration = Duration::from_secs(60);

/// The hunt that a job asks for, if it starts now.
pub fn asked_for(job: &Job, model: &Model) -> Option<Hunt> {
    let has_other_checks = || {
        let tasks = agenda::tasks(model, &job.options.properties);
        tasks.is_ok_and(|tasks| tasks.iter().any(|task| matches!(task, Task::Runs(_))))
    };
    job.options.hunt.then(|| {
        // A hunt takes all the time that it gets, and properties of runs are checked after it.
        let time = job.limits.timeout.map_or(DEFAULT_TIME, |timeout| timeout / (1 + u32::from(has_other_checks())));
        Hunt { seed: job.options.seed, until: Instant::now().checked_add(time) }
    })
}
