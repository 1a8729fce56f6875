//! A body's list of shapes, in which no edit takes much longer for there being many.
//!
//! All that it tells depends on the shapes and their order alone, and never on the edits that led there.

use std::ops::{ControlFlow, Index};
use std::sync::Arc;

use impetus_geometry::{Aabb, Dimension, MassProperties, Shape, Transform};
use smallvec::SmallVec;

use super::ledger::Ledger;
use super::moments::{Moments, combine};
use super::slot::{ShapeSlot, Weighing};
use crate::body::Surface;
use crate::core::Digest;

/// Up to this many shapes, visiting each is as quick as a ledger, and their exact bounds are affordable.
const MAX_LISTED_SHAPES: usize = 6;

/// By Godot's shape index, disabled ones included.
#[derive(Clone, Debug, Default)]
#[repr(C)]
pub struct Slots<D: Dimension> {
    /// Only for many shapes.
    ledger: Option<Arc<Ledger<D>>>,
    /// With a ledger, a removed shape leaves a disabled one here.
    pub(super) places: SmallVec<[ShapeSlot<D>; 1]>,
}

impl<D: Dimension> Index<usize> for Slots<D> {
    type Output = ShapeSlot<D>;

    #[inline]
    fn index(&self, index: usize) -> &ShapeSlot<D> {
        &self.places[self.place_of(index)]
    }
}

impl<D: Dimension> Slots<D> {
    #[inline]
    pub fn len(&self) -> usize {
        self.places.len() - self.ledger.as_ref().map_or(0, |ledger| ledger.holes.len())
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<&ShapeSlot<D>> {
        (index < self.len()).then(|| &self[index])
    }

    /// The shape, if there is just one.
    #[inline]
    pub fn single(&self) -> Option<&ShapeSlot<D>> {
        if let [only] = &self.places[..] { Some(only) } else { None }
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = &ShapeSlot<D>> + Clone {
        (0..self.len()).map(|index| &self[index])
    }

    /// Those that are neither disabled nor hollow.
    #[inline]
    pub(super) fn enabled(&self) -> impl Iterator<Item = &ShapeSlot<D>> + Clone {
        self.places.iter().filter(|slot| slot.is_enabled())
    }

    #[inline]
    pub(super) fn are_many(&self) -> bool {
        self.ledger.is_some()
    }

    #[inline]
    fn place_of(&self, index: usize) -> usize {
        self.ledger.as_ref().map_or(index, |ledger| ledger.place_of(index))
    }

    /// In order.
    pub(crate) fn indices_of(&self, handle: u64) -> SmallVec<[usize; 4]> {
        let Some(ledger) = &self.ledger else {
            return (0..self.len()).filter(|&index| self[index].handle == handle).collect();
        };
        let places = ledger.handles.range((handle, 0)..=(handle, u32::MAX));
        places.map(|&(_, place)| ledger.index_of(place) as usize).collect()
    }

    pub(crate) fn push(&mut self, slot: ShapeSlot<D>) {
        let index = self.len();
        self.relink(index, [1, 2], |slots| {
            if let Some(ledger) = &mut slots.ledger {
                Arc::make_mut(ledger).enter(slots.places.len(), &slot);
            }
            slots.places.push(slot);
        });
        if index == MAX_LISTED_SHAPES {
            self.renew();
        }
    }

    pub(crate) fn edit(&mut self, index: usize, edit: impl FnOnce(&mut ShapeSlot<D>)) {
        let place = self.place_of(index);
        self.relink(index, [2, 2], |slots| {
            let (slot, mut ledger) = (&mut slots.places[place], slots.ledger.as_mut().map(Arc::make_mut));
            ledger.iter_mut().for_each(|ledger| ledger.strike(place, slot));
            edit(slot);
            ledger.iter_mut().for_each(|ledger| ledger.enter(place, slot));
        });
    }

    pub(crate) fn set_surface(&mut self, index: usize, surface: Box<Surface<D>>) {
        let place = self.place_of(index);
        self.places[place].surface = Some(surface);
    }

    pub(super) fn edit_all(&mut self, edit: impl FnMut(&mut ShapeSlot<D>)) {
        self.places.iter_mut().for_each(edit);
        self.renew();
    }

    /// Later shapes move down by one.
    pub(crate) fn remove(&mut self, index: usize) {
        let place = self.place_of(index);
        self.relink(index, [2, 1], |slots| {
            let Some(ledger) = slots.ledger.as_mut().map(Arc::make_mut) else {
                return drop(slots.places.remove(place));
            };
            ledger.strike(place, &slots.places[place]);
            if place + 1 == slots.places.len() {
                slots.places.pop();
            } else {
                slots.places[place] = ShapeSlot::new(D::Shape::hollow(), 0, Transform::IDENTITY, true);
                ledger.holes.insert(place - index, place as u32);
            }
        });
        if self.len() <= MAX_LISTED_SHAPES || self.places.len() > 2 * self.len() {
            self.renew();
        }
    }

    /// Closes the holes, and starts the ledger afresh if there is to be one.
    fn renew(&mut self) {
        if let Some(ledger) = self.ledger.take() {
            let (mut places, mut holes) = (0.., ledger.holes.iter().copied().peekable());
            self.places.retain(|_| places.next().and_then(|place| holes.next_if_eq(&place)).is_none());
        }
        if self.len() > MAX_LISTED_SHAPES {
            let mut ledger = Ledger::default();
            ledger.digest = self.links(0, self.len() + 1);
            self.places.iter().enumerate().for_each(|(place, slot)| ledger.enter(place, slot));
            self.ledger = Some(Arc::new(ledger));
        }
    }

    /// Runs an edit that turns so many links into so many others, from the one before shape `first`.
    fn relink(&mut self, first: usize, [before, after]: [usize; 2], edit: impl FnOnce(&mut Self)) {
        if !self.are_many() {
            return edit(self);
        }
        let old = self.links(first, before);
        edit(self);
        let change = self.links(first, after).wrapping_sub(old);
        if let Some(ledger) = self.ledger.as_mut().map(Arc::make_mut) {
            ledger.digest = ledger.digest.wrapping_add(change);
        }
    }

    /// A link is the digest of a shape and the one before it, either of which may be missing.
    fn links(&self, first: usize, count: usize) -> u64 {
        let link = |index: usize| {
            let mut digest = Digest::new();
            digest.add(&u32::from(index == 0));
            let shapes = [index.wrapping_sub(1), index].into_iter().filter_map(|index| self.get(index));
            shapes.for_each(|slot| slot.add_to(&mut digest));
            digest.finish()
        };
        (first..first + count).map(link).fold(0, u64::wrapping_add)
    }

    /// Lets queries see the edits so far. Returns the bounds, a digest, and whether any shape is one-way.
    pub(super) fn commit(&mut self) -> (Aabb<D>, u64, bool) {
        if let Some(ledger) = self.ledger.as_mut().map(Arc::make_mut) {
            ledger.tree.commit();
            return (ledger.tree.bounds(), ledger.digest, ledger.one_way_count > 0);
        }
        let mut digest = Digest::new();
        self.iter().for_each(|slot| slot.add_to(&mut digest));
        let bounds = self.iter().fold(Aabb::empty(), |all, slot| all.union(&slot.bounds));
        (bounds, digest.finish(), self.iter().any(|slot| slot.one_way.is_some()))
    }

    /// Of the thinnest shape that has an inside.
    pub(super) fn inner_radius(&self) -> Option<f32> {
        let least = || self.iter().filter_map(ShapeSlot::inner_radius).reduce(f32::min);
        self.ledger.as_ref().map_or_else(least, |ledger| ledger.inner_radius())
    }

    /// All as one solid of 1 kg; `None` if they weigh nothing.
    pub(crate) fn weighed(&mut self, weighing: Weighing) -> Option<MassProperties<D>> {
        let parts = self.places.iter().filter_map(|slot| slot.weighed(weighing));
        let Some(ledger) = self.ledger.as_mut().map(Arc::make_mut) else { return combine(parts) };
        let moments = ledger.moments[weighing as usize].get_or_insert_with(|| {
            let mut moments = Box::<Moments>::default();
            parts.for_each(|part| moments.add(&part, 1.0));
            moments
        });
        moments.combined()
    }

    /// Visits, in their order, the enabled shapes whose boxes overlap `bounds`.
    #[inline]
    pub(super) fn query(
        &self,
        bounds: &Aabb<D>,
        is_committed: bool,
        mut visit: impl FnMut(u32, &ShapeSlot<D>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Some(ledger) = self.ledger.as_ref().filter(|_| is_committed) else {
            let mut near = (0..).zip(self.iter()).filter(|(_, slot)| slot.bounds.overlaps(bounds));
            return near.try_for_each(|(index, slot)| visit(index, slot));
        };
        let mut near = SmallVec::<[u32; 64]>::new();
        ledger.tree.query(bounds, None, |place| {
            near.push(place);
            ControlFlow::Continue(())
        });
        near.sort_unstable();
        near.iter().try_for_each(|&place| visit(ledger.index_of(place), &self.places[place as usize]))
    }

    /// Visits, in no set order, the enabled shapes whose boxes `bounds` may meet along `motion`.
    #[inline]
    pub(super) fn cast(
        &self,
        (bounds, motion): (&Aabb<D>, D::Vector),
        mut max_fraction: f32,
        is_committed: bool,
        mut visit: impl FnMut(u32, &ShapeSlot<D>) -> f32,
    ) {
        if let Some(ledger) = self.ledger.as_ref().filter(|_| is_committed) {
            return ledger.tree.cast(bounds, motion, max_fraction, None, |place| {
                visit(ledger.index_of(place), &self.places[place as usize])
            });
        }
        for (index, slot) in (0..).zip(self.iter()) {
            if slot.bounds.overlaps(&bounds.swept(motion * max_fraction)) {
                max_fraction = visit(index, slot);
            }
        }
    }
}
