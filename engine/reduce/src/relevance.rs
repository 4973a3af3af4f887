//! Which values matter: those that can decide what is executable, what is sent, or whether something is an error.
//!
//! A variable that is only written, printed, or copied to others of its kind does not. A store to it is dropped, but
//! the indexes and divisors of the statement are still checked.

use racewalk_model::ir::{BinaryOp, Edge, Effect, Expr, Format, Model, Ref, Text, VarId};

/// Why an expression is evaluated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Value,
    /// Only for the run-time errors that it may meet.
    Checks,
}

/// Calls `used` with each variable whose value matters when an expression is evaluated for this purpose.
pub fn uses(model: &Model, expr: &Expr, purpose: Purpose, used: &mut impl FnMut(VarId)) {
    let only_checks = purpose == Purpose::Checks;
    let decides =
        |others: &[&Expr]| if others.iter().any(|other| model.can_fail(other)) { Purpose::Value } else { purpose };
    match expr {
        Expr::Load(place) => {
            if !only_checks {
                used(place.var);
            }
            place.indexes.iter().for_each(|index| uses(model, index, Purpose::Value, used));
        }
        Expr::Unary(_, operand) => uses(model, operand, purpose, used),
        Expr::Binary(op, left, right) => {
            let guards = only_checks && matches!(op, BinaryOp::And | BinaryOp::Or);
            uses(model, left, if guards { decides(&[right]) } else { purpose }, used);
            uses(
                model,
                right,
                if matches!(op, BinaryOp::Div | BinaryOp::Rem) { Purpose::Value } else { purpose },
                used,
            );
        }
        Expr::Cond(test, yes, no) => {
            uses(model, test, if only_checks { decides(&[yes, no]) } else { purpose }, used);
            [yes, no].into_iter().for_each(|side| uses(model, side, purpose, used));
        }
        _ => expr.operands().into_iter().for_each(|operand| uses(model, operand, Purpose::Value, used)),
    }
}

/// Calls `used` with each variable that matters to an effect. `matters` says whether a store to a variable does.
pub fn effect_uses(model: &Model, effect: &Effect, matters: impl Fn(VarId) -> bool, used: &mut impl FnMut(VarId)) {
    let for_store = |var: VarId| if matters(var) { Purpose::Value } else { Purpose::Checks };
    match effect {
        Effect::Assign(place, value) => {
            uses(model, value, for_store(place.var), used);
            place.indexes.iter().for_each(|index| uses(model, index, Purpose::Value, used));
        }
        Effect::Fill(var, value) => uses(model, value, for_store(*var), used),
        Effect::Print(_) => effect.operands().into_iter().for_each(|value| uses(model, value, Purpose::Checks, used)),
        _ => effect.operands().into_iter().for_each(|value| uses(model, value, Purpose::Value, used)),
    }
}

/// Calls `used` with each variable that an edge reads before its effects.
pub fn guard_uses(model: &Model, edge: &Edge, used: &mut impl FnMut(VarId)) {
    let demands = edge.demands.iter().map(|demand| &demand.holds);
    demands.chain(edge.trigger.operands()).for_each(|expr| uses(model, expr, Purpose::Value, used));
}

/// What is left of a store or a print that only has to meet the same errors, if anything is.
pub fn checks_of(model: &Model, effect: &Effect) -> Option<Effect> {
    let checked: Vec<Expr> = match effect {
        Effect::Assign(place, value) => vec![value.clone(), Expr::Load(place.clone())],
        _ => effect.operands().into_iter().cloned().collect(),
    };
    let checked = checked.into_iter().filter(|expr| model.can_fail(expr)).map(|expr| Text::Value(expr, Format::Number));
    Some(checked.collect::<Vec<Text>>()).filter(|pieces| !pieces.is_empty()).map(Effect::Print)
}

/// For each variable, whether something other than its own process's statements may read it, or it owns channels.
pub fn pinned(model: &Model) -> Vec<bool> {
    let mut pinned: Vec<bool> = model.variables.iter().map(|variable| variable.channel.is_some()).collect();
    model.unfinished.inspect(|var| pinned[var.index()] = true);
    model.watcher.iter().for_each(|watcher| pinned[watcher.location.index()] = true);
    for expr in model.expressions() {
        expr.visit(&mut |expr| {
            if let Expr::Remote(_, Ref { var, .. }) | Expr::HeldByOther(var, _) = expr {
                pinned[var.index()] = true;
            }
        });
    }
    pinned
}

/// For each variable, whether its value matters anywhere.
pub fn relevant(model: &Model, pinned: &[bool]) -> Vec<bool> {
    let mut found: Vec<VarId> = (0..pinned.len()).filter(|&var| pinned[var]).map(|var| VarId(var as u32)).collect();
    let mut used = |var: VarId| found.push(var);
    model.edges().for_each(|edge| guard_uses(model, edge, &mut used));
    for (_, provided) in model.proc_types.iter().filter_map(|proc_type| proc_type.provided.as_ref()) {
        uses(model, provided, Purpose::Value, &mut used);
    }
    let mut stores: Vec<Vec<&Effect>> = vec![Vec::new(); pinned.len()];
    for effect in model.effects() {
        effect_uses(model, effect, |_| false, &mut used);
        effect.target().inspect(|var| stores[var.index()].push(effect));
    }

    let mut relevant = vec![false; pinned.len()];
    while let Some(var) = found.pop() {
        if !std::mem::replace(&mut relevant[var.index()], true) {
            stores[var.index()]
                .iter()
                .for_each(|store| effect_uses(model, store, |_| true, &mut |var| found.push(var)));
        }
    }
    relevant
}
