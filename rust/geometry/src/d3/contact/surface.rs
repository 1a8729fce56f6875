//! A convex piece against a surface of triangles.
//!
//! Triangles that hold the piece's lowest point come first. They settle most of their neighbours
//! without a search. The rest get their exact normal, which is dropped if it is that of a seam.

use std::ops::ControlFlow;

use arrayvec::ArrayVec;
use glam::Vec3;

use super::clusters::Clusters;
use super::{FACE_BIAS, LYING, Normal, Patch, around_gap, clip};
use crate::d3::batch::{Ascent, Batch, Sifted, WELD, lanes_of};
use crate::d3::concave::Concave;
use crate::d3::convex::{Convex, Core, Posed};
use crate::d3::distance::{self, Gap, Memo, Search};
use crate::d3::feature::Feature;
use crate::d3::plane::Plane;
use crate::d3::triangle::Triangle;
use crate::{Aabb, Reach};

/// The sine below which two directions are the same.
const SAME_DIRECTION: f32 = 2e-3;

/// The sine up to which a seam's normal is mended rather than dropped. A body that rocks this little keeps
/// the support of every triangle under it.
const MENDABLE: f32 = 0.03;

/// The cosines above which patches share a manifold: 1.6° for a flat side, and 0.8° for a round one, which
/// any other normal than its own would set rolling.
const FLAT_LIKENESS: f32 = 0.9996;
const ROUND_LIKENESS: f32 = 0.9999;
/// The cosine above which a cylinder stands on its cap.
const ON_CAP: f32 = 0.992;

struct Collider<'a> {
    a: &'a Posed<'a>,
    surface: &'a Concave,
    origin: Vec3,
    reach: Reach,
    search: Search,
    clusters: &'a mut Clusters,
    /// The planes of triangles that hold up every low corner of the piece, which can reach nothing beneath.
    floors: ArrayVec<Plane, 4>,
    /// The deepest overlap whose normal was dropped.
    dropped: Option<(f32, Triangle)>,
}

/// `a` and the results are measured from `origin`, a point of the surface's frame.
pub fn with_surface(a: &Posed, surface: &Concave, origin: Vec3, reach: Reach, clusters: &mut Clusters) {
    let search = Search::for_contacts(reach, a.local.inner_radius());
    let mut collider =
        Collider { a, surface, origin, reach, search, clusters, floors: ArrayVec::new(), dropped: None };
    surface.for_each_batch_near(origin, &a.bounds().grown(reach.margin), &mut |batch, is_only| {
        collider.collide(batch, is_only);
        ControlFlow::Continue(())
    });
    collider.lift_if_stuck();
}

impl Collider<'_> {
    /// `is_only` says that no other triangle is near the piece.
    fn collide(&mut self, batch: &Batch, is_only: bool) {
        let sifted = batch.sift(self.a, Vec3::ZERO, self.reach.margin);
        let fronts = if self.surface.two_sided { u8::MAX } else { !sifted.behind };
        let mut undecided = sifted.reached;
        for lane in lanes_of(sifted.reached & sifted.spanned & fronts) {
            if self.try_as_floor(&sifted.triangle(batch, lane), sifted.lowest(lane), sifted.heights[lane]) {
                undecided &= !(1 << lane);
            }
        }
        // Deepest first, since those settle the others.
        let deeper = |a: usize, b: usize| if sifted.separations[b] < sifted.separations[a] { b } else { a };
        while let Some(lane) = lanes_of(undecided).reduce(deeper) {
            undecided &= !(1 << lane);
            let triangle = sifted.triangle(batch, lane);
            let is_settled = self.is_covered(&triangle)
                || (fronts >> lane & 1 != 0 && self.try_widening(&triangle, &sifted, lane));
            if !is_settled {
                self.add_searched(&triangle, &sifted, lane, is_only.then_some(batch));
            }
        }
    }

    #[inline(always)]
    fn is_covered(&self, triangle: &Triangle) -> bool {
        let [a, b, c] = triangle.corners;
        let top = |floor: &Plane| floor.height_of(a).max(floor.height_of(b)).max(floor.height_of(c));
        self.floors.iter().any(|floor| top(floor) <= FACE_BIAS * self.reach.slop)
    }

    /// Settles a triangle that can do no more than add points to a manifold whose normal is already known.
    #[inline(always)]
    fn try_widening(&mut self, triangle: &Triangle, sifted: &Sifted, lane: usize) -> bool {
        let likeness = self.likeness(triangle.normal);
        let Some(known) = self.clusters.separation_like(-triangle.normal, likeness) else { return false };
        let floor = known - FACE_BIAS * self.reach.slop;
        let is_upright = sifted.axis(lane).dot(triangle.normal) > likeness;
        let is_clear =
            if is_upright { sifted.separations[lane] } else { sifted.heights[lane] } - self.a.radius >= floor;
        // No part of a prism overhangs the face that it lies on, so the clipped face tells all.
        let up = self.a.axes.transpose_mul_vec3(triangle.normal).abs();
        let lies_flat = match self.a.local.core {
            Core::Cuboid(_) => up.max_element() > LYING,
            Core::Cylinder { .. } => up.y > LYING,
            _ => false,
        };
        if !is_clear && !lies_flat {
            return false;
        }
        let mut patch = Patch::new();
        self.over_face(triangle, &mut patch);
        let is_settled = is_clear || (!patch.points.is_empty() && patch.least_separation() >= floor);
        if is_settled {
            self.add(&patch, triangle);
        }
        is_settled
    }

    /// For a triangle that is straight below the lowest point of the core. Returns whether that settles it.
    #[inline(always)]
    fn try_as_floor(&mut self, triangle: &Triangle, lowest: Vec3, height: f32) -> bool {
        // Deep down, the way out may be sideways, over an edge.
        let depth = -height - self.search.shallow;
        if depth > 0.0 && !triangle.spans_with_room(lowest, depth) {
            return false;
        }
        let point = lowest - triangle.normal * height;
        let gap = Gap { normal: -triangle.normal, separation: height - self.a.radius, point };
        if self.add_face(triangle, &gap) {
            _ = self.floors.try_push(Plane::through(point, triangle.normal));
        }
        true
    }

    /// Adds the part of the piece that is over the face. Returns whether that is all of its low corners.
    fn add_face(&mut self, triangle: &Triangle, nearest: &Gap) -> bool {
        let mut patch = Patch::new();
        let bears_all = self.over_face(triangle, &mut patch);
        patch.include(nearest, self.reach);
        self.add(&patch, triangle);
        bears_all
    }

    /// Fills the empty `patch` by clipping. Returns whether every low corner is over the face.
    fn over_face(&self, triangle: &Triangle, patch: &mut Patch) -> bool {
        patch.normal = -triangle.normal;
        if let Core::Point = self.a.local.core {
            return true;
        }
        let mut incident = Feature::new();
        let bears_all = self.corners_over(triangle, f32::NEG_INFINITY, &mut incident, patch);
        if !bears_all {
            patch.points.clear();
            clip::keep_over(
                &mut incident.corners,
                &triangle.corners,
                triangle.normal,
                clip::OVERHANG * self.reach.slop,
            );
            for &corner in &incident.corners {
                let height = triangle.height_of(corner);
                if height - self.a.radius <= self.reach.margin {
                    patch.add_on_b(corner - triangle.normal * height, height - self.a.radius);
                }
            }
        }
        bears_all
    }

    /// Fills `patch` with the low corners of the piece that are over the face and no lower than `floor`,
    /// and `incident` with the feature that they belong to. Returns whether no low corner was left out.
    #[inline(always)]
    fn corners_over(
        &self,
        triangle: &Triangle,
        floor: f32,
        incident: &mut Feature,
        patch: &mut Patch,
    ) -> bool {
        patch.normal = -triangle.normal;
        incident.find_posed(self.a, patch.normal);
        let mut has_all = true;
        for &corner in &incident.corners {
            let height = triangle.height_of(corner);
            let separation = height - self.a.radius;
            if separation <= self.reach.margin {
                if separation >= floor && triangle.spans(corner) {
                    patch.add_on_b(corner - triangle.normal * height, separation);
                } else {
                    has_all = false;
                }
            }
        }
        has_all
    }

    fn add_searched(&mut self, triangle: &Triangle, sifted: &Sifted, lane: usize, all_near: Option<&Batch>) {
        let piece = Convex::from(Core::Triangle(triangle));
        let mut memo = Memo::along(-sifted.axis(lane));
        let Some(mut gap) = distance::gap(self.a, &piece, &self.search, &mut memo) else { return };
        let is_behind = sifted.is_behind(lane) && !self.surface.two_sided;
        let is_faced = self.surface.faces(triangle, sifted.is_behind(lane), gap.normal);
        // A board that is stuck at a slant may find its nearest way out below a seam, and must still be lifted.
        if !is_faced && (is_behind || gap.separation >= -self.reach.slop) {
            return;
        }
        let triangle = &if is_behind { triangle.flipped() } else { *triangle };
        if !same_direction(-gap.normal, triangle.normal) {
            let ascent = self.ascent(&gap, all_near);
            // No triangle rises along the normal of the far side either, but that leads through the surface.
            let leads_through = gap.normal.distance_squared(triangle.normal) <= MENDABLE * MENDABLE;
            if leads_through || ascent.length_squared() > MENDABLE * MENDABLE {
                if !is_behind {
                    self.add_past_seam(triangle, gap.separation);
                }
                return;
            }
            if ascent.length_squared() > 0.25 * SAME_DIRECTION * SAME_DIRECTION {
                let on_core = gap.point_on_a() - gap.normal * self.a.radius;
                gap.normal = (gap.normal + ascent).normalize();
                gap.point = on_core + gap.normal * (self.a.radius + gap.separation);
            }
        }
        if !is_faced {
            return;
        }
        if same_direction(-gap.normal, triangle.normal) {
            let on_core = gap.point_on_a() - gap.normal * self.a.radius;
            let point = on_core - triangle.normal * (self.a.radius + gap.separation);
            self.add_face(triangle, &Gap { normal: -triangle.normal, point, ..gap });
        } else {
            let mut patch = Patch::new();
            around_gap(self.a, &piece, gap, Normal::Exact, self.reach, &mut patch);
            self.add(&patch, triangle);
        }
    }

    fn ascent(&self, gap: &Gap, all_near: Option<&Batch>) -> Vec3 {
        let mut ascent = Ascent::new(gap.point, -gap.normal, self.reach.slop);
        // The point of a deep overlap may be further from the piece than any of those.
        if let Some(all_near) = all_near.filter(|_| gap.separation >= -self.reach.margin) {
            ascent.consider(all_near);
        } else {
            let around = Aabb::around(gap.point, Vec3::splat(WELD * self.reach.slop));
            self.surface.for_each_batch_near(self.origin, &around, &mut |batch, _| {
                ascent.consider(batch);
                ControlFlow::Continue(())
            });
        }
        ascent.steepest
    }

    /// For a triangle that is nearest to the piece at a seam. Corners over its face may still come down on it.
    fn add_past_seam(&mut self, triangle: &Triangle, separation: f32) {
        let mut patch = Patch::new();
        self.corners_over(triangle, separation - self.reach.slop, &mut Feature::new(), &mut patch);
        self.add(&patch, triangle);
        if separation < self.dropped.map_or(0.0, |(deepest, _)| deepest) {
            self.dropped = Some((separation, *triangle));
        }
    }

    /// A slim piece that is deep in a floor finds only sideways ways out, all across seams.
    fn lift_if_stuck(&mut self) {
        if let Some((separation, triangle)) = self.dropped
            && separation < self.clusters.least_separation() - self.reach.slop
        {
            let gap = Plane::through(triangle.corners[0], triangle.normal).gap(self.a);
            self.add_face(&triangle, &gap);
        }
    }

    #[inline(always)]
    fn likeness(&self, normal: Vec3) -> f32 {
        let is_flat = match self.a.local.core {
            Core::Cuboid(_) | Core::Hull(_) => true,
            Core::Cylinder { .. } => self.a.axes.y_axis.dot(normal).abs() > ON_CAP,
            _ => false,
        };
        if is_flat { FLAT_LIKENESS } else { ROUND_LIKENESS }
    }

    #[inline(always)]
    fn add(&mut self, patch: &Patch, triangle: &Triangle) {
        self.clusters.add(patch, triangle.index, self.likeness(patch.normal));
    }
}

#[inline(always)]
fn same_direction(a: Vec3, b: Vec3) -> bool {
    a.distance_squared(b) < SAME_DIRECTION * SAME_DIRECTION
}
