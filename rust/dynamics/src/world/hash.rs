//! A digest of the simulation's state, for finding where two runs part.

use crate::core::{Deformable, Digest};
use crate::{BodyId, Mechanics, Mode, World};

impl<D: Mechanics> World<D> {
    /// Covers the pose, velocity and sleep of every body that is not dormant, and which joints are broken.
    /// Digests are summed and know only the order of entry, so neither ids nor the world's past show.
    pub fn state_hash(&self) -> u64 {
        let bodies = match self.page_cache.current() {
            Some((scenery, movers)) => self.digest_of(movers.iter().copied()).wrapping_add(scenery),
            None => self.digest_of(self.body_ids()),
        };
        bodies.wrapping_add(self.digest_of_breakages())
    }

    /// With what the host adds of its own objects, in any order.
    pub fn state_hash_with(&self, objects: &[[f32; 4]]) -> u64 {
        let of_object = |numbers: &[f32; 4]| {
            let mut digest = Digest::new();
            digest.add_floats(numbers);
            digest.finish()
        };
        objects.iter().map(of_object).fold(self.state_hash(), u64::wrapping_add)
    }

    fn digest_of_breakages(&self) -> u64 {
        if !self.joints.ids().any(|id| self.is_joint_broken(id)) {
            return 0;
        }
        let mut joints = Vec::from_iter(self.joints.ids());
        joints.sort_unstable_by_key(|&id| self.joints.order(id));
        let mut digest = Digest::new();
        let broken = (0_u32..).zip(joints).filter(|&(_, id)| self.is_joint_broken(id));
        broken.for_each(|(rank, _)| digest.add(&rank));
        digest.finish()
    }

    /// Scenery has no rank, so that its digests last while other bodies come and go.
    pub(crate) fn digest_of(&self, ids: impl Iterator<Item = BodyId>) -> u64 {
        let (scenery, mut movers): (Vec<_>, Vec<_>) = ids
            .filter(|&id| !self.bodies[id].is_dormant())
            .partition(|&id| matches!(self.bodies.mode(id), Mode::Static | Mode::Area));
        self.bodies.sort_by_serial(&mut movers);
        let of_body = |(rank, id): (u32, BodyId)| {
            let (state, mut digest) = (&self.bodies[id].state, Digest::new());
            digest.add(&rank);
            digest.add_floats(&state.centre);
            digest.add_floats(&state.rotation);
            digest.add_floats(&state.velocity.linear);
            digest.add_floats(&state.velocity.angular);
            digest.add(&u32::from(state.asleep));
            if let Some(soft) = self.bodies[id].soft.as_deref().map(Deformable::digest) {
                digest.add(&[soft as u32, (soft >> 32) as u32]);
            }
            digest.finish()
        };
        let ranked = std::iter::repeat(0).zip(scenery).chain((1..).zip(movers));
        ranked.map(of_body).fold(0, u64::wrapping_add)
    }
}
