//! `if` and `do`, and `for` and `select`, which stand for them.

use racewalk_model::ir::{BinaryOp, Edge, Effect, Expr, Pattern, Receive, Ref, Scalar, Send, SiteId, Trigger};

use super::action::{doing, when};
use super::flow::{Flow, Piece};
use super::graph::{NodeId, NodeKind};
use super::reference::{Part, path_pos};
use super::types::Type;
use super::{fold, scalar};
use crate::syntax::ast::{BlockKind, Direction, Domain, Excerpt, ExprKind, For, Path, Select, Statement};

/// The widest range of a `select` that SPIN makes a single choice of.
const WIDEST_CHOICE: i64 = 32;

/// A loop that counts up.
struct Counting {
    counter: Ref,
    start: Expr,
    /// Whether to go round again.
    test: Expr,
    /// What opens each round.
    preamble: Vec<Edge>,
}

impl<'a> Flow<'_, 'a, '_> {
    pub fn if_statement(&mut self, options: &[&[Statement<'a>]], close: Excerpt<'a>) -> Piece {
        let options = self.options(options);
        let site = self.site(close);
        self.branches(&options, site)
    }

    pub fn do_statement(&mut self, options: &[&[Statement<'a>]], close: Excerpt<'a>) -> Piece {
        let site = self.site(close);
        self.repetition(site, |this, _| this.options(options))
    }

    fn options(&mut self, options: &[&[Statement<'a>]]) -> Vec<Piece> {
        let pos = self.pos;
        let pieces: Vec<Piece> = options.iter().map(|option| self.steps(option, true)).collect();
        for piece in &pieces {
            if let NodeKind::Jump(site) = self.graph.nodes[piece.first].kind {
                self.lowering.watch(site);
            }
        }
        self.pos = pos;
        pieces
    }

    fn choice(&mut self, options: &[Piece], is_loop: bool) -> NodeId {
        let mut options: Vec<NodeId> = options.iter().map(|option| option.first).collect();
        options.sort_by_key(|&first| self.graph.nodes[first].is_else());
        let choice = self.add(NodeKind::Choice { options, is_loop });
        self.number(choice)
    }

    fn branches(&mut self, options: &[Piece], close: SiteId) -> Piece {
        let (choice, join) = (self.choice(options, false), self.join(close));
        options.iter().for_each(|option| self.graph.nodes[option.exit].next = join);
        Piece { first: choice, ..join.into() }
    }

    /// `read` is given the loop's exit.
    fn repetition(&mut self, close: SiteId, read: impl FnOnce(&mut Self, NodeId) -> Vec<Piece>) -> Piece {
        let exit = self.add(NodeKind::Jump(close));
        self.loop_exits.push(exit);
        let options = read(self, exit);
        self.loop_exits.pop();
        let (choice, back) = (self.choice(&options, true), self.add(NodeKind::Link));
        self.graph.nodes[back].next = choice;
        self.number(back);
        options.iter().for_each(|option| self.graph.nodes[option.exit].next = back);
        Piece { first: choice, ..self.number(exit).into() }
    }

    pub fn for_statement(&mut self, source: &For<'a>, statement: &Statement<'a>) -> Option<Piece> {
        let counting = self.for_counting(source, statement.excerpt).unwrap_or_else(|| self.stand_in());
        let (start, repetition) = self.counting_loop(counting, statement.excerpt, Some(source.body));
        // As in SPIN, a jump to the label does not set the counter again.
        self.label(statement.labels, repetition.first);
        Some(self.then(start, repetition))
    }

    /// After an error in its head, a loop's body is still checked.
    fn stand_in(&mut self) -> Counting {
        let counter = scalar(self.lowering.internal_variable("", Scalar::Int, SiteId::default()));
        Counting { counter, start: Expr::Const(0), test: Expr::Const(0), preamble: Vec::new() }
    }

    fn for_counting(&mut self, source: &For<'a>, head: Excerpt<'a>) -> Option<Counting> {
        let (start, end) = match source.domain {
            Domain::Range(low, high) => (self.lowering.operand(low), self.lowering.operand(high)),
            Domain::In(path) => match self.lowering.part(path)?.shape.length {
                Some(length) => (Expr::Const(0), Expr::Const(length as i32 - 1)),
                None => return self.rotation(source.counter, path, head),
            },
        };
        self.up_to(source.counter, start, BinaryOp::Le, end)
    }

    fn up_to(&mut self, counter: Path<'a>, start: Expr, comparison: BinaryOp, end: Expr) -> Option<Counting> {
        let counter = self.lowering.variable(counter)?;
        let test = fold::binary(comparison, Expr::Load(counter.clone()), end);
        Some(Counting { counter, start, test, preamble: Vec::new() })
    }

    /// `for (message in channel)` takes each message out and puts it back.
    fn rotation(&mut self, message: Path<'a>, path: Path<'a>, head: Excerpt<'a>) -> Option<Counting> {
        let message: Part<'a> = self.lowering.part(message)?;
        if !matches!(message.shape.element, Type::Structure(_)) {
            let text = "after `in` comes an array, or a channel if there is a structure before it";
            return self.lowering.refuse("type", path_pos(path), text);
        }
        let (channel, variables) = (self.lowering.channel(path)?, self.lowering.values_of(&message)?);
        self.lowering.note_channel_use(&channel, &[Direction::Send, Direction::Receive]);
        let site = self.site(head);
        let new_counter = || self.lowering.internal_variable("for", Scalar::Unsigned(16), site);
        let counter = scalar(*self.counters.entry(self.scope).or_insert_with(new_counter));

        let pattern = Pattern { channel: channel.clone(), fields: vec![None; variables.len()], anywhere: false };
        let effects =
            variables.iter().zip(0..).map(|(to, field)| Effect::Assign(to.clone(), Expr::Message(field))).collect();
        let receive = Edge { trigger: Trigger::Receive(Receive { pattern, keep: false }), effects, ..Edge::default() };
        let fields = variables.into_iter().map(Expr::Load).collect();
        let send = Send { channel: channel.clone(), fields, sorted: false, buffered_only: false };
        let send = Edge { trigger: Trigger::Send(send), ..Edge::default() };
        let test = Expr::binary(BinaryOp::Lt, Expr::Load(counter.clone()), Expr::Len(Box::new(channel)));
        Some(Counting { counter, start: Expr::Const(0), test, preamble: vec![receive, send] })
    }

    /// The step that sets the counter, and the loop. One without a body may be left in any round.
    fn counting_loop(
        &mut self,
        counting: Counting,
        head: Excerpt<'a>,
        body: Option<&[Statement<'a>]>,
    ) -> (Piece, Piece) {
        let Counting { counter, start, test, preamble } = counting;
        let (site, pos) = (self.watched_site(head), self.pos);
        let increment =
            Effect::Assign(counter.clone(), Expr::binary(BinaryOp::Add, Expr::Load(counter.clone()), Expr::Const(1)));
        let start = self.step(doing(vec![Effect::Assign(counter, start)]), site);
        let repetition = self.repetition(site, |this, exit| {
            let mut round = this.step(when(test), site);
            for edge in preamble {
                let step = this.step(edge, site);
                round = this.then(round, step);
            }
            if let Some(body) = body.and_then(|body| this.scoped(BlockKind::Plain, |this| this.sequence(body, false))) {
                round = this.then(round, body);
            }
            this.pos = pos;
            let increment = this.step(doing(vec![increment]), site);
            let otherwise = body.map(|_| this.else_step(site));
            let leave = this.jump(site, exit);
            vec![this.then(otherwise, leave), this.then(round, increment)]
        });
        (start, repetition)
    }

    pub fn select(&mut self, source: &Select<'a>, statement: &Statement<'a>) -> Option<Piece> {
        let (low, high) = (self.lowering.operand(source.low), self.lowering.operand(source.high));
        let counting = self.up_to(source.variable, low, BinaryOp::Lt, high).unwrap_or_else(|| self.stand_in());
        if let (ExprKind::Number(low), ExprKind::Number(high)) = (source.low.kind, source.high.kind) {
            if low > high {
                self.lowering.error(
                    "out_of_range",
                    source.low.pos,
                    format!("there is no value from {low} up to {high}"),
                );
            } else if source.is_literal && i64::from(high) - i64::from(low) <= WIDEST_CHOICE {
                let site = self.watched_site(statement.excerpt);
                let assign = |value| doing(vec![Effect::Assign(counting.counter.clone(), Expr::Const(value))]);
                let options: Vec<Piece> = (low..=high).map(|value| self.step(assign(value), site)).collect();
                let piece = self.branches(&options, site);
                self.label(statement.labels, piece.first);
                return Some(piece);
            }
        }
        let (start, repetition) = self.counting_loop(counting, statement.excerpt, None);
        self.label(statement.labels, if source.is_literal { start.first } else { repetition.first });
        Some(self.then(start, repetition))
    }
}
