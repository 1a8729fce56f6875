//! Convex shapes under a stretch, which makes ellipses of their round parts.

use glam::{Mat2, Vec2};

use super::convex::{Convex, furthest};
use crate::dimension::sin_cos;

/// Vertices in a stretched circle. The outline is then within 0.03% of the ellipse, and has no corners.
const ELLIPSE_VERTICES: usize = 128;

/// Scales that differ by less than this share are the rounding of node transforms, and keep a circle round.
const UNEVEN: f32 = 1e-4;

/// The points of a core, and a radius, that together make `convex` after `stretch`.
///
/// A stretched circle keeps its sharpest curvature as the radius, so that it rolls without bumps.
pub(super) fn stretch_core(convex: &Convex, stretch: &Mat2) -> (Vec<Vec2>, f32) {
    let (least, most) = scale_range(stretch);
    if convex.radius == 0.0 || most - least <= UNEVEN * most {
        let radius = convex.radius * 0.5 * (least + most);
        return (convex.vertices.iter().map(|&vertex| *stretch * vertex).collect(), radius);
    }
    let radius = convex.radius * least * (least / most);
    let normal_map = (*stretch * (1.0 / most)).inverse().transpose();
    let point = |vertex: Vec2, normal: Vec2| {
        *stretch * (vertex + normal * convex.radius) - (normal_map * normal).normalize_or_zero() * radius
    };
    let mut points = Vec::new();
    for step in 0..ELLIPSE_VERTICES / 4 {
        let (sin, cos) = sin_cos(step as f32 * (std::f32::consts::TAU / ELLIPSE_VERTICES as f32));
        let normal = Vec2::new(cos, sin);
        for normal in [normal, normal.perp(), -normal, -normal.perp()] {
            points.push(point(convex.vertices[furthest(convex.vertices, normal)], normal));
        }
    }
    for (face, &normal) in convex.normals.iter().enumerate() {
        points.extend([face, convex.next(face)].map(|index| point(convex.vertices[index], normal)));
    }
    (points, radius)
}

/// The least and the most that `stretch` scales any direction.
fn scale_range(stretch: &Mat2) -> (f32, f32) {
    let (x, y) = (stretch.x_axis.as_dvec2(), stretch.y_axis.as_dvec2());
    let most = 0.5 * ((x + y.perp()).length() + (x - y.perp()).length());
    ((x.perp_dot(y).abs() / most) as f32, most as f32)
}
