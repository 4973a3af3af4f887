//! Which comment is about a declaration: the one behind it on its line, or else the one directly above it.

use racewalk_report::Span;

use crate::preprocess::MARK;

/// How many bytes away a comment may end or start. It keeps the work linear on a model that is one line.
const REACH: usize = 2000;
const BLANKS: [char; 2] = [' ', '\t'];

/// The comment's text without its decoration, or nothing.
pub fn about(text: &str, declaration: Span) -> String {
    let (start, end) = (declaration.start as usize, declaration.end as usize);
    let before = &text[text.ceil_char_boundary(start.saturating_sub(REACH))..start];
    let after = &text[end..text.floor_char_boundary(end + REACH)];
    let comment = behind(after).or_else(|| above(before)).unwrap_or_default();
    let lines = comment.lines().map(|line| line.trim_matches(|c: char| c.is_whitespace() || c == '*' || c == '/'));
    // What states a property is not about its neighbour.
    let is_property = |line: &str| line.strip_prefix(MARK).is_some_and(|rest| rest.starts_with([':', '(']));
    lines.take_while(|line| !is_property(line)).collect::<Vec<_>>().join("\n").trim().to_owned()
}

fn behind(after: &str) -> Option<&str> {
    let rest = after.trim_start_matches([' ', '\t', ';', ',', '{']);
    let line_comment = || rest.strip_prefix("//")?.lines().next();
    line_comment().or_else(|| Some(rest.strip_prefix("/*")?.split_once("*/")?.0))
}

fn above(before: &str) -> Option<&str> {
    let lines = before.trim_end_matches(BLANKS).strip_suffix('\n')?.trim_end_matches(BLANKS);
    if let Some(inside) = lines.strip_suffix("*/") {
        let (earlier, comment) = inside.rsplit_once("/*")?;
        // A comment that shares its line with code is about that code.
        return earlier.rsplit('\n').next()?.trim().is_empty().then_some(comment);
    }
    let comments = lines.rsplit('\n').take_while(|line| line.trim_start().starts_with("//"));
    let length = comments.map(|line| line.len() + 1).sum::<usize>().checked_sub(1)?;
    Some(&lines[lines.len() - length..])
}
