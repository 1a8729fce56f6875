//! Rays against convex pieces.

use glam::Vec2;

use super::convex::{Convex, HalfPlane, direction};
use super::{D2, distance};
use crate::{Pose, Ray, RayHit};

/// Of the coordinates. The test for being inside rounds differently from that of a face, so a ray that starts
/// on the surface can be outside by one and this far behind by the other.
const ON_SURFACE: f32 = 4.0 * f32::EPSILON;

const FROM_INSIDE: RayHit<D2> = RayHit { fraction: 0.0, normal: Vec2::ZERO, face: None };

/// A ray that starts on the surface is outside.
pub(super) fn hit_convex(convex: &Convex, ray: &Ray<D2>) -> Option<RayHit<D2>> {
    let radius = convex.radius;
    if convex.is_circle() {
        let is_inside = ray.origin.length_squared() < radius * radius;
        return if is_inside { Some(FROM_INSIDE) } else { hit_circle(Vec2::ZERO, radius, ray) };
    }
    let gap = distance::polygon_circle(&convex.at(&Pose::IDENTITY), ray.origin, 0.0, 0.0);
    // Rounding can put a point on a segment behind both of its sides.
    let is_segment = radius == 0.0 && matches!(convex.vertices, [a, b, c, d] if a == d && b == c);
    if gap.is_some_and(|gap| gap.separation < 0.0) && !is_segment {
        return Some(FROM_INSIDE);
    }
    let leeway = if is_segment { 0.0 } else { ON_SURFACE };
    for (face, &normal) in convex.normals.iter().enumerate() {
        let ends = [face, convex.next(face)].map(|index| convex.vertices[index] + normal * radius);
        if let Some(hit) = hit_face(ends, normal, ray, leeway) {
            return Some(hit);
        }
    }
    let corners = if radius > 0.0 { convex.vertices } else { &[] };
    let hits = corners.iter().filter_map(|&corner| hit_circle(corner, radius, ray));
    hits.min_by(|a, b| a.fraction.total_cmp(&b.fraction))
}

/// Hits the front only. Faces that share an end judge it alike, so no ray slips between them.
/// A ray that starts behind by up to `leeway` of the coordinates hits at once.
#[inline]
pub(super) fn hit_face(ends: [Vec2; 2], normal: Vec2, ray: &Ray<D2>, leeway: f32) -> Option<RayHit<D2>> {
    let [first, second] = ends.map(|end| ray.motion.perp_dot(end - ray.origin));
    let (height, closing) = (normal.dot(ray.origin - ends[0]), -normal.dot(ray.motion));
    let straddles = (first >= 0.0) & (second <= 0.0) | (first <= 0.0) & (second >= 0.0);
    if !(straddles & (closing > 0.0)) || first == second {
        return None;
    }
    if height < 0.0 {
        let is_on = -height <= leeway * (ray.origin.abs() + ends[0].abs().max(ends[1].abs())).element_sum();
        return is_on.then_some(RayHit { fraction: 0.0, normal, face: None });
    }
    let fraction = height / closing;
    (fraction <= ray.max_fraction).then_some(RayHit { fraction, normal, face: None })
}

/// Works from the ray's distance to the centre, which stays precise however far away the ray starts.
#[inline]
fn hit_circle(centre: Vec2, radius: f32, ray: &Ray<D2>) -> Option<RayHit<D2>> {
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

pub(super) fn hit_half_plane(plane: &HalfPlane, ray: &Ray<D2>) -> Option<RayHit<D2>> {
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
