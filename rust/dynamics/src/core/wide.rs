//! Vectors of eight lanes, and the arithmetic that differs between the dimensions.

use std::ops::{Add, AddAssign, IndexMut, Mul, Neg, Sub, SubAssign};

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

    /// The largest size of any component.
    #[inline(always)]
    fn largest(self) -> Lanes<I> {
        let mut most = self.components()[0].abs();
        for &component in &self.components()[1..] {
            most = most.max(component.abs());
        }
        most
    }

    /// The vector in one lane.
    #[inline(always)]
    fn lane<V: Linear>(&self, lane: usize) -> V {
        let mut vector = V::ZERO;
        for (component, lanes) in vector.components_mut().iter_mut().zip(self.components()) {
            *component = lanes.lane(lane);
        }
        vector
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
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Twist<D> {
        Twist::new(self.linear.lane(lane), self.angular.lane(lane))
    }

    /// Of a wrench on a twist.
    #[inline(always)]
    pub fn power(&self, other: &Self) -> Lanes<I> {
        self.linear.dot(other.linear) + self.angular.dot(other.angular)
    }

    #[inline(always)]
    pub fn add_scaled(&mut self, other: &Self, factor: Lanes<I>) {
        self.linear += other.linear * factor;
        self.angular += other.angular * factor;
    }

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
}

/// What the solver needs of a dimension.
pub trait Kernels: Dimension {
    type Vectors<I: Isa>: WideLinear<I>;
    type Angulars<I: Isa>: WideLinear<I>;
    type Inertias<I: Isa>: Copy + Zeroable + Send + Sync + Mul<Lanes<I>, Output = Self::Inertias<I>>;
    /// The parts of a vector along the tangents of a contact.
    type Tangential<I: Isa>: WideLinear<I>;
    /// One value for each point of a manifold.
    type Points<T: Copy + Zeroable + Send + Sync>: Copy + Zeroable + Send + Sync + AsRef<[T]> + AsMut<[T]>;
    /// One for each two of those.
    type Couplings<T: Copy + Zeroable + Send + Sync>: Copy
        + Zeroable
        + Send
        + Sync
        + IndexMut<usize, Output = T>;
    /// One for each tangent of a contact.
    type Tangents<T: Copy + Zeroable + Send + Sync>: Copy
        + Zeroable
        + Send
        + Sync
        + IndexMut<usize, Output = T>;
    /// A twist as whole quads.
    type Packed: Pod + Send + Sync;
    /// Aligned to the size of that, so that a body never straddles two cache lines.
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

    /// Unit vectors at right angles to a normal and to each other. 2D has one, and leaves the other zero.
    fn wide_tangents<I: Isa>(normal: Self::Vectors<I>) -> [Self::Vectors<I>; 2];
    /// A unit spin about a normal. In 2D nothing can turn that way, and it is zero.
    fn wide_spin_about<I: Isa>(normal: Self::Vectors<I>) -> Self::Angulars<I>;
    fn wide_diagonal<I: Isa>(inertia: &Self::Inertias<I>) -> Self::Angulars<I>;
    fn wide_cross<I: Isa>(a: Self::Vectors<I>, b: Self::Vectors<I>) -> Self::Angulars<I>;
    fn wide_cross_angular<I: Isa>(spin: Self::Angulars<I>, arm: Self::Vectors<I>) -> Self::Vectors<I>;
    fn wide_inertia<I: Isa>(inertia: &Self::Inertias<I>, torque: Self::Angulars<I>) -> Self::Angulars<I>;
}

/// The two bodies of eight constraints, as an impulse at one point feels them.
#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
pub struct Anchors<D: Kernels, I: Isa> {
    pub masses: Masses<D, I>,
    /// From each centre of mass.
    pub arms: [D::Vectors<I>; 2],
}

impl<D: Kernels, I: Isa> Anchors<D, I> {
    /// About each centre of mass, of an impulse at the anchors and a torque.
    #[inline(always)]
    pub fn torques(&self, wrench: &Twists<D, I>) -> [D::Angulars<I>; 2] {
        [
            D::wide_cross(self.arms[0], wrench.linear) + wrench.angular,
            D::wide_cross(self.arms[1], wrench.linear) + wrench.angular,
        ]
    }

    #[inline(always)]
    pub fn relative(&self, [a, b]: &[Twists<D, I>; 2]) -> Twists<D, I> {
        Twists { linear: b.at(self.arms[1]) - a.at(self.arms[0]), angular: b.angular - a.angular }
    }

    /// Gives the second body a wrench, and the first its opposite.
    #[inline(always)]
    pub fn apply(&self, velocities: &mut [Twists<D, I>; 2], wrench: &Twists<D, I>) {
        self.masses.apply(velocities, wrench.linear, self.torques(wrench));
    }

    /// The Jacobian, in one lane, of the row whose unit impulse is `wrench`.
    #[inline(always)]
    pub fn jacobians(&self, wrench: Twist<D>, lane: usize) -> [Twist<D>; 2] {
        let about = |side: usize| {
            Twist::new(wrench.linear, D::cross(self.arms[side].lane(lane), wrench.linear) + wrench.angular)
        };
        [about(0) * -1.0, about(1)]
    }

    /// The change of the relative twist that a wrench causes.
    #[inline(always)]
    pub fn response(&self, wrench: &Twists<D, I>) -> Twists<D, I> {
        let torques = self.torques(wrench);
        let first = D::wide_inertia(&self.masses.angular[0], torques[0]);
        let second = D::wide_inertia(&self.masses.angular[1], torques[1]);
        let linear = (self.masses.linear[0] + self.masses.linear[1]) * wrench.linear
            + D::wide_cross_angular(first, self.arms[0])
            + D::wide_cross_angular(second, self.arms[1]);
        Twists { linear, angular: first + second }
    }
}
