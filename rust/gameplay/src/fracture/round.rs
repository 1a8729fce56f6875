//! Points whose hull stands in for a round shape.

use std::f32::consts::TAU;

use glam::Vec2;
use impetus_geometry::d2::Rot2;
use impetus_geometry::{D2, Dimension, Linear, Rotation, Shape};

/// Around a whole circle.
const SEGMENTS: usize = 32;

/// A shape that is round about its y axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Round {
    /// Also a ball.
    Capsule,
    Cylinder,
}

impl Round {
    /// They have the shape's height, and stand out at the sides by as much as gives them its volume: under 1%.
    pub fn points<D: Dimension>(self, shape: &D::Shape) -> Vec<D::Vector> {
        let half = shape.bounds(&impetus_geometry::Pose::IDENTITY).half_extents();
        let (radius, height) = (half[0], half[1]);
        let direction = |step: usize| {
            <Rot2 as Rotation<D2>>::from_turn(TAU * step as f32 / SEGMENTS as f32).rotate(Vec2::X)
        };
        let mut profile = vec![Vec2::new(radius, height)];
        if self == Self::Capsule {
            profile = (0..SEGMENTS / 4)
                .map(|step| direction(step) * radius + Vec2::Y * (height - radius))
                .collect();
            profile.push(Vec2::Y * height);
        }
        // A half turn about y is all that a flat shape has.
        let stride = if D::AXES == 2 { SEGMENTS / 2 } else { 1 };
        let revolve = |width: f32| {
            let mut points = Vec::new();
            for around in (0..SEGMENTS).step_by(stride).map(direction) {
                for at in profile.iter().flat_map(|&at| [at, at.with_y(-at.y)]) {
                    let (mut point, out) = (D::Vector::ZERO, around * at.x * width);
                    point.components_mut().copy_from_slice(&[out.x, at.y, out.y][..D::AXES]);
                    points.push(point);
                }
            }
            points
        };
        let inscribed =
            D::Shape::convex_hull(&revolve(1.0)).map_or(0.0, |hull| hull.mass_properties().volume);
        let lack = shape.mass_properties().volume / inscribed;
        revolve(if !lack.is_finite() {
            1.0
        } else if D::AXES == 2 {
            lack
        } else {
            lack.sqrt()
        })
    }
}
