//! `xr` and `xs`: a process's promise that it alone uses one end of a channel.
//!
//! Each promise is a local that holds the channel's number, and each use of that end of any channel demands that no
//! other process holds it.

use racewalk_model::ir::{BinaryOp, Demand, Effect, Expr, Scalar, VarId};
use racewalk_report::ErrorKind;

use super::{Lowering, fold, scalar, walk};
use crate::diagnostics::Pos;
use crate::syntax::ast::{Direction, Path, Statement};

#[derive(Default)]
pub struct Exclusive {
    promises: Vec<(Direction, VarId)>,
}

/// A statement's use of a channel.
pub struct ChannelUse {
    channel: Expr,
    ends: &'static [Direction],
    /// False when the statement does not get as far as this use.
    is_reached: Expr,
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn declare_exclusive(&mut self, end: Direction, channels: &[Path<'a>], statement: &Statement<'a>) {
        if self.owner.is_none() {
            return self.error("misplaced", statement.pos, "`xr` and `xs` can only be in a process");
        }
        let site = self.made_up_site(statement.excerpt);
        for path in channels {
            let Some(channel) = self.channel(path) else { continue };
            let held =
                self.internal_variable(if end == Direction::Send { "xs" } else { "xr" }, Scalar::Unsigned(8), site);
            self.add_setup(site, vec![Effect::Assign(scalar(held), channel)]);
            self.exclusive.promises.push((end, held));
        }
    }

    pub(super) fn note_channel_use(&mut self, channel: &Expr, ends: &'static [Direction]) {
        if self.mentions.exclusive_channels && self.charge(walk::size(channel), self.context_pos()).is_some() {
            self.context.channel_uses.push(ChannelUse { channel: channel.clone(), ends, is_reached: Expr::Const(1) });
        }
    }

    /// The place of the latest statement or declaration.
    fn context_pos(&self) -> Pos {
        self.model.sites.last().map(|site| site.span).unwrap_or_default().into()
    }

    /// Notes that the uses from `start` on happen only if the truth of `guard` is `when`.
    pub(super) fn guard_channel_uses(&mut self, start: usize, guard: &Expr, when: bool, pos: Pos) {
        let uses = self.context.channel_uses.len() - start;
        if uses == 0 || self.charge(uses * walk::size(guard), pos).is_none() {
            return;
        }
        for usage in &mut self.context.channel_uses[start..] {
            let guard = if when { guard.clone() } else { fold::not(guard.clone()) };
            usage.is_reached =
                fold::binary(BinaryOp::And, guard, std::mem::replace(&mut usage.is_reached, Expr::Const(1)));
        }
    }

    pub(super) fn weave_exclusive(&mut self) {
        if self.exclusive.promises.is_empty() {
            return;
        }
        for index in 0..self.processes.len() {
            let mut graph = std::mem::take(&mut self.processes[index].graph);
            for step in graph.steps_mut() {
                let pos = self.model[step.edge.site].span.into();
                let uses = std::mem::take(&mut step.channel_uses);
                step.edge.demands.extend(uses.into_iter().filter_map(|usage| self.demand(usage, pos)));
            }
            self.processes[index].graph = graph;
        }
    }

    fn demand(&mut self, usage: ChannelUse, pos: Pos) -> Option<Demand> {
        self.charge(self.exclusive.promises.len() * (2 + walk::size(&usage.channel)), pos)?;
        let rivals = self.exclusive.promises.iter().filter(|(end, _)| usage.ends.contains(end));
        let held: Vec<Expr> =
            rivals.map(|&(_, held)| Expr::HeldByOther(held, Box::new(usage.channel.clone()))).collect();
        (!held.is_empty()).then(|| {
            let is_broken = fold::binary(BinaryOp::And, usage.is_reached, fold::joined(BinaryOp::Or, 0, held));
            Demand { kind: ErrorKind::XrXs, holds: fold::not(is_broken) }
        })
    }
}
