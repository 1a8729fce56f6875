//! The values behind Godot's RIDs, and the tables that they index.

use std::fmt;

use impetus_geometry::Dimension;

use crate::ServerError;

/// What a handle refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Shape = 1,
    Space,
    Body,
    Area,
    Joint,
    SoftBody,
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Shape => "shape",
            Self::Space => "space",
            Self::Body => "body",
            Self::Area => "area",
            Self::Joint => "joint",
            Self::SoftBody => "soft body",
        })
    }
}

/// From the lowest bit: an index, a generation, the number of axes and a kind.
///
/// Any bits are safe to look up. The RIDs of Godot's other servers have no kind, and the top bit stays
/// clear because scripts would print it as a sign.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Handle(pub u64);

const GENERATION_SHIFT: u32 = 32;
const AXES_SHIFT: u32 = 58;
const KIND_SHIFT: u32 = 60;
const LAST_GENERATION: u32 = (1 << (AXES_SHIFT - GENERATION_SHIFT)) - 1;

impl Handle {
    pub const NONE: Self = Self(0);

    fn new(kind: Kind, axes: usize, generation: u32, index: u32) -> Self {
        let tag = (kind as u64) << KIND_SHIFT | (axes as u64) << AXES_SHIFT;
        Self(tag | u64::from(generation) << GENERATION_SHIFT | u64::from(index))
    }

    #[inline]
    pub fn is_none(self) -> bool {
        self == Self::NONE
    }

    /// Of the server that it claims to be from.
    pub fn axes(self) -> usize {
        (self.0 >> AXES_SHIFT & 3) as usize
    }

    /// What the handle claims to be, whether or not that still exists.
    #[inline]
    pub fn kind(self) -> Option<Kind> {
        const KINDS: [Kind; 6] =
            [Kind::Shape, Kind::Space, Kind::Body, Kind::Area, Kind::Joint, Kind::SoftBody];
        KINDS.get(((self.0 >> KIND_SHIFT) as usize).wrapping_sub(1)).copied()
    }

    /// Passes the handle on if it claims to be of that kind.
    #[inline]
    pub fn of_kind(self, kind: Kind) -> Result<Self, ServerError> {
        if self.0 >> KIND_SHIFT == kind as u64 { Ok(self) } else { Err(self.not_a(kind)) }
    }

    /// The error for a failed lookup.
    #[cold]
    pub fn not_a(self, wanted: Kind) -> ServerError {
        match self.kind() {
            _ if self.is_none() => ServerError::EmptyHandle { wanted },
            Some(found) if found != wanted => ServerError::WrongKind { wanted, found },
            _ => ServerError::UnknownHandle { wanted },
        }
    }

    #[inline]
    fn index(self) -> usize {
        self.0 as u32 as usize
    }

    fn generation(self) -> u32 {
        (self.0 >> GENERATION_SHIFT) as u32 & LAST_GENERATION
    }
}

struct Slot<T> {
    /// The latest handle given out for this slot.
    handle: Handle,
    value: Option<T>,
}

/// Values found by handle. No handle is ever given out twice.
pub struct Table<T> {
    axes: usize,
    slots: Vec<Slot<T>>,
    vacant: Vec<u32>,
}

impl<T> Table<T> {
    /// A table whose handles mean nothing to the other dimension's.
    pub fn new<D: Dimension>() -> Self {
        Self { axes: D::AXES, slots: Vec::new(), vacant: Vec::new() }
    }

    pub fn insert(&mut self, kind: Kind, make: impl FnOnce(Handle) -> T) -> Handle {
        let index = self.vacant.pop().unwrap_or_else(|| {
            self.slots.push(Slot { handle: Handle::NONE, value: None });
            self.slots.len() as u32 - 1
        });
        let slot = &mut self.slots[index as usize];
        slot.handle = Handle::new(kind, self.axes, slot.handle.generation() + 1, index);
        slot.value = Some(make(slot.handle));
        slot.handle
    }

    pub fn remove(&mut self, handle: Handle) -> Option<T> {
        let value = self.slots.get_mut(handle.index()).filter(|slot| slot.handle == handle)?.value.take()?;
        if handle.generation() < LAST_GENERATION {
            self.vacant.push(handle.index() as u32);
        }
        Some(value)
    }

    #[inline]
    pub fn get(&self, handle: Handle) -> Option<&T> {
        self.slots.get(handle.index()).filter(|slot| slot.handle == handle)?.value.as_ref()
    }

    #[inline]
    pub fn get_mut(&mut self, handle: Handle) -> Option<&mut T> {
        self.slots.get_mut(handle.index()).filter(|slot| slot.handle == handle)?.value.as_mut()
    }

    /// In an order that depends on what was freed before, so not one to simulate in.
    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.slots.iter().filter_map(|slot| slot.value.as_ref())
    }
}

#[cfg(test)]
mod tests {
    use impetus_geometry::{D2, D3};

    use super::*;

    #[test]
    fn a_freed_handle_stays_dead_when_its_slot_is_reused() {
        let mut table = Table::new::<D3>();
        let first = table.insert(Kind::Body, |_| 'a');
        assert_eq!(table.remove(first), Some('a'));
        let second = table.insert(Kind::Body, |_| 'b');
        assert_eq!(second.index(), first.index());
        assert_eq!((table.get(first), table.get(second)), (None, Some(&'b')));
        assert_eq!(table.remove(first), None);
    }

    #[test]
    fn handles_of_other_tables_are_refused() {
        let (mut bodies, mut shapes, mut flat) = (Table::new::<D3>(), Table::new::<D3>(), Table::new::<D2>());
        bodies.insert(Kind::Body, |_| ());
        let strangers = [shapes.insert(Kind::Shape, |_| ()), flat.insert(Kind::Body, |_| ())];
        for handle in strangers.into_iter().chain([Handle::NONE, Handle(1 << 32), Handle(u64::MAX)]) {
            assert_eq!(bodies.get(handle), None, "{handle:?}");
        }
    }

    #[test]
    fn a_slot_retires_before_its_generation_wraps() {
        let mut table = Table::new::<D3>();
        table.insert(Kind::Body, |_| ());
        let last = Handle::new(Kind::Body, 3, LAST_GENERATION, 0);
        table.slots[0].handle = last;
        table.remove(last);
        assert_eq!(table.insert(Kind::Body, |_| ()).index(), 1);
    }
}
