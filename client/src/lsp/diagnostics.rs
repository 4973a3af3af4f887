//! What is wrong in each file, from all the models that it is a part of.

use std::collections::BTreeMap;

use lsp_types::notification::PublishDiagnostics;
use lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString, PublishDiagnosticsParams, Range,
};
use racewalk_proto::v1;

use super::analysis::Analysis;
use super::documents::{Document, Documents};
use super::editor::Editor;
use super::findings;
use super::sources::{Source, Sources};
use super::uri::FileKey;
use crate::show::words;

/// A diagnostic and its file.
pub type Placed<'s> = (&'s Source, Diagnostic);

pub fn placed<'s>(
    (file, range): (&'s Source, Range),
    severity: DiagnosticSeverity,
    code: &str,
    message: &str,
) -> Placed<'s> {
    let (code, source) = (Some(NumberOrString::String(code.to_owned())), Some("racewalk".to_owned()));
    let message = message.lines().map(words::safe).collect::<Vec<_>>().join("\n");
    (file, Diagnostic { range, severity: Some(severity), code, source, message, ..Diagnostic::default() })
}

pub fn related((file, range): (&Source, Range), message: &str) -> DiagnosticRelatedInformation {
    DiagnosticRelatedInformation { location: file.location(range), message: words::safe(message) }
}

/// One about an option is put at the call that leads there, or else at the top.
pub fn convert<'s>(diagnostic: &v1::Diagnostic, sources: &'s Sources) -> Placed<'s> {
    let find = |place: &Option<v1::Place>| sources.find(place.as_ref()?);
    let place = find(&diagnostic.place).or_else(|| diagnostic.notes.iter().find_map(|note| find(&note.place)));
    let severity = match diagnostic.severity() {
        v1::Severity::Warning => DiagnosticSeverity::WARNING,
        _ => DiagnosticSeverity::ERROR,
    };
    let option = diagnostic.place.iter().filter(|place| place.setting.is_some());
    let lines = (option.map(|place| format!("in the option `{}`", place.excerpt)))
        .chain(diagnostic.help.iter().map(|help| format!("help: {help}")));
    let message = lines.fold(diagnostic.message.clone(), |message, line| message + "\n" + &line);
    let (file, converted) = placed(place.unwrap_or_else(|| sources.top()), severity, &diagnostic.code, &message);
    let notes: Vec<_> =
        diagnostic.notes.iter().filter_map(|note| Some(related(find(&note.place)?, &note.message))).collect();
    (file, Diagnostic { related_information: (!notes.is_empty()).then_some(notes), ..converted })
}

fn of_model<'m>(document: &'m Document, analysis: &'m Analysis) -> Vec<Placed<'m>> {
    let told =
        analysis.diagnostics.iter().filter(|diagnostic| !(document.is_header() && diagnostic.code == "no_process"));
    let mut all: Vec<Placed<'m>> = told.map(|diagnostic| convert(diagnostic, &analysis.sources)).collect();
    let is_elsewhere = |(file, diagnostic): &&Placed<'_>| {
        file.key != analysis.sources.main().key && diagnostic.severity == Some(DiagnosticSeverity::ERROR)
    };
    all.extend(all.iter().find(is_elsewhere).map(|error| pointer(analysis, error)));
    all
}

fn of_check(document: &Document) -> Vec<Placed<'_>> {
    let checked = document.checked.as_ref().filter(|checked| checked.is_current);
    checked
        .zip(document.analysis.as_ref())
        .map_or_else(Vec::new, |(checked, analysis)| findings::all(checked, analysis))
}

/// An error in an included file stops the model, so its `#include` shows that.
fn pointer<'m>(analysis: &'m Analysis, (file, error): &Placed<'_>) -> Placed<'m> {
    let include_of = |(included, _): &(&Source, Range)| {
        let names_it = |symbol: &v1::Symbol| symbol.kind() == v1::SymbolKind::File && symbol.name == included.path;
        let include =
            analysis.index.references.iter().find(|found| analysis.symbol(found.symbol).is_some_and(names_it));
        analysis.find(include?.range)
    };
    let chain = std::iter::successors(include_of(&(file, error.range)), include_of).take(analysis.index.files.len());
    let place = chain.into_iter().find(|(includer, _)| includer.key == analysis.sources.main().key);
    let message = format!("an included file has an error: {}", error.message);
    let (main, diagnostic) =
        placed(place.unwrap_or_else(|| analysis.sources.top()), DiagnosticSeverity::ERROR, "included", &message);
    (main, Diagnostic { related_information: Some(vec![related((file, error.range), "the error")]), ..diagnostic })
}

/// What the editor has been told about each file.
#[derive(Default)]
pub struct Published(BTreeMap<FileKey, PublishDiagnosticsParams>);

impl Published {
    /// Tells the editor what has changed. A list has a version only if it is about that version of the text.
    pub fn update(&mut self, documents: &Documents, editor: &Editor) {
        let empty = |uri: &lsp_types::Uri, version| PublishDiagnosticsParams::new(uri.clone(), Vec::new(), version);
        let open = |(key, document): (&FileKey, &Document)| {
            (key.clone(), empty(&document.uri, documents.is_fresh(key).then_some(document.version)))
        };
        let mut now: BTreeMap<FileKey, PublishDiagnosticsParams> = documents.0.iter().map(open).collect();
        let of_models = documents.models().flat_map(|(document, analysis)| of_model(document, analysis));
        for (file, diagnostic) in of_models.chain(documents.0.values().flat_map(of_check)) {
            let list = &mut now.entry(file.key.clone()).or_insert_with(|| empty(&file.uri, None)).diagnostics;
            if !list.contains(&diagnostic) {
                list.push(diagnostic);
            }
        }
        for (key, before) in &self.0 {
            if !before.diagnostics.is_empty() && now.get(key).is_none_or(|now| now.uri != before.uri) {
                editor.notify::<PublishDiagnostics>(empty(&before.uri, None));
            }
        }
        for (key, list) in &now {
            let before = self.0.get(key).filter(|before| before.uri == list.uri);
            let is_same = list.diagnostics == before.map_or(&[][..], |before| &before.diagnostics);
            if !is_same || (list.version.is_some() && list.version != before.and_then(|before| before.version)) {
                editor.notify::<PublishDiagnostics>(list.clone());
            }
        }
        self.0 = now;
    }
}
