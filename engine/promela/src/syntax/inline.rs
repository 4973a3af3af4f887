//! Inlines, which are expanded as tokens: an argument is pasted in without brackets, and names are looked up at the
//! call. A body is parsed only when it is called.

use std::collections::HashMap;
use std::rc::Rc;

use super::ast::{BlockKind, Path, StatementKind};
use super::{Lost, Parsed, Parser, keywords};
use crate::diagnostics::{Pos, Problem, count};
use crate::limits;
use crate::token::{Kind, Token};

#[derive(Clone)]
pub struct Inline<'a> {
    pos: Pos,
    parameters: usize,
    /// With its braces, and the number of the parameter that each token names.
    body: Rc<[(Token<'a>, Option<usize>)]>,
}

/// A call whose body is being read.
pub struct Call<'a> {
    name: &'a str,
    /// What `return` assigns to.
    pub result: Option<Path<'a>>,
}

impl<'a> Parser<'a, '_> {
    pub(super) fn inline_definition(&mut self) -> Parsed<()> {
        self.advance();
        let name = self.name("the name of the inline")?;
        let parameters = self.bracketed("(", ")", |this| match this.text() {
            ")" => Ok(&[][..]),
            _ if this.at_declaration() && this.text_ahead(1) != "," && this.text_ahead(1) != ")" => {
                Err(this.expected_with("a name", |problem| problem.help("an inline's parameters have no types")))
            }
            _ => this.list(|this| this.name("the name of a parameter")),
        })?;
        let numbers: HashMap<&str, usize> = parameters.iter().map(|name| name.text).zip(0..).collect();
        let start = self.at;
        self.expect("{")?;
        let mut depth = 1;
        while depth > 0 {
            if self.peek().kind == Kind::End || keywords::starts_unit(self.text()) {
                let problem = Problem::error("unclosed", self.tokens[start].pos, "this `{` has no `}`");
                return self.fail(Lost::Unit, problem.help(format!("add `}}` at the end of `{}`", name.text)));
            }
            match self.advance().text {
                "{" => depth += 1,
                "}" => depth -= 1,
                _ => {}
            }
        }
        let body = self.tokens[start..self.at].iter().map(|&token| (token, numbers.get(token.text).copied())).collect();
        if let Some(earlier) =
            self.inlines.insert(name.text, Inline { pos: name.pos, parameters: parameters.len(), body })
        {
            let problem = Problem::error("redeclared", name.pos, format!("`{}` is already declared", name.text));
            self.diagnostics.report(problem.note(earlier.pos, "the earlier declaration"));
        }
        Ok(())
    }

    /// Whether a name and an opening bracket follow, which can only be a call.
    pub(super) fn at_inline_call(&self) -> bool {
        self.text_ahead(1) == "("
            && self.at_name()
            && (!self.tokens[self.at + 1].after_line_break || self.inlines.contains_key(self.text()))
    }

    pub(super) fn inline_call(&mut self, result: Option<Path<'a>>) -> Parsed<StatementKind<'a>> {
        let expansion = self.expand_call(result)?;
        let caller = (std::mem::replace(&mut self.tokens, expansion), std::mem::take(&mut self.at));
        let openings = std::mem::take(&mut self.openings);
        self.inline_call_end = None;
        let body = self.braced_sequence();
        self.inline_calls.pop();
        ((self.tokens, self.at), self.openings) = (caller, openings);
        self.inline_call_end = Some((self.inline_calls.len(), self.at));
        Ok(StatementKind::Block(BlockKind::Plain, body?))
    }

    /// Reads a call, enters it in `inline_calls` and gives the body with the arguments in place.
    fn expand_call(&mut self, result: Option<Path<'a>>) -> Parsed<Vec<Token<'a>>> {
        let name = self.word();
        let Some(inline) = self.inlines.get(name.text).cloned() else {
            let problem = Problem::error("undeclared_name", name.pos, format!("there is no inline `{}`", name.text));
            let problem = match self.proc_types.contains(name.text) {
                true => problem.help(format!("to start a process, write `run {}(...)`", name.text)),
                false => self.suggest_word(problem.help("an inline must be defined before it is used"), name.text),
            };
            return self.fail(Lost::Statement, problem);
        };
        let arguments = self.inline_arguments()?;
        if arguments.len() != inline.parameters {
            let wanted = count(inline.parameters, "argument");
            let message = format!("the inline `{}` takes {wanted}, but is given {}", name.text, arguments.len());
            let problem = Problem::error("argument_count", name.pos, message).note(inline.pos, "it is defined here");
            return self.fail(Lost::Statement, problem);
        }
        if self.inline_calls.iter().any(|call| call.name == name.text) {
            let problem =
                Problem::error("recursive_inline", name.pos, format!("the inline `{}` calls itself", name.text));
            return self.fail(Lost::Statement, problem.help("use a loop, or `run` a process"));
        }
        let weights: Vec<usize> =
            arguments.iter().map(|range| self.tokens[range.clone()].iter().map(Token::weight).sum()).collect();
        let weight = |(token, parameter): &(Token<'_>, Option<usize>)| {
            parameter.map_or(token.weight(), |number| weights[number])
        };
        self.inline_tokens += inline.body.iter().map(weight).sum::<usize>();
        if self.inline_tokens > limits::INLINE_TOKENS {
            let message = format!("the model's inline calls expand to more than {} tokens", limits::INLINE_TOKENS);
            return self.fail(Lost::Everything, Problem::limit(name.pos, message));
        }

        let inline_call = Some(self.diagnostics.record_call(name.pos));
        let mut expansion = Vec::with_capacity(inline.body.len() + 1);
        for &(token, parameter) in inline.body.iter() {
            if let Some(number) = parameter {
                let start = expansion.len();
                let argument = self.tokens[arguments[number].clone()].iter();
                expansion.extend(argument.map(|&part| Token { shown: token.shown, after_line_break: false, ..part }));
                expansion[start].take_spacing(&token);
            } else {
                expansion.push(Token { pos: Pos { inline_call, ..token.pos }, ..token });
            }
        }
        expansion.push(Token { kind: Kind::End, text: "", ..expansion[expansion.len() - 1] });
        self.inline_calls.push(Call { name: name.text, result });
        Ok(expansion)
    }

    /// Where each argument lies in the tokens. None is empty.
    fn inline_arguments(&mut self) -> Parsed<Vec<std::ops::Range<usize>>> {
        self.expect("(")?;
        let mut arguments = Vec::new();
        let mut start = self.at;
        let mut depth = 0_usize;
        loop {
            match self.text() {
                ")" if arguments.is_empty() && self.at == start => break,
                "," | ")" if depth == 0 => {
                    if self.at == start {
                        return Err(self.expected("an argument"));
                    }
                    arguments.push(start..self.at);
                    start = self.at + 1;
                    if self.text() == ")" {
                        break;
                    }
                }
                "(" | "[" => depth += 1,
                ")" | "]" if depth > 0 => depth -= 1,
                "" | ";" | "{" | "}" | "::" | "]" => return Err(self.expected("`)`")),
                _ => {}
            }
            self.advance();
        }
        self.advance();
        Ok(arguments)
    }
}
