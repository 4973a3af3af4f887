//! Operators, by precedence climbing. LTL formulas are expressions with more operators.

use racewalk_model::ir::{BinaryOp, UnaryOp};

use super::ast::{Connective, Expr, ExprKind, Modality};
use super::{Logic, Lost, Parsed, Parser};
use crate::diagnostics::{Pos, Problem};
use crate::limits;
use crate::token::{binary_operator, join};

const IMPLICATION: u8 = 1;
const UNTIL: u8 = 4;
/// A chain of more operands than this is regrouped, so that generated models do not make deep trees.
const LONGEST_PLAIN_CHAIN: usize = 32;

#[derive(Clone, Copy)]
enum Infix {
    Plain(BinaryOp),
    Temporal(Connective),
}

impl<'a> Parser<'a, '_> {
    pub(super) fn node(&mut self, kind: ExprKind<'a>, pos: Pos) -> Parsed<&'a Expr<'a>> {
        let depth = kind.operand_depth() + 1;
        if depth as usize > limits::NESTING {
            return self.fail(Lost::Everything, Problem::too_deep(pos));
        }
        Ok(self.arena.alloc(Expr { kind, pos, depth }))
    }

    pub(super) fn expression(&mut self) -> Parsed<&'a Expr<'a>> {
        self.binary(0)
    }

    /// An expression whose operators bind at least as tightly as `weakest`. All group to the left.
    fn binary(&mut self, weakest: u8) -> Parsed<&'a Expr<'a>> {
        let mut left = self.unary()?;
        while let Some((_, binding, _)) = self.infix().filter(|&(_, binding, _)| binding >= weakest) {
            let mut chain = Vec::new();
            while let Some((infix, _, length)) = self.infix().filter(|&(_, next, _)| next == binding) {
                self.at += length;
                chain.push((infix, self.nested(|this| this.binary(binding + 1))?));
            }
            left = self.chain(left, &chain)?;
        }
        Ok(left)
    }

    /// The binary operator that follows, how tightly it binds, and how many tokens it has.
    fn infix(&self) -> Option<(Infix, u8, usize)> {
        let plain = |text, length| binary_operator(text).map(|(op, binding)| (Infix::Plain(op), binding, length));
        if self.logic != Logic::None {
            let temporal = |connective, binding, length| Some((Infix::Temporal(connective), binding, length));
            match (self.text(), self.text_ahead(1)) {
                ("->", _) => return temporal(Connective::Implies, IMPLICATION, 1),
                ("<", "->") => return temporal(Connective::Equivalent, IMPLICATION, 2),
                _ if self.logic == Logic::Arrows => {}
                ("implies", _) => return temporal(Connective::Implies, IMPLICATION, 1),
                ("equivalent", _) => return temporal(Connective::Equivalent, IMPLICATION, 1),
                ("U" | "until" | "stronguntil", _) => return temporal(Connective::Until, UNTIL, 1),
                ("W" | "weakuntil", _) => return temporal(Connective::WeakUntil, UNTIL, 1),
                ("V" | "release", _) => return temporal(Connective::Release, UNTIL, 1),
                ("/", "\\") => return plain("&&", 2),
                ("\\", "/") => return plain("||", 2),
                _ => {}
            }
        }
        plain(self.text(), 1).filter(|_| self.text() != "-" || !self.at_separating_line_break())
    }

    fn chain(&mut self, first: &'a Expr<'a>, rest: &[(Infix, &'a Expr<'a>)]) -> Parsed<&'a Expr<'a>> {
        if let Some(op) = associative_operator(rest).filter(|_| rest.len() >= LONGEST_PLAIN_CHAIN) {
            let mut operands = vec![first];
            for &(infix, operand) in rest {
                operands.push(match infix {
                    Infix::Plain(BinaryOp::Sub) => self.node(ExprKind::Unary(UnaryOp::Negate, operand), operand.pos)?,
                    _ => operand,
                });
            }
            return self.balanced(op, &operands);
        }
        rest.iter().try_fold(first, |left, &(infix, right)| self.combine(infix, left, right))
    }

    fn balanced(&mut self, op: BinaryOp, operands: &[&'a Expr<'a>]) -> Parsed<&'a Expr<'a>> {
        if let [only] = operands {
            return Ok(only);
        }
        let (left, right) = operands.split_at(operands.len() / 2);
        let (left, right) = (self.balanced(op, left)?, self.balanced(op, right)?);
        self.combine(Infix::Plain(op), left, right)
    }

    fn combine(&mut self, infix: Infix, left: &'a Expr<'a>, right: &'a Expr<'a>) -> Parsed<&'a Expr<'a>> {
        let kind = match infix {
            Infix::Plain(op) => ExprKind::Binary(op, left, right),
            Infix::Temporal(connective) => ExprKind::Temporal(connective, left, right),
        };
        let is_plain_text =
            left.pos.macro_call.is_none() && right.pos.macro_call.is_none() && self.inline_calls.is_empty();
        let span = if is_plain_text { join(left.pos.span, right.pos.span) } else { left.pos.span };
        self.node(kind, Pos { span, ..left.pos })
    }

    fn unary(&mut self) -> Parsed<&'a Expr<'a>> {
        let pos = self.peek().pos;
        if let Some((modality, length)) = self.modality() {
            self.at += length;
            // The operand takes in comparisons and arithmetic, so `[] x > 0` means what it seems to.
            let operand = self.nested(|this| this.binary(UNTIL + 1))?;
            return self.node(ExprKind::Modal(modality, operand), pos);
        }
        let op = match self.text() {
            "-" => UnaryOp::Negate,
            "!" | "!!" => UnaryOp::Not,
            "~" => UnaryOp::Complement,
            _ => return self.operand(),
        };
        let is_double = self.advance().text == "!!";
        let mut operand = self.nested(Self::unary)?;
        if is_double {
            operand = self.node(ExprKind::Unary(op, operand), pos)?;
        }
        self.node(ExprKind::Unary(op, operand), pos)
    }

    fn modality(&self) -> Option<(Modality, usize)> {
        match (self.text(), self.text_ahead(1)) {
            _ if self.logic != Logic::Temporal => None,
            ("[", "]") => Some((Modality::Always, 2)),
            ("<", ">") => Some((Modality::Eventually, 2)),
            ("always", _) => Some((Modality::Always, 1)),
            ("eventually", _) => Some((Modality::Eventually, 1)),
            ("X" | "next", _) => Some((Modality::Next, 1)),
            _ => None,
        }
    }
}

/// The operator of a chain whose value and order of evaluation do not depend on its grouping. A subtraction counts as
/// adding the negative.
fn associative_operator(chain: &[(Infix, &Expr<'_>)]) -> Option<BinaryOp> {
    use BinaryOp::{Add, And, BitAnd, BitOr, BitXor, Mul, Or, Sub};
    let mut operators = chain.iter().map(|(infix, _)| match *infix {
        Infix::Plain(Sub) => Some(Add),
        Infix::Plain(op @ (Add | Mul | And | Or | BitAnd | BitOr | BitXor)) => Some(op),
        _ => None,
    });
    operators.next()?.filter(|&first| operators.all(|op| op == Some(first)))
}
