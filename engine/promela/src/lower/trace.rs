//! `trace` and `notrace` blocks: automata over sends and receives.
//!
//! The automaton's location is a global. Every send and receive of the model gets effects that move it, if the block
//! mentions that end of the channel.

use racewalk_model::ir::{BinaryOp, Demand, Edge, Effect, Expr, Scalar, SiteId, Trigger, VarId};
use racewalk_report::ErrorKind;

use super::automaton::Setting;
use super::graph::Graph;
use super::{Lowering, fold, scalar, walk};
use crate::diagnostics::Pos;
use crate::syntax::ast::{Body, Direction, Head};

pub struct Trace<'a> {
    graph: Graph<'a>,
    is_negated: bool,
    site: SiteId,
    pos: Pos,
}

/// A send or a receive, with the value that each field must have.
struct Operation {
    end: Direction,
    channel: Expr,
    fields: Vec<Option<Expr>>,
}

struct Monitor {
    variable: VarId,
    is_negated: bool,
    /// From, on what, and to where.
    moves: Vec<(i32, Operation, i32)>,
    /// The closing brace, which is also where a `notrace` rests once it cannot match.
    end: i32,
    /// Where a run may stop.
    valid_ends: Vec<i32>,
    /// Whether it is anywhere else.
    unfinished: VarId,
}

fn operation(edge: &Edge) -> Option<Operation> {
    let (end, channel, fields) = match &edge.trigger {
        Trigger::Send(send) => {
            let constant = |field: &Expr| matches!(field, Expr::Const(_)).then(|| field.clone());
            (Direction::Send, &send.channel, send.fields.iter().map(constant).collect())
        }
        Trigger::Receive(receive) => (Direction::Receive, &receive.pattern.channel, receive.pattern.fields.clone()),
        _ => return None,
    };
    Some(Operation { end, channel: channel.clone(), fields })
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn trace_block(&mut self, head: Head<'a>, is_negated: bool, body: Body<'a>) {
        if self.trace.is_some() {
            self.error("redeclared", head.pos, "a model can have only one `trace` or `notrace` block");
        }
        let scope = self.names.open_scope();
        self.is_in_trace = true;
        let graph = self.graph("", body);
        self.is_in_trace = false;
        self.names.close_scope(scope);
        for node in &graph.nodes {
            if matches!(node.trigger(), Some(Trigger::Always | Trigger::When(_))) {
                self.error("misplaced", node.pos, "a `trace` or `notrace` block can hold only sends and receives");
            }
        }
        self.trace = Some(Trace { graph, is_negated, site: self.made_up_site(head.excerpt), pos: head.pos });
    }

    pub(super) fn weave_trace(&mut self) {
        let Some(Trace { graph, is_negated, site, pos }) = self.trace.take() else { return };
        let locations = self.lay_out(&graph, Setting::default()).locations;
        let is_end = |edges: &[Edge]| edges.iter().any(|edge| matches!(edge.trigger, Trigger::Exit));
        let end = locations.iter().position(|location| is_end(&location.edges)).unwrap_or(locations.len()) as i32;
        let valid_ends = (0..).zip(&locations).filter(|(_, at)| at.valid_end).map(|(number, _)| number);
        let mut monitor = Monitor {
            variable: self.internal_variable("trace", Scalar::Int, site),
            is_negated,
            moves: Vec::new(),
            end,
            valid_ends: valid_ends.chain((end as usize == locations.len()).then_some(end)).collect(),
            unfinished: self.internal_variable("unfinished", Scalar::Unsigned(1), site),
        };
        self.model.unfinished = Some(monitor.unfinished);
        self.add_setup(site, vec![monitor.note_if_unfinished()]);
        let mut size = monitor.valid_ends.len();
        for (from, edge) in (0..).zip(&locations).flat_map(|(from, at)| at.edges.iter().map(move |edge| (from, edge))) {
            monitor.moves.extend(operation(edge).map(|operation| (from, operation, edge.target as i32)));
            walk::trigger(edge, &mut |expr| size += 8 + walk::size(expr));
        }
        for index in 0..self.processes.len() {
            let mut graph = std::mem::take(&mut self.processes[index].graph);
            for step in graph.steps_mut() {
                if matches!(step.edge.trigger, Trigger::Exit) {
                    step.edge.effects.push(monitor.excuse_if_last_process());
                }
                let Some(actual) = operation(&step.edge) else { continue };
                if self.charge(4 * size * walk::size(&actual.channel), pos).is_some() {
                    step.edge.effects.splice(0..0, monitor.effects(&actual));
                }
            }
            self.processes[index].graph = graph;
        }
    }
}

impl Monitor {
    fn note_if_unfinished(&self) -> Effect {
        let is_elsewhere = |&end: &i32| Expr::binary(BinaryOp::Ne, Expr::Load(scalar(self.variable)), Expr::Const(end));
        Effect::Assign(
            scalar(self.unfinished),
            fold::joined(BinaryOp::And, 1, self.valid_ends.iter().map(is_elsewhere).collect()),
        )
    }

    /// As in SPIN, a run in which every process finishes may stop anywhere.
    fn excuse_if_last_process(&self) -> Effect {
        let others_remain = Expr::binary(BinaryOp::Gt, Expr::ProcessCount, Expr::Const(1));
        Effect::Assign(
            scalar(self.unfinished),
            Expr::binary(BinaryOp::And, Expr::Load(scalar(self.unfinished)), others_remain),
        )
    }

    fn effects(&self, actual: &Operation) -> Vec<Effect> {
        let equal = |left: Expr, right: &Expr| fold::binary(BinaryOp::Eq, left, right.clone());
        let location = || Expr::Load(scalar(self.variable));
        let (mut is_watched, mut matches, mut targets) = (Vec::new(), Vec::new(), Vec::new());
        for (from, wanted, to) in self.moves.iter().filter(|(_, wanted, _)| wanted.end == actual.end) {
            let is_channel = equal(actual.channel.clone(), &wanted.channel);
            let fields = wanted.fields.iter().take(actual.fields.len()).enumerate();
            let field_tests = fields.filter_map(|(field, value)| Some(equal(Expr::Message(field), value.as_ref()?)));
            let tests = [equal(location(), &Expr::Const(*from)), is_channel.clone()].into_iter().chain(field_tests);
            let is_match = fold::joined(BinaryOp::And, 1, tests.collect());
            targets.push(fold::conditional(is_match.clone(), Expr::Const(*to), Expr::Const(0)));
            matches.push(is_match);
            is_watched.push(is_channel);
        }
        if is_watched.is_empty() {
            return Vec::new();
        }
        let is_watched = fold::joined(BinaryOp::Or, 0, is_watched);
        let matches = fold::joined(BinaryOp::Add, 0, matches);
        let target = fold::joined(BinaryOp::BitOr, 0, targets);
        let is_one_match = equal(matches.clone(), &Expr::Const(1));
        let (is_allowed, unmatched) = if self.is_negated {
            let goes_on = fold::binary(
                BinaryOp::And,
                is_one_match.clone(),
                fold::not(equal(target.clone(), &Expr::Const(self.end))),
            );
            (fold::binary(BinaryOp::Or, fold::not(matches), goes_on), Expr::Const(self.end))
        } else {
            (is_one_match.clone(), location())
        };
        let holds = fold::binary(BinaryOp::Or, fold::not(is_watched.clone()), is_allowed);
        let next = fold::conditional(is_watched, fold::conditional(is_one_match, target, unmatched), location());
        vec![
            Effect::Assert(Demand { kind: ErrorKind::Trace, holds }),
            Effect::Assign(scalar(self.variable), next),
            self.note_if_unfinished(),
        ]
    }
}
