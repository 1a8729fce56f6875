//! A double-precision vector, for the few sums in which single precision cancels.

use std::ops::{Add, Mul, Neg, Sub};

use glam::Vec3;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Precise {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

impl Precise {
    pub const ZERO: Self = Self::new(0.0, 0.0, 0.0);

    pub const fn new(x: f64, y: f64, z: f64) -> Self {
        Self { x, y, z }
    }

    pub fn rounded(self) -> Vec3 {
        Vec3::new(self.x as f32, self.y as f32, self.z as f32)
    }

    pub fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    pub fn length_squared(self) -> f64 {
        self.dot(self)
    }

    pub fn length(self) -> f64 {
        self.length_squared().sqrt()
    }

    pub fn try_normalize(self) -> Option<Self> {
        let scale = 1.0 / self.length();
        (scale.is_finite() && scale > 0.0).then(|| self * scale)
    }
}

impl From<Vec3> for Precise {
    fn from(vector: Vec3) -> Self {
        Self::new(vector.x.into(), vector.y.into(), vector.z.into())
    }
}

impl Add for Precise {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl Sub for Precise {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl Neg for Precise {
    type Output = Self;

    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

impl Mul<f64> for Precise {
    type Output = Self;

    fn mul(self, scale: f64) -> Self {
        Self::new(self.x * scale, self.y * scale, self.z * scale)
    }
}
