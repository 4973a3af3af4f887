//! References into other processes: `P[pid]@label` and `P[pid]:variable`.

use racewalk_model::ir::{Expr, LocationId, ProcTypeId};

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
        Some((proc_type, Box::new(process.index.map_or(Expr::FirstPid(proc_type), |pid| self.operand(pid)))))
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
