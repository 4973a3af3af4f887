//! The statements that are one step.

use racewalk_model::ir::{BinaryOp, Demand, Edge, Effect, Expr, Scalar, SiteId, Trigger};
use racewalk_report::ErrorKind;

use super::graph::Step;
use super::reference::{bare_name, path_pos};
use super::{Lowering, fold};
use crate::syntax::ast::{self, Action, ExprKind, Path};

pub fn when(condition: Expr) -> Edge {
    let trigger = match condition {
        Expr::Const(value) if value != 0 => Trigger::Always,
        _ => Trigger::When(condition),
    };
    Edge { trigger, ..Edge::default() }
}

pub fn doing(effects: Vec<Effect>) -> Edge {
    Edge { effects, ..Edge::default() }
}

/// An effect that does nothing but meet the run-time errors of a value.
pub fn evaluation(value: Expr) -> Effect {
    Effect::Assert(Demand { kind: ErrorKind::Assertion, holds: fold::binary(BinaryOp::BitOr, value, Expr::Const(1)) })
}

impl<'a> Lowering<'a, '_> {
    /// Makes a step of an edge, together with what its expressions left in the context.
    pub(super) fn step(&mut self, mut edge: Edge, site: SiteId) -> Step {
        let context = std::mem::take(&mut self.context);
        edge.effects.splice(0..0, context.run);
        Step { edge: Edge { site, ..edge }, channel_uses: context.channel_uses, is_else: false }
    }

    /// After an error it gives a stand-in.
    pub(super) fn action(&mut self, action: &Action<'a>) -> Edge {
        self.context.may_run = match action {
            Action::Condition(condition) => matches!(condition.kind, ExprKind::Run(_)),
            Action::Assign(..) | Action::Assert(_) | Action::Print { .. } => true,
            _ => false,
        };
        let edge = match *action {
            Action::Condition(condition) => {
                let value = self.expr(condition);
                Some(if self.context.run.is_some() { Edge::default() } else { when(value) })
            }
            Action::Assign(target, value) => self.assignment(target, value).map(|effect| doing(vec![effect])),
            Action::Count(target, op) => self.variable(target).map(|target| {
                let value = Expr::binary(op, Expr::Load(target.clone()), Expr::Const(1));
                doing(vec![Effect::Assign(target, value)])
            }),
            Action::Assert(condition) => {
                Some(doing(vec![Effect::Assert(Demand { kind: ErrorKind::Assertion, holds: self.expr(condition) })]))
            }
            Action::Print { format, values } => Some(doing(vec![self.print(format, values)])),
            Action::Send { channel, values, sorted } => self.send(channel, values, sorted),
            Action::Receive { pattern, keep } => self.receive(&pattern, keep),
            Action::SetPriority { pid, priority } => {
                Some(doing(vec![Effect::SetPriority { pid: self.expr(pid), priority: self.expr(priority) }]))
            }
        };
        self.context.may_run = false;
        edge.unwrap_or_default()
    }

    pub(super) fn assignment(&mut self, target: Path<'a>, value: &ast::Expr<'a>) -> Option<Effect> {
        match bare_name(target) {
            Some("_") => Some(evaluation(self.expr(value))),
            Some("_priority") => {
                Some(Effect::SetPriority { pid: self.own_pid(path_pos(target))?, priority: self.expr(value) })
            }
            _ => {
                let variable = self.variable(target);
                let scalar = variable.as_ref().map(|variable| self.model[variable.var].ty.scalar);
                let name = target[target.len() - 1].name.text;
                let value = self.value_for(scalar.unwrap_or(Scalar::Int), name, value);
                Some(Effect::Assign(variable?, value))
            }
        }
    }
}
