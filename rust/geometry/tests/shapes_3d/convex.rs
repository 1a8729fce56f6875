//! Every pairing of convex shapes.

use fastrand::Rng;
use glam::{Mat3, Quat, Vec3};
use impetus_geometry::d3::Shape3;
use impetus_geometry::{Placed, Pose, Shape};
use parry3d::query;

use crate::samples::*;

fn pair(random: &mut Rng, spread: f32) -> [Solid; 2] {
    [(); 2].map(|()| {
        let solid = Solid::random(random, spread);
        if random.u8(..5) == 0 { solid.stretched(stretch(random)) } else { solid }
    })
}

fn is_plain(solids: [&Solid; 2]) -> bool {
    solids.iter().all(|solid| solid.stretch == Mat3::IDENTITY)
}

/// Two points of the shapes, with a slab as wide as their distance between them, prove that distance.
#[test]
fn distances_are_proved_by_their_witnesses_and_are_no_worse_than_parrys() {
    for_seeds(2000, |random| {
        let [a, b] = pair(random, 1.2);
        let found = closest(&a.placed(), &b.placed(), 100.0)[0];
        assert_near("the normal's length", found.normal.length(), 1.0, 1e-5);
        assert_near("the slab", a.gap_along(&b, found.normal), found.separation, 3e-4);
        let tolerance = if found.separation > 0.0 { 5e-3 } else { 5e-3 - 0.2 * found.separation };
        assert_near("the first witness", a.distance_to(found.points[0]), 0.0, tolerance);
        assert_near("the second witness", b.distance_to(found.points[1]), 0.0, tolerance);
        if is_plain([&a, &b]) {
            let theirs =
                query::contact(&a.parry_pose(), &*a.theirs, &b.parry_pose(), &*b.theirs, 100.0).unwrap();
            let best = theirs.map_or(f32::MIN, |contact| {
                a.gap_along(&b, from_parry(contact.normal1).normalize_or(Vec3::Y))
            });
            assert!(found.separation >= best - 3e-4 + 0.01 * best.min(0.0), "{found:?} against {best}");
        }
    });
}

#[test]
fn contacts_lie_on_both_shapes_and_hold_the_deepest_point() {
    for_seeds(3000, |random| {
        let [a, b] = pair(random, 1.5);
        let apart = closest(&a.placed(), &b.placed(), 100.0)[0];
        let wanted = between(random, -0.015, 0.03);
        let b = b.moved(apart.normal * (wanted - apart.separation));
        let exact = closest(&a.placed(), &b.placed(), 100.0)[0].separation;
        let manifolds = contacts(&a.placed(), &b.placed());
        // Two boxes whose corners pass each other have no face to clip.
        let are_boxes = [&a, &b].iter().all(|solid| solid.theirs.as_cuboid().is_some());
        if exact > if are_boxes && manifolds.is_empty() { 0.0 } else { REACH.margin - 1e-3 } {
            return assert!(least_separation(&manifolds) > 0.0);
        }
        let [manifold] = &manifolds[..] else { panic!("{} manifolds at {exact}", manifolds.len()) };
        // Apart, a separating axis may understate the distance between two corners.
        let least = least_separation(&manifolds);
        // In shallow overlap, a way out that is shortest among its neighbours will do.
        let floor = if exact < 0.0 { exact.min(-2.0 * REACH.slop) } else { 0.0 } - 2e-3;
        assert!(least < exact + 2e-3 && least > floor, "{least} against {exact}");
        assert!(a.gap_along(&b, manifold.normal) > least.min(0.0) - 2e-3, "{manifold:?}");
        for point in &manifold.points {
            let half = manifold.normal * (0.5 * point.separation);
            assert_near("the point on a", a.distance_to(point.position - half), 0.0, 0.03);
            assert_near("the point on b", b.distance_to(point.position + half), 0.0, 0.03);
        }
    });
}

#[test]
fn a_stale_cache_does_not_change_the_depth() {
    for_seeds(2000, |random| {
        let [a, b] = pair(random, 0.9);
        let (mut cache, mut found) = (Default::default(), Vec::new());
        Shape3::contacts(
            &a.moved(in_cube(random, 1.5)).placed(),
            &b.placed(),
            REACH,
            &mut cache,
            &mut |_| (),
        );
        Shape3::contacts(&a.placed(), &b.placed(), REACH, &mut cache, &mut |manifold| {
            found.push(manifold.clone())
        });
        let (warm, cold) = (least_separation(&found), least_separation(&contacts(&a.placed(), &b.placed())));
        assert_near("the depth", warm.min(0.0), cold.min(0.0), 0.01 - 0.1 * cold.min(0.0));
    });
}

#[test]
fn a_pair_that_tumbles_in_contact_keeps_its_true_depth() {
    for_seeds(200, |random| {
        let [mut a, b] = pair(random, 1.5);
        let (turn, mut cache) =
            (Quat::from_axis_angle(direction(random), 0.06 * random.f32()), Default::default());
        for _ in 0..20 {
            a.pose.rotation = (turn * a.pose.rotation).normalize();
            let apart = closest(&a.placed(), &b.placed(), 100.0)[0];
            a = a.moved(apart.normal * (apart.separation + between(random, 0.0, 0.004)));
            let mut found = Vec::new();
            Shape3::contacts(&a.placed(), &b.placed(), REACH, &mut cache, &mut |manifold| {
                found.push(manifold.clone())
            });
            let exact = closest(&a.placed(), &b.placed(), 100.0)[0].separation;
            let least = least_separation(&found);
            assert!(
                least < exact + 1e-3 && least > exact.min(-2.0 * REACH.slop) - 1e-3,
                "{least} against {exact}"
            );
            assert_near("the slab", a.gap_along(&b, found[0].normal), least, 1e-3);
        }
    });
}

#[test]
fn casts_stop_at_the_surface_where_parrys_do() {
    for_seeds(1000, |random| {
        let [a, b] = pair(random, 3.0);
        let motion = (b.pose.position - a.pose.position) * 1.5 + in_cube(random, 1.5);
        let distance_at =
            |fraction: f32| closest(&a.moved(motion * fraction).placed(), &b.placed(), 100.0)[0].separation;
        let hit = cast(&a.placed(), &b.placed(), motion);
        match hit {
            Some(hit) if hit.fraction == 0.0 => assert!(distance_at(0.0) <= CAST_TOLERANCE),
            Some(hit) => {
                assert_near("the gap", distance_at(hit.fraction), 0.5 * CAST_TOLERANCE, 0.6 * CAST_TOLERANCE);
                assert!(hit.closest.normal.dot(motion) > 0.0);
                assert_near("the point", b.distance_to(hit.closest.points[1]), 0.0, 5e-3);
            }
            None => assert!((0..=16).all(|step| distance_at(step as f32 / 16.0) > -1e-4)),
        }
        let options = query::ShapeCastOptions::with_max_time_of_impact(1.0);
        let (pose_a, pose_b, still) = (a.parry_pose(), b.parry_pose(), to_parry(Vec3::ZERO));
        let theirs =
            query::cast_shapes(&pose_a, to_parry(motion), &*a.theirs, &pose_b, still, &*b.theirs, options);
        // Parry stops early on round shapes, so only the side on which it may not err is compared.
        if let (true, Some(ours), Some(theirs)) = (is_plain([&a, &b]), hit, theirs.unwrap()) {
            assert!(
                ours.fraction <= theirs.time_of_impact + 0.02 || distance_at(theirs.time_of_impact) > 0.0
            );
        }
    });
}

#[test]
fn rays_points_and_bounds_agree_with_parry() {
    for_seeds(3000, |random| {
        let [solid, _] = pair(random, 2.0);
        let bounds = solid.ours.bounds(&solid.pose);
        for axis in 0..3 {
            assert_near("the low side", bounds.min[axis], solid.support(-Vec3::AXES[axis])[axis], 1e-4);
            assert_near("the high side", bounds.max[axis], solid.support(Vec3::AXES[axis])[axis], 1e-4);
        }
        let solid = Solid { pose: Pose::IDENTITY, ..solid };
        let origin = in_cube(random, 2.0);
        let motion = in_cube(random, 1.0) - origin * 1.3;
        let outside = solid.distance_to(origin);
        assert!(solid.ours.contains_point(origin) == (outside == 0.0) || outside < 1e-3);
        let nearest = solid.ours.nearest_point(origin, 100.0).unwrap();
        assert_near("the nearest point", solid.distance_to(nearest.position), 0.0, 5e-3);
        if let Some(away) = (origin - nearest.position).try_normalize().filter(|_| outside > 0.1) {
            assert_near("the distance", away.dot(origin - solid.support(away)), nearest.distance, 2e-3);
        }

        let inverse = solid.stretch.inverse();
        let theirs = query::Ray::new(to_parry(inverse * origin), to_parry(inverse * motion));
        let theirs = solid.theirs.cast_local_ray(&theirs, 1.0, true);
        match (solid.ours.cast_ray(&ray(origin, motion)), theirs) {
            (Some(hit), _) if hit.fraction > 0.0 => {
                let point = origin + motion * hit.fraction;
                assert_near("the hit", solid.distance_to(point), 0.0, 1e-3);
                assert_near(
                    "the tangent plane",
                    hit.normal.dot(solid.support(hit.normal) - point),
                    0.0,
                    1e-3,
                );
                assert!(hit.normal.dot(motion) <= 0.0);
            }
            (Some(_), _) => assert!(outside < 1e-3),
            (None, Some(fraction)) => assert!(solid.distance_to(origin + motion * (fraction + 0.02)) > 0.0),
            (None, None) => {}
        }
    });
}

#[test]
fn mass_properties_agree_with_parry() {
    for_seeds(200, |random| {
        let solid = Solid::random(random, 0.0);
        let (ours, theirs) = (solid.ours.mass_properties(), solid.theirs.mass_properties(1.0));
        assert_near("the volume", ours.volume, theirs.mass(), 1e-3 * ours.volume);
        assert!(ours.centre.distance(from_parry(theirs.local_com)) < 1e-4);
        let trace = theirs.principal_inertia().element_sum();
        assert_near("the inertia", ours.inertia.diagonal().element_sum(), trace, 2e-3 * trace);
        let stretch = stretch(random);
        let volume = ours.volume * stretch.determinant().abs();
        assert_near(
            "the stretched volume",
            solid.ours.stretched(&stretch).mass_properties().volume,
            volume,
            1e-3 * volume,
        );
    });
}

#[test]
fn shapes_that_lie_flat_or_along_an_edge_get_the_whole_support() {
    let table = Shape3::cuboid(Vec3::new(2.0, 1.0, 2.0)).unwrap();
    let lying = Quat::from_rotation_x(std::f32::consts::FRAC_PI_2);
    let (capsule, cylinder) = (Shape3::capsule(0.5, 2.0).unwrap(), Shape3::cylinder(0.5, 1.0).unwrap());
    let cube = Shape3::cuboid(Vec3::splat(0.5)).unwrap();
    let (on_top, on_edge) = (Vec3::new(0.3, 1.5, 0.2), Vec3::new(2.3, 1.4, 0.2));
    for (shape, position, rotation, points) in [
        (&cube, on_top, Quat::IDENTITY, 4),
        (&cylinder, on_top, Quat::IDENTITY, 4),
        (&cylinder, on_top, lying, 2),
        (&capsule, on_top, lying, 2),
        (&cylinder, on_edge, lying, 2),
        (&capsule, on_edge, lying, 2),
    ] {
        let manifolds =
            contacts(&Placed { shape, pose: Pose::new(position, rotation) }, &at(&table, Vec3::ZERO));
        let found = &manifolds[0].points;
        assert_eq!(found.len(), points, "{shape:?} at {position}");
        let width = found.iter().map(|point| point.position.distance(found[0].position)).fold(0.0, f32::max);
        assert!(width > 0.99, "{shape:?} at {position} is held over {width}");
    }
}

#[test]
fn a_separation_ray_pushes_along_itself_or_along_the_slope() {
    let slope = Vec3::new(0.6, 0.8, 0.0);
    let plane = Shape3::boundary(slope, 0.0).unwrap();
    let mesh = grid_faces([1, 1], |x, z| {
        Vec3::new(0.8, -0.6, 0.0) * (4.0 * x as f32 - 2.0) + Vec3::Z * (4.0 * z as f32 - 1.0)
    });
    let down = Pose::new(Vec3::Y * 0.75, Quat::from_rotation_x(std::f32::consts::FRAC_PI_2));
    for ground in [plane, Shape3::triangle_mesh(&mesh, false).unwrap()] {
        for (slides, normal, separation) in [(false, Vec3::NEG_Y, -0.25), (true, -slope, -0.2)] {
            let shape = Shape3::separation_ray(0.5, slides)
                .unwrap()
                .stretched(&Mat3::from_diagonal(Vec3::splat(2.0)));
            let (leg, ground) = (Placed { shape: &shape, pose: down }, at(&ground, Vec3::ZERO));
            let (forward, backward) = (closest(&leg, &ground, 0.0)[0], contacts(&ground, &leg));
            assert!(
                forward.normal.abs_diff_eq(normal, 1e-5) && backward[0].normal.abs_diff_eq(-normal, 1e-5)
            );
            assert!(forward.points[0].abs_diff_eq(Vec3::Y * -0.25, 1e-5));
            assert_near("the separation", forward.separation, separation, 1e-5);
            assert_near("the contact", least_separation(&backward), separation, 1e-5);
            let raised = Placed { pose: down.translated(Vec3::Y), ..leg };
            assert!(!Shape3::overlaps(&raised, &ground, REACH));
            assert_near("the drop", cast(&raised, &ground, Vec3::NEG_Y).unwrap().fraction, 0.75, 2e-3);
        }
    }
}
