//! A surface of many triangles must feel like the one shape that it outlines.

use fastrand::Rng;
use glam::{Quat, Vec3};
use impetus_geometry::d3::Shape3;
use impetus_geometry::{Placed, Pose, Shape};

use crate::samples::*;

/// A square of 6 m at y = 0. Each strip is cut differently, so the strips meet in T-junctions.
fn patchwork(random: &mut Rng) -> Vec<Vec3> {
    let strips = random.usize(2..14);
    let strip = |strip: usize| {
        let cells = random.usize(1..30);
        let place = |index: usize, count: usize| 6.0 * index as f32 / count as f32 - 3.0;
        grid_faces([cells, 1], |x, z| Vec3::new(place(x, cells), 0.0, place(strip + z, strips)))
    };
    (0..strips).flat_map(strip).collect()
}

/// Level, nearly level or anyhow.
fn attitude(random: &mut Rng) -> Quat {
    let tilt = [0.0, 0.002, 0.02, 3.0][random.usize(..4)] * random.f32();
    Quat::from_axis_angle(direction(random), tilt) * Quat::from_rotation_y(between(random, 0.0, 6.3))
}

#[test]
fn a_flat_patchwork_pushes_only_straight_up() {
    for_seeds(150, |random| {
        let mesh = Shape3::triangle_mesh(&patchwork(random), random.bool()).unwrap();
        let map = Shape3::height_map(7, 7, &[0.0; 49]).unwrap();
        for _ in 0..20 {
            let mut solid = Solid::random(random, 1.0);
            solid.pose.rotation = attitude(random);
            let height =
                between(random, -0.012, 0.018) - if random.u8(..4) == 0 { 0.1 * random.f32() } else { 0.0 };
            let solid = solid.moved(Vec3::Y * (height - solid.support(Vec3::NEG_Y).y));
            if solid.ours.mass_properties().centre.length() + 0.01 > solid.pose.position.y {
                continue;
            }
            for shape in [&mesh, &map] {
                let manifolds = contacts(&solid.placed(), &at(shape, Vec3::ZERO));
                assert_eq!(manifolds.len(), 1, "{manifolds:?}");
                assert!(manifolds[0].normal.abs_diff_eq(Vec3::NEG_Y, 3e-3), "{manifolds:?}");
                assert_near("the depth", least_separation(&manifolds), height, 1e-3 - 0.1 * height.min(0.0));
            }
        }
    });
}

#[test]
fn a_level_box_is_held_at_its_corners_however_fine_the_mesh() {
    let cube = Shape3::cuboid(Vec3::splat(0.5)).unwrap();
    for_seeds(100, |random| {
        let cells = random.usize(1..80);
        let place = |index: usize| 4.0 * index as f32 / cells as f32 - 2.0;
        let mesh =
            Shape3::triangle_mesh(&grid_faces([cells; 2], |x, z| Vec3::new(place(x), 0.0, place(z))), false)
                .unwrap();
        let rotation = Quat::from_axis_angle(direction(random), 0.004 * random.f32())
            * Quat::from_rotation_y(random.f32());
        let pose = Pose::new(in_cube(random, 1.0).with_y(0.499), rotation);
        let manifolds = contacts(&Placed { shape: &cube, pose }, &at(&mesh, Vec3::ZERO));
        for side in [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z] {
            let offsets =
                manifolds[0].points.iter().map(|point| pose.untransform_point(point.position).dot(side));
            assert!(offsets.fold(0.0, f32::max) > 0.35, "{manifolds:?}");
        }
    });
}

#[test]
fn a_straight_rim_never_pushes_along_itself() {
    for_seeds(150, |random| {
        let mesh = Shape3::triangle_mesh(&patchwork(random), false).unwrap();
        for _ in 0..20 {
            let mut solid = Solid::random(random, 1.0);
            solid.pose.rotation = attitude(random);
            let outward = Vec3::new(between(random, 0.1, 1.0), between(random, 0.1, 1.0), 0.0).normalize();
            let lowest = solid.support(-outward);
            let solid =
                solid.moved(Vec3::X * 3.0 - lowest.with_z(0.0) + outward * between(random, -0.004, 0.004));
            for manifold in contacts(&solid.placed(), &at(&mesh, Vec3::ZERO)) {
                assert!(
                    manifold.normal.z.abs() < 0.025,
                    "{manifold:?} for {:.150}",
                    format!("{:?}", solid.ours)
                );
            }
        }
    });
}

#[test]
fn a_box_that_falls_along_a_cliff_is_not_lifted_onto_it() {
    let cube = Shape3::cuboid(Vec3::splat(0.5)).unwrap();
    for_seeds(200, |random| {
        let top = patchwork(random);
        let wall = patchwork(random).into_iter().map(|p| Vec3::new(3.0, -3.0 - p.x, p.z));
        let cliff = Shape3::triangle_mesh(&top.into_iter().chain(wall).collect::<Vec<_>>(), false).unwrap();
        let depth = between(random, 0.0, 0.03);
        let position = Vec3::new(3.5 - depth, between(random, -0.6, 0.4), between(random, -2.0, 2.0));
        let manifolds = contacts(&at(&cube, position), &at(&cliff, Vec3::ZERO));
        assert!(
            manifolds.iter().all(|manifold| manifold.normal.abs_diff_eq(Vec3::NEG_X, 3e-3)),
            "{manifolds:?}"
        );
        assert_near("the depth", least_separation(&manifolds), -depth, 1e-3);
    });
}

#[test]
fn a_pole_that_is_deep_in_a_seam_is_lifted() {
    let floor = Shape3::height_map(3, 3, &[0.0; 9]).unwrap();
    for pole in
        [Shape3::capsule(0.05, 2.0), Shape3::cylinder(0.05, 2.0), Shape3::cuboid(Vec3::new(0.05, 1.0, 0.05))]
    {
        let manifolds = contacts(&at(&pole.unwrap(), Vec3::new(0.01, 0.5, 0.3)), &at(&floor, Vec3::ZERO));
        assert!(manifolds.iter().all(|manifold| manifold.normal == Vec3::NEG_Y), "{manifolds:?}");
        assert_near("the depth", least_separation(&manifolds), -0.5, 1e-3);
    }
}

#[test]
fn a_board_that_is_stuck_in_a_floor_at_any_slant_is_lifted() {
    for_seeds(200, |random| {
        let mesh = Shape3::triangle_mesh(&patchwork(random), random.bool()).unwrap();
        for _ in 0..20 {
            let half = Vec3::new(
                between(random, 0.05, 0.6),
                between(random, REACH.slop, 0.03),
                between(random, 0.05, 0.6),
            );
            let rotation = Quat::from_axis_angle(direction(random), between(random, 0.0, 3.2));
            let reach = half.dot((rotation.inverse() * Vec3::Y).abs());
            let pose = Pose::new(in_cube(random, 1.0).with_y(reach * between(random, 0.01, 0.99)), rotation);
            let board = Shape3::cuboid(half).unwrap();
            let manifolds = contacts(&at(&mesh, Vec3::ZERO), &Placed { shape: &board, pose });
            let lifting = Vec::from_iter(manifolds.iter().filter(|one| one.normal.y > 0.99).cloned());
            assert!(least_separation(&lifting) < 0.0, "{half} at {pose:?}: {manifolds:?}");
        }
    });
}
