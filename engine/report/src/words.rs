//! Properties in plain words.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A property over conditions, each of which is true or false in a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Words<C> {
    /// It is true in every state of every run.
    Always(C),
    /// It is true in no state of any run.
    Never(C),
    /// It is true in some state of some run.
    Reachable(C),
    /// It is true in some state of every run.
    Eventually(C),
    /// Whenever the first is true, the second is true then or later.
    LeadsTo(C, C),
}

impl<C> Words<C> {
    /// The same property over other conditions, unless `convert` fails for one.
    pub fn try_map<D, E>(self, mut convert: impl FnMut(C) -> Result<D, E>) -> Result<Words<D>, E> {
        Ok(match self {
            Self::Always(only) => Words::Always(convert(only)?),
            Self::Never(only) => Words::Never(convert(only)?),
            Self::Reachable(only) => Words::Reachable(convert(only)?),
            Self::Eventually(only) => Words::Eventually(convert(only)?),
            Self::LeadsTo(cause, effect) => Words::LeadsTo(convert(cause)?, convert(effect)?),
        })
    }

    /// The same property over other conditions.
    pub fn map<D>(self, mut convert: impl FnMut(C) -> D) -> Words<D> {
        let Ok(words) = self.try_map(|condition| Ok::<D, std::convert::Infallible>(convert(condition)));
        words
    }

    /// Borrows its conditions.
    pub fn as_ref(&self) -> Words<&C> {
        match self {
            Self::Always(only) => Words::Always(only),
            Self::Never(only) => Words::Never(only),
            Self::Reachable(only) => Words::Reachable(only),
            Self::Eventually(only) => Words::Eventually(only),
            Self::LeadsTo(cause, effect) => Words::LeadsTo(cause, effect),
        }
    }

    /// Its conditions, to be changed.
    pub fn conditions_mut(&mut self) -> Vec<&mut C> {
        match self {
            Self::Always(only) | Self::Never(only) | Self::Reachable(only) | Self::Eventually(only) => vec![only],
            Self::LeadsTo(cause, effect) => vec![cause, effect],
        }
    }
}

impl<C: fmt::Display> fmt::Display for Words<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Always(only) => write!(f, "always {only}"),
            Self::Never(only) => write!(f, "never {only}"),
            Self::Reachable(only) => write!(f, "reachable {only}"),
            Self::Eventually(only) => write!(f, "eventually {only}"),
            Self::LeadsTo(cause, effect) => write!(f, "{cause} leads to {effect}"),
        }
    }
}
