//! Straight casts by conservative advancement.

use glam::Vec3;

use super::D3;
use super::distance::Gap;
use crate::CastQuery;

/// Flat faces take two; only a graze of something round takes more than a few.
const MAX_STEPS: usize = 32;

/// A motion that closes by less than this share of its length runs parallel, up to rounding.
const PARALLEL: f32 = 1e-6;

/// Of the tolerance. A move that gets this near has used up the clearance.
const TOUCHING: f32 = 0.05;

/// The fraction and gap of the first hit. `gap_at(offset, margin)` measures with `a` moved by `offset`.
///
/// Distance is convex along a straight move, so stepping to the plane of each gap never overshoots. The hit
/// is placed midway in the tolerance, but counts only if the move goes on to use up the clearance. A piece
/// that skims past a corner or over a seam therefore passes.
#[inline]
pub fn first_hit(
    query: &CastQuery<D3>,
    mut gap_at: impl FnMut(Vec3, f32) -> Option<Gap>,
) -> Option<(f32, Gap)> {
    let CastQuery { motion, max_fraction, clearance, tolerance } = *query;
    let length = motion.length();
    let mut fraction = 0.0;
    let mut hit = None;
    for step in 0..MAX_STEPS {
        let remaining = max_fraction - fraction;
        let gap = gap_at(motion * fraction, clearance + tolerance + length * remaining)?;
        let room = gap.separation - clearance;
        if room < 0.0 {
            return hit.or(Some((fraction, gap)));
        }
        let closing = motion.dot(gap.normal);
        if closing <= PARALLEL * length || room > closing * remaining {
            return None;
        }
        let advance = if room <= tolerance { room } else { room - 0.5 * tolerance } / closing;
        let stalled = fraction + advance <= fraction || step + 1 == MAX_STEPS;
        if room <= tolerance || stalled {
            hit = hit.or(Some((fraction, gap)));
        }
        if room <= TOUCHING * tolerance || stalled {
            break;
        }
        fraction += advance;
    }
    hit
}
