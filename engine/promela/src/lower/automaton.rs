//! From a graph to locations and edges.
//!
//! A location is a node at which a process can stand. Its edges are the first statements that can be reached from it
//! through choices and braces, after those of the escapes that cover them.

use std::collections::HashSet;
use std::ops::Range;

use racewalk_model::ir::{Edge, Effect, Location, LocationId, Text, Then, Trigger};

use super::graph::{Graph, NodeId, NodeKind};
use super::{Lowering, walk};
use crate::diagnostics::Problem;

/// What decides whether a process can be caught at a jump in an atomic sequence.
#[derive(Clone, Copy, Default)]
pub struct Setting {
    /// A sender loses control.
    pub has_rendezvous: bool,
    /// There are priorities or a `provided` clause.
    pub is_interruptible: bool,
}

#[derive(Default)]
pub struct Automaton {
    pub locations: Vec<Location>,
    /// For each node.
    pub location_of: Vec<Option<LocationId>>,
}

/// A first statement of a location.
struct Guard {
    node: NodeId,
    yields_to: Vec<Range<usize>>,
    /// The labelled nodes between the location and it. SPIN moves their meaning to the edge's target.
    labelled: Vec<NodeId>,
}

struct Layout<'g, 'a> {
    graph: &'g Graph<'a>,
    setting: Setting,
    automaton: Automaton,
    /// The node of each location.
    nodes: Vec<NodeId>,
    /// Where passing over jumps leads from each node, for a process that has control and for one that has not.
    landings: [Vec<Option<NodeId>>; 2],
    /// A jump that leads only to jumps.
    endless_jump: Option<NodeId>,
    /// Work that is not bounded by the size of the graph.
    cost: usize,
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn lay_out(&mut self, graph: &Graph<'a>, setting: Setting) -> Automaton {
        let unknown = vec![None; graph.nodes.len()];
        let automaton = Automaton { locations: Vec::new(), location_of: unknown.clone() };
        let landings = [unknown.clone(), unknown];
        let mut layout = Layout { graph, setting, automaton, nodes: Vec::new(), landings, endless_jump: None, cost: 0 };
        let start = layout.land(graph.start, graph.nodes[graph.start].keeps_control);
        layout.location(start);
        let mut done = 0;
        while let Some(&node) = layout.nodes.get(done) {
            let (mut guards, mut own) = (Vec::new(), 0);
            for group in layout.groups(node) {
                self.check_elses(graph, &group);
                own = guards.len();
                append_yielding(&mut guards, group);
            }
            let cost = std::mem::take(&mut layout.cost) + guards.iter().map(|guard| layout.size(guard)).sum::<usize>();
            if self.charge(cost, graph.nodes[node].pos).is_none() {
                break;
            }
            let edges: Vec<Edge> = guards.into_iter().map(|guard| layout.edge(guard, done)).collect();
            let location = &mut layout.automaton.locations[done];
            location.site = edges[own].site;
            location.valid_end |= matches!(edges[own].trigger, Trigger::Exit);
            location.edges = edges;
            done += 1;
        }
        if let Some(jump) = layout.endless_jump {
            self.error("goto_loop", graph.nodes[jump].pos, "this jump leads back to itself with no statement between");
        }
        layout.automaton
    }

    fn check_elses(&mut self, graph: &Graph<'a>, guards: &[Guard]) {
        let mut elses = guards
            .iter()
            .map(|guard| &graph.nodes[guard.node])
            .filter(|node| node.is_else() && node.region.d_step.is_none());
        if let (Some(first), Some(second)) = (elses.next(), elses.next()) {
            let problem = Problem::error("duplicate_else", second.pos, "this choice has more than one `else`")
                .note(first.pos, "the other `else`")
                .help("an `if` or `do` that opens an option adds its guards to the outer choice");
            self.diagnostics.report(problem);
        }
    }
}

impl Layout<'_, '_> {
    fn location(&mut self, node: NodeId) -> LocationId {
        if let Some(location) = self.automaton.location_of[node] {
            return location;
        }
        let (source, location) = (&self.graph.nodes[node], self.nodes.len());
        let labels = source.labels.iter().map(|&label| label.to_owned()).collect();
        self.automaton.locations.push(Location { number: source.number, labels, ..Location::default() });
        self.automaton.location_of[node] = Some(location);
        self.nodes.push(node);
        self.mark(location, node);
        location
    }

    /// Gives a location the meaning of a node's labels.
    fn mark(&mut self, location: LocationId, labelled: NodeId) {
        let (location, node) = (&mut self.automaton.locations[location], &self.graph.nodes[labelled]);
        location.valid_end |= node.has_label_starting("end");
        location.progress |= node.has_label_starting("progress");
        location.accepting |= node.has_label_starting("accept");
    }

    /// The guards of a location in groups, each of which yields to those before it. The last is the location's own,
    /// and the others are escapes.
    fn groups(&mut self, node: NodeId) -> Vec<Vec<Guard>> {
        let own = self.group(node);
        if self.graph.nodes[node].region.d_step.is_some() {
            return vec![own];
        }
        let has_control = self.graph.nodes[own[0].node].keeps_control;
        let mut seen = HashSet::new();
        let mut pending = self.escapes(&own, &mut seen);
        let mut groups = vec![own];
        while let Some(escape) = pending.pop() {
            let first = self.land(self.graph.escapes[escape].first, has_control);
            let group = self.group(first);
            // The first statement of an escape can have escapes of its own.
            pending.extend(self.escapes(&group, &mut seen));
            groups.push(group);
        }
        groups.reverse();
        groups
    }

    fn group(&mut self, node: NodeId) -> Vec<Guard> {
        let mut guards = Vec::new();
        self.collect(node, &mut guards, &mut Vec::new(), true);
        guards
    }

    /// The escapes that cover any of the guards and are not yet `seen`, outermost first.
    fn escapes(&self, guards: &[Guard], seen: &mut HashSet<usize>) -> Vec<usize> {
        let mut escapes = Vec::new();
        for guard in guards {
            let innermost = self.graph.nodes[guard.node].region.escape;
            let outwards = std::iter::successors(innermost, |&escape| self.graph.escapes[escape].outer);
            escapes.extend(outwards.take_while(|&escape| seen.insert(escape)));
        }
        escapes.reverse();
        escapes
    }

    fn collect(&mut self, id: NodeId, guards: &mut Vec<Guard>, labelled: &mut Vec<NodeId>, is_root: bool) {
        let id = self.graph.past_links(id);
        let (node, outer_labels) = (&self.graph.nodes[id], labelled.len());
        self.cost += 1;
        if !is_root && !node.labels.is_empty() && node.region.d_step.is_none() {
            labelled.push(id);
        }
        match node.kind {
            NodeKind::Choice { ref options, .. } => {
                options.iter().for_each(|&option| self.collect(option, guards, labelled, false));
            }
            NodeKind::Block(first) => {
                let start = guards.len();
                self.collect(first, guards, labelled, false);
                if self.graph.nodes[first].region.d_step == Some(id) {
                    for (position, guard) in guards.iter_mut().enumerate().skip(start + 1) {
                        guard.yields_to = Vec::from_iter(Some(start..position));
                    }
                }
            }
            _ => {
                let earlier = (node.is_else() && !guards.is_empty()).then_some(0..guards.len());
                guards.push(Guard { node: id, yields_to: Vec::from_iter(earlier), labelled: labelled.clone() });
                self.cost += labelled.len();
            }
        }
        labelled.truncate(outer_labels);
    }

    fn size(&self, guard: &Guard) -> usize {
        let mut size = 4;
        if let NodeKind::Step(step) = &self.graph.nodes[guard.node].kind {
            size += step.edge.effects.iter().map(literal_size).sum::<usize>();
            walk::edge(&step.edge, &mut |expr| size += walk::size(expr));
        }
        size
    }

    fn edge(&mut self, guard: Guard, from: LocationId) -> Edge {
        let mut edge = match &self.graph.nodes[guard.node].kind {
            NodeKind::Step(step) => step.edge.clone(),
            &NodeKind::Jump(site) => Edge { site, ..Edge::default() },
            _ => unreachable!("a guard is a step or a jump"),
        };
        edge.number = self.graph.nodes[guard.node].number;
        if matches!(edge.trigger, Trigger::Exit) {
            return Edge { target: from, yields_to: guard.yields_to, ..edge };
        }
        let may_lose_control = self.setting.has_rendezvous && matches!(edge.trigger, Trigger::Send(_));
        let (next, then) = self.successor(guard.node, may_lose_control);
        for &labelled in &guard.labelled {
            // The labels of a `d_step` go to the statement after it.
            let (after, _) = self.successor_outside_d_step(
                self.graph.nodes[guard.node].region.d_step.unwrap_or(guard.node),
                may_lose_control,
            );
            let location = self.location(after);
            self.mark(location, labelled);
        }
        Edge { target: self.location(next), then, yields_to: guard.yields_to, ..edge }
    }

    fn successor(&mut self, id: NodeId, may_lose_control: bool) -> (NodeId, Then) {
        let Some(d_step) = self.graph.nodes[id].region.d_step else {
            return self.successor_outside_d_step(id, may_lose_control);
        };
        let next = self.land(self.graph.nodes[id].next, false);
        if self.graph.nodes[next].region.d_step == Some(d_step) {
            (next, Then::Deterministic)
        } else {
            self.successor_outside_d_step(d_step, false)
        }
    }

    fn successor_outside_d_step(&mut self, mut id: NodeId, may_lose_control: bool) -> (NodeId, Then) {
        let nodes = &self.graph.nodes;
        loop {
            let next = self.land(nodes[id].next, nodes[id].keeps_control);
            // SPIN takes a step at a jump that nears the end of an atomic sequence. It matters only if something can
            // happen there.
            let is_unobservable = matches!(nodes[next].kind, NodeKind::Jump(_))
                && !(may_lose_control || self.setting.is_interruptible || nodes[next].region.escape.is_some());
            self.cost += 1;
            if !is_unobservable || self.endless_jump.is_some() || self.land(next, false) == next {
                return (next, if nodes[id].keeps_control { Then::Atomic } else { Then::Release });
            }
            id = next;
        }
    }

    /// Passes over jumps. A process that has control stops at one that would land where it gives control up.
    fn land(&mut self, from: NodeId, has_control: bool) -> NodeId {
        let (graph, landings) = (self.graph, &mut self.landings[usize::from(has_control)]);
        let mut passed = Vec::new();
        let mut id = graph.past_links(from);
        while matches!(graph.nodes[id].kind, NodeKind::Jump(_)) {
            if let Some(known) = landings[id] {
                // The nodes on the way land at themselves for now, so this is a cycle.
                if known == id && passed.contains(&id) {
                    self.endless_jump = Some(id);
                }
                id = known;
                break;
            }
            let next = graph.next(id);
            if has_control && !graph.nodes[next].keeps_control {
                break;
            }
            landings[id] = Some(id);
            passed.push(id);
            id = next;
        }
        passed.into_iter().for_each(|jump| landings[jump] = Some(id));
        id
    }
}

/// Adds guards that can be taken only if none of those before them can.
fn append_yielding(guards: &mut Vec<Guard>, group: Vec<Guard>) {
    let offset = guards.len();
    guards.extend(group.into_iter().map(|mut guard| {
        guard.yields_to.iter_mut().for_each(|range| *range = range.start + offset..range.end + offset);
        guard.yields_to.extend((offset > 0).then_some(0..offset));
        guard
    }));
}

fn literal_size(effect: &Effect) -> usize {
    let Effect::Print(pieces) = effect else { return 1 };
    pieces.iter().map(|piece| if let Text::Literal(text) = piece { 1 + text.len() / 32 } else { 1 }).sum()
}
