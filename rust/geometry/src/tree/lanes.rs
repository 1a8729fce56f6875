//! Four numbers at a time, in forms that compile to one vector instruction.

pub(crate) const WIDTH: usize = 4;

pub(crate) type Lanes = [f32; WIDTH];

/// The same on every platform, unlike `f32::min`. Keeps `held` if `other` is NaN.
#[inline(always)]
pub(crate) fn lesser(held: f32, other: f32) -> f32 {
    if other < held { other } else { held }
}

/// The twin of [`lesser`].
#[inline(always)]
pub(crate) fn greater(held: f32, other: f32) -> f32 {
    if other > held { other } else { held }
}
