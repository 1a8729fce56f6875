//! Contacts of a convex piece with the segments of a concave polygon, free of the ghosts of inner vertices.
//!
//! A vertex may push only along normals that none of its segments runs along. Any other normal is turned
//! to that of the segment or left to a neighbour, as in Box2D's chains. Segments here have two sides, so a
//! point is also dropped if a neighbour stands between it and the middle of the piece.
//!
//! Everything is in the axes of the concave polygon, and normals point from the segment to the piece.

use glam::Vec2;

use super::D2;
use super::concave::Edge;
use super::convex::{Face, Piece, Quad};
use super::manifold::{self, HYSTERESIS, Patch};
use crate::{ContactPoint, Pose, Reach};

/// Directions within this sine count as the same.
pub(super) const FLAT: f32 = 1e-3;

/// Finer for a circle, which any stray normal sets rolling.
const ROUND_FLAT: f32 = 0.1 * FLAT;

/// A normal is turned only if that deepens the contact by less than this factor. More than that is the
/// sign of a piece that reaches over the segment from behind.
const MAX_DEEPENING: f32 = 4.0;

pub(super) enum EdgeContact {
    Sure(Patch),
    /// Needed only if no other segment pushes on an overlap of this `separation`.
    LastResort {
        patch: Patch,
        separation: f32,
    },
}

/// Whether a neighbour at an end rises along `normal` by more than `sine`.
#[inline]
fn rises(edge: &Edge, end: usize, normal: Vec2, sine: f32) -> bool {
    let [first, second] =
        edge.neighbours[end].map(|offset| normal.dot(offset) > sine * offset.abs().element_sum());
    first | second
}

/// The circle is at the origin. Its nearest point on the outline always has a sound normal, so none is turned.
#[inline]
pub(super) fn circle(edge: &Edge, radius: f32, margin: f32) -> Option<Patch> {
    let patch = manifold::capsule_circle(&edge.capsule(), Vec2::ZERO, radius, margin)?;
    let lean = patch.normal.dot(edge.axis);
    let is_ghost = lean.abs() > ROUND_FLAT && rises(edge, usize::from(lean > 0.0), patch.normal, ROUND_FLAT);
    if is_ghost { None } else { visible_part(edge, patch, Vec2::ZERO) }
}

/// `centre` is a point in the middle of `piece`, which must have faces.
#[inline]
pub(super) fn polygon(edge: &Edge, piece: &Piece, centre: Vec2, reach: Reach) -> Option<EdgeContact> {
    let [start, end] = edge.ends;
    let face = if edge.axis.perp_dot(centre - start) > 0.0 {
        Face { ends: [end, start], normal: edge.axis.perp() }
    } else {
        Face { ends: [start, end], normal: -edge.axis.perp() }
    };
    let incident = piece.support_face(-face.normal);
    let heights = incident.map(|vertex| face.normal.dot(vertex - start));
    let lowest = usize::from(heights[1] < heights[0]);
    if heights[lowest] > piece.convex.radius + reach.margin {
        return None;
    }
    let radii = [0.0, piece.convex.radius];
    let on_face =
        manifold::clip(&face, incident, radii).and_then(|points| Patch::new(face.normal, points, reach));
    let sure = |patch| visible_part(edge, patch, centre).map(EdgeContact::Sure);

    // How far within the ends the lowest vertex is, and the end that it is nearer to or beyond.
    let insets = [edge.axis.dot(incident[lowest] - start), edge.axis.dot(end - incident[lowest])];
    let near_end = usize::from(insets[1] < insets[0]);
    let is_face_nearest = insets[near_end] >= (-heights[lowest]).max(0.0);
    let corner = manifold::contact_point(incident[lowest], heights[lowest], face.normal, radii);
    let is_shallow = on_face.map_or(corner, |patch| patch.deepest).separation >= -reach.slop;
    if is_face_nearest || (is_shallow && rises(edge, near_end, face.normal, -FLAT)) {
        return sure(on_face?);
    }

    if insets[near_end] < 0.0
        && heights[lowest] >= 0.0
        && tilts_past(edge, near_end, face.normal, incident, lowest)
    {
        return None;
    }

    let quad = Quad::capsule(&edge.capsule());
    let exact = manifold::between(&quad.convex().at(&Pose::IDENTITY), piece, reach, &mut 0)?;
    let lean = exact.normal.dot(edge.axis);
    let vertex = usize::from(lean > 0.0);
    if lean.abs() <= FLAT || !rises(edge, vertex, exact.normal, FLAT) {
        return sure(exact);
    }
    // Beyond a convex corner, the face's normal would catch a piece that slides down the neighbour.
    if insets[near_end] < 0.0 && !rises(edge, vertex, face.normal, -FLAT) {
        return None;
    }
    // A board may cross this segment at a slant, and end under the neighbour without touching that.
    let patch = on_face.unwrap_or(Patch { normal: face.normal, deepest: corner, other: None });
    let (patch, separation) = (visible_part(edge, patch, centre)?, exact.deepest.separation);
    let is_sound = on_face.is_some()
        && patch.deepest.separation >= MAX_DEEPENING * separation.min(0.0) - HYSTERESIS * reach.slop;
    Some(if is_sound { EdgeContact::Sure(patch) } else { EdgeContact::LastResort { patch, separation } })
}

/// Whether the lowest vertex is over a neighbour that falls away, and its face is tilted by more than the
/// outline turns there. The neighbour is then nearer than the corner, which saves the full test.
#[inline]
fn tilts_past(edge: &Edge, end: usize, normal: Vec2, incident: [Vec2; 2], lowest: usize) -> bool {
    let (run, reach) = (incident[1] - incident[0], incident[lowest] - edge.ends[end]);
    let (rise, length) = (normal.dot(run).abs(), normal.perp_dot(run).abs());
    edge.neighbours[end].into_iter().any(|offset| {
        let (fall, onward) = (-normal.dot(offset), edge.axis.dot(offset) * if end == 0 { -1.0 } else { 1.0 });
        (fall > 0.0) & (offset.dot(reach) > 0.0) & (rise * onward > fall * length)
    })
}

/// Drops the points on a side that is hidden from `centre`, such as the inside of the wall below a ledge.
#[inline]
fn visible_part(edge: &Edge, mut patch: Patch, centre: Vec2) -> Option<Patch> {
    for (end, inward) in [edge.axis, -edge.axis].into_iter().enumerate() {
        let (vertex, eye) = (edge.ends[end], centre - edge.ends[end]);
        let side = 1f32.copysign(inward.perp_dot(eye));
        for screen in edge.neighbours[end] {
            let is_between = (side * inward.perp_dot(screen) > 0.0) & (side * screen.perp_dot(eye) > 0.0);
            // The push of a corner is no push of the hidden side.
            if is_between && patch.normal.dot(screen) > FLAT * screen.abs().element_sum() {
                let is_seen = |point: &ContactPoint<D2>| {
                    let foot = inward * inward.dot(point.position - vertex).max(0.0);
                    side * (eye - foot).perp_dot(screen - foot) > 0.0
                };
                let mut seen = patch.points().filter(is_seen);
                patch = Patch { normal: patch.normal, deepest: seen.next()?, other: seen.next() };
            }
        }
    }
    Some(patch)
}
