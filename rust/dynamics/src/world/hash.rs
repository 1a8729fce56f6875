//! A digest of the simulation's state, for finding where two runs part.

use std::borrow::Cow;
use std::sync::atomic::{AtomicU64, Ordering};

use impetus_base::{Executor, Workers};

use super::snapshot::{PageTable, is_scenery};
use crate::core::tuning::BODIES_PER_THREAD;
use crate::core::{Deformable, Digest};
use crate::{BodyId, Mechanics, World};

impl<D: Mechanics> World<D> {
    /// Covers the pose, velocity and sleep of every body that is not dormant, and which joints are broken.
    /// Digests are summed and know only the order of entry, so neither ids nor the world's past show.
    pub fn state_hash(&self) -> u64 {
        self.hash_on(self.page_cache.current(), &mut Workers::alone())
    }

    /// With what the host adds of its own objects, in any order.
    pub fn state_hash_with(&self, objects: &[[f32; 4]], executor: &Executor) -> u64 {
        let of_object = |numbers: &[f32; 4]| {
            let mut digest = Digest::new();
            digest.add_floats(numbers);
            digest.finish()
        };
        let own = self.hash_on(self.page_cache.current(), &mut self.copyists(executor));
        objects.iter().map(of_object).fold(own, u64::wrapping_add)
    }

    /// A current `table` saves a visit to the scenery.
    pub(super) fn hash_on(&self, table: Option<&PageTable<D>>, workers: &mut Workers) -> u64 {
        let (scenery, ranked) = match table {
            Some(table) => (table.digest, Cow::Borrowed(table.ranked(|movers| self.rank(movers)))),
            None => {
                let (scenery, movers): (Vec<_>, Vec<_>) =
                    self.body_ids().partition(|&id| is_scenery(self.bodies.mode(id)));
                (self.digest_of_scenery(scenery.into_iter()), Cow::Owned(self.rank(&movers)))
            }
        };
        let sum = AtomicU64::new(scenery.wrapping_add(self.digest_of_breakages()));
        workers.for_each_range(ranked.len(), BODIES_PER_THREAD, |range| {
            let digests = range.map(|place| self.digest_of_body(place as u32 + 1, ranked[place]));
            sum.fetch_add(digests.fold(0, u64::wrapping_add), Ordering::Relaxed);
        });
        sum.into_inner()
    }

    /// Those that are not dormant, in their order of entry.
    fn rank(&self, movers: &[BodyId]) -> Vec<BodyId> {
        let mut ranked = Vec::from_iter(movers.iter().copied().filter(|&id| !self.bodies[id].is_dormant()));
        self.bodies.sort_by_serial(&mut ranked);
        ranked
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
    pub(super) fn digest_of_scenery(&self, ids: impl Iterator<Item = BodyId>) -> u64 {
        let present = ids.filter(|&id| !self.bodies[id].is_dormant());
        present.map(|id| self.digest_of_body(0, id)).fold(0, u64::wrapping_add)
    }

    #[inline]
    fn digest_of_body(&self, rank: u32, id: BodyId) -> u64 {
        let (state, mut digest) = (&self.bodies[id].state, Digest::new());
        digest.add(&rank);
        digest.add_point::<D>(state.centre);
        digest.add_floats(&state.rotation);
        digest.add_floats(&state.velocity.linear);
        digest.add_floats(&state.velocity.angular);
        digest.add(&u32::from(state.asleep));
        if let Some(soft) = self.bodies[id].soft.as_deref().map(Deformable::digest) {
            digest.add(&[soft as u32, (soft >> 32) as u32]);
        }
        digest.finish()
    }
}
