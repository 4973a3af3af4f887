//! The text that traces show for a statement.

use std::ops::Range;

use racewalk_report::Sources;

use super::Parser;
use super::ast::Excerpt;
use crate::limits;
use crate::token::{Token, join};

/// Some of the tokens, on one line and without comments.
///
/// A macro call or an inline's parameter is shown as written. But where a macro holds more than this part, its call
/// would not tell the parts apart, so its expansion is shown.
pub fn as_written(tokens: &[Token<'_>], part: Range<usize>, sources: &Sources) -> String {
    let neighbours = [part.start.checked_sub(1), Some(part.end)].map(|at| Some(tokens.get(at?)?.shown));
    let mut text = BoundedLine::default();
    for group in tokens[part].chunk_by(|left, right| left.shown == right.shown) {
        if neighbours.contains(&Some(group[0].shown)) {
            group.iter().for_each(|token| text.push(token.after_space, token.text));
        } else {
            text.push(group[0].after_space, sources.slice(group[0].shown));
        }
    }
    text.line
}

impl<'a> Parser<'a, '_> {
    /// The tokens read since `start`.
    pub(super) fn excerpt(&self, start: usize) -> Excerpt<'a> {
        let end = self.at.max(start + 1);
        let text = as_written(&self.tokens, start..end, &self.diagnostics.sources);
        Excerpt { span: join(self.tokens[start].shown, self.tokens[end - 1].shown), text: self.arena.alloc_str(&text) }
    }

    /// The token just read.
    pub(super) fn last_token_excerpt(&self) -> Excerpt<'a> {
        Excerpt { span: self.previous().shown, text: self.previous().text }
    }
}

#[derive(Default)]
struct BoundedLine {
    line: String,
    characters: usize,
}

impl BoundedLine {
    fn push(&mut self, after_space: bool, text: &str) {
        for character in after_space.then_some(' ').into_iter().chain(text.chars()) {
            let character = if character.is_whitespace() { ' ' } else { character };
            if character == ' ' && (self.line.is_empty() || self.line.ends_with(' ')) {
                continue;
            }
            if self.characters > limits::STATEMENT_TEXT {
                return;
            }
            self.line.push(if self.characters == limits::STATEMENT_TEXT { '…' } else { character });
            self.characters += 1;
        }
    }
}
