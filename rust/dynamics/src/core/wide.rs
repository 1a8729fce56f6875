//! Vectors of eight lanes, and the arithmetic that differs between the dimensions.

use std::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

use bytemuck::{Pod, Zeroable};
use impetus_base::{Isa, LANES, Lanes, Mask, Quad};
use impetus_geometry::{Dimension, Linear};

use crate::Twist;

/// Eight vectors of `N` components.
#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
pub struct Wide<I: Isa, const N: usize>(pub [Lanes<I>; N]);

/// A [`Wide`] of any size.
pub trait WideLinear<I: Isa>:
    Copy
    + Zeroable
    + Send
    + Sync
    + Add<Output = Self>
    + Sub<Output = Self>
    + Neg<Output = Self>
    + Mul<Output = Self>
    + Mul<Lanes<I>, Output = Self>
    + AddAssign
    + SubAssign
{
    fn components(&self) -> &[Lanes<I>];
    fn components_mut(&mut self) -> &mut [Lanes<I>];

    #[inline(always)]
    fn dot(self, other: Self) -> Lanes<I> {
        let products = self * other;
        let mut sum = products.components()[0];
        for &product in &products.components()[1..] {
            sum += product;
        }
        sum
    }

    #[inline(always)]
    fn select(mask: Mask<I>, yes: Self, mut no: Self) -> Self {
        for axis in 0..yes.components().len() {
            no.components_mut()[axis] = mask.select(yes.components()[axis], no.components()[axis]);
        }
        no
    }

    /// Takes one vector from each lane's record.
    #[inline(always)]
    fn gather<T, V: Linear>(records: &[&T; LANES], field: impl Fn(&T) -> V) -> Self {
        Self::from_columns(Lanes::gather(records, |record| to_quad(field(record).components())))
    }

    #[inline(always)]
    fn from_columns(columns: [Lanes<I>; 4]) -> Self {
        let mut wide = Self::zeroed();
        let size = wide.components().len();
        wide.components_mut().copy_from_slice(&columns[..size]);
        wide
    }

    #[inline(always)]
    fn to_quads(self) -> [Quad; LANES] {
        let mut columns = [Lanes::zero(); 4];
        columns[..self.components().len()].copy_from_slice(self.components());
        Lanes::to_quads(columns)
    }
}

/// Pads up to four floats with zeros.
#[inline(always)]
pub fn to_quad(values: &[f32]) -> Quad {
    let mut quad = [0.0; 4];
    quad[..values.len()].copy_from_slice(values);
    quad
}

/// The value made of a quad's first floats.
#[inline(always)]
pub fn from_quad<T: Pod>(quad: &Quad) -> T {
    *bytemuck::from_bytes(&bytemuck::bytes_of(quad)[..size_of::<T>()])
}

impl<I: Isa, const N: usize> WideLinear<I> for Wide<I, N> {
    #[inline(always)]
    fn components(&self) -> &[Lanes<I>] {
        &self.0
    }

    #[inline(always)]
    fn components_mut(&mut self) -> &mut [Lanes<I>] {
        &mut self.0
    }
}

macro_rules! impl_componentwise {
    ($($operator:ident::$method:ident),*) => {$(
        impl<I: Isa, const N: usize> $operator for Wide<I, N> {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                for axis in 0..N {
                    self.0[axis] = self.0[axis].$method(other.0[axis]);
                }
                self
            }
        }
    )*};
}

impl_componentwise!(Add::add, Sub::sub, Mul::mul);

impl<I: Isa, const N: usize> Mul<Lanes<I>> for Wide<I, N> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: Lanes<I>) -> Self {
        self * Self([factor; N])
    }
}

impl<I: Isa, const N: usize> Neg for Wide<I, N> {
    type Output = Self;

    #[inline(always)]
    fn neg(mut self) -> Self {
        for axis in 0..N {
            self.0[axis] = -self.0[axis];
        }
        self
    }
}

impl<I: Isa, const N: usize> AddAssign for Wide<I, N> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<I: Isa, const N: usize> SubAssign for Wide<I, N> {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

/// Eight twists.
#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
pub struct Twists<D: Kernels, I: Isa> {
    pub linear: D::Vectors<I>,
    pub angular: D::Angulars<I>,
}

impl<D: Kernels, I: Isa> Twists<D, I> {
    /// The velocity of the point at `arm` from the centre of mass.
    #[inline(always)]
    pub fn at(&self, arm: D::Vectors<I>) -> D::Vectors<I> {
        self.linear + D::wide_cross_angular(self.angular, arm)
    }
}

/// The inverse masses and inertias of the two bodies of eight constraints.
#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
pub struct Masses<D: Kernels, I: Isa> {
    /// Along each world axis, since an axis may be locked.
    pub linear: [D::Vectors<I>; 2],
    pub angular: [D::Inertias<I>; 2],
}

impl<D: Kernels, I: Isa> Masses<D, I> {
    /// Gives the second body an impulse and its torque, and the first the opposite of the impulse and of
    /// the other torque.
    #[inline(always)]
    pub fn apply(
        &self,
        [a, b]: &mut [Twists<D, I>; 2],
        impulse: D::Vectors<I>,
        torques: [D::Angulars<I>; 2],
    ) {
        a.linear -= self.linear[0] * impulse;
        b.linear += self.linear[1] * impulse;
        a.angular -= D::wide_inertia(&self.angular[0], torques[0]);
        b.angular += D::wide_inertia(&self.angular[1], torques[1]);
    }

    /// The speed along `one` that a unit impulse along `other` causes, both acting at `arms`.
    #[inline(always)]
    pub fn coupling(&self, arms: &[D::Vectors<I>; 2], one: D::Vectors<I>, other: D::Vectors<I>) -> Lanes<I> {
        let mut sum = one.dot((self.linear[0] + self.linear[1]) * other);
        for side in 0..2 {
            let spin = D::wide_inertia(&self.angular[side], D::wide_cross(arms[side], other));
            sum += D::wide_cross(arms[side], one).dot(spin);
        }
        sum
    }
}

/// The friction of eight manifolds, acting at the middle of each.
pub trait Friction<D: Kernels, I: Isa>: Copy + Zeroable + Send + Sync {
    /// `guess` is last step's impulse for one substep.
    fn new(
        normal: D::Vectors<I>,
        arms: &[D::Vectors<I>; 2],
        masses: &Masses<D, I>,
        guess: Twists<D, I>,
    ) -> Self;

    /// Of the present substep, on the second body.
    fn impulse(&self, normal: D::Vectors<I>) -> Twists<D, I>;

    /// Opposes `slip` within the limits of sliding and of twisting. Returns the change of the impulse.
    fn solve(&mut self, normal: D::Vectors<I>, slip: Twists<D, I>, limits: [Lanes<I>; 2]) -> Twists<D, I>;
}

/// What the solver needs of a dimension.
pub trait Kernels: Dimension {
    type Vectors<I: Isa>: WideLinear<I>;
    type Angulars<I: Isa>: WideLinear<I>;
    type Inertias<I: Isa>: Copy + Zeroable + Send + Sync + Mul<Lanes<I>, Output = Self::Inertias<I>>;
    type Friction<I: Isa>: Friction<Self, I>;
    /// One value for each point of a manifold.
    type Points<T: Copy + Zeroable + Send + Sync>: Copy + Zeroable + Send + Sync + AsRef<[T]> + AsMut<[T]>;
    /// A twist as whole quads.
    type Packed: Pod + Send + Sync;
    /// Aligned to the size of two of those, so that a body never straddles two cache lines.
    type BodyAlignment: Copy + Zeroable + Send + Sync;

    fn pack(twist: Twist<Self>) -> Self::Packed;
    fn unpack(packed: &Self::Packed) -> Twist<Self>;
    fn gather_twists<I: Isa, T>(
        records: &[&T; LANES],
        field: impl Fn(&T) -> &Self::Packed,
    ) -> Twists<Self, I>;
    fn pack_twists<I: Isa>(twists: &Twists<Self, I>) -> [Self::Packed; LANES];
    fn gather_inertias<I: Isa, T>(
        records: &[&T; LANES],
        field: impl Fn(&T) -> &Self::Inertia,
    ) -> Self::Inertias<I>;

    fn wide_cross<I: Isa>(a: Self::Vectors<I>, b: Self::Vectors<I>) -> Self::Angulars<I>;
    fn wide_cross_angular<I: Isa>(spin: Self::Angulars<I>, arm: Self::Vectors<I>) -> Self::Vectors<I>;
    fn wide_inertia<I: Isa>(inertia: &Self::Inertias<I>, torque: Self::Angulars<I>) -> Self::Angulars<I>;
}
