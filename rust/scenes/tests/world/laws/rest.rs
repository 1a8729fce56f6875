//! Coming to rest, and staying there.

use glam::{Quat, Vec3};
use impetus_dynamics::{Mode, Simulate};
use impetus_geometry::Rotation;
use impetus_scenes::Stage;

use super::contraption::{Contraption, FLAT_FORMS, Form, Part, Tie, thrown};
use super::{Dice, assert_law, assert_law_and_for, ensure};

in_both_dimensions!(
    everything_comes_to_rest,
    a_pendulum_that_swings_against_a_stop_comes_to_rest,
    a_box_topples_about_a_corner_that_stays_put,
    a_stack_that_lands_flat_stops_dead,
    a_stack_stands_through_any_change_of_the_time_step
);

pub fn damped<D: Simulate>(dt: f32) -> Contraption<D> {
    let mut scene = Contraption::<D>::empty(dt, 9.8);
    let mut settings = *scene.stage.world.settings();
    (settings.environment.linear_damp, settings.environment.angular_damp) = (0.1, 0.1);
    scene.stage.world.set_settings(settings).unwrap();
    scene
}

/// Only the damping stops a part that swings on a joint, or a disc that rolls on its rim. Godot's 0.1 takes a speed down
/// by e^(−t / 20), which from 20 m/s reaches the threshold of sleep within 110 seconds.
pub fn sleeps_in_time<D: Simulate>(stage: &mut Stage<D>) -> bool {
    let steps = (1.0 / stage.dt).round() as usize;
    (0..120).any(|_| stage.run(steps).stats().awake_bodies == 0)
}

pub fn falls_asleep<D: Simulate>(scene: &mut Contraption<D>, size: f32) -> Result<(), String> {
    let rests = sleeps_in_time(&mut scene.stage);
    ensure(rests, || format!("it keeps {} J, size {size}, step {}", scene.kinetic_energy(), scene.stage.dt))
}

fn everything_comes_to_rest<D: Simulate>() {
    // In the rare ones, a part swings on top of a stack or against its neighbour, or is held with a face of five corners
    // just off the floor, or pivots on one, or leans on what may pass for a seam.
    assert_law_and_for(20, &[228, 648, 727, 3316, 6571, 6864, 7410, 9190], |dice, most| {
        let (mut scene, (parts, size)) = (damped::<D>(dice.time_step()), thrown(dice, FLAT_FORMS, most));
        scene.add_floor(size);
        scene.add(&parts);
        falls_asleep(&mut scene, size)
    });
}

/// The stop is a wall, or the limit of its hinge. After the first blow it just gets back there, and must gain nothing by that.
fn a_pendulum_that_swings_against_a_stop_comes_to_rest<D: Simulate>() {
    // The rare ones swing in about a dozen steps.
    assert_law_and_for(20, &[102, 335, 488, 531], |dice, _| {
        let (mut scene, size) = (damped::<D>(dice.time_step()), dice.spread(0.02, 0.2));
        let (ball, arm) = (Part::random(dice, &[Form::Ball], size, 1.0), dice.spread(0.2, 2.0) * size);
        let (tie, speed) = (dice.pick(&[Tie::Pin, Tie::LimitedHinge]), (9.8 * arm).sqrt());
        if tie == Tie::Pin {
            let (wall, gap) = (scene.stage.cuboid([size, 8.0 * size, size]), dice.between(0.2, 0.6) * arm);
            scene.stage.add(Mode::Static, &wall, [0.5 * (size + ball.size.x) + gap, 0.0, 0.0]);
        }
        scene.add(&[Part {
            at: -Vec3::Y * arm,
            velocity: Vec3::X * speed,
            spin: Vec3::Z * speed / arm,
            tie,
            ..ball
        }]);
        falls_asleep(&mut scene, size).map_err(|fault| format!("{fault}, {tie:?}"))
    });
}

/// Up to 0.8 radians past its balance, a rod needs a friction of 0.37, and is far from lifting off. The error
/// left is of the second order in the step.
fn a_box_topples_about_a_corner_that_stays_put<D: Simulate>() {
    assert_law(20, |dice, _| {
        let (dt, height) = (dice.time_step(), dice.spread(0.1, 20.0));
        let mut scene = Contraption::<D>::empty(dt, 9.8);
        let half = Vec3::new(dice.spread(0.02, 0.4), 1.0, dice.spread(0.1, 1.0)) * 0.5 * height;
        let (balance, stage) = (half.x.atan2(half.y), &mut scene.stage);
        let corner = |lean: f32| Quat::from_rotation_z(lean) * Vec3::new(-half.x, -half.y, 0.0);
        stage.add(Mode::Static, &stage.cuboid([4.0 * height, 2.0, 4.0 * height]), [0.0, -1.0, 0.0]);
        let (shape, lean) = (stage.cuboid((2.0 * half).into()), balance + dice.between(0.02, 0.1));
        let id = stage.add_turned(Mode::Rigid, &shape, (-corner(lean)).into(), lean);
        stage.forbid_sleep();
        scene.ids.push(id);
        let mut creep = 0.0_f32;
        for _ in 0..scene.steps_in(10.0) {
            let rotation = scene.stage.run(1).body(id).pose().rotation;
            let side = rotation.rotate(scene.stage.vector([1.0, 0.0, 0.0]));
            let lean = f32::atan2(side[1], side[0]).abs();
            if lean > balance + 0.8 {
                let most = 0.2 * 9.8 * dt * dt + 1e-4 * height;
                return ensure(creep < most, || {
                    format!("it creeps by {creep} m, and may by {most}: {half}, {dt}")
                });
            }
            creep = creep.max((scene.centres()[0] + corner(lean)).with_y(0.0).length());
        }
        Err("it does not fall".into())
    });
}

/// Two to `tallest` boxes on the floor, of which it keeps so many at `most`.
fn stack(dice: &mut Dice, size: f32, (tallest, most): (usize, usize)) -> Vec<Part> {
    let (ratio, mut height) = (dice.pick(&[3.0, 30.0, 1000.0]), 0.0);
    Vec::from_iter((0..dice.count(2, tallest).min(most)).map(|index| {
        let (part, width) =
            (Part::random(dice, &[Form::Box], size, ratio), size * (1.0 - 0.05 * index as f32));
        height += part.size.y;
        Part {
            size: Vec3::new(width, part.size.y, width),
            at: Vec3::Y * (height - 0.5 * part.size.y),
            ..part
        }
    }))
}

/// It comes in within the cone of friction, and too steeply to tip.
fn a_stack_that_lands_flat_stops_dead<D: Simulate>() {
    assert_law(40, |dice, most| {
        let (mut scene, size) = (Contraption::<D>::empty(dice.time_step(), 9.8), dice.size());
        let (parts, speed) = (stack(dice, size, (4, most)), dice.between(1.0, 5.0) * size.sqrt());
        let velocity = (dice.vector(0.08).with_y(0.0) - Vec3::Y) * speed;
        let lift = Vec3::Y * dice.between(0.1, 0.5) * size;
        scene.add_floor(size);
        scene.add(&Vec::from_iter(parts.iter().map(|&part| Part { at: part.at + lift, velocity, ..part })));
        let mut fall = speed;
        while scene.stage.velocity(scene.ids[0]).y < -0.5 * fall {
            fall = -scene.stage.velocity(scene.ids[0]).y;
            scene.stage.run(1);
        }
        scene.stage.run(1);
        let left = scene.ids.iter().map(|&id| scene.stage.velocity(id).length()).fold(0.0, f32::max) / fall;
        ensure(left < 0.05, || format!("it keeps {left} of its speed, size {size}, step {}", scene.stage.dt))
    });
}

fn a_stack_stands_through_any_change_of_the_time_step<D: Simulate>() {
    // The rare ones are tiny, and have long steps.
    assert_law_and_for(20, &[312, 3030, 7415], |dice, most| {
        let (mut scene, size) = (Contraption::<D>::empty(dice.time_step(), 9.8), dice.size());
        let parts = stack(dice, size, (8, most));
        scene.add_floor(size);
        scene.add(&parts);
        scene.stage.forbid_sleep();
        let dt = scene.stage.dt;
        for change in 0..7 {
            scene.stage.dt = if change % 2 == 0 { dt } else { dt * dice.spread(0.003, 1.0) };
            for step in 0..30 {
                scene.stage.run(1);
                let moved = parts
                    .iter()
                    .zip(scene.centres())
                    .map(|(part, now)| part.at.distance(now))
                    .fold(0.0, f32::max);
                ensure(moved < 0.02 * size, || {
                    format!("it moves by {moved} of {size} in step {step} of part {change}, {dt}")
                })?;
            }
        }
        Ok(())
    });
}
