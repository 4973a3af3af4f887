//! The files that go to the server, and the rule for which may.
//!
//! The server asks for files by path. One is read only if its path is made of a folder that the preprocessor searches
//! and a name that the model's text or a `-D` option holds, so a server cannot get at the user's other files.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::ops::Range;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;

use racewalk_proto::{MAX_REQUEST_BYTES, v1};

use crate::args::ModelArgs;
use crate::includes;
use crate::report::{self, Failure};

/// The codes with which a model is rejected here, before a server has seen it.
pub const REJECTION_CODES: [&str; 3] = [UNREADABLE, TOO_LARGE, UNSUPPORTED];
pub const UNREADABLE: &str = "unreadable_file";
pub const UNSUPPORTED: &str = "unsupported_language";
const TOO_LARGE: &str = "model_too_large";

const MAX_FILE_BYTES: u64 = 16 << 20;

/// How many characters of a line a diagnostic quotes on each side of its place.
const EXCERPT_REACH: usize = 200;

/// Gives the content of a file that may be sent. An editor's buffers can stand in for the disk.
pub type Reader = Arc<dyn Fn(&Path) -> io::Result<Vec<u8>> + Send + Sync>;

/// A model, and the files that it has been found to include.
#[derive(Clone)]
pub struct ModelFiles {
    /// All that the server is told.
    input: v1::Input,
    include_dirs: Vec<PathBuf>,
    /// The files of `input` that exist, by path.
    texts: BTreeMap<String, Text>,
    reader: Reader,
}

#[derive(Clone)]
struct Text {
    /// Kept apart from the path that the server sees, which must be Unicode.
    folder: PathBuf,
    text: String,
}

/// A file that may be sent.
struct Permit {
    on_disk: PathBuf,
    /// The file whose `#include` names it.
    includer: String,
    span: Range<usize>,
}

impl ModelFiles {
    /// Reads the model's main file.
    pub fn open(model: &ModelArgs) -> Result<Self, Failure> {
        let (main, path) = (&model.file, wire_path(&model.file));
        if main.is_dir() {
            let message = format!("`{path}` is a folder, and checking a cargo package is not supported yet");
            return Err(Failure::rejected(UNSUPPORTED, message));
        }
        let content = read(main).map_err(|error| unreadable(&path, &error, None))?;
        Ok(Self::unsaved(model, content, Arc::new(read)))
    }

    /// A main file with this content, whatever the disk has.
    pub fn unsaved(model: &ModelArgs, content: Vec<u8>, reader: Reader) -> Self {
        let include_dirs = model.include_dirs.clone();
        let mut files = Self { input: model.input(), include_dirs, texts: BTreeMap::new(), reader };
        files.add(wire_path(&model.file), &model.file, content);
        files
    }

    /// A main file that is not on the disk.
    pub fn of_text(path: &str, text: &str) -> Self {
        let input = v1::Input { main: path.to_owned(), ..v1::Input::default() };
        let mut files = Self { input, include_dirs: Vec::new(), texts: BTreeMap::new(), reader: Arc::new(read) };
        files.add(path.to_owned(), Path::new(path), text.into());
        files
    }

    /// Has the main file include another at its end.
    pub fn append(&mut self, other: &Path) -> Result<(), Failure> {
        let absolute = std::path::absolute(other).map_err(|error| unreadable(&wire_path(other), &error, None))?;
        self.append_text(&format!("#include \"{}\"", wire_path(&absolute)));
        Ok(())
    }

    /// Adds lines to the end of the main file.
    pub fn append_text(&mut self, text: &str) {
        let line = format!("\n\n{text}\n");
        self.texts.entry(self.input.main.clone()).and_modify(|main| main.text += &line);
        self.input.files[0].content.get_or_insert_default().extend(line.bytes());
    }

    pub fn input(&self) -> v1::Input {
        self.input.clone()
    }

    /// Whether the server might ask for more.
    pub fn has_includes(&self) -> bool {
        self.texts.values().any(|file| includes::includes(&file.text).next().is_some())
    }

    /// Adds the files that the server asks for, or the news that they do not exist.
    pub fn supply(&mut self, paths: &[String]) -> Result<(), Failure> {
        let mut wanted: BTreeSet<_> = paths.iter().map(String::as_str).collect();
        for file in &self.input.files {
            wanted.remove(file.path.as_str());
        }
        if wanted.is_empty() {
            return Err(Failure::not_run("the server asked again for files that it was sent"));
        }
        let permits = self.permits(&wanted);
        if let Some(path) = wanted.iter().find(|&&path| !permits.contains_key(path)) {
            return Err(Failure::NotRun(format!(
                "the server asked for `{path}`, which was not sent because no #include, #define or -D option spells \
                 out that name"
            )));
        }
        for (path, Permit { on_disk, includer, span }) in permits {
            match (self.reader)(&on_disk) {
                Ok(content) => self.add(path, &on_disk, content),
                Err(error) if is_absence(&error) => self.input.files.push(v1::File { path, content: None }),
                Err(error) => {
                    return Err(unreadable(&path, &error, Some(place(&includer, &self.texts[&includer].text, span))));
                }
            }
            if self.input.files.iter().map(|file| file.content().len()).sum::<usize>() > MAX_REQUEST_BYTES {
                return Err(too_large_together());
            }
        }
        Ok(())
    }

    /// Adds those of the paths that the server has asked for before and could ask for again, which saves it the asking.
    pub fn anticipate(&mut self, paths: &[String]) {
        let mut wanted: BTreeSet<_> = paths.iter().map(String::as_str).collect();
        while !wanted.is_empty() {
            let permitted: Vec<String> = self.permits(&wanted).into_keys().collect();
            wanted.retain(|path| !permitted.iter().any(|permit| permit == path));
            // What cannot be read is an error only if the server still needs it, and then it asks.
            if permitted.is_empty() || self.supply(&permitted).is_err() {
                break;
            }
        }
    }

    fn add(&mut self, path: String, on_disk: &Path, content: Vec<u8>) {
        let folder = on_disk.parent().unwrap_or(on_disk).to_owned();
        let text = String::from_utf8_lossy(&content).trim_start_matches('\u{feff}').to_owned();
        self.texts.insert(path.clone(), Text { folder, text });
        self.input.files.push(v1::File { path, content: Some(content) });
    }

    /// Finds, for as many of the paths as it can, an `#include` that can mean it.
    fn permits(&self, wanted: &BTreeSet<&str>) -> BTreeMap<String, Permit> {
        let in_options = self.input.defines.iter().filter_map(|define| includes::spelt_name(define.value.trim()));
        let in_texts = self.texts.values().flat_map(|file| includes::names_for_macros(&file.text));
        let for_macros: BTreeSet<_> = in_options.chain(in_texts).collect();
        let prefixes =
            self.input.include_dirs.iter().map(|dir| if dir.is_empty() { String::new() } else { format!("{dir}/") });
        let searched: Vec<_> = prefixes.zip(&self.include_dirs).collect();

        let mut permits = BTreeMap::new();
        for (includer, file) in &self.texts {
            let own = (includer.trim_end_matches(|c| c != '/').to_owned(), &file.folder);
            // Only a file's first include of a macro is tried: its others could mean nothing more.
            let mut for_macros = for_macros.iter().copied();
            for include in includes::includes(&file.text) {
                let names = include.name.map_or_else(|| for_macros.by_ref().collect(), |name| vec![name]);
                for name in names {
                    for (prefix, folder) in std::iter::once(&own).chain(&searched) {
                        let path = if is_absolute(name) { name.to_owned() } else { format!("{prefix}{name}") };
                        if wanted.contains(path.as_str()) {
                            let (on_disk, includer, span) = (folder.join(name), includer.clone(), include.span.clone());
                            permits.entry(path).or_insert(Permit { on_disk, includer, span });
                        }
                    }
                }
            }
        }
        permits
    }
}

/// A path as the server sees it.
pub fn wire_path(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

pub fn too_large_together() -> Failure {
    let message = format!("the model's files together are larger than {} MiB", MAX_REQUEST_BYTES >> 20);
    Failure::rejected(TOO_LARGE, message)
}

/// As the API defines it, which is the same on every system.
fn is_absolute(name: &str) -> bool {
    matches!(name.as_bytes(), [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..])
}

pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    read_up_to(path, MAX_FILE_BYTES)
}

pub fn read_up_to(path: &Path, most_bytes: u64) -> io::Result<Vec<u8>> {
    // Before opening it, because opening or reading a pipe or a device can block for ever.
    let metadata = fs::metadata(path)?;
    if metadata.is_dir() {
        return Err(ErrorKind::IsADirectory.into());
    }
    if !metadata.is_file() {
        return Err(io::Error::other("it is not an ordinary file"));
    }
    let mut content = Vec::new();
    if File::open(path)?.take(most_bytes + 1).read_to_end(&mut content)? as u64 > most_bytes {
        return Err(io::Error::other(format!("it is larger than the limit of {} MiB", most_bytes >> 20)));
    }
    Ok(content)
}

/// The text of a file that the client reads itself, or what to say after the file's name.
pub fn text_of(bytes: &[u8]) -> Result<String, &'static str> {
    if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
        return Err("is saved as UTF-16; save it as UTF-8");
    }
    Ok(String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').to_owned())
}

/// Whether the preprocessor should go on to its next folder.
pub fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory)
}

pub fn unreadable(path: &str, error: &io::Error, place: Option<v1::Place>) -> Failure {
    let diagnostic = report::error(UNREADABLE, format!("cannot read `{path}`: {error}"));
    Failure::Rejected(Box::new(v1::Diagnostic { place, ..diagnostic }))
}

/// The place of a span that lies within one line.
pub fn place(file: &str, text: &str, span: Range<usize>) -> v1::Place {
    let line_start = text[..span.start].rfind('\n').map_or(0, |at| at + 1);
    let line = text[..line_start].matches('\n').count() as u32 + 1;
    let [before, through] = [span.start, span.end].map(|end| text[line_start..end].chars().count());
    let skipped = before.saturating_sub(EXCERPT_REACH);
    let whole_line = text[line_start..].lines().next().unwrap_or_default();
    v1::Place {
        file: file.to_owned(),
        line,
        column: before as u32 + 1,
        end_line: line,
        end_column: through as u32 + 1,
        excerpt: whole_line.chars().skip(skipped).take(2 * EXCERPT_REACH).collect(),
        excerpt_column: skipped as u32 + 1,
        setting: None,
    }
}

#[cfg(test)]
mod tests;
