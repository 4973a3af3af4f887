//! Forgetting dead values: a local is 0 wherever its process will not use it before storing to it again.

use fixedbitset::FixedBitSet;
use racewalk_model::ir::{Edge, Effect, Expr, LocationId, Model, ProcType, SiteId, Trigger, VarId};

use crate::relevance::{Purpose, checks_of, effect_uses, guard_uses, uses};

/// Which locals of one process type are live at each of its locations.
pub struct Liveness {
    /// The locals that may be forgotten. Sets hold positions in this sorted list.
    locals: Vec<VarId>,
    live: Vec<FixedBitSet>,
}

/// What the analysis needs to know of the whole model.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub model: &'a Model,
    pub relevant: &'a [bool],
}

impl Liveness {
    /// `locals` is sorted, and holds no variable that another process can read.
    pub fn new(setting: Setting, proc_type: &ProcType, locals: Vec<VarId>) -> Self {
        let mut everywhere = FixedBitSet::with_capacity(locals.len());
        let mut liveness = Self { locals, live: Vec::new() };
        if let Some((_, provided)) = &proc_type.provided {
            uses(setting.model, provided, Purpose::Value, &mut |var| liveness.add(&mut everywhere, var));
        }
        liveness.live = vec![everywhere; proc_type.locations.len()];
        proc_type.settle_backwards(|location, edge| {
            let before = liveness.before(setting, edge, &mut |_, _| {});
            let grows = !before.is_subset(&liveness.live[location]);
            liveness.live[location].union_with(&before);
            grows
        });
        liveness
    }

    /// The locals that are 0 at a location, in the rewritten model.
    pub fn dead(&self, location: LocationId) -> impl Iterator<Item = VarId> {
        self.live[location].zeroes().map(|position| self.locals[position])
    }

    /// Drops the stores that nobody reads, and clears each local when it dies. Tells whether it clears any.
    pub fn rewrite(&self, setting: Setting, proc_type: &mut ProcType) -> bool {
        let mut clears = false;
        for (location, edges) in proc_type.locations.iter_mut().map(|location| &mut location.edges).enumerate() {
            for edge in edges {
                let (mut effects, mut dying) = (Vec::new(), self.live[location].clone());
                self.before(setting, edge, &mut |effect, needed| {
                    effects.extend(if needed { Some(effect.clone()) } else { checks_of(setting.model, effect) });
                    effect.target().filter(|_| needed).inspect(|&var| self.add(&mut dying, var));
                });
                effects.reverse();
                if !matches!(edge.trigger, Trigger::Exit) {
                    effects.extend(dying.difference(&self.live[edge.target]).map(|position| self.clear(position)));
                    clears |= !dying.is_subset(&self.live[edge.target]);
                }
                edge.effects = effects;
            }
        }

        let mut given = FixedBitSet::with_capacity(self.locals.len());
        let set_up = proc_type.setup.iter().filter_map(|(_, effect)| effect.target());
        proc_type.parameters.iter().copied().chain(set_up).for_each(|var| self.add(&mut given, var));
        proc_type
            .setup
            .extend(given.difference(&self.live[0]).map(|position| (SiteId::default(), self.clear(position))));
        clears
    }

    /// The locals that are live before an edge. It tells `decided` of each effect, last first, and whether it is needed.
    fn before(
        &self,
        Setting { model, relevant }: Setting,
        edge: &Edge,
        decided: &mut impl FnMut(&Effect, bool),
    ) -> FixedBitSet {
        let mut live = self.live[edge.target].clone();
        if matches!(edge.trigger, Trigger::Exit) {
            live.clear();
        }
        for effect in edge.effects.iter().rev() {
            let stored = effect.target();
            let position = stored.and_then(|var| self.locals.binary_search(&var).ok());
            let needed = match (stored, position) {
                (_, Some(position)) => live.contains(position),
                (Some(var), None) => relevant[var.index()],
                (None, None) => !matches!(effect, Effect::Print(_)),
            };
            let replaces_all = !matches!(effect, Effect::Assign(place, _) if model[place.var].elements() > 1);
            position.filter(|_| replaces_all).inspect(|&position| live.remove(position));
            effect_uses(model, effect, |_| needed, &mut |var| self.add(&mut live, var));
            decided(effect, needed);
        }
        guard_uses(model, edge, &mut |var| self.add(&mut live, var));
        live
    }

    fn add(&self, set: &mut FixedBitSet, var: VarId) {
        if let Ok(position) = self.locals.binary_search(&var) {
            set.insert(position);
        }
    }

    fn clear(&self, position: usize) -> Effect {
        Effect::Fill(self.locals[position], Expr::Const(0))
    }
}
