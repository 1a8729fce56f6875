//! Angles in eight lanes, from correctly rounded operations alone.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use impetus_base::{Isa, LANES, Lanes};

#[inline(always)]
fn polynomial<I: Isa, const N: usize>(x: Lanes<I>, coefficients: [f32; N]) -> Lanes<I> {
    let mut sum = Lanes::splat(coefficients[N - 1]);
    for index in (0..N - 1).rev() {
        sum = sum * x + Lanes::splat(coefficients[index]);
    }
    sum
}

/// The sine over the angle, and the cosine, from the angle's square.
#[inline(always)]
pub fn sinc_cos<I: Isa>(squared: Lanes<I>) -> (Lanes<I>, Lanes<I>) {
    // Up to here the series are exact to rounding.
    const SMALL: f32 = 0.5;
    let (sinc, cos) = (
        polynomial(squared, [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0]),
        polynomial(squared, [1.0, -0.5, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40_320.0]),
    );
    let large = squared.above(Lanes::splat(SMALL));
    if !large.any() {
        return (sinc, cos);
    }
    // The other lanes keep the series, so that no lane depends on its neighbours.
    let (sincs, cosines) = sinc_cos_by_lane(large.keep(squared).to_array());
    (large.select(Lanes::from_array(sincs), sinc), large.select(Lanes::from_array(cosines), cos))
}

#[inline(never)]
fn sinc_cos_by_lane(squares: [f32; LANES]) -> ([f32; LANES], [f32; LANES]) {
    let (mut sincs, mut cosines) = ([1.0; LANES], [1.0; LANES]);
    for (lane, angle) in squares.map(f32::sqrt).into_iter().enumerate().filter(|&(_, angle)| angle > 0.0) {
        let (sin, cos) = libm::sincosf(angle);
        (sincs[lane], cosines[lane]) = (sin / angle, cos);
    }
    (sincs, cosines)
}

/// Within 2e-5 radians (Abramowitz and Stegun, 4.4.47), and zero at the origin.
#[inline(always)]
pub fn atan2<I: Isa>(y: Lanes<I>, x: Lanes<I>) -> Lanes<I> {
    let (across, along) = (y.abs(), x.abs());
    let tangent = across.min(along) * across.max(along).recip_or_zero();
    let angle = tangent
        * polynomial(tangent * tangent, [0.999_866, -0.330_299_5, 0.180_141, -0.085_133, 0.020_835_1]);
    let angle = across.above(along).select(Lanes::splat(FRAC_PI_2) - angle, angle);
    x.below(Lanes::zero()).select(Lanes::splat(PI) - angle, angle).copysign(y)
}

/// Brings an angle of up to a turn and a half within half a turn.
#[inline(always)]
pub fn wrap<I: Isa>(angle: Lanes<I>) -> Lanes<I> {
    angle - angle.abs().above(Lanes::splat(PI)).keep(Lanes::splat(TAU).copysign(angle))
}
