//! The index under construction.

use std::collections::HashMap;
use std::ops;

use racewalk_report::{FileId, Index, Reference, Ruler, Slot, Sources, Span, Symbol, SymbolId, SymbolKind};

use super::{Tokens, comments};
use crate::syntax::as_written;
use crate::token::{Kind, Token, join};

pub struct Table<'a, 's> {
    pub sources: &'s Sources,
    ruler: Ruler<'s>,
    index: Index,
    /// Text in a macro or an inline is read at every call, and declares one symbol.
    declared: HashMap<(Span, &'a str), SymbolId>,
}

/// A declaration in the text.
pub struct Declared<'t, 'a> {
    pub name: &'t Token<'a>,
    pub kind: SymbolKind,
    pub parent: Option<SymbolId>,
    pub extent: Span,
    /// What a comment about it stands above or behind.
    pub commented: Span,
}

/// What the user wrote for some tokens, of which there is at least one.
pub fn span_of(tokens: Tokens<'_, '_>) -> Span {
    join(tokens[0].shown, tokens[tokens.len() - 1].shown)
}

impl<'a, 's> Table<'a, 's> {
    pub fn new(sources: &'s Sources) -> Self {
        let index = Index { files: sources.paths().map(str::to_owned).collect(), ..Index::default() };
        Self { sources, ruler: Ruler::new(sources), index, declared: HashMap::new() }
    }

    pub fn finish(mut self) -> Index {
        let Index { symbols, references, slots, .. } = &mut self.index;
        // An inline's argument is first taken for a use, and may turn out to be a declaration.
        references.retain(|reference| symbols[reference.symbol as usize].place != Some(reference.range));
        references.sort_unstable();
        references.dedup();
        slots.sort_unstable();
        slots.dedup();
        self.index
    }

    pub fn symbol(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.index.symbols[id as usize]
    }

    pub fn written(&self, tokens: Tokens<'_, '_>, part: ops::Range<usize>) -> String {
        as_written(tokens, part, self.sources)
    }

    /// Adds a global that no file declares.
    pub fn given(&mut self, name: &str, kind: SymbolKind, detail: &str, doc: &str) -> SymbolId {
        self.index.symbols.push(Symbol {
            name: name.to_owned(),
            kind,
            detail: detail.to_owned(),
            doc: doc.to_owned(),
            place: None,
            extent: None,
            parent: None,
            global: true,
            scope: None,
            claim: false,
        });
        self.index.symbols.len() as SymbolId - 1
    }

    pub fn file(&mut self, file: FileId) -> SymbolId {
        let (start, path) = (Span { file, start: 0, end: 0 }, self.sources.path(file));
        if let Some(&known) = self.declared.get(&(start, "")) {
            return known;
        }
        let (id, place) = (self.given(path, SymbolKind::File, path, ""), self.ruler.range(start));
        let symbol = self.symbol(id);
        (symbol.place, symbol.extent, symbol.global) = (place, place, false);
        self.declared.insert((start, ""), id);
        id
    }

    /// Adds a symbol that is not yet visible anywhere, unless this text has been read before.
    pub fn declare(&mut self, declared: Declared<'_, 'a>, detail: impl FnOnce(&Self) -> String) -> SymbolId {
        let Declared { name, kind, parent, extent, commented } = declared;
        let span = self.spelling(name);
        if let Some(&known) = self.declared.get(&(span, name.text)) {
            return known;
        }
        // A name that is spelt in a macro's definition lies outside the call that declares it.
        let holds_name = extent.file == span.file && extent.start <= span.start && span.end <= extent.end;
        let doc = match kind {
            SymbolKind::Parameter | SymbolKind::Label => String::new(),
            _ => comments::about(self.sources.text(commented.file), commented),
        };
        let id = self.given(name.text, kind, &detail(self), &doc);
        let (place, extent) = (self.ruler.range(span), self.ruler.range(if holds_name { extent } else { span }));
        let symbol = self.symbol(id);
        (symbol.place, symbol.extent, symbol.parent, symbol.global) = (place, extent, parent, false);
        self.declared.insert((span, name.text), id);
        id
    }

    /// Makes a symbol visible from one place to another.
    pub fn confine(&mut self, id: SymbolId, from: Span, to: Span) {
        let scope = self.ruler.range(join(from, Span { end: to.start, ..to }));
        let symbol = self.symbol(id);
        symbol.scope = symbol.scope.or(scope);
    }

    pub fn refer(&mut self, name: &Token<'_>, symbol: SymbolId) {
        self.refer_at(self.spelling(name), symbol);
    }

    pub fn refer_at(&mut self, span: Span, symbol: SymbolId) {
        self.index.references.extend(self.ruler.range(span).map(|range| Reference { range, symbol }));
    }

    /// Notes what fits after a token, up to the end of any word that follows on its line.
    pub fn slot_after(&mut self, token: &Token<'_>, parent: Option<SymbolId>, kinds: &[SymbolKind]) {
        let span = token.pos.span;
        let rest = &self.sources.text(span.file)[span.end as usize..];
        let after =
            rest.trim_start_matches([' ', '\t']).trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        // Directly behind a keyword, it is still the keyword that is being typed.
        let is_word = token.kind == Kind::Word;
        if is_word && !rest.starts_with([' ', '\t']) {
            return;
        }
        let slot =
            Span { start: span.end + u32::from(is_word), end: span.end + (rest.len() - after.len()) as u32, ..span };
        self.index.slots.extend(self.ruler.range(slot).map(|range| Slot { range, parent, kinds: kinds.to_vec() }));
    }

    /// A name that `##` has put together is spelt nowhere, so the macro's call stands for it.
    fn spelling(&self, name: &Token<'_>) -> Span {
        if self.sources.slice(name.pos.span) == name.text { name.pos.span } else { name.shown }
    }
}
