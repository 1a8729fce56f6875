//! Four lanes in one register, with the same bits on every processor.
//!
//! Left to itself the compiler splits short lane-wise code and gathers comparisons bit by bit, so x86-64
//! and WebAssembly spell the instructions out. Tests give a bit for each lane, the lowest lane first.

use std::ops::{Add, Mul, Sub};

use super::lanes::{Lanes, WIDTH};
#[cfg(target_arch = "aarch64")]
use portable as native;
#[cfg(target_arch = "x86_64")]
use sse as native;
#[cfg(target_arch = "wasm32")]
use wasm as native;

pub(super) use native::lacking;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Four(pub Lanes);

impl Four {
    #[inline(always)]
    pub fn splat(value: f32) -> Self {
        Self([value; WIDTH])
    }

    /// Keeps its own lane where the other is NaN, as does `greater`.
    #[inline(always)]
    pub fn lesser(self, other: Self) -> Self {
        Self(native::lesser(self.0, other.0))
    }

    #[inline(always)]
    pub fn greater(self, other: Self) -> Self {
        Self(native::greater(self.0, other.0))
    }

    #[inline(always)]
    pub fn at_most(self, other: Self) -> u32 {
        native::at_most(self.0, other.0)
    }

    /// The first lane with the greatest value, and that value.
    #[inline(always)]
    pub fn greatest(self) -> (usize, f32) {
        let [a, b, c, d] = self.0;
        let pairs = self.greater(Self([c, d, a, b]));
        let [a, b, c, d] = pairs.0;
        let all = pairs.greater(Self([b, a, d, c]));
        (all.at_most(self).trailing_zeros() as usize % WIDTH, all.0[0])
    }
}

macro_rules! operator {
    ($trait:ident, $name:ident) => {
        impl $trait for Four {
            type Output = Self;

            #[inline(always)]
            fn $name(self, other: Self) -> Self {
                Self(native::$name(self.0, other.0))
            }
        }
    };
}

operator!(Add, add);
operator!(Sub, sub);
operator!(Mul, mul);

#[cfg(any(test, target_arch = "aarch64"))]
mod portable {
    use super::{Lanes, WIDTH};
    use crate::tree::lanes;

    macro_rules! lane_wise {
        ($($name:ident = $scalar:path),*) => {$(
            #[inline(always)]
            pub fn $name(a: Lanes, b: Lanes) -> Lanes {
                std::array::from_fn(|lane| $scalar(a[lane], b[lane]))
            }
        )*};
    }

    lane_wise!(
        add = std::ops::Add::add,
        sub = std::ops::Sub::sub,
        mul = std::ops::Mul::mul,
        lesser = lanes::lesser,
        greater = lanes::greater
    );

    #[inline(always)]
    fn bits(holds: impl Fn(usize) -> bool) -> u32 {
        (0..WIDTH).fold(0, |bits, lane| bits | u32::from(holds(lane)) << lane)
    }

    #[inline(always)]
    pub fn at_most(a: Lanes, b: Lanes) -> u32 {
        bits(|lane| a[lane] <= b[lane])
    }

    /// The words that share no bit with `mask`.
    #[inline(always)]
    pub fn lacking(words: [u32; WIDTH], mask: u32) -> u32 {
        bits(|lane| words[lane] & mask == 0)
    }
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod sse {
    use std::arch::x86_64 as x86;

    use bytemuck::cast;

    use super::{Lanes, WIDTH};

    macro_rules! lane_wise {
        ($($name:ident($a:ident, $b:ident) = $instruction:ident($first:ident, $second:ident)),*) => {$(
            #[inline(always)]
            pub fn $name($a: Lanes, $b: Lanes) -> Lanes {
                // SAFETY: SSE is part of x86-64.
                cast(unsafe { x86::$instruction(cast($first), cast($second)) })
            }
        )*};
    }

    lane_wise!(
        add(a, b) = _mm_add_ps(a, b),
        sub(a, b) = _mm_sub_ps(a, b),
        mul(a, b) = _mm_mul_ps(a, b),
        lesser(held, other) = _mm_min_ps(other, held),
        greater(held, other) = _mm_max_ps(other, held)
    );

    #[inline(always)]
    pub fn at_most(a: Lanes, b: Lanes) -> u32 {
        // SAFETY: SSE is part of x86-64.
        unsafe { x86::_mm_movemask_ps(x86::_mm_cmple_ps(cast(a), cast(b))) as u32 }
    }

    #[inline(always)]
    pub fn lacking(words: [u32; WIDTH], mask: u32) -> u32 {
        // SAFETY: SSE2 is part of x86-64.
        unsafe {
            let shared = x86::_mm_and_si128(cast(words), cast([mask; WIDTH]));
            x86::_mm_movemask_ps(cast(x86::_mm_cmpeq_epi32(shared, x86::_mm_setzero_si128()))) as u32
        }
    }
}

#[cfg(target_arch = "wasm32")]
mod wasm {
    use std::arch::wasm32::{self as simd, v128};

    use super::{Lanes, WIDTH};

    #[inline(always)]
    fn load([a, b, c, d]: Lanes) -> v128 {
        simd::f32x4(a, b, c, d)
    }

    macro_rules! lane_wise {
        ($($name:ident = $instruction:ident),*) => {$(
            #[inline(always)]
            pub fn $name(a: Lanes, b: Lanes) -> Lanes {
                use simd::f32x4_extract_lane as lane;
                let result = simd::$instruction(load(a), load(b));
                [lane::<0>(result), lane::<1>(result), lane::<2>(result), lane::<3>(result)]
            }
        )*};
    }

    lane_wise!(add = f32x4_add, sub = f32x4_sub, mul = f32x4_mul, lesser = f32x4_pmin, greater = f32x4_pmax);

    #[inline(always)]
    pub fn at_most(a: Lanes, b: Lanes) -> u32 {
        simd::i32x4_bitmask(simd::f32x4_le(load(a), load(b))).into()
    }

    #[inline(always)]
    pub fn lacking([a, b, c, d]: [u32; WIDTH], mask: u32) -> u32 {
        let shared = simd::v128_and(simd::u32x4(a, b, c, d), simd::u32x4_splat(mask));
        simd::i32x4_bitmask(simd::i32x4_eq(shared, simd::i32x4_splat(0))).into()
    }
}

#[test]
fn every_processor_gives_the_same_bits() {
    let (a, b) = ([0.0, 1.0, 2.5, f32::INFINITY], [-0.0, f32::NAN, 0.3, f32::INFINITY]);
    let bits = |lanes: Lanes| lanes.map(|lane| (!lane.is_nan()).then(|| lane.to_bits()));
    let own = [native::add, native::sub, native::mul, native::lesser, native::greater];
    let plain = [portable::add, portable::sub, portable::mul, portable::lesser, portable::greater];
    for (own, plain) in own.into_iter().zip(plain) {
        assert_eq!([bits(own(a, b)), bits(own(b, a))], [bits(plain(a, b)), bits(plain(b, a))]);
    }
    assert_eq!([native::at_most(a, b), portable::at_most(a, b)], [0b1001; 2]);
    let (words, mask) = ([1, 2, 1 << 31, 0], 1 << 31 | 1);
    assert_eq!([lacking(words, mask), portable::lacking(words, mask)], [0b1010; 2]);
    assert_eq!(Four([1.0, 3.0, -4.0, 3.0]).greatest(), (1, 3.0));
}
