//! The automaton of a random formula against the formula's own meaning, on random runs.

use std::collections::BTreeSet;

use fastrand::Rng;
use racewalk_ltl::{Automaton, holds};
use racewalk_model::ir::Formula::{self, *};
use racewalk_model::ir::{Expr, UnaryOp};

fn atom(number: usize) -> Box<Formula> {
    Box::new(Atom(Expr::Message(number)))
}

fn formula(rng: &mut Rng, depth: u8) -> Box<Formula> {
    if depth == 0 || rng.u8(..8) == 0 {
        return match rng.u8(..20) {
            0 => Box::new(Atom(Expr::Const(rng.i32(0..2)))),
            1..4 => Box::new(Atom(Expr::Message(rng.usize(..3)).negated())),
            _ => atom(rng.usize(..3)),
        };
    }
    let left = formula(rng, depth - 1);
    Box::new(match rng.usize(..13) {
        unary @ ..6 => [Not, Next, Always, Always, Eventually, Eventually][unary](left),
        binary => [And, Or, Implies, Equivalent, Until, WeakUntil, Release][binary - 6](left, formula(rng, depth - 1)),
    })
}

/// A state is a bit for each atom.
fn truth(expr: &Expr, state: u32) -> bool {
    match expr {
        Expr::Message(bit) => state >> bit & 1 == 1,
        Expr::Unary(UnaryOp::Not, operand) => !truth(operand, state),
        other => *other == Expr::Const(1),
    }
}

fn accepts(automaton: &Automaton, run: &[u32], cycle: usize) -> bool {
    let open = |(state, position): (usize, usize)| {
        automaton.states[state].transitions.iter().filter(move |transition| {
            transition
                .literals
                .iter()
                .all(|literal| truth(&automaton.atoms[literal.atom], run[position]) == literal.is_true)
        })
    };
    let after = |start: (usize, usize), allowed: &dyn Fn(usize) -> bool| {
        let (mut seen, mut stack) = (BTreeSet::new(), vec![start]);
        while let Some(pair) = stack.pop() {
            let position = if pair.1 + 1 == run.len() { cycle } else { pair.1 + 1 };
            let targets = open(pair).filter_map(|transition| transition.target).filter(|&target| allowed(target));
            stack.extend(targets.map(|target| (target, position)).filter(|&next| seen.insert(next)));
        }
        seen
    };
    after((0, 0), &|_| true).into_iter().chain([(0, 0)]).any(|pair| {
        let state = &automaton.states[pair.0];
        let in_zone = |other: usize| state.zone.is_some() && automaton.states[other].zone == state.zone;
        open(pair).any(|transition| transition.target.is_none())
            || state.accepting && after(pair, &in_zone).contains(&pair)
    })
}

#[test]
fn an_automaton_accepts_exactly_the_runs_that_break_its_formula() {
    let mut broken = 0;
    for seed in 0..3000 {
        let mut rng = Rng::with_seed(seed);
        let formula = formula(&mut rng, 2 + (seed % 3) as u8);
        let automaton = Automaton::of_violations(&formula).unwrap();
        for _ in 0..20 {
            let run: Vec<u32> = (0..rng.usize(1..7)).map(|_| rng.u32(..8)).collect();
            let cycle = rng.usize(..run.len());
            let is_true = holds(&formula, run.len(), cycle, &|expr, position| truth(expr, run[position]));
            assert_ne!(accepts(&automaton, &run, cycle), is_true, "seed {seed}: {formula:?} on {run:?} from {cycle}");
            broken += usize::from(!is_true);
        }
    }
    assert!((20_000..40_000).contains(&broken), "{broken}");
}

#[test]
fn the_operators_mean_what_the_textbooks_say() {
    let on = |formula: Formula, run: &[u32], cycle| holds(&formula, run.len(), cycle, &|expr, at| truth(expr, run[at]));
    let (p, q) = (|| atom(0), || atom(1));
    assert!(
        on(Until(p(), q()), &[1, 1, 2, 0], 3) && !on(Until(p(), q()), &[1, 0, 2], 2) && !on(Until(p(), q()), &[1], 0)
    );
    assert!(on(WeakUntil(p(), q()), &[1], 0) && !on(WeakUntil(p(), q()), &[1, 0], 0));
    assert!(
        on(Release(p(), q()), &[2, 3, 0], 2) && !on(Release(p(), q()), &[2, 1], 1) && on(Release(p(), q()), &[2], 0)
    );
    assert!(on(Always(Box::new(Eventually(p()))), &[0, 1, 0], 1) && !on(Always(Box::new(Eventually(p()))), &[1, 0], 1));
    assert!(on(Next(Box::new(Next(p()))), &[1, 0], 0) && !on(Next(Box::new(Next(p()))), &[1, 0], 1));
}

fn assuming_fairness(assumptions: usize) -> Formula {
    let often = |number| Box::new(Always(Box::new(Eventually(atom(number)))));
    Implies((1..=assumptions).map(often).reduce(|left, right| Box::new(And(left, right))).unwrap(), often(0))
}

#[test]
fn assumptions_of_fairness_cost_one_state_each() {
    assert_eq!(Automaton::of_violations(&assuming_fairness(8)).unwrap().states.len(), 11);
}

#[test]
fn a_formula_with_a_huge_automaton_is_refused() {
    assert!(Automaton::of_violations(&assuming_fairness(40)).is_err());
    let some = (0..40).map(|number| Box::new(Always(atom(number)))).reduce(|left, right| Box::new(Or(left, right)));
    assert!(Automaton::of_violations(&some.unwrap()).is_err());
}
