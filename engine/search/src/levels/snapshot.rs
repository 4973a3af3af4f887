//! Saving a search between two rounds, and going on from there.
//!
//! A snapshot is one frame with its [`Outline`], then the words of the table as they are in memory, and then the keys of
//! the current level and of the next. Words are in frames too, and each run of them ends with an empty one.

use std::io;

use racewalk_model::space::{Fault, StateSpace};
use racewalk_report::Reason;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Search;
use crate::Counts;
use crate::vault::{FrameReader, Refusal};
use crate::visited::{Visited, VisitedOutline};
use crate::worker::Need;

#[derive(Serialize, Deserialize)]
struct Outline {
    /// The digest of [`StateSpace::blueprint`].
    blueprint: Vec<u8>,
    memento: Vec<u32>,
    counts: Counts,
    work: u64,
    effort: u64,
    earlier_effort: u64,
    is_mid_level: bool,
    lucky_probes: Vec<u64>,
    faults: Vec<(Fault, u64)>,
    visited: VisitedOutline,
}

/// Why a search is not resumed.
enum Obstacle {
    Refused(Refusal),
    Stopped(Reason),
}

impl<E: Into<Refusal>> From<E> for Obstacle {
    fn from(error: E) -> Self {
        Self::Refused(error.into())
    }
}

impl<S: StateSpace> Search<'_, S> {
    fn blueprint(&self) -> Vec<u8> {
        Sha256::digest(self.space.blueprint()).to_vec()
    }

    /// A failure is the vault's to tell of, and the search goes on.
    pub(super) fn save(&mut self) {
        let Some(vault) = self.vault else { return };
        let scratches: Vec<&S::Scratch> = self.workers.iter().map(|worker| &worker.expander.scratch).collect();
        let outline = Outline {
            blueprint: self.blueprint(),
            memento: self.space.memento(&scratches),
            counts: self.counts,
            work: self.work,
            effort: self.effort,
            earlier_effort: self.earlier_effort,
            is_mid_level: self.is_mid_level,
            lucky_probes: self.lucky_probes.clone(),
            faults: self.faults.iter().map(|(&fault, &depth)| (fault, depth)).collect(),
            visited: self.visited.outline(),
        };
        vault.save_snapshot(|frames| -> io::Result<()> {
            frames.write(&serde_json::to_vec(&outline)?)?;
            self.visited.save_words(|words| frames.write_words(words))?;
            frames.write(&[])?;
            for level in [&mut self.current, &mut self.next] {
                level.read(&self.visited.codec, |keys| frames.write_words(keys))?;
                frames.write(&[])?;
            }
            Ok(())
        });
    }

    /// Takes the place of a search that has just begun with the one in the vault, if there is any.
    pub(super) fn resume(&mut self) -> Result<(), Reason> {
        let Some(vault) = self.vault else { return Ok(()) };
        let Some(frames) = vault.snapshot() else { return Ok(()) };
        match frames.map_err(Obstacle::from).and_then(|mut frames| self.load(&mut frames)) {
            Ok(()) => {
                vault.note_resumed(self.counts.states);
                Ok(())
            }
            Err(Obstacle::Stopped(reason)) => Err(reason),
            Err(Obstacle::Refused(refusal)) => {
                vault.refuse(refusal);
                Err(Reason::Cancelled)
            }
        }
    }

    fn load(&mut self, frames: &mut FrameReader) -> Result<(), Obstacle> {
        let outline: Outline = serde_json::from_slice(frames.read()?).map_err(|_| Refusal::Damaged)?;
        if outline.blueprint != self.blueprint()
            || !self.space.restore(&mut self.workers[0].expander.scratch, &outline.memento)
        {
            return Err(Refusal::OtherBuild.into());
        }
        let (monitor, mut filled) = (self.monitor, 0);
        let restored = Visited::restore(outline.visited, outline.counts.states, &monitor.budget);
        self.visited = restored.map_err(|_| Obstacle::Stopped(Reason::Memory))?;
        (self.counts, self.work, self.effort) = (outline.counts, outline.work, outline.effort);
        self.faults = outline.faults.into_iter().collect();
        (self.earlier_effort, self.lucky_probes) = (outline.earlier_effort, outline.lucky_probes);
        (self.past_the_beginning, self.is_mid_level) = (true, outline.is_mid_level);
        if self.counts.depth == 0 {
            // The history would take what is left of the first level for all of it.
            self.history.skip();
        }
        self.current.pop();
        monitor.set(self.counts);

        while let Some(words) = frames.read_words()? {
            monitor.poll().map_err(Obstacle::Stopped)?;
            filled = self.visited.load_words(filled, &words).ok_or(Refusal::Damaged)?;
        }
        if 8 * filled != self.visited.bytes() {
            return Err(Refusal::Damaged.into());
        }
        for is_current in [true, false] {
            while let Some(keys) = frames.read_words()? {
                if is_current { &mut self.current } else { &mut self.next }.extend(&keys, &self.visited.codec);
                self.free_memory().map_err(|_| Obstacle::Stopped(Reason::Memory))?;
            }
        }
        // It may have been saved when there was no room to finish a change of keys.
        self.provide(Need::Vectors, true).map_err(|_| Obstacle::Stopped(Reason::Memory))
    }
}
