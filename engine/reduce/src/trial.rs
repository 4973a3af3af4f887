//! Learning from a trial search where it is a waste of time to test for independence. Testing less is always sound.

use std::ops::AddAssign;

use crate::space::{Reduced, Scratch};

/// How many of a successor's settling steps one counts as, from a location that no trial has reached. It may be in a long
/// private loop.
const UNTRIED_STEP: usize = 64;
/// A test that succeeds less often than once in this many times is not worth making.
const WORTHWHILE_ODDS: u64 = 64;
/// Each independent step on the way into a state spares about one other state. Fewer than one for this many states do not
/// pay for the tests, and for the search that must then look for a shortest trace.
const STATES_PER_STEP: u64 = 4;

/// What has come of one test.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Failure,
    Success,
    /// A success that needed a stubborn set.
    StubbornSuccess,
    /// Settling has been cut off with a process that was about to move.
    Runaway,
}

/// One thread's tests. A search may expand a state several times, so they count only once it has confirmed them.
#[derive(Default)]
pub struct Diary {
    is_kept: bool,
    /// Those of the latest expansion, each with the position of its process, and the size of that expansion.
    latest: Vec<(usize, Outcome)>,
    latest_states: usize,
    lessons: Lessons,
}

/// What has come of all tests in a search.
#[derive(Default)]
pub struct Lessons {
    /// By position.
    experience: Vec<Experience>,
    /// How many were expanded.
    states: u64,
}

#[derive(Clone, Copy, Default)]
struct Experience {
    failures: u64,
    successes: u64,
    stubborn_successes: u64,
    runaways: u64,
}

impl AddAssign for Experience {
    fn add_assign(&mut self, other: Self) {
        self.failures += other.failures;
        self.successes += other.successes;
        self.stubborn_successes += other.stubborn_successes;
        self.runaways += other.runaways;
    }
}

impl Diary {
    /// One that is kept, of a space with this many positions.
    pub fn kept(positions: usize) -> Self {
        let lessons = Lessons { experience: vec![Experience::default(); positions], states: 0 };
        Self { is_kept: true, lessons, ..Self::default() }
    }

    /// Begins the tests of an expansion of this many states.
    #[inline(always)]
    pub fn begin(&mut self, states: usize) {
        self.latest.clear();
        self.latest_states = states;
    }

    #[inline(always)]
    pub fn note(&mut self, position: usize, outcome: Outcome) {
        if self.is_kept {
            self.latest.push((position, outcome));
        }
    }

    #[inline(always)]
    pub fn confirm(&mut self) {
        self.lessons.states += std::mem::take(&mut self.latest_states) as u64;
        for (position, outcome) in self.latest.drain(..) {
            self.lessons.experience[position] += Experience {
                failures: (outcome == Outcome::Failure).into(),
                successes: matches!(outcome, Outcome::Success | Outcome::StubbornSuccess).into(),
                stubborn_successes: (outcome == Outcome::StubbornSuccess).into(),
                runaways: (outcome == Outcome::Runaway).into(),
            };
        }
    }
}

impl Lessons {
    /// Takes the scratch spaces of a search of a space [on trial](Reduced::on_trial).
    pub fn of(scratches: &[Scratch]) -> Self {
        let mut all = Self::default();
        for own in scratches.iter().map(|scratch| &scratch.settling.diary.lessons) {
            all.experience.resize(own.experience.len(), Experience::default());
            all.experience.iter_mut().zip(&own.experience).for_each(|(all, &own)| *all += own);
            all.states += own.states;
        }
        all
    }

    /// How many tests have failed.
    pub fn failures(&self) -> u64 {
        self.total().failures
    }

    fn total(&self) -> Experience {
        let mut total = Experience::default();
        self.experience.iter().for_each(|&experience| total += experience);
        total
    }
}

impl Reduced<'_> {
    /// The same space, whose searches leave [`Lessons`].
    pub fn on_trial(&self) -> Self {
        let mut copy = self.clone();
        copy.is_on_trial = true;
        copy
    }

    /// Takes the lessons of a trial that has followed this many transitions. Only a `thorough` one shows that a test
    /// seldom succeeds.
    pub fn learn(&mut self, lessons: &Lessons, transitions: u64, thorough: bool) {
        for ((promising, price), experience) in self.promising.iter_mut().zip(&mut self.prices).zip(&lessons.experience)
        {
            let is_futile = thorough && experience.successes * WORTHWHILE_ODDS < experience.failures;
            *promising &= experience.runaways == 0 && !is_futile;
            if thorough && experience.successes + experience.failures == 0 {
                *price = UNTRIED_STEP;
            }
        }
        let total = lessons.total();
        let is_seldom = total.successes * WORTHWHILE_ODDS < transitions;
        if thorough && (is_seldom || total.successes * STATES_PER_STEP < lessons.states) {
            self.keep_order();
        }
        self.is_stubborn &= !thorough || total.stubborn_successes * WORTHWHILE_ODDS >= transitions;
    }
}
