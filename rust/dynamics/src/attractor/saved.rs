//! What attractors remember from step to step, in a snapshot.

use std::ops::ControlFlow;

use impetus_geometry::{Aabb, Linear, Position, WorldAabb, WorldPoint};

use super::{Attraction, Attractors, Source, reach};
use crate::broad_phase::Partition;
use crate::core::{Archive, BodyId, Digest, Mechanics, Origin};
use crate::view::View;

#[derive(Clone, Copy, Debug)]
pub(crate) struct SavedAttractor<D: Mechanics> {
    /// Bytes leave it out.
    owner: u64,
    /// In the order of entry.
    place: u32,
    /// Of its settings. Together with the place it tells which attractor this is, in any process.
    digest: u32,
    reach: WorldAabb<D>,
    /// Where it has settled, and its centre.
    places: [WorldPoint<D>; 2],
    /// Those borne and owed.
    reactions: [D::Vector; 2],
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
        Self {
            owner: 0,
            place: 0,
            digest: 0,
            reach: Aabb::empty(),
            places: [Position::ORIGIN; 2],
            reactions: [D::Vector::ZERO; 2],
            busy: [false; 2],
        }
    }

    pub fn describe(&mut self, archive: &mut Archive) {
        archive.word(&mut self.place);
        archive.word(&mut self.digest);
        archive.bounds(&mut self.reach);
        self.places.iter_mut().for_each(|place| archive.point::<D>(place));
        self.reactions.iter_mut().for_each(|force| archive.floats(force));
        self.busy.iter_mut().for_each(|busy| archive.flag(busy));
    }
}

impl<D: Mechanics> Attractors<D> {
    pub fn save(&self) -> Vec<SavedAttractor<D>> {
        let save = |(place, source): (u32, &Source<D>)| {
            let Source {
                owner,
                attractor,
                settled_at,
                centre,
                borne,
                owed,
                busy,
                carrier: _,
                proxy: _,
                pulls: _,
            } = *source;
            let (digest, reach) = (attractor.attraction.digest(), reach(centre, &attractor.attraction));
            let (places, reactions) = ([settled_at, centre], [borne, owed]);
            SavedAttractor { owner, place, digest, reach, places, reactions, busy }
        };
        (0..).zip(&self.sources).map(save).collect()
    }

    /// An attractor that has come, gone or changed since the save wakes what it reaches.
    pub fn restore(
        &mut self,
        view: View<D>,
        saved: &[SavedAttractor<D>],
        origin: Origin,
        wakes: &mut Vec<BodyId>,
    ) {
        let by_owner = |source: &Source<D>| {
            saved.iter().position(|then| origin == Origin::World && then.owner == source.owner)
        };
        let is_in_place = |(then, now): (&SavedAttractor<D>, &Source<D>)| then.owner == now.owner;
        let is_in_order = origin != Origin::World || saved.iter().zip(&self.sources).all(is_in_place);
        if !is_in_order {
            // One that has left and come back regains its place.
            self.sources.sort_by_cached_key(|source| by_owner(source).unwrap_or(usize::MAX));
            self.renumber();
        }

        let mut is_used = vec![false; saved.len()];
        for (place, source) in (0..).zip(&mut self.sources) {
            let by_place = || saved.binary_search_by_key(&place, |then| then.place).ok();
            let found = if is_in_order { by_place() } else { by_owner(source).or_else(by_place) };
            let digest = source.attractor.attraction.digest();
            if let Some(place) = found.filter(|&place| !is_used[place] && saved[place].digest == digest) {
                [source.settled_at, source.centre] = saved[place].places;
                [source.borne, source.owed] = saved[place].reactions;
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
        view.bodies.sort_by_serial(&mut released);
        wakes.extend(released);
    }
}
