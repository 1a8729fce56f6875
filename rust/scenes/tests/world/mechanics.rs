use glam::{Mat3, Vec3};
use impetus_dynamics::{Mode, Simulate};
use impetus_geometry::{D3, Linear};
use impetus_scenes::Stage;

use crate::assert_near;

in_both_dimensions!(
    a_slow_body_keeps_moving_far_from_the_origin,
    a_box_that_lands_flat_bounces_without_spin,
    a_slow_weightless_ball_bounces,
    a_very_short_step_leaves_no_impulse_behind,
);

/// At 10 km floats are a millimetre apart, and a step moves this body a sixth of that.
fn a_slow_body_keeps_moving_far_from_the_origin<D: Simulate>() {
    let mut stage = Stage::<D>::new();
    stage.forbid_sleep();
    let ball = stage.add(Mode::Rigid, &stage.ball(0.5), [10_000.0, 0.0, 0.0]);
    stage.body(ball).set_gravity_scale(0.0).unwrap();
    stage.launch(ball, [0.01, 0.0, 0.0]);
    stage.run(600);
    assert_near("its travel", stage.position(ball).x - 10_000.0, 0.1, 0.001);
}

fn a_box_that_lands_flat_bounces_without_spin<D: Simulate>() {
    for phase in 0..20 {
        let mut stage = Stage::<D>::new();
        stage.add_ground(10.0);
        let cube = stage.add(Mode::Rigid, &stage.cuboid([1.0; 3]), [0.0, 0.6 + phase as f32 / 240.0, 0.0]);
        stage.body(cube).set_gravity_scale(0.0).unwrap();
        stage.body(cube).set_bounce(0.5).unwrap();
        stage.launch(cube, [0.0, -5.0, 0.0]);
        stage.run(10);
        assert_near("its speed", stage.velocity(cube).y, 2.5, 0.05);
        assert_near("its spin", stage.world.body(cube).velocity().angular.length(), 0.0, 0.05);
    }
}

fn a_slow_weightless_ball_bounces<D: Simulate>() {
    let mut stage = Stage::<D>::new();
    stage.add_ground(10.0);
    let ball = stage.add(Mode::Rigid, &stage.ball(0.5), [0.0, 0.6, 0.0]);
    stage.body(ball).set_gravity_scale(0.0).unwrap();
    stage.body(ball).set_bounce(1.0).unwrap();
    stage.launch(ball, [0.0, -0.3, 0.0]);
    stage.run(60);
    assert_near("its speed", stage.velocity(ball).y, 0.3, 0.003);
}

fn a_very_short_step_leaves_no_impulse_behind<D: Simulate>() {
    let mut stage = Stage::<D>::new();
    stage.add_ground(10.0);
    let cube = stage.add(Mode::Rigid, &stage.cuboid([1.0; 3]), [0.0, 0.499, 0.0]);
    stage.launch(cube, [0.0, -5.0, 0.0]);
    for dt in [1e-6, 0.0, 1.0 / 60.0] {
        stage.dt = dt;
        stage.run(1);
    }
    assert_near("its speed", stage.velocity(cube).length(), 0.0, 0.05);
}

#[test]
fn a_tumbling_brick_keeps_its_angular_momentum() {
    let mut stage = Stage::<D3>::new();
    let brick = stage.add(Mode::Rigid, &stage.cuboid([1.0, 2.0, 3.0]), [0.0; 3]);
    stage.body(brick).set_angular_velocity(Vec3::new(1.0, 3.0, 0.5)).unwrap();
    let momentum = |stage: &Stage<D3>| {
        let (body, inertia) =
            (stage.world.body(brick), Mat3::from_diagonal(Vec3::new(13.0, 10.0, 5.0) / 12.0));
        let basis = body.transform().basis;
        basis * inertia * basis.transpose() * body.velocity().angular
    };
    let start = momentum(&stage);
    for _ in 0..10 {
        stage.run(30);
        assert_near("the momentum's change", momentum(&stage).distance(start), 0.0, 0.05 * start.length());
    }
}

#[test]
fn a_plank_slides_straight_in_any_direction() {
    let mut stage = Stage::<D3>::new();
    stage.add_ground(100.0);
    let plank = stage.add(Mode::Rigid, &stage.cuboid([3.0, 0.5, 0.5]), [0.0, 0.25, 0.0]);
    stage.body(plank).set_friction(0.4).unwrap();
    stage.launch(plank, [4.0, 0.0, 4.0]);
    stage.run(120);
    let expected = 32.0 / (2.0 * 0.4 * 9.8) / 2.0_f32.sqrt();
    assert_near("its x", stage.position(plank).x, expected, 0.06);
    assert_near("its z", stage.position(plank).z, expected, 0.06);
}
