//! Building expressions, with constants folded. A division by zero is left for the run that reaches it.

use racewalk_model::ir::{BinaryOp, Expr, UnaryOp};

pub fn unary(op: UnaryOp, operand: Expr) -> Expr {
    match operand {
        Expr::Const(value) => Expr::Const(op.apply(value)),
        _ => Expr::unary(op, operand),
    }
}

pub fn not(operand: Expr) -> Expr {
    unary(UnaryOp::Not, operand)
}

pub fn binary(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    use BinaryOp::{Add, And, Div, Mul, Or, Sub};
    match (op, &left, &right) {
        (_, &Expr::Const(a), &Expr::Const(b)) => {
            op.apply(a, b).map_or_else(|| Expr::binary(op, left, right), Expr::Const)
        }
        (And | Or, &Expr::Const(a), _) if (a != 0) == (op == Or) => Expr::Const(i32::from(a != 0)),
        (And | Or, Expr::Const(_), _) => truth(right),
        (And | Or, _, &Expr::Const(b)) if (b != 0) == (op == And) => truth(left),
        (Add | Sub, _, Expr::Const(0)) | (Mul | Div, _, Expr::Const(1)) => left,
        (Add, Expr::Const(0), _) | (Mul, Expr::Const(1), _) => right,
        _ => Expr::binary(op, left, right),
    }
}

pub fn conditional(test: Expr, yes: Expr, no: Expr) -> Expr {
    match test {
        Expr::Const(0) => no,
        Expr::Const(_) => yes,
        _ => Expr::Cond(Box::new(test), Box::new(yes), Box::new(no)),
    }
}

/// The operands joined by an associative operator, as a tree of the least depth. With none it is `neutral`.
pub fn joined(op: BinaryOp, neutral: i32, mut operands: Vec<Expr>) -> Expr {
    if operands.len() <= 1 {
        return operands.pop().unwrap_or(Expr::Const(neutral));
    }
    let right = operands.split_off(operands.len() / 2);
    binary(op, joined(op, neutral, operands), joined(op, neutral, right))
}

/// 1 if the value is true, or else 0.
fn truth(value: Expr) -> Expr {
    use BinaryOp::{And, Eq, Ge, Gt, Le, Lt, Ne, Or};
    match value {
        Expr::Binary(Eq | Ne | Lt | Le | Gt | Ge | And | Or, ..) | Expr::Unary(UnaryOp::Not, _) => value,
        _ => Expr::binary(Ne, value, Expr::Const(0)),
    }
}
