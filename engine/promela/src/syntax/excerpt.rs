//! The text that traces show for a statement.

use super::Parser;
use super::ast::Excerpt;
use crate::limits;
use crate::token::join;

impl<'a> Parser<'a, '_> {
    /// The tokens read since `start`, on one line and without comments.
    ///
    /// A macro call or an inline's parameter is shown as written. But where a macro holds more than this statement,
    /// its call would not tell the statements apart, so its expansion is shown.
    pub(super) fn excerpt(&self, start: usize) -> Excerpt<'a> {
        let tokens = &self.tokens[start..self.at.max(start + 1)];
        let (first, last) = (tokens[0].shown, tokens[tokens.len() - 1].shown);
        let neighbours = [start.checked_sub(1).map(|before| self.tokens[before].shown), Some(self.peek().shown)];
        let mut text = BoundedLine::default();
        for group in tokens.chunk_by(|left, right| left.shown == right.shown) {
            if neighbours.contains(&Some(group[0].shown)) {
                group.iter().for_each(|token| text.push(token.after_space, token.text));
            } else {
                text.push(group[0].after_space, self.diagnostics.sources.slice(group[0].shown));
            }
        }
        Excerpt { span: join(first, last), text: self.arena.alloc_str(&text.line) }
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
