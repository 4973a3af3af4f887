//! Keeping a model's declarations from deciding a sealed property.
//!
//! `inside <= 1` holds in every model that makes `inside` a `bit` or an `mtype` name, whatever its processes do.

use racewalk_model::ir::{BinaryOp, Expr};

use super::Lowering;
use super::truncation::{Extent, extent};
use crate::diagnostics::Problem;
use crate::syntax::ast::{self, ExprKind, Name};

impl<'a> Lowering<'a, '_> {
    pub(super) fn check_sealed(&mut self, condition: &ast::Expr<'a>) {
        use BinaryOp::{Eq, Ge, Gt, Le, Lt, Ne};
        match condition.kind {
            ExprKind::Named(path) if self.symbol(path).is_some() => {
                let Name { text, pos } = path[0].name;
                let message = format!("this check takes `{text}` for a variable, but it is an `mtype` name");
                self.diagnostics.report(Problem::sealed(pos, message));
            }
            ExprKind::Binary(op @ (Eq | Ne | Lt | Le | Gt | Ge), left, right) => {
                self.check_comparison(op, left, right);
                // Equality is the one honest use of an `mtype` name.
                let is_plain = |side: &&ast::Expr<'a>| matches!((op, side.kind), (Eq | Ne, ExprKind::Named(_)));
                [left, right].into_iter().filter(|side| !is_plain(side)).for_each(|side| self.check_sealed(side));
            }
            ExprKind::Unary(_, operand) => self.check_sealed(operand),
            ExprKind::Binary(_, left, right) | ExprKind::Temporal(_, left, right) => {
                [left, right].into_iter().for_each(|operand| self.check_sealed(operand));
            }
            ExprKind::Conditional(test, yes, no) => {
                [test, yes, no].into_iter().for_each(|operand| self.check_sealed(operand));
            }
            _ => {}
        }
    }

    fn check_comparison(&mut self, op: BinaryOp, left: &ast::Expr<'a>, right: &ast::Expr<'a>) {
        let name = |side: &ast::Expr<'a>| match side.kind {
            ExprKind::Named(path) | ExprKind::Remote(_, path) => path.last().map(|segment| segment.name),
            _ => None,
        };
        let Some(Name { text, pos }) = name(left).or(name(right)) else { return };
        let Some(answer) = self.values(left).zip(self.values(right)).and_then(|(a, b)| foregone(op, a, b)) else {
            return;
        };
        let message =
            format!("the way that `{text}` is declared makes this comparison {answer} whatever the model does");
        let help = "make it a variable of a type that has room for the values that the check is about";
        self.diagnostics.report(Problem::sealed(pos, message).help(help));
    }

    /// What a constant or a variable can be.
    fn values(&mut self, operand: &ast::Expr<'a>) -> Option<Extent> {
        match self.operand(operand) {
            Expr::Const(value) => Some((value, value)),
            Expr::Load(variable) | Expr::Remote(_, variable) => {
                Some(extent(self.declared[variable.var.index()].scalar))
            }
            _ => None,
        }
    }
}

/// The result of a comparison, if it is the same for all values of its sides.
fn foregone(op: BinaryOp, a: Extent, b: Extent) -> Option<bool> {
    let [one, other] = [(a.0, b.1), (a.1, b.0)].map(|(left, right)| op.apply(left, right) == Some(1));
    let is_settled = match op {
        BinaryOp::Eq | BinaryOp::Ne => a.1 < b.0 || b.1 < a.0 || (a.0 == a.1 && a == b),
        _ => one == other,
    };
    is_settled.then_some(one)
}
