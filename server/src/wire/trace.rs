//! From the engine's traces to messages.

use racewalk_proto::v1;
use racewalk_report::{Action, Binding, Change, Standing, Step};

use super::fit::{list, text};

/// The last action is always kept, since it may be the one that failed.
pub fn step(mut step: Step) -> v1::Step {
    let count = step.actions.len();
    let last = step.actions.pop();
    let mut actions = list(step.actions.into_iter().map(action));
    actions.extend(last.map(action));
    v1::Step { omitted: step.omitted + (count - actions.len()) as u64, actions }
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
    }
}

fn change(Change { name, pid, before, after }: Change) -> v1::Change {
    v1::Change { name: text(name), pid, before: text(before), after: text(after) }
}

pub fn binding(Binding { name, pid, value }: Binding) -> v1::Binding {
    v1::Binding { name: text(name), pid, value: text(value) }
}

pub fn standing(Standing { pid, process, file, line, statement, valid_end }: Standing) -> v1::Standing {
    v1::Standing { pid, process: text(process), file: text(file), line, statement: text(statement), valid_end }
}
