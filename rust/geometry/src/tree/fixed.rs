//! The tree of a mesh or a compound.

use std::ops::ControlFlow;

use super::node::{Child, Entry, Node};
use super::{build::build, traverse};
use crate::{Aabb, Dimension};

/// A tree that is built once. An item is the index of its box.
#[derive(Clone, Debug, Default)]
pub struct StaticTree<D: Dimension> {
    /// The root is the last.
    nodes: Box<[Node<D>]>,
    /// Every query visits these: their boxes would spoil the tree.
    unbounded: Box<[u32]>,
}

impl<D: Dimension> StaticTree<D> {
    /// Empty boxes are left out; unbounded ones are allowed.
    pub fn new(boxes: &[Aabb<D>]) -> Self {
        let mut entries = Vec::with_capacity(boxes.len());
        let mut unbounded = Vec::new();
        for (item, &bounds) in boxes.iter().enumerate().filter(|(_, bounds)| !bounds.is_empty()) {
            if bounds.is_unbounded() {
                unbounded.push(item as u32);
            } else {
                entries.push(Entry { bounds, layers: 0, child: Child::leaf(item) });
            }
        }
        let mut nodes = Vec::with_capacity(entries.len().div_ceil(2));
        if !entries.is_empty() {
            build(&mut entries, &mut |node| {
                nodes.push(*node);
                Child::node(nodes.len() - 1)
            });
        }
        Self { nodes: nodes.into(), unbounded: unbounded.into() }
    }

    /// Visits every item whose box overlaps `bounds`.
    #[inline]
    pub fn query(&self, bounds: &Aabb<D>, mut visit: impl FnMut(u32) -> ControlFlow<()>) {
        if !bounds.is_empty() && self.unbounded.iter().all(|&item| visit(item).is_continue()) {
            let _ = traverse::query(&self.nodes, self.root(), bounds, None, |item| visit(item as u32));
        }
    }

    /// Sweeps `bounds`, which may be a point, along `motion` and visits the items it meets, roughly nearest
    /// first. `visit` returns the new `max_fraction`.
    #[inline]
    pub fn cast(
        &self,
        bounds: &Aabb<D>,
        motion: D::Vector,
        max_fraction: f32,
        mut visit: impl FnMut(u32) -> f32,
    ) {
        let max_fraction = self.unbounded.iter().fold(max_fraction, |_, &item| visit(item));
        traverse::cast(&self.nodes, self.root(), bounds, motion, max_fraction, None, |item| {
            visit(item as u32)
        });
    }

    #[inline]
    fn root(&self) -> Child {
        self.nodes.len().checked_sub(1).map_or(Child::NONE, Child::node)
    }
}
