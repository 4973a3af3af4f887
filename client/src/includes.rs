//! Finds the names of files in a model's text, without preprocessing it.
//!
//! The server decides which files a model includes. This only bounds what it may ask for, so it errs towards finding
//! a name: a directive counts even inside a comment or a branch that is not taken.

use std::ops::Range;

/// An `#include`.
#[derive(Debug, PartialEq)]
pub struct Include<'a> {
    /// What stands between its quotes or angle brackets, or `None` if a macro gives the name.
    pub name: Option<&'a str>,
    /// The bytes of the name with its quotes, or of the macro's first character.
    pub span: Range<usize>,
}

pub fn includes(text: &str) -> impl Iterator<Item = Include<'_>> {
    directives(text, "include").map(|rest| {
        let start = text.len() - rest.len();
        let name = quoted(rest);
        let length = name.map_or_else(|| rest.ceil_char_boundary(1), |name| name.len() + 2);
        Include { name, span: start..start + length }
    })
}

/// The names that a macro in an `#include` may come to, going by the directives in `text`.
pub fn names_for_macros(text: &str) -> impl Iterator<Item = &str> {
    let bodies = directives(text, "define")
        .map(|rest| skip_blanks(rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_')));
    bodies.chain(directives(text, "include").filter(|rest| quoted(rest).is_none())).filter_map(spelt_name)
}

/// The name that a macro's body or call spells out: `"ring.pml"`, or `ring.pml` or `STR(ring.pml)` for `#` to quote.
pub fn spelt_name(text: &str) -> Option<&str> {
    quoted(text).or_else(|| {
        let line = within_reach(text).lines().next()?;
        let word = line.split(|c: char| c.is_whitespace() || "(),".contains(c)).find(|word| word.contains('.'))?;
        (!word.contains('"')).then_some(word)
    })
}

/// The name in quotes or angle brackets with which `text` starts.
fn quoted(text: &str) -> Option<&str> {
    let close = match text.chars().next()? {
        '"' => '"',
        '<' => '>',
        _ => return None,
    };
    let (name, rest) = text[1..].split_at(within_reach(&text[1..]).find([close, '\n'])?);
    rest.starts_with(close).then_some(name)
}

/// For each directive of a kind, the text from its first operand on.
fn directives<'a>(text: &'a str, kind: &'static str) -> impl Iterator<Item = &'a str> {
    text.match_indices('#').filter_map(move |(at, _)| skip_blanks(&text[at + 1..]).strip_prefix(kind).map(skip_blanks))
}

/// Skips spaces, line continuations and comments.
fn skip_blanks(text: &str) -> &str {
    let near = within_reach(text);
    let mut rest = near;
    loop {
        rest = rest.trim_start_matches([' ', '\t', '\x0b', '\x0c']);
        let after_comment = || Some(rest.strip_prefix("/*")?.split_once("*/")?.1);
        match rest.strip_prefix("\\\n").or_else(|| rest.strip_prefix("\\\r\n")).or_else(after_comment) {
            Some(after) => rest = after,
            None => return &text[near.len() - rest.len()..],
        }
    }
}

/// Looking no further ahead than a path can be long keeps the scan linear on any text.
fn within_reach(text: &str) -> &str {
    &text[..text.floor_char_boundary(1024)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_an_include_is_found() {
        let text =
            "\u{feff}#include \"a b.h\"\r\n  # /* x */ include\\\r\n <在庫.h>\n#include\"c\"\n#include NAME\n#include";
        let names: Vec<_> = includes(text).map(|include| include.name).collect();
        assert_eq!(names, [Some("a b.h"), Some("在庫.h"), Some("c"), None, None]);
        let spans: Vec<_> = includes(text).map(|include| &text[include.span]).collect();
        assert_eq!(spans, ["\"a b.h\"", "<在庫.h>", "\"c\"", "N", ""]);
    }

    #[test]
    fn a_name_may_be_quoted_by_a_macro() {
        let text = "#define N 3\n#define A a.h // (part)\n#define B STR(b.h)\n#include STR( ../c.h )\n";
        assert_eq!(names_for_macros(text).collect::<Vec<_>>(), ["a.h", "b.h", "../c.h"]);
    }

    #[test]
    fn other_strings_name_no_file() {
        let text = "printf(\"secret\")\n#define SAY printf(\"secret\")\n#define PART \"part.h\"\n#include \"open\n\"";
        assert_eq!(names_for_macros(text).collect::<Vec<_>>(), ["part.h"]);
        assert_eq!(includes(text).filter_map(|include| include.name).count(), 0);
    }
}
