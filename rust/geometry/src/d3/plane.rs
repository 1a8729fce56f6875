//! Planes, and the half-spaces behind them.

use glam::{Mat3, Vec3};

use super::convex::Posed;
use super::distance::Gap;
use super::precise::Precise;

/// The points with `normal · point == distance`.
#[derive(Clone, Copy, Debug)]
pub struct Plane {
    pub normal: Vec3,
    pub distance: f32,
}

impl Plane {
    /// Scales the equation to a unit normal. `None` if the normal is zero.
    pub fn normalized(normal: Vec3, distance: f32) -> Option<Self> {
        let unit = Precise::from(normal).try_normalize()?;
        let distance = (f64::from(distance) / unit.dot(normal.into())) as f32;
        Some(Self { normal: unit.rounded(), distance })
    }

    pub fn through(point: Vec3, normal: Vec3) -> Self {
        Self { normal, distance: normal.dot(point) }
    }

    pub fn height_of(&self, point: Vec3) -> f32 {
        self.normal.dot(point) - self.distance
    }

    pub fn stretched(&self, stretch: &Mat3) -> Option<Self> {
        Self::normalized(stretch.inverse().transpose_mul_vec3(self.normal), self.distance)
    }

    /// From a convex shape to the half-space behind this plane.
    pub fn gap(&self, convex: &Posed) -> Gap {
        let lowest = convex.support(-self.normal);
        let height = self.height_of(lowest);
        Gap { normal: -self.normal, separation: height - convex.radius, point: lowest - self.normal * height }
    }
}
