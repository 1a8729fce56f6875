//! Finds where the corners, edges and curves of a shape may touch a soft body between its points.

use glam::Vec3;
use impetus_geometry::{Aabb, Reach, Shape, ShapeKind};

use super::collide::{NeighbourShape, Search};
use super::contact::SurfaceContact;
use super::mesh::{area_normal, corners, shares_of};
use super::tuning::{BULGE_SHARE, THICKNESS};
use crate::core::tuning::SLOP;

/// With this share or more a touch is at a point, which has its own.
const AT_POINT: f32 = 0.99;
/// The cosine above which two normals are one.
const ALIKE: f32 = 0.99;

/// Where a shape is nearest to a point.
#[derive(Clone, Copy)]
pub(super) struct Foot {
    pub normal: Vec3,
    pub separation: f32,
}

impl Foot {
    pub const OUT_OF_REACH: Self = Self { normal: Vec3::ZERO, separation: f32::INFINITY };
}

/// A touch before it is known to matter.
#[derive(Clone, Copy)]
struct Candidate {
    touch: SurfaceContact<3>,
    face: usize,
    /// The convex piece of the shape.
    piece: u32,
    separation: f32,
    /// On the face, from the soft body's origin.
    position: Vec3,
    is_ghost: bool,
}

impl Candidate {
    fn normal(&self) -> Vec3 {
        self.touch.contact.normal
    }

    fn on_shape(&self) -> Vec3 {
        self.position - self.normal() * self.separation
    }
}

#[derive(Default)]
pub(super) struct FaceSearch {
    found: Vec<Candidate>,
}

impl FaceSearch {
    /// `travels` and `feet` are by point.
    pub fn meet(
        &mut self,
        search: &Search,
        obstacle: &NeighbourShape,
        travels: &[f32],
        feet: &[Foot],
        touches: &mut Vec<SurfaceContact<3>>,
    ) {
        let (shape, unit) = (obstacle.placed.shape, search.view.settings.length_unit);
        let (is_convex, slop) = (shape.kind() == ShapeKind::Convex, SLOP * unit);
        self.found.clear();
        for (face, points) in search.soft.mesh.faces.iter().enumerate() {
            let at = corners(points, search.starts);
            let travel = points.iter().map(|&point| travels[point as usize]).fold(0.0, f32::max);
            if !obstacle.bounds.overlaps(&Aabb::of_points(at).grown(travel)) {
                continue;
            }
            // Where the shape is flat under the face, the points' own contacts hold that too.
            let (feet, allowed) = (points.map(|point| feet[point as usize]), BULGE_SHARE * THICKNESS * unit);
            let is_flat = bulge(at, feet.map(|foot| foot.normal)) < allowed;
            if is_flat && is_convex {
                continue;
            }
            let (local, up) = (
                at.map(|corner| obstacle.to_local(corner)),
                obstacle.axes.transpose_mul_vec3(feet[0].normal),
            );
            let ground = (0..3)
                .map(|corner| up.dot(local[corner]) - feet[corner].separation)
                .fold(f32::INFINITY, f32::min);
            let juts =
                |piece: [Vec3; 3]| !is_flat || piece.iter().any(|&corner| up.dot(corner) > ground + allowed);
            let (first, reach) = (self.found.len(), Reach { margin: obstacle.reach + travel, slop });
            shape.contacts_with_triangle(local, reach, juts, |manifold| {
                let (normal, piece) = (obstacle.axes * manifold.normal, manifold.children[0]);
                for found in &manifold.points {
                    let middle = obstacle.axes * found.position + obstacle.placed.pose.position;
                    let (separation, half) = (found.separation, normal * (0.5 * found.separation));
                    let position = middle + half;
                    self.found.extend(shares_of(position, at).map(|shares| {
                        let contact = search.contact(obstacle, normal, middle - half, separation);
                        let touch = SurfaceContact { contact, points: *points, shares: shares.to_array() };
                        Candidate { touch, face, piece, separation, position, is_ghost: false }
                    }));
                }
            });
            if !is_convex {
                mark_ghosts_of_mesh(&mut self.found[first..], slop);
            }
        }

        if !is_convex {
            self.found.sort_unstable_by_key(|found| {
                (found.piece, found.face, found.touch.shares.map(f32::to_bits))
            });
        }
        for on_piece in self.found.chunk_by(|a, b| a.piece == b.piece) {
            let nearest = on_piece.iter().min_by(|a, b| a.separation.total_cmp(&b.separation));
            let nearest = nearest.expect("a chunk is not empty");
            // The edges of a flat stretch of cloth would trip what slides over it.
            let matters = |found: &&Candidate| {
                let face_normal =
                    area_normal(corners(&found.touch.points, search.starts)).normalize_or_zero();
                found.separation <= nearest.separation.max(0.0) + 2.0 * slop
                    || face_normal.dot(found.normal()).abs() > ALIKE
                    || (nearest.position - found.position).dot(nearest.normal()) > slop
            };
            let is_own = |found: &&Candidate| {
                !found.is_ghost && found.touch.shares.iter().all(|&share| share < AT_POINT)
            };
            touches.extend(on_piece.iter().filter(is_own).filter(matters).map(|found| found.touch));
        }
    }
}

/// The most that a convex shape rises between three points at which it has these normals.
fn bulge([a, b, c]: [Vec3; 3], normals: [Vec3; 3]) -> f32 {
    if normals.contains(&Vec3::ZERO) {
        return f32::INFINITY;
    }
    let [at_a, at_b, at_c] = normals;
    (b - a).dot(at_b - at_a).max((c - b).dot(at_c - at_b)).max((a - c).dot(at_a - at_c)) / 3.0
}

/// Among the touches of one face with a mesh, marks the repeats, and those with an edge that a nearer piece covers.
/// Such ghost contacts would catch cloth that slides over a floor.
fn mark_ghosts_of_mesh(found: &mut [Candidate], slop: f32) {
    found.sort_unstable_by(|a, b| {
        let rest = |found: &Candidate| (found.piece, found.touch.shares.map(f32::to_bits));
        a.separation.total_cmp(&b.separation).then_with(|| rest(a).cmp(&rest(b)))
    });
    for index in 1..found.len() {
        let own = found[index];
        let hides = |nearer: &Candidate| {
            let offset = own.on_shape() - nearer.on_shape();
            let repeats = own.normal().dot(nearer.normal()) > ALIKE && offset.length() < slop;
            // The plane of a touch in the open has none of the nearer surface in front of it.
            repeats || (offset.dot(nearer.normal()) < 0.1 * slop && offset.dot(own.normal()) < -0.1 * slop)
        };
        found[index].is_ghost = found[..index].iter().any(|nearer| !nearer.is_ghost && hides(nearer));
    }
}
