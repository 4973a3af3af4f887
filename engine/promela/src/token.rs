//! Tokens, which the preprocessor and the parser share.

use racewalk_model::ir::BinaryOp;
use racewalk_report::Span;

use crate::diagnostics::Pos;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A name or a keyword.
    Word,
    /// Anything that starts with a digit.
    Number,
    Character,
    String,
    Punctuation,
    /// A character that starts no token, or a quote that is never closed.
    Stray,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    /// Where it is spelt.
    pub pos: Pos,
    /// What stands for it in the statement that the user wrote: itself, a macro call or an inline's parameter.
    pub shown: Span,
    pub after_space: bool,
    pub after_line_break: bool,
    /// It was met inside the macro of its own name, so it is never expanded.
    pub inert: bool,
}

impl Token<'_> {
    /// Gives it the blanks that came before `other`, whose place it takes.
    pub fn take_spacing(&mut self, other: &Self) {
        self.after_space = other.after_space;
        self.after_line_break = other.after_line_break;
    }

    /// How much it counts towards the limits on expansion. Copying a long token is cheap, but reading it is not.
    pub fn weight(&self) -> usize {
        1 + self.text.len() / 32
    }

    /// The code of a character constant that holds one character.
    pub fn character_code(&self) -> Option<i32> {
        let text = unescape(self.quoted());
        let mut characters = text.chars();
        characters.next().filter(|c| c.is_ascii() && characters.next().is_none()).map(|c| c as i32)
    }

    /// The text between the quotes of a string or a character constant.
    pub fn quoted(&self) -> &str {
        &self.text[1..self.text.len() - 1]
    }
}

/// Replaces each backslash escape with the character that it stands for.
pub fn unescape(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        plain.push(match character {
            '\\' => match characters.next() {
                Some('n') => '\n',
                Some('r') => '\r',
                Some('t') => '\t',
                Some('f') => '\x0c',
                other => other.unwrap_or('\\'),
            },
            other => other,
        });
    }
    plain
}

/// One of C's binary operators and how tightly it binds. The gaps are for LTL's operators.
pub fn binary_operator(text: &str) -> Option<(BinaryOp, u8)> {
    Some(match text {
        "||" => (BinaryOp::Or, 2),
        "&&" => (BinaryOp::And, 3),
        "|" => (BinaryOp::BitOr, 5),
        "^" => (BinaryOp::BitXor, 6),
        "&" => (BinaryOp::BitAnd, 7),
        "==" => (BinaryOp::Eq, 8),
        "!=" => (BinaryOp::Ne, 8),
        "<" => (BinaryOp::Lt, 9),
        "<=" => (BinaryOp::Le, 9),
        ">" => (BinaryOp::Gt, 9),
        ">=" => (BinaryOp::Ge, 9),
        "<<" => (BinaryOp::Shl, 10),
        ">>" => (BinaryOp::Shr, 10),
        "+" => (BinaryOp::Add, 11),
        "-" => (BinaryOp::Sub, 11),
        "*" => (BinaryOp::Mul, 12),
        "/" => (BinaryOp::Div, 12),
        "%" => (BinaryOp::Rem, 12),
        _ => return None,
    })
}

/// The span from the start of `first` to the end of `last`, or `first` alone if `last` does not follow it.
pub fn join(first: Span, last: Span) -> Span {
    if first.file == last.file && first.end <= last.end { Span { end: last.end, ..first } } else { first }
}
