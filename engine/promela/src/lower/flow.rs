//! From the statements of a body to its graph.

use std::collections::HashMap;

use racewalk_model::ir::{Edge, SiteId, Trigger, VarId};

use super::Lowering;
use super::action::doing;
use super::graph::{Escape, Graph, Node, NodeId, NodeKind, Region, Step};
use super::labels::ScopeId;
use crate::diagnostics::{Pos, Problem};
use crate::syntax::ast::{Action, BlockKind, Body, Declaration, Excerpt, ExprKind, Name, Statement, StatementKind};

/// The nodes of a statement or a sequence.
#[derive(Clone, Copy)]
pub struct Piece {
    pub first: NodeId,
    /// The node whose `next` leads out.
    pub exit: NodeId,
    /// The last node that is more than a link. An atomic sequence gives up control there.
    pub last: NodeId,
}

impl From<NodeId> for Piece {
    fn from(node: NodeId) -> Self {
        Self { first: node, exit: node, last: node }
    }
}

pub struct Flow<'f, 'a, 'd> {
    pub lowering: &'f mut Lowering<'a, 'd>,
    pub graph: Graph<'a>,
    /// The name of the process type.
    name: &'a str,
    region: Region,
    pub scope: ScopeId,
    /// The scope of the innermost braces that are not those of an `atomic` or a `d_step`.
    plain_scope: ScopeId,
    /// The exits of the loops around.
    pub loop_exits: Vec<NodeId>,
    /// The counters of `for (message in channel)`, of which each scope has one.
    pub counters: HashMap<ScopeId, VarId>,
    gotos: Vec<(NodeId, ScopeId, Name<'a>)>,
    /// The `goto`s and `break`s that have their destinations.
    jumps: Vec<NodeId>,
    /// Whether there has been a statement, after which a declaration is a step.
    has_begun: bool,
    numbered: i32,
    /// The place of the statement being read.
    pub pos: Pos,
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn graph(&mut self, name: &'a str, body: Body<'a>) -> Graph<'a> {
        let mut flow = Flow {
            lowering: self,
            graph: Graph::default(),
            name,
            region: Region::default(),
            scope: 0,
            plain_scope: 0,
            loop_exits: Vec::new(),
            counters: HashMap::new(),
            gotos: Vec::new(),
            jumps: Vec::new(),
            has_begun: false,
            numbered: 0,
            pos: body.close.span.into(),
        };
        let statements = flow.sequence(body.statements, false);
        let site = flow.lowering.made_up_site(body.close);
        let exit = flow.step(Edge { trigger: Trigger::Exit, ..Edge::default() }, site);
        flow.graph.start = flow.then(statements, exit).first;
        flow.resolve_gotos();
        // A jump keeps control if it stays among atomic sequences, even if it goes from one to another.
        for jump in flow.jumps {
            let nodes = &mut flow.graph.nodes;
            nodes[jump].keeps_control = nodes[jump].region.is_atomic && nodes[nodes[jump].next].region.is_atomic;
        }
        flow.graph
    }
}

impl<'a> Flow<'_, 'a, '_> {
    /// Adds a node that has no number yet.
    pub fn add(&mut self, kind: NodeKind) -> NodeId {
        let (id, region) = (self.graph.nodes.len(), self.region);
        let keeps_control = region.is_atomic;
        self.graph.nodes.push(Node {
            kind,
            next: id,
            region,
            keeps_control,
            labels: Vec::new(),
            number: 0,
            pos: self.pos,
        });
        id
    }

    /// SPIN numbers a compound statement after its parts.
    pub fn number(&mut self, node: NodeId) -> NodeId {
        self.numbered += 1;
        self.graph.nodes[node].number = self.numbered;
        node
    }

    pub fn step(&mut self, mut edge: Edge, site: SiteId) -> Piece {
        if let Trigger::Send(send) = &mut edge.trigger {
            send.buffered_only = self.region.d_step.is_some();
        }
        let step = self.lowering.step(edge, site);
        self.add_step(step)
    }

    pub fn else_step(&mut self, site: SiteId) -> Piece {
        let step = self.lowering.step(Edge::default(), site);
        self.add_step(Step { is_else: true, ..step })
    }

    fn add_step(&mut self, step: Step) -> Piece {
        let node = self.add(NodeKind::Step(Box::new(step)));
        self.number(node).into()
    }

    /// A jump whose destination is fixed, so that what follows it is tied to a link that nothing reaches.
    pub fn jump(&mut self, site: SiteId, destination: NodeId) -> Piece {
        let jump = self.add(NodeKind::Jump(site));
        self.graph.nodes[jump].next = destination;
        Piece { first: self.number(jump), exit: self.add(NodeKind::Link), last: jump }
    }

    /// The point where branches meet. No escape is tested there.
    pub fn join(&mut self, site: SiteId) -> NodeId {
        let join = self.add(NodeKind::Jump(site));
        self.graph.nodes[join].region.escape = None;
        self.number(join)
    }

    pub fn then(&mut self, before: impl Into<Option<Piece>>, after: Piece) -> Piece {
        let Some(before) = before.into() else { return after };
        self.graph.nodes[before.exit].next = after.first;
        Piece { first: before.first, ..after }
    }

    pub fn site(&mut self, excerpt: Excerpt<'a>) -> SiteId {
        self.lowering.site(excerpt, self.scope != 0)
    }

    pub fn watched_site(&mut self, excerpt: Excerpt<'a>) -> SiteId {
        let site = self.site(excerpt);
        self.lowering.watch(site);
        site
    }

    /// `None` if it holds no step.
    pub fn sequence(&mut self, statements: &[Statement<'a>], is_option: bool) -> Option<Piece> {
        let mut sequence = None;
        let mut follows_idle_step = false;
        for (position, statement) in statements.iter().enumerate() {
            let (is_skip, is_print) = match statement.kind {
                _ if !statement.labels.is_empty() || !is_option || self.lowering.owner.is_none() => (false, false),
                StatementKind::Action(Action::Condition(value)) => (matches!(value.kind, ExprKind::Number(1)), false),
                kind => (false, matches!(kind, StatementKind::Action(Action::Print { .. }))),
            };
            // In the middle of an option, SPIN drops a `skip` that follows another or a `printf`.
            if is_skip && follows_idle_step && position + 1 < statements.len() {
                self.numbered += 1;
                self.site(statement.excerpt);
                continue;
            }
            follows_idle_step = is_skip || is_print;
            if let Some(piece) = self.statement(statement) {
                sequence = Some(self.then(sequence, piece));
            }
        }
        sequence
    }

    /// A sequence that must hold a step.
    pub fn steps(&mut self, statements: &[Statement<'a>], is_option: bool) -> Piece {
        self.sequence(statements, is_option).unwrap_or_else(|| {
            self.lowering.error("syntax", self.pos, "a statement is needed here as well, such as `skip`");
            self.step(Edge::default(), SiteId::default())
        })
    }

    pub fn scoped<T>(&mut self, kind: BlockKind, read: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, names) = ((self.scope, self.plain_scope), self.lowering.names.open_scope());
        self.scope = self.graph.labels.open_scope(self.scope);
        if kind == BlockKind::Plain {
            self.plain_scope = self.scope;
        }
        let result = read(self);
        (self.scope, self.plain_scope) = outer;
        self.lowering.names.close_scope(names);
        result
    }

    fn statement(&mut self, statement: &Statement<'a>) -> Option<Piece> {
        self.pos = statement.pos;
        self.lowering.context.channel_uses.clear();
        self.has_begun |= !matches!(statement.kind, StatementKind::Declare(_) | StatementKind::Exclusive(..));
        let piece = match statement.kind {
            StatementKind::Declare(_) | StatementKind::Exclusive(..) => return self.declaration(statement),
            StatementKind::Action(action) => self.action(&action, statement.excerpt),
            StatementKind::Else => {
                let site = self.watched_site(statement.excerpt);
                self.else_step(site)
            }
            StatementKind::Goto(_) | StatementKind::Break => self.goto_or_break(statement),
            StatementKind::If(options) => self.if_statement(options, statement.excerpt),
            StatementKind::Do(options) => self.do_statement(options, statement.excerpt),
            StatementKind::Block(kind, statements) => self.block(kind, |this| this.steps(statements, false)),
            StatementKind::Unless(main, escape) => self.unless(main, escape, statement.excerpt),
            StatementKind::For(source) => return self.for_statement(source, statement),
            StatementKind::Select(source) => return self.select(source, statement),
        };
        self.label(statement.labels, piece.first);
        Some(piece)
    }

    pub fn label(&mut self, labels: &[Name<'a>], node: NodeId) {
        for &label in labels {
            self.graph.nodes[node].labels.push(label.text);
            if let Err(earlier) = self.graph.labels.declare(label, self.scope, self.plain_scope, node) {
                self.lowering.redeclared(label, earlier);
            }
        }
    }

    fn declaration(&mut self, statement: &Statement<'a>) -> Option<Piece> {
        if let Some(label) = statement.labels.first() {
            let problem = Problem::error("misplaced", label.pos, "a declaration cannot have a label");
            self.lowering.diagnostics.report(problem.help("move the label to the next statement"));
        }
        match statement.kind {
            StatementKind::Declare(declaration) if self.has_begun => return self.declaration_steps(declaration),
            StatementKind::Declare(declaration) => self.lowering.declare_at_creation(declaration),
            StatementKind::Exclusive(end, channels) => self.lowering.declare_exclusive(end, channels, statement),
            _ => {}
        }
        None
    }

    fn declaration_steps(&mut self, declaration: &Declaration<'a>) -> Option<Piece> {
        let mut steps = None;
        for declarator in declaration.variables {
            let site = self.site(declarator.excerpt);
            if let Some(effects) = self.lowering.declare_midway(declaration, declarator, site) {
                let step = self.step(doing(effects), site);
                steps = Some(self.then(steps, step));
            }
        }
        steps
    }

    fn action(&mut self, action: &Action<'a>, excerpt: Excerpt<'a>) -> Piece {
        let site = self.site(excerpt);
        // `false` is written in order to block, so it is no news that it never runs.
        if !matches!(action, Action::Condition(value) if matches!(value.kind, ExprKind::Number(0))) {
            self.lowering.watch(site);
        }
        self.lowering.model.sites[site.index()].assertion = matches!(action, Action::Assert(_));
        let edge = self.lowering.action(action);
        self.step(edge, site)
    }

    fn goto_or_break(&mut self, statement: &Statement<'a>) -> Piece {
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

    fn resolve_gotos(&mut self) {
        for (jump, scope, label) in std::mem::take(&mut self.gotos) {
            if let Some(destination) = self.graph.labels.seen_from(scope, label.text) {
                self.graph.nodes[jump].next = destination;
                self.check_jump(jump);
            } else {
                let problem = Problem::error("unknown_label", label.pos, format!("there is no label `{}`", label.text));
                self.lowering.diagnostics.fail_misspelt::<()>(problem, label.text, self.graph.labels.names());
            }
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

    fn block(&mut self, kind: BlockKind, read: impl FnOnce(&mut Self) -> Piece) -> Piece {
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

    fn unless(&mut self, main: &Statement<'a>, escape: &Statement<'a>, end: Excerpt<'a>) -> Piece {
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
