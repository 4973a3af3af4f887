//! A model's text as a tree, so that it can be made smaller a piece at a time.

use std::fmt;

#[derive(Clone, Debug)]
pub enum Text {
    Word(String),
    /// Pieces that follow each other, and all of which are needed.
    Joined(Vec<Text>),
    /// Pieces with a separator, any but the last of which can go.
    List(&'static str, Vec<Text>),
}

impl<S: Into<String>> From<S> for Text {
    fn from(word: S) -> Self {
        Self::Word(word.into())
    }
}

/// Joins strings and texts.
#[macro_export]
macro_rules! text {
    ($($piece:expr),*) => { $crate::text::Text::Joined(vec![$($piece.into()),*]) };
}

impl fmt::Display for Text {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Word(word) => out.write_str(word),
            Self::Joined(pieces) => pieces.iter().try_for_each(|piece| piece.fmt(out)),
            Self::List(separator, items) => {
                out.write_str(&items.iter().map(Self::to_string).collect::<Vec<_>>().join(separator))
            }
        }
    }
}

impl Text {
    /// The outermost lists with this separator.
    fn lists(&self, wanted: &str) -> Vec<Vec<Self>> {
        match self {
            Self::Word(_) => Vec::new(),
            Self::List(separator, items) if *separator == wanted => vec![items.clone()],
            Self::Joined(pieces) | Self::List(_, pieces) => {
                pieces.iter().flat_map(|piece| piece.lists(wanted)).collect()
            }
        }
    }

    /// The texts in which one item is gone, or is replaced by a list of its own kind from inside it. Large cuts first.
    fn smaller(&self) -> Vec<Self> {
        let (pieces, rebuild): (_, &dyn Fn(Vec<Self>) -> Self) = match self {
            Self::Word(_) => return Vec::new(),
            Self::Joined(pieces) => (pieces, &Self::Joined),
            Self::List(separator, items) => (items, &|items| Self::List(separator, items)),
        };
        let replaced =
            |index: usize, with: Vec<Self>| rebuild([&pieces[..index], &with, &pieces[index + 1..]].concat());
        let mut smaller = Vec::new();
        if let Self::List(separator, _) = self {
            for (index, item) in pieces.iter().enumerate() {
                smaller.extend((pieces.len() > 1).then(|| replaced(index, Vec::new())));
                smaller.extend(item.lists(separator).into_iter().map(|inner| replaced(index, inner)));
            }
        }
        for (index, piece) in pieces.iter().enumerate() {
            smaller.extend(piece.smaller().into_iter().map(|piece| replaced(index, vec![piece])));
        }
        smaller
    }

    /// Makes the text as small as it can while it stays interesting.
    pub fn shrink(mut self, interesting: impl Fn(&str) -> bool) -> Self {
        let mut failed_cuts = 0;
        loop {
            // Cuts that have failed once seldom work later, so they are tried again last.
            let candidates = self.smaller();
            let order = (0..candidates.len()).map(|index| (index + failed_cuts) % candidates.len());
            let Some(index) = order.into_iter().find(|&index| interesting(&candidates[index].to_string())) else {
                return self;
            };
            (self, failed_cuts) = (candidates[index].clone(), index);
        }
    }
}
