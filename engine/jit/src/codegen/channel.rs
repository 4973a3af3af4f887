//! Finding the channel that an expression names, and looking at it.
//!
//! Most channel variables are never assigned, so their channel's place and shape are known here. For the others the
//! code looks the number up, and has one branch for each shape that the operation could meet.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};
use racewalk_model::ir::{Expr, Pattern};
use racewalk_report::ErrorKind;

use super::emitter::{Emitter, Offset};
use crate::layout::Shape;
use crate::program::Question;

/// A channel whose shape is known.
#[derive(Clone, Copy)]
pub struct Channel<'a> {
    pub shape: &'a Shape,
    /// The shape's position in the layout.
    pub shape_id: usize,
    pub at: Offset,
    pub number: Value,
}

impl<'a> Emitter<'a> {
    /// Generates `body` for each shape that a channel may have, and goes on after whichever ran. With `fields`, a
    /// channel whose messages have another number of them is an error.
    pub fn with_channel(&mut self, expr: &Expr, fields: Option<usize>, mut body: impl FnMut(&mut Self, Channel<'a>)) {
        let (facts, shapes) = (self.facts, &self.facts.layout.shapes);
        let fits = |shape: &Shape| fields.is_none_or(|fields| fields == shape.fields.len());
        if let Some(own) = facts.own_channel(expr) {
            let shape = &shapes[own.first.shape];
            let (element, frame) = (self.element(own.place), self.frame(facts.model[own.place.var].owner));
            let number = match (own.first_number, own.first.variable) {
                (Some(first), _) => self.element_number(element, first),
                (None, variable) => {
                    let (start, scalar) = variable.expect("local channel variables are stored");
                    let offset = self.element_offset(frame.plus(start), element, scalar.bytes());
                    self.load(offset, scalar)
                }
            };
            let at = self.element_offset(frame.plus(own.first.offset), element, shape.bytes());
            if !fits(shape) {
                return self.fail(ErrorKind::MessageArity);
            }
            return body(self, Channel { shape, shape_id: own.first.shape, at, number });
        }

        let number = self.value(expr);
        let address = self.look_up_channel(number);
        self.require(address, ErrorKind::UninitializedChannel);
        let at = Offset { variable: Some(self.b.ins().band_imm_u(address, 0xffff_ffff)), fixed: 0 };
        let actual = self.b.ins().ushr_imm_u(address, 32);
        let done = self.b.create_block();
        for (shape_id, shape) in shapes.iter().enumerate().filter(|(_, shape)| fits(shape)) {
            let (matches, other) =
                (self.b.ins().icmp_imm_u(IntCC::Equal, actual, shape_id as i64 + 1), self.b.create_block());
            self.only_if(matches, other);
            body(self, Channel { shape, shape_id, at, number });
            self.jump(done);
            self.b.switch_to_block(other);
        }
        self.fail(ErrorKind::MessageArity);
        self.enter(done);
    }

    /// The [`channel_address`](crate::program::channel_address) of the channel with this number, or 0.
    fn look_up_channel(&mut self, number: Value) -> Value {
        let settled = &self.facts.settled_channels;
        let (in_table, unsettled, merged) = (self.b.create_block(), self.b.create_block(), self.b.create_block());
        let known = self.b.ins().icmp_imm_u(IntCC::UnsignedLessThan, number, settled.len() as i64);
        self.b.ins().brif(known, in_table, &[], unsettled, &[]);

        self.b.switch_to_block(in_table);
        let (table, index) = (self.wide(settled.as_ptr().expose_provenance()), self.b.ins().uextend(I64, number));
        let bytes = self.b.ins().ishl_imm_u(index, 3);
        let entry = self.b.ins().iadd(table, bytes);
        let address = self.b.ins().load(I64, MemFlagsData::trusted(), entry, 0);
        self.b.ins().jump(merged, &[address.into()]);

        self.b.switch_to_block(unsettled);
        let address = if self.facts.has_passing_channels { self.ask(Question::Channel, number) } else { self.wide(0) };
        self.b.ins().jump(merged, &[address.into()]);
        self.b.switch_to_block(merged);
        self.b.append_block_param(merged, I64)
    }

    /// How many messages a channel holds.
    pub fn length(&mut self, channel: Channel) -> Value {
        if channel.shape.is_rendezvous() { self.int(0) } else { self.load(channel.at, channel.shape.length()) }
    }

    pub fn channel_length(&mut self, expr: &Expr) -> Value {
        self.measure(expr, Self::length)
    }

    pub fn channel_is_full(&mut self, expr: &Expr) -> Value {
        self.measure(expr, |this, channel| {
            let length = this.length(channel);
            let full = this.b.ins().icmp_imm_u(IntCC::Equal, length, channel.shape.capacity.max(1) as i64);
            this.b.ins().uextend(I32, full)
        })
    }

    fn measure(&mut self, expr: &Expr, measure: impl Fn(&mut Self, Channel<'a>) -> Value) -> Value {
        let merged = self.b.create_block();
        self.with_channel(expr, None, |this, channel| {
            let value = measure(this, channel);
            this.b.ins().jump(merged, &[value.into()]);
            this.begin_dead_code();
        });
        let unused = self.int(0);
        self.b.ins().jump(merged, &[unused.into()]);
        self.b.switch_to_block(merged);
        self.b.append_block_param(merged, I32)
    }

    /// Goes on only if a receive with this pattern could take a message.
    pub fn poll(&mut self, pattern: &Pattern, otherwise: Block) {
        self.with_channel(&pattern.channel, None, |this, channel| {
            if channel.shape.is_rendezvous() {
                this.fail(ErrorKind::RendezvousPoll);
            } else {
                this.find_message(channel, pattern, otherwise);
            }
        });
    }

    /// Goes on only if a buffered channel has a message for a pattern. Gives its position, unless that must be 0.
    pub fn find_message(&mut self, channel: Channel, pattern: &Pattern, otherwise: Block) -> Option<Value> {
        let length = self.length(channel);
        self.only_if(length, otherwise);
        let wanted = self.wanted_fields(pattern);
        let compare = |this: &mut Self, position: Option<Value>, mismatch: Block| {
            let message = this.message_offset(channel, position);
            for &(field, value) in wanted.iter().filter(|(field, _)| *field < channel.shape.fields.len()) {
                let (offset, scalar) = channel.shape.fields[field];
                let actual = this.load(message.plus(offset), scalar);
                this.only_if_equal(actual, value, mismatch);
            }
        };
        if !pattern.anywhere {
            compare(self, None, otherwise);
            return None;
        }
        let found = self.b.create_block();
        self.repeat(length, 1, |this, position| {
            let mismatch = this.b.create_block();
            compare(this, Some(position), mismatch);
            this.b.ins().jump(found, &[position.into()]);
            this.b.switch_to_block(mismatch);
        });
        self.jump(otherwise);
        self.b.switch_to_block(found);
        Some(self.b.append_block_param(found, I32))
    }

    /// The fields that a pattern fixes, with their values.
    pub fn wanted_fields(&mut self, pattern: &Pattern) -> Vec<(usize, Value)> {
        let fields = pattern.fields.iter().enumerate();
        fields.filter_map(|(field, value)| Some((field, self.value(value.as_ref()?)))).collect()
    }

    /// Where the message at a position is, or else the first.
    pub fn message_offset(&mut self, channel: Channel, position: Option<Value>) -> Offset {
        let first = channel.at.plus(channel.shape.message(0));
        position.map_or(first, |position| self.advance(first, position, channel.shape.message_bytes))
    }
}
