//! What a character asks besides motion tests. Like those, it sees bodies where the last step left them.

use impetus_geometry::{Linear, Pose, Ray, WorldPoint};
use smallvec::SmallVec;

use super::brace::OPPOSED;
use super::{MotionContact, MotionQuery, MotionTests};
use crate::body::{Body, Mode};
use crate::core::tuning::SLOP;
use crate::core::{BodyId, Twist};
use crate::query::{Queries, QueryFilter, RayResult};

impl<D: MotionTests> Queries<'_, D> {
    /// The first hit on anything that would stop `body`.
    pub fn cast_ray_for(
        self,
        body: BodyId,
        origin: WorldPoint<D>,
        motion: D::Vector,
    ) -> Option<RayResult<D>> {
        let own = self.body(body);
        let accept =
            |other: &Body<D>| !std::ptr::eq(own, other) && other.soft.is_none() && !own.excepts(other);
        let filter = QueryFilter { accept: &accept, ..QueryFilter::bodies_in(own.params.filter.mask) };
        let ray = Ray { origin, motion, max_fraction: 1.0, hit_back_faces: true };
        self.as_stepped().cast_ray(&ray, false, &filter).ok()?
    }

    /// The contact with a kinematic body that has pressed the body of a query against something that cannot give
    /// way. Only those that pass `is_press` count.
    pub fn squeeze(
        self,
        query: &MotionQuery<D>,
        is_press: impl Fn(&Body<D>) -> bool,
    ) -> Option<MotionContact<D>> {
        let own = self.body(query.body);
        let may_press = |other: &Body<D>| {
            other.mode() == Mode::Kinematic
                && other.state.velocity != Twist::ZERO
                && !std::ptr::eq(own, other)
                && is_press(other)
        };
        let bounds = own.collider.bounds(&Pose::new(query.from.origin, own.state.rotation));
        let (filter, mut is_near) = (QueryFilter::bodies_in(own.params.filter.mask), false);
        let no_trail = |_: &Body<D>| D::Vector::ZERO;
        self.as_stepped().shapes_along(&bounds, D::Vector::ZERO, &filter, no_trail, |_, other| {
            is_near |= may_press(other);
            1.0
        });
        if !is_near {
            return None;
        }

        let mut contacts = SmallVec::<[MotionContact<D>; 4]>::new();
        let query = MotionQuery { motion: D::Vector::ZERO, reports_touching: true, ..*query };
        D::test_motion(self, &query, &mut |contact| contacts.push(*contact)).ok()?;
        contacts.iter().copied().find(|press| {
            let body = self.body(press.target.body);
            let resists = |other: &MotionContact<D>| {
                other.normal.dot(press.normal) < OPPOSED
                    && !self.body(other.target.body).mode().is_rigid()
                    && press.depth + other.depth > 2.0 * query.margin + SLOP * self.length_unit()
            };
            may_press(body)
                && body.velocity_at(press.point).dot(press.normal) > 0.0
                && contacts.iter().any(resists)
        })
    }
}
