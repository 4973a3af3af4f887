//! Partial-order reduction: finding a process whose next steps commute with all that the others can do before it moves.
//!
//! Such steps are an ample set (Peled 1993): every error that is reachable at all is reachable after one of them. The
//! test compares what the steps touch with everything that each other process may still touch from where it stands.
//! It looks at array elements and at the two ends of a channel apart, so `xr`, `xs` and `local` would add nothing.
//!
//! The watcher counts as one more process that reads. So the steps are invisible to it, and they are chosen without a
//! look at its location, which Siegel (2019) shows to be necessary.

mod access;
mod footprint;
mod resources;
mod stubborn;
mod watched;

use std::collections::HashMap;
use std::sync::Arc;

use racewalk_jit::Compiled;
use racewalk_model::interp::{Interpreter, State};
use racewalk_model::ir::{LocationId, ProcTypeId, VarId};

use self::access::{Access, special};
use self::footprint::{Analysis, Footprint, Footprints, Gate, Need};
use self::resources::{Known, Resources, channel_bit};
pub use self::watched::obstacle_to_order;

/// A thread forgets the footprints that it has worked out once they cover this many locations.
const CACHED_LOCATIONS: usize = 1 << 16;

/// Each process of a type with more locations is not analysed on its own, which would take too long.
const MOST_LOCATIONS: usize = 1 << 12;

/// Tells which processes are independent in a state.
pub struct Independence<'a> {
    analysis: Analysis<'a>,
    /// By type, the anchors whose values are the same all through a process's life.
    keys: Vec<Vec<VarId>>,
    /// By type, where the bytes of those are among a process's locals.
    key_offsets: Vec<Vec<usize>>,
    /// By type, whether footprints are worked out for each pid.
    by_pid: Vec<bool>,
    /// All that the watcher reads.
    watcher: Access,
}

/// A state, with the type and location of each of its processes.
#[derive(Clone, Copy)]
pub struct Scene<'s> {
    pub compiled: &'s Compiled,
    pub vector: &'s [u64],
    pub processes: &'s [(ProcTypeId, LocationId)],
}

impl Scene<'_> {
    /// A neighbour is the likeliest rival, so it comes first.
    fn others(self, pid: usize) -> impl Iterator<Item = usize> {
        let count = self.processes.len();
        (pid + 1..count + pid).map(move |other| if other < count { other } else { count + pid - 1 - other })
    }
}

/// One thread's footprints, by type, pid and the bytes of the locals that they depend on.
#[derive(Default)]
pub struct Cache {
    all: HashMap<(ProcTypeId, Option<i32>, Vec<u8>), Arc<Footprints>>,
    locations: usize,
    /// By pid, the entry that was used last. It is nearly always right again.
    recent: Vec<Option<Recent>>,
    /// Counts the states that have been looked at.
    state: u64,
}

impl Cache {
    /// Says that the tests to come are about another state.
    pub fn begin_state(&mut self) {
        self.state += 1;
    }
}

#[derive(Clone)]
struct Recent {
    proc_type: ProcTypeId,
    /// The bytes that it depends on, each with its offset in a vector.
    bytes: Vec<(usize, u8)>,
    footprints: Arc<Footprints>,
    /// The last state in which it was found to be right.
    confirmed: u64,
}

impl<'a> Independence<'a> {
    pub fn new(interpreter: &Interpreter<'a>, initial: &State, changing: &'a [bool], compiled: &Compiled) -> Self {
        let analysis = Analysis::new(Resources::new(interpreter, initial, changing));
        let (mut keys, mut by_pid): (Vec<Vec<VarId>>, _) = (Vec::new(), Vec::new());
        for (proc_type, anchors) in interpreter.model().proc_types.iter().zip(&analysis.anchors) {
            let small = proc_type.locations.len() <= MOST_LOCATIONS;
            keys.push(anchors.iter().copied().filter(|var| small && !changing[var.index()]).collect());
            by_pid.push(small && proc_type.uses_pid());
        }
        let key_offsets =
            keys.iter().map(|key| key.iter().flat_map(|&var| compiled.local_range(var)).collect()).collect();
        let mut watcher = Access { reads: special::WATCHED, ..Access::default() };
        if let Some(id) = interpreter.model().watcher.as_ref().map(|watcher| watcher.proc_type) {
            watcher |= analysis.footprints(id, Known::default()).locations[0].future;
        }
        Self { analysis, keys, key_offsets, by_pid, watcher }
    }

    /// Whether the steps of one of the `processes` of a state commute with whatever the others do before it moves.
    #[inline]
    pub fn holds(&self, cache: &mut Cache, scene: Scene, pid: usize) -> bool {
        let own = self.footprint(cache, scene, pid);
        let other_ends = Access { sends: own.rivals.receives, receives: own.rivals.sends, ..Access::default() };
        let Some(rivals) = self.in_scene(scene, own.rivals, &own.gates) else { return false };
        if rivals != Access::default() {
            for other in scene.others(pid) {
                if self.may_disturb(cache, scene, other, pid, &rivals) {
                    return false;
                }
            }
        }
        if !self.analysis.fair || other_ends == Access::default() {
            return true;
        }
        // Early sends could keep a channel from ever being empty. A receiver that always loses to another would then be
        // ready all the time, and a fair run would look unfair. The same goes for early receives.
        let users = (0..scene.processes.len()).map(|other| {
            let future = self.footprint(cache, scene, other).future;
            usize::from(other_ends.meets(&future)) * (1 + usize::from(future.writes & special::BIRTHS != 0))
        });
        users.sum::<usize>() <= 1
    }

    /// Adds to `rivals` the other end of each channel that is not ready. `None` means that they are beyond testing.
    #[inline(always)]
    fn in_scene(&self, scene: Scene, mut rivals: Access, gates: &[Gate]) -> Option<Access> {
        if rivals.meets(&self.watcher) {
            return None;
        }
        for gate in gates {
            let (length, capacity) = scene.compiled.channel_fill(scene.vector, gate.channel)?;
            match gate.needs {
                Need::Room if length == capacity => rivals.receives |= channel_bit(gate.channel),
                Need::Message if length == 0 => rivals.sends |= channel_bit(gate.channel),
                _ => {}
            }
        }
        Some(rivals)
    }

    /// Whether a process may do one of `rivals` while that with `pid` stands still.
    #[inline(always)]
    fn may_disturb(&self, cache: &mut Cache, scene: Scene, other: usize, pid: usize, rivals: &Access) -> bool {
        let (id, location) = scene.processes[other];
        let theirs = self.footprints(cache, scene, other, id);
        rivals.meets(&theirs.locations[location].future) || other > pid && rivals.meets(&theirs.removal)
    }

    #[inline(always)]
    fn footprint<'c>(&self, cache: &'c mut Cache, scene: Scene, pid: usize) -> &'c Footprint {
        let (id, location) = scene.processes[pid];
        &self.footprints(cache, scene, pid, id).locations[location]
    }

    #[inline(always)]
    fn footprints<'c>(&self, cache: &'c mut Cache, scene: Scene, pid: usize, id: ProcTypeId) -> &'c Footprints {
        let vector: &[u8] = bytemuck::cast_slice(scene.vector);
        let is_right = |recent: &Recent| {
            recent.confirmed == cache.state
                || recent.proc_type == id && recent.bytes.iter().all(|&(at, byte)| vector[at] == byte)
        };
        if !cache.recent.get(pid).is_some_and(|recent| recent.as_ref().is_some_and(is_right)) {
            self.look_up(cache, scene, pid, id);
        }
        let recent = cache.recent[pid].as_mut().expect("it has just been set");
        recent.confirmed = cache.state;
        &recent.footprints
    }

    #[cold]
    fn look_up(&self, cache: &mut Cache, Scene { compiled, vector, .. }: Scene, pid: usize, id: ProcTypeId) {
        if cache.locations > CACHED_LOCATIONS && cache.all.len() > cache.recent.len() {
            (cache.all, cache.locations) = (HashMap::new(), 0);
        }
        let known_pid = self.by_pid[id.index()].then_some(pid as i32);
        let work_out = || {
            let model = self.analysis.resources.model;
            let elements = |&var: &VarId| (var, compiled.local_values(model, vector, pid, var));
            let locals: Vec<(VarId, Vec<i32>)> = self.keys[id.index()].iter().map(elements).collect();
            cache.locations += model[id].locations.len();
            Arc::new(self.analysis.footprints(id, Known { pid: known_pid, locals: &locals }))
        };
        let offsets = self.key_offsets[id.index()].iter().map(|offset| compiled.locals_at(vector, pid) + offset);
        let bytes: Vec<(usize, u8)> = offsets.map(|at| (at, bytemuck::cast_slice(vector)[at])).collect();
        let key = (id, known_pid, bytes.iter().map(|&(_, byte)| byte).collect());
        let footprints = cache.all.entry(key).or_insert_with(work_out).clone();
        cache.recent.resize(cache.recent.len().max(pid + 1), None);
        cache.recent[pid] = Some(Recent { proc_type: id, bytes, footprints, confirmed: 0 });
    }
}
