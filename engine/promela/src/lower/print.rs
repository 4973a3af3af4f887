//! `printf` and `printm`.

use racewalk_model::ir::{Effect, Expr, Format, Text};

use super::Lowering;
use super::names::Meaning;
use super::reference::bare_name;
use crate::diagnostics::Problem;
use crate::syntax::ast::{self, ExprKind};

impl<'a> Lowering<'a, '_> {
    /// Flags and widths are ignored. A conversion that is unknown or has no value is printed as it stands.
    pub(super) fn print(&mut self, format: &str, values: &[&ast::Expr<'a>]) -> Effect {
        let mut values = values.iter();
        let mut pieces = Vec::new();
        let mut literal = String::new();
        let mut rest = format;
        while let Some((before, after)) = rest.split_once('%') {
            literal += before;
            let conversion = after.trim_start_matches(|c: char| c.is_ascii_digit() || "-+#.lh".contains(c));
            let letter = conversion.chars().next().filter(|&letter| "diuxXobce".contains(letter));
            if let Some((letter, value)) = letter.and_then(|letter| Some((letter, values.next()?))) {
                pieces.extend((!literal.is_empty()).then(|| Text::Literal(std::mem::take(&mut literal))));
                pieces.push(self.conversion(letter, value));
                rest = &conversion[1..];
            } else {
                literal.push('%');
                rest = after.strip_prefix('%').unwrap_or(after);
            }
        }
        literal += rest;
        pieces.extend((!literal.is_empty()).then_some(Text::Literal(literal)));
        for extra in values {
            self.operand(extra);
            self.diagnostics.report(Problem::warning("ignored", extra.pos, "the format has no `%d` for this value"));
        }
        Effect::Print(pieces)
    }

    fn conversion(&mut self, letter: char, source: &ast::Expr<'a>) -> Text {
        let value = self.expr(source);
        match letter {
            'b' => Text::Unsigned(value, 2),
            'o' => Text::Unsigned(value, 8),
            'u' => Text::Unsigned(value, 10),
            'x' | 'X' => Text::Unsigned(value, 16),
            'c' => Text::Char(value),
            'e' => {
                let set = self.mtype_set(source, &value).unwrap_or(0);
                Text::Value(value, Format::Symbol(set))
            }
            _ => Text::Value(value, Format::Number),
        }
    }

    fn mtype_set(&self, source: &ast::Expr<'a>, value: &Expr) -> Option<u32> {
        match (value, source.kind) {
            (Expr::Load(variable), _) => match self.model[variable.var].ty.format {
                Format::Symbol(set) => Some(set),
                _ => None,
            },
            (_, ExprKind::Named(path)) => match self.names.meaning(bare_name(path)?)? {
                &Meaning::Symbol { set, .. } => Some(set),
                _ => None,
            },
            _ => None,
        }
    }
}
