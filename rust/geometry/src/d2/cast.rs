//! Rays and straight moves against convex pieces.

use glam::Vec2;

use super::D2;
use super::convex::{Convex, HalfPlane, Piece, direction};
use super::distance::{self, Gap, ROUNDING};
use crate::{CastQuery, Pose, Ray, RayHit};

/// A motion that closes on a surface at less than this sine runs along it, as far as `f32` can tell.
const PARALLEL: f32 = 1e-6;

/// Faces take two rounds; only a graze past a corner takes more than a few.
const MAX_ROUNDS: usize = 32;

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
        if hit.is_some() && (gap.on_face || room <= tolerance / 64.0) {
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

const FROM_INSIDE: RayHit<D2> = RayHit { fraction: 0.0, normal: Vec2::ZERO, face: None };

/// A ray that starts on the surface is outside.
pub(super) fn ray_convex(convex: &Convex, ray: &Ray<D2>) -> Option<RayHit<D2>> {
    let radius = convex.radius;
    if convex.is_circle() {
        let is_inside = ray.origin.length_squared() < radius * radius;
        return if is_inside { Some(FROM_INSIDE) } else { ray_circle(Vec2::ZERO, radius, ray) };
    }
    let gap = distance::polygon_circle(&convex.at(&Pose::IDENTITY), ray.origin, 0.0, 0.0);
    // Rounding can put a point on a segment behind both of its sides.
    if gap.is_some_and(|gap| gap.separation < 0.0)
        && (radius > 0.0 || convex.vertices[1] != convex.vertices[2])
    {
        return Some(FROM_INSIDE);
    }
    for (face, &normal) in convex.normals.iter().enumerate() {
        let ends = [face, convex.next(face)].map(|index| convex.vertices[index] + normal * radius);
        if let Some(hit) = ray_face(ends, normal, ray) {
            return Some(hit);
        }
    }
    let corners = if radius > 0.0 { convex.vertices } else { &[] };
    let hits = corners.iter().filter_map(|&corner| ray_circle(corner, radius, ray));
    hits.min_by(|a, b| a.fraction.total_cmp(&b.fraction))
}

/// Hits the front only. Faces that share an end judge it alike, so no ray slips between them.
#[inline]
pub(super) fn ray_face(ends: [Vec2; 2], normal: Vec2, ray: &Ray<D2>) -> Option<RayHit<D2>> {
    let [first, second] = ends.map(|end| ray.motion.perp_dot(end - ray.origin));
    let (height, closing) = (normal.dot(ray.origin - ends[0]), -normal.dot(ray.motion));
    let straddles = (first >= 0.0) & (second <= 0.0) | (first <= 0.0) & (second >= 0.0);
    if !(straddles & (closing > 0.0) & (height >= 0.0)) || first == second {
        return None;
    }
    let fraction = height / closing;
    (fraction <= ray.max_fraction).then_some(RayHit { fraction, normal, face: None })
}

/// Works from the ray's distance to the centre, which stays precise however far away the ray starts.
#[inline]
fn ray_circle(centre: Vec2, radius: f32, ray: &Ray<D2>) -> Option<RayHit<D2>> {
    let forward = direction(ray.motion)?;
    let (ahead, aside) = (forward.dot(centre - ray.origin), forward.perp_dot(centre - ray.origin));
    if ahead <= 0.0 || aside.abs() > radius {
        return None;
    }
    let half_chord = ((radius - aside) * (radius + aside)).sqrt();
    let fraction = (ahead - half_chord).max(0.0) / forward.dot(ray.motion);
    let normal = direction(forward * half_chord + forward.perp() * aside).unwrap_or(forward);
    (fraction <= ray.max_fraction).then_some(RayHit { fraction, normal: -normal, face: None })
}

pub(super) fn ray_half_plane(plane: &HalfPlane, ray: &Ray<D2>) -> Option<RayHit<D2>> {
    let (height, closing) = (plane.height(ray.origin), -plane.normal.dot(ray.motion));
    if height < 0.0 {
        return Some(FROM_INSIDE);
    }
    let fraction = height / closing;
    (closing > 0.0 && fraction <= ray.max_fraction).then_some(RayHit {
        fraction,
        normal: plane.normal,
        face: None,
    })
}
