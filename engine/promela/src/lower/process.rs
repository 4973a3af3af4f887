//! Process types, and starting processes.

use racewalk_model::ir::{BinaryOp, Effect, Expr, MAX_CHANNELS, MAX_PROCESSES, ProcType, ProcTypeId};

use super::Lowering;
use super::graph::Graph;
use crate::diagnostics::{Pos, Problem, count};
use crate::syntax::ast::{self, Name, Program, Run, Unit};

/// What the IR does not keep about a process type.
pub struct Process<'a> {
    name: Name<'a>,
    pub graph: Graph<'a>,
    /// The place and number of arguments of each `run` of it, which may come before its parameters are known.
    pub runs: Vec<(Pos, usize)>,
}

impl<'a> Lowering<'a, '_> {
    /// Makes every process type known by name, since a `run` may come before the declaration.
    pub(super) fn announce_processes(&mut self, program: &Program<'a>) {
        for unit in &program.units {
            let Unit::Process(&ast::Process { name, .. }) = *unit else { continue };
            let id = ProcTypeId(self.processes.len() as u32);
            let first = *self.names.proc_types.entry(name.text).or_insert(id);
            if first != id && name.text != "init" {
                self.redeclared(name, self.processes[first.index()].name.pos);
            }
            self.processes.push(Process { name, graph: Graph::default(), runs: Vec::new() });
            self.model.proc_types.push(ProcType { name: name.text.to_owned(), priority: 1, ..ProcType::default() });
        }
    }

    pub(super) fn process(&mut self, id: ProcTypeId, source: &ast::Process<'a>) {
        let most = MAX_PROCESSES as i32;
        let instances = source.active.and_then(|number| self.constant_in(number, 0..=most, "the number of processes"));
        let before = self.model.initial.len();
        self.model.initial.extend(std::iter::repeat_n(id, instances.unwrap_or(0) as usize));
        if before <= MAX_PROCESSES && self.model.initial.len() > MAX_PROCESSES {
            let message = format!("with these, more than {MAX_PROCESSES} processes are active at the start");
            self.diagnostics.report(Problem::limit(source.name.pos, message));
        }
        self.model.proc_types[id.index()].priority = self.priority(source.priority);

        (self.owner, self.local_bytes) = (Some(id), 0);
        let scope = self.names.open_scope();
        let parameters =
            source.parameters.iter().flat_map(|declaration| self.declare_parameters(declaration)).collect();
        self.model.proc_types[id.index()].parameters = parameters;
        let provided =
            source.provided.map(|(condition, excerpt)| (self.made_up_site(excerpt), self.operand(condition)));
        self.model.proc_types[id.index()].provided = provided;
        self.processes[id.index()].graph = self.graph(source.name.text, source.body);
        self.names.close_scope(scope);
        self.owner = None;
    }

    /// Priority 0 stands for the usual one.
    fn priority(&mut self, priority: Option<&ast::Expr<'a>>) -> u8 {
        priority.and_then(|priority| self.constant_in(priority, 0..=255, "a priority")).unwrap_or(1).max(1) as u8
    }

    pub(super) fn proc_type(&mut self, name: Name<'a>) -> Option<ProcTypeId> {
        self.names.proc_types.get(name.text).copied().or_else(|| {
            let problem =
                Problem::error("undeclared_name", name.pos, format!("there is no process type `{}`", name.text));
            self.diagnostics.fail_misspelt(problem, name.text, self.names.proc_types.keys().copied())
        })
    }

    /// Leaves the effect in the context, and gives the new pid.
    pub(super) fn run(&mut self, run: &Run<'a>, pos: Pos) -> Option<Expr> {
        if self.owner.is_none() {
            return self.refuse("misplaced", pos, "`run` can only be in a process");
        }
        if !std::mem::take(&mut self.context.may_run) {
            let problem = Problem::error("misplaced", pos, "`run` cannot be combined with the rest of this statement");
            return self.diagnostics.fail(problem.help("make it a statement of its own, or write `p = run ...` first"));
        }
        let (proc_type, arguments) = (self.proc_type(run.name), self.flattened(run.arguments));
        let (proc_type, arguments) = proc_type.zip(arguments)?;
        self.processes[proc_type.index()].runs.push((run.name.pos, arguments.len()));
        let arguments = arguments.into_iter().map(|(value, _)| value).collect();
        // As in SPIN, the priority in the type's declaration is only for its active processes.
        self.context.run = Some(Effect::Run { proc_type, arguments, priority: self.priority(run.priority) });
        Some(Expr::binary(BinaryOp::Sub, Expr::ProcessCount, Expr::Const(1)))
    }

    /// As in SPIN, a `run` may leave out arguments, which are then 0.
    pub(super) fn check_runs(&mut self) {
        let wanted: Vec<usize> = self.model.proc_types.iter().map(|proc_type| proc_type.parameters.len()).collect();
        let mut is_any_short = false;
        for (index, &wanted) in wanted.iter().enumerate() {
            let name = self.processes[index].name;
            for (pos, given) in std::mem::take(&mut self.processes[index].runs) {
                let message = || format!("`{}` takes {}, but is given {given}", name.text, count(wanted, "argument"));
                let problem = match given.cmp(&wanted) {
                    std::cmp::Ordering::Equal => continue,
                    std::cmp::Ordering::Less => {
                        Problem::warning("argument_count", pos, message()).help("the others are 0")
                    }
                    std::cmp::Ordering::Greater => Problem::error("argument_count", pos, message()),
                };
                self.diagnostics.report(problem.note(name.pos, "it is declared here"));
                is_any_short = self.charge(wanted, pos).is_some();
            }
        }
        let steps = self.processes.iter_mut().filter(|_| is_any_short).flat_map(|process| process.graph.steps_mut());
        for effect in steps.flat_map(|step| &mut step.edge.effects) {
            if let Effect::Run { proc_type, arguments, .. } = effect {
                arguments.resize(wanted[proc_type.index()], Expr::Const(0));
            }
        }
    }

    pub(super) fn check_initial_state(&mut self, end: Pos) {
        if self.model.initial.is_empty() && self.diagnostics.errors() == 0 {
            let pos = self.processes.first().map_or(end, |process| process.name.pos);
            let problem = Problem::error("no_process", pos, "no process runs at the start of this model");
            self.diagnostics.report(problem.help("write `active proctype`, or add `init { run ... }`"));
        }
        let mut instances = vec![0; self.processes.len()];
        self.model.initial.iter().for_each(|id| instances[id.index()] += 1);
        let mut channels = 0;
        let one_too_many = self.model.variables.iter().filter(|variable| variable.channel.is_some()).find(|variable| {
            channels += variable.elements() * variable.owner.map_or(1, |owner| instances[owner.index()]);
            channels > MAX_CHANNELS
        });
        if let Some(variable) = one_too_many {
            let message = format!("with this, there are more than {MAX_CHANNELS} channels at the start");
            self.diagnostics.report(Problem::limit(self.model[variable.site].span.into(), message));
        }
    }
}
