//! Closed formulas for the distance from a core to a triangle.

use glam::Vec3;

use super::direct::{between, nearest_on_segments};
use super::{Attempt, Gap, Search};
use crate::d3::convex::{Core, Posed};
use crate::d3::triangle::Triangle;

#[inline]
pub(super) fn attempt(a: &Posed, triangle: &Triangle, search: &Search) -> Attempt {
    let centre = a.centre();
    let outward = triangle.normal * 1.0_f32.copysign(triangle.height_of(centre));
    let lowest = a.support(-outward);
    let separation = outward.dot(lowest - triangle.corners[0]);
    if separation > search.margin {
        return Attempt::Apart;
    }
    if separation >= -search.shallow && triangle.spans(lowest) {
        return Attempt::Found(Gap { normal: -outward, separation, point: lowest - outward * separation });
    }
    match a.local.core {
        Core::Point => Attempt::Found(between(centre, triangle.nearest(centre), || -outward)),
        Core::Segment { half_height } => {
            // An upright capsule is mostly nearest at its lower end: it is if the rest leads away from there.
            let nearest = triangle.nearest(lowest);
            let offset = lowest - nearest;
            let is_clear = offset.length_squared() > 1e-8 * half_height * half_height;
            if is_clear && offset.dot(centre - lowest) > 0.0 {
                Attempt::Found(between(lowest, nearest, || -outward))
            } else {
                from_segment(a, half_height, triangle, outward)
            }
        }
        _ => Attempt::Guess(triangle.nearest_on_rim(centre).map_or(-outward, |nearest| nearest - centre)),
    }
}

/// For a segment whose lower end is not simply over the face.
fn from_segment(a: &Posed, half_height: f32, triangle: &Triangle, outward: Vec3) -> Attempt {
    let axis = a.axes.y_axis;
    let ends = [a.origin - axis * half_height, a.origin + axis * half_height];
    let heights = ends.map(|end| outward.dot(end - triangle.corners[0]));
    let (mut nearest, mut least) = ([a.origin; 2], f32::INFINITY);
    let mut offer = |on_a: Vec3, on_b: Vec3| {
        if on_a.distance_squared(on_b) < least {
            (nearest, least) = ([on_a, on_b], on_a.distance_squared(on_b));
        }
    };
    let excesses = ends.map(|end| triangle.excesses(end));
    if heights[0].min(heights[1]) < 0.0 {
        let share = heights[0] / (heights[0] - heights[1]);
        if excesses[0].lerp(excesses[1], share).max_element() <= 0.0 {
            return Attempt::Guess(-outward);
        }
    }
    for end in 0..2 {
        if excesses[end].max_element() <= 0.0 {
            offer(ends[end], ends[end] - outward * heights[end]);
        }
    }
    let outside = excesses[0].max(excesses[1]);
    for (edge, [from, to]) in triangle.edges().into_iter().enumerate() {
        if outside[edge] > 0.0 {
            let (middle, length) = (from.midpoint(to), from.distance(to));
            let along = (to - from) / length;
            let [own, other] =
                nearest_on_segments(a.origin - middle, [axis, along], [half_height, 0.5 * length]);
            offer(a.origin + axis * own, middle + along * other);
        }
    }
    // So near, the offset is mostly rounding.
    if least < 1e-8 * half_height * half_height {
        return Attempt::Guess(-outward);
    }
    Attempt::Found(between(nearest[0], nearest[1], || -outward))
}
