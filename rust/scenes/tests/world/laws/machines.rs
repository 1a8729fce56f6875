//! Ropes, pulleys, gears, and joints that break.

use glam::Vec3;
use impetus_dynamics::{BodyId, JointId, Mechanism, Mode, Pulley, Rope, Simulate, Strength, Twist, Wheel};
use impetus_geometry::{Linear, Pose};
use impetus_scenes::Stage;

use super::contraption::Contraption;
use super::{assert_law, assert_law_and_for, ensure};

const G: f32 = 9.8;

in_both_dimensions!(
    ropes_do_not_stretch_at_any_ratio_of_masses,
    atwoods_machine_follows_its_masses,
    a_gear_train_has_the_inertia_of_its_ratios,
    gears_keep_their_phase_and_their_carriers_momentum,
    a_joint_passes_no_more_than_its_strength,
    a_new_bridge_bears_little_more_than_its_weight_asks,
    machines_replay_bit_for_bit,
);

fn add_ball<D: Simulate>(scene: &mut Contraption<D>, at: Vec3, radius: f32, mass: f32) -> BodyId {
    let id = scene.stage.add(Mode::Rigid, &scene.stage.ball(radius), at.into());
    scene.stage.body(id).set_mass(mass).unwrap();
    scene.stage.body(id).set_filter(impetus_dynamics::Filter { layer: 0, mask: 0 });
    scene.ids.push(id);
    id
}

fn add<D: Simulate>(stage: &mut Stage<D>, ends: [Option<BodyId>; 2], mechanism: Mechanism<D>) -> JointId {
    stage.world.add_mechanism(ends, (mechanism, false), 0).unwrap()
}

/// About z, through the wheel's centre.
fn add_axle<D: Simulate>(stage: &mut Stage<D>, carrier: Option<BodyId>, wheel: BodyId) -> JointId {
    let pivot = stage.world.body(wheel).pose();
    let on_carrier = carrier.map_or(pivot, |id| pivot.relative_to(&stage.world.body(id).pose()));
    add(stage, [carrier, Some(wheel)], Mechanism::Wheel(Wheel::free([on_carrier, Pose::IDENTITY])))
}

fn add_gear<D: Simulate>(stage: &mut Stage<D>, partners: [JointId; 2], ratio: f32) -> JointId {
    let gear = add(stage, [None; 2], Mechanism::Gear { ratio: ratio.into() });
    stage.world.set_partners(gear, partners);
    gear
}

fn spin_of<D: Simulate>(stage: &Stage<D>, id: BodyId) -> f32 {
    stage.world.body(id).velocity().angular.dot(stage.about_z(1.0))
}

fn inertia_of<D: Simulate>(stage: &Stage<D>, id: BodyId) -> f32 {
    D::apply_inertia(stage.world.body(id).inertia(), stage.about_z(1.0)).dot(stage.about_z(1.0))
}

/// Light knots carry a heavy load, which swings down from a lean or drops into slack ropes.
fn ropes_do_not_stretch_at_any_ratio_of_masses<D: Simulate>() {
    // In the rare ones, knots zigzag ever faster, and a jerk pulls one out of a kink.
    assert_law_and_for(40, &[982, 6347, 8631], |dice, most| {
        let mut scene = Contraption::<D>::empty(dice.time_step(), G);
        let (count, length, load) =
            (dice.count(1, 6).min(most), dice.spread(0.7, 5.0), dice.spread(1.0, 10_000.0));
        let (lean, slack) = (dice.between(0.0, 1.5), dice.pick(&[1.0, 1.0, 0.9]));
        let mut upper = None;
        for index in 1..=count {
            let at = Vec3::new(lean.sin(), -lean.cos(), 0.0) * (index as f32 * length * slack);
            let id = add_ball(&mut scene, at, 0.1, if index == count { load } else { 1.0 });
            let rope = Rope::new([D::Vector::ZERO; 2], length * scene.stage.scale);
            add(&mut scene.stage, [upper.replace(id), Some(id)], Mechanism::Rope(rope));
        }
        let height_of = |scene: &Contraption<D>| {
            let moment: f64 =
                scene.masses().zip(scene.centres()).map(|(mass, centre)| mass * f64::from(centre.y)).sum();
            (moment / scene.masses().sum::<f64>()) as f32
        };
        let start = height_of(&scene);
        (0..scene.steps_in(4.0)).try_for_each(|step| {
            scene.stage.run(1);
            let centres = scene.centres();
            let uppers = std::iter::once(&Vec3::ZERO).chain(&centres);
            let longest = uppers.zip(&centres).map(|(a, b)| a.distance(*b) / length).fold(0.0, f32::max);
            let height = (height_of(&scene) - start) / (count as f32 * length);
            ensure(longest < 1.01 && height < 0.03, || {
                let dt = scene.stage.dt;
                format!("{longest} long and {height} too high in step {step} of {dt} s: {count} × {length} m, {load} kg, {slack}")
            })
        })
    });
}

fn atwoods_machine_follows_its_masses<D: Simulate>() {
    // In the rare one, the rope's length is rounded to less than its limit.
    assert_law_and_for(20, &[4628], |dice, _| {
        let mut scene = Contraption::<D>::empty(dice.time_step(), G);
        let (ratio, masses) = (dice.spread(0.3, 3.0), [0; 2].map(|_| dice.spread(1.0, 10_000.0)));
        let ids =
            [0, 1].map(|side| add_ball(&mut scene, Vec3::new(side as f32, -30.0, 0.0), 0.2, masses[side]));
        let (pivots, length) =
            ([0.0, 1.0].map(|x| scene.stage.vector([x, 0.0, 0.0])), 30.0 * scene.stage.scale);
        let pulley = Pulley { anchors: [D::Vector::ZERO; 2], pivots, ratio, length: length * (1.0 + ratio) };
        let joint = add(&mut scene.stage, ids.map(Some), Mechanism::Pulley(pulley));
        scene.stage.forbid_sleep();
        let steps = scene.steps_in(1.0);
        let force = scene.stage.run(steps).joint_load(joint).linear.length() / scene.stage.scale;
        let tension = G * (1.0 + ratio) / (1.0 / masses[0] + ratio * ratio / masses[1]);
        let (speed, expected) =
            (scene.stage.velocity(ids[0]).y, (tension / masses[0] - G) * steps as f32 * scene.stage.dt);
        ensure((speed - expected).abs() < 0.02 && (force / (ratio * tension) - 1.0).abs() < 0.01, || {
            format!("it rises at {speed}, not {expected}, and pulls with {force}, not {}", ratio * tension)
        })
    });
}

/// A torque on any one wheel turns them all.
fn a_gear_train_has_the_inertia_of_its_ratios<D: Simulate>() {
    // In the rare one, slow wheels stand between fast ones.
    assert_law_and_for(20, &[453], |dice, most| {
        let mut scene = Contraption::<D>::empty(dice.time_step(), G);
        let (mut rates, mut last) = (vec![1.0], None);
        for index in 0..dice.count(2, 24).min(3 * most) {
            let wheel = add_ball(&mut scene, Vec3::X * index as f32, 0.4, dice.spread(1.0, 10.0));
            let axle = add_axle(&mut scene.stage, None, wheel);
            if let Some(before) = last.replace(axle) {
                rates.push(dice.spread(0.2, 5.0) * dice.pick(&[-1.0, 1.0]));
                add_gear(&mut scene.stage, [before, axle], -rates[index] / rates[index - 1]);
            }
        }
        let (stage, driven) = (&mut scene.stage, dice.count(1, rates.len()) - 1);
        let inertia: f32 =
            scene.ids.iter().zip(&rates).map(|(&id, rate)| inertia_of(stage, id) * rate * rate).sum();
        let torque = Twist::new(D::Vector::ZERO, stage.about_z(4.0 * inertia / rates[driven]));
        stage.body(scene.ids[driven]).set_constant_force(torque).unwrap();
        let steps = (0.5 / stage.dt) as usize;
        stage.run(steps).validate();
        scene.ids.iter().zip(&rates).try_for_each(|(&id, rate)| {
            let share = spin_of(stage, id) / (4.0 * steps as f32 * stage.dt * rate);
            ensure((share - 1.0).abs() < 0.02, || format!("one of {} has {share} of its speed", rates.len()))
        })
    });
}

/// Two wheels on one free carrier, or on two.
fn gears_keep_their_phase_and_their_carriers_momentum<D: Simulate>() {
    // In the rare one, heavy wheels jerk a light carrier across its arms.
    assert_law_and_for(20, &[2309], |dice, _| {
        let (mut scene, ratio) = (Contraption::<D>::empty(dice.time_step(), 0.0), dice.between(-3.0, 3.0));
        let first = add_ball(&mut scene, Vec3::ZERO, 1.0, dice.spread(0.1, 100.0));
        let second = if dice.chance(0.5) {
            first
        } else {
            add_ball(&mut scene, Vec3::Y, 1.0, dice.spread(0.1, 100.0))
        };
        let wheels = [-0.5, 0.5].map(|x| add_ball(&mut scene, Vec3::X * x, 0.4, dice.spread(1.0, 100.0)));
        let stage = &mut scene.stage;
        let axles = [add_axle(stage, Some(first), wheels[0]), add_axle(stage, Some(second), wheels[1])];
        add_gear(stage, axles, ratio);
        stage.forbid_sleep();
        let spin = stage.about_z(dice.between(1.0, 4.0));
        stage.body(wheels[0]).set_angular_velocity(spin).unwrap();
        let ([_, (before, _)], energy) = (scene.momenta(), scene.kinetic_energy());
        let mut slip = 0.0;
        for _ in 0..scene.steps_in(3.0) {
            scene.stage.run(1);
            let [a, b, on_a, on_b] =
                [wheels[0], wheels[1], first, second].map(|id| spin_of(&scene.stage, id));
            slip += (b - on_b + ratio * (a - on_a)) * scene.stage.dt;
        }
        let (change, gain) =
            (scene.momenta()[1].0.distance(before) / before.length(), scene.kinetic_energy() / energy);
        ensure(slip.abs() < 0.05 && change < 0.02 && gain < 1.01, || {
            format!("it slips by {slip}, and its momentum changes by {change}, with {gain} of the energy")
        })
    });
}

/// A body that is held by one joint of any kind is given far more speed than that can stop.
fn a_joint_passes_no_more_than_its_strength<D: Simulate>() {
    assert_law(40, |dice, _| {
        let (mut scene, mass) = (Contraption::<D>::empty(dice.time_step(), 0.0), dice.spread(1.0, 1000.0));
        let (id, velocity) = (add_ball(&mut scene, Vec3::X, 0.3, mass), Vec3::X * dice.between(1.0, 20.0));
        let (stage, zero) = (&mut scene.stage, D::Vector::ZERO);
        let joint = match dice.count(1, 3) {
            1 => stage.join_by_pin(None, id, [0.0; 3]),
            2 => add_axle(stage, None, id),
            _ => add(stage, [None, Some(id)], Mechanism::Rope(Rope::new([zero; 2], stage.scale))),
        };
        let (asked, share) = (mass * velocity.x * stage.scale / stage.dt, dice.spread(0.001, 0.9));
        stage
            .world
            .set_joint_strength(joint, Strength { force: share * asked, ..Strength::UNBREAKABLE })
            .unwrap();
        stage.launch(id, velocity.into());
        let reported = stage.run(1).take_breakages().map(|breakage| breakage.force / asked).sum::<f32>();
        let (lost, moved) =
            (1.0 - stage.velocity(id).x / velocity.x, (stage.position(id).x - 1.0) / (velocity.x * stage.dt));
        ensure(
            (lost - share).abs() < 0.01
                && (1.0 - moved - share).abs() < 0.01
                && (reported - 1.0).abs() < 0.01,
            || {
                format!(
                    "it loses {lost}, not {share}, moves {moved} of its way, and reports {reported} of the load"
                )
            },
        )
    });
}

/// Its planks lie on a parabola, or in a straight line, from which it must first sag.
fn a_new_bridge_bears_little_more_than_its_weight_asks<D: Simulate>() {
    assert_law(12, |dice, _| {
        let (mut scene, count, sag) =
            (Contraption::<D>::empty(1.0 / 60.0, G), dice.count(12, 24), dice.pick(&[0.0, 0.02, 0.1]));
        let pin = |index: usize| {
            Vec3::new(index as f32, -4.0 * sag * (index * (count - index)) as f32 / count as f32, 0.0) * 0.5
        };
        let (stage, mut last) = (&mut scene.stage, None);
        for index in 0..count {
            let (span, plank) = (pin(index + 1) - pin(index), stage.cuboid([0.45, 0.1, 1.0]));
            let id = stage.add_turned(
                Mode::Rigid,
                &plank,
                (pin(index) + 0.5 * span).into(),
                (span.y / span.x).atan(),
            );
            stage.join_by_pin(last.replace(id), id, pin(index).into());
        }
        let end = stage.join_by_pin(None, last.unwrap(), pin(count).into());
        let loads = Vec::from_iter((0..120).map(|_| stage.run(1).joint_load(end).linear.length()));
        let peak = loads.iter().fold(0.0, |most, &load| load.max(most)) / loads[119];
        // One that must first sag takes its load suddenly, which may double it.
        let most = if sag == 0.0 { 2.0 } else { 1.5 };
        ensure(peak < most, || format!("{count} planks that sag by {sag} bear {peak} times their last load"))
    });
}

/// Between the save and the restore a gear's partner breaks, and a winch reels.
fn machines_replay_bit_for_bit<D: Simulate>() {
    assert_law(6, |dice, _| {
        let mut scene = Contraption::<D>::empty(dice.time_step(), G);
        let [hub, left, right] =
            [0.0, -1.0, 1.0].map(|x| add_ball(&mut scene, Vec3::new(x, -2.0, 0.0), 0.4, 2.0));
        let stage = &mut scene.stage;
        let winch =
            Rope { reel_speed: -0.2 * stage.scale, ..Rope::new([D::Vector::ZERO; 2], 2.0 * stage.scale) };
        add(stage, [None, Some(hub)], Mechanism::Rope(winch));
        let axles = [left, right].map(|wheel| add_axle(stage, Some(hub), wheel));
        add_gear(stage, axles, dice.between(0.2, 3.0));
        let spin = stage.about_z(dice.between(5.0, 50.0));
        stage.body(left).set_angular_velocity(spin).unwrap();
        let saved = stage.run(30).save();
        let future = stage.run(30).state_hash();
        for snapshot in [impetus_dynamics::Snapshot::from_bytes(&saved.to_bytes()).unwrap(), saved] {
            stage.world.set_joint_broken(axles[0], true);
            stage.run(5).restore(&snapshot, true).unwrap();
            stage.world.validate();
            ensure(stage.run(30).state_hash() == future, || "the replay differs".into())?;
        }
        Ok(())
    });
}
