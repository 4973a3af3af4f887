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
pub struct Buffers(pub Arc<BTreeMap<FileKey, Buffer>>);

type Buffer = (Uri, Arc<str>);

impl Buffers {
    pub fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.at(path).map_or_else(|| files::read(path), |(_, (_, text))| Ok(text.as_bytes().into()))
    }

    /// A document keeps the key that it was opened with, though its path may lead elsewhere by now.
    fn at(&self, path: &Path) -> Option<(&FileKey, &Buffer)> {
        let find = |is_meant: &dyn Fn(&Path) -> bool| self.0.iter().find(|(_, (uri, _))| is_meant(&uri::to_path(uri)));
        find(&|own| own == path).or_else(|| {
            let real = FileKey::of(path);
            find(&|own| FileKey::of(own) == real)
        })
    }
}

/// A model's files. The first is the main one.
pub struct Sources {
    pub files: Vec<Source>,
    /// Where included files were looked for in vain.
    absent: Vec<(String, FileKey)>,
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
            let open = buffers.at(path.as_ref());
            let key = open.map_or_else(|| FileKey::of(path.as_ref()), |(key, _)| key.clone());
            let found = match open {
                Some((_, (uri, text))) => Some((uri.clone(), Text::new(Arc::clone(text)))),
                None => content.as_deref().and_then(|content| Some((uri::of_path(path.as_ref())?, as_opened(content)))),
            };
            match found {
                Some((uri, text)) => sources.files.push(Source { path: path.clone(), key, uri, text }),
                None => sources.absent.push((path.clone(), key)),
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
        self.as_read().any(|(_, own, _)| own == key)
    }

    /// Whether the model would now be read with another text of any file.
    pub fn are_outdated(&self, buffers: &Buffers) -> bool {
        self.as_read().any(|(path, _, text)| has_changed(path, text, buffers))
    }

    /// Whether the model would now be read with another text of this file.
    pub fn are_outdated_by(&self, key: &FileKey, buffers: &Buffers) -> bool {
        self.as_read().any(|(path, own, text)| own == key && has_changed(path, text, buffers))
    }

    /// Each path that was looked at, with the text that was there.
    fn as_read(&self) -> impl Iterator<Item = (&str, &FileKey, Option<&Text>)> {
        let found = self.files.iter().map(|file| (file.path.as_str(), &file.key, Some(&file.text)));
        found.chain(self.absent.iter().map(|(path, key)| (path.as_str(), key, None)))
    }
}

fn has_changed(path: &str, then: Option<&Text>, buffers: &Buffers) -> bool {
    match buffers.read(path.as_ref()) {
        Ok(now) => !then.is_some_and(|then| as_opened(&now).reads_like(then)),
        Err(error) => then.is_some() || !files::is_absence(&error),
    }
}
