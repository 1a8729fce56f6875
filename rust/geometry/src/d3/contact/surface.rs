//! A convex piece against a surface of triangles.
//!
//! Triangles that hold the piece's lowest point come first. Each is a *floor*, and settles most of its
//! neighbours without a search. The rest get their exact normal, which is dropped if it is that of a seam.

use std::ops::ControlFlow;

use arrayvec::ArrayVec;
use glam::Vec3;

use super::clusters::Clusters;
use super::seams::{Ascent, WELD};
use super::{FACE_BIAS, Normal, Patch, around_gap, clip};
use crate::d3::concave::Concave;
use crate::d3::convex::{Convex, Core, Posed};
use crate::d3::distance::{self, Gap, Search};
use crate::d3::feature::Feature;
use crate::d3::plane::Plane;
use crate::d3::triangle::Triangle;
use crate::{Aabb, Reach};

/// Triangles that are handled together. A piece that is near more takes several rounds.
const BATCH: usize = 48;

/// The sine below which two directions are the same.
const SAME_DIRECTION: f32 = 2e-3;

/// The sine up to which a seam's normal is mended rather than dropped. A body that rocks this little keeps
/// the support of every triangle under it.
const MENDABLE: f32 = 0.03;

/// The cosines above which patches share a manifold: 5° for a flat side, and 0.8° for a round one, which
/// any other normal than its own would set rolling.
const FLAT_LIKENESS: f32 = 0.996;
const ROUND_LIKENESS: f32 = 0.9999;

/// A plane that the piece is known to rest above.
#[derive(Clone, Copy)]
struct Floor {
    plane: Plane,
    /// Whether its triangle holds up every low corner of the piece, so that nothing beneath can be reached.
    bears_all: bool,
}

struct Collider<'a> {
    a: &'a Posed<'a>,
    centre: Vec3,
    surface: &'a Concave,
    origin: Vec3,
    reach: Reach,
    search: Search,
    clusters: &'a mut Clusters,
    floors: ArrayVec<Floor, 4>,
    /// The deepest overlap whose normal was dropped.
    dropped: Option<(f32, Triangle)>,
}

/// `a` and the results are measured from `origin`, a point of the surface's frame.
pub fn with_surface(a: &Posed, surface: &Concave, origin: Vec3, reach: Reach, clusters: &mut Clusters) {
    let search = Search::for_contacts(reach, a.local.inner_radius());
    let mut collider = Collider {
        a,
        centre: a.centre(),
        surface,
        origin,
        reach,
        search,
        clusters,
        floors: ArrayVec::new(),
        dropped: None,
    };
    let mut batch = ArrayVec::<Triangle, BATCH>::new();
    let mut is_whole = true;
    surface.for_each_near(origin, &a.bounds().grown(reach.margin), &mut |triangle| {
        if batch.is_full() {
            is_whole = false;
            collider.collide(&batch, false);
            batch.clear();
        }
        let turns_away = surface.two_sided && triangle.height_of(collider.centre) < 0.0;
        batch.push(if turns_away { triangle.flipped() } else { *triangle });
        ControlFlow::Continue(())
    });
    collider.collide(&batch, is_whole);
    collider.lift_if_stuck();
}

impl Collider<'_> {
    /// `is_whole` says that no other triangle is near the piece.
    fn collide(&mut self, batch: &[Triangle], is_whole: bool) {
        let mut undecided = ArrayVec::<&Triangle, BATCH>::new();
        for triangle in batch {
            if !self.is_covered(triangle) && !self.try_as_floor(triangle) {
                undecided.push(triangle);
            }
        }
        for &triangle in &undecided {
            if self.is_covered(triangle) {
                continue;
            }
            if self.extends_a_floor(triangle) {
                self.add_face(triangle, None);
            } else {
                self.add_searched(triangle, is_whole.then_some(batch));
            }
        }
    }

    #[inline(always)]
    fn is_covered(&self, triangle: &Triangle) -> bool {
        let level = FACE_BIAS * self.reach.slop;
        self.floors.iter().any(|Floor { plane, bears_all }| {
            *bears_all && triangle.corners.iter().all(|&corner| plane.height_of(corner) <= level)
        })
    }

    #[inline(always)]
    fn extends_a_floor(&self, triangle: &Triangle) -> bool {
        let level = FACE_BIAS * self.reach.slop;
        self.floors.iter().any(|Floor { plane, .. }| {
            same_direction(plane.normal, triangle.normal)
                && triangle.corners.iter().all(|&corner| plane.height_of(corner).abs() <= level)
        })
    }

    /// Returns whether that settles the triangle.
    #[inline(always)]
    fn try_as_floor(&mut self, triangle: &Triangle) -> bool {
        let lowest = self.a.support(-triangle.normal);
        let height = triangle.height_of(lowest);
        if height - self.a.radius > self.reach.margin {
            return true;
        }
        if !triangle.spans(lowest) {
            return false;
        }
        // Deep down, the way out may be sideways, over an edge.
        let depth = -height - self.search.shallow;
        if depth > 0.0 && !(triangle.height_of(self.centre) > 0.0 && triangle.spans_with_room(lowest, depth))
        {
            return false;
        }
        let point = lowest - triangle.normal * height;
        let gap = Gap { normal: -triangle.normal, separation: height - self.a.radius, point };
        let bears_all = self.add_face(triangle, Some(&gap));
        _ = self.floors.try_push(Floor { plane: Plane::through(point, triangle.normal), bears_all });
        true
    }

    /// Adds the part of the piece that is over the face. Returns whether that is all of its low corners.
    fn add_face(&mut self, triangle: &Triangle, nearest: Option<&Gap>) -> bool {
        let mut patch = Patch::new();
        let mut incident = Feature::new();
        let bears_all = self.corners_over(triangle, f32::NEG_INFINITY, &mut incident, &mut patch);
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
        if let Some(gap) = nearest {
            patch.include(gap, self.reach);
        }
        self.add(&patch, triangle);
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

    fn add_searched(&mut self, triangle: &Triangle, all_near: Option<&[Triangle]>) {
        let piece = Convex::from(Core::Triangle(triangle));
        let Some(mut gap) = distance::gap(self.a, &piece, &self.search, &mut Vec3::default()) else { return };
        if !self.surface.faces(triangle, gap.normal) {
            return;
        }
        if !same_direction(-gap.normal, triangle.normal) {
            let ascent = self.ascent(&gap, triangle, all_near);
            if ascent.length_squared() > MENDABLE * MENDABLE {
                return self.add_past_seam(triangle, gap.separation);
            }
            if ascent.length_squared() > 0.25 * SAME_DIRECTION * SAME_DIRECTION {
                let on_core = gap.point_on_a() - gap.normal * self.a.radius;
                gap.normal = (gap.normal + ascent).normalize();
                gap.point = on_core + gap.normal * (self.a.radius + gap.separation);
            }
        }
        if same_direction(-gap.normal, triangle.normal) {
            let on_core = gap.point_on_a() - gap.normal * self.a.radius;
            let point = on_core - triangle.normal * (self.a.radius + gap.separation);
            self.add_face(triangle, Some(&Gap { normal: -triangle.normal, point, ..gap }));
        } else {
            let mut patch = Patch::new();
            around_gap(self.a, &piece, gap, Normal::Exact, self.reach, &mut patch);
            self.add(&patch, triangle);
        }
    }

    fn ascent(&self, gap: &Gap, own: &Triangle, all_near: Option<&[Triangle]>) -> Vec3 {
        let mut ascent = Ascent::new(gap.point, -gap.normal, self.reach.slop);
        // A formula leaves no rise along the triangle's own edge, but a search does.
        let is_exact = matches!(self.a.local.core, Core::Point | Core::Segment { .. });
        let mut consider = |triangle: &Triangle| {
            if triangle.index != own.index || !is_exact {
                ascent.consider(triangle);
            }
            ControlFlow::Continue(())
        };
        if let Some(all_near) = all_near {
            _ = all_near.iter().try_for_each(consider);
        } else {
            let around = Aabb::around(gap.point, Vec3::splat(WELD * self.reach.slop));
            self.surface.for_each_near(self.origin, &around, &mut consider);
        }
        ascent.steepest
    }

    /// For a triangle that is nearest to the piece at a seam. Corners over its face may still come down on it.
    fn add_past_seam(&mut self, triangle: &Triangle, separation: f32) {
        if triangle.height_of(self.centre) <= 0.0 {
            return;
        }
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
            self.add_face(&triangle, Some(&gap));
        }
    }

    #[inline(always)]
    fn add(&mut self, patch: &Patch, triangle: &Triangle) {
        let is_flat = match self.a.local.core {
            Core::Cuboid(_) | Core::Hull(_) => true,
            Core::Cylinder { .. } => {
                self.a.axes.y_axis.dot(patch.normal).abs() > FLAT_LIKENESS * FLAT_LIKENESS
            }
            _ => false,
        };
        self.clusters.add(patch, triangle.index, if is_flat { FLAT_LIKENESS } else { ROUND_LIKENESS });
    }
}

#[inline(always)]
fn same_direction(a: Vec3, b: Vec3) -> bool {
    a.distance_squared(b) < SAME_DIRECTION * SAME_DIRECTION
}
