//! Buoyancy and drag, at any density and mass.

use glam::Vec3;
use impetus_dynamics::{BodyId, Density, Fluid, Mode, Simulate};
use impetus_geometry::{Linear, Shape};

use super::contraption::{Contraption, FORMS, Form, Part, Tie, thrown};
use super::{Dice, assert_law, assert_law_and_for, ensure};

in_both_dimensions!(
    drag_only_takes_energy,
    nothing_leaps_higher_than_it_fell,
    a_floater_sleeps_at_its_draft,
    only_what_is_inside_an_area_is_lifted,
    a_load_sinks_a_raft_by_its_weight,
    a_fall_ends_at_the_terminal_speed,
    a_contraption_in_a_fluid_stays_calm,
);

const G: f32 = 9.8;

/// Fills all below y = 0. `density` is in kg/m³, or in 2D kg/m².
fn flood<D: Simulate>(
    scene: &mut Contraption<D>,
    density: f32,
    [drag, viscous_drag, lift]: [f32; 3],
) -> BodyId {
    let sea = D::Shape::boundary(scene.stage.vector([0.0, 1.0, 0.0]).normalize_or_zero(), 0.0).unwrap();
    let area = scene.stage.add(Mode::Area, &sea, [0.0; 3]);
    let density = Density::Absolute(density / scene.stage.scale.powi(D::AXES as i32));
    let fluid = Fluid { density, drag, viscous_drag, lift, flow: D::Vector::ZERO, has_waves: false };
    scene.stage.world.set_fluid(area, 1, Some(fluid)).unwrap();
    area
}

fn volume_of<D: Simulate>(scene: &mut Contraption<D>, index: usize) -> f32 {
    let (scale, body) = (scene.stage.scale, scene.stage.body(scene.ids[index]));
    body.collider().enabled().map(|slot| slot.shape().mass_properties().volume).sum::<f32>()
        / scale.powi(D::AXES as i32)
}

fn any_resistance(dice: &mut Dice) -> [f32; 3] {
    [dice.pick(&[0.0, 0.1, 1.0]), dice.pick(&[0.0, 1.0, 100.0]), dice.pick(&[0.0, 0.0, 1.0])]
}

fn drag_only_takes_energy<D: Simulate>() {
    assert_law(100, |dice, _| {
        let (mut scene, size) = (Contraption::<D>::empty(dice.time_step(), 0.0), dice.size());
        let (density, [_, viscous_drag, lift]) = (dice.spread(0.001, 20_000.0), any_resistance(dice));
        flood(&mut scene, density, [1.0, viscous_drag, lift]);
        let (part, mass) = (Part::random(dice, FORMS, size, 1.0), dice.spread(1e-3, 1e4));
        let (velocity, spin) = (dice.vector(20.0 * size.sqrt()), dice.vector(5.0));
        scene.add(&[Part { at: Vec3::Y * -100.0 * size.max(1.0), mass, velocity, spin, ..part }]);
        scene.stage.forbid_sleep();
        let (first, mut lowest) = (scene.kinetic_energy(), f64::INFINITY);
        for step in 0..100 {
            let energy = scene.kinetic_energy();
            ensure(energy <= 1.01 * lowest + 1e-6 * first, || {
                format!("{energy} after {lowest} in step {step}")
            })?;
            lowest = lowest.min(energy);
            scene.stage.run(1);
        }
        Ok(())
    });
}

fn nothing_leaps_higher_than_it_fell<D: Simulate>() {
    // In the rare ones, a body a million times lighter than the fluid lands on a corner.
    assert_law_and_for(100, &[802, 2981, 5885, 6735], |dice, _| {
        let (mut scene, size) = (Contraption::<D>::empty(dice.time_step(), G), dice.size());
        let (density, resistance) = (dice.spread(0.001, 20_000.0), any_resistance(dice));
        flood(&mut scene, density, resistance);
        let (part, mass) = (Part::random(dice, FORMS, size, 1.0), dice.spread(1e-3, 1e4));
        let height = dice.between(1.0, 4.0) * size;
        scene.add(&[Part { at: Vec3::Y * height, mass, spin: dice.vector(0.1 / size.sqrt()), ..part }]);
        scene.stage.forbid_sleep();
        for step in 0..scene.steps_in(5.0 * size.sqrt().min(2.0)) {
            scene.stage.run(1);
            let share = scene.centres()[0].y / height;
            ensure(share < 1.05, || {
                format!("{share} of it in step {step}, size {size}, density {density}, mass {mass}")
            })?;
        }
        Ok(())
    });
}

/// A crate reaches over the sides and through the bottom of a tank, which may be made of two areas.
fn only_what_is_inside_an_area_is_lifted<D: Simulate>() {
    assert_law(60, |dice, _| {
        // The step is so short that the crate stays where it is.
        let (mut scene, size) = (Contraption::<D>::empty(1e-3, G), dice.spread(0.1, 3.0));
        let half = (Vec3::splat(0.8) + dice.vector(0.6)) * size;
        let part = Part {
            at: dice.vector(1.0) * (half + 0.2 * size),
            ..Part::random(dice, &[Form::Box], size, 1.0)
        };
        scene.add(&[part]);
        let density = Density::Relative(1.0);
        let fluid = Fluid {
            density,
            drag: 0.0,
            viscous_drag: 0.0,
            lift: 0.0,
            flow: D::Vector::ZERO,
            has_waves: false,
        };
        let seam =
            if dice.chance(0.5) { part.at.x.clamp(-0.5 * half.x, 0.5 * half.x) + 0.1 * size } else { half.x };
        for [from, to] in [[-half.x, seam], [seam, half.x]].into_iter().filter(|[from, to]| from < to) {
            let tank = scene.stage.cuboid((2.0 * half).with_x(to - from).into());
            let area = scene.stage.add(Mode::Area, &tank, [0.5 * (from + to), 0.0, 0.0]);
            scene.stage.world.set_fluid(area, 1, Some(fluid)).unwrap();
        }
        let inside =
            ((part.at + 0.5 * part.size).min(half) - (part.at - 0.5 * part.size).max(-half)) / part.size;
        let expected: f32 = inside.max(Vec3::ZERO).to_array()[..D::AXES].iter().product();
        scene.stage.run(1);
        let lifted = 1.0 + scene.stage.velocity(scene.ids[0]).y / (G * scene.stage.dt);
        ensure((lifted - expected).abs() < 0.02, || {
            format!("{lifted} of it is lifted, and {expected} is inside")
        })
    });
}

fn a_floater_sleeps_at_its_draft<D: Simulate>() {
    // The rare ones have a draft of a fraction of a millimetre.
    assert_law_and_for(40, &[1904, 2790], |dice, _| {
        let (mut scene, size) = (Contraption::<D>::empty(dice.time_step(), G), dice.spread(0.1, 3.0));
        let (part, share) = (Part::random(dice, FORMS, size, 1000.0), dice.spread(0.002, 0.9));
        scene.add(&[Part { at: dice.vector(size), spin: dice.vector(1.0), ..part }]);
        let density = part.mass / (share * volume_of(&mut scene, 0));
        // Viscous drag acts on the wet share.
        let area = flood(&mut scene, density, [1.0, 2.0 / share, 0.0]);
        scene.stage.run(scene.steps_in(40.0));
        let wet = scene.stage.world.submerged_share(area, scene.ids[0]);
        let is_asleep = scene.stage.body(scene.ids[0]).is_sleeping();
        ensure(is_asleep && (wet - share).abs() < 0.03 * share + 0.001, || {
            format!("{wet} for {share}, asleep {is_asleep}")
        })
    });
}

/// However light the raft is against its load.
fn a_load_sinks_a_raft_by_its_weight<D: Simulate>() {
    assert_law(20, |dice, _| {
        let (mut scene, load) = (Contraption::<D>::empty(dice.time_step(), G), dice.spread(10.0, 600.0));
        let [raft, crate_] = [(); 2].map(|()| Part::random(dice, &[Form::Box], 1.0, 1.0));
        let (mass, area) = (dice.spread(0.5, 100.0), if D::AXES == 2 { 3.0 } else { 9.0 });
        scene.add(&[Part { size: Vec3::new(3.0, 0.5, 3.0), at: Vec3::Y * 0.25, mass, ..raft }]);
        scene.add(&[Part { size: Vec3::splat(0.5), at: Vec3::Y * 0.75, mass: load, ..crate_ }]);
        flood(&mut scene, 1000.0, [1.0, 1.0, 0.0]);
        scene.stage.forbid_sleep();
        scene.stage.run(scene.steps_in(18.0));
        let drafts = Vec::from_iter((0..scene.steps_in(2.0)).map(|_| {
            scene.stage.run(1);
            0.25 - scene.centres()[0].y
        }));
        let (draft, expected) =
            (drafts.iter().sum::<f32>() / drafts.len() as f32, (mass + load) / (1000.0 * area));
        // A drag of ½ ρ A v² on the way down leaves a bob of at most 3 π d / ω t at the draft d, where ω² = g / d.
        let most = 3.0 * std::f32::consts::PI * expected / ((G / expected).sqrt() * 18.0);
        let bob = drafts.iter().map(|now| (now - draft).abs()).fold(0.0, f32::max);
        ensure((draft - expected).abs() < 0.05 * expected + 1e-3 && bob < most + 1e-3, || {
            format!("{draft} for {expected}, with a bob of {bob} for {most}, mass {mass}")
        })
    });
}

/// Of a ball, alone or with a heavy pellet welded into it.
fn a_fall_ends_at_the_terminal_speed<D: Simulate>() {
    assert_law(40, |dice, _| {
        let (mut scene, size) = (Contraption::<D>::empty(dice.time_step(), G), dice.spread(0.05, 5.0));
        let (part, speed) = (Part::random(dice, &[Form::Ball], size, 1000.0), dice.spread(0.05, 10.0));
        let at = Vec3::Y * -2.0 * size;
        let pellet =
            Part { size: part.size * 0.01, mass: 100.0 * part.mass, tie: Tie::Weld, anchor: at, at, ..part };
        let parts = &[Part { at, ..part }, pellet][..dice.count(1, 2)];
        scene.add(parts);
        let (mass, width): (f32, _) = (parts.iter().map(|part| part.mass).sum(), part.size.x);
        let outline = if D::AXES == 2 { width } else { std::f32::consts::FRAC_PI_4 * width * width };
        let area = outline * (1.0 + 0.01_f32.powi(D::AXES as i32 - 1) * (parts.len() - 1) as f32);
        let volume: f32 = (0..parts.len()).map(|index| volume_of(&mut scene, index)).sum();
        let density = mass * G / (0.5 * area * speed * speed + G * volume);
        flood(&mut scene, density, [1.0, 0.0, 0.0]);
        scene.stage.forbid_sleep();
        // It nears that speed as tanh(t / τ), and a slow one does not get there in the steps that a test can afford.
        let tau = 2.0 * mass / (density * area * speed);
        let steps = scene.steps_in(3.0 * tau + 1.0).min(30_000);
        let due = speed * (steps as f32 * scene.stage.dt / tau).tanh();
        scene.stage.run(steps);
        let share = -scene.stage.velocity(scene.ids[0]).y / due;
        ensure((share - 1.0).abs() < 0.03, || {
            format!("{share} of {speed}, size {size}, {} parts", parts.len())
        })
    });
}

/// It falls from above the surface, so it has the energy of no more than that height.
fn a_contraption_in_a_fluid_stays_calm<D: Simulate>() {
    // In the rare ones, lift without drag spins a part up, and a very light one lands on a corner.
    assert_law_and_for(150, &[8349, 8742], |dice, most| {
        let mut scene = Contraption::<D>::empty(dice.time_step(), G);
        let (density, resistance) = (dice.spread(0.001, 20_000.0), any_resistance(dice));
        let (parts, size) = thrown(dice, FORMS, most);
        flood(&mut scene, density, resistance);
        scene.add(&parts);
        scene.stage.forbid_sleep();
        let energy = |scene: &Contraption<D>| {
            // A velocity is that of the middle of the last step. With the height of its end, even a free flight would
            // seem to gain m g v dt between its fall and its rise.
            let rises = scene.ids.iter().map(|&id| 0.5 * scene.stage.velocity(id).y * scene.stage.dt);
            let heights = scene.centres().into_iter().zip(rises).map(|(at, rise)| at.y - rise);
            let weights = scene.masses().zip(heights).map(|(mass, height)| mass * f64::from(G * height));
            scene.kinetic_energy() + weights.sum::<f64>()
        };
        let first = energy(&scene);
        for step in 0..scene.steps_in(4.0 * size.sqrt().min(2.0)) {
            scene.stage.run(1);
            let share = energy(&scene) / first;
            ensure(share < 1.05, || format!("{share} of it in step {step}, size {size}, density {density}"))?;
        }
        Ok(())
    });
}
