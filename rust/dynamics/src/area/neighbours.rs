//! Spares a restless area most of its searches of the broad phase, which are most of what it costs.
//!
//! The area lists what lies in its fat bounds, and searches again only when it has left them. Whatever
//! moves meanwhile adds itself to the lists of the areas that it reaches. That pays when areas outnumber the
//! moving things that they look for, as bullets do; in any other step the lists are dropped. They never
//! change a result.

use std::ops::ControlFlow;

use arrayvec::ArrayVec;
use impetus_geometry::{Aabb, Dimension, WorldAabb};

use super::Areas;
use crate::core::{BodyId, Mechanics};
use crate::view::View;

/// Restless areas for each moving thing, from which lists are kept. A search among thousands of areas
/// costs more than one of theirs.
const AREAS_PER_MOVER: usize = 3;
/// Visits by moving things, for each restless area, beyond which the lists cost more than they save.
const VISITS_PER_AREA: usize = 4;

/// With this many, a neighbourhood fills a cache line.
pub(super) type Nearby = ArrayVec<BodyId, 7>;

#[derive(Clone, Debug)]
struct Neighbourhood<D: Dimension> {
    /// The fat bounds that were searched; empty if the list is void.
    room: WorldAabb<D>,
    /// It may hold more than is in the room, and ids that have been freed or reused.
    nearby: Nearby,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Neighbours<D: Dimension> {
    /// By id, as far as there are any.
    lists: Vec<Neighbourhood<D>>,
    /// Whether any list may be valid.
    in_use: bool,
}

impl<D: Dimension> Neighbours<D> {
    /// All that an area with these fat bounds may overlap, if that is known.
    #[inline]
    pub fn of(&self, area: BodyId, room: &WorldAabb<D>) -> Option<&[BodyId]> {
        self.lists.get(area.index()).filter(|list| list.room == *room).map(|list| &list.nearby[..])
    }

    /// An empty room voids the list.
    pub fn set(&mut self, area: BodyId, room: WorldAabb<D>, nearby: Nearby) {
        if self.lists.len() <= area.index() {
            self.lists.resize(area.index() + 1, Neighbourhood { room: Aabb::empty(), nearby: Nearby::new() });
        }
        self.lists[area.index()] = Neighbourhood { room, nearby };
        self.in_use = true;
    }

    #[inline]
    pub fn forget(&mut self, area: BodyId) {
        if let Some(list) = self.lists.get_mut(area.index()) {
            list.room = Aabb::empty();
        }
    }

    /// The areas must include all that are restless: the list of any other is voided when it next stirs.
    pub fn forget_all(&mut self, areas: &[BodyId]) {
        if std::mem::take(&mut self.in_use) {
            areas.iter().for_each(|&area| self.forget(area));
        }
    }

    fn add(&mut self, area: BodyId, visitor: BodyId) {
        if let Some(list) = self.lists.get_mut(area.index())
            && !list.nearby.contains(&visitor)
            && list.nearby.try_push(visitor).is_err()
        {
            list.room = Aabb::empty();
        }
    }
}

impl<D: Mechanics> Areas<D> {
    /// Brings the lists up to date with all that has moved, or drops them. Returns whether they are kept.
    pub(super) fn update_neighbours(&mut self, view: View<D>) -> bool {
        let Self { presences, restless, neighbours, visitors, .. } = self;
        let scanned = restless.iter().fold(0, |all, &id| all | presences[id].filter.mask);
        let is_sought = |id: &&BodyId| presences[**id].filter.layer & scanned != 0 && !presences[**id].hidden;
        let movers = visitors.iter().filter(is_sought);
        if movers.clone().nth(restless.len() / AREAS_PER_MOVER).is_some() {
            neighbours.forget_all(restless);
            return false;
        }
        let mut visits_left = VISITS_PER_AREA * restless.len() + 1;
        for &visitor in movers {
            view.broad_phase.query_areas(view.bodies[visitor].bounds(), |area| {
                if presences[area].finds(&presences[visitor]) {
                    neighbours.add(area, visitor);
                }
                visits_left = visits_left.saturating_sub(1);
                if visits_left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
            if visits_left == 0 {
                neighbours.forget_all(restless);
                return false;
            }
        }
        true
    }
}
