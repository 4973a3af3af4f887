//! The parser: recursive descent from tokens to an [`ast::Program`].

pub mod ast;
mod blocks;
mod declaration;
mod excerpt;
mod expression;
mod inline;
pub mod keywords;
mod normal_form;
mod operand;
mod recovery;
mod statement;
mod unit;

use std::collections::{HashMap, HashSet};

use bumpalo::Bump;

use self::ast::{Mentions, Name, Program};
use self::blocks::Opening;
pub use self::excerpt::as_written;
use self::inline::{Call, Inline};
pub use self::keywords::KEYWORDS;
use crate::diagnostics::{Diagnostics, Problem};
use crate::limits;
use crate::preprocess::Preprocessed;
use crate::token::{Kind, Token};

/// How much text is lost to an error that has been reported.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Lost {
    Statement,
    /// The process, claim or global declaration.
    Unit,
    Everything,
}

/// Which operators there are besides Promela's.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Logic {
    None,
    /// `->` and `<->`.
    Arrows,
    Temporal,
}

type Parsed<T> = Result<T, Lost>;

struct Parser<'a, 'd> {
    arena: &'a Bump,
    diagnostics: &'d mut Diagnostics,
    /// The model's tokens, or those of the inline call being read. The last is of [`Kind::End`].
    tokens: Vec<Token<'a>>,
    at: usize,
    depth: usize,
    /// Whether a line break can end a statement here: in a body, and outside round and square brackets.
    line_breaks_separate: bool,
    logic: Logic,
    structures: HashSet<&'a str>,
    proc_types: HashSet<&'a str>,
    inlines: HashMap<&'a str, Inline<'a>>,
    inline_calls: Vec<Call<'a>>,
    inline_tokens: usize,
    /// Where the latest inline call ended: within how many other calls, and before which token.
    inline_call_end: Option<(usize, usize)>,
    /// The `if`s, `do`s and braces that are open.
    openings: Vec<Opening<'a>>,
    /// The first opening of this unit whose closing word is indented less than it, and that word.
    misaligned: Option<(Token<'a>, Token<'a>)>,
    remote_labels: Vec<(&'a str, &'a str)>,
    /// Whether the text that was skipped after errors may have declared a name.
    has_lost_names: bool,
}

/// Gives a program even after errors, unless checking it would only blame their effects.
pub fn parse<'a>(arena: &'a Bump, text: Preprocessed<'a>, diagnostics: &mut Diagnostics) -> Option<Program<'a>> {
    let Preprocessed { tokens, mut properties } = text;
    let phrases = properties.iter_mut().flat_map(|property| property.words.conditions_mut());
    let mentions = mentions(tokens.iter().chain(phrases.flat_map(|phrase| &phrase.tokens)));
    let end = tokens.last()?.pos;
    let mut parser = Parser::new(arena, tokens, diagnostics);
    let mut units = parser.units();
    units.extend(properties.into_iter().filter_map(|property| parser.property(property).ok()));
    (!parser.has_lost_names).then_some(Program { units, remote_labels: parser.remote_labels, mentions, end })
}

/// Reads tokens that are one temporal formula.
pub fn parse_formula<'a>(
    arena: &'a Bump,
    tokens: Vec<Token<'a>>,
    diagnostics: &mut Diagnostics,
) -> Option<&'a ast::Expr<'a>> {
    Parser::new(arena, tokens, diagnostics).whole(Logic::Temporal).ok()
}

fn mentions<'t>(tokens: impl Iterator<Item = &'t Token<'t>>) -> Mentions {
    let mut mentions = Mentions::default();
    for token in tokens {
        match token.text {
            "_last" => mentions.last = true,
            "priority" | "_priority" | "set_priority" => mentions.priorities = true,
            "xr" | "xs" => mentions.exclusive_channels = true,
            _ => {}
        }
    }
    mentions
}

impl<'a, 'd> Parser<'a, 'd> {
    fn new(arena: &'a Bump, tokens: Vec<Token<'a>>, diagnostics: &'d mut Diagnostics) -> Self {
        Self {
            arena,
            diagnostics,
            tokens,
            at: 0,
            depth: 0,
            line_breaks_separate: false,
            logic: Logic::None,
            structures: HashSet::new(),
            proc_types: HashSet::new(),
            inlines: HashMap::new(),
            inline_calls: Vec::new(),
            inline_tokens: 0,
            inline_call_end: None,
            openings: Vec::new(),
            misaligned: None,
            remote_labels: Vec::new(),
            has_lost_names: false,
        }
    }

    fn peek(&self) -> &Token<'a> {
        &self.tokens[self.at]
    }

    fn text_ahead(&self, distance: usize) -> &'a str {
        self.tokens.get(self.at + distance).map_or("", |token| token.text)
    }

    fn text(&self) -> &'a str {
        self.peek().text
    }

    fn previous(&self) -> &Token<'a> {
        &self.tokens[self.at.saturating_sub(1)]
    }

    fn advance(&mut self) -> Token<'a> {
        let token = *self.peek();
        self.at += usize::from(token.kind != Kind::End);
        token
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.text() == text;
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    fn at_name(&self) -> bool {
        self.peek().kind == Kind::Word && !keywords::is_keyword(self.text())
    }

    fn word(&mut self) -> Name<'a> {
        let token = self.advance();
        Name { text: token.text, pos: token.pos }
    }

    fn name(&mut self, what: &str) -> Parsed<Name<'a>> {
        if self.at_name() { Ok(self.word()) } else { Err(self.expected_name(what)) }
    }

    /// Whether a line break before the next token ends the statement, if that token could begin another.
    fn at_separating_line_break(&self) -> bool {
        self.line_breaks_separate && self.peek().after_line_break
    }

    fn fail<T>(&mut self, lost: Lost, problem: Problem) -> Parsed<T> {
        self.diagnostics.report(problem);
        Err(lost)
    }

    /// Every cycle of the grammar goes through here, which bounds the stack.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= limits::NESTING {
            return self.fail(Lost::Everything, Problem::too_deep(self.peek().pos));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn bracketed<T>(&mut self, open: &str, close: &str, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect(open)?;
        let outer = std::mem::replace(&mut self.line_breaks_separate, false);
        let parsed = self.nested(parse).and_then(|parsed| self.expect(close).map(|()| parsed));
        self.line_breaks_separate = outer;
        parsed
    }

    /// One or more, with commas between.
    fn list<T: Copy>(&mut self, mut parse: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<&'a [T]> {
        let mut items = vec![parse(self)?];
        while self.eat(",") {
            items.push(parse(self)?);
        }
        Ok(self.arena.alloc_slice_copy(&items))
    }
}
