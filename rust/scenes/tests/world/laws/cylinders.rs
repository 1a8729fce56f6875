//! Contraptions with cylinders, whose rims roll and wobble as no other shape does.

use impetus_dynamics::Mode;
use impetus_geometry::d3::Shape3;
use impetus_geometry::{D3, Shape, Transform};

use super::conservation::energy_never_rises;
use super::contraption::{Contraption, Form, thrown};
use super::rest::{damped, falls_asleep};
use super::{Dice, assert_law, assert_law_and_for};

/// Most of its parts are cylinders. They may roll far, so the floor is wide. Returns their size.
fn throw(scene: &mut Contraption<D3>, dice: &mut Dice, most: usize) -> f32 {
    let (parts, size) = thrown(dice, &[Form::Box], most);
    let floor = Shape3::cuboid(glam::Vec3::new(100.0 * size.sqrt(), 1.0, 100.0 * size.sqrt())).unwrap();
    scene.stage.add(Mode::Static, &floor, [0.0, -1.0, 0.0]);
    scene.add(&parts);
    for (&id, part) in scene.ids.iter().zip(&parts).filter(|(_, part)| part.friction > 0.4) {
        let cylinder = Shape3::cylinder(0.5 * part.size.x.min(part.size.z), part.size.y).unwrap();
        let mut body = scene.stage.body(id);
        body.clear_shapes();
        body.add_shape(cylinder, 0, Transform::IDENTITY, false).unwrap();
    }
    size
}

#[test]
fn dropped_cylinders_gain_no_energy() {
    assert_law(40, |dice, most| {
        let mut scene = Contraption::empty(dice.time_step(), 9.8);
        let size = throw(&mut scene, dice, most);
        energy_never_rises(&mut scene, 3.0 * size.sqrt().min(1.0), 0.0)
    });
}

#[test]
fn cylinders_come_to_rest() {
    // In the rare ones, a rim rocks on another, or the solver's errors feed a slow roll.
    assert_law_and_for(10, &[344, 519, 1057, 1227, 2386, 5089], |dice, most| {
        let mut scene = damped(dice.time_step());
        let size = throw(&mut scene, dice, most);
        falls_asleep(&mut scene, size)
    });
}
