//! Finds, in parallel, which overlaps have begun and ended.

use std::ops::ControlFlow;

use impetus_base::{Team, prefetch};
use impetus_geometry::{Linear, Reach, Shape};

use super::overlaps::{Meeting, OverlapId};
use super::{Presence, Visitor};
use crate::broad_phase::Partition;
use crate::tuning::SLOP;
use crate::{BodyId, Mechanics, World};

const GRAIN: usize = 32;
/// How many searchers ahead memory is requested.
const AHEAD: usize = 6;

#[derive(Default)]
pub(crate) struct SurveyScratch {
    /// Whatever may have entered or left an area that has a post.
    pub(super) visitors: Vec<BodyId>,
    blocks: Vec<Changes>,
}

/// What one block of searchers found.
#[derive(Default)]
struct Changes {
    begun: Vec<Meeting>,
    ended: Vec<OverlapId>,
    /// Of one searcher: what it meets now, and what it met before.
    present: Vec<Meeting>,
    past: Vec<(Meeting, OverlapId)>,
}

impl Changes {
    /// Books the difference between `present` and `past`, and clears them.
    #[inline]
    fn compare(&mut self) {
        if self.present.is_empty() && self.past.is_empty() {
            return;
        }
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
    /// Updates the overlaps of the chosen restless areas and visitors. The broad phase must be committed.
    pub(super) fn survey(
        &mut self,
        chooses_area: fn(&Presence) -> bool,
        chooses_visitor: fn(&Presence) -> bool,
        team: &mut Team,
    ) {
        let mut scratch = std::mem::take(&mut self.scratch.survey);
        // Sorted, because the order of touches depends on when the host happened to run queries.
        self.areas.restless.sort_unstable();
        let restless = std::mem::take(&mut self.areas.restless);
        self.search_all(&restless, chooses_area, Self::search_from_area, &mut scratch.blocks, team);
        self.areas.restless = restless;

        if self.areas.post_count > 0 {
            self.areas.posts.commit();
            scratch.visitors.sort_unstable();
            scratch.visitors.dedup();
            self.search_all(
                &scratch.visitors,
                chooses_visitor,
                Self::search_posts,
                &mut scratch.blocks,
                team,
            );
        }
        self.scratch.survey = scratch;
    }

    fn search_all(
        &mut self,
        ids: &[BodyId],
        chooses: fn(&Presence) -> bool,
        search: impl Fn(&Self, BodyId, &mut Changes) + Sync,
        blocks: &mut Vec<Changes>,
        team: &mut Team,
    ) {
        if ids.is_empty() {
            return;
        }
        let blocks = team.collect(ids.len(), GRAIN, blocks, |range, changes| {
            changes.begun.clear();
            changes.ended.clear();
            for index in range {
                if let Some(&next) = ids.get(index + AHEAD) {
                    prefetch(&self.bodies[next].state.bounds);
                    prefetch(&self.bodies[next].params.filter);
                }
                if chooses(&self.areas.presences[ids[index]]) {
                    search(self, ids[index], changes);
                    changes.compare();
                }
            }
        });
        blocks.iter().flat_map(|changes| &changes.ended).for_each(|&id| self.end_overlap(id));
        blocks.iter().flat_map(|changes| &changes.begun).for_each(|&meeting| self.begin_overlap(meeting));
    }

    /// All the overlaps of a restless area.
    #[inline]
    fn search_from_area(&self, id: BodyId, changes: &mut Changes) {
        let (area, overlaps) = (&self.bodies[id], &self.areas.overlaps);
        changes.past.extend(overlaps.of_area(id).iter().map(|&id| (overlaps[id].meeting, id)));
        let partitions = [
            (Partition::Static, Visitor::Body),
            (Partition::Movable, Visitor::Body),
            (Partition::Soft, Visitor::Body),
            (Partition::Area, Visitor::Area),
        ];
        for (partition, kind) in partitions {
            let tree = self.broad_phase.tree(partition);
            if self.areas.presences[id].seeks[kind as usize] && !tree.is_empty() {
                tree.query(area.bounds(), Some(area.params.filter.mask), |item| {
                    self.meet([id, BodyId(item)], &mut changes.present);
                    ControlFlow::Continue(())
                });
            }
        }
    }

    /// A visitor's overlaps with the areas that have a post.
    #[inline]
    fn search_posts(&self, id: BodyId, changes: &mut Changes) {
        let (visitor, overlaps) = (&self.bodies[id], &self.areas.overlaps);
        let past = overlaps.of_visitor(id).iter().map(|&id| (overlaps[id].meeting, id));
        changes.past.extend(past.filter(|(meeting, _)| self.areas.presences[meeting.ids[0]].post.is_some()));
        self.areas.posts.query(visitor.bounds(), Some(visitor.params.filter.layer), |item| {
            self.meet([BodyId(item), id], &mut changes.present);
            ControlFlow::Continue(())
        });
    }

    /// Adds each two overlapping shapes of an area and a visitor whose layers it scans.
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
