//! The value of the expression in an `#if`, in C's 64-bit arithmetic.

use racewalk_model::ir::BinaryOp;

use super::expand::Pending;
use super::{Halt, Preprocessor};
use crate::diagnostics::{Pos, Problem};
use crate::limits;
use crate::token::{Kind, Token, binary_operator};

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn condition(&mut self, directive: Token<'a>, line: Vec<Token<'a>>) -> Result<bool, Halt> {
        let mut pending = Pending::from(line);
        let mut tokens = Vec::new();
        while let Some(mut token) = self.next_expanded(&mut pending)? {
            if token.text == "defined" {
                let mut name = self.next_unexpanded(&mut pending)?;
                if name.is_some_and(|open| open.text == "(") {
                    name = self.next_unexpanded(&mut pending)?;
                    let close = self.next_unexpanded(&mut pending)?;
                    name = name.filter(|_| close.is_some_and(|close| close.text == ")"));
                }
                let Some(name) = name.filter(|name| name.kind == Kind::Word) else {
                    self.malformed(token.pos, "`defined` needs the name of a macro");
                    return Ok(false);
                };
                self.sight_use(name);
                (token.kind, token.text) = (Kind::Number, if self.macros.contains_key(name.text) { "1" } else { "0" });
            }
            tokens.push(token);
        }
        let mut evaluator = Evaluator { tokens: &tokens, directive: directive.pos, depth: 0 };
        let value = evaluator.conditional(true).and_then(|value| match evaluator.tokens {
            [] => Ok(value),
            _ => Err(evaluator.expected("an operator")),
        });
        Ok(value.map_err(|problem| self.diagnostics.report(*problem)).is_ok_and(|value| value != 0))
    }
}

type Value = Result<i64, Box<Problem>>;

/// Each method takes whether its value is `needed`: dividing by zero is no error in an operand that C skips.
struct Evaluator<'t, 'a> {
    tokens: &'t [Token<'a>],
    directive: Pos,
    depth: usize,
}

impl Evaluator<'_, '_> {
    fn pos(&self) -> Pos {
        self.tokens.first().map_or(self.directive, |token| token.pos)
    }

    fn expected(&self, what: &str) -> Box<Problem> {
        let stray = self.tokens.first().and_then(crate::stray::explain);
        Box::new(stray.unwrap_or(Problem::error("directive", self.pos(), format!("expected {what} in this condition"))))
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.tokens.first().is_some_and(|token| token.text == text);
        self.tokens = &self.tokens[usize::from(found)..];
        found
    }

    fn nested(&mut self, evaluate: impl FnOnce(&mut Self) -> Value) -> Value {
        self.depth += 1;
        if self.depth > limits::NESTING {
            return Err(Box::new(Problem::too_deep(self.pos())));
        }
        evaluate(self).inspect(|_| self.depth -= 1)
    }

    fn conditional(&mut self, needed: bool) -> Value {
        let test = self.binary(0, needed)?;
        if !self.eat("?") {
            return Ok(test);
        }
        let if_true = self.nested(|this| this.conditional(needed && test != 0))?;
        if !self.eat(":") {
            return Err(self.expected("`:`"));
        }
        let if_false = self.nested(|this| this.conditional(needed && test == 0))?;
        Ok(if test != 0 { if_true } else { if_false })
    }

    fn binary(&mut self, weakest: u8, needed: bool) -> Value {
        let mut left = self.operand(needed)?;
        while let Some((op, binding)) = self.tokens.first().and_then(|token| binary_operator(token.text)) {
            if binding < weakest {
                break;
            }
            let pos = self.pos();
            self.tokens = &self.tokens[1..];
            let is_decided = matches!((op, left != 0), (BinaryOp::And, false) | (BinaryOp::Or, true));
            let right = self.nested(|this| this.binary(binding + 1, needed && !is_decided))?;
            left = match apply(op, left, right) {
                None if needed => return Err(Box::new(Problem::error("directive", pos, "this divides by zero"))),
                value => value.unwrap_or(0),
            };
        }
        Ok(left)
    }

    fn operand(&mut self, needed: bool) -> Value {
        let Some((token, rest)) = self.tokens.split_first() else { return Err(self.expected("a value")) };
        let prefix: Option<fn(i64) -> i64> = match token.text {
            "+" => Some(|value| value),
            "-" => Some(i64::wrapping_neg),
            "~" => Some(|value| !value),
            "!" => Some(|value| i64::from(value == 0)),
            "!!" => Some(|value| i64::from(value != 0)),
            _ => None,
        };
        if let Some(prefix) = prefix {
            self.tokens = rest;
            return self.nested(|this| this.operand(needed)).map(prefix);
        }
        if self.eat("(") {
            let value = self.nested(|this| this.conditional(needed))?;
            return if self.eat(")") { Ok(value) } else { Err(self.expected("`)`")) };
        }
        let value = match token.kind {
            Kind::Word => Some(0),
            Kind::Number => c_integer(token.text),
            Kind::Character => token.character_code().map(i64::from),
            _ => None,
        };
        value.ok_or_else(|| self.expected("a value")).inspect(|_| self.tokens = rest)
    }
}

fn c_integer(text: &str) -> Option<i64> {
    let text = text.trim_end_matches(['u', 'U', 'l', 'L']);
    let (digits, base) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', b'b' | b'B', ..] => (&text[2..], 2),
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    };
    u64::from_str_radix(digits, base).ok().map(|value| value as i64)
}

fn apply(op: BinaryOp, left: i64, right: i64) -> Option<i64> {
    match op {
        BinaryOp::Div | BinaryOp::Rem if right == 0 => None,
        BinaryOp::Add => Some(left.wrapping_add(right)),
        BinaryOp::Sub => Some(left.wrapping_sub(right)),
        BinaryOp::Mul => Some(left.wrapping_mul(right)),
        BinaryOp::Div => Some(left.wrapping_div(right)),
        BinaryOp::Rem => Some(left.wrapping_rem(right)),
        BinaryOp::Shl => Some(left.wrapping_shl(right as u32)),
        BinaryOp::Shr => Some(left.wrapping_shr(right as u32)),
        BinaryOp::BitAnd => Some(left & right),
        BinaryOp::BitOr => Some(left | right),
        BinaryOp::BitXor => Some(left ^ right),
        BinaryOp::And | BinaryOp::Or => op.apply(i32::from(left != 0), i32::from(right != 0)).map(i64::from),
        _comparison => op.apply(left.cmp(&right) as i32, 0).map(i64::from),
    }
}
