//! Separation rays, which push their tip out of the first surface on the way to it.

use glam::Vec2;

use super::D2;
use super::distance::Gap;
use super::shape::Form;
use crate::{CastQuery, Placed, Pose, Ray, RayHit, Rotation, Shape};

/// A surface that faces the ray by less than this cosine is beside it, like the riser of a stair.
const MIN_FACING: f32 = 1e-5;

/// It starts at the shape's origin.
#[derive(Clone, Copy, Debug)]
pub(super) struct SeparationRay {
    pub direction: Vec2,
    pub length: f32,
    /// Whether it pushes along the surface's normal, and not along itself.
    pub slide_on_slope: bool,
}

/// Where a line in the common frame enters `other` from outside, and on which piece.
fn entry(other: &Placed<D2>, origin: Vec2, motion: Vec2, max_fraction: f32) -> Option<(RayHit<D2>, u32)> {
    let (origin, motion) = (other.pose.untransform_point(origin), other.pose.rotation.unrotate(motion));
    let ray = Ray { origin, motion, max_fraction, hit_back_faces: false };
    let (hit, child) = match &other.shape.0 {
        Form::Concave(concave) => concave.cast_ray(&ray)?,
        _ => (other.shape.cast_ray(&ray)?, 0),
    };
    (hit.normal != Vec2::ZERO)
        .then(|| (RayHit { normal: other.pose.rotation.rotate(hit.normal), ..hit }, child))
}

impl SeparationRay {
    #[inline]
    pub fn tip(&self) -> Vec2 {
        self.direction * self.length
    }

    /// The gap from the tip, measured along the ray as Godot does, and the piece of `other`.
    pub fn gap(&self, pose: &Pose<D2>, other: &Placed<D2>, margin: f32) -> Option<(Gap, u32)> {
        let direction = pose.rotation.rotate(self.direction);
        let (hit, child) = entry(other, pose.position, direction, self.length + margin)?;
        let gap = Gap {
            point: pose.position + direction * self.length,
            normal: if self.slide_on_slope { -hit.normal } else { direction },
            separation: hit.fraction - self.length,
            on_face: true,
        };
        (-hit.normal.dot(direction) > MIN_FACING && gap.separation.is_finite()).then_some((gap, child))
    }

    /// Only a tip that comes down on a surface stops. One that moves in from the side is lifted afterwards.
    pub fn cast(
        &self,
        pose: &Pose<D2>,
        other: &Placed<D2>,
        query: &CastQuery<D2>,
    ) -> Option<(f32, Gap, u32)> {
        let CastQuery { motion, max_fraction, clearance, tolerance } = *query;
        let at = |fraction: f32| {
            let (gap, child) = self.gap(&pose.translated(motion * fraction), other, clearance + tolerance)?;
            Some((fraction, gap, child))
        };
        let closes = |gap: &Gap| gap.normal.dot(motion) > MIN_FACING * motion.length();
        if let Some(hit) = at(0.0).filter(|(_, gap, _)| gap.separation < clearance || closes(gap)) {
            return Some(hit);
        }
        let feeler = pose.transform_point(self.direction * (self.length + clearance + 0.5 * tolerance));
        let (landing, _) = entry(other, feeler, motion, max_fraction)?;
        at(landing.fraction).filter(|(_, gap, _)| gap.separation >= clearance - tolerance && closes(gap))
    }
}
