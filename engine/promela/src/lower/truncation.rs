//! Warning where a store can lose bits.
//!
//! Nearly any sum can overflow, so arithmetic alone is no cause. A constant that does not fit is one, and so is a
//! variable of a wider type that nothing narrows.

use racewalk_model::ir::{BinaryOp, Expr, Scalar, UnaryOp};

use super::Lowering;
use crate::diagnostics::{Pos, Problem};
use crate::syntax::ast;

/// The least and the greatest of some values.
pub type Extent = (i32, i32);

const TRUTH: Extent = (0, 1);

pub fn extent(scalar: Scalar) -> Extent {
    match scalar {
        Scalar::Unsigned(_) => (0, scalar.truncate(-1)),
        Scalar::Short => (i16::MIN.into(), i16::MAX.into()),
        Scalar::Int => (i32::MIN, i32::MAX),
    }
}

fn hull(a: Extent, b: Extent) -> Extent {
    (a.0.min(b.0), a.1.max(b.1))
}

impl<'a> Lowering<'a, '_> {
    /// Lowers a value that is to be stored in `name`.
    pub(super) fn value_for(&mut self, target: Scalar, name: &str, value: &ast::Expr<'a>) -> Expr {
        let lowered = self.expr(value);
        self.warn_of_truncation(target, name, &lowered, value.pos);
        lowered
    }

    pub(super) fn warn_of_truncation(&mut self, target: Scalar, name: &str, value: &Expr, pos: Pos) {
        let (low, high) = extent(target);
        if hull((low, high), self.evident_extent(value)) == (low, high) {
            return;
        }
        let message = match *value {
            Expr::Const(constant) => {
                format!("{constant} does not fit `{name}`, and becomes {}", target.truncate(constant))
            }
            _ => format!("this value may not fit `{name}`, which would keep only its low bits"),
        };
        self.diagnostics.report(Problem::warning("truncation", pos, message).help(format!("it holds {low} to {high}")));
    }

    /// The values that an expression can have, leaving overflow aside.
    fn evident_extent(&self, expr: &Expr) -> Extent {
        match expr {
            &Expr::Const(value) => (value, value),
            Expr::Load(variable) | Expr::Remote(_, variable) => extent(self.declared[variable.var.index()].scalar),
            Expr::Cond(_, yes, no) => hull(self.evident_extent(yes), self.evident_extent(no)),
            Expr::Unary(UnaryOp::Negate | UnaryOp::Complement, operand) => self.evident_extent(operand),
            Expr::Binary(op, left, right) => self.evident_result(*op, left, right),
            _ => TRUTH,
        }
    }

    fn evident_result(&self, op: BinaryOp, left: &Expr, right: &Expr) -> Extent {
        let (a, b) = (self.evident_extent(left), self.evident_extent(right));
        let of_variable = |expr: &Expr, extent| if matches!(expr, Expr::Const(_)) { TRUTH } else { extent };
        match (op, right) {
            (BinaryOp::Rem, &Expr::Const(divisor)) => (0, a.1.min(divisor.saturating_abs() - 1)),
            (BinaryOp::Rem | BinaryOp::BitAnd, _) => (0, a.1.min(b.1).max(0)),
            (BinaryOp::Div | BinaryOp::Shr, &Expr::Const(by)) => (0, op.apply(a.1, by).unwrap_or(0).max(0)),
            (BinaryOp::Div | BinaryOp::Shr | BinaryOp::Shl, _) => of_variable(left, a),
            (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::BitOr | BinaryOp::BitXor, _) => {
                hull(of_variable(left, a), of_variable(right, b))
            }
            _ => TRUTH,
        }
    }
}
