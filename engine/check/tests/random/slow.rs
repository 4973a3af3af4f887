//! A slow, obvious checker of formulas, which shares only the interpreter with the real one.
//!
//! It pairs each state with every guess at which temporal subformulas hold in the next state, as Lichtenstein and Pnueli
//! do. Then it throws pairs away until each that is left can reach every kind of edge that a counterexample needs.

use std::collections::{BTreeSet, HashMap};

use racewalk_model::interp::{Interpreter, State, Wanted};
use racewalk_model::ir::Formula::{self, *};
use racewalk_model::space::Unlimited;

const MOST_STATES: usize = 600;

pub struct Graph<'a> {
    interpreter: &'a Interpreter<'a>,
    states: Vec<State>,
    /// By state, each step's target, and the processes that are ready but take no part in it.
    steps: Vec<Vec<(usize, BTreeSet<usize>)>>,
    /// By state, whether nothing can move.
    has_ended: Vec<bool>,
    pub has_run_time_errors: bool,
}

impl<'a> Graph<'a> {
    /// `None` if the model is too large, or cannot even start.
    pub fn new(interpreter: &'a Interpreter<'a>) -> Option<Self> {
        let states = vec![interpreter.initial().ok()?];
        let mut numbers = HashMap::from([(states[0].clone(), 0)]);
        let mut graph =
            Self { interpreter, states, steps: Vec::new(), has_ended: Vec::new(), has_run_time_errors: false };
        while let Some(state) = graph.states.get(graph.steps.len()) {
            let steps = interpreter.steps(state, Wanted::All, &Unlimited).ok()?;
            let cut = || {
                steps
                    .failures
                    .iter()
                    .filter(|failure| failure.fault.kind().cuts_run_short())
                    .map(|failure| &failure.path)
            };
            let is_cut = cut().next().is_some();
            let ready: BTreeSet<usize> =
                steps.taken.iter().chain(cut()).map(|path| path.executed().next().unwrap().pid).collect();
            let mut own = Vec::new();
            for path in &steps.taken {
                let target = *numbers.entry(path.end()?.clone()).or_insert(graph.states.len());
                graph.states.extend(path.end().filter(|_| target == graph.states.len()).cloned());
                own.push((target, &ready - &path.executed().map(|executed| executed.pid).collect()));
            }
            graph.has_ended.push(own.is_empty() && !is_cut);
            graph.has_run_time_errors |= is_cut;
            graph.steps.push(own);
            if graph.states.len() > MOST_STATES {
                return None;
            }
        }
        Some(graph)
    }

    /// Whether the formula is false on some endless run.
    pub fn breaks(&self, formula: &Formula, fair: bool, repeats_end: bool) -> bool {
        let mut temporal = Vec::new();
        collect(formula, &mut temporal);
        let guesses = 1 << temporal.len();
        let pairs = || (0..self.states.len()).flat_map(|state| (0..guesses).map(move |guess| (state, guess)));
        let pair = |(state, guess): (usize, usize)| Pair { graph: self, temporal: &temporal, state, guess };

        // The guess that a pair confirms for the state before it, and the eventualities that it leaves open.
        let bits = |test: &dyn Fn(&Formula) -> bool| {
            (0..temporal.len()).map(|at| usize::from(test(temporal[at])) << at).sum::<usize>()
        };
        let confirms: Vec<usize> = pairs()
            .map(pair)
            .map(|at| bits(&|part| at.truth(if let Next(inner) = part { inner } else { part })))
            .collect();
        let open: Vec<usize> = pairs().map(pair).map(|at| bits(&|part| at.leaves_open(part))).collect();
        let mut edges: Vec<(usize, usize, u64)> = Vec::new();
        for (from, (state, guess)) in pairs().enumerate() {
            let repeat = (repeats_end && self.has_ended[state]).then(|| (state, BTreeSet::new()));
            for (target, left_out) in self.steps[state].iter().chain(&repeat) {
                let unfair: u64 = left_out.iter().filter(|_| fair).map(|pid| 1 << (16 + pid)).sum();
                let fitting = (target * guesses..(target + 1) * guesses).filter(|&to| confirms[to] == guess);
                edges.extend(fitting.map(|to| (from, to, open[from] as u64 | unfair)));
            }
        }

        let debts = edges.iter().fold(1 << 63, |all, edge| all | edge.2);
        let mut alive = vec![true; open.len()];
        loop {
            let before = alive.clone();
            for debt in (0..64).map(|bit| 1_u64 << bit).filter(|debt| debts & debt != 0) {
                edges.retain(|&(from, to, _)| alive[from] && alive[to]);
                alive.fill(false);
                while edges
                    .iter()
                    .rev()
                    .filter(|&&(from, to, owed)| {
                        (owed & debt == 0 || alive[to]) && !std::mem::replace(&mut alive[from], true)
                    })
                    .count()
                    > 0
                {}
            }
            if alive == before {
                return (0..guesses).any(|guess| alive[guess] && !pair((0, guess)).truth(formula));
            }
        }
    }
}

fn collect<'f>(formula: &'f Formula, temporal: &mut Vec<&'f Formula>) {
    match formula {
        Atom(_) => {}
        Not(only) | Next(only) | Always(only) | Eventually(only) => collect(only, temporal),
        And(a, b) | Or(a, b) | Implies(a, b) | Equivalent(a, b) | Until(a, b) | WeakUntil(a, b) | Release(a, b) => {
            collect(a, temporal);
            collect(b, temporal);
        }
    }
    if !matches!(formula, Atom(_) | Not(_) | And(..) | Or(..) | Implies(..) | Equivalent(..))
        && !temporal.contains(&formula)
    {
        temporal.push(formula);
    }
}

struct Pair<'a> {
    graph: &'a Graph<'a>,
    temporal: &'a [&'a Formula],
    state: usize,
    guess: usize,
}

impl Pair<'_> {
    fn truth(&self, formula: &Formula) -> bool {
        let next = || self.guess >> self.temporal.iter().position(|&part| part == formula).unwrap() & 1 == 1;
        match formula {
            Atom(expr) => self.graph.interpreter.holds(&self.graph.states[self.state], expr).unwrap(),
            Not(a) => !self.truth(a),
            And(a, b) => self.truth(a) && self.truth(b),
            Or(a, b) => self.truth(a) || self.truth(b),
            Implies(a, b) => !self.truth(a) || self.truth(b),
            Equivalent(a, b) => self.truth(a) == self.truth(b),
            Next(_) => next(),
            Always(a) => self.truth(a) && next(),
            Eventually(a) => self.truth(a) || next(),
            Until(a, b) | WeakUntil(a, b) => self.truth(b) || self.truth(a) && next(),
            Release(a, b) => self.truth(b) && (self.truth(a) || next()),
        }
    }

    /// Whether the formula's value here rests on something that has yet to happen.
    fn leaves_open(&self, formula: &Formula) -> bool {
        match formula {
            Eventually(goal) | Until(_, goal) => self.truth(formula) && !self.truth(goal),
            Always(kept) | Release(_, kept) => !self.truth(formula) && self.truth(kept),
            WeakUntil(kept, _) => !self.truth(formula) && self.truth(kept),
            _ => false,
        }
    }
}
