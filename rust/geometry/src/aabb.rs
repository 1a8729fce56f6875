//! Axis-aligned bounding boxes.

use crate::{Dimension, Linear, Matrix, Pose, Rotation, Vector};

/// A closed box: boxes that touch overlap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb<D: Dimension> {
    pub min: D::Vector,
    pub max: D::Vector,
}

impl<D: Dimension> Aabb<D> {
    /// Half the side of the box that stands in for an unbounded shape. Its area is still finite.
    pub const HUGE: f32 = 1e15;

    #[inline]
    pub fn new(min: D::Vector, max: D::Vector) -> Self {
        Self { min, max }
    }

    /// Overlaps nothing, and changes nothing in a union.
    #[inline]
    pub fn empty() -> Self {
        Self::new(D::Vector::splat(f32::INFINITY), D::Vector::splat(f32::NEG_INFINITY))
    }

    /// The bounds of a world boundary.
    #[inline]
    pub fn everything() -> Self {
        Self::around(D::Vector::ZERO, D::Vector::splat(Self::HUGE))
    }

    #[inline]
    pub fn around(centre: D::Vector, half_extents: D::Vector) -> Self {
        Self::new(centre - half_extents, centre + half_extents)
    }

    #[inline]
    pub fn of_points(points: impl IntoIterator<Item = D::Vector>) -> Self {
        points.into_iter().fold(Self::empty(), |all, point| all.union(&Self::new(point, point)))
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        !self.min.all_at_most(self.max)
    }

    #[inline]
    pub fn is_unbounded(&self) -> bool {
        self.half_extents().max_element() > 0.5 * Self::HUGE
    }

    #[inline]
    pub fn centre(&self) -> D::Vector {
        (self.min + self.max) * 0.5
    }

    #[inline]
    pub fn half_extents(&self) -> D::Vector {
        (self.max - self.min) * 0.5
    }

    #[inline]
    pub fn union(&self, other: &Self) -> Self {
        Self::new(self.min.min(other.min), self.max.max(other.max))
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
        self.min.all_at_most(other.max) & other.min.all_at_most(self.max)
    }

    #[inline]
    pub fn contains(&self, other: &Self) -> bool {
        self.min.all_at_most(other.min) & other.max.all_at_most(self.max)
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
    pub fn placed(&self, pose: &Pose<D>) -> Self {
        self.mapped(&pose.rotation.to_matrix()).translated(pose.position)
    }

    /// The bounds of this box, which must not be empty, as seen from `frame`.
    #[inline]
    pub fn relative_to(&self, frame: &Pose<D>) -> Self {
        self.translated(-frame.position).mapped(&frame.rotation.inverse().to_matrix())
    }
}
