//! References into other processes: `P[pid]@label` and `P[pid]:variable`.

use racewalk_model::ir::{Expr, LocationId, ProcTypeId, Then, Trigger};

use super::graph::NodeId;
use super::{Lowering, walk};
use crate::diagnostics::Problem;
use crate::syntax::ast::{Name, Path, Segment};

/// One `P@label`. Until [`Lowering::link_remote_labels`], its [`Expr::At`] holds its number in place of a location.
pub struct RemoteLabel<'a> {
    proc_type: ProcTypeId,
    label: Name<'a>,
    node: Option<NodeId>,
}

impl<'a> Lowering<'a, '_> {
    fn instance(&mut self, process: &Segment<'a>) -> Option<(ProcTypeId, Box<Expr>)> {
        let proc_type = self.proc_type(process.name)?;
        let pid = process.index.map_or(Expr::FirstPid(proc_type), |pid| self.operand(pid));
        self.instances.push((process.name, proc_type, pid.clone()));
        Some((proc_type, Box::new(pid)))
    }

    /// Warns of a reference that names no process of its type, or only one of several.
    pub(super) fn check_instances(&mut self) {
        for (Name { text, pos }, id, pid) in std::mem::take(&mut self.instances) {
            let (initial, runs) = (&self.model.initial, self.processes[id.index()].runs.len());
            let (message, help) = match pid {
                // Only pid 0 is sure never to be given to another process.
                Expr::Const(pid) if initial.get(pid as usize) != Some(&id) && (pid <= 0 || runs == 0) => (
                    format!("the process with pid {pid} is never a `{text}`"),
                    "the number in brackets is a pid; `init` and processes of other types have pids too".to_owned(),
                ),
                Expr::FirstPid(_) if initial.iter().filter(|&&other| other == id).count() + runs > 1 => (
                    format!("there can be several `{text}`s, and this is only about the one with the lowest pid"),
                    format!("name each by its pid, as `{text}[1]`"),
                ),
                _ => continue,
            };
            self.diagnostics.report(Problem::warning("doubtful_reference", pos, message).help(help));
        }
    }

    /// Warns of the labels that properties rest on, where a process is only in the middle of a step.
    pub(super) fn check_hidden_labels(&mut self, location_of: &[Vec<Option<LocationId>>]) {
        let mut problems = Vec::new();
        for ((proc_type, location_of), id) in self.model.proc_types.iter().zip(location_of).zip((0..).map(ProcTypeId)) {
            let mut can_stay = vec![false; proc_type.locations.len()];
            can_stay[0] = true;
            for edge in proc_type.locations.iter().flat_map(|location| &location.edges) {
                let can_block = || {
                    proc_type.locations[edge.target].edges.iter().all(|next| !matches!(next.trigger, Trigger::Always))
                };
                can_stay[edge.target] |= match edge.then {
                    Then::Release => true,
                    Then::Atomic => matches!(edge.trigger, Trigger::Send(_)) || can_stay[edge.target] || can_block(),
                    Then::Deterministic => false,
                };
            }
            let remote = self.remote_labels.iter().filter(|remote| remote.proc_type == id);
            let remote = remote.filter_map(|remote| Some((location_of[remote.node?]?, remote.label.pos)));
            let marked =
                proc_type.locations.iter().enumerate().filter(|(_, location)| location.accepting || location.progress);
            let watched = remote.chain(marked.map(|(at, location)| (at, self.model[location.site].span.into())));
            problems.extend(watched.filter(|&(at, _)| !can_stay[at]).map(|(_, pos)| {
                Problem::warning(
                    "unreachable_label",
                    pos,
                    "this label is inside an indivisible sequence, where no property sees it",
                )
            }));
        }
        problems.into_iter().for_each(|problem| self.diagnostics.report(problem));
    }

    pub(super) fn remote_variable(&mut self, process: &Segment<'a>, path: Path<'a>) -> Option<Expr> {
        let (proc_type, pid) = self.instance(process)?;
        let name = path[0].name;
        match name.text {
            "_pid" => return Some(*pid),
            "_p" => return Some(Expr::LocationNumber(pid)),
            _ => {}
        }
        let Some((meaning, _)) = self.names.locals.get(&(proc_type, name.text)).cloned() else {
            let message = format!("`{}` has no variable `{}`", process.name.text, name.text);
            let locals = self.names.locals.keys().filter(|(owner, _)| *owner == proc_type).map(|&(_, local)| local);
            return self.diagnostics.fail_misspelt(
                Problem::error("undeclared_name", name.pos, message),
                name.text,
                locals,
            );
        };
        let part = self.part_of(meaning, path)?;
        Some(Expr::Remote(pid, self.single_value(part)?.0))
    }

    pub(super) fn remote_label(&mut self, process: &Segment<'a>, label: Name<'a>) -> Option<Expr> {
        let (proc_type, pid) = self.instance(process)?;
        self.remote_labels.push(RemoteLabel { proc_type, label, node: None });
        Some(Expr::At(pid, proc_type, self.remote_labels.len() - 1))
    }

    pub(super) fn check_remote_labels(&mut self) {
        for RemoteLabel { proc_type, label, node } in &mut self.remote_labels {
            let labels = &self.processes[proc_type.index()].graph.labels;
            if labels.is_repeated(label.text) {
                let message = format!("`{}` labels several places, and this is only about one of them", label.text);
                self.diagnostics.report(
                    Problem::warning("doubtful_reference", label.pos, message)
                        .help("each call of an inline has its own"),
                );
            }
            *node = labels.seen_from_outside(label.text).or_else(|| {
                let message = format!("`{}` has no label `{}`", self.model[*proc_type].name, label.text);
                self.diagnostics.fail_misspelt(
                    Problem::error("unknown_label", label.pos, message),
                    label.text,
                    labels.names(),
                )
            });
        }
    }

    /// Takes the location of each node of each process type.
    pub(super) fn link_remote_labels(&mut self, location_of: &[Vec<Option<LocationId>>]) {
        let locate = |remote: &RemoteLabel<'_>| {
            let location = location_of[remote.proc_type.index()][remote.node?];
            if location.is_none() {
                let message = format!("no process ever waits at `{}`, so this is always false", remote.label.text);
                let help = "if the label is on the first statement of an option, put it before the `if` or `do`";
                self.diagnostics.report(Problem::warning("unreachable_label", remote.label.pos, message).help(help));
            }
            location
        };
        let locations: Vec<_> = self.remote_labels.iter().map(locate).collect();
        if !locations.is_empty() {
            walk::model_mut(&mut self.model, &mut |expr| link(expr, &locations));
        }
    }
}

fn link(expr: &mut Expr, locations: &[Option<LocationId>]) {
    walk::operands_mut(expr, &mut |operand| link(operand, locations));
    if let Expr::At(_, _, number) = expr {
        match locations[*number] {
            Some(location) => *number = location,
            None => *expr = Expr::Const(0),
        }
    }
}
