//! Volumes, centres and inertia.

use std::f32::consts::PI;

use glam::{Mat3, Vec3};

use super::D3;
use super::convex::{Convex, Core};
use super::precise::Precise;
use crate::MassProperties;

/// How a solid fills space. Unlike inertia, this form is simple to stretch.
#[derive(Clone, Copy, Debug)]
pub struct Moments {
    pub volume: f32,
    pub centre: Vec3,
    /// The mean of `offset * offsetᵀ` over the solid, with offsets taken from the centre.
    pub spread: Mat3,
}

impl Moments {
    pub fn without_volume(centre: Vec3) -> Self {
        Self { volume: 0.0, centre, spread: Mat3::ZERO }
    }

    fn symmetric(volume: f32, spread: Vec3) -> Self {
        Self { volume, centre: Vec3::ZERO, spread: Mat3::from_diagonal(spread) }
    }

    pub fn of(convex: &Convex) -> Self {
        match convex.core {
            Core::Point => Self::of_capsule(0.0, convex.radius),
            Core::Segment { half_height } => Self::of_capsule(half_height, convex.radius),
            Core::Cuboid(half) => Self::symmetric(8.0 * half.element_product(), half * half / 3.0),
            Core::Cylinder { half_height, radius } => Self::symmetric(
                2.0 * PI * radius * radius * half_height,
                Vec3::splat(radius * radius / 4.0).with_y(half_height * half_height / 3.0),
            ),
            Core::Hull(hull) => hull.moments,
            Core::Triangle(triangle) => Self::without_volume(triangle.centre()),
            Core::Oval(oval) => {
                let base = Self::of(&oval.base);
                let spread = oval.matrix * base.spread * oval.matrix.transpose();
                Self { volume: base.volume * oval.matrix.determinant(), spread, ..base }
            }
        }
    }

    fn of_capsule(half_height: f32, radius: f32) -> Self {
        let (h, r) = (half_height, radius);
        let (tube, caps) = (2.0 * h, 4.0 / 3.0 * r);
        let mean = |of_tube: f32, of_caps: f32| of_tube + (of_caps - of_tube) * (caps / (tube + caps));
        let across = mean(r * r / 4.0, r * r / 5.0);
        let along = mean(h * h / 3.0, h * h + 0.75 * h * r + r * r / 5.0);
        Self::symmetric(PI * r * r * (tube + caps), Vec3::new(across, along, across))
    }

    /// Of the solid within outward-facing triangles, summed as tetrahedra that meet at `apex`.
    pub fn of_surface(apex: Vec3, triangles: impl Iterator<Item = [Vec3; 3]>) -> Self {
        let outer = |v: Precise| [v * v.x, v * v.y, v * v.z];
        let (mut volume, mut first, mut second) = (0.0, Precise::ZERO, [Precise::ZERO; 3]);
        for triangle in triangles {
            let [a, b, c] = triangle.map(|corner| Precise::from(corner) - apex.into());
            let part = a.dot(b.cross(c)) / 6.0;
            volume += part;
            first = first + (a + b + c) * (part / 4.0);
            for term in [a, b, c, a + b + c].map(outer) {
                second = [0, 1, 2].map(|column| second[column] + term[column] * (part / 20.0));
            }
        }
        if volume <= 0.0 {
            return Self::without_volume(apex);
        }
        let centre = first * (1.0 / volume);
        let [x, y, z] = [0, 1, 2].map(|axis| (second[axis] * (1.0 / volume) - outer(centre)[axis]).rounded());
        Self { volume: volume as f32, centre: apex + centre.rounded(), spread: Mat3::from_cols(x, y, z) }
    }
}

impl From<Moments> for MassProperties<D3> {
    fn from(Moments { volume, centre, spread }: Moments) -> Self {
        // Inertia grows as size to the fifth, so the largest shapes are made lighter to keep it finite.
        const MAX_INERTIA: f32 = 1e36;
        let Vec3 { x, y, z } = spread.diagonal();
        let volume = volume.min(MAX_INERTIA / (x + y + z));
        let products = Mat3::from_diagonal(spread.diagonal()) - spread;
        let inertia = (Mat3::from_diagonal(Vec3::new(y + z, x + z, x + y)) + products) * volume;
        Self { volume, centre, inertia }
    }
}
