//! The boxes that can meet each other.

use super::grid::Grid;
use super::solid::Claim;
use super::{Figure, Rect, Slope};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BoxKind {
    /// Is found by overlap tests, and does nothing else.
    Hitbox,
    Actor,
    Solid,
    /// An actor, while it blocks others.
    Crate,
}

/// The default is a box that meets nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PixelBox {
    pub rect: Rect,
    pub layer: u32,
    pub mask: u32,
    pub one_way: bool,
    pub slope: Slope,
    /// Pixels up or down that an actor follows for each one across.
    pub climb: u16,
    pub is_crate: bool,
    pub pushable: bool,
}

impl PixelBox {
    #[inline]
    pub fn figure(&self) -> Figure {
        Figure::new(self.rect, self.slope)
    }
}

/// Sorts by the order of entry into the level. No id is given out twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BoxId {
    pub(super) serial: u64,
    index: u32,
}

pub(super) struct BoxSlot {
    pub id: BoxId,
    pub role: BoxKind,
    pub owner: u64,
    pub body: PixelBox,
    /// For each axis, the solid that carries this actor.
    pub claims: [Option<Claim>; 2],
}

#[derive(Default)]
pub struct Level {
    slots: Vec<BoxSlot>,
    vacant: Vec<u32>,
    entries: u64,
    /// By kind.
    grids: [Grid; 4],
}

impl Level {
    /// Adds a box that meets nothing until it is [`set`](Self::set). `owner` is the caller's name for it.
    pub fn insert(&mut self, role: BoxKind, owner: u64) -> BoxId {
        self.entries += 1;
        let id = BoxId { serial: self.entries, index: self.vacant.pop().unwrap_or(self.slots.len() as u32) };
        let slot = BoxSlot { id, role, owner, body: PixelBox::default(), claims: [None; 2] };
        match self.slots.get_mut(id.index as usize) {
            Some(vacant) => *vacant = slot,
            None => self.slots.push(slot),
        }
        id
    }

    pub fn remove(&mut self, id: BoxId) {
        self.set(id, PixelBox::default());
        self.vacant.push(id.index);
    }

    pub fn is_empty(&self) -> bool {
        self.slots.len() == self.vacant.len()
    }

    pub fn set(&mut self, id: BoxId, body: PixelBox) {
        let slot = self.slot_mut(id);
        let (role, old) = (slot.role, std::mem::replace(&mut slot.body, body));
        if old.rect != body.rect || old.is_crate != body.is_crate {
            let grid = |body: PixelBox| (if body.is_crate { BoxKind::Crate } else { role }) as usize;
            self.grids[grid(old)].remove(old.rect, id.index);
            self.grids[grid(body)].insert(body.rect, id.index);
        }
    }

    /// One that has been removed meets nothing.
    pub fn body(&self, id: BoxId) -> PixelBox {
        let slot = &self.slots[id.index as usize];
        if slot.id == id { slot.body } else { PixelBox::default() }
    }

    pub fn owner(&self, id: BoxId) -> u64 {
        self.slots[id.index as usize].owner
    }

    /// The boxes of any role in an area that are on a layer of `mask`, in order.
    pub fn overlapping(&self, area: Rect, mask: u32) -> Vec<BoxId> {
        self.find(area, |body| body.layer & mask != 0 && body.figure().overlaps(area))
    }

    /// The boxes whose bounds are in an area and that are `wanted`, in order.
    pub fn find(&self, area: Rect, wanted: impl Fn(&PixelBox) -> bool) -> Vec<BoxId> {
        let mut found = Vec::new();
        for kind in [BoxKind::Hitbox, BoxKind::Actor, BoxKind::Solid, BoxKind::Crate] {
            self.query(kind, area, |slot| found.extend(wanted(&slot.body).then_some(slot.id)));
        }
        found.sort_unstable();
        found
    }

    pub(super) fn query(&self, role: BoxKind, area: Rect, mut visit: impl FnMut(&BoxSlot)) {
        self.grids[role as usize].query(area, |index| visit(&self.slots[index as usize]));
    }

    pub(super) fn slot_mut(&mut self, id: BoxId) -> &mut BoxSlot {
        let slot = &mut self.slots[id.index as usize];
        debug_assert_eq!(slot.id, id);
        slot
    }
}
