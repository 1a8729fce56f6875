//! A convex piece as the algorithms see it: a core, swollen by a radius.

use glam::{Mat3, Vec3};

use super::D3;
use super::hull::Hull;
use super::oval::Oval;
use super::triangle::Triangle;
use crate::{Aabb, Pose};

#[derive(Clone, Copy, Debug)]
pub enum Core<'a> {
    Point,
    /// Along y.
    Segment {
        half_height: f32,
    },
    /// By its half extents.
    Cuboid(Vec3),
    /// Along y.
    Cylinder {
        half_height: f32,
        radius: f32,
    },
    Hull(&'a Hull),
    Oval(&'a Oval),
    Triangle(&'a Triangle),
}

#[derive(Clone, Copy, Debug)]
pub struct Convex<'a> {
    pub core: Core<'a>,
    /// Zero unless the core is a point or a segment.
    pub radius: f32,
}

impl<'a> From<Core<'a>> for Convex<'a> {
    fn from(core: Core<'a>) -> Self {
        Self { core, radius: 0.0 }
    }
}

impl Convex<'_> {
    /// A point of the core that lies furthest along `direction`.
    #[inline(always)]
    pub fn support(&self, direction: Vec3) -> Vec3 {
        match self.core {
            Core::Point => Vec3::ZERO,
            Core::Segment { half_height } => Vec3::new(0.0, half_height.copysign(direction.y), 0.0),
            Core::Cuboid(half) => half.copysign(direction),
            Core::Cylinder { half_height, radius } => {
                let rim = across_y(direction).map_or(Vec3::ZERO, |outward| outward * radius);
                rim.with_y(half_height.copysign(direction.y))
            }
            Core::Hull(hull) => hull.support(direction),
            Core::Oval(oval) => oval.support(direction),
            Core::Triangle(triangle) => triangle.support(direction),
        }
    }

    /// Like `support`, with the number of that corner. On a cylinder it is the number of the cap.
    #[inline(always)]
    pub fn numbered_support(&self, direction: Vec3) -> (Vec3, u16) {
        let number = match self.core {
            Core::Hull(hull) => {
                let index = hull.furthest(direction);
                return (hull.vertices()[index], index.min(u16::MAX.into()) as u16);
            }
            Core::Triangle(triangle) => {
                let index = triangle.furthest(direction);
                return (triangle.corners[index], index as u16);
            }
            Core::Cuboid(_) => direction.is_negative_bitmask() as u16,
            Core::Segment { .. } | Core::Cylinder { .. } => direction.y.is_sign_negative().into(),
            Core::Point | Core::Oval(_) => 0,
        };
        (self.support(direction), number)
    }

    /// The corner of the core that has this number, if there is one.
    #[inline(always)]
    pub fn corner(&self, number: usize) -> Option<Vec3> {
        let sign = |bit: usize| f32::from_bits(1.0_f32.to_bits() | (number as u32 >> bit) << 31);
        match self.core {
            Core::Point => (number == 0).then_some(Vec3::ZERO),
            Core::Segment { half_height } => (number < 2).then(|| Vec3::Y * (half_height * sign(0))),
            Core::Cuboid(half) => (number < 8).then(|| half * Vec3::new(sign(0), sign(1), sign(2))),
            Core::Hull(hull) => hull.vertices().get(number).copied(),
            Core::Triangle(triangle) => triangle.corners.get(number).copied(),
            Core::Cylinder { .. } | Core::Oval(_) => None,
        }
    }

    /// A point well inside.
    #[inline(always)]
    pub fn centre(&self) -> Vec3 {
        match self.core {
            Core::Hull(hull) => hull.moments.centre,
            Core::Triangle(triangle) => triangle.centre(),
            _ => Vec3::ZERO,
        }
    }

    /// The radius of the largest ball about the centre that fits inside.
    #[inline]
    pub fn inner_radius(&self) -> f32 {
        match self.core {
            Core::Point | Core::Segment { .. } => self.radius,
            Core::Cuboid(half) => half.min_element(),
            Core::Cylinder { half_height, radius } => half_height.min(radius),
            Core::Hull(hull) => hull.inner_radius,
            Core::Triangle(_) => 0.0,
            Core::Oval(oval) => oval.inner_radius,
        }
    }

    /// A rough measure, by which to tell the larger of two pieces.
    pub fn size(&self) -> f32 {
        match self.core {
            Core::Point | Core::Triangle(_) => 0.0,
            Core::Segment { half_height } => half_height,
            Core::Cuboid(half) => half.element_sum(),
            Core::Cylinder { half_height, radius } => half_height + radius,
            Core::Hull(hull) => hull.outer_radius,
            Core::Oval(oval) => oval.inner_radius,
        }
    }

    pub fn contains(&self, point: Vec3) -> bool {
        match self.core {
            Core::Point | Core::Segment { .. } => {
                let half_height = self.support(Vec3::Y).y;
                let offset = point.with_y((point.y.abs() - half_height).max(0.0));
                offset.length_squared() <= self.radius * self.radius
            }
            Core::Cuboid(half) => point.abs().cmple(half).all(),
            Core::Cylinder { half_height, radius } => {
                point.y.abs() <= half_height && point.with_y(0.0).length_squared() <= radius * radius
            }
            Core::Hull(hull) => hull.contains(point),
            Core::Triangle(_) => false,
            Core::Oval(oval) => oval.base.contains(oval.inverse * point),
        }
    }
}

/// The unit vector along the part of `direction` that is square to y.
#[inline(always)]
pub fn across_y(direction: Vec3) -> Option<Vec3> {
    let squared = direction.x * direction.x + direction.z * direction.z;
    (squared > 1e-30).then(|| direction.with_y(0.0) * (1.0 / squared.sqrt()))
}

/// The index of the largest component.
pub fn largest_axis(vector: Vec3) -> usize {
    let first = usize::from(vector.y > vector.x);
    if vector.z > vector.x.max(vector.y) { 2 } else { first }
}

/// A convex piece in the frame of another shape.
#[derive(Clone, Copy, Debug)]
pub struct Posed<'a> {
    pub local: Convex<'a>,
    pub radius: f32,
    pub axes: Mat3,
    pub origin: Vec3,
}

impl<'a> Posed<'a> {
    pub fn new(local: Convex<'a>, pose: &Pose<D3>) -> Self {
        Self { local, radius: local.radius, axes: Mat3::from_quat(pose.rotation), origin: pose.position }
    }

    pub fn unturned(local: Convex<'a>, origin: Vec3) -> Self {
        Self { local, radius: local.radius, axes: Mat3::IDENTITY, origin }
    }

    pub fn translated(&self, offset: Vec3) -> Self {
        Self { origin: self.origin + offset, ..*self }
    }

    #[inline(always)]
    pub fn place(&self, point: Vec3) -> Vec3 {
        self.axes * point + self.origin
    }

    /// A point of the core that lies furthest along `direction`.
    #[inline(always)]
    pub fn support(&self, direction: Vec3) -> Vec3 {
        if let Core::Segment { half_height } = self.local.core {
            return self.origin + self.axes.y_axis * half_height.copysign(self.axes.y_axis.dot(direction));
        }
        self.place(self.local.support(self.axes.transpose_mul_vec3(direction)))
    }

    #[inline(always)]
    pub fn centre(&self) -> Vec3 {
        if let Core::Hull(_) | Core::Triangle(_) = self.local.core {
            self.place(self.local.centre())
        } else {
            self.origin
        }
    }

    pub fn bounds(&self) -> Aabb<D3> {
        let rows = self.axes.transpose();
        let reach = |sign: f32| {
            let along = |row: Vec3| self.local.support(row * sign).dot(row);
            Vec3::new(along(rows.x_axis), along(rows.y_axis), along(rows.z_axis))
        };
        let core = match self.local.core {
            Core::Point => Aabb::new(Vec3::ZERO, Vec3::ZERO),
            Core::Segment { half_height } => Aabb::around(Vec3::ZERO, self.axes.y_axis.abs() * half_height),
            Core::Cuboid(half) => Aabb::around(Vec3::ZERO, self.axes.abs() * half),
            Core::Cylinder { .. } | Core::Oval(_) => Aabb::around(Vec3::ZERO, reach(1.0)),
            Core::Hull(hull) => hull.bounds(&rows),
            Core::Triangle(_) => Aabb::new(reach(-1.0), reach(1.0)),
        };
        core.grown(self.radius).translated(self.origin)
    }
}

/// The corners of each face of a box, anticlockwise from outside.
#[inline(always)]
pub fn cuboid_faces(half: Vec3) -> impl Iterator<Item = [Vec3; 4]> {
    let sides = Mat3::from_diagonal(half);
    (0..3).flat_map(move |axis| {
        let [out, u, v] = [0, 1, 2].map(|next| sides.col((axis + next) % 3));
        [
            [out - u - v, out + u - v, out + u + v, out - u + v],
            [-out - u - v, -out - u + v, -out + u + v, -out + u - v],
        ]
    })
}
