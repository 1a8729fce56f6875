//! Straight moves against convex pieces.

use glam::Vec2;

use super::D2;
use super::convex::{Piece, direction};
use super::distance::{self, Gap, ROUNDING};
use crate::CastQuery;

/// A motion that closes on a surface at less than this sine runs along it, as far as `f32` can tell.
const PARALLEL: f32 = 1e-6;

/// Faces take two rounds; only a graze past a corner takes more than a few.
const MAX_ROUNDS: usize = 32;

/// Of the tolerance. A move that gets this near a corner does not clear it.
const TOUCHING: f32 = 1.0 / 64.0;

/// The first hit of `a` on `b`, as a fraction and the gap there.
pub(super) fn pieces(a: &Piece, b: &Piece, query: &CastQuery<D2>) -> Option<(f32, Gap)> {
    let gap_at = |offset, margin| distance::between(&a.convex.at(&a.pose.translated(offset)), b, margin);
    let hit = advance(query, gap_at)?;
    let starts_too_near = hit.1.separation < query.clearance && hit.0 == 0.0;
    (starts_too_near || !passes_beside(a, b, query)).then_some(hit)
}

/// Whether the lane that `a` sweeps is clear of `b`. A box flush with a row of tiles passes them all.
fn passes_beside(a: &Piece, b: &Piece, query: &CastQuery<D2>) -> bool {
    let Some(forward) = direction(query.motion) else { return false };
    let needed = a.convex.radius + b.convex.radius + query.clearance;
    [forward.perp(), -forward.perp()].into_iter().any(|side| {
        let offset = b.support(-side) - a.support(side);
        let rounding = (ROUNDING * (offset.abs().max_element() + needed)).min(0.5 * query.tolerance);
        side.dot(offset) >= needed - rounding
    })
}

/// Newton's method on the separation. It is convex in the fraction, so no step passes the hit.
///
/// `gap_at` gives the gap after the mover has gone by an offset, or `None` if it is above a margin.
#[inline]
pub(super) fn advance(
    query: &CastQuery<D2>,
    gap_at: impl Fn(Vec2, f32) -> Option<Gap>,
) -> Option<(f32, Gap)> {
    let CastQuery { motion, max_fraction, clearance, tolerance } = *query;
    let speed = motion.length();
    let mut fraction = 0.0;
    let mut hit = None;
    for round in 1..=MAX_ROUNDS {
        let gap = gap_at(motion * fraction, clearance + tolerance + speed * (max_fraction - fraction))?;
        let room = gap.separation - clearance;
        if room < 0.0 {
            return hit.or(Some((fraction, gap)));
        }
        let closing = gap.normal.dot(motion);
        if closing <= PARALLEL * speed || room > closing * (max_fraction - fraction) {
            return None;
        }
        if hit.is_none() && (room <= tolerance || round == MAX_ROUNDS) {
            hit = Some((fraction, gap));
        }
        // Coming within the tolerance of a corner is no hit if the motion then clears it, so go on and see.
        if hit.is_some() && (gap.on_face || room <= TOUCHING * tolerance) {
            break;
        }
        let next = fraction + if hit.is_some() { room } else { room - 0.5 * tolerance } / closing;
        if next <= fraction {
            return hit.or(Some((fraction, gap)));
        }
        fraction = next;
    }
    hit
}
