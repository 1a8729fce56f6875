//! Separation rays against closed forms.

use glam::{Mat2, Vec2, vec2};
use impetus_geometry::Shape;
use impetus_geometry::d2::Shape2;

use crate::samples::heading;
use crate::support::*;

/// Each has its top at the origin.
fn grounds() -> [(Shape2, f32); 6] {
    let (left, right) = (vec2(-50.0, 0.0), vec2(50.0, 0.0));
    [
        (Shape2::cuboid(vec2(50.0, 9.0)), 9.0),
        (Shape2::ball(90.0), 90.0),
        (Shape2::convex_hull(&[left, right, Vec2::Y * 30.0]), 0.0),
        (Shape2::segment(left, right), 0.0),
        (Shape2::concave(&[left, Vec2::ZERO, right, Vec2::ZERO]), 0.0),
        (Shape2::boundary(Vec2::NEG_Y, 0.0), 0.0),
    ]
    .map(|(shape, depth)| (shape.unwrap(), depth))
}

#[test]
fn the_tip_is_pushed_back_along_the_ray_or_out_of_the_slope() {
    for (ground, depth) in &grounds() {
        for slides in [false, true] {
            let shape = Shape2::separation_ray(10.0, slides)
                .unwrap()
                .stretched(&Mat2::from_diagonal(vec2(-3.0, 2.0)));
            let (into_slope, case) = (heading(0.5).perp(), &format!("{ground:?}"));
            let (foot, floor) =
                (place(&shape, Vec2::Y * -17.0, 0.0), place(ground, into_slope * *depth, 0.5));
            let normal = if slides { into_slope } else { Vec2::Y };
            for (a, b, normal) in [(&foot, &floor, normal), (&floor, &foot, -normal)] {
                assert_near(closest(a, b, 0.0).unwrap().separation, -3.0, 1e-3, case);
                assert_near(contacts(a, b)[0].normal.distance(normal), 0.0, 1e-4, case);
            }
            let high = place(&shape, vec2(-8.0, -50.0), 0.0);
            let motion = vec2(16.0, 60.0);
            assert!(contacts(&high, &floor).is_empty(), "{case}");
            for hit in [cast(&high, &floor, motion), cast(&floor, &high, -motion)] {
                assert_near(hit.unwrap().fraction, 0.5, 1e-3, case);
            }
        }
    }
}

#[test]
fn a_ray_passes_a_riser_and_ignores_what_it_starts_in() {
    let (shape, step) =
        (Shape2::separation_ray(20.0, true).unwrap(), Shape2::cuboid(Vec2::splat(10.0)).unwrap());
    let (foot, step) = (place(&shape, Vec2::ZERO, 0.0), place(&step, vec2(30.0, 25.0), 0.0));
    assert_eq!(cast(&foot, &step, Vec2::X * 30.0), None);
    assert_eq!(closest(&place(&shape, Vec2::X * 30.0, 0.0), &step, 0.0).unwrap().separation, -5.0);
    assert_eq!(closest(&place(&shape, step.pose.position, 0.0), &step, 0.0), None);
    assert_eq!(closest(&foot, &place(&shape, vec2(5.0, 5.0), 1.5), 9.0), None);
    assert_eq!(shape.cast_ray(&ray(vec2(-5.0, 5.0), Vec2::X * 10.0)), None);
    assert_eq!(shape.mass_properties().volume, 0.0);
}
