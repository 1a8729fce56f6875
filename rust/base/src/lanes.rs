//! Eight floats at a time, with the same results on every instruction set.
//!
//! Only correctly rounded operations are offered: no fused multiply-add and no approximations.
//! Code is compiled for an instruction set only if it is inlined into [`Isa::vectorize`], so
//! everything that touches [`Lanes`] must be `#[inline(always)]` and should use plain `for` loops.
#![allow(unsafe_code)]

use std::ops::{Add, AddAssign, BitAnd, BitOr, Div, Mul, Neg, Not, Sub, SubAssign};

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, mask32x8};

use crate::Isa;

/// The width of a batch on every CPU, so that the order of work never depends on the machine.
pub const LANES: usize = 8;

/// Four floats of one lane: the unit in which records move in and out of lanes.
pub type Quad = [f32; 4];

/// Eight floats.
#[derive(Clone, Copy)]
pub struct Lanes<I: Isa>(f32x8<I::Simd>);

/// Eight truth values.
#[derive(Clone, Copy)]
pub struct Mask<I: Isa>(mask32x8<I::Simd>);

// SAFETY: it is eight floats and a zero-sized token, which any `Isa` may make.
unsafe impl<I: Isa> Zeroable for Lanes<I> {}

impl<I: Isa> Lanes<I> {
    #[inline(always)]
    pub fn splat(value: f32) -> Self {
        Self(f32x8::splat(I::token(), value))
    }

    #[inline(always)]
    pub fn zero() -> Self {
        Self::splat(0.0)
    }

    #[inline(always)]
    pub fn from_array(values: [f32; LANES]) -> Self {
        Self(f32x8::load_array(I::token(), values))
    }

    #[inline(always)]
    pub fn to_array(self) -> [f32; LANES] {
        self.0.to_array()
    }

    #[inline(always)]
    pub fn lane(self, lane: usize) -> f32 {
        self.to_array()[lane]
    }

    #[inline(always)]
    pub fn add_to_lane(&mut self, lane: usize, value: f32) {
        let mut values = self.to_array();
        values[lane] += value;
        *self = Self::from_array(values);
    }

    /// Turns one quad of each lane's record into four vectors.
    #[inline(always)]
    pub fn gather<T>(records: &[&T; LANES], quad: impl Fn(&T) -> Quad) -> [Self; 4] {
        let mut rows = [Self::zero().0; 4];
        for lane in 0..4 {
            let low = f32x4::load_array(I::token(), quad(records[lane]));
            rows[lane] = low.combine(f32x4::load_array(I::token(), quad(records[lane + 4])));
        }
        let [a, b, c, d] = I::transpose_halves(rows);
        [Self(a), Self(b), Self(c), Self(d)]
    }

    /// The inverse of `gather`.
    #[inline(always)]
    pub fn to_quads([a, b, c, d]: [Self; 4]) -> [Quad; LANES] {
        let rows = I::transpose_halves([a.0, b.0, c.0, d.0]);
        let mut quads = [[0.0; 4]; LANES];
        for lane in 0..4 {
            let (low, high) = rows[lane].split();
            (quads[lane], quads[lane + 4]) = (low.to_array(), high.to_array());
        }
        quads
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self(self.0.abs())
    }

    #[inline(always)]
    pub fn copysign(self, sign: Self) -> Self {
        Self(self.0.copysign(sign.0))
    }

    #[inline(always)]
    pub fn below(self, other: Self) -> Mask<I> {
        Mask(self.0.simd_lt(other.0))
    }

    #[inline(always)]
    pub fn above(self, other: Self) -> Mask<I> {
        other.below(self)
    }

    /// `other` on a tie or a NaN. That is what x86 does; other CPUs differ, so they compare and select.
    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        if cfg!(target_arch = "x86_64") {
            Self(self.0.min(other.0))
        } else {
            self.below(other).select(self, other)
        }
    }

    /// `other` on a tie or a NaN.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        if cfg!(target_arch = "x86_64") {
            Self(self.0.max(other.0))
        } else {
            self.above(other).select(self, other)
        }
    }

    #[inline(always)]
    pub fn clamp(self, low: Self, high: Self) -> Self {
        self.max(low).min(high)
    }

    /// Zero where the value is too small to invert, negative or NaN.
    #[inline(always)]
    pub fn recip_or_zero(self) -> Self {
        self.above(Self::splat(1e-30)).keep(Self::splat(1.0) / self)
    }
}

impl<I: Isa> Mask<I> {
    #[inline(always)]
    pub fn select(self, yes: Lanes<I>, no: Lanes<I>) -> Lanes<I> {
        Lanes(self.0.select(yes.0, no.0))
    }

    /// The value where true, and zero elsewhere.
    #[inline(always)]
    pub fn keep(self, value: Lanes<I>) -> Lanes<I> {
        self.select(value, Lanes::zero())
    }

    #[inline(always)]
    pub fn any(self) -> bool {
        self.0.any_true()
    }

    /// One bit per lane, the first lane lowest.
    #[inline(always)]
    pub fn to_bits(self) -> u8 {
        self.0.to_bitmask() as u8
    }
}

macro_rules! impl_operators {
    ($type:ident: $($operator:ident::$method:ident),*) => {$(
        impl<I: Isa> $operator for $type<I> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )*};
}

impl_operators!(Lanes: Add::add, Sub::sub, Mul::mul, Div::div);
impl_operators!(Mask: BitAnd::bitand, BitOr::bitor);

impl<I: Isa> Mul<f32> for Lanes<I> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        self * Self::splat(factor)
    }
}

impl<I: Isa> Neg for Lanes<I> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl<I: Isa> AddAssign for Lanes<I> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<I: Isa> SubAssign for Lanes<I> {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl<I: Isa> Not for Mask<I> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{InstructionSet, WithIsa};

    struct Checks;

    impl WithIsa for Checks {
        type Output = ();

        fn call<I: Isa>(self) {
            let quads: [Quad; LANES] =
                std::array::from_fn(|lane| std::array::from_fn(|i| (10 * lane + i) as f32));
            let columns = Lanes::<I>::gather(&quads.each_ref(), |quad| *quad);
            assert_eq!(columns[2].to_array(), [2.0, 12.0, 22.0, 32.0, 42.0, 52.0, 62.0, 72.0]);
            assert_eq!(Lanes::to_quads(columns), quads);

            for (first, second) in [(0.0, -0.0_f32), (-0.0, 0.0), (f32::NAN, 1.0)] {
                let (a, b) = (Lanes::<I>::splat(first), Lanes::splat(second));
                assert_eq!(a.min(b).to_array()[0].to_bits(), second.to_bits());
                assert_eq!(a.max(b).to_array()[0].to_bits(), second.to_bits());
            }
        }
    }

    #[test]
    fn transposes_and_ties_agree_on_every_instruction_set() {
        InstructionSet::BASELINE.dispatch(Checks);
        InstructionSet::best().dispatch(Checks);
    }
}
