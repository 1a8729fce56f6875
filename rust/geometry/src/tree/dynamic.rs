//! The tree of a broad phase.

use std::ops::ControlFlow;

use super::hierarchy::Hierarchy;
use super::node::{Child, Entry};
use super::traverse;
use crate::{Aabb, Dimension, Position};

/// A leaf of a [`DynamicTree`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Proxy(u32);

impl Proxy {
    #[inline]
    fn leaf(self) -> Child {
        Child::leaf(self.0 as usize)
    }
}

/// A tree over boxes that come, go and move. Each leaf carries an item and its collision layers.
/// Boxes of doubles are rounded outward.
#[derive(Clone, Debug, Default)]
pub struct DynamicTree<D: Dimension> {
    hierarchy: Hierarchy<D>,
    /// Every query visits these: their boxes would spoil the hierarchy.
    unbounded: Vec<Entry<D>>,
    /// By proxy.
    items: Vec<u32>,
    free: Vec<Proxy>,
}

impl<D: Dimension> DynamicTree<D> {
    /// A committed tree of boxes with their layers and items. Empty boxes are left out; `None` if all are.
    pub fn of(
        leaves: impl IntoIterator<Item = (Aabb<D, impl Position<D::Vector>>, u32, u32)>,
    ) -> Option<Self> {
        let mut tree = None::<Self>;
        for (bounds, layers, item) in leaves.into_iter().filter(|(bounds, ..)| !bounds.is_empty()) {
            tree.get_or_insert_default().insert(&bounds, layers, item);
        }
        tree.iter_mut().for_each(Self::commit);
        tree
    }

    /// `bounds` may be unbounded but not empty.
    pub fn insert(&mut self, bounds: &Aabb<D, impl Position<D::Vector>>, layers: u32, item: u32) -> Proxy {
        let proxy = self.free.pop().unwrap_or_else(|| {
            self.items.push(item);
            Proxy(self.items.len() as u32 - 1)
        });
        self.items[proxy.0 as usize] = item;
        self.put(Entry { bounds: bounds.rounded(), layers, child: proxy.leaf() });
        proxy
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.items.len() == self.free.len()
    }

    pub fn remove(&mut self, proxy: Proxy) {
        self.take(proxy);
        self.free.push(proxy);
    }

    #[inline]
    pub fn set_bounds(&mut self, proxy: Proxy, bounds: &Aabb<D, impl Position<D::Vector>>) {
        let bounds = &bounds.rounded();
        if bounds.is_unbounded() || !self.hierarchy.nudge(proxy.leaf(), bounds) {
            let entry = self.take(proxy);
            self.put(Entry { bounds: *bounds, ..entry });
        }
    }

    /// Requests what `set_bounds` needs.
    #[inline]
    pub fn prefetch(&self, proxy: Proxy) {
        self.hierarchy.prefetch(proxy.leaf());
    }

    pub fn set_item(&mut self, proxy: Proxy, item: u32) {
        self.items[proxy.0 as usize] = item;
    }

    pub fn set_layers(&mut self, proxy: Proxy, layers: u32) {
        let entry = self.take(proxy);
        self.put(Entry { layers, ..entry });
    }

    /// Makes the edits so far visible to queries. The cost follows the number of edits.
    #[inline]
    pub fn commit(&mut self) {
        if !self.hierarchy.is_settled() {
            self.hierarchy.settle();
        }
    }

    /// Around all the leaves, as of the last commit.
    pub fn bounds(&self) -> Aabb<D> {
        let Hierarchy { nodes, root, .. } = &self.hierarchy;
        let bounded = nodes[root.index()].summary(*root).bounds;
        self.unbounded.iter().fold(bounded, |all, entry| all.union(&entry.bounds))
    }

    /// Visits every item whose box overlaps `bounds` and, given a mask, whose layers meet it.
    #[inline]
    pub fn query(
        &self,
        bounds: &Aabb<D, impl Position<D::Vector>>,
        mask: Option<u32>,
        mut visit: impl FnMut(u32) -> ControlFlow<()>,
    ) {
        if !bounds.is_empty() && self.unbounded_items(mask).all(|item| visit(item).is_continue()) {
            let Hierarchy { nodes, root, .. } = &self.hierarchy;
            let _ = traverse::query(nodes, *root, &bounds.rounded(), mask, |leaf| visit(self.items[leaf]));
        }
    }

    /// Sweeps `bounds`, which may be a point, along `motion` and visits the items it meets, roughly nearest
    /// first. `visit` returns the new `max_fraction`.
    #[inline]
    pub fn cast(
        &self,
        bounds: &Aabb<D, impl Position<D::Vector>>,
        motion: D::Vector,
        max_fraction: f32,
        mask: Option<u32>,
        mut visit: impl FnMut(u32) -> f32,
    ) {
        let max_fraction = self.unbounded_items(mask).fold(max_fraction, |_, item| visit(item));
        let Hierarchy { nodes, root, .. } = &self.hierarchy;
        traverse::cast(nodes, *root, &bounds.rounded(), motion, max_fraction, mask, |leaf| {
            visit(self.items[leaf])
        });
    }

    /// Panics unless the tree, just committed, is consistent and of bounded height.
    pub fn validate(&self) {
        let leaves = self.hierarchy.validate() + self.unbounded.len();
        assert_eq!(leaves, self.items.len() - self.free.len(), "a leaf was lost");
    }

    #[inline]
    fn unbounded_items(&self, mask: Option<u32>) -> impl Iterator<Item = u32> {
        let matching =
            self.unbounded.iter().filter(move |entry| mask.is_none_or(|mask| entry.layers & mask != 0));
        matching.map(|entry| self.items[entry.child.index()])
    }

    fn put(&mut self, entry: Entry<D>) {
        if entry.bounds.is_unbounded() {
            self.unbounded.push(entry);
        } else {
            self.hierarchy.enqueue(entry);
        }
    }

    fn take(&mut self, proxy: Proxy) -> Entry<D> {
        self.hierarchy.take(proxy.leaf()).unwrap_or_else(|| {
            let index = self.unbounded.iter().position(|entry| entry.child == proxy.leaf());
            self.unbounded.remove(index.expect("the proxy is in this tree"))
        })
    }
}
