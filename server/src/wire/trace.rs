//! From the engine's traces to messages.

use prost::Message;
use racewalk_proto::v1;
use racewalk_proto::v1::result_part::Kind as Part;
use racewalk_report::{Action, Binding, Change, Choice, Insight, Standing, Step, Transfer};

use super::fit::{list, short_list, text};

/// The most untold steps of one part.
const MOST_UNTOLD: usize = 1 << 13;

pub fn parts(trace: Vec<Step>) -> impl Iterator<Item = Part> {
    let mut steps = trace.into_iter().peekable();
    std::iter::from_fn(move || {
        let untold = std::iter::from_fn(|| steps.next_if(|step| step.actions.is_empty()));
        let choices: Vec<v1::Choice> = untold.take(MOST_UNTOLD).map(|step| choice(step.choice)).collect();
        if choices.is_empty() {
            return Some(Part::Step(step(steps.next()?).encode_to_vec().into()));
        }
        Some(Part::Untold(v1::UntoldSteps { choices }))
    })
}

fn choice(Choice { pid, way, fails }: Choice) -> v1::Choice {
    v1::Choice { pid, way, fails }
}

/// The last action is always kept, since it may be the one that failed.
pub fn step(mut step: Step) -> v1::Step {
    let (count, last) = (step.actions.len(), step.actions.pop());
    let mut actions = list(step.actions.into_iter().map(action));
    actions.reserve_exact(1);
    actions.extend(last.map(action));
    let omitted = step.omitted + (count - actions.len()) as u64;
    v1::Step { omitted, actions, choice: Some(choice(step.choice)), matters: step.matters }
}

fn action(action: Action) -> v1::Action {
    let (count, statement) = (action.changes.len(), &*action.statement);
    let changes = list(action.changes.into_iter().map(change));
    v1::Action {
        pid: action.pid,
        process: text(&statement.process),
        file: text(&statement.file),
        line: statement.line,
        column: statement.column,
        statement: text(&statement.text),
        omitted_changes: (count - changes.len()) as u64,
        changes,
        output: text(action.output),
        normal_form: text(&statement.normal_form),
        number: statement.number,
        transfer: action.transfer.map(|boxed| transfer(*boxed)),
        starts: action.starts.map(|boxed| standing(*boxed)),
        exits: action.exits,
    }
}

fn transfer(Transfer { channel, channel_number, fields, sends, rendezvous, id }: Transfer) -> v1::Transfer {
    v1::Transfer {
        channel: text(channel),
        channel_number,
        fields: short_list(fields.into_iter().map(text)),
        sends,
        rendezvous,
        id,
    }
}

fn change(Change { name, pid, channel_number, before, after }: Change) -> v1::Change {
    v1::Change { name: text(name), pid, channel_number, before: text(before), after: text(after) }
}

pub fn binding(Binding { name, pid, channel_number, value }: Binding) -> v1::Binding {
    v1::Binding { name: text(name), pid, channel_number, value: text(value) }
}

pub fn standing(
    Standing { pid, process, file, line, statement, number, valid_end, has_finished }: Standing,
) -> v1::Standing {
    v1::Standing {
        pid,
        process: text(process),
        file: text(file),
        line,
        statement: text(statement),
        number,
        valid_end,
        has_finished,
    }
}

pub fn insight(insight: Insight) -> v1::Insight {
    v1::Insight { pattern: insight.pattern, text: text(insight.text), steps: insight.steps }
}
