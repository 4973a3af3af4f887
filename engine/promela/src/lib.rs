//! The Promela front end: from the bytes of a model to the IR, or to the reasons why not.
//!
//! There are three passes. `preprocess` is C's preprocessor. `syntax` parses its tokens and expands inlines. `lower`
//! resolves names and says what each statement means, with one edge for each step that SPIN takes. Apart from
//! those, [`index()`] says what each name stands for, for editors.
//!
//! The passes recurse as deeply as the model nests, up to a fixed limit, so call [`translate`] on a thread that has
//! [`STACK_BYTES`].

mod diagnostics;
mod index;
mod limits;
mod lower;
mod preprocess;
mod spelling;
mod stray;
mod syntax;
mod token;

use bumpalo::Bump;
use racewalk_model::ir::{Expr, Formula, Model, UnaryOp};
use racewalk_report::{Diagnostic, Input, Property};

use crate::diagnostics::Diagnostics;
pub use crate::index::index;
use crate::syntax::ast::{self, ExprKind};

/// A stack that is enough for any input, in a debug build too.
pub const STACK_BYTES: usize = 64 << 20;

/// What came of reading a model.
#[derive(Debug)]
pub enum Translation {
    /// The model, and any warnings.
    Accepted(Box<Model>, Vec<Diagnostic>),
    /// At least one error, and any warnings.
    Rejected(Vec<Diagnostic>),
    /// The model includes these paths, which the input says nothing about.
    NeedFiles(Vec<String>),
}

/// Preprocesses, parses, checks and lowers a model.
pub fn translate(input: &Input) -> Translation {
    translate_with(input, &[])
}

/// The same, with a job's properties. Those in words become the last of its claims, in their order.
pub fn translate_with(input: &Input, asked: &[Property]) -> Translation {
    let arena = Bump::new();
    let mut diagnostics = Diagnostics::under(input.seal);
    let model = match preprocess::preprocess(&arena, input, asked, &mut diagnostics) {
        Ok(mut text) => {
            let digest = text.digest();
            syntax::parse(&arena, text, &mut diagnostics)
                .map(|program| Model { digest, ..lower::lower(&program, &mut diagnostics) })
        }
        Err(preprocess::Failure::Rejected) => None,
        Err(preprocess::Failure::NeedFiles(paths)) => return Translation::NeedFiles(paths),
    };
    let model = model.filter(|_| diagnostics.errors() == 0);
    let (sources, diagnostics) = diagnostics.finish();
    match model {
        Some(model) => Translation::Accepted(Box::new(Model { sources, ..model }), diagnostics),
        None => Translation::Rejected(diagnostics),
    }
}

/// Reads a file that is one temporal formula, over names that need no declaration. An atom of the result is an
/// [`Expr::Message`] with the position of its text in the list.
pub fn formula(input: &Input) -> Result<(Formula, Vec<String>), Vec<Diagnostic>> {
    fn atom(source: &ast::Expr<'_>, texts: &mut Vec<String>) -> Expr {
        match source.kind {
            ExprKind::Number(value) => Expr::Const(value),
            ExprKind::Unary(UnaryOp::Not, operand) => atom(operand, texts).negated(),
            _ => {
                let text = source.to_string();
                Expr::Message(texts.iter().position(|known| *known == text).unwrap_or_else(|| {
                    texts.push(text);
                    texts.len() - 1
                }))
            }
        }
    }
    let (arena, mut diagnostics, mut texts) = (Bump::new(), Diagnostics::default(), Vec::new());
    let text = preprocess::preprocess(&arena, input, &[], &mut diagnostics).ok();
    let source = text.and_then(|text| syntax::parse_formula(&arena, text.tokens, &mut diagnostics));
    let formula = source.map(|source| lower::formula(source, &mut |source| atom(source, &mut texts)));
    formula.map(|formula| (formula, texts)).ok_or_else(|| diagnostics.finish().1)
}

/// The tokens that the parser would be given, with a space between each two, or `None` if preprocessing fails.
pub fn preprocessed(input: &Input) -> Option<String> {
    let arena = Bump::new();
    let tokens = preprocess::preprocess(&arena, input, &[], &mut Diagnostics::default()).ok()?.tokens;
    Some(tokens.iter().map(|token| token.text).collect::<Vec<_>>().join(" "))
}
