//! Thin hulls, whose faces meet at an angle near rounding, end where their points do.

use glam::{Vec2, Vec3, vec2, vec3};
use impetus_geometry::d2::Shape2;
use impetus_geometry::d3::Shape3;
use impetus_geometry::{D2, Placed, Pose, Ray, Reach, Shape};

#[test]
fn a_wafer_ends_at_its_rim() {
    let corners = [
        vec3(996.0, 996.0, 998.0),
        vec3(998.0, 996.0, 1000.0),
        vec3(998.0, 998.0002, 996.0),
        vec3(1000.0, 998.0, 998.0),
    ];
    let wafer = Shape3::convex_hull(&corners).unwrap();
    let is_hit_at = |target: Vec3| {
        let ray =
            Ray { origin: target + Vec3::Y, motion: Vec3::NEG_Y, max_fraction: 2.0, hit_back_faces: false };
        wafer.cast_ray(&ray).is_some()
    };
    let beyond = vec3(998.5, 996.0, 1000.5);
    assert!(!wafer.contains_point(beyond) && !is_hit_at(beyond));
    assert!(is_hit_at(corners.iter().sum::<Vec3>() / 4.0));
}

#[test]
fn a_spike_ends_at_its_tip() {
    let tip = vec3(1000.0, 1000.0, 0.0);
    let corners = [tip, vec3(996.0, 996.0, 0.0), vec3(996.0, 996.002, 0.0)];
    let spike = Shape3::convex_hull(&corners).unwrap();
    for step in 1..200 {
        let beyond = tip + vec3(1.0, 1.0, 0.0) * (0.002 * step as f32);
        assert!(!spike.contains_point(beyond), "{beyond}");
    }
    assert!(spike.contains_point(vec3(997.0, 997.0007, 0.0)));
}

#[test]
fn a_needle_in_2d_ends_at_its_tip() {
    let corners = [vec2(996.0, 997.0), vec2(996.0001, 1000.0), vec2(996.0, 996.0)];
    let (needle, ball) = (Shape2::convex_hull(&corners).unwrap(), Shape2::ball(0.1).unwrap());
    let beyond = vec2(996.0, 995.75);
    assert!(!needle.contains_point(beyond));
    let at = |shape, position| Placed::<D2> { shape, pose: Pose::at(position) };
    let touches = |position| {
        Shape2::overlaps(&at(&needle, Vec2::ZERO), &at(&ball, position), Reach { margin: 0.0, slop: 0.005 })
    };
    assert!(!touches(beyond) && touches(vec2(996.0, 995.95)));
}
