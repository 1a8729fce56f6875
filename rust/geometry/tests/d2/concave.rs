//! Concave polygons: against their own segments taken one by one, and for ghosts at inner vertices.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{Mat2, Vec2, vec2};
use impetus_geometry::d2::{Rot2, Shape2};
use impetus_geometry::{D2, Manifold, Placed, Pose, Rotation, Shape};

use crate::precision::characters;
use crate::samples::{KINDS, Sample, between, heading};
use crate::support::*;

fn chain(line: &[Vec2]) -> Vec<Vec2> {
    line.windows(2).flatten().copied().collect()
}

/// Ground from x = -100 to 100, from smooth to jagged.
fn hills(rng: &mut Rng) -> Vec<Vec2> {
    let (step, roughness) = (between(rng, 3.0, 40.0), between(rng, 0.0, 1.5).powi(2));
    let next = |point: &Vec2| Some(*point + vec2(1.0, between(rng, -roughness, roughness)) * step);
    let line: Vec<_> =
        std::iter::successors(Some(vec2(-100.0, 0.0)), next).take_while(|at| at.x < 140.0).collect();
    let middle = line[line.len() / 2];
    chain(&line.iter().map(|&point| point - middle).collect::<Vec<_>>())
}

fn least(values: impl Iterator<Item = f32>) -> f32 {
    values.fold(f32::INFINITY, f32::min)
}

#[test]
fn queries_agree_with_the_segments_one_by_one_under_any_stretch() {
    for kind in KINDS {
        for seed in 0..150 {
            let (rng, case) = (&mut Rng::with_seed(seed), &format!("{kind}, seed {seed}"));
            let points = hills(rng);
            let skewed = [between(rng, 0.5, 2.0), 0.0, between(rng, -1.0, 1.0), -between(rng, 0.5, 2.0)];
            let stretch = if seed % 2 == 0 { Mat2::IDENTITY } else { Mat2::from_cols_array(&skewed) };
            let shape = Shape2::concave(&points).unwrap().stretched(&stretch);
            let segment = |ends: &[Vec2]| Shape2::segment(stretch * ends[0], stretch * ends[1]).unwrap();
            let segments: Vec<_> = points.chunks(2).map(segment).collect();
            let ground = place(&shape, heading(rng.f32() * TAU) * 20.0, rng.f32() * TAU);
            let parts = || segments.iter().map(|shape| Placed { shape, pose: ground.pose });
            let mut sample = Sample::new(rng, kind);
            sample.pose.position = heading(rng.f32() * TAU) * 70.0;
            let (body, origin) = (sample.placed(), sample.pose.position);
            let motion = heading(rng.f32() * TAU) * 40.0 - origin * 1.5;

            let expected = least(parts().map(|part| closest(&body, &part, 1e3).unwrap().separation));
            let found = closest(&body, &ground, 1e3).unwrap();
            assert_near(found.separation, expected, 1e-3, case);
            let named = parts().nth(found.children[1] as usize).unwrap();
            assert_near(closest(&body, &named, 1e3).unwrap().separation, expected, 1e-3, case);
            assert_near(
                closest(&ground, &body, expected.max(0.0) + 0.01).unwrap().separation,
                expected,
                1e-3,
                case,
            );

            let expected =
                least(parts().map(|part| cast(&body, &part, motion).map_or(2.0, |hit| hit.fraction)));
            for hit in [cast(&body, &ground, motion), cast(&ground, &body, -motion)] {
                assert_near(hit.map_or(2.0, |hit| hit.fraction), expected, 1e-3, case);
            }

            let fraction =
                |shape: &Shape2| shape.cast_ray(&ray(origin, motion)).map_or(2.0, |hit| hit.fraction);
            assert_near(fraction(&shape), least(segments.iter().map(fraction)), 1e-4, case);
            assert!(
                shape.cast_ray(&ray(origin, motion)).is_none_or(|hit| hit.normal.dot(motion) < 0.0),
                "{case}"
            );
            let distance = |shape: &Shape2| shape.nearest_point(origin, f32::INFINITY).unwrap().distance;
            assert_near(distance(&shape), least(segments.iter().map(distance)), 1e-3, case);
            let bounds = shape.bounds(&ground.pose).grown(1e-3);
            assert!(parts().all(|part| bounds.contains(&part.shape.bounds(&part.pose))), "{case}");
        }
    }
}

#[test]
fn a_shape_pressed_into_hills_is_pushed_out_by_about_its_depth() {
    for kind in &KINDS[..5] {
        for seed in 0..2000 {
            let (rng, case) = (&mut Rng::with_seed(seed), &format!("{kind}, seed {seed}"));
            let shape = Shape2::concave(&hills(rng)).unwrap();
            let ground = place(&shape, Vec2::ZERO, 0.0);
            let mut sample = Sample::new(rng, kind);
            let down = if rng.bool() { Vec2::Y } else { Vec2::NEG_Y };
            sample.pose.position = vec2(between(rng, -30.0, 30.0), 0.0) - down * 400.0;
            let hit = cast(&sample.placed(), &ground, down * 800.0).unwrap();
            sample.pose.position +=
                down * (800.0 * hit.fraction) + hit.closest.normal * between(rng, 0.0, 1.0);

            let exact = closest(&sample.placed(), &ground, 1.0).unwrap().separation;
            let manifolds = contacts(&sample.placed(), &ground);
            let deepest = least(manifolds.iter().map(|manifold| manifold.points[0].separation));
            assert!(
                (4.0 * exact - REACH.slop..=exact + 0.2).contains(&deepest),
                "{case}: {deepest}, not {exact}"
            );
            let flipped = contacts(&ground, &sample.placed());
            assert!(
                flipped.iter().map(|one| -one.normal).eq(manifolds.iter().map(|one| one.normal)),
                "{case}"
            );
        }
    }
}

/// Floors at y = 0 from x = -64 to at least 64.
fn floors() -> [Vec<Vec2>; 4] {
    let tile = |x: f32| {
        chain(&[vec2(x, 0.0), vec2(x + 16.0, 0.0), vec2(x + 16.0, 16.0), vec2(x, 16.0), vec2(x, 0.0)])
    };
    let line = |step: f32| {
        chain(&(0..=(128.0 / step) as u8).map(|i| vec2(f32::from(i) * step - 64.0, 0.0)).collect::<Vec<_>>())
    };
    let mut comb = line(128.0);
    comb.extend((-3..4).flat_map(|i| [vec2(i as f32 * 16.0, 0.0), vec2(i as f32 * 20.0, 30.0)]));
    [line(2.0), line(32.0), (-4..4).flat_map(|i| tile(i as f32 * 16.0)).collect(), comb]
}

#[test]
fn nothing_on_a_level_floor_meets_a_normal_but_the_floors() {
    for (index, floor) in floors().iter().enumerate() {
        let shape = Shape2::concave(floor).unwrap();
        for character in &characters() {
            for (slope, tilt) in
                [(0.0, 0.0), (0.4, 0.0), (0.0, 0.004), (-2.0, -0.004), (0.0, 0.3), (1.0, -0.7)]
            {
                let down = Rot2::from_turn(slope).rotate(Vec2::Y);
                let height = character.bounds(&Pose::new(Vec2::ZERO, Rot2::from_turn(tilt))).max.y;
                for depth in [-1.0, 0.0, 0.1, 0.45, 1.5] {
                    for step in -100..100 {
                        let position = down.perp() * (step as f32 * 0.31) - down * (height - depth);
                        let found = contacts(
                            &place(character, position, slope + tilt),
                            &place(&shape, Vec2::ZERO, slope),
                        );
                        let case =
                            &format!("floor {index}, {character:?} {slope} {tilt} {depth} {step}: {found:?}");
                        assert!(found.iter().all(|manifold| manifold.normal.dot(down) > 0.9999), "{case}");
                        assert_eq!(found.len(), 1, "{case}");
                        assert_near(found[0].points[0].separation, -depth, 0.11, case);
                    }
                }
            }
        }
    }
}

/// A body's slop is always less than its thickness.
#[test]
fn a_board_that_is_stuck_in_a_floor_at_any_slant_is_lifted() {
    for seed in 0..5000 {
        let rng = &mut Rng::with_seed(seed);
        let step = between(rng, 2.0, 60.0);
        let line = Vec::from_iter((-40..=40).map(|index| vec2(index as f32 * step, 0.0)));
        let (half, angle) = (vec2(between(rng, 5.0, 60.0), between(rng, REACH.slop, 3.0)), rng.f32() * TAU);
        let (floor, board) = (Shape2::concave(&chain(&line)).unwrap(), Shape2::cuboid(half).unwrap());
        let reach = half.dot(vec2(angle.sin(), angle.cos()).abs());
        let at = vec2(between(rng, -step, step), reach * between(rng, 0.01, 1.0));
        let manifolds = contacts(&place(&floor, Vec2::ZERO, 0.0), &place(&board, at, angle));
        let lifts = |manifold: &Manifold<D2>| manifold.normal.y > 0.99 && manifold.points[0].separation < 0.0;
        assert!(manifolds.iter().any(lifts), "seed {seed}: {half} at {at}, {angle}, {step}: {manifolds:?}");
    }
}

#[test]
fn a_box_slides_off_a_ledge_but_not_through_a_step() {
    let [crate_, ..] = &characters();
    for (rise, is_stopped) in [(-40.0, false), (-1.0, false), (1.0, true), (40.0, true)] {
        let line = [vec2(-99.0, 0.0), Vec2::ZERO, vec2(0.0, -rise), vec2(99.0, -rise)];
        let shape = Shape2::concave(&chain(&line)).unwrap();
        for gap in [1.5, 0.5, 0.0, -0.05, -0.3] {
            let found =
                contacts(&place(crate_, vec2(-16.0 - gap, -15.9), 0.0), &place(&shape, Vec2::ZERO, 0.0));
            assert_eq!(
                found.iter().any(|manifold| manifold.normal.x > 0.5),
                is_stopped,
                "{rise} {gap}: {found:?}"
            );
        }
    }
}

#[test]
fn a_box_on_many_segments_has_a_point_under_each_corner() {
    let (shape, [crate_, ..]) = (Shape2::concave(&floors()[0]).unwrap(), characters());
    let found = contacts(&place(&crate_, vec2(0.5, -16.0), 0.0), &place(&shape, Vec2::ZERO, 0.0));
    let mut along: Vec<_> = found[0].points.iter().map(|point| point.position.x).collect();
    along.sort_by(f32::total_cmp);
    assert_eq!(along, [-15.5, 16.5]);
}

#[test]
fn a_concave_polygon_rests_on_a_boundary_and_ignores_its_own_kind() {
    let line = [vec2(-9.0, 0.0), vec2(-5.0, 11.0), Vec2::ZERO, vec2(5.0, 11.0), vec2(9.0, 0.0)];
    let (shape, boundary) =
        (Shape2::concave(&chain(&line)).unwrap(), Shape2::boundary(Vec2::NEG_Y, -10.0).unwrap());
    let (legs, floor) = (place(&shape, Vec2::ZERO, 0.0), place(&boundary, Vec2::X * 70.0, 0.0));
    let [manifold] = &contacts(&legs, &floor)[..] else { panic!("expected one manifold") };
    assert_eq!(manifold.normal, Vec2::Y);
    assert_eq!(
        manifold.points.iter().map(|point| point.position.abs()).collect::<Vec<_>>(),
        [vec2(5.0, 10.5); 2]
    );
    let hit = cast(&place(&shape, Vec2::Y * -21.0, 0.0), &floor, Vec2::Y * 40.0).unwrap();
    assert_near(hit.fraction, 0.5, 1e-3, "cast");
    assert!(contacts(&legs, &legs).is_empty() && !shape.contains_point(Vec2::ZERO));
}
