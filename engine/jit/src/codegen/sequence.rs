//! The rest of a step, after its first edge.
//!
//! As long as a step has only one way to go on, its code follows the first edge's and changes the successor in place,
//! loops included. Where it may branch, and where inlining more would make too much code, it is *deferred*: handed
//! to the driver, which calls the function of the location that it has reached. Deferring is always right, so the
//! choices here affect only speed. A loop defers now and then, so that the driver can notice an endless one.

use std::collections::HashMap;
use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData};
use cranelift_frontend::Variable;
use racewalk_model::ir::{Edge, Expr, LocationId, Send, Then, Trigger};
use racewalk_report::ErrorKind;

use super::Role;
use super::edge::{Attempt, EDGES_PER_FUNCTION};
use super::emitter::Emitter;
use crate::runtime::{Scratch, services};

/// How many rounds of loops a step makes before it defers.
const FUEL: i32 = 1024;
/// Cranelift's time grows faster than a function's size, so nothing more is inlined into one that has this many
/// instructions.
const FUNCTION_INSTRUCTIONS: usize = 4_000;
/// How many copies of a location's code there may always be.
const COPIES: u32 = 3;

/// The locations whose code follows one edge's.
pub struct Sequence {
    blocks: HashMap<(LocationId, bool), Block>,
    ungenerated: Vec<(LocationId, Then, Block)>,
    fuel: Variable,
}

impl Sequence {
    pub fn new(fuel: Variable) -> Self {
        Self { blocks: HashMap::new(), ungenerated: Vec::new(), fuel }
    }
}

/// What must be so at a location inside an atomic sequence, for the step to have at most one way on.
enum Certainty<'e> {
    Always,
    /// Nobody listens on this channel.
    Unheard(&'e Expr),
    /// At most one of these is true.
    AtMostOne(Vec<&'e Expr>),
}

impl<'a> Emitter<'a> {
    pub fn begin_sequence(&mut self) {
        self.sequence.blocks.clear();
        let fuel = self.int(FUEL);
        self.b.def_var(self.sequence.fuel, fuel);
    }

    pub fn finish_sequence(&mut self) {
        while let Some((location, then, block)) = self.sequence.ungenerated.pop() {
            self.b.switch_to_block(block);
            self.first_edge(location, then);
        }
    }

    /// The block that goes on at a location in place.
    pub fn include(&mut self, location: LocationId, then: Then) -> Block {
        *self.sequence.blocks.entry((location, then == Then::Atomic)).or_insert_with(|| {
            let block = self.b.create_block();
            self.sequence.ungenerated.push((location, then, block));
            block
        })
    }

    /// Leaves an edge whose effects are done. `in_sequence` says that it was not the step's first.
    pub fn go_on(&mut self, from: LocationId, edge: &Edge, in_sequence: bool) {
        let (target, then) = (edge.target, edge.then);
        if matches!(edge.trigger, Trigger::Exit) {
            self.remove_process();
            return self.emit();
        }
        if then == Then::Release {
            return self.end_at(target);
        }
        if then == Then::Atomic {
            let no = self.int(0);
            self.b.def_var(self.timeout, no);
        }
        if !self.may_include(target, then) {
            return self.defer(target, then);
        }
        if self.facts.observes_locations {
            self.set_location(target);
        }
        let block = self.include(target, then);
        if !(in_sequence && self.facts.goes_back(self.proc_type, from, target)) {
            return self.jump(block);
        }
        let (fuel, exhausted) = (self.b.use_var(self.sequence.fuel), self.b.create_block());
        let left = self.b.ins().iadd_imm_s(fuel, -1);
        self.b.def_var(self.sequence.fuel, left);
        self.b.ins().brif(left, block, &[], exhausted, &[]);
        self.b.set_cold_block(exhausted);
        self.b.switch_to_block(exhausted);
        self.defer(target, then);
    }

    fn may_include(&mut self, location: LocationId, then: Then) -> bool {
        if self.sequence.blocks.contains_key(&(location, then == Then::Atomic)) {
            return true;
        }
        if self.b.func.dfg.num_insts() > FUNCTION_INSTRUCTIONS || self.certainty(location, then).is_none() {
            return false;
        }
        let edges = self.edges(location).len();
        let copies = self.shared.copies.entry((self.proc_type, location)).or_default();
        if *copies < COPIES {
            *copies += 1;
            return true;
        }
        self.shared.spare_copies.checked_sub(edges).map(|left| self.shared.spare_copies = left).is_some()
    }

    fn edges(&self, location: LocationId) -> &'a [Edge] {
        &self.facts.model[self.proc_type].locations[location].edges
    }

    fn certainty(&self, location: LocationId, then: Then) -> Option<Certainty<'a>> {
        let (facts, edges) = (self.facts, self.edges(location));
        if then == Then::Deterministic {
            return Some(Certainty::Always);
        }
        facts.layout.uniform_priority.filter(|_| edges.len() <= EDGES_PER_FUNCTION)?;
        let may_offer = |send: &Send| !send.buffered_only && facts.rendezvous_bits(&send.channel) != 0;
        if edges.iter().any(|edge| matches!(&edge.trigger, Trigger::Send(send) if may_offer(send))) {
            let [edge @ Edge { trigger: Trigger::Send(send), .. }] = edges else { return None };
            let simple = facts.surely_rendezvous(&send.channel) && self.is_silent(edge, send);
            return simple.then_some(Certainty::Unheard(&send.channel));
        }
        // An edge that yields to all before it, and to which all after it yield, is never executable beside another.
        let yields_to_all = |index: usize| edges[index].yields_to.contains(&(0..index));
        let rivals = (1..edges.len()).rfind(|&index| !yields_to_all(index)).map_or(0, |last| last + 1);
        let guard = |edge: &'a Edge| match &edge.trigger {
            Trigger::When(test) if edge.demands.is_empty() && !facts.model.can_fail(test) => Some(test),
            _ => None,
        };
        if rivals == 0 {
            Some(Certainty::Always)
        } else {
            edges[..rivals].iter().map(guard).collect::<Option<_>>().map(Certainty::AtMostOne)
        }
    }

    /// Takes the first executable edge of a location, in place.
    fn first_edge(&mut self, location: LocationId, then: Then) {
        let doubt = match self.certainty(location, then).expect("only such locations are included") {
            Certainty::Always => None,
            Certainty::Unheard(channel) => {
                let number = self.value(channel);
                Some(self.may_have_listener(number))
            }
            Certainty::AtMostOne(guards) => {
                let mut count = self.int(0);
                for guard in guards {
                    let truth = self.truth(guard);
                    let one = self.b.ins().uextend(I32, truth);
                    count = self.b.ins().iadd(count, one);
                }
                Some(self.b.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, count, 1))
            }
        };
        if let Some(doubt) = doubt {
            let (doubtful, certain) = (self.b.create_block(), self.b.create_block());
            self.b.ins().brif(doubt, doubtful, &[], certain, &[]);
            self.b.switch_to_block(doubtful);
            self.defer(location, then);
            self.b.switch_to_block(certain);
        }

        let edges = self.edges(location);
        let frozen = (then == Then::Atomic && self.facts.model[self.proc_type].provided.is_some())
            .then(|| self.b.create_block());
        frozen.inspect(|&frozen| self.provided(frozen));
        let unconditional = edges.iter().position(|edge| matches!(edge.trigger, Trigger::Always));
        for edge in &edges[..unconditional.map_or(edges.len(), |last| last + 1)] {
            // An unconditional edge never jumps there, so it needs no block of its own.
            let blocked = if matches!(edge.trigger, Trigger::Always) { self.step_over } else { self.b.create_block() };
            self.edge(location, edge, Attempt { blocked, in_place: true, answering: false });
            if blocked != self.step_over {
                self.b.switch_to_block(blocked);
            }
        }
        if unconditional.is_none() {
            self.stuck_at(location, then);
        }
        if let Some(frozen) = frozen {
            self.b.switch_to_block(frozen);
            self.end_at(location);
        }
    }

    fn stuck_at(&mut self, location: LocationId, then: Then) {
        if then == Then::Atomic {
            return self.end_at(location);
        }
        self.site = self.facts.model[self.proc_type].locations[location].site;
        self.fail(ErrorKind::DStepBlocks);
        self.jump(self.step_over);
    }

    /// Ends the step with the process at a location.
    fn end_at(&mut self, location: LocationId) {
        self.shared.stands_at(self.proc_type, location);
        self.set_location(location);
        self.emit();
    }

    /// Keeps the successor.
    fn emit(&mut self) {
        let (successor, stride) = (self.b.use_var(self.state), self.stride());
        let cursor = self.b.ins().iadd(successor, stride);
        self.b.ins().store(MemFlagsData::trusted(), cursor, self.scratch, offset_of!(Scratch, cursor) as i32);
        self.jump(self.step_over);
    }

    fn defer(&mut self, location: LocationId, then: Then) {
        match then {
            Then::Deterministic => self.shared.want(self.proc_type, Role::Continues(location)),
            _ => self.shared.stands_at(self.proc_type, location),
        }
        self.set_location(location);
        let deterministic = self.b.ins().iconst(I64, i64::from(then == Then::Deterministic));
        let arguments = [self.pid(), deterministic, self.b.use_var(self.timeout)];
        self.call(services::defer as *const (), &arguments);
        self.jump(self.step_over);
    }
}
