//! The shapes that are inside areas now, linked from both sides.

use std::ops::Index;

use impetus_base::IdPool;
use smallvec::SmallVec;

use super::saved::SavedOverlaps;
use crate::body::Visitor;
use crate::core::PerBody;
use crate::{BodyId, Mechanics, Tag, World};

/// A shape of an area and a shape of something that it has found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Meeting {
    /// The area, then the visitor.
    pub ids: [BodyId; 2],
    pub shapes: [u32; 2],
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Overlap {
    pub meeting: Meeting,
    /// Of the visitor when it entered, since its exit must name the same object.
    pub tag: Tag,
    /// The step in which it began.
    pub since: u64,
    /// Where each side lists it.
    places: [u32; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct OverlapId(u32);

#[derive(Clone, Debug, Default)]
pub(super) struct Overlaps {
    slots: Vec<Overlap>,
    ids: IdPool,
    /// Those in which it is the area, and those in which it is the visitor.
    lists: PerBody<[SmallVec<[OverlapId; 4]>; 2]>,
    /// What the last save made of them, until one begins or ends.
    pub saved: Option<SavedOverlaps>,
}

impl Index<OverlapId> for Overlaps {
    type Output = Overlap;

    #[inline]
    fn index(&self, id: OverlapId) -> &Overlap {
        &self.slots[id.0 as usize]
    }
}

impl Overlaps {
    pub fn admit(&mut self, id: BodyId) {
        self.lists.put(id, Default::default());
    }

    #[inline]
    pub fn of_area(&self, id: BodyId) -> &[OverlapId] {
        &self.lists[id][0]
    }

    #[inline]
    pub fn of_visitor(&self, id: BodyId) -> &[OverlapId] {
        &self.lists[id][1]
    }

    /// All of them, sorted.
    pub fn in_order(&self) -> Vec<(Meeting, OverlapId)> {
        let slots = (0..).map(OverlapId).zip(&self.slots);
        let live = slots
            .filter(|(id, slot)| self.of_area(slot.meeting.ids[0]).get(slot.places[0] as usize) == Some(id));
        let mut all: Vec<_> = live.map(|(id, slot)| (slot.meeting, id)).collect();
        all.sort_unstable();
        all
    }

    pub fn set_since(&mut self, id: OverlapId, since: u64) {
        self.saved = None;
        self.slots[id.0 as usize].since = since;
    }

    fn insert(&mut self, meeting: Meeting, tag: Tag, since: u64) -> Overlap {
        self.saved = None;
        let id = OverlapId(self.ids.allocate());
        let places = [0, 1].map(|side| {
            let list = &mut self.lists[meeting.ids[side]][side];
            list.push(id);
            list.len() as u32 - 1
        });
        let overlap = Overlap { meeting, tag, since, places };
        match self.slots.get_mut(id.0 as usize) {
            Some(slot) => *slot = overlap,
            None => self.slots.push(overlap),
        }
        overlap
    }

    fn remove(&mut self, id: OverlapId) -> Overlap {
        self.saved = None;
        let overlap = self[id];
        for (side, place) in overlap.places.into_iter().enumerate() {
            let list = &mut self.lists[overlap.meeting.ids[side]][side];
            list.swap_remove(place as usize);
            if let Some(moved) = list.get(place as usize) {
                self.slots[moved.0 as usize].places[side] = place;
            }
        }
        self.ids.free(id.0);
        overlap
    }

    pub fn validate(&self, is_live: impl Fn(BodyId) -> bool) {
        let mut listed = 0;
        for (id, lists) in (0..).map(BodyId).zip(&self.lists.0) {
            for (side, list) in lists.iter().enumerate() {
                assert!(list.is_empty() || is_live(id), "{id:?} has left, but still overlaps");
                for (place, &overlap) in (0..).zip(list) {
                    assert_eq!((self[overlap].meeting.ids[side], self[overlap].places[side]), (id, place));
                }
                listed += list.len();
            }
        }
        assert_eq!(listed, 2 * self.ids.count(), "each overlap is listed on both sides");
    }
}

impl<D: Mechanics> World<D> {
    pub(super) fn begin_overlap(&mut self, meeting: Meeting) {
        let overlap = self.areas.overlaps.insert(meeting, self.bodies[meeting.ids[1]].tag(), self.step_count);
        self.announce(&overlap, true);
    }

    pub(super) fn end_overlap(&mut self, id: OverlapId) {
        let overlap = self.areas.overlaps.remove(id);
        self.announce(&overlap, false);
    }

    /// Drops an area's overlaps with one kind of visitor, and the events about them, without a word.
    pub(crate) fn forget_overlaps(&mut self, area: BodyId, kind: Visitor) {
        let areas = &mut self.areas;
        areas.events.unsubscribe(area, kind);
        if areas.presences[area].overrides {
            areas.unsettle_visitors(area);
        }
        for index in (0..areas.overlaps.of_area(area).len()).rev() {
            let id = areas.overlaps.of_area(area)[index];
            if areas.presences[areas.overlaps[id].meeting.ids[1]].visitor() == kind {
                areas.overlaps.remove(id);
            }
        }
    }

    fn announce(&mut self, overlap: &Overlap, entered: bool) {
        let [area, visitor] = overlap.meeting.ids;
        let kind = self.areas.presences[visitor].visitor();
        if self.areas.presences[area].overrides && kind == Visitor::Body {
            self.areas.unsettle(visitor);
        }
        if self.bodies[area].zone().is_some_and(|zone| zone.monitors[kind as usize]) {
            self.areas.events.push(overlap, kind, entered);
        }
    }
}
