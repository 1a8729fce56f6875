//! A fast body loses no time, however often it hits in one step.

use std::f32::consts::TAU;

use glam::Vec3;
use impetus_dynamics::{Axis, BodyId, Filter, Joint, Mode, Simulate, Strength};
use impetus_geometry::Pose;

use super::breaking::{count_breaks, make_fragile};
use super::contraption::{Contraption, FORMS, Form, Part, Tie};
use super::{Dice, assert_law, assert_law_and_for, ensure};

in_both_dimensions!(
    an_elastic_ball_follows_its_folded_line,
    a_ball_in_a_loose_box_follows_its_folded_line,
    a_blow_runs_down_a_row_of_balls_without_delay,
    a_ricochet_breaks_what_is_too_weak_for_it,
    a_ball_goes_round_a_bend_at_its_speed,
    every_blow_is_reported_and_none_adds_energy,
    strangers_change_no_bit_of_a_flight,
);

/// Halves of a room that a body crosses in a step, along each axis.
const MOST_PACE: f32 = 6.0;

/// With so much room from its middle to each wall. The walls are one body or several, which are returned.
fn add_walls<D: Simulate>(
    scene: &mut Contraption<D>,
    dice: &mut Dice,
    half: Vec3,
    mode: Mode,
) -> Vec<BodyId> {
    let (is_whole, thickness, mut walls) = (dice.chance(0.5), dice.spread(0.01, 0.5) * half.x, Vec::new());
    for axis in Vec3::AXES.into_iter().take(D::AXES).flat_map(|axis| [axis, -axis]) {
        let wall = scene
            .stage
            .cuboid(((Vec3::ONE - axis.abs()) * 2.0 * (half + thickness) + axis.abs() * thickness).into());
        let place = scene.stage.transform((axis * (half + 0.5 * thickness)).into(), 0.0);
        if walls.is_empty() || !is_whole {
            walls.push(scene.stage.add_shapeless(mode));
        }
        scene.stage.body(walls[walls.len() - 1]).add_shape(wall, 0, place, false).unwrap();
    }
    walls
}

fn add_room<D: Simulate>(scene: &mut Contraption<D>, dice: &mut Dice, half: Vec3) {
    let mode = dice.pick(&[Mode::Static, Mode::Static, Mode::Kinematic]);
    add_walls(scene, dice, half, mode);
}

/// Where a point is that has gone so far from the middle between walls at `free` to each side, and how far that may be off.
fn fold(way: Vec3, free: Vec3, size: f32) -> (Vec3, f32) {
    let turns = way / (2.0 * free);
    let place = ((turns - 0.5).rem_euclid(Vec3::splat(2.0)) - 1.0).abs() * 2.0 * free - free;
    (place, (0.125 * size).min(0.02) * (4.0 + 0.1 * turns.abs().element_sum()))
}

fn add_shot<D: Simulate>(scene: &mut Contraption<D>, part: Part) -> BodyId {
    scene.add(&[part]);
    scene.stage.body(scene.ids[0]).set_continuous(true);
    scene.stage.forbid_sleep();
    scene.ids[0]
}

/// Its way is a straight line, folded at the walls.
fn an_elastic_ball_follows_its_folded_line<D: Simulate>() {
    // In the rare ones, step after step ends just inside a wall.
    assert_law_and_for(40, &[62, 795], |dice, _| {
        let (mut scene, size) = (Contraption::<D>::empty(dice.time_step(), 0.0), dice.between(0.05, 1.0));
        let ball = Part { bounce: 1.0, friction: 0.0, ..Part::random(dice, &[Form::Ball], size, 1.0) };
        let free = (Vec3::splat(3.0) + dice.vector(2.0)) * size;
        add_room(&mut scene, dice, free + 0.5 * ball.size);
        let velocity = dice.vector(1.0) * dice.spread(0.3, MOST_PACE) * free / scene.stage.dt;
        let id = add_shot(&mut scene, Part { velocity, ..ball });
        let velocity = scene.stage.velocity(id);
        for step in 1..=30 {
            scene.stage.run(1);
            let (folded, leeway) = fold(velocity * (step as f32 * scene.stage.dt), free, size);
            let (off, kept) = (
                scene.stage.position(id).distance(folded),
                scene.stage.velocity(id).length() / velocity.length(),
            );
            ensure(off < leeway && (kept - 1.0).abs() < 1e-3, || {
                format!("it is {} sizes off at {kept} of its speed in step {step}", off / size)
            })?;
        }
        Ok(())
    });
}

/// An elastic blow reverses the relative velocity, whatever the masses. So the ball's way through a box that cannot
/// turn is folded too. The box is one body, or walls that are welded together. It may begin asleep.
fn a_ball_in_a_loose_box_follows_its_folded_line<D: Simulate>() {
    // In the rare ones, ball and wall cross far from where either ends, the ball bounces twice in a corner or
    // stops a thin wall dead, or a step ends inside that.
    assert_law_and_for(
        40,
        &[65, 488, 841, 1616, 1708, 2705, 2882, 3372, 4440, 6292, 7105, 7557, 11616],
        |dice, _| {
            let (mut scene, size) = (Contraption::<D>::empty(dice.time_step(), 0.0), dice.between(0.05, 1.0));
            let ball = Part { bounce: 1.0, friction: 0.0, ..Part::random(dice, &[Form::Ball], size, 1.0) };
            let (free, mass) = ((Vec3::splat(3.0) + dice.vector(2.0)) * size, dice.spread(1.0, 1000.0));
            let velocity = dice.vector(1.0) * dice.spread(0.3, MOST_PACE) * free / scene.stage.dt;
            let id = add_shot(&mut scene, Part { velocity, ..ball });
            scene.stage.body(id).set_filter(Filter { layer: 1, mask: 2 });
            let walls = add_walls(&mut scene, dice, free + 0.5 * ball.size, Mode::RigidLinear);
            for (place, &wall) in walls.iter().enumerate() {
                scene.stage.body(wall).set_mass(mass / walls.len() as f32).unwrap();
                scene.stage.body(wall).set_max_contacts_reported(256).unwrap();
                scene.stage.body(wall).set_filter(Filter { layer: 2, mask: 1 });
                if let Some(&other) = walls[..place].last() {
                    let weld = Joint::hinge([Pose::IDENTITY; 2], Axis::LOCKED);
                    scene.stage.world.add_joint([Some(other), Some(wall)], weld, 0).unwrap();
                }
            }
            let (velocity, sleeps) = (scene.stage.velocity(id), dice.chance(0.5));
            walls.iter().for_each(|&wall| scene.stage.body(wall).set_sleeping(sleeps));
            let mut told = Vec3::ZERO;
            for step in 1..=20 {
                scene.stage.run(1);
                let (way, stage) = (velocity * (step as f32 * scene.stage.dt), &scene.stage);
                let mean = |of: &dyn Fn(BodyId) -> Vec3| {
                    walls.iter().map(|&id| of(id)).sum::<Vec3>() / walls.len() as f32
                };
                let (place, speed) = (mean(&|id| stage.position(id)), mean(&|id| stage.velocity(id)));
                told +=
                    mean(&|id| stage.world.contacts(id).iter().map(|it| stage.describe(it.impulse)).sum())
                        * walls.len() as f32;
                let (folded, leeway) = fold(way, free, size);
                let off = (stage.position(id) - place).distance(folded);
                let errors = [stage.velocity(id) + speed * mass - velocity, told - speed * mass]
                    .map(|error| error.length() / velocity.length());
                let kept = (stage.velocity(id) - speed).length() / velocity.length();
                // Each blow is solved to a share of its speed.
                let most = 1e-3 + 2e-4 * (way / (2.0 * free)).abs().element_sum();
                ensure(
                    off < leeway + (kept - 1.0).abs() * way.length()
                        && (kept - 1.0).abs() < most
                        && errors.iter().all(|&error| error < 2e-3),
                    || {
                        let (off, count) = (off / size, walls.len());
                        format!(
                            "{off} sizes off at {kept} of its speed in step {step}, {errors:?}, {count} walls of {mass}"
                        )
                    },
                )?;
            }
            Ok(())
        },
    );
}

/// Equal elastic balls swap their velocities. So the last one ends as if the first had jumped the others' diameters.
fn a_blow_runs_down_a_row_of_balls_without_delay<D: Simulate>() {
    // In the rare one, a step ends just after a ball that was struck has reached the next.
    assert_law_and_for(40, &[6814], |dice, most| {
        let (mut scene, size) = (Contraption::<D>::empty(dice.time_step(), 0.0), dice.between(0.05, 1.0));
        let ball = Part { bounce: 0.5, friction: 0.0, ..Part::random(dice, &[Form::Ball], size, 1.0) };
        let (speed, mut at) = (dice.spread(1.0, 30.0) * size / scene.stage.dt, Vec3::ZERO);
        let is_continuous = dice.chance(0.5);
        for place in 0..=most {
            scene.add(&[Part { at, velocity: Vec3::X * if place == 0 { speed } else { 0.0 }, ..ball }]);
            scene.stage.body(scene.ids[place]).set_continuous(is_continuous);
            at.x += ball.size.x * dice.between(1.5, 4.0);
        }
        let steps = scene.steps_in(at.x / speed) + 1;
        scene.stage.run(steps);
        let due = speed * steps as f32 * scene.stage.dt + most as f32 * ball.size.x;
        let (late, kept) =
            (due - scene.stage.position(scene.ids[most]).x, scene.stage.velocity(scene.ids[most]).x / speed);
        ensure(late.abs() < 0.05 * size * most as f32 && (kept - 1.0).abs() < 1e-3, || {
            format!("it is {} sizes late, at {kept} of the speed; continuous {is_continuous}", late / size)
        })
    });
}

/// Within one step a ball comes off a wall and meets a pane. That is fragile, or held by a weld that can break.
fn a_ricochet_breaks_what_is_too_weak_for_it<D: Simulate>() {
    assert_law(60, |dice, _| {
        let (mut scene, size) = (Contraption::<D>::empty(dice.time_step(), 0.0), dice.between(0.05, 1.0));
        let (dt, scale) = (scene.stage.dt, scene.stage.scale);
        let ball = Part { friction: 0.0, ..Part::random(dice, &[Form::Ball], size, 1.0) };
        let speed = dice.between(10.0, 30.0) * size / dt;
        let id = add_shot(&mut scene, Part { velocity: Vec3::X * speed, ..ball });
        let sides = Vec3::new(0.2, 4.0, 4.0) * size;
        let slab = scene.stage.cuboid(sides.into());
        let wall = scene.stage.add(Mode::Static, &slab, [2.0 * size, 0.0, 0.0]);
        scene.stage.body(wall).set_bounce(1.0).unwrap();
        let (at, share, is_welded) =
            (Vec3::X * -2.0 * size, dice.pick(&[0.0, 0.3, 0.8, 1.2]), dice.chance(0.5));
        let (pane, mass) = if is_welded {
            let mass = dice.spread(0.1, 10.0);
            scene.add(&[Part { form: Form::Box, size: sides, at, mass, tie: Tie::None, ..ball }]);
            let frames = [Pose::at(scene.stage.vector(at.into())), Pose::IDENTITY];
            let weld = Joint::hinge(frames, Axis::LOCKED);
            let joint = scene.stage.world.add_joint([None, Some(scene.ids[1])], weld, 0).unwrap();
            let strength = Strength { force: share * speed * scale / dt, torque: f32::INFINITY };
            scene.stage.world.set_joint_strength(joint, strength).unwrap();
            (scene.ids[1], mass)
        } else {
            let pane = scene.stage.add(Mode::Static, &slab, at.into());
            make_fragile(&mut scene, pane, share * speed);
            (pane, 0.0)
        };
        let breaks = count_breaks(&mut scene, 1) + scene.stage.world.take_breakages().count();
        let left = (1.0 - share).max(0.0) * speed / (1.0 + mass);
        // It met the pane after going to the wall and back.
        let touching = at.x + 0.5 * (sides.x + ball.size.x);
        let due = touching - left * (dt + 3.0 * touching / speed);
        let (ends, goes) = (scene.stage.position(id).x, -scene.stage.velocity(id).x);
        let is_carried = !is_welded || (scene.stage.velocity(pane).x + left).abs() < 0.01 * speed;
        ensure(
            breaks == usize::from(share < 1.0)
                && (goes - left).abs() < 0.01 * speed
                && (ends - due).abs() < 0.1 * size
                && is_carried,
            || {
                format!(
                    "{breaks} breaks at {share}; {goes} for {left}, at {ends} for {due}; welded {is_welded}"
                )
            },
        )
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

/// Several bodies rattle in a room. Far away, others have come and gone, which reorders the ids and the trees.
fn strangers_change_no_bit_of_a_flight<D: Simulate>() {
    assert_law(20, |dice, most| {
        let (dt, size, seed) = (dice.time_step(), dice.between(0.05, 1.0), dice.count(0, 1 << 20) as u64);
        let parts = Vec::from_iter((0..most).map(|index| Part {
            at: Vec3::new((index % 3) as f32 - 1.0, (index / 3) as f32 - 1.0, 0.0) * 1.5 * size,
            velocity: dice.vector(MOST_PACE * size / dt),
            bounce: dice.between(0.0, 1.0),
            ..Part::random(dice, FORMS, size, 10.0)
        }));
        let [alone, busy] = [0, 40].map(|count| {
            let mut scene = Contraption::<D>::empty(dt, 9.8);
            let mut strangers = Vec::from_iter((0..count).map(|index| {
                let (shape, at) =
                    (scene.stage.ball(size), dice.vector(50.0) + Vec3::Y * 200.0 * (1 + index) as f32);
                scene.stage.add(dice.pick(&[Mode::Static, Mode::Rigid]), &shape, at.into())
            }));
            scene.stage.run(count / 8);
            for _ in 0..count / 2 {
                scene.stage.world.remove(strangers.swap_remove(dice.count(0, strangers.len() - 1)));
            }
            add_room(&mut scene, &mut Dice::new(seed), Vec3::splat(3.0 * size));
            scene.add(&parts);
            scene.ids.iter().step_by(2).for_each(|&id| scene.stage.body(id).set_continuous(true));
            scene.stage.run(40);
            scene.centres()
        });
        ensure(alone == busy, || format!("they end elsewhere, size {size}"))
    });
}
