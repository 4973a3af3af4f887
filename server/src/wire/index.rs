//! From a model's index to its message.

use racewalk_proto::v1;
use racewalk_report::{Index, Range, Reference, Slot, Symbol, SymbolKind};

use super::fit::{INDEX_BYTES, spend, text};

pub fn index(Index { files, symbols, references, slots, keywords }: Index) -> v1::Index {
    let whole = [files.len(), symbols.len(), references.len(), slots.len()];
    // Each list leaves a share of the room to those after it.
    let mut room = INDEX_BYTES;
    let files = spend(files, &mut room, 4);
    let is_sent = |range: &Range| (range.file as usize) < files.len();
    let symbols = symbols.into_iter().take_while(|symbol| [symbol.place, symbol.scope].iter().flatten().all(is_sent));
    let symbols = spend(symbols.map(symbol), &mut room, 2);
    let is_known = |symbol: u32| (symbol as usize) < symbols.len();
    let slots = slots.into_iter().filter(|slot| is_sent(&slot.range) && slot.parent.is_none_or(is_known));
    let slots = spend(slots.map(slot), &mut room, 3);
    let references = references.into_iter().filter(|reference| is_sent(&reference.range) && is_known(reference.symbol));
    let references = spend(references.map(reference), &mut room, 1);
    let truncated = whole != [files.len(), symbols.len(), references.len(), slots.len()];
    v1::Index { files, symbols, references, slots, keywords, truncated }
}

fn symbol(symbol: Symbol) -> v1::Symbol {
    v1::Symbol {
        name: text(symbol.name),
        kind: kind(symbol.kind),
        detail: text(symbol.detail),
        doc: text(symbol.doc),
        place: symbol.place.map(range),
        extent: symbol.extent.map(range),
        parent: symbol.parent,
        global: symbol.global,
        scope: symbol.scope.map(range),
        claim: symbol.claim,
    }
}

fn reference(reference: Reference) -> v1::Reference {
    v1::Reference { range: Some(range(reference.range)), symbol: reference.symbol }
}

fn slot(slot: Slot) -> v1::Slot {
    v1::Slot { range: Some(range(slot.range)), parent: slot.parent, kinds: slot.kinds.into_iter().map(kind).collect() }
}

fn range(Range { file, start: (line, column), end: (end_line, end_column) }: Range) -> v1::Range {
    v1::Range { file, line, column, end_line, end_column }
}

fn kind(kind: SymbolKind) -> i32 {
    i32::from(match kind {
        SymbolKind::Variable => v1::SymbolKind::Variable,
        SymbolKind::Parameter => v1::SymbolKind::Parameter,
        SymbolKind::Field => v1::SymbolKind::Field,
        SymbolKind::Constant => v1::SymbolKind::Constant,
        SymbolKind::Type => v1::SymbolKind::Type,
        SymbolKind::Process => v1::SymbolKind::Process,
        SymbolKind::Function => v1::SymbolKind::Function,
        SymbolKind::Macro => v1::SymbolKind::Macro,
        SymbolKind::Label => v1::SymbolKind::Label,
        SymbolKind::Property => v1::SymbolKind::Property,
        SymbolKind::File => v1::SymbolKind::File,
    })
}
