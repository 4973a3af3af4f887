//! Whole functions, and trying the edges of a location.

use std::mem::offset_of;

use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};
use racewalk_model::ir::{Edge, Expr, LocationId, Then, Trigger};

use super::Role;
use super::emitter::Emitter;
use crate::layout::take;
use crate::runtime::{Scratch, services};

/// Cranelift's time and memory grow faster than a function's size, so a location with more edges is split.
pub const EDGES_PER_FUNCTION: usize = 128;

/// How one edge is tried.
#[derive(Clone, Copy)]
pub struct Attempt {
    /// Where to go if it is not executable.
    pub blocked: Block,
    /// The current state is the successor already, and needs no copy.
    pub in_place: bool,
    /// It is tried as the answer to a rendezvous offer.
    pub answering: bool,
}

impl Emitter<'_> {
    pub fn generate(mut self, role: Role) {
        match role {
            Role::Moves(location) => self.each_edge(location, false, 0),
            Role::Answers(location) => self.each_edge(location, true, 0),
            Role::Part { location, answering, first, .. } => self.each_edge(location, answering, first),
            Role::Continues(location) => self.continuation(location),
            Role::Setup => self.setup(),
        }
        self.b.seal_all_blocks();
        self.b.finalize(self.isa.frontend_config());
    }

    /// Makes the function's source the current state.
    fn look_at_source(&mut self) {
        let timeout = if self.facts.uses_timeout {
            self.scratch_constant(I32, offset_of!(Scratch, timeout))
        } else {
            self.int(0)
        };
        self.b.def_var(self.timeout, timeout);
        self.b.def_var(self.state, self.source);
    }

    fn return_from(&mut self, block: Block, result: i32) {
        self.b.switch_to_block(block);
        let result = self.int(result);
        self.b.ins().return_(&[result]);
    }

    fn setup(&mut self) {
        let (succeeded, failed, no) = (self.b.create_block(), self.b.create_block(), self.int(0));
        self.look_at_source();
        self.b.def_var(self.timeout, no);
        self.step_over = failed;
        for (site, effect) in &self.facts.model[self.proc_type].setup {
            self.site = *site;
            self.effect(effect);
        }
        self.jump(succeeded);
        self.return_from(succeeded, 1);
        self.return_from(failed, 0);
    }

    fn continuation(&mut self, location: LocationId) {
        let done = self.b.create_block();
        self.look_at_source();
        self.step_over = done;
        self.copy_state(offset_of!(Scratch, cursor));
        self.begin_sequence();
        let start = self.include(location, Then::Deterministic);
        self.jump(start);
        self.finish_sequence();
        self.return_from(done, 1);
    }

    /// Takes each executable edge from `first` on, and returns how many of all the location's edges were executable.
    fn each_edge(&mut self, location: LocationId, answering: bool, first: usize) {
        let edges = &self.facts.model[self.proc_type].locations[location].edges;
        let end = edges.len().min(first + EDGES_PER_FUNCTION);
        self.shared.tables.fan_out = self.shared.tables.fan_out.max(end - first);
        self.look_at_source();
        if first == 0 {
            self.return_unless_provided(answering);
        }

        // `taken[i]` counts the executable edges before edge `first + i`. Earlier parts have left theirs in memory.
        let count_at = |edge: usize| (4 * (2 * edge + usize::from(answering))) as i32;
        let earlier_count = |this: &mut Self, edge: usize| {
            let counts = this.scratch_constant(I64, offset_of!(Scratch, taken));
            this.b.ins().load(I32, MemFlagsData::trusted(), counts, count_at(edge))
        };
        let mut taken: Vec<Value> = vec![if first == 0 { self.int(0) } else { earlier_count(self, first) }];
        for (index, edge) in edges.iter().enumerate().take(end).skip(first) {
            let mut count =
                |edge: usize| edge.checked_sub(first).map_or_else(|| earlier_count(self, edge), |i| taken[i]);
            let rivals: Vec<(Value, Value)> =
                edge.yields_to.iter().map(|range| (count(range.start), count(range.end))).collect();
            let after = self.counted_edge(location, edge, answering, &rivals, taken[index - first]);
            taken.push(after);
            if end < edges.len() {
                let counts = self.scratch_constant(I64, offset_of!(Scratch, taken));
                self.b.ins().store(MemFlagsData::trusted(), after, counts, count_at(index + 1));
            }
        }
        let mut result = taken[end - first];
        if end < edges.len() {
            let index = take(&mut self.shared.parts, 1);
            self.shared.want(self.proc_type, Role::Part { location, answering, first: end, index });
            self.shared.tables.split_edges = self.shared.tables.split_edges.max(edges.len());
            let arguments = [self.source, self.seat, self.wide(index)];
            let any = self.call(services::next_part as *const (), &arguments);
            result = self.b.ins().ireduce(I32, any);
        }
        self.b.ins().return_(&[result]);
    }

    /// Tries an edge as the first of a step, unless a pair of `rivals` differs. Gives `before`, plus 1 if it is executable.
    fn counted_edge(
        &mut self,
        from: LocationId,
        edge: &Edge,
        answering: bool,
        rivals: &[(Value, Value)],
        before: Value,
    ) -> Value {
        if if answering { self.facts.edge_listens(edge) == 0 } else { self.facts.only_answers(edge) } {
            return before;
        }
        let (blocked, executable, next) = (self.b.create_block(), self.b.create_block(), self.b.create_block());
        for &(at_start, at_end) in rivals {
            self.only_if_equal(at_start, at_end, blocked);
        }
        self.look_at_source();
        self.step_over = executable;
        self.begin_sequence();
        self.edge(from, edge, Attempt { blocked, in_place: false, answering });
        self.finish_sequence();

        self.b.switch_to_block(executable);
        let after = self.b.ins().iadd_imm_u(before, 1);
        self.b.ins().jump(next, &[after.into()]);
        self.b.switch_to_block(blocked);
        self.b.ins().jump(next, &[before.into()]);
        self.b.switch_to_block(next);
        self.b.append_block_param(next, I32)
    }

    fn return_unless_provided(&mut self, answering: bool) {
        if self.facts.model[self.proc_type].provided.is_none() {
            return;
        }
        let (frozen, failed, allowed) = (self.b.create_block(), self.b.create_block(), self.b.create_block());
        self.step_over = failed;
        if answering {
            self.declining_on_error(frozen, |this| this.provided(frozen))
        } else {
            self.provided(frozen)
        }
        self.jump(allowed);
        self.return_from(frozen, 0);
        self.return_from(failed, 1);
        self.b.switch_to_block(allowed);
    }

    /// Goes on only if the process's `provided` clause holds.
    pub fn provided(&mut self, otherwise: Block) {
        if let Some((site, provided)) = &self.facts.model[self.proc_type].provided {
            self.site = *site;
            self.test(provided, otherwise);
        }
    }

    /// Generates code in which a run-time error is not reported, and leads to `declined`.
    pub fn declining_on_error(&mut self, declined: Block, body: impl FnOnce(&mut Self)) {
        let step_over = std::mem::replace(&mut self.step_over, declined);
        self.quiet = true;
        body(self);
        (self.step_over, self.quiet) = (step_over, false);
    }

    /// Tries an edge. Every way out of the code is a jump.
    pub fn edge(&mut self, from: LocationId, edge: &Edge, attempt: Attempt) {
        self.site = edge.site;
        if !attempt.answering {
            edge.demands.iter().for_each(|demand| self.demand(demand));
        }
        if !self.trigger(edge, attempt) {
            return self.jump(attempt.blocked);
        }
        self.mark_reached();
        edge.effects.iter().for_each(|effect| self.effect(effect));
        self.go_on(from, edge, attempt.in_place);
    }

    /// Tests an edge's trigger and does its work, and tells whether the code that follows can be reached.
    fn trigger(&mut self, edge: &Edge, attempt: Attempt) -> bool {
        match &edge.trigger {
            Trigger::Send(send) => return self.send(edge, send, attempt),
            Trigger::Receive(receive) if !attempt.answering => return self.receive(receive, attempt),
            Trigger::Receive(receive) => {
                self.answer(receive, attempt);
                return true;
            }
            Trigger::Always => {}
            Trigger::When(Expr::Const(0)) => return false,
            Trigger::When(test) => self.test(test, attempt.blocked),
            Trigger::Exit => {
                let (pid, count) = (self.pid(), self.value(&Expr::ProcessCount));
                let next_pid = self.b.ins().iadd_imm_u(pid, 1);
                self.only_if_equal(next_pid, count, attempt.blocked);
            }
        }
        self.begin_successor(attempt);
        true
    }

    /// Makes the successor the current state.
    pub fn begin_successor(&mut self, attempt: Attempt) {
        if !attempt.in_place {
            self.copy_state(offset_of!(Scratch, cursor));
        }
    }
}
