//! Macros, their parameters, and included files.

use std::collections::{HashMap, HashSet};

use racewalk_report::{Span, SymbolId, SymbolKind};

use super::table::{Declared, span_of};
use super::{Skimmer, name_at};
use crate::preprocess::{Definition, Sightings};
use crate::token::Kind;

impl<'a> Skimmer<'a, '_> {
    /// It comes last, since the body of a macro that is never called is taken to be about the globals.
    pub(super) fn directives(&mut self, Sightings { definitions, uses, includes }: &Sightings<'a>) {
        let symbols: Vec<SymbolId> = definitions.iter().map(|definition| self.declare_macro(definition)).collect();
        let named = || definitions.iter().map(|definition| definition.line[1]).zip(symbols.iter().copied());
        let by_place: HashMap<Span, SymbolId> = named().map(|(name, id)| (name.pos.span, id)).collect();
        let by_name: HashMap<&str, SymbolId> = named().rev().map(|(name, id)| (name.text, id)).collect();

        let mut used = HashSet::<SymbolId>::new();
        for (name, definition) in uses {
            // `#ifndef N` is about the definition that follows it.
            let id = definition.map_or_else(|| by_name.get(name.text), |place| by_place.get(&place));
            id.inspect(|&&id| self.table.refer(name, id));
            used.extend(id.filter(|_| definition.is_some()));
        }
        for (Definition { line, body_start }, id) in definitions.iter().zip(&symbols) {
            let (mut body, end) = (line[*body_start..].to_vec(), span_of(line).end);
            self.enter(*id, false);
            let parameters: HashSet<&str> = self.bare_parameters(&line[2..*body_start]).into_iter().collect();
            if used.contains(id) {
                // The calls have shown what its other names stand for.
                body.retain(|token| parameters.contains(token.text));
            }
            for token in body.iter_mut().filter(|token| !parameters.contains(token.text)) {
                if let Some(&other) = by_name.get(token.text) {
                    self.table.refer(token, other);
                    token.kind = Kind::Number;
                }
            }
            self.statements(&body);
            self.leave(Span { start: end, end, ..line[0].shown });
        }
        for &(operand, file) in includes {
            let id = self.table.file(file);
            self.table.refer_at(operand, id);
        }
    }

    fn declare_macro(&mut self, Definition { line, .. }: &Definition<'a>) -> SymbolId {
        let words = span_of(line);
        let before = self.table.sources.text(words.file)[..words.start as usize].trim_end_matches([' ', '\t']);
        let extent = Span { start: before.strip_suffix('#').map_or(words.start, |rest| rest.len() as u32), ..words };
        let declared = Declared { name: &line[1], kind: SymbolKind::Macro, parent: None, extent, commented: extent };
        let id = self.table.declare(declared, |table| format!("#{}", table.written(line, 0..line.len())));
        self.table.symbol(id).global = name_at(line, 1).is_some();
        id
    }
}
