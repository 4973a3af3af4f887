//! A model's automata and its state space, as graphs to be drawn.

use indexmap::IndexSet;
use racewalk_model::interp::{Interpreter, Path, State, Wanted};
use racewalk_model::ir::{Location, Model, ProcType, Trigger};
use racewalk_model::space::{Allowance, Fault};
use racewalk_report::{Arrow, Binding, Graph, Node, Role};

use crate::process_name;

/// The most values that a state's label lists, and the most statements that a step's does.
const LISTED_VALUES: usize = 16;
const LISTED_STATEMENTS: usize = 3;

/// A graph for each process type. A location has the number that `pc_value` gives.
pub fn automata(model: &Model) -> Vec<Graph> {
    let node = |location: &Location| Node {
        label: std::iter::once(location.number.to_string())
            .chain(location.labels.iter().cloned())
            .collect::<Vec<_>>()
            .join("\n"),
        role: match location {
            Location { accepting: true, .. } => Role::Accepting,
            Location { valid_end: true, .. } => Role::End,
            _ => Role::Plain,
        },
    };
    let graph = |proc_type: &ProcType| {
        let edges = proc_type
            .locations
            .iter()
            .zip(0..)
            .flat_map(|(location, from)| location.edges.iter().map(move |edge| (from, edge)));
        let statements = edges.filter(|(_, edge)| !matches!(edge.trigger, Trigger::Exit));
        let arrows =
            statements.map(|(from, edge)| Arrow { from, to: edge.target as u32, label: model[edge.site].text.clone() });
        Graph {
            name: proc_type.name.clone(),
            nodes: proc_type.locations.iter().map(node).collect(),
            arrows: arrows.collect(),
        }
    };
    model.proc_types.iter().map(graph).collect()
}

/// The unreduced state space, in which each failing step leads to a node of its own. `None` if it has more than `most`
/// nodes, or the allowance says to stop.
pub fn state_graph(
    interpreter: &Interpreter,
    initial: &State,
    most: usize,
    allowance: &dyn Allowance,
) -> Option<Graph> {
    let mut graph = Graph { name: "states".to_owned(), ..Graph::default() };
    let mut states: IndexSet<State> = IndexSet::from([initial.clone()]);
    let mut failures: Vec<(u32, String, String)> = Vec::new();
    while let Some(state) = states.get_index(graph.nodes.len()).cloned() {
        let (from, steps) = (graph.nodes.len() as u32, interpreter.steps(&state, Wanted::All, allowance).ok()?);
        for path in steps.taken.iter().filter(|path| !path.has_failed) {
            let to = states.insert_full(path.end()?.clone()).0 as u32;
            graph.arrows.push(Arrow { from, to, label: step_label(interpreter.model(), path) });
        }
        let role = match steps.failures.first() {
            Some(failure) if failure.fault == Fault::InvalidEnd => Role::Error,
            None if steps.taken.is_empty() => Role::End,
            _ => Role::Plain,
        };
        let failed = steps.failures.into_iter().filter(|failure| failure.fault.takes_step());
        failures.extend(failed.map(|failure| (from, step_label(interpreter.model(), &failure.path), failure.message)));
        graph.nodes.push(Node { label: state_label(interpreter, &state), role });
        if states.len() + failures.len() > most || allowance.should_stop() {
            return None;
        }
    }
    for (from, label, message) in failures {
        graph.arrows.push(Arrow { from, to: graph.nodes.len() as u32, label });
        graph.nodes.push(Node { label: message, role: Role::Error });
    }
    Some(graph)
}

fn step_label(model: &Model, path: &Path) -> String {
    let (mut parts, mut mover) = (Vec::new(), None);
    for executed in path.executed().take(LISTED_STATEMENTS) {
        let who = (mover.replace(executed.pid) != Some(executed.pid))
            .then(|| format!("{} {}: ", model[executed.proc_type].name, executed.pid));
        let exits = executed.pid >= executed.after.processes.len();
        parts.push(who.unwrap_or_default() + if exits { "is removed" } else { &model[executed.site].text });
    }
    parts.extend(path.executed().nth(LISTED_STATEMENTS).map(|_| "…".to_owned()));
    parts.join("; ")
}

/// A line for the globals, and one for each process.
fn state_label(interpreter: &Interpreter, state: &State) -> String {
    let (model, bindings) = (interpreter.model(), interpreter.bindings(state));
    let values = |pid: Option<u32>| {
        let mut own = bindings
            .iter()
            .filter(|binding| binding.pid == pid)
            .map(|Binding { name, value, .. }| format!("{name} = {value}"));
        let listed: Vec<String> = own.by_ref().take(LISTED_VALUES).collect();
        listed.into_iter().chain(own.next().map(|_| "…".to_owned()))
    };
    let process = |pid: usize| {
        let line = model.sources.line(model[interpreter.standing(state, pid).site].span);
        let place = format!("{} at line {line}", process_name(interpreter, state, pid));
        std::iter::once(place).chain(values(Some(pid as u32))).collect::<Vec<_>>().join(", ")
    };
    let globals = Some(values(None).collect::<Vec<_>>().join(", ")).filter(|line| !line.is_empty());
    globals.into_iter().chain((0..state.processes.len()).map(process)).collect::<Vec<_>>().join("\n")
}
