//! Expressions.

use std::ops::RangeInclusive;

use racewalk_model::ir::{BinaryOp, Effect, Expr};

use super::exclusive::ChannelUse;
use super::names::Meaning;
use super::reference::bare_name;
use super::{Lowering, fold, scalar};
use crate::diagnostics::{Pos, Problem};
use crate::syntax::ast::{self, Connective, Direction, ExprKind, Path, Probe, ProcessQuery};

/// What lowering the expressions of one statement leaves besides their values.
#[derive(Default)]
pub struct Context {
    /// Whether a `run` may come, which is so for one that the statement is sure to evaluate.
    pub may_run: bool,
    pub run: Option<Effect>,
    pub channel_uses: Vec<ChannelUse>,
}

impl<'a> Lowering<'a, '_> {
    /// After an error it gives a stand-in.
    pub(super) fn expr(&mut self, expr: &ast::Expr<'a>) -> Expr {
        match expr.kind {
            ExprKind::Number(value) => Expr::Const(value),
            ExprKind::Unary(op, operand) => fold::unary(op, self.expr(operand)),
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                let left = self.operand(left);
                let right = self.guarded_operand(right, &left, op == BinaryOp::And);
                fold::binary(op, left, right)
            }
            ExprKind::Binary(op, left, right) => fold::binary(op, self.expr(left), self.expr(right)),
            ExprKind::Temporal(Connective::Implies, left, right) => {
                fold::binary(BinaryOp::Or, fold::not(self.operand(left)), self.operand(right))
            }
            ExprKind::Temporal(Connective::Equivalent, left, right) => {
                fold::binary(BinaryOp::Eq, fold::not(self.operand(left)), fold::not(self.operand(right)))
            }
            ExprKind::Conditional(test, yes, no) => {
                let test = self.operand(test);
                let (yes, no) = (self.guarded_operand(yes, &test, true), self.guarded_operand(no, &test, false));
                fold::conditional(test, yes, no)
            }
            _ => self.leaf_expr(expr).unwrap_or(Expr::Pid),
        }
    }

    /// An expression in which `run` may not be.
    pub(super) fn operand(&mut self, expr: &ast::Expr<'a>) -> Expr {
        let may_run = std::mem::take(&mut self.context.may_run);
        let value = self.expr(expr);
        self.context.may_run = may_run;
        value
    }

    /// An operand that is evaluated only if the truth of `guard` is `when`.
    fn guarded_operand(&mut self, expr: &ast::Expr<'a>, guard: &Expr, when: bool) -> Expr {
        let earlier_uses = self.context.channel_uses.len();
        let value = self.operand(expr);
        self.guard_channel_uses(earlier_uses, guard, when, expr.pos);
        value
    }

    fn leaf_expr(&mut self, expr: &ast::Expr<'a>) -> Option<Expr> {
        match expr.kind {
            ExprKind::Named(path) => self.named(path),
            ExprKind::Timeout => Some(Expr::Timeout),
            ExprKind::NonProgress => Some(fold::not(Expr::AnyProgress)),
            ExprKind::Probe(probe, channel) => self.probe(probe, channel),
            ExprKind::Poll(pattern) => self.poll(pattern),
            ExprKind::OfProcess(query, pid) => Some((match query {
                ProcessQuery::Enabled => Expr::Enabled,
                ProcessQuery::Priority => Expr::Priority,
                ProcessQuery::LocationNumber => Expr::LocationNumber,
            })(Box::new(self.operand(pid)))),
            ExprKind::Run(run) => self.run(run, expr.pos),
            ExprKind::At(process, label) => self.remote_label(process, *label),
            ExprKind::Remote(process, variable) => self.remote_variable(process, variable),
            _ => {
                let problem =
                    Problem::error("type", expr.pos, "a temporal formula is true or false of a run, and has no value");
                self.diagnostics.fail(problem.help("put brackets around the comparison that the operator applies to"))
            }
        }
    }

    pub(super) fn named(&mut self, path: Path<'a>) -> Option<Expr> {
        let pos = path[0].name.pos;
        match bare_name(path) {
            Some("_") if self.is_in_trace => Some(Expr::Message(0)),
            Some("_") => self.refuse("type", pos, "`_` can be written, but not read"),
            Some("_nr_pr") => Some(Expr::ProcessCount),
            Some("_last") => self.last.map(|last| Expr::Load(scalar(last))),
            Some("_pid") => self.own_pid(pos),
            Some("_priority") => self.own_pid(pos).map(|pid| Expr::Priority(Box::new(pid))),
            _ => self.symbol(path).or_else(|| self.variable(path).map(Expr::Load)),
        }
    }

    /// The value of a path that is an `mtype` name.
    pub(super) fn symbol(&self, path: Path<'a>) -> Option<Expr> {
        match self.names.meaning(bare_name(path)?)? {
            &Meaning::Symbol { value, .. } => Some(Expr::Const(value)),
            _ => None,
        }
    }

    pub(super) fn own_pid(&mut self, pos: Pos) -> Option<Expr> {
        self.owner
            .map(|_| Expr::Pid)
            .or_else(|| self.refuse("misplaced", pos, "this has a value only inside a process"))
    }

    fn probe(&mut self, probe: Probe, path: Path<'a>) -> Option<Expr> {
        let channel = self.channel(path)?;
        // Only the receiver can make `nempty` false, and only the sender `nfull`.
        let ends: &[Direction] = match probe {
            Probe::NotEmpty => &[Direction::Receive],
            Probe::NotFull => &[Direction::Send],
            Probe::Len | Probe::Empty | Probe::Full => &[Direction::Send, Direction::Receive],
        };
        self.note_channel_use(&channel, ends);
        let channel = Box::new(channel);
        Some(match probe {
            Probe::Len => Expr::Len(channel),
            Probe::Empty => Expr::binary(BinaryOp::Eq, Expr::Len(channel), Expr::Const(0)),
            Probe::NotEmpty => Expr::binary(BinaryOp::Ne, Expr::Len(channel), Expr::Const(0)),
            Probe::Full => Expr::Full(channel),
            Probe::NotFull => fold::not(Expr::Full(channel)),
        })
    }

    /// `what` says what the value is for.
    pub(super) fn constant_in(&mut self, expr: &ast::Expr<'a>, range: RangeInclusive<i32>, what: &str) -> Option<i32> {
        let errors = self.diagnostics.errors();
        let value = match self.operand(expr) {
            _ if self.diagnostics.errors() > errors => return None,
            Expr::Const(value) => Some(value),
            Expr::Load(variable) if variable.indexes.is_empty() => {
                self.declared[variable.var.index()].constant.inspect(|value| {
                    let message = format!("{what} is fixed at {value}, the first value of this variable");
                    self.diagnostics.report(Problem::warning("not_constant", expr.pos, message));
                })
            }
            _ => None,
        };
        let Some(value) = value else {
            let problem = Problem::error("not_constant", expr.pos, format!("{what} must be a constant"));
            return self.diagnostics.fail(problem.help("name a constant with `#define`"));
        };
        let bounds = match range.clone().into_inner() {
            _ if range.contains(&value) => return Some(value),
            (low, i32::MAX) => format!("at least {low}"),
            (low, high) => format!("from {low} to {high}"),
        };
        self.refuse("out_of_range", expr.pos, format!("{what} must be {bounds}, but is {value}"))
    }
}
