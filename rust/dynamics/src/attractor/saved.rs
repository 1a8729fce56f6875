//! What attractors remember from step to step, in a snapshot.

use std::ops::ControlFlow;

use impetus_geometry::{Aabb, Linear};

use super::{Attraction, Attractors, Source, reach};
use crate::broad_phase::Partition;
use crate::core::{Archive, BodyId, Digest, Mechanics, Origin};
use crate::view::View;

#[derive(Clone, Copy, Debug)]
pub(crate) struct SavedAttractor<D: Mechanics> {
    slot: u32,
    /// Of its settings. Together with the slot it tells which attractor this is, in any process.
    digest: u32,
    reach: Aabb<D>,
    /// Where it has settled, its centre, and the reactions borne, owed and gathered.
    vectors: [D::Vector; 5],
    busy: [bool; 2],
}

impl Attraction {
    fn digest(&self) -> u32 {
        let Self { radius, strength, ignore_mass, falloff, core_radius, drag, mask, reacts } = *self;
        let mut digest = Digest::new();
        digest.add(&[radius, strength, core_radius, drag]);
        digest.add(&[ignore_mass.into(), falloff as u32, mask, reacts.into()]);
        digest.finish() as u32
    }
}

impl<D: Mechanics> SavedAttractor<D> {
    pub fn blank() -> Self {
        Self { slot: 0, digest: 0, reach: Aabb::empty(), vectors: [D::Vector::ZERO; 5], busy: [false; 2] }
    }

    pub fn describe(&mut self, archive: &mut Archive) {
        archive.word(&mut self.slot);
        archive.word(&mut self.digest);
        archive.bounds(&mut self.reach);
        let (places, forces) = self.vectors.split_at_mut(2);
        places.iter_mut().for_each(|place| archive.position(place));
        forces.iter_mut().for_each(|force| archive.floats(force));
        self.busy.iter_mut().for_each(|busy| archive.flag(busy));
    }
}

impl<D: Mechanics> Attractors<D> {
    pub fn save(&self) -> Vec<SavedAttractor<D>> {
        let save = |(slot, source): (u32, &Option<Source<D>>)| {
            let Source {
                attractor,
                settled_at,
                centre,
                borne,
                owed,
                reaction,
                busy,
                owner: _,
                carrier: _,
                proxy: _,
            } = *source.as_ref()?;
            let (digest, reach) = (attractor.attraction.digest(), reach(centre, &attractor.attraction));
            Some(SavedAttractor {
                slot,
                digest,
                reach,
                vectors: [settled_at, centre, borne, owed, reaction],
                busy,
            })
        };
        (0..).zip(&self.slots).filter_map(save).collect()
    }

    /// An attractor that has come, gone or changed since the save wakes what it reaches.
    pub fn restore(
        &mut self,
        view: View<D>,
        saved: &[SavedAttractor<D>],
        origin: Origin,
        wakes: &mut Vec<BodyId>,
    ) {
        let mut is_used = vec![false; saved.len()];
        for (slot, source) in self.slots.iter_mut().enumerate() {
            let Some(source) = source else { continue };
            let place = saved.binary_search_by_key(&(slot as u32), |then| then.slot).ok();
            if let Some(place) =
                place.filter(|&place| saved[place].digest == source.attractor.attraction.digest())
            {
                [source.settled_at, source.centre, source.borne, source.owed, source.reaction] =
                    saved[place].vectors;
                (source.busy, is_used[place]) = (saved[place].busy, true);
            } else {
                source.centre = source.position(view.bodies);
                (source.settled_at, source.owed, source.busy) = (source.centre, D::Vector::ZERO, [true; 2]);
                if origin != Origin::StableBytes {
                    source.list_sleepers(view, source.centre, wakes);
                }
            }
            self.tree.set_bounds(source.proxy, &reach(source.centre, &source.attractor.attraction));
        }

        let gone = saved.iter().zip(is_used).filter(|(_, is_used)| !is_used);
        let reach = gone.fold(Aabb::empty(), |all, (then, _)| all.union(&then.reach));
        let mut released = Vec::new();
        view.broad_phase.tree(Partition::Movable).query(&reach, None, |item| {
            released.push(BodyId(item));
            ControlFlow::Continue(())
        });
        released.sort_unstable();
        wakes.extend(released);
    }
}
