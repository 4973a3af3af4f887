//! Facts about a model that hold in every state.

use std::collections::BTreeSet;

use smallvec::{SmallVec, smallvec};

use crate::ir::{
    BinaryOp, ChannelType, Edge, Effect, Expr, LocationId, Model, Pattern, ProcType, ProcTypeId, Ref, Text, Then,
    Trigger, VarId, Variable,
};

/// The expressions directly inside something. Every analysis asks for them at every node, so they are not on the heap.
pub type Operands<'a> = SmallVec<[&'a Expr; 4]>;

impl Model {
    /// Every edge of every process type.
    pub fn edges(&self) -> impl Iterator<Item = &Edge> {
        self.proc_types.iter().flat_map(|proc_type| &proc_type.locations).flat_map(|location| &location.edges)
    }

    /// Every effect, of edges and of set-up code.
    pub fn effects(&self) -> impl Iterator<Item = &Effect> {
        let setups = self.proc_types.iter().flat_map(|proc_type| &proc_type.setup).chain(&self.setup);
        setups.map(|(_, effect)| effect).chain(self.edges().flat_map(|edge| &edge.effects))
    }

    /// The outermost expressions that processes evaluate.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.proc_types.iter().flat_map(ProcType::expressions)
    }

    /// Whether a process or the watcher ever evaluates an expression that passes a test.
    pub fn evaluates(&self, test: impl Fn(&Expr) -> bool) -> bool {
        self.expressions().any(|expr| expr.contains(&test))
    }

    /// The globals, or the locals of one process type, for each of those in turn: globals first.
    pub fn variables_by_owner(&self) -> Vec<Vec<VarId>> {
        let mut owned = vec![Vec::new(); self.proc_types.len() + 1];
        for (index, variable) in self.variables.iter().enumerate() {
            owned[owner_index(variable.owner)].push(VarId(index as u32));
        }
        owned
    }

    /// How many values the first state has room for, in variables and in channels.
    pub fn initial_values(&self) -> u64 {
        let mut instances = vec![0; self.proc_types.len() + 1];
        self.initial.iter().map(|&id| Some(id)).chain([None]).for_each(|owner| instances[owner_index(owner)] += 1);
        let in_channel = |ty: &ChannelType| u64::from(ty.capacity) * ty.fields.len() as u64;
        let values =
            |variable: &Variable| variable.elements() as u64 * (1 + variable.channel.as_ref().map_or(0, in_channel));
        self.variables.iter().map(|variable| instances[owner_index(variable.owner)] * values(variable)).sum()
    }

    /// For each variable, whether anything stores to it. The others keep the value that they are created with.
    pub fn written_variables(&self) -> Vec<bool> {
        let mut written = vec![false; self.variables.len()];
        self.effects().filter_map(Effect::target).for_each(|var| written[var.index()] = true);
        for parameter in self.proc_types.iter().flat_map(|proc_type| &proc_type.parameters) {
            written[parameter.index()] = true;
        }
        written
    }

    /// For each variable, whether it can change once its owner is set up.
    pub fn changing_variables(&self) -> Vec<bool> {
        let mut changing = vec![false; self.variables.len()];
        let by_edges = self.edges().flat_map(|edge| &edge.effects).filter_map(Effect::target);
        let setups = self.proc_types.iter().flat_map(|proc_type| &proc_type.setup);
        let by_setups = setups.filter_map(|(_, effect)| effect.target()).filter(|&var| self[var].owner.is_none());
        by_edges.chain(by_setups).for_each(|var| changing[var.index()] = true);
        changing
    }

    /// For each process type, whether an edge creates processes of it.
    pub fn started_types(&self) -> Vec<bool> {
        let mut started = vec![false; self.proc_types.len()];
        for effect in self.effects() {
            if let Effect::Run { proc_type, .. } = effect {
                started[proc_type.index()] = true;
            }
        }
        started
    }

    /// The priority of every process in every state, unless they can differ.
    pub fn uniform_priority(&self) -> Option<u8> {
        let mut priorities: Vec<u8> = self.initial.iter().map(|&id| self[id].priority).collect();
        for effect in self.effects() {
            match effect {
                Effect::Run { priority, .. } => priorities.push(*priority),
                Effect::SetPriority { .. } => return None,
                _ => {}
            }
        }
        let first = priorities.first().copied().unwrap_or(1);
        priorities.iter().all(|&priority| priority == first).then_some(first)
    }

    /// Whether evaluating an expression could be a run-time error. It errs towards yes.
    pub fn can_fail(&self, expr: &Expr) -> bool {
        let fails_itself = match expr {
            Expr::Load(place) | Expr::Remote(_, place) => !self.surely_in_bounds(place),
            Expr::Binary(BinaryOp::Div | BinaryOp::Rem, _, divisor) => !matches!(**divisor, Expr::Const(c) if c != 0),
            Expr::Len(_) | Expr::Full(_) | Expr::Poll(_) => true,
            _ => false,
        };
        fails_itself || expr.operands().into_iter().any(|operand| self.can_fail(operand))
    }

    /// Whether an effect could be a run-time error. A failed assertion is none. It errs towards yes.
    pub fn effect_can_fail(&self, effect: &Effect) -> bool {
        let fails_itself = match effect {
            Effect::Assign(place, _) => !self.surely_in_bounds(place),
            Effect::Run { .. } => true,
            _ => false,
        };
        fails_itself || effect.operands().into_iter().any(|operand| self.can_fail(operand))
    }

    fn surely_in_bounds(&self, place: &Ref) -> bool {
        let in_bounds = |(index, &length): (&Expr, &u32)| matches!(*index, Expr::Const(c) if (c as u32) < length);
        place.indexes.iter().zip(&self[place.var].dims).all(in_bounds)
    }
}

/// The position of an owner in [`Model::variables_by_owner`].
pub fn owner_index(owner: Option<ProcTypeId>) -> usize {
    owner.map_or(0, |proc_type| proc_type.index() + 1)
}

impl ProcType {
    /// The outermost expressions of its edges, its set-up code and its `provided` clause.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let of_edges = self.locations.iter().flat_map(|location| &location.edges).flat_map(Edge::operands);
        let of_setup = self.setup.iter().flat_map(|(_, effect)| effect.operands());
        of_edges.chain(of_setup).chain(self.provided.iter().map(|(_, provided)| provided))
    }

    /// Whether its code asks for its own pid.
    pub fn uses_pid(&self) -> bool {
        self.expressions().any(|expr| expr.contains(&|expr| matches!(expr, Expr::Pid)))
    }

    /// For each location, whether a step can go on from there.
    pub fn resumed_locations(&self) -> Vec<bool> {
        let mut resumed = vec![false; self.locations.len()];
        for edge in self.locations.iter().flat_map(|location| &location.edges) {
            resumed[edge.target] |= edge.then != Then::Release && !matches!(edge.trigger, Trigger::Exit);
        }
        resumed
    }

    /// Solves a backward data-flow problem. `flow` carries what is known at an edge's target to the location that it
    /// leaves, and tells whether that has changed anything there.
    pub fn settle_backwards(&self, mut flow: impl FnMut(LocationId, &Edge) -> bool) {
        let mut arriving: Vec<Vec<(LocationId, &Edge)>> = vec![Vec::new(); self.locations.len()];
        for (from, location) in self.locations.iter().enumerate() {
            location.edges.iter().for_each(|edge| arriving[edge.target].push((from, edge)));
        }
        // Later locations first, since most edges lead forwards.
        let mut changed: BTreeSet<LocationId> = (0..self.locations.len()).collect();
        while let Some(target) = changed.pop_last() {
            changed.extend(arriving[target].iter().filter(|(from, edge)| flow(*from, edge)).map(|(from, _)| from));
        }
    }

    /// Whether a process of this type can be removed.
    pub fn can_exit(&self) -> bool {
        self.edges_from(0).iter().any(|edge| matches!(edge.trigger, Trigger::Exit))
    }

    /// The edges that a process may still take when it stands at a location.
    pub fn edges_from(&self, start: LocationId) -> Vec<&Edge> {
        let (mut seen, mut open, mut edges) = (vec![false; self.locations.len()], vec![start], Vec::new());
        while let Some(location) = open.pop() {
            if !std::mem::replace(&mut seen[location], true) {
                let possible = self.locations[location]
                    .edges
                    .iter()
                    .filter(|edge| !matches!(edge.trigger, Trigger::When(Expr::Const(0))));
                edges.extend(possible.inspect(|edge| open.push(edge.target)));
            }
        }
        edges
    }
}

impl Expr {
    /// The expressions directly inside this one.
    pub fn operands(&self) -> Operands<'_> {
        match self {
            Self::Const(_) | Self::Pid | Self::ProcessCount | Self::Timeout | Self::Message(_) => Operands::new(),
            Self::FirstPid(_) | Self::AnyProgress | Self::AnyAccepting => Operands::new(),
            Self::Load(place) => place.indexes.iter().collect(),
            Self::Unary(_, only) | Self::Len(only) | Self::Full(only) | Self::HeldByOther(_, only) => {
                smallvec![&**only]
            }
            Self::At(pid, ..) | Self::LocationNumber(pid) | Self::Priority(pid) | Self::Enabled(pid) => {
                smallvec![&**pid]
            }
            Self::Binary(_, left, right) => smallvec![&**left, &**right],
            Self::Cond(test, yes, no) => smallvec![&**test, &**yes, &**no],
            Self::Poll(pattern) => pattern.operands(),
            Self::Remote(pid, place) => std::iter::once(&**pid).chain(&place.indexes).collect(),
        }
    }

    /// Whether this expression or one inside it passes a test.
    pub fn contains(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.operands().into_iter().any(|operand| operand.contains(test))
    }

    /// Calls `visit` with this expression and each one inside it.
    pub fn visit(&self, visit: &mut impl FnMut(&Self)) {
        visit(self);
        self.operands().into_iter().for_each(|operand| operand.visit(visit));
    }

    /// How many nodes the expression has.
    pub fn size(&self) -> usize {
        1 + self.operands().into_iter().map(Self::size).sum::<usize>()
    }
}

impl Pattern {
    /// The channel, and the values to match.
    pub fn operands(&self) -> Operands<'_> {
        std::iter::once(&self.channel).chain(self.fields.iter().flatten()).collect()
    }
}

impl Effect {
    /// The variable that it stores to.
    pub fn target(&self) -> Option<VarId> {
        match self {
            Self::Assign(Ref { var, .. }, _) | Self::Fill(var, _) => Some(*var),
            _ => None,
        }
    }

    /// The expressions directly inside the effect.
    pub fn operands(&self) -> Operands<'_> {
        match self {
            Self::Assign(place, value) => std::iter::once(value).chain(&place.indexes).collect(),
            Self::Fill(_, value) => smallvec![value],
            Self::Assert(demand) => smallvec![&demand.holds],
            Self::Print(pieces) => pieces.iter().filter_map(Text::value).collect(),
            Self::Run { arguments, .. } => arguments.iter().collect(),
            Self::SetPriority { pid, priority } => smallvec![pid, priority],
        }
    }
}

impl Text {
    /// The expression that it prints, if any.
    pub fn value(&self) -> Option<&Expr> {
        match self {
            Self::Literal(_) => None,
            Self::Value(value, _) | Self::Unsigned(value, _) | Self::Char(value) => Some(value),
        }
    }
}

impl Trigger {
    /// The expressions directly inside the trigger.
    pub fn operands(&self) -> Operands<'_> {
        match self {
            Self::Always | Self::Exit => Operands::new(),
            Self::When(test) => smallvec![test],
            Self::Send(send) => std::iter::once(&send.channel).chain(&send.fields).collect(),
            Self::Receive(receive) => receive.pattern.operands(),
        }
    }
}

impl Edge {
    /// The expressions directly inside the edge's demands, trigger and effects.
    pub fn operands(&self) -> impl Iterator<Item = &Expr> {
        let demands = self.demands.iter().map(|demand| &demand.holds);
        demands.chain(self.trigger.operands()).chain(self.effects.iter().flat_map(Effect::operands))
    }
}
