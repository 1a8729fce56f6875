//! Contact manifolds between convex pieces, in the frame of the second: find the normal, then clip the
//! features that face each other along it.

mod clip;
mod clusters;
mod cuboids;
mod patch;
mod surface;

pub use clusters::Clusters;
pub use patch::Patch;
pub use surface::with_surface;

use super::convex::{Convex, Core, Posed};
use super::distance::{self, Gap, Memo, Search};
use super::feature::Feature;
use super::plane::Plane;
use crate::Reach;

/// In slops: how much shallower another axis must be to displace a face's normal, and how much deeper the
/// nearest point must be than the clipped ones to join them.
const FACE_BIAS: f32 = 0.1;

/// The cosine of the angle between a normal and a face, 5.7°, beyond which the face is too steep to touch
/// anywhere else before the pair is collided again.
const LYING: f32 = 0.995;

/// Whether the normal of a gap may give way to that of a face which it nearly matches.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Normal {
    Rough,
    Exact,
}

/// Fills the empty `patch`. `memo` is as for [`distance::gap`].
#[inline]
pub fn between_convex(a: &Posed, b: &Convex, reach: Reach, memo: &mut Memo, patch: &mut Patch) {
    if let (Core::Cuboid(half_a), Core::Cuboid(half_b)) = (a.local.core, b.core)
        && cuboids::collide(a, half_a, half_b, reach, patch)
    {
        return;
    }
    for core in [&a.local.core, &b.core] {
        if let Core::Hull(hull) = core {
            hull.prefetch();
        }
    }
    let search = Search::for_contacts(reach, a.local.inner_radius() + b.inner_radius());
    if let Some(gap) = distance::gap(a, b, &search, memo) {
        around_gap(a, b, gap, Normal::Rough, reach, patch);
    }
}

/// Fills the empty `patch` with the points that go with a known gap.
#[inline]
fn around_gap(a: &Posed, b: &Convex, gap: Gap, normal: Normal, reach: Reach, patch: &mut Patch) {
    patch.normal = gap.normal;
    if matches!(a.local.core, Core::Point) {
        patch.add_on_b(gap.point, gap.separation);
    } else {
        clip_around_gap(a, b, gap, normal, reach, patch);
    }
}

fn clip_around_gap(a: &Posed, b: &Convex, gap: Gap, normal: Normal, reach: Reach, patch: &mut Patch) {
    let (mut on_a, mut on_b) = (Feature::new(), Feature::new());
    on_a.find_posed(a, gap.normal);
    on_b.find(b, -gap.normal);
    let (facing_a, facing_b) = (on_a.normal.dot(gap.normal), -on_b.normal.dot(gap.normal));
    let b_leads = facing_b + 1e-6 >= facing_a;
    let (facing, face_normal) = if b_leads { (facing_b, -on_b.normal) } else { (facing_a, on_a.normal) };

    // A search stops a little off a face's normal, and a resting body would creep along the error.
    let along_face =
        || face_normal.dot(b.support(-face_normal) - a.support(face_normal)) - a.radius - b.radius;
    let is_exact = facing > 0.999_999;
    let is_face = || is_exact || (facing > 0.9995 && along_face() > gap.separation - FACE_BIAS * reach.slop);
    let radii = [a.radius, b.radius];
    // An edge that lies along another is on the very border of the faces there, so clipping would halve it.
    let has_edge = on_a.corners.len() == 2 || on_b.corners.len() == 2;
    let edges =
        |on_a: &Feature, on_b: &Feature| on_a.leading_edge(gap.normal).zip(on_b.leading_edge(-gap.normal));
    // A log just short of a face is nearly as far from the face's plane as from its border.
    let border = (has_edge && facing > 0.9995 && !is_exact).then(|| edges(&on_a, &on_b)).flatten();
    if normal == Normal::Rough && is_face() {
        patch.normal = face_normal;
        // The line along which a cylinder lies moves round with the normal.
        if border.is_some() && b_leads {
            on_a = Feature::new();
            on_a.find_posed(a, face_normal);
        } else if border.is_some() {
            on_b = Feature::new();
            on_b.find(b, -face_normal);
        }
    }
    if ((has_edge && facing <= 0.9995) || (facing <= LYING && gap.separation > 0.0))
        && let Some((edge_a, edge_b)) = edges(&on_a, &on_b)
    {
        clip::parallel_edges(edge_a, edge_b, radii, reach, patch);
    }
    if facing > LYING && patch.points.is_empty() {
        let (reference, incident) = if b_leads { (&on_b, &mut on_a) } else { (&on_a, &mut on_b) };
        let on_cores = |separation: f32| separation + a.radius + b.radius;
        let nearest = on_cores(gap.separation - FACE_BIAS * reach.slop);
        if !clip::has_lone_tip(reference, &incident.corners, nearest, on_cores(reach.margin)) {
            clip::against_face(reference, &mut incident.corners, b_leads, radii, reach, patch);
            // With the face's normal, a point on the border would push off centre and make a rolling body hop.
            if let Some((edge_a, edge_b)) = border.filter(|_| patch.points.is_empty()) {
                patch.normal = gap.normal;
                clip::parallel_edges(edge_a, edge_b, radii, reach, patch);
            }
        }
    }
    patch.include(&gap, reach);
}

/// Fills the empty `patch` for a piece and the half-space behind `plane`.
pub fn with_boundary(a: &Posed, plane: &Plane, reach: Reach, patch: &mut Patch) {
    let gap = plane.gap(a);
    if gap.separation > reach.margin {
        return;
    }
    patch.normal = gap.normal;
    let mut feature = Feature::new();
    feature.find_posed(a, gap.normal);
    for &corner in &feature.corners {
        let height = plane.height_of(corner);
        if height - a.radius <= reach.margin {
            patch.add_on_b(corner + gap.normal * height, height - a.radius);
        }
    }
    patch.include(&gap, reach);
}
