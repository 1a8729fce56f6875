//! Closed formulas for the distance between two cores.

use glam::Vec3;

use super::{Attempt, Gap, Search};
use crate::d3::convex::{Convex, Core, Posed, across_y, largest_axis};

#[inline]
pub(super) fn attempt(a: &Posed, b: &Convex, search: &Search) -> Attempt {
    match (a.local.core, b.core) {
        (Core::Point, Core::Point) => Attempt::Found(between(a.origin, Vec3::ZERO, || Vec3::NEG_Y)),
        (Core::Point, Core::Segment { half_height }) => {
            let nearest = Vec3::Y * a.origin.y.min(half_height).max(-half_height);
            Attempt::Found(between(a.origin, nearest, || Vec3::X))
        }
        (Core::Point, Core::Cuboid(half)) => Attempt::Found(point_to_cuboid(a.origin, half)),
        (Core::Point, Core::Cylinder { half_height, radius }) => {
            Attempt::Found(point_to_cylinder(a.origin, half_height, radius))
        }
        (Core::Segment { half_height: own }, Core::Segment { half_height }) => {
            Attempt::Found(between_axes(a, own, half_height))
        }
        (Core::Segment { half_height: own }, Core::Cylinder { half_height, radius }) => {
            between_sides(a, between_axes(a, own, half_height), [0.0, radius], search)
        }
        (Core::Cylinder { half_height: own, radius: own_radius }, Core::Cylinder { half_height, radius }) => {
            between_sides(a, between_axes(a, own, half_height), [own_radius, radius], search)
        }
        (_, Core::Triangle(triangle)) => super::triangle::attempt(a, triangle, search),
        (Core::Segment { half_height }, Core::Cuboid(half)) => match over_cuboid_face(a, half, search) {
            Attempt::Guess(guess) => {
                segment_to_cuboid(a, half_height, half).map_or(Attempt::Guess(guess), Attempt::Found)
            }
            settled => settled,
        },
        (_, Core::Cuboid(half)) => over_cuboid_face(a, half, search),
        _ => Attempt::Guess(b.centre() - a.centre()),
    }
}

/// `fallback` gives the normal for points that coincide.
#[inline]
pub(super) fn between(on_a: Vec3, on_b: Vec3, fallback: impl FnOnce() -> Vec3) -> Gap {
    let offset = on_b - on_a;
    let separation = offset.length();
    Gap { normal: if separation > 1e-12 { offset / separation } else { fallback() }, separation, point: on_b }
}

fn point_to_cuboid(point: Vec3, half: Vec3) -> Gap {
    let excess = point.abs() - half;
    if excess.max_element() > 1e-9 {
        return between(point, point.min(half).max(-half), || Vec3::NEG_Y);
    }
    let axis = largest_axis(excess);
    let normal = Vec3::AXES[axis] * -1.0_f32.copysign(point[axis]);
    Gap { normal, separation: excess[axis], point: point + normal * excess[axis] }
}

/// The squared distance is convex along the segment, and its slope is linear between the planes of the faces.
/// `None` if the two are so near that their offset is mostly rounding.
fn segment_to_cuboid(a: &Posed, half_height: f32, half: Vec3) -> Option<Gap> {
    let axis = a.axes.y_axis;
    let points_at = |along: f32| {
        let point = a.origin + axis * along;
        (point, point.min(half).max(-half))
    };
    let slope_at = |along: f32| {
        let (point, nearest) = points_at(along);
        (along, axis.dot(point - nearest))
    };
    let (mut low, mut high) = (slope_at(-half_height), slope_at(half_height));
    let along = if low.1 >= 0.0 {
        low.0
    } else if high.1 <= 0.0 {
        high.0
    } else {
        for kink in [half, -half].into_iter().flat_map(|planes| ((planes - a.origin) / axis).to_array()) {
            if low.0 < kink && kink < high.0 {
                let there = slope_at(kink);
                *if there.1 < 0.0 { &mut low } else { &mut high } = there;
            }
        }
        low.0 + (high.0 - low.0) * (low.1 / (low.1 - high.1))
    };
    let (on_a, on_b) = points_at(along);
    let least = 1e-2 * (half_height + a.radius);
    (on_a.distance_squared(on_b) > least * least).then(|| between(on_a, on_b, || Vec3::NEG_Y))
}

fn point_to_cylinder(point: Vec3, half_height: f32, radius: f32) -> Gap {
    let outward = across_y(point).unwrap_or(Vec3::X);
    let upward = Vec3::Y * 1.0_f32.copysign(point.y);
    let (past_side, past_cap) = (outward.dot(point) - radius, point.y.abs() - half_height);
    let (normal, separation) = if past_side.min(past_cap) > 1e-12 {
        let distance = (past_side * past_side + past_cap * past_cap).sqrt();
        ((outward * past_side + upward * past_cap) / -distance, distance)
    } else if past_side > past_cap {
        (-outward, past_side)
    } else {
        (-upward, past_cap)
    };
    Gap { normal, separation, point: point + normal * separation }
}

/// The nearest points of two segments, as distances from their middles along their unit directions.
/// `offset` runs from the second middle to the first.
#[inline]
pub fn nearest_on_segments(offset: Vec3, directions: [Vec3; 2], half_lengths: [f32; 2]) -> [f32; 2] {
    let [u, v] = directions;
    let limit = |value: f32, which: usize| value.min(half_lengths[which]).max(-half_lengths[which]);
    let (cosine, along_u, along_v) = (u.dot(v), u.dot(offset), v.dot(offset));
    let across = u.cross(v);
    let sine_squared = across.length_squared();
    let free = if sine_squared > 1e-12 { v.cross(offset).dot(across) / sine_squared } else { -0.5 * along_u };
    let second = limit(along_v + limit(free, 0) * cosine, 1);
    [limit(second * cosine - along_u, 0), second]
}

/// Between the y axes of the two pieces.
fn between_axes(a: &Posed, half_a: f32, half_b: f32) -> Gap {
    let axis = a.axes.y_axis;
    let [along_a, along_b] = nearest_on_segments(a.origin, [axis, Vec3::Y], [half_a, half_b]);
    let (on_a, on_b) = (a.origin + axis * along_a, Vec3::Y * along_b);
    let across = || axis.cross(Vec3::Y).normalize_or(Vec3::X);
    // Where the axes all but cross, the offset between them is mostly rounding.
    let rounding = 1e-6 * (half_a + half_b);
    if on_a.distance_squared(on_b) < rounding * rounding {
        return Gap { normal: across(), separation: 0.0, point: on_b };
    }
    between(on_a, on_b, across)
}

/// A cylinder lies within the capsule about its axis, and shares its side with it.
fn between_sides(a: &Posed, axes: Gap, radii: [f32; 2], search: &Search) -> Attempt {
    const SQUARE: f32 = 1e-5;
    let sides = axes.swollen(radii[0], radii[1]);
    let on_side_of_a = radii[0] == 0.0 || axes.normal.dot(a.axes.y_axis).abs() < SQUARE;
    if sides.separation > search.margin {
        Attempt::Apart
    } else if on_side_of_a && axes.normal.y.abs() < SQUARE && sides.separation >= -search.shallow {
        Attempt::Found(sides)
    } else {
        Attempt::Guess(-a.origin)
    }
}

/// Settles the commonest case, a piece on a floor or against a wall, with one support point.
fn over_cuboid_face(a: &Posed, half: Vec3, search: &Search) -> Attempt {
    let centre = a.centre();
    let axis = largest_axis(centre.abs() - half);
    let normal = Vec3::AXES[axis] * -1.0_f32.copysign(centre[axis]);
    let lowest = a.support(normal);
    let separation = -normal.dot(lowest) - half[axis];
    let room = (half - lowest.abs() + Vec3::AXES[axis] * f32::MAX).min_element();
    if separation > search.margin {
        Attempt::Apart
    } else if room >= 0.0
        && (separation >= -search.shallow || -separation <= room.min(a.local.inner_radius()).min(half[axis]))
    {
        Attempt::Found(Gap { normal, separation, point: lowest + normal * separation })
    } else {
        Attempt::Guess(normal)
    }
}
