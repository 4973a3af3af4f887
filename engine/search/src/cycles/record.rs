//! Writing down the edges inside zones while a search passes them.
//!
//! A state is known here by a 64-bit *print* of its vector, which stays the same when keys are recoded or vectors get
//! longer. That loses nothing: the visited set is exact and has each state recorded once, so two states with one print
//! are noticed when the records are [linked](super::graph), and the search then starts again with other prints.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use racewalk_model::duties::Duties;
use racewalk_model::space::{Allowance, Expansion, Followed, Interruption, StateSpace};

use crate::{Budget, Charge};

/// A chunk has at most this many states, so that a state's number can be its chunk's and its position there.
pub const CHUNK_BITS: u32 = 12;
/// The most states of one expansion.
const BATCH_STATES: usize = 256;
/// A chunk is closed once it has this many edges.
const CHUNK_EDGES: usize = 1 << 16;

/// One way to make prints.
#[derive(Clone, Copy)]
pub struct Printer {
    factor: u64,
    /// The bits of a print that are kept. Only a test keeps fewer than all.
    pub mask: u64,
}

impl Printer {
    pub fn new(attempt: u64) -> Self {
        Self { factor: 0x9e37_79b9_7f4a_7c15_u64.wrapping_mul(2 * attempt + 1), mask: u64::MAX }
    }

    /// It starts at the end, where zeros change nothing.
    #[inline(always)]
    pub fn print(self, vector: &[u64]) -> u64 {
        let mixed = vector.iter().rev().fold(0, |print: u64, &word| {
            let product = u128::from(print ^ word) * u128::from(self.factor);
            // Without the rotation, a word of ones would stay as it is whatever the factor.
            product as u64 ^ ((product >> 64) as u64).rotate_left(29)
        });
        mixed.wrapping_mul(self.factor) & self.mask
    }
}

/// The duties that each of some edges neglects. It has a plane of bytes for each eight duties up to the last that any
/// neglects: often none, and seldom more than one.
#[derive(Default)]
pub struct Neglect(Vec<Vec<u8>>);

impl Neglect {
    #[inline(always)]
    pub fn of(&self, edge: usize) -> Duties {
        if let [only] = self.0.as_slice() {
            return Duties([u64::from(only[edge]), 0, 0, 0]);
        }
        let mut duties = Duties::NONE;
        self.0
            .iter()
            .enumerate()
            .for_each(|(byte, plane)| duties.0[byte / 8] |= u64::from(plane[edge]) << (byte % 8 * 8));
        duties
    }

    /// Adds edges to the `earlier` ones.
    fn extend(&mut self, earlier: usize, edges: &[Duties]) {
        let any = edges.iter().fold(Duties::NONE, |any, &edge| any | edge);
        let last_word = any.0.iter().rposition(|&word| word != 0);
        let planes = last_word.map_or(0, |word| 8 * word + any.0[word].ilog2() as usize / 8 + 1);
        self.0.resize_with(planes.max(self.0.len()), Vec::new);
        for (byte, plane) in self.0.iter_mut().enumerate() {
            plane.resize(earlier, 0);
            plane.extend(edges.iter().map(|edge| (edge.0[byte / 8] >> (byte % 8 * 8)) as u8));
        }
    }

    /// An exact copy for this many edges.
    fn take(&mut self, edges: usize) -> Self {
        let copy = |plane: &mut Vec<u8>| {
            plane.resize(edges, 0);
            plane.drain(..).as_slice().to_vec()
        };
        Self(self.0.iter_mut().map(copy).collect())
    }
}

/// Some states that one thread has expanded, with their edges to states of the same zone.
pub struct Chunk {
    pub prints: Box<[u64]>,
    /// Where each state's edges start, and then where the last one's end.
    pub starts: Box<[u32]>,
    pub targets: Box<[u64]>,
    pub neglect: Neglect,
    pub memory: Charge,
}

/// A state space that records what is confirmed.
#[derive(Clone)]
pub struct Recorded<S> {
    pub space: S,
    pub printer: Printer,
    log: Arc<Log>,
}

struct Log {
    chunks: Mutex<Vec<Chunk>>,
    /// Relaxed: it is read only after the threads that write it have been joined.
    has_gaps: AtomicBool,
    budget: Budget,
}

/// One thread's scratch space, and its next chunk.
pub struct Recorder<T> {
    inner: T,
    prints: Vec<u64>,
    starts: Vec<u32>,
    targets: Vec<u64>,
    neglect: Neglect,
    /// How many of the states are confirmed.
    confirmed: usize,
    /// What the edges of the latest expansion neglect, unless that is nothing.
    latest: Vec<Duties>,
}

impl<S: Followed> Recorded<S> {
    pub fn new(space: S, printer: Printer, budget: &Budget) -> Self {
        let log = Log { chunks: Mutex::default(), has_gaps: AtomicBool::new(false), budget: budget.clone() };
        Self { space, printer, log: Arc::new(log) }
    }

    /// All that has been recorded since the last call, given every thread's recorder.
    pub fn take<'r>(&self, recorders: impl Iterator<Item = &'r mut Recorder<S::Scratch>>) -> Vec<Chunk>
    where
        S: 'r,
    {
        recorders.for_each(|recorder| self.close(recorder));
        std::mem::take(&mut self.log.chunks.lock().expect("no holder panics"))
    }

    /// Whether something has not been recorded, for lack of memory.
    pub fn has_gaps(&self) -> bool {
        self.log.has_gaps.load(Relaxed)
    }

    fn close(&self, recorder: &mut Recorder<S::Scratch>) {
        recorder.forget_unconfirmed();
        let Recorder { prints, starts, targets, neglect, .. } = recorder;
        let (neglect, budget) = (neglect.take(targets.len()), &self.log.budget);
        // A search finishes its level after it has reached the limit.
        if budget.used().saturating_sub(budget.limit()) > budget.limit() / 16 {
            self.log.has_gaps.store(true, Relaxed);
        } else if !prints.is_empty() {
            let memory = budget.charge(12 * prints.len() + (8 + neglect.0.len()) * targets.len());
            let chunk = Chunk {
                prints: prints[..].into(),
                starts: starts[..].into(),
                targets: targets[..].into(),
                neglect,
                memory,
            };
            self.log.chunks.lock().expect("no holder panics").push(chunk);
        }
        recorder.confirmed = 0;
        recorder.forget_unconfirmed();
    }
}

impl<T> Recorder<T> {
    fn forget_unconfirmed(&mut self) {
        self.prints.truncate(self.confirmed);
        self.starts.truncate(self.confirmed + 1);
        self.targets.truncate(self.starts[self.confirmed] as usize);
        self.latest.clear();
    }
}

impl<S: Followed> StateSpace for Recorded<S> {
    type Scratch = Recorder<S::Scratch>;

    fn words(&self) -> usize {
        self.space.words()
    }

    fn weight(&self) -> usize {
        self.space.weight()
    }

    fn initial(&self) -> Vec<u64> {
        self.space.initial()
    }

    fn scratch(&self) -> Self::Scratch {
        Recorder {
            inner: self.space.scratch(),
            prints: Vec::new(),
            starts: vec![0],
            targets: Vec::new(),
            neglect: Neglect::default(),
            confirmed: 0,
            latest: Vec::new(),
        }
    }

    fn expand<'a>(
        &self,
        recorder: &'a mut Self::Scratch,
        states: &[u64],
        wanted: usize,
        allowance: &dyn Allowance,
        meanwhile: impl FnMut(),
    ) -> Result<Expansion<'a>, Interruption> {
        recorder.forget_unconfirmed();
        let Recorder { inner, prints, starts, targets, latest, .. } = recorder;
        let words = self.words();
        let states = &states[..states.len().min(BATCH_STATES * words)];
        let expansion = self.space.expand(inner, states, wanted, allowance, meanwhile)?;
        let (mut edge, mut start, earlier) = (0, 0, targets.len());
        for (state, &end) in states.chunks_exact(words).zip(expansion.ends) {
            let successors = &expansion.successors[std::mem::replace(&mut start, end)..end];
            let Some(zone) = self.space.zone(state) else {
                if !expansion.neglected.is_empty() {
                    edge = end / words;
                }
                continue;
            };
            let acceptance = if zone.accepting { Duties::NONE } else { Duties::ACCEPTANCE };
            for successor in successors.chunks_exact(words) {
                let neglected = expansion.neglected.get(edge).map(|&neglected| neglected | acceptance);
                edge += 1;
                if self.space.zone(successor).is_some_and(|next| next.id == zone.id) {
                    if let Some(neglected) = neglected.or((!zone.accepting).then_some(acceptance)) {
                        latest.resize(targets.len() - earlier, Duties::NONE);
                        latest.push(neglected);
                    }
                    targets.push(self.printer.print(successor));
                }
            }
            prints.push(self.printer.print(state));
            starts.push(targets.len() as u32);
        }
        Ok(expansion)
    }

    fn widen(&mut self, recorder: &mut Self::Scratch) {
        self.space.widen(&mut recorder.inner);
    }

    fn confirm(&self, recorder: &mut Self::Scratch) {
        recorder.neglect.extend(recorder.starts[recorder.confirmed] as usize, &recorder.latest);
        recorder.confirmed = recorder.prints.len();
        if recorder.confirmed + BATCH_STATES > 1 << CHUNK_BITS || recorder.targets.len() >= CHUNK_EDGES {
            self.close(recorder);
        }
    }
}
