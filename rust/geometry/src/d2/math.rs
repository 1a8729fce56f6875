//! Vectors, rotations and inertia in the plane.

use std::ops::Mul;

use bytemuck::{Pod, Zeroable};
use glam::{Mat2, Vec2};

use crate::{Dimension, Matrix, Rotation};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct D2;

impl Dimension for D2 {
    const AXES: usize = 2;

    type Vector = Vec2;
    type Angular = f32;
    type Rotation = Rot2;
    type Matrix = Mat2;
    type Inertia = f32;
    type NodeAlignment = ();
    type Shape = super::Shape2;

    #[inline]
    fn cross(a: Vec2, b: Vec2) -> f32 {
        a.perp_dot(b)
    }

    #[inline]
    fn cross_angular(spin: f32, arm: Vec2) -> Vec2 {
        arm.perp() * spin
    }

    #[inline]
    fn point_inertia(arm: Vec2) -> f32 {
        arm.length_squared()
    }

    #[inline]
    fn rotate_inertia(inertia: f32, _: Rot2) -> f32 {
        inertia
    }

    #[inline]
    fn apply_inertia(inertia: f32, angular: f32) -> f32 {
        inertia * angular
    }
}

/// A rotation from +x toward +y.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Rot2 {
    pub cos: f32,
    pub sin: f32,
}

impl Mul for Rot2 {
    type Output = Self;

    #[inline]
    fn mul(self, inner: Self) -> Self {
        let Vec2 { x: cos, y: sin } = self.rotate(Vec2::new(inner.cos, inner.sin));
        Self { cos, sin }
    }
}

impl Rotation<D2> for Rot2 {
    const IDENTITY: Self = Self { cos: 1.0, sin: 0.0 };

    #[inline]
    fn from_turn(angle: f32) -> Self {
        let (sin, cos) = crate::dimension::sin_cos(angle);
        Self { cos, sin }
    }

    #[inline]
    fn to_turn(self) -> f32 {
        libm::atan2f(self.sin, self.cos)
    }

    #[inline]
    fn to_small_turn(self) -> f32 {
        if self.cos >= 0.0 { self.sin } else { (1.0 - self.cos).copysign(self.sin) }
    }

    #[inline]
    fn rotate(self, vector: Vec2) -> Vec2 {
        vector * self.cos + vector.perp() * self.sin
    }

    #[inline]
    fn inverse(self) -> Self {
        Self { cos: self.cos, sin: -self.sin }
    }

    #[inline]
    fn normalize(self) -> Self {
        let Vec2 { x: cos, y: sin } = Vec2::new(self.cos, self.sin).normalize();
        Self { cos, sin }
    }

    #[inline]
    fn to_matrix(self) -> Mat2 {
        Mat2::from_cols_array(&[self.cos, self.sin, -self.sin, self.cos])
    }
}

impl Matrix<D2> for Mat2 {
    const IDENTITY: Self = Self::IDENTITY;

    #[inline]
    fn apply(&self, vector: Vec2) -> Vec2 {
        *self * vector
    }

    #[inline]
    fn column(&self, axis: usize) -> Vec2 {
        self.col(axis)
    }

    #[inline]
    fn inverse(&self) -> Self {
        self.inverse()
    }

    #[inline]
    fn determinant(&self) -> f32 {
        self.determinant()
    }

    #[inline]
    fn split(&self) -> Option<(Rot2, Self)> {
        let x = self.x_axis.try_normalize()?;
        let rotation = Rot2 { cos: x.x, sin: x.y };
        let stretch = Self::from_cols(Vec2::new(x.dot(self.x_axis), 0.0), rotation.unrotate(self.y_axis));
        Some((rotation, crate::dimension::checked_stretch::<D2>(stretch)?))
    }
}
