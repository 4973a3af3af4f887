//! Visiting the expressions in the IR.

use racewalk_model::ir::{Edge, Effect, Expr, Formula, Model, Pattern, Property, Text, Trigger};

/// Defines the walks once, for shared and for mutable references.
macro_rules! walks {
    ($operands:ident, $pattern:ident, $effect:ident, $trigger:ident, $edge:ident, $formula:ident $(, $mut:tt)?) => {
        /// Visits the expressions directly below one.
        pub fn $operands(expr: &$($mut)? Expr, visit: &mut dyn FnMut(&$($mut)? Expr)) {
            match expr {
                Expr::Const(_) | Expr::Pid | Expr::ProcessCount | Expr::Timeout | Expr::Message(_) => {}
                Expr::FirstPid(_) | Expr::AnyProgress | Expr::AnyAccepting => {}
                Expr::Load(variable) => (&$($mut)? variable.indexes).into_iter().for_each(visit),
                Expr::Unary(_, operand) | Expr::Len(operand) | Expr::Full(operand) => visit(operand),
                Expr::At(pid, ..) | Expr::LocationNumber(pid) | Expr::Priority(pid) | Expr::Enabled(pid) => visit(pid),
                Expr::HeldByOther(_, value) => visit(value),
                Expr::Binary(_, left, right) => [left, right].into_iter().for_each(|operand| visit(operand)),
                Expr::Cond(test, yes, no) => [test, yes, no].into_iter().for_each(|operand| visit(operand)),
                Expr::Poll(pattern) => $pattern(pattern, visit),
                Expr::Remote(pid, variable) => {
                    visit(pid);
                    (&$($mut)? variable.indexes).into_iter().for_each(visit);
                }
            }
        }

        fn $pattern(pattern: &$($mut)? Pattern, visit: &mut dyn FnMut(&$($mut)? Expr)) {
            visit(&$($mut)? pattern.channel);
            (&$($mut)? pattern.fields).into_iter().flatten().for_each(visit);
        }

        /// Visits the outermost expressions of an effect.
        pub fn $effect(effect: &$($mut)? Effect, visit: &mut dyn FnMut(&$($mut)? Expr)) {
            match effect {
                Effect::Assign(target, value) => [value].into_iter().chain(&$($mut)? target.indexes).for_each(visit),
                Effect::Fill(_, value) => visit(value),
                Effect::Assert(demand) => visit(&$($mut)? demand.holds),
                Effect::Run { arguments, .. } => arguments.into_iter().for_each(visit),
                Effect::SetPriority { pid, priority } => [pid, priority].into_iter().for_each(visit),
                Effect::Print(pieces) => {
                    for piece in pieces {
                        if let Text::Value(value, _) | Text::Unsigned(value, _) | Text::Char(value) = piece {
                            visit(value);
                        }
                    }
                }
            }
        }

        /// Visits the outermost expressions that decide whether an edge can be taken.
        pub fn $trigger(edge: &$($mut)? Edge, visit: &mut dyn FnMut(&$($mut)? Expr)) {
            (&$($mut)? edge.demands).into_iter().for_each(|demand| visit(&$($mut)? demand.holds));
            match &$($mut)? edge.trigger {
                Trigger::Always | Trigger::Exit => {}
                Trigger::When(condition) => visit(condition),
                Trigger::Send(send) => {
                    visit(&$($mut)? send.channel);
                    (&$($mut)? send.fields).into_iter().for_each(visit);
                }
                Trigger::Receive(receive) => $pattern(&$($mut)? receive.pattern, visit),
            }
        }

        /// Visits all the outermost expressions of an edge.
        pub fn $edge(edge: &$($mut)? Edge, visit: &mut dyn FnMut(&$($mut)? Expr)) {
            $trigger(edge, visit);
            (&$($mut)? edge.effects).into_iter().for_each(|effect| $effect(effect, visit));
        }

        /// Visits the atoms of a formula.
        pub fn $formula(formula: &$($mut)? Formula, visit: &mut dyn FnMut(&$($mut)? Expr)) {
            use Formula::{Always, And, Atom, Equivalent, Eventually, Implies, Next, Not, Or, Release, Until, WeakUntil};
            match formula {
                Atom(atom) => visit(atom),
                Not(a) | Next(a) | Always(a) | Eventually(a) => $formula(a, visit),
                And(a, b) | Or(a, b) | Implies(a, b) | Equivalent(a, b)
                | Until(a, b) | WeakUntil(a, b) | Release(a, b) => {
                    $formula(a, visit);
                    $formula(b, visit);
                }
            }
        }
    };
}

walks!(operands, pattern, effect, trigger, edge, formula);
walks!(operands_mut, pattern_mut, effect_mut, trigger_mut, edge_mut, formula_mut, mut);

/// Visits every outermost expression of a model.
pub fn model_mut(model: &mut Model, visit: &mut dyn FnMut(&mut Expr)) {
    let mut automata = Vec::new();
    model.setup.iter_mut().for_each(|(_, effect)| effect_mut(effect, visit));
    for proc_type in &mut model.proc_types {
        proc_type.setup.iter_mut().for_each(|(_, effect)| effect_mut(effect, visit));
        proc_type.provided.iter_mut().for_each(|(_, condition)| visit(condition));
        automata.push(&mut proc_type.locations);
    }
    for claim in &mut model.claims {
        match &mut claim.property {
            Property::Holds(formula) => formula_mut(formula, visit),
            Property::Words(words) => {
                words.conditions_mut().into_iter().for_each(|condition| visit(&mut condition.holds))
            }
            Property::Never(locations) => automata.push(locations),
        }
    }
    automata.into_iter().flatten().flat_map(|location| &mut location.edges).for_each(|edge| edge_mut(edge, visit));
}

/// Visits an expression and everything in it.
pub fn deeply(expr: &Expr, visit: &mut dyn FnMut(&Expr)) {
    visit(expr);
    operands(expr, &mut |operand| deeply(operand, visit));
}

pub fn size(expr: &Expr) -> usize {
    let mut size = 0;
    deeply(expr, &mut |_| size += 1);
    size
}
