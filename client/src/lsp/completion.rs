//! The names that fit at the cursor. The editor narrows them down to those that match what is typed.

use std::collections::BTreeMap;

use lsp_types::{CompletionItem, CompletionItemKind, Documentation, Position};
use racewalk_proto::v1::{self, SymbolKind};

use super::documents::Documents;
use super::uri::FileKey;

/// The editor asks by itself after these.
pub const TRIGGERS: [&str; 3] = [".", "@", ":"];

/// After a trigger that opens no slot, as in `::` or in a comment, nothing is offered.
pub fn complete(
    documents: &Documents,
    key: &FileKey,
    position: Position,
    is_triggered: bool,
) -> Option<Vec<CompletionItem>> {
    let analysis = documents.analysis_of(key)?;
    let (index, cursor) = (&analysis.index, analysis.file(key)?.text.point(position));
    let slots: Vec<&v1::Slot> = index.slots.iter().filter(|slot| analysis.holds(slot.range, key, cursor)).collect();
    let is_free = slots.is_empty() && !is_triggered;
    let fits = |symbol: &&v1::Symbol| match is_free {
        true => symbol.global || analysis.holds(symbol.scope, key, cursor),
        false => slots.iter().any(|slot| slot.parent == symbol.parent && slot.kinds.contains(&symbol.kind)),
    };
    // Locals come last, and so hide globals of their names.
    let (globals, locals): (Vec<_>, Vec<_>) = index.symbols.iter().filter(fits).partition(|symbol| symbol.global);
    let keywords = index.keywords.iter().filter(|_| is_free).map(|word| item(word, CompletionItemKind::KEYWORD, 2));
    let items = keywords.chain(globals.into_iter().chain(locals).map(of_symbol));
    Some(items.map(|item| (item.label.clone(), item)).collect::<BTreeMap<_, _>>().into_values().collect())
}

fn item(name: &str, kind: CompletionItemKind, rank: u8) -> CompletionItem {
    CompletionItem {
        label: name.to_owned(),
        kind: Some(kind),
        sort_text: Some(format!("{rank}{name}")),
        ..CompletionItem::default()
    }
}

fn of_symbol(symbol: &v1::Symbol) -> CompletionItem {
    let kind = match symbol.kind() {
        SymbolKind::Field => CompletionItemKind::FIELD,
        SymbolKind::Constant => CompletionItemKind::ENUM_MEMBER,
        SymbolKind::Type => CompletionItemKind::STRUCT,
        SymbolKind::Process => CompletionItemKind::CLASS,
        SymbolKind::Function => CompletionItemKind::FUNCTION,
        SymbolKind::Macro => CompletionItemKind::CONSTANT,
        SymbolKind::Label | SymbolKind::Property | SymbolKind::File => CompletionItemKind::REFERENCE,
        SymbolKind::Variable | SymbolKind::Parameter | SymbolKind::Unspecified => CompletionItemKind::VARIABLE,
    };
    // A bare string is plain text.
    let documentation = (!symbol.doc.is_empty()).then(|| Documentation::String(symbol.doc.clone()));
    CompletionItem {
        detail: Some(symbol.detail.clone()),
        documentation,
        ..item(&symbol.name, kind, symbol.global.into())
    }
}
