//! Finds the pairs of bodies whose bounds are near.
//!
//! Each body is one leaf with a box larger than it needs, and only a body that leaves its box looks for
//! new pairs. New pairs are sorted, so the shape of the trees never affects the simulation.

use std::ops::ControlFlow;

use impetus_base::{Workers, prefetch, prefetch_bytes};
use impetus_geometry::{Aabb, DynamicTree, Linear, Proxy};

use crate::contact::NewPair;
use crate::core::PerBody;
use crate::{Body, BodyId, Mechanics, Mode, World};

/// How many items ahead memory is requested, per step of indirection.
const AHEAD: usize = 4;

/// Bodies that never pair with each other share a tree, so that they never find each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Partition {
    Static,
    Movable,
    Soft,
    Area,
}

impl Partition {
    pub fn of(mode: Mode) -> Self {
        match mode {
            Mode::Static => Self::Static,
            Mode::Area => Self::Area,
            Mode::Soft => Self::Soft,
            Mode::Kinematic | Mode::Rigid | Mode::RigidLinear => Self::Movable,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct ProxyState {
    proxy: Option<(Partition, Proxy)>,
    /// Whether the id is in `edited`, and in `moved`.
    edited: bool,
    moved: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct BroadPhase<D: Mechanics> {
    trees: [DynamicTree<D>; 4],
    proxies: PerBody<ProxyState>,
    /// Bodies whose bounds are out of date.
    edited: Vec<BodyId>,
    /// Bodies that must look for new pairs.
    moved: Vec<BodyId>,
}

/// What one block of the search found.
#[derive(Default)]
pub(crate) struct NewPairs {
    pairs: Vec<NewPair>,
    /// Of one body: those near it that it has no pair with.
    candidates: Vec<BodyId>,
    /// A bit for each body that the searching one already has a pair with.
    known: Vec<u64>,
}

impl<D: Mechanics> BroadPhase<D> {
    /// A reused id keeps its flags, since it may still be in the lists.
    pub fn admit(&mut self, id: BodyId) {
        if id.index() == self.proxies.0.len() {
            self.proxies.0.push(ProxyState::default());
        }
    }

    #[inline]
    pub fn tree(&self, partition: Partition) -> &DynamicTree<D> {
        &self.trees[partition as usize]
    }

    #[inline]
    pub fn mark_edited(&mut self, id: BodyId) {
        if !std::mem::replace(&mut self.proxies[id].edited, true) {
            self.edited.push(id);
        }
    }

    #[inline]
    fn mark_moved(&mut self, id: BodyId) {
        if !std::mem::replace(&mut self.proxies[id].moved, true) {
            self.moved.push(id);
        }
    }

    /// The bodies that must look for new pairs. Some may have left.
    pub fn searching(&self) -> &[BodyId] {
        &self.moved
    }

    pub fn set_searching(&mut self, ids: impl Iterator<Item = BodyId>) {
        self.moved.drain(..).for_each(|id| self.proxies[id].moved = false);
        ids.for_each(|id| self.mark_moved(id));
    }

    pub fn remove(&mut self, id: BodyId) {
        if let Some((partition, proxy)) = self.proxies[id].proxy.take() {
            self.trees[partition as usize].remove(proxy);
        }
    }

    /// Gives the tree a body's new fat bounds.
    #[inline]
    pub fn update(&mut self, id: BodyId, body: &Body<D>) {
        let bounds = &body.state.fat_bounds;
        match self.proxies[id].proxy {
            _ if bounds.is_empty() => return self.remove(id),
            Some((Partition::Area, proxy)) => {
                return self.trees[Partition::Area as usize].set_bounds(proxy, bounds);
            }
            Some((partition, proxy)) => self.trees[partition as usize].set_bounds(proxy, bounds),
            None => {
                let partition = Partition::of(body.mode());
                let proxy = self.trees[partition as usize].insert(bounds, body.params.filter.layer, id.0);
                self.proxies[id].proxy = Some((partition, proxy));
            }
        }
        self.mark_moved(id);
    }

    /// Like `update` for many rigid bodies, given with their new fat bounds.
    pub fn update_all(&mut self, outgrown: &[(BodyId, Aabb<D>)], bodies: &crate::body::Bodies<D>) {
        for (index, (id, bounds)) in outgrown.iter().enumerate() {
            let tree = &mut self.trees[Partition::Movable as usize];
            if let Some((_, later)) = outgrown.get(index + AHEAD).and_then(|&(id, _)| self.proxies[id].proxy)
            {
                tree.prefetch(later);
            }
            match self.proxies[*id].proxy {
                Some((Partition::Movable, proxy)) if !bounds.is_empty() => {
                    tree.set_bounds(proxy, bounds);
                    self.mark_moved(*id);
                }
                _ => self.update(*id, &bodies[*id]),
            }
        }
    }

    pub fn validate(&self) {
        self.trees.iter().for_each(DynamicTree::validate);
    }

    /// Whether the body has yet to look for its new pairs.
    pub fn is_searching(&self, id: BodyId) -> bool {
        self.proxies[id].moved
    }

    /// After a change to what a body collides with.
    pub fn refilter(&mut self, id: BodyId, layer: u32) {
        if let Some((partition, proxy)) = self.proxies[id].proxy {
            self.trees[partition as usize].set_layers(proxy, layer);
            self.mark_moved(id);
        }
    }
}

impl<D: Mechanics> World<D> {
    /// Brings bounds and trees up to date with every edit.
    #[inline]
    pub(crate) fn commit_edits(&mut self) {
        if !self.broad_phase.edited.is_empty() {
            self.refresh_edited();
        }
        self.broad_phase.trees.iter_mut().for_each(DynamicTree::commit);
    }

    fn refresh_edited(&mut self) {
        let mut edited = std::mem::take(&mut self.broad_phase.edited);
        for id in edited.drain(..) {
            self.broad_phase.proxies[id].edited = false;
            if !self.contains(id) {
                continue;
            }
            self.areas.touch(id);
            let body = &mut self.bodies[id];
            if body.mode() == Mode::Soft {
                body.follow_points();
            }
            if body.summarize_shapes(self.settings.length_unit) {
                body.state.fat_bounds = Aabb::empty();
            }
            if body.update_bounds(D::Vector::ZERO) {
                self.broad_phase.update(id, body);
            }
            // Nothing else would notice that scenery has moved into a sleeping body.
            if body.mode() == Mode::Static && !self.contacts.edges(id).is_empty() {
                self.graph.activate(id);
            }
            if matches!(body.mode(), Mode::Static | Mode::Area) {
                self.wake_soft_neighbours(id);
            }
        }
        self.broad_phase.edited = edited;
    }

    pub(crate) fn find_new_pairs(&mut self, workers: &mut Workers) {
        let mut moved = std::mem::take(&mut self.broad_phase.moved);
        // Sorted, because the order of marking depends on when the host happened to run queries.
        moved.sort_unstable();
        let mut outputs = std::mem::take(&mut self.scratch.new_pairs);
        let room = self.settings.max_pairs.saturating_sub(self.contacts.ids.count());
        let found = workers.collect(moved.len(), 16, &mut outputs, |range, found| {
            found.pairs.clear();
            found.known.resize(self.bodies.id_count().div_ceil(64), 0);
            // A block stops only beyond all the room, so the pairs that fit do not depend on the blocks.
            for (index, &id) in range.clone().zip(&moved[range]) {
                self.prefetch_search(&moved[index..]);
                if found.pairs.len() <= room {
                    self.search(id, found);
                }
            }
        });
        let mut wanted = 0;
        for NewPairs { pairs, .. } in found {
            self.add_pairs(&pairs[..room.saturating_sub(wanted).min(pairs.len())]);
            wanted += pairs.len();
        }
        // If some did not fit, all search again in the next step.
        self.stats.crowded = wanted > room;
        if !self.stats.crowded {
            moved.drain(..).for_each(|id| self.broad_phase.proxies[id].moved = false);
        }
        (self.broad_phase.moved, self.scratch.new_pairs) = (moved, outputs);
    }

    #[inline(always)]
    fn prefetch_search(&self, coming: &[BodyId]) {
        if let Some(&later) = coming.get(AHEAD) {
            self.contacts.prefetch_edges(later);
            prefetch(&self.bodies[later].state.fat_bounds);
            self.bodies[later].prefetch_filter();
        }
        if let Some(&next) = coming.get(AHEAD / 2) {
            prefetch_bytes(self.contacts.edges(next).as_ptr(), 1);
        }
    }

    fn search(&self, id: BodyId, found: &mut NewPairs) {
        let Some((Partition::Static | Partition::Movable, _)) = self.broad_phase.proxies[id].proxy else {
            return;
        };
        let (body, edges) = (&self.bodies[id], self.contacts.edges(id));
        let bit = |other: BodyId| (other.index() / 64, 1 << (other.index() % 64));
        // A jointed neighbour is always near, and ruling it out here saves a visit to its body.
        let known = || edges.iter().map(|edge| edge.other).chain(self.joints.excluded(id)).map(bit);
        for (word, bit) in known() {
            found.known[word] |= bit;
        }
        let mut visit = |item| {
            let other = BodyId(item);
            let (word, bit) = bit(other);
            // When both have moved, the one with the lower id reports the pair.
            let theirs = other <= id && self.broad_phase.proxies[other].moved;
            if found.known[word] & bit == 0 && !theirs {
                self.bodies[other].prefetch_filter();
                found.candidates.push(other);
            }
            ControlFlow::Continue(())
        };
        self.broad_phase.tree(Partition::Movable).query(&body.state.fat_bounds, None, &mut visit);
        if body.mode().is_rigid() || body.params.is_kinematic_reporter() {
            self.broad_phase.tree(Partition::Static).query(&body.state.fat_bounds, None, &mut visit);
        }
        found.candidates.sort_unstable();
        found.pairs.extend(found.candidates.drain(..).filter_map(|other| self.propose_pair(id, other)));
        for (word, _) in known() {
            found.known[word] = 0;
        }
    }
}
