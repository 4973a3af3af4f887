//! The names in an expression, of which those after `.`, `@` and `:` depend on what comes before.

use racewalk_report::{SymbolId, SymbolKind};

use super::{Skimmer, Tokens, name_at, text};
use crate::token::Token;

/// How far an expression has been read. It takes the place of recursion, so no nesting is too deep.
#[derive(Default)]
pub struct Path {
    /// What the last name stands for, if only its index has come since.
    subject: Option<SymbolId>,
    /// The subject before each bracket that is open.
    outer: Vec<Option<SymbolId>>,
    expected: Option<Expected>,
}

/// What the token before says that a name must be.
#[derive(Clone, Copy)]
enum Expected {
    /// A field of this structure, or a variable of this process type.
    Member(Option<SymbolId>),
    RemoteLabel(Option<SymbolId>),
    Label,
    Process,
    MtypeSet,
}

impl Path {
    /// Whether a name here could be a label or a call.
    pub fn may_start_statement(&self, token: &Token<'_>) -> bool {
        self.outer.is_empty() && (self.expected.is_none() || token.after_line_break)
    }
}

impl<'a> Skimmer<'a, '_> {
    pub(super) fn expression(&mut self, tokens: Tokens<'_, 'a>) {
        let mut path = Path::default();
        (0..tokens.len()).for_each(|at| _ = self.follow(&mut path, tokens, at));
    }

    /// Reads one token, and gives the position of the next.
    pub(super) fn follow(&mut self, path: &mut Path, tokens: Tokens<'_, 'a>, at: usize) -> usize {
        let (token, subject, expected) = (&tokens[at], path.subject.take(), path.expected.take());
        if name_at(tokens, at).is_some() {
            path.subject = self.resolve(token, expected, text(tokens, at + 1));
            path.subject.inspect(|&symbol| self.table.refer(token, symbol));
            return at + 1;
        }
        let process = subject.filter(|&symbol| self.table.symbol(symbol).kind == SymbolKind::Process);
        let (expected, parent, kinds): (_, _, &[SymbolKind]) = match token.text {
            "." => {
                let structure = subject.and_then(|symbol| self.structure_of.get(&symbol).copied());
                (Expected::Member(structure), structure, if structure.is_some() { &[SymbolKind::Field] } else { &[] })
            }
            "@" => {
                (Expected::RemoteLabel(process), process, if process.is_some() { &[SymbolKind::Label] } else { &[] })
            }
            ":" if process.is_some() => {
                (Expected::Member(process), process, &[SymbolKind::Variable, SymbolKind::Parameter])
            }
            ":" if at > 0 && tokens[at - 1].text == "mtype" => {
                path.expected = Some(Expected::MtypeSet);
                return at + 1;
            }
            "goto" => (Expected::Label, self.body.owner, &[SymbolKind::Label]),
            "run" => (Expected::Process, None, &[SymbolKind::Process]),
            other => {
                match other {
                    "(" | "[" => path.outer.push(subject.filter(|_| other == "[")),
                    ")" | "]" => path.subject = path.outer.pop().flatten(),
                    // No bracket holds these, so one that is not closed yet ends here.
                    ";" | "{" | "}" | "::" | "if" | "do" | "fi" | "od" => path.outer.clear(),
                    _ => {}
                }
                return at + 1;
            }
        };
        path.expected = Some(expected);
        self.table.slot_after(token, parent, kinds);
        at + 1
    }

    /// Labels are only noted, since they may be declared later.
    fn resolve(&mut self, name: &Token<'a>, expected: Option<Expected>, next: &str) -> Option<SymbolId> {
        let variable = self.look_up(name.text);
        if variable.is_some_and(|symbol| self.is_placeholder(symbol)) {
            return variable;
        }
        let process = self.processes.get(name.text).copied();
        let found = match expected {
            None => None,
            Some(Expected::Member(owner)) => owner.and_then(|owner| self.members.get(&(owner, name.text)).copied()),
            Some(Expected::Process) => process,
            Some(Expected::MtypeSet) => self.mtype_sets.get(name.text).copied(),
            Some(Expected::RemoteLabel(process)) => {
                self.remote_labels.extend(process.map(|process| (process, *name)));
                None
            }
            Some(Expected::Label) => {
                self.body.jump_to(*name);
                None
            }
        };
        // If the expected name is still to be typed, this one starts the next line's statement.
        if found.is_some() || (expected.is_some() && !name.after_line_break) {
            return found;
        }
        let other = || self.structures.get(name.text).copied().or_else(|| Some(self.inlines.get(name.text)?.symbol));
        process.filter(|_| next == "@").or(variable).or(process).or_else(other)
    }
}
