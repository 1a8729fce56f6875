//! Energy and momentum.

use glam::Vec3;
use impetus_dynamics::{MAX_SPEED, Mode, Simulate};

use super::contraption::{Contraption, FORMS, Form, JOINTS, Part, TIES, Tie, line, thrown};
use super::{Dice, assert_law, assert_law_and_for, ensure};

const G: f32 = 9.8;

in_both_dimensions!(
    what_is_dropped_gains_no_energy,
    what_bounces_gains_no_energy,
    what_hangs_gains_no_energy,
    momentum_is_kept_even_from_an_overlap,
    angular_momentum_is_kept,
    elastic_energy_is_kept,
    a_whirling_pair_keeps_its_speed,
);

/// A body's velocity is that of the middle of its last step, so its height above `floor` counts from there too. It is
/// also a mean, which has too little energy if it turns sharply within the step. So no single step sets the level.
pub fn energy_never_rises<D: Simulate>(
    scene: &mut Contraption<D>,
    seconds: f32,
    floor: f32,
) -> Result<(), String> {
    scene.stage.forbid_sleep();
    // The energy of any stepped swing ripples by that of one step's fall.
    let ripple = 0.5 * scene.masses().sum::<f64>() * f64::from(G * scene.stage.dt).powi(2);
    let (mut before, mut lowest, mut first) = (scene.centres(), f64::INFINITY, None);
    let mut last = f64::NEG_INFINITY;
    for step in 0..scene.steps_in(seconds) {
        scene.stage.run(1);
        let now = scene.centres();
        let heights =
            before.iter().zip(&now).map(|(before, now)| f64::from(0.5 * (before.y + now.y) - floor));
        let potential: f64 =
            heights.zip(scene.masses()).map(|(height, mass)| mass * f64::from(G) * height).sum();
        let energy = potential + scene.kinetic_energy();
        let rise = (energy - lowest - ripple) / *first.get_or_insert(energy);
        ensure(rise <= 0.05, || format!("it has gained {rise:.3} in step {step} of {} s", scene.stage.dt))?;
        (before, lowest, last) = (now, lowest.min(energy.max(last)), energy);
    }
    Ok(())
}

fn what_is_dropped_gains_no_energy<D: Simulate>() {
    assert_law(40, |dice, most| {
        let (mut scene, is_locked) = (Contraption::<D>::empty(dice.time_step(), G), dice.chance(0.3));
        let (parts, size) = thrown(dice, FORMS, most);
        scene.add_floor(size);
        scene.add(&parts);
        if is_locked {
            scene.lock_to_plane();
        }
        energy_never_rises(&mut scene, 3.0 * size.sqrt().min(1.0), 0.0)
            .map_err(|fault| format!("{fault}, size {size}"))
    });
}

/// A spinning contraption rattles between two walls, without gravity.
fn what_bounces_gains_no_energy<D: Simulate>() {
    assert_law(40, |dice, most| {
        let (mut scene, (parts, size)) =
            (Contraption::<D>::empty(dice.time_step(), 0.0), thrown(dice, FORMS, most));
        let (bounce, spin) = (dice.pick(&[0.5, 1.0, 1.0]), dice.vector(1.0 / size.sqrt().max(0.5)));
        let friction = dice.pick(&[0.0, 1.0]);
        let lively = |&part: &Part| {
            let velocity = part.velocity + spin.cross(part.at - parts[0].at);
            Part { bounce, friction: friction * part.friction, spin, velocity, ..part }
        };
        scene.add_floor(size);
        let ceiling = scene.stage.cuboid([400.0 * size, 2.0 * size, 400.0 * size]);
        scene.stage.add(Mode::Static, &ceiling, [0.0, parts[parts.len() - 1].at.y + 3.0 * size, 0.0]);
        scene.add(&Vec::from_iter(parts.iter().map(lively)));
        scene.stage.forbid_sleep();
        let first = scene.kinetic_energy();
        (0..scene.steps_in(4.0 * size.sqrt().min(1.0))).try_for_each(|step| {
            scene.stage.run(1);
            let kept = scene.kinetic_energy() / first;
            ensure(kept < 1.05, || {
                format!("it has {kept} in step {step} of {} s, size {size}", scene.stage.dt)
            })
        })
    });
}

/// A line of parts, each jointed to the last and the first to the world, is let go.
fn hanging(dice: &mut Dice, size: f32, most: usize) -> Vec<Part> {
    let ratio = dice.pick(&[3.0, 30.0, 1000.0]);
    let parts = Vec::from_iter((0..dice.count(1, 8)).map(|_| Part::random(dice, FORMS, size, ratio)));
    let mut parts = line(dice, parts, JOINTS, Vec3::ZERO);
    (parts[0].tie, parts[0].velocity) = (dice.pick(JOINTS), dice.vector(0.3 * size.sqrt()));
    parts.into_iter().take(most).collect()
}

fn what_hangs_gains_no_energy<D: Simulate>() {
    // In the rare ones, tiny links fall into each other, a whip cracks, only the move meets a limit, or a loop locks.
    assert_law_and_for(40, &[868, 1406, 4573, 4617, 5029, 6756, 7562, 8176], |dice, most| {
        let (mut scene, size) = (Contraption::<D>::empty(dice.time_step(), G), dice.size());
        let parts = hanging(dice, size, most);
        scene.add(&parts);
        let floor = -size * parts.len() as f32;
        energy_never_rises(&mut scene, 3.0 * size.sqrt().min(1.0), floor)
            .map_err(|fault| format!("{fault}, size {size}"))
    });
}

fn momentum_is_kept_even_from_an_overlap<D: Simulate>() {
    // In the rare ones, a body is wedged between others that are jointed.
    assert_law_and_for(40, &[605, 1475, 7585, 7622, 9138, 9354, 14527], |dice, most| {
        let (mut scene, size) = (Contraption::<D>::empty(dice.time_step(), 0.0), dice.size());
        let (spread, ratio) = (dice.between(0.2, 2.0) * size, dice.pick(&[3.0, 1000.0]));
        let parts = (0..dice.count(3, 8)).map(|index| {
            let (part, at) = (Part::random(dice, FORMS, size, ratio), dice.vector(spread));
            let tie = if index > 0 && dice.chance(0.3) { dice.pick(JOINTS) } else { Tie::None };
            Part {
                at,
                anchor: at,
                velocity: dice.vector(2.0 * size) - 3.0 * at,
                bounce: dice.between(0.0, 1.0),
                tie,
                ..part
            }
        });
        scene.add(&Vec::from_iter(parts.take(most)));
        scene.stage.forbid_sleep();
        let ([(before, scale), _], energy) = (scene.momenta(), scene.kinetic_energy());
        scene.stage.run(scene.steps_in(1.0));
        let (change, gain) = (scene.momenta()[0].0.distance(before) / scale, scene.kinetic_energy() / energy);
        ensure(change < 1e-3 && gain < 1.05, || format!("it changes by {change}, with {gain} of the energy"))
    });
}

fn angular_momentum_is_kept<D: Simulate>() {
    assert_law(40, |dice, most| {
        let (mut scene, size) = (Contraption::<D>::empty(dice.time_step(), 0.0), dice.size());
        let ratio = dice.pick(&[3.0, 30.0, 1000.0]);
        let parts = Vec::from_iter((0..dice.count(2, 8)).map(|_| Part::random(dice, FORMS, size, ratio)));
        let (mut parts, spin) = (line(dice, parts, TIES, Vec3::ZERO), dice.vector(1.0));
        for part in &mut parts {
            (part.velocity, part.spin) = (spin.cross(part.at) + dice.vector(0.3 * size), spin);
        }
        scene.add(&parts[..most.min(parts.len())]);
        scene.stage.forbid_sleep();
        let [_, (before, scale)] = scene.momenta();
        scene.stage.run(scene.steps_in(2.0));
        let change = scene.momenta()[1].0.distance(before) / scale;
        ensure(change < 0.02, || format!("it changes by {change}, size {size}, step {}", scene.stage.dt))
    });
}

/// A shot into a rack of smooth bodies, which all but touch.
fn elastic_energy_is_kept<D: Simulate>() {
    assert_law(40, |dice, most| {
        let (mut scene, size) = (Contraption::<D>::empty(dice.time_step(), 0.0), dice.size());
        let (forms, ratio) = (dice.pick(&[&[Form::Ball][..], FORMS]), dice.pick(&[1.0, 10.0, 1000.0]));
        let pitch = size * (1.0 + dice.spread(0.001, 0.3));
        let parts = (0..dice.count(2, 8)).map(|index| {
            let part = Part { bounce: 1.0, friction: 0.0, ..Part::random(dice, forms, size, ratio) };
            let part = if part.form == Form::Ball { Part { size: Vec3::splat(size), ..part } } else { part };
            match index.checked_sub(1) {
                Some(index) => {
                    Part { at: Vec3::new((index % 3) as f32, (index / 3) as f32, 0.0) * pitch, ..part }
                }
                None => {
                    let at = (dice.vector(0.4) - 2.5 * Vec3::X) * size;
                    Part { at, velocity: Vec3::X * dice.between(4.0, 12.0) * size.max(0.2), ..part }
                }
            }
        });
        scene.add(&Vec::from_iter(parts.take(most)));
        scene.stage.forbid_sleep();
        let before = scene.kinetic_energy();
        scene.stage.run(scene.steps_in(1.0));
        let kept = scene.kinetic_energy() / before;
        ensure((kept - 1.0).abs() < 0.02, || format!("it keeps {kept}, size {size}, step {}", scene.stage.dt))
    });
}

/// A pin does no work. Up to a third of a radian in a step.
fn a_whirling_pair_keeps_its_speed<D: Simulate>() {
    assert_law(20, |dice, _| {
        let (mut scene, size) = (Contraption::<D>::empty(dice.time_step(), 0.0), dice.size());
        let (spin, arm) = (dice.between(0.03, 0.34) / scene.stage.dt, dice.between(0.6, 3.0) * size);
        // The lighter one circles at up to twice the arm, and has their common drift on top.
        let spin = Vec3::Z * spin.min(MAX_SPEED / (3.0 * arm));
        let parts = [(-arm, Tie::None), (arm, dice.pick(&[Tie::Pin, Tie::Hinge]))].map(|(x, tie)| {
            let (part, at) = (Part::random(dice, &[Form::Ball, Form::Box], size, 3.0), Vec3::X * x);
            Part { at, velocity: spin.cross(at), spin, tie, ..part }
        });
        scene.add(&parts);
        scene.stage.forbid_sleep();
        let before = scene.kinetic_energy();
        scene.stage.run(300);
        let kept = (scene.kinetic_energy() / before).sqrt();
        ensure((0.95..1.03).contains(&kept), || {
            format!("it keeps {kept}, at {} a step, arm {}", spin.z * scene.stage.dt, arm / size)
        })
    });
}
