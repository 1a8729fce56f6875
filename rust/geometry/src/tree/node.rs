//! A node with four children, laid out so that one vector instruction tests them all.

use super::lanes::{Lanes, WIDTH, greater, lesser};
use super::simd::lacking;
use crate::{Aabb, Dimension, Linear};

/// A node, a leaf or nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Child(u32);

impl Child {
    pub const NONE: Self = Self(u32::MAX);
    const LEAF: u32 = 1 << 31;

    #[inline]
    pub fn node(index: usize) -> Self {
        Self(index as u32)
    }

    #[inline]
    pub fn leaf(index: usize) -> Self {
        Self(index as u32 | Self::LEAF)
    }

    #[inline]
    pub fn is_node(self) -> bool {
        self.0 < Self::LEAF
    }

    /// One number that sorts by `fraction`, which must not be negative.
    #[inline(always)]
    pub fn with_fraction(self, fraction: f32) -> u64 {
        u64::from(fraction.to_bits()) << 32 | u64::from(self.0)
    }

    /// The inverse of `with_fraction`.
    #[inline(always)]
    pub fn from_entry(entry: u64) -> (Self, f32) {
        (Self(entry as u32), f32::from_bits((entry >> 32) as u32))
    }

    #[inline]
    pub fn index(self) -> usize {
        (self.0 & !Self::LEAF) as usize
    }
}

/// What a node knows of one child.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Entry<D: Dimension> {
    pub bounds: Aabb<D>,
    /// Of all the leaves below.
    pub layers: u32,
    pub child: Child,
}

impl<D: Dimension> Entry<D> {
    #[inline]
    pub fn none() -> Self {
        Self { bounds: Aabb::empty(), layers: 0, child: Child::NONE }
    }
}

#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
pub(super) struct Node<D: Dimension> {
    /// The low and high corners. Each is the room of four vectors, used as one [`Lanes`] per axis.
    corners: [[D::Vector; WIDTH]; 2],
    pub children: [Child; WIDTH],
    pub layers: [u32; WIDTH],
    alignment: [D::NodeAlignment; 0],
}

impl<D: Dimension> Node<D> {
    #[inline]
    pub fn empty() -> Self {
        let Aabb { min, max, .. } = Aabb::<D>::empty();
        let corners = [[min; WIDTH], [max; WIDTH]];
        Self { corners, children: [Child::NONE; WIDTH], layers: [0; WIDTH], alignment: [] }
    }

    #[inline(always)]
    pub fn side(&self, high: bool, axis: usize) -> Lanes {
        bytemuck::cast_slice(&self.corners[usize::from(high)])[axis]
    }

    /// A bit for each child that is a node.
    #[inline(always)]
    pub fn inner_slots(&self) -> u32 {
        lacking(self.children.map(|child| child.0), Child::LEAF)
    }

    #[inline]
    pub fn entry(&self, slot: usize) -> Entry<D> {
        let mut bounds = Aabb::<D>::empty();
        for axis in 0..D::AXES {
            bounds.min[axis] = self.side(false, axis)[slot];
            bounds.max[axis] = self.side(true, axis)[slot];
        }
        Entry { bounds, layers: self.layers[slot], child: self.children[slot] }
    }

    #[inline]
    pub fn set(&mut self, slot: usize, entry: &Entry<D>) {
        for (side, corner) in self.corners.iter_mut().zip([entry.bounds.min, entry.bounds.max]) {
            let side: &mut [Lanes] = bytemuck::cast_slice_mut(side);
            for axis in 0..D::AXES {
                side[axis][slot] = corner[axis];
            }
        }
        self.layers[slot] = entry.layers;
        self.children[slot] = entry.child;
    }

    /// The entry that stands for this node in its parent.
    #[inline]
    pub fn summary(&self, child: Child) -> Entry<D> {
        let mut bounds = Aabb::<D>::empty();
        for axis in 0..D::AXES {
            let (low, high) = (self.side(false, axis), self.side(true, axis));
            bounds.min[axis] = lesser(lesser(low[0], low[2]), lesser(low[1], low[3]));
            bounds.max[axis] = greater(greater(high[0], high[2]), greater(high[1], high[3]));
        }
        Entry { bounds, layers: self.layers.iter().fold(0, |all, layers| all | layers), child }
    }
}

/// In proportion to the perimeter or surface area, and so to the chance that a query meets the box.
#[inline]
pub(super) fn surface<D: Dimension>(bounds: &Aabb<D>) -> f32 {
    let size = bounds.max - bounds.min;
    let (mut surface, mut volume) = (1.0, size[0]);
    for &side in &size.components()[1..] {
        surface = surface * side + volume;
        volume *= side;
    }
    surface
}

/// The slots whose bits are set, lowest first.
#[inline(always)]
pub(super) fn slots(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        (bits != 0).then(|| {
            let slot = bits.trailing_zeros() as usize % WIDTH;
            bits &= bits - 1;
            slot
        })
    })
}
