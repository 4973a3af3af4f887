//! Processes whose identity cannot be observed.
//!
//! If nothing can tell whether a finished process is still there, it is never removed. That saves states by itself,
//! and it takes away the one rule, youngest first, that treats equal processes differently. If a type's code does not
//! use its pid either, two states that differ only in which of its processes is which have the same future, and the
//! one with the processes in sorted order stands for all.

use std::ops::Range;

use racewalk_model::ir::{Effect, Expr, Location, LocationId, Model, ProcType, ProcTypeId, Trigger};

/// Why the processes that there are, or their order, can be observed.
pub fn observer_of_processes(model: &Model) -> Option<&'static str> {
    let has_local_channels =
        model.variables.iter().any(|variable| variable.owner.is_some() && variable.channel.is_some());
    let obstacles = [
        (model.following().is_some(), "it is not sound for properties of whole runs"),
        (
            model.watcher_evaluates(|expr| looks_at_others(expr) || *expr == Expr::Timeout),
            "a property looks at processes",
        ),
        (model.effects().any(|effect| matches!(effect, Effect::Run { .. })), "the model uses run"),
        (model.evaluates(|expr| matches!(expr, Expr::ProcessCount)), "the model uses _nr_pr"),
        (model.evaluates(looks_at_others), "the model looks at other processes"),
        (model.evaluates(|expr| matches!(expr, Expr::HeldByOther(..))), "the model uses xr or xs"),
        (model.uniform_priority().is_none(), "the model uses priorities"),
        (has_local_channels, "a process has a channel of its own"),
        (
            model.proc_types.iter().any(|proc_type| !ends_plainly(proc_type)),
            "the end of a process has a condition or an effect",
        ),
    ];
    obstacles.into_iter().find_map(|(applies, why)| applies.then_some(why))
}

/// Whether an expression reads another process's location, priority or locals.
pub fn looks_at_others(expr: &Expr) -> bool {
    matches!(
        expr,
        Expr::FirstPid(_)
            | Expr::At(..)
            | Expr::Remote(..)
            | Expr::LocationNumber(_)
            | Expr::Priority(_)
            | Expr::Enabled(_)
            | Expr::AnyProgress
            | Expr::AnyAccepting
    )
}

/// The location from which a process is removed.
pub fn exit_location(proc_type: &ProcType) -> Option<LocationId> {
    proc_type.locations.iter().position(has_exit)
}

fn has_exit(location: &Location) -> bool {
    location.edges.iter().any(|edge| matches!(edge.trigger, Trigger::Exit))
}

/// Whether a process's removal is a step of its own, from one place, that does nothing else.
fn ends_plainly(proc_type: &ProcType) -> bool {
    let Some(exit) = exit_location(proc_type) else { return true };
    let is_bare = matches!(proc_type.locations[exit].edges.as_slice(), [edge] if edge.effects.is_empty() && edge.demands.is_empty());
    is_bare
        && proc_type.provided.is_none()
        && proc_type.locations[exit].valid_end
        && !proc_type.locations[exit + 1..].iter().any(has_exit)
        && !proc_type.resumed_locations()[exit]
}

/// The pids of each set of interchangeable processes, in a model that never removes any. Or else why there is none.
pub fn interchangeable(model: &Model) -> Result<Vec<Vec<usize>>, String> {
    let mut why_not = "no two processes have the same type".to_owned();
    let mut groups = Vec::new();
    for id in (0..model.proc_types.len() as u32).map(ProcTypeId) {
        let pids: Vec<usize> = (0..model.initial.len()).filter(|&pid| model.initial[pid] == id).collect();
        if pids.len() < 2 {
            continue;
        }
        if model[id].uses_pid() {
            why_not = format!("{} uses its pid", model[id].name);
        } else {
            groups.push(pids);
        }
    }
    if groups.is_empty() { Err(why_not) } else { Ok(groups) }
}

/// Sorts the bytes of some processes, which all have one length and lie in ascending order.
///
/// A step changes one or two of a sorted list, so insertion is the fastest way.
pub fn sort_processes(bytes: &mut [u8], processes: &[Range<usize>]) {
    for next in 1..processes.len() {
        for pair in processes[..=next].windows(2).rev() {
            let (front, back) = bytes.split_at_mut(pair[1].start);
            let (left, right) = (&mut front[pair[0].clone()], &mut back[..pair[1].len()]);
            // A process is a few bytes, for which a loop beats a call of `memcmp`.
            if left.iter().le(right.iter()) {
                break;
            }
            left.swap_with_slice(right);
        }
    }
}
