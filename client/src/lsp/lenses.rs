//! The links above a model and above each of its claims, which start and cancel checks.

use lsp_types::{CodeLens, Command, Position, Range};
use racewalk_proto::v1;
use serde_json::json;

use super::documents::{Document, Documents};
use super::findings;
use super::uri::FileKey;
use crate::show::words;

/// It takes a model's URI, and perhaps the name of the one claim to check.
pub const CHECK: &str = "racewalk.check";
/// It takes a model's URI.
pub const CANCEL: &str = "racewalk.cancel";

pub fn lenses(documents: &Documents, key: &FileKey) -> Option<Vec<CodeLens>> {
    // A model is also included by files that only add claims to it.
    let stands_alone =
        |document: &&Document| !document.is_header() && (documents.is_model(key) || document.is_accepted());
    let document = documents.0.get(key).filter(stands_alone)?;
    let lens = |start: Position, title: String, command: &str, claim: Option<&String>| {
        let arguments = std::iter::once(json!(document.uri)).chain(claim.map(|name| json!(name))).collect();
        CodeLens {
            range: Range::new(start, start),
            command: Some(Command::new(title, command.to_owned(), Some(arguments))),
            data: None,
        }
    };
    if document.running.is_some() {
        return Some(vec![lens(Position::default(), "Cancel the check".to_owned(), CANCEL, None)]);
    }
    let checked = document.checked.as_ref().filter(|checked| checked.is_current);
    let title = |what: &str, verdict: Option<&str>| match verdict {
        Some(verdict) => format!("Check{what} again: {verdict}"),
        None => format!("Check{what}"),
    };
    // The verdict on one claim is not that on the model.
    let whole = checked
        .filter(|checked| checked.options.properties.is_empty())
        .map(|checked| findings::verdict(&checked.report));
    let analysis = document.analysis.as_ref()?;
    let of_claim = |symbol: &v1::Symbol| {
        let (_, extent) = analysis.find(symbol.extent).filter(|(file, _)| symbol.claim && file.key == *key)?;
        let check =
            checked.and_then(|checked| checked.report.checks.iter().find(|check| check.summary.name == symbol.name));
        let verdict = check.and_then(|check| words::verdict(check.summary.verdict()));
        Some(lens(extent.start, title(&format!(" {}", words::safe(&symbol.name)), verdict), CHECK, Some(&symbol.name)))
    };
    let first = lens(Position::default(), title("", whole), CHECK, None);
    Some(std::iter::once(first).chain(analysis.index.symbols.iter().filter_map(of_claim)).collect())
}
