//! The interpreter's states, and finding things in them.

use racewalk_report::ErrorKind;
use smallvec::{SmallVec, smallvec};

use super::{Interpreter, Trap};
use crate::ir::{ChannelType, Location, LocationId, ProcTypeId, VarId, WATCHER};

/// Everything that a model's future depends on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    /// The global variables and channels.
    pub globals: Frame,
    /// The live processes, by pid.
    pub processes: Vec<Process>,
}

/// A live process.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Process {
    /// Its type.
    pub proc_type: ProcTypeId,
    /// Where it stands.
    pub location: LocationId,
    /// Its priority.
    pub priority: u8,
    /// Its variables and channels.
    pub frame: Frame,
}

/// The variables and channels of one owner.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Frame {
    /// The elements of every variable.
    pub values: SmallVec<[i32; 8]>,
    /// The contents of each channel that it owns, in the order of their numbers. The oldest message is first.
    pub channels: Vec<Vec<Message>>,
}

/// Each statement copies a state, and `SmallVec` would clone a value at a time.
impl Clone for Frame {
    fn clone(&self) -> Self {
        Self { values: SmallVec::from_slice(&self.values), channels: self.channels.clone() }
    }
}

/// The fields of a message.
pub type Message = SmallVec<[i32; 4]>;

/// Where a live channel is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Channel<'m> {
    /// The process that owns it, unless it is global.
    pub pid: Option<usize>,
    /// Its position in that owner's channels.
    pub index: usize,
    /// The variable and element that it was created with.
    pub origin: (VarId, usize),
    pub ty: &'m ChannelType,
}

impl State {
    /// The frame of a process, or the global one.
    pub fn frame(&self, pid: Option<usize>) -> &Frame {
        pid.map_or(&self.globals, |pid| &self.processes[pid].frame)
    }

    pub(super) fn frame_mut(&mut self, pid: Option<usize>) -> &mut Frame {
        pid.map_or(&mut self.globals, |pid| &mut self.processes[pid].frame)
    }

    /// The global frame and then each process's, as the pid and the type of its owner.
    pub(super) fn owners(&self) -> impl Iterator<Item = (Option<usize>, Option<ProcTypeId>)> {
        let processes = self.processes.iter().enumerate().map(|(pid, process)| (Some(pid), Some(process.proc_type)));
        std::iter::once((None, None)).chain(processes)
    }

    /// The process that a model's value names, if it is live.
    pub(super) fn process(&self, pid: i32) -> Option<&Process> {
        self.processes.get(usize::try_from(pid).ok()?)
    }

    /// How many channels are live.
    pub fn channel_count(&self) -> usize {
        self.owners().map(|(pid, _)| self.frame(pid).channels.len()).sum()
    }

    pub(super) fn queue(&self, channel: Channel) -> &[Message] {
        &self.frame(channel.pid).channels[channel.index]
    }

    pub(super) fn queue_mut(&mut self, channel: Channel) -> &mut Vec<Message> {
        &mut self.frame_mut(channel.pid).channels[channel.index]
    }
}

impl<'m> Interpreter<'m> {
    /// The location at which a process stands.
    pub fn location(&self, process: &Process) -> &'m Location {
        &self.model[process.proc_type].locations[process.location]
    }

    /// The type and the location of a process, or of the watcher.
    pub fn position(&self, state: &State, pid: usize) -> (ProcTypeId, LocationId) {
        match &self.model.watcher {
            Some(watcher) if pid == WATCHER => {
                (watcher.proc_type, self.values(&state.globals, watcher.location)[0] as usize)
            }
            _ => (state.processes[pid].proc_type, state.processes[pid].location),
        }
    }

    /// The location at which a process or the watcher stands.
    pub fn standing(&self, state: &State, pid: usize) -> &'m Location {
        let (proc_type, location) = self.position(state, pid);
        &self.model[proc_type].locations[location]
    }

    /// Puts a process, or the watcher, at a location.
    pub fn place(&self, state: &mut State, pid: usize, location: LocationId) {
        match &self.model.watcher {
            Some(watcher) if pid == WATCHER => {
                self.values_mut(&mut state.globals, watcher.location)[0] = location as i32
            }
            _ => state.processes[pid].location = location,
        }
    }

    /// A frame whose channels follow the `live_channels` that there are.
    pub fn new_frame(&self, owner: Option<ProcTypeId>, live_channels: usize) -> Frame {
        let owner = self.owner(owner);
        let mut values: SmallVec<_> = smallvec![0; owner.values];
        for (index, &(var, element)) in owner.channels.iter().enumerate() {
            values[self.offsets[var.index()] + element] = (live_channels + index + 1) as i32;
        }
        Frame { values, channels: vec![Vec::new(); owner.channels.len()] }
    }

    /// Finds the channel with this number.
    pub(super) fn channel(&self, state: &State, number: i32) -> Result<Channel<'m>, Trap> {
        let mut live = state.owners().flat_map(|(pid, owner)| {
            self.owner(owner).channels.iter().enumerate().map(move |(index, &origin)| (pid, index, origin))
        });
        let found = usize::try_from(number.wrapping_sub(1)).ok().and_then(|position| live.nth(position));
        let Some((pid, index, origin)) = found else {
            let message = match number {
                0 => "this channel variable has never been given a channel",
                _ => "this channel does not exist; a local channel ends with its process",
            };
            return Err(Trap::new(ErrorKind::UninitializedChannel, message));
        };
        let ty = self.model[origin.0].channel.as_ref().expect("only variables that own channels are listed");
        Ok(Channel { pid, index, origin, ty })
    }
}
