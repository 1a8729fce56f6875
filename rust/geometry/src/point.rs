//! Positions in the world. With the feature `double-precision` they have 64 bits, and all else keeps its 32: code
//! subtracts two positions first, and works with the difference. Without it, a position is a plain vector.

use std::fmt::Debug;
use std::marker::PhantomData;
use std::ops::{Add, AddAssign, Sub};

use bytemuck::{Pod, Zeroable};

use crate::{Aabb, Dimension, Pose, Transform, Vector};

pub const HAS_DOUBLES: bool = cfg!(feature = "double-precision");

#[cfg(not(feature = "double-precision"))]
pub type WorldPoint<D> = <D as Dimension>::Vector;
#[cfg(feature = "double-precision")]
pub type WorldPoint<D> = DoublePoint<<D as Dimension>::Vector>;

pub type WorldPose<D> = Pose<D, WorldPoint<D>>;
pub type WorldTransform<D> = Transform<D, WorldPoint<D>>;
pub type WorldAabb<D> = Aabb<D, WorldPoint<D>>;

/// A [`WorldPoint`], or a vector that stands for a place in some frame.
pub trait Position<V>:
    Pod
    + Debug
    + Default
    + PartialEq
    + Send
    + Sync
    + Add<V, Output = Self>
    + AddAssign<V>
    + Sub<V, Output = Self>
    + Sub<Self, Output = V>
{
    const ORIGIN: Self;

    fn from_origin(offset: V) -> Self;
    /// Too coarse to compute with, far from the origin.
    fn rounded(self) -> V;
    /// The nearest vectors below and above it.
    fn bracket(self) -> [V; 2];
    /// In 2D, the third is zero.
    fn coordinates(self) -> [f64; 3];
    fn from_coordinates(coordinates: [f64; 3]) -> Self;

    fn lowest(self, other: Self) -> Self;
    fn highest(self, other: Self) -> Self;
    fn midway(self, other: Self) -> Self;
    /// Whether no coordinate is above the same one of `other`.
    fn is_nowhere_above(self, other: Self) -> bool;
}

impl<V: Vector> Position<V> for V {
    const ORIGIN: Self = V::ZERO;

    #[inline]
    fn from_origin(offset: V) -> Self {
        offset
    }

    #[inline]
    fn rounded(self) -> V {
        self
    }

    #[inline]
    fn bracket(self) -> [V; 2] {
        [self; 2]
    }

    #[inline]
    fn coordinates(self) -> [f64; 3] {
        std::array::from_fn(|axis| self.components().get(axis).map_or(0.0, |&along| along.into()))
    }

    #[inline]
    fn from_coordinates(coordinates: [f64; 3]) -> Self {
        let mut vector = V::ZERO;
        vector.components_mut().iter_mut().zip(coordinates).for_each(|(own, along)| *own = along as f32);
        vector
    }

    #[inline]
    fn lowest(self, other: Self) -> Self {
        self.min(other)
    }

    #[inline]
    fn highest(self, other: Self) -> Self {
        self.max(other)
    }

    #[inline]
    fn midway(self, other: Self) -> Self {
        (self + other) * 0.5
    }

    #[inline]
    fn is_nowhere_above(self, other: Self) -> bool {
        self.all_at_most(other)
    }
}

/// A position of 64 bits, two of which differ by a `V`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub struct DoublePoint<V>([f64; 3], PhantomData<V>);

impl<V: Vector> DoublePoint<V> {
    #[inline]
    fn zip(self, other: Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        Self::from_coordinates(std::array::from_fn(|axis| combine(self.0[axis], other.0[axis])))
    }
}

impl<V: Vector> Position<V> for DoublePoint<V> {
    const ORIGIN: Self = Self([0.0; 3], PhantomData);

    #[inline]
    fn from_origin(offset: V) -> Self {
        Self::from_coordinates(offset.coordinates())
    }

    #[inline]
    fn rounded(self) -> V {
        V::from_coordinates(self.0)
    }

    #[inline]
    fn bracket(self) -> [V; 2] {
        let [mut below, mut above] = [self.rounded(); 2];
        for ((below, above), exact) in
            below.components_mut().iter_mut().zip(above.components_mut()).zip(self.0)
        {
            *below = if f64::from(*below) > exact { below.next_down() } else { *below };
            *above = if f64::from(*above) < exact { above.next_up() } else { *above };
        }
        [below, above]
    }

    #[inline]
    fn coordinates(self) -> [f64; 3] {
        self.0
    }

    #[inline]
    fn from_coordinates(coordinates: [f64; 3]) -> Self {
        Self(coordinates, PhantomData)
    }

    #[inline]
    fn lowest(self, other: Self) -> Self {
        self.zip(other, |a, b| if a < b { a } else { b })
    }

    #[inline]
    fn highest(self, other: Self) -> Self {
        self.zip(other, |a, b| if a > b { a } else { b })
    }

    #[inline]
    fn midway(self, other: Self) -> Self {
        self.zip(other, |a, b| 0.5 * (a + b))
    }

    #[inline]
    fn is_nowhere_above(self, other: Self) -> bool {
        (0..3).fold(true, |holds, axis| holds & (self.0[axis] <= other.0[axis]))
    }
}

impl<V: Vector> Add<V> for DoublePoint<V> {
    type Output = Self;

    #[inline]
    fn add(self, offset: V) -> Self {
        self.zip(Self::from_origin(offset), Add::add)
    }
}

impl<V: Vector> AddAssign<V> for DoublePoint<V> {
    #[inline]
    fn add_assign(&mut self, offset: V) {
        *self = *self + offset;
    }
}

impl<V: Vector> Sub<V> for DoublePoint<V> {
    type Output = Self;

    #[inline]
    fn sub(self, offset: V) -> Self {
        self + -offset
    }
}

impl<V: Vector> Sub for DoublePoint<V> {
    type Output = V;

    #[inline]
    fn sub(self, other: Self) -> V {
        self.zip(other, Sub::sub).rounded()
    }
}

/// A frame with the world's axes, for work on many positions that are near each other. Without doubles it is the
/// world's own, and costs nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Locale<D: Dimension>([WorldPoint<D>; HAS_DOUBLES as usize]);

impl<D: Dimension> Locale<D> {
    #[inline]
    pub fn near(point: WorldPoint<D>) -> Self {
        Self([point; _])
    }

    #[inline]
    pub fn local(&self, point: WorldPoint<D>) -> D::Vector {
        self.0.first().map_or(point.rounded(), |&origin| point - origin)
    }

    #[inline]
    pub fn world(&self, local: D::Vector) -> WorldPoint<D> {
        self.0.first().map_or(Position::from_origin(local), |&origin| origin + local)
    }

    #[inline]
    pub fn local_pose(&self, pose: &WorldPose<D>) -> Pose<D> {
        Pose::new(self.local(pose.position), pose.rotation)
    }

    #[inline]
    pub fn local_bounds(&self, bounds: &WorldAabb<D>) -> Aabb<D> {
        Aabb::new(self.local(bounds.min), self.local(bounds.max))
    }

    #[inline]
    pub fn world_bounds(&self, bounds: &Aabb<D>) -> WorldAabb<D> {
        Aabb::new(self.world(bounds.min), self.world(bounds.max))
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    #[test]
    fn a_far_point_keeps_a_small_offset_and_lies_within_its_bracket() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let far = DoublePoint::<Vec3>::from_coordinates([(); 3].map(|()| 2e6 * random.f64() - 1e6));
            let offset = Vec3::from_array([(); 3].map(|()| random.f32() - 0.5));
            assert!(((far + offset) - far).abs_diff_eq(offset, 1e-9));
            let [below, above] = far.bracket();
            assert!(DoublePoint::from_origin(below).is_nowhere_above(far));
            assert!(far.is_nowhere_above(DoublePoint::from_origin(above)));
            assert!((above - below).max_element() <= 0.0625);
        }
    }
}
