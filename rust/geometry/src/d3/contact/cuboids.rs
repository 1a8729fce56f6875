//! Box against box, by the fifteen separating axes.

use glam::{Mat3, Vec3};

use super::clip::{OVERHANG, keep_inside};
use super::{FACE_BIAS, LYING, Normal, Patch};
use crate::Reach;
use crate::d3::convex::{Core, Posed, largest_axis};
use crate::d3::distance::{Gap, nearest_on_segments};
use crate::d3::feature::Feature;

/// Edges nearer to parallel than this squared sine give no axis that the faces do not.
const MIN_SINE_SQUARED: f32 = 1e-5;

/// Returns false, with nothing added, in the rare overlap where the best axis leads to no point.
pub fn collide(a: &Posed, half_a: Vec3, half_b: Vec3, reach: Reach, patch: &mut Patch) -> bool {
    let spread = a.axes.abs();
    let faces_b = a.origin.abs() - half_b - spread * half_a;
    let b_from_a = -a.axes.transpose_mul_vec3(a.origin);
    let faces_a = b_from_a.abs() - half_a - spread.transpose_mul_vec3(half_b);
    let (axis_a, axis_b) = (largest_axis(faces_a), largest_axis(faces_b));
    let on_faces = faces_a[axis_a].max(faces_b[axis_b]);
    if on_faces > reach.margin {
        return true;
    }
    let (on_edges, edges) = best_edges(a, &spread, half_a, half_b);
    if on_edges > reach.margin {
        return true;
    }
    let bias = FACE_BIAS * reach.slop;
    if on_edges > on_faces + bias {
        let b = Core::Cuboid(half_b).into();
        let Some(gap) = edge_gap(a, half_a, half_b, edges, on_edges) else { return false };
        let facing = gap.normal.abs().max(a.axes.transpose_mul_vec3(gap.normal).abs()).max_element();
        if facing > LYING || spread.col(edges[0])[edges[1]] > LYING {
            super::around_gap(a, &b, gap, Normal::Exact, reach, patch);
        } else {
            patch.normal = gap.normal;
            patch.add_on_b(gap.point, gap.separation);
        }
        return true;
    }
    if faces_a[axis_a] > faces_b[axis_b] + 0.1 * bias {
        let b =
            Posed { local: Core::Cuboid(half_b).into(), axes: a.axes.transpose(), origin: b_from_a, ..*a };
        onto_face(&b, half_a, axis_a, reach, patch);
        patch.normal = -(a.axes * patch.normal);
        for point in &mut patch.points {
            point.position = a.place(point.position);
        }
    } else {
        onto_face(a, half_b, axis_b, reach, patch);
    }
    !patch.points.is_empty() || on_faces.max(on_edges) > 0.0
}

/// The widest separation along a cross product of edges, and the axes of those edges.
#[inline(always)]
fn best_edges(a: &Posed, spread: &Mat3, half_a: Vec3, half_b: Vec3) -> (f32, [usize; 2]) {
    let next = |v: Vec3| Vec3::new(v.y, v.z, v.x);
    let last = |v: Vec3| Vec3::new(v.z, v.x, v.y);
    let mut best = (f32::NEG_INFINITY, [0, 0]);
    for i in 0..3 {
        // One lane for each axis of b.
        let (edge, size) = (a.axes.col(i), spread.col(i));
        let (j, k) = ((i + 1) % 3, (i + 2) % 3);
        let reach_a = spread.col(k) * half_a[j] + spread.col(j) * half_a[k];
        let reach_b = next(half_b) * last(size) + last(half_b) * next(size);
        let scaled = edge.cross(a.origin).abs() - reach_a - reach_b;
        let sine_squared = next(edge * edge) + last(edge * edge);
        for lane in 0..3 {
            // Signed squares keep the order and spare eight square roots.
            let score = scaled[lane] * scaled[lane].abs() / sine_squared[lane];
            if sine_squared[lane] > MIN_SINE_SQUARED && score > best.0 {
                best = (score, [i, lane]);
            }
        }
    }
    (best.0.abs().sqrt().copysign(best.0), best.1)
}

/// `None` unless the two edges cross.
fn edge_gap(a: &Posed, half_a: Vec3, half_b: Vec3, [i, j]: [usize; 2], separation: f32) -> Option<Gap> {
    let directions = [a.axes.col(i), Vec3::AXES[j]];
    let across = directions[0].cross(directions[1]).normalize();
    let normal = across * -1.0_f32.copysign(across.dot(a.origin));
    let middle = |corner: Vec3, axis: usize| corner * (Vec3::ONE - Vec3::AXES[axis]);
    let middle_a = a.place(middle(half_a.copysign(a.axes.transpose_mul_vec3(normal)), i));
    let middle_b = middle(half_b.copysign(-normal), j);
    let [along_a, along_b] = nearest_on_segments(middle_a - middle_b, directions, [half_a[i], half_b[j]]);
    let cross = along_a.abs() < half_a[i] && along_b.abs() < half_b[j];
    cross.then(|| Gap { normal, separation, point: middle_b + directions[1] * along_b })
}

/// Clips a box against the near face on `axis` of the box at the origin.
#[inline(always)]
fn onto_face(incident: &Posed, half: Vec3, axis: usize, reach: Reach, patch: &mut Patch) {
    let normal = Vec3::AXES[axis] * -1.0_f32.copysign(incident.origin[axis]);
    let mut face = Feature::new();
    face.find_posed(incident, normal);
    let limits = half + OVERHANG * reach.slop;
    let extent = face.corners.iter().fold(Vec3::ZERO, |extent, corner| extent.max(corner.abs()));
    for side in [(axis + 1) % 3, (axis + 2) % 3] {
        let (outward, limit) = (Vec3::AXES[side], limits[side]);
        if extent[side] > limit {
            keep_inside(&mut face.corners, |point| outward.dot(point) - limit);
            keep_inside(&mut face.corners, |point| -outward.dot(point) - limit);
        }
    }
    patch.normal = normal;
    for &corner in &face.corners {
        let separation = -normal.dot(corner) - half[axis];
        if separation <= reach.margin {
            patch.add_on_b(corner + normal * separation, separation);
        }
    }
}
