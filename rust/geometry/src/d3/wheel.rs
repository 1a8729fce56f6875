//! Lowers a wheel onto a shape. The wheel is a cylinder about x, and comes down along y.
//!
//! It moves across its own axle, so against a triangle this is a problem in the plane: a circle meets the part of the
//! triangle that lies between the wheel's two sides.

use std::ops::ControlFlow;

use glam::{Mat3, Vec3};

use super::shape::View;
use super::triangle::Triangle;
use super::{D3, Shape3};
use crate::{Aabb, CastQuery, Placed, Pose, Ray, Shape};

/// The least upward part of a normal. A steeper face is a wall, and bears no wheel.
const MIN_UPWARD: f32 = 0.05;
/// The most sideways slope that an edge takes from its face, which may be the side of a kerb.
const MAX_EDGE_CAMBER: f32 = 0.3;
/// The precision, in radii.
const TOLERANCE: f32 = 1e-3;

#[derive(Clone, Copy, Debug)]
pub struct WheelCast {
    pub radius: f32,
    pub half_width: f32,
    /// Its centre is lowered no further than this height.
    pub lowest: f32,
    /// A piece that it would touch above this height is not beneath it.
    pub ceiling: f32,
}

/// In the wheel's frame.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// Of the wheel's centre, where it touches.
    pub height: f32,
    /// Toward the wheel.
    pub normal: Vec3,
    /// Whether the slope ends at the touch, as on a kerb.
    pub is_edge: bool,
    pub child: u32,
}

impl WheelCast {
    /// Of all that it can touch, in its frame.
    pub fn bounds(&self) -> Aabb<D3> {
        let Self { radius, half_width, lowest, ceiling } = *self;
        Aabb::new(Vec3::new(-half_width, lowest - radius, -radius), Vec3::new(half_width, ceiling, radius))
    }

    /// The highest touch. `frame` is the wheel's, as the shape sees it.
    pub fn onto(&self, shape: &Shape3, frame: &Pose<D3>) -> Option<Footprint> {
        let axes = Mat3::from_quat(frame.rotation);
        let concave = match shape.view() {
            View::Hollow | View::SeparationRay(_) => return None,
            View::Concave(concave) => concave,
            View::Convex(_) | View::Boundary(_) => {
                let found =
                    self.onto_face(shape, frame.position, &axes).or_else(|| self.onto_any(shape, frame));
                return found.filter(|found| found.height >= self.lowest && self.is_beneath(found));
            }
        };
        let (to_wheel, mut best) = (axes.transpose(), None::<Footprint>);
        concave.for_each_near(frame.position, &self.bounds().mapped(&axes), &mut |triangle| {
            let [a, b, c] = triangle.corners;
            let [a, b, c] = [to_wheel * a, to_wheel * b, to_wheel * c];
            if self.is_beside(a.min(b).min(c), a.max(b).max(c)) {
                return ControlFlow::Continue(());
            }
            let mut own = Triangle { corners: [a, b, c], normal: to_wheel * triangle.normal, ..*triangle };
            if concave.two_sided && own.normal.y < 0.0 {
                own = own.flipped();
            }
            let floor = best.map_or(self.lowest, |best| best.height);
            best = self.onto_triangle(&own, floor).filter(|found| self.is_beneath(found)).or(best);
            ControlFlow::Continue(())
        });
        best
    }

    /// The point of the wheel that is furthest against a normal, from its centre.
    pub fn sole(&self, normal: Vec3) -> Vec3 {
        let radial = normal.with_x(0.0).normalize_or(Vec3::Y);
        (radial * -self.radius).with_x(-self.half_width.copysign(normal.x))
    }

    /// Whether the wheel passes by a box with these corners.
    #[inline]
    fn is_beside(&self, min: Vec3, max: Vec3) -> bool {
        (min.x > self.half_width)
            | (max.x < -self.half_width)
            | (min.z > self.radius)
            | (max.z < -self.radius)
    }

    fn is_beneath(&self, found: &Footprint) -> bool {
        found.normal.y >= MIN_UPWARD && found.height + self.sole(found.normal).y <= self.ceiling
    }

    /// Only a touch above `floor`.
    fn onto_triangle(&self, triangle: &Triangle, floor: f32) -> Option<Footprint> {
        let Triangle { corners: [corner, ..], normal, index: child } = *triangle;
        let sole = self.sole(normal);
        let on_plane = normal.dot(corner - sole) / normal.y;
        // Within the tolerance, a neighbour in the same plane changes nothing.
        if !(normal.y >= MIN_UPWARD && on_plane > floor + 0.01 * TOLERANCE * self.radius) {
            return None;
        }
        if triangle.edges().iter().all(|&[from, to]| (to - from).cross(sole - from).y >= 0.0) {
            return Some(Footprint { height: on_plane, normal, is_edge: false, child });
        }
        let touches = triangle.edges().into_iter().filter_map(|edge| self.onto_edge(edge));
        let (height, radial) =
            touches.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|&(height, _)| height > floor)?;
        let camber = (normal.x / normal.y).clamp(-MAX_EDGE_CAMBER, MAX_EDGE_CAMBER);
        let is_edge = on_plane - height > TOLERANCE * self.radius;
        Some(Footprint { height, normal: radial.with_x(camber * radial.y).normalize(), is_edge, child })
    }

    /// The height of the centre, and the direction to that from the touch.
    fn onto_edge(&self, [from, to]: [Vec3; 2]) -> Option<(f32, Vec3)> {
        if self.is_beside(from.min(to), from.max(to)) {
            return None;
        }
        let (along, mut span) = (to - from, [0.0_f32, 1.0]);
        for (start, step, half) in [(from.x, along.x, self.half_width), (from.z, along.z, self.radius)] {
            if step != 0.0 {
                let (a, b) = ((-half - start) / step, (half - start) / step);
                span = [span[0].max(a.min(b)), span[1].min(a.max(b))];
            }
        }
        if span[0] > span[1] {
            return None;
        }
        // Where the circle is tangent to the edge's line, or else the nearer end.
        let tangent = self.radius * along.y * along.z.signum() / along.with_x(0.0).length();
        let share = if along.z == 0.0 { along.y.signum() } else { (tangent - from.z) / along.z };
        let touch = from + along * share.max(span[0]).min(span[1]);
        let rise = (self.radius * self.radius - touch.z * touch.z).max(0.0).sqrt();
        Some((touch.y + rise, Vec3::new(0.0, rise, -touch.z) / self.radius))
    }

    /// A ray finds a plane that a convex shape lies behind. If a second finds the shape where the wheel would meet
    /// that plane, that is the touch.
    fn onto_face(&self, shape: &Shape3, origin: Vec3, axes: &Mat3) -> Option<Footprint> {
        let depth = self.ceiling - self.lowest + 2.0 * self.radius;
        let probe = |at: Vec3| {
            let (origin, motion) = (origin + *axes * at.with_y(self.ceiling), axes.y_axis * -depth);
            let hit = shape.cast_ray(&Ray { origin, motion, max_fraction: 1.0, hit_back_faces: false })?;
            Some((at.with_y(self.ceiling - depth * hit.fraction), axes.transpose() * hit.normal))
        };
        let (point, normal) = probe(Vec3::ZERO).filter(|(_, normal)| normal.y >= MIN_UPWARD)?;
        let sole = self.sole(normal);
        let (touch, _) = probe(sole)?;
        let is_on_plane = normal.dot(touch - point).abs() <= TOLERANCE * self.radius;
        is_on_plane.then_some(Footprint { height: touch.y - sole.y, normal, is_edge: false, child: 0 })
    }

    fn onto_any(&self, shape: &Shape3, frame: &Pose<D3>) -> Option<Footprint> {
        // A cylinder lies along y, which a quarter turn about z takes to x.
        const ACROSS: glam::Quat =
            glam::Quat::from_xyzw(0.0, 0.0, std::f32::consts::FRAC_1_SQRT_2, std::f32::consts::FRAC_1_SQRT_2);
        let (wheel, top) =
            (Shape3::cylinder(self.radius, 2.0 * self.half_width).ok()?, self.ceiling + self.radius);
        let (own, other) = (Pose::new(Vec3::Y * top, ACROSS), Pose::IDENTITY.relative_to(frame));
        let motion = Vec3::Y * (self.lowest - top);
        let (query, mut found) = (
            CastQuery { motion, max_fraction: 1.0, clearance: 0.0, tolerance: TOLERANCE * self.radius },
            None,
        );
        Shape3::cast(
            &Placed { shape: &wheel, pose: own },
            &Placed { shape, pose: other },
            &query,
            &mut |hit| {
                let (normal, gap) = (-hit.closest.normal, hit.closest.separation);
                let height = top + motion.y * hit.fraction - gap / normal.y.max(MIN_UPWARD);
                found = (hit.fraction > 0.0).then_some(Footprint { height, normal, is_edge: true, child: 0 });
                hit.fraction
            },
        );
        found
    }
}
