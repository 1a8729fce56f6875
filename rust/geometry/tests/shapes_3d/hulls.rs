//! Hulls from raw clouds.

use glam::Vec3;
use impetus_geometry::d3::Shape3;
use impetus_geometry::{Shape, ShapeKind};

use crate::samples::*;

#[test]
fn a_hull_reaches_exactly_as_far_as_its_cloud() {
    for_seeds(40, |random| {
        let (count, style) = (random.usize(3..3000), random.u8(..6));
        let point = |_| match style {
            0 => in_cube(random, 1.0),
            1 => direction(random),
            2 => in_cube(random, 2.0).round() * 0.5,
            3 => in_cube(random, 1.0).with_y(0.0),
            4 => direction(random) * Vec3::new(1.0, 1e-5, 1.0),
            _ => direction(random).with_y(0.0).normalize_or_zero().with_y(f32::from(random.u8(..2))),
        };
        let mut points: Vec<Vec3> = (0..count).map(point).collect();
        let (turn, offset) = (rotation(random), in_cube(random, 5.0));
        points.iter_mut().for_each(|point| *point = turn * *point + offset);
        points.extend_from_within(..count / 2);
        let hull = Shape3::convex_hull(&points).unwrap();
        for _ in 0..20 {
            let up = direction(random);
            let floor = Shape3::boundary(up, 0.0).unwrap();
            let lowest = points.iter().map(|point| point.dot(up)).fold(f32::INFINITY, f32::min);
            let found = closest(&at(&hull, Vec3::ZERO), &at(&floor, Vec3::ZERO), 100.0)[0];
            assert_near("the lowest point", found.separation, lowest, 1e-4);
            let member = points[random.usize(..count)];
            assert_near(
                "the distance to a member",
                hull.nearest_point(member, 1.0).unwrap().distance,
                0.0,
                1e-4,
            );
        }
    });
}

#[test]
fn a_lattice_has_the_faces_and_the_mass_of_its_box() {
    let lattice =
        (0..1000).map(|index| Vec3::new((index % 10) as f32, (index / 10 % 10) as f32, (index / 100) as f32));
    let hull = Shape3::convex_hull(&lattice.map(|point| point / 9.0 - 0.5).collect::<Vec<_>>()).unwrap();
    let mass = hull.mass_properties();
    assert_near("the volume", mass.volume, 1.0, 1e-5);
    assert!(mass.inertia.diagonal().abs_diff_eq(Vec3::splat(1.0 / 6.0), 1e-5));
    assert_eq!(contacts(&at(&hull, Vec3::Y), &at(&hull, Vec3::ZERO))[0].points.len(), 4);
}

#[test]
fn a_cloud_in_one_place_is_hollow() {
    for points in [&[][..], &[Vec3::ONE], &[Vec3::ONE; 50]] {
        assert_eq!(Shape3::convex_hull(points).unwrap().kind(), ShapeKind::Hollow);
    }
}
