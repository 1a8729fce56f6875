use glam::Vec3;
use impetus_dynamics::{BodyId, Damping, Mode, Simulate};
use impetus_geometry::{D2, D3};
use impetus_scenes::{Stage, column, layer, pyramid};

use crate::assert_near;

in_both_dimensions!(
    a_dropped_pair_stays_where_it_lands,
    a_tonne_rests_on_a_kilogram,
    a_press_does_not_shoot_out_what_it_squeezes,
    a_crate_comes_to_rest_on_a_planet,
    crates_come_to_rest_on_planets_of_any_size,
    a_dropped_column_hardly_springs_back,
    a_hit_wakes_a_whole_column_at_once,
    a_deep_heap_that_churns_keeps_its_volume,
    a_bed_carries_more_bodies_than_there_are_colours
);

/// Within five seconds everything sleeps, and the top body has kept its place.
#[track_caller]
fn assert_stands_and_sleeps<D: Simulate>(stage: &mut Stage<D>, bodies: &[BodyId]) {
    let top = *bodies.last().unwrap();
    let start = stage.position(top);
    stage.run(300).validate();
    let shift = stage.position(top) - start;
    assert_near("the top's drift", shift.with_y(0.0).length(), 0.0, 0.15);
    assert_near("the top's sag", shift.y, 0.0, 0.02 * start.y);
    let awake = bodies.iter().filter(|&&id| !stage.world.body(id).is_sleeping()).count();
    assert_eq!(awake, 0, "bodies still awake");
}

#[test]
fn forty_convex_cubes_stand_and_sleep() {
    let mut stage = Stage::<D3>::new();
    let cube =
        stage.hull((0..8).map(|corner| [1, 2, 4].map(|bit| if corner & bit == 0 { -0.5 } else { 0.5 })));
    let bodies = column(&mut stage, &cube, 40);
    assert_stands_and_sleeps(&mut stage, &bodies);
}

#[test]
fn thirty_boxes_stand_and_sleep_at_any_size() {
    for pixels in [16.0, 32.0, 100.0] {
        let mut stage = Stage::<D2>::in_pixels(pixels);
        let square = stage.cuboid([1.0; 3]);
        let bodies = column(&mut stage, &square, 30);
        assert_stands_and_sleeps(&mut stage, &bodies);
    }
}

#[test]
fn a_pyramid_of_ten_thousand_cubes_takes_its_weight_without_sliding() {
    let mut stage = Stage::<D3>::new();
    let bodies = pyramid(&mut stage, 30);
    let starts: Vec<_> = bodies.iter().map(|&id| stage.position(id)).collect();
    stage.run(60);
    let drifts =
        bodies.iter().zip(starts).map(|(&id, start)| (stage.position(id) - start).with_y(0.0).length());
    assert_near("the worst drift", drifts.fold(0.0, f32::max), 0.0, 0.06);
}

#[test]
fn a_wall_does_not_sag_however_wide_it_is() {
    let sag_of_wall = |columns: usize| {
        const ROWS: usize = 16;
        let mut stage = Stage::<D2>::new();
        stage.add_ground(4.0 * columns as f32);
        let brick = stage.cuboid([0.5; 3]);
        let place = |index: usize| {
            let (row, column) = (index / columns, index % columns);
            [0.52 * (column as f32 + 0.5 * (row % 2) as f32), 0.5 * row as f32 + 0.25, 0.0]
        };
        let bricks: Vec<_> =
            (0..ROWS * columns).map(|index| stage.add(Mode::Rigid, &brick, place(index))).collect();
        stage.run(60);
        let top = ROWS * columns - columns / 2;
        place(top)[1] - stage.position(bricks[top]).y
    };
    [256, 2048].into_iter().for_each(|columns| assert_near("the sag", sag_of_wall(columns), 0.0, 0.005));
}

#[test]
fn a_column_that_may_not_sleep_does_not_buckle() {
    let mut stage = Stage::<D2>::in_pixels(16.0);
    stage.forbid_sleep();
    let square = stage.cuboid([1.0; 3]);
    let bodies = column(&mut stage, &square, 30);
    stage.launch(bodies[29], [0.1, 0.0, 0.0]);
    stage.run(1200);
    assert_near("the top's drift", stage.position(bodies[29]).x, 0.0, 0.15);
}

#[test]
fn a_pyramid_of_1600_boxes_stands_and_sleeps_at_any_size() {
    for pixels in [16.0, 100.0] {
        let mut stage = Stage::<D2>::in_pixels(pixels);
        let bodies = pyramid(&mut stage, 57);
        assert_stands_and_sleeps(&mut stage, &bodies);
    }
}

fn a_tonne_rests_on_a_kilogram<D: Simulate>() {
    let mut stage = Stage::<D>::new();
    let cube = stage.cuboid([1.0; 3]);
    let bodies = column(&mut stage, &cube, 2);
    stage.body(bodies[1]).set_mass(1000.0).unwrap();
    stage.run(300);
    assert_near("the load's height", stage.position(bodies[1]).y, 1.5, 0.05);
    assert!(stage.world.body(bodies[1]).is_sleeping());
}

fn a_hit_wakes_a_whole_column_at_once<D: Simulate>() {
    let mut stage = Stage::<D>::new();
    let cube = stage.cuboid([1.0; 3]);
    let bodies = column(&mut stage, &cube, 5);
    assert_eq!(stage.run(120).stats().awake_bodies, 0);
    let ball = stage.add(Mode::Rigid, &stage.ball(0.5), [-1.01, 0.5, 0.0]);
    stage.launch(ball, [5.0, 0.0, 0.0]);
    assert_eq!(stage.run(1).stats().awake_bodies, 6);
    assert!(stage.velocity(bodies[0]).x > 0.5);
}

fn a_bed_carries_more_bodies_than_there_are_colours<D: Simulate>() {
    let mut stage = Stage::<D>::new();
    stage.add_ground(200.0);
    let bed = stage.add(Mode::Rigid, &stage.cuboid([110.0, 1.0, 4.0]), [0.0, 0.5, 0.0]);
    stage.body(bed).set_mass(100.0).unwrap();
    let ball = stage.ball(0.5);
    let cargo: Vec<_> =
        (0..100).map(|x| stage.add(Mode::Rigid, &ball, [x as f32 * 1.05 - 52.0, 1.6, 0.0])).collect();
    stage.run(25).validate();
    stage.run(60);
    cargo.iter().for_each(|&id| assert_near("a ball's height", stage.position(id).y, 1.5, 0.02));
}

#[test]
fn a_turning_drum_keeps_every_kind_of_shape_moving() {
    let mut stage = Stage::<D3>::new();
    let drum = stage.add(Mode::Kinematic, &stage.cuboid([9.0, 0.5, 4.0]), [0.0; 3]);
    let (stave, end) = (stage.cuboid([7.0, 1.0, 4.0]), stage.cuboid([11.0, 11.0, 1.0]));
    stage.body(drum).set_shape_disabled(0, true).unwrap();
    for side in 0..5 {
        let transform =
            stage.transform([0.0; 3], side as f32 * 1.2566) * stage.transform([0.0, 4.5, 0.0], 0.0);
        stage.body(drum).add_shape(stave.clone(), 0, transform, false).unwrap();
    }
    for z in [-2.5, 2.5] {
        let transform = stage.transform([0.0, 0.0, z], 0.0);
        stage.body(drum).add_shape(end.clone(), 0, transform, false).unwrap();
    }
    let on_sphere = |index: i32| {
        let (y, (sin, cos)) = (1.0 - (index as f32 + 0.5) / 8.0, (index as f32 * 2.4).sin_cos());
        [0.5 * cos * (1.0 - y * y).sqrt(), 0.5 * y, 0.5 * sin * (1.0 - y * y).sqrt()]
    };
    let cylinder = impetus_geometry::d3::Shape3::cylinder(0.35, 0.7).unwrap();
    let shapes = [
        stage.ball(0.4),
        stage.cuboid([0.7; 3]),
        stage.capsule(0.35, 1.1),
        stage.hull((0..16).map(on_sphere)),
        cylinder,
    ];
    let place = |index: usize| [index % 4, index / 4 % 4, index / 16].map(|cell| cell as f32 * 1.2 - 1.4);
    let bodies: Vec<_> =
        (0..48).map(|index| stage.add(Mode::Rigid, &shapes[index % 5], place(index))).collect();
    for step in 0..1200 {
        let transform = stage.transform([0.0; 3], step as f32 * 0.015);
        stage.body(drum).set_transform(&transform).unwrap();
        stage.run(1);
        for &id in &bodies {
            assert!(stage.velocity(id).length() > 0.0 && stage.position(id).length() < 5.5, "step {step}");
        }
    }
}

fn a_dropped_column_hardly_springs_back<D: Simulate>() {
    for (height, stagger, gap) in
        [(12, 0.02, 0.3), (12, 0.0, 0.3), (20, 0.05, 0.1), (8, 0.1, 0.5), (15, 0.01, 0.2)]
    {
        let mut stage = Stage::<D>::new();
        stage.add_ground(100.0);
        let cube = stage.cuboid([1.0; 3]);
        let place = |level: usize| [stagger * (level % 3) as f32, 1.0 + (1.0 + gap) * level as f32, 0.0];
        let top = (0..height).map(|level| stage.add(Mode::Rigid, &cube, place(level))).last().unwrap();
        let (mut lowest, mut rebound) = (f32::INFINITY, 0.0_f32);
        for _ in 0..300 {
            stage.run(1);
            let above = stage.position(top).y + 0.5 - height as f32;
            lowest = lowest.min(above);
            rebound = rebound.max(if lowest < 0.0 { above } else { 0.0 });
        }
        assert!(rebound < 0.1, "a column of {height} sprang back by {rebound}");
        assert_near("the top's height", stage.position(top).y, height as f32 - 0.5, 0.05);
        assert!(stage.world.body(top).is_sleeping());
    }
}

fn a_crate_comes_to_rest_on_a_planet<D: Simulate>() {
    for (radius, size) in
        [(0.5, [0.3; 3]), (5.0, [0.3; 3]), (5.0, [2.0, 0.1, 0.5]), (200.0, [1.0; 3]), (2.0, [1.0; 3])]
    {
        let mut stage = Stage::<D>::new();
        stage.add(Mode::Static, &stage.ball(radius), [0.0, -radius, 0.0]);
        let body =
            stage.add_turned(Mode::Rigid, &stage.cuboid(size), [0.03, 0.5 * size[1] + 0.05, 0.01], 0.02);
        // Rolling loses nothing, so only Godot's default damping ends the rocking.
        stage.body(body).set_angular_damping(Damping { rate: 0.1, ..Damping::default() }).unwrap();
        assert!(stage.run(3600).body(body).is_sleeping(), "{size:?} still rocks on a radius of {radius}");
        assert_near("its height", stage.position(body).y, 0.5 * size[1], 0.01);
    }
}

fn a_press_does_not_shoot_out_what_it_squeezes<D: Simulate>() {
    let mut stage = Stage::<D>::new();
    stage.add_ground(200.0);
    let ball = stage.ball(0.25);
    let balls = [[0.0, 0.25, 0.0], [0.002, 0.75, 0.0]].map(|at| stage.add(Mode::Rigid, &ball, at));
    let press = stage.add(Mode::Kinematic, &stage.cuboid([2.0, 1.0, 2.0]), [0.0, 1.5, 0.0]);
    for step in 0..60 {
        let transform = stage.transform([0.0, 1.5 - 0.02 * step.min(22) as f32, 0.0], 0.0);
        stage.body(press).set_transform(&transform).unwrap();
        stage.run(1);
        let fastest = balls.map(|id| stage.velocity(id).length());
        assert!(fastest.iter().all(|&speed| speed < 10.0), "{fastest:?} in step {step}");
    }
}

fn crates_come_to_rest_on_planets_of_any_size<D: Simulate>() {
    let mut random = fastrand::Rng::with_seed(1);
    for radius in [10.0, 20.0, 50.0, 200.0, 1000.0] {
        for size in [[0.3; 3], [1.0; 3], [2.0, 0.1, 0.5], [0.5, 1.0, 0.6]] {
            let mut stage = Stage::<D>::new();
            stage.add(Mode::Static, &stage.ball(radius), [0.0, -radius, 0.0]);
            let start = [0.05 * random.f32(), 0.5 * size[1] + 0.07, 0.05 * random.f32()];
            let body = stage.add_turned(Mode::Rigid, &stage.cuboid(size), start, 0.04 * random.f32());
            assert!(stage.run(420).body(body).is_sleeping(), "{size:?} still rocks on a radius of {radius}");
            assert_near("its height", stage.position(body).y, 0.5 * size[1], 0.01);
        }
    }
}

/// Neither lands quite flat.
fn a_dropped_pair_stays_where_it_lands<D: Simulate>() {
    let mut stage = if D::AXES == 2 { Stage::<D>::in_pixels(100.0) } else { Stage::new() };
    stage.dt = 1.0 / 30.0;
    stage.forbid_sleep();
    stage.add_ground(100.0);
    let ids =
        [(2.0, [0.0076, 0.31, 0.0], 2.586), (1.7, [0.0773, 0.92, 0.0], 1.412)].map(|(width, at, mass)| {
            let id = stage.add(Mode::Rigid, &stage.cuboid([width, 0.6, width]), at);
            stage.body(id).set_mass(mass).unwrap();
            id
        });
    stage.run(12);
    assert_near("x", stage.position(ids[0]).x, 0.0076, 1e-3);
}

/// Forty layers of balls in a silo, whose floor is a belt that keeps them moving.
fn a_deep_heap_that_churns_keeps_its_volume<D: Simulate>() {
    const RADIUS: f32 = 0.25;
    let (mut stage, side) = (Stage::<D>::new(), if D::AXES == 2 { 12 } else { 4 });
    let (pitch, ground) = (2.2 * RADIUS, stage.add_ground(20.0));
    stage.launch(ground, [2.0, 0.0, 0.7]);
    for axis in
        Vec3::AXES.into_iter().take(D::AXES).filter(|&axis| axis != Vec3::Y).flat_map(|axis| [axis, -axis])
    {
        let wall = stage.cuboid((Vec3::new(20.0, 60.0, 20.0) - axis.abs() * 18.0).into());
        let wall = stage.add(Mode::Static, &wall, (axis * (0.5 * pitch * side as f32 + 1.1)).into());
        stage.body(wall).set_friction(0.0).unwrap();
    }
    let (ball, mut random) = (stage.ball(RADIUS), fastrand::Rng::with_seed(3));
    let places = (1..=40)
        .flat_map(|level| layer(D::AXES, side, pitch).map(move |(x, z)| [x, level as f32 * pitch, z]));
    let shaken = |at: [f32; 3]| at.map(|at| at + 0.1 * RADIUS * random.f32());
    let balls = Vec::from_iter(places.map(shaken).map(|at| stage.add(Mode::Rigid, &ball, at)));
    stage.forbid_sleep();
    stage.run(240);
    let centres = Vec::from_iter(balls.iter().map(|&id| stage.position(id)));
    let gaps =
        centres.iter().enumerate().flat_map(|(index, a)| centres[..index].iter().map(|b| a.distance(*b)));
    let deepest = 2.0 * RADIUS - gaps.fold(f32::MAX, f32::min);
    assert!(deepest < 0.3 * RADIUS, "two overlap by {deepest} m");
}
