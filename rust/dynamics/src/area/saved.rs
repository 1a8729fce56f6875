//! Overlaps, and the areas' lists of pending work, in a snapshot.

use std::sync::Arc;

use impetus_geometry::Linear;

use super::overlaps::Meeting;
use super::{Areas, RESTLESS_STEPS};
use crate::core::{Archive, Matching, Origin};
use crate::{BodyId, Environment, Mechanics, Mode, World};

/// In order, each with the step in which it began. Snapshots share the list until an overlap begins or ends.
pub(super) type SavedOverlaps = Arc<Vec<(Meeting, u64)>>;

#[derive(Clone, Debug, Default)]
pub(crate) struct SavedAreas<D: Mechanics> {
    overlaps: SavedOverlaps,
    touched: Vec<BodyId>,
    restless: Vec<(BodyId, u8)>,
    unresolved: Vec<BodyId>,
    base: Environment<D>,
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
}

impl<D: Mechanics> World<D> {
    pub(crate) fn save_areas(&mut self) -> SavedAreas<D> {
        let overlaps = &mut self.areas.overlaps;
        if overlaps.saved.is_none() {
            let all = overlaps.in_order().into_iter().map(|(meeting, id)| (meeting, overlaps[id].since));
            overlaps.saved = Some(Arc::new(all.collect()));
        }
        let areas = &self.areas;
        let with_unrest = |id| (id, areas.presences[id].unrest);
        SavedAreas {
            overlaps: areas.overlaps.saved.clone().unwrap_or_default(),
            touched: self.living(&areas.touched),
            restless: self.living(&areas.restless).into_iter().map(with_unrest).collect(),
            unresolved: self.living(&areas.unresolved),
            base: areas.base,
        }
    }

    /// Gives an area the post that suits its bounds, if it is to have one.
    pub(crate) fn restore_post(&mut self, id: BodyId) {
        self.areas.remove_post(id);
        let (areas, area) = (&mut self.areas, &self.bodies[id]);
        let presence = &mut areas.presences[id];
        if presence.unrest == 0 && presence.is_seeker() && !area.bounds().is_empty() {
            presence.post = Some(areas.posts.insert(area.bounds(), area.params.filter.mask, id.0));
            areas.post_count += 1;
        }
    }

    /// The bodies must have been restored. The saved surroundings of `refitted` ones may be wrong.
    pub(crate) fn restore_areas(&mut self, saved: &SavedAreas<D>, matching: &Matching, refitted: &[BodyId]) {
        let bereft = self.restore_overlaps(&saved.overlaps, matching);

        let areas = &mut self.areas;
        // Snapshots do not hold the surroundings of scenery, so it keeps its place in the queue.
        areas.unresolved.retain(|&id| {
            let stays = self.bodies.mode(id) == Mode::Static || matching.is_newcomer(id);
            areas.presences[id].unresolved = stays;
            stays
        });
        matching.all(&saved.unresolved).chain(bereft).for_each(|id| areas.unsettle(id));

        // An area that was touched may have had no post, but gets none before that is taken away again.
        let touched = std::mem::take(&mut areas.touched);
        touched.iter().for_each(|&id| areas.presences[id].touched = false);
        matching.all(&saved.touched).for_each(|id| areas.touch(id));
        areas.neighbours.forget_all(&areas.restless);
        let restless = std::mem::take(&mut areas.restless);
        restless.iter().for_each(|&id| areas.presences[id].unrest = 0);
        for (id, unrest) in
            saved.restless.iter().filter_map(|&(id, unrest)| Some((matching.body(id)?, unrest)))
        {
            if areas.presences[id].is_area && areas.presences[id].unrest == 0 && unrest > 0 {
                areas.presences[id].unrest = unrest;
                areas.restless.push(id);
                areas.remove_post(id);
                areas.neighbours.forget(id);
            }
        }
        areas.base =
            if matching.origin == Origin::StableBytes { self.settings.environment } else { saved.base };
        restless.into_iter().chain(touched).for_each(|id| self.restore_post(id));

        for &id in refitted {
            if self.areas.presences[id].is_area {
                self.areas.unsettle_visitors(id);
            } else {
                self.resolve(id, D::Vector::ZERO);
            }
        }
    }

    /// Ends and begins overlaps, with their events. Returns the visitors of areas that can no longer hold them.
    fn restore_overlaps(&mut self, saved: &SavedOverlaps, matching: &Matching) -> Vec<BodyId> {
        let mut bereft = Vec::new();
        if self.areas.overlaps.saved.as_ref().is_some_and(|own| Arc::ptr_eq(own, saved)) {
            return bereft;
        }
        let mut wanted = Vec::with_capacity(saved.len());
        for &(meeting, since) in saved.iter() {
            let finds = |&[area, visitor]: &[BodyId; 2]| {
                self.areas.presences[area].finds(&self.areas.presences[visitor])
            };
            match matching.both(meeting.ids).filter(finds) {
                Some(ids) => wanted.push((Meeting { ids, ..meeting }, since)),
                None => bereft.extend(matching.body(meeting.ids[1])),
            }
        }
        wanted.sort_unstable();

        let mut is_present = vec![false; wanted.len()];
        for (meeting, id) in self.areas.overlaps.in_order() {
            if let Ok(place) = wanted.binary_search_by_key(&meeting, |&(meeting, _)| meeting) {
                is_present[place] = true;
                self.areas.overlaps.set_since(id, wanted[place].1);
            } else if !meeting.ids.iter().any(|&id| matching.is_newcomer(id)) {
                self.end_overlap(id);
            }
        }
        for (&(meeting, since), _) in wanted.iter().zip(is_present).filter(|(_, is_present)| !is_present) {
            self.begin_overlap(meeting);
            let id = *self.areas.overlaps.of_area(meeting.ids[0]).last().expect("it has just begun");
            self.areas.overlaps.set_since(id, since);
        }
        bereft
    }
}
