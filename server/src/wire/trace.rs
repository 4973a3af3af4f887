//! From the engine's traces to messages.

use racewalk_proto::v1;
use racewalk_report::{Action, Binding, Change, Choice, Insight, Standing, Step, Transfer};

use super::fit::{list, short_list, text};

/// The last action is always kept, since it may be the one that failed.
pub fn step(mut step: Step) -> v1::Step {
    let count = step.actions.len();
    let last = step.actions.pop();
    let mut actions = list(step.actions.into_iter().map(action));
    actions.extend(last.map(action));
    let (Choice { pid, way, fails }, omitted) = (step.choice, step.omitted + (count - actions.len()) as u64);
    v1::Step { omitted, actions, choice: Some(v1::Choice { pid, way, fails }), matters: step.matters }
}

fn action(action: Action) -> v1::Action {
    let count = action.changes.len();
    let changes = list(action.changes.into_iter().map(change));
    v1::Action {
        pid: action.pid,
        process: text(action.process),
        file: text(action.file),
        line: action.line,
        column: action.column,
        statement: text(action.statement),
        omitted_changes: (count - changes.len()) as u64,
        changes,
        output: text(action.output),
        normal_form: text(action.normal_form),
        number: action.number,
        transfer: action.transfer.map(transfer),
        starts: action.starts.map(standing),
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
