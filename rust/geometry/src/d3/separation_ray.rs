//! A ray that pushes its body back from whatever it hits: a leg.

use glam::{Quat, Vec3};

use super::convex::{Core, Posed};
use super::distance::Gap;
use super::limits::MIN_SIZE;
use super::{D3, Shape3};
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
        (tip.length() >= MIN_SIZE).then_some(Self { tip, slide_on_slope })
    }

    pub fn segment(&self, pose: &Pose<D3>) -> Posed<'static> {
        let upright = Pose::new(self.tip * 0.5, Quat::from_rotation_arc(Vec3::Y, self.tip.normalize()));
        Posed::new(Core::Segment { half_height: 0.5 * self.tip.length() }.into(), &(*pose * upright))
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
