//! From a raw cloud of points to the corners of its hull.

use glam::{DVec2, Vec2};

/// A vertex is dropped if the outline turns by less than this sine, which `f32` normals could not order.
const MIN_TURN: f64 = 2e-6;

/// The corners of the convex hull in order, by Andrew's monotone chain. Two if it is a mere line.
pub(super) fn hull(mut points: Vec<Vec2>) -> Vec<Vec2> {
    // Adding zero makes -0 and +0 sort alike.
    points.iter_mut().for_each(|point| *point += Vec2::ZERO);
    points.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    points.dedup();
    if points.len() < 3 {
        return points;
    }
    let mut corners: Vec<Vec2> = Vec::new();
    for _ in 0..2 {
        let start = corners.len();
        for &point in &points {
            while matches!(corners[start..], [.., a, b] if turn(a, b, point).y <= 0.0) {
                corners.pop();
            }
            corners.push(point);
        }
        corners.pop();
        points.reverse();
    }
    without_slivers(&corners)
}

/// The cosine and sine of the turn at `b`, times the lengths of both edges.
fn turn(a: Vec2, b: Vec2, c: Vec2) -> DVec2 {
    let (before, after) = (b.as_dvec2() - a.as_dvec2(), c.as_dvec2() - b.as_dvec2());
    DVec2::new(before.dot(after), before.perp_dot(after))
}

/// Drops corners that barely turn or barely differ, and reduces a needle to its two ends.
fn without_slivers(corners: &[Vec2]) -> Vec<Vec2> {
    let far_from = |from: Vec2| {
        let further = |best: Vec2, &other: &Vec2| {
            if other.distance_squared(from) > best.distance_squared(from) { other } else { best }
        };
        corners.iter().fold(from, further)
    };
    let start = far_from(corners[0]);
    let end = far_from(start);
    let span = (end - start).as_dvec2();
    let least_squared = MIN_TURN * MIN_TURN * span.length_squared();
    let is_off_axis =
        |corner: &Vec2| span.perp_dot((*corner - start).as_dvec2()).abs() > MIN_TURN * span.length_squared();
    if !corners.iter().any(is_off_axis) {
        return vec![start, end];
    }
    let is_idle = |a: Vec2, b: Vec2, c: Vec2| {
        let turn = turn(a, b, c);
        turn.y < MIN_TURN * turn.x || f64::from(a.distance_squared(b)) < least_squared
    };
    // The walk starts and ends at an extreme corner, which is sure to stay.
    let first = corners.iter().position(|&corner| corner == start).unwrap_or(0);
    let mut kept: Vec<Vec2> = Vec::with_capacity(corners.len() + 1);
    for &corner in corners[first..].iter().chain(&corners[..=first]) {
        while matches!(kept[..], [.., a, b] if is_idle(a, b, corner)) {
            kept.pop();
        }
        kept.push(corner);
    }
    kept.pop();
    kept
}
