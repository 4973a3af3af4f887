//! Trying the edges of one location.

use racewalk_report::ErrorKind;
use smallvec::SmallVec;

use super::effect::Draft;
use super::eval::{Scope, rendezvous_poll};
use super::{Executed, Failure, Interpreter, Message, Path, State, Trap};
use crate::ir::{Edge, Receive, Send, SiteId, Then, Trigger};
use crate::space::Fault;

/// One process's chance to take an edge.
#[derive(Clone, Copy)]
pub(super) struct Turn<'a> {
    pub state: &'a State,
    /// The part of the step that has led to `state`.
    pub path: &'a Path,
    pub scope: Scope<'a>,
    pub mode: Mode<'a>,
    /// The position of the edge that is being tried, if one is.
    pub edge: Option<usize>,
}

impl<'a> Turn<'a> {
    pub fn new(state: &'a State, path: &'a Path, scope: Scope<'a>, mode: Mode<'a>) -> Self {
        Self { state, path, scope, mode, edge: None }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Mode<'a> {
    /// Take each executable edge.
    Choose,
    /// Take the first executable edge, whatever the process's `provided` clause says.
    Continue,
    /// Take each receive that accepts this message on the channel with this number.
    Answer(i32, &'a Message),
}

/// What came of trying an edge.
pub(super) enum Event {
    Failed(Failure),
    /// The process with this pid has taken an edge, which is the last of the path.
    Moved(Path, usize, Then),
}

impl Interpreter<'_> {
    /// Whether the process of `scope` has an executable edge.
    pub(super) fn can_move(&self, state: &State, scope: Scope) -> bool {
        self.take_turn(Turn::new(state, &Path::default(), scope, Mode::Choose), &mut Vec::new())
    }

    /// Adds what each executable edge gives, in order, and tells whether there was one.
    pub(super) fn take_turn(&self, turn: Turn, events: &mut Vec<Event>) -> bool {
        let (proc_type, location) = self.position(turn.state, turn.scope.pid);
        if let Some((site, provided)) = &self.model[proc_type].provided {
            match (turn.mode, self.eval(turn.state, turn.scope, provided)) {
                (Mode::Continue, _) => {}
                (_, Ok(0)) | (Mode::Answer(..), Err(_)) => return false,
                (Mode::Choose, Err(trap)) => {
                    events.push(self.fail(turn, *site, turn.state.clone(), trap));
                    return true;
                }
                (_, Ok(_)) => {}
            }
        }
        let mut executable: SmallVec<[bool; 16]> = SmallVec::new();
        for (index, edge) in self.model[proc_type].locations[location].edges.iter().enumerate() {
            let yields = edge.yields_to.iter().any(|earlier| executable[earlier.clone()].contains(&true));
            let taken = !yields && self.try_edge(Turn { edge: Some(index), ..turn }, edge, events);
            if taken && matches!(turn.mode, Mode::Continue) {
                return true;
            }
            executable.push(taken);
        }
        executable.contains(&true)
    }

    fn try_edge(&self, turn: Turn, edge: &Edge, events: &mut Vec<Event>) -> bool {
        let tried = match (turn.mode, &edge.trigger) {
            (Mode::Answer(channel, message), Trigger::Receive(receive)) => {
                self.answer(turn, edge, receive, channel, message, events)
            }
            (Mode::Answer(..), _) => Ok(false),
            _ => self.try_own_move(turn, edge, events),
        };
        tried.unwrap_or_else(|trap| {
            events.push(self.fail(turn, edge.site, turn.state.clone(), trap));
            true
        })
    }

    fn try_own_move(&self, turn: Turn, edge: &Edge, events: &mut Vec<Event>) -> Result<bool, Trap> {
        let Turn { state, scope, .. } = turn;
        for demand in &edge.demands {
            if self.eval(state, scope, &demand.holds)? == 0 {
                events.push(self.fail(turn, edge.site, state.clone(), self.unmet(demand.kind, edge.site)));
            }
        }
        let executable = match &edge.trigger {
            Trigger::Always => true,
            Trigger::When(test) => self.eval(state, scope, test)? != 0,
            Trigger::Exit => scope.pid + 1 == state.processes.len(),
            Trigger::Send(send) => return self.send(turn, edge, send, events),
            Trigger::Receive(receive) => return self.receive(turn, edge, receive, events),
        };
        if executable {
            self.take(turn, edge, state.clone(), &[], events);
        }
        Ok(executable)
    }

    fn send(&self, turn: Turn, edge: &Edge, send: &Send, events: &mut Vec<Event>) -> Result<bool, Trap> {
        let Turn { state, scope, .. } = turn;
        let number = self.eval(state, scope, &send.channel)?;
        let channel = self.channel(state, number)?;
        self.check_fields(channel, send.fields.len())?;
        let capacity = channel.ty.capacity as usize;
        if capacity == 0 && send.buffered_only {
            let message = "a d_step cannot hand a message over on a rendezvous channel";
            return Err(Trap::new(ErrorKind::RendezvousInDStep, message));
        }
        if capacity > 0 && state.queue(channel).len() == capacity {
            return Ok(false);
        }
        let fields = send.fields.iter().zip(&channel.ty.fields);
        let message = fields
            .map(|(value, ty)| Ok(ty.scalar.truncate(self.eval(state, scope, value)?)))
            .collect::<Result<Message, Trap>>()?;
        if capacity == 0 {
            return Ok(self.offer(turn, edge, number, &message, events));
        }
        let mut next = state.clone();
        let queue = next.queue_mut(channel);
        let larger = queue.iter().position(|other| send.sorted && *other > message);
        queue.insert(larger.unwrap_or(queue.len()), message.clone());
        self.take(turn, edge, next, &message, events);
        Ok(true)
    }

    fn offer(&self, turn: Turn, edge: &Edge, channel: i32, message: &Message, events: &mut Vec<Event>) -> bool {
        let mut trial = Vec::new();
        self.take(turn, edge, turn.state.clone(), message, &mut trial);
        let executable = match trial.pop_if(|event| matches!(event, Event::Moved(..))) {
            Some(Event::Moved(path, ..)) => {
                let state = path.end().expect("the send is on the path");
                let mut answered = false;
                for pid in (0..state.processes.len()).rev().filter(|&pid| pid != turn.scope.pid) {
                    let scope = Scope { pid, ..turn.scope };
                    let mode = Mode::Answer(channel, message);
                    answered |= self.take_turn(Turn::new(state, &path, scope, mode), &mut trial);
                }
                answered
            }
            _ => true,
        };
        if executable {
            events.append(&mut trial);
        }
        executable
    }

    fn answer(
        &self,
        turn: Turn,
        edge: &Edge,
        receive: &Receive,
        channel: i32,
        message: &Message,
        events: &mut Vec<Event>,
    ) -> Result<bool, Trap> {
        let Turn { state, scope, .. } = turn;
        let pattern = &receive.pattern;
        let accepts = !receive.keep
            && self.eval(state, scope, &pattern.channel).is_ok_and(|own| own == channel)
            && self.find_message(state, scope, pattern, std::slice::from_ref(message))?.is_some();
        if accepts {
            self.check_fields(self.channel(state, channel)?, pattern.fields.len())?;
            self.take(turn, edge, state.clone(), message, events);
        }
        Ok(accepts)
    }

    fn receive(&self, turn: Turn, edge: &Edge, receive: &Receive, events: &mut Vec<Event>) -> Result<bool, Trap> {
        let Turn { state, scope, .. } = turn;
        let pattern = &receive.pattern;
        let channel = self.channel(state, self.eval(state, scope, &pattern.channel)?)?;
        if channel.ty.capacity == 0 && receive.keep {
            return Err(rendezvous_poll());
        }
        let Some(position) = self.find_message(state, scope, pattern, state.queue(channel))? else {
            return Ok(false);
        };
        self.check_fields(channel, pattern.fields.len())?;
        let mut next = state.clone();
        if !receive.keep {
            next.queue_mut(channel).remove(position);
        }
        self.take(turn, edge, next, &state.queue(channel)[position], events);
        Ok(true)
    }

    /// Finishes an edge whose trigger has done its work on `state`.
    fn take(&self, turn: Turn, edge: &Edge, state: State, message: &[i32], events: &mut Vec<Event>) {
        let scope = Scope { message, ..turn.scope };
        let mut draft = Draft::new(state, edge.site);
        let applied = edge.effects.iter().try_for_each(|effect| self.apply(&mut draft, scope, effect));
        let Draft { mut state, output, unmet, site } = draft;
        let has_failed = turn.path.has_failed || !unmet.is_empty();
        events.extend(
            unmet.into_iter().map(|(kind, moment)| self.fail(turn, edge.site, moment, self.unmet(kind, edge.site))),
        );
        if let Err(trap) = applied {
            return events.push(self.fail(turn, site, state, trap));
        }
        let then = if matches!(edge.trigger, Trigger::Exit) {
            state.processes.pop();
            Then::Release
        } else {
            self.place(&mut state, scope.pid, edge.target);
            edge.then
        };
        let executed = Executed {
            output,
            message: Message::from_slice(message),
            is_taken: true,
            ..self.executed(turn, site, state)
        };
        let mut path = turn.path.extended(executed);
        path.has_failed = has_failed;
        events.push(Event::Moved(path, scope.pid, then));
    }

    pub(super) fn fail(&self, turn: Turn, site: SiteId, state: State, trap: Trap) -> Event {
        let path = turn.path.extended(self.executed(turn, site, state));
        Event::Failed(Failure { fault: Fault::At(trap.kind, site), message: trap.message, path })
    }

    fn unmet(&self, kind: ErrorKind, site: SiteId) -> Trap {
        let statement = &self.model[site].text;
        let message = match kind {
            ErrorKind::XrXs => format!("{statement} uses a channel that another process has claimed with xr or xs"),
            ErrorKind::Trace => format!("{statement} breaks the order of events that a trace or notrace block states"),
            _ => format!("{statement} fails"),
        };
        Trap { kind, message }
    }

    fn executed(&self, turn: Turn, site: SiteId, after: State) -> Executed {
        let (pid, (proc_type, location)) = (turn.scope.pid, self.position(turn.state, turn.scope.pid));
        let edge = turn.edge.map(|index| (location, index));
        Executed { pid, proc_type, site, edge, message: Message::new(), is_taken: false, output: String::new(), after }
    }
}
