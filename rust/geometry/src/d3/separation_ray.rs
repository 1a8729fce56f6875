//! A ray that pushes its body back from whatever it hits: a leg.

use glam::{Quat, Vec3};

use super::convex::{Core, Posed};
use super::distance::Gap;
use super::{D3, Shape3};
use crate::limits::MIN_SIZE_3D;
use crate::{Pose, Ray, Shape};

#[derive(Clone, Copy, Debug)]
pub struct SeparationRay {
    /// It starts at the origin.
    pub tip: Vec3,
    /// Whether it pushes along the normal of the surface, rather than along itself.
    pub slide_on_slope: bool,
}

impl SeparationRay {
    /// `None` if it has no length.
    pub fn new(tip: Vec3, slide_on_slope: bool) -> Option<Self> {
        (tip.length() >= MIN_SIZE_3D).then_some(Self { tip, slide_on_slope })
    }

    /// For casts. The tip alone could slip through a triangle, since neither has any depth.
    pub fn segment(&self, pose: &Pose<D3>) -> Posed<'static> {
        let upright = Pose::new(self.tip * 0.5, Quat::from_rotation_arc(Vec3::Y, self.tip.normalize()));
        Posed::new(Core::Segment { half_height: 0.5 * self.tip.length() }.into(), &(*pose * upright))
    }

    /// Turns a hit of the moving segment into one of the ray. `None` if the surface does not face the ray, like
    /// the riser of a stair, or if the tip began inside.
    pub fn landing(&self, pose: &Pose<D3>, motion: Vec3, hit: &Gap) -> Option<Gap> {
        /// The cosine below which a surface runs along the ray, up to rounding.
        const ALONGSIDE: f32 = 1e-3;
        let along = (pose.rotation * self.tip).normalize();
        let normal = if self.slide_on_slope || along.dot(motion) <= 0.0 { hit.normal } else { along };
        let point = hit.point_on_a() + normal * hit.separation;
        (hit.separation >= 0.0 && hit.normal.dot(along) > ALONGSIDE).then_some(Gap { normal, point, ..*hit })
    }

    pub fn gap_from(&self, point: Vec3) -> Gap {
        let nearest = self.tip * (point.dot(self.tip) / self.tip.length_squared()).clamp(0.0, 1.0);
        Gap {
            normal: (nearest - point).normalize_or_zero(),
            separation: point.distance(nearest),
            point: nearest,
        }
    }

    /// From the tip to `other`, with the piece that was hit. `pose` is the ray's in the frame of `other`.
    /// A ray that starts inside finds nothing.
    pub fn gap(&self, pose: &Pose<D3>, other: &Shape3, margin: f32) -> Option<(Gap, u32)> {
        let (origin, motion, length) = (pose.position, pose.rotation * self.tip, self.tip.length());
        let hit = other.cast_ray(&Ray {
            origin,
            motion,
            max_fraction: 1.0 + margin / length,
            hit_back_faces: true,
        })?;
        if hit.normal.dot(motion) >= 0.0 {
            return None;
        }
        let normal = if self.slide_on_slope { -hit.normal } else { motion / length };
        let separation = (hit.fraction - 1.0) * normal.dot(motion);
        Some((
            Gap { normal, separation, point: origin + motion + normal * separation },
            hit.face.unwrap_or(0),
        ))
    }
}
