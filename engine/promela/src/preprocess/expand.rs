//! Macro expansion.
//!
//! A call is replaced by the macro's body, which goes back on the input to be read again. A marker behind it tells
//! when the macro may be expanded anew. Only the expansion of arguments recurses.

use std::rc::Rc;

use super::lexer::Lexer;
use super::macros::{Macro, Parameters};
use super::{Halt, Preprocessor, spell};
use crate::diagnostics::{Problem, count};
use crate::limits;
use crate::token::{Kind, Token, join};

/// Tokens that are still to be expanded.
pub struct Pending<'a> {
    /// The next is the last.
    items: Vec<Item<'a>>,
    /// Whether the files follow them.
    reads_files: bool,
}

enum Item<'a> {
    Token(Token<'a>),
    EndOf(Rc<Macro<'a>>),
}

impl Pending<'_> {
    pub fn reading_files() -> Self {
        Self { items: Vec::new(), reads_files: true }
    }
}

impl<'a> From<Vec<Token<'a>>> for Pending<'a> {
    fn from(tokens: Vec<Token<'a>>) -> Self {
        Self { items: tokens.into_iter().rev().map(Item::Token).collect(), reads_files: false }
    }
}

struct Call<'a> {
    name: Token<'a>,
    arguments: Vec<Vec<Token<'a>>>,
}

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn next_unexpanded(&mut self, pending: &mut Pending<'a>) -> Result<Option<Token<'a>>, Halt> {
        while let Some(item) = pending.items.pop() {
            match item {
                Item::Token(token) => return Ok(Some(token)),
                Item::EndOf(definition) => definition.is_active.set(false),
            }
        }
        if !pending.reads_files {
            return Ok(None);
        }
        self.work_before_call = self.work;
        self.next_in_files()
    }

    pub(super) fn next_expanded(&mut self, pending: &mut Pending<'a>) -> Result<Option<Token<'a>>, Halt> {
        // The blanks before a call go to whatever comes next, even if the macro is empty.
        let (mut after_space, mut after_line_break) = (false, false);
        while let Some(mut token) = self.next_unexpanded(pending)? {
            after_space |= token.after_space;
            after_line_break |= token.after_line_break;
            let Some(definition) = self.definition(&mut token) else {
                return Ok(Some(Token { after_space, after_line_break, ..self.predefined(token) }));
            };
            let mut call = Call { name: token, arguments: Vec::new() };
            if definition.parameters.is_some() {
                let next = self.next_unexpanded(pending)?;
                if next.is_none_or(|next| next.text != "(") {
                    pending.items.extend(next.map(Item::Token));
                    return Ok(Some(Token { after_space, after_line_break, ..token }));
                }
            }
            self.sight_use(token);
            if let Some(parameters) = definition.parameters
                && !self.read_arguments(&mut call, parameters, pending)?
            {
                continue;
            }
            self.check_call(token, &definition);
            let expansion = self.substitute(&definition, &call)?;
            definition.is_active.set(true);
            pending.items.push(Item::EndOf(definition));
            pending.items.extend(expansion.into_iter().rev().map(Item::Token));
        }
        Ok(None)
    }

    pub(super) fn expand_all(&mut self, tokens: Vec<Token<'a>>) -> Result<Vec<Token<'a>>, Halt> {
        self.depth += 1;
        if let Some(first) = tokens.first().filter(|_| self.depth > limits::NESTING) {
            return self.halt(Problem::too_deep(first.pos));
        }
        let mut pending = Pending::from(tokens);
        let expanded = std::iter::from_fn(|| self.next_expanded(&mut pending).transpose()).collect();
        self.depth -= 1;
        expanded
    }

    /// The macro that a token calls, if any.
    fn definition(&self, token: &mut Token<'a>) -> Option<Rc<Macro<'a>>> {
        if token.kind != Kind::Word || token.inert {
            return None;
        }
        let definition = self.macros.get(token.text)?;
        token.inert = definition.is_active.get();
        (!token.inert).then(|| Rc::clone(definition))
    }

    fn predefined(&self, token: Token<'a>) -> Token<'a> {
        let sources = &self.diagnostics.sources;
        let (kind, text) = match token.text {
            "__LINE__" => (Kind::Number, sources.line(token.shown).to_string()),
            "__FILE__" => (Kind::String, format!("\"{}\"", escape(sources.path(token.shown.file)))),
            _ => return token,
        };
        Token { kind, text: self.arena.alloc_str(&text), ..token }
    }

    /// Reads up to the call's closing bracket, and says whether the arguments fit the macro.
    fn read_arguments(
        &mut self,
        call: &mut Call<'a>,
        parameters: Parameters,
        pending: &mut Pending<'a>,
    ) -> Result<bool, Halt> {
        let Call { name, arguments } = call;
        let mut argument = Vec::new();
        let mut depth = 0_usize;
        // A call that is still being typed would swallow the rest of the model, so a survey puts that back.
        let mut read = self.sightings.is_some().then(Vec::new);
        loop {
            let next = self.next_unexpanded(pending)?;
            read.iter_mut().for_each(|read| read.extend(next));
            let Some(mut token) = next.filter(|token| token.kind != Kind::End) else {
                if let Some(read) = read {
                    pending.items.extend(read.into_iter().rev().map(Item::Token));
                    return Ok(false);
                }
                let message = format!("this call of the macro `{}` has no closing `)`", name.text);
                return self.halt(Problem::error("unclosed", name.pos, message));
            };
            self.charge(token.weight(), name)?;
            let takes_commas = parameters.is_variadic && arguments.len() + 1 == parameters.count;
            match token.text {
                ")" if depth == 0 => {
                    name.shown = join(name.shown, token.shown);
                    break;
                }
                "," if depth == 0 && !takes_commas => {
                    arguments.push(std::mem::take(&mut argument));
                    continue;
                }
                "(" => depth += 1,
                ")" => depth -= 1,
                _ => {}
            }
            // This marks the name of an active macro, which may have ended before the argument is expanded.
            self.definition(&mut token);
            argument.push(Token { after_line_break: false, ..token });
        }
        if parameters.count > 0 || !argument.is_empty() || !arguments.is_empty() {
            arguments.push(argument);
        }
        if parameters.is_variadic && arguments.len() + 1 == parameters.count {
            arguments.push(Vec::new());
        }
        if arguments.len() != parameters.count {
            let wanted = count(parameters.count, "argument");
            let message = format!("the macro `{}` takes {wanted}, but is given {}", name.text, arguments.len());
            self.diagnostics.report(Problem::error("argument_count", name.pos, message));
        }
        Ok(arguments.len() == parameters.count)
    }

    fn substitute(&mut self, definition: &Macro<'a>, call: &Call<'a>) -> Result<Vec<Token<'a>>, Halt> {
        let macro_call = Some(self.diagnostics.record_call(call.name.pos));
        let variadic = definition.parameters.filter(|list| list.is_variadic).map(|list| list.count - 1);
        let mut expanded: Vec<Option<Vec<Token<'a>>>> = vec![None; call.arguments.len()];
        let mut result: Vec<Token<'a>> = Vec::with_capacity(definition.body.len());
        // Where the left operand of a `##` starts. It is empty if that is the end of the result.
        let mut operand_start = 0;
        self.charge(1, &call.name)?;
        for (index, piece) in definition.body.iter().enumerate() {
            let start = result.len();
            let mut token = piece.token;
            token.pos.macro_call = macro_call;
            let is_operand = piece.is_pasted || definition.body.get(index + 1).is_some_and(|next| next.is_pasted);
            match piece.parameter {
                None => result.push(token),
                Some(parameter) if piece.is_quoted => result.push(self.quote(token, &call.arguments[parameter])?),
                Some(parameter) if is_operand => result.extend(&call.arguments[parameter]),
                Some(parameter) => {
                    if expanded[parameter].is_none() {
                        expanded[parameter] = Some(self.expand_all(call.arguments[parameter].clone())?);
                    }
                    result.extend(expanded[parameter].iter().flatten());
                }
            }
            self.charge(result[start..].iter().map(Token::weight).sum::<usize>().max(1), &call.name)?;
            if let Some(first) = result.get_mut(start) {
                first.after_space = token.after_space && index > 0;
            }
            if !piece.is_pasted {
                operand_start = start;
            } else if operand_start < start {
                // GNU C's `, ## __VA_ARGS__` pastes nothing, but drops the comma if there are no such arguments.
                let is_optional_comma =
                    result[start - 1].text == "," && variadic.is_some() && piece.parameter == variadic;
                match (is_optional_comma, start < result.len()) {
                    (true, false) => result.truncate(start - 1),
                    (false, true) => self.paste(&mut result, start)?,
                    _ => {}
                }
            }
        }
        result.iter_mut().for_each(|token| token.shown = call.name.shown);
        Ok(result)
    }

    fn quote(&mut self, parameter: Token<'a>, argument: &[Token<'a>]) -> Result<Token<'a>, Halt> {
        self.charge(argument.iter().map(|token| token.text.len()).sum(), &parameter)?;
        let escaped = argument.iter().map(|&token| match token.kind {
            Kind::String | Kind::Character => Token { text: self.arena.alloc_str(&escape(token.text)), ..token },
            _ => token,
        });
        let text = self.arena.alloc_str(&format!("\"{}\"", spell(&escaped.collect::<Vec<_>>())));
        Ok(Token { kind: Kind::String, text, ..parameter })
    }

    /// Joins the token at `right` to the one before it.
    fn paste(&mut self, tokens: &mut Vec<Token<'a>>, right: usize) -> Result<(), Halt> {
        let (left, right_text) = (tokens[right - 1], tokens[right].text);
        self.charge(left.text.len() + right_text.len(), &left)?;
        let text = self.arena.alloc_str(&[left.text, right_text].concat());
        let pasted = Lexer::new(self.arena, left.pos.span.file, text).token();
        if pasted.text.len() == text.len() {
            tokens[right - 1] = Token { kind: pasted.kind, text: pasted.text, inert: false, ..left };
            tokens.remove(right);
        } else {
            self.malformed(left.pos, format!("`##` cannot join `{}` and `{right_text}` into one token", left.text));
        }
        Ok(())
    }

    /// Counts work, so that an expansion that explodes is stopped early.
    fn charge(&mut self, tokens: usize, call: &Token<'a>) -> Result<(), Halt> {
        self.work += tokens;
        let message = if self.work - self.work_before_call > limits::MACRO_CALL_TOKENS {
            format!("this macro call expands to more than {} tokens", limits::MACRO_CALL_TOKENS)
        } else if self.work > limits::TOKENS {
            format!("the model's macro calls expand to more than {} tokens", limits::TOKENS)
        } else {
            return Ok(());
        };
        self.halt(Problem::limit(call.shown.into(), message))
    }
}

fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"")
}
