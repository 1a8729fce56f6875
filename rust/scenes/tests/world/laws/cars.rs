//! Cars of any mass, on ground of any friction, at any tick rate.

use glam::Vec3;
use impetus_base::Executor;
use impetus_dynamics::{BodyId, Brace, Controls, JointId, Mechanism, Mode, Profile, Snapshot, Tyre, Vehicle};
use impetus_geometry::d3::{Shape3, WheelCast};
use impetus_geometry::{CastQuery, D3, Placed, Pose, Rotation, Shape};

use super::contraption::Contraption;
use super::{Dice, assert_law, ensure};

const G: f32 = 9.8;

struct Car {
    chassis: BodyId,
    engine: JointId,
}

/// At its resting height.
fn add_car(scene: &mut Contraption<D3>, mass: f32, x: f32) -> Car {
    let stage = &mut scene.stage;
    let chassis = stage.add(Mode::Rigid, &stage.cuboid([1.6, 0.5, 4.0]), [x, 0.64, 0.0]);
    stage.body(chassis).set_mass(mass).unwrap();
    let mut add = |part| stage.world.add_mechanism([None, Some(chassis)], (part, true), 0).unwrap();
    for [x, z] in [[0.8, 1.3], [-0.8, 1.3], [0.8, -1.3], [-0.8, -1.3]] {
        add(Mechanism::Tyre(Tyre {
            position: Vec3::new(x, -0.4, z),
            radius: 0.35,
            width: 0.25,
            travel: 0.3,
            frequency: 1.5,
            damping_ratio: 0.5,
            is_driven: true,
            max_steering: if z > 0.0 { 0.5 } else { 0.0 },
            brake_torque: 3.0 * mass,
            handbrake_torque: 0.0,
            grip: 1.0,
            forward_grip: Profile::forward_grip(),
            side_grip: Profile::side_grip(z > 0.0),
        }));
    }
    let engine = add(Mechanism::Vehicle(Vehicle {
        controls: Controls { gear: 1, ..Controls::default() },
        max_torque: 0.4 * mass,
        torque_curve: Profile::LEVEL,
        min_rpm: 1000.0,
        max_rpm: 6000.0,
        gear_ratios: std::array::from_fn(|gear| [2.7, 1.8, 1.3].get(gear).copied().unwrap_or(0.0)),
        reverse_ratio: 2.9,
        final_ratio: 3.4,
        is_automatic: true,
        limited_slip: 0.3,
        anti_roll: 0.3,
        has_anti_lock: true,
        has_traction_control: true,
    }));
    scene.ids.push(chassis);
    Car { chassis, engine }
}

impl Car {
    fn control(&self, scene: &mut Contraption<D3>, change: impl FnOnce(&mut Controls)) {
        let Some(Mechanism::Vehicle(mut vehicle)) = scene.stage.world.mechanism(self.engine) else {
            panic!("it is one")
        };
        change(&mut vehicle.controls);
        scene.stage.world.set_mechanism(self.engine, Mechanism::Vehicle(vehicle), true).unwrap();
    }
}

/// Also returns the ground's friction.
fn road(dice: &mut Dice) -> (Contraption<D3>, Car, f32) {
    let (mut scene, friction) = (Contraption::<D3>::empty(dice.time_step(), G), dice.between(0.1, 1.0));
    let ground = scene.stage.add_ground(2000.0);
    scene.stage.body(ground).set_friction(friction).unwrap();
    let car = add_car(&mut scene, dice.spread(1.0, 20_000.0), 0.0);
    (scene, car, friction)
}

#[test]
fn a_car_stops_as_its_friction_allows_and_sleeps() {
    assert_law(12, |dice, _| {
        let ((mut scene, car, friction), speed) = (road(dice), dice.between(8.0, 25.0));
        scene.stage.launch(car.chassis, [0.0, 0.0, speed]);
        scene.stage.run(scene.steps_in(1.0));
        let (start, speed) = (scene.stage.position(car.chassis).z, scene.stage.velocity(car.chassis).z);
        car.control(&mut scene, |controls| controls.brake = 1.0);
        let sleeps =
            scene.stage.run(scene.steps_in(speed / (friction * G) + 4.0)).body(car.chassis).is_sleeping();
        let share = (scene.stage.position(car.chassis).z - start) * 2.0 * friction * G / (speed * speed);
        ensure((0.95..1.08).contains(&share) && sleeps, || {
            format!("it takes {share} of the way at {friction}, asleep: {sleeps}")
        })
    });
}

#[test]
fn a_car_that_coasts_gains_no_energy_and_corners_within_its_friction() {
    assert_law(12, |dice, _| {
        let ((mut scene, car, friction), steering) = (road(dice), dice.between(-1.0, 1.0));
        scene.stage.launch(car.chassis, [dice.between(-5.0, 5.0), 0.0, dice.between(-10.0, 40.0)]);
        car.control(&mut scene, |controls| controls.steering = steering);
        let energy = scene.kinetic_energy();
        (0..12).try_for_each(|_| {
            let (before, steps) = (scene.stage.velocity(car.chassis), scene.steps_in(0.4));
            let upright = scene.stage.run(steps).body(car.chassis).transform().basis.y_axis.y;
            let pull = scene.stage.velocity(car.chassis).distance(before)
                / (steps as f32 * scene.stage.dt * friction * G);
            let gain = scene.kinetic_energy() / energy;
            ensure(pull < 1.1 && gain < 1.01 && upright > 0.98, || {
                format!("it pulls {pull} and stands {upright}, with {gain} of the energy")
            })
        })
    });
}

/// Enough cars to share them among threads, which drive over loose planks.
#[test]
fn cars_replay_bit_for_bit_on_any_threads() {
    let mut scene = Contraption::<D3>::empty(1.0 / 60.0, G);
    scene.stage.add_ground(2000.0);
    for index in 0..80 {
        let (x, plank) = (4.0 * index as f32, scene.stage.cuboid([3.0, 0.08, 0.6]));
        scene.stage.add(Mode::Rigid, &plank, [x, 0.04, 2.5 + 0.05 * index as f32]);
        add_car(&mut scene, 200.0, x)
            .control(&mut scene, |controls| (controls.throttle, controls.steering) = (1.0, 0.1));
    }
    let saved = scene.stage.run(45).save();
    let future = scene.stage.run(45).state_hash();
    for (threads, snapshot) in [(2, Snapshot::from_bytes(&saved.to_bytes()).unwrap()), (1, saved)] {
        scene.stage.executor = Executor::new(threads);
        scene.stage.world.restore(&snapshot, true).unwrap();
        scene.stage.world.validate();
        assert_eq!(scene.stage.run(45).state_hash(), future, "on {threads} threads");
    }
}

/// The general cast of a cylinder is the oracle.
#[test]
fn a_wheel_comes_down_on_a_triangle_where_a_cylinder_does() {
    assert_law(400, |dice, _| {
        let corners = [0; 3].map(|_| dice.vector(1.0) * Vec3::new(0.6, 0.2, 0.6) - Vec3::Y);
        let mesh = Shape3::triangle_mesh(&corners, true).unwrap();
        let cast = WheelCast { radius: 0.35, half_width: 0.125, lowest: -2.0, ceiling: 0.0 };
        let (wheel, across) = (
            Shape3::cylinder(0.35, 0.25).unwrap(),
            glam::Quat::from_turn(Vec3::Z * std::f32::consts::FRAC_PI_2),
        );
        let (query, mut expected) =
            (CastQuery { motion: Vec3::Y * -2.0, max_fraction: 1.0, clearance: 0.0, tolerance: 1e-5 }, None);
        let placed = [
            Placed::<D3> { shape: &wheel, pose: Pose::new(Vec3::ZERO, across) },
            Placed { shape: &mesh, pose: Pose::IDENTITY },
        ];
        Shape3::cast(&placed[0], &placed[1], &query, &mut |hit| {
            expected = Some((-2.0 * hit.fraction, -hit.closest.normal.y));
            hit.fraction
        });
        let is_wall = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize().y.abs() < 0.1;
        let found = cast.onto(&mesh, &Pose::IDENTITY).map(|found| found.height);
        let agrees = match expected {
            Some((height, upward)) => {
                is_wall || upward < 0.1 || found.is_some_and(|found| (found - height).abs() < 2e-3)
            }
            None => found.is_none(),
        };
        ensure(agrees, || format!("it stops at {found:?}, not {expected:?}"))
    });
}

/// A character is rigid for one step at a time, and a tyre may come to stand on it in any of them.
#[test]
fn a_car_drives_over_a_character_with_a_mass() {
    assert_law(10, |dice, _| {
        let (mut scene, car, _) = road(dice);
        let (stage, ahead) = (&mut scene.stage, dice.between(2.5, 4.0));
        let lying = stage.add(Mode::Kinematic, &stage.cuboid([2.0, 0.15, 0.5]), [0.0, 0.075, ahead]);
        stage.launch(car.chassis, [0.0, 0.0, 8.0]);
        for _ in 0..scene.steps_in(1.5) {
            let (velocity, up, foothold) = (Vec3::X * 0.01, Vec3::Y, None);
            let brace =
                Brace { mass: 70.0, is_pushable: true, velocity, walk: velocity, up, margin: 1e-3, foothold };
            scene.stage.world.brace(lying, brace);
            scene.stage.run(1).validate_fully();
        }
        let gone = scene.stage.position(car.chassis).z;
        ensure(gone > ahead, || format!("it has come {gone} m of {ahead}"))
    });
}
