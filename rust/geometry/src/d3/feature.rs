//! The face, edge or point with which a convex piece meets a direction.

use std::f32::consts::FRAC_1_SQRT_2;

use arrayvec::ArrayVec;
use glam::Vec3;

use super::convex::{Convex, Core, Posed, across_y, largest_axis};
use super::hull::MAX_FACE_CORNERS;
use super::oval::Oval;

/// Room for what is left of one face after clipping by another.
pub type Polygon = ArrayVec<Vec3, { 2 * MAX_FACE_CORNERS }>;

/// Below this sine of tilt, a cylinder's cap keeps its corners in place, so that warm starts find them.
const LEVEL_CAP: f32 = 0.02;

/// The sines of tilt between which a cap rocks on its rim. The lowest point then runs along the rim far
/// faster than the body turns, and a lone contact, always a step behind, would keep it rocking for ever.
const ROCKING: std::ops::Range<f32> = 0.04..0.5;

/// A rocking cap comes down on a second corner after turning by half this many radians. That is well before
/// its manifold is made anew, so it can come to rest on the two.
const ROCKING_ROOM: f32 = 0.02;

/// A part of a core.
pub struct Feature {
    /// Anticlockwise about the normal.
    pub corners: Polygon,
    /// Outward. Zero for an edge or a point.
    pub normal: Vec3,
}

impl Feature {
    #[inline(always)]
    pub fn new() -> Self {
        Self { corners: Polygon::new(), normal: Vec3::ZERO }
    }

    /// Fills this empty feature from `convex`, for the unit vector `direction`.
    #[inline]
    pub fn find(&mut self, convex: &Convex, direction: Vec3) {
        match convex.core {
            Core::Point => self.corners.push(Vec3::ZERO),
            Core::Segment { half_height } => self.set_upright_edge(Vec3::ZERO, half_height),
            Core::Cuboid(half) => self.set_cuboid_face(half, direction),
            Core::Cylinder { half_height, radius } => {
                self.set_cylinder(half_height, radius, direction, direction.y.abs() > FRAC_1_SQRT_2);
            }
            Core::Hull(hull) => {
                let (normal, corners) = hull.face_towards(direction);
                for &corner in corners {
                    self.corners.push(corner);
                }
                self.normal = if corners.len() > 2 { normal } else { Vec3::ZERO };
            }
            Core::Oval(oval) => self.set_oval(oval, direction),
            Core::Triangle(triangle) => {
                let facing =
                    if triangle.normal.dot(direction) < 0.0 { triangle.flipped() } else { *triangle };
                self.set_corners(facing.corners);
                self.normal = facing.normal;
            }
        }
    }

    #[inline]
    pub fn find_posed(&mut self, convex: &Posed, direction: Vec3) {
        self.find(&convex.local, convex.axes.transpose_mul_vec3(direction));
        self.normal = convex.axes * self.normal;
        for corner in &mut self.corners {
            *corner = convex.place(*corner);
        }
    }

    /// The edge whose lower end is furthest along `direction`, if there is any edge.
    pub fn leading_edge(&self, direction: Vec3) -> Option<[Vec3; 2]> {
        let (mut from, mut best, mut top) = (*self.corners.last()?, None, f32::NEG_INFINITY);
        for &to in &self.corners {
            let height = direction.dot(from).min(direction.dot(to));
            if height > top && from != to {
                (best, top) = (Some([from, to]), height);
            }
            from = to;
        }
        best
    }

    #[inline(always)]
    fn set_corners<const N: usize>(&mut self, corners: [Vec3; N]) {
        for corner in corners {
            self.corners.push(corner);
        }
    }

    fn set_upright_edge(&mut self, middle: Vec3, half_height: f32) {
        self.set_corners([middle - Vec3::Y * half_height, middle + Vec3::Y * half_height]);
    }

    fn set_cuboid_face(&mut self, half: Vec3, direction: Vec3) {
        let axis = largest_axis(direction.abs());
        let sign = 1.0_f32.copysign(direction[axis]);
        self.normal = Vec3::AXES[axis] * sign;
        let middle = self.normal * half;
        let (u, v) = (Vec3::AXES[(axis + 1) % 3] * half * sign, Vec3::AXES[(axis + 2) % 3] * half);
        self.set_corners([middle + u + v, middle - u + v, middle - u - v, middle + u - v]);
    }

    /// A cap stands in as an octagon with one corner at the lowest point of the rim, or as a kite if it rocks.
    fn set_cylinder(&mut self, half_height: f32, radius: f32, direction: Vec3, on_cap: bool) {
        let outward = across_y(direction).unwrap_or(Vec3::X);
        if !on_cap && half_height > 0.0 {
            return self.set_upright_edge(outward * radius, half_height);
        }
        self.normal = Vec3::Y * 1.0_f32.copysign(direction.y);
        let middle = self.normal * half_height;
        let tilt = outward.dot(direction);
        let u = if tilt > LEVEL_CAP { outward } else { Vec3::X } * radius;
        let v = self.normal.cross(u);
        let (uv, vu) = ((u + v) * FRAC_1_SQRT_2, (v - u) * FRAC_1_SQRT_2);
        let rim = |offset: Vec3| middle + offset;
        if ROCKING.contains(&tilt) {
            let tangent = ROCKING_ROOM / tilt;
            let cosine = 1.0 / (1.0 + tangent * tangent).sqrt();
            return self.set_corners([
                rim(u),
                rim((u + v * tangent) * cosine),
                rim(-u),
                rim((u - v * tangent) * cosine),
            ]);
        }
        self.set_corners([rim(u), rim(uv), rim(v), rim(vu), rim(-u), rim(-uv), rim(-v), rim(-vu)]);
    }

    #[inline(never)]
    fn set_oval(&mut self, oval: &Oval, direction: Vec3) {
        let unstretched = oval.matrix.transpose_mul_vec3(direction).normalize_or_zero();
        if let Core::Cylinder { half_height, radius } = oval.base.core {
            let facing_cap = oval.stretch_normal(Vec3::Y).dot(direction).abs();
            let facing_side = oval.matrix.y_axis.normalize_or_zero().cross(direction).length();
            self.set_cylinder(half_height, radius, unstretched, facing_cap > facing_side);
        } else {
            self.find(&oval.base, unstretched);
        }
        self.normal = oval.stretch_normal(self.normal);
        for corner in &mut self.corners {
            *corner = oval.matrix * (*corner + unstretched * oval.base.radius);
        }
    }
}

impl Convex<'_> {
    /// The normal of the flat face that best meets `direction`, if the piece has any.
    pub fn face_normal(&self, direction: Vec3) -> Option<Vec3> {
        let signed = |axis: usize| Vec3::AXES[axis] * 1.0_f32.copysign(direction[axis]);
        match self.core {
            Core::Point | Core::Segment { .. } => None,
            Core::Cuboid(_) => Some(signed(largest_axis(direction.abs()))),
            Core::Cylinder { .. } => Some(signed(1)),
            Core::Hull(hull) => Some(hull.face_towards(direction).0),
            Core::Triangle(triangle) => {
                Some(triangle.normal * 1.0_f32.copysign(triangle.normal.dot(direction)))
            }
            Core::Oval(oval) => {
                Some(oval.stretch_normal(oval.base.face_normal(oval.matrix.transpose_mul_vec3(direction))?))
            }
        }
    }
}
