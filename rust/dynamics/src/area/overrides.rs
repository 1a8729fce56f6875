//! The gravity, damping and wind that areas give to what is inside them.

use std::cmp::Reverse;
use std::ops::ControlFlow;

use impetus_geometry::{Linear, Locale, Placed, Shape, WorldAabb, WorldPoint, WorldPose};
use smallvec::SmallVec;

use super::Areas;
use super::search::overlap_reach;
use crate::body::{Bodies, Body, Gravity, OverrideMode, Wind};
use crate::core::{BodyId, Environment, Mechanics};
use crate::view::View;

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

    /// What the areas that scan `layer` give to a shape, with point gravity measured at its origin. It
    /// replaces `winds` with those that blow there.
    pub fn ambience(
        &self,
        view: View<D>,
        (shape, pose): (&D::Shape, &WorldPose<D>),
        layer: u32,
        winds: &mut Vec<Wind<D>>,
    ) -> Environment<D> {
        let (bounds, mut holders) = (shape.world_bounds(pose), Holders::new());
        view.broad_phase.query_areas(&bounds, |id| {
            let area = &view.bodies[id];
            let acts =
                area.area_params().is_some_and(|params| params.overrides() || params.wind.magnitude > 0.0);
            if acts && area.params.filter.mask & layer != 0 && holds(view, id, (shape, pose), &bounds) {
                holders.push((id, 0));
            }
            ControlFlow::Continue(())
        });
        let (environment, _) =
            self.blend(view.bodies, &mut holders, &view.settings.environment, pose.position);
        winds.clear();
        let params = holders.iter().filter_map(|&(id, _)| view.bodies[id].area_params());
        winds.extend(params.map(|params| params.wind).filter(|wind| wind.magnitude > 0.0));
        environment
    }

    /// The gravity and damping that a body from outside this world would meet here.
    pub fn environment_around(&self, view: View<D>, body: &Body<D>) -> Environment<D> {
        let (pose, mut holders) = (body.pose(), Holders::new());
        for slot in body.collider.enabled().filter(|_| self.overriders > 0) {
            let shape = (slot.shape(), &slot.pose_on(&pose));
            let bounds = shape.0.world_bounds(shape.1);
            view.broad_phase.query_areas(&bounds, |id| {
                let scans = || view.bodies[id].params.filter.scans(body.params.filter);
                if self.presences[id].overrides && scans() && holds(view, id, shape, &bounds) {
                    holders.push((id, 0));
                }
                ControlFlow::Continue(())
            });
        }
        self.blend(view.bodies, &mut holders, &view.settings.environment, pose.position).0
    }

    /// Brings the surroundings of bodies up to date, and lists the sleepers for which an area has changed
    /// them.
    pub fn resolve_surroundings(
        &mut self,
        bodies: &mut Bodies<D>,
        base: &Environment<D>,
        step: u64,
        wakes: &mut Vec<BodyId>,
    ) {
        let first_wake = wakes.len();
        for index in 0..self.unresolved.len() {
            let id = self.unresolved[index];
            self.presences[id].unresolved = false;
            if bodies.contains(id) && !self.presences[id].is_area {
                let before = bodies[id].environment(&self.base);
                self.resolve(bodies, id);
                let body = &bodies[id];
                let has_stepped = body.state.first_step <= step;
                if body.is_sleeping() && has_stepped && body.environment(&self.base) != before {
                    wakes.push(id);
                }
            }
        }
        self.unresolved.clear();
        bodies.sort_by_serial(&mut wakes[first_wake..]);

        // Sleepers sleep on through a change of the world's own gravity, inside areas as outside.
        if std::mem::replace(&mut self.base, *base) != *base {
            for id in (0..bodies.id_count() as u32).map(BodyId) {
                if bodies[id].surroundings.is_some() {
                    self.resolve(bodies, id);
                }
            }
        }
    }

    pub fn any_overrides(&self) -> bool {
        self.overriders > 0 || self.pull.is_some()
    }

    /// Sets the world's own point gravity.
    pub fn set_pull(&mut self, pull: Option<Gravity<D>>, bodies: &Bodies<D>) {
        if std::mem::replace(&mut self.pull, pull) != pull {
            bodies.ids().for_each(|id| self.unsettle(id));
        }
    }

    /// Whether a body's gravity may depend on where it is.
    #[inline]
    pub fn may_be_pulled(&self, id: BodyId) -> bool {
        self.presences[id].in_point_gravity || self.pull.is_some()
    }

    /// Has point gravity measured where the step has left each body, which is what scripts read.
    pub(super) fn follow_point_gravity(&mut self, stepped: &[BodyId]) {
        if self.any_overrides() {
            for &id in stepped {
                if self.may_be_pulled(id) {
                    self.unsettle(id);
                }
            }
        }
    }

    /// Renews a body's surroundings.
    pub fn resolve(&mut self, bodies: &mut Bodies<D>, id: BodyId) {
        let overlaps = &self.overlaps;
        let holders =
            overlaps.of_visitor(id).iter().map(|&id| (overlaps[id].meeting.ids[0], overlaps[id].since));
        let mut holders: Holders = holders.filter(|&(area, _)| self.presences[area].overrides).collect();
        let (environment, has_point) =
            self.blend(bodies, &mut holders, &self.base, bodies[id].transform().origin);
        bodies[id].surroundings = (!holders.is_empty() || has_point).then_some(environment);
        self.presences[id].in_point_gravity = has_point;
    }

    /// Puts the areas in order and walks them. Also returns whether the position mattered.
    fn blend(
        &self,
        bodies: &Bodies<D>,
        holders: &mut Holders,
        world: &Environment<D>,
        position: WorldPoint<D>,
    ) -> (Environment<D>, bool) {
        if holders.len() > 1 {
            holders.sort_unstable();
            holders.dedup_by_key(|&mut (id, _)| id);
            // Of equal priorities, the area that was entered first comes first.
            let priority = |id| bodies[id].area_params().map(|params| params.priority);
            holders.sort_unstable_by_key(|&(id, since)| (Reverse(priority(id)), since, bodies.serial(id)));
        }
        let (mut gravity, mut linear, mut angular) = (Total::default(), Total::default(), Total::default());
        let mut has_point = false;
        for area in holders.iter().map(|&(id, _)| &bodies[id]) {
            let Some(params) = area.area_params() else { continue };
            gravity.take(params.gravity.mode, || {
                has_point |= params.gravity.value.is_point;
                params.gravity.value.at(Some(area.transform()), position)
            });
            linear.take(params.linear_damp.mode, || params.linear_damp.value);
            angular.take(params.angular_damp.mode, || params.angular_damp.value);
        }
        if let Some(pull) = self.pull {
            gravity.take(OverrideMode::Combine, || {
                has_point = true;
                pull.at(None, position)
            });
        }
        let environment = Environment {
            gravity: gravity.over(world.gravity),
            linear_damp: linear.over(world.linear_damp),
            angular_damp: angular.over(world.angular_damp),
        };
        (environment, has_point)
    }
}

fn holds<D: Mechanics>(
    view: View<D>,
    area: BodyId,
    (shape, own_pose): (&D::Shape, &WorldPose<D>),
    bounds: &WorldAabb<D>,
) -> bool {
    let (pose, locale, mut found) = (view.bodies[area].pose(), Locale::near(own_pose.position), false);
    let shape = &Placed { shape, pose: locale.local_pose(own_pose) };
    view.bodies[area].collider.query(&bounds.relative_to(&pose), |_, slot| {
        found =
            D::Shape::overlaps(&slot.placed(&locale.local_pose(&pose)), shape, overlap_reach(view.settings));
        if found { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    found
}
