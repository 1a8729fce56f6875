//! Covers the lids of one cut with convex polygons.

use glam::{DVec2, DVec3};

use super::solid::{Plane, edges, fan};

/// Of a lid's area: what a triangle may have by rounding alone.
const NO_AREA: f64 = 1e-9;

/// Convex polygons, clockwise about the plane's normal, that cover all that the lids wind round.
pub fn fill(lids: &[&[DVec3]], plane: &Plane, mut emit: impl FnMut(&[DVec3])) {
    let area_of = |[a, b, c]: [DVec3; 3]| (b - a).cross(c - a).dot(plane.normal);
    let triangles = lids.iter().flat_map(|lid| fan(lid));
    let area: f64 = triangles.clone().map(area_of).sum();
    if triangles.clone().any(|triangle| area_of(triangle) / area < -NO_AREA) {
        return sweep(lids, plane, emit);
    }
    for [a, b, c] in triangles.filter(|&triangle| area_of(triangle) / area > NO_AREA) {
        emit(&if area > 0.0 { [a, c, b] } else { [a, b, c] });
    }
}

struct Edge {
    low: DVec2,
    high: DVec2,
    winding: i32,
}

impl Edge {
    fn at(&self, y: f64) -> DVec2 {
        DVec2::new(
            self.low.x + (self.high.x - self.low.x) * ((y - self.low.y) / (self.high.y - self.low.y)),
            y,
        )
    }
}

/// The general case, with dents and holes: trapezoids, each between two edges for as long as those face each other.
fn sweep(lids: &[&[DVec3]], plane: &Plane, mut emit: impl FnMut(&[DVec3])) {
    let across = plane.normal.any_orthonormal_vector();
    let up = plane.normal.cross(across);
    let edge = |ends: [DVec3; 2]| {
        let [from, to] = ends.map(|end| DVec2::new(end.dot(across), end.dot(up)));
        if from.y < to.y {
            Edge { low: from, high: to, winding: 1 }
        } else {
            Edge { low: to, high: from, winding: -1 }
        }
    };
    let mut all: Vec<Edge> = lids.iter().flat_map(|lid| edges(lid)).map(edge).collect();
    all.sort_by(|a, b| a.low.y.total_cmp(&b.low.y));
    let mut levels: Vec<f64> = all.iter().flat_map(|edge| [edge.low.y, edge.high.y]).collect();
    levels.sort_by(f64::total_cmp);
    levels.dedup();

    // Each trapezoid that is still growing: its two edges, and the level at which it began.
    let mut growing: Vec<([usize; 2], f64)> = Vec::new();
    let (mut active, mut begun) = (Vec::new(), 0);
    for (index, &level) in levels.iter().enumerate() {
        let beginning = all[begun..].partition_point(|edge| edge.low.y <= level);
        active.extend(begun..begun + beginning);
        begun += beginning;
        active.retain(|&edge| all[edge].high.y > level);
        let middle = levels.get(index + 1).map_or(level, |next| level.midpoint(*next));
        active.sort_by(|&a, &b| all[a].at(middle).x.total_cmp(&all[b].at(middle).x));

        let (mut spans, mut winding) = (Vec::new(), 0);
        for sides in active.windows(2).map(|sides| [sides[0], sides[1]]) {
            winding += all[sides[0]].winding;
            if winding != 0 {
                let older = growing.iter().position(|&(old, _)| old == sides);
                spans.push(older.map_or((sides, level), |older| growing.remove(older)));
            }
        }
        for ([left, right], start) in std::mem::replace(&mut growing, spans) {
            let corners = [(left, start), (left, level), (right, level), (right, start)];
            let corners = corners.map(|(edge, level)| all[edge].at(level));
            emit(&corners.map(|corner| plane.normal * plane.distance + across * corner.x + up * corner.y));
        }
    }
}
