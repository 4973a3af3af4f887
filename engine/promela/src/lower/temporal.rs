//! Formulas. Each largest part without a temporal operator is one atom.

use racewalk_model::ir::{BinaryOp, Expr, Formula, UnaryOp};

use crate::syntax::ast::{self, Connective, ExprKind, Modality};

type Atoms<'f, 'a> = dyn FnMut(&ast::Expr<'a>) -> Expr + 'f;

pub fn formula<'a>(source: &ast::Expr<'a>, atom: &mut Atoms<'_, 'a>) -> Formula {
    temporal(source, atom).unwrap_or_else(|| Formula::Atom(atom(source)))
}

/// `None` if it is one atom.
fn temporal<'a>(source: &ast::Expr<'a>, atom: &mut Atoms<'_, 'a>) -> Option<Formula> {
    type Operator = fn(Box<Formula>, Box<Formula>) -> Formula;
    let (operator, is_temporal, left, right): (Operator, _, _, _) = match source.kind {
        ExprKind::Unary(UnaryOp::Not, operand) => return Some(Formula::Not(Box::new(temporal(operand, atom)?))),
        ExprKind::Modal(modality, operand) => {
            return Some((match modality {
                Modality::Always => Formula::Always,
                Modality::Eventually => Formula::Eventually,
                Modality::Next => Formula::Next,
            })(Box::new(formula(operand, atom))));
        }
        ExprKind::Binary(BinaryOp::And | BinaryOp::BitAnd, left, right) => (Formula::And, false, left, right),
        ExprKind::Binary(BinaryOp::Or | BinaryOp::BitOr, left, right) => (Formula::Or, false, left, right),
        ExprKind::Temporal(Connective::Implies, left, right) => (Formula::Implies, false, left, right),
        ExprKind::Temporal(Connective::Equivalent, left, right) => (Formula::Equivalent, false, left, right),
        ExprKind::Temporal(Connective::Until, left, right) => (Formula::Until, true, left, right),
        ExprKind::Temporal(Connective::WeakUntil, left, right) => (Formula::WeakUntil, true, left, right),
        ExprKind::Temporal(Connective::Release, left, right) => (Formula::Release, true, left, right),
        _ => return None,
    };
    let sides = [left, right].map(|side| (side, temporal(side, atom)));
    if !is_temporal && sides.iter().all(|(_, formula)| formula.is_none()) {
        return None;
    }
    let [left, right] = sides.map(|(side, formula)| Box::new(formula.unwrap_or_else(|| Formula::Atom(atom(side)))));
    Some(operator(left, right))
}
