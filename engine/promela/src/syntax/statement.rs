//! Statements.

use racewalk_model::ir::BinaryOp;

use super::ast::{
    Action, BlockKind, Direction, Domain, Excerpt, Expr, ExprKind, For, Name, Path, Select, Statement, StatementKind,
};
use super::{Lost, Parsed, Parser};
use crate::diagnostics::Problem;
use crate::token::{Kind, unescape};

impl<'a> Parser<'a, '_> {
    /// A statement with its labels and its escape.
    pub(super) fn step(&mut self) -> Parsed<&'a Statement<'a>> {
        let main = self.statement()?;
        if !self.eat("unless") {
            return Ok(main);
        }
        let kind = StatementKind::Unless(main, self.statement()?);
        Ok(self.arena.alloc(Statement { labels: &[], kind, pos: main.pos, excerpt: self.last_token_excerpt() }))
    }

    fn statement(&mut self) -> Parsed<&'a Statement<'a>> {
        let first_label = self.at;
        let labels = self.labels();
        let (start, pos) = (self.at, self.peek().pos);
        let mut excerpt = None;
        let kind = match self.text() {
            "if" => StatementKind::If(self.options("if", "fi")?),
            "do" => StatementKind::Do(self.options("do", "od")?),
            "{" => StatementKind::Block(BlockKind::Plain, self.braced_sequence()?),
            "atomic" | "d_step" => {
                let kind = if self.advance().text == "atomic" { BlockKind::Atomic } else { BlockKind::DStep };
                StatementKind::Block(kind, self.braced_sequence()?)
            }
            "for" => self.for_loop(&mut excerpt)?,
            _ if self.at_inline_call() => self.inline_call(None)?,
            _ if !labels.is_empty() && (self.at_sequence_end() || matches!(self.text(), ";" | "->")) => {
                excerpt = Some(self.excerpt(first_label));
                StatementKind::Action(Action::Condition(self.node(ExprKind::Number(1), pos)?))
            }
            _ => self.simple_statement()?,
        };
        let excerpt = excerpt.unwrap_or_else(|| match kind {
            StatementKind::If(_) | StatementKind::Do(_) | StatementKind::Block(..) => self.last_token_excerpt(),
            _ => self.excerpt(start),
        });
        Ok(self.arena.alloc(Statement { labels, kind, pos, excerpt }))
    }

    fn labels(&mut self) -> &'a [Name<'a>] {
        let mut labels = Vec::new();
        while self.text_ahead(1) == ":" && self.at_name() && !self.proc_types.contains(self.text()) {
            labels.push(self.word());
            self.advance();
        }
        self.arena.alloc_slice_copy(&labels)
    }

    fn simple_statement(&mut self) -> Parsed<StatementKind<'a>> {
        if self.at_mtype_names() {
            let problem = Problem::error("misplaced", self.peek().pos, "`mtype` names are declared outside processes");
            return self.fail(Lost::Statement, problem);
        }
        if self.at_declaration() {
            return Ok(StatementKind::Declare(self.arena.alloc(self.declaration()?)));
        }
        let keyword = self.advance();
        Ok(StatementKind::Action(match keyword.text {
            "else" => return Ok(StatementKind::Else),
            "break" => return Ok(StatementKind::Break),
            "goto" => return self.name("a label").map(StatementKind::Goto),
            "xr" => return Ok(StatementKind::Exclusive(Direction::Receive, self.list(Self::path)?)),
            "xs" => return Ok(StatementKind::Exclusive(Direction::Send, self.list(Self::path)?)),
            "select" => return self.bracketed("(", ")", Self::select),
            "assert" => Action::Assert(self.expression()?),
            "printf" => self.bracketed("(", ")", Self::printf_arguments)?,
            "printm" => {
                Action::Print { format: "%e", values: self.arena.alloc([self.bracketed("(", ")", Self::expression)?]) }
            }
            "set_priority" => self.bracketed("(", ")", |this| {
                let pid = this.expression()?;
                this.expect(",")?;
                Ok(Action::SetPriority { pid, priority: this.expression()? })
            })?,
            "return" => match self.inline_calls.last().and_then(|call| call.result) {
                Some(result) => Action::Assign(result, self.expression()?),
                None => {
                    let message = "`return` can only be in an inline whose call is assigned to a variable";
                    return self.fail(Lost::Statement, Problem::error("misplaced", keyword.pos, message));
                }
            },
            _ => {
                self.at -= usize::from(keyword.kind != Kind::End);
                return self.expression_statement();
            }
        }))
    }

    /// A condition, or one of the statements that start with a variable.
    fn expression_statement(&mut self) -> Parsed<StatementKind<'a>> {
        if !self.at_operand() {
            return Err(self.expected("a statement"));
        }
        let first = self.expression()?;
        let ExprKind::Named(path) = first.kind else { return Ok(StatementKind::Action(Action::Condition(first))) };
        let operator = self.text();
        let is_send = matches!(operator, "!" | "!!") && !self.at_separating_line_break();
        if !is_send && !matches!(operator, "=" | "++" | "--" | "?" | "??") {
            return Ok(StatementKind::Action(Action::Condition(first)));
        }
        self.advance();
        Ok(StatementKind::Action(match operator {
            "=" if self.at_inline_call() => return self.inline_call(Some(path)),
            "=" => Action::Assign(path, self.expression()?),
            "++" => Action::Count(path, BinaryOp::Add),
            "--" => Action::Count(path, BinaryOp::Sub),
            "!" | "!!" => Action::Send { channel: path, values: self.message()?, sorted: operator == "!!" },
            _ => self.receive(path, operator == "??")?,
        }))
    }

    /// `a, b, c` or `a(b, c)`.
    fn message(&mut self) -> Parsed<&'a [&'a Expr<'a>]> {
        let values = self.list(Self::expression)?;
        if self.text() != "(" || self.at_separating_line_break() {
            return Ok(values);
        }
        let rest = self.bracketed("(", ")", |this| this.list(Self::expression))?;
        Ok(self.arena.alloc_slice_copy(&[values, rest].concat()))
    }

    fn receive(&mut self, channel: Path<'a>, anywhere: bool) -> Parsed<Action<'a>> {
        let keep = self.text() == "<";
        let pattern = match keep {
            true => self.bracketed("<", ">", |this| this.pattern(channel, anywhere))?,
            false => self.pattern(channel, anywhere)?,
        };
        Ok(Action::Receive { pattern, keep })
    }

    fn printf_arguments(&mut self) -> Parsed<Action<'a>> {
        if self.peek().kind != Kind::String {
            return Err(self.expected("a string in double quotes"));
        }
        let mut format = String::new();
        while self.peek().kind == Kind::String {
            format += &unescape(self.advance().quoted());
        }
        let values = if self.eat(",") { self.list(Self::expression)? } else { &[] };
        Ok(Action::Print { format: self.arena.alloc_str(&format), values })
    }

    fn range(&mut self) -> Parsed<(&'a Expr<'a>, &'a Expr<'a>)> {
        self.expect(":")?;
        let low = self.expression()?;
        self.expect("..")?;
        Ok((low, self.expression()?))
    }

    fn for_loop(&mut self, head: &mut Option<Excerpt<'a>>) -> Parsed<StatementKind<'a>> {
        let start = self.at;
        self.advance();
        let (counter, domain) = self.bracketed("(", ")", |this| {
            let counter = this.path().ok().filter(|_| matches!(this.text(), "in" | ":"));
            let help = "write `for (i : 1 .. n)` or `for (i in array)`, with `i` declared before";
            let counter = counter.ok_or_else(|| this.expected_with("`:` or `in`", |problem| problem.help(help)))?;
            let domain = match this.eat("in") {
                true => Domain::In(this.path()?),
                false => this.range().map(|(low, high)| Domain::Range(low, high))?,
            };
            Ok((counter, domain))
        })?;
        *head = Some(self.excerpt(start));
        self.eat(";");
        Ok(StatementKind::For(self.arena.alloc(For { counter, domain, body: self.braced_sequence()? })))
    }

    fn select(&mut self) -> Parsed<StatementKind<'a>> {
        let start = self.at;
        let variable = self.path()?;
        let (low, high) = self.range()?;
        // SPIN decides this on the characters, before it parses, and its state counts show the difference.
        let is_literal = self.inline_calls.is_empty()
            && matches!(&self.tokens[start..self.at], [name, _, low, _, high]
                if !name.text.contains('_') && low.kind == Kind::Number && high.kind == Kind::Number);
        Ok(StatementKind::Select(self.arena.alloc(Select { variable, low, high, is_literal })))
    }
}
