//! Splitting text into tokens as C's preprocessor does, but with Promela's operators.

use bumpalo::Bump;
use racewalk_report::{FileId, Span};

use super::properties::MARK;
use crate::token::{Kind, Token};

const LONG_OPERATORS: [&str; 17] =
    ["...", "::", "->", "==", "!=", "<=", ">=", "&&", "||", "++", "--", "<<", ">>", "!!", "??", "..", "##"];

pub struct Lexer<'a> {
    arena: &'a Bump,
    file: FileId,
    text: &'a str,
    /// The first byte after the blanks and comments that follow the last token.
    at: usize,
    /// Whether the next token is the first of a line, where a line goes on through comments and continuations.
    starts_line: bool,
    after_space: bool,
    after_line_break: bool,
    /// The opening of a comment that ran to the end of the text.
    pub unclosed_comment: Option<Span>,
    /// The insides of the comments that have been passed and may state a property, until they are taken.
    pub marked_comments: Vec<Span>,
}

impl<'a> Lexer<'a> {
    pub fn new(arena: &'a Bump, file: FileId, text: &'a str) -> Self {
        Self::starting_at(arena, file, text, 0)
    }

    /// Reads only a part of a file's text.
    pub fn within(arena: &'a Bump, text: &'a str, span: Span) -> Self {
        Self::starting_at(arena, span.file, &text[..span.end as usize], span.start as usize)
    }

    fn starting_at(arena: &'a Bump, file: FileId, text: &'a str, at: usize) -> Self {
        let mut lexer = Self {
            arena,
            file,
            text,
            at,
            starts_line: true,
            after_space: true,
            after_line_break: true,
            unclosed_comment: None,
            marked_comments: Vec::new(),
        };
        lexer.skip_blanks();
        lexer
    }

    pub fn file(&self) -> FileId {
        self.file
    }

    pub fn text(&self) -> &'a str {
        self.text
    }

    pub fn at_line_start(&self) -> bool {
        self.starts_line || self.at == self.text.len()
    }

    pub fn rest_of_line(&mut self) -> Vec<Token<'a>> {
        std::iter::from_fn(|| (!self.at_line_start()).then(|| self.token())).collect()
    }

    pub fn token(&mut self) -> Token<'a> {
        let start = self.at;
        let kind = self.scan();
        let span = self.span(start, self.at);
        let token = Token {
            kind,
            text: self.without_continuations(start),
            pos: span.into(),
            shown: span,
            after_space: self.after_space,
            after_line_break: self.after_line_break,
            inert: false,
        };
        (self.starts_line, self.after_space, self.after_line_break) = (false, false, false);
        self.skip_blanks();
        token
    }

    fn span(&self, start: usize, end: usize) -> Span {
        Span { file: self.file, start: start as u32, end: end as u32 }
    }

    fn byte(&self, at: usize) -> Option<u8> {
        self.text.as_bytes().get(at).copied()
    }

    /// The first position from `at` that is not in a backslash at the end of a line.
    fn past_continuations(&self, mut at: usize) -> usize {
        while self.byte(at) == Some(b'\\') {
            match self.text[at + 1..].trim_start_matches([' ', '\t', '\r']).strip_prefix('\n') {
                Some(rest) => at = self.text.len() - rest.len(),
                None => break,
            }
        }
        at
    }

    fn without_continuations(&self, start: usize) -> &'a str {
        let text = &self.text[start..self.at];
        if !text.contains('\n') {
            return text;
        }
        let mut joined = String::new();
        let mut at = start;
        while let Some(character) = self.text[at..self.at.max(at)].chars().next() {
            joined.push(character);
            at = self.past_continuations(at + character.len_utf8());
        }
        self.arena.alloc_str(&joined)
    }

    /// Consumes the next byte if it is wanted.
    fn accept(&mut self, wanted: impl Fn(u8) -> bool) -> Option<u8> {
        let at = self.past_continuations(self.at);
        self.byte(at).filter(|&byte| wanted(byte)).inspect(|_| self.at = at + 1)
    }

    fn scan(&mut self) -> Kind {
        let rest = &self.text[self.at..];
        let Some(first) = rest.chars().next() else { return Kind::End };
        let in_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
        self.at += first.len_utf8();
        match first {
            'a'..='z' | 'A'..='Z' | '_' => {
                while self.accept(in_word).is_some() {}
                Kind::Word
            }
            // C's numbers take in dots and letters, which is why no macro is expanded in `1..N`.
            '0'..='9' => {
                while self.accept(|byte| in_word(byte) || byte == b'.').is_some() {}
                Kind::Number
            }
            '"' => self.quotation(b'"', Kind::String),
            '\'' => self.quotation(b'\'', Kind::Character),
            '$' | '`' => Kind::Stray,
            _ if first.is_ascii_punctuation() => {
                let long = LONG_OPERATORS.iter().find(|operator| rest.as_bytes().starts_with(operator.as_bytes()));
                self.at += long.map_or(0, |operator| operator.len() - 1);
                Kind::Punctuation
            }
            _ => Kind::Stray,
        }
    }

    /// An unclosed quotation takes the rest of its line.
    fn quotation(&mut self, quote: u8, kind: Kind) -> Kind {
        while let Some(byte) = self.accept(|byte| byte != b'\n') {
            if byte == quote {
                return kind;
            }
            if byte == b'\\' {
                self.accept(|byte| byte != b'\n');
            }
        }
        Kind::Stray
    }

    fn skip_blanks(&mut self) {
        loop {
            let continued = self.past_continuations(self.at);
            self.after_line_break |= continued > self.at && self.after_space;
            self.at = continued;
            match (self.byte(self.at), self.byte(self.at + 1)) {
                (Some(b'\n'), _) => {
                    (self.starts_line, self.after_line_break) = (true, true);
                    self.at += 1;
                }
                (Some(b' ' | b'\t' | b'\r' | b'\x0b' | b'\x0c'), _) => self.at += 1,
                (Some(b'/'), Some(second @ (b'/' | b'*'))) => {
                    let start = self.at + 2;
                    if second == b'/' {
                        self.skip_line_comment()
                    } else {
                        self.skip_block_comment()
                    }
                    let inside = &self.text[start..self.at];
                    let inside = inside.strip_suffix("*/").filter(|_| second == b'*').unwrap_or(inside);
                    if inside.as_bytes().windows(MARK.len()).any(|word| word.eq_ignore_ascii_case(MARK.as_bytes())) {
                        self.marked_comments.push(self.span(start, start + inside.len()));
                    }
                }
                _ => return,
            }
            self.after_space = true;
        }
    }

    fn skip_line_comment(&mut self) {
        while let Some(length) = self.text[self.at..].find('\n') {
            let line = self.text[self.at..self.at + length].trim_end_matches([' ', '\t', '\r']);
            // After a non-ASCII byte, 0x5C is the second half of a Shift-JIS, Big5 or GBK character.
            let is_continued = line.strip_suffix('\\').is_some_and(|text| !text.ends_with(|c: char| !c.is_ascii()));
            self.at += length;
            if !is_continued {
                return;
            }
            self.at += 1;
        }
        self.at = self.text.len();
    }

    fn skip_block_comment(&mut self) {
        let inside = &self.text[self.at + 2..];
        // A continuation may stand between the star and the slash.
        let after_stars = inside.match_indices('*').map(|(star, _)| self.past_continuations(self.at + 2 + star + 1));
        if let Some(slash) = after_stars.into_iter().find(|&after| self.byte(after) == Some(b'/')) {
            self.after_line_break |= self.text[self.at..slash].contains('\n');
            self.at = slash + 1;
        } else {
            self.unclosed_comment = Some(self.span(self.at, self.at + 2));
            self.at = self.text.len();
        }
    }
}
