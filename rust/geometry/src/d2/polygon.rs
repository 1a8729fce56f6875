//! Convex polygons: hulls, stretched round shapes and mass.

use glam::{DVec2, Mat2, Vec2};

use super::D2;
use super::convex::{Convex, Planes, direction, furthest};
use crate::tree::lanes::WIDTH;
use crate::{MassProperties, Pose, dimension::sin_cos};

/// A vertex is dropped if the outline turns by less than this sine, which `f32` normals could not order.
const MIN_TURN: f64 = 2e-6;

/// Vertices in a stretched circle. The outline is then within 0.03% of the ellipse, and has no corners.
const ELLIPSE_VERTICES: usize = 128;

#[derive(Debug)]
pub(super) struct Polygon {
    vertices: Box<[Vec2]>,
    normals: Box<[Vec2]>,
    planes: Box<[Planes]>,
    radius: f32,
    pub centre: Vec2,
    pub inner_radius: f32,
}

impl Polygon {
    /// From the output of [`hull`]. `None` if it has no area.
    pub fn new(vertices: &[Vec2], radius: f32) -> Option<Self> {
        if vertices.len() < 3 {
            return None;
        }
        let normal =
            |index: usize| Some(-direction(vertices[(index + 1) % vertices.len()] - vertices[index])?.perp());
        let normals: Box<[Vec2]> = (0..vertices.len()).map(normal).collect::<Option<_>>()?;
        let blocks = vertices.chunks(WIDTH).zip(normals.chunks(WIDTH));
        let planes = blocks.map(|(vertices, normals)| Planes::new(vertices, normals)).collect();
        let mut polygon = Self {
            vertices: vertices.into(),
            normals,
            planes,
            radius,
            centre: Vec2::ZERO,
            inner_radius: 0.0,
        };
        polygon.centre = mass_properties(&polygon.convex()).centre;
        let (_, height) = polygon.convex().best_face(&[Vec2::ZERO], &Pose::at(polygon.centre));
        polygon.inner_radius = (radius - height).max(0.0);
        Some(polygon)
    }

    #[inline]
    pub fn convex(&self) -> Convex<'_> {
        Convex { vertices: &self.vertices, normals: &self.normals, planes: &self.planes, radius: self.radius }
    }
}

/// The corners of the convex hull in order, by Andrew's monotone chain. Two if it is a mere line.
pub(super) fn hull(mut points: Vec<Vec2>) -> Vec<Vec2> {
    // Adding zero makes -0 and +0 sort alike.
    points.iter_mut().for_each(|point| *point += Vec2::ZERO);
    points.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    points.dedup();
    if points.len() < 3 {
        return points;
    }
    let mut corners: Vec<Vec2> = Vec::new();
    for _ in 0..2 {
        let start = corners.len();
        for &point in &points {
            while matches!(corners[start..], [.., a, b] if turn(a, b, point).y <= 0.0) {
                corners.pop();
            }
            corners.push(point);
        }
        corners.pop();
        points.reverse();
    }
    without_slivers(&corners)
}

/// The cosine and sine of the turn at `b`, times the lengths of both edges.
fn turn(a: Vec2, b: Vec2, c: Vec2) -> DVec2 {
    let (before, after) = (b.as_dvec2() - a.as_dvec2(), c.as_dvec2() - b.as_dvec2());
    DVec2::new(before.dot(after), before.perp_dot(after))
}

/// Drops corners that barely turn or barely differ, and reduces a needle to its two ends.
fn without_slivers(corners: &[Vec2]) -> Vec<Vec2> {
    let far_from = |from: Vec2| {
        let further = |best: Vec2, &other: &Vec2| {
            if other.distance_squared(from) > best.distance_squared(from) { other } else { best }
        };
        corners.iter().fold(from, further)
    };
    let start = far_from(corners[0]);
    let end = far_from(start);
    let span = (end - start).as_dvec2();
    let least_squared = MIN_TURN * MIN_TURN * span.length_squared();
    let is_off_axis =
        |corner: &Vec2| span.perp_dot((*corner - start).as_dvec2()).abs() > MIN_TURN * span.length_squared();
    if !corners.iter().any(is_off_axis) {
        return vec![start, end];
    }
    let is_idle = |a: Vec2, b: Vec2, c: Vec2| {
        let turn = turn(a, b, c);
        turn.y < MIN_TURN * turn.x || f64::from(a.distance_squared(b)) < least_squared
    };
    // The walk starts and ends at an extreme corner, which is sure to stay.
    let first = corners.iter().position(|&corner| corner == start).unwrap_or(0);
    let mut kept: Vec<Vec2> = Vec::with_capacity(corners.len() + 1);
    for &corner in corners[first..].iter().chain(&corners[..=first]) {
        while matches!(kept[..], [.., a, b] if is_idle(a, b, corner)) {
            kept.pop();
        }
        kept.push(corner);
    }
    kept.pop();
    kept
}

/// The points of a core, and a radius, that together make `convex` after `stretch`.
///
/// A stretched circle keeps its sharpest curvature as the radius, so that it rolls without bumps.
pub(super) fn stretch_core(convex: &Convex, stretch: &Mat2) -> (Vec<Vec2>, f32) {
    let (least, most) = scale_range(stretch);
    if convex.radius == 0.0 || most - least <= 1e-4 * most {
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

/// Sums a triangle and a strip for each face, and a sector for each corner.
pub(super) fn mass_properties(convex: &Convex) -> MassProperties<D2> {
    let origin = convex.vertices[0].as_dvec2();
    let radius = f64::from(convex.radius);
    let (mut area, mut first_moment, mut second_moment) = (0.0, DVec2::ZERO, 0.0);
    // The moments of a part are given about `at`.
    let mut add = |at: DVec2, part: f64, first: DVec2, second: f64| {
        area += part;
        first_moment += at * part + first;
        second_moment += at.length_squared() * part + 2.0 * at.dot(first) + second;
    };
    let sector = |at: DVec2, angle: f64, chord: DVec2| {
        let squared = radius * radius;
        (
            at,
            0.5 * angle * squared,
            -chord.perp() * (squared * radius / 3.0),
            0.25 * angle * squared * squared,
        )
    };
    if convex.is_circle() {
        let (at, part, first, second) = sector(DVec2::ZERO, std::f64::consts::TAU, DVec2::ZERO);
        add(at, part, first, second);
    }
    for (face, normal) in convex.normals.iter().map(|normal| normal.as_dvec2()).enumerate() {
        let [start, end] = [face, convex.next(face)].map(|index| convex.vertices[index].as_dvec2() - origin);
        let triangle = 0.5 * start.perp_dot(end);
        let squares = start.length_squared() + start.dot(end) + end.length_squared();
        add(DVec2::ZERO, triangle, (start + end) * (triangle / 3.0), triangle * squares / 6.0);
        if radius > 0.0 {
            let length = start.distance(end);
            let spread = (length * length + radius * radius) / 12.0;
            add(
                (start + end + normal * radius) * 0.5,
                length * radius,
                DVec2::ZERO,
                length * radius * spread,
            );
            let next = convex.normals[convex.next(face)].as_dvec2();
            let (at, part, first, second) =
                sector(end, libm::atan2(normal.perp_dot(next), normal.dot(next)), next - normal);
            add(at, part, first, second);
        }
    }
    if area <= 0.0 {
        let centre = (convex.vertices[0] + convex.vertices[convex.next(0)]) * 0.5;
        return MassProperties { volume: 0.0, centre, inertia: 0.0 };
    }
    let centre = first_moment / area;
    let inertia = (second_moment - area * centre.length_squared()).min(f32::MAX.into());
    MassProperties { volume: area as f32, centre: (origin + centre).as_vec2(), inertia: inertia as f32 }
}
