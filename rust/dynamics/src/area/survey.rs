//! Finds, in parallel, which overlaps have begun and ended.

use std::ops::ControlFlow;

use impetus_base::Workers;
use impetus_geometry::{Aabb, Linear, Reach, Shape};

use super::neighbours::Nearby;
use super::overlaps::{Meeting, OverlapId};
use crate::body::Visitor;
use crate::broad_phase::Partition;
use crate::core::tuning::SLOP;
use crate::{BodyId, Mechanics, World};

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

#[derive(Default)]
pub(crate) struct SurveyScratch<D: Mechanics> {
    /// Whatever may have entered or left an area.
    pub(super) visitors: Vec<BodyId>,
    blocks: Vec<Changes<D>>,
}

/// What one block of searchers found.
#[derive(Default)]
struct Changes<D: Mechanics> {
    begun: Vec<Meeting>,
    ended: Vec<OverlapId>,
    neighbours: Vec<(BodyId, Aabb<D>, Nearby)>,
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

impl<D: Mechanics> World<D> {
    /// Updates the overlaps of restless areas and of visitors. The broad phase must be committed.
    pub(super) fn survey(&mut self, round: Round, workers: &mut Workers) {
        let (is_all, keeps_neighbours) =
            (round != Round::Overrides, round == Round::All { keeps_neighbours: true });
        let mut scratch = std::mem::take(&mut self.scratch.survey);
        // Sorted, because the order of touches depends on when the host happened to run queries.
        self.areas.restless.sort_unstable();
        let restless = std::mem::take(&mut self.areas.restless);
        self.search_all(&restless, &mut scratch.blocks, workers, |world, id, changes| {
            if is_all || world.areas.presences[id].overrides {
                world.search_from_area(id, keeps_neighbours, changes);
            }
        });
        self.areas.restless = restless;

        if self.areas.post_count > 0 {
            self.areas.posts.commit();
            scratch.visitors.sort_unstable();
            scratch.visitors.dedup();
            self.search_all(&scratch.visitors, &mut scratch.blocks, workers, |world, id, changes| {
                if is_all || !world.areas.presences[id].is_area {
                    world.search_posts(id, changes);
                }
            });
        }
        self.scratch.survey = scratch;
    }

    fn search_all(
        &mut self,
        ids: &[BodyId],
        blocks: &mut Vec<Changes<D>>,
        workers: &mut Workers,
        search: impl Fn(&Self, BodyId, &mut Changes<D>) + Sync,
    ) {
        if ids.is_empty() {
            return;
        }
        let blocks = workers.collect(ids.len(), GRAIN, blocks, |range, changes| {
            changes.begun.clear();
            changes.ended.clear();
            for index in range {
                if let Some(&next) = ids.get(index + AHEAD) {
                    self.bodies[next].prefetch_placement();
                }
                search(self, ids[index], changes);
                changes.compare();
            }
        });
        blocks.iter().flat_map(|changes| &changes.ended).for_each(|&id| self.end_overlap(id));
        blocks.iter().flat_map(|changes| &changes.begun).for_each(|&meeting| self.begin_overlap(meeting));
        for (id, room, nearby) in blocks.iter_mut().flat_map(|changes| changes.neighbours.drain(..)) {
            self.areas.neighbours.set(id, room, nearby);
        }
    }

    /// All the overlaps of a restless area.
    #[inline]
    fn search_from_area(&self, id: BodyId, keeps_neighbours: bool, changes: &mut Changes<D>) {
        let (area, overlaps) = (&self.bodies[id], &self.areas.overlaps);
        changes.past.extend(overlaps.of_area(id).iter().map(|&id| (overlaps[id].meeting, id)));
        let (room, mut meet) = (&area.state.fat_bounds, |other| self.meet([id, other], &mut changes.present));
        if !keeps_neighbours {
            self.visit_sought(id, area.bounds(), meet);
        } else if let Some(nearby) = self.areas.neighbours.of(id, room) {
            nearby.iter().copied().for_each(meet);
        } else {
            let (mut nearby, mut fits) = (Nearby::new(), true);
            self.visit_sought(id, room, |other| {
                fits &= nearby.try_push(other).is_ok();
                meet(other);
            });
            changes.neighbours.push((id, if fits { *room } else { Aabb::empty() }, nearby));
        }
    }

    /// Visits what the broad phase has within `bounds` on the layers that an area scans.
    fn visit_sought(&self, id: BodyId, bounds: &Aabb<D>, mut visit: impl FnMut(BodyId)) {
        let partitions = [
            (Partition::Static, Visitor::Body),
            (Partition::Movable, Visitor::Body),
            (Partition::Soft, Visitor::Body),
            (Partition::Area, Visitor::Area),
        ];
        let seeker = &self.areas.presences[id];
        for (partition, kind) in partitions {
            let tree = self.broad_phase.tree(partition);
            if seeker.seeks[kind as usize] && !tree.is_empty() {
                tree.query(bounds, Some(seeker.filter.mask), |item| {
                    visit(BodyId(item));
                    ControlFlow::Continue(())
                });
            }
        }
    }

    /// A visitor's overlaps with the areas that have a post.
    #[inline]
    fn search_posts(&self, id: BodyId, changes: &mut Changes<D>) {
        let (visitor, overlaps) = (&self.bodies[id], &self.areas.overlaps);
        let past = overlaps.of_visitor(id).iter().map(|&id| (overlaps[id].meeting, id));
        changes.past.extend(past.filter(|(meeting, _)| self.areas.presences[meeting.ids[0]].post.is_some()));
        self.areas.posts.query(visitor.bounds(), Some(self.areas.presences[id].filter.layer), |item| {
            self.meet([BodyId(item), id], &mut changes.present);
            ControlFlow::Continue(())
        });
    }

    /// Adds each two overlapping shapes of an area and a visitor, if it is one that the area finds.
    fn meet(&self, ids: [BodyId; 2], meetings: &mut Vec<Meeting>) {
        let [area, visitor] = ids.map(|id| &self.bodies[id]);
        let [seeker, sought] = ids.map(|id| &self.areas.presences[id]);
        if ids[0] == ids[1] || !seeker.finds(sought) || !area.bounds().overlaps(visitor.bounds()) {
            return;
        }
        // About the area's origin, where floats are finest.
        let poses = [area, visitor].map(|body| body.pose().translated(-area.transform().origin));
        let reach = self.overlap_reach();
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

    pub(super) fn overlap_reach(&self) -> Reach {
        Reach { margin: 0.0, slop: SLOP * self.settings.length_unit }
    }
}
