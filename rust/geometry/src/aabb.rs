//! Axis-aligned bounding boxes.

use std::marker::PhantomData;

use crate::{Dimension, Linear, Matrix, Pose, Position, Rotation, Vector};

/// A closed box: boxes that touch overlap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb<D: Dimension, P = <D as Dimension>::Vector> {
    pub min: P,
    pub max: P,
    dimension: PhantomData<D>,
}

impl<D: Dimension, P: Position<D::Vector>> Aabb<D, P> {
    /// Half the side of the box that stands in for an unbounded shape. Its area is still finite.
    pub const HUGE: f32 = 1e15;

    #[inline]
    pub fn new(min: P, max: P) -> Self {
        Self { min, max, dimension: PhantomData }
    }

    /// Overlaps nothing, and changes nothing in a union.
    #[inline]
    pub fn empty() -> Self {
        let far = D::Vector::splat(f32::INFINITY);
        Self::new(P::from_origin(far), P::from_origin(-far))
    }

    /// The bounds of a world boundary.
    #[inline]
    pub fn everything() -> Self {
        Self::around(P::ORIGIN, D::Vector::splat(Self::HUGE))
    }

    #[inline]
    pub fn around(centre: P, half_extents: D::Vector) -> Self {
        Self::new(centre - half_extents, centre + half_extents)
    }

    #[inline]
    pub fn of_points(points: impl IntoIterator<Item = P>) -> Self {
        points.into_iter().fold(Self::empty(), |all, point| all.union(&Self::new(point, point)))
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        !self.min.is_nowhere_above(self.max)
    }

    #[inline]
    pub fn is_unbounded(&self) -> bool {
        self.half_extents().max_element() > 0.5 * Self::HUGE
    }

    #[inline]
    pub fn centre(&self) -> P {
        self.min.midway(self.max)
    }

    #[inline]
    pub fn half_extents(&self) -> D::Vector {
        (self.max - self.min) * 0.5
    }

    #[inline]
    pub fn union(&self, other: &Self) -> Self {
        Self::new(self.min.lowest(other.min), self.max.highest(other.max))
    }

    #[inline]
    pub fn grown(&self, margin: f32) -> Self {
        Self::new(self.min - D::Vector::splat(margin), self.max + D::Vector::splat(margin))
    }

    #[inline]
    pub fn translated(&self, offset: D::Vector) -> Self {
        Self::new(self.min + offset, self.max + offset)
    }

    /// Everything that the box passes through on its way along `motion`.
    #[inline]
    pub fn swept(&self, motion: D::Vector) -> Self {
        self.union(&self.translated(motion))
    }

    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        self.min.is_nowhere_above(other.max) & other.min.is_nowhere_above(self.max)
    }

    #[inline]
    pub fn contains(&self, other: &Self) -> bool {
        self.min.is_nowhere_above(other.min) & other.max.is_nowhere_above(self.max)
    }

    /// The smallest box of floats that holds it.
    #[inline]
    pub fn rounded(&self) -> Aabb<D> {
        Aabb::new(self.min.bracket()[0], self.max.bracket()[1])
    }

    /// In a frame with the same axes at `origin`.
    #[inline]
    pub fn seen_from(&self, origin: P) -> Aabb<D> {
        Aabb::new(self.min - origin, self.max - origin)
    }

    /// The bounds of this box, which must not be empty, as seen from `frame`.
    #[inline]
    pub fn relative_to(&self, frame: &Pose<D, P>) -> Aabb<D> {
        self.seen_from(frame.position).mapped(&frame.rotation.inverse().to_matrix())
    }
}

impl<D: Dimension> Aabb<D> {
    /// Undoes `seen_from`.
    #[inline]
    pub fn at<P: Position<D::Vector>>(&self, origin: P) -> Aabb<D, P> {
        Aabb::new(origin + self.min, origin + self.max)
    }

    /// The bounds of this box, which must not be empty, after `matrix`.
    #[inline]
    pub fn mapped(&self, matrix: &D::Matrix) -> Self {
        let half = self.half_extents();
        let reach =
            (0..D::AXES).fold(D::Vector::ZERO, |sum, axis| sum + matrix.column(axis).abs() * half[axis]);
        Self::around(matrix.apply(self.centre()), reach)
    }

    /// The bounds of this box, which must not be empty, placed at `pose`.
    #[inline]
    pub fn placed<P: Position<D::Vector>>(&self, pose: &Pose<D, P>) -> Aabb<D, P> {
        self.mapped(&pose.rotation.to_matrix()).at(pose.position)
    }
}
