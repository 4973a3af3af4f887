//! Sending and receiving.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};
use racewalk_model::ir::{Edge, Effect, Receive, Send};
use racewalk_report::ErrorKind;

use super::channel::Channel;
use super::edge::Attempt;
use super::emitter::{Emitter, UNALIGNED, UNROLLED_BYTES, pieces};
use crate::runtime::{Scratch, services};

impl Emitter<'_> {
    /// Tries a send, and tells whether the code that follows can be reached: a rendezvous finishes its step itself.
    pub fn send(&mut self, edge: &Edge, send: &Send, attempt: Attempt) -> bool {
        let mut buffered = false;
        self.with_channel(&send.channel, Some(send.fields.len()), |this, channel| {
            if !channel.shape.is_rendezvous() {
                buffered = true;
                this.enqueue(send, channel, attempt);
            } else if send.buffered_only {
                this.fail(ErrorKind::RendezvousInDStep);
            } else if attempt.in_place {
                // A sequence goes on in place only after making sure that nobody listens.
                this.leave(attempt.blocked);
            } else {
                this.offer(edge, send, channel, attempt.blocked);
            }
        });
        buffered
    }

    fn enqueue(&mut self, send: &Send, channel: Channel, attempt: Attempt) {
        let length = self.length(channel);
        let has_room = self.b.ins().icmp_imm_u(IntCC::UnsignedLessThan, length, channel.shape.capacity as i64);
        self.only_if(has_room, attempt.blocked);
        let fields = self.compose(send, channel);
        self.begin_successor(attempt);
        let message = self.message_offset(channel, (channel.shape.capacity > 1).then_some(length));
        for (&(offset, scalar), value) in channel.shape.fields.iter().zip(fields) {
            self.store(message.plus(offset), scalar, value);
        }
        let longer = self.b.ins().iadd_imm_u(length, 1);
        self.store(channel.at, channel.shape.length(), longer);
        if send.sorted {
            self.call_on_queue(services::sort_message as *const (), channel, &[length]);
        }
    }

    /// Evaluates a message.
    fn compose(&mut self, send: &Send, channel: Channel) -> Vec<Value> {
        let fields = send.fields.iter().zip(&channel.shape.fields).enumerate();
        let compose_field = |(field, (expr, &(_, scalar))): (usize, (&_, &(usize, _)))| {
            let (value, variable) = (self.value(expr), self.message_field(field));
            let value = self.truncate(value, scalar);
            self.b.def_var(variable, value);
            value
        };
        fields.map(compose_field).collect()
    }

    /// Whether trying a rendezvous send that nobody answers surely has no consequence.
    pub fn is_silent(&self, edge: &Edge, send: &Send) -> bool {
        let model = self.facts.model;
        !send.fields.iter().any(|field| model.can_fail(field))
            && !edge.effects.iter().any(|effect| model.effect_can_fail(effect))
    }

    /// Whether a process may accept a message on the channel with this number.
    pub fn may_have_listener(&mut self, number: Value) -> Value {
        let listeners = self.scratch_field(I64, offset_of!(Scratch, listeners));
        let shifted = self.b.ins().ushr(listeners, number);
        self.b.ins().band_imm_u(shifted, 1)
    }

    fn offer(&mut self, edge: &Edge, send: &Send, channel: Channel, blocked: Block) {
        if self.is_silent(edge, send) {
            let heard = self.may_have_listener(channel.number);
            self.only_if(heard, blocked);
        }
        let buffer = self.scratch_constant(I64, offset_of!(Scratch, message));
        for (field, value) in self.compose(send, channel).into_iter().enumerate() {
            self.b.ins().store(MemFlagsData::trusted(), value, buffer, 4 * field as i32);
        }
        self.copy_state(offset_of!(Scratch, trial));

        let step_over = self.step_over;
        let asserts = edge.effects.iter().any(|effect| matches!(effect, Effect::Assert(_)));
        if asserts {
            self.call(services::begin_trial as *const (), &[]);
            self.step_over = self.b.create_block();
        }
        edge.effects.iter().for_each(|effect| self.effect(effect));
        self.set_location(edge.target);
        self.shared.stands_at(self.proc_type, edge.target);
        let arguments = [self.pid(), channel.number, self.wide(send.fields.len())];
        let answered = self.call(services::offer as *const (), &arguments);
        self.only_if(answered, blocked);
        self.mark_reached();
        if asserts {
            self.jump(step_over);
            self.b.switch_to_block(std::mem::replace(&mut self.step_over, step_over));
            self.call(services::end_trial as *const (), &[]);
        }
        self.leave(step_over);
    }

    /// Tries a receive as the answer to the message on offer.
    pub fn answer(&mut self, receive: &Receive, attempt: Attempt) {
        let (facts, pattern) = (self.facts, &receive.pattern);
        self.declining_on_error(attempt.blocked, |this| {
            let own = this.value(&pattern.channel);
            let offered = this.scratch_constant(I32, offset_of!(Scratch, offered_channel));
            this.only_if_equal(own, offered, attempt.blocked);
        });
        let fields = match facts.own_channel(&pattern.channel) {
            Some(own) => self.int(facts.layout.shapes[own.first.shape].fields.len() as i32),
            None => self.scratch_constant(I32, offset_of!(Scratch, offered_fields)),
        };
        // The buffer is as long as the longest message. A pattern that is longer fails below.
        let buffer = self.scratch_constant(I64, offset_of!(Scratch, message));
        for field in 0..pattern.fields.len().min(facts.layout.most_fields()) {
            let value = self.b.ins().load(I32, MemFlagsData::trusted(), buffer, 4 * field as i32);
            let variable = self.message_field(field);
            self.b.def_var(variable, value);
        }
        for (field, wanted) in self.wanted_fields(pattern) {
            let variable = self.message_field(field);
            let actual = self.b.use_var(variable);
            let equal = self.b.ins().icmp(IntCC::Equal, actual, wanted);
            let absent = self.b.ins().icmp_imm_u(IntCC::UnsignedLessThanOrEqual, fields, field as i64);
            let matches = self.b.ins().bor(equal, absent);
            self.only_if(matches, attempt.blocked);
        }
        let fits = self.b.ins().icmp_imm_u(IntCC::Equal, fields, pattern.fields.len() as i64);
        self.require(fits, ErrorKind::MessageArity);
        self.begin_successor(attempt);
    }

    /// Tries a receive as the process's own move, and tells whether the code that follows can be reached.
    pub fn receive(&mut self, receive: &Receive, attempt: Attempt) -> bool {
        let mut buffered = false;
        self.with_channel(&receive.pattern.channel, None, |this, channel| {
            if !channel.shape.is_rendezvous() {
                buffered = true;
                this.dequeue(receive, channel, attempt);
            } else if receive.keep {
                this.fail(ErrorKind::RendezvousPoll);
            } else {
                this.leave(attempt.blocked);
            }
        });
        buffered
    }

    fn dequeue(&mut self, receive: &Receive, channel: Channel, attempt: Attempt) {
        let shape = channel.shape;
        let position = self.find_message(channel, &receive.pattern, attempt.blocked);
        if receive.pattern.fields.len() != shape.fields.len() {
            return self.fail(ErrorKind::MessageArity);
        }
        let (length, message) = (self.length(channel), self.message_offset(channel, position));
        for (field, &(offset, scalar)) in shape.fields.iter().enumerate() {
            let (value, variable) = (self.load(message.plus(offset), scalar), self.message_field(field));
            self.b.def_var(variable, value);
        }
        self.begin_successor(attempt);
        if receive.keep {
            return;
        }
        if position.is_some() || shape.bytes() > UNROLLED_BYTES {
            let position = position.unwrap_or_else(|| self.int(0));
            self.call_on_queue(services::remove_message as *const (), channel, &[length, position]);
        } else {
            // Moving the unused room too takes no branch, and it is all zeros.
            let (base, first) = self.address(message);
            for (at, ty) in pieces((shape.capacity - 1) * shape.message_bytes) {
                let piece = self.b.ins().load(ty, UNALIGNED, base, first + (shape.message_bytes + at) as i32);
                self.b.ins().store(UNALIGNED, piece, base, first + at as i32);
            }
            self.clear(channel.at.plus(shape.message(shape.capacity - 1)), shape.message_bytes);
        }
        let shorter = self.b.ins().iadd_imm_s(length, -1);
        self.store(channel.at, shape.length(), shorter);
    }

    fn call_on_queue(&mut self, service: *const (), channel: Channel, more: &[Value]) {
        let (base, at) = self.address(channel.at);
        let first = [self.b.ins().iadd_imm_u(base, i64::from(at)), self.wide(channel.shape_id)];
        self.call(service, &[&first, more].concat());
    }
}
