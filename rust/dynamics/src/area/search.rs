//! Finds, in parallel, which overlaps have begun and ended.

use std::ops::ControlFlow;

use impetus_base::Workers;
use impetus_geometry::{Aabb, DynamicTree, Linear, Reach, Shape, WorldAabb};

use super::neighbours::{Nearby, Neighbours};
use super::overlaps::{Meeting, OverlapId, Overlaps};
use super::{Areas, Presence};
use crate::body::OverlapKind;
use crate::broad_phase::Partition;
use crate::core::tuning::SLOP;
use crate::core::{BodyId, Mechanics, PerBody, Settings};
use crate::view::View;

const GRAIN: usize = 32;
/// How many searchers ahead memory is requested.
const AHEAD: usize = 6;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Round {
    /// Only as much as decides the gravity and damping of bodies.
    Overrides,
    All {
        keeps_neighbours: bool,
    },
}

/// Who looks for overlaps.
#[derive(Clone, Copy)]
enum Searchers {
    RestlessAreas,
    Visitors,
}

/// What the threads of a search read.
struct Finder<'a, D: Mechanics> {
    view: View<'a, D>,
    presences: &'a PerBody<Presence>,
    overlaps: &'a Overlaps,
    neighbours: &'a Neighbours<D>,
    proxies: &'a DynamicTree<D>,
}

/// What one block of searchers found.
#[derive(Default)]
pub(super) struct Changes<D: Mechanics> {
    begun: Vec<Meeting>,
    ended: Vec<OverlapId>,
    neighbours: Vec<(BodyId, WorldAabb<D>, Nearby)>,
    /// Of one searcher: what it meets now, and what it met before.
    present: Vec<Meeting>,
    past: Vec<(Meeting, OverlapId)>,
}

impl<D: Mechanics> Changes<D> {
    /// Books the difference between `present` and `past`, and clears them.
    #[inline]
    fn compare(&mut self) {
        if !self.present.is_empty() || !self.past.is_empty() {
            self.book_difference();
        }
    }

    fn book_difference(&mut self) {
        self.present.sort_unstable();
        self.past.sort_unstable();
        let mut past = self.past.drain(..).peekable();
        for meeting in self.present.drain(..) {
            while let Some((_, id)) = past.next_if(|(old, _)| *old < meeting) {
                self.ended.push(id);
            }
            if past.next_if(|(old, _)| *old == meeting).is_none() {
                self.begun.push(meeting);
            }
        }
        self.ended.extend(past.map(|(_, id)| id));
    }
}

impl<D: Mechanics> Areas<D> {
    /// Updates the overlaps of restless areas and of visitors. The broad phase must be committed.
    pub(super) fn search(&mut self, view: View<D>, round: Round, workers: &mut Workers) {
        let (is_all, keeps_neighbours) =
            (round != Round::Overrides, round == Round::All { keeps_neighbours: true });
        // The order of memory is the quickest. No result depends on it.
        self.restless.sort_unstable();
        self.search_all(view, Searchers::RestlessAreas, workers, |finder, id, changes| {
            if is_all || finder.presences[id].overrides {
                finder.search_from_area(id, keeps_neighbours, changes);
            }
        });

        if self.proxy_count > 0 {
            self.proxies.commit();
            self.visitors.sort_unstable();
            self.visitors.dedup();
            self.search_all(view, Searchers::Visitors, workers, |finder, id, changes| {
                if is_all || !finder.presences[id].is_area {
                    finder.search_proxies(id, changes);
                }
            });
        }
    }

    fn search_all(
        &mut self,
        view: View<D>,
        searchers: Searchers,
        workers: &mut Workers,
        search: impl Fn(&Finder<D>, BodyId, &mut Changes<D>) + Sync,
    ) {
        let ids = match searchers {
            Searchers::RestlessAreas => &self.restless,
            Searchers::Visitors => &self.visitors,
        };
        if ids.is_empty() {
            return;
        }
        let Self { presences, overlaps, neighbours, proxies, .. } = self;
        let finder = Finder { view, presences, overlaps, neighbours, proxies };
        let blocks = workers.collect(ids.len(), GRAIN, &mut self.changes, |range, changes| {
            changes.begun.clear();
            changes.ended.clear();
            for index in range {
                if let Some(&next) = ids.get(index + AHEAD) {
                    view.bodies[next].prefetch_placement();
                }
                search(&finder, ids[index], changes);
                changes.compare();
            }
        });
        for (id, room, nearby) in blocks.iter_mut().flat_map(|changes| changes.neighbours.drain(..)) {
            self.neighbours.set(id, room, nearby);
        }
        let blocks = 0..blocks.len();
        for block in blocks.clone() {
            for index in 0..self.changes[block].ended.len() {
                self.end_overlap(view.bodies, self.changes[block].ended[index]);
            }
        }
        for block in blocks {
            for index in 0..self.changes[block].begun.len() {
                self.begin_overlap(view.bodies, self.changes[block].begun[index], view.step);
            }
        }
    }
}

impl<D: Mechanics> Finder<'_, D> {
    /// All the overlaps of a restless area.
    #[inline]
    fn search_from_area(&self, id: BodyId, keeps_neighbours: bool, changes: &mut Changes<D>) {
        let (area, overlaps) = (&self.view.bodies[id], self.overlaps);
        changes.past.extend(overlaps.of_area(id).iter().map(|&id| (overlaps[id].meeting, id)));
        let (room, mut meet) = (&area.state.fat_bounds, |other| self.meet([id, other], &mut changes.present));
        if !keeps_neighbours {
            visit_sought(self.view, &self.presences[id], area.bounds(), meet);
        } else if let Some(nearby) = self.neighbours.of(id, room) {
            nearby.iter().copied().for_each(meet);
        } else {
            let (mut nearby, mut fits) = (Nearby::new(), true);
            visit_sought(self.view, &self.presences[id], room, |other| {
                fits &= nearby.try_push(other).is_ok();
                meet(other);
            });
            changes.neighbours.push((id, if fits { *room } else { Aabb::empty() }, nearby));
        }
    }

    /// A visitor's overlaps with the areas that have a proxy.
    #[inline]
    fn search_proxies(&self, id: BodyId, changes: &mut Changes<D>) {
        let (visitor, overlaps) = (&self.view.bodies[id], self.overlaps);
        let past = overlaps.of_visitor(id).iter().map(|&id| (overlaps[id].meeting, id));
        changes.past.extend(past.filter(|(meeting, _)| self.presences[meeting.ids[0]].proxy.is_some()));
        if self.presences[id].hidden {
            return;
        }
        self.proxies.query(visitor.bounds(), Some(self.presences[id].filter.layer), |item| {
            self.meet([BodyId(item), id], &mut changes.present);
            ControlFlow::Continue(())
        });
    }

    /// Adds each two overlapping shapes of an area and a visitor, if it is one that the area finds.
    fn meet(&self, ids: [BodyId; 2], meetings: &mut Vec<Meeting>) {
        let [area, visitor] = ids.map(|id| &self.view.bodies[id]);
        let [seeker, sought] = ids.map(|id| &self.presences[id]);
        if ids[0] == ids[1] || !seeker.finds(sought) || !area.bounds().overlaps(visitor.bounds()) {
            return;
        }
        // About the area's origin, where floats are finest.
        let poses = [area, visitor].map(|body| body.pose().seen_from(area.transform().origin));
        let reach = overlap_reach(self.view.settings);
        area.collider.for_each_pair(
            &visitor.collider,
            poses.each_ref(),
            D::Vector::ZERO,
            0.0,
            |shapes, [a, b]| {
                if D::Shape::overlaps(a, b, reach) {
                    meetings.push(Meeting { ids, shapes });
                }
            },
        );
    }
}

/// Visits what the broad phase has within `bounds` on the layers that an area scans.
pub(super) fn visit_sought<D: Mechanics>(
    view: View<D>,
    seeker: &Presence,
    bounds: &WorldAabb<D>,
    mut visit: impl FnMut(BodyId),
) {
    let partitions = [
        (Partition::Static, OverlapKind::Body),
        (Partition::Movable, OverlapKind::Body),
        (Partition::Soft, OverlapKind::Body),
        (Partition::MonitorableArea, OverlapKind::Area),
    ];
    for (partition, kind) in partitions {
        let tree = view.broad_phase.tree(partition);
        if seeker.seeks[kind as usize] && !tree.is_empty() {
            tree.query(bounds, Some(seeker.filter.mask), |item| {
                visit(BodyId(item));
                ControlFlow::Continue(())
            });
        }
    }
}

pub(super) fn overlap_reach<D: Mechanics>(settings: &Settings<D>) -> Reach {
    Reach { margin: 0.0, slop: SLOP * settings.length_unit }
}
