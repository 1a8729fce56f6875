//! A linear and an angular part together.

use std::ops::{Add, AddAssign, Mul, Sub};

use impetus_geometry::{Dimension, Linear};

/// A velocity with its spin, a force with its torque, or a small move with its turn.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Twist<D: Dimension> {
    pub linear: D::Vector,
    pub angular: D::Angular,
}

impl<D: Dimension> Twist<D> {
    pub const ZERO: Self = Self::new(D::Vector::ZERO, D::Angular::ZERO);

    #[inline(always)]
    pub const fn new(linear: D::Vector, angular: D::Angular) -> Self {
        Self { linear, angular }
    }

    /// A force or impulse that acts at `arm` from the centre of mass.
    #[inline]
    pub fn acting_at(linear: D::Vector, arm: D::Vector) -> Self {
        Self::new(linear, D::cross(arm, linear))
    }

    /// The velocity of the point at `arm` from the centre of mass.
    #[inline]
    pub fn at(&self, arm: D::Vector) -> D::Vector {
        self.linear + D::cross_angular(self.angular, arm)
    }

    /// Of a wrench on a twist.
    #[inline]
    pub fn power(&self, other: &Self) -> f32 {
        self.linear.dot(other.linear) + self.angular.dot(other.angular)
    }

    #[inline]
    pub fn is_finite(&self) -> bool {
        self.linear.is_finite() && self.angular.is_finite()
    }
}

impl<D: Dimension> Add for Twist<D> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.linear + other.linear, self.angular + other.angular)
    }
}

impl<D: Dimension> AddAssign for Twist<D> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<D: Dimension> Sub for Twist<D> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.linear - other.linear, self.angular - other.angular)
    }
}

impl<D: Dimension> Mul<f32> for Twist<D> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        Self::new(self.linear * factor, self.angular * factor)
    }
}
