//! Exact signed distances between convex pieces.

use glam::Vec2;

use super::D2;
use super::convex::{HalfPlane, Piece, direction};
use crate::tree::lanes::greater;
use crate::{Closest, Pose, Rotation};

/// The rounding error of a placed vertex, as a share of its coordinates.
pub(super) const ROUNDING: f32 = 2.0 * f32::EPSILON;

/// The shortest way from one piece to another, or out of it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gap {
    /// On the surface of the first piece.
    pub point: Vec2,
    pub normal: Vec2,
    pub separation: f32,
    /// Whether the normal is that of a face, rather than the line between two corners.
    pub on_face: bool,
}

impl Gap {
    /// The gap between two cores, made that between their surfaces. `None` if it is above `margin`.
    #[inline]
    fn grown(self, [first, second]: [f32; 2], margin: f32) -> Option<Self> {
        let separation = self.separation - (first + second);
        (separation <= margin).then(|| Self { point: self.point + self.normal * first, separation, ..self })
    }

    #[inline]
    pub fn far_point(&self) -> Vec2 {
        self.point + self.normal * self.separation
    }

    /// The same gap seen from the second piece.
    #[inline]
    pub fn reversed(self) -> Self {
        Self { point: self.far_point(), normal: -self.normal, ..self }
    }

    #[inline]
    pub fn closest(&self, children: [u32; 2]) -> Closest<D2> {
        Closest {
            points: [self.point, self.far_point()],
            normal: self.normal,
            separation: self.separation,
            children,
        }
    }
}

/// `None` if the pieces are more than `margin` apart, here and below.
#[inline]
pub(super) fn between(a: &Piece, b: &Piece, margin: f32) -> Option<Gap> {
    let radii = [a.convex.radius, b.convex.radius];
    match (a.convex.is_circle(), b.convex.is_circle()) {
        (true, true) => circles([a.pose.position, b.pose.position], radii, margin),
        (false, true) => polygon_circle(a, b.pose.position, radii[1], margin),
        (true, false) => polygon_circle(b, a.pose.position, radii[0], margin).map(Gap::reversed),
        (false, false) => cores(a, b, margin + radii[0] + radii[1])?.grown(radii, margin),
    }
}

#[inline]
pub(super) fn circles([a, b]: [Vec2; 2], radii: [f32; 2], margin: f32) -> Option<Gap> {
    let (offset, reach) = (b - a, radii[0] + radii[1] + margin);
    let squared = offset.length_squared();
    if squared > reach * reach {
        return None;
    }
    let separation = squared.sqrt();
    let normal = if squared >= f32::MIN_POSITIVE { offset / separation } else { Vec2::NEG_Y };
    Gap { point: a, normal, separation, on_face: false }.grown(radii, margin)
}

#[inline]
pub(super) fn rectangle_circle(
    half: Vec2,
    pose: &Pose<D2>,
    centre: Vec2,
    radius: f32,
    margin: f32,
) -> Option<Gap> {
    let local = pose.untransform_point(centre);
    let outside = local.abs() - half;
    let mut separation = greater(outside.x, outside.y);
    if separation > radius + margin {
        return None;
    }
    let corner = if outside.x > 0.0 && outside.y > 0.0 { direction(outside) } else { None };
    let normal = match corner {
        Some(normal) => {
            separation = normal.dot(outside);
            normal
        }
        None if outside.x > outside.y => Vec2::X,
        None => Vec2::Y,
    };
    let normal = pose.rotation.rotate(normal.copysign(local));
    Gap { point: centre - normal * separation, normal, separation, on_face: corner.is_none() }
        .grown([0.0, radius], margin)
}

/// `polygon` must have faces.
#[inline]
pub(super) fn polygon_circle(polygon: &Piece, centre: Vec2, radius: f32, margin: f32) -> Option<Gap> {
    let convex = &polygon.convex;
    let local = polygon.pose.untransform_point(centre);
    let (mut face, height) = convex.best_face(&[Vec2::ZERO], &Pose::at(local));
    if height > convex.radius + radius + margin {
        return None;
    }
    let along = |face: usize, vertex: usize| convex.normals[face].perp_dot(local - convex.vertices[vertex]);
    let mut corner = None;
    if height > 0.0 {
        // The point is past the corner only if it is not over the next face either. Rounding can pick
        // the wrong one of two faces that are nearly in line.
        let (next, previous) = (convex.next(face), convex.previous(face));
        if along(face, next) > 0.0 {
            let is_over = along(next, next) > 0.0 && along(next, convex.next(next)) <= 0.0;
            if is_over { face = next } else { corner = Some(next) }
        } else if along(face, face) < 0.0 {
            let is_over = along(previous, face) < 0.0 && along(previous, previous) >= 0.0;
            if is_over { face = previous } else { corner = Some(face) }
        }
    }
    let offset = local - convex.vertices[corner.unwrap_or(face)];
    let normal = corner.and_then(|_| direction(offset)).unwrap_or(convex.normals[face]);
    let (separation, normal) = (normal.dot(offset), polygon.pose.rotation.rotate(normal));
    Gap { point: centre - normal * separation, normal, separation, on_face: corner.is_none() }
        .grown([convex.radius, radius], margin)
}

#[inline]
pub(super) fn half_plane(plane: &HalfPlane, piece: &Piece, margin: f32) -> Option<Gap> {
    let (normal, vertex) = (plane.normal, piece.support(-plane.normal));
    let separation = plane.height(vertex);
    Gap { point: vertex - normal * separation, normal, separation, on_face: true }
        .grown([0.0, piece.convex.radius], margin)
}

/// A face of the Minkowski difference of two cores: a face of one against a vertex of the other.
#[derive(Clone, Copy)]
struct Candidate {
    squared_distance: f32,
    normal: Vec2,
    height: f32,
    /// How far the vertex lies beyond the ends of the face, along `normal.perp()`.
    beyond: f32,
    /// A vertex of the first core if the face is the second's, and the other way round.
    vertex: Vec2,
    face_is_first: bool,
}

/// The first face of `piece` whose normal is at or past `normal`. It starts at the supporting vertex, but
/// where two vertices coincide or tie, the first of them may be one face off.
#[inline]
fn first_face_from(piece: &Piece, normal: Vec2) -> usize {
    let (convex, index) = (&piece.convex, piece.support_index(normal));
    let local = piece.pose.rotation.unrotate(normal);
    // The sine of the turn to a face, unless the face is so far round that its sign means nothing.
    let lead = |face: usize| {
        if local.dot(convex.normals[face]) > -0.5 { local.perp_dot(convex.normals[face]) } else { 0.0 }
    };
    if lead(convex.previous(index)) > 0.0 {
        convex.previous(index)
    } else if lead(index) < 0.0 {
        convex.next(index)
    } else {
        index
    }
}

/// Walks once round the Minkowski difference, merging the faces of both cores in order of angle. That
/// is exact apart and in overlap alike, takes linear time, and gives each face's own normal.
fn cores(a: &Piece, b: &Piece, reach: f32) -> Option<Gap> {
    let (mut index_a, mut normal_a) = (0, a.normal(0));
    let mut index_b = first_face_from(b, -normal_a);
    let mut normal_b = -b.normal(index_b);
    let (mut vertex_a, mut vertex_b) = (a.vertex(0), b.vertex(index_b));
    let (mut left_a, mut left_b) = (a.convex.normals.len(), b.convex.normals.len());
    // The nearest face decides, but once any face has the other core outside it, only such faces count.
    let mut best: Option<Candidate> = None;
    while left_a + left_b > 0 {
        let start = vertex_b - vertex_a;
        let face_is_first = left_b == 0 || (left_a > 0 && normal_a.perp_dot(normal_b) >= 0.0);
        let (normal, vertex) = if face_is_first { (normal_a, vertex_b) } else { (normal_b, vertex_a) };
        let height = normal.dot(start);
        if height > reach {
            return None;
        }
        if face_is_first {
            (index_a, left_a) = (a.convex.next(index_a), left_a - 1);
            (vertex_a, normal_a) = (a.vertex(index_a), a.normal(index_a));
        } else {
            (index_b, left_b) = (b.convex.next(index_b), left_b - 1);
            (vertex_b, normal_b) = (b.vertex(index_b), -b.normal(index_b));
        }
        let beyond =
            greater(0.0, normal.perp_dot(vertex_b - vertex_a)) - greater(0.0, -normal.perp_dot(start));
        let squared_distance = height * height + beyond * beyond;
        let is_better = best.is_none_or(|best| match (height > 0.0, best.height > 0.0) {
            (true, false) => true,
            (false, true) => false,
            _ => squared_distance < best.squared_distance,
        });
        // A vertex over a face is nearest, even if rounding ties it with the corner next to it.
        let is_over = height > 0.0 && beyond == 0.0;
        if is_better || is_over {
            best = Some(Candidate { squared_distance, normal, height, beyond, vertex, face_is_first });
            if is_over {
                break;
            }
        }
    }
    let Candidate { normal, height, beyond, vertex, face_is_first, .. } = best?;
    let offset = normal * height + normal.perp() * beyond;
    let is_past_corner = height > 0.0 && beyond.abs() > ROUNDING * vertex.abs().max_element();
    let corner = if is_past_corner { direction(offset) } else { None };
    let (normal, separation) = corner.map_or((normal, height), |normal| (normal, normal.dot(offset)));
    let point = if face_is_first { vertex - normal * separation } else { vertex };
    Some(Gap { point, normal, separation, on_face: corner.is_none() })
}
