//! What each name stands for, for editors.
//!
//! The parser gives up a whole process for one missing `fi`, and never reads an inline that is not called. An editor
//! needs the names of just such text. So this pass does not parse: it skims the preprocessed tokens for declarations,
//! braces and names, and passes over whatever else it meets. It reads units in the order in which `lower` does, and
//! an inline's body once where it stands and again at each call, since that is where its names get their meaning.

mod bodies;
mod comments;
mod declarations;
mod macros;
mod paths;
mod table;
mod units;

use std::collections::HashMap;

use bumpalo::Bump;
use racewalk_report::{FileId, Index, Input, Span, SymbolId, SymbolKind};

use self::bodies::{Body, Inline};
use self::table::Table;
use crate::diagnostics::Diagnostics;
use crate::lower::{Labels, PREDEFINED};
use crate::preprocess;
use crate::syntax::keywords::{self, KEYWORDS};
use crate::token::{Kind, Token};

type Tokens<'t, 'a> = &'t [Token<'a>];

struct Skimmer<'a, 's> {
    table: Table<'a, 's>,
    /// The variables and constants in scope. Of several with one name, the last hides the others.
    visible: HashMap<&'a str, Vec<SymbolId>>,
    processes: HashMap<&'a str, SymbolId>,
    structures: HashMap<&'a str, SymbolId>,
    mtype_sets: HashMap<&'a str, SymbolId>,
    inlines: HashMap<&'a str, Inline<'a>>,
    /// The fields of each structure, and the variables of each process type.
    members: HashMap<(SymbolId, &'a str), SymbolId>,
    /// The structure that a variable or a field holds.
    structure_of: HashMap<SymbolId, SymbolId>,
    labels: HashMap<SymbolId, Labels<'a>>,
    /// The process type and the label of each `P@label`, which may come before either.
    remote_labels: Vec<(SymbolId, Token<'a>)>,
    /// The one being read.
    body: Body<'a>,
    inline_tokens: usize,
}

/// Finds the symbols of a model and their uses, whatever errors it has. An included file that is lacking counts as empty.
pub fn index(input: &Input) -> Index {
    let (arena, mut diagnostics) = (Bump::new(), Diagnostics::default());
    let survey = preprocess::survey(&arena, input, &mut diagnostics);
    let sources = &diagnostics.sources;
    if sources.paths().next().is_none() {
        return Index::default();
    }
    let length = sources.text(FileId(0)).len() as u32;
    let mut skimmer = Skimmer {
        table: Table::new(sources),
        visible: HashMap::new(),
        processes: HashMap::new(),
        structures: HashMap::new(),
        mtype_sets: HashMap::new(),
        inlines: HashMap::new(),
        members: HashMap::new(),
        structure_of: HashMap::new(),
        labels: HashMap::new(),
        remote_labels: Vec::new(),
        body: Body::default(),
        inline_tokens: 0,
    };
    for (name, doc) in PREDEFINED.into_iter().zip(MEANINGS) {
        let symbol = skimmer.table.given(name, SymbolKind::Variable, name, doc);
        skimmer.visible.insert(name, vec![symbol]);
    }
    skimmer.units(&survey.tokens, Span { file: FileId(0), start: length, end: length });
    survey.properties.into_iter().for_each(|property| skimmer.property(property));
    skimmer.directives(&survey.sightings);
    skimmer.link_remote_labels();
    let words = KEYWORDS.iter().chain(&keywords::TEMPORAL_WORDS).filter(|word| word.len() > 1);
    Index { keywords: words.map(|&word| word.to_owned()).collect(), ..skimmer.table.finish() }
}

/// In the order of [`PREDEFINED`].
const MEANINGS: [&str; PREDEFINED.len()] = [
    "Takes a value and drops it.",
    "The number of this process.",
    "How many processes there are.",
    "The number of the process that moved last.",
    "The priority of this process.",
];

/// The text of a token, or none past the end.
fn text<'a>(tokens: Tokens<'_, 'a>, at: usize) -> &'a str {
    tokens.get(at).map_or("", |token| token.text)
}

/// The token, if it is a name.
fn name_at<'t, 'a>(tokens: Tokens<'t, 'a>, at: usize) -> Option<&'t Token<'a>> {
    tokens.get(at).filter(|token| token.kind == Kind::Word && !keywords::is_keyword(token.text))
}
