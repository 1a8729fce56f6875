//! A pixel, a cell or an offset between two.

use std::ops::{Add, AddAssign, Sub};

use glam::Vec2;

/// Wide enough that no sum of 32-bit positions, sizes and moves overflows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Point {
    pub x: i64,
    pub y: i64,
}

impl Point {
    pub const ZERO: Self = Self::new(0, 0);
    pub const ONE: Self = Self::new(1, 1);
    pub const DOWN: Self = Self::new(0, 1);

    pub const fn new(x: i64, y: i64) -> Self {
        Self { x, y }
    }

    pub fn splat(both: i64) -> Self {
        Self::new(both, both)
    }

    pub fn map(self, change: impl Fn(i64) -> i64) -> Self {
        Self::new(change(self.x), change(self.y))
    }

    pub fn zip(self, other: Self, combine: impl Fn(i64, i64) -> i64) -> Self {
        Self::new(combine(self.x, other.x), combine(self.y, other.y))
    }

    pub fn as_vec2(self) -> Vec2 {
        Vec2::new(self.x as f32, self.y as f32)
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.zip(other, i64::add)
    }
}

impl AddAssign for Point {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.zip(other, i64::sub)
    }
}
