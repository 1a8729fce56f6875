//! A convex piece, or a closed outline, in a fluid.
//!
//! The wet outline is swept from a point on the waterline, so the waterline itself adds no area.

use std::f32::consts::{PI, TAU};

use glam::{Mat2, Vec2};

use super::D2;
use super::convex::Piece;
use crate::dimension::sin_cos;
use crate::immersion::{Exposure, disc_below};
use crate::{Aabb, Face, FacetSink, Immersion, Pose, Waterline};

pub(super) fn immerse(piece: &Piece, line: &Waterline<D2>, facets: &mut FacetSink<D2>) -> Immersion<D2> {
    let (radius, first) = (piece.convex.radius, piece.vertex(0));
    if piece.convex.is_circle() {
        return immerse_circle(first, radius, line, facets);
    }
    // Any point serves for an outline that is closed, and a near one is the most precise.
    let is_under = line.height_of(piece.support(line.normal)) + radius < 0.0;
    let apex = if is_under { first } else { first - line.normal * line.height_of(first) };
    let mut wet = Immersion::default();
    for index in 0..piece.convex.vertices.len() {
        let face = piece.face(index);
        wet = wet + immerse_edge(face.ends.map(|end| end + face.normal * radius), apex, line, facets);
        if radius > 0.0 {
            let normals = [piece.normal(piece.convex.previous(index)), face.normal];
            wet = wet + immerse_corner((face.ends[0], radius), normals, apex, line, facets);
        }
    }
    wet
}

pub(super) fn immerse_faces(
    (faces, bounds): (&[Face<D2>], &Aabb<D2>),
    pose: &Pose<D2>,
    line: &Waterline<D2>,
    facets: &mut FacetSink<D2>,
) -> Immersion<D2> {
    let centre = pose.transform_point(bounds.centre());
    let apex = centre - line.normal * line.height_of(centre).max(-bounds.half_extents().length());
    faces.iter().fold(Immersion::default(), |wet, face| {
        wet + immerse_edge([0, 1].map(|end| pose.transform_point(face.corners()[end])), apex, line, facets)
    })
}

#[inline(always)]
fn immerse_edge(
    ends: [Vec2; 2],
    apex: Vec2,
    line: &Waterline<D2>,
    facets: &mut FacetSink<D2>,
) -> Immersion<D2> {
    let Some([from, to]) = clip(ends, line) else { return Immersion::default() };
    let places: &[f32] = if facets.splits { &[0.2, 0.8] } else { &[0.5] };
    let exposure = Exposure::Flat((from - to).perp() / places.len() as f32);
    places.iter().for_each(|&place| facets.offer(from.lerp(to, place), exposure));
    triangle([apex, from, to])
}

fn immerse_circle(
    centre: Vec2,
    radius: f32,
    line: &Waterline<D2>,
    facets: &mut FacetSink<D2>,
) -> Immersion<D2> {
    let limit = (-line.height_of(centre)).min(radius);
    let (volume, moment) = disc_below(radius, limit);
    if volume > 0.0 {
        let (depth, sunk) = (limit + radius, limit.min(0.0));
        let (normal, across) = (line.normal, line.normal.perp());
        let outer = |axis: Vec2| Mat2::from_cols(axis * axis.x, axis * axis.y);
        let squares =
            outer(across) * (depth * depth) + outer(normal) * (4.0 * (radius * radius - sunk * sunk));
        facets.offer(centre, Exposure::Round(squares));
    }
    Immersion { volume, moment: centre * volume + line.normal * moment }
}

/// The arc about `centre` from one normal to the next.
fn immerse_corner(
    (centre, radius): (Vec2, f32),
    [from, to]: [Vec2; 2],
    apex: Vec2,
    line: &Waterline<D2>,
    facets: &mut FacetSink<D2>,
) -> Immersion<D2> {
    let angle = |from: Vec2, to: Vec2| libm::atan2f(from.perp_dot(to), from.dot(to));
    let (down, mut wet) = (-line.normal, Immersion::default());
    let half_wet = libm::acosf((line.height_of(centre) / radius).clamp(-1.0, 1.0));
    let (start, span) = (angle(down, from), angle(from, to).abs());
    for turn in [0.0, TAU] {
        let (first, last) = (start.max(turn - half_wet), (start + span).min(turn + half_wet));
        if first < last {
            let [one, other] = [first, last].map(sin_cos).map(|(sin, cos)| down * cos + down.perp() * sin);
            let mut sector = Immersion::at(centre, 0.5 * radius * radius * (last - first));
            sector.moment += (one - other).perp() * (radius * radius * radius / 3.0);
            let ends = [one, other].map(|direction| centre + direction * radius);
            wet = wet + sector + triangle([apex, ends[0], centre]) + triangle([apex, centre, ends[1]]);
            // The arcs of a whole outline show as wide as one circle.
            let width = radius * (last - first) / PI;
            facets.offer(centre, Exposure::Round(Mat2::IDENTITY * (width * width)));
        }
    }
    wet
}

fn clip([from, to]: [Vec2; 2], line: &Waterline<D2>) -> Option<[Vec2; 2]> {
    let [one, other] = [from, to].map(|end| line.height_of(end));
    let crossing = || from.lerp(to, one / (one - other));
    match (one < 0.0, other < 0.0) {
        (true, true) => Some([from, to]),
        (true, false) => Some([from, crossing()]),
        (false, true) => Some([crossing(), to]),
        (false, false) => None,
    }
}

fn triangle([a, b, c]: [Vec2; 3]) -> Immersion<D2> {
    Immersion::at((a + b + c) / 3.0, 0.5 * (b - a).perp_dot(c - a))
}
