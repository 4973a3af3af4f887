//! SPIN's choice of what to check.

use racewalk_model::ir::{self, Model};
use racewalk_reduce::without_assertions;
use racewalk_report::{Diagnostic, Pan, PanClaim, Severity};

use crate::agenda::{self, RunProperty, Task};

/// Takes out of a model what the flags say to ignore. Its steps stay the same.
pub fn blind(model: &mut Model, flags: &Pan) {
    if flags.ignore_assertions {
        *model = without_assertions(model);
    }
    if flags.ignore_end_states {
        model.unfinished = None;
        model.proc_types.iter_mut().flat_map(|proc_type| &mut proc_type.locations).for_each(|at| at.valid_end = true);
    }
}

/// The first is the claim if there is one, or else safety.
pub fn tasks(model: &Model, flags: &Pan) -> Result<Vec<Task>, Box<Diagnostic>> {
    let mut claims = model.claims.iter().filter(|claim| !matches!(claim.property, ir::Property::Words(_)));
    let claim = match &flags.claim {
        PanClaim::First => claims.min_by_key(|claim| !matches!(claim.property, ir::Property::Never(_))),
        PanClaim::Last => claims.next_back(),
        PanClaim::Named(name) => Some(agenda::named(model, name)?),
        PanClaim::NonProgress | PanClaim::None => None,
    };
    let is_progress = flags.claim == PanClaim::NonProgress;
    let first =
        claim.map(|claim| agenda::task_of(model, claim, false)).transpose()?.or(is_progress.then(agenda::non_progress));
    let first = match first.unwrap_or(Task::Safety) {
        Task::Runs(property) => Task::Runs(RunProperty { with_errors: true, ..property }),
        other => other,
    };
    let has_labels = flags.cycles && !is_progress && agenda::has_label(model, |at| at.accepting);
    Ok(std::iter::once(first).chain(has_labels.then(agenda::accept_cycles)).collect())
}

/// Keeps the tasks from looking for cycles unless the flags ask for that, and warns if it makes a difference.
pub fn drop_cycles(tasks: &mut [Task], flags: &Pan) -> Option<Diagnostic> {
    let Some(Task::Runs(property)) = tasks.first_mut().filter(|_| !flags.cycles) else { return None };
    let zones = &mut property.watch.following.as_mut()?.zones;
    let message = if flags.claim == PanClaim::NonProgress {
        "a search for non-progress cycles requires -l flag"
    } else {
        "never claim + accept labels requires -a flag to fully verify"
    };
    (zones.iter_mut().filter_map(Option::take).count() > 0)
        .then(|| Diagnostic::new(Severity::Warning, "cycles_unchecked", message))
}
