//! The open files, and which of them are models in their own right.
//!
//! Each is analysed as a model. But while another open file includes it, only that one's analysis counts, since a
//! header alone may use names that its includer declares.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use lsp_types::{TextDocumentItem, Uri};
use racewalk_proto::v1;

use super::LspArgs;
use super::analysis::Analysis;
use super::check::{Checked, Running};
use super::sources::Buffers;
use super::uri::{self, FileKey};
use crate::args::ModelArgs;
use crate::files::ModelFiles;
use crate::languages;

const LANGUAGE: &str = "promela";

/// How the names of files end that are only there to be included.
pub const HEADER_EXTENSIONS: [&str; 2] = ["h", "inc"];

pub fn model_extensions() -> Vec<&'static str> {
    languages::extensions(&[LANGUAGE.to_owned()])
}

pub struct Document {
    pub uri: Uri,
    path: PathBuf,
    /// The editor takes it for another language, as it does a `.h` file. It is read only if a model includes it.
    is_guest: bool,
    pub version: i32,
    pub text: Arc<str>,
    /// The latest, which is of an older text unless `stage` is [`Stage::Fresh`].
    pub analysis: Option<Analysis>,
    pub stage: Stage,
    /// The number of the latest call for it.
    pub latest_call: u64,
    pub running: Option<Running>,
    pub checked: Option<Checked>,
}

/// A document has at most one call under way, so that fast typing piles up no work and no calls.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// A call is to be made.
    Due,
    Calling,
    /// A call is under way, but its text has changed since.
    Overtaken,
    Fresh,
}

impl Document {
    pub fn new(TextDocumentItem { uri, language_id, version, text }: TextDocumentItem) -> Self {
        let path = uri::to_path(&uri);
        let is_guest = !language_id.eq_ignore_ascii_case(LANGUAGE) && !languages::ends_in(&path, &model_extensions());
        let (text, stage) = (text.into(), if is_guest { Stage::Fresh } else { Stage::Due });
        Self { uri, path, is_guest, version, text, analysis: None, stage, latest_call: 0, running: None, checked: None }
    }

    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn is_header(&self) -> bool {
        self.is_guest || languages::ends_in(&self.path, &HEADER_EXTENSIONS)
    }

    pub fn outdate(&mut self) {
        self.stage = match self.stage {
            _ if self.is_guest => Stage::Fresh,
            Stage::Calling | Stage::Overtaken => Stage::Overtaken,
            Stage::Due | Stage::Fresh => Stage::Due,
        };
    }

    /// Whether it has been found to be a whole model without errors.
    pub fn is_accepted(&self) -> bool {
        let is_error = |diagnostic: &v1::Diagnostic| diagnostic.severity() == v1::Severity::Error;
        self.analysis.as_ref().is_some_and(|analysis| !analysis.diagnostics.iter().any(is_error))
    }

    /// Whether a change to a file could change what it means.
    pub fn depends_on(&self, key: &FileKey) -> bool {
        self.analysis.as_ref().is_some_and(|analysis| analysis.sources.depend_on(key))
    }

    fn reads(&self, key: &FileKey) -> bool {
        self.analysis.as_ref().is_some_and(|analysis| analysis.file(key).is_some())
    }

    /// Its text, and that of the files which it needed the last time and still names.
    pub fn files(&self, args: &LspArgs, buffers: &Buffers) -> ModelFiles {
        let (defines, include_dirs) = (args.defines.clone(), args.include_dirs.clone());
        let (model, buffers) =
            (ModelArgs { file: self.path.clone(), defines, include_dirs, ..ModelArgs::default() }, buffers.clone());
        let mut files =
            ModelFiles::unsaved(&model, self.text.as_bytes().into(), Arc::new(move |path| buffers.read(path)));
        self.analysis.iter().for_each(|analysis| files.anticipate(&analysis.asked_for));
        files
    }
}

#[derive(Default)]
pub struct Documents(pub BTreeMap<FileKey, Document>);

impl Documents {
    pub fn key_of(&self, uri: &Uri) -> FileKey {
        let open = self.0.iter().find(|(_, document)| document.uri == *uri);
        open.map_or_else(|| FileKey::of(&uri::to_path(uri)), |(key, _)| key.clone())
    }

    pub fn buffers(&self) -> Buffers {
        let buffer =
            |(key, document): (&FileKey, &Document)| (key.clone(), (document.uri.clone(), Arc::clone(&document.text)));
        Buffers(Arc::new(self.0.iter().map(buffer).collect()))
    }

    /// Files that include each other are all models.
    pub fn is_model(&self, key: &FileKey) -> bool {
        let is_part_of =
            |own: &Document, (other_key, other): (&FileKey, &Document)| other.reads(key) && !own.reads(other_key);
        self.0.get(key).is_some_and(|own| !self.0.iter().any(|other| other.0 != key && is_part_of(own, other)))
    }

    pub fn models(&self) -> impl Iterator<Item = (&Document, &Analysis)> {
        let models = self.0.iter().filter(|(key, _)| self.is_model(key));
        models.filter_map(|(_, document)| Some((document, document.analysis.as_ref()?)))
    }

    /// The analysis that says what the names in a file stand for.
    pub fn analysis_of(&self, key: &FileKey) -> Option<&Analysis> {
        let own = self.0.get(key).filter(|_| self.is_model(key)).and_then(|own| own.analysis.as_ref());
        own.or_else(|| self.models().map(|(_, analysis)| analysis).find(|analysis| analysis.file(key).is_some()))
    }

    /// Whether all that is known about a file is about its present text.
    pub fn is_fresh(&self, key: &FileKey) -> bool {
        self.0.iter().all(|(own, document)| document.stage == Stage::Fresh || (own != key && !document.depends_on(key)))
    }
}
