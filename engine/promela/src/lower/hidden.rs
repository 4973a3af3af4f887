//! `hidden` variables.
//!
//! SPIN leaves them out of the state, which loses runs if one carries a value from step to step. Here they are
//! ordinary globals. But one that provably carries nothing is set to 0 as soon as its value is dead, so it tells no
//! states apart, and the counts are SPIN's.

use racewalk_model::ir::{BinaryOp, Edge, Effect, Expr, Location, ProcType, Property, Then, Trigger, VarId};

use super::{Lowering, walk};

impl Lowering<'_, '_> {
    pub(super) fn clear_hidden_variables(&mut self) {
        let is_candidate = |&var: &VarId| self.declared[var.index()].is_hidden && self.model[var].channel.is_none();
        let hidden: Vec<VarId> = (0..self.declared.len() as u32).map(VarId).filter(is_candidate).collect();
        // Each takes passes over the whole model. Leaving one in the state is always sound.
        let affordable = 4 * crate::limits::COPIES / (self.copies + 1);
        hidden.into_iter().take(affordable).for_each(|var| self.clear_if_scratch(var));
    }

    fn clear_if_scratch(&mut self, var: VarId) {
        if self.is_read_outside_edges(var) {
            return;
        }
        let proc_types = &self.model.proc_types;
        let mut live: Vec<Vec<bool>> = proc_types.iter().map(|ty| liveness(&ty.locations, var)).collect();
        if proc_types.iter().zip(&live).any(|(proc_type, live)| self.can_be_stored_while_live(proc_type, live)) {
            let mut edges = proc_types.iter().flat_map(|ty| &ty.locations).flat_map(|location| &location.edges);
            if edges.any(|edge| trigger_reads(edge, var) || edge.effects.iter().any(|e| effect_depends_on(e, var))) {
                return;
            }
            live.iter_mut().for_each(|live| live.fill(false));
        }
        let clear = self.fill(var, Expr::Const(0));
        self.model.setup.push((self.model[var].site, clear.clone()));
        for (proc_type, live) in self.model.proc_types.iter_mut().zip(&live) {
            for (location, &was_live) in proc_type.locations.iter_mut().zip(live) {
                for edge in location.edges.iter_mut().filter(|edge| !live[edge.target]) {
                    if was_live || edge.effects.iter().any(|effect| effect.target() == Some(var)) {
                        edge.effects.push(clear.clone());
                    }
                }
            }
        }
    }

    fn is_read_outside_edges(&self, var: VarId) -> bool {
        let mut is_read = false;
        let mut visit = |expr: &Expr| is_read |= reads(expr, var);
        for proc_type in &self.model.proc_types {
            proc_type.setup.iter().for_each(|(_, effect)| walk::effect(effect, &mut visit));
            proc_type.provided.iter().for_each(|(_, condition)| visit(condition));
        }
        for claim in &self.model.claims {
            match &claim.property {
                Property::Holds(formula) => walk::formula(formula, &mut visit),
                Property::Words(words) => _ = words.as_ref().map(|condition| visit(&condition.holds)),
                Property::Never(locations) => {
                    locations.iter().flat_map(|location| &location.edges).for_each(|edge| walk::edge(edge, &mut visit));
                }
            }
        }
        is_read
    }

    /// Whether a step can end, or another process move, at a location where the variable is live.
    fn can_be_stored_while_live(&self, proc_type: &ProcType, live: &[bool]) -> bool {
        let locations = &proc_type.locations;
        let never_blocks =
            |location: &Location| location.edges.iter().any(|edge| matches!(edge.trigger, Trigger::Always));
        let can_stop_after = |edge: &Edge| match edge.then {
            Then::Release => true,
            Then::Deterministic => false,
            Then::Atomic => {
                proc_type.provided.is_some()
                    || self.mentions.priorities
                    || matches!(edge.trigger, Trigger::Send(_))
                    || !never_blocks(&locations[edge.target])
            }
        };
        live[0]
            || locations
                .iter()
                .flat_map(|location| &location.edges)
                .any(|edge| live[edge.target] && can_stop_after(edge))
    }
}

fn reads(expr: &Expr, var: VarId) -> bool {
    let mut is_read = false;
    walk::deeply(expr, &mut |part| is_read |= matches!(part, Expr::Load(variable) if variable.var == var));
    is_read
}

fn trigger_reads(edge: &Edge, var: VarId) -> bool {
    let mut is_read = false;
    walk::trigger(edge, &mut |expr| is_read |= reads(expr, var));
    is_read
}

fn effect_reads(effect: &Effect, var: VarId) -> bool {
    let mut is_read = false;
    walk::effect(effect, &mut |expr| is_read |= reads(expr, var));
    is_read
}

/// Whether the variable can change what an effect does to the rest of the state. A counter that is only updated and
/// printed cannot.
fn effect_depends_on(effect: &Effect, var: VarId) -> bool {
    let mut can_fail = false;
    match effect {
        Effect::Assign(target, value) if target.var == var => {
            can_fail = can_fail_by(value, var) || target.indexes.iter().any(|index| reads(index, var));
        }
        Effect::Print(_) => walk::effect(effect, &mut |value| can_fail |= can_fail_by(value, var)),
        _ => return effect_reads(effect, var),
    }
    can_fail
}

/// Whether the variable's value can decide if evaluating the expression is an error.
fn can_fail_by(expr: &Expr, var: VarId) -> bool {
    match expr {
        Expr::Load(variable) => variable.indexes.iter().any(|index| reads(index, var)),
        Expr::Unary(_, operand) => can_fail_by(operand, var),
        Expr::Binary(BinaryOp::And | BinaryOp::Or, ..) => reads(expr, var),
        Expr::Binary(BinaryOp::Div | BinaryOp::Rem, left, right) => can_fail_by(left, var) || reads(right, var),
        Expr::Binary(_, left, right) => can_fail_by(left, var) || can_fail_by(right, var),
        _ => reads(expr, var),
    }
}

/// For each location, whether some path from it reads the variable before overwriting all of it.
fn liveness(locations: &[Location], var: VarId) -> Vec<bool> {
    let overwrites = |effect: &Effect| {
        effect.target() == Some(var) && !matches!(effect, Effect::Assign(target, _) if !target.indexes.is_empty())
    };
    let mut predecessors = vec![Vec::new(); locations.len()];
    let mut pending = Vec::new();
    for (from, edge) in
        locations.iter().enumerate().flat_map(|(from, at)| at.edges.iter().map(move |edge| (from, edge)))
    {
        let first_use = edge.effects.iter().find(|effect| effect_reads(effect, var) || overwrites(effect));
        if trigger_reads(edge, var) || first_use.is_some_and(|effect| effect_reads(effect, var)) {
            pending.push(from);
        } else if first_use.is_none() {
            predecessors[edge.target].push(from);
        }
    }
    let mut live = vec![false; locations.len()];
    while let Some(location) = pending.pop() {
        if !std::mem::replace(&mut live[location], true) {
            pending.extend(&predecessors[location]);
        }
    }
    live
}
