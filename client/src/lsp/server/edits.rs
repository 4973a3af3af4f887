//! From a change of some text to the analyses of the models that it is a part of.

use std::time::Duration;

use futures_util::FutureExt;
use lsp_server::{ErrorCode, ResponseError};
use lsp_types::notification::{DidChangeWatchedFiles, Notification};
use lsp_types::request::RegisterCapability;
use lsp_types::{
    DidChangeTextDocumentParams, DidChangeWatchedFilesParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams,
    Registration, RegistrationParams,
};
use serde_json::json;

use super::{Done, Server};
use crate::lsp::analysis::{self, Analysis};
use crate::lsp::documents::{Document, HEADER_EXTENSIONS, Stage, model_extensions};
use crate::lsp::editor::refusal;
use crate::lsp::uri::FileKey;

/// How long after failing to reach the service it is tried again.
const PAUSE: Duration = Duration::from_secs(2);

impl Server<'_> {
    pub(super) fn watch_files(&self) {
        if self.editor.can.watch_files {
            let extensions = [model_extensions(), HEADER_EXTENSIONS.into()].concat();
            let register_options =
                Some(json!({"watchers": [{"globPattern": format!("**/*.{{{}}}", extensions.join(","))}]}));
            let (id, method) = ("included files".to_owned(), DidChangeWatchedFiles::METHOD.to_owned());
            let registrations = vec![Registration { id, method, register_options }];
            drop(self.editor.request::<RegisterCapability>(RegistrationParams { registrations }));
        }
    }

    pub(super) fn open(&mut self, DidOpenTextDocumentParams { text_document: opened }: DidOpenTextDocumentParams) {
        let key = self.documents.key_of(&opened.uri);
        self.documents.0.insert(key.clone(), Document::new(opened));
        self.touch(&key);
    }

    pub(super) fn change(&mut self, mut params: DidChangeTextDocumentParams) -> Result<(), ResponseError> {
        let (key, invalid) =
            (self.documents.key_of(&params.text_document.uri), |why| refusal(ErrorCode::InvalidParams, why));
        let document = self.documents.0.get_mut(&key).ok_or_else(|| invalid("the file is not open"))?;
        let whole = params.content_changes.pop().filter(|change| change.range.is_none());
        document.text = whole.ok_or_else(|| invalid("a change must give the whole text"))?.text.into();
        document.version = params.text_document.version;
        self.touch(&key);
        Ok(())
    }

    pub(super) fn close(&mut self, params: DidCloseTextDocumentParams) {
        let key = self.documents.key_of(&params.text_document.uri);
        self.documents.0.remove(&key);
        self.touch(&key);
        self.publish();
    }

    pub(super) fn change_on_disk(&mut self, params: DidChangeWatchedFilesParams) {
        for change in params.changes {
            let key = self.documents.key_of(&change.uri);
            if !self.documents.0.contains_key(&key) {
                self.touch(&key);
            }
        }
    }

    /// Notes that a file may have changed. A check outlives that if the text is the same, as when it is only opened.
    fn touch(&mut self, key: &FileKey) {
        let (buffers, mut is_check_outdated) = (self.documents.buffers(), false);
        for (own, document) in &mut self.documents.0 {
            // A call that is under way may yet turn out to need the file.
            if own == key || document.depends_on(key) || document.stage != Stage::Fresh {
                document.outdate();
            }
            is_check_outdated |=
                document.running.take_if(|running| running.sources.are_outdated_by(key, &buffers)).is_some();
            let current = document.checked.as_mut().filter(|checked| checked.is_current);
            if let Some(checked) = current.filter(|checked| checked.sources.are_outdated_by(key, &buffers)) {
                (checked.is_current, is_check_outdated) = (false, true);
            }
        }
        if is_check_outdated {
            self.show_checks();
        }
    }

    /// An editor tells of changes on the disk only for some files, if at all, so a verdict is tested before it is shown.
    pub(super) fn look_for_untold_changes(&mut self) {
        let (buffers, mut is_check_outdated) = (self.documents.buffers(), false);
        for document in self.documents.0.values_mut() {
            let current = document.checked.as_mut().filter(|checked| checked.is_current);
            if let Some(checked) = current.filter(|checked| checked.sources.are_outdated(&buffers)) {
                (checked.is_current, is_check_outdated) = (false, true);
                document.outdate();
            }
        }
        if is_check_outdated {
            self.show_checks();
        }
    }

    pub(super) fn start_analyses(&mut self) {
        let (buffers, service) = (self.documents.buffers(), self.service);
        for (key, document) in self.documents.0.iter_mut().filter(|(_, document)| document.stage == Stage::Due) {
            self.started += 1;
            let (key, call, buffers) = (key.clone(), self.started, buffers.clone());
            (document.stage, document.latest_call) = (Stage::Calling, call);
            let files = document.files(service.args, &buffers);
            let analysis = analysis::analyze(service, files, buffers);
            self.tasks.push(
                analysis
                    .map(move |analysis| Done::Analysis { key, call, analysis: analysis.map(Box::new) })
                    .boxed_local(),
            );
        }
    }

    pub(super) fn take_analysis(&mut self, key: FileKey, call: u64, analysis: Option<Box<Analysis>>) {
        let Some(document) = self.documents.0.get_mut(&key).filter(|document| document.latest_call == call) else {
            return;
        };
        let Some(analysis) = analysis.filter(|_| document.stage == Stage::Calling) else {
            document.stage = Stage::Due;
            return;
        };
        if analysis.is_provisional {
            self.tasks.push(tokio::time::sleep(PAUSE).map(move |()| Done::Pause { key, call }).boxed_local());
        }
        (document.analysis, document.stage) = (Some(*analysis), Stage::Fresh);
        self.look_for_untold_changes();
        self.publish();
    }

    pub(super) fn try_again(&mut self, key: &FileKey, call: u64) {
        self.documents
            .0
            .get_mut(key)
            .into_iter()
            .filter(|document| document.latest_call == call)
            .for_each(Document::outdate);
    }
}
