//! The exact cases that stacks and characters depend on.

use std::f32::consts::FRAC_PI_2;

use glam::{Vec2, vec2};
use impetus_geometry::d2::{Rot2, Shape2};
use impetus_geometry::{Rotation, Shape};

use crate::support::*;

fn square(half: f32) -> [Shape2; 2] {
    let corners = [vec2(-half, -half), vec2(-half, half), vec2(half, half), vec2(half, -half)];
    [Shape2::cuboid(Vec2::splat(half)).unwrap(), Shape2::convex_hull(&corners).unwrap()]
}

/// Each reaches 16 below its origin.
pub fn characters() -> [Shape2; 4] {
    let [rectangle, polygon] = square(16.0);
    [rectangle, polygon, Shape2::ball(16.0).unwrap(), Shape2::capsule(7.0, 32.0).unwrap()]
}

#[test]
fn a_shape_is_small() {
    assert!(size_of::<Shape2>() <= 32);
}

#[test]
fn equal_squares_flush_with_each_other_touch_at_both_corners() {
    for a in &square(8.0) {
        for b in &square(8.0) {
            for (angle, normal) in
                [(0.0, Vec2::X), (0.0, Vec2::NEG_Y), (0.7, Rot2::from_turn(0.7).rotate(Vec2::Y))]
            {
                let manifold = &contacts(&place(a, Vec2::ZERO, angle), &place(b, normal * 16.0, angle))[0];
                assert!(manifold.normal.distance(normal) < 1e-6);
                assert_near(
                    manifold.points[0].position.distance(manifold.points[1].position),
                    16.0,
                    1e-4,
                    "span",
                );
            }
        }
    }
}

#[test]
fn a_lying_capsule_rests_on_two_points() {
    let capsule = Shape2::capsule(5.0, 40.0).unwrap();
    let [rectangle, polygon] = square(50.0);
    let boundary = Shape2::boundary(Vec2::NEG_Y, 0.0).unwrap();
    let floors =
        [(&rectangle, 55.0, 0.0), (&polygon, 55.0, 0.0), (&boundary, 5.0, 0.0), (&capsule, 10.0, FRAC_PI_2)];
    for (floor, depth, angle) in floors {
        for tilt in [0.0, 0.02, -0.02] {
            let (a, b) =
                (place(&capsule, Vec2::ZERO, FRAC_PI_2 + tilt), place(floor, Vec2::Y * depth, angle));
            for manifold in [&contacts(&a, &b)[0], &contacts(&b, &a)[0]] {
                assert_near(
                    manifold.points[0].position.distance(manifold.points[1].position),
                    30.0,
                    0.25,
                    "span",
                );
            }
        }
    }
}

#[test]
fn segments_in_line_are_as_far_apart_as_their_ends() {
    let segment = Shape2::cuboid(vec2(10.0, 0.0)).unwrap();
    let (a, b) = (place(&segment, Vec2::ZERO, 0.0), place(&segment, Vec2::X * 21.0, 0.0));
    assert_eq!(closest(&a, &b, 2.0).unwrap().separation, 1.0);
    assert_eq!(contacts(&a, &b)[0].normal, Vec2::X);
}

#[test]
fn a_wide_floor_gives_its_exact_normal_and_lets_a_character_slide() {
    let floor = Shape2::cuboid(vec2(5000.0, 20.0)).unwrap();
    for character in &characters() {
        for angle in [0.0, 0.3, -0.77] {
            let down = Rot2::from_turn(angle).rotate(Vec2::Y);
            for step in -49..50 {
                let a = place(character, Vec2::ZERO, angle);
                let b = place(&floor, down * 36.02 + down.perp() * (step as f32 * 99.7), angle);
                let found = closest(&a, &b, 0.08).unwrap();
                assert_eq!(found.normal, down);
                assert_near(found.separation, 0.02, 2e-3, "gap");
                assert_eq!(cast(&a, &b, down.perp() * 40.0), None);
                assert_eq!(cast(&a, &b, down.perp() * -40.0 + down).unwrap().closest.normal, down);
            }
        }
    }
}

#[test]
fn a_cast_just_above_a_tile_passes_its_corner() {
    for tile in &square(8.0) {
        for character in &characters() {
            for (gap, drop) in [(0.0, 0.0), (0.001, 0.0), (0.002, 0.001), (0.08, 0.0)] {
                let (a, b) = (place(character, Vec2::ZERO, 0.0), place(tile, vec2(30.0, 24.0 + gap), 0.0));
                assert_eq!(cast(&a, &b, vec2(60.0, drop)), None, "{character:?} at {gap}");
            }
            let step = place(tile, vec2(30.0, 23.9), 0.0);
            assert!(cast(&place(character, Vec2::ZERO, 0.0), &step, Vec2::X * 60.0).is_some());
        }
    }
}

#[test]
fn a_cast_that_starts_in_overlap_hits_at_once_with_the_true_depth() {
    let [floor, _] = square(50.0);
    for character in &characters() {
        for motion in [Vec2::ZERO, Vec2::X, Vec2::NEG_Y] {
            let hit = cast(&place(character, Vec2::ZERO, 0.0), &place(&floor, Vec2::Y * 65.0, 0.0), motion)
                .unwrap();
            assert_eq!((hit.fraction, hit.closest.separation, hit.closest.normal), (0.0, -1.0, Vec2::Y));
        }
    }
}

#[test]
fn a_ray_that_starts_on_a_corner_and_heads_in_hits() {
    let corners = [vec2(-1.0, -1.0), vec2(-1.0, 1.0), vec2(-4.0, -4.0), vec2(-3.0, 6e-45)];
    let hit = Shape2::convex_hull(&corners).unwrap().cast_ray(&ray(vec2(-3.0, 0.0), Vec2::X));
    assert_eq!(hit.map(|hit| hit.fraction), Some(0.0));
}

#[test]
fn a_ray_that_starts_on_a_slope_and_heads_in_hits() {
    let (top, foot) = (vec2(13.0, -70.0), vec2(210.0, 31.0));
    let ramp = Shape2::convex_hull(&[top, foot, vec2(13.0, 31.0)]).unwrap();
    for step in 1..1000 {
        let origin = top.lerp(foot, step as f32 / 1000.0);
        let hit = ramp.cast_ray(&ray(origin, Vec2::Y * 200.0));
        assert!(hit.is_some_and(|hit| hit.fraction < 1e-6), "{origin}: {hit:?}");
    }
}
