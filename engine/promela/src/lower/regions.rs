//! The statements that cover others: braces, `atomic`, `d_step` and `unless`.

use super::flow::{Flow, Piece};
use super::graph::{Escape, NodeId, NodeKind};
use crate::diagnostics::Problem;
use crate::syntax::ast::{BlockKind, Excerpt, Statement, StatementKind};

impl<'a> Flow<'_, 'a, '_> {
    pub fn block(&mut self, kind: BlockKind, read: impl FnOnce(&mut Self) -> Piece) -> Piece {
        let (block, outer) = (self.add(NodeKind::Link), self.region);
        let opens_d_step = kind == BlockKind::DStep && outer.d_step.is_none();
        self.region.is_atomic |= kind == BlockKind::Atomic;
        if opens_d_step {
            self.region.d_step = Some(block);
        }
        let body = self.scoped(kind, read);
        self.region = outer;
        self.refuse_opening_label(body.first);
        self.graph.nodes[block].kind = NodeKind::Block(body.first);
        self.number(block);
        if opens_d_step {
            // Seen from outside, a `d_step` is one statement, which has a `next` of its own.
            let exit = self.add(NodeKind::Link);
            (self.graph.nodes[body.exit].next, self.graph.nodes[block].next) = (exit, exit);
            return Piece { first: block, exit, last: block };
        }
        if kind == BlockKind::Atomic && !outer.is_atomic {
            self.graph.nodes[body.last].keeps_control = false;
        }
        Piece { first: block, ..body }
    }

    /// A process waits before the braces, so it would never be at such a label. It does come back to a loop.
    fn refuse_opening_label(&mut self, first: NodeId) {
        let node = &self.graph.nodes[first];
        if let Some(label) =
            node.labels.first().filter(|_| !matches!(node.kind, NodeKind::Choice { is_loop: true, .. }))
        {
            let message =
                format!("the label `{label}` cannot be on the first statement of a block, an inline or an `unless`");
            let help = "put it before the braces, or put `skip;` before it";
            self.lowering.diagnostics.report(Problem::error("misplaced", node.pos, message).help(help));
        }
    }

    pub fn unless(&mut self, main: &Statement<'a>, escape: &Statement<'a>, end: Excerpt<'a>) -> Piece {
        // SPIN moves the escape of a labelled block into the block.
        if let (StatementKind::Block(kind @ (BlockKind::Plain | BlockKind::Atomic), statements), [_, ..]) =
            (main.kind, main.labels)
        {
            let inner = Statement { labels: &[], kind: StatementKind::Block(BlockKind::Plain, statements), ..*main };
            let piece = self.block(kind, |this| this.unless(&inner, escape, end));
            self.label(main.labels, piece.first);
            return piece;
        }
        let (index, outer) = (self.graph.escapes.len(), self.region.escape);
        self.graph.escapes.push(Escape { first: 0, outer });
        if self.region.d_step.is_some() {
            let problem =
                Problem::warning("ignored", escape.pos, "this escape is never taken, since it is in a `d_step`");
            self.lowering.diagnostics.report(problem);
        } else {
            self.region.escape = Some(index);
        }
        let main = self.unless_side(main);
        self.region.escape = outer;
        let escape = self.unless_side(escape);
        self.graph.escapes[index].first = escape.first;
        self.numbered += 1;
        let site = self.site(end);
        let join = self.join(site);
        self.then(escape, join.into());
        self.then(main, join.into())
    }

    /// Plain braces here only group, and are no place to stand.
    fn unless_side(&mut self, side: &Statement<'a>) -> Piece {
        let piece = match (side.kind, side.labels) {
            (StatementKind::Block(BlockKind::Plain, statements), []) => {
                self.scoped(BlockKind::Plain, |this| this.steps(statements, false))
            }
            _ => self.steps(std::slice::from_ref(side), false),
        };
        self.refuse_opening_label(piece.first);
        piece
    }
}
