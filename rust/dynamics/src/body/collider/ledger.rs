//! What a body of many shapes keeps of them all, so that an edit of one need not visit the others.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use impetus_geometry::{Dimension, DynamicTree, Proxy};

use super::moments::Moments;
use super::slot::{ShapeSlot, Weighing};

/// A shape's *place* is where it is stored. Unlike its index, that outlasts the removal of earlier shapes.
#[derive(Clone, Debug, Default)]
pub(super) struct Ledger<D: Dimension> {
    /// The places of removed shapes, in order.
    pub holes: Vec<u32>,
    /// Its items are places.
    pub tree: DynamicTree<D>,
    /// By place.
    proxies: Vec<Option<Proxy>>,
    /// Each shape's handle, with its place.
    pub handles: BTreeSet<(u64, u32)>,
    /// How many shapes have each inner radius, by its bits.
    inner_radii: BTreeMap<u32, u32>,
    pub one_way_count: u32,
    /// A sum over each two shapes that follow each other.
    pub digest: u64,
    /// By [`Weighing`]. Each is kept from when it is first needed.
    pub moments: [Option<Box<Moments>>; 2],
}

impl<D: Dimension> Ledger<D> {
    pub fn enter(&mut self, place: usize, slot: &ShapeSlot<D>) {
        if place == self.proxies.len() {
            self.proxies.push(None);
        }
        self.proxies[place] = slot.is_enabled().then(|| self.tree.insert(&slot.bounds, 0, place as u32));
        self.handles.insert((slot.handle, place as u32));
        if let Some(radius) = slot.inner_radius() {
            *self.inner_radii.entry(radius.to_bits()).or_default() += 1;
        }
        self.one_way_count += u32::from(slot.one_way.is_some());
        self.weigh(slot, 1.0);
    }

    /// Undoes [`Self::enter`].
    pub fn strike(&mut self, place: usize, slot: &ShapeSlot<D>) {
        self.proxies[place].take().into_iter().for_each(|proxy| self.tree.remove(proxy));
        self.handles.remove(&(slot.handle, place as u32));
        if let Some(radius) = slot.inner_radius()
            && let Entry::Occupied(mut count) = self.inner_radii.entry(radius.to_bits())
        {
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
            }
        }
        self.one_way_count -= u32::from(slot.one_way.is_some());
        self.weigh(slot, -1.0);
    }

    fn weigh(&mut self, slot: &ShapeSlot<D>, sign: f64) {
        for (moments, weighing) in self.moments.iter_mut().zip(Weighing::ALL) {
            if let Some(moments) = moments
                && let Some(part) = slot.weighed(weighing)
            {
                moments.add(&part, sign);
            }
        }
    }

    pub fn inner_radius(&self) -> Option<f32> {
        self.inner_radii.first_key_value().map(|(&bits, _)| f32::from_bits(bits))
    }

    #[inline]
    pub fn index_of(&self, place: u32) -> u32 {
        place - self.holes.partition_point(|&hole| hole < place) as u32
    }

    #[inline]
    pub fn place_of(&self, index: usize) -> usize {
        // Hole number n has `holes[n] - n` shapes before it.
        let (mut low, mut high) = (0, self.holes.len());
        while low < high {
            let middle = low.midpoint(high);
            if self.holes[middle] as usize - middle <= index {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        index + low
    }
}
