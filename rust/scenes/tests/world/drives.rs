use std::f32::consts::TAU;

use impetus_dynamics::{BodyId, Drive, DriveSpring, JointId, Mode, Simulate};
use impetus_geometry::{Linear, Pose, Rotation};
use impetus_scenes::Stage;

use crate::assert_near;

in_both_dimensions!(
    any_mass_settles_at_any_frequency,
    an_undamped_drive_keeps_its_swing,
    damping_is_relative_to_the_target,
    force_and_torque_are_limited,
    a_driven_body_sleeps_until_its_target_moves,
    a_rest_length_and_compensation_leave_no_sag,
    a_muscle_turns_both_bodies_and_conserves_spin,
    a_held_crate_stays_out_of_the_floor,
);

const G: f32 = 9.8;

fn pose<D: Simulate>(stage: &Stage<D>, at: [f32; 3], angle: f32) -> Pose<D> {
    Pose::new(stage.vector(at), D::Rotation::from_turn(stage.about_z(angle)))
}

fn both<D: Simulate>(frequency: f32, damping_ratio: f32) -> Drive<D> {
    let spring = DriveSpring::new(frequency, damping_ratio);
    Drive { linear: spring, angular: spring, ..Drive::default() }
}

/// A box at the origin.
fn driven<D: Simulate>(drive: Drive<D>, at: [f32; 3], angle: f32) -> (Stage<D>, BodyId, JointId) {
    let mut stage = Stage::new();
    let body = stage.add(Mode::Rigid, &stage.cuboid([1.0, 0.5, 0.3]), [0.0; 3]);
    let target = pose(&stage, at, angle);
    let id = stage.world.add_drive(None, body, (drive, target), 0).unwrap();
    (stage, body, id)
}

fn angle<D: Simulate>(stage: &Stage<D>, body: BodyId) -> f32 {
    stage.world.body(body).pose().rotation.to_turn().dot(stage.about_z(1.0))
}

fn any_mass_settles_at_any_frequency<D: Simulate>() {
    for mass in [0.001, 1.0, 1000.0] {
        for (frequency, ratio) in
            [(2.0, 1.0), (10.0, 0.5), (60.0, 0.0), (60.0, 1.0), (1000.0, 0.0), (1000.0, 5.0)]
        {
            for most in [f32::INFINITY, 1000.0 * mass] {
                let offset = Stage::<D>::new().vector([0.4, 0.2, 0.1]);
                let mut drive = Drive { offset, ..both::<D>(frequency, ratio) };
                (drive.linear.most, drive.angular.most) = (most, most);
                let (mut stage, body, id) = driven(drive, [2.0, 1.0, 0.0], 2.5);
                stage.body(body).set_mass(mass).unwrap();
                stage.forbid_sleep();
                let point = stage.run(240).body(body).transform().transform_point(offset);
                let (case, sag) =
                    (format!("{mass} kg at {frequency} Hz up to {most}"), G / (TAU * frequency).powi(2));
                assert_near(&case, stage.describe(point).distance([2.0, 1.0 - sag, 0.0].into()), 0.0, 0.001);
                assert_near(&case, angle(&stage, body), 2.5, 0.001 + 3.0 * sag);
                assert_near(&case, stage.velocity(body).length(), 0.0, 0.01);
                assert_near(&case, stage.describe(stage.world.joint_load(id).linear).y / mass, G, 0.02 * G);
            }
        }
    }
}

fn an_undamped_drive_keeps_its_swing<D: Simulate>() {
    let (mut stage, body, _) = driven(both::<D>(2.0, 0.0), [1.0, 0.0, 0.0], 0.5);
    stage.run(45);
    assert_near("the far end", stage.position(body).x, 2.0, 0.01);
    assert_near("the far angle", angle(&stage, body), 1.0, 0.01);
    stage.run(15);
    assert_near("the near end after a second", stage.position(body).x, 0.0, 0.01);
}

fn damping_is_relative_to_the_target<D: Simulate>() {
    let (mut stage, body, id) = driven(both::<D>(2.0, 1.0), [0.0; 3], 0.0);
    for step in 1..=120 {
        let target = pose(&stage, [step as f32 / 20.0, 0.0, 0.0], step as f32 / 60.0);
        stage.world.aim_drive(id, target, false).unwrap();
        stage.run(1);
    }
    assert_near("the position", stage.position(body).x, 6.0, 0.002);
    assert_near("the angle", angle(&stage, body), 2.0, 0.002);
}

fn force_and_torque_are_limited<D: Simulate>() {
    let mut drive = both::<D>(20.0, 1.0);
    (drive.linear.most, drive.angular.most) = (4.0, 0.05);
    let (mut stage, body, id) = driven(drive, [30.0, 40.0, 0.0], 2.0);
    stage.body(body).set_gravity_scale(0.0).unwrap();
    let load = stage.run(60).joint_load(id);
    assert_near("the force", load.linear.length(), 4.0, 0.01);
    assert_near("the torque", load.angular.length(), 0.05, 0.001);
    assert_near("the velocity", stage.velocity(body).distance([2.4, 3.2, 0.0].into()), 0.0, 0.02);
}

fn a_driven_body_sleeps_until_its_target_moves<D: Simulate>() {
    let (mut stage, body, id) = driven(both::<D>(5.0, 1.0), [0.0; 3], 0.0);
    let (here, there) = (pose(&stage, [0.0; 3], 0.0), pose(&stage, [1.0, 0.0, 0.0], 0.0));
    for _ in 0..90 {
        stage.run(1).aim_drive(id, here, false).unwrap();
    }
    assert!(stage.world.body(body).is_sleeping());
    stage.world.aim_drive(id, there, true).unwrap();
    stage.run(30);
    assert_near("the position", stage.position(body).x, 1.0, 0.01);
}

fn a_rest_length_and_compensation_leave_no_sag<D: Simulate>() {
    let drive = Drive { rest_length: 1.5, gravity_compensation: 1.0, ..both::<D>(2.0, 1.0) };
    let (mut stage, body, id) = driven(drive, [0.0, 1.0, 0.0], 0.0);
    stage.forbid_sleep();
    let load = stage.run(120).joint_load(id);
    assert_near("the height", stage.position(body).y, -0.5, 0.001);
    assert_near("the force", stage.describe(load.linear).y, G, 0.01);
}

fn a_muscle_turns_both_bodies_and_conserves_spin<D: Simulate>() {
    let mut stage = Stage::<D>::new();
    let [upper, lower] =
        [-0.5, 0.5].map(|x| stage.add(Mode::Rigid, &stage.cuboid([1.0, 0.2, 0.2]), [x, 0.0, 0.0]));
    stage.join_by_pin(Some(upper), lower, [0.0; 3]);
    let muscle = Drive { offset: stage.vector([-0.5, 0.0, 0.0]), linear: DriveSpring::OFF, ..both(6.0, 1.0) };
    let target = pose(&stage, [0.5, 0.0, 0.0], 1.0);
    stage.world.add_drive(Some(upper), lower, (muscle, target), 0).unwrap();
    stage.run(90);
    assert_near("the upper angle", angle(&stage, upper), -0.5, 0.01);
    assert_near("the lower angle", angle(&stage, lower), 0.5, 0.01);
}

fn a_held_crate_stays_out_of_the_floor<D: Simulate>() {
    let (mut stage, body, _) = driven(both::<D>(5.0, 1.0), [0.0, -1.0, 0.0], 0.0);
    stage.add(Mode::Static, &stage.cuboid([10.0, 2.0, 10.0]), [0.0, -1.25, 0.0]);
    stage.run(60);
    assert_near("the height", stage.position(body).y, 0.0, 0.02);
}
