//! `goto` and `break`.

use racewalk_model::ir::Edge;

use super::flow::{Flow, Piece};
use super::graph::NodeId;
use crate::diagnostics::Problem;
use crate::syntax::ast::{Statement, StatementKind};

impl<'a> Flow<'_, 'a, '_> {
    pub fn goto_or_break(&mut self, statement: &Statement<'a>) -> Piece {
        let site = self.site(statement.excerpt);
        // A label that means something to a check needs a place for the process to stand.
        let is_observed = statement.labels.iter().any(|label| {
            ["end", "progress", "accept"].iter().any(|prefix| label.text.starts_with(prefix))
                || self.lowering.names.watched_labels.contains(&(self.name, label.text))
        });
        let stop = is_observed.then(|| self.step(Edge::default(), site));
        let jump = self.jump(site, self.loop_exits.last().copied().unwrap_or(self.graph.nodes.len()));
        match statement.kind {
            StatementKind::Goto(label) => self.gotos.push((jump.first, self.scope, label)),
            _ if self.loop_exits.is_empty() => {
                self.lowering.error("misplaced", statement.pos, "`break` can only be in a `do` or a `for` loop");
            }
            _ => self.check_jump(jump.first),
        }
        self.then(stop, jump)
    }

    pub fn resolve_jumps(&mut self) {
        for (jump, scope, label) in std::mem::take(&mut self.gotos) {
            if let Some(destination) = self.graph.labels.seen_from(scope, label.text) {
                self.graph.nodes[jump].next = destination;
                self.check_jump(jump);
            } else {
                let problem = Problem::error("unknown_label", label.pos, format!("there is no label `{}`", label.text));
                self.lowering.diagnostics.fail_misspelt::<()>(problem, label.text, self.graph.labels.names());
            }
        }
        // A jump keeps control if it stays among atomic sequences, even if it goes from one to another.
        let nodes = &mut self.graph.nodes;
        for &jump in &self.jumps {
            nodes[jump].keeps_control = nodes[jump].region.is_atomic && nodes[nodes[jump].next].region.is_atomic;
        }
    }

    fn check_jump(&mut self, jump: NodeId) {
        let node = &self.graph.nodes[jump];
        let (from, to) = (node.region, self.graph.nodes[node.next].region);
        if from.d_step != to.d_step {
            let way = if from.d_step.is_some() { "out of" } else { "into" };
            let problem = Problem::error("d_step_jump", node.pos, format!("this jumps {way} a `d_step`"));
            self.lowering.diagnostics.report(problem.help("use `atomic`, which allows jumps"));
        }
        self.jumps.push(jump);
    }
}
