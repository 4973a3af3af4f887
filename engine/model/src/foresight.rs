//! Working out the values that follow from what never changes.

use crate::ir::{Expr, Model, Ref, VarId};

/// What is known of one process.
#[derive(Clone, Copy)]
pub struct Foresight<'a> {
    /// The model that it is in.
    pub model: &'a Model,
    /// Its pid.
    pub pid: Option<i32>,
    /// The value of one element of a variable.
    pub element: &'a dyn Fn(VarId, usize) -> Option<i32>,
}

impl Foresight<'_> {
    /// An expression's value, if that follows from what is known and is no error.
    pub fn value(self, expr: &Expr) -> Option<i32> {
        match expr {
            Expr::Const(value) => Some(*value),
            Expr::Pid => self.pid,
            Expr::Load(place) => (self.element)(place.var, self.position(place)?),
            Expr::Unary(op, operand) => Some(op.apply(self.value(operand)?)),
            Expr::Binary(op, left, right) => op.apply(self.value(left)?, self.value(right)?),
            Expr::Cond(test, yes, no) => self.value(if self.value(test)? != 0 { yes } else { no }),
            _ => None,
        }
    }

    /// The same for which of its variable's elements a reference names.
    pub fn position(self, place: &Ref) -> Option<usize> {
        place.indexes.iter().zip(&self.model[place.var].dims).try_fold(0, |outer, (index, &length)| {
            let index = self.value(index).filter(|&index| (index as u32) < length)?;
            Some(outer * length as usize + index as usize)
        })
    }
}
