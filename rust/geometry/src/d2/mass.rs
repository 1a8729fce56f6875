//! Areas, centres and inertia.

use glam::DVec2;

use super::D2;
use super::convex::Convex;
use crate::MassProperties;

/// Sums a triangle and a strip for each face, and a sector for each corner.
pub(super) fn mass_properties(convex: &Convex) -> MassProperties<D2> {
    let origin = convex.vertices[0].as_dvec2();
    let radius = f64::from(convex.radius);
    let (mut area, mut first_moment, mut second_moment) = (0.0, DVec2::ZERO, 0.0);
    // The moments of a part are given about `at`.
    let mut add = |at: DVec2, part: f64, first: DVec2, second: f64| {
        area += part;
        first_moment += at * part + first;
        second_moment += at.length_squared() * part + 2.0 * at.dot(first) + second;
    };
    let sector = |at: DVec2, angle: f64, chord: DVec2| {
        let squared = radius * radius;
        (
            at,
            0.5 * angle * squared,
            -chord.perp() * (squared * radius / 3.0),
            0.25 * angle * squared * squared,
        )
    };
    if convex.is_circle() {
        let (at, part, first, second) = sector(DVec2::ZERO, std::f64::consts::TAU, DVec2::ZERO);
        add(at, part, first, second);
    }
    for (face, normal) in convex.normals.iter().map(|normal| normal.as_dvec2()).enumerate() {
        let [start, end] = [face, convex.next(face)].map(|index| convex.vertices[index].as_dvec2() - origin);
        let triangle = 0.5 * start.perp_dot(end);
        let squares = start.length_squared() + start.dot(end) + end.length_squared();
        add(DVec2::ZERO, triangle, (start + end) * (triangle / 3.0), triangle * squares / 6.0);
        if radius > 0.0 {
            let length = start.distance(end);
            let spread = (length * length + radius * radius) / 12.0;
            add(
                (start + end + normal * radius) * 0.5,
                length * radius,
                DVec2::ZERO,
                length * radius * spread,
            );
            let next = convex.normals[convex.next(face)].as_dvec2();
            let (at, part, first, second) =
                sector(end, libm::atan2(normal.perp_dot(next), normal.dot(next)), next - normal);
            add(at, part, first, second);
        }
    }
    if area <= 0.0 {
        let centre = (convex.vertices[0] + convex.vertices[convex.next(0)]) * 0.5;
        return MassProperties { volume: 0.0, centre, inertia: 0.0 };
    }
    let centre = first_moment / area;
    let inertia = (second_moment - area * centre.length_squared()).min(f32::MAX.into());
    MassProperties { volume: area as f32, centre: (origin + centre).as_vec2(), inertia: inertia as f32 }
}
