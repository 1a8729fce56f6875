//! What attractors remember from step to step, in a snapshot.

use std::ops::ControlFlow;

use impetus_geometry::{Aabb, Linear};

use super::{Attraction, Field, reach};
use crate::broad_phase::Partition;
use crate::core::Digest;
use crate::core::{Archive, Origin};
use crate::{BodyId, Mechanics, World};

#[derive(Clone, Copy, Debug)]
pub(crate) struct SavedField<D: Mechanics> {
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

impl<D: Mechanics> SavedField<D> {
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

impl<D: Mechanics> World<D> {
    pub(crate) fn save_fields(&self) -> Vec<SavedField<D>> {
        let save = |(slot, field): (u32, &Option<Field<D>>)| {
            let Field {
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
            } = *field.as_ref()?;
            let (digest, reach) = (attractor.attraction.digest(), reach(centre, &attractor.attraction));
            Some(SavedField {
                slot,
                digest,
                reach,
                vectors: [settled_at, centre, borne, owed, reaction],
                busy,
            })
        };
        (0..).zip(&self.fields.slots).filter_map(save).collect()
    }

    /// An attractor that has come, gone or changed since the save wakes what it reaches.
    pub(crate) fn restore_fields(&mut self, saved: &[SavedField<D>], origin: Origin) {
        let mut is_used = vec![false; saved.len()];
        for slot in 0..self.fields.slots.len() {
            let Some(mut field) = self.fields.slots[slot].take() else { continue };
            let place = saved.binary_search_by_key(&(slot as u32), |then| then.slot).ok();
            if let Some(place) =
                place.filter(|&place| saved[place].digest == field.attractor.attraction.digest())
            {
                [field.settled_at, field.centre, field.borne, field.owed, field.reaction] =
                    saved[place].vectors;
                (field.busy, is_used[place]) = (saved[place].busy, true);
            } else {
                field.centre = self.centre_of(&field.attractor, field.carrier);
                (field.settled_at, field.owed, field.busy) = (field.centre, D::Vector::ZERO, [true; 2]);
                if origin != Origin::StableBytes {
                    self.wake_in_reach(&field, field.centre);
                }
            }
            self.fields.tree.set_bounds(field.proxy, &reach(field.centre, &field.attractor.attraction));
            self.fields.slots[slot] = Some(field);
        }

        let gone = saved.iter().zip(is_used).filter(|(_, is_used)| !is_used);
        let reach = gone.fold(Aabb::empty(), |all, (then, _)| all.union(&then.reach));
        let mut released = Vec::new();
        self.broad_phase.tree(Partition::Movable).query(&reach, None, |item| {
            released.push(BodyId(item));
            ControlFlow::Continue(())
        });
        released.sort_unstable();
        released.into_iter().for_each(|id| self.wake(id));
    }
}
