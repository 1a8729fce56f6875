//! Vectors, rotations and inertia in space.

use glam::{Mat3, Quat, Vec3};

use crate::{Dimension, Matrix, Rotation};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct D3;

impl Dimension for D3 {
    const AXES: usize = 3;

    type Vector = Vec3;
    type Angular = Vec3;
    type Rotation = Quat;
    type Matrix = Mat3;
    type Inertia = Mat3;
    type NodeAlignment = impetus_base::CacheLine;
    type Shape = super::Shape3;

    #[inline]
    fn cross(a: Vec3, b: Vec3) -> Vec3 {
        a.cross(b)
    }

    #[inline]
    fn cross_angular(spin: Vec3, arm: Vec3) -> Vec3 {
        spin.cross(arm)
    }

    #[inline]
    fn point_inertia(arm: Vec3) -> Mat3 {
        Mat3::IDENTITY * arm.length_squared() - Mat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z)
    }

    #[inline]
    fn rotate_inertia(inertia: Mat3, rotation: Quat) -> Mat3 {
        let axes = Mat3::from_quat(rotation);
        axes * inertia * axes.transpose()
    }

    #[inline]
    fn apply_inertia(inertia: Mat3, angular: Vec3) -> Vec3 {
        inertia * angular
    }
}

impl Rotation<D3> for Quat {
    const IDENTITY: Self = Self::IDENTITY;

    #[inline]
    fn from_turn(turn: Vec3) -> Self {
        let angle = turn.length();
        let (sin, cos) = crate::dimension::sin_cos(0.5 * angle);
        let axis = turn * if angle > 0.0 { sin / angle } else { 0.5 };
        Self::from_xyzw(axis.x, axis.y, axis.z, cos)
    }

    #[inline]
    fn to_turn(self) -> Vec3 {
        let sin = self.xyz().length();
        let scale = if sin > 0.0 { 2.0 * libm::atan2f(sin, self.w.abs()) / sin } else { 2.0 };
        self.xyz() * scale.copysign(self.w)
    }

    #[inline]
    fn to_small_turn(self) -> Vec3 {
        self.xyz() * 2.0_f32.copysign(self.w)
    }

    #[inline]
    fn rotate(self, vector: Vec3) -> Vec3 {
        let twice = self.xyz().cross(vector) * 2.0;
        vector + twice * self.w + self.xyz().cross(twice)
    }

    #[inline]
    fn inverse(self) -> Self {
        self.conjugate()
    }

    #[inline]
    fn normalize(self) -> Self {
        self.normalize()
    }

    #[inline]
    fn to_matrix(self) -> Mat3 {
        Mat3::from_quat(self)
    }
}

impl Matrix<D3> for Mat3 {
    const IDENTITY: Self = Self::IDENTITY;

    #[inline]
    fn apply(&self, vector: Vec3) -> Vec3 {
        *self * vector
    }

    #[inline]
    fn column(&self, axis: usize) -> Vec3 {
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
    fn split(&self) -> Option<(Quat, Self)> {
        /// The squared error of axes that differ from square ones only by rounding.
        const RIGID: f32 = 1e-11;
        // Most are plain rotations, which are spared three square roots in a row.
        let [x, y, z] = [self.x_axis, self.y_axis, self.z_axis];
        let squareness = Vec3::new(x.dot(x) - 1.0, y.dot(y) - 1.0, x.dot(y));
        if squareness.length_squared() + (x.cross(y) - z).length_squared() < RIGID {
            return Some((Quat::from_mat3(self).normalize(), Self::IDENTITY));
        }
        let x = self.x_axis.try_normalize()?;
        let z = x.cross(self.y_axis).try_normalize()?;
        let y = z.cross(x);
        let stretch = Self::from_cols(
            Vec3::new(x.dot(self.x_axis), 0.0, 0.0),
            Vec3::new(x.dot(self.y_axis), y.dot(self.y_axis), 0.0),
            Vec3::new(x.dot(self.z_axis), y.dot(self.z_axis), z.dot(self.z_axis)),
        );
        let rotation = Quat::from_mat3(&Self::from_cols(x, y, z)).normalize();
        Some((rotation, crate::dimension::checked_stretch::<D3>(stretch)?))
    }
}
