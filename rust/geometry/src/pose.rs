//! Rigid and affine placements. `P` is a vector within some frame, and a `WorldPoint` in the world.

use std::ops::Mul;

use crate::{Dimension, Linear, Matrix, Position, Rotation};

/// A rotation followed by a translation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose<D: Dimension, P = <D as Dimension>::Vector> {
    pub position: P,
    pub rotation: D::Rotation,
}

impl<D: Dimension, P: Position<D::Vector>> Pose<D, P> {
    pub const IDENTITY: Self = Self::at(P::ORIGIN);

    #[inline]
    pub const fn new(position: P, rotation: D::Rotation) -> Self {
        Self { position, rotation }
    }

    #[inline]
    pub const fn at(position: P) -> Self {
        Self { position, rotation: D::Rotation::IDENTITY }
    }

    #[inline]
    pub fn transform_point(&self, point: D::Vector) -> P {
        self.position + self.rotation.rotate(point)
    }

    #[inline]
    pub fn untransform_point(&self, point: P) -> D::Vector {
        self.rotation.unrotate(point - self.position)
    }

    /// This pose as seen from `frame`.
    #[inline]
    pub fn relative_to(&self, frame: &Self) -> Pose<D> {
        Pose::new(frame.untransform_point(self.position), frame.rotation.inverse() * self.rotation)
    }

    /// In a frame with the same axes at `origin`.
    #[inline]
    pub fn seen_from(&self, origin: P) -> Pose<D> {
        Pose::new(self.position - origin, self.rotation)
    }

    #[inline]
    pub fn translated(&self, offset: D::Vector) -> Self {
        Self::new(self.position + offset, self.rotation)
    }
}

impl<D: Dimension, P: Position<D::Vector>> Mul<Pose<D>> for Pose<D, P> {
    type Output = Self;

    #[inline]
    fn mul(self, inner: Pose<D>) -> Self {
        Self::new(self.transform_point(inner.position), self.rotation * inner.rotation)
    }
}

/// A placement that may also scale, shear and mirror, like Godot's `Transform2D` and `Transform3D`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform<D: Dimension, P = <D as Dimension>::Vector> {
    pub basis: D::Matrix,
    pub origin: P,
}

impl<D: Dimension, P: Position<D::Vector>> Transform<D, P> {
    pub const IDENTITY: Self = Self::at(P::ORIGIN);

    #[inline]
    pub const fn at(origin: P) -> Self {
        Self { basis: D::Matrix::IDENTITY, origin }
    }

    #[inline]
    pub fn transform_point(&self, point: D::Vector) -> P {
        self.origin + self.basis.apply(point)
    }

    /// In a frame with the same axes at `origin`.
    #[inline]
    pub fn seen_from(&self, origin: P) -> Transform<D> {
        Transform { basis: self.basis, origin: self.origin - origin }
    }

    /// The rigid part, and the stretch to bake into a shape. `None` if singular or not finite.
    #[inline]
    pub fn split(&self) -> Option<(Pose<D, P>, D::Matrix)> {
        let (rotation, stretch) = self.basis.split()?;
        self.origin.rounded().is_finite().then_some((Pose::new(self.origin, rotation), stretch))
    }
}

impl<D: Dimension, P> From<Pose<D, P>> for Transform<D, P> {
    #[inline]
    fn from(pose: Pose<D, P>) -> Self {
        Self { basis: pose.rotation.to_matrix(), origin: pose.position }
    }
}

impl<D: Dimension, P: Position<D::Vector>> Mul<Transform<D>> for Transform<D, P> {
    type Output = Self;

    #[inline]
    fn mul(self, inner: Transform<D>) -> Self {
        Self { basis: self.basis * inner.basis, origin: self.transform_point(inner.origin) }
    }
}
