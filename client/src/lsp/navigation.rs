//! What the name under the cursor stands for, where it is declared, and where it is used.

use lsp_types::{DocumentHighlight, Hover, HoverContents, Location, MarkupContent, MarkupKind, Position};
use racewalk_proto::v1;

use super::analysis::{Analysis, ends};
use super::documents::Documents;
use super::uri::FileKey;
use crate::languages;
use crate::show::words;

/// A name in a macro or an inline can stand for something else at each call.
const MEANINGS_SHOWN: usize = 5;

/// A name in a file, and the symbols that it stands for.
pub struct Name<'m> {
    analysis: &'m Analysis,
    range: v1::Range,
    symbols: Vec<&'m v1::Symbol>,
}

impl<'m> Name<'m> {
    pub fn at(documents: &'m Documents, key: &FileKey, position: Position) -> Option<Self> {
        let analysis = documents.analysis_of(key)?;
        let (index, cursor) = (&analysis.index, analysis.file(key)?.text.point(position));
        let declared = index.symbols.iter().filter(|symbol| symbol.kind() != v1::SymbolKind::File);
        let used = index.references.iter().filter_map(|found| Some((found.range, analysis.symbol(found.symbol)?)));
        let all = declared.map(|symbol| (symbol.place, symbol)).chain(used);
        let here: Vec<_> = all.filter(|&(range, _)| analysis.holds(range, key, cursor)).collect();
        // The whole call of a macro can stand for a name that it puts together, so the innermost range is meant.
        let innermost = |range: &v1::Range| (ends(range).0, std::cmp::Reverse(ends(range).1));
        let range = here.iter().filter_map(|&(range, _)| range).max_by_key(innermost)?;
        let symbols = here.into_iter().filter(|&(own, _)| own == Some(range)).map(|(_, symbol)| symbol).collect();
        Some(Self { analysis, range, symbols })
    }

    pub fn hover(&self, as_markdown: bool) -> Hover {
        let language = languages::of(self.analysis.sources.main().path.as_ref());
        let mut blocks = Vec::new();
        for symbol in self.symbols.iter().take(MEANINGS_SHOWN) {
            let parent = symbol.parent.and_then(|parent| self.analysis.symbol(parent));
            let owner = parent
                .filter(|_| symbol.kind() != v1::SymbolKind::Constant)
                .map(|parent| format!("In {}.", parent.name));
            let prose: Vec<String> = owner.into_iter().chain(symbol.doc.lines().map(words::safe)).collect();
            blocks.push((
                if symbol.kind() == v1::SymbolKind::File { "text" } else { language },
                words::safe(&symbol.detail),
            ));
            blocks.extend((!prose.is_empty()).then(|| ("text", prose.join("\n"))));
        }
        let (kind, blocks): (_, Vec<String>) = match as_markdown {
            true => (MarkupKind::Markdown, blocks.iter().map(|(language, text)| fenced(language, text)).collect()),
            false => (MarkupKind::PlainText, blocks.into_iter().map(|(_, text)| text).collect()),
        };
        let range = self.analysis.find(Some(self.range)).map(|(_, range)| range);
        Hover { contents: HoverContents::Markup(MarkupContent { kind, value: blocks.join("\n") }), range }
    }

    pub fn definitions(&self) -> Vec<Location> {
        in_order(self.symbols.iter().filter_map(|symbol| self.analysis.locate(symbol.place)).collect())
    }

    /// Every open model counts that has the same declaration, as when they share a header.
    pub fn references(&self, documents: &Documents, with_definitions: bool) -> Vec<Location> {
        let definitions = self.definitions();
        let mut found = if with_definitions { definitions.clone() } else { Vec::new() };
        for (_, analysis) in documents.models() {
            let is_meant = |symbol: &v1::Symbol| {
                let same_place = || analysis.locate(symbol.place).is_some_and(|place| definitions.contains(&place));
                let is_named = self.symbols.iter().any(|meant| meant.name == symbol.name);
                self.symbols.iter().any(|&meant| std::ptr::eq(meant, symbol)) || (is_named && same_place())
            };
            let meant: Vec<bool> = analysis.index.symbols.iter().map(is_meant).collect();
            let uses = analysis.index.references.iter().filter(|found| meant.get(found.symbol as usize) == Some(&true));
            found.extend(uses.filter_map(|found| analysis.locate(found.range)));
        }
        in_order(found)
    }

    pub fn highlights(&self, documents: &Documents) -> Vec<DocumentHighlight> {
        let own = self.analysis.locate(Some(self.range)).map(|own| own.uri);
        let here = self.references(documents, true).into_iter().filter(|found| Some(&found.uri) == own.as_ref());
        here.map(|found| DocumentHighlight { range: found.range, kind: None }).collect()
    }
}

fn in_order(mut locations: Vec<Location>) -> Vec<Location> {
    locations.sort_by(|one, other| (&one.uri, one.range.start).cmp(&(&other.uri, other.range.start)));
    locations.dedup();
    locations
}

/// Nothing in a fence is markup, and the text cannot close one that is longer than any of its own.
fn fenced(language: &str, text: &str) -> String {
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}")
}
