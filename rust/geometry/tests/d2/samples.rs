//! Random convex shapes, each with its twin in parry.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::Vec2;
use impetus_geometry::d2::{Rot2, Shape2};
use impetus_geometry::{D2, Placed, Pose, Rotation, Shape};
use parry2d::math as parry;
use parry2d::shape::SharedShape;

pub const KINDS: [&str; 6] = ["circle", "rectangle", "capsule", "polygon", "large polygon", "segment"];

pub struct Sample {
    pub shape: Shape2,
    pub twin: SharedShape,
    pub pose: Pose<D2>,
}

pub fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * rng.f32()
}

pub fn heading(angle: f32) -> Vec2 {
    Rot2::from_turn(angle).rotate(Vec2::X)
}

pub fn to_parry(vector: Vec2) -> parry::Vector {
    parry::Vector::new(vector.x, vector.y)
}

impl Sample {
    /// About 30 units across, at the origin, at any angle.
    pub fn new(rng: &mut Rng, kind: &str) -> Self {
        let (width, height) = (between(rng, 8.0, 16.0), between(rng, 8.0, 16.0));
        let (shape, twin) = match kind {
            "circle" => (Shape2::ball(width), SharedShape::ball(width)),
            "rectangle" => (Shape2::cuboid(Vec2::new(width, height)), SharedShape::cuboid(width, height)),
            "capsule" => {
                (Shape2::capsule(width, 2.0 * (width + height)), SharedShape::capsule_y(height, width))
            }
            "segment" => {
                let end = Vec2::new(width, height);
                (Shape2::convex_hull(&[-end, end]), SharedShape::segment(to_parry(-end), to_parry(end)))
            }
            _ => {
                let count = if kind == "polygon" { rng.u8(3..=8) } else { rng.u8(30..60) };
                let corner = |index| {
                    let angle = (f32::from(index) + 0.4 * rng.f32()) * TAU / f32::from(count);
                    heading(angle) * Vec2::new(width, height) * 1.3
                };
                let mut points: Vec<_> = (0..count).map(corner).collect();
                let twin = SharedShape::convex_polyline(points.iter().copied().map(to_parry).collect());
                rng.shuffle(&mut points);
                (Shape2::convex_hull(&points), twin.unwrap())
            }
        };
        Self { shape: shape.unwrap(), twin, pose: Pose::new(Vec2::ZERO, Rot2::from_turn(rng.f32() * TAU)) }
    }

    pub fn placed(&self) -> Placed<'_, D2> {
        Placed { shape: &self.shape, pose: self.pose }
    }

    pub fn twin_pose(&self) -> parry::Pose {
        parry::Pose::new(to_parry(self.pose.position), self.pose.rotation.to_turn())
    }
}
