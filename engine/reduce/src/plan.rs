//! Deciding which reductions are sound for a model, and rewriting it for them.

use racewalk_model::interp::{Interpreter, Process, State};
use racewalk_model::ir::{Effect, LocationId, Model, ProcType, ProcTypeId, VarId};
use racewalk_report::Reduction;

use crate::identity::{exit_location, interchangeable, observer_of_processes};
use crate::liveness::{Liveness, Setting};
use crate::order::obstacle_to_order;
use crate::relevance::{checks_of, pinned, relevant};

pub(crate) const PARTIAL_ORDER: &str = "partial_order";
pub(crate) const STUBBORN_SETS: &str = "stubborn_sets";

/// A model without the values that cannot matter, and what else may be done to its state space.
pub struct Plan {
    /// It has the variables, locations and sites of the original, and the same errors.
    pub model: Model,
    /// What is done and what is not, for the user.
    pub reductions: Vec<Reduction>,
    /// For each variable, whether the original ever changes it after its owner is set up.
    pub(crate) changing: Vec<bool>,
    pub(crate) reorders: bool,
    pub(crate) allows_stubborn_sets: bool,
    /// Some process can finish, and is then left where it is.
    pub(crate) spares_removals: bool,
    /// The pids of each set of interchangeable processes.
    pub(crate) groups: Vec<Vec<usize>>,
    forgotten_globals: Vec<VarId>,
    /// By process type.
    liveness: Vec<Liveness>,
    /// By process type, where a finished process stays if processes are never removed.
    resting_places: Option<Vec<Option<LocationId>>>,
}

impl Plan {
    const REDUCTIONS: [&'static str; 5] =
        ["dead_variables", "write_only_variables", PARTIAL_ORDER, STUBBORN_SETS, "symmetry"];

    /// Analyses a model. Its claims are left out.
    pub fn new(original: &Model) -> Self {
        let pinned = pinned(original);
        let relevant = relevant(original, &pinned);
        let setting = Setting { model: original, relevant: &relevant };
        let mut model = Model { claims: Vec::new(), ..original.clone() };
        let mut owned = original.variables_by_owner().into_iter();
        let forgotten_globals: Vec<VarId> =
            owned.next().into_iter().flatten().filter(|var| !relevant[var.index()]).collect();

        let (mut liveness, mut clears) = (Vec::new(), false);
        for (proc_type, mut locals) in model.proc_types.iter_mut().zip(owned) {
            locals.retain(|var| !pinned[var.index()]);
            let live = Liveness::new(setting, proc_type, locals);
            let setup = std::mem::take(&mut proc_type.setup).into_iter();
            let needed = |var: VarId| relevant[var.index()];
            proc_type.setup = setup
                .filter_map(|(site, effect)| {
                    Some((
                        site,
                        if effect.target().is_none_or(needed) { effect } else { checks_of(original, &effect)? },
                    ))
                })
                .collect();
            clears |= live.rewrite(setting, proc_type);
            liveness.push(live);
        }

        let observer = observer_of_processes(&model);
        let resting_places = observer.is_none().then(|| model.proc_types.iter().map(exit_location).collect::<Vec<_>>());
        for (proc_type, exit) in model.proc_types.iter_mut().zip(resting_places.iter().flatten()) {
            exit.inspect(|&exit| proc_type.locations[exit].edges.clear());
        }
        let groups = observer.map_or_else(|| interchangeable(&model), |why| Err(why.to_owned()));
        let obstacle = obstacle_to_order(&model);
        let is_fair = model.following().is_some_and(|following| following.fair);
        let obstacle_to_stubborn = obstacle.or(is_fair.then_some("only fair runs count"));

        let written = original.written_variables();
        let drops = (0..written.len()).any(|var| written[var] && !relevant[var] && !original.variables[var].internal);
        let off_because = [
            (!clears).then_some("no local is dead after it has been used"),
            (!drops).then_some("every variable that is written matters"),
            obstacle,
            obstacle_to_stubborn,
            groups.as_ref().err().map(String::as_str),
        ];
        let reductions =
            Self::REDUCTIONS.into_iter().zip(off_because).map(|(name, why)| Reduction::new(name, why)).collect();
        let (changing, groups) = (changing(original), groups.unwrap_or_default());
        Self {
            model,
            reductions,
            changing,
            reorders: obstacle.is_none(),
            allows_stubborn_sets: obstacle_to_stubborn.is_none(),
            spares_removals: resting_places.is_some() && original.proc_types.iter().any(ProcType::can_exit),
            groups,
            forgotten_globals,
            liveness,
            resting_places,
        }
    }

    /// Every reduction, left off for one reason.
    pub fn all_off(why: &str) -> Vec<Reduction> {
        Self::REDUCTIONS.map(|name| Reduction::new(name, Some(why))).into()
    }

    /// The plan that changes nothing, for this reason.
    pub fn none(original: &Model, why: &str) -> Self {
        Self {
            model: original.clone(),
            reductions: Self::all_off(why),
            changing: Vec::new(),
            reorders: false,
            allows_stubborn_sets: false,
            spares_removals: false,
            groups: Vec::new(),
            forgotten_globals: Vec::new(),
            liveness: Vec::new(),
            resting_places: None,
        }
    }

    /// The state of the rewritten model that stands for one of the original. `interpreter` may run either.
    pub fn abstraction(&self, interpreter: &Interpreter, state: &State) -> State {
        let mut state = state.clone();
        for &var in &self.forgotten_globals {
            interpreter.values_mut(&mut state.globals, var).fill(0);
        }
        if let Some(resting_places) = &self.resting_places {
            let finished = |&proc_type: &ProcTypeId| Process {
                proc_type,
                location: resting_places[proc_type.index()].expect("it has been removed from there"),
                priority: self.model[proc_type].priority,
                frame: interpreter.new_frame(Some(proc_type), 0),
            };
            state.processes.extend(self.model.initial[state.processes.len()..].iter().map(finished));
        }
        for process in &mut state.processes {
            for var in
                self.liveness.get(process.proc_type.index()).into_iter().flat_map(|live| live.dead(process.location))
            {
                interpreter.values_mut(&mut process.frame, var).fill(0);
            }
        }
        state
    }
}

/// The model without its processes' assertions, but with the run-time errors in them. It has the same runs, and fewer
/// variables that matter.
pub fn without_assertions(original: &Model) -> Model {
    let mut model = original.clone();
    let watcher = original.watcher.as_ref().map(|watcher| watcher.proc_type.index());
    for (_, proc_type) in model.proc_types.iter_mut().enumerate().filter(|(index, _)| Some(*index) != watcher) {
        for edge in proc_type.locations.iter_mut().flat_map(|location| &mut location.edges) {
            let unchecked =
                |effect| if let Effect::Assert(_) = effect { checks_of(original, &effect) } else { Some(effect) };
            edge.effects = std::mem::take(&mut edge.effects).into_iter().filter_map(unchecked).collect();
        }
    }
    model
}

fn changing(model: &Model) -> Vec<bool> {
    let mut changing = vec![false; model.variables.len()];
    let by_edges = model.edges().flat_map(|edge| &edge.effects).filter_map(Effect::target);
    let by_setups =
        model.proc_types.iter().flat_map(|proc_type| &proc_type.setup).filter_map(|(_, effect)| effect.target());
    by_edges.chain(by_setups.filter(|&var| model[var].owner.is_none())).for_each(|var| changing[var.index()] = true);
    changing
}
