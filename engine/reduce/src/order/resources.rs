//! Which shared things an expression or an effect touches.
//!
//! Indexes and channels often follow from a process's pid and parameters. They are worked out for each process where
//! they do, so `fork[_pid]` is one element, and a channel that is passed to `run` is one channel.

use racewalk_model::analysis::owner_index;
use racewalk_model::foresight::Foresight;
use racewalk_model::interp::{Interpreter, State};
use racewalk_model::ir::{Effect, Expr, Model, ProcTypeId, Ref, VarId};

use super::access::{Access, special};

/// The elements of one array share at most this many bits, to leave some for the other variables.
const BITS_PER_ARRAY: usize = 32;
const VARIABLE_BITS: usize = 128 - special::BITS;

/// What is known of a model's variables for the whole search.
pub struct Resources<'a> {
    pub model: &'a Model,
    changing: &'a [bool],
    /// The elements of each global that never changes.
    constants: Vec<Vec<i32>>,
    /// The first bit of each global that does.
    first_bits: Vec<usize>,
    held: Vec<bool>,
    owned: Vec<Vec<VarId>>,
    pub has_rendezvous: bool,
}

/// What is known of one process.
#[derive(Clone, Copy, Default)]
pub struct Known<'a> {
    pub pid: Option<i32>,
    /// Locals that never change, with their elements.
    pub locals: &'a [(VarId, Vec<i32>)],
}

/// The channels that an expression may name.
#[derive(Clone, Copy)]
pub struct Channels {
    /// If it always names the same one.
    pub number: Option<i32>,
    pub bits: u64,
    pub may_be_rendezvous: bool,
}

pub fn channel_bit(number: i32) -> u64 {
    1 << (number & 63)
}

impl<'a> Resources<'a> {
    pub fn new(interpreter: &Interpreter<'a>, initial: &State, changing: &'a [bool]) -> Self {
        let model = interpreter.model();
        let (mut constants, mut first_bits, mut next_bit) = (Vec::new(), Vec::new(), 0);
        for (index, variable) in model.variables.iter().enumerate() {
            let constant = variable.owner.is_none() && !changing[index];
            constants.push(if constant {
                interpreter.values(&initial.globals, VarId(index as u32)).to_vec()
            } else {
                Vec::new()
            });
            first_bits.push(next_bit);
            next_bit += if variable.owner.is_none() && !constant { variable.elements().min(BITS_PER_ARRAY) } else { 0 };
        }
        let mut held = vec![false; changing.len()];
        for expr in model.expressions() {
            expr.visit(&mut |expr| {
                if let Expr::HeldByOther(var, _) = expr {
                    held[var.index()] = true;
                }
            });
        }
        let has_rendezvous =
            model.variables.iter().filter_map(|variable| variable.channel.as_ref()).any(|ty| ty.capacity == 0);
        Self { model, changing, constants, first_bits, held, owned: model.variables_by_owner(), has_rendezvous }
    }

    pub fn locals(&self, id: ProcTypeId) -> &[VarId] {
        &self.owned[owner_index(Some(id))]
    }

    pub fn is_constant_local(&self, var: VarId) -> bool {
        self.model[var].owner.is_some() && !self.changing[var.index()]
    }

    pub fn is_held(&self, var: VarId) -> bool {
        self.held[var.index()]
    }

    fn foresee<R>(&self, known: Known, look: impl FnOnce(Foresight) -> R) -> R {
        let element = |var: VarId, position: usize| self.elements(known, var)?.get(position).copied();
        look(Foresight { model: self.model, pid: known.pid, element: &element })
    }

    /// A variable's elements, if they are always the same for this process.
    pub fn elements<'k>(&'k self, known: Known<'k>, var: VarId) -> Option<&'k [i32]> {
        let local = known.locals.iter().find(|(local, _)| *local == var).map(|(_, values)| values);
        Some(local.unwrap_or(&self.constants[var.index()]).as_slice()).filter(|values| !values.is_empty())
    }

    fn element(&self, known: Known, place: &Ref) -> Option<usize> {
        self.foresee(known, |foresight| foresight.position(place))
    }

    pub fn channels(&self, known: Known, expr: &Expr) -> Channels {
        let place = if let Expr::Load(place) = expr { Some(place) } else { None };
        let number = self.foresee(known, |foresight| foresight.value(expr));
        let candidates =
            || Some(self.elements(known, place?.var)?.iter().fold(0, |bits, &number| bits | channel_bit(number)));
        let own_type = place
            .filter(|place| !self.changing[place.var.index()])
            .and_then(|place| self.model[place.var].channel.as_ref());
        // Set-up code may have given the variable another channel than its own.
        let surely_buffered =
            own_type.is_some_and(|ty| ty.capacity > 0) && place.is_some_and(|place| !self.is_set_up(place.var));
        Channels {
            number,
            bits: number.map(channel_bit).or_else(candidates).unwrap_or(u64::MAX),
            may_be_rendezvous: self.has_rendezvous && !surely_buffered,
        }
    }

    /// Whether set-up code stores to a variable.
    pub fn is_set_up(&self, var: VarId) -> bool {
        let setup = self.model[var].owner.map_or(&self.model.setup, |owner| &self.model[owner].setup);
        setup.iter().any(|(_, effect)| effect.target() == Some(var))
    }

    /// The bits of one element of a variable, or else of all.
    fn bits(&self, var: VarId, element: Option<usize>) -> u128 {
        let variable = &self.model[var];
        if variable.owner.is_some() || !self.changing[var.index()] {
            return 0;
        }
        let bit = |element: usize| {
            1 << (special::BITS + (self.first_bits[var.index()] + element % BITS_PER_ARRAY) % VARIABLE_BITS)
        };
        element.map_or_else(|| (0..variable.elements().min(BITS_PER_ARRAY)).map(bit).fold(0, |a, b| a | b), bit)
    }

    /// Adds what evaluating an expression touches, and gives `watched` each channel that it looks at.
    pub fn add_expr(&self, known: Known, expr: &Expr, access: &mut Access, watched: &mut impl FnMut(Channels)) {
        expr.visit(&mut |expr| {
            let channel = match expr {
                Expr::Load(place) => return access.reads |= self.bits(place.var, self.element(known, place)),
                Expr::ProcessCount => return access.reads |= special::COUNT,
                // A removal can only mend such a demand, so trying it first loses no error.
                Expr::HeldByOther(..) => return access.reads |= special::BIRTHS | special::HELD,
                Expr::Len(channel) | Expr::Full(channel) => channel,
                Expr::Poll(pattern) => &pattern.channel,
                _ => return,
            };
            let channels = self.channels(known, channel);
            access.watches |= channels.bits;
            watched(channels);
        });
    }

    /// Adds what an effect writes.
    pub fn add_writes(&self, known: Known, effect: &Effect, access: &mut Access) {
        let (var, element) = match effect {
            Effect::Assign(place, _) => (place.var, self.element(known, place)),
            Effect::Fill(var, _) => (*var, None),
            Effect::Run { .. } => return access.writes |= special::BIRTHS | special::COUNT,
            _ => return,
        };
        access.writes |= self.bits(var, element) | if self.is_held(var) { special::HELD } else { 0 };
    }
}
