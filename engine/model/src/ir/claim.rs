//! Temporal properties.

use racewalk_report::Words;

use super::{Expr, Location, SiteId};

/// A property of whole runs. Its expressions belong to no process, so they use no locals and no [`Expr::Pid`].
#[derive(Clone, Debug)]
pub struct Claim {
    /// What its author calls it, which is unique in the model. Only a property in words can lack one.
    pub name: Option<String>,
    /// The user has asked for it, and the model's text does not state it.
    pub asked: bool,
    /// Where it is stated. The text is that of the formula or the words.
    pub site: SiteId,
    /// What it says.
    pub property: Property,
}

/// The ways to state a claim.
#[derive(Clone, Debug)]
pub enum Property {
    /// Every run satisfies the formula.
    Holds(Formula),
    /// No run lets this automaton, which starts at its first location, reach a valid end, fail an assertion or pass
    /// accepting locations for ever. It neither sends, receives nor starts processes.
    Never(Vec<Location>),
    /// What the words say.
    Words(Words<Condition>),
}

/// Something that is true or false in a state.
#[derive(Clone, Debug)]
pub struct Condition {
    /// Its value.
    pub holds: Expr,
    /// As the user wrote it, on one line.
    pub text: String,
}

/// Linear temporal logic.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the operators have their textbook meanings")]
pub enum Formula {
    Atom(Expr),
    Not(Box<Formula>),
    And(Box<Formula>, Box<Formula>),
    Or(Box<Formula>, Box<Formula>),
    Implies(Box<Formula>, Box<Formula>),
    Equivalent(Box<Formula>, Box<Formula>),
    Next(Box<Formula>),
    Always(Box<Formula>),
    Eventually(Box<Formula>),
    Until(Box<Formula>, Box<Formula>),
    WeakUntil(Box<Formula>, Box<Formula>),
    Release(Box<Formula>, Box<Formula>),
}
