//! What a job is to check: from its options and the model's claims to properties of states and of runs.

use racewalk_ltl::{TooLarge, Watch};
use racewalk_model::ir::{self, Claim, Condition, Expr, Formula, Location, Model, SiteId};
use racewalk_report::{Check, Diagnostic, ErrorKind, Place, Property, Setting, Severity, Words};

/// One check.
pub enum Task {
    Safety,
    States(StateProperty),
    Runs(RunProperty),
}

/// How a check is put to the user.
#[derive(Clone)]
pub struct Wording {
    pub name: String,
    description: String,
    /// What to say of a run that breaks the property, or is an example of it.
    pub message: String,
}

impl Wording {
    pub fn check(&self) -> Check {
        Check::new(&self.name, &self.description)
    }
}

/// A property that single states decide, so that it can share the safety search.
pub struct StateProperty {
    pub wording: Wording,
    pub site: SiteId,
    /// `Always`, `Never` or `Reachable`.
    pub words: Words<Expr>,
}

/// A property that needs a search of its own.
pub struct RunProperty {
    pub wording: Wording,
    /// `None` if it is about labels.
    pub site: Option<SiteId>,
    pub watch: Watch,
    /// What it says, unless it is a never claim.
    pub formula: Option<Formula>,
    /// The kind of error that a cycle is.
    pub kind: ErrorKind,
    /// If no run gets to this, the property holds for no reason.
    pub premise: Option<Expr>,
    /// A process's error counts as a violation too, on a run that the watcher can follow.
    pub with_errors: bool,
}

/// The checks, in the order in which they are reported.
pub fn tasks(model: &Model, properties: &[Property]) -> Result<Vec<Task>, Box<Diagnostic>> {
    if properties.is_empty() {
        let claims = model.claims.iter().map(|claim| of_claim(model, claim));
        let labels = [
            has_label(model, |at| at.accepting).then(accept_cycles),
            has_label(model, |at| at.progress).then(non_progress),
        ];
        return std::iter::once(Ok(Task::Safety)).chain(claims).chain(labels.into_iter().flatten().map(Ok)).collect();
    }
    let mut asked = model.claims.iter().filter(|claim| claim.asked);
    let mut tasks = Vec::new();
    for (position, property) in properties.iter().enumerate() {
        tasks.push(match property {
            Property::Words(_) => of_claim(model, asked.next().expect("the front end was given it"))?,
            _ if properties[..position].contains(property) => continue,
            Property::Safety => Task::Safety,
            Property::Claim(name) => {
                let place = || Some(Place::of_setting(Setting::Property(position as u32), name));
                of_claim(model, named(model, name).map_err(|problem| Diagnostic { place: place(), ..*problem })?)?
            }
            Property::NonProgress => non_progress(),
            Property::AcceptCycles => accept_cycles(),
            Property::AsPan(flags) => return crate::pan::tasks(model, flags),
        });
    }
    Ok(tasks)
}

pub fn has_label(model: &Model, test: fn(&Location) -> bool) -> bool {
    model.proc_types.iter().flat_map(|proc_type| &proc_type.locations).any(test)
}

pub fn named<'m>(model: &'m Model, name: &str) -> Result<&'m Claim, Box<Diagnostic>> {
    model.claims.iter().find(|claim| claim.name.as_deref() == Some(name)).ok_or_else(|| {
        let names: Vec<&str> = model.claims.iter().filter_map(|claim| claim.name.as_deref()).collect();
        let help = if names.is_empty() { "it has none".to_owned() } else { format!("it has {}", names.join(", ")) };
        let problem = Diagnostic::new(Severity::Error, "unknown_claim", format!("the model has no claim `{name}`"));
        Box::new(Diagnostic { help: Some(help), ..problem })
    })
}

fn of_claim(model: &Model, claim: &Claim) -> Result<Task, Box<Diagnostic>> {
    task_of(model, claim, true)
}

/// `may_share` says whether a formula that single states decide becomes a property of states.
pub fn task_of(model: &Model, claim: &Claim, may_share: bool) -> Result<Task, Box<Diagnostic>> {
    let (site, text) = (claim.site, &model[claim.site].text);
    let wording = |description: &str, message: String| match &claim.name {
        Some(name) => {
            Wording { name: name.clone(), description: description.to_owned(), message: format!("{name}: {message}") }
        }
        None => Wording { name: text.clone(), description: String::new(), message },
    };
    let of_states = |wording: Wording, words: Words<Expr>| Ok(Task::States(StateProperty { wording, site, words }));
    let of_runs = |wording: Wording, formula: Formula, premise: Option<Expr>| {
        let watch = Watch::of_formula(&formula, site)
            .map_err(|TooLarge| too_large(Some(model.sources.place(model[site].span))))?;
        Ok(Task::Runs(RunProperty { premise, ..RunProperty::new(wording, Some(site), watch, Some(formula)) }))
    };
    let atom = |condition: &Condition| Box::new(Formula::Atom(condition.holds.clone()));
    match &claim.property {
        ir::Property::Never(locations) => {
            let wording = wording("a never claim", "the never claim matches a run".to_owned());
            Ok(Task::Runs(RunProperty::new(wording, Some(site), Watch::of_never_claim(locations), None)))
        }
        ir::Property::Holds(formula) => {
            let wording = wording(text, "a run breaks this formula".to_owned());
            match invariant(formula).filter(|_| may_share) {
                Some(holds) => of_states(wording, Words::Always(holds)),
                None => of_runs(wording, formula.clone(), None),
            }
        }
        ir::Property::Words(words) => {
            let wording = wording(text, message(words.as_ref().map(|condition| condition.text.as_str())));
            match words {
                Words::Eventually(goal) => of_runs(wording, Formula::Eventually(atom(goal)), None),
                Words::LeadsTo(cause, effect) => {
                    let answered = Formula::Implies(atom(cause), Box::new(Formula::Eventually(atom(effect))));
                    of_runs(wording, Formula::Always(Box::new(answered)), Some(cause.holds.clone()))
                }
                _ => of_states(wording, words.as_ref().map(|condition| condition.holds.clone())),
            }
        }
    }
}

fn message(words: Words<&str>) -> String {
    match words {
        Words::Always(condition) => format!("`{condition}` is not always true"),
        Words::Never(condition) => format!("`{condition}` should never be true, but can be"),
        Words::Reachable(condition) => format!("`{condition}` is reachable"),
        Words::Eventually(goal) => format!("`{goal}` should eventually be true, but on some run it never is"),
        Words::LeadsTo(cause, effect) => format!("`{cause}` does not always lead to `{effect}`"),
    }
}

/// What must be true in every state, if a formula says no more than that.
fn invariant(formula: &Formula) -> Option<Expr> {
    match formula {
        Formula::Always(operand) if let Formula::Atom(holds) = &**operand => Some(holds.clone()),
        Formula::Not(operand)
            if let Formula::Eventually(inner) = &**operand
                && let Formula::Atom(fails) = &**inner =>
        {
            Some(fails.clone().negated())
        }
        _ => None,
    }
}

pub fn too_large(place: Option<Place>) -> Box<Diagnostic> {
    let problem = Diagnostic::new(Severity::Error, "limit", "the automaton of this formula would be too large");
    let help = "split it into several formulas, or use weak fairness in place of assumptions that processes move";
    Box::new(Diagnostic { place, help: Some(help.to_owned()), ..problem })
}

pub fn non_progress() -> Task {
    let texts =
        ["non_progress", "no endless run avoids the progress labels", "a run can go on for ever without progress"];
    let formula = Formula::Always(Box::new(Formula::Eventually(Box::new(Formula::Atom(Expr::AnyProgress)))));
    let mut property = of_labels(texts, formula);
    property.watch.following.iter_mut().for_each(|following| following.repeats_end = false);
    Task::Runs(RunProperty { kind: ErrorKind::NonProgressCycle, ..property })
}

pub fn accept_cycles() -> Task {
    let texts = ["accept_cycles", "no run passes accept labels for ever", "a run can pass an accept label for ever"];
    let elsewhere = Formula::Always(Box::new(Formula::Atom(Expr::AnyAccepting.negated())));
    Task::Runs(of_labels(texts, Formula::Eventually(Box::new(elsewhere))))
}

fn of_labels(texts: [&str; 3], formula: Formula) -> RunProperty {
    let [name, description, message] = texts.map(str::to_owned);
    let watch = Watch::of_formula(&formula, SiteId::default()).expect("it is small");
    RunProperty::new(Wording { name, description, message }, None, watch, Some(formula))
}

impl RunProperty {
    fn new(wording: Wording, site: Option<SiteId>, watch: Watch, formula: Option<Formula>) -> Self {
        Self { wording, site, watch, formula, kind: ErrorKind::AcceptanceCycle, premise: None, with_errors: false }
    }
}
