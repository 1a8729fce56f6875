//! Puts the mover in front of a kinematic body that has run into it.
//!
//! The shortest way out of a fast body may be through its back, and a thin one may have passed altogether. So the
//! mover is cast against that body's last step, and stays on the side that was hit.

use impetus_geometry::{CastQuery, Linear, Shape, Transform};

use super::gather::MoverTouch;
use super::mover::Mover;
use super::{MotionContact, MotionQuery, MotionScratch};
use crate::body::{Body, Mode};
use crate::core::Mechanics;
use crate::core::tuning::{MAX_MOTION_ROUNDS, MAX_STRAIGHT_TURN, SHOVE_PER_RADIUS};

impl<D: Mechanics> Mover<'_, D> {
    /// How far the last step moved `other` where the mover is. Zero if the shortest way out is surely right.
    #[inline]
    pub fn trail_of(&self, other: &Body<D>) -> D::Vector {
        if !self.has_stood || other.mode() != Mode::Kinematic {
            return D::Vector::ZERO;
        }
        let step = other.state.velocity * self.queries.last_dt();
        let trail = step.at(self.query.from.origin - other.state.centre);
        let is_fast = trail.length() > SHOVE_PER_RADIUS * self.body.extent.inner_radius;
        let is_straight = step.angular.length() <= MAX_STRAIGHT_TURN;
        if is_fast && is_straight && !other.leaps(step.linear) { trail } else { D::Vector::ZERO }
    }

    /// Where the mover ends up, and what hit it. Spoils the scratch if anything did.
    #[inline]
    pub fn shove(&self, scratch: &mut MotionScratch<D>) -> Option<(D::Vector, MotionContact<D>)> {
        let mut deepest: Option<MoverTouch<D>> = None;
        for (index, obstacle) in (0..).zip(&scratch.obstacles) {
            let trail = self.trail_of(self.body_of(obstacle));
            if trail == D::Vector::ZERO {
                continue;
            }
            let query =
                CastQuery { motion: -trail, max_fraction: 1.0, clearance: 0.0, tolerance: self.tolerance };
            let mut first: Option<(f32, MoverTouch<D>)> = None;
            for (number, part) in (0..).zip(&self.parts).filter(|(_, part)| !part.is_ray) {
                D::Shape::cast(&part.at(trail), &self.placed(obstacle), &query, &mut |hit| {
                    let touch = MoverTouch::new([number, index], &hit.closest, trail * (1.0 - hit.fraction));
                    if touch.normal.dot(touch.offset) > self.lip
                        && first
                            .is_none_or(|(old, other)| (hit.fraction, touch.pieces()) < (old, other.pieces()))
                        && !self.passes(&touch, obstacle)
                        && !self.is_seam(&touch, &scratch.touches, &scratch.obstacles)
                        && !self.has_no_width(&touch, obstacle, -trail)
                    {
                        first = Some((hit.fraction, touch));
                    }
                    first.map_or(1.0, |(fraction, _)| fraction)
                });
            }
            let Some((_, touch)) = first else { continue };
            let touch = MoverTouch { separation: touch.separation_at(D::Vector::ZERO), ..touch };
            deepest = deepest.filter(|old| old.separation <= touch.separation).or(Some(touch));
        }
        let touch = deepest?;
        let contact = self.contact(&touch, scratch);
        let push = touch.normal * (self.skin(touch.normal) - touch.separation);
        Some((self.slide(push, self.queries.body(contact.target.body), scratch), contact))
    }

    /// As much of `push` as the other obstacles allow, so that nothing is shoved through a wall.
    fn slide(&self, mut push: D::Vector, pusher: &Body<D>, scratch: &mut MotionScratch<D>) -> D::Vector {
        let accept = |other: &Body<D>| !std::ptr::eq(other, pusher) && (self.query.accept)(other);
        let mut made = D::Vector::ZERO;
        for _ in 0..MAX_MOTION_ROUNDS {
            let from = Transform { origin: self.query.from.origin + made, ..self.query.from };
            let query = MotionQuery { from, motion: push, accept: &accept, ..*self.query };
            let Ok(mover) = Mover::new(self.queries, &query) else { break };
            mover.gather(D::Vector::ZERO, mover.reach, &mut scratch.obstacles);
            mover.find_touches(D::Vector::ZERO, scratch);
            let Some(stop) = mover.cast(D::Vector::ZERO, scratch) else { return made + push };
            made += push * stop.fractions.safe;
            push *= 1.0 - stop.fractions.safe;
            push -= stop.touch.normal * push.dot(stop.touch.normal);
        }
        made
    }
}
