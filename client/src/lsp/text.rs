//! Positions in a text. The API counts lines and code points from 1, and editors count lines and UTF-16 units from 0.

use std::ops;
use std::sync::Arc;

use lsp_types::{Position, Range};

/// A line and a column, as the API counts.
pub type Point = (u32, u32);

pub struct Text {
    text: Arc<str>,
    /// Without their line endings, and without the byte-order mark, which the API does not count.
    lines: Vec<ops::Range<usize>>,
    is_ascii: bool,
}

impl Text {
    /// Lines end where they do for the service: at any `\r`s and a `\n`, or at a `\r` alone.
    pub fn new(text: Arc<str>) -> Self {
        let (mut lines, mut start) = (Vec::new(), text.len() - text.trim_start_matches('\u{feff}').len());
        for whole in text[start..].split('\n') {
            let mut at = start;
            for line in whole.trim_end_matches('\r').split('\r') {
                lines.push(at..at + line.len());
                at += line.len() + 1;
            }
            start += whole.len() + 1;
        }
        Self { is_ascii: text.is_ascii(), text, lines }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Editors change line endings and drop the mark when they open a file, and the model stays the same.
    pub fn reads_like(&self, other: &Self) -> bool {
        self.lines.len() == other.lines.len() && (0..self.lines.len()).all(|line| self.line(line) == other.line(line))
    }

    /// One past the end of a line or of the text is at that end.
    pub fn position(&self, (line, column): Point) -> Position {
        let last = self.lines.len() - 1;
        let (line, characters) = match line.saturating_sub(1) as usize {
            line if line > last => (last, usize::MAX),
            line => (line, column.saturating_sub(1) as usize),
        };
        let units = match self.line(line) {
            text if self.is_ascii => characters.min(text.len()),
            text => text.chars().take(characters).map(char::len_utf16).sum(),
        };
        Position::new(line as u32, (self.marks_before(line) + units) as u32)
    }

    pub fn range(&self, start: Point, end: Point) -> Range {
        Range::new(self.position(start), self.position(end.max(start)))
    }

    /// The middle of a surrogate pair is at its start.
    pub fn point(&self, Position { line, character }: Position) -> Point {
        let (number, mut units) = (line as usize, self.marks_before(line as usize));
        let before = self.line(number).chars().take_while(|c| {
            units += c.len_utf16();
            units <= character as usize
        });
        (line.saturating_add(1), before.count() as u32 + 1)
    }

    /// The range of words that start at a point, or the rest of that line if it spells them otherwise.
    pub fn range_of(&self, (line, column): Point, words: &str) -> Range {
        let rest = self.line(line.saturating_sub(1) as usize).chars().skip(column.saturating_sub(1) as usize);
        let length = words.chars().count();
        let end = if rest.take(length).eq(words.chars()) { column.saturating_add(length as u32) } else { u32::MAX };
        self.range((line, column), (line, end))
    }

    fn line(&self, number: usize) -> &str {
        self.lines.get(number).map_or("", |line| &self.text[line.clone()])
    }

    fn marks_before(&self, line: usize) -> usize {
        if line == 0 { self.lines[0].start / '\u{feff}'.len_utf8() } else { 0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_utf16_units_and_points_count_characters() {
        let text = Text::new("\u{feff}a😀b\r\n\t在x\ry\r\r\n".into());
        for (point, (line, character)) in
            [((1, 1), (0, 1)), ((1, 3), (0, 4)), ((2, 3), (1, 2)), ((3, 2), (2, 1)), ((4, 1), (3, 0))]
        {
            assert_eq!(text.position(point), Position::new(line, character));
            assert_eq!(text.point(Position::new(line, character)), point);
        }
        assert_eq!(text.point(Position::new(0, 3)), (1, 2));
        assert!(text.reads_like(&Text::new("a😀b\n\t在x\ny\n".into())));
    }

    #[test]
    fn what_is_outside_the_text_is_at_its_edge() {
        let text = Text::new("ab\ncd".into());
        assert_eq!(text.range((0, 0), (1, 9)), Range::new(Position::new(0, 0), Position::new(0, 2)));
        assert_eq!(text.position((u32::MAX, 1)), Position::new(1, 2));
        assert_eq!(text.point(Position::new(u32::MAX, u32::MAX)), (u32::MAX, 1));
    }
}
