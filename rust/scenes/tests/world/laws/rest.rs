//! Coming to rest, and staying there.

use glam::Vec3;
use impetus_dynamics::Simulate;

use super::contraption::{Contraption, FLAT_FORMS, Form, Part, thrown};
use super::{assert_law, ensure};

in_both_dimensions!(everything_comes_to_rest, a_stack_stands_through_any_change_of_the_time_step);

/// Joints have no friction, so only the damping stops a part that swings. Godot's 0.1 takes its speed down by
/// e^(−t / 20), which from 20 m/s reaches the threshold of sleep within 110 seconds.
fn everything_comes_to_rest<D: Simulate>() {
    assert_law(20, |dice, most| {
        let mut scene = Contraption::<D>::empty(dice.time_step(), 9.8);
        let mut settings = *scene.stage.world.settings();
        (settings.environment.linear_damp, settings.environment.angular_damp) = (0.1, 0.1);
        scene.stage.world.set_settings(settings).unwrap();
        let (parts, size) = thrown(dice, FLAT_FORMS, most);
        scene.add_floor(size);
        scene.add(&parts);
        let steps = scene.steps_in(1.0);
        let rests = (0..120).any(|_| scene.stage.run(steps).stats().awake_bodies == 0);
        ensure(rests, || {
            format!("it keeps {} J, size {size}, step {}", scene.kinetic_energy(), scene.stage.dt)
        })
    });
}

fn a_stack_stands_through_any_change_of_the_time_step<D: Simulate>() {
    assert_law(20, |dice, most| {
        let (mut scene, size) = (Contraption::<D>::empty(dice.time_step(), 9.8), dice.size());
        let (ratio, mut height) = (dice.pick(&[3.0, 30.0, 1000.0]), 0.0);
        let parts = Vec::from_iter((0..dice.count(2, 8).min(most)).map(|index| {
            let (part, width) =
                (Part::random(dice, &[Form::Box], size, ratio), size * (1.0 - 0.05 * index as f32));
            height += part.size.y;
            Part {
                size: Vec3::new(width, part.size.y, width),
                at: Vec3::Y * (height - 0.5 * part.size.y),
                ..part
            }
        }));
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
