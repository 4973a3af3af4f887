//! The graphs that are more than a look at the model.

use racewalk_ltl::{Automaton, Literal, TooLarge, Transition};
use racewalk_model::interp::Interpreter;
use racewalk_model::ir::{Expr, Model};
use racewalk_report::{Arrow, Diagnostic, Graph, Input, Node, Phase, Role, Severity};

use crate::agenda::too_large;
use crate::session::Session;

/// The most states that are drawn, unless the job has a limit of its own, and the most that it can ask for.
const USUAL_STATES: u64 = 500;
const MOST_STATES: u64 = 20_000;
/// The most values in all of them.
const MOST_VALUES: u64 = 1 << 24;

pub fn state_graph(session: &Session, model: &Model) -> Result<Graph, Box<Diagnostic>> {
    let refusal = |code: &str, message: String| Box::new(Diagnostic::new(Severity::Error, code, message));
    let interpreter = Interpreter::new(model);
    let initial = interpreter
        .initial()
        .map_err(|failed| refusal("run_time_error", format!("the model cannot start: {}", failed.0.message)))?;
    let asked = session.job.limits.max_states.unwrap_or(USUAL_STATES);
    let most = asked.min(MOST_STATES).min(MOST_VALUES / (1 + model.initial_values()));
    session.limited("states", Phase::Searching, |monitor| {
        racewalk_explain::state_graph(&interpreter, &initial, most as usize, monitor).ok_or_else(|| {
            match monitor.poll() {
                Ok(()) => refusal("limit", format!("the model has more than {most} states, which is too many to draw")),
                Err(reason) => {
                    refusal("limit", format!("the job was stopped ({}) before the graph was ready", reason.name()))
                }
            }
        })
    })
}

/// Labels are conditions. A node whose role is `End` accepts whatever follows.
pub fn formula(input: &Input) -> Result<Graph, Vec<Diagnostic>> {
    let (formula, texts) = racewalk_promela::formula(input)?;
    let Automaton { atoms, states, .. } = Automaton::buchi(&formula).map_err(|TooLarge| vec![*too_large(None)])?;
    let literal = |&Literal { atom, is_true }: &Literal| {
        let Expr::Message(text) = atoms[atom] else { unreachable!("the front end makes no other atoms") };
        format!("{}({})", if is_true { "" } else { "!" }, texts[text])
    };
    let arrow = |from: u32, Transition { literals, target }: &Transition| {
        let label = if literals.is_empty() {
            "(1)".to_owned()
        } else {
            literals.iter().map(literal).collect::<Vec<_>>().join(" && ")
        };
        Arrow { from, to: target.unwrap_or(states.len()) as u32, label }
    };
    let arrows =
        states.iter().zip(0..).flat_map(|(state, from)| state.transitions.iter().map(move |way| arrow(from, way)));
    let arrows: Vec<Arrow> = arrows.collect();
    let roles = states.iter().map(|state| if state.accepting { Role::Accepting } else { Role::Plain });
    let end = arrows.iter().any(|arrow| arrow.to as usize == states.len()).then_some(Role::End);
    let nodes =
        roles.chain(end).zip(0..).map(|(role, number): (Role, u32)| Node { label: number.to_string(), role }).collect();
    Ok(Graph { name: "formula".to_owned(), nodes, arrows })
}
