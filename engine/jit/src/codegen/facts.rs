//! What code generation works out about a model before it starts.

use racewalk_model::ir::{Edge, Expr, Location, LocationId, Model, ProcType, ProcTypeId, Ref, Then, Trigger};

use super::Role;
use crate::layout::{Layout, Queue};
use crate::program::{channel_address, listener_bit};
use crate::seating::Seating;

pub struct Facts<'a> {
    pub model: &'a Model,
    pub layout: &'a Layout,
    pub seating: &'a Seating,
    pub uses_timeout: bool,
    /// Whether an expression can see a process's location in the middle of a step.
    pub observes_locations: bool,
    /// The [`channel_address`] of each channel that is there for as long as any process is, by its number. Entry 0 is 0.
    pub settled_channels: Vec<u64>,
    /// Whether there can be other channels than those.
    pub has_passing_channels: bool,
    /// By type and location: when a depth-first walk along the edges that go on with a step finished there.
    finish_times: Vec<Vec<u32>>,
}

/// A reference that always names one of the channels that its variable was created with.
pub struct OwnChannel<'a> {
    pub place: &'a Ref,
    /// The variable's first channel. The others follow it.
    pub first: &'a Queue,
    /// That channel's number, if it is global.
    pub first_number: Option<usize>,
}

impl<'a> Facts<'a> {
    pub fn new(model: &'a Model, layout: &'a Layout, seating: &'a Seating) -> Self {
        let mut settled_channels = vec![0];
        settled_channels.extend(layout.frame(None).channels.iter().map(|queue| channel_address(0, queue)));
        for (slot, &id) in seating.slots.iter().zip(&model.initial).take(seating.settled) {
            let at = slot.seats[id.index()].locals_at as usize;
            settled_channels.extend(layout.frame(Some(id)).channels.iter().map(|queue| channel_address(at, queue)));
        }
        let started = model.started_types();
        let started = (0..started.len()).filter(|&index| started[index]).map(|index| ProcTypeId(index as u32));
        let mut passing = started.chain(model.initial[seating.settled..].iter().copied());
        Self {
            model,
            layout,
            seating,
            uses_timeout: model.evaluates(|expr| matches!(expr, Expr::Timeout)),
            observes_locations: model.processes_evaluate(|expr| {
                matches!(expr, Expr::At(..) | Expr::LocationNumber(_) | Expr::AnyProgress | Expr::Enabled(_))
            }),
            settled_channels,
            has_passing_channels: passing.any(|id| !layout.frame(Some(id)).channels.is_empty()),
            finish_times: model.proc_types.iter().map(finish_times).collect(),
        }
    }

    /// Whether a function would do anything.
    pub fn has_work(&self, id: ProcTypeId, role: Role) -> bool {
        let proc_type = &self.model[id];
        match role {
            Role::Moves(location) => {
                proc_type.provided.is_some()
                    || !proc_type.locations[location].edges.iter().all(|edge| self.only_answers(edge))
            }
            Role::Answers(location) => self.listens(&proc_type.locations[location]) != 0,
            Role::Part { .. } | Role::Continues(_) | Role::Setup => true,
        }
    }

    /// Whether an edge inside a step goes back. Every cycle has such an edge.
    pub fn goes_back(&self, id: ProcTypeId, from: LocationId, to: LocationId) -> bool {
        self.finish_times[id.index()][to] >= self.finish_times[id.index()][from]
    }

    pub fn own_channel<'e>(&'e self, channel: &'e Expr) -> Option<OwnChannel<'e>> {
        let Expr::Load(place) = channel else { return None };
        let position = self.layout.variables[place.var.index()].own_channels?;
        let owner = self.model[place.var].owner;
        let first_number = owner.is_none().then_some(position + 1);
        Some(OwnChannel { place, first: &self.layout.frame(owner).channels[position], first_number })
    }

    /// The [`listener_bit`]s of the rendezvous channels that an expression may name.
    pub fn rendezvous_bits(&self, channel: &Expr) -> u64 {
        let Some(own) = self.own_channel(channel) else {
            return if self.layout.has_rendezvous() { u64::MAX } else { 0 };
        };
        match (own.first_number, own.place.indexes.as_slice()) {
            _ if !self.layout.shapes[own.first.shape].is_rendezvous() => 0,
            (None, _) => u64::MAX,
            (Some(first), [Expr::Const(index)]) => listener_bit(first.wrapping_add(*index as usize)),
            (Some(first), _) => {
                (0..self.model[own.place.var].elements()).fold(0, |bits, i| bits | listener_bit(first + i))
            }
        }
    }

    /// Whether an expression always names a rendezvous channel, without error.
    pub fn surely_rendezvous(&self, channel: &Expr) -> bool {
        self.own_channel(channel).is_some() && !self.model.can_fail(channel) && self.rendezvous_bits(channel) != 0
    }

    /// The channels on which an edge may answer an offer.
    pub fn edge_listens(&self, edge: &Edge) -> u64 {
        match &edge.trigger {
            Trigger::Receive(receive) if !receive.keep => self.rendezvous_bits(&receive.pattern.channel),
            _ => 0,
        }
    }

    pub fn listens(&self, location: &Location) -> u64 {
        location.edges.iter().fold(0, |bits, edge| bits | self.edge_listens(edge))
    }

    /// Whether trying an edge for the process's own move never does anything.
    pub fn only_answers(&self, edge: &Edge) -> bool {
        let Trigger::Receive(receive) = &edge.trigger else { return false };
        edge.demands.is_empty() && !receive.keep && self.surely_rendezvous(&receive.pattern.channel)
    }
}

fn finish_times(proc_type: &ProcType) -> Vec<u32> {
    let locations = &proc_type.locations;
    let mut times = vec![0; locations.len()];
    let mut seen = vec![false; locations.len()];
    let mut clock = 0;
    for root in 0..locations.len() {
        if std::mem::replace(&mut seen[root], true) {
            continue;
        }
        let mut path = vec![(root, locations[root].edges.iter())];
        while let Some((location, edges)) = path.last_mut() {
            match edges.find(|edge| edge.then != Then::Release && !seen[edge.target]) {
                Some(edge) => {
                    seen[edge.target] = true;
                    path.push((edge.target, locations[edge.target].edges.iter()));
                }
                None => {
                    clock += 1;
                    times[*location] = clock;
                    path.pop();
                }
            }
        }
    }
    times
}
