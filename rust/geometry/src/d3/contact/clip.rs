//! Cuts a feature down to the part that lies over another.

use glam::Vec3;

use super::Patch;
use crate::Reach;
use crate::d3::feature::{Feature, Polygon};

/// In slops: how far outside a face a point still counts as over it. Aligned faces thus keep their corners.
pub const OVERHANG: f32 = 0.02;

/// Edges within about 3.6° of parallel touch at two points.
const PARALLEL: f32 = 0.998;

/// Keeps the part of a polygon, a segment or a point in which `excess` is not positive.
#[inline(always)]
pub fn keep_inside(polygon: &mut Polygon, excess: impl Fn(Vec3) -> f32) {
    let mut outside = 0;
    for &corner in polygon.iter() {
        outside += usize::from(excess(corner) > 0.0);
    }
    if outside == 0 {
        return;
    }
    if outside == polygon.len() {
        return polygon.clear();
    }
    let crossing = |from: Vec3, to: Vec3, start: f32, end: f32| from + (to - from) * (start / (start - end));
    if let [from, to] = &mut polygon[..] {
        let (start, end) = (excess(*from), excess(*to));
        let cut = crossing(*from, *to, start, end);
        *(if start > 0.0 { from } else { to }) = cut;
        return;
    }
    let mut kept = Polygon::new();
    let mut from = polygon[polygon.len() - 1];
    let mut start = excess(from);
    for &to in polygon.iter() {
        let end = excess(to);
        // Only rounding can add more than one corner, and then the extra ones coincide.
        if (start > 0.0) != (end > 0.0) {
            _ = kept.try_push(crossing(from, to, start, end));
        }
        if end <= 0.0 {
            _ = kept.try_push(to);
        }
        (from, start) = (to, end);
    }
    polygon.clear();
    for &corner in &kept {
        polygon.push(corner);
    }
}

/// Keeps what lies over the polygon `corners`, which is anticlockwise about `outward`.
#[inline]
pub fn keep_over(polygon: &mut Polygon, corners: &[Vec3], outward: Vec3, overhang: f32) {
    let mut from = corners[corners.len() - 1];
    for &to in corners {
        let side = (to - from).cross(outward);
        let allowance = overhang * side.abs().element_sum();
        keep_inside(polygon, |point| side.dot(point - to) - allowance);
        from = to;
    }
}

/// Whether just one corner is lower than `limit` over `reference`, and it is no lower than the nearest point.
/// Then clipping would find nothing but that point.
#[inline(always)]
pub fn has_lone_tip(reference: &Feature, incident: &Polygon, nearest: f32, limit: f32) -> bool {
    let mut weight = 0;
    for &corner in incident {
        let height = reference.normal.dot(corner - reference.corners[0]);
        weight += u32::from(height <= limit) + u32::from(height < nearest);
    }
    weight == 1
}

/// Adds the points of `incident` that lie over `reference` along the patch's normal.
#[inline]
pub fn against_face(
    reference: &Feature,
    incident: &mut Polygon,
    reference_is_b: bool,
    [radius_a, radius_b]: [f32; 2],
    reach: Reach,
    patch: &mut Patch,
) {
    let outward = if reference_is_b { -patch.normal } else { patch.normal };
    let gauge = reference.normal / reference.normal.dot(outward);
    keep_over(incident, &reference.corners, outward, OVERHANG * reach.slop);
    for &point in incident.iter() {
        let height = gauge.dot(point - reference.corners[0]);
        let separation = height - radius_a - radius_b;
        if separation <= reach.margin {
            let core_b = if reference_is_b { point - outward * height } else { point };
            patch.add_on_b(core_b - patch.normal * radius_b, separation);
        }
    }
}

/// Adds the ends of the stretch along which two edges run side by side, if they do.
pub fn parallel_edges(
    a: [Vec3; 2],
    b: [Vec3; 2],
    [radius_a, radius_b]: [f32; 2],
    reach: Reach,
    patch: &mut Patch,
) {
    let (edge_a, edge_b) = (a[1] - a[0], b[1] - b[0]);
    let (product, squared_b) = (edge_a.dot(edge_b), edge_b.length_squared());
    if product * product <= PARALLEL * PARALLEL * edge_a.length_squared() * squared_b {
        return;
    }
    let [start, end] = a.map(|point| (point - b[0]).dot(edge_b) / squared_b);
    let (low, high) = (start.min(end).max(0.0), start.max(end).min(1.0));
    if low >= high {
        return;
    }
    for along in [low, high] {
        let on_a = a[0] + edge_a * ((along - start) / (end - start));
        let on_b = b[0] + edge_b * along;
        let separation = patch.normal.dot(on_b - on_a) - radius_a - radius_b;
        if separation <= reach.margin {
            patch.add_on_b(on_b - patch.normal * radius_b, separation);
        }
    }
}
