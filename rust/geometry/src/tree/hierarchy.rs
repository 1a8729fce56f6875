//! Keeps a tree good while its leaves change.
//!
//! An edit marks its path to the root, and a commit refits the marked nodes. Three things undo the harm
//! of motion: a leaf that jumps or drifts from its siblings is inserted afresh; a subtree is rebuilt once
//! enough edits have worn it to pay for that; and so is one that has grown too high.

use super::build::build;
use super::lanes::WIDTH;
use super::node::{Child, Entry, Node, slots, surface};
use crate::{Aabb, Dimension, Vector};

/// Moves per leaf after which a subtree is rebuilt. The rebuild then adds a few nanoseconds to a move.
const WEAR_PER_LEAF: u32 = 48;
/// Greedy insertion does more harm than a small move.
const INSERTION_WEAR: u32 = 8;
/// The most leaves rebuilt in one piece, which takes about 0.2 ms. A larger tree is regrouped from whole
/// subtrees instead, so that no step stalls.
const MAX_REBUILD: u32 = 2048;
/// A node sheds a child when its surface has grown by this factor.
const BLOAT: f32 = 1.6;
/// The most leaves in a child that is shed.
const MAX_SHED: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Place {
    Nowhere,
    Queued(u32),
    Slot { node: u32, slot: u8 },
}

/// The part of a node that queries do not read.
#[derive(Clone, Copy, Debug)]
struct Upkeep {
    place: Place,
    leaves: [u32; WIDTH],
    heights: [u8; WIDTH],
    /// A bit for each slot with an edit in or below it.
    marked: u8,
    /// Edits in the node's own slots since the last refit.
    fresh_wear: u32,
    /// Edits below the node since it was built.
    wear: u32,
    /// When the node last gained a child; infinite until the next refit measures it.
    snug_surface: f32,
}

impl Upkeep {
    const NEW: Self = Self {
        place: Place::Nowhere,
        leaves: [0; WIDTH],
        heights: [0; WIDTH],
        marked: 0,
        fresh_wear: 0,
        wear: 0,
        snug_surface: f32::INFINITY,
    };

    fn leaf_count(&self) -> u32 {
        self.leaves.iter().sum()
    }

    fn height(&self) -> u8 {
        self.heights.into_iter().fold(0, u8::max) + 1
    }
}

/// A few levels above the worst that the builder makes, so that a rebuild buys many insertions.
fn height_limit(leaves: u32) -> u8 {
    (leaves | 1).ilog2() as u8 + 4
}

#[derive(Clone, Debug)]
pub(super) struct Hierarchy<D: Dimension> {
    pub nodes: Vec<Node<D>>,
    /// Always a node.
    pub root: Child,
    upkeep: Vec<Upkeep>,
    free: Vec<Child>,
    /// By leaf.
    places: Vec<Place>,
    /// Leaves that the next commit inserts.
    queue: Vec<Entry<D>>,
    scratch: Vec<Entry<D>>,
    /// How many more worn leaves may be rebuilt in this commit.
    budget: u32,
}

impl<D: Dimension> Default for Hierarchy<D> {
    fn default() -> Self {
        Self {
            nodes: vec![Node::empty()],
            root: Child::node(0),
            upkeep: vec![Upkeep::NEW],
            free: Vec::new(),
            places: Vec::new(),
            queue: Vec::new(),
            scratch: Vec::new(),
            budget: 0,
        }
    }
}

impl<D: Dimension> Hierarchy<D> {
    pub fn enqueue(&mut self, leaf: Entry<D>) {
        let index = leaf.child.index();
        if index >= self.places.len() {
            self.places.resize(index + 1, Place::Nowhere);
        }
        self.places[index] = Place::Queued(self.queue.len() as u32);
        self.queue.push(leaf);
    }

    pub fn take(&mut self, leaf: Child) -> Option<Entry<D>> {
        match std::mem::replace(self.places.get_mut(leaf.index())?, Place::Nowhere) {
            Place::Nowhere => None,
            Place::Queued(index) => {
                let entry = self.queue.swap_remove(index as usize);
                if let Some(moved) = self.queue.get(index as usize) {
                    self.places[moved.child.index()] = Place::Queued(index);
                }
                Some(entry)
            }
            Place::Slot { node, slot } => {
                let entry = self.nodes[node as usize].entry(slot.into());
                self.attach(node as usize, slot.into(), &Entry::none());
                self.mark(node, slot, 1);
                Some(entry)
            }
        }
    }

    #[inline]
    pub fn prefetch(&self, leaf: Child) {
        if let Some(&Place::Slot { node, .. }) = self.places.get(leaf.index()) {
            impetus_base::prefetch(&self.nodes[node as usize]);
            impetus_base::prefetch(&self.upkeep[node as usize]);
        }
    }

    /// Moves a leaf within its node. Refuses if it is in none, or if it jumps by more than its own size.
    #[inline]
    pub fn nudge(&mut self, leaf: Child, bounds: &Aabb<D>) -> bool {
        let Some(&Place::Slot { node, slot }) = self.places.get(leaf.index()) else { return false };
        let old = self.nodes[node as usize].entry(slot.into());
        let is_near = old.bounds.overlaps(&bounds.grown((bounds.max - bounds.min).max_element()));
        if is_near && old.bounds != *bounds {
            self.nodes[node as usize].set(slot.into(), &Entry { bounds: *bounds, ..old });
            self.mark(node, slot, 1);
            self.budget = self.budget.saturating_add(1);
        }
        is_near
    }

    #[inline]
    pub fn is_settled(&self) -> bool {
        self.queue.is_empty() && self.upkeep[self.root.index()].marked == 0
    }

    pub fn settle(&mut self) {
        self.budget = self.budget / 4 + self.queue.len() as u32 + 1;
        self.refit_root(true);
        if self.queue.len() > self.upkeep[self.root.index()].leaf_count() as usize / 2 {
            self.scratch.append(&mut self.queue);
            self.root = self.rebuild(self.root, 0).child;
        } else if !self.queue.is_empty() {
            while let Some(leaf) = self.queue.pop() {
                let depth = self.insert(&leaf);
                if depth > height_limit(self.upkeep[self.root.index()].leaf_count()) {
                    self.refit_root(false);
                }
            }
            self.refit_root(false);
        }
        self.budget = 0;
    }

    #[inline]
    fn mark(&mut self, mut node: u32, mut slot: u8, wear: u32) {
        let fresh_wear = &mut self.upkeep[node as usize].fresh_wear;
        *fresh_wear = fresh_wear.saturating_add(wear);
        loop {
            let upkeep = &mut self.upkeep[node as usize];
            let was_marked = upkeep.marked != 0;
            upkeep.marked |= 1 << slot;
            match upkeep.place {
                Place::Slot { node: parent, slot: own } if !was_marked => (node, slot) = (parent, own),
                _ => return,
            }
        }
    }

    #[inline]
    fn attach(&mut self, node: usize, slot: usize, entry: &Entry<D>) {
        let place = Place::Slot { node: node as u32, slot: slot as u8 };
        let (leaves, height) = if entry.child.is_node() {
            let below = &mut self.upkeep[entry.child.index()];
            below.place = place;
            (below.leaf_count(), below.height())
        } else if entry.child == Child::NONE {
            (0, 0)
        } else {
            self.places[entry.child.index()] = place;
            (1, 0)
        };
        self.nodes[node].set(slot, entry);
        self.upkeep[node].leaves[slot] = leaves;
        self.upkeep[node].heights[slot] = height;
    }

    fn store(&mut self, node: &Node<D>) -> Child {
        let child = self.free.pop().unwrap_or_else(|| {
            self.nodes.push(*node);
            self.upkeep.push(Upkeep::NEW);
            Child::node(self.nodes.len() - 1)
        });
        self.upkeep[child.index()] =
            Upkeep { snug_surface: surface(&node.summary(child).bounds), ..Upkeep::NEW };
        for slot in 0..WIDTH {
            self.attach(child.index(), slot, &node.entry(slot));
        }
        child
    }

    /// Returns the depth at which the leaf lands.
    fn insert(&mut self, leaf: &Entry<D>) -> u8 {
        let (mut node, mut depth) = (self.root.index(), 1);
        loop {
            if let Some(slot) = self.nodes[node].children.iter().position(|&child| child == Child::NONE) {
                self.attach(node, slot, leaf);
                self.upkeep[node].snug_surface = f32::INFINITY;
                self.mark(node as u32, slot as u8, INSERTION_WEAR);
                return depth;
            }
            let slot = self.cheapest_slot(node, &leaf.bounds);
            let mut entry = self.nodes[node].entry(slot);
            if !entry.child.is_node() {
                let mut pair = Node::empty();
                pair.set(0, &entry);
                entry.child = self.store(&pair);
                self.attach(node, slot, &entry);
            }
            entry.bounds = entry.bounds.union(&leaf.bounds);
            self.nodes[node].set(slot, &entry);
            self.upkeep[node].leaves[slot] += 1;
            (node, depth) = (entry.child.index(), depth + 1);
        }
    }

    /// The cost of a child is its growth, plus one leaf's share of it for the node to be made further down.
    fn cheapest_slot(&self, node: usize, bounds: &Aabb<D>) -> usize {
        let costs: [f32; WIDTH] = std::array::from_fn(|slot| {
            let child = self.nodes[node].entry(slot).bounds;
            let before = surface(&child);
            surface(&child.union(bounds)) - before + before / self.upkeep[node].leaves[slot] as f32
        });
        (1..WIDTH).fold(0, |best, slot| if costs[slot] < costs[best] { slot } else { best })
    }

    fn refit_root(&mut self, may_improve: bool) {
        let (top, _) = self.refit(self.root, may_improve);
        self.root = top.child;
        if !top.child.is_node() {
            let mut root = Node::empty();
            root.set(0, &top);
            self.root = self.store(&root);
        }
        self.upkeep[self.root.index()].place = Place::Nowhere;
    }

    /// Returns what now stands in the node's place, and the wear that was new below it.
    fn refit(&mut self, child: Child, may_improve: bool) -> (Entry<D>, u32) {
        let node = child.index();
        let upkeep = &mut self.upkeep[node];
        let marked = u32::from(std::mem::take(&mut upkeep.marked));
        let mut fresh_wear = std::mem::take(&mut upkeep.fresh_wear);
        let leaves = upkeep.leaf_count();
        let is_worn = may_improve
            && upkeep.wear / WEAR_PER_LEAF > leaves
            && self.budget > 0
            && (leaves <= MAX_REBUILD || child == self.root);
        if is_worn {
            self.budget = self.budget.saturating_sub(leaves.min(MAX_REBUILD));
        }
        for slot in slots(marked) {
            let below = self.nodes[node].children[slot];
            if below.is_node() {
                let (entry, wear) = self.refit(below, may_improve && !is_worn);
                self.attach(node, slot, &entry);
                fresh_wear = fresh_wear.saturating_add(wear);
            }
        }
        let mut entry = self.nodes[node].summary(child);
        let size = surface(&entry.bounds);
        let upkeep = &mut self.upkeep[node];
        upkeep.wear = upkeep.wear.saturating_add(fresh_wear);
        if size < upkeep.snug_surface {
            upkeep.snug_surface = size;
        } else if may_improve && size > BLOAT * upkeep.snug_surface {
            self.shed_outlier(node, marked);
            entry = self.nodes[node].summary(child);
        }

        let upkeep = &self.upkeep[node];
        let leaves = upkeep.leaf_count();
        if let Some(only) = upkeep.leaves.iter().position(|&below| below == leaves) {
            self.free.push(child);
            return (self.nodes[node].entry(only), fresh_wear);
        }
        if is_worn && leaves > MAX_REBUILD {
            entry = self.rebuild(child, 4 * leaves / MAX_REBUILD);
            if !self.is_low_enough(entry.child) {
                entry = self.rebuild(entry.child, 0);
            }
        } else if is_worn || upkeep.height() > height_limit(leaves) {
            entry = self.rebuild(child, 0);
        }
        (entry, fresh_wear)
    }

    fn is_low_enough(&self, node: Child) -> bool {
        let upkeep = &self.upkeep[node.index()];
        upkeep.height() <= height_limit(upkeep.leaf_count())
    }

    /// Queues the leaves of the small marked child without which the node is smallest.
    fn shed_outlier(&mut self, node: usize, marked: u32) {
        let whole = surface(&self.nodes[node].summary(Child::NONE).bounds);
        // A child that accounts for little of the growth would only come straight back.
        let (mut outlier, mut least) = (None, whole * 0.85);
        for slot in slots(marked).filter(|&slot| (1..=MAX_SHED).contains(&self.upkeep[node].leaves[slot])) {
            let mut rest = self.nodes[node];
            rest.set(slot, &Entry::none());
            let size = surface(&rest.summary(Child::NONE).bounds);
            if size < least && size >= 0.0 {
                (outlier, least) = (Some(slot), size);
            }
        }
        let Some(slot) = outlier else { return };
        self.dismantle(self.nodes[node].entry(slot), 0);
        self.attach(node, slot, &Entry::none());
        while let Some(leaf) = self.scratch.pop() {
            self.enqueue(leaf);
        }
    }

    /// Frees a subtree and moves its leaves to `scratch`. Parts with at most `grain` leaves go there whole.
    fn dismantle(&mut self, entry: Entry<D>, grain: u32) {
        let index = entry.child.index();
        if entry.child.is_node() && (grain == 0 || self.upkeep[index].leaf_count() > grain) {
            self.free.push(entry.child);
            for slot in 0..WIDTH {
                self.dismantle(self.nodes[index].entry(slot), grain);
            }
        } else if entry.child != Child::NONE {
            self.scratch.push(entry);
        }
    }

    /// Builds a subtree anew, together with anything already in `scratch`.
    fn rebuild(&mut self, child: Child, grain: u32) -> Entry<D> {
        self.dismantle(Entry { child, ..Entry::none() }, grain);
        let mut entries = std::mem::take(&mut self.scratch);
        let top = build(&mut entries, &mut |node| {
            let child = self.store(node);
            let upkeep = &mut self.upkeep[child.index()];
            // Regrouping leaves each grain as it was, so the subtrees above them are due in their turn.
            if grain > 0 && upkeep.leaf_count() <= MAX_REBUILD {
                upkeep.wear = WEAR_PER_LEAF * upkeep.leaf_count();
            }
            child
        });
        entries.clear();
        self.scratch = entries;
        top
    }

    /// Returns the number of leaves.
    pub fn validate(&self) -> usize {
        assert!(self.is_settled(), "the tree has uncommitted edits");
        assert!(self.is_low_enough(self.root), "the tree is too high");
        assert_eq!(self.upkeep[self.root.index()].place, Place::Nowhere);
        assert_eq!(self.validate_node(self.root) + self.free.len(), self.nodes.len(), "a node was lost");
        self.upkeep[self.root.index()].leaf_count() as usize
    }

    /// Returns the number of nodes.
    fn validate_node(&self, parent: Child) -> usize {
        let upkeep = &self.upkeep[parent.index()];
        assert_eq!(upkeep.marked, 0);
        let mut nodes = 1;
        for slot in 0..WIDTH {
            let entry = self.nodes[parent.index()].entry(slot);
            let place = Place::Slot { node: parent.index() as u32, slot: slot as u8 };
            let recorded = (upkeep.leaves[slot], upkeep.heights[slot]);
            if entry.child.is_node() {
                let below = &self.upkeep[entry.child.index()];
                assert_eq!(entry, self.nodes[entry.child.index()].summary(entry.child));
                assert_eq!((place, recorded), (below.place, (below.leaf_count(), below.height())));
                nodes += self.validate_node(entry.child);
            } else if entry.child == Child::NONE {
                assert_eq!((entry, recorded), (Entry::none(), (0, 0)));
            } else {
                assert_eq!((place, recorded), (self.places[entry.child.index()], (1, 0)));
            }
        }
        nodes
    }
}
