//! Wheels of many flat sides, whose corners are too near each other to tell apart easily.

use std::f32::consts::PI;

use glam::Vec3;
use impetus_dynamics::{BodyId, Mode, Simulate};
use impetus_scenes::Stage;

use super::{Dice, assert_law, ensure};

in_both_dimensions!(a_wheel_that_lands_on_a_flat_stays_there, a_wheel_of_many_flats_rolls_no_faster);

/// Its lowest side is level, and `drop` radii over the floor. Returns it, its inner radius and its sides.
fn add_wheel<D: Simulate>(stage: &mut Stage<D>, dice: &mut Dice, drop: f32) -> (BodyId, f32, f32) {
    stage.dt = dice.time_step();
    let (radius, sides) = (dice.spread(0.1, 2.0), dice.spread(12.0, 400.0).round());
    let half_width = radius * dice.between(0.5, 1.0);
    let corners = (0..sides as usize).flat_map(|index| {
        let (sin, cos) = (2.0 * PI * (index as f32 + 0.5) / sides).sin_cos();
        let corner = Vec3::new(sin, -cos, 0.0) * radius / (PI / sides).cos();
        [-half_width, half_width].map(|z| corner.with_z(z).into())
    });
    stage.add_ground(20.0);
    (stage.add(Mode::Rigid, &stage.hull(corners), [0.0, radius * (1.0 + drop), 0.0]), radius, sides)
}

/// The blow passes through its centre, so nothing turns it.
fn a_wheel_that_lands_on_a_flat_stays_there<D: Simulate>() {
    assert_law(30, |dice, _| {
        let (mut stage, drop) = (Stage::<D>::new(), dice.between(0.0, 0.5));
        let (id, radius, sides) = add_wheel(&mut stage, dice, drop);
        let is_asleep = stage.run((2.0 / stage.dt) as usize).body(id).is_sleeping();
        let flats = stage.position(id).with_y(0.0).length() * sides / (2.0 * PI * radius);
        ensure(is_asleep && flats < 0.5, || {
            format!("it rolls over {flats} of {sides} flats, radius {radius}, step {}", stage.dt)
        })
    });
}

/// It starts at its lowest, and each flat that comes down takes some speed. The solver may leave an error of a
/// hundredth of a step's fall.
fn a_wheel_of_many_flats_rolls_no_faster<D: Simulate>() {
    assert_law(30, |dice, _| {
        let mut stage = Stage::<D>::new();
        let (id, radius, sides) = add_wheel(&mut stage, dice, 0.0);
        let speed = dice.spread(0.02, 1.0) * radius.sqrt();
        let spin = stage.about_z(-speed / radius);
        stage.launch(id, [speed, 0.0, 0.0]);
        stage.body(id).set_angular_velocity(spin).unwrap();
        (0..(3.0 / stage.dt) as usize).try_for_each(|_| {
            stage.run(1);
            let now = stage.velocity(id).x.abs();
            ensure(now < 1.05 * speed + 0.01 * 9.8 * stage.dt, || {
                format!(
                    "it goes from {speed} to {now} m/s on {sides} flats, radius {radius}, step {}",
                    stage.dt
                )
            })
        })
    });
}
