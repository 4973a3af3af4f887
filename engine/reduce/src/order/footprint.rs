//! What a process may touch in its next step, and in all its steps to come.

use racewalk_model::ir::{Edge, Effect, Expr, Location, LocationId, Model, ProcTypeId, Then, Trigger, VarId};

use super::access::{Access, special};
use super::resources::{Channels, Known, Resources, channel_bit};
use super::watched::Watched;

/// A location with more gates than this is not worth testing.
const MOST_GATES: usize = 16;

/// One process's footprints.
pub struct Footprints {
    pub locations: Vec<Footprint>,
    /// What its removal touches. That can precede a step of another process only if it is the younger one.
    pub removal: Access,
}

#[derive(Clone, Default)]
pub struct Footprint {
    /// All that the process, and those that it starts, may touch from here on.
    pub future: Access,
    /// What others must never do, for the steps from here to be independent of theirs.
    pub rivals: Access,
    /// What others must never do, for a process that is blocked here to stay blocked.
    pub wakers: Access,
    /// Both of those depend on these too.
    pub gates: Vec<Gate>,
    /// The rendezvous channels on which it may answer.
    pub listens: u64,
    /// After an answer, its step may go on to another rendezvous.
    pub relays: bool,
}

/// A channel that a step needs. If it is not ready, the other end matters too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Gate {
    pub channel: i32,
    pub needs: Need,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Room,
    Message,
    /// Only that the channel exists.
    Nothing,
}

/// What is the same for all processes of a model.
pub struct Analysis<'a> {
    pub resources: Resources<'a>,
    /// By type, all that a process not yet started may touch, with its own offspring.
    unborn: Vec<Access>,
    /// By type, the constant locals that its indexes and channels depend on.
    pub anchors: Vec<Vec<VarId>>,
    watched: Watched,
    /// Only fair runs count, so it matters in which states a process is ready to move.
    pub fair: bool,
}

/// What trying one location's edges touches, before the rest of their steps is added.
#[derive(Clone, Default)]
struct Touch {
    uses: Access,
    rivals: Access,
    gates: Vec<Gate>,
    /// It may send on a rendezvous channel.
    hands_over: bool,
}

impl<'a> Analysis<'a> {
    pub fn new(resources: Resources<'a>) -> Self {
        let model = resources.model;
        let anchors = (0..model.proc_types.len()).map(|index| anchors(&resources, ProcTypeId(index as u32))).collect();
        let (watched, fair) = (Watched::new(model), model.following().is_some_and(|following| following.fair));
        let unborn = vec![Access::default(); model.proc_types.len()];
        let mut analysis = Self { resources, unborn, anchors, watched, fair };
        let started = model.started_types();
        let mut settled = false;
        while !std::mem::replace(&mut settled, true) {
            for id in (0..started.len()).rev().filter(|&index| started[index]).map(|index| ProcTypeId(index as u32)) {
                let footprints = analysis.footprints(id, Known::default());
                let mut life = footprints.locations[0].future;
                life |= analysis.birth(id).uses;
                settled &= std::mem::replace(&mut analysis.unborn[id.index()], life) == life;
            }
        }
        analysis
    }

    fn model(&self) -> &'a Model {
        self.resources.model
    }

    pub fn footprints(&self, id: ProcTypeId, known: Known) -> Footprints {
        let proc_type = &self.model()[id];
        let resumed = proc_type.resumed_locations();
        let removal = self.removal(id, known);
        let touch = |location: LocationId, first: bool| self.touch(id, known, location, first, resumed[location]);

        // A step begins with one location's edges, and may go on with those of others.
        let continued =
            |location: LocationId| if resumed[location] { touch(location, false) } else { Touch::default() };
        let mut onward: Vec<Touch> = (0..resumed.len()).map(continued).collect();
        proc_type.settle_backwards(|location, edge| {
            let rest = (edge.then != Then::Release && resumed[location]).then(|| onward[edge.target].clone());
            rest.is_some_and(|rest| onward[location].absorb(&rest))
        });
        let mut locations: Vec<Footprint> = Vec::new();
        for (index, location) in proc_type.locations.iter().enumerate() {
            let mut step = touch(index, true);
            let (future, mut wakers, mut relays) = (step.uses, self.wakers(id, known, location), false);
            for edge in location.edges.iter().filter(|edge| edge.then != Then::Release) {
                step.absorb(&onward[edge.target]);
                relays |= onward[edge.target].hands_over && matches!(edge.trigger, Trigger::Receive(_));
            }
            if step.hands_over && step.uses.writes & special::BIRTHS != 0 {
                // The receiver may be a process that this very step starts, and then its moves are part of the step.
                step.rivals = Access { reads: !0, writes: !0, offers: !0, ..Access::any_use_of(!0) };
                (wakers, relays) = (step.rivals, true);
            }
            if step.gates.len() == MOST_GATES {
                // What a gate that found no room stands for is only in the rivals.
                wakers |= step.rivals;
            }
            let listens = self.listens(known, location);
            locations.push(Footprint { future, rivals: step.rivals, wakers, gates: step.gates, listens, relays });
        }
        proc_type.settle_backwards(|location, edge| {
            let (before, rest) = (locations[location].future, locations[edge.target].future);
            locations[location].future |= rest;
            locations[location].future != before
        });
        Footprints { locations, removal }
    }

    /// `first` says that the location's edges begin the step, and `resumed` that they can also be inside one.
    fn touch(&self, id: ProcTypeId, known: Known, from: LocationId, first: bool, resumed: bool) -> Touch {
        let (location, mut touch) = (&self.model()[id].locations[from], Touch::default());
        if let Some((_, provided)) = &self.model()[id].provided {
            self.add_expr(known, provided, &mut touch);
        }
        let preferred =
            location.edges.iter().flat_map(|edge| &edge.yields_to).map(|range| range.end).max().unwrap_or(0);
        for (index, edge) in location.edges.iter().enumerate() {
            edge.operands().for_each(|expr| self.add_expr(known, expr, &mut touch));
            // Whether such an edge is executable decides what else happens.
            let watching = resumed || index < preferred;
            self.add_trigger(id, known, edge, first, watching, &mut touch);
            for effect in &edge.effects {
                let mut writes = Access::default();
                self.resources.add_writes(known, effect, &mut writes);
                touch.add(writes);
                if let Effect::Run { proc_type, .. } = effect {
                    touch.absorb(&self.birth(*proc_type));
                    touch.uses |= self.unborn[proc_type.index()];
                }
            }
            touch.rivals.offers |= self.listens(known, &self.model()[id].locations[edge.target]);
            if self.watched.is_changed_by(id, from, edge) {
                touch.rivals.reads |= special::WATCHED;
            }
        }
        touch
    }

    /// What can change whether any of a location's edges is executable.
    fn wakers(&self, id: ProcTypeId, known: Known, location: &Location) -> Access {
        let mut touch = Touch::default();
        self.model()[id].provided.iter().for_each(|(_, provided)| self.add_expr(known, provided, &mut touch));
        for edge in &location.edges {
            // A rendezvous send has its effects before it makes its offer.
            let effects = edge.effects.iter().filter(|_| matches!(edge.trigger, Trigger::Send(_)));
            let tested = edge.demands.iter().map(|demand| &demand.holds).chain(edge.trigger.operands());
            tested.chain(effects.flat_map(Effect::operands)).for_each(|expr| self.add_expr(known, expr, &mut touch));
            self.add_trigger(id, known, edge, true, false, &mut touch);
        }
        touch.rivals
    }

    fn add_expr(&self, known: Known, expr: &Expr, touch: &mut Touch) {
        let mut access = Access::default();
        self.resources.add_expr(known, expr, &mut access, &mut |channels| touch.add_gate(channels, Need::Nothing));
        touch.add(access);
    }

    fn add_trigger(&self, id: ProcTypeId, known: Known, edge: &Edge, first: bool, watching: bool, touch: &mut Touch) {
        let (channel, needs, reorders) = match &edge.trigger {
            Trigger::Always | Trigger::When(_) => return,
            Trigger::Exit => {
                let holds = self.anchors[id.index()].iter().any(|&var| self.resources.is_held(var));
                touch.rivals |= Access { writes: if holds { special::HELD } else { 0 }, ..Access::default() }.rivals();
                return touch.rivals |= self.removal(id, known).rivals();
            }
            Trigger::Send(send) => (&send.channel, Need::Room, send.sorted),
            Trigger::Receive(receive) => (&receive.pattern.channel, Need::Message, receive.pattern.anywhere),
        };
        let channels = self.resources.channels(known, channel);
        let (sends, receives) = if needs == Need::Room { (channels.bits, 0) } else { (0, channels.bits) };
        let own_end = Access { sends, receives, ..Access::default() };
        touch.add(own_end);
        touch.hands_over |= needs == Need::Room && channels.may_be_rendezvous;
        let watches = watching || reorders && needs == Need::Room;
        touch.uses.watches |= if watches { channels.bits } else { 0 };
        touch.uses.offers |= if channels.may_be_rendezvous && (watches || self.fair) { sends } else { 0 };
        // Only for the first edge of a step does the state tell whether it will be executable.
        if first && !reorders && channels.number.is_some() {
            touch.add_gate(channels, needs);
        } else {
            touch.rivals |= Access::any_use_of(channels.bits);
            touch.add_gate(channels, Need::Nothing);
        }
    }

    /// The rendezvous channels on which a process that stands at a location may answer.
    fn listens(&self, known: Known, location: &Location) -> u64 {
        let of_edge = |edge: &Edge| match &edge.trigger {
            Trigger::Receive(receive) => Some(self.resources.channels(known, &receive.pattern.channel)),
            _ => None,
        };
        location
            .edges
            .iter()
            .filter_map(of_edge)
            .filter(|channels| channels.may_be_rendezvous)
            .fold(0, |bits, channels| bits | channels.bits)
    }

    /// What the creation of a process touches, besides the number of processes.
    fn birth(&self, id: ProcTypeId) -> Touch {
        let (proc_type, mut touch) = (&self.model()[id], Touch::default());
        for (_, effect) in &proc_type.setup {
            effect.operands().into_iter().for_each(|expr| self.add_expr(Known::default(), expr, &mut touch));
            let mut writes = Access::default();
            self.resources.add_writes(Known::default(), effect, &mut writes);
            touch.add(writes);
        }
        touch.rivals.offers |= self.listens(Known::default(), &proc_type.locations[0]);
        if self.anchors[id.index()].iter().any(|&var| self.model()[var].channel.is_some()) {
            // Another process may hold the number of a channel that has gone, and that the new one gets.
            touch.rivals |= Access::any_use_of(u64::MAX);
        }
        touch
    }

    fn removal(&self, id: ProcTypeId, known: Known) -> Access {
        let owned = self.anchors[id.index()].iter().filter(|&&var| self.model()[var].channel.is_some());
        let numbers =
            |&var: &VarId| match self.resources.elements(known, var).filter(|_| !self.resources.is_set_up(var)) {
                Some(numbers) => numbers.iter().fold(0, |bits, &number| bits | channel_bit(number)),
                None => u64::MAX,
            };
        Access { writes: special::COUNT, ..Access::any_use_of(owned.map(numbers).fold(0, |a, b| a | b)) }
    }
}

impl Touch {
    fn add(&mut self, access: Access) {
        self.uses |= access;
        self.rivals |= access.rivals();
    }

    fn add_gate(&mut self, channels: Channels, needs: Need) {
        match channels.number {
            Some(channel) => self.push_gate(Gate { channel, needs }),
            // It may name a channel that does not exist yet.
            None => self.rivals.writes |= special::BIRTHS,
        }
    }

    fn push_gate(&mut self, gate: Gate) {
        if self.gates.len() == MOST_GATES {
            self.rivals |= Access { writes: special::BIRTHS, ..Access::any_use_of(channel_bit(gate.channel)) };
        } else if !self.gates.contains(&gate) {
            self.gates.push(gate);
        }
    }

    /// Adds a later part of the same step, and tells whether that changes anything.
    fn absorb(&mut self, rest: &Self) -> bool {
        let before = (self.uses, self.rivals, self.gates.len(), self.hands_over);
        self.hands_over |= rest.hands_over;
        self.uses |= rest.uses;
        self.rivals |= rest.rivals;
        rest.gates.iter().for_each(|&gate| self.push_gate(gate));
        before != (self.uses, self.rivals, self.gates.len(), self.hands_over)
    }
}

/// The locals of a type that own channels or are looked at by others, and the constant ones that choose an element
/// or a channel.
fn anchors(resources: &Resources, id: ProcTypeId) -> Vec<VarId> {
    let model = resources.model;
    let mut found: Vec<VarId> = Vec::new();
    let mut note = |chooser: &Expr| {
        chooser.visit(&mut |expr| {
            if let Expr::Load(place) = expr {
                found.extend(Some(place.var).filter(|&var| resources.is_constant_local(var)));
            }
        });
    };
    for edge in model[id].locations.iter().flat_map(|location| &location.edges) {
        if matches!(edge.trigger, Trigger::Send(_) | Trigger::Receive(_)) {
            note(edge.trigger.operands()[0]);
        }
        for effect in &edge.effects {
            if let Effect::Assign(place, _) = effect {
                place.indexes.iter().filter(|_| model[place.var].owner.is_none()).for_each(&mut note);
            }
        }
    }
    for expr in model[id].expressions() {
        expr.visit(&mut |expr| match expr {
            Expr::Load(place) if model[place.var].owner.is_none() => place.indexes.iter().for_each(&mut note),
            Expr::Len(_) | Expr::Full(_) | Expr::Poll(_) => note(expr.operands()[0]),
            _ => {}
        });
    }
    found.extend(resources.locals(id).iter().filter(|&&var| model[var].channel.is_some() || resources.is_held(var)));
    found.sort();
    found.dedup();
    found
}
