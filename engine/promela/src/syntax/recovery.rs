//! Wording syntax errors, and finding where to read on after one.

use super::keywords::{self, KEYWORDS};
use super::{Lost, Parser};
use crate::diagnostics::Problem;
use crate::token::Kind;

impl Parser<'_, '_> {
    /// Reports that the next token is not `what`.
    #[cold]
    pub(super) fn expected(&mut self, what: &str) -> Lost {
        self.expected_with(what, |problem| problem)
    }

    #[cold]
    pub(super) fn expected_name(&mut self, what: &str) -> Lost {
        let is_reserved = self.peek().kind == Kind::Word;
        self.expected_with(
            what,
            |problem| if is_reserved { problem.help("a keyword cannot be a name") } else { problem },
        )
    }

    #[cold]
    pub(super) fn expected_with(&mut self, what: &str, advise: impl FnOnce(Problem) -> Problem) -> Lost {
        let token = *self.peek();
        if keywords::is_embedded_c(token.text) {
            let problem =
                Problem::error("embedded_c", token.pos, format!("embedded C (`{}`) is not supported", token.text));
            self.diagnostics.report(problem.help("write this part of the model in Promela"));
            return Lost::Everything;
        }
        if let Some(problem) = crate::stray::explain(&token) {
            self.has_lost_names = true;
            self.diagnostics.report(problem);
            return Lost::Statement;
        }
        let problem = match token.kind {
            Kind::End => Problem::error("syntax", self.previous().pos, format!("expected {what}, but the text ends")),
            _ => Problem::error("syntax", token.pos, format!("expected {what}, but found `{}`", token.text)),
        };
        let problem = advise(problem);
        self.diagnostics.report(match self.habit_from_other_languages() {
            Some(help) => problem.help(help),
            None => problem,
        });
        Lost::Statement
    }

    fn habit_from_other_languages(&self) -> Option<&'static str> {
        Some(match (self.previous().text, self.text()) {
            ("+" | "-" | "*" | "/" | "%" | "|" | "&" | "^", "=") => "write `x = x + 1` for `x += 1`, and so on",
            (":", "=") => "an assignment is written with `=`",
            ("=", ">") => "the arrow is `->`, and \"at least\" is `>=`",
            ("=", "<") => "\"at most\" is `<=`",
            (_, "=") if !self.line_breaks_separate => "to compare two values, write `==`",
            (_, "++" | "--") => "`++` and `--` come after a variable, as a statement of their own",
            ("]", "[") => "for an array of arrays, use a `typedef` that holds an array",
            (_, "and") => "write `&&`",
            (_, "or") => "write `||`",
            (_, "then") => "a guard is followed by `->`",
            _ => return None,
        })
    }

    /// Adds the keyword or declared name that `word` may be a misspelling of.
    pub(super) fn suggest_word(&self, problem: Problem, word: &str) -> Problem {
        if self.diagnostics.is_full() {
            return problem;
        }
        let declared = self.structures.iter().chain(self.inlines.keys());
        problem.suggest(word, KEYWORDS.iter().chain(declared).copied())
    }

    /// Skips the rest of a faulty statement that began at `start`.
    pub(super) fn skip_statement(&mut self, start: usize) {
        let mut depth = 0_usize;
        loop {
            let token = self.peek();
            let is_new_line = token.after_line_break && self.at > start;
            match token.text {
                "" => break,
                "{" | "if" | "do" if !is_new_line || depth > 0 || token.text == "{" => depth += 1,
                "}" | "fi" | "od" if depth > 0 => depth -= 1,
                "}" | "fi" | "od" | "::" | ";" if depth == 0 => break,
                _ if depth == 0 && is_new_line => break,
                _ => {}
            }
            self.at += 1;
        }
        let lost = &self.tokens[start..self.at];
        let declares = |text| keywords::is_basic_type(text) || self.structures.contains(text) || text == ":";
        let may_be_misspelt_type =
            matches!(lost, [first, second, ..] if first.kind == Kind::Word && second.kind == Kind::Word);
        self.has_lost_names |= may_be_misspelt_type || lost.iter().any(|token| declares(token.text));
    }

    /// Skips the rest of a faulty unit that began at `start`.
    pub(super) fn skip_unit(&mut self, start: usize) {
        self.has_lost_names = true;
        self.at = self.at.max(start + 1);
        let mut has_body = self.tokens[start..self.at].iter().any(|token| matches!(token.text, "{" | "}" | "(" | "::"));
        while self.peek().kind != Kind::End {
            let is_declaration = self.peek().after_line_break && self.at_declaration();
            let is_in_heading = matches!(self.text(), "proctype" | "D_proctype") && !self.peek().after_line_break;
            if (keywords::starts_unit(self.text()) && !is_in_heading) || (is_declaration && !has_body) {
                break;
            }
            has_body |= self.advance().text == "{";
        }
    }
}
