use std::f32::consts::TAU;

use impetus_base::{Executor, InstructionSet};
use impetus_dynamics::{
    Actuator, Axis, BodyId, Damping, ForceLimit, Joint, LinearMode, Mode, Simulate, Strength,
};
use impetus_geometry::{D3, Linear, Rotation};
use impetus_scenes::{Stage, chain, chains, ragdolls};

use crate::assert_near;

in_both_dimensions!(
    jointed_scenes_give_the_same_bits_on_any_threads,
    a_pendulum_keeps_its_swing,
    a_chain_bears_a_hundred_times_a_link,
    a_spring_keeps_its_period_and_swing_at_any_tick_rate,
    a_weld_bears_a_small_body_on_a_long_arm,
    a_limited_motor_turns_a_long_arm_by_its_true_inertia,
    a_motor_stops_at_its_limit_and_sleeps,
    a_hanging_chain_sleeps_and_wakes_as_one,
    a_joint_breaks_under_its_load_and_can_be_mended,
    a_joint_that_breaks_wakes_no_bystander,
    a_teleported_anchor_flings_nothing,
    ragdolls_come_to_rest,
);

const G: f32 = 9.8;

fn jointed_scenes_give_the_same_bits_on_any_threads<D: Simulate>() {
    let hash = |threads, instruction_set| {
        let mut stage = Stage::<D>::new();
        stage.executor = Executor::new(threads).with_instruction_set(instruction_set);
        ragdolls(&mut stage, 12, 2);
        let links = chain(&mut stage, [0.0, 7.0, 0.0], 12, 1.2);
        stage.body(links[11]).set_mass(50.0).unwrap();
        for _ in 0..3 {
            stage.run(40).validate();
        }
        assert_eq!(stage.executor.has_started_threads(), threads > 1);
        stage.world.state_hash()
    };
    let expected = hash(1, InstructionSet::BASELINE);
    for threads in [1, 2, 4] {
        assert_eq!(hash(threads, InstructionSet::best()), expected, "on {threads} threads");
    }
}

fn a_pendulum_keeps_its_swing<D: Simulate>() {
    let mut stage = Stage::<D>::new();
    let bob = stage.add(Mode::Rigid, &stage.ball(0.2), [2.0, 0.0, 0.0]);
    stage.join_by_pin(None, bob, [0.0; 3]);
    stage.run(480);
    let heights = (0..120).map(|_| stage.run(1).body(bob).centre_of_mass()).collect::<Vec<_>>();
    let highest = heights.into_iter().map(|centre| stage.describe(centre).y).fold(f32::MIN, f32::max);
    assert_near("the top of the swing after ten seconds", highest, -0.04, 0.05);
}

fn a_chain_bears_a_hundred_times_a_link<D: Simulate>() {
    for (mut stage, lean) in [(Stage::<D>::new(), 0.0), (Stage::new(), 1.5), (Stage::in_pixels(32.0), 0.8)] {
        let links = chain(&mut stage, [0.0; 3], 21, lean);
        let load = links[20];
        stage.body(load).set_mass(100.0).unwrap();
        for step in 0..400 {
            stage.run(1);
            let stretch = stage.position(load).length() / 10.25 - 1.0;
            assert!(stretch < 0.02, "it is stretched by {stretch} at step {step}, from a lean of {lean}");
        }
    }
}

fn a_spring_keeps_its_period_and_swing_at_any_tick_rate<D: Simulate>() {
    let (mass, stiffness) = (2.0, 2.0 * TAU * TAU);
    for rate in [30, 60, 120] {
        let mut stage = Stage::<D>::new();
        stage.dt = 1.0 / rate as f32;
        stage.forbid_sleep();
        let weight = stage.add(Mode::Rigid, &stage.ball(0.2), [0.0, -2.0, 0.0]);
        stage.body(weight).set_mass(mass).unwrap();
        let spring = Axis::FREE.with(Actuator::Spring { stiffness, damping: 0.0, rest: 2.0 });
        stage.join((None, weight), ([0.0; 3], 0.0), |[top, _]| Joint {
            tether: LinearMode::Distance,
            linear: [spring; 3],
            ..Joint::pin([top, impetus_geometry::Pose::IDENTITY])
        });
        stage.run(5 * rate / 2);
        assert_near("the lowest point", stage.position(weight).y, -2.0 - 2.0 * mass * G / stiffness, 0.005);
        stage.run(rate / 2);
        assert_near("the highest point", stage.position(weight).y, -2.0, 0.005);
    }
}

fn a_weld_bears_a_small_body_on_a_long_arm<D: Simulate>() {
    let mut stage = Stage::<D>::new();
    let ball = stage.add(Mode::Rigid, &stage.ball(0.05), [3.0, 0.0, 0.0]);
    let weld = stage.join((None, ball), ([0.0; 3], 0.3), |frames| Joint::hinge(frames, Axis::LOCKED));
    stage.run(20);
    assert_near("the sag", stage.position(ball).y, 0.0, 0.002);
    let load = stage.world.joint_load(weld);
    assert_near("the force", stage.describe(load.linear).y, G, 0.01 * G);
    assert_near("the torque", load.angular.dot(stage.about_z(1.0)), 3.0 * G, 0.03 * G);
}

/// A weightless ball at `arm` from an axle through the origin.
fn on_axle<D: Simulate>(stage: &mut Stage<D>, arm: f32, axis: Axis) -> BodyId {
    let ball = stage.add(Mode::Rigid, &stage.ball(0.1), [0.0, arm, 0.0]);
    stage.body(ball).set_gravity_scale(0.0).unwrap();
    stage.join((None, ball), ([0.0; 3], 0.0), |frames| Joint::hinge(frames, axis));
    ball
}

fn a_limited_motor_turns_a_long_arm_by_its_true_inertia<D: Simulate>() {
    let mut stage = Stage::<D>::new();
    let ball = on_axle(
        &mut stage,
        2.0,
        Axis::FREE.with(Actuator::Motor { speed: 3.0, effort: ForceLimit::Force(8.0) }),
    );
    let spin = |stage: &Stage<D>| stage.world.body(ball).velocity().angular.components()[0];
    stage.run(60);
    assert_near("the spin after a second", spin(&stage), 2.0, 0.02);
    stage.run(60);
    assert_near("the final spin", spin(&stage), 3.0, 0.01);
}

fn a_motor_stops_at_its_limit_and_sleeps<D: Simulate>() {
    let mut stage = Stage::<D>::new();
    let creep = Actuator::Motor { speed: -0.05, effort: ForceLimit::UNLIMITED };
    let ball = on_axle(&mut stage, 1.0, Axis::between(-0.1, 2.0).with(creep));
    assert!(!stage.run(100).body(ball).is_sleeping(), "a slow motor keeps its body awake");
    assert!(stage.run(100).body(ball).is_sleeping());
    assert_near("the angle", stage.world.body(ball).pose().rotation.to_turn().components()[0], -0.1, 0.002);
}

fn a_hanging_chain_sleeps_and_wakes_as_one<D: Simulate>() {
    let mut stage = Stage::<D>::new();
    let links = chain(&mut stage, [0.0; 3], 6, 0.0);
    let sleepers = |stage: &Stage<D>| links.iter().filter(|&&id| stage.world.body(id).is_sleeping()).count();
    stage.run(90).validate();
    assert_eq!(sleepers(&stage), 6);
    stage.launch(links[5], [0.01, 0.0, 0.0]);
    assert_eq!(sleepers(&stage), 0);
    stage.run(90);
    assert_eq!(sleepers(&stage), 6);

    stage.world.remove(links[2]);
    stage.run(60).validate();
    assert_near("the top link", stage.position(links[1]).y, -0.75, 0.01);
    assert_near("the fall of the rest", stage.velocity(links[5]).y, -G, 0.05);
}

fn a_joint_breaks_under_its_load_and_can_be_mended<D: Simulate>() {
    let mut stage = Stage::<D>::new();
    let weight = stage.add(Mode::Rigid, &stage.ball(0.2), [0.0, -1.0, 0.0]);
    let joint = stage.join_by_pin(None, weight, [0.0; 3]);
    let strength = |force| Strength { force, ..Strength::UNBREAKABLE };
    stage.run(10).set_joint_strength(joint, strength(1.02 * G)).unwrap();
    assert!(!stage.run(60).is_joint_broken(joint) && stage.world.body(weight).is_sleeping());

    stage.world.set_joint_strength(joint, strength(0.98 * G)).unwrap();
    let breakages: Vec<_> = stage.run(1).take_breakages().collect();
    assert_eq!(breakages.len(), 1);
    assert_near("the breaking force", breakages[0].force, G, 0.01 * G);
    stage.run(30).validate();
    assert_near("the fall", stage.velocity(weight).y, -G / 2.0, 0.05);

    stage.world.set_joint_strength(joint, Strength::UNBREAKABLE).unwrap();
    stage.world.set_joint_broken(joint, false);
    stage.run(30).validate();
    assert_near("the mended height", stage.position(weight).y, -1.0, 0.01);
}

/// Which of its ends is told of the break depends on their other joints, and a rollback may change that.
fn a_joint_that_breaks_wakes_no_bystander<D: Simulate>() {
    for side in 0..2 {
        let mut stage = Stage::<D>::new();
        let beam = stage.add(Mode::Static, &stage.cuboid([4.0, 1.0, 1.0]), [0.0, -0.5, 0.0]);
        let bystander = stage.add(Mode::Rigid, &stage.cuboid([1.0; 3]), [1.0, 0.5, 0.0]);
        let lamp = stage.add(Mode::Rigid, &stage.ball(0.2), [-1.0, -2.0, 0.0]);
        let ends = [beam, lamp];
        let joint = stage.join_by_pin(Some(ends[side]), ends[1 - side], [-1.0, -1.0, 0.0]);
        assert!(stage.run(60).body(lamp).is_sleeping());
        stage.world.set_joint_broken(joint, true);
        assert_eq!([lamp, bystander].map(|id| stage.run(1).body(id).is_sleeping()), [false, true]);
    }
}

fn a_teleported_anchor_flings_nothing<D: Simulate>() {
    let mut stage = Stage::<D>::new();
    let links = chains(&mut stage, 1);
    stage.body(links[0]).set_mode(Mode::Static);
    let far = stage.transform([30.0, 0.0, 0.0], 0.0);
    stage.run(5).body_mut(links[0]).set_transform(&far).unwrap();
    for step in 0..300 {
        stage.run(1);
        let fastest = links.iter().map(|&id| stage.velocity(id).length()).fold(0.0, f32::max);
        // Closing the gap gives no speed. Falling from the level gives 12 m/s, and more at the tip of the whip.
        assert!(fastest < 40.0, "a link flies at {fastest} m/s in step {step}");
    }
    assert!(stage.position(links[15]).distance([30.0, 0.0, 0.0].into()) < 7.7);
}

fn ragdolls_come_to_rest<D: Simulate>() {
    let mut stage = Stage::<D>::new();
    let bodies = ragdolls(&mut stage, 3, 2);
    // With Godot's default damping, a swing on a frictionless joint takes 46 s to fall to a tenth.
    for &id in &bodies {
        let damping = Damping { rate: 0.1, ..Damping::default() };
        stage.body(id).set_linear_damping(damping).unwrap();
        stage.body(id).set_angular_damping(damping).unwrap();
    }
    stage.run(6000).validate();
    let awake = bodies.iter().map(|&id| stage.world.body(id)).filter(|body| !body.is_sleeping());
    let spins: Vec<f32> = awake.map(|body| body.velocity().angular.length()).collect();
    assert!(spins.is_empty(), "bodies are awake, with spins of {spins:.3?}");
}

/// Its turn in one step is too large to add like a vector.
#[test]
fn a_fast_wheel_on_a_turning_axle_runs_true() {
    let mut stage = Stage::<D3>::new();
    let hub = stage.add(Mode::Kinematic, &stage.ball(0.1), [0.0; 3]);
    let wheel = stage.add(Mode::Rigid, &stage.ball(0.4), [1.0, 0.0, 0.0]);
    let motor = Axis::FREE.with(Actuator::Motor { speed: 100.0, effort: ForceLimit::Force(20.0) });
    stage.join((Some(hub), wheel), ([1.0, 0.0, 0.0], 0.0), |frames| Joint::hinge(frames, motor));
    for step in 0..240 {
        let turned = stage.transform([0.0; 3], step as f32 / 60.0);
        stage.body(hub).set_transform(&turned).unwrap();
        stage.run(1);
        let [hub_axis, wheel_axis] = [hub, wheel].map(|id| stage.world.body(id).transform().basis.x_axis);
        assert_near("the wobble", hub_axis.distance(wheel_axis), 0.0, 0.005);
    }
    assert_near("the spin", stage.world.body(wheel).velocity().angular.length(), 100.0, 0.5);
}
