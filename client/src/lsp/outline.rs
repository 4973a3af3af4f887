//! The declarations of a file, as a tree.

use lsp_types::{DocumentSymbol, SymbolKind};
use racewalk_proto::v1;

use super::documents::Documents;
use super::uri::FileKey;

pub fn outline(documents: &Documents, key: &FileKey) -> Option<Vec<DocumentSymbol>> {
    let analysis = documents.analysis_of(key)?;
    let node = |symbol: &v1::Symbol| {
        let (_, range) = analysis.find(symbol.extent).filter(|(file, _)| file.key == *key)?;
        #[expect(deprecated, reason = "the field has to be given")]
        Some(DocumentSymbol {
            name: symbol.name.clone(),
            detail: Some(symbol.detail.clone()),
            kind: kind(symbol.kind())?,
            tags: None,
            deprecated: None,
            range,
            selection_range: analysis.find(symbol.place)?.1,
            children: None,
        })
    };
    let mut nodes: Vec<Option<DocumentSymbol>> = analysis.index.symbols.iter().map(node).collect();
    let mut roots = Vec::new();
    // A parent comes before its children, so each node is whole by the time that it is taken off the end.
    for symbol in analysis.index.symbols.iter().rev() {
        let Some(mut node) = nodes.pop().flatten() else { continue };
        node.children.iter_mut().for_each(|children| sort(children));
        let parent = symbol.parent.and_then(|parent| nodes.get_mut(parent as usize)?.as_mut());
        match parent.filter(|parent| parent.range.start <= node.range.start && node.range.end <= parent.range.end) {
            Some(parent) => parent.children.get_or_insert_default().push(node),
            None => roots.push(node),
        }
    }
    sort(&mut roots);
    Some(roots)
}

fn sort(nodes: &mut [DocumentSymbol]) {
    nodes.sort_by_key(|node| node.selection_range.start);
}

/// Parameters are in their parent's detail already.
fn kind(kind: v1::SymbolKind) -> Option<SymbolKind> {
    Some(match kind {
        v1::SymbolKind::Parameter | v1::SymbolKind::File => return None,
        v1::SymbolKind::Variable | v1::SymbolKind::Unspecified => SymbolKind::VARIABLE,
        v1::SymbolKind::Field => SymbolKind::FIELD,
        v1::SymbolKind::Constant => SymbolKind::ENUM_MEMBER,
        v1::SymbolKind::Type => SymbolKind::STRUCT,
        v1::SymbolKind::Process => SymbolKind::CLASS,
        v1::SymbolKind::Function => SymbolKind::FUNCTION,
        v1::SymbolKind::Macro => SymbolKind::CONSTANT,
        v1::SymbolKind::Label => SymbolKind::KEY,
        v1::SymbolKind::Property => SymbolKind::BOOLEAN,
    })
}
