//! What a file is made of: processes, claims, inlines, types and globals.

use std::ops::Range;

use racewalk_report::{Span, SymbolId, SymbolKind};

use super::bodies::Inline;
use super::paths::Path;
use super::table::{Declared, span_of};
use super::{Skimmer, Tokens, name_at, text};
use crate::preprocess::Stated;
use crate::syntax::keywords;
use crate::token::{Kind, Token};

/// Something outside every process that has braces, or will have once it is typed.
struct Unit<'t, 'a> {
    tokens: Tokens<'t, 'a>,
    /// The position of its `{`, or its length.
    open: usize,
    /// Its `}`, or whatever cuts it short.
    end: Span,
}

/// `init` or `trace` may also be the first letters of a name that is being typed.
fn starts_unit(tokens: Tokens<'_, '_>, at: usize) -> bool {
    let (next, second) = (text(tokens, at + 1), text(tokens, at + 2));
    match text(tokens, at) {
        "active" => matches!(next, "[" | "proctype" | "D_proctype"),
        "init" | "never" | "trace" | "notrace" => {
            matches!(next, "{" | "priority" | "provided") || (second == "{" && name_at(tokens, at + 1).is_some())
        }
        word => keywords::starts_unit(word),
    }
}

/// The unit with which the tokens start. One that lacks a brace ends where the next begins.
fn unit<'t, 'a>(tokens: Tokens<'t, 'a>, end_of_text: Span) -> Unit<'t, 'a> {
    let (mut open, mut depth) = (None, 0);
    let cut =
        |length: usize, open: Option<usize>, end| Unit { tokens: &tokens[..length], open: open.unwrap_or(length), end };
    for (at, token) in tokens.iter().enumerate().skip(1) {
        let is_in_heading = open.is_none() && tokens[0].text == "active" && token.text.ends_with("proctype");
        match token.text {
            "{" => (open, depth) = (open.or(Some(at)), depth + 1),
            "}" if depth <= 1 => return cut(at + 1, open, token.shown),
            "}" => depth -= 1,
            _ if starts_unit(tokens, at) && !is_in_heading => return cut(at, open, token.shown),
            _ => {}
        }
    }
    cut(tokens.len(), open, end_of_text)
}

impl<'a> Unit<'_, 'a> {
    /// The position of its name, or of `init`.
    fn name(&self) -> Option<usize> {
        let keyword = match self.tokens[0].text {
            "init" => return Some(0),
            "active" => self.tokens.iter().position(|token| matches!(token.text, "proctype" | "D_proctype"))?,
            _ => 0,
        };
        name_at(self.tokens, keyword + 1).map(|_| keyword + 1)
    }

    /// What stands in the brackets after its name.
    fn parameters(&self) -> Range<usize> {
        let start = self.name().filter(|name| text(self.tokens, name + 1) == "(").map_or(self.open, |name| name + 2);
        start..(start..self.open).find(|&at| self.tokens[at].text == ")").unwrap_or(self.open)
    }

    fn body(&self) -> Tokens<'_, 'a> {
        &self.tokens[self.open..]
    }
}

impl<'a> Skimmer<'a, '_> {
    pub(super) fn units(&mut self, tokens: Tokens<'_, 'a>, end_of_text: Span) {
        let mut units = Vec::new();
        let mut at = 0;
        while at < tokens.len() {
            let found = starts_unit(tokens, at).then(|| unit(&tokens[at..], end_of_text));
            let length = found.as_ref().map_or(1, |unit| unit.tokens.len());
            units.extend(found.map(|unit| (at, unit)));
            at += length;
        }
        // A process type can be named before its declaration, and a claim can name whatever the model declares.
        let is_process =
            |unit: &Unit<'_, '_>| matches!(unit.tokens[0].text, "active" | "proctype" | "D_proctype" | "init");
        units.iter().filter(|(_, unit)| is_process(unit)).for_each(|(_, unit)| _ = self.announce(unit));
        let (mut done, mut claims) = (0, Vec::new());
        for (start, unit) in &units {
            self.globals(&tokens[done..*start]);
            done = start + unit.tokens.len();
            match unit.tokens[0].text {
                "typedef" => self.structure(unit),
                "inline" => self.inline(unit),
                _ if is_process(unit) => self.process(unit),
                _ => claims.push(unit),
            }
        }
        self.globals(&tokens[done..]);
        claims.into_iter().for_each(|unit| self.claim(unit));
    }

    fn globals(&mut self, tokens: Tokens<'_, 'a>) {
        let (mut at, mut path) = (0, Path::default());
        while at < tokens.len() {
            let declared = self.mtype_names(tokens, at).or_else(|| self.declaration(tokens, at, SymbolKind::Variable));
            at = declared.unwrap_or_else(|| self.follow(&mut path, tokens, at));
        }
    }

    /// `shown` is how many of its tokens describe it. A unit with no name goes by its keyword.
    fn declare_unit(&mut self, unit: &Unit<'_, 'a>, kind: SymbolKind, shown: usize) -> SymbolId {
        let (name, extent) = (&unit.tokens[unit.name().unwrap_or(0)], span_of(unit.tokens));
        let declared = Declared { name, kind, parent: None, extent, commented: span_of(&unit.tokens[..shown]) };
        let id = self.table.declare(declared, |table| table.written(unit.tokens, 0..shown));
        self.table.symbol(id).global =
            kind != SymbolKind::Property && name_at(unit.tokens, unit.name().unwrap_or(0)).is_some();
        id
    }

    fn announce(&mut self, unit: &Unit<'_, 'a>) -> SymbolId {
        let id = self.declare_unit(unit, SymbolKind::Process, unit.open);
        if let Some(name) = unit.name() {
            self.processes.entry(unit.tokens[name].text).or_insert(id);
        }
        id
    }

    fn process(&mut self, unit: &Unit<'_, 'a>) {
        let (id, parameters) = (self.announce(unit), unit.parameters());
        self.expression(&unit.tokens[..unit.name().unwrap_or(0)]);
        self.enter(id, true);
        self.declarations(&unit.tokens[parameters.clone()], SymbolKind::Parameter);
        self.expression(&unit.tokens[if parameters.start < unit.open { parameters.end } else { 0 }..unit.open]);
        self.statements(unit.body());
        self.leave(unit.end);
    }

    fn structure(&mut self, unit: &Unit<'_, 'a>) {
        let id = self.declare_unit(unit, SymbolKind::Type, unit.tokens.len());
        self.enter(id, false);
        self.declarations(unit.body(), SymbolKind::Field);
        self.leave(unit.end);
        self.structures.extend(unit.name().map(|name| (unit.tokens[name].text, id)));
    }

    fn inline(&mut self, unit: &Unit<'_, 'a>) {
        let id = self.declare_unit(unit, SymbolKind::Function, unit.open);
        self.enter(id, false);
        let parameters = self.bare_parameters(&unit.tokens[unit.parameters()]);
        self.statements(unit.body());
        self.leave(unit.end);
        self.inlines
            .extend(unit.name().map(|name| (unit.tokens[name].text, Inline::new(id, &parameters, unit.body()))));
    }

    fn claim(&mut self, unit: &Unit<'_, 'a>) {
        let keyword = unit.tokens[0].text;
        let id =
            self.declare_unit(unit, SymbolKind::Property, if keyword == "ltl" { unit.tokens.len() } else { unit.open });
        self.table.symbol(id).claim = unit.name().is_some() && matches!(keyword, "ltl" | "never");
        if keyword == "ltl" {
            let operands = unit.body().iter().filter(|token| !keywords::TEMPORAL_WORDS.contains(&token.text));
            self.expression(&operands.copied().collect::<Vec<_>>());
        } else {
            self.enter(id, true);
            self.statements(unit.body());
            self.leave(unit.end);
        }
    }

    /// A property in a comment. If it has no name it goes by its words, as its check does.
    pub(super) fn property(&mut self, Stated { name, span, words, .. }: Stated<'a>) {
        let wording = words.as_ref().map(|phrase| phrase.text).to_string();
        let nameless = Token {
            kind: Kind::Word,
            text: "",
            pos: span.into(),
            shown: span,
            after_space: false,
            after_line_break: false,
            inert: false,
        };
        let extent = Span { start: name.map_or(span.start, |name| name.pos.span.start), ..span };
        let declared = Declared {
            name: &name.unwrap_or(nameless),
            kind: SymbolKind::Property,
            parent: None,
            extent,
            commented: span,
        };
        let id = self.table.declare(declared, |_| wording.clone());
        let symbol = self.table.symbol(id);
        (symbol.name, symbol.claim) = (name.map_or(wording, |name| name.text.to_owned()), name.is_some());
        symbol.doc.clear();
        words.map(|phrase| self.expression(&phrase.tokens));
    }
}
