//! Naming the characters that word processors and input methods slip into a model.

use crate::diagnostics::Problem;
use crate::token::{Kind, Token};

/// Says what a token is, if it is of [`Kind::Stray`].
pub fn explain(token: &Token<'_>) -> Option<Problem> {
    let character = token.text.chars().next().filter(|_| token.kind == Kind::Stray)?;
    let replace = |plain: char| format!("replace it with `{plain}`");
    let (name, help) = match character {
        '"' | '\'' => {
            let problem = Problem::error("unclosed", token.pos, "this quote is not closed on its line");
            return Some(problem.help(format!("end the text with a straight `{character}`")));
        }
        '\u{fffd}' => {
            let problem = Problem::error("encoding", token.pos, "there are bytes here that are not ASCII or UTF-8");
            return Some(problem.help("outside comments and strings use ASCII only; this may be a full-width space"));
        }
        '\u{3000}' => ("a full-width space".to_owned(), "replace it with an ordinary space".to_owned()),
        '\u{a0}' | '\u{202f}' => ("a no-break space".to_owned(), "replace it with an ordinary space".to_owned()),
        '“' | '”' | '„' => (format!("the curly quote {character}"), replace('"')),
        '‘' | '’' => (format!("the curly quote {character}"), replace('\'')),
        '‐'..='―' | '−' => (format!("the dash {character}"), replace('-')),
        '！'..='～' => {
            (format!("the full-width character {character}"), replace((character as u32 - 0xfee0) as u8 as char))
        }
        '\u{200b}'..='\u{200f}' | '\u{feff}' | '\u{ad}' => {
            ("an invisible character".to_owned(), "delete it".to_owned())
        }
        _ if character.is_control() => ("a control character".to_owned(), "delete it".to_owned()),
        _ if character.is_whitespace() => {
            ("a special space".to_owned(), "replace it with an ordinary space".to_owned())
        }
        _ => (format!("the character {character}"), "names are made of ASCII letters, digits and `_`".to_owned()),
    };
    let message = format!("{name} (U+{:04X}) can only be in a comment or a string", character as u32);
    Some(Problem::error("stray_character", token.pos, message).help(help))
}
