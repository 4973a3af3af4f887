//! One walk, in fixed memory.

use std::cmp::Ordering;

use racewalk_model::space::{Fault, StateSpace};
use racewalk_report::Reason;

use super::DeepError;
use super::bits::BitStore;
use super::moves::{Cursor, Moves, hash_after, overlap};
use super::novelty::Novelty;
use super::order::Order;
use super::plan::{Gait, Plan};
use super::shorten::shortened;
use super::stepper::Stepper;
use crate::{Charge, Counts, Monitor, Sought};

/// A dive keeps this many of a new state's steps for the way back, which in a large space it seldom takes. If it needs
/// more it expands the state again, and then keeps that many.
const FIRST_KEPT: usize = 4;
const LATER_KEPT: usize = 256;
/// The effort between two reports, which is about a millisecond.
const REPORT_EFFORT: u64 = 1 << 19;
/// What it costs to hash, look up and score a successor, in units of effort.
const SUCCESSOR_EFFORT: u64 = 8;
/// The parts of a score that say that a step brings news, and that it follows the lead.
const NEWS: u64 = 1 << 63;
const FOLLOWS: u64 = 1 << 62;
/// A restless dive jumps back when it has taken back this many steps more than its path has.
const RESTLESS_RETREATS: usize = 256;
/// A climb's sally has this many steps, times the highest power of two that divides its number.
const SALLY_STEPS: usize = 4;

/// How a walk has ended.
pub enum End {
    /// It stands in a state with these errors.
    Error(Vec<Fault>),
    /// It has expanded every state, but for any that its store has mistaken for others.
    Exhausted,
    Unfinished,
}

/// What a walk has done so far.
#[derive(Default)]
pub struct Logbook {
    pub counts: Counts,
    /// The hashes of new states that are below the threshold. The listener empties the one and sets the other.
    pub sample: Vec<u64>,
    pub threshold: u64,
    pub has_widened: bool,
    /// The highest [census](Plan::census) so far.
    pub most_processes: usize,
}

/// Hears of a walk at its start, now and then, and at its end. It says whether to go on.
type Listener<'l> = &'l mut dyn FnMut(&mut Logbook) -> bool;

/// A walk that must end at once does so through `?`.
type Going<T> = Result<T, Result<End, Reason>>;

pub struct Walker<'a, S: StateSpace> {
    pub stepper: Stepper<'a, S>,
    plan: Plan,
    here: Cursor,
    /// The steps from the first state to here.
    path: Moves,
    seen: BitStore,
    novelty: Option<Novelty>,
    /// The position in the path of a step whose like goes before others.
    lead: Option<usize>,
    /// The steps from here, their ranks if there is a focus, and the score and the index of those worth taking.
    options: Moves,
    ranks: Vec<u32>,
    scores: Vec<(u64, usize)>,
    logbook: Logbook,
    next_report: u64,
    memory: Charge,
}

/// A state on the path of a dive.
struct Fork {
    /// How many of its steps wait on the stack.
    waiting: u16,
    has_more: bool,
}

/// A state on the path of a climb that has brought news.
struct Camp {
    depth: usize,
    /// The number of the latest sally from it.
    sallies: u32,
}

impl<'a, S: StateSpace> Walker<'a, S> {
    pub fn new(space: S, mut plan: Plan, monitor: &'a Monitor<'a>) -> Self {
        Self {
            memory: monitor.budget.charge(plan.bytes()),
            here: Cursor::new(space.initial()),
            stepper: Stepper::new(space, monitor),
            path: Moves::default(),
            seen: BitStore::new(plan.store_bytes, plan.dice.roll()),
            novelty: plan.interest.map(|interest| Novelty::new(interest, plan.values_bytes())),
            options: Moves::default(),
            lead: None,
            ranks: Vec::new(),
            scores: Vec::new(),
            logbook: Logbook::default(),
            next_report: 0,
            plan,
        }
    }

    /// Walks until it meets an error that is sought. It [confirms](StateSpace::confirm) no state twice.
    pub fn run(&mut self, sought: Sought, listener: Listener) -> Result<End, Reason> {
        let end = match self.plan.gait {
            Gait::Dive { is_restless } => self.dive(is_restless, sought, listener),
            Gait::Climb { sallies } => self.climb(sallies, sought, listener),
        };
        self.report(listener);
        end.or_else(|early| early)
    }

    /// Gives up the walk's memory.
    pub fn into_stepper(self) -> Stepper<'a, S> {
        self.stepper
    }

    /// Takes what [`End::Error`] has given, and keeps the run as it was walked.
    pub fn into_plain_error(self, faults: Vec<Fault>) -> DeepError<S> {
        DeepError::new(self.stepper.space, &self.path, faults)
    }

    /// The same with a run that is shortened.
    pub fn into_error(self, faults: Vec<Fault>) -> DeepError<S> {
        let Self { stepper, path, seen, novelty, memory, .. } = self;
        drop((seen, novelty));
        let error = shortened(stepper, path, faults);
        drop(memory);
        error
    }

    fn dive(&mut self, is_restless: bool, sought: Sought, listener: Listener) -> Going<End> {
        let (mut forks, mut waiting) = (Vec::<Fork>::new(), Moves::default());
        let (mut is_cut, mut retreats) = (self.plan.focus.is_some(), 0);
        loop {
            let kept = if self.look(sought, listener)? { FIRST_KEPT } else { LATER_KEPT };
            if !self.may_go_deeper(waiting.bytes() + size_of_val(forks.as_slice())) {
                is_cut |= !self.scores.is_empty() && self.path.len() < self.plan.horizon;
                self.scores.clear();
            }
            let dropped = self.scores.len().saturating_sub(kept);
            if dropped > 0 {
                self.scores.select_nth_unstable(dropped);
            }
            let best = &mut self.scores[dropped..];
            best.sort_unstable();
            best.iter().for_each(|&(_, index)| waiting.push(self.options.get(index)));
            forks.push(Fork { waiting: best.len() as u16, has_more: dropped > 0 });

            while let Some(fork) = forks.last_mut() {
                if fork.waiting > 0 {
                    fork.waiting -= 1;
                    let is_new = !self.seen.contains(self.here.hash_after(waiting.last()));
                    if is_new {
                        self.path.push(waiting.last());
                    }
                    waiting.pop();
                    if is_new {
                        self.advance();
                        break;
                    }
                } else if forks.pop().is_some_and(|fork| fork.has_more) {
                    break;
                } else if forks.is_empty() {
                    return Ok(if is_cut { End::Unfinished } else { End::Exhausted });
                } else {
                    retreats += 1;
                    if is_restless && retreats > RESTLESS_RETREATS + forks.len() {
                        let given_up = forks.drain(1 + self.plan.dice.roll() as usize % forks.len()..);
                        given_up.flat_map(|fork| 0..fork.waiting).for_each(|_| waiting.pop());
                        (is_cut, retreats) = (true, 0);
                    }
                    self.retreat_to(forks.len() - 1);
                }
            }
        }
    }

    /// In a large space a dive never takes back a wrong choice, such as one that resets a counter. A climb takes back
    /// whatever has led to no news, and tries again. What has worked once is likely to work again, so many sallies keep
    /// the order that brought the latest news, or prefer steps like the one that did.
    fn climb(&mut self, most_sallies: u32, sought: Sought, listener: Listener) -> Going<End> {
        let (mut camps, mut proven) = (vec![Camp { depth: 0, sallies: 1 }], self.plan.order);
        loop {
            self.look(sought, listener)?;
            let may_go_deeper = self.may_go_deeper(size_of_val(camps.as_slice()));
            let camp = camps.last().expect("the climb ends with its last camp");
            if let Some(&(score, index)) = self.scores.iter().max()
                && may_go_deeper
                && (score >= NEWS || self.path.len() < camp.depth + (SALLY_STEPS << camp.sallies.trailing_zeros()))
            {
                self.path.push(self.options.get(index));
                self.advance();
                if score >= NEWS {
                    camps.push(Camp { depth: self.path.len(), sallies: 1 });
                    (proven, self.lead) = (self.plan.order, self.lead.map(|_| self.path.len() - 1));
                }
                continue;
            }
            camps.pop_if(|camp| camp.sallies >= most_sallies);
            let Some(camp) = camps.last_mut() else { return Ok(End::Unfinished) };
            camp.sallies += 1;
            self.retreat_to(camp.depth);
            let (fresh, news) = (Order::draw(&mut self.plan.dice), camp.depth.checked_sub(1));
            let ways = [(Order::Random, news), (fresh, news), (proven, None), (fresh, None)];
            (self.plan.order, self.lead) = self.plan.dice.pick(&ways);
        }
    }

    fn may_go_deeper(&self, other_bytes: usize) -> bool {
        self.path.len() < self.plan.depth.min(self.plan.horizon)
            && self.path.bytes() + other_bytes < self.plan.stack_bytes
    }

    /// Takes the step that has just been added to the path.
    #[inline(always)]
    fn advance(&mut self) {
        if let Some(novelty) = &mut self.novelty {
            novelty.note(&self.here.vector, self.path.last());
        }
        self.here.flip(self.path.last());
    }

    #[inline(always)]
    fn retreat_to(&mut self, depth: usize) {
        while self.path.len() > depth {
            self.here.flip(self.path.last());
            self.path.pop();
        }
    }

    /// Expands the state here and scores its steps. It tells whether the state is new.
    fn look(&mut self, sought: Sought, listener: Listener) -> Going<bool> {
        if self.stepper.spent >= self.next_report {
            self.next_report = self.stepper.spent + REPORT_EFFORT;
            self.stepper.monitor().poll().map_err(Err)?;
            if !self.report(listener) {
                return Err(Ok(End::Unfinished));
            }
        }
        if self.stepper.spent >= self.plan.effort || self.logbook.counts.states >= self.seen.capacity() {
            return Err(Ok(End::Unfinished));
        }
        let is_new = self.seen.insert(self.here.hash);
        let (faults, successors) = self.score_steps(sought).map_err(Err)?;
        self.stepper.spent += SUCCESSOR_EFFORT * successors;
        if is_new {
            self.stepper.space.confirm(&mut self.stepper.scratch);
            let Logbook { counts, sample, threshold, most_processes, .. } = &mut self.logbook;
            *most_processes = self.plan.census.map_or(0, |census| census(&self.here.vector).max(*most_processes));
            counts.states += 1;
            counts.transitions += successors;
            counts.depth = counts.depth.max(self.path.len() as u64);
            if self.here.hash < *threshold {
                sample.push(self.here.hash);
            }
        }
        if faults.is_empty() { Ok(is_new) } else { Err(Ok(End::Error(faults))) }
    }

    /// Gives the errors here that are sought, and the number of successors.
    #[inline(always)]
    fn score_steps(&mut self, sought: Sought) -> Result<(Vec<Fault>, u64), Reason> {
        let Self { stepper, plan, here, path, seen, novelty, lead, options, ranks, scores, .. } = self;
        let (hash, may_step, lead) = (here.hash, path.len() < plan.horizon, lead.map(|position| path.get(position)));
        let focus = plan.focus.filter(|focus| path.len() >= focus.from_depth);
        options.clear();
        ranks.clear();
        scores.clear();
        stepper.expand(&mut here.vector, |from, expansion| {
            expansion.successors.chunks_exact(from.len()).for_each(|to| options.push_between(from, to));
            if let Some(focus) = focus {
                ranks.extend(options.iter().map(|step| focus.rank(from, step)));
            }
            let highest = ranks.iter().max();
            for (index, step) in options.iter().enumerate().filter(|&(index, _)| ranks.get(index) == highest) {
                if step.is_empty()
                    || matches!(plan.gait, Gait::Dive { .. }) && seen.contains(hash_after(hash, from, step))
                {
                    continue;
                }
                let to = &expansion.successors[index * from.len()..][..from.len()];
                let growth = plan.census.map_or(Ordering::Equal, |census| census(to).cmp(&census(from)));
                if growth.is_lt() {
                    continue;
                }
                let is_news = growth.is_gt() || novelty.as_ref().is_some_and(|novelty| novelty.is_news(from, step));
                let follows = lead.is_some_and(|lead| overlap(from, step, lead));
                let score = plan.order.score(index, from, step, &mut plan.dice);
                scores.push((score + NEWS * u64::from(is_news) + FOLLOWS * u64::from(follows), index));
            }
            let faults = expansion.faults.iter().map(|&(_, fault)| fault);
            let faults = faults.filter(|&fault| sought(fault) && (may_step || !fault.takes_step()));
            (faults.collect(), options.len() as u64)
        })
    }

    fn report(&mut self, listener: Listener) -> bool {
        self.logbook.has_widened = self.stepper.has_widened;
        listener(&mut self.logbook)
    }
}
