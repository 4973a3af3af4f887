//! Unfolding formulas into the ways in which they can be met, one state of a run at a time.
//!
//! A way says which literals hold now, which formulas must hold next, and which untils it puts off. A run satisfies a
//! formula if it has a sequence of ways in which no until is put off for ever.

use std::rc::Rc;

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;

use crate::Literal;
use crate::normal::{Id, Node, Normal};

/// The words of sets that one translation may handle, which takes about half a second.
const WORK: usize = 200_000_000;
/// What building a set costs besides its words.
const SET_OVERHEAD: usize = 64;

/// The formula's automaton would take too long to build.
#[derive(Debug)]
pub struct TooLarge;

/// What is left of [`WORK`].
pub struct Allowance(usize);

impl Allowance {
    pub fn new() -> Self {
        Self(WORK)
    }

    pub fn spend(&mut self, work: usize) -> Result<(), TooLarge> {
        self.0 = self.0.checked_sub(work).ok_or(TooLarge)?;
        Ok(())
    }
}

/// A way out of a state of the tableau.
pub struct Way {
    /// Sorted.
    pub literals: Vec<Literal>,
    /// A position in the tableau. `None` if nothing more is required.
    pub target: Option<usize>,
    /// The untils that it puts off, sorted.
    pub put_off: Vec<Id>,
}

/// The ways out of each state. The first state is that of the formula itself.
pub fn tableau(normal: &Normal, formula: Id, allowance: &mut Allowance) -> Result<Vec<Vec<Way>>, TooLarge> {
    let mut unfolder = Unfolder { normal, known: vec![None; normal.nodes.len()], allowance };
    let mut states: IndexSet<Vec<Id>> = IndexSet::from([vec![formula]]);
    let mut tableau = Vec::new();
    while let Some(formulas) = states.get_index(tableau.len()) {
        let mut terms = vec![unfolder.term([])];
        for &formula in formulas {
            let own = unfolder.terms(formula)?;
            terms = unfolder.both(&terms, &own)?;
        }
        let mut ways: Vec<(Way, Vec<Id>)> = terms.iter().map(|term| unfolder.way(term)).collect();
        let asks_less = |(way, next): &(Way, Vec<Id>), (other, other_next): &(Way, Vec<Id>)| {
            next.len() < other_next.len() && is_subset(next, other_next) && is_subset(&way.put_off, &other.put_off)
        };
        defer_to_better(&mut ways, |(way, _)| &mut way.literals, asks_less, unfolder.allowance)?;
        let numbered =
            |(way, next): (Way, Vec<Id>)| Way { target: (!next.is_empty()).then(|| states.insert_full(next).0), ..way };
        tableau.push(ways.into_iter().map(numbered).collect());
    }
    Ok(tableau)
}

/// Narrows or drops each choice where a better one is open too, as far as a conjunction of literals can say that. The
/// fewer choices an automaton has, the fewer copies of each state a search stores. `better` must be a strict order.
pub fn defer_to_better<T>(
    choices: &mut Vec<T>,
    literals: impl Fn(&mut T) -> &mut Vec<Literal>,
    better: impl Fn(&T, &T) -> bool,
    allowance: &mut Allowance,
) -> Result<(), TooLarge> {
    allowance.spend(choices.len() * (4 * choices.len() + 16 * SET_OVERHEAD))?;
    let guards: Vec<Vec<Literal>> = choices.iter_mut().map(|choice| literals(choice).clone()).collect();
    let narrowed = |position: usize| {
        let mut guard = guards[position].clone();
        for (_, rival) in choices.iter().zip(&guards).filter(|(other, _)| better(other, &choices[position])) {
            let mut extra = rival.iter().filter(|literal| guard.binary_search(literal).is_err());
            if let (only, None) = (extra.next()?.negated(), extra.next())
                && let Err(at) = guard.binary_search(&only)
            {
                guard.insert(at, only);
            }
        }
        Some(guard)
    };
    let mut narrowed = (0..choices.len()).map(narrowed).collect::<Vec<_>>().into_iter();
    choices.retain_mut(|choice| narrowed.next().flatten().map(|guard| *literals(choice) = guard).is_some());
    Ok(())
}

fn is_subset(some: &[Id], all: &[Id]) -> bool {
    some.iter().all(|id| all.binary_search(id).is_ok())
}

/// A way as a set of [`Need`]s, so that one which asks less than another is its subset.
type Term = FixedBitSet;

/// Each node has a bit for each of these in a term.
#[derive(Clone, Copy)]
enum Need {
    Now,
    Next,
    PutOff,
}

const NEEDS: usize = 3;

struct Unfolder<'a> {
    normal: &'a Normal,
    known: Vec<Option<Rc<[Term]>>>,
    allowance: &'a mut Allowance,
}

impl Unfolder<'_> {
    fn term(&self, needs: impl IntoIterator<Item = (Need, Id)>) -> Term {
        let mut term = Term::with_capacity(NEEDS * self.normal.nodes.len());
        term.extend(needs.into_iter().map(|(need, id)| NEEDS * id + need as usize));
        term
    }

    fn needs(term: &Term, need: Need) -> impl Iterator<Item = Id> {
        term.ones().filter(move |bit| bit % NEEDS == need as usize).map(|bit| bit / NEEDS)
    }

    fn literals(&self, term: &Term) -> Vec<Literal> {
        let literal = |id: Id| if let Node::Literal(literal) = self.normal.nodes[id] { Some(literal) } else { None };
        let mut literals: Vec<Literal> = Self::needs(term, Need::Now).filter_map(literal).collect();
        literals.sort();
        literals
    }

    fn terms(&mut self, id: Id) -> Result<Rc<[Term]>, TooLarge> {
        if let Some(known) = &self.known[id] {
            return Ok(known.clone());
        }
        self.allowance.spend(self.words())?;
        let terms = match self.normal.nodes[id] {
            Node::True => vec![self.term([])],
            Node::False => Vec::new(),
            Node::Literal(_) => vec![self.term([(Need::Now, id)])],
            Node::Next(operand) => {
                vec![self.term(self.normal.conjuncts(operand).into_iter().map(|part| (Need::Next, part)))]
            }
            Node::And(left, right) => {
                let (left, right) = (self.terms(left)?, self.terms(right)?);
                self.both(&left, &right)?
            }
            Node::Or(left, right) => {
                let either = [self.terms(left)?, self.terms(right)?].concat();
                self.weakest(either)?
            }
            Node::Until(left, right) => {
                let (left, right) = (self.terms(left)?, self.terms(right)?);
                let later = self.both(&left, &[self.term([(Need::Next, id), (Need::PutOff, id)])])?;
                self.weakest([&*right, &later].concat())?
            }
            Node::Release(left, right) => {
                let (left, right) = (self.terms(left)?, self.terms(right)?);
                self.both(&right, &[&*left, &[self.term([(Need::Next, id)])]].concat())?
            }
        };
        Ok(self.known[id].insert(terms.into()).clone())
    }

    fn both(&mut self, left: &[Term], right: &[Term]) -> Result<Vec<Term>, TooLarge> {
        self.allowance.spend(left.len() * right.len() * (8 * self.words() + SET_OVERHEAD))?;
        let unions = left.iter().flat_map(|left| right.iter().map(move |right| left | right));
        let consistent = |term: &Term| self.literals(term).windows(2).all(|pair| pair[0].atom != pair[1].atom);
        self.weakest(unions.filter(consistent).collect())
    }

    /// Drops each term that asks more than another.
    fn weakest(&mut self, mut terms: Vec<Term>) -> Result<Vec<Term>, TooLarge> {
        terms.sort_by_cached_key(|term| term.count_ones(..));
        let mut kept: Vec<Term> = Vec::new();
        for term in terms {
            self.allowance.spend((kept.len() + 8) * self.words())?;
            if !kept.iter().any(|weaker| weaker.is_subset(&term)) {
                kept.push(term);
            }
        }
        Ok(kept)
    }

    fn words(&self) -> usize {
        (NEEDS * self.normal.nodes.len()).div_ceil(64)
    }

    /// A term's way without its target, and the formulas of that target.
    fn way(&self, term: &Term) -> (Way, Vec<Id>) {
        // A release unfolds its right side anyway. Without this, `[]<>p` would have a state for each value of `p`.
        let implied = |id: Id| match self.normal.nodes[id] {
            Node::Release(_, right) => self.normal.conjuncts(right),
            _ => IndexSet::new(),
        };
        let implied: IndexSet<Id> = Self::needs(term, Need::Next).flat_map(implied).collect();
        let next = Self::needs(term, Need::Next).filter(|id| !implied.contains(id)).collect();
        (Way { literals: self.literals(term), target: None, put_off: Self::needs(term, Need::PutOff).collect() }, next)
    }
}
