//! Messages that quote a line of the model, with carets under the place.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use racewalk_proto::v1;

use super::words::{safe, safe_char};
use crate::report::Counterexample;

pub fn diagnostic(diagnostic: &v1::Diagnostic, colour: bool) -> String {
    let level = if diagnostic.severity() == v1::Severity::Warning { Level::WARNING } else { Level::ERROR };
    let help = diagnostic.help.as_deref().map(|help| Level::HELP.message(safe(help)));
    let first = group(level, &diagnostic.message, diagnostic.place.as_ref()).elements(help);
    let notes = diagnostic.notes.iter().map(|note| group(Level::NOTE, &note.message, note.place.as_ref()));
    renderer(colour).render(&std::iter::once(first).chain(notes).collect::<Vec<_>>())
}

pub fn error(run: &Counterexample, width: usize, colour: bool) -> String {
    let level = if run.is_example() { Level::NOTE.with_name("example") } else { Level::ERROR };
    renderer(colour).term_width(width).render(&[group(level, &run.error.message, run.error.place.as_ref())])
}

fn renderer(colour: bool) -> Renderer {
    if colour { Renderer::styled() } else { Renderer::plain() }
}

fn group(level: Level<'static>, message: &str, place: Option<&v1::Place>) -> Group<'static> {
    let group = Group::with_title(level.primary_title(safe(message)));
    let Some(place) = place.filter(|place| place.line > 0) else { return group };
    // Tabs stay, for the renderer to expand in the line and under it alike.
    let line: String = place.excerpt.chars().map(|c| if c == '\t' { c } else { safe_char(c) }).collect();
    let offset = |column: u32| {
        let skipped = column.saturating_sub(place.excerpt_column) as usize;
        line.char_indices().nth(skipped).map_or(line.len(), |(at, _)| at)
    };
    let start = offset(place.column);
    let end = if place.end_line > place.line { line.len() } else { offset(place.end_column).max(start) };
    let snippet =
        Snippet::source(line).line_start(place.line as usize).annotation(AnnotationKind::Primary.span(start..end));
    if place.excerpt_column > 1 {
        // The renderer would count the column from the start of the excerpt.
        let origin = annotate_snippets::Origin::path(safe(&place.file));
        group.element(origin.line(place.line as usize).char_column(place.column as usize)).element(snippet)
    } else {
        group.element(snippet.path(safe(&place.file)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report;

    fn place(excerpt: &str, excerpt_column: u32, column: u32, end_column: u32) -> Option<v1::Place> {
        let (file, excerpt) = ("m.pml".to_owned(), excerpt.to_owned());
        Some(v1::Place { file, line: 7, column, end_line: 7, end_column, excerpt, excerpt_column, setting: None })
    }

    fn shown(place: Option<v1::Place>) -> String {
        diagnostic(&v1::Diagnostic { place, ..report::error("code", "wrong") }, false)
    }

    #[test]
    fn carets_line_up_after_tabs_and_wide_characters() {
        let expected = "error: wrong\n --> m.pml:7:11\n  |\n7 |     /* 在庫 */ oops++\n  |                ^^^^";
        assert_eq!(shown(place("\t/* 在庫 */ oops++", 1, 11, 15)), expected);
    }

    #[test]
    fn a_part_of_a_long_line_keeps_its_true_column() {
        let text = shown(place("a + oops", 501, 505, 509));
        assert!(text.contains("m.pml:7:505") && text.ends_with("7 | a + oops\n  |     ^^^^"), "{text}");
    }

    #[test]
    fn a_place_outside_its_excerpt_is_still_shown() {
        for (excerpt, column, end_column) in [("", 1, 1), ("x", 2, 2), ("x", 90, 3), ("é", 0, u32::MAX)] {
            assert!(shown(place(excerpt, 1, column, end_column)).contains("m.pml:7"));
        }
    }

    #[test]
    fn notes_and_help_follow_the_place() {
        let notes = vec![v1::Note { message: "called here".to_owned(), place: place("f()", 1, 1, 2) }];
        let (place, help) = (place("oops", 1, 1, 5), Some("try \x1b[2Jthis".to_owned()));
        let text = diagnostic(&v1::Diagnostic { place, notes, help, ..report::error("code", "wrong") }, false);
        assert!(text.contains("= help: try \u{fffd}[2Jthis") && text.contains("note: called here"), "{text}");
    }
}
