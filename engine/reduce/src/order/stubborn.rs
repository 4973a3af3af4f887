//! Stubborn sets (Valmari 1990), for a process whose rivals are all waiting.
//!
//! What a process may touch later does not matter if it is blocked and nobody outside the set can wake it. So each rival
//! joins the set, and then so does whoever could wake that one. If all who have joined are blocked, the steps of the
//! first process are an ample set. This is the only way in which a rendezvous can be independent: its receiver is a rival.

use racewalk_model::ir::MAX_PROCESSES;
use racewalk_model::space::Interruption;

use super::{Cache, Independence, Scene};

impl Independence<'_> {
    /// Whether a stubborn set has no other steps than those of one process. It is not sound under fairness.
    pub fn holds_with_blocked(
        &self,
        cache: &mut Cache,
        scene: Scene,
        pid: usize,
        mut is_blocked: impl FnMut(usize) -> Result<bool, Interruption>,
    ) -> Result<bool, Interruption> {
        let own = self.footprint(cache, scene, pid);
        let offered = own.rivals.sends;
        let Some(mut rivals) = self.in_scene(scene, own.rivals, &own.gates) else { return Ok(false) };
        if is_blocked(pid)? {
            return Ok(false);
        }
        let (mut has_joined, mut grew) = ([false; MAX_PROCESSES], true);
        while std::mem::take(&mut grew) {
            for other in scene.others(pid) {
                if has_joined[other] || !self.may_disturb(cache, scene, other, pid, &rivals) {
                    continue;
                }
                let theirs = self.footprint(cache, scene, other);
                // A receiver's moves are part of the sender's step. A second rendezvous in that step could find a
                // process at another location than the one that is looked at here.
                let answers = theirs.listens & offered != 0;
                if answers && theirs.relays || !is_blocked(other)? {
                    return Ok(false);
                }
                let more = if answers { theirs.rivals } else { theirs.wakers };
                let Some(more) = self.in_scene(scene, more, &theirs.gates) else { return Ok(false) };
                rivals |= more;
                (has_joined[other], grew) = (true, true);
            }
        }
        Ok(true)
    }
}
