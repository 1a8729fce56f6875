//! Ghost contacts: those of a face or an edge that is not really in a body's way.
//!
//! A body that runs along one piece, the *cover*, also comes near the edge or the inner side of the next.
//! That contact is a ghost if the face or edge that gave it stays behind the cover's plane, but for a small lip.
//! A real step, wall or ramp rises out of the plane. The test needs no neighbours, so it works alike within
//! a mesh, between the shapes of a body and between bodies.

use crate::{Dimension, Linear, Placed, Reach, Rotation, Shape};

/// Radians by which a normal is tipped to find the end of the face or edge that gave it.
pub const FEATURE_TILT: f32 = 0.02;
/// A direction that closes on a surface at less than this sine runs along it.
pub const PARALLEL_SINE: f32 = 1e-4;
/// Slops by which a piece may stand proud of its cover: 4 mm. A step of half a pixel is real.
const LIP_PER_SLOP: f32 = 0.8;

/// The height of the highest ledge that gives only a ghost contact.
#[inline]
pub fn highest_lip(slop: f32) -> f32 {
    LIP_PER_SLOP * slop
}

/// The face, edge or corner of a piece at which a body meets it.
pub struct Feature<'a, D: Dimension> {
    pub placed: Placed<'a, D>,
    pub child: u32,
    pub point: D::Vector,
    /// Out of the piece.
    pub normal: D::Vector,
}

/// The upper end of a feature that hardly rises above a plane.
#[derive(Clone, Copy)]
pub struct Lip {
    /// Above the plane.
    pub height: f32,
    /// From the contact, uphill. Only a face has any.
    pub run: f32,
}

impl<D: Dimension> Feature<'_, D> {
    /// Its end along `tilt`, which is short and square to the normal. `None` if it has no end.
    #[inline]
    pub fn end_towards(&self, tilt: D::Vector) -> Option<D::Vector> {
        let Placed { shape, pose } = self.placed;
        let direction = pose.rotation.unrotate((self.normal + tilt).normalize_or_zero());
        shape.support(self.child, direction).map(|end| pose.transform_point(end))
    }

    /// Its lip, if `cover` hides it and so makes its contact a ghost. `highest` is from [`highest_lip`].
    #[inline]
    pub fn hidden_by(&self, cover: &Self, highest: f32) -> Option<Lip> {
        let lip = self.lip_above(cover.point, cover.normal, highest)?;
        // Of two that hide each other, a face stays and an edge goes.
        let outlasts =
            || cover.lip_above(self.point, self.normal, highest).is_some_and(|other| other.run < lip.run);
        (lip.run <= highest || !outlasts()).then_some(lip)
    }

    /// `None` if it rises more than `highest` out of the plane through `base` that faces `up`.
    #[inline]
    pub fn lip_above(&self, base: D::Vector, up: D::Vector, highest: f32) -> Option<Lip> {
        let uphill = up - self.normal * self.normal.dot(up);
        let height = (self.point - base).dot(up);
        if height > highest || uphill.length_squared() < PARALLEL_SINE * PARALLEL_SINE {
            return None;
        }
        let sine = uphill.length();
        let top = self.end_towards(uphill * (FEATURE_TILT / sine).min(0.5))?;
        let height = height.max((top - base).dot(up));
        (height <= highest).then(|| Lip { height, run: (top - self.point).dot(uphill) / sine })
    }

    /// Whether `body` meets it over no width, as a box meets the rim of a shaft that it fits exactly: pressed
    /// along the normal, it would slip past. It does not if `motion` takes it in over the rim.
    ///
    /// `centre` is in the middle of the body, and `gap` parts the two. A width up to `tolerance` is none.
    #[inline]
    pub fn has_no_width(
        &self,
        (body, centre): (&Placed<D>, D::Vector),
        gap: f32,
        motion: D::Vector,
        tolerance: f32,
    ) -> bool {
        /// In tolerances: how far from the contact the shapes are sampled, and how deep the body is pressed.
        const SAMPLE: f32 = 64.0;
        const PRESS: f32 = 4.0;
        let (arm, sample) = (self.point - centre, SAMPLE * tolerance);
        let outward = arm - self.normal * arm.dot(self.normal);
        if gap < -tolerance || outward.length_squared() <= sample * sample {
            return false;
        }
        // Two samples settle nearly every contact: the body goes on past the point, or the piece goes on under it.
        let outward = outward.normalize_or_zero() * sample;
        let past = self.point + self.normal * (gap + sample) + outward * 0.125;
        let under = || self.placed.pose.untransform_point(self.point - outward);
        if body.shape.contains_point(body.pose.untransform_point(past))
            || self.placed.shape.nearest_point(under(), tolerance).is_some()
        {
            return false;
        }
        let pose = body.pose.translated(-self.normal * (gap + PRESS * tolerance));
        let (reach, mut is_held) = (Reach { margin: tolerance, slop: tolerance }, false);
        D::Shape::closest(&Placed { shape: body.shape, pose }, &self.placed, reach, &mut |closest| {
            is_held |= closest.separation < -tolerance || closest.normal.dot(motion) > tolerance;
        });
        !is_held
    }
}
