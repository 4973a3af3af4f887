//! Effects, and the creation and removal of processes.

use std::mem::offset_of;

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value};
use racewalk_model::ir::{Demand, Effect, Expr, LocationId, ProcTypeId, Text, VarId};

use super::Role;
use super::emitter::{Emitter, Offset};
use super::expr::BYTE;
use crate::layout::PROCESS_COUNT;
use crate::program::Question;
use crate::runtime::{Scratch, services};
use crate::seating::{Seat, Seating};

impl Emitter<'_> {
    pub fn effect(&mut self, effect: &Effect) {
        let model = self.facts.model;
        match effect {
            Effect::Assign(place, value) => {
                let (value, frame) = (self.value(value), self.frame(model[place.var].owner));
                let offset = self.locate(frame, place);
                self.store(offset, model[place.var].ty.scalar, value);
            }
            Effect::Fill(var, value) => self.fill(*var, value),
            Effect::Assert(demand) => self.demand(demand),
            Effect::Print(pieces) => {
                for value in pieces.iter().filter_map(Text::value).filter(|value| model.can_fail(value)) {
                    self.value(value);
                }
            }
            Effect::Run { proc_type, arguments, priority } => self.run(*proc_type, arguments, *priority),
            Effect::SetPriority { pid, priority } => {
                let (pid, priority) = (self.value(pid), self.value(priority));
                self.set_priority(pid, priority);
            }
        }
    }

    pub fn demand(&mut self, demand: &Demand) {
        let holds = self.truth(&demand.holds);
        self.expect(holds, demand.kind, None);
    }

    /// Notes that the current statement is executed.
    pub fn mark_reached(&mut self) {
        if self.facts.model[self.site].report_unreached {
            let (marks, one) = (self.scratch_constant(I64, offset_of!(Scratch, reached)), self.int(1));
            self.b.ins().istore8(MemFlagsData::trusted(), one, marks, self.site.0 as i32);
        }
    }

    pub fn set_location(&mut self, location: LocationId) {
        let stored = match self.fixed_seat() {
            Some(seat) => self.int(Seating::stored_location(seat, location)),
            None => {
                let key = self.seat_value(offset_of!(Seat, location_key), |seat| seat.location_key);
                self.b.ins().bxor_imm_u(key, location as i64)
            }
        };
        self.store_location(stored);
    }

    /// Removes the running process, which is the last.
    pub fn remove_process(&mut self) {
        let (pid, zero) = (self.pid(), self.int(0));
        if self.facts.layout.uniform_priority.is_none() {
            self.set_priority(pid, zero);
        }
        self.store_location(zero);
        let locals = self.frame(Some(self.proc_type));
        self.clear(locals, self.facts.layout.frame(Some(self.proc_type)).bytes);
        self.store(Offset::fixed(PROCESS_COUNT), BYTE, pid);
    }

    fn store_location(&mut self, stored: Value) {
        let offset = self.seat_offset(offset_of!(Seat, location_at), |seat| seat.location_at);
        self.store(offset, self.facts.seating.kinds[self.proc_type.index()].location, stored);
    }

    fn set_priority(&mut self, pid: Value, priority: Value) {
        let (offset, done) = (self.ask(Question::PriorityOffset, pid), self.b.create_block());
        self.only_if(offset, done);
        self.store(Offset { variable: Some(offset), fixed: 0 }, BYTE, priority);
        self.enter(done);
    }

    fn fill(&mut self, var: VarId, value: &Expr) {
        let variable = &self.facts.model[var];
        let scalar = variable.ty.scalar;
        let start = self.frame(variable.owner).plus(self.stored_at(var));
        if *value == Expr::Const(0) {
            return self.clear(start, variable.elements() * scalar.bytes());
        }
        let (value, elements) = (self.value(value), self.int(variable.elements() as i32));
        self.repeat(elements, 1, |this, element| {
            let offset = this.advance(start, element, scalar.bytes());
            this.store(offset, scalar, value);
        });
    }

    fn run(&mut self, id: ProcTypeId, arguments: &[Expr], priority: u8) {
        let model = self.facts.model;
        let arguments: Vec<Value> = arguments.iter().map(|argument| self.value(argument)).collect();
        let (state, proc_type) = (self.b.use_var(self.state), self.wide(id.index()));
        let (priority, site) = (self.wide(priority.into()), self.wide(self.site.index()));
        let seat = self.call(services::admit as *const (), &[state, proc_type, priority, site]);
        self.only_if(seat, self.step_over);
        let locals = self.offset_in_seat(seat, offset_of!(Seat, locals_at));
        for (&parameter, argument) in model[id].parameters.iter().zip(arguments) {
            self.store(locals.plus(self.stored_at(parameter)), model[parameter].ty.scalar, argument);
        }
        if !model[id].setup.is_empty() {
            self.shared.want(id, Role::Setup);
            let succeeded = self.call(services::set_up as *const (), &[state, proc_type, seat]);
            self.only_if(succeeded, self.step_over);
        }
        self.shared.stands_at(id, 0);
    }

    /// A variable's offset in its frame.
    pub fn stored_at(&self, var: VarId) -> usize {
        self.facts.layout.variables[var.index()].offset.expect("locals and written variables are stored")
    }
}
