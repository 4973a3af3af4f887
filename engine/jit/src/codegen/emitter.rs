//! The state of one function's generation, and the small pieces of code that everything else is made of.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8X16, I32, I64};
use cranelift_codegen::ir::{AbiParam, Block, Function, InstBuilder, MemFlagsData, Signature, Type, Value};
use cranelift_codegen::isa::TargetIsa;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use racewalk_model::ir::{ProcTypeId, Scalar, SiteId};
use racewalk_model::space::Fault;
use racewalk_report::ErrorKind;

use super::Shared;
use super::facts::Facts;
use super::sequence::Sequence;
use crate::program::Question;
use crate::runtime::{CHUNK, Scratch, services};
use crate::seating::Seat;

/// Vectors are not aligned, and are always mapped.
pub const UNALIGNED: MemFlagsData = MemFlagsData::new().with_notrap();
/// For what does not change during a call.
const CONSTANT: MemFlagsData = MemFlagsData::trusted().with_readonly().with_can_move();
/// The most bytes that are copied or cleared without a loop.
pub const UNROLLED_BYTES: usize = 128;

/// A number of bytes from the start of a vector.
#[derive(Clone, Copy, Debug, Default)]
pub struct Offset {
    /// 64 bits wide.
    pub variable: Option<Value>,
    pub fixed: usize,
}

impl Offset {
    pub fn fixed(fixed: usize) -> Self {
        Self { variable: None, fixed }
    }

    pub fn plus(self, bytes: usize) -> Self {
        Self { fixed: self.fixed + bytes, ..self }
    }
}

pub struct Emitter<'a> {
    pub facts: &'a Facts<'a>,
    pub shared: &'a mut Shared,
    pub b: FunctionBuilder<'a>,
    pub isa: &'a dyn TargetIsa,
    pub proc_type: ProcTypeId,
    pub scratch: Value,
    /// The vector that the function was given.
    pub source: Value,
    pub seat: Value,
    /// The vector that expressions read and effects write: first the source, then the successor.
    pub state: Variable,
    pub timeout: Variable,
    /// The fields of the message being sent or received.
    message: Vec<Variable>,
    /// The statement to blame for an error.
    pub site: SiteId,
    /// Where to go when the step is over, with a successor or after a run-time error.
    pub step_over: Block,
    /// Whether run-time errors go unreported.
    pub quiet: bool,
    /// The rest of the step that the current edge begins.
    pub sequence: Sequence,
}

impl<'a> Emitter<'a> {
    pub fn new(
        facts: &'a Facts<'a>,
        shared: &'a mut Shared,
        isa: &'a dyn TargetIsa,
        proc_type: ProcTypeId,
        function: &'a mut Function,
        context: &'a mut FunctionBuilderContext,
    ) -> Self {
        function.signature = signature(isa, 3, I32);
        let mut b = FunctionBuilder::new(function, context);
        let entry = b.create_block();
        b.append_block_params_for_function_params(entry);
        b.switch_to_block(entry);
        let &[scratch, source, seat] = b.block_params(entry) else { unreachable!("there are three parameters") };
        let (state, timeout) = (b.declare_var(I64), b.declare_var(I32));
        let sequence = Sequence::new(b.declare_var(I32));
        let (message, site) = (Vec::new(), SiteId::default());
        Self {
            facts,
            shared,
            b,
            isa,
            proc_type,
            scratch,
            source,
            seat,
            state,
            timeout,
            message,
            site,
            step_over: entry,
            quiet: false,
            sequence,
        }
    }

    pub fn int(&mut self, value: i32) -> Value {
        self.b.ins().iconst(I32, i64::from(value as u32))
    }

    pub fn wide(&mut self, value: usize) -> Value {
        self.b.ins().iconst(I64, value as i64)
    }

    pub fn jump(&mut self, block: Block) {
        self.b.ins().jump(block, &[]);
    }

    /// Falls into a block.
    pub fn enter(&mut self, block: Block) {
        self.jump(block);
        self.b.switch_to_block(block);
    }

    /// Jumps to a block. Whatever is generated next is dead.
    pub fn leave(&mut self, block: Block) {
        self.jump(block);
        self.begin_dead_code();
    }

    pub fn begin_dead_code(&mut self) {
        let dead = self.b.create_block();
        self.b.switch_to_block(dead);
    }

    /// Goes on only if a value is not zero.
    pub fn only_if(&mut self, condition: Value, otherwise: Block) {
        let next = self.b.create_block();
        self.b.ins().brif(condition, next, &[], otherwise, &[]);
        self.b.switch_to_block(next);
    }

    pub fn only_if_equal(&mut self, left: Value, right: Value, otherwise: Block) {
        let equal = self.b.ins().icmp(IntCC::Equal, left, right);
        self.only_if(equal, otherwise);
    }

    /// If a value is zero, reports an error and goes to `then`, or else on.
    pub fn expect(&mut self, condition: Value, kind: ErrorKind, then: Option<Block>) {
        let (failed, next) = (self.b.create_block(), self.b.create_block());
        self.b.set_cold_block(failed);
        self.b.ins().brif(condition, next, &[], failed, &[]);
        self.b.switch_to_block(failed);
        self.report(kind);
        self.jump(then.unwrap_or(next));
        self.b.switch_to_block(next);
    }

    /// It is a run-time error if a value is zero.
    pub fn require(&mut self, condition: Value, kind: ErrorKind) {
        self.expect(condition, kind, Some(self.step_over));
    }

    /// It is a run-time error to get here.
    pub fn fail(&mut self, kind: ErrorKind) {
        self.report(kind);
        self.leave(self.step_over);
    }

    fn report(&mut self, kind: ErrorKind) {
        if !self.quiet {
            let position = self.wide(self.shared.tables.faults.len());
            self.shared.tables.faults.push(Fault::At(kind, self.site));
            self.call(services::report as *const (), &[position]);
        }
    }

    /// Calls one of the [`services`], with the scratch space and these arguments.
    pub fn call(&mut self, service: *const (), arguments: &[Value]) -> Value {
        let mut all = vec![self.scratch];
        for &argument in arguments {
            let narrow = self.b.func.dfg.value_type(argument) != I64;
            all.push(if narrow { self.b.ins().sextend(I64, argument) } else { argument });
        }
        let signature = self.b.import_signature(signature(self.isa, all.len(), I64));
        let address = self.wide(service.expose_provenance());
        let call = self.b.ins().call_indirect(signature, address, &all);
        self.b.inst_results(call)[0]
    }

    /// Asks about the current state. The answer is 64 bits wide.
    pub fn ask(&mut self, question: Question, argument: Value) -> Value {
        let position = self.wide(self.shared.tables.questions.len());
        self.shared.tables.questions.push(question);
        let (state, pid) = (self.b.use_var(self.state), self.pid());
        self.call(services::ask as *const (), &[state, position, pid, argument])
    }

    /// Reads a field of the scratch space that may change during a call.
    pub fn scratch_field(&mut self, ty: Type, offset: usize) -> Value {
        self.b.ins().load(ty, MemFlagsData::trusted(), self.scratch, offset as i32)
    }

    /// Reads a field of the scratch space that does not.
    pub fn scratch_constant(&mut self, ty: Type, offset: usize) -> Value {
        self.b.ins().load(ty, CONSTANT, self.scratch, offset as i32)
    }

    /// The seat of the running process, if that is always the same.
    pub fn fixed_seat(&self) -> Option<&'a Seat> {
        let seating = self.facts.seating;
        seating.seat(seating.kinds[self.proc_type.index()].only_pid?, self.proc_type)
    }

    pub fn pid(&mut self) -> Value {
        self.seat_value(offset_of!(Seat, pid), |seat| seat.pid)
    }

    pub fn seat_value(&mut self, offset: usize, field: fn(&Seat) -> u32) -> Value {
        match self.fixed_seat() {
            Some(seat) => self.int(field(seat) as i32),
            None => self.b.ins().load(I32, CONSTANT, self.seat, offset as i32),
        }
    }

    pub fn seat_offset(&mut self, offset: usize, field: fn(&Seat) -> u32) -> Offset {
        match self.fixed_seat() {
            Some(seat) => Offset::fixed(field(seat) as usize),
            None => self.offset_in_seat(self.seat, offset),
        }
    }

    pub fn offset_in_seat(&mut self, seat: Value, offset: usize) -> Offset {
        let flags = if seat == self.seat { CONSTANT } else { MemFlagsData::trusted() };
        Offset { variable: Some(self.b.ins().uload32(flags, seat, offset as i32)), fixed: 0 }
    }

    /// Where the globals or the running process's locals start.
    pub fn frame(&mut self, owner: Option<ProcTypeId>) -> Offset {
        owner.map_or(Offset::default(), |_| self.seat_offset(offset_of!(Seat, locals_at), |seat| seat.locals_at))
    }

    /// Adds `count * size` bytes to an offset. `count` is 32 bits wide and not negative.
    pub fn advance(&mut self, offset: Offset, count: Value, size: usize) -> Offset {
        let count = self.b.ins().uextend(I64, count);
        let bytes = if size == 1 { count } else { self.b.ins().imul_imm_u(count, size as i64) };
        Offset { variable: Some(offset.variable.map_or(bytes, |base| self.b.ins().iadd(base, bytes))), ..offset }
    }

    /// An offset in the current state, as a base and a displacement.
    pub fn address(&mut self, offset: Offset) -> (Value, i32) {
        let state = self.b.use_var(self.state);
        (offset.variable.map_or(state, |bytes| self.b.ins().iadd(state, bytes)), offset.fixed as i32)
    }

    pub fn load(&mut self, offset: Offset, scalar: Scalar) -> Value {
        let (base, at) = self.address(offset);
        match (scalar, scalar.bytes()) {
            (Scalar::Short, _) => self.b.ins().sload16(I32, UNALIGNED, base, at),
            (_, 1) => self.b.ins().uload8(I32, UNALIGNED, base, at),
            (_, 2) => self.b.ins().uload16(I32, UNALIGNED, base, at),
            _ => self.b.ins().load(I32, UNALIGNED, base, at),
        }
    }

    pub fn store(&mut self, offset: Offset, scalar: Scalar, value: Value) {
        let fills_its_bytes = matches!(scalar, Scalar::Unsigned(8 | 16) | Scalar::Short | Scalar::Int);
        let value = if fills_its_bytes { value } else { self.truncate(value, scalar) };
        let (base, at) = self.address(offset);
        match scalar.bytes() {
            1 => self.b.ins().istore8(UNALIGNED, value, base, at),
            2 => self.b.ins().istore16(UNALIGNED, value, base, at),
            _ => self.b.ins().store(UNALIGNED, value, base, at),
        };
    }

    pub fn truncate(&mut self, value: Value, scalar: Scalar) -> Value {
        match scalar {
            Scalar::Unsigned(_) => self.b.ins().band_imm_u(value, i64::from(scalar.truncate(-1))),
            Scalar::Short => {
                let low = self.b.ins().ireduce(cranelift_codegen::ir::types::I16, value);
                self.b.ins().sextend(I32, low)
            }
            Scalar::Int => value,
        }
    }

    pub fn message_field(&mut self, field: usize) -> Variable {
        while self.message.len() <= field {
            self.message.push(self.b.declare_var(I32));
        }
        self.message[field]
    }

    /// Runs `body` for each of `0, step, 2 * step...` that is below `end`, and at least once.
    pub fn repeat(&mut self, end: Value, step: usize, body: impl FnOnce(&mut Self, Value)) {
        let (again, next) = (self.b.create_block(), self.b.create_block());
        let ty = self.b.func.dfg.value_type(end);
        let counter = self.b.append_block_param(again, ty);
        let zero = self.b.ins().iconst(ty, 0);
        self.b.ins().jump(again, &[zero.into()]);
        self.b.switch_to_block(again);
        body(self, counter);
        let advanced = self.b.ins().iadd_imm_u(counter, step as i64);
        let more = self.b.ins().icmp(IntCC::UnsignedLessThan, advanced, end);
        self.b.ins().brif(more, again, &[advanced.into()], next, &[]);
        self.b.switch_to_block(next);
    }

    /// The bytes of a vector, 64 bits wide.
    pub fn stride(&mut self) -> Value {
        match self.facts.seating {
            seating if seating.grows => self.scratch_constant(I64, offset_of!(Scratch, stride)),
            seating => self.wide(seating.words() * 8),
        }
    }

    /// Copies the current state to where a field of the scratch space points, and makes the copy current.
    pub fn copy_state(&mut self, destination_field: usize) {
        let (from, to) = (self.b.use_var(self.state), self.scratch_field(I64, destination_field));
        let copy = |this: &mut Self, from: Value, to: Value, bytes: usize| {
            for at in (0..bytes as i32).step_by(16) {
                let chunk = this.b.ins().load(I8X16, UNALIGNED, from, at);
                this.b.ins().store(UNALIGNED, chunk, to, at);
            }
        };
        let bytes = self.facts.seating.words() * 8;
        if !self.facts.seating.grows && bytes <= UNROLLED_BYTES {
            copy(self, from, to, bytes);
        } else {
            let stride = self.stride();
            self.repeat(stride, CHUNK, |this, at| {
                let (from, to) = (this.b.ins().iadd(from, at), this.b.ins().iadd(to, at));
                copy(this, from, to, CHUNK);
            });
        }
        self.b.def_var(self.state, to);
    }

    /// Zeroes exactly these bytes of the current state.
    pub fn clear(&mut self, offset: Offset, bytes: usize) {
        let looped = if bytes > UNROLLED_BYTES { bytes / 8 * 8 } else { 0 };
        if looped > 0 {
            let ((base, start), end, zero) = (self.address(offset), self.wide(looped), self.wide(0));
            self.repeat(end, 8, |this, at| {
                let word = this.b.ins().iadd(base, at);
                this.b.ins().store(UNALIGNED, zero, word, start);
            });
        }
        for (at, ty) in pieces(bytes - looped) {
            let ((base, at), zero) = (self.address(offset.plus(looped + at)), self.b.ins().iconst(ty, 0));
            self.b.ins().store(UNALIGNED, zero, base, at);
        }
    }
}

/// Covers exactly this many bytes with integers, in ascending order.
pub fn pieces(bytes: usize) -> impl Iterator<Item = (usize, Type)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let size = 1 << (bytes - at).min(8).checked_ilog2()?;
        Some((crate::layout::take(&mut at, size), Type::int_with_byte_size(size as u16)?))
    })
}

fn signature(isa: &dyn TargetIsa, parameters: usize, result: Type) -> Signature {
    let mut signature = Signature::new(isa.default_call_conv());
    signature.params = vec![AbiParam::new(I64); parameters];
    signature.returns.push(AbiParam::new(result));
    signature
}
