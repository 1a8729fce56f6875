//! A digest of the simulation's state, for finding where two runs part.

use crate::core::{Deformable, Digest};

use crate::{BodyId, JointId, Mechanics, World};

impl<D: Mechanics> World<D> {
    /// Covers the pose, velocity and sleep of every body, to the bit, and which joints are broken. Digests
    /// are summed, so the ids that they happen to have do not show.
    pub fn state_hash(&self) -> u64 {
        let of_breakage = |id: JointId| {
            let mut digest = Digest::new();
            digest.add(&[u32::MAX, self.joints.order(id).1 as u32]);
            digest.finish()
        };
        let broken = self.joints.ids().filter(|&id| self.is_joint_broken(id));
        let bodies = match self.page_cache.current() {
            Some((scenery, movers)) => self.digest_of(movers.iter().copied()).wrapping_add(scenery),
            None => self.digest_of(self.body_ids()),
        };
        broken.map(of_breakage).fold(bodies, u64::wrapping_add)
    }

    pub(crate) fn digest_of(&self, ids: impl Iterator<Item = BodyId>) -> u64 {
        let of_body = |id| {
            let (state, mut digest) = (&self.bodies[id].state, Digest::new());
            digest.add(&(self.bodies.serial(id) as u32));
            digest.add(&state.centre);
            digest.add(&state.rotation);
            digest.add(&state.velocity.linear);
            digest.add(&state.velocity.angular);
            digest.add(&u32::from(state.asleep));
            if let Some(soft) = self.bodies[id].soft.as_deref().map(Deformable::digest) {
                digest.add(&[soft as u32, (soft >> 32) as u32]);
            }
            digest.finish()
        };
        ids.map(of_body).fold(0, u64::wrapping_add)
    }
}
