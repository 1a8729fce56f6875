//! The shapes that are inside areas now, linked from both sides.

use std::ops::Index;
use std::sync::Arc;

use impetus_base::IdPool;
use smallvec::SmallVec;

use super::Areas;
use super::events::Change;
use super::saved::SavedOverlaps;
use crate::body::{Bodies, OverlapKind};
use crate::core::{BodyId, Mechanics, PerBody, Tag};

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
    saved: Option<SavedOverlaps>,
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

    pub fn find(&self, meeting: Meeting) -> Option<OverlapId> {
        let (of_area, of_visitor) = (self.of_area(meeting.ids[0]), self.of_visitor(meeting.ids[1]));
        let fewer = if of_area.len() < of_visitor.len() { of_area } else { of_visitor };
        fewer.iter().copied().find(|&id| self[id].meeting == meeting)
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

    pub fn save(&mut self) -> SavedOverlaps {
        if self.saved.is_none() {
            let all = self.in_order().into_iter().map(|(meeting, id)| (meeting, self[id].since));
            self.saved = Some(Arc::new(all.collect()));
        }
        self.saved.clone().unwrap_or_default()
    }

    /// Whether none has begun or ended since these were saved.
    pub fn are_still(&self, saved: &SavedOverlaps) -> bool {
        self.saved.as_ref().is_some_and(|own| Arc::ptr_eq(own, saved))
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

impl<D: Mechanics> Areas<D> {
    pub(super) fn begin_overlap(&mut self, bodies: &Bodies<D>, meeting: Meeting, since: u64) {
        let overlap = self.overlaps.insert(meeting, bodies[meeting.ids[1]].tag(), since);
        self.announce(bodies, &overlap, Change::Entry);
    }

    pub(super) fn end_overlap(&mut self, bodies: &Bodies<D>, id: OverlapId) {
        let overlap = self.overlaps.remove(id);
        self.announce(bodies, &overlap, Change::Exit);
    }

    pub(super) fn begin_pass(&mut self, bodies: &Bodies<D>, meeting: Meeting, since: u64) {
        let overlap = self.overlaps.insert(meeting, bodies[meeting.ids[1]].tag(), since);
        self.announce(bodies, &overlap, Change::PassEntry);
    }

    pub(super) fn end_pass(&mut self, bodies: &Bodies<D>, id: OverlapId) {
        let overlap = self.overlaps.remove(id);
        self.announce(bodies, &overlap, Change::PassExit);
    }

    /// Drops an area's overlaps with one kind of visitor, and the events about them, without a word.
    pub fn forget_overlaps(&mut self, area: BodyId, kind: OverlapKind) {
        self.events.unsubscribe(area, kind);
        if self.presences[area].overrides {
            self.unsettle_visitors(area);
        }
        for index in (0..self.overlaps.of_area(area).len()).rev() {
            let id = self.overlaps.of_area(area)[index];
            if self.presences[self.overlaps[id].meeting.ids[1]].kind() == kind {
                self.overlaps.remove(id);
            }
        }
    }

    fn announce(&mut self, bodies: &Bodies<D>, overlap: &Overlap, change: Change) {
        let [area, visitor] = overlap.meeting.ids;
        let kind = self.presences[visitor].kind();
        if self.presences[area].overrides && kind == OverlapKind::Body && change != Change::PassEntry {
            self.unsettle(visitor);
        }
        if bodies[area].area_params().is_some_and(|params| params.monitors[kind as usize]) {
            self.events.push(overlap, [area, visitor].map(|id| bodies.serial(id)), kind, change);
        }
    }
}
