//! The sizes and counts that a shape may have.

use crate::{ShapeError, Vector};

/// The largest size or coordinate. Products of four of them still fit in `f32`.
const MAX_SIZE: f32 = 1e9;

/// Smaller sizes count as zero, which keeps their squares and inverses finite.
pub const MIN_SIZE_2D: f32 = 1e-9;

/// Larger than in 2D, since volumes and inertia take higher powers of it.
pub const MIN_SIZE_3D: f32 = 1e-6;

/// Of a convex or concave polygon in 2D.
pub const MAX_POLYGON_POINTS: usize = 1 << 23;

pub const MAX_HULL_POINTS: usize = 1 << 20;

/// A power of two: a face's index shares a word with its sort key.
pub const MAX_TRIANGLES: usize = 1 << 24;

pub const MAX_HEIGHT_MAP_SIDE: usize = 1 << 16;

/// Those of a square map of 8,192 cells a side.
pub const MAX_HEIGHTS: usize = 8193 * 8193;

fn at_most(what: &'static str, value: f64, limit: f64) -> Result<(), ShapeError> {
    if value > limit { Err(ShapeError::TooLarge { what, value, limit }) } else { Ok(()) }
}

pub fn check_count(what: &'static str, count: usize, limit: usize) -> Result<(), ShapeError> {
    at_most(what, count as f64, limit as f64)
}

pub fn check_coordinate(what: &'static str, value: f32) -> Result<(), ShapeError> {
    if !value.is_finite() {
        return Err(ShapeError::NotFinite(what));
    }
    at_most(what, value.abs().into(), MAX_SIZE.into())
}

pub fn check_points(what: &'static str, points: &[impl Vector]) -> Result<(), ShapeError> {
    // Magnitudes order as their bits do, with NaN last, and a maximum of integers vectorises.
    let bits: &[u32] = bytemuck::cast_slice(points);
    check_coordinate(what, f32::from_bits(bits.iter().fold(0, |most, bits| most.max(bits & !(1 << 31)))))
}

/// The length, or zero if it is below `least`.
pub fn checked_length(what: &'static str, value: f32, least: f32) -> Result<f32, ShapeError> {
    check_coordinate(what, value)?;
    if value < 0.0 {
        return Err(ShapeError::Negative(what));
    }
    Ok(if value < least { 0.0 } else { value })
}
