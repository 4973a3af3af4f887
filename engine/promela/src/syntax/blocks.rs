//! Sequences of statements, and the words that open and close them.

use super::ast::{Action, ExprKind, Statement, StatementKind};
use super::{Lost, Parsed, Parser, keywords};
use crate::diagnostics::Problem;
use crate::token::{Kind, Token};

#[derive(Clone, Copy)]
pub struct Opening<'a> {
    token: Token<'a>,
    close: &'static str,
    /// The first token of the opening's line, or an early one if the line is long.
    line_start: Token<'a>,
}

impl<'a> Parser<'a, '_> {
    pub(super) fn braced_sequence(&mut self) -> Parsed<&'a [Statement<'a>]> {
        self.open("{", "}")?;
        let statements = self.sequence()?;
        self.close().map(|()| statements)
    }

    /// An `if` or a `do`, from its first word to its last.
    pub(super) fn options(&mut self, open: &str, close: &'static str) -> Parsed<&'a [&'a [Statement<'a>]]> {
        self.open(open, close)?;
        if self.text() != "::" {
            return Err(self.missing_option(open, close));
        }
        let mut options = Vec::new();
        while self.eat("::") {
            options.push(self.sequence()?);
        }
        self.close()?;
        Ok(self.arena.alloc_slice_copy(&options))
    }

    #[cold]
    fn missing_option(&mut self, open: &str, close: &str) -> Lost {
        let help = format!("write `{open} :: guard -> statements :: else -> statements {close}`");
        match self.expected_with("`::`", |problem| problem.help(help)) {
            Lost::Statement => Lost::Unit,
            lost => lost,
        }
    }

    pub(super) fn at_sequence_end(&self) -> bool {
        matches!(self.text(), "}" | "::" | "fi" | "od" | "") || keywords::starts_unit(self.text())
    }

    fn sequence(&mut self) -> Parsed<&'a [Statement<'a>]> {
        let mut statements = Vec::new();
        if self.at_sequence_end() && self.expected("a statement") == Lost::Statement {
            self.has_lost_names = true;
        }
        while !self.at_sequence_end() {
            let start = self.at;
            match self.nested(Self::step).and_then(|statement| self.require_separator(start).map(|()| statement)) {
                Ok(statement) => statements.push(*statement),
                Err(Lost::Statement) => statements.push(self.stand_in(start)?),
                Err(lost) => return Err(lost),
            }
            while self.eat(";") || self.eat("->") {}
        }
        Ok(self.arena.alloc_slice_copy(&statements))
    }

    /// Skips a faulty statement, and gives one that lets the checks go on.
    #[cold]
    fn stand_in(&mut self, start: usize) -> Parsed<Statement<'a>> {
        self.skip_statement(start);
        let pos = self.tokens[start].pos;
        let kind = StatementKind::Action(Action::Condition(self.node(ExprKind::Number(1), pos)?));
        Ok(Statement { labels: &[], kind, pos, excerpt: self.last_token_excerpt() })
    }

    fn require_separator(&mut self, start: usize) -> Parsed<()> {
        let is_implied = self.peek().after_line_break || matches!(self.previous().text, "}" | "else");
        // An inline call stands for a body in braces.
        let follows_inline_call = self.inline_call_end == Some((self.inline_calls.len(), self.at));
        if is_implied || follows_inline_call || matches!(self.text(), ";" | "->") || self.at_sequence_end() {
            return Ok(());
        }
        let first = self.tokens[start];
        if self.at == start + 1 && first.kind == Kind::Word && self.at_name() {
            let problem = Problem::error("syntax", first.pos, format!("`{}` is not a type or a keyword", first.text));
            return self.fail(Lost::Statement, self.suggest_word(problem, first.text));
        }
        let word = if self.at == start + 1 { first.text } else { "" };
        Err(self.expected_with("`;` or `->`", |problem| problem.suggest(word, super::KEYWORDS.iter().copied())))
    }

    fn open(&mut self, open: &str, close: &'static str) -> Parsed<()> {
        let mut line = self.tokens[..=self.at].iter().rev().take(32);
        let line_start = *line.find(|token| token.after_line_break).unwrap_or(self.peek());
        self.openings.push(Opening { token: *self.peek(), close, line_start });
        self.expect(open).inspect_err(|_| self.openings.truncate(self.openings.len() - 1))
    }

    fn close(&mut self) -> Parsed<()> {
        let Some(opening) = self.openings.pop() else { return Ok(()) };
        let found = *self.peek();
        if !self.eat(opening.close) {
            return self.unclosed(opening, found);
        }
        if self.misaligned.is_none() && found.after_line_break && self.indent(&found) < self.indent(&opening.line_start)
        {
            self.misaligned = Some((opening.token, found));
        }
        Ok(())
    }

    /// The blanks directly before a token.
    fn indent(&self, token: &Token<'_>) -> usize {
        let before = &self.diagnostics.sources.text(token.shown.file)[..token.shown.start as usize];
        let blanks = before.bytes().rev().take(256).take_while(|byte| matches!(byte, b' ' | b'\t'));
        blanks.map(|byte| if byte == b'\t' { 8 } else { 1 }).sum()
    }

    #[cold]
    fn unclosed(&mut self, opening: Opening<'a>, found: Token<'a>) -> Parsed<()> {
        let (open, close) = (opening.token.text, opening.close);
        let is_awaited =
            self.openings.iter().any(|outer| outer.close == found.text || (found.text == "::" && outer.close != "}"));
        if !is_awaited && matches!(found.text, "fi" | "od" | "::") {
            let problem = match (open, found.text) {
                ("{", "::") => Problem::error("syntax", found.pos, "this `::` is not in an `if` or a `do`"),
                ("{", word) => Problem::error("syntax", found.pos, format!("this `{word}` has nothing to close")),
                (_, word) => {
                    Problem::error("unclosed", found.pos, format!("`{open}` ends with `{close}`, not `{word}`"))
                        .note(opening.token.pos, format!("the `{open}` is here"))
                        .help(format!("write `{close}`"))
                }
            };
            self.diagnostics.report(problem);
            self.advance();
            return if open == "{" { Err(Lost::Unit) } else { Ok(()) };
        }
        // An inner block that lacks its closing word takes an outer one's, which the indentation gives away.
        let (opener, before) =
            self.misaligned.filter(|(inner, _)| inner.text == open).unwrap_or((opening.token, found));
        let problem = Problem::error("unclosed", opener.pos, format!("this `{open}` has no `{close}`"));
        let problem = match before.kind {
            Kind::End => problem.help(format!("add `{close}` at the end")),
            _ => problem
                .note(before.pos, format!("expected `{close}` before this"))
                .help(format!("add the missing `{close}`")),
        };
        self.fail(Lost::Unit, problem)
    }
}
