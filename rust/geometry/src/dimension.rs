//! The maths that code shared by 2D and 3D may use.

use std::fmt::Debug;
use std::ops::{Add, AddAssign, Div, Index, IndexMut, Mul, MulAssign, Neg, Sub, SubAssign};

use bytemuck::Pod;

use crate::Shape;

/// Two or three dimensions.
pub trait Dimension: Copy + Debug + Default + PartialEq + Send + Sync + 'static {
    const AXES: usize;

    type Vector: Vector;
    /// An angular velocity, a torque or a small turn: a scalar in 2D.
    type Angular: Linear;
    type Rotation: Rotation<Self>;
    type Matrix: Matrix<Self>;
    /// A moment of inertia or its inverse: a scalar in 2D.
    type Inertia: Pod
        + Debug
        + PartialEq
        + Send
        + Sync
        + Add<Output = Self::Inertia>
        + Mul<f32, Output = Self::Inertia>;
    /// Of no size. A tree's node is aligned like it, so as to lie on the fewest cache lines.
    type NodeAlignment: Copy + Debug + Default + Send + Sync;
    type Shape: Shape<Self>;

    fn cross(a: Self::Vector, b: Self::Vector) -> Self::Angular;

    /// `spin × arm`: the velocity that a spin gives the point at `arm`.
    fn cross_angular(spin: Self::Angular, arm: Self::Vector) -> Self::Vector;

    /// The inertia of a unit point mass at `arm`, for the parallel-axis theorem.
    fn point_inertia(arm: Self::Vector) -> Self::Inertia;

    fn rotate_inertia(inertia: Self::Inertia, rotation: Self::Rotation) -> Self::Inertia;

    fn apply_inertia(inertia: Self::Inertia, angular: Self::Angular) -> Self::Angular;
}

/// A value that can be added, scaled and measured.
pub trait Linear:
    Pod
    + Debug
    + Default
    + PartialEq
    + Send
    + Sync
    + Add<Output = Self>
    + Sub<Output = Self>
    + Neg<Output = Self>
    + Mul<f32, Output = Self>
    + Div<f32, Output = Self>
    + Mul<Self, Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign<f32>
{
    const ZERO: Self;
    const ONE: Self;

    fn dot(self, other: Self) -> f32;

    #[inline]
    fn length_squared(self) -> f32 {
        self.dot(self)
    }

    #[inline]
    fn length(self) -> f32 {
        self.length_squared().sqrt()
    }

    #[inline]
    fn normalize_or_zero(self) -> Self {
        let scale = 1.0 / self.length();
        if scale.is_finite() && scale > 0.0 { self * scale } else { Self::ZERO }
    }

    #[inline]
    fn clamp_length_max(self, limit: f32) -> Self {
        let squared = self.length_squared();
        if squared > limit * limit { self * (limit / squared.sqrt()) } else { self }
    }

    #[inline]
    fn components(&self) -> &[f32] {
        bytemuck::cast_slice(std::slice::from_ref(self))
    }

    #[inline]
    fn components_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(std::slice::from_mut(self))
    }

    #[inline]
    fn is_finite(self) -> bool {
        self.components().iter().all(|component| component.is_finite())
    }
}

/// A point or a direction.
pub trait Vector: Linear + Index<usize, Output = f32> + IndexMut<usize> {
    /// Against Godot's default gravity: +y in 3D, -y in 2D.
    const UP: Self;

    fn splat(value: f32) -> Self;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn abs(self) -> Self;
    fn min_element(self) -> f32;
    fn max_element(self) -> f32;
    /// Whether no component is above the same one of `other`.
    fn all_at_most(self, other: Self) -> bool;
}

/// `a * b` turns by `b` first.
pub trait Rotation<D: Dimension>: Pod + Debug + PartialEq + Send + Sync + Mul<Output = Self> {
    const IDENTITY: Self;

    /// The turn about `turn`'s direction by its length in radians.
    fn from_turn(turn: D::Angular) -> Self;
    /// The shortest turn that gives this rotation.
    fn to_turn(self) -> D::Angular;
    /// Like `to_turn` for small angles, without trigonometry. Its length grows with the angle.
    fn to_small_turn(self) -> D::Angular;
    fn rotate(self, vector: D::Vector) -> D::Vector;
    fn inverse(self) -> Self;
    fn normalize(self) -> Self;
    fn to_matrix(self) -> D::Matrix;

    #[inline]
    fn unrotate(self, vector: D::Vector) -> D::Vector {
        self.inverse().rotate(vector)
    }
}

/// A linear map, which may scale, shear and mirror.
pub trait Matrix<D: Dimension>: Pod + Debug + PartialEq + Send + Sync + Mul<Output = Self> {
    const IDENTITY: Self;

    fn apply(&self, vector: D::Vector) -> D::Vector;
    fn column(&self, axis: usize) -> D::Vector;
    fn inverse(&self) -> Self;
    fn determinant(&self) -> f32;

    /// Factors the matrix as `rotation * stretch`. The stretch is triangular, holds any mirroring, and
    /// is exactly the identity if the matrix only rotates. `None` if it is singular or not finite.
    fn split(&self) -> Option<(D::Rotation, Self)>;

    /// Whether two stretches differ by no more than the rounding of a chain of node transforms.
    #[inline]
    fn same_stretch(&self, other: &Self) -> bool {
        const TOLERANCE: f32 = 1e-4;
        (0..D::AXES).all(|axis| {
            let column = other.column(axis);
            (self.column(axis) - column).length_squared() <= TOLERANCE * TOLERANCE * column.length_squared()
        })
    }

    /// Whether a stretch from `split` is within the stated limits. Turned any way, it then splits again.
    #[inline]
    fn is_lasting_stretch(&self) -> bool {
        /// Of the volume that square axes would span. Rounding changes a smaller one beyond `SCALE_LEEWAY`.
        const MIN_SQUARENESS: f32 = 1e-5;
        let sine = |axis| self.column(axis)[axis].abs() / self.column(axis).length();
        *self == Self::IDENTITY
            || (scales_within::<D>(self, MAX_SCALE)
                && (0..D::AXES).map(sine).product::<f32>() >= MIN_SQUARENESS)
    }
}

const MAX_SCALE: f32 = 1e6;
/// Rounding changes the scale of a body as it turns, which must not make its own transform invalid.
const SCALE_LEEWAY: f32 = 1.25;

#[inline]
fn scales_within<D: Dimension>(stretch: &impl Matrix<D>, most: f32) -> bool {
    (0..D::AXES)
        .all(|axis| stretch.column(axis)[axis].abs() >= 1.0 / most && stretch.column(axis).length() <= most)
}

/// Refuses a triangular stretch that flattens or blows up a shape, and snaps one near the identity.
#[inline]
pub(crate) fn checked_stretch<D: Dimension>(stretch: D::Matrix) -> Option<D::Matrix> {
    if stretch.same_stretch(&D::Matrix::IDENTITY) {
        return Some(D::Matrix::IDENTITY);
    }
    scales_within::<D>(&stretch, MAX_SCALE * SCALE_LEEWAY).then_some(stretch)
}

/// The same bits on every platform. Bodies turn little in a step, where the series is exact to rounding.
#[inline]
pub(crate) fn sin_cos(angle: f32) -> (f32, f32) {
    /// The square of 0.2 radians, up to which the next term is below rounding.
    const SMALL: f32 = 0.04;
    let squared = angle * angle;
    if squared > SMALL {
        return libm::sincosf(angle);
    }
    let sin = angle * (1.0 - squared * (1.0 / 6.0 - squared * (1.0 / 120.0)));
    let cos = 1.0 - squared * (0.5 - squared * (1.0 / 24.0 - squared * (1.0 / 720.0)));
    (sin, cos)
}

impl Linear for f32 {
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;

    #[inline]
    fn dot(self, other: Self) -> f32 {
        self * other
    }

    #[inline]
    fn length(self) -> f32 {
        self.abs()
    }
}

macro_rules! impl_vector {
    ($vector:ty, $up:expr) => {
        impl Linear for $vector {
            const ZERO: Self = Self::ZERO;
            const ONE: Self = Self::ONE;

            #[inline]
            fn dot(self, other: Self) -> f32 {
                self.dot(other)
            }
        }

        impl Vector for $vector {
            const UP: Self = $up;

            #[inline]
            fn splat(value: f32) -> Self {
                Self::splat(value)
            }

            #[inline]
            fn min(self, other: Self) -> Self {
                self.min(other)
            }

            #[inline]
            fn max(self, other: Self) -> Self {
                self.max(other)
            }

            #[inline]
            fn abs(self) -> Self {
                self.abs()
            }

            #[inline]
            fn min_element(self) -> f32 {
                self.min_element()
            }

            #[inline]
            fn max_element(self) -> f32 {
                self.max_element()
            }

            #[inline]
            fn all_at_most(self, other: Self) -> bool {
                self.cmple(other).all()
            }
        }
    };
}

impl_vector!(glam::Vec2, glam::Vec2::NEG_Y);
impl_vector!(glam::Vec3, glam::Vec3::Y);
