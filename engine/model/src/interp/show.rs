//! Values as people read them.

use racewalk_report::{Binding, Change};

use super::{Interpreter, Message, State};
use crate::ir::{Format, ProcTypeId, VarId};

/// One thing in a frame that a trace can show.
#[derive(Clone, Copy)]
enum Item {
    Element(VarId, usize),
    /// The contents of the frame's channel at this position, which was created with this variable and element.
    Queue(usize, (VarId, usize)),
}

impl Interpreter<'_> {
    /// The value of every variable and buffered channel.
    pub fn bindings(&self, state: &State) -> Vec<Binding> {
        let mut bindings = Vec::new();
        for (pid, owner) in state.owners() {
            // A channel's own variable would only repeat its name.
            let says_something = |item: &Item| match *item {
                Item::Element(var, _) => self.model[var].channel.is_none(),
                Item::Queue(..) => true,
            };
            bindings.extend(self.items(owner).filter(says_something).map(|item| Binding {
                name: self.item_name(item),
                pid: pid.map(|pid| pid as u32),
                value: self.show_item(state, pid, item),
            }));
        }
        bindings
    }

    /// What differs between two states, leaving out processes that only one of them has.
    pub fn changes(&self, before: &State, after: &State) -> Vec<Change> {
        let mut changes = Vec::new();
        for ((pid, owner), _) in before.owners().zip(after.owners()).filter(|(old, new)| old == new) {
            let (old, new) = (before.frame(pid), after.frame(pid));
            if old == new {
                continue;
            }
            let differs = |item: &Item| match *item {
                Item::Element(var, element) => self.values(old, var)[element] != self.values(new, var)[element],
                Item::Queue(index, _) => old.channels[index] != new.channels[index],
            };
            changes.extend(self.items(owner).filter(differs).map(|item| Change {
                name: self.item_name(item),
                pid: pid.map(|pid| pid as u32),
                before: self.show_item(before, pid, item),
                after: self.show_item(after, pid, item),
            }));
        }
        changes
    }

    fn items(&self, owner: Option<ProcTypeId>) -> impl Iterator<Item = Item> {
        let owner = self.owner(owner);
        let visible = owner.variables.iter().filter(|&&var| !self.model[var].internal);
        let elements = visible.flat_map(|&var| (0..self.model[var].elements()).map(move |i| Item::Element(var, i)));
        let buffered = |var: VarId| self.model[var].channel.as_ref().is_some_and(|ty| ty.capacity > 0);
        let queues = owner.channels.iter().enumerate().filter(move |(_, origin)| buffered(origin.0));
        elements.chain(queues.map(|(index, &origin)| Item::Queue(index, origin)))
    }

    fn item_name(&self, item: Item) -> String {
        match item {
            Item::Element(var, element) | Item::Queue(_, (var, element)) => self.element_name((var, element)),
        }
    }

    fn show_item(&self, state: &State, pid: Option<usize>, item: Item) -> String {
        let frame = state.frame(pid);
        match item {
            Item::Element(var, element) => {
                self.show_value(state, self.model[var].ty.format, self.values(frame, var)[element])
            }
            Item::Queue(index, (var, _)) => {
                let messages: Vec<String> =
                    frame.channels[index].iter().map(|m| self.show_message(state, var, m)).collect();
                format!("[{}]", messages.join(", "))
            }
        }
    }

    fn show_message(&self, state: &State, channel: VarId, message: &Message) -> String {
        let types = self.model[channel].channel.iter().flat_map(|ty| &ty.fields);
        let fields: Vec<String> =
            types.zip(message).map(|(ty, &value)| self.show_value(state, ty.format, value)).collect();
        match fields.as_slice() {
            [only] => only.clone(),
            _ => format!("({})", fields.join(", ")),
        }
    }

    pub(super) fn show_value(&self, state: &State, format: Format, value: i32) -> String {
        let name = match format {
            Format::Number => None,
            Format::Bool => ["false", "true"].get(value as usize).map(|&name| name.to_owned()),
            Format::Symbol(set) => self
                .model
                .symbols
                .get(set as usize)
                .and_then(|names| names.get((value as usize).wrapping_sub(1)))
                .cloned(),
            Format::Channel => self.channel(state, value).ok().map(|channel| self.element_name(channel.origin)),
        };
        name.unwrap_or_else(|| value.to_string())
    }

    /// Such as `grid[1].cell[0]`.
    pub(super) fn element_name(&self, (var, element): (VarId, usize)) -> String {
        let variable = &self.model[var];
        let mut name = variable.name.clone();
        let mut stride = variable.elements();
        for &length in &variable.dims {
            stride /= length as usize;
            name = name.replacen("[]", &format!("[{}]", element / stride % length as usize), 1);
        }
        name
    }
}
