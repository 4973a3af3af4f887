//! Source text, and positions in it.

use serde::{Deserialize, Serialize};

use crate::Range;

/// How many characters of a line a [`Place`] quotes on each side of its start.
const EXCERPT_REACH: usize = 200;

/// A file in [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// A range of bytes in a file's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The file.
    pub file: FileId,
    /// The first byte.
    pub start: u32,
    /// One past the last byte.
    pub end: u32,
}

/// A [`Span`] as people read it. Lines and columns count from 1, and columns count characters.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// The file's path.
    pub file: String,
    /// The line of the first character.
    pub line: u32,
    /// The column of the first character.
    pub column: u32,
    /// The line of the end.
    pub end_line: u32,
    /// The column after the last character.
    pub end_column: u32,
    /// The text of `line`, or of a part of it if it is very long.
    pub excerpt: String,
    /// The column at which `excerpt` starts.
    pub excerpt_column: u32,
    /// Present if the text is no file's, but a part of the job.
    pub setting: Option<Setting>,
}

/// A part of a job that has text of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Setting {
    /// The macro at this position of [`Input::defines`](crate::Input::defines).
    Define(u32),
    /// The one at this position of [`Options::properties`](crate::Options::properties).
    Property(u32),
}

impl Place {
    /// The whole of a setting that the front end has not read.
    pub fn of_setting(setting: Setting, text: &str) -> Self {
        let mut sources = Sources::default();
        let file = sources.add_setting(setting, text.to_owned());
        sources.place(Span { file, start: 0, end: text.len() as u32 })
    }
}

/// The decoded text of every file that a model uses.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<File>,
}

#[derive(Clone, Debug)]
struct File {
    path: String,
    text: String,
    line_starts: Vec<u32>,
    setting: Option<Setting>,
}

impl Sources {
    /// Adds a file, whose text must be shorter than 4 GiB.
    pub fn add(&mut self, path: &str, text: String) -> FileId {
        self.push(path, text, None)
    }

    /// Adds the text of a setting.
    pub fn add_setting(&mut self, setting: Setting, text: String) -> FileId {
        self.push("<command line>", text, Some(setting))
    }

    fn push(&mut self, path: &str, text: String, setting: Option<Setting>) -> FileId {
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at as u32 + 1)).collect();
        self.files.push(File { path: path.to_owned(), text, line_starts, setting });
        FileId(self.files.len() as u32 - 1)
    }

    /// A file's path.
    pub fn path(&self, file: FileId) -> &str {
        &self.file(file).path
    }

    /// The paths of the real files.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().filter(|file| file.setting.is_none()).map(|file| file.path.as_str())
    }

    /// The setting whose text a span lies in, if it is not in a real file.
    pub fn setting(&self, span: Span) -> Option<Setting> {
        self.file(span.file).setting
    }

    /// A file's whole text.
    pub fn text(&self, file: FileId) -> &str {
        &self.file(file).text
    }

    /// The text that a span covers.
    pub fn slice(&self, span: Span) -> &str {
        &self.text(span.file)[span.start as usize..span.end as usize]
    }

    /// The line on which a span starts.
    pub fn line(&self, span: Span) -> u32 {
        self.file(span.file).line(span.start)
    }

    /// Finds a span's lines and columns.
    pub fn place(&self, span: Span) -> Place {
        let file = self.file(span.file);
        let (line, before) = file.line_up_to(span.start);
        let (end_line, before_end) = file.line_up_to(span.end);
        let column = before.chars().count();
        let quoted_before = before.char_indices().rev().nth(EXCERPT_REACH - 1).map_or(before, |(at, _)| &before[at..]);
        let after = file.text[span.start as usize..].chars().take_while(|&c| c != '\n' && c != '\r');
        Place {
            file: file.path.clone(),
            line,
            column: column as u32 + 1,
            end_line,
            end_column: before_end.chars().count() as u32 + 1,
            excerpt: quoted_before.chars().chain(after.take(EXCERPT_REACH)).collect(),
            excerpt_column: column.saturating_sub(EXCERPT_REACH) as u32 + 1,
            setting: file.setting,
        }
    }

    fn file(&self, file: FileId) -> &File {
        &self.files[file.0 as usize]
    }
}

/// Finds the lines and columns of many spans, in a time that does not grow with the length of a line.
pub struct Ruler<'s> {
    /// Each real file, with its position among those, and the offsets of the bytes that start no character.
    files: Vec<Option<(&'s File, u32, Vec<u32>)>>,
}

impl<'s> Ruler<'s> {
    /// Reads all the text once.
    pub fn new(sources: &'s Sources) -> Self {
        let mut positions = 0..;
        let measure = |file: &'s File| {
            let inner = || (0..file.text.len() as u32).filter(|&at| !file.text.is_char_boundary(at as usize)).collect();
            file.setting.is_none().then(|| (file, positions.next().unwrap_or_default(), inner()))
        };
        Self { files: sources.files.iter().map(measure).collect() }
    }

    /// Its `file` is a position in [`Sources::paths`], so a span in a setting has none.
    pub fn range(&self, span: Span) -> Option<Range> {
        let (file, position, inner) = self.files[span.file.0 as usize].as_ref()?;
        let characters_before = |offset: u32| offset - inner.partition_point(|&at| at < offset) as u32;
        let point = |offset| {
            let line = file.line(offset);
            (line, characters_before(offset) - characters_before(file.line_starts[line as usize - 1]) + 1)
        };
        Some(Range { file: *position, start: point(span.start), end: point(span.end) })
    }
}

impl File {
    fn line(&self, offset: u32) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32
    }

    /// The number of the line that holds `offset`, and that line's text before it.
    fn line_up_to(&self, offset: u32) -> (u32, &str) {
        let line = self.line(offset);
        (line, &self.text[self.line_starts[line as usize - 1] as usize..offset as usize])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn place_of(text: &str, word: &str) -> Place {
        let mut sources = Sources::default();
        let file = sources.add("m.pml", text.to_owned());
        let start = text.find(word).unwrap() as u32;
        sources.place(Span { file, start, end: start + word.len() as u32 })
    }

    #[test]
    fn columns_count_characters() {
        let place = place_of("byte x;\r\n/* 在庫 */ y++\r\n", "y++");
        assert_eq!((place.line, place.column, place.end_line, place.end_column), (2, 10, 2, 13));
        assert_eq!((place.excerpt.as_str(), place.excerpt_column), ("/* 在庫 */ y++", 1));
    }

    #[test]
    fn a_long_line_is_quoted_around_the_place() {
        let place = place_of(&format!("{}here{}", "é".repeat(1000), "z".repeat(1000)), "here");
        assert_eq!((place.column, place.excerpt_column), (1001, 801));
        assert_eq!(place.excerpt, format!("{}here{}", "é".repeat(200), "z".repeat(196)));
    }
}
