//! Variables, fields, parameters and `mtype` names.

use racewalk_report::{SymbolId, SymbolKind};

use super::table::{Declared, span_of};
use super::{Skimmer, Tokens, name_at, text};
use crate::syntax::keywords;
use crate::token::{Kind, Token};

/// The position after a declarator whose name is at `start`.
fn declarator_end(tokens: Tokens<'_, '_>, start: usize) -> usize {
    let mut open = Vec::new();
    for (at, token) in tokens.iter().enumerate().skip(start + 1) {
        let previous = &tokens[at - 1];
        let follows_operand = !matches!(previous.text, "of" | "run" | "priority")
            && (previous.kind != Kind::Punctuation || matches!(previous.text, ")" | "]" | "}"));
        let is_call = token.text == "(" && !token.after_line_break;
        let starts_statement = match token.kind {
            Kind::Punctuation => matches!(token.text, "(" | "{" | "!" | "-") && token.after_line_break && !is_call,
            _ => !matches!(token.text, "of" | "priority"),
        };
        match token.text {
            // No bracket holds these, so one that is not closed yet takes nothing from later statements.
            ";" | "::" | "fi" | "od" | "if" | "do" => return at,
            "}" if open.last() != Some(&"{") => return at,
            word if keywords::is_basic_type(word) && open.last() != Some(&"{") => return at,
            _ if follows_operand && starts_statement && (open.is_empty() || token.kind == Kind::Word) => return at,
            "," | "->" | ")" if open.is_empty() => return at,
            "(" | "[" | "{" => open.push(token.text),
            ")" | "]" | "}" => _ = open.pop(),
            _ => {}
        }
    }
    tokens.len()
}

/// The position after the `mtype` or `mtype:set` at `at`.
fn after_mtype(tokens: Tokens<'_, '_>, at: usize) -> usize {
    if text(tokens, at + 1) != ":" { at + 1 } else { at + 2 + usize::from(name_at(tokens, at + 2).is_some()) }
}

impl<'a> Skimmer<'a, '_> {
    /// Reads fields or parameters.
    pub(super) fn declarations(&mut self, tokens: Tokens<'_, 'a>, kind: SymbolKind) {
        let mut at = 0;
        while at < tokens.len() {
            at = self.declaration(tokens, at, kind).unwrap_or(at + 1);
        }
    }

    /// If a declaration starts there, reads it and gives the position after it.
    pub(super) fn declaration(&mut self, tokens: Tokens<'_, 'a>, start: usize, kind: SymbolKind) -> Option<usize> {
        let prefixes = (start..start + 2).take_while(|&at| matches!(text(tokens, at), "hidden" | "show" | "local"));
        let type_at = start + prefixes.count();
        let structure = self.structures.get(text(tokens, type_at)).copied();
        let first = match text(tokens, type_at) {
            "mtype" => after_mtype(tokens, type_at),
            word if keywords::is_basic_type(word) || structure.is_some() => type_at + 1,
            _ => return None,
        };
        self.expression(&tokens[type_at..first]);

        let (mut declarators, mut end) = (Vec::new(), first);
        // If the name is still to be typed, the next line's statement would seem to give it.
        while let Some(name) = name_at(tokens, end)
            && !(name.after_line_break && kind == SymbolKind::Variable && self.look_up(name.text).is_some())
        {
            declarators.push(end..declarator_end(tokens, end));
            end = declarators[declarators.len() - 1].end;
            if text(tokens, end) != "," {
                break;
            }
            end += 1;
        }
        for declarator in declarators {
            let name = &tokens[declarator.start];
            self.expression(&tokens[declarator.start + 1..declarator.end]);
            // An inline can declare what its argument names, which only a call shows.
            if let Some(known) = self.look_up(name.text).filter(|_| kind == SymbolKind::Variable)
                && self.is_placeholder(known)
            {
                self.table.refer(name, known);
                continue;
            }
            let extent =
                span_of(&tokens[if declarator.start == first { start } else { declarator.start }..declarator.end]);
            // Where each has a line, it has a comment of its own.
            let is_alone =
                name.after_line_break || tokens.get(declarator.end + 1).is_some_and(|next| next.after_line_break);
            let commented =
                if is_alone && text(tokens, declarator.end) == "," { extent } else { span_of(&tokens[start..end]) };
            let declared = Declared { name, kind, parent: self.body.parent(), extent, commented };
            let id = self.table.declare(declared, |table| match declarator.start == first {
                true => table.written(tokens, start..declarator.end),
                false => {
                    format!("{} {}", table.written(tokens, start..first), table.written(tokens, declarator.clone()))
                }
            });
            self.structure_of.extend(structure.map(|structure| (id, structure)));
            if let Some(owner) = self.body.owner {
                self.members.entry((owner, name.text)).or_insert(id);
            }
            if kind != SymbolKind::Field {
                self.bind(name, id);
            }
        }
        Some(end)
    }

    /// If `mtype = { ... }` starts there, in any of its spellings, reads it and gives the position after it.
    pub(super) fn mtype_names(&mut self, tokens: Tokens<'_, 'a>, start: usize) -> Option<usize> {
        let head = Some(after_mtype(tokens, start))
            .filter(|&head| text(tokens, start) == "mtype" && matches!(text(tokens, head), "=" | "{"))?;
        let is_listed = |&at: &usize| name_at(tokens, at).is_some() || matches!(text(tokens, at), "=" | "{" | ",");
        let close = head + (head..).take_while(is_listed).count();
        let end = close + usize::from(text(tokens, close) == "}");
        let whole = span_of(&tokens[start..end]);
        let set = name_at(tokens, start + 2).filter(|_| head == start + 3).map(|name| {
            let declared = Declared { name, kind: SymbolKind::Type, parent: None, extent: whole, commented: whole };
            let declare = || self.table.declare(declared, |table| table.written(tokens, start..end));
            let id = *self.mtype_sets.entry(name.text).or_insert_with(declare);
            self.table.refer(name, id);
            id
        });
        for name in (head..close).filter_map(|at| name_at(tokens, at)) {
            let commented = if name.after_line_break { name.shown } else { whole };
            let declared = Declared { name, kind: SymbolKind::Constant, parent: set, extent: name.shown, commented };
            let id =
                self.table.declare(declared, |table| format!("{} {}", table.written(tokens, start..head), name.text));
            self.bind(name, id);
        }
        Some(end)
    }

    /// Declares the parameters of an inline or a macro, which have no types.
    pub(super) fn bare_parameters(&mut self, list: Tokens<'_, 'a>) -> Vec<&'a str> {
        let declare = |name: &Token<'a>| {
            let (kind, parent) = (SymbolKind::Parameter, self.body.owner);
            let declared = Declared { name, kind, parent, extent: name.shown, commented: name.shown };
            let id = self.table.declare(declared, |_| name.text.to_owned());
            self.bind(name, id);
            name.text
        };
        (0..list.len()).filter_map(|at| name_at(list, at)).map(declare).collect()
    }

    /// Whether it is a parameter of the inline or the macro that is being read apart from any call.
    pub(super) fn is_placeholder(&mut self, id: SymbolId) -> bool {
        !self.body.expands_calls && self.table.symbol(id).kind == SymbolKind::Parameter
    }
}
