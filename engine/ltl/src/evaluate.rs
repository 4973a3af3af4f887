//! The meaning of a formula, on a run that ends in a cycle.

use racewalk_model::ir::{Expr, Formula};

/// Whether a formula holds on a run of `length` states, after the last of which comes the one at `cycle` again.
/// `atom` gives an expression's truth in the state at a position.
pub fn holds(formula: &Formula, length: usize, cycle: usize, atom: &dyn Fn(&Expr, usize) -> bool) -> bool {
    Run { length, cycle, atom }.truths(formula)[0]
}

struct Run<'a> {
    length: usize,
    cycle: usize,
    atom: &'a dyn Fn(&Expr, usize) -> bool,
}

impl Run<'_> {
    /// The formula's truth from each position on.
    fn truths(&self, formula: &Formula) -> Vec<bool> {
        let pairs = |left: &Formula, right: &Formula| self.truths(left).into_iter().zip(self.truths(right));
        let alone = |only: &Formula| self.truths(only).into_iter().map(|truth| (truth, truth));
        match formula {
            Formula::Atom(expr) => (0..self.length).map(|position| (self.atom)(expr, position)).collect(),
            Formula::Not(only) => self.truths(only).into_iter().map(|truth| !truth).collect(),
            Formula::And(left, right) => pairs(left, right).map(|(left, right)| left && right).collect(),
            Formula::Or(left, right) => pairs(left, right).map(|(left, right)| left || right).collect(),
            Formula::Implies(left, right) => pairs(left, right).map(|(left, right)| !left || right).collect(),
            Formula::Equivalent(left, right) => pairs(left, right).map(|(left, right)| left == right).collect(),
            Formula::Next(only) => {
                let truths = self.truths(only);
                [&truths[1..], &[truths[self.cycle]]].concat()
            }
            Formula::Always(only) => self.settle(alone(only), true, |now, _, next| now && next),
            Formula::Eventually(only) => self.settle(alone(only), false, |now, _, next| now || next),
            Formula::Until(a, b) => self.settle(pairs(a, b), false, |left, right, next| right || left && next),
            Formula::WeakUntil(a, b) => self.settle(pairs(a, b), true, |left, right, next| right || left && next),
            Formula::Release(a, b) => self.settle(pairs(a, b), true, |left, right, next| right && (left || next)),
        }
    }

    /// Works backwards from a value at infinity. One turn of the cycle settles the truth at its start.
    fn settle(
        &self,
        operands: impl Iterator<Item = (bool, bool)>,
        at_infinity: bool,
        step: fn(bool, bool, bool) -> bool,
    ) -> Vec<bool> {
        let operands: Vec<(bool, bool)> = operands.collect();
        let (mut truths, mut next) = (vec![false; self.length], at_infinity);
        for position in (0..self.length).chain(self.cycle..self.length).rev() {
            next = step(operands[position].0, operands[position].1, next);
            truths[position] = next;
        }
        truths
    }
}
