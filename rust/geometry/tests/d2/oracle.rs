//! Random convex shapes against parry and against closed forms.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use fastrand::Rng;
use glam::{Mat2, Vec2};
use impetus_geometry::d2::{Rot2, Shape2};
use impetus_geometry::{Pose, Rotation, Shape};
use parry2d::query::{self, ShapeCastOptions};

use crate::samples::{KINDS, Sample, between, heading, to_parry};
use crate::support::*;

/// Every pairing of kinds. A quarter of the pairs are square to each other, where features tie.
fn for_pairs(count: u64, mut check: impl FnMut(&mut Rng, &mut Sample, &Sample, &str)) {
    for first in KINDS {
        for second in KINDS {
            for seed in 0..count {
                let rng = &mut Rng::with_seed(seed);
                let (mut a, mut b) = (Sample::new(rng, first), Sample::new(rng, second));
                b.pose.position = heading(rng.f32() * TAU) * between(rng, 0.0, 50.0);
                if seed % 4 == 0 {
                    b.pose.rotation = a.pose.rotation * Rot2::from_turn(FRAC_PI_2 * f32::from(rng.u8(..4)));
                }
                check(rng, &mut a, &b, &format!("{first} and {second}, seed {seed}"));
            }
        }
    }
}

/// How far the twin reaches along `direction`.
fn extent(sample: &Sample, direction: Vec2) -> f32 {
    let direction = to_parry(direction);
    sample.twin.as_support_map().unwrap().support_point(&sample.twin_pose(), direction).dot(direction)
}

fn separation_along(a: &Sample, b: &Sample, normal: Vec2) -> f32 {
    -extent(b, -normal) - extent(a, normal)
}

fn distance_to(sample: &Sample, point: Vec2) -> f32 {
    sample.twin.distance_to_point(&sample.twin_pose(), to_parry(point), true)
}

#[test]
fn closest_points_are_on_the_surfaces_and_no_direction_parts_them_further() {
    for_pairs(200, |_, a, b, case| {
        let found = closest(&a.placed(), &b.placed(), 100.0).unwrap();
        assert_near(found.separation, separation_along(a, b, found.normal), 1e-3, case);
        for step in 0..90 {
            assert!(
                separation_along(a, b, heading(step as f32 * TAU / 90.0)) < found.separation + 1e-3,
                "{case}"
            );
        }
        assert!(distance_to(a, found.points[0]).max(distance_to(b, found.points[1])) < 0.02, "{case}");
        assert!(closest(&a.placed(), &b.placed(), found.separation.max(0.0) + 1e-3).is_some(), "{case}");
    });
}

#[test]
fn manifolds_have_the_true_depth_and_points_between_the_surfaces() {
    for_pairs(300, |rng, a, b, case| {
        let start = closest(&a.placed(), &b.placed(), 100.0).unwrap();
        a.pose.position += start.normal * (start.separation - between(rng, -3.0, 3.0));
        let exact = closest(&a.placed(), &b.placed(), 100.0).unwrap().separation;
        let manifolds = contacts(&a.placed(), &b.placed());
        if (exact - REACH.margin).abs() > 0.1 {
            assert_eq!(manifolds.len(), usize::from(exact < REACH.margin), "{case}");
        }
        for manifold in manifolds {
            assert_near(manifold.points[0].separation, exact, 0.11, case);
            assert_near(manifold.normal.length(), 1.0, 1e-5, case);
            assert!(separation_along(a, b, manifold.normal) > exact - 0.25 * REACH.slop, "{case}");
            for point in &manifold.points {
                let half = manifold.normal * (0.5 * point.separation);
                assert!(point.separation <= REACH.margin, "{case}");
                assert!(
                    distance_to(a, point.position - half).max(distance_to(b, point.position + half)) < 0.02,
                    "{case}"
                );
            }
        }
    });
}

#[test]
fn casts_stop_within_the_tolerance_where_parry_hits() {
    for_pairs(150, |rng, a, b, case| {
        a.pose.position = b.pose.position + heading(rng.f32() * TAU) * 70.0;
        let motion = (b.pose.position - a.pose.position).rotate(heading(between(rng, -0.6, 0.6)))
            * between(rng, 0.3, 3.0);
        let options = ShapeCastOptions::with_max_time_of_impact(1.0);
        let still = to_parry(Vec2::ZERO);
        let expected = query::cast_shapes(
            &a.twin_pose(),
            to_parry(motion),
            &*a.twin,
            &b.twin_pose(),
            still,
            &*b.twin,
            options,
        );
        let hit = cast(&a.placed(), &b.placed(), motion);
        assert_eq!(hit.is_some(), expected.unwrap().is_some(), "{case}");
        if let Some(hit) = hit {
            a.pose.position += motion * hit.fraction;
            assert!((0.0..=TOLERANCE).contains(&hit.closest.separation), "{case}");
            assert!(hit.closest.normal.dot(motion) > 0.0, "{case}");
            assert_near(separation_along(a, b, hit.closest.normal), hit.closest.separation, 1e-3, case);
        }
    });
}

#[test]
fn rays_points_bounds_and_mass_agree_with_parry() {
    for kind in KINDS {
        for seed in 0..400 {
            let (rng, case) = (&mut Rng::with_seed(seed), &format!("{kind}, seed {seed}"));
            let sample = Sample::new(rng, kind);
            let Sample { shape, twin, pose } = &sample;
            let origin = heading(rng.f32() * TAU) * between(rng, 0.0, 50.0);
            let motion = heading(rng.f32() * TAU) * 25.0 - origin;
            let expected =
                twin.cast_local_ray(&query::Ray::new(to_parry(origin), to_parry(motion)), 1.0, true);
            let hit = shape.cast_ray(&ray(origin, motion));
            assert_near(hit.map_or(2.0, |hit| hit.fraction), expected.unwrap_or(2.0), 2e-3, case);
            assert!(hit.is_none_or(|hit| (hit.fraction == 0.0) == (hit.normal.dot(motion) >= 0.0)), "{case}");

            let distance = twin.distance_to_local_point(to_parry(origin), true);
            assert_near(shape.nearest_point(origin, 100.0).unwrap().distance, distance, 1e-2, case);
            assert_eq!(shape.contains_point(origin), distance == 0.0, "{case}");
            assert_near(shape.bounds(pose).max.x, extent(&sample, Vec2::X), 1e-3, case);
            assert_near(shape.bounds(pose).min.y, -extent(&sample, Vec2::NEG_Y), 1e-3, case);

            let (mass, expected) = (shape.mass_properties(), twin.mass_properties(1.0));
            assert_near(mass.volume, expected.mass(), 1e-3 * mass.volume, case);
            assert!(to_parry(mass.centre).distance(expected.local_com) < 1e-3, "{case}");
            if kind != "capsule" {
                assert_near(mass.inertia, expected.principal_inertia(), 1e-3 * mass.inertia, case);
            }
        }
    }
}

#[test]
fn a_capsule_has_the_inertia_of_a_box_and_two_half_discs() {
    let (radius, half): (f32, f32) = (3.0, 5.0);
    let middle = 4.0 * radius * half * (radius * radius + half * half) / 3.0;
    let caps =
        PI * radius * radius * (0.5 * radius * radius + half * half + 8.0 * radius * half / (3.0 * PI));
    let inertia = Shape2::capsule(radius, 2.0 * (radius + half)).unwrap().mass_properties().inertia;
    assert_near(inertia, middle + caps, 1e-2, "inertia");
}

#[test]
fn a_stretched_shape_reaches_as_far_as_the_map_of_the_original() {
    for kind in KINDS {
        for seed in 0..60 {
            let (rng, case) = (&mut Rng::with_seed(seed), &format!("{kind}, seed {seed}"));
            let sample = Sample { pose: Pose::IDENTITY, ..Sample::new(rng, kind) };
            let (x, y) = (between(rng, 0.2, 4.0), between(rng, 0.2, 4.0));
            let shear = if rng.bool() { between(rng, -1.0, 1.0) } else { 0.0 };
            let stretch = Mat2::from_cols_array(&[x, 0.0, shear, [y, -y, x, -x][rng.usize(..4)]]);
            let shape = sample.shape.stretched(&stretch);
            for _ in 0..20 {
                let turn = Rot2::from_turn(rng.f32() * TAU);
                let mapped = stretch.transpose() * turn.unrotate(Vec2::X);
                let reach = shape.bounds(&Pose::new(Vec2::ZERO, turn)).max.x;
                assert_near(reach, extent(&sample, mapped), 0.03, case);
            }
            let area = sample.shape.mass_properties().volume * stretch.determinant().abs();
            assert_near(shape.mass_properties().volume, area, 1e-3 * area, case);
        }
    }
}

#[test]
fn a_boundary_meets_the_lowest_point_from_either_side_of_the_pair() {
    let boundary = Shape2::boundary(Vec2::new(0.0, -2.0), 6.0)
        .unwrap()
        .stretched(&Mat2::from_diagonal(Vec2::new(3.0, 2.0)));
    let floor = place(&boundary, Vec2::new(500.0, 106.0), 0.0);
    for kind in KINDS {
        let mut sample = Sample::new(&mut Rng::with_seed(1), kind);
        let room = 100.0 - extent(&sample, Vec2::Y);
        assert_near(
            cast(&sample.placed(), &floor, Vec2::Y * 200.0).unwrap().fraction * 200.0,
            room,
            TOLERANCE,
            kind,
        );
        assert_near(
            cast(&floor, &sample.placed(), Vec2::Y * -200.0).unwrap().fraction * 200.0,
            room,
            TOLERANCE,
            kind,
        );
        sample.pose.position.y += room + 1.0;
        for (a, b, normal) in [(&sample.placed(), &floor, Vec2::Y), (&floor, &sample.placed(), Vec2::NEG_Y)] {
            let manifold = &contacts(a, b)[0];
            assert_eq!((manifold.normal, closest(a, b, 0.0).unwrap().normal), (normal, normal));
            assert_near(manifold.points[0].separation, -1.0, 1e-3, kind);
            assert_near(manifold.points[0].position.y, 100.5, 1e-3, kind);
        }
    }
    assert_eq!(boundary.cast_ray(&ray(Vec2::Y * -16.0, Vec2::Y * 20.0)).unwrap().fraction, 0.5);
    assert!(boundary.contains_point(Vec2::Y * -5.0) && !boundary.contains_point(Vec2::Y * -7.0));
}
