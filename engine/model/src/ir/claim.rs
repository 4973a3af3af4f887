//! Temporal properties.

use super::{Expr, Location, SiteId};

/// A property of whole runs. Its expressions belong to no process, so they use no locals and no [`Expr::Pid`].
#[derive(Clone, Debug)]
pub struct Claim {
    /// Unique in the model.
    pub name: String,
    /// Where it is stated.
    pub site: SiteId,
    /// What it says.
    pub property: Property,
}

/// The ways to state a claim.
#[derive(Clone, Debug)]
pub enum Property {
    /// Every run satisfies the formula.
    Holds(Formula),
    /// No run lets this automaton, which starts at its first location, reach an exit edge, fail an assertion or pass
    /// accepting locations for ever.
    Never(Vec<Location>),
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
