//! The C preprocessor, which SPIN runs on every model: files in, tokens out.

mod condition;
mod directives;
mod expand;
mod files;
mod lexer;
mod macros;
mod properties;
mod survey;

use std::collections::HashMap;
use std::rc::Rc;

use bumpalo::Bump;
use racewalk_report::{Input, Property, Setting, Span};
use sha2::{Digest, Sha256};

use self::directives::Conditional;
use self::expand::Pending;
use self::files::Files;
use self::lexer::Lexer;
use self::macros::Macro;
pub use self::properties::{MARK, Phrase, Stated};
pub use self::survey::{Definition, Sightings, survey};
use crate::diagnostics::{Diagnostics, Pos, Problem};
use crate::limits;
use crate::token::{Kind, Token};

/// Why there are no tokens.
pub enum Failure {
    /// The diagnostics say.
    Rejected,
    NeedFiles(Vec<String>),
}

/// An error has been reported that makes it pointless to read on.
struct Halt;

struct Preprocessor<'a, 'd> {
    arena: &'a Bump,
    input: &'d Input,
    diagnostics: &'d mut Diagnostics,
    files: Files<'a>,
    /// The includes being read, each with the number of conditionals that were open when it began.
    open_files: Vec<(Lexer<'a>, usize)>,
    conditionals: Vec<Conditional>,
    macros: HashMap<&'a str, Rc<Macro<'a>>>,
    /// The comments that may state properties, each with the text of its file.
    marked_comments: Vec<(Span, &'a str)>,
    /// Tokens that macro calls have handled, in all and before the outermost call under way.
    work: usize,
    work_before_call: usize,
    /// How many argument lists are being expanded within one another.
    depth: usize,
    /// Only a survey keeps them.
    sightings: Option<Sightings<'a>>,
}

/// What there is to parse.
pub struct Preprocessed<'a> {
    /// The last, and only the last, is of [`Kind::End`].
    pub tokens: Vec<Token<'a>>,
    pub properties: Vec<Stated<'a>>,
}

impl Preprocessed<'_> {
    /// A hash of all the tokens, which is the same in every release.
    pub fn digest(&mut self) -> String {
        let phrases = self.properties.iter_mut().flat_map(|property| property.words.conditions_mut());
        let tokens =
            self.tokens.iter().chain(phrases.flat_map(|phrase| &phrase.tokens)).filter(|token| token.kind != Kind::End);
        format!(
            "{:x}",
            tokens.fold(Sha256::new(), |hash, token| hash.chain_update(token.text).chain_update("\n")).finalize()
        )
    }
}

pub fn preprocess<'a>(
    arena: &'a Bump,
    input: &Input,
    asked: &[Property],
    diagnostics: &mut Diagnostics,
) -> Result<Preprocessed<'a>, Failure> {
    let (mut preprocessor, mut tokens) = (Preprocessor::new(arena, input, diagnostics), Vec::new());
    let read = match input.files.get(&input.main) {
        Some(Some(bytes)) => preprocessor.run(bytes, &mut tokens),
        Some(None) => {
            let (file, _) = preprocessor.add_source(&input.main, String::new());
            let pos = Span { file, start: 0, end: 0 }.into();
            preprocessor.halt(Problem::error("missing_file", pos, format!("cannot find `{}`", input.main)))
        }
        None => return Err(Failure::NeedFiles(vec![input.main.clone()])),
    };
    match read.and_then(|()| Ok(Preprocessed { tokens, properties: preprocessor.properties(asked)? })) {
        // Errors may come of the missing text, so they wait for the next round.
        Ok(_) if !preprocessor.files.wanted.is_empty() => {
            Err(Failure::NeedFiles(preprocessor.files.wanted.into_iter().collect()))
        }
        Ok(preprocessed) if diagnostics.errors() == 0 => Ok(preprocessed),
        _ => Err(Failure::Rejected),
    }
}

/// The tokens as one line, with a space wherever the source has blanks.
pub fn spell(tokens: &[Token<'_>]) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.after_space && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(token.text);
    }
    text
}

impl<'a, 'd> Preprocessor<'a, 'd> {
    fn new(arena: &'a Bump, input: &'d Input, diagnostics: &'d mut Diagnostics) -> Self {
        Self {
            arena,
            input,
            diagnostics,
            files: Files::default(),
            open_files: Vec::new(),
            conditionals: Vec::new(),
            macros: HashMap::new(),
            marked_comments: Vec::new(),
            work: 0,
            work_before_call: 0,
            depth: 0,
            sightings: None,
        }
    }

    fn run(&mut self, main: &[u8], tokens: &mut Vec<Token<'a>>) -> Result<(), Halt> {
        self.open(&self.input.main, main, None)?;
        self.define_options();
        let mut pending = Pending::reading_files();
        while let Some(token) = self.next_expanded(&mut pending)? {
            if tokens.len() >= limits::TOKENS {
                return self.halt(Problem::limit(token.pos, format!("the model has over {} tokens", limits::TOKENS)));
            }
            if !self.drops_comment_end(token, tokens) {
                self.emit(token, tokens);
            }
            if token.kind == Kind::End {
                break;
            }
        }
        Ok(())
    }

    fn define_options(&mut self) {
        for (define, position) in self.input.defines.iter().zip(0..) {
            let (file, text) =
                self.add_setting(Setting::Define(position), format!("#define {} {}", define.name, define.value));
            let mut lexer = Lexer::new(self.arena, file, text);
            let (_hash, directive) = (lexer.token(), lexer.token());
            self.define(directive, &lexer.rest_of_line());
        }
    }

    /// SPIN passes over a `*/` that closes nothing, as is left when a line with a comment is commented out.
    fn drops_comment_end(&mut self, token: Token<'a>, tokens: &mut Vec<Token<'a>>) -> bool {
        let star = tokens.pop_if(|last| last.text == "*" && token.text == "/" && !token.after_space);
        if let Some(star) = star {
            let problem = Problem::warning("ignored", star.pos, "this `*/` closes no comment, and is ignored");
            self.diagnostics.report(problem.help("comments do not nest, so the first `*/` ends one"));
        }
        star.is_some()
    }

    /// Splits what C takes for one number, such as `1..n`, into Promela's tokens.
    fn emit(&self, mut token: Token<'a>, tokens: &mut Vec<Token<'a>>) {
        if let Some(dots) = (token.kind == Kind::Number).then(|| token.text.find("..")).flatten() {
            let (digits, rest) = token.text.split_at(dots);
            tokens.push(split_off(&mut token, digits, Kind::Number));
            let mut lexer = Lexer::new(self.arena, token.pos.span.file, rest);
            while !token.text.is_empty() {
                let piece = lexer.token();
                tokens.push(split_off(&mut token, piece.text, piece.kind));
            }
        } else {
            tokens.push(token);
        }
    }

    /// The next token of the files that is not in a directive or skipped by one.
    fn next_in_files(&mut self) -> Result<Option<Token<'a>>, Halt> {
        while let (is_skipping, Some((lexer, outer_conditionals))) = (self.is_skipping(), self.open_files.last_mut()) {
            let text = lexer.text();
            self.marked_comments
                .extend(lexer.marked_comments.drain(..).filter(|_| !is_skipping).map(|span| (span, text)));
            let starts_line = lexer.at_line_start();
            let token = lexer.token();
            if token.kind == Kind::End {
                let (unclosed_comment, outer_conditionals) = (lexer.unclosed_comment, *outer_conditionals);
                self.close_file(unclosed_comment, outer_conditionals);
                if self.open_files.is_empty() {
                    return Ok(Some(token));
                }
            } else if starts_line && token.text == "#" {
                let line = lexer.rest_of_line();
                self.directive(line)?;
            } else if !is_skipping {
                return Ok(Some(token));
            }
        }
        Ok(None)
    }

    fn close_file(&mut self, unclosed_comment: Option<Span>, outer_conditionals: usize) {
        self.open_files.pop();
        self.check_comment(unclosed_comment);
        for conditional in self.conditionals.split_off(outer_conditionals) {
            self.diagnostics.report(Problem::error("unclosed", conditional.pos, "this conditional has no `#endif`"));
        }
    }

    fn check_comment(&mut self, unclosed: Option<Span>) {
        if let Some(span) = unclosed {
            let problem = Problem::error("unclosed", span.into(), "this comment is never closed");
            self.diagnostics.report(problem.help("end it with `*/`"));
        }
    }

    fn malformed(&mut self, pos: Pos, message: impl Into<String>) {
        self.diagnostics.report(Problem::error("directive", pos, message));
    }

    fn halt<T>(&mut self, problem: Problem) -> Result<T, Halt> {
        self.diagnostics.report(problem);
        Err(Halt)
    }
}

/// Takes `prefix` off the front of a token, as a token of its own.
fn split_off<'a>(token: &mut Token<'a>, prefix: &'a str, kind: Kind) -> Token<'a> {
    let mut piece = Token { kind, text: prefix, ..*token };
    let span = token.pos.span;
    // A pasted or continued token is not spelt by its span, so its pieces share that.
    if (span.end - span.start) as usize == token.text.len() {
        piece.pos.span.end = span.start + prefix.len() as u32;
        token.pos.span.start = piece.pos.span.end;
        if token.shown == span {
            (piece.shown, token.shown) = (piece.pos.span, token.pos.span);
        }
    }
    (token.text, token.after_space, token.after_line_break) = (&token.text[prefix.len()..], false, false);
    piece
}
