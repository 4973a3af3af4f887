//! What each name stands for.
//!
//! As in SPIN, a declaration may not hide another. So one table serves all scopes, and an inline's variable can never
//! capture an argument of the same name.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use racewalk_model::ir::{ProcTypeId, VarId};

use super::Lowering;
use super::types::{Shape, Structure};
use crate::diagnostics::{Pos, Problem};
use crate::syntax::KEYWORDS;
use crate::syntax::ast::Name;

pub const PREDEFINED: [&str; 5] = ["_", "_pid", "_nr_pr", "_last", "_priority"];

#[derive(Clone)]
pub enum Meaning<'a> {
    /// Its leaves are consecutive variables of the IR.
    Variable { first: VarId, shape: Shape<'a> },
    /// An `mtype` name.
    Symbol { set: u32, value: i32 },
    /// Its declaration, or lack of one, has been reported.
    Faulty,
}

#[derive(Default)]
pub struct Names<'a> {
    visible: HashMap<&'a str, (Meaning<'a>, Pos)>,
    /// The visible names, oldest first.
    order: Vec<&'a str>,
    /// Every local so far, by process type. Of several with one name, it is the first.
    pub locals: HashMap<(ProcTypeId, &'a str), (Meaning<'a>, Pos)>,
    pub structures: HashMap<&'a str, (Rc<Structure<'a>>, Pos)>,
    pub mtype_sets: HashMap<&'a str, u32>,
    pub proc_types: HashMap<&'a str, ProcTypeId>,
    /// The process type and label of each `P@label`.
    pub watched_labels: HashSet<(&'a str, &'a str)>,
}

impl<'a> Names<'a> {
    pub fn new(watched_labels: &[(&'a str, &'a str)]) -> Self {
        Self { watched_labels: watched_labels.iter().copied().collect(), ..Self::default() }
    }

    pub fn meaning(&self, name: &str) -> Option<&Meaning<'a>> {
        self.visible.get(name).map(|(meaning, _)| meaning)
    }

    /// A mark for [`Self::close_scope`].
    pub fn open_scope(&self) -> usize {
        self.order.len()
    }

    pub fn close_scope(&mut self, mark: usize) {
        for name in self.order.drain(mark..) {
            self.visible.remove(name);
        }
    }
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn bind(&mut self, name: Name<'a>, meaning: Meaning<'a>) {
        if PREDEFINED.contains(&name.text) {
            return self.error("redeclared", name.pos, format!("`{}` is predefined", name.text));
        }
        match self.names.visible.get(name.text) {
            Some(&(Meaning::Variable { .. }, earlier)) if matches!(meaning, Meaning::Symbol { .. }) => {
                let message = format!("from here on `{}` is an `mtype` name, and no longer the variable", name.text);
                self.diagnostics
                    .report(Problem::warning("redeclared", name.pos, message).note(earlier, "the variable"));
            }
            Some(&(Meaning::Variable { .. } | Meaning::Symbol { .. }, earlier)) => {
                return self.redeclared(name, earlier);
            }
            Some((Meaning::Faulty, _)) => {}
            None => self.names.order.push(name.text),
        }
        if let Some(owner) = self.owner {
            self.names.locals.entry((owner, name.text)).or_insert((meaning.clone(), name.pos));
        }
        self.names.visible.insert(name.text, (meaning, name.pos));
    }

    pub(super) fn redeclared(&mut self, name: Name<'_>, earlier: Pos) {
        let problem = Problem::error("redeclared", name.pos, format!("`{}` is already declared", name.text));
        self.diagnostics.report(problem.note(earlier, "the earlier declaration").help("rename one of them"));
    }

    pub(super) fn look_up(&mut self, name: Name<'a>) -> Meaning<'a> {
        if let Some(meaning) = self.names.meaning(name.text) {
            return meaning.clone();
        }
        let problem = Problem::error("undeclared_name", name.pos, format!("`{}` is not declared", name.text));
        let problem = if self.diagnostics.is_full() { problem } else { self.explain_undeclared(problem, name) };
        self.diagnostics.report(problem);
        self.names.order.push(name.text);
        self.names.visible.insert(name.text, (Meaning::Faulty, name.pos));
        Meaning::Faulty
    }

    fn explain_undeclared(&self, problem: Problem, name: Name<'a>) -> Problem {
        let span = name.pos.span;
        let before = &self.diagnostics.sources.text(span.file)[..span.start as usize];
        let local_of = |owner: usize| Some((owner, self.names.locals.get(&(ProcTypeId(owner as u32), name.text))?.1));
        let own = self.owner.and_then(|owner| local_of(owner.index()));
        if before.strip_suffix("..").is_some_and(|text| text.ends_with(|c: char| c.is_ascii_digit())) {
            problem.help(format!("if `{}` is a macro, put spaces around the `..`, or it is not expanded", name.text))
        } else if let Some((_, declaration)) = own {
            problem.note(declaration, "this one is known only up to the end of its block or inline")
        } else if self.names.proc_types.contains_key(name.text) {
            problem.help(format!("it is a process type: start one with `run {}(...)`", name.text))
        } else if let Some((owner, declaration)) = (0..self.processes.len()).find_map(local_of) {
            problem.note(declaration, format!("this one is local to `{}`", self.model.proc_types[owner].name))
        } else {
            let is_sound = |name: &&str| !matches!(self.names.meaning(name), Some(Meaning::Faulty));
            let known =
                self.names.order.iter().copied().filter(is_sound).chain(PREDEFINED).chain(KEYWORDS.iter().copied());
            problem.help("a name must be declared before it is used").suggest(name.text, known)
        }
    }
}
