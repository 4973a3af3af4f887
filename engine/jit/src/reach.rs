//! Which bytes of a vector the steps of one process may read or write.
//!
//! It follows every edge that a step could take, with those of every process that could answer a rendezvous. Indexes and
//! channels that follow from constants are worked out in the state at hand, and whatever that looks at is *deciding*.

use std::cell::RefCell;
use std::collections::HashSet;
use std::ops::Range;

use racewalk_model::foresight::Foresight;
use racewalk_model::ir::{Edge, Effect, Expr, LocationId, Model, ProcType, ProcTypeId, Ref, Then, Trigger, VarId};
use racewalk_model::space::Reach;

use crate::layout::{PROCESS_COUNT, Queue, read};
use crate::program::Program;
use crate::seating::Slot;

/// A step that may take more edges than this is taken to touch everything.
const MOST_EDGES: usize = 4096;

/// What is kept of a model for this.
#[derive(Debug)]
pub struct Source {
    model: Model,
    changing: Vec<bool>,
    /// By type, the location and position of each edge that receives.
    receives: Vec<Vec<(LocationId, usize)>>,
}

impl Source {
    pub fn new(model: &Model) -> Self {
        let receives = |proc_type: &ProcType| {
            let edges = proc_type.locations.iter().enumerate().flat_map(|(at, location)| {
                location.edges.iter().enumerate().map(move |(index, edge)| (edge, (at, index)))
            });
            edges.filter(|(edge, _)| matches!(edge.trigger, Trigger::Receive(_))).map(|(_, place)| place).collect()
        };
        Self {
            model: Model {
                proc_types: model.proc_types.clone(),
                variables: model.variables.clone(),
                ..Model::default()
            },
            changing: model.changing_variables(),
            receives: model.proc_types.iter().map(receives).collect(),
        }
    }
}

/// The location of a pid.
pub fn standpoint(program: &Program, pid: usize) -> Vec<u64> {
    let mut mask = Mask(vec![0; program.seating.words()]);
    mask.add_location(&program.seating.slots[pid], u32::MAX);
    mask.0
}

pub fn reach(program: &Program, source: &Source, state: &[u8], pid: usize) -> Reach {
    let mut deciding = Mask(standpoint(program, pid));
    deciding.add(PROCESS_COUNT..PROCESS_COUNT + 1);
    let mut survey = Survey {
        program,
        source,
        state,
        touched: Mask(vec![0; deciding.0.len()]),
        deciding: RefCell::new(deciding),
        open: Vec::new(),
        seen: HashSet::new(),
        offers: HashSet::new(),
    };
    if let Some((entry, _)) = program.process(state, pid as i32) {
        survey.stand_at(pid, entry.location as usize);
    }
    let is_bounded = survey.follow_edges().is_some();
    let deciding = survey.deciding.into_inner().0;
    let both = |(touched, deciding): (&u64, &u64)| if is_bounded { touched | deciding } else { u64::MAX };
    Reach { touched: survey.touched.0.iter().zip(&deciding).map(both).collect(), deciding }
}

struct Mask(Vec<u64>);

impl Mask {
    fn add(&mut self, bytes: Range<usize>) {
        bytemuck::cast_slice_mut::<u64, u8>(&mut self.0)[bytes].fill(u8::MAX);
    }

    /// Some of the bits of a slot's location.
    fn add_location(&mut self, slot: &Slot, bits: u32) {
        let bytes = &mut bytemuck::cast_slice_mut::<u64, u8>(&mut self.0)[slot.location_at..];
        bytes.iter_mut().zip((bits & slot.location_mask).to_le_bytes()).for_each(|(byte, bits)| *byte |= bits);
    }
}

/// Its methods give `None` if anything at all may be touched.
struct Survey<'a> {
    program: &'a Program,
    source: &'a Source,
    state: &'a [u8],
    touched: Mask,
    deciding: RefCell<Mask>,
    /// Edges, each by pid, location and position.
    open: Vec<(usize, LocationId, usize)>,
    seen: HashSet<(usize, LocationId, usize)>,
    /// Who may send on which rendezvous channel.
    offers: HashSet<(usize, i32)>,
}

impl Survey<'_> {
    fn follow_edges(&mut self) -> Option<()> {
        while let Some((pid, location, index)) = self.open.pop() {
            let proc_type = &self.source.model[self.type_of(pid)];
            let edge = &proc_type.locations[location].edges[index];
            self.touched.add_location(&self.program.seating.slots[pid], u32::MAX);
            let provided = proc_type.provided.iter().map(|(_, provided)| provided);
            provided.chain(edge.operands()).try_for_each(|expr| self.expr(pid, expr))?;
            self.trigger(pid, edge);
            edge.effects.iter().try_for_each(|effect| self.effect(pid, effect))?;
            if edge.then != Then::Release {
                self.stand_at(pid, edge.target);
            }
            (self.seen.len() <= MOST_EDGES).then_some(())?;
        }
        Some(())
    }

    fn stand_at(&mut self, pid: usize, location: LocationId) {
        let proc_type = &self.source.model[self.type_of(pid)];
        let edges = proc_type.locations[location].edges.len();
        (0..edges).for_each(|index| self.take_edge((pid, location, index)));
        if edges == 0 && proc_type.provided.is_some() {
            // The clause can fail even there.
            self.touched.0.fill(u64::MAX);
        }
    }

    fn take_edge(&mut self, edge: (usize, LocationId, usize)) {
        if self.seen.insert(edge) {
            self.open.push(edge);
        }
    }

    fn live(&self) -> Range<usize> {
        0..usize::from(self.state[PROCESS_COUNT])
    }

    fn type_of(&self, pid: usize) -> ProcTypeId {
        let slot = &self.program.seating.slots[pid];
        let id = self.program.occupant(self.state, slot).0.proc_type;
        let span = self.source.model[id].locations.len().next_power_of_two() as u32;
        self.deciding.borrow_mut().add_location(slot, !(span - 1));
        id
    }

    fn locals_at(&self, pid: usize) -> usize {
        self.program.seating.slots[pid].seats[self.type_of(pid).index()].locals_at as usize
    }

    /// Where one element of a variable is, or else all.
    fn bytes(&self, pid: usize, var: VarId, element: Option<usize>) -> Range<usize> {
        let (variable, storage) = (&self.source.model[var], self.program.layout.variables[var.index()]);
        let Some(offset) = storage.offset else { return 0..0 };
        let (start, size) = (variable.owner.map_or(0, |_| self.locals_at(pid)) + offset, variable.ty.scalar.bytes());
        element.map_or(start..start + storage.bytes, |element| start + element * size..start + (element + 1) * size)
    }

    fn constant(&self, pid: usize, var: VarId, element: usize) -> Option<i32> {
        (!self.source.changing[var.index()]).then_some(())?;
        let storage = self.program.layout.variables[var.index()];
        if storage.offset.is_none() {
            return storage.own_channels.map(|first| (first + 1 + element) as i32);
        }
        let bytes = self.bytes(pid, var, Some(element));
        self.deciding.borrow_mut().add(bytes.clone());
        Some(read(self.state, bytes.start, self.source.model[var].ty.scalar))
    }

    fn foresee<R>(&self, pid: usize, look: impl FnOnce(Foresight) -> R) -> R {
        let element = |var: VarId, element: usize| self.constant(pid, var, element);
        look(Foresight { model: &self.source.model, pid: Some(pid as i32), element: &element })
    }

    fn place(&mut self, pid: usize, place: &Ref) {
        let bytes = self.bytes(pid, place.var, self.foresee(pid, |foresight| foresight.position(place)));
        self.touched.add(bytes);
    }

    fn expr(&mut self, pid: usize, expr: &Expr) -> Option<()> {
        match expr {
            Expr::Load(place) => self.place(pid, place),
            Expr::Len(_) | Expr::Full(_) | Expr::Poll(_) => _ = self.use_channel(pid, expr.operands()[0]),
            Expr::HeldByOther(var, _) => {
                let holders = self.live().filter(|&other| Some(self.type_of(other)) == self.source.model[*var].owner);
                let copies: Vec<Range<usize>> = holders.map(|other| self.bytes(other, *var, None)).collect();
                copies.into_iter().for_each(|bytes| self.touched.add(bytes));
            }
            Expr::Const(_) | Expr::Unary(..) | Expr::Binary(..) | Expr::Cond(..) | Expr::Message(_) => {}
            Expr::Pid | Expr::ProcessCount | Expr::Timeout => {}
            Expr::FirstPid(_) | Expr::At(..) | Expr::Remote(..) | Expr::LocationNumber(_) => return None,
            Expr::Priority(_) | Expr::Enabled(_) | Expr::AnyProgress | Expr::AnyAccepting => return None,
        }
        expr.operands().into_iter().try_for_each(|operand| self.expr(pid, operand))
    }

    fn effect(&mut self, pid: usize, effect: &Effect) -> Option<()> {
        match effect {
            Effect::Assign(place, _) => self.place(pid, place),
            Effect::Fill(var, _) => self.touched.add(self.bytes(pid, *var, None)),
            Effect::Assert(_) | Effect::Print(_) => {}
            Effect::Run { .. } | Effect::SetPriority { .. } => return None,
        }
        Some(())
    }

    fn trigger(&mut self, pid: usize, edge: &Edge) {
        match &edge.trigger {
            Trigger::Always | Trigger::When(_) => {}
            Trigger::Exit if pid + 1 < self.live().end => {}
            Trigger::Exit => {
                let start = self.locals_at(pid);
                self.touched.add(start..start + self.program.layout.frame(Some(self.type_of(pid))).bytes);
            }
            Trigger::Receive(receive) => _ = self.use_channel(pid, &receive.pattern.channel),
            Trigger::Send(send) => self.use_channel(pid, &send.channel).into_iter().for_each(|on| self.offer(pid, on)),
        }
    }

    /// The numbers that an expression may give. `None` means any.
    fn numbers(&self, pid: usize, channel: &Expr) -> Option<Vec<i32>> {
        if let Some(number) = self.foresee(pid, |foresight| foresight.value(channel)) {
            return Some(vec![number]);
        }
        let Expr::Load(Ref { var, .. }) = *channel else { return None };
        (0..self.source.model[var].elements()).map(|element| self.constant(pid, var, element)).collect()
    }

    /// Touches each channel that an expression may name, and gives the numbers of those that are rendezvous channels.
    fn use_channel(&mut self, pid: usize, channel: &Expr) -> Vec<i32> {
        let (layout, numbers) = (&self.program.layout, self.numbers(pid, channel));
        let globals = 1..=layout.frame(None).channels.len() as i32;
        if !numbers.as_ref().is_some_and(|numbers| numbers.iter().all(|number| globals.contains(number))) {
            // The types of the processes decide which other channels there are.
            self.live().for_each(|other| _ = self.type_of(other));
        }
        let live =
            self.program.channels(self.state).flat_map(|(at, queues)| queues.iter().map(move |queue| (at, queue)));
        let named = live.zip(1..).filter(|(_, number)| numbers.as_ref().is_none_or(|numbers| numbers.contains(number)));
        let touch = |((at, queue), number): ((usize, &Queue), i32)| {
            let (start, shape) = (at + queue.offset, &layout.shapes[queue.shape]);
            self.touched.add(start..start + shape.bytes());
            shape.is_rendezvous().then_some(number)
        };
        named.filter_map(touch).collect()
    }

    /// Follows every edge that could answer, wherever its process stands now.
    fn offer(&mut self, sender: usize, number: i32) {
        if !self.offers.insert((sender, number)) {
            return;
        }
        for other in self.live().filter(|&other| other != sender) {
            let id = self.type_of(other);
            for &(location, index) in &self.source.receives[id.index()] {
                let channel = self.source.model[id].locations[location].edges[index].trigger.operands()[0];
                if self.numbers(other, channel).is_none_or(|numbers| numbers.contains(&number)) {
                    self.take_edge((other, location, index));
                }
            }
        }
    }
}
