//! Preprocessing for the index, which wants whatever can be read in spite of errors, and what the directives did.

use bumpalo::Bump;
use racewalk_report::{FileId, Input, Span};

use super::{Preprocessor, Stated};
use crate::diagnostics::Diagnostics;
use crate::token::{Kind, Token};

/// As much of a model as could be read.
pub struct Survey<'a> {
    /// None is of [`Kind::End`].
    pub tokens: Vec<Token<'a>>,
    pub properties: Vec<Stated<'a>>,
    pub sightings: Sightings<'a>,
}

/// The names that the preprocessor meets, of which the tokens show nothing.
#[derive(Default)]
pub struct Sightings<'a> {
    pub definitions: Vec<Definition<'a>>,
    /// Each call or test of a macro, with the name in the definition that it had then.
    pub uses: Vec<(Token<'a>, Option<Span>)>,
    /// The operand of each `#include`, and the file that it led to.
    pub includes: Vec<(Span, FileId)>,
}

/// A `#define`.
pub struct Definition<'a> {
    /// The word `define`, the name, and all the rest.
    pub line: Vec<Token<'a>>,
    pub body_start: usize,
}

pub fn survey<'a>(arena: &'a Bump, input: &Input, diagnostics: &mut Diagnostics) -> Survey<'a> {
    let mut preprocessor = Preprocessor::new(arena, input, diagnostics);
    preprocessor.sightings = Some(Sightings::default());
    let mut tokens = Vec::new();
    if let Some(Some(main)) = input.files.get(&input.main) {
        // After a halt, the tokens so far still count.
        _ = preprocessor.run(main, &mut tokens);
    }
    tokens.pop_if(|token| token.kind == Kind::End);
    let properties = preprocessor.properties(&[]).unwrap_or_default();
    Survey { tokens, properties, sightings: preprocessor.sightings.unwrap_or_default() }
}

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn sight_definition(&mut self, directive: Token<'a>, line: &[Token<'a>], has_parameters: bool) {
        let Some(sightings) = &mut self.sightings else { return };
        let line = [&[directive], line].concat();
        let close = line.iter().position(|token| token.text == ")").filter(|_| has_parameters);
        sightings.definitions.push(Definition { body_start: close.unwrap_or(1) + 1, line });
    }

    pub(super) fn sight_use(&mut self, name: Token<'a>) {
        if let Some(sightings) = &mut self.sightings {
            sightings.uses.push((name, self.macros.get(name.text).map(|definition| definition.pos.span)));
        }
    }

    pub(super) fn sight_include(&mut self, operand: Span, path: &str) {
        if let Some(sightings) = &mut self.sightings {
            sightings.includes.extend(self.files.id(path).map(|file| (operand, file)));
        }
    }
}
