//! Values as people read them.

use compact_str::{CompactString, ToCompactString};
use racewalk_report::{Binding, Change, Transfer};

use smallvec::SmallVec;

use super::{Cell, Interpreter, Message, Passage, State, Store};
use crate::ir::{Format, ProcTypeId, VarId};

/// The most stores of one statement that are shown although they change nothing.
const LISTED_STORES: usize = 8;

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
                name: self.item_name(item).into(),
                pid: pid.map(|pid| pid as u32),
                channel_number: channel_number(state, pid, item),
                value: self.show_item(state, pid, item).into(),
            }));
        }
        bindings
    }

    /// What has been stored to, or differs between two states, leaving out processes that only one of them has.
    pub fn changes(&self, before: &State, after: &State, stores: &[Store]) -> Vec<Change> {
        let mut changes: SmallVec<[Change; 2]> = SmallVec::new();
        for ((pid, owner), _) in before.owners().zip(after.owners()).filter(|(old, new)| old == new) {
            let (old, new) = (before.frame(pid), after.frame(pid));
            // The stores of a statement that sets a whole array are not worth listing.
            let is_stored = |cell: Cell| stores.len() <= LISTED_STORES && stores.iter().any(|store| store.cell == cell);
            if old == new
                && !stores.iter().any(|store| matches!(store.cell, Cell::Element(holder, ..) if holder == pid))
            {
                continue;
            }
            let differs = |item: &Item| match *item {
                Item::Element(var, element) => {
                    self.values(old, var)[element] != self.values(new, var)[element]
                        || is_stored(Cell::Element(pid, var, element))
                }
                Item::Queue(index, _) => old.channels[index] != new.channels[index],
            };
            self.items(owner).filter(differs).for_each(|item| {
                changes.push(Change {
                    name: self.item_name(item),
                    pid: pid.map(|pid| pid as u32),
                    channel_number: channel_number(before, pid, item),
                    before: self.show_item(before, pid, item),
                    after: self.show_item(after, pid, item),
                })
            });
        }
        let mut exact = Vec::with_capacity(changes.len());
        exact.extend(changes);
        exact
    }

    /// A cell's name, and a value of it.
    pub fn show_cell(&self, state: &State, cell: Cell, value: i32) -> (CompactString, CompactString) {
        match cell {
            Cell::Element(_, var, element) => {
                (self.element_name((var, element)), self.show_value(state, self.model[var].ty.format, value))
            }
            Cell::Channel(number) => (self.show_value(state, Format::Channel, number), value.to_compact_string()),
            Cell::Place(pid) => (format!("process {pid}").into(), value.to_compact_string()),
        }
    }

    /// A message on its way, which has this [`Transfer::id`].
    pub fn transfer(&self, state: &State, passage: Passage, message: &Message, id: u64) -> Transfer {
        let fields = self
            .channel(state, passage.channel)
            .map(|channel| self.show_fields(state, channel.origin.0, message).collect());
        Transfer {
            channel: self.show_value(state, Format::Channel, passage.channel),
            channel_number: passage.channel as u32,
            fields: fields.unwrap_or_default(),
            sends: passage.sends,
            rendezvous: passage.position.is_none(),
            id,
        }
    }

    fn items(&self, owner: Option<ProcTypeId>) -> impl Iterator<Item = Item> {
        let owner = self.owner(owner);
        let visible = owner.variables.iter().filter(|&&var| !self.model[var].internal);
        let elements = visible.flat_map(|&var| (0..self.model[var].elements()).map(move |i| Item::Element(var, i)));
        let buffered = |var: VarId| self.model[var].channel.as_ref().is_some_and(|ty| ty.capacity > 0);
        let queues = owner.channels.iter().enumerate().filter(move |(_, origin)| buffered(origin.0));
        elements.chain(queues.map(|(index, &origin)| Item::Queue(index, origin)))
    }

    fn item_name(&self, item: Item) -> CompactString {
        match item {
            Item::Element(var, element) | Item::Queue(_, (var, element)) => self.element_name((var, element)),
        }
    }

    fn show_item(&self, state: &State, pid: Option<usize>, item: Item) -> CompactString {
        let frame = state.frame(pid);
        match item {
            Item::Element(var, element) => {
                self.show_value(state, self.model[var].ty.format, self.values(frame, var)[element])
            }
            Item::Queue(index, (var, _)) => {
                let messages = frame.channels[index].iter().map(|message| self.show_message(state, var, message));
                listed(['[', ']'], messages)
            }
        }
    }

    fn show_fields(&self, state: &State, channel: VarId, message: &Message) -> impl Iterator<Item = CompactString> {
        let types = self.model[channel].channel.as_ref().map_or(&[][..], |ty| &ty.fields);
        types.iter().zip(message).map(move |(ty, &value)| self.show_value(state, ty.format, value))
    }

    fn show_message(&self, state: &State, channel: VarId, message: &Message) -> CompactString {
        let mut fields = self.show_fields(state, channel, message);
        if message.len() == 1 { fields.next().unwrap_or_default() } else { listed(['(', ')'], fields) }
    }

    pub(super) fn show_value(&self, state: &State, format: Format, value: i32) -> CompactString {
        let name = match format {
            Format::Number => None,
            Format::Bool => ["false", "true"].get(value as usize).map(|&name| name.into()),
            Format::Symbol(set) => self
                .model
                .symbols
                .get(set as usize)
                .and_then(|names| names.get((value as usize).wrapping_sub(1)))
                .map(CompactString::from),
            Format::Channel => self.channel(state, value).ok().map(|channel| self.element_name(channel.origin)),
        };
        name.unwrap_or_else(|| value.to_compact_string())
    }

    /// Such as `grid[1].cell[0]`.
    pub(super) fn element_name(&self, (var, element): (VarId, usize)) -> CompactString {
        let variable = &self.model[var];
        if variable.dims.is_empty() {
            return variable.name.as_str().into();
        }
        let (mut parts, mut stride) = (variable.name.splitn(variable.dims.len() + 1, "[]"), variable.elements());
        let mut name = CompactString::from(parts.next().unwrap_or_default());
        for (&length, rest) in variable.dims.iter().zip(parts) {
            stride /= length as usize;
            name.extend(["[", &(element / stride % length as usize).to_compact_string(), "]", rest]);
        }
        name
    }
}

fn listed([open, close]: [char; 2], items: impl Iterator<Item = CompactString>) -> CompactString {
    let mut list = CompactString::from_iter([open]);
    items.enumerate().for_each(|(position, item)| list.extend([if position == 0 { "" } else { ", " }, &item]));
    list.push(close);
    list
}

fn channel_number(state: &State, pid: Option<usize>, item: Item) -> Option<u32> {
    let Item::Queue(index, _) = item else { return None };
    let earlier =
        state.owners().take_while(|(owner, _)| *owner != pid).map(|(owner, _)| state.frame(owner).channels.len());
    Some((earlier.sum::<usize>() + index + 1) as u32)
}
