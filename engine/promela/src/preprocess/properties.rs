//! Properties in plain words, from the model's comments and from the options.
//!
//! A line of a comment begins one if it starts with `racewalk:` or `racewalk(name):`. Macros are expanded in it as they
//! stand at the end of the model, so a property can be anywhere. What looks like a try at one is an error, since a
//! property that is dropped or cut short would pass.

use racewalk_report::{Property, Setting, Span, Words};

use super::lexer::Lexer;
use super::{Halt, Preprocessor};
use crate::diagnostics::Problem;
use crate::token::{Kind, Token, join};

/// The word that begins a property in a comment.
pub const MARK: &str = "racewalk";
const FORMS: &str = "write `always E`, `never E`, `reachable E`, `eventually E` or `E leads to F`";

/// A property whose conditions are still tokens.
pub struct Stated<'a> {
    pub name: Option<Token<'a>>,
    /// It comes from the options.
    pub asked: bool,
    pub span: Span,
    pub words: Words<Phrase<'a>>,
}

/// The text of one condition.
pub struct Phrase<'a> {
    /// As it was written, on one line.
    pub text: &'a str,
    /// The last, and only the last, is of [`Kind::End`].
    pub tokens: Vec<Token<'a>>,
}

/// The lines of a comment, without what decorates their starts. A `//` comment goes on in those right after it that
/// start with an operator.
fn lines(text: &str, comment: Span) -> impl Iterator<Item = (&str, Span)> {
    let bare =
        |line: &'_ str| line.len() - line.trim_start_matches(|c: char| c.is_whitespace() || "*/".contains(c)).len();
    let goes_on = move |line: &&str| {
        line.trim_start().starts_with("//")
            && ["&", "|", "->", "<", ">", "==", "!=", "+", "leads"]
                .iter()
                .any(|start| line[bare(line)..].starts_with(start))
    };
    let (start, end) = (comment.start as usize, comment.end as usize);
    let following = text[end..].strip_prefix('\n').unwrap_or_default().split_inclusive('\n').take_while(goes_on);
    let end = end + following.map(str::len).sum::<usize>();
    text[start..end].split_inclusive('\n').scan(start, move |at, line| {
        *at += line.len();
        let line = &line[bare(line)..];
        Some((line, Span { start: (*at - line.len()) as u32, end: *at as u32, ..comment }))
    })
}

fn after_mark(line: &str) -> Option<&str> {
    line.split_at_checked(MARK.len()).filter(|(word, _)| word.eq_ignore_ascii_case(MARK)).map(|(_, rest)| rest)
}

fn is_attempt(line: &str) -> bool {
    let keywords = ["always", "never", "reachable", "eventually"];
    after_mark(line).is_some_and(|rest| {
        rest.starts_with('(')
            || rest.trim_start().starts_with(':')
            || keywords.iter().any(|word| rest.trim_start().starts_with(word))
    })
}

impl<'a> Preprocessor<'a, '_> {
    /// Those of the comments, and then those that are asked for.
    pub(super) fn properties(&mut self, asked: &[Property]) -> Result<Vec<Stated<'a>>, Halt> {
        let mut properties = Vec::new();
        let mut comments = std::mem::take(&mut self.marked_comments);
        // A file can be included twice.
        comments.sort();
        comments.dedup();
        for (comment, text) in comments {
            let mut lines = lines(text, comment).peekable();
            while let Some((line, span)) = lines.next() {
                if !is_attempt(line) {
                    continue;
                }
                let mut tokens = self.tokens_of(text, span);
                while let Some((_, span)) =
                    lines.next_if(|(line, _)| !line.trim().is_empty() && after_mark(line).is_none())
                {
                    tokens.extend(self.tokens_of(text, span));
                }
                properties.extend(self.in_comment(&tokens)?);
            }
        }
        for (property, position) in asked.iter().zip(0..) {
            if let Property::Words(words) = property {
                properties.push(self.in_options(position, words)?);
            }
        }
        Ok(properties)
    }

    fn in_comment(&mut self, tokens: &[Token<'a>]) -> Result<Option<Stated<'a>>, Halt> {
        let texts: Vec<&str> = tokens.iter().map(|token| token.text).collect();
        let (name, skipped) = match texts[..] {
            [MARK, ":", ..] => (None, 2),
            [MARK, "(", _, ")", ":", ..] if tokens[2].kind == Kind::Word => (Some(tokens[2]), 5),
            _ => {
                let message =
                    format!("a property starts with `{MARK}:`, or with `{MARK}(NAME):` for a name as a variable has");
                self.diagnostics.report(Problem::error("syntax", tokens[0].pos, message));
                return Ok(None);
            }
        };
        // Stars may decorate the end of a comment.
        let length = texts.iter().rposition(|&text| !matches!(text, "*" | ";")).map_or(0, |last| last + 1);
        let (body, texts) = (&tokens[skipped..length], &texts[skipped..length]);
        let link = (0..texts.len()).find_map(|at| match texts[at..] {
            ["leads", "to", ..] => Some(at..at + 2),
            ["leads", "-", "to", ..] => Some(at..at + 3),
            _ => None,
        });
        let span = join(body.first().unwrap_or(&tokens[0]).pos.span, tokens[length - 1].pos.span);
        let words = match (link, texts.first().copied()) {
            (Some(link), _) => Words::LeadsTo(&body[..link.start], &body[link.end..]),
            (_, Some("always")) => Words::Always(&body[1..]),
            (_, Some("never")) => Words::Never(&body[1..]),
            (_, Some("reachable")) => Words::Reachable(&body[1..]),
            (_, Some("eventually")) => Words::Eventually(&body[1..]),
            _ => {
                let message = format!("a comment that starts with `{MARK}:` must state a property");
                self.diagnostics.report(Problem::error("syntax", span.into(), message).help(FORMS));
                return Ok(None);
            }
        };
        Ok(Some(Stated {
            name,
            asked: false,
            span,
            words: words.try_map(|tokens| self.phrase(tokens.to_vec(), span))?,
        }))
    }

    fn in_options(&mut self, position: u32, words: &Words<String>) -> Result<Stated<'a>, Halt> {
        let words = words.as_ref().map(|condition| condition.replace(['\r', '\n'], " "));
        let (file, text) = self.add_setting(Setting::Property(position), words.to_string());
        let whole = Span { file, start: 0, end: text.len() as u32 };
        let at_end = |condition: String| Span { start: whole.end - condition.len() as u32, ..whole };
        let spans = match words {
            Words::LeadsTo(cause, effect) => Words::LeadsTo(Span { end: cause.len() as u32, ..whole }, at_end(effect)),
            words => words.map(at_end),
        };
        let words = spans.map(|span| self.tokens_of(text, span)).try_map(|tokens| self.phrase(tokens, whole))?;
        Ok(Stated { name: None, asked: true, span: whole, words })
    }

    fn tokens_of(&mut self, text: &'a str, span: Span) -> Vec<Token<'a>> {
        let mut lexer = Lexer::within(self.arena, text, span);
        let tokens = std::iter::from_fn(|| Some(lexer.token()).filter(|token| token.kind != Kind::End)).collect();
        self.check_comment(lexer.unclosed_comment);
        tokens
    }

    fn phrase(&mut self, written: Vec<Token<'a>>, property: Span) -> Result<Phrase<'a>, Halt> {
        let text = self.arena.alloc_str(&super::spell(&written));
        let mut tokens = self.expand_all(written)?;
        let nothing = Lexer::new(self.arena, property.file, "").token();
        tokens.push(Token { pos: property.into(), shown: property, ..nothing });
        Ok(Phrase { text, tokens })
    }
}
