//! The automaton of a formula's counterexamples.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use racewalk_model::ir::{Expr, Formula};

use crate::components;
use crate::normal::{FALSE, Id, Node, Normal, TRUE};
use crate::tableau::{Allowance, TooLarge, Way, defer_to_better, tableau};

/// The most transitions of an automaton. Each is compiled.
const TRANSITIONS: usize = 50_000;

/// It reads the states of a run, from its own first state on. It accepts the run if it can take a transition without a
/// target, or stay in one zone for ever and pass accepting states again and again.
#[derive(Debug)]
pub struct Automaton {
    /// The expressions that its literals are about.
    pub atoms: Vec<Expr>,
    /// There is at least one.
    pub states: Vec<State>,
    /// Whether it may tell a run from one in which a state is repeated.
    pub counts_steps: bool,
}

/// A state of an [`Automaton`].
#[derive(Debug, Default)]
#[expect(missing_docs, reason = "the automaton's comment says what they mean")]
pub struct State {
    pub transitions: Vec<Transition>,
    pub zone: Option<u32>,
    pub accepting: bool,
}

/// A way on.
#[derive(Debug)]
pub struct Transition {
    /// All must hold. They are sorted, which is the order in which the formula names them.
    pub literals: Vec<Literal>,
    /// `None` if the run is accepted however it goes on.
    pub target: Option<usize>,
}

/// An atom or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Literal {
    /// A position in [`Automaton::atoms`].
    pub atom: usize,
    /// The value that it must have.
    pub is_true: bool,
}

impl Literal {
    pub(crate) fn negated(self) -> Self {
        Self { is_true: !self.is_true, ..self }
    }
}

impl Automaton {
    /// The automaton that accepts exactly the runs on which a formula is false.
    pub fn of_violations(formula: &Formula) -> Result<Self, TooLarge> {
        let (normal, negation) = Normal::of_negation(formula);
        let states = unanswered_request(&normal, negation).map_or_else(|| general(&normal, negation), Ok)?;
        Ok(Self::new(normal, states))
    }

    /// A Büchi automaton for the runs on which a formula is true: no cycle through an accepting state leaves its zone.
    pub fn buchi(formula: &Formula) -> Result<Self, TooLarge> {
        let (normal, itself) = Normal::of_negation(&Formula::Not(Box::new(formula.clone())));
        let states = general(&normal, itself)?;
        Ok(Self::new(normal, states))
    }

    fn new(normal: Normal, states: Vec<State>) -> Self {
        let counts_steps = normal.nodes.iter().any(|node| matches!(node, Node::Next(_)));
        Self { atoms: normal.atoms.into_iter().collect(), states, counts_steps }
    }
}

fn general(normal: &Normal, formula: Id) -> Result<Vec<State>, TooLarge> {
    let mut allowance = Allowance::new();
    with_one_acceptance(&tableau(normal, formula, &mut allowance)?, &mut allowance)
}

/// The commonest formulas, `[](p -> <>q)` and `[]<>q`, need no guess at which request will be the unanswered one. It is
/// enough to know whether one is open, and a search then stores most states once and not twice.
fn unanswered_request(normal: &Normal, negation: Id) -> Option<Vec<State>> {
    let literal = |id: Id| if let Node::Literal(literal) = normal.nodes[id] { Some(literal) } else { None };
    let Node::Until(TRUE, some_time) = normal.nodes[negation] else { return None };
    let (request, from_then_on) = match normal.nodes[some_time] {
        Node::And(request, rest) => (Some(literal(request)?), rest),
        _ => (None, some_time),
    };
    let Node::Release(FALSE, unanswered) = normal.nodes[from_then_on] else { return None };
    let unanswered = literal(unanswered)?;

    let to = |target: usize, literals: Vec<Literal>| Transition { literals, target: Some(target) };
    let while_open = |given: Option<Literal>| {
        let with = |literal: Literal| given.into_iter().chain([literal]).collect();
        [to(0, with(unanswered.negated())), to(1, with(unanswered))]
    };
    let unasked = request.map(|request| to(0, vec![request.negated()]));
    let idle = State { transitions: unasked.into_iter().chain(while_open(request)).collect(), ..State::default() };
    Some(vec![idle, State { transitions: while_open(None).into(), zone: Some(0), accepting: true }])
}

/// What a strongly connected part of a tableau is good for.
#[derive(Clone, Default)]
struct Part {
    /// The untils that its inner ways put off, if a run can stay in it without putting any off for ever.
    untils: Option<Vec<Id>>,
    /// Whether some run from it is accepted.
    is_useful: bool,
}

fn parts(tableau: &[Vec<Way>], part_of: &[usize]) -> Vec<Part> {
    let mut ways: Vec<Vec<&Way>> = vec![Vec::new(); tableau.len()];
    tableau.iter().zip(part_of).for_each(|(own, &part)| ways[part].extend(own));
    let mut parts: Vec<Part> = Vec::new();
    for (part, ways) in ways.into_iter().enumerate() {
        let (inner, leaving): (Vec<&Way>, Vec<&Way>) =
            ways.into_iter().partition(|way| way.target.is_some_and(|target| part_of[target] == part));
        let untils: BTreeSet<Id> = inner.iter().flat_map(|way| &way.put_off).copied().collect();
        let accepts = !inner.is_empty() && untils.iter().all(|id| inner.iter().any(|way| !way.put_off.contains(id)));
        let leads_on = leaving.iter().any(|way| way.target.is_none_or(|target| parts[part_of[target]].is_useful));
        parts.push(Part { untils: accepts.then(|| untils.into_iter().collect()), is_useful: accepts || leads_on });
    }
    parts
}

/// A state of a tableau, and how many of its part's untils have been met in turn. It accepts when all have.
type Pair = (usize, usize);

fn with_one_acceptance(tableau: &[Vec<Way>], allowance: &mut Allowance) -> Result<Vec<State>, TooLarge> {
    let edges = tableau
        .iter()
        .enumerate()
        .flat_map(|(from, ways)| ways.iter().filter_map(move |way| Some((from, way.target?))));
    let part_of = components(tableau.len(), edges);
    let parts = parts(tableau, &part_of);

    let mut pairs: IndexSet<Pair> = IndexSet::from([(0, 0)]);
    let (mut states, mut total) = (Vec::new(), 0);
    while let Some(&(from, met)) = pairs.get_index(states.len()) {
        let untils = parts[part_of[from]].untils.as_deref();
        let accepting = untils.is_some_and(|untils| met == untils.len());
        let advance = |way: &Way, target: usize| {
            let untils = untils.filter(|_| part_of[target] == part_of[from]).unwrap_or_default();
            let start = if accepting { 0 } else { met };
            (target, (start..untils.len()).find(|&next| way.put_off.contains(&untils[next])).unwrap_or(untils.len()))
        };
        let useful =
            tableau[from].iter().filter(|way| way.target.is_none_or(|target| parts[part_of[target]].is_useful));
        let mut choices: Vec<(Vec<Literal>, Option<Pair>)> =
            useful.map(|way| (way.literals.clone(), way.target.map(|target| advance(way, target)))).collect();

        allowance.spend(choices.len() * choices.len() / 4)?;
        choices.sort_by_key(|(literals, _)| literals.len());
        let mut kept: Vec<(Vec<Literal>, Option<Pair>)> = Vec::new();
        for (literals, target) in choices {
            if !kept.iter().any(|(fewer, same)| *same == target && fewer.iter().all(|one| literals.contains(one))) {
                kept.push((literals, target));
            }
        }
        let further = |one: Option<Pair>, other: Option<Pair>| {
            one.zip(other).is_some_and(|(one, other)| one.0 == other.0 && one.1 > other.1)
        };
        defer_to_better(&mut kept, |choice| &mut choice.0, |one, other| further(one.1, other.1), allowance)?;

        total += kept.len();
        if total > TRANSITIONS {
            return Err(TooLarge);
        }
        let transitions = kept
            .into_iter()
            .map(|(literals, target)| Transition { literals, target: target.map(|pair| pairs.insert_full(pair).0) });
        states.push(State {
            transitions: transitions.collect(),
            zone: untils.map(|_| part_of[from] as u32),
            accepting,
        });
    }
    Ok(states)
}
