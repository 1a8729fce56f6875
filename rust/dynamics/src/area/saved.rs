//! Overlaps, and the areas' lists of pending work, in a snapshot.

use std::sync::Arc;

use super::overlaps::Meeting;
use super::strides::SavedStrides;
use super::{Areas, RESTLESS_STEPS};
use crate::body::{Bodies, Mode};
use crate::core::{Archive, BodyId, Environment, Matching, Mechanics, Origin};
use crate::view::View;

/// In order, each with the step in which it began. Snapshots share the list until an overlap begins or ends.
pub(super) type SavedOverlaps = Arc<Vec<(Meeting, u64)>>;

#[derive(Clone, Debug, Default)]
pub(crate) struct SavedAreas<D: Mechanics> {
    overlaps: SavedOverlaps,
    touched: Vec<BodyId>,
    restless: Vec<(BodyId, u8)>,
    unresolved: Vec<BodyId>,
    base: Environment<D>,
    strides: SavedStrides<D>,
    passes: Vec<Meeting>,
}

impl<D: Mechanics> SavedAreas<D> {
    pub fn describe(&mut self, archive: &mut Archive) {
        let blank = Meeting { ids: [BodyId::default(); 2], shapes: [0; 2] };
        archive.list(Arc::make_mut(&mut self.overlaps), (blank, 0), |archive, (meeting, since)| {
            meeting.ids.iter_mut().for_each(|id| archive.body(id));
            archive.check(meeting.ids[0] != meeting.ids[1], "an area overlaps itself");
            archive.bits(&mut meeting.shapes);
            archive.counter(since);
        });
        archive.check(self.overlaps.is_sorted_by(|a, b| a.0 < b.0), "its overlaps are out of order");
        archive.cache(|archive| {
            archive.bodies(&mut self.touched);
            archive.list(&mut self.restless, (BodyId::default(), 0), |archive, (id, unrest)| {
                archive.body(id);
                archive.at_most(unrest, RESTLESS_STEPS);
            });
            archive.bodies(&mut self.unresolved);
            archive.environment(&mut self.base);
            self.strides.describe(archive);
            archive.list(&mut self.passes, blank, |archive, meeting| {
                meeting.ids.iter_mut().for_each(|id| archive.body(id));
                archive.bits(&mut meeting.shapes);
            });
        });
    }
}

impl<D: Mechanics> Areas<D> {
    #[inline]
    pub fn is_in_point_gravity(&self, id: BodyId) -> bool {
        self.presences[id].in_point_gravity
    }

    #[inline]
    pub fn set_in_point_gravity(&mut self, id: BodyId, is_in: bool) {
        self.presences[id].in_point_gravity = is_in;
    }

    pub fn save(&mut self, bodies: &Bodies<D>) -> SavedAreas<D> {
        let living =
            |ids: &[BodyId]| ids.iter().copied().filter(|&id| bodies.contains(id)).collect::<Vec<_>>();
        SavedAreas {
            overlaps: self.overlaps.save(),
            touched: living(&self.touched),
            restless: living(&self.restless).into_iter().map(|id| (id, self.presences[id].unrest)).collect(),
            unresolved: living(&self.unresolved),
            base: self.base,
            strides: self.strides.save(),
            passes: self
                .passes
                .current
                .iter()
                .copied()
                .filter(|&pass| self.overlaps.find(pass).is_some())
                .collect(),
        }
    }

    /// The bodies must have been restored.
    pub fn restore(&mut self, view: View<D>, saved: &SavedAreas<D>, matching: &Matching) {
        let bereft = self.restore_overlaps(view.bodies, saved, matching);
        // No exit is to wait for a body that the host has put back in the world for this.
        self.events.end_step();
        self.strides.restore(&saved.strides, matching);
        self.passes.current.clear();
        let passes =
            saved.passes.iter().filter_map(|&pass| Some(Meeting { ids: matching.both(pass.ids)?, ..pass }));
        self.passes.current.extend(passes);
        self.passes.current.sort_unstable();

        // Snapshots do not hold the surroundings of static bodies, so those keep their place in the queue.
        self.unresolved.retain(|&id| {
            let stays = view.bodies.mode(id) == Mode::Static || matching.is_newcomer(id);
            self.presences[id].unresolved = stays;
            stays
        });
        matching.all(&saved.unresolved).chain(bereft).for_each(|id| self.unsettle(id));

        // An area that was touched may have had no proxy, but gets none before that is taken away again.
        let former = [&self.restless[..], &self.touched].concat();
        self.touched.drain(..).for_each(|id| self.presences[id].touched = false);
        matching.all(&saved.touched).for_each(|id| self.touch(id));
        self.neighbours.forget_all(&self.restless);
        self.restless.drain(..).for_each(|id| self.presences[id].unrest = 0);
        for (id, unrest) in
            saved.restless.iter().filter_map(|&(id, unrest)| Some((matching.body(id)?, unrest)))
        {
            if self.presences[id].is_area && self.presences[id].unrest == 0 && unrest > 0 {
                self.presences[id].unrest = unrest;
                self.restless.push(id);
                self.remove_proxy(id);
                self.neighbours.forget(id);
            }
        }
        self.base =
            if matching.origin == Origin::StableBytes { view.settings.environment } else { saved.base };
        former.into_iter().for_each(|id| self.renew_proxy(id, &view.bodies[id]));
    }

    /// After a restore, for a body or an area that has been edited since the save.
    pub fn refit(&mut self, bodies: &mut Bodies<D>, id: BodyId) {
        if self.presences[id].is_area {
            self.unsettle_visitors(id);
        } else {
            self.resolve(bodies, id);
        }
    }

    /// Ends and begins overlaps, with their events. Returns the visitors of areas that can no longer hold them.
    fn restore_overlaps(
        &mut self,
        bodies: &Bodies<D>,
        SavedAreas { overlaps: saved, touched, .. }: &SavedAreas<D>,
        matching: &Matching,
    ) -> Vec<BodyId> {
        let mut bereft = Vec::new();
        if self.overlaps.are_still(saved) {
            return bereft;
        }
        let mut touched = Vec::from_iter(matching.all(touched));
        touched.sort_unstable();
        let mut wanted = Vec::with_capacity(saved.len());
        for &(meeting, since) in saved.iter() {
            // One that an edit had doomed before the save ends in the next step, as it did then.
            let finds = |ids @ &[area, visitor]: &[BodyId; 2]| {
                self.presences[area].finds(&self.presences[visitor])
                    || (self.presences[area].is_area
                        && ids.iter().any(|id| touched.binary_search(id).is_ok()))
            };
            match matching.both(meeting.ids).filter(finds) {
                Some(ids) => wanted.push((Meeting { ids, ..meeting }, since)),
                None => bereft.extend(matching.body(meeting.ids[1])),
            }
        }
        wanted.sort_unstable();

        let mut is_present = vec![false; wanted.len()];
        for (meeting, id) in self.overlaps.in_order() {
            if let Ok(place) = wanted.binary_search_by_key(&meeting, |&(meeting, _)| meeting) {
                is_present[place] = true;
                self.overlaps.set_since(id, wanted[place].1);
            } else if !meeting.ids.iter().any(|&id| matching.is_newcomer(id)) {
                self.end_overlap(bodies, id);
            }
        }
        for (&(meeting, since), _) in wanted.iter().zip(is_present).filter(|(_, is_present)| !is_present) {
            self.begin_overlap(bodies, meeting, since);
        }
        bereft
    }
}
