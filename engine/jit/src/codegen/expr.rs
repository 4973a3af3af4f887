//! Expressions.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use racewalk_model::ir::{BinaryOp, Expr, Ref, Scalar, UnaryOp};
use racewalk_report::ErrorKind;

use super::emitter::{Emitter, Offset};
use crate::layout::PROCESS_COUNT;
use crate::program::Question;
use crate::runtime::services;

/// The largest right side of `&&` or `||` that is evaluated even when it is not needed, to save a branch. The
/// processor often guesses such branches wrong, since it sees a different state each time.
const EAGER_NODES: usize = 12;

pub const BYTE: Scalar = Scalar::Unsigned(8);

impl Emitter<'_> {
    /// An expression's value, 32 bits wide.
    pub fn value(&mut self, expr: &Expr) -> Value {
        match expr {
            Expr::Const(value) => self.int(*value),
            Expr::Load(place) => self.read(place),
            Expr::Unary(UnaryOp::Not, _) | Expr::Binary(BinaryOp::And | BinaryOp::Or, ..) => self.truth_value(expr),
            Expr::Unary(op, operand) => {
                let operand = self.value(operand);
                if *op == UnaryOp::Negate { self.b.ins().ineg(operand) } else { self.b.ins().bnot(operand) }
            }
            Expr::Binary(op, ..) if comparison(*op).is_some() => self.truth_value(expr),
            Expr::Binary(op, left, right) => self.arithmetic(*op, left, right),
            Expr::Cond(test, yes, no) => self.choose(|this, otherwise| this.test(test, otherwise), yes, no),
            Expr::Pid => self.pid(),
            Expr::ProcessCount => self.load(Offset::fixed(PROCESS_COUNT), BYTE),
            Expr::Timeout => self.b.use_var(self.timeout),
            Expr::Message(field) => {
                let field = self.message_field(*field);
                self.b.use_var(field)
            }
            Expr::Len(channel) => self.channel_length(channel),
            Expr::Full(channel) => self.channel_is_full(channel),
            Expr::Poll(pattern) => self.choose(|this, no| this.poll(pattern, no), &Expr::Const(1), &Expr::Const(0)),
            Expr::FirstPid(id) => self.ask_about(Question::FirstPid(*id), &Expr::Const(0)),
            Expr::At(pid, id, location) => self.ask_about(Question::At(*id, *location), pid),
            Expr::Remote(pid, place) => self.remote(pid, place),
            Expr::LocationNumber(pid) => self.ask_about(Question::LocationNumber, pid),
            Expr::Priority(pid) => self.ask_about(Question::Priority, pid),
            Expr::AnyProgress => self.ask_about(Question::AnyProgress, &Expr::Const(0)),
            Expr::AnyAccepting => self.ask_about(Question::AnyAccepting, &Expr::Const(0)),
            Expr::HeldByOther(var, value) => {
                let variable = &self.facts.model[*var];
                let owner = variable.owner.expect("only a local is held by a process");
                let offset = self.stored_at(*var);
                self.ask_about(Question::HeldByOther(owner, offset, variable.ty.scalar), value)
            }
            Expr::Enabled(pid) => {
                let pid = self.value(pid);
                let arguments = [self.b.use_var(self.state), self.pid(), pid, self.b.use_var(self.timeout)];
                let enabled = self.call(services::enabled as *const (), &arguments);
                self.b.ins().ireduce(I32, enabled)
            }
        }
    }

    /// Goes on only if an expression is true.
    pub fn test(&mut self, expr: &Expr, otherwise: Block) {
        let next = self.b.create_block();
        self.branch(expr, next, otherwise);
        self.b.switch_to_block(next);
    }

    fn branch(&mut self, expr: &Expr, yes: Block, no: Block) {
        match expr {
            Expr::Const(value) => self.jump(if *value != 0 { yes } else { no }),
            Expr::Unary(UnaryOp::Not, operand) => self.branch(operand, no, yes),
            Expr::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) if !self.is_cheap(right) => {
                let undecided = self.b.create_block();
                if *op == BinaryOp::And {
                    self.branch(left, undecided, no)
                } else {
                    self.branch(left, yes, undecided)
                }
                self.b.switch_to_block(undecided);
                self.branch(right, yes, no);
            }
            _ => {
                let truth = self.truth(expr);
                self.b.ins().brif(truth, yes, &[], no, &[]);
            }
        }
    }

    /// Whether an expression is true, as 0 or 1 in 8 bits.
    pub fn truth(&mut self, expr: &Expr) -> Value {
        match expr {
            Expr::Unary(UnaryOp::Not, operand) => {
                let operand = self.truth(operand);
                self.b.ins().icmp_imm_u(IntCC::Equal, operand, 0)
            }
            Expr::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) if self.is_cheap(right) => {
                let (left, right) = (self.truth(left), self.truth(right));
                if *op == BinaryOp::And { self.b.ins().band(left, right) } else { self.b.ins().bor(left, right) }
            }
            Expr::Binary(op, left, right) if let Some(condition) = comparison(*op) => {
                let (left, right) = (self.value(left), self.value(right));
                self.b.ins().icmp(condition, left, right)
            }
            _ => {
                let value = match expr {
                    Expr::Binary(BinaryOp::And | BinaryOp::Or, ..) => {
                        self.choose(|this, no| this.test(expr, no), &Expr::Const(1), &Expr::Const(0))
                    }
                    _ => self.value(expr),
                };
                self.b.ins().icmp_imm_u(IntCC::NotEqual, value, 0)
            }
        }
    }

    fn truth_value(&mut self, expr: &Expr) -> Value {
        let truth = self.truth(expr);
        self.b.ins().uextend(I32, truth)
    }

    fn is_cheap(&self, expr: &Expr) -> bool {
        let needs_more = |expr: &Expr| {
            !matches!(expr, Expr::Const(_) | Expr::Load(_) | Expr::Unary(..) | Expr::Binary(..) | Expr::Pid)
        };
        expr.size() <= EAGER_NODES && !expr.contains(&needs_more) && !self.facts.model.can_fail(expr)
    }

    /// The value of `yes` if `test` goes on, or of `no` if it jumps to the block that it is given.
    fn choose(&mut self, test: impl FnOnce(&mut Self, Block), yes: &Expr, no: &Expr) -> Value {
        let (otherwise, merged) = (self.b.create_block(), self.b.create_block());
        test(self, otherwise);
        let value = self.value(yes);
        self.b.ins().jump(merged, &[value.into()]);
        self.b.switch_to_block(otherwise);
        let value = self.value(no);
        self.b.ins().jump(merged, &[value.into()]);
        self.b.switch_to_block(merged);
        self.b.append_block_param(merged, I32)
    }

    fn arithmetic(&mut self, op: BinaryOp, left: &Expr, right_expr: &Expr) -> Value {
        let (left, right) = (self.value(left), self.value(right_expr));
        let harmless_divisor = matches!(right_expr, Expr::Const(divisor) if !matches!(divisor, 0 | -1));
        let ins = self.b.ins();
        match op {
            BinaryOp::Add => ins.iadd(left, right),
            BinaryOp::Sub => ins.isub(left, right),
            BinaryOp::Mul => ins.imul(left, right),
            BinaryOp::Shl => ins.ishl(left, right),
            BinaryOp::Shr => ins.sshr(left, right),
            BinaryOp::BitAnd => ins.band(left, right),
            BinaryOp::BitOr => ins.bor(left, right),
            BinaryOp::BitXor => ins.bxor(left, right),
            BinaryOp::Div if harmless_divisor => ins.sdiv(left, right),
            BinaryOp::Rem if harmless_divisor => ins.srem(left, right),
            BinaryOp::Div | BinaryOp::Rem => self.divide(op, left, right),
            _ => unreachable!("{op:?} gives a truth value"),
        }
    }

    fn divide(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.require(right, ErrorKind::DivisionByZero);
        // The processor traps on the least integer divided by -1, so divide by 1 instead and negate.
        let (minus_one, one) = (self.b.ins().icmp_imm_s(IntCC::Equal, right, -1), self.int(1));
        let divisor = self.b.ins().select(minus_one, one, right);
        if op == BinaryOp::Rem {
            return self.b.ins().srem(left, divisor);
        }
        let (quotient, negated) = (self.b.ins().sdiv(left, divisor), self.b.ins().ineg(left));
        self.b.ins().select(minus_one, negated, quotient)
    }

    fn ask_about(&mut self, question: Question, argument: &Expr) -> Value {
        let argument = self.value(argument);
        let answer = self.ask(question, argument);
        self.b.ins().ireduce(I32, answer)
    }

    fn read(&mut self, place: &Ref) -> Value {
        let (variable, storage) = (&self.facts.model[place.var], self.facts.layout.variables[place.var.index()]);
        if storage.offset.is_none() {
            let element = self.element(place);
            return self.element_number(element, storage.own_channels.expect("only channel numbers go unstored") + 1);
        }
        let frame = self.frame(variable.owner);
        let offset = self.locate(frame, place);
        self.load(offset, variable.ty.scalar)
    }

    fn remote(&mut self, pid: &Expr, place: &Ref) -> Value {
        let variable = &self.facts.model[place.var];
        let pid = self.value(pid);
        let locals = self.ask(Question::Locals(variable.owner.expect("a remote variable is a local")), pid);
        let offset = self.locate(Offset { variable: Some(locals), fixed: 0 }, place);
        let (merged, zero) = (self.b.create_block(), self.int(0));
        let live = self.b.create_block();
        self.b.ins().brif(locals, live, &[], merged, &[zero.into()]);
        self.b.switch_to_block(live);
        let value = self.load(offset, variable.ty.scalar);
        self.b.ins().jump(merged, &[value.into()]);
        self.b.switch_to_block(merged);
        self.b.append_block_param(merged, I32)
    }

    /// Where an element of a stored variable is, in the frame that starts at `frame`.
    pub fn locate(&mut self, frame: Offset, place: &Ref) -> Offset {
        let start = self.stored_at(place.var);
        let element = self.element(place);
        self.element_offset(frame.plus(start), element, self.facts.model[place.var].ty.scalar.bytes())
    }

    /// Evaluates and checks a reference's indexes.
    pub fn element(&mut self, place: &Ref) -> Element {
        let variable = &self.facts.model[place.var];
        let mut element = Element { variable: None, fixed: 0 };
        let mut stride = variable.elements();
        for (index, &length) in place.indexes.iter().zip(&variable.dims) {
            stride /= length as usize;
            match *index {
                Expr::Const(index) if (index as u32) < length => element.fixed += index as usize * stride,
                _ => {
                    let index = self.value(index);
                    let inside = self.b.ins().icmp_imm_u(IntCC::UnsignedLessThan, index, i64::from(length));
                    self.require(inside, ErrorKind::ArrayIndex);
                    let scaled = if stride == 1 { index } else { self.b.ins().imul_imm_u(index, stride as i64) };
                    element.variable = Some(element.variable.map_or(scaled, |outer| self.b.ins().iadd(outer, scaled)));
                }
            }
        }
        element
    }

    /// Where an element is, in an array of items of this size.
    pub fn element_offset(&mut self, array: Offset, element: Element, size: usize) -> Offset {
        let offset = array.plus(element.fixed * size);
        element.variable.map_or(offset, |count| self.advance(offset, count, size))
    }

    /// An element's position plus `first`.
    pub fn element_number(&mut self, element: Element, first: usize) -> Value {
        let fixed = self.int((first + element.fixed) as i32);
        element.variable.map_or(fixed, |count| self.b.ins().iadd(count, fixed))
    }
}

/// A position among a variable's elements: the sum of both parts.
#[derive(Clone, Copy)]
pub struct Element {
    /// 32 bits wide.
    pub variable: Option<Value>,
    pub fixed: usize,
}

fn comparison(op: BinaryOp) -> Option<IntCC> {
    Some(match op {
        BinaryOp::Eq => IntCC::Equal,
        BinaryOp::Ne => IntCC::NotEqual,
        BinaryOp::Lt => IntCC::SignedLessThan,
        BinaryOp::Le => IntCC::SignedLessThanOrEqual,
        BinaryOp::Gt => IntCC::SignedGreaterThan,
        BinaryOp::Ge => IntCC::SignedGreaterThanOrEqual,
        _ => return None,
    })
}
