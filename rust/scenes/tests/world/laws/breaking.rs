//! What breaks does not stop what broke it.

use glam::Vec3;
use impetus_dynamics::{BodyId, Mode, Sensor, SensorSettings, Simulate};

use super::contraption::{Contraption, FORMS, Form, Part, Tie};
use super::{assert_law, ensure};

in_both_dimensions!(a_blow_exchanges_no_more_than_the_strength, a_resting_load_breaks_nothing);

/// `strength` is in newton seconds.
pub fn make_fragile<D: Simulate>(scene: &mut Contraption<D>, id: BodyId, strength: f32) {
    let break_impulse = strength * scene.stage.scale;
    let settings = SensorSettings { break_impulse, ..SensorSettings::new(scene.stage.scale) };
    scene.stage.body(id).put_sensor(Sensor::new(1, settings));
}

pub fn count_breaks<D: Simulate>(scene: &mut Contraption<D>, steps: usize) -> usize {
    let mut count = 0;
    for _ in 0..steps {
        scene.stage.run(1).take_impact_events(|event| count += usize::from(event.impact.gave_way));
    }
    count
}

/// A ram meets a pane of two halves square on. The pane is static, or light and welded to the world.
fn a_blow_exchanges_no_more_than_the_strength<D: Simulate>() {
    assert_law(100, |dice, _| {
        let (mut scene, size) = (Contraption::<D>::empty(dice.time_step(), 0.0), dice.size());
        let speed = (dice.spread(0.05, 20.0) * size / scene.stage.dt).clamp(0.1, 1000.0);
        let (at, bounce) = (Vec3::X * -dice.between(1.0, 3.0) * size, dice.pick(&[0.0, 0.0, 0.5]));
        let part = Part::random(dice, &[Form::Box, Form::Ball], size, 1000.0);
        scene.add(&[Part { at, velocity: Vec3::X * speed, bounce, ..part }]);
        scene.stage.forbid_sleep();
        scene.stage.body(scene.ids[0]).set_continuous(dice.chance(0.5));
        let (thickness, is_welded) = (dice.spread(0.02, 1.0) * size, dice.chance(0.5));
        let pane = if is_welded {
            let sides = Vec3::new(thickness, 4.0 * size, 4.0 * size);
            scene.add(&[Part {
                size: sides,
                mass: 1.0,
                tie: Tie::Weld,
                ..Part::random(dice, &[Form::Box], size, 1.0)
            }]);
            scene.ids[1]
        } else {
            let (id, half) = (
                scene.stage.add_shapeless(Mode::Static),
                scene.stage.cuboid([thickness, 2.0 * size, 4.0 * size]),
            );
            for place in [-size, size].map(|y| scene.stage.transform([0.0, y, 0.0], 0.0)) {
                scene.stage.body(id).add_shape(half.clone(), 0, place, false).unwrap();
            }
            id
        };
        let (blow, share) = (part.mass * speed * (1.0 + bounce), dice.pick(&[0.0, 0.1, 0.5, 0.9, 1.1, 3.0]));
        make_fragile(&mut scene, pane, blow * share);
        let steps = scene.steps_in(6.0 * size / speed) + 3;
        let breaks = count_breaks(&mut scene, steps);
        let lost = part.mass * (speed - scene.stage.velocity(scene.ids[0]).x) / blow;
        ensure(breaks == usize::from(share < 1.0) && (lost - share.min(1.0)).abs() < 0.02, || {
            format!("{breaks} breaks at {share}, and it loses {lost}; welded {is_welded}, bounce {bounce}")
        })
    });
}

fn a_resting_load_breaks_nothing<D: Simulate>() {
    assert_law(20, |dice, most| {
        let (mut scene, size) = (Contraption::<D>::empty(dice.time_step(), 9.8), dice.size());
        let floor = scene.stage.add_ground(400.0 * size);
        make_fragile(&mut scene, floor, 1e-3);
        let parts = (0..most).map(|index| {
            let part = Part::random(dice, FORMS, size, 1000.0);
            Part { at: Vec3::new(2.0 * size * index as f32, 0.5 * part.size.y, 0.0), ..part }
        });
        scene.add(&Vec::from_iter(parts));
        let breaks = count_breaks(&mut scene, 100);
        ensure(breaks == 0, || format!("{breaks} breaks, size {size}"))
    });
}
