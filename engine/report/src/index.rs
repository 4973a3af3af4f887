//! What the names in a model stand for, in terms that fit any language.

use serde::{Deserialize, Serialize};

/// A position in [`Index::symbols`].
pub type SymbolId = u32;

/// The names of a model, as far as its text can be made out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Index {
    /// The paths of the files that were read, the main file first.
    pub files: Vec<String>,
    /// Each comes after its parent.
    pub symbols: Vec<Symbol>,
    /// In the order of their ranges. Text that is read several times, as in a macro, can name several symbols.
    pub references: Vec<Reference>,
    /// In the order of their ranges, which can repeat likewise.
    pub slots: Vec<Slot>,
    /// The language's own words.
    pub keywords: Vec<String>,
}

/// A stretch of text, counted as in a [`Place`](crate::Place).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Range {
    /// A position in [`Index::files`].
    pub file: u32,
    /// The line and column of the first character.
    pub start: (u32, u32),
    /// The line and column after the last.
    pub end: (u32, u32),
}

/// Something that has a name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Symbol {
    /// Its name.
    pub name: String,
    /// What it is.
    pub kind: SymbolKind,
    /// Its declaration, on one line.
    pub detail: String,
    /// The comment that goes with its declaration.
    pub doc: String,
    /// Where it is named in its declaration, unless the language or an option declares it.
    pub place: Option<Range>,
    /// The whole declaration, which holds `place`.
    pub extent: Option<Range>,
    /// The symbol whose declaration it is a part of.
    pub parent: Option<SymbolId>,
    /// Whether its bare name can be used anywhere.
    pub global: bool,
    /// Otherwise, where it can be. With neither, it is named only in a [`Slot`].
    pub scope: Option<Range>,
    /// Whether its name is one for [`Property::Claim`](crate::Property::Claim).
    pub claim: bool,
}

/// What a symbol is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum SymbolKind {
    /// Something that has a value, or a channel.
    Variable,
    /// Of a process type, a function or a macro.
    Parameter,
    /// A part of a type.
    Field,
    /// A named value.
    Constant,
    /// A structure, or a set of constants.
    Type,
    /// A process type.
    Process,
    /// Something that is called, such as an inline.
    Function,
    /// A macro.
    Macro,
    /// A place in a body.
    Label,
    /// Something that is stated about the model.
    Property,
    /// An included file. Its place is its start.
    File,
}

/// A use of a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Reference {
    /// The name.
    pub range: Range,
    /// What it stands for.
    pub symbol: SymbolId,
}

/// A place where only some symbols fit, such as after a dot. It is there even if the name is still to be typed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Slot {
    /// It may be empty.
    pub range: Range,
    /// The parent that they have.
    pub parent: Option<SymbolId>,
    /// The kinds that they can be of. There are none if nothing is known to fit.
    pub kinds: Vec<SymbolKind>,
}
