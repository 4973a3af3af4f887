//! What the watcher can see of single processes. A step that changes any of it must stay where it is in a run.

use std::collections::HashSet;

use racewalk_model::ir::{Edge, Effect, Expr, Location, LocationId, Model, ProcTypeId, Trigger, VarId};

use crate::identity::looks_at_others;

/// Why the steps of a model cannot be reordered, if they cannot.
pub fn obstacle_to_order(model: &Model) -> Option<&'static str> {
    let sees_too_much =
        |expr: &Expr| matches!(expr, Expr::Enabled(_) | Expr::LocationNumber(_) | Expr::Priority(_) | Expr::Timeout);
    let following = model.following();
    let obstacles = [
        (model.uniform_priority().is_none(), "the model uses priorities"),
        (model.processes_evaluate(looks_at_others), "the model looks at other processes"),
        (model.watcher_evaluates(sees_too_much), "a property uses enabled, pc_value, get_priority or timeout"),
        (following.is_some_and(|rules| rules.counts_steps), "a never claim, or a formula with X, can count steps"),
        (
            // A process that waits for a timeout is ready only between the steps that would be merged.
            following.is_some_and(|rules| rules.fair) && model.evaluates(|expr| matches!(expr, Expr::Timeout)),
            "the model uses timeout, and only fair runs count",
        ),
    ];
    obstacles.into_iter().find_map(|(applies, why)| applies.then_some(why))
}

#[derive(Default)]
pub struct Watched {
    locations: HashSet<(ProcTypeId, LocationId)>,
    locals: HashSet<VarId>,
    /// The types whose processes it can see come and go.
    types: HashSet<ProcTypeId>,
}

impl Watched {
    pub fn new(model: &Model) -> Self {
        let mut watched = Self::default();
        let (mut progress, mut accepting) = (false, false);
        for expr in model.watcher.iter().flat_map(|watcher| model[watcher.proc_type].expressions()) {
            expr.visit(&mut |expr| match expr {
                Expr::FirstPid(id) => _ = watched.types.insert(*id),
                Expr::At(_, id, location) => _ = watched.locations.insert((*id, *location)),
                Expr::Remote(_, place) => {
                    watched.locals.insert(place.var);
                    watched.types.extend(model[place.var].owner);
                }
                Expr::AnyProgress => progress = true,
                Expr::AnyAccepting => accepting = true,
                _ => {}
            });
        }
        for (proc_type, id) in model.proc_types.iter().zip((0..).map(ProcTypeId)) {
            let is_marked = |(_, at): &(usize, &Location)| progress && at.progress || accepting && at.accepting;
            watched.locations.extend(proc_type.locations.iter().enumerate().filter(is_marked).map(|(at, _)| (id, at)));
        }
        watched
    }

    /// Whether an edge from a location can change what the watcher sees.
    pub fn is_changed_by(&self, id: ProcTypeId, from: LocationId, edge: &Edge) -> bool {
        let at = |id: ProcTypeId, location: LocationId| self.locations.contains(&(id, location));
        let by_effect = |effect: &Effect| match effect {
            Effect::Run { proc_type, .. } => self.types.contains(proc_type) || at(*proc_type, 0),
            _ => effect.target().is_some_and(|var| self.locals.contains(&var)),
        };
        let by_moving = match edge.trigger {
            Trigger::Exit => self.types.contains(&id) || at(id, from),
            _ => edge.target != from && (at(id, from) || at(id, edge.target)),
        };
        by_moving || edge.effects.iter().any(by_effect)
    }
}
