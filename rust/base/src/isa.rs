//! The instruction sets that [`Lanes`](crate::Lanes) are compiled for, and the choice between them at run time.
//!
//! AVX-512 is left out: at eight lanes it made the solver 10 to 20% slower than AVX2 on an AMD EPYC.
#![allow(unsafe_code)]

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8};

/// An instruction set that this CPU has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InstructionSet {
    avx2: bool,
}

/// Code that is generic over the instruction set.
pub trait WithIsa {
    type Output;
    fn call<I: Isa>(self) -> Self::Output;
}

impl InstructionSet {
    /// SSE2, NEON or WebAssembly's SIMD: whatever every CPU of the target has.
    pub const BASELINE: Self = Self { avx2: false };

    pub fn best() -> Self {
        #[cfg(target_arch = "x86_64")]
        return Self { avx2: fearless_simd::Level::new().as_avx2().is_some() };
        #[cfg(not(target_arch = "x86_64"))]
        Self::BASELINE
    }

    /// The only way to name an [`Isa`], which is why using one needs no further check.
    pub fn dispatch<W: WithIsa>(self, code: W) -> W::Output {
        #[cfg(target_arch = "x86_64")]
        if self.avx2 {
            return code.call::<avx2::Avx2>();
        }
        code.call::<Baseline>()
    }
}

/// An instruction set as a type.
pub trait Isa: Copy + Send + Sync + 'static {
    #[doc(hidden)]
    type Simd: Simd;

    #[doc(hidden)]
    fn token() -> Self::Simd;

    /// Transposes each half of four vectors as a 4 × 4 matrix.
    #[doc(hidden)]
    fn transpose_halves(rows: [f32x8<Self::Simd>; 4]) -> [f32x8<Self::Simd>; 4];

    /// Runs an `#[inline(always)]` closure with this instruction set switched on.
    #[inline(always)]
    fn vectorize<R>(code: impl FnOnce() -> R) -> R {
        Self::token().vectorize(code)
    }
}

#[derive(Clone, Copy)]
struct Baseline;

impl Isa for Baseline {
    #[cfg(target_arch = "x86_64")]
    type Simd = fearless_simd::Sse2;
    #[cfg(target_arch = "aarch64")]
    type Simd = fearless_simd::Neon;
    #[cfg(target_arch = "wasm32")]
    type Simd = fearless_simd::WasmSimd128;

    #[inline(always)]
    #[cfg_attr(target_arch = "wasm32", allow(unused_unsafe))]
    fn token() -> Self::Simd {
        // SAFETY: SSE2 is part of x86-64 and NEON of AArch64. A browser without SIMD loads no module that has it.
        unsafe { Self::Simd::assume_supported() }
    }

    #[inline(always)]
    fn transpose_halves([a, b, c, d]: [f32x8<Self::Simd>; 4]) -> [f32x8<Self::Simd>; 4] {
        #[inline(always)]
        fn transpose<S: Simd>([a, b, c, d]: [f32x4<S>; 4]) -> [f32x4<S>; 4] {
            let (ac, bd) = (a.interleave(c), b.interleave(d));
            let (low, high) = (ac.0.interleave(bd.0), ac.1.interleave(bd.1));
            [low.0, low.1, high.0, high.1]
        }
        let (a, b, c, d) = (a.split(), b.split(), c.split(), d.split());
        let (low, high) = (transpose([a.0, b.0, c.0, d.0]), transpose([a.1, b.1, c.1, d.1]));
        [low[0].combine(high[0]), low[1].combine(high[1]), low[2].combine(high[2]), low[3].combine(high[3])]
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::{__m256, _mm256_shuffle_ps, _mm256_unpackhi_ps, _mm256_unpacklo_ps};

    use fearless_simd::{SimdInto, f32x8};

    #[derive(Clone, Copy)]
    pub(super) struct Avx2;

    fearless_simd::kernel!(
        #[inline(always)]
        fn transpose(_token: Avx2, rows: [__m256; 4]) -> [__m256; 4] {
            let [a, b, c, d] = rows;
            let (ab_low, ab_high) = (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
            let (cd_low, cd_high) = (_mm256_unpacklo_ps(c, d), _mm256_unpackhi_ps(c, d));
            [
                _mm256_shuffle_ps::<0x44>(ab_low, cd_low),
                _mm256_shuffle_ps::<0xee>(ab_low, cd_low),
                _mm256_shuffle_ps::<0x44>(ab_high, cd_high),
                _mm256_shuffle_ps::<0xee>(ab_high, cd_high),
            ]
        }
    );

    impl super::Isa for Avx2 {
        type Simd = fearless_simd::Avx2;

        #[inline(always)]
        fn token() -> Self::Simd {
            // SAFETY: this type leaves the module only through `dispatch`, after detection.
            unsafe { Self::Simd::assume_supported() }
        }

        #[inline(always)]
        fn transpose_halves([a, b, c, d]: [f32x8<Self::Simd>; 4]) -> [f32x8<Self::Simd>; 4] {
            let token = Self::token();
            let [a, b, c, d] = transpose(token, [a.into(), b.into(), c.into(), d.into()]);
            [a.simd_into(token), b.simd_into(token), c.simd_into(token), d.simd_into(token)]
        }
    }
}
