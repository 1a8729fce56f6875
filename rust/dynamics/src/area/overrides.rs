//! The gravity, damping and wind that areas give to what is inside them.

use std::cmp::Reverse;
use std::ops::ControlFlow;

use impetus_geometry::{Aabb, Linear, Placed, Shape};
use smallvec::SmallVec;

use super::Areas;
use crate::body::{OverrideMode, Wind};
use crate::broad_phase::Partition;
use crate::{Body, BodyId, Environment, Mechanics, World};

/// Areas, each with the step since which it has held the body in question.
type Holders = SmallVec<[(BodyId, u64); 8]>;

/// A running total over areas, from the highest priority down.
#[derive(Default)]
struct Total<T> {
    sum: T,
    is_final: bool,
}

impl<T: Linear> Total<T> {
    fn take(&mut self, mode: OverrideMode, value: impl FnOnce() -> T) {
        match mode {
            _ if self.is_final => return,
            OverrideMode::Disabled => {}
            OverrideMode::Combine | OverrideMode::CombineReplace => self.sum += value(),
            OverrideMode::Replace | OverrideMode::ReplaceCombine => self.sum = value(),
        }
        self.is_final = matches!(mode, OverrideMode::CombineReplace | OverrideMode::Replace);
    }

    fn over(self, world: T) -> T {
        if self.is_final { self.sum } else { self.sum + world }
    }
}

impl<D: Mechanics> Areas<D> {
    /// Notes that a body's surroundings are out of date.
    pub(super) fn unsettle(&mut self, id: BodyId) {
        if !std::mem::replace(&mut self.presences[id].unresolved, true) {
            self.unresolved.push(id);
        }
    }

    pub fn unsettle_visitors(&mut self, area: BodyId) {
        for index in 0..self.overlaps.of_area(area).len() {
            self.unsettle(self.overlaps[self.overlaps.of_area(area)[index]].meeting.ids[1]);
        }
    }
}

impl<D: Mechanics> World<D> {
    /// What the areas that scan `layer` give to a shape that is not a body's, with point gravity measured
    /// at its origin. It replaces `winds` with those that blow there. It sees the edits up to the last step
    /// or call to [`Self::queries`].
    pub fn ambience(&self, shape: &Placed<D>, layer: u32, winds: &mut Vec<Wind<D>>) -> Environment<D> {
        let (bounds, mut holders) = (shape.shape.bounds(&shape.pose), Holders::new());
        self.broad_phase.tree(Partition::Area).query(&bounds, None, |item| {
            let (id, area) = (BodyId(item), &self.bodies[BodyId(item)]);
            let acts = area.zone().is_some_and(|zone| zone.overrides() || zone.wind.magnitude > 0.0);
            if acts && area.params.filter.mask & layer != 0 && self.holds(id, shape, &bounds) {
                holders.push((id, 0));
            }
            ControlFlow::Continue(())
        });
        let (environment, _) = self.blend(&mut holders, shape.pose.position);
        winds.clear();
        let zones = holders.iter().filter_map(|&(id, _)| self.bodies[id].zone());
        winds.extend(zones.map(|zone| zone.wind).filter(|wind| wind.magnitude > 0.0));
        environment
    }

    /// The gravity and damping that a body from outside this world would meet here, with point gravity
    /// measured `lead` ahead of it.
    pub(crate) fn environment_around(&self, body: &Body<D>, lead: D::Vector) -> Environment<D> {
        let (pose, mut holders) = (body.pose(), Holders::new());
        for slot in body.collider.enabled().filter(|_| self.areas.overriders > 0) {
            let shape = slot.placed(&pose);
            let bounds = shape.shape.bounds(&shape.pose);
            self.broad_phase.tree(Partition::Area).query(&bounds, None, |item| {
                let id = BodyId(item);
                let scans = || self.bodies[id].params.filter.scans(body.params.filter);
                if self.areas.presences[id].overrides && scans() && self.holds(id, &shape, &bounds) {
                    holders.push((id, 0));
                }
                ControlFlow::Continue(())
            });
        }
        if holders.is_empty() {
            self.settings.environment
        } else {
            self.blend(&mut holders, pose.position + lead).0
        }
    }

    fn holds(&self, area: BodyId, shape: &Placed<D>, bounds: &Aabb<D>) -> bool {
        let (pose, mut found) = (self.bodies[area].pose(), false);
        self.bodies[area].collider.query(&bounds.relative_to(&pose), |_, slot| {
            found = D::Shape::overlaps(&slot.placed(&pose), shape, self.overlap_reach());
            if found { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        found
    }

    /// Brings the surroundings of bodies up to date, and wakes those for which an area has changed them.
    pub(super) fn resolve_surroundings(&mut self) {
        let mut unresolved = std::mem::take(&mut self.areas.unresolved);
        unresolved.sort_unstable();
        for id in unresolved.drain(..) {
            self.areas.presences[id].unresolved = false;
            if self.contains(id) && !self.areas.presences[id].is_area {
                let before = self.bodies[id].environment(&self.areas.base);
                self.resolve(id, D::Vector::ZERO);
                let body = &self.bodies[id];
                if body.is_sleeping() && self.has_stepped(id) && body.environment(&self.areas.base) != before
                {
                    self.wake(id);
                }
            }
        }
        self.areas.unresolved = unresolved;

        // Sleepers sleep on through a change of the world's own gravity, inside areas as outside.
        if std::mem::replace(&mut self.areas.base, self.settings.environment) != self.areas.base
            && self.areas.overriders > 0
        {
            for id in (0..self.bodies.id_count() as u32).map(BodyId) {
                if self.bodies[id].surroundings.is_some() {
                    self.resolve(id, D::Vector::ZERO);
                }
            }
        }
    }

    /// Measures point gravity where it keeps orbits closed, for the step that is beginning.
    pub(super) fn lead_point_gravity(&mut self, dt: f32) {
        for index in 0..if self.areas.overriders > 0 { self.graph.awake_bodies().len() } else { 0 } {
            let id = self.graph.awake_bodies()[index];
            if self.areas.presences[id].in_point_gravity && self.bodies.mode(id).is_rigid() {
                self.resolve(id, self.lead(id, dt));
            }
        }
    }

    /// Measures point gravity where the step has left each body, which is what scripts read.
    pub(super) fn follow_point_gravity(&mut self) {
        for index in 0..if self.areas.overriders > 0 { self.graph.stepped().len() } else { 0 } {
            let id = self.graph.stepped()[index];
            if self.areas.presences[id].in_point_gravity {
                self.areas.unsettle(id);
            }
        }
    }

    /// How far ahead of a body to measure a force that depends on position.
    ///
    /// A force is held for a step and spread over its substeps, so the body moves as if it had got the whole
    /// impulse this far along. Measuring there makes the step symplectic. Measured at the start, an orbit
    /// gains some per cent of its radius on each turn.
    #[inline]
    pub(crate) fn lead(&self, id: BodyId, dt: f32) -> D::Vector {
        let substeps = (self.settings.substeps_in(dt) << self.graph.roles[id].tier) as f32;
        self.bodies[id].state.velocity.linear * (dt * (substeps - 1.0) / (2.0 * substeps))
    }

    pub(super) fn resolve(&mut self, id: BodyId, lead: D::Vector) {
        let overlaps = &self.areas.overlaps;
        let holders =
            overlaps.of_visitor(id).iter().map(|&id| (overlaps[id].meeting.ids[0], overlaps[id].since));
        let mut holders: Holders =
            holders.filter(|&(area, _)| self.areas.presences[area].overrides).collect();
        let (environment, has_point) = self.blend(&mut holders, self.bodies[id].transform().origin + lead);
        self.bodies[id].surroundings = (!holders.is_empty()).then_some(environment);
        self.areas.presences[id].in_point_gravity = has_point;
    }

    /// Puts the areas in order and walks them. Also returns whether the position mattered.
    fn blend(&self, holders: &mut Holders, position: D::Vector) -> (Environment<D>, bool) {
        if holders.len() > 1 {
            holders.sort_unstable();
            holders.dedup_by_key(|&mut (id, _)| id);
            // Of equal priorities, the area that was entered first comes first.
            let priority = |id| self.bodies[id].zone().map(|zone| zone.priority);
            holders
                .sort_unstable_by_key(|&(id, since)| (Reverse(priority(id)), since, self.bodies.serial(id)));
        }
        let (mut gravity, mut linear, mut angular) = (Total::default(), Total::default(), Total::default());
        let mut has_point = false;
        for area in holders.iter().map(|&(id, _)| &self.bodies[id]) {
            let Some(zone) = area.zone() else { continue };
            gravity.take(zone.gravity.mode, || {
                has_point |= zone.gravity.value.is_point;
                zone.gravity.value.at(area.transform(), position)
            });
            linear.take(zone.linear_damp.mode, || zone.linear_damp.value);
            angular.take(zone.angular_damp.mode, || zone.angular_damp.value);
        }
        let world = &self.areas.base;
        let environment = Environment {
            gravity: gravity.over(world.gravity),
            linear_damp: linear.over(world.linear_damp),
            angular_damp: angular.over(world.angular_damp),
        };
        (environment, has_point)
    }
}
