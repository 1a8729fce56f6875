//! Rolling resistance.

use glam::Vec3;
use impetus_dynamics::{Material, Simulate};

use super::conservation::energy_never_rises;
use super::contraption::{Contraption, FORMS, Form, Part, thrown};
use super::{assert_law, assert_law_and_for, ensure};

in_both_dimensions!(a_ball_rolls_its_distance, a_ball_holds_on_a_lesser_slope, rolling_only_takes_energy);

const G: f32 = 9.8;

fn resist<D: Simulate>(scene: &mut Contraption<D>, rolling_resistance: f32) {
    for &id in &scene.ids {
        let material = Material { rolling_resistance, ..scene.stage.body(id).own_material() };
        scene.stage.body(id).set_own_material(material).unwrap();
    }
}

/// The inertia of a ball, or in 2D of a disc, against m r².
fn spread<D: Simulate>() -> f32 {
    if D::AXES == 2 { 0.5 } else { 0.4 }
}

fn a_ball_rolls_its_distance<D: Simulate>() {
    assert_law(30, |dice, _| {
        let (mut scene, size) = (Contraption::<D>::empty(dice.time_step(), G), dice.size());
        let (part, resistance) = (Part::random(dice, &[Form::Ball], size, 1000.0), dice.spread(0.02, 0.2));
        let (radius, slowing) = (0.5 * part.size.y, resistance * G / (1.0 + spread::<D>()));
        let speed = slowing * dice.between(2.0, 3.0);
        let (velocity, spin) = (Vec3::X * speed, Vec3::Z * (-speed / radius));
        scene.add_floor(size.max(1.0));
        scene.add(&[Part { at: Vec3::Y * radius, velocity, spin, friction: 1.0, ..part }]);
        resist(&mut scene, resistance);
        scene.stage.run(scene.steps_in(4.5));
        let share = scene.centres()[0].x / (0.5 * speed * speed / slowing);
        let is_asleep = scene.stage.body(scene.ids[0]).is_sleeping();
        ensure((share - 1.0).abs() < 0.03 && is_asleep, || {
            format!("it rolls {share} of its way, size {size}")
        })
    });
}

fn a_ball_holds_on_a_lesser_slope<D: Simulate>() {
    assert_law(30, |dice, _| {
        let (mut scene, size) = (Contraption::<D>::empty(dice.time_step(), G), dice.size());
        let (part, resistance) = (Part::random(dice, &[Form::Ball], size, 1000.0), dice.spread(0.02, 0.3));
        let gradient = resistance * dice.pick(&[0.3, 0.95, 1.2, 2.0]);
        let mut settings = *scene.stage.world.settings();
        settings.environment.gravity = scene.stage.vector([G * gradient, -G, 0.0]);
        scene.stage.world.set_settings(settings).unwrap();
        scene.stage.forbid_sleep();
        scene.add_floor(size.max(1.0));
        scene.add(&[Part { at: Vec3::Y * 0.5 * part.size.y, friction: 1.0, ..part }]);
        resist(&mut scene, resistance);
        scene.stage.run(scene.steps_in(2.0));
        let (speed, expected) = (
            scene.stage.velocity(scene.ids[0]).x,
            2.0 * G * (gradient - resistance).max(0.0) / (1.0 + spread::<D>()),
        );
        ensure((speed - expected).abs() < 0.03 * expected + 1e-3, || {
            format!("{speed} for {expected}, size {size}")
        })
    });
}

fn rolling_only_takes_energy<D: Simulate>() {
    // In the rare one, a jointed loop jams.
    assert_law_and_for(30, &[1182], |dice, most| {
        let (mut scene, resistance) = (Contraption::<D>::empty(dice.time_step(), G), dice.spread(0.01, 2.0));
        let (parts, size) = thrown(dice, FORMS, most);
        scene.add_floor(size);
        scene.add(&parts);
        resist(&mut scene, resistance);
        energy_never_rises(&mut scene, 3.0 * size.sqrt().min(1.0), 0.0)
    });
}
