//! Expressions.

use std::cell::RefCell;

use racewalk_report::ErrorKind;

use super::state::Channel;
use super::{Cell, Interpreter, Message, Read, State, Trap};
use crate::ir::{BinaryOp, Expr, Pattern, Ref, VarId, WATCHER};

/// What an expression sees besides the state.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Scope<'a> {
    pub pid: usize,
    pub timeout: bool,
    /// An [`Expr::Enabled`] is being evaluated.
    pub inside_enabled: bool,
    pub message: &'a [i32],
    /// Where to note what is read, if anywhere.
    pub log: Option<&'a RefCell<Vec<Read>>>,
}

impl Scope<'_> {
    /// Gives the value back.
    fn note(self, cell: Cell, value: i32) -> i32 {
        self.log.inspect(|log| log.borrow_mut().push(Read { cell, value }));
        value
    }

    fn note_place(self, pid: i32) -> i32 {
        usize::try_from(pid).map_or(pid, |process| self.note(Cell::Place(process), pid))
    }
}

impl<'m> Interpreter<'m> {
    pub(super) fn eval(&self, state: &State, scope: Scope, expr: &Expr) -> Result<i32, Trap> {
        let eval = |expr: &Expr| self.eval(state, scope, expr);
        let look_into = |channel: &Expr| self.look_into(state, scope, channel);
        Ok(match expr {
            Expr::Const(value) => *value,
            Expr::Load(place) => {
                let (pid, element) = (self.holder(scope, place.var), self.element(state, scope, place)?);
                scope.note(Cell::Element(pid, place.var, element), self.values(state.frame(pid), place.var)[element])
            }
            Expr::Unary(op, operand) => op.apply(eval(operand)?),
            Expr::Binary(op, left, right) => match (op, eval(left)?) {
                (BinaryOp::And, 0) => 0,
                (BinaryOp::Or, left) if left != 0 => 1,
                (_, left) => op
                    .apply(left, eval(right)?)
                    .ok_or_else(|| Trap::new(ErrorKind::DivisionByZero, format!("{left} is divided by zero")))?,
            },
            Expr::Cond(test, yes, no) => eval(if eval(test)? != 0 { yes } else { no })?,
            Expr::Pid => scope.pid as i32,
            Expr::ProcessCount => state.processes.len() as i32,
            Expr::Timeout => i32::from(scope.timeout),
            Expr::Message(field) => scope.message[*field],
            Expr::Len(channel) => state.queue(look_into(channel)?).len() as i32,
            Expr::Full(channel) => {
                let channel = look_into(channel)?;
                i32::from(channel.ty.capacity > 0 && state.queue(channel).len() == channel.ty.capacity as usize)
            }
            Expr::Poll(pattern) => {
                let channel = look_into(&pattern.channel)?;
                if channel.ty.capacity == 0 {
                    return Err(rendezvous_poll());
                }
                i32::from(self.find_message(state, scope, pattern, state.queue(channel))?.is_some())
            }
            Expr::FirstPid(proc_type) => {
                state.processes.iter().position(|process| process.proc_type == *proc_type).map_or(-1, |pid| pid as i32)
            }
            Expr::At(pid, proc_type, location) => i32::from(
                state
                    .process(scope.note_place(eval(pid)?))
                    .is_some_and(|other| (other.proc_type, other.location) == (*proc_type, *location)),
            ),
            Expr::Remote(pid, place) => {
                let (pid, element) = (eval(pid)?, self.element(state, scope, place)?);
                let other = state.process(pid).filter(|other| Some(other.proc_type) == self.model[place.var].owner);
                let cell = Cell::Element(Some(pid as usize), place.var, element);
                other.map_or(0, |other| scope.note(cell, self.values(&other.frame, place.var)[element]))
            }
            Expr::LocationNumber(pid) => {
                state.process(scope.note_place(eval(pid)?)).map_or(0, |other| self.location(other).number)
            }
            Expr::Priority(pid) => state.process(eval(pid)?).map_or(0, |other| i32::from(other.priority)),
            Expr::Enabled(pid) => {
                let pid = eval(pid)?;
                let askable = !scope.inside_enabled && pid != scope.pid as i32 && state.process(pid).is_some();
                let timeout = scope.timeout && scope.pid != WATCHER;
                i32::from(
                    askable
                        && self.can_move(state, Scope { pid: pid as usize, inside_enabled: true, timeout, ..scope }),
                )
            }
            Expr::AnyProgress => i32::from(state.processes.iter().any(|process| self.location(process).progress)),
            Expr::AnyAccepting => i32::from(state.processes.iter().any(|process| self.location(process).accepting)),
            Expr::HeldByOther(var, value) => {
                let value = eval(value)?;
                i32::from(state.processes.iter().enumerate().any(|(pid, other)| {
                    pid != scope.pid
                        && Some(other.proc_type) == self.model[*var].owner
                        && self.values(&other.frame, *var) == [value]
                }))
            }
        })
    }

    /// The channel that an expression names. Its contents count as read.
    pub(super) fn look_into(&self, state: &State, scope: Scope, channel: &Expr) -> Result<Channel<'m>, Trap> {
        let number = self.eval(state, scope, channel)?;
        self.channel(state, number)
            .inspect(|&channel| _ = scope.note(Cell::Channel(number), state.queue(channel).len() as i32))
    }

    /// Whose frame holds a variable.
    pub(super) fn holder(&self, scope: Scope, var: VarId) -> Option<usize> {
        self.model[var].owner.map(|_| scope.pid)
    }

    /// Which of its variable's elements a reference names.
    pub(super) fn element(&self, state: &State, scope: Scope, place: &Ref) -> Result<usize, Trap> {
        let variable = &self.model[place.var];
        let mut element = 0;
        for (dimension, (index, &length)) in place.indexes.iter().zip(&variable.dims).enumerate() {
            let index = self.eval(state, scope, index)?;
            if index as u32 >= length {
                let array = variable.name.split("[]").take(dimension + 1).collect::<Vec<_>>().join("[]");
                let message = format!("index {index} is outside {array}, whose indexes are 0 to {}", length - 1);
                return Err(Trap::new(ErrorKind::ArrayIndex, message));
            }
            element = element * length as usize + index as usize;
        }
        Ok(element)
    }

    /// It is an error to use a channel with this many fields, unless its messages have as many.
    pub(super) fn check_fields(&self, channel: Channel, fields: usize) -> Result<(), Trap> {
        let carried = channel.ty.fields.len();
        if carried == fields {
            return Ok(());
        }
        let name = self.element_name(channel.origin);
        let message = format!("messages of channel {name} have {carried} fields, but this statement has {fields}");
        Err(Trap::new(ErrorKind::MessageArity, message))
    }

    /// The position of the message that a pattern would take.
    pub(super) fn find_message(
        &self,
        state: &State,
        scope: Scope,
        pattern: &Pattern,
        queue: &[Message],
    ) -> Result<Option<usize>, Trap> {
        if queue.is_empty() {
            return Ok(None);
        }
        let mut wanted = Vec::new();
        for (field, value) in pattern.fields.iter().enumerate() {
            if let Some(value) = value {
                wanted.push((field, self.eval(state, scope, value)?));
            }
        }
        let candidates = if pattern.anywhere { queue } else { &queue[..1] };
        Ok(candidates.iter().position(|message| {
            wanted.iter().all(|&(field, value)| message.get(field).is_none_or(|&own| own == value))
        }))
    }
}

pub(super) fn rendezvous_poll() -> Trap {
    Trap::new(ErrorKind::RendezvousPoll, "a rendezvous channel holds no message to look at")
}
