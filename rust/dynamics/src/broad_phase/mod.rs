//! Finds the pairs of bodies whose bounds are near.
//!
//! Each body is one leaf with a box larger than it needs, and only a body that leaves its box looks for
//! new pairs. New pairs are sorted, so the shape of the trees never affects the simulation.

mod census;
mod crowd;
mod search;

use std::ops::ControlFlow;

use impetus_geometry::{DynamicTree, Proxy, WorldAabb};

use self::census::Census;
use self::crowd::Ticket;
pub(crate) use self::search::NewPair;
use self::search::SearchOutput;
use crate::body::{Bodies, Filter};
use crate::core::PerBody;
use crate::{Body, BodyId, Mechanics, Mode};

/// How many items ahead memory is requested, per step of indirection.
const AHEAD: usize = 4;

/// Bodies that never pair with each other share a tree, so that they never find each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Partition {
    Static,
    Movable,
    Soft,
    MonitorableArea,
    /// Areas that are not monitorable.
    HiddenArea,
}

impl Partition {
    pub const AREAS: [Self; 2] = [Self::MonitorableArea, Self::HiddenArea];

    pub fn of<D: Mechanics>(body: &Body<D>) -> Self {
        match body.mode() {
            Mode::Static => Self::Static,
            Mode::Area if body.area_params().is_some_and(|params| !params.monitorable) => Self::HiddenArea,
            Mode::Area => Self::MonitorableArea,
            Mode::Soft => Self::Soft,
            Mode::Kinematic | Mode::Rigid | Mode::RigidLinear => Self::Movable,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct ProxyState {
    proxy: Option<(Partition, Proxy)>,
    /// What the census knows it by, while it has a movable proxy.
    filter: Filter,
    /// Whether the id is in `edited`, in `moved` and in `crowd`.
    edited: bool,
    moved: bool,
    crowded: bool,
}

#[derive(Default)]
pub(crate) struct BroadPhase<D: Mechanics> {
    trees: [DynamicTree<D>; 5],
    /// Of the movable bodies.
    census: Census,
    proxies: PerBody<ProxyState>,
    /// Bodies whose bounds are out of date.
    edited: Vec<BodyId>,
    /// Bodies that must look for new pairs.
    moved: Vec<BodyId>,
    /// No search depends on what the last one left here.
    crowd: Vec<Ticket>,
    outputs: Vec<SearchOutput>,
    new_pairs: Vec<NewPair>,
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

    /// A mask that finds every movable body which may interact with `body`.
    #[inline]
    pub fn mask_for(&self, body: &Body<D>) -> Option<u32> {
        self.census.mask_for(body.params.filter)
    }

    /// Visits the areas whose boxes overlap `bounds`, monitorable or not.
    #[inline]
    pub fn query_areas(&self, bounds: &WorldAabb<D>, mut visit: impl FnMut(BodyId) -> ControlFlow<()>) {
        for tree in Partition::AREAS.map(|partition| self.tree(partition)) {
            if !tree.is_empty() {
                tree.query(bounds, None, |item| visit(BodyId(item)));
            }
        }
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

    /// One of the bodies whose bounds are out of date, which may have left.
    #[inline]
    pub fn take_edited(&mut self) -> Option<BodyId> {
        self.edited.pop().inspect(|&id| self.proxies[id].edited = false)
    }

    /// Brings the trees up to date with their proxies.
    #[inline]
    pub fn commit(&mut self) {
        self.trees.iter_mut().for_each(DynamicTree::commit);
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
            if partition == Partition::Movable {
                self.census.remove(self.proxies[id].filter);
            }
        }
    }

    /// Gives the tree a body's new fat bounds.
    #[inline]
    pub fn update(&mut self, id: BodyId, body: &Body<D>) {
        let bounds = &body.state.fat_bounds;
        match self.proxies[id].proxy {
            _ if bounds.is_empty() => return self.remove(id),
            Some((partition @ (Partition::MonitorableArea | Partition::HiddenArea), proxy)) => {
                return self.trees[partition as usize].set_bounds(proxy, bounds);
            }
            Some((partition, proxy)) => self.trees[partition as usize].set_bounds(proxy, bounds),
            None => {
                let (partition, filter) = (Partition::of(body), body.params.filter);
                let proxy = self.trees[partition as usize].insert(bounds, filter.layer, id.0);
                (self.proxies[id].proxy, self.proxies[id].filter) = (Some((partition, proxy)), filter);
                if partition == Partition::Movable {
                    self.census.add(filter);
                }
            }
        }
        self.mark_moved(id);
    }

    /// Like `update` for many rigid bodies, given with their new fat bounds.
    pub fn update_all(&mut self, outgrown: &[(BodyId, WorldAabb<D>)], bodies: &Bodies<D>) {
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

    /// After a change to what a body collides with, or to who can find an area.
    pub fn refilter(&mut self, id: BodyId, body: &Body<D>) {
        if self.proxies[id].proxy.is_some() {
            self.remove(id);
            self.update(id, body);
        }
    }
}
