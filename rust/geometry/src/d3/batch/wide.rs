//! Vectors, triangles and support points in lanes.

use std::ops::{Add, Mul, Neg, Sub};

use glam::Vec3;
use impetus_base::{Isa, LANES, Lanes, Mask};

use super::{Batch, Columns, in_lane};
use crate::d3::convex::{Core, Posed};

/// Above this many vertices, eight searches of a hull beat one pass over it.
const MAX_SCANNED: usize = 48;

#[derive(Clone, Copy)]
pub struct Vectors<I: Isa>([Lanes<I>; 3]);

impl<I: Isa> Vectors<I> {
    #[inline(always)]
    pub fn splat(vector: Vec3) -> Self {
        Self([Lanes::splat(vector.x), Lanes::splat(vector.y), Lanes::splat(vector.z)])
    }

    #[inline(always)]
    pub fn load([x, y, z]: &Columns) -> Self {
        Self([Lanes::from_array(*x), Lanes::from_array(*y), Lanes::from_array(*z)])
    }

    #[inline(always)]
    pub fn store(self) -> Columns {
        [self.0[0].to_array(), self.0[1].to_array(), self.0[2].to_array()]
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Lanes<I> {
        self.0[0] * other.0[0] + self.0[1] * other.0[1] + self.0[2] * other.0[2]
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        let ([a, b, c], [x, y, z]) = (self.0, other.0);
        Self([b * z - c * y, c * x - a * z, a * y - b * x])
    }

    #[inline(always)]
    pub fn select(mask: Mask<I>, Self(yes): Self, Self(no): Self) -> Self {
        Self([mask.select(yes[0], no[0]), mask.select(yes[1], no[1]), mask.select(yes[2], no[2])])
    }

    /// The point of the core of `piece` that lies furthest along each of these directions.
    #[inline(always)]
    pub fn support_of(self, piece: &Posed) -> Self {
        let origin = Self::splat(piece.origin);
        let axes =
            [Self::splat(piece.axes.x_axis), Self::splat(piece.axes.y_axis), Self::splat(piece.axes.z_axis)];
        let [x, y, z] = [self.dot(axes[0]), self.dot(axes[1]), self.dot(axes[2])];
        let [x, y, z] = match piece.local.core {
            Core::Point => return origin,
            Core::Segment { half_height } => return origin + axes[1] * Lanes::splat(half_height).copysign(y),
            Core::Cuboid(half) => {
                let Self(half) = Self::splat(half);
                [half[0].copysign(x), half[1].copysign(y), half[2].copysign(z)]
            }
            Core::Cylinder { half_height, radius } => {
                let scale = (x * x + z * z).recip_or_zero().sqrt() * radius;
                [x * scale, Lanes::splat(half_height).copysign(y), z * scale]
            }
            Core::Hull(hull) if hull.vertices().len() <= MAX_SCANNED => {
                let (mut best, mut top) = (origin, Lanes::splat(f32::NEG_INFINITY));
                for &vertex in hull.vertices() {
                    let height = Self::splat(vertex).dot(Self([x, y, z]));
                    (best, top) =
                        (Self::select(height.above(top), Self::splat(vertex), best), height.max(top));
                }
                best.0
            }
            _ => return Self::load(&support_by_lane(piece, &self.store())),
        };
        origin + axes[0] * x + axes[1] * y + axes[2] * z
    }
}

#[inline(never)]
fn support_by_lane(piece: &Posed, directions: &Columns) -> Columns {
    let points: [Vec3; LANES] = std::array::from_fn(|lane| piece.support(in_lane(directions, lane)));
    [0, 1, 2].map(|axis| points.map(|point| point[axis]))
}

macro_rules! impl_by_axis {
    ($($operator:ident::$method:ident),*) => {$(
        impl<I: Isa> $operator for Vectors<I> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, Self(other): Self) -> Self {
                Self([self.0[0].$method(other[0]), self.0[1].$method(other[1]), self.0[2].$method(other[2])])
            }
        }
    )*};
}

impl_by_axis!(Add::add, Sub::sub);

impl<I: Isa> Mul<Lanes<I>> for Vectors<I> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, scale: Lanes<I>) -> Self {
        Self([self.0[0] * scale, self.0[1] * scale, self.0[2] * scale])
    }
}

impl<I: Isa> Neg for Vectors<I> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self([-self.0[0], -self.0[1], -self.0[2]])
    }
}

pub struct Triangles<I: Isa> {
    pub corners: [Vectors<I>; 3],
    edges: [Vectors<I>; 3],
    pub normal: Vectors<I>,
    /// The lanes in use whose triangles have an area.
    pub present: Mask<I>,
}

impl<I: Isa> Triangles<I> {
    #[inline(always)]
    pub fn load(batch: &Batch) -> Self {
        let [a, b, c] = &batch.corners;
        let [a, b, c] = [Vectors::load(a), Vectors::load(b), Vectors::load(c)];
        let across = (b - a).cross(c - a);
        let squared = across.dot(across);
        let lanes = Lanes::from_array([0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
        let present = lanes.below(Lanes::splat(batch.count as f32))
            & squared.above(Lanes::splat(f32::MIN_POSITIVE))
            & squared.below(Lanes::splat(f32::MAX));
        let normal = across * present.keep(Lanes::splat(1.0) / squared.sqrt());
        Self { corners: [a, b, c], edges: [b - a, c - b, a - c], normal, present }
    }

    /// The nearest point of each triangle, and whether it is straight below or above `point`.
    #[inline(always)]
    pub fn nearest(&self, point: Vectors<I>) -> (Vectors<I>, Mask<I>) {
        let (mut nearest, mut least, mut excess) = (point, Lanes::splat(f32::INFINITY), Lanes::zero());
        for index in 0..3 {
            let (offset, edge) = (point - self.corners[index], self.edges[index]);
            let along = edge * (offset.dot(edge) / edge.dot(edge)).clamp(Lanes::zero(), Lanes::splat(1.0));
            let squared = (offset - along).dot(offset - along);
            nearest = Vectors::select(squared.below(least), self.corners[index] + along, nearest);
            least = squared.min(least);
            excess = edge.cross(self.normal).dot(offset).max(excess);
        }
        let spans = !excess.above(Lanes::zero());
        let foot = point - self.normal * self.normal.dot(point - self.corners[0]);
        (Vectors::select(spans, foot, nearest), spans)
    }
}
