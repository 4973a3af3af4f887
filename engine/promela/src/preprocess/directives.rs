//! The lines that start with `#`.

use super::{Halt, Preprocessor, spell};
use crate::diagnostics::{Pos, Problem};
use crate::token::{Kind, Token};

const DIRECTIVES: [&str; 11] =
    ["define", "undef", "include", "if", "ifdef", "ifndef", "elif", "else", "endif", "error", "pragma"];

/// An `#if` whose `#endif` is still to come.
pub struct Conditional {
    pub pos: Pos,
    branch: Branch,
    has_else: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Branch {
    Taken,
    /// No branch so far has been taken.
    Awaited,
    /// An earlier branch was taken, or the whole conditional is skipped.
    Past,
}

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn is_skipping(&self) -> bool {
        self.conditionals.last().is_some_and(|conditional| conditional.branch != Branch::Taken)
    }

    /// Obeys the line that follows a `#`.
    pub(super) fn directive(&mut self, mut line: Vec<Token<'a>>) -> Result<(), Halt> {
        if line.is_empty() {
            return Ok(());
        }
        let name = line.remove(0);
        match name.text {
            "if" | "ifdef" | "ifndef" => {
                let branch = if self.is_skipping() { Branch::Past } else { self.test(name, line)? };
                self.conditionals.push(Conditional { pos: name.pos, branch, has_else: false });
            }
            "elif" | "else" | "endif" => self.next_branch(name, line)?,
            _ if self.is_skipping() => {}
            "define" => self.define(name, &line),
            "undef" => self.undefine(name, &line),
            "include" => self.include(name, line)?,
            "error" => self.diagnostics.report(Problem::error("user", name.pos, format!("#error {}", spell(&line)))),
            "warning" => {
                self.diagnostics.report(Problem::warning("user", name.pos, format!("#warning {}", spell(&line))));
            }
            "pragma" if line.first().is_some_and(|token| token.text == "once") => {
                self.files.once.extend(self.open_files.last().map(|(lexer, _)| lexer.file()));
            }
            // Places always refer to the text that was read, so line markers have nothing to say.
            "pragma" | "ident" | "line" => {}
            _ if name.kind == Kind::Number => {}
            unknown => {
                let problem = Problem::error("directive", name.pos, format!("`#{unknown}` is not a directive"));
                self.diagnostics.report(problem.help("comments start with `//` or `/*`").suggest(unknown, DIRECTIVES));
            }
        }
        Ok(())
    }

    pub(super) fn macro_name(&mut self, directive: Token<'a>, line: &[Token<'a>]) -> Option<Token<'a>> {
        let name = line.first().filter(|token| token.kind == Kind::Word).copied();
        if name.is_none() {
            let stray = line.first().and_then(crate::stray::explain);
            let message = format!("`#{}` needs the name of a macro", directive.text);
            self.diagnostics.report(stray.unwrap_or(Problem::error("directive", directive.pos, message)));
        }
        name
    }

    fn test(&mut self, directive: Token<'a>, line: Vec<Token<'a>>) -> Result<Branch, Halt> {
        let holds = match directive.text {
            "ifdef" | "ifndef" => self
                .macro_name(directive, &line)
                .inspect(|&name| self.sight_use(name))
                .is_some_and(|name| self.macros.contains_key(name.text) == (directive.text == "ifdef")),
            _ => self.condition(directive, line)?,
        };
        Ok(if holds { Branch::Taken } else { Branch::Awaited })
    }

    fn next_branch(&mut self, directive: Token<'a>, line: Vec<Token<'a>>) -> Result<(), Halt> {
        let outer = self.open_files.last().map_or(0, |&(_, outer)| outer);
        let own = if self.conditionals.len() > outer { self.conditionals.pop() } else { None };
        let Some(mut conditional) = own else {
            self.malformed(directive.pos, format!("this `#{}` has no `#if`", directive.text));
            return Ok(());
        };
        if directive.text == "endif" {
            return Ok(());
        }
        if conditional.has_else {
            self.malformed(directive.pos, format!("this `#{}` comes after the `#else`", directive.text));
        }
        conditional.has_else = directive.text == "else";
        conditional.branch = match conditional.branch {
            Branch::Awaited if conditional.has_else => Branch::Taken,
            Branch::Awaited => self.test(directive, line)?,
            Branch::Taken | Branch::Past => Branch::Past,
        };
        self.conditionals.push(conditional);
        Ok(())
    }
}
