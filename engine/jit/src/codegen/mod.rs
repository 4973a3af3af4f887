//! From the IR to Cranelift's.
//!
//! Functions are generated on demand, starting from each type's first location, so only those that the driver can
//! call exist. They are compiled in batches, which bounds the memory that a large model needs.

mod channel;
mod edge;
mod effect;
mod emitter;
mod expr;
mod facts;
mod message;
mod sequence;

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use cranelift_codegen::ir::Function;
use cranelift_frontend::FunctionBuilderContext;
use racewalk_model::ir::{Expr, LocationId, Model, ProcTypeId};
use racewalk_model::space::Allowance;

use self::emitter::Emitter;
use self::facts::Facts;
use crate::CompileError;
use crate::layout::Layout;
use crate::machine::Machine;
use crate::program::{Entry, Program, Tables};
use crate::runtime::{Code, nothing};
use crate::seating::Seating;

/// How many of Cranelift's instructions are compiled together.
const BATCH_INSTRUCTIONS: usize = 50_000;

/// One generated function. [`Entry`] and [`Program::setups`] say what each does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Role {
    Moves(LocationId),
    Answers(LocationId),
    /// The edges of a very large location from `first` on, for `Moves` or `Answers`. It is this one of [`Program::parts`].
    Part {
        location: LocationId,
        answering: bool,
        first: usize,
        index: usize,
    },
    Continues(LocationId),
    Setup,
}

/// What all functions add to.
#[derive(Default)]
struct Shared {
    wanted: VecDeque<(ProcTypeId, Role)>,
    known: HashSet<(ProcTypeId, Role)>,
    tables: Tables,
    /// How many functions of [`Role::Part`] are wanted or made.
    parts: usize,
    /// How many functions hold a copy of each location's code.
    copies: HashMap<(ProcTypeId, LocationId), u32>,
    /// How many more copies may be made of locations that have had their share.
    spare_copies: usize,
}

impl Shared {
    fn want(&mut self, proc_type: ProcTypeId, role: Role) {
        if self.known.insert((proc_type, role)) {
            self.wanted.push_back((proc_type, role));
        }
    }

    /// Notes that a process can stand at a location when the driver looks at it.
    fn stands_at(&mut self, proc_type: ProcTypeId, location: LocationId) {
        self.want(proc_type, Role::Moves(location));
        self.want(proc_type, Role::Answers(location));
    }
}

pub fn compile(model: &Model, allowance: &dyn Allowance) -> Result<Program, CompileError> {
    let layout = Layout::new(model);
    let seating = Seating::new(model, &layout);
    let facts = Facts::new(model, &layout, &seating);
    let mut machine = Machine::new().map_err(CompileError::Machine)?;

    let mut shared = Shared { spare_copies: seating.locations + 256, ..Shared::default() };
    shared.tables.fan_out = 1;
    model.initial.iter().for_each(|&id| shared.stands_at(id, 0));
    model.watcher.iter().for_each(|watcher| shared.stands_at(watcher.proc_type, 0));
    let mut builder_context = FunctionBuilderContext::new();
    let mut roles = Vec::new();
    while !shared.wanted.is_empty() {
        let (mut batch, mut instructions): (Vec<Function>, usize) = (Vec::new(), 0);
        while instructions < BATCH_INSTRUCTIONS
            && let Some((id, role)) = shared.wanted.pop_front()
        {
            if facts.has_work(id, role) {
                let mut function = Function::new();
                Emitter::new(&facts, &mut shared, &*machine.isa, id, &mut function, &mut builder_context)
                    .generate(role);
                instructions += function.dfg.num_insts();
                batch.push(function);
                roles.push((id, role));
            }
        }
        if allowance.should_stop() {
            return Err(CompileError::Refused);
        }
        machine.add(batch).map_err(CompileError::Machine)?;
    }

    let mut entries = entries(&facts);
    let mut setups = vec![nothing as Code; model.proc_types.len()];
    let mut parts = vec![nothing as Code; shared.parts];
    for ((id, role), code) in roles.into_iter().zip(machine.finish().map_err(CompileError::Machine)?) {
        let of_type = &mut entries[seating.kinds[id.index()].origin as usize..];
        match role {
            Role::Moves(location) => (of_type[location].moves, of_type[location].has_moves) = (code, true),
            Role::Answers(location) => of_type[location].answers = code,
            Role::Continues(location) => of_type[location].continues = code,
            Role::Part { index, .. } => parts[index] = code,
            Role::Setup => setups[id.index()] = code,
        }
    }
    let uses_timeout = facts.uses_timeout;
    let (tables, sites) = (Tables { settled_channels: facts.settled_channels, ..shared.tables }, model.sites.len());
    let (layout, tables, machine) = (Arc::new(layout), Arc::new(tables), Arc::new(machine));
    let watcher_uses_timeout = model.watcher_evaluates(|expr| matches!(expr, Expr::Timeout));
    let following = model.following().cloned();
    Ok(Program {
        layout,
        seating,
        entries,
        setups,
        parts,
        tables,
        sites,
        uses_timeout,
        watcher_uses_timeout,
        following,
        machine,
    })
}

/// The table of locations, still without code.
fn entries(facts: &Facts) -> Vec<Entry> {
    let blank = Entry {
        moves: nothing,
        answers: nothing,
        continues: nothing,
        listens: 0,
        proc_type: ProcTypeId::default(),
        location: 0,
        site: Default::default(),
        number: 0,
        has_moves: false,
        valid_end: false,
        progress: false,
        accepting: false,
    };
    let mut entries = vec![blank; facts.seating.locations];
    for (index, (proc_type, kind)) in facts.model.proc_types.iter().zip(&facts.seating.kinds).enumerate() {
        for ((entry, location), position) in
            entries[kind.origin as usize..].iter_mut().zip(&proc_type.locations).zip(0..)
        {
            *entry = Entry {
                listens: facts.listens(location),
                proc_type: ProcTypeId(index as u32),
                location: position,
                site: location.site,
                number: location.number,
                valid_end: location.valid_end,
                progress: location.progress,
                accepting: location.accepting,
                ..blank
            };
        }
    }
    entries
}
