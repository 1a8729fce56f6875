//! What a body meets on its way, and what it does not.

use glam::Vec3;
use impetus_dynamics::{Mode, Simulate};

use super::contraption::{Contraption, FORMS, Form, Part};
use super::{assert_law, assert_law_and_for, ensure};

in_both_dimensions!(
    a_near_miss_exchanges_nothing,
    nothing_leaves_a_closed_room,
    a_heavy_shot_covers_its_distance
);

fn a_near_miss_exchanges_nothing<D: Simulate>() {
    // In the rare one, a step ends just on the plane of an old manifold.
    assert_law_and_for(100, &[772], |dice, _| {
        let (mut scene, size) = (Contraption::<D>::empty(dice.time_step(), 0.0), dice.size());
        let forms = dice.pick(&[&[Form::Ball][..], FORMS]);
        let [still, mover] = [(); 2]
            .map(|()| Part { bounce: dice.pick(&[0.0, 0.9]), ..Part::random(dice, forms, size, 30.0) });
        let (gap, speed) =
            (dice.spread(0.002, 0.1) * size, (dice.spread(0.02, 4.0) * size / scene.stage.dt).min(1000.0));
        let at = Vec3::new(-dice.between(1.5, 5.0) * size, 0.5 * (still.size.y + mover.size.y) + gap, 0.0);
        scene.add(&[still, Part { at, velocity: Vec3::X * speed, ..mover }]);
        scene.stage.forbid_sleep();
        scene.stage.run(scene.steps_in(8.0 * size / speed) + 1);
        let change = scene.stage.velocity(scene.ids[1]).distance(Vec3::X * speed) / speed;
        ensure(change < 1e-5, || {
            format!("{:?} changes by {change}, size {size}, gap {gap}", [still.form, mover.form])
        })
    });
}

/// Its walls are thin. If they are shaken, what is inside asks for continuous collision.
fn nothing_leaves_a_closed_room<D: Simulate>() {
    // In the rare ones, a body is pinched against a wall, or struck before a bounce of its own.
    assert_law_and_for(40, &[494, 842, 1033, 2478, 7012, 7716], |dice, most| {
        let (mut scene, size) = (Contraption::<D>::empty(dice.time_step(), 9.8), dice.size());
        let (half, thickness, is_shaken) = (3.0 * size, dice.spread(0.02, 0.5) * size, dice.chance(0.5));
        let room = scene.stage.add_shapeless(if is_shaken { Mode::Kinematic } else { Mode::Static });
        for axis in Vec3::AXES.into_iter().take(D::AXES).flat_map(|axis| [axis, -axis]) {
            let sides = (Vec3::ONE - axis.abs()) * 2.0 * (half + thickness) + axis.abs() * thickness;
            let wall = scene.stage.cuboid(sides.into());
            let place = scene.stage.transform((axis * (half + 0.5 * thickness)).into(), 0.0);
            scene.stage.body(room).add_shape(wall, 0, place, false).unwrap();
        }
        let (pace, stroke) = (dice.spread(0.3, 3.0) / scene.stage.dt, dice.vector(3.0 * size));
        let parts = (0..dice.count(1, 8)).map(|index| Part {
            at: Vec3::new((index % 3) as f32 - 1.0, (index / 3) as f32 - 1.0, 0.0) * 1.5 * size,
            velocity: dice.vector(pace * size),
            spin: dice.vector(0.3 * pace),
            bounce: dice.between(0.0, 1.0),
            ..Part::random(dice, FORMS, size, 10.0)
        });
        scene.add(&Vec::from_iter(parts.take(most)));
        scene.ids.iter().for_each(|&id| scene.stage.body(id).set_continuous(is_shaken));
        for step in 0..200 {
            if is_shaken {
                let place = scene.stage.transform((stroke * (step as f32 * 0.2).sin()).into(), 0.0);
                scene.stage.body(room).set_transform(&place).unwrap();
            }
            scene.stage.run(1);
        }
        let middle = scene.stage.position(room);
        let farthest =
            scene.centres().iter().map(|&at| (at - middle).abs().max_element()).fold(0.0, f32::max);
        ensure(farthest < half + thickness, || format!("one is out, size {size}, shaken {is_shaken}"))
    });
}

/// What it ploughs through is too light to slow it, so no sweep may hold it back.
fn a_heavy_shot_covers_its_distance<D: Simulate>() {
    assert_law(40, |dice, most| {
        let (mut scene, size) = (Contraption::<D>::empty(dice.time_step(), 0.0), dice.size());
        let velocity = Vec3::X * (dice.spread(0.3, 3.0) * size / scene.stage.dt).min(1000.0);
        let shot = Part { mass: 1e5, velocity, ..Part::random(dice, FORMS, size, 1.0) };
        let targets = (0..dice.count(1, 8)).map(|index| Part {
            at: Vec3::X * (2 + index) as f32 * size + dice.vector(0.25 * size),
            ..Part::random(dice, FORMS, 0.3 * size, 3.0)
        });
        scene.add(&Vec::from_iter([shot].into_iter().chain(targets.take(most))));
        scene.stage.body(scene.ids[0]).set_continuous(true);
        let (start, steps) = (scene.centres()[0], scene.steps_in(12.0 * size / velocity.x));
        scene.stage.run(steps);
        let share = (scene.centres()[0] - start).x / (velocity.x * scene.stage.dt * steps as f32);
        ensure((share - 1.0).abs() < 0.005, || format!("it covers {share} of its way, size {size}"))
    });
}
