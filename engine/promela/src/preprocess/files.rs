//! Finding the files that a model includes, and turning their bytes into text.

use std::collections::{BTreeSet, HashMap};

use racewalk_report::{FileId, Setting, Span};

use super::lexer::Lexer;
use super::{Halt, Preprocessor};
use crate::diagnostics::{Pos, Problem};
use crate::limits;
use crate::token::{Kind, Token, join};

#[derive(Default)]
pub struct Files<'a> {
    decoded: HashMap<String, (FileId, &'a str)>,
    /// The paths that the input says nothing about.
    pub wanted: BTreeSet<String>,
    /// The files that said `#pragma once`.
    pub once: BTreeSet<FileId>,
    bytes_read: usize,
}

impl Files<'_> {
    pub fn id(&self, path: &str) -> Option<FileId> {
        self.decoded.get(path).map(|&(file, _)| file)
    }
}

impl<'a> Preprocessor<'a, '_> {
    /// Starts to read a file. If that fails the fault is put at `named_at`, or else at the file's own start.
    pub(super) fn open(&mut self, path: &str, bytes: &[u8], named_at: Option<Pos>) -> Result<(), Halt> {
        let (file, text) = match self.files.decoded.get(path) {
            Some(&decoded) => decoded,
            None => self.decode(path, bytes)?,
        };
        if self.files.once.contains(&file) {
            return Ok(());
        }
        let pos = named_at.unwrap_or(Span { file, start: 0, end: 0 }.into());
        self.files.bytes_read += text.len();
        if self.files.bytes_read > limits::TOTAL_BYTES {
            let message = format!("the included files add up to more than {} MiB", limits::TOTAL_BYTES >> 20);
            return self.halt(Problem::limit(pos, message));
        }
        if self.open_files.len() > limits::INCLUDE_DEPTH {
            let message = format!("includes are nested more than {} deep", limits::INCLUDE_DEPTH);
            return self.halt(Problem::limit(pos, message).help("check whether a file includes itself"));
        }
        self.open_files.push((Lexer::new(self.arena, file, text), self.conditionals.len()));
        Ok(())
    }

    fn decode(&mut self, path: &str, bytes: &[u8]) -> Result<(FileId, &'a str), Halt> {
        let is_wide = matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, _, ..] | [_, 0, ..]);
        if is_wide || bytes.len() > limits::FILE_BYTES {
            let pos = Span { file: self.diagnostics.sources.add(path, String::new()), start: 0, end: 0 }.into();
            return self.halt(if is_wide {
                Problem::error("encoding", pos, "this file is saved as UTF-16 or UTF-32, or is not text")
                    .help("save it as UTF-8")
            } else {
                Problem::limit(pos, format!("this file is larger than {} MiB", limits::FILE_BYTES >> 20))
            });
        }
        let text = String::from_utf8_lossy(bytes);
        // DOS editors end a file with Ctrl-Z, and classic Mac OS ends a line with a carriage return alone.
        let text = text.trim_start_matches('\u{feff}').trim_end_matches('\x1a');
        let lines: Vec<&str> = text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r')).collect();
        let text = lines.join("\n");
        let decoded = self.add_source(path, text);
        self.files.decoded.insert(path.to_owned(), decoded);
        Ok(decoded)
    }

    pub(super) fn add_source(&mut self, path: &str, text: String) -> (FileId, &'a str) {
        let kept = self.arena.alloc_str(&text);
        (self.diagnostics.sources.add(path, text), kept)
    }

    pub(super) fn add_setting(&mut self, setting: Setting, text: String) -> (FileId, &'a str) {
        let kept = self.arena.alloc_str(&text);
        (self.diagnostics.sources.add_setting(setting, text), kept)
    }

    pub(super) fn include(&mut self, directive: Token<'a>, mut operand: Vec<Token<'a>>) -> Result<(), Halt> {
        let written =
            operand.first().zip(operand.last()).map_or(directive.shown, |(first, last)| join(first.shown, last.shown));
        if operand.first().is_some_and(|token| token.kind == Kind::Word) {
            operand = self.expand_all(operand)?;
        }
        let (name, pos, is_quoted) = match operand.as_slice() {
            [name, ..] if name.kind == Kind::String => (name.quoted().to_owned(), name.pos, true),
            [open, name @ .., close] if open.text == "<" && close.text == ">" => (super::spell(name), open.pos, false),
            _ => {
                self.malformed(directive.pos, "`#include` needs a file name in double quotes");
                return Ok(());
            }
        };
        let including = self.diagnostics.sources.path(directive.pos.span.file);
        let own_folder = &including[..including.rfind('/').map_or(0, |slash| slash + 1)];
        let folders =
            self.input.include_dirs.iter().map(|dir| if dir.is_empty() { String::new() } else { format!("{dir}/") });
        let candidates: Vec<String> = (is_quoted.then(|| own_folder.to_owned()).into_iter().chain(folders))
            .map(|folder| if is_absolute(&name) { name.clone() } else { folder + &name })
            .collect();

        let mut is_undecided = false;
        for path in candidates {
            match self.input.files.get(&path) {
                Some(Some(_)) if is_undecided => break,
                Some(Some(bytes)) => {
                    return self.open(&path, bytes, Some(pos)).map(|()| self.sight_include(written, &path));
                }
                Some(None) => {}
                None => {
                    is_undecided = true;
                    self.files.wanted.insert(path);
                }
            }
        }
        if !is_undecided {
            let problem = Problem::error("missing_file", pos, format!("cannot find the included file `{name}`"));
            self.diagnostics.report(problem.help(if is_quoted {
                "put it beside this file, or give its folder with -I"
            } else {
                "`<name>` is looked for only in -I folders; use double quotes for a file beside this one"
            }));
        } else if self.input.files.len() + self.files.wanted.len() > limits::FILES {
            return self.halt(Problem::limit(pos, format!("the includes try more than {} paths", limits::FILES)));
        }
        Ok(())
    }
}

/// On Unix or on Windows, since the client may run on either.
fn is_absolute(name: &str) -> bool {
    matches!(name.as_bytes(), [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..])
}
