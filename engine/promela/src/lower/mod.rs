//! Checking a program and saying what it means in the IR.
//!
//! Units are read in source order, since a name is known only after its declaration. Each body becomes a
//! [`graph::Graph`] of its statements. Once all are known, the features that reach across processes are woven in, and
//! each graph is laid out as an automaton. After an error the work goes on with stand-ins, to find further errors.

mod action;
mod automaton;
mod claim;
mod declare;
mod exclusive;
mod expr;
mod flow;
mod fold;
mod graph;
mod hidden;
mod jumps;
mod labels;
mod loops;
mod message;
mod names;
mod print;
mod process;
mod reference;
mod regions;
mod remote;
mod sealed;
mod temporal;
mod trace;
mod truncation;
mod types;
mod walk;

use std::collections::HashMap;

use racewalk_model::ir::{Effect, Expr, Model, ProcTypeId, Ref, Scalar, Site, SiteId, Then, VarId};

use self::claim::Never;
use self::declare::Declared;
use self::exclusive::Exclusive;
use self::expr::Context;
pub use self::labels::{Labels, ScopeId};
use self::names::Names;
pub use self::names::PREDEFINED;
use self::process::Process;
use self::remote::RemoteLabel;
pub use self::temporal::formula;
use self::trace::Trace;
use crate::diagnostics::{Diagnostics, Pos, Problem};
use crate::limits;
use crate::syntax::ast::{Excerpt, Mentions, Name, Program, Unit};

struct Lowering<'a, 'd> {
    diagnostics: &'d mut Diagnostics,
    model: Model,
    mentions: Mentions,
    names: Names<'a>,
    /// What the IR does not keep about each of its variables.
    declared: Vec<Declared>,
    /// The process type being lowered.
    owner: Option<ProcTypeId>,
    context: Context,
    /// In the order of the model's process types.
    processes: Vec<Process<'a>>,
    nevers: Vec<Never<'a>>,
    trace: Option<Trace<'a>>,
    /// Whether a `trace` block is being lowered, where a send's field matches anything unless it is a constant.
    is_in_trace: bool,
    exclusive: Exclusive,
    remote_labels: Vec<RemoteLabel<'a>>,
    /// The type and the pid of each remote reference.
    instances: Vec<(Name<'a>, ProcTypeId, Expr)>,
    /// The variable behind `_last`.
    last: Option<VarId>,
    /// The sites of statements that come from inlines, which all their copies share.
    shared_sites: HashMap<(Option<ProcTypeId>, Excerpt<'a>), SiteId>,
    /// The bytes of the globals, and of the process being lowered.
    global_bytes: u64,
    local_bytes: u64,
    copies: usize,
}

/// The model has no sources yet, and is meaningless if there have been errors.
pub fn lower(program: &Program<'_>, diagnostics: &mut Diagnostics) -> Model {
    let mut lowering = Lowering {
        diagnostics,
        model: Model { symbols: vec![Vec::new()], ..Model::default() },
        mentions: program.mentions,
        names: Names::new(&program.remote_labels),
        declared: Vec::new(),
        owner: None,
        context: Context::default(),
        processes: Vec::new(),
        nevers: Vec::new(),
        trace: None,
        is_in_trace: false,
        exclusive: Exclusive::default(),
        remote_labels: Vec::new(),
        instances: Vec::new(),
        last: None,
        shared_sites: HashMap::new(),
        global_bytes: 0,
        local_bytes: 0,
        copies: 0,
    };
    lowering.units(program);
    if lowering.diagnostics.errors() == 0 {
        lowering.assemble();
    }
    lowering.model
}

impl<'a> Lowering<'a, '_> {
    fn units(&mut self, program: &Program<'a>) {
        if self.mentions.last {
            let site = self.made_up_site(Excerpt { span: program.end.span, text: "_last" });
            self.last = Some(self.internal_variable("_last", Scalar::Unsigned(8), site));
        }
        self.announce_processes(program);
        let mut proc_types = (0..).map(ProcTypeId);
        for unit in &program.units {
            match *unit {
                Unit::Variables(declaration) => self.declare_at_creation(&declaration),
                Unit::Mtype { set, names } => self.declare_mtype_names(set, names),
                Unit::Typedef { name, fields } => self.declare_structure(name, fields),
                Unit::Process(process) => self.process(proc_types.next().unwrap_or_default(), process),
                Unit::Trace { head, is_negated, body } => self.trace_block(head, is_negated, body),
                Unit::Never { .. } | Unit::Ltl { .. } | Unit::Words { .. } => {}
            }
        }
        self.claims(&program.units);
        self.check_instances();
        self.check_runs();
        self.check_remote_labels();
        self.check_initial_state(program.end);
    }

    fn assemble(&mut self) {
        let has_rendezvous = self.model.variables.iter().flat_map(|var| &var.channel).any(|chan| chan.capacity == 0);
        self.weave_trace();
        self.weave_exclusive();
        let mut locations = Vec::new();
        for index in 0..self.processes.len() {
            let graph = std::mem::take(&mut self.processes[index].graph);
            let is_interruptible = self.mentions.priorities || self.model.proc_types[index].provided.is_some();
            let automaton = self.lay_out(&graph, automaton::Setting { has_rendezvous, is_interruptible });
            self.model.proc_types[index].locations = automaton.locations;
            locations.push(automaton.location_of);
        }
        self.lay_out_nevers();
        if self.diagnostics.errors() == 0 {
            self.check_hidden_labels(&locations);
        }
        self.link_remote_labels(&locations);
        self.record_last_mover();
        if self.diagnostics.errors() == 0 {
            self.clear_hidden_variables();
        }
    }

    fn record_last_mover(&mut self) {
        let Some(last) = self.last else { return };
        let edges = self.model.proc_types.iter_mut().flat_map(|ty| &mut ty.locations).flat_map(|at| &mut at.edges);
        // A `d_step` is one move, so it sees the mover before it to its end.
        for edge in edges.filter(|edge| edge.then != Then::Deterministic) {
            edge.effects.push(Effect::Assign(scalar(last), Expr::Pid));
        }
    }

    fn made_up_site(&mut self, excerpt: Excerpt<'_>) -> SiteId {
        let site = Site { span: excerpt.span, text: excerpt.text.to_owned(), proc_type: self.owner, ..Site::default() };
        self.model.sites.push(site);
        SiteId(self.model.sites.len() as u32 - 1)
    }

    /// The site of a statement. It is not reported as unreached until [`Self::watch`] says so.
    fn site(&mut self, excerpt: Excerpt<'a>, may_repeat: bool) -> SiteId {
        if !may_repeat {
            return self.made_up_site(excerpt);
        }
        let known = self.shared_sites.get(&(self.owner, excerpt)).copied();
        let site = known.unwrap_or_else(|| self.made_up_site(excerpt));
        self.shared_sites.insert((self.owner, excerpt), site);
        site
    }

    /// Has the user told if no run executes a statement of a process.
    fn watch(&mut self, site: SiteId) {
        self.model.sites[site.index()].report_unreached = self.owner.is_some();
    }

    /// Counts IR that is about to be copied. Once there is too much, it says so and always refuses.
    fn charge(&mut self, pieces: usize, pos: Pos) -> Option<()> {
        let was_within = self.copies <= limits::COPIES;
        self.copies = self.copies.saturating_add(pieces);
        if was_within && self.copies > limits::COPIES {
            let message = format!("the model needs more than {} operations once it is written out", limits::COPIES);
            self.diagnostics.report(Problem::limit(pos, message));
        }
        (self.copies <= limits::COPIES).then_some(())
    }

    fn error(&mut self, code: &'static str, pos: Pos, message: impl Into<String>) {
        self.diagnostics.report(Problem::error(code, pos, message));
    }

    /// Reports an error that leaves the caller without a result.
    fn refuse<T>(&mut self, code: &'static str, pos: Pos, message: impl Into<String>) -> Option<T> {
        self.diagnostics.fail(Problem::error(code, pos, message))
    }
}

fn scalar(var: VarId) -> Ref {
    Ref { var, indexes: Vec::new() }
}
