//! Macro definitions.

use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;

use racewalk_report::Seal;

use super::{Preprocessor, spell};
use crate::diagnostics::{Pos, Problem};
use crate::token::{Kind, Token};

pub struct Macro<'a> {
    pub pos: Pos,
    /// `None` for a macro that is used without brackets.
    pub parameters: Option<Parameters>,
    pub body: Vec<Piece<'a>>,
    /// Whether its expansion is being read, in which its own name is left alone.
    pub is_active: Cell<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Parameters {
    pub count: usize,
    /// The last takes all remaining arguments.
    pub is_variadic: bool,
}

/// One token of a macro's body, with the operators that apply to it.
pub struct Piece<'a> {
    pub token: Token<'a>,
    pub parameter: Option<usize>,
    /// It follows `#`.
    pub is_quoted: bool,
    /// It follows `##`.
    pub is_pasted: bool,
}

impl Macro<'_> {
    fn means_the_same(&self, other: &Self) -> bool {
        let spelling = |definition: &Self| spell(&definition.body.iter().map(|piece| piece.token).collect::<Vec<_>>());
        self.parameters == other.parameters && spelling(self) == spelling(other)
    }
}

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn undefine(&mut self, directive: Token<'a>, line: &[Token<'a>]) {
        let Some(name) = self.macro_name(directive, line) else { return };
        self.sight_use(name);
        if let Some(sealed) = self.sealed(name) {
            return self.keep(&sealed, name, "remove");
        }
        let is_option = self.input.defines.iter().any(|define| define.name == name.text);
        if let Some(earlier) = self.macros.remove(name.text).filter(|_| is_option) {
            let message = format!("this removes `{}`, which an option has defined", name.text);
            self.diagnostics
                .report(Problem::warning("macro_redefined", name.pos, message).note(earlier.pos, "the definition"));
        }
    }

    pub(super) fn define(&mut self, directive: Token<'a>, line: &[Token<'a>]) {
        let Some(name) = self.macro_name(directive, line) else { return };
        match read_definition(name, &line[1..]) {
            Ok(definition) if let Some(sealed) = self.sealed(name) => {
                if !sealed.means_the_same(&definition) {
                    self.keep(&sealed, name, "redefine");
                }
            }
            Ok(definition) => {
                self.sight_definition(directive, line, definition.parameters.is_some());
                let definition = Rc::new(definition);
                let earlier = self.macros.insert(name.text, Rc::clone(&definition));
                if let Some(earlier) = earlier.filter(|earlier| !earlier.means_the_same(&definition)) {
                    let message = format!("this replaces an earlier definition of `{}`", name.text);
                    let problem = Problem::warning("macro_redefined", name.pos, message)
                        .note(earlier.pos, "the earlier definition")
                        .help(format!("to make this one a default, put it under `#ifndef {}`", name.text));
                    self.diagnostics.report(problem);
                }
            }
            Err((pos, message)) => self.malformed(pos, message),
        }
    }

    /// The macro that a directive names, if it is not the directive's to change.
    fn sealed(&self, name: Token<'a>) -> Option<Rc<Macro<'a>>> {
        let is_barred = self.input.seal >= Seal::Macros && !self.diagnostics.is_setting(name.pos);
        self.macros.get(name.text).filter(|earlier| is_barred && self.diagnostics.is_setting(earlier.pos)).cloned()
    }

    fn keep(&mut self, sealed: &Macro<'a>, name: Token<'a>, change: &str) {
        let problem = Problem::sealed(
            name.pos,
            format!("`{}` is set for this check, so the model may not {change} it", name.text),
        );
        let help = format!("to give it a default, define it under `#ifndef {}`", name.text);
        self.diagnostics.report(problem.note(sealed.pos, "its value").help(help));
    }

    /// Refuses a macro of the model that would rewrite a sealed property, or the body of a sealed macro.
    pub(super) fn check_call(&mut self, name: Token<'a>, definition: &Macro<'a>) {
        let diagnostics = &mut *self.diagnostics;
        if self.input.seal == Seal::Properties
            && diagnostics.is_setting(name.pos)
            && !diagnostics.is_setting(definition.pos)
        {
            let message =
                format!("this check is stated in terms of `{}`, so the model may not make that a macro", name.text);
            diagnostics.report(Problem::sealed(definition.pos, message).note(name.pos, "its use"));
        }
    }
}

type Malformed = (Pos, &'static str);

fn read_definition<'a>(name: Token<'a>, mut rest: &[Token<'a>]) -> Result<Macro<'a>, Malformed> {
    let mut names = HashMap::new();
    let mut parameters = None;
    if let Some(open) = rest.first().filter(|token| token.text == "(" && !token.after_space) {
        let close = rest.iter().position(|token| token.text == ")").ok_or((open.pos, "this `(` is never closed"))?;
        parameters = Some(read_parameters(open.pos, &rest[1..close], &mut names)?);
        rest = &rest[close + 1..];
    }
    let mut body = Vec::with_capacity(rest.len());
    let mut tokens = rest.iter().copied();
    let mut paste = None;
    while let Some(mut token) = tokens.next() {
        if token.text == "##" {
            paste = Some(token.pos);
            if body.is_empty() {
                break;
            }
            continue;
        }
        let is_quoted = token.text == "#" && parameters.is_some();
        if is_quoted {
            let quoted = tokens.next().filter(|next| names.contains_key(next.text));
            token = Token {
                after_space: token.after_space,
                ..quoted.ok_or((token.pos, "`#` needs a parameter after it"))?
            };
        }
        token.after_line_break = false;
        body.push(Piece {
            token,
            parameter: names.get(token.text).copied(),
            is_quoted,
            is_pasted: paste.take().is_some(),
        });
    }
    match paste {
        Some(pos) => Err((pos, "`##` needs something on each side")),
        None => Ok(Macro { pos: name.pos, parameters, body, is_active: Cell::new(false) }),
    }
}

fn read_parameters<'a>(
    open: Pos,
    list: &[Token<'a>],
    names: &mut HashMap<&'a str, usize>,
) -> Result<Parameters, Malformed> {
    let mut is_variadic = false;
    for parameter in list.split(|token| token.text == ",").filter(|_| !list.is_empty()) {
        let name = match parameter {
            _ if is_variadic => return Err((open, "`...` must be the last parameter")),
            [dots] if dots.text == "..." => "__VA_ARGS__",
            [name] if name.kind == Kind::Word => name.text,
            [name, dots] if name.kind == Kind::Word && dots.text == "..." => name.text,
            _ => return Err((parameter.first().map_or(open, |token| token.pos), "a macro's parameter must be a name")),
        };
        is_variadic = parameter.iter().any(|token| token.text == "...");
        if names.insert(name, names.len()).is_some() {
            return Err((parameter[0].pos, "the macro has two parameters of this name"));
        }
    }
    Ok(Parameters { count: names.len(), is_variadic })
}
