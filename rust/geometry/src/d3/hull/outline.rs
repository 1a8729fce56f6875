//! Convex polygons from points that lie in one plane.

use glam::Vec3;

use super::extreme::{furthest, highest};
use crate::d3::precise::Precise;

/// The corners of the convex outline of `points`, anticlockwise about `normal`, and no more than `limit`.
/// Corners are taken in order of the area that they add, while they stand out by more than `tolerance`.
pub fn outline(points: &[Vec3], normal: Vec3, tolerance: f64, limit: usize) -> Vec<Vec3> {
    let start = furthest(points, points[0]).0;
    let end = furthest(points, start).0;
    let side = |from, to, candidates: &[Vec3]| Side::new(from, to, candidates, normal, tolerance);
    let mut sides = vec![side(start, end, points), side(end, start, points)];
    while sides.len() < limit {
        let by_area = |a: &usize, b: &usize| sides[*a].area.total_cmp(&sides[*b].area);
        let Some(index) = (0..sides.len()).filter(|&index| sides[index].area > 0.0).max_by(by_area) else {
            break;
        };
        let Side { from, to, apex, outside, .. } = &sides[index];
        let halves = [side(*from, *apex, outside), side(*apex, *to, outside)];
        sides.splice(index..=index, halves);
    }
    let mut corners: Vec<Vec3> = sides.iter().map(|side| side.from).collect();
    // A tie for the furthest point can make a corner of the middle of an edge.
    let mut index = 0;
    while index < corners.len() && corners.len() > 3 {
        let around = |step: usize| corners[(index + step) % corners.len()];
        if side(around(corners.len() - 1), around(1), &[around(0)]).outside.is_empty() {
            corners.remove(index);
        } else {
            index += 1;
        }
    }
    corners
}

/// An edge of the outline so far, with the points that are still outside it.
struct Side {
    from: Vec3,
    to: Vec3,
    outside: Vec<Vec3>,
    /// The furthest of them, and twice the area that it would add.
    apex: Vec3,
    area: f64,
}

impl Side {
    fn new(from: Vec3, to: Vec3, candidates: &[Vec3], normal: Vec3, tolerance: f64) -> Self {
        let outward = (Precise::from(to) - from.into()).cross(normal.into());
        let area_with = |point: Precise| outward.dot(point - from.into());
        let least = tolerance * outward.length();
        let outside: Vec<Vec3> =
            candidates.iter().copied().filter(|&p| area_with(p.into()) > least).collect();
        let (apex, area) = if outside.is_empty() { (from, 0.0) } else { highest(&outside, area_with) };
        Self { from, to, outside, apex, area }
    }
}
