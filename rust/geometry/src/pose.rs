//! Rigid and affine placements.

use std::ops::Mul;

use crate::{Dimension, Linear, Matrix, Rotation};

/// A rotation followed by a translation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose<D: Dimension> {
    pub position: D::Vector,
    pub rotation: D::Rotation,
}

impl<D: Dimension> Pose<D> {
    pub const IDENTITY: Self = Self::at(D::Vector::ZERO);

    #[inline]
    pub const fn new(position: D::Vector, rotation: D::Rotation) -> Self {
        Self { position, rotation }
    }

    #[inline]
    pub const fn at(position: D::Vector) -> Self {
        Self { position, rotation: D::Rotation::IDENTITY }
    }

    #[inline]
    pub fn transform_point(&self, point: D::Vector) -> D::Vector {
        self.rotation.rotate(point) + self.position
    }

    #[inline]
    pub fn untransform_point(&self, point: D::Vector) -> D::Vector {
        self.rotation.unrotate(point - self.position)
    }

    /// This pose as seen from `frame`.
    #[inline]
    pub fn relative_to(&self, frame: &Self) -> Self {
        Self::new(frame.untransform_point(self.position), frame.rotation.inverse() * self.rotation)
    }

    #[inline]
    pub fn translated(&self, offset: D::Vector) -> Self {
        Self::new(self.position + offset, self.rotation)
    }
}

impl<D: Dimension> Mul for Pose<D> {
    type Output = Self;

    #[inline]
    fn mul(self, inner: Self) -> Self {
        Self::new(self.transform_point(inner.position), self.rotation * inner.rotation)
    }
}

/// A placement that may also scale, shear and mirror, like Godot's `Transform2D` and `Transform3D`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform<D: Dimension> {
    pub basis: D::Matrix,
    pub origin: D::Vector,
}

impl<D: Dimension> Transform<D> {
    pub const IDENTITY: Self = Self::at(D::Vector::ZERO);

    #[inline]
    pub const fn at(origin: D::Vector) -> Self {
        Self { basis: D::Matrix::IDENTITY, origin }
    }

    #[inline]
    pub fn transform_point(&self, point: D::Vector) -> D::Vector {
        self.basis.apply(point) + self.origin
    }

    /// The rigid part, and the stretch to bake into a shape. `None` if singular or not finite.
    #[inline]
    pub fn split(&self) -> Option<(Pose<D>, D::Matrix)> {
        let (rotation, stretch) = self.basis.split()?;
        self.origin.is_finite().then_some((Pose::new(self.origin, rotation), stretch))
    }
}

impl<D: Dimension> From<Pose<D>> for Transform<D> {
    #[inline]
    fn from(pose: Pose<D>) -> Self {
        Self { basis: pose.rotation.to_matrix(), origin: pose.position }
    }
}

impl<D: Dimension> Mul for Transform<D> {
    type Output = Self;

    #[inline]
    fn mul(self, inner: Self) -> Self {
        Self { basis: self.basis * inner.basis, origin: self.transform_point(inner.origin) }
    }
}
