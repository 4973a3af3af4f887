//! The texts that went to the service, against which the places in its answer are read.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use lsp_types::{Location, Range, Uri};
use racewalk_proto::v1;

use super::text::Text;
use super::uri::{self, FileKey};
use crate::files;

/// What the editor had open at one moment. It stands in for the disk.
#[derive(Clone)]
pub struct Buffers(pub Arc<BTreeMap<FileKey, (Uri, Arc<str>)>>);

impl Buffers {
    pub fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.get(&FileKey::of(path)).map_or_else(|| files::read(path), |(_, text)| Ok(text.as_bytes().into()))
    }
}

/// A model's files. The first is the main one.
pub struct Sources {
    pub files: Vec<Source>,
    /// Where included files were looked for in vain.
    absent: Vec<FileKey>,
}

pub struct Source {
    /// As the service knows it.
    pub path: String,
    pub key: FileKey,
    pub uri: Uri,
    pub text: Text,
}

impl Source {
    pub fn location(&self, range: Range) -> Location {
        Location::new(self.uri.clone(), range)
    }
}

/// An editor that opens the file will drop its byte-order mark.
fn as_opened(content: &[u8]) -> Text {
    Text::new(files::text_of(content).unwrap_or_default().into())
}

impl Sources {
    /// The input's main file must be among the buffers.
    pub fn new(input: &v1::Input, buffers: &Buffers) -> Self {
        let mut sources = Self { files: Vec::new(), absent: Vec::new() };
        for v1::File { path, content } in &input.files {
            let key = FileKey::of(path.as_ref());
            let found = match buffers.0.get(&key) {
                Some((uri, text)) => Some((uri.clone(), Text::new(Arc::clone(text)))),
                None => content.as_deref().and_then(|content| Some((uri::of_path(path.as_ref())?, as_opened(content)))),
            };
            match found {
                Some((uri, text)) => sources.files.push(Source { path: path.clone(), key, uri, text }),
                None => sources.absent.push(key),
            }
        }
        sources
    }

    pub fn main(&self) -> &Source {
        &self.files[0]
    }

    pub fn named(&self, path: &str) -> Option<&Source> {
        self.files.iter().find(|file| file.path == path)
    }

    pub fn find(&self, place: &v1::Place) -> Option<(&Source, Range)> {
        let file = self.named(&place.file).filter(|_| place.setting.is_none() && place.line > 0)?;
        Some((file, file.text.range((place.line, place.column), (place.end_line, place.end_column))))
    }

    /// The first line of the model, which is where to put what has no place.
    pub fn top(&self) -> (&Source, Range) {
        (self.main(), self.main().text.range((1, 1), (1, u32::MAX)))
    }

    pub fn depend_on(&self, key: &FileKey) -> bool {
        self.absent.contains(key) || self.files.iter().any(|file| file.key == *key)
    }

    /// Whether the model would now be read with another text of this file.
    pub fn are_outdated_by(&self, key: &FileKey, buffers: &Buffers) -> bool {
        match self.files.iter().find(|file| file.key == *key) {
            Some(file) => !buffers.read(file.path.as_ref()).is_ok_and(|now| as_opened(&now).reads_like(&file.text)),
            None => self.absent.contains(key),
        }
    }
}
