//! Declarations of variables, structures and `mtype` names.

use super::ast::{Declaration, Declarator, Initializer, Name, TypeName, Unit};
use super::{Parsed, Parser, keywords};

impl<'a> Parser<'a, '_> {
    fn at_type(&self) -> bool {
        keywords::is_basic_type(self.text()) || self.structures.contains(self.text())
    }

    pub(super) fn at_declaration(&self) -> bool {
        self.at_type() || matches!(self.text(), "hidden" | "show" | "local")
    }

    /// Whether `mtype = { ... }` follows, in any of its spellings.
    pub(super) fn at_mtype_names(&self) -> bool {
        let after_set = if self.text_ahead(1) == ":" { 3 } else { 1 };
        self.text() == "mtype" && matches!(self.text_ahead(after_set), "=" | "{")
    }

    pub(super) fn mtype_names(&mut self) -> Parsed<Unit<'a>> {
        let set = self.type_name()?.set;
        self.eat("=");
        let names = self.bracketed("{", "}", |this| {
            let mut names: Vec<Name<'a>> = Vec::new();
            while names.is_empty() || this.text() != "}" {
                names.push(this.name("a name")?);
                while this.eat(",") {}
            }
            Ok(names)
        })?;
        Ok(Unit::Mtype { set, names: self.arena.alloc_slice_copy(&names) })
    }

    pub(super) fn typedef(&mut self) -> Parsed<Unit<'a>> {
        self.advance();
        let name = self.name("the name of the structure")?;
        let fields = self.bracketed("{", "}", |this| {
            this.line_breaks_separate = true;
            if this.text() == "}" { Err(this.expected("a field")) } else { this.declarations("}") }
        });
        self.structures.insert(name.text);
        Ok(Unit::Typedef { name, fields: fields? })
    }

    /// Fields or parameters, up to `close`.
    pub(super) fn declarations(&mut self, close: &str) -> Parsed<&'a [Declaration<'a>]> {
        let mut declarations = Vec::new();
        while self.text() != close {
            declarations.push(self.declaration()?);
            if !matches!(self.text(), ";" | ")" | "}") && !self.peek().after_line_break && self.previous().text != "}" {
                return Err(self.expected(&format!("`;` or `{close}`")));
            }
            while self.eat(";") {}
        }
        Ok(self.arena.alloc_slice_copy(&declarations))
    }

    pub(super) fn declaration(&mut self) -> Parsed<Declaration<'a>> {
        let start = self.at;
        let is_hidden = self.eat("hidden");
        if matches!(self.text(), "show" | "local") {
            self.advance();
        }
        let ty = self.type_name()?;
        let type_text = self.excerpt(start).text;
        let mut variables = vec![self.declarator(start)?];
        while self.eat(",") {
            if self.at_type() {
                let help = "put `;` between declarations of different types";
                return Err(self.expected_with("a name", |problem| problem.help(help)));
            }
            let mut variable = self.declarator(self.at)?;
            variable.excerpt.text = self.arena.alloc_str(&format!("{type_text} {}", variable.excerpt.text));
            variables.push(variable);
        }
        Ok(Declaration { is_hidden, ty, variables: self.arena.alloc_slice_copy(&variables) })
    }

    fn type_name(&mut self) -> Parsed<TypeName<'a>> {
        if !self.at_type() {
            let word = self.text();
            let types = super::KEYWORDS.iter().filter(|word| keywords::is_basic_type(word));
            let candidates: Vec<&str> = types.chain(&self.structures).copied().collect();
            return Err(self.expected_with("a type", |problem| problem.suggest(word, candidates)));
        }
        let name = self.word();
        let set =
            if name.text == "mtype" && self.eat(":") { Some(self.name("the name of an `mtype` set")?) } else { None };
        Ok(TypeName { name, set })
    }

    fn declarator(&mut self, start: usize) -> Parsed<Declarator<'a>> {
        let name = self.name("the name of a variable")?;
        let length = self.index()?;
        let width = if self.eat(":") { Some(self.operand()?) } else { None };
        let initializer = if self.eat("=") { Some(self.initializer()?) } else { None };
        Ok(Declarator { name, length, width, initializer, excerpt: self.excerpt(start) })
    }

    fn initializer(&mut self) -> Parsed<Initializer<'a>> {
        if self.text() == "{" {
            return self.bracketed("{", "}", |this| this.list(Self::expression)).map(Initializer::List);
        }
        let Some(capacity) = self.index()? else { return self.expression().map(Initializer::Value) };
        self.expect("of")?;
        Ok(Initializer::Channel { capacity, fields: self.bracketed("{", "}", |this| this.list(Self::type_name))? })
    }
}
