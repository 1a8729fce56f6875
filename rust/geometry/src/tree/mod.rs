//! Bounding-volume trees.
#![allow(unused_variables)]

use std::marker::PhantomData;
use std::ops::ControlFlow;

use crate::{Aabb, Dimension};

/// A leaf of a [`DynamicTree`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Proxy(u32);

/// A tree over boxes that come, go and move. Each leaf carries an item and its collision layers.
#[derive(Clone, Debug, Default)]
pub struct DynamicTree<D: Dimension>(PhantomData<D>);

impl<D: Dimension> DynamicTree<D> {
    /// `bounds` may be unbounded but not empty.
    pub fn insert(&mut self, bounds: &Aabb<D>, layers: u32, item: u32) -> Proxy { todo!() }
    pub fn remove(&mut self, proxy: Proxy) { todo!() }
    pub fn set_bounds(&mut self, proxy: Proxy, bounds: &Aabb<D>) { todo!() }
    pub fn set_layers(&mut self, proxy: Proxy, layers: u32) { todo!() }
    /// Makes the edits so far visible to queries. The cost follows the number of edits.
    pub fn commit(&mut self) { todo!() }
    /// Visits every item whose box overlaps `bounds` and, given a mask, whose layers meet it.
    pub fn query(&self, bounds: &Aabb<D>, mask: Option<u32>, visit: impl FnMut(u32) -> ControlFlow<()>) { todo!() }
    /// Sweeps `bounds`, which may be a point, along `motion` and visits the items it meets, roughly nearest
    /// first. `visit` returns the new `max_fraction`.
    pub fn cast(&self, bounds: &Aabb<D>, motion: D::Vector, max_fraction: f32, mask: Option<u32>, visit: impl FnMut(u32) -> f32) { todo!() }
}

/// A tree that is built once. An item is the index of its box.
#[derive(Clone, Debug, Default)]
pub struct StaticTree<D: Dimension>(PhantomData<D>);

impl<D: Dimension> StaticTree<D> {
    /// Empty boxes are left out; unbounded ones are allowed.
    pub fn new(boxes: &[Aabb<D>]) -> Self { todo!() }
    pub fn query(&self, bounds: &Aabb<D>, visit: impl FnMut(u32) -> ControlFlow<()>) { todo!() }
    pub fn cast(&self, bounds: &Aabb<D>, motion: D::Vector, max_fraction: f32, visit: impl FnMut(u32) -> f32) { todo!() }
}
