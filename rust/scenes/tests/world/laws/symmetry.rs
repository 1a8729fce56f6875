//! What must not change a result: a mirror, strangers, the world's past, and in the limit the tick rate.

use glam::Vec3;
use impetus_dynamics::{Mode, Simulate};

use super::contraption::{Contraption, FORMS, Form, JOINTS, Part, Tie, line, thrown};
use super::{assert_law, ensure};

in_both_dimensions!(
    a_mirrored_scene_mirrors,
    strangers_and_the_past_change_no_bit,
    a_stranger_changes_no_bit_of_the_least_slip,
    results_converge_with_the_tick_rate
);

/// Of the parts' centres, weighted by their masses.
fn distance<D: Simulate>(scene: &Contraption<D>, others: impl Iterator<Item = Vec3>) -> f32 {
    let apart = scene.centres().into_iter().zip(others).map(|(own, other)| f64::from(own.distance(other)));
    (apart.zip(scene.masses()).map(|(apart, mass)| apart * mass).sum::<f64>() / scene.masses().sum::<f64>())
        as f32
}

/// It is judged soon after the landing, since a tumble amplifies any rounding. A scene that is on the edge between two
/// outcomes has no mirror image to compare with. Throws that differ by the solver's tolerance show that.
fn a_mirrored_scene_mirrors<D: Simulate>() {
    assert_law(40, |dice, most| {
        let (dt, (parts, size)) = (dice.time_step(), thrown(dice, FORMS, most));
        let run = |change: &mut dyn FnMut(Part) -> Part| {
            let mut scene = Contraption::<D>::empty(dt, 9.8);
            scene.add_floor(size);
            scene.add(&Vec::from_iter(parts.iter().copied().map(change)));
            scene.stage.run(scene.steps_in(0.8 * size.sqrt().min(2.0)));
            scene
        };
        let (one, other) = (run(&mut |part| part), run(&mut Part::mirrored));
        let apart =
            distance(&one, other.centres().into_iter().map(|at| at * Vec3::new(-1.0, 1.0, 1.0))) / size;
        let mut is_on_edge = || {
            (0..64).any(|_| {
                let mut nudge = |part: Part| part.velocity + dice.vector(0.005 * part.velocity.length());
                let twin = run(&mut |part| Part { velocity: nudge(part), ..part });
                distance(&one, twin.centres().into_iter()) / size > apart
            })
        };
        ensure(apart < 0.1 || is_on_edge(), || format!("they are {apart} of {size} apart, step {dt}"))
    });
}

fn strangers_and_the_past_change_no_bit<D: Simulate>() {
    assert_law(12, |dice, most| {
        let (dt, bounce, (mut parts, size)) =
            (dice.time_step(), dice.pick(&[0.0, 0.4]), thrown(dice, FORMS, most));
        parts.iter_mut().for_each(|part| part.bounce = bounce);
        let [mut alone, mut busy] = [(); 2].map(|()| Contraption::<D>::empty(dt, 9.8));
        let strangers = (0..dice.count(1, 6)).map(|index| (1000.0 + 600.0 * index as f32) * size);
        for x in Vec::from_iter(strangers) {
            let slab = busy.stage.cuboid([500.0 * size, 2.0 * size, 500.0 * size]);
            busy.stage.add(Mode::Static, &slab, [x, -size, 0.0]);
            let (others, their_size) = thrown(dice, FORMS, 8);
            let place = |at: Vec3| at * (size / their_size) + Vec3::X * x;
            let placed = |part: Part| Part {
                at: place(part.at),
                anchor: place(part.anchor),
                size: part.size * (size / their_size),
                ..part
            };
            busy.add(&Vec::from_iter(others.into_iter().map(placed)));
            busy.stage.run(dice.count(0, 9));
        }
        for _ in 0..busy.ids.len() / 2 {
            let id = busy.ids.swap_remove(dice.count(0, busy.ids.len() - 1));
            busy.stage.world.remove(id);
        }
        busy.ids.clear();
        let [alone, busy] = [&mut alone, &mut busy].map(|scene| {
            scene.add_floor(size);
            scene.add(&parts);
            scene.stage.run(150).validate_fully();
            let state =
                |&id| (*scene.stage.world.body(id).transform(), scene.stage.world.body(id).is_sleeping());
            Vec::from_iter(scene.ids.iter().map(state))
        });
        ensure(alone == busy, || format!("it ends elsewhere, size {size}"))
    });
}

/// A ball has one contact point, and shares its batch with a box that has more. It slips by next to nothing.
fn a_stranger_changes_no_bit_of_the_least_slip<D: Simulate>() {
    assert_law(40, |dice, _| {
        let (dt, ball) = (dice.time_step(), Part::random(dice, &[Form::Ball], 1.0, 1.0));
        let slip = dice.vector(1.0) * Vec3::new(1.0, 0.0, 1.0) * 0.1_f32.powi(dice.count(15, 30) as i32);
        let ball = Part { at: Vec3::Y * 0.5 * ball.size.x, spin: Vec3::Y + slip, ..ball };
        let stranger = Part { form: Form::Box, size: Vec3::ONE, at: Vec3::new(5.0, 0.5, 0.0), ..ball };
        let [alone, busy] = [1, 2].map(|count| {
            let mut scene = Contraption::<D>::empty(dt, 9.8);
            scene.add_floor(1.0);
            scene.add(&[ball, stranger][..count]);
            Vec::from_iter((0..10).map(|_| scene.stage.run(1).body(scene.ids[0]).velocity()))
        });
        ensure(alone == busy, || format!("{alone:?} alone, and {busy:?} beside it"))
    });
}

/// A linkage falls for half the time in which it would reach its own length. The scheme is of the first order, so
/// four times the ticks should leave a quarter of the error. That holds only once a step is shorter than the motion's
/// own times, so one that buckles or collides faster is judged at higher rates.
fn results_converge_with_the_tick_rate<D: Simulate>() {
    assert_law(20, |dice, most| {
        let (size, ratio) = (dice.between(0.3, 2.0), dice.pick(&[3.0, 30.0, 1000.0]));
        let parts = Vec::from_iter((0..dice.count(1, 8)).map(|_| Part::random(dice, FORMS, size, ratio)));
        let mut parts = line(dice, parts, JOINTS, Vec3::ZERO);
        (parts[0].tie, parts[0].velocity) = (dice.pick(&[Tie::Pin, Tie::Hinge]), dice.vector(0.5));
        let converges = |haste: f32| {
            let [coarse, fine, finest] = [30.0, 120.0, 960.0].map(|rate| {
                let mut scene = Contraption::<D>::empty(1.0 / (rate * haste), 9.8);
                scene.add(&parts[..most.min(parts.len())]);
                scene.stage.forbid_sleep();
                scene.stage.run(scene.steps_in(0.2));
                scene
            });
            let [far, near] =
                [coarse, fine].map(|scene| distance(&scene, finest.centres().into_iter()) / size);
            ensure(near < 0.5 * far + 0.005 / haste, || format!("its error goes from {far} to {near}"))
        };
        converges(1.0).or_else(|_| converges(4.0))
    });
}
