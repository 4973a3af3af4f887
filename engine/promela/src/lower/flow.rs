//! From the statements of a body to its graph.

use std::collections::HashMap;

use racewalk_model::ir::{Edge, SiteId, Trigger, VarId};

use super::Lowering;
use super::action::doing;
use super::graph::{Graph, Node, NodeId, NodeKind, Region, Step};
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
    pub name: &'a str,
    pub region: Region,
    pub scope: ScopeId,
    /// The scope of the innermost braces that are not those of an `atomic` or a `d_step`.
    plain_scope: ScopeId,
    /// The exits of the loops around.
    pub loop_exits: Vec<NodeId>,
    /// The counters of `for (message in channel)`, of which each scope has one.
    pub counters: HashMap<ScopeId, VarId>,
    pub gotos: Vec<(NodeId, ScopeId, Name<'a>)>,
    /// The `goto`s and `break`s that have their destinations.
    pub jumps: Vec<NodeId>,
    /// Whether there has been a statement, after which a declaration is a step.
    has_begun: bool,
    pub numbered: i32,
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
        flow.resolve_jumps();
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
        let edge = Edge { normal_form: Some(action.to_string().into()), ..self.lowering.action(action) };
        self.step(edge, site)
    }
}
