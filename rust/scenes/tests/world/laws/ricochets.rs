//! A fast body loses no time, however often it hits in one step.

use std::f32::consts::TAU;

use glam::Vec3;
use impetus_dynamics::{BodyId, Mode, Simulate};

use super::contraption::{Contraption, FORMS, Form, Part};
use super::{Dice, assert_law, ensure};

in_both_dimensions!(
    an_elastic_ball_follows_its_folded_line,
    a_ball_goes_round_a_bend_at_its_speed,
    every_blow_is_reported_and_none_adds_energy,
);

/// Halves of a room that a body crosses in a step, along each axis.
const MOST_PACE: f32 = 6.0;

/// With so much room from its middle to each wall. The walls are one body or several, static or kinematic.
fn add_room<D: Simulate>(scene: &mut Contraption<D>, dice: &mut Dice, half: Vec3) {
    let (mode, is_whole) = (dice.pick(&[Mode::Static, Mode::Static, Mode::Kinematic]), dice.chance(0.5));
    let (thickness, mut room) = (dice.spread(0.01, 0.5) * half.x, scene.stage.add_shapeless(mode));
    for axis in Vec3::AXES.into_iter().take(D::AXES).flat_map(|axis| [axis, -axis]) {
        let wall = scene
            .stage
            .cuboid(((Vec3::ONE - axis.abs()) * 2.0 * (half + thickness) + axis.abs() * thickness).into());
        let place = scene.stage.transform((axis * (half + 0.5 * thickness)).into(), 0.0);
        room = if is_whole { room } else { scene.stage.add_shapeless(mode) };
        scene.stage.body(room).add_shape(wall, 0, place, false).unwrap();
    }
}

fn add_shot<D: Simulate>(scene: &mut Contraption<D>, part: Part) -> BodyId {
    scene.add(&[part]);
    scene.stage.body(scene.ids[0]).set_continuous(true);
    scene.stage.forbid_sleep();
    scene.ids[0]
}

/// Its way is a straight line, folded at the walls. A step may end a contact margin inside a wall, and that bounce is late.
fn an_elastic_ball_follows_its_folded_line<D: Simulate>() {
    assert_law(40, |dice, _| {
        let (mut scene, size) = (Contraption::<D>::empty(dice.time_step(), 0.0), dice.between(0.05, 1.0));
        let ball = Part { bounce: 1.0, friction: 0.0, ..Part::random(dice, &[Form::Ball], size, 1.0) };
        let free = (Vec3::splat(3.0) + dice.vector(2.0)) * size;
        add_room(&mut scene, dice, free + 0.5 * ball.size);
        let velocity = dice.vector(1.0) * dice.spread(0.3, MOST_PACE) * free / scene.stage.dt;
        let id = add_shot(&mut scene, Part { velocity, ..ball });
        let velocity = scene.stage.velocity(id);
        for step in 1..=30 {
            scene.stage.run(1);
            let turns = velocity * (step as f32 * scene.stage.dt) / (2.0 * free);
            let folded = ((turns - 0.5).rem_euclid(Vec3::splat(2.0)) - 1.0).abs() * 2.0 * free - free;
            let (off, kept) = (
                scene.stage.position(id).distance(folded),
                scene.stage.velocity(id).length() / velocity.length(),
            );
            ensure(
                off < (0.125 * size).min(0.02) * (4.0 + 0.1 * turns.abs().element_sum())
                    && (kept - 1.0).abs() < 1e-3,
                || format!("it is {} sizes off at {kept} of its speed, after {turns} turns", off / size),
            )?;
        }
        Ok(())
    });
}

/// A smooth ball in a ring of many short walls, as in a pinball table.
fn a_ball_goes_round_a_bend_at_its_speed<D: Simulate>() {
    assert_law(20, |dice, _| {
        let (mut scene, size) = (Contraption::<D>::empty(dice.time_step(), 0.0), dice.between(0.05, 1.0));
        let ball = Part {
            friction: 0.0,
            bounce: dice.pick(&[0.0, 0.3]),
            ..Part::random(dice, &[Form::Ball], size, 1.0)
        };
        let (radius, count, ring) =
            (dice.between(5.0, 20.0) * size, dice.count(48, 128), scene.stage.add_shapeless(Mode::Static));
        let outer = radius + 0.5 * ball.size.x;
        let wall = scene.stage.cuboid([size, 1.1 * TAU * outer / count as f32, size]);
        for angle in (0..count).map(|index| TAU * index as f32 / count as f32) {
            let place = Vec3::new(angle.cos(), angle.sin(), 0.0) * (outer + 0.5 * size);
            let place = scene.stage.transform(place.into(), angle);
            scene.stage.body(ring).add_shape(wall.clone(), 0, place, false).unwrap();
        }
        let velocity = Vec3::Y * dice.between(0.1, 0.6) * radius / scene.stage.dt;
        let id = add_shot(&mut scene, Part { at: Vec3::X * radius, velocity, ..ball });
        let (mut gone, mut due) = (0.0, 0.0);
        for _ in 0..20 {
            let (before, speed) = (scene.stage.position(id), scene.stage.velocity(id).length());
            scene.stage.run(1);
            gone += before.angle_between(scene.stage.position(id)) * radius;
            due += 0.5 * (speed + scene.stage.velocity(id).length()) * scene.stage.dt;
        }
        ensure((gone / due - 1.0).abs() < 0.02, || format!("it covers {} of its way", gone / due))
    });
}

/// In each step, the impulses that a body is told of add up to the change of its momentum.
fn every_blow_is_reported_and_none_adds_energy<D: Simulate>() {
    assert_law(40, |dice, _| {
        let (mut scene, size) = (Contraption::<D>::empty(dice.time_step(), 0.0), dice.between(0.05, 1.0));
        let half = (Vec3::splat(4.0) + dice.vector(2.0)) * size;
        add_room(&mut scene, dice, half);
        let velocity = dice.vector(1.0) * dice.spread(0.3, MOST_PACE) * half / scene.stage.dt;
        let part = Part { bounce: dice.between(0.5, 1.0), velocity, ..Part::random(dice, FORMS, size, 1.0) };
        let id = add_shot(&mut scene, part);
        scene.stage.body(id).set_max_contacts_reported(256).unwrap();
        let first = scene.kinetic_energy();
        for step in 0..30 {
            let before = scene.stage.velocity(id);
            scene.stage.run(1);
            let told: Vec3 =
                scene.stage.world.contacts(id).iter().map(|it| scene.stage.describe(it.impulse)).sum();
            let untold = (scene.stage.velocity(id) - before - told / part.mass).length() / velocity.length();
            let (gain, is_inside) =
                (scene.kinetic_energy() / first, scene.stage.position(id).abs().cmplt(half).all());
            ensure(untold < 1e-3 && gain < 1.02 && is_inside, || {
                format!(
                    "{:?} has {untold} untold and {gain} of its energy in step {step}, inside {is_inside}",
                    part.form
                )
            })?;
        }
        Ok(())
    });
}
