//! The parts of an expression that have no operator: constants, variables, brackets and built-in functions.

use racewalk_model::ir::UnaryOp;

use super::ast::{Expr, ExprKind, Field, Path, Pattern, Probe, ProcessQuery, Run, Segment};
use super::{Lost, Parsed, Parser};
use crate::diagnostics::Problem;
use crate::token::Kind;

fn probe(word: &str) -> Option<Probe> {
    Some(match word {
        "len" => Probe::Len,
        "empty" => Probe::Empty,
        "nempty" => Probe::NotEmpty,
        "full" => Probe::Full,
        "nfull" => Probe::NotFull,
        _ => return None,
    })
}

fn process_query(word: &str) -> Option<ProcessQuery> {
    Some(match word {
        "enabled" => ProcessQuery::Enabled,
        "get_priority" => ProcessQuery::Priority,
        "pc_value" => ProcessQuery::LocationNumber,
        _ => return None,
    })
}

impl<'a> Parser<'a, '_> {
    fn at_constant(&self) -> bool {
        matches!(self.peek().kind, Kind::Number | Kind::Character) || matches!(self.text(), "true" | "false" | "skip")
    }

    /// Whether an expression can start here.
    pub(super) fn at_operand(&self) -> bool {
        let text = self.text();
        self.at_name()
            || self.at_constant()
            || matches!(text, "(" | "-" | "!" | "!!" | "~" | "timeout" | "np_" | "run")
            || probe(text).is_some()
            || process_query(text).is_some()
    }

    pub(super) fn operand(&mut self) -> Parsed<&'a Expr<'a>> {
        let (text, pos) = (self.text(), self.peek().pos);
        let kind = if text == "(" {
            return self.bracketed("(", ")", Self::conditional);
        } else if self.at_name() {
            self.named()?
        } else if self.at_constant() {
            ExprKind::Number(self.constant()?)
        } else if self.eat("timeout") {
            ExprKind::Timeout
        } else if self.eat("np_") {
            ExprKind::NonProgress
        } else if self.eat("run") {
            self.run()?
        } else if let Some(probe) = probe(text) {
            self.advance();
            ExprKind::Probe(probe, self.bracketed("(", ")", Self::path)?)
        } else if let Some(query) = process_query(text) {
            self.advance();
            ExprKind::OfProcess(query, self.bracketed("(", ")", Self::expression)?)
        } else {
            return Err(self.expected("an expression"));
        };
        self.node(kind, pos)
    }

    /// What round brackets hold: an expression, or `test -> yes : no`.
    fn conditional(&mut self) -> Parsed<&'a Expr<'a>> {
        let first = self.expression()?;
        let (test, yes) = match first.kind {
            // In a formula, the arrow has been taken for an implication.
            ExprKind::Temporal(super::ast::Connective::Implies, test, yes) if self.text() == ":" => (test, yes),
            _ if self.eat("->") => (first, self.expression()?),
            _ => return Ok(first),
        };
        self.expect(":")?;
        let no = self.expression()?;
        self.node(ExprKind::Conditional(test, yes, no), test.pos)
    }

    fn constant(&mut self) -> Parsed<i32> {
        let token = self.advance();
        let is_decimal = token.text.bytes().all(|byte| byte.is_ascii_digit());
        let (value, fault) = match token.kind {
            // As in SPIN, numbers from 2^31 up stand for the negative ones with the same bits.
            Kind::Number if is_decimal => {
                (token.text.parse::<u32>().ok().map(|bits| bits as i32), "does not fit 32 bits")
            }
            Kind::Number => (None, "is not a whole number in decimal"),
            Kind::Character => (token.character_code(), "is not one ASCII character"),
            _ => return Ok(i32::from(token.text != "false")),
        };
        match value {
            Some(value) => Ok(value),
            None => {
                self.fail(Lost::Statement, Problem::error("syntax", token.pos, format!("`{}` {fault}", token.text)))
            }
        }
    }

    /// A variable, a poll or a remote reference.
    fn named(&mut self) -> Parsed<ExprKind<'a>> {
        let path = self.path()?;
        match (path, self.text()) {
            ([process], "@") => {
                self.advance();
                let label = self.name("a label")?;
                self.remote_labels.push((process.name.text, label.text));
                Ok(ExprKind::At(process, self.arena.alloc(label)))
            }
            ([process], ":") if self.proc_types.contains(process.name.text) => {
                self.advance();
                Ok(ExprKind::Remote(process, self.path()?))
            }
            (_, operator @ ("?" | "??")) if self.text_ahead(1) == "[" => {
                self.advance();
                let pattern = self.bracketed("[", "]", |this| this.pattern(path, operator == "??"))?;
                Ok(ExprKind::Poll(self.arena.alloc(pattern)))
            }
            _ => Ok(ExprKind::Named(path)),
        }
    }

    pub(super) fn path(&mut self) -> Parsed<Path<'a>> {
        let first = Segment { name: self.name("a variable")?, index: self.index()? };
        if self.text() != "." {
            return Ok(self.arena.alloc([first]));
        }
        let mut segments = vec![first];
        while self.eat(".") {
            segments.push(Segment { name: self.name("the name of a field")?, index: self.index()? });
        }
        Ok(self.arena.alloc_slice_copy(&segments))
    }

    /// An expression in square brackets, if one follows.
    pub(super) fn index(&mut self) -> Parsed<Option<&'a Expr<'a>>> {
        if self.text() == "[" { self.bracketed("[", "]", Self::expression).map(Some) } else { Ok(None) }
    }

    pub(super) fn priority(&mut self) -> Parsed<Option<&'a Expr<'a>>> {
        if self.eat("priority") { self.nested(Self::operand).map(Some) } else { Ok(None) }
    }

    fn run(&mut self) -> Parsed<ExprKind<'a>> {
        let name = self.name("the name of a process type")?;
        let arguments = self
            .bracketed("(", ")", |this| if this.text() == ")" { Ok(&[][..]) } else { this.list(Self::expression) })?;
        Ok(ExprKind::Run(self.arena.alloc(Run { name, arguments, priority: self.priority()? })))
    }

    /// What follows the `?` of a receive or a poll.
    pub(super) fn pattern(&mut self, channel: Path<'a>, anywhere: bool) -> Parsed<Pattern<'a>> {
        let mut fields = Vec::new();
        self.fields(&mut fields)?;
        Ok(Pattern { channel, fields: self.arena.alloc_slice_copy(&fields), anywhere })
    }

    /// Brackets among the fields mean no more than commas.
    fn fields(&mut self, fields: &mut Vec<Field<'a>>) -> Parsed<()> {
        loop {
            let is_bracketed = self.text() == "(";
            if !is_bracketed {
                fields.push(self.field()?);
            }
            if is_bracketed || (self.text() == "(" && !self.at_separating_line_break()) {
                self.bracketed("(", ")", |this| this.fields(fields))?;
            }
            if !self.eat(",") {
                return Ok(());
            }
        }
    }

    fn field(&mut self) -> Parsed<Field<'a>> {
        let pos = self.peek().pos;
        if self.at_name() {
            return self.path().map(Field::Named);
        }
        if self.eat("eval") {
            return self.bracketed("(", ")", Self::expression).map(Field::Equal);
        }
        let is_negative = self.eat("-");
        if !self.at_constant() {
            return Err(self.expected("a variable, a constant or `eval(...)`"));
        }
        let magnitude = self.constant()?;
        let value = if is_negative { UnaryOp::Negate.apply(magnitude) } else { magnitude };
        self.node(ExprKind::Number(value), pos).map(Field::Equal)
    }
}
