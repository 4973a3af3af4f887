//! What a file is made of: processes, claims and global declarations.

use super::ast::{Body, Excerpt, Expr, ExprKind, Head, Name, Process, Unit};
use super::{Logic, Lost, Parsed, Parser};
use crate::diagnostics::Problem;
use crate::preprocess::{Phrase, Stated};
use crate::token::Kind;

impl<'a> Parser<'a, '_> {
    pub(super) fn units(&mut self) -> Vec<Unit<'a>> {
        let mut units = Vec::new();
        // A formula may name what is declared after it, so formulas are read last.
        let mut formulas = Vec::new();
        while self.peek().kind != Kind::End {
            if self.text() == "ltl" {
                formulas.push((units.len(), self.at));
                units.push(None);
                while !matches!(self.advance().text, "}" | "") {}
            } else if !self.eat(";") && !self.eat("->") {
                let Ok(unit) = self.recovering_unit() else { return Vec::new() };
                units.push(unit);
            }
        }
        for (index, start) in formulas {
            self.at = start;
            let Ok(unit) = self.recovering_unit() else { break };
            units[index] = unit;
        }
        units.into_iter().flatten().collect()
    }

    /// Fails only if nothing more should be read.
    fn recovering_unit(&mut self) -> Parsed<Option<Unit<'a>>> {
        let start = self.at;
        (self.line_breaks_separate, self.logic, self.misaligned) = (false, Logic::None, None);
        self.openings.clear();
        self.unit().or_else(|lost| {
            self.skip_unit(start);
            if lost == Lost::Everything || self.diagnostics.is_full() { Err(lost) } else { Ok(None) }
        })
    }

    fn unit(&mut self) -> Parsed<Option<Unit<'a>>> {
        Ok(Some(match self.text() {
            "inline" => return self.inline_definition().map(|()| None),
            "active" | "proctype" | "D_proctype" | "init" => Unit::Process(self.arena.alloc(self.process()?)),
            "typedef" => self.typedef()?,
            "never" => Unit::Never { head: self.head(), body: self.body()? },
            word @ ("trace" | "notrace") => {
                Unit::Trace { head: self.head(), is_negated: word == "notrace", body: self.body()? }
            }
            "ltl" => {
                let head = self.head();
                self.logic = Logic::Temporal;
                self.bracketed("{", "}", |this| {
                    let start = this.at;
                    let unit = Unit::Ltl { head, formula: this.expression()?, excerpt: this.excerpt(start) };
                    while this.eat(";") {}
                    Ok(unit)
                })?
            }
            _ if self.at_mtype_names() => self.mtype_names()?,
            _ if self.at_declaration() => Unit::Variables(self.declaration()?),
            word => {
                let help = match word {
                    "}" => "there is one `}` too many, here or earlier",
                    _ => "statements belong in the body of a `proctype` or of `init`",
                };
                let candidates = super::KEYWORDS.iter().copied();
                return Err(
                    self.expected_with("a declaration or a process", |p| p.help(help).suggest(word, candidates))
                );
            }
        }))
    }

    /// Reads a property in plain words, after the model.
    pub(super) fn property(&mut self, Stated { name, asked, span, words }: Stated<'a>) -> Parsed<Unit<'a>> {
        let excerpt =
            Excerpt { span, text: self.arena.alloc_str(&words.as_ref().map(|phrase| phrase.text).to_string()) };
        let head = Head { name: name.map(|name| Name { text: name.text, pos: name.pos }), pos: span.into(), excerpt };
        Ok(Unit::Words { head, asked, words: words.try_map(|phrase| self.condition(phrase))? })
    }

    fn condition(&mut self, Phrase { text, tokens }: Phrase<'a>) -> Parsed<(&'a Expr<'a>, &'a str)> {
        self.tokens = tokens;
        Ok((self.whole(Logic::Arrows)?, text))
    }

    /// Reads all the tokens as one expression.
    pub(super) fn whole(&mut self, logic: Logic) -> Parsed<&'a Expr<'a>> {
        (self.at, self.line_breaks_separate, self.logic) = (0, false, logic);
        let whole = self.expression()?;
        if self.peek().kind == Kind::End { Ok(whole) } else { Err(self.expected("an operator, or nothing more")) }
    }

    fn head(&mut self) -> Head<'a> {
        let start = self.at;
        let pos = self.advance().pos;
        let name = self.at_name().then(|| self.word());
        Head { name, pos, excerpt: self.excerpt(start) }
    }

    fn process(&mut self) -> Parsed<Process<'a>> {
        let one = self.node(ExprKind::Number(1), self.peek().pos)?;
        let (name, active, parameters) = if self.text() == "init" {
            (self.word(), Some(one), &[][..])
        } else {
            let active = if self.eat("active") { Some(self.index()?.unwrap_or(one)) } else { None };
            if self.eat("D_proctype") {
                let message = "`D_proctype` is taken as `proctype`, so its determinism is not checked";
                self.diagnostics.report(Problem::warning("ignored", self.previous().pos, message));
            } else if !self.eat("proctype") {
                let word = self.text();
                return Err(self.expected_with("`proctype`", |problem| problem.suggest(word, ["proctype"])));
            }
            let name = self.name("the name of the process type")?;
            self.proc_types.insert(name.text);
            (name, active, self.bracketed("(", ")", |this| this.declarations(")"))?)
        };
        let priority = self.priority()?;
        let start = self.at;
        let provided = match self.eat("provided") {
            true => Some((self.bracketed("(", ")", Self::expression)?, self.excerpt(start))),
            false => None,
        };
        Ok(Process { name, active, parameters, priority, provided, body: self.body()? })
    }

    fn body(&mut self) -> Parsed<Body<'a>> {
        self.line_breaks_separate = true;
        Ok(Body { statements: self.braced_sequence()?, close: self.last_token_excerpt() })
    }
}
