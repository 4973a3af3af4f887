//! Effects, and the creation of processes.

use racewalk_report::ErrorKind;

use super::eval::Scope;
use super::{Failure, Interpreter, Path, Process, State, Trap};
use crate::ir::{Demand, Effect, MAX_CHANNELS, MAX_PROCESSES, ProcTypeId, SiteId, Text, VarId};
use crate::space::Fault;

/// A state being changed by one statement.
#[derive(Debug)]
pub(super) struct Draft {
    pub state: State,
    pub output: String,
    /// The demands that were false, each with the state at that moment.
    pub unmet: Vec<(ErrorKind, State)>,
    /// What to blame for an error: the statement, or a declaration of the process that it creates.
    pub site: SiteId,
}

impl Draft {
    pub fn new(state: State, site: SiteId) -> Self {
        Self { state, output: String::new(), unmet: Vec::new(), site }
    }
}

impl Interpreter<'_> {
    /// The first state, or the error met while building it, with as much of the state as there was.
    pub fn initial(&self) -> Result<State, Box<(Failure, State)>> {
        let state = State { globals: self.new_frame(None, 0), processes: Vec::new() };
        let mut draft = Draft::new(state, SiteId::default());
        let built = self.set_up(&mut draft, Scope::default(), &self.model.setup).and_then(|()| {
            let mut initial = self.model.initial.iter();
            initial.try_for_each(|&id| self.start(&mut draft, id, &[], self.model[id].priority))
        });
        match built {
            Ok(()) => Ok(draft.state),
            Err(Trap { kind, message }) => Err(Box::new((
                Failure { fault: Fault::At(kind, draft.site), message, path: Path::default() },
                draft.state,
            ))),
        }
    }

    pub(super) fn apply(&self, draft: &mut Draft, scope: Scope, effect: &Effect) -> Result<(), Trap> {
        let eval = |expr| self.eval(&draft.state, scope, expr);
        match effect {
            Effect::Assign(place, value) => {
                let value = eval(value)?;
                let element = self.element(&draft.state, scope, place)?;
                self.store(&mut draft.state, scope, place.var, element, value);
            }
            Effect::Fill(var, value) => {
                let value = eval(value)?;
                for element in 0..self.model[*var].elements() {
                    self.store(&mut draft.state, scope, *var, element, value);
                }
            }
            Effect::Assert(demand) => self.demand(draft, scope, demand)?,
            Effect::Print(pieces) => {
                for piece in pieces {
                    let value = piece.value().map_or(Ok(0), eval)?;
                    draft.output += &self.print(&draft.state, piece, value);
                }
            }
            Effect::Run { proc_type, arguments, priority } => {
                let arguments = arguments.iter().map(eval).collect::<Result<Vec<i32>, Trap>>()?;
                self.start(draft, *proc_type, &arguments, *priority)?;
            }
            Effect::SetPriority { pid, priority } => {
                let (pid, priority) = (eval(pid)?, eval(priority)?);
                if draft.state.process(pid).is_some() {
                    draft.state.processes[pid as usize].priority = priority as u8;
                }
            }
        }
        Ok(())
    }

    pub(super) fn demand(&self, draft: &mut Draft, scope: Scope, demand: &Demand) -> Result<(), Trap> {
        if self.eval(&draft.state, scope, &demand.holds)? == 0 {
            draft.unmet.push((demand.kind, draft.state.clone()));
        }
        Ok(())
    }

    fn store(&self, state: &mut State, scope: Scope, var: VarId, element: usize, value: i32) {
        self.values_mut(state.frame_mut(self.holder(scope, var)), var)[element] =
            self.model[var].ty.scalar.truncate(value);
    }

    fn start(&self, draft: &mut Draft, id: ProcTypeId, arguments: &[i32], priority: u8) -> Result<(), Trap> {
        let state = &mut draft.state;
        if state.processes.len() == MAX_PROCESSES {
            return Err(Trap::new(ErrorKind::TooManyProcesses, format!("there are {MAX_PROCESSES} processes already")));
        }
        let frame = self.new_frame(Some(id), state.channel_count());
        if state.channel_count() + frame.channels.len() > MAX_CHANNELS {
            return Err(Trap::new(ErrorKind::TooManyChannels, format!("there would be over {MAX_CHANNELS} channels")));
        }
        let scope = Scope { pid: state.processes.len(), ..Scope::default() };
        state.processes.push(Process { proc_type: id, location: 0, priority, frame });
        for (&parameter, &value) in self.model[id].parameters.iter().zip(arguments) {
            self.store(state, scope, parameter, 0, value);
        }
        self.set_up(draft, scope, &self.model[id].setup)
    }

    fn set_up(&self, draft: &mut Draft, scope: Scope, setup: &[(SiteId, Effect)]) -> Result<(), Trap> {
        let statement = draft.site;
        for (site, effect) in setup {
            draft.site = *site;
            self.apply(draft, scope, effect)?;
        }
        draft.site = statement;
        Ok(())
    }

    fn print(&self, state: &State, piece: &Text, value: i32) -> String {
        match piece {
            Text::Literal(text) => text.clone(),
            Text::Value(_, format) => self.show_value(state, *format, value).into(),
            Text::Unsigned(_, 2) => format!("{value:b}"),
            Text::Unsigned(_, 8) => format!("{value:o}"),
            Text::Unsigned(_, 16) => format!("{value:x}"),
            Text::Unsigned(..) => (value as u32).to_string(),
            Text::Char(_) => char::from(value as u8).to_string(),
        }
    }
}
