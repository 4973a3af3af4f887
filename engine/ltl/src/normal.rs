//! Negation normal form, in which equal subformulas are one node.

use indexmap::IndexSet;
use racewalk_model::ir::{Expr, Formula, UnaryOp};

use crate::Literal;

/// A position in [`Normal::nodes`].
pub type Id = usize;

pub const TRUE: Id = 0;
pub const FALSE: Id = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    True,
    False,
    Literal(Literal),
    And(Id, Id),
    Or(Id, Id),
    Next(Id),
    Until(Id, Id),
    Release(Id, Id),
}

pub struct Normal {
    pub atoms: IndexSet<Expr>,
    pub nodes: IndexSet<Node>,
}

/// A formula and its negation. Building both at once keeps nested equivalences linear.
#[derive(Clone, Copy)]
struct Pair {
    yes: Id,
    no: Id,
}

impl Pair {
    const TRUE: Self = Self { yes: TRUE, no: FALSE };

    fn not(self) -> Self {
        Self { yes: self.no, no: self.yes }
    }
}

impl Normal {
    /// The nodes of a formula, and the one of its negation.
    pub fn of_negation(formula: &Formula) -> (Self, Id) {
        let mut normal = Self { atoms: IndexSet::new(), nodes: IndexSet::from([Node::True, Node::False]) };
        let negation = normal.pair(formula).no;
        (normal, negation)
    }

    /// The formulas whose conjunction a node is.
    pub fn conjuncts(&self, id: Id) -> IndexSet<Id> {
        let (mut parts, mut next) = (IndexSet::from([id]), 0);
        while let Some(&part) = parts.get_index(next) {
            if let Node::And(left, right) = self.nodes[part] {
                parts.extend([left, right]);
            }
            next += 1;
        }
        parts.retain(|&part| !matches!(self.nodes[part], Node::And(..) | Node::True));
        parts
    }

    fn pair(&mut self, formula: &Formula) -> Pair {
        let (left, right) = match formula {
            Formula::Atom(atom) => return self.atom(atom),
            Formula::Not(only) | Formula::Next(only) | Formula::Always(only) | Formula::Eventually(only) => {
                (Pair::TRUE, self.pair(only))
            }
            Formula::And(left, right)
            | Formula::Or(left, right)
            | Formula::Implies(left, right)
            | Formula::Equivalent(left, right)
            | Formula::Until(left, right)
            | Formula::WeakUntil(left, right)
            | Formula::Release(left, right) => (self.pair(left), self.pair(right)),
        };
        match formula {
            Formula::Atom(_) => unreachable!("it has no operands"),
            Formula::Not(_) => right.not(),
            Formula::Next(_) => Pair { yes: self.node(Node::Next(right.yes)), no: self.node(Node::Next(right.no)) },
            Formula::Always(_) => self.until(left, right.not()).not(),
            Formula::Eventually(_) | Formula::Until(..) => self.until(left, right),
            Formula::And(..) => self.and(left, right),
            Formula::Or(..) => self.and(left.not(), right.not()).not(),
            Formula::Implies(..) => self.and(left, right.not()).not(),
            Formula::Equivalent(..) => {
                let (both, neither) = (self.and(left, right), self.and(left.not(), right.not()));
                let (only_left, only_right) = (self.and(left, right.not()), self.and(left.not(), right));
                Pair {
                    yes: self.node(Node::Or(both.yes, neither.yes)),
                    no: self.node(Node::Or(only_left.yes, only_right.yes)),
                }
            }
            Formula::WeakUntil(..) => {
                let neither = self.and(left.not(), right.not());
                self.until(right.not(), neither).not()
            }
            Formula::Release(..) => self.until(left.not(), right.not()).not(),
        }
    }

    fn atom(&mut self, expr: &Expr) -> Pair {
        match expr {
            Expr::Const(0) => Pair::TRUE.not(),
            Expr::Const(_) => Pair::TRUE,
            Expr::Unary(UnaryOp::Not, operand) => self.atom(operand).not(),
            _ => {
                let (atom, _) = self.atoms.insert_full(expr.clone());
                let [yes, no] = [true, false].map(|is_true| self.node(Node::Literal(Literal { atom, is_true })));
                Pair { yes, no }
            }
        }
    }

    fn and(&mut self, left: Pair, right: Pair) -> Pair {
        Pair { yes: self.node(Node::And(left.yes, right.yes)), no: self.node(Node::Or(left.no, right.no)) }
    }

    fn until(&mut self, left: Pair, right: Pair) -> Pair {
        Pair { yes: self.node(Node::Until(left.yes, right.yes)), no: self.node(Node::Release(left.no, right.no)) }
    }

    /// A node that means the same as this one.
    fn node(&mut self, node: Node) -> Id {
        match node {
            Node::And(FALSE, _) | Node::And(_, FALSE) => FALSE,
            Node::Or(TRUE, _) | Node::Or(_, TRUE) => TRUE,
            Node::And(TRUE, other) | Node::And(other, TRUE) | Node::Or(FALSE, other) | Node::Or(other, FALSE) => other,
            Node::Until(FALSE, right) | Node::Release(TRUE, right) => right,
            Node::Next(constant @ (TRUE | FALSE))
            | Node::Until(_, constant @ (TRUE | FALSE))
            | Node::Release(_, constant @ (TRUE | FALSE)) => constant,
            Node::And(left, right) | Node::Or(left, right) | Node::Until(left, right) | Node::Release(left, right)
                if left == right =>
            {
                left
            }
            Node::Until(left, right) if matches!(self.nodes[right], Node::Until(inner, _) if inner == left) => right,
            Node::Release(left, right) if matches!(self.nodes[right], Node::Release(inner, _) if inner == left) => {
                right
            }
            _ => self.nodes.insert_full(node).0,
        }
    }
}
