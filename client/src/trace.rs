//! The steps of a run. There can be a million, so each stays encoded until it is shown.

use prost::Message;
use prost::bytes::Bytes;
use racewalk_proto::v1;
use serde::{Serialize, Serializer};

#[derive(Debug, Default)]
pub struct Trace(Vec<(Bytes, Outline)>);

/// The fields of a [`v1::Step`] that are needed of all steps.
#[derive(Clone, Copy, Message)]
struct Outline {
    #[prost(message, optional, tag = "3")]
    choice: Option<v1::Choice>,
    #[prost(bool, tag = "4")]
    matters: bool,
}

impl Trace {
    /// `None` if it is not a step.
    pub fn push(&mut self, encoded: Bytes) -> Option<()> {
        let outline = Outline::decode(&*encoded).ok()?;
        self.0.push((encoded, outline));
        Some(())
    }

    pub fn extend_untold(&mut self, steps: v1::UntoldSteps) {
        let outline = |choice| Outline { choice: Some(choice), matters: false };
        self.0.extend(steps.choices.into_iter().map(|choice| (Bytes::new(), outline(choice))));
    }

    pub fn is_told(&self, position: usize) -> bool {
        !self.0[position].0.is_empty()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// It has no actions if it is untold, or if they cannot be read.
    pub fn step(&self, position: usize) -> v1::Step {
        let (encoded, outline) = &self.0[position];
        v1::Step { choice: outline.choice, ..v1::Step::decode(&**encoded).unwrap_or_default() }
    }

    pub fn steps(&self) -> impl DoubleEndedIterator<Item = v1::Step> + ExactSizeIterator {
        self.steps_from(0)
    }

    pub fn steps_from(&self, first: usize) -> impl DoubleEndedIterator<Item = v1::Step> + ExactSizeIterator {
        (first..self.len()).map(|position| self.step(position))
    }

    pub fn last(&self) -> Option<v1::Step> {
        self.steps().next_back()
    }

    pub fn choices(&self) -> impl DoubleEndedIterator<Item = v1::Choice> {
        self.0.iter().map(|(_, outline)| outline.choice.unwrap_or_default())
    }

    pub fn matters(&self, position: usize) -> bool {
        self.0[position].1.matters
    }
}

impl Serialize for Trace {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.steps())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outline_is_read_from_a_whole_step() {
        let choice = v1::Choice { pid: 3, way: 2, fails: true };
        let action = v1::Action { statement: "x++".to_owned(), ..v1::Action::default() };
        let step = v1::Step { actions: vec![action], omitted: 7, choice: Some(choice), matters: true };
        let mut trace = Trace::default();
        trace.push(step.encode_to_vec().into()).unwrap();
        assert_eq!((trace.choices().next(), trace.matters(0), trace.last()), (Some(choice), true, Some(step)));
        assert!(trace.push(Bytes::from_static(b"\x0a\x7f")).is_none());
    }
}
