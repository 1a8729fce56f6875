//! Soft bodies: inner forces neither drive nor turn them, all come to rest, and nothing pokes through.

use glam::{Mat3, Quat, Vec3};
use impetus_dynamics::{BodyId, Mode};
use impetus_geometry::d3::Shape3;
use impetus_geometry::{D3, Ray, Shape, Transform};
use impetus_scenes::Stage;

use super::{Dice, assert_law, assert_law_and_for, ensure};
use crate::soft_bodies::weightless;

fn tilt(stage: &mut Stage<D3>, id: BodyId, turn: Vec3, at: Vec3) {
    let basis = Mat3::from_quat(Quat::from_scaled_axis(turn));
    stage.soft_mut(id).transform_by(&Transform { basis, origin: at }).unwrap();
}

/// A ball or an egg, whose lowest point is near y = 0. Returns its radius too.
fn balloon(stage: &mut Stage<D3>, dice: &mut Dice) -> (BodyId, f32) {
    let (radius, mass) = (dice.between(0.25, 1.0), dice.spread(0.3, 5.0));
    let id =
        stage.add_soft_ball(radius, dice.count(3, 10), dice.spread(30.0, 1500.0) * mass * radius, [0.0; 3]);
    let basis = Mat3::from_diagonal(Vec3::new(1.0, dice.between(0.7, 1.0), dice.between(0.7, 1.0)));
    stage.soft_mut(id).transform_by(&Transform { basis, origin: Vec3::ZERO }).unwrap();
    tilt(stage, id, dice.vector(2.0), Vec3::Y * (1.2 * radius));
    let stiffness = dice.pick(&[0.3, 0.5, 0.5, 0.9]);
    stage.tune(id, |params| (params.mass, params.stiffness) = (mass, stiffness));
    (id, radius)
}

fn falls_asleep(stage: &mut Stage<D3>, id: BodyId, seconds: f32) -> bool {
    (0..(seconds / stage.dt) as usize).any(|_| stage.run(1).body(id).is_sleeping())
}

/// For each kilogram: the momentum, the angular momentum about the centre, and the kinetic energy.
fn motion(stage: &Stage<D3>, id: BodyId) -> (Vec3, Vec3, f32) {
    let (soft, count) = (stage.soft(id), stage.soft(id).point_motions().count() as f32);
    let centre = soft.centre_of_mass();
    let spin: Vec3 =
        soft.point_motions().map(|(position, velocity)| (position - centre).cross(velocity)).sum();
    let energy: f32 = soft.point_motions().map(|(_, velocity)| 0.5 * velocity.length_squared()).sum();
    (soft.velocity(), spin / count, energy / count)
}

#[test]
fn a_free_balloon_keeps_its_momenta_and_gains_no_energy() {
    assert_law(8, |dice, _| {
        let mut stage = weightless();
        stage.forbid_sleep();
        stage.dt = dice.time_step();
        let (id, radius) = balloon(&mut stage, dice);
        let second = (1.0 / stage.dt) as usize;
        stage.tune(id, |params| params.damping = 0.2);
        stage.run(2 * second);
        stage.tune(id, |params| params.damping = 0.0);
        let kick = dice.vector(0.3 * stage.soft(id).params().mass);
        stage.soft_mut(id).apply_impulse(Some(dice.count(0, 20)), kick * 0.3).unwrap();
        let before = motion(&stage, id);
        stage.run(3 * second);
        let after = motion(&stage, id);
        let keeps = after.0.distance(before.0) < 0.01 && after.1.distance(before.1) < 0.01 * radius;
        ensure(keeps && after.2 < before.2 + 1e-4, || format!("{before:.4?} became {after:.4?}"))
    });
}

#[test]
fn a_balloon_comes_to_rest_where_it_is_put() {
    assert_law(8, |dice, _| {
        let mut stage = Stage::<D3>::new();
        stage.dt = dice.time_step();
        stage.add_ground(100.0);
        let (id, radius) = balloon(&mut stage, dice);
        if dice.chance(0.25) {
            tilt(&mut stage, id, Vec3::ZERO, Vec3::Y * (3.0 * radius));
            stage.pin_points(id, [dice.count(0, 20)]);
        }
        let rests = falls_asleep(&mut stage, id, 30.0);
        // It may roll over to its flattest side.
        let drift = stage.soft(id).centre_of_mass().with_y(0.0).length() / radius;
        ensure(rests && drift < 3.0, || format!("{drift} radii away, with {} J/kg", motion(&stage, id).2))
    });
}

#[test]
fn a_load_comes_to_rest_in_a_net() {
    // The rare ones are apt to flap, or to shift as the load falls asleep.
    assert_law_and_for(10, &[381, 1524, 6941, 9253], |dice, _| {
        let mut stage = Stage::<D3>::new();
        stage.dt = dice.time_step();
        let (side, size, mass) = (dice.count(4, 12), dice.between(0.1, 0.35), dice.spread(0.1, 30.0));
        let net = stage.add_cloth(2.0, side, [0.0; 3]);
        stage.pin_border(net);
        let shapes = [stage.ball(size), stage.cuboid([1.5 * size; 3]), stage.capsule(0.6 * size, 2.5 * size)];
        let kind = dice.pick(&[0, 0, 1, 2]);
        let load = stage.add_turned(Mode::Rigid, &shapes[kind], dice.vector(0.2).with_y(0.5).into(), 1.0);
        stage.body(load).set_mass(mass).unwrap();
        let rests = falls_asleep(&mut stage, load, 30.0) && falls_asleep(&mut stage, net, 10.0);
        let (at, velocity) = (stage.position(load), stage.world.body(load).velocity());
        // A ball may roll over the rim of a taut net.
        let is_held = at.y > -0.6 || at.with_y(0.0).abs().max_element() > 1.0;
        ensure(is_held && (rests || at.y < -0.6), || {
            format!("shape {kind} of {mass:.1} kg on {side} points a side is at {at:.2}, with {velocity:.3?}")
        })
    });
}

/// Five seconds after the load has landed, nothing is left to turn a point back in tick after tick.
#[test]
fn cloth_does_not_flap_under_a_round_load() {
    assert_law_and_for(4, &[91, 94, 198, 2372], |dice, _| {
        let mut stage = Stage::<D3>::new();
        stage.forbid_sleep();
        stage.dt = dice.time_step();
        let (side, radius, mass) = (dice.count(8, 16), dice.between(0.25, 0.6), dice.spread(2.0, 30.0));
        let net = stage.add_cloth(2.0, side, [0.0; 3]);
        stage.pin_border(net);
        let boulder = stage.hull((0..60).map(|_| (dice.vector(1.0).normalize() * radius).into()));
        let log = Shape3::cylinder(radius, 2.0 * radius).unwrap();
        let shapes = [stage.ball(radius), stage.capsule(radius, 2.5 * radius), log, boulder];
        let kind = dice.count(0, 3);
        let at = dice.vector(0.2).with_y(radius + 0.05);
        let load = stage.add_turned(Mode::Rigid, &shapes[kind], at.into(), std::f32::consts::FRAC_PI_2);
        stage.body(load).set_mass(mass).unwrap();
        stage.run((5.0 / stage.dt) as usize);
        let places = Vec::from_iter((0..12).map(|_| {
            stage.run(1);
            Vec::from_iter(stage.soft(net).point_motions().map(|(position, _)| position))
        }));
        let turning_back = |point: usize| {
            let moves = Vec::from_iter(places.windows(2).map(|pair| pair[1][point] - pair[0][point]));
            moves.windows(2).map(|pair| -pair[0].dot(pair[1])).fold(f32::INFINITY, f32::min).max(0.0).sqrt()
        };
        let flap = (0..places[0].len()).map(turning_back).fold(0.0, f32::max);
        ensure(flap < 1e-3, || {
            format!("shape {kind} of {mass:.1} kg and {radius:.2} m on {side} points a side: {flap} m a tick")
        })
    });
}

#[test]
fn no_peak_or_rail_passes_through_cloth() {
    // In the rare ones, fine cloth lands on a hull at 30 ticks.
    assert_law_and_for(16, &[428, 3096], |dice, _| {
        let mut stage = Stage::<D3>::new();
        stage.dt = dice.time_step();
        // A roof whose ridge is at y = 0. With a short ridge it is a pyramid, and with a narrow base a rail.
        let (ridge, width) = (dice.pick(&[0.0, 2.0]), dice.spread(0.02, 3.0));
        let [a, b] = [-1.0, 1.0].map(|side| Vec3::X * (side * ridge));
        let base = |x: f32, z: f32| Vec3::new(x * (ridge + width), -1.5 * width.max(1.0), z * width);
        let [c, d, e, f] = [base(-1.0, -1.0), base(1.0, -1.0), base(1.0, 1.0), base(-1.0, 1.0)];
        let faces = [a, c, d, a, d, b, b, e, f, b, f, a, a, f, c, b, d, e];
        let kind = dice.count(0, 2);
        let roof =
            if kind == 0 { Shape3::convex_hull(&faces) } else { Shape3::triangle_mesh(&faces, kind == 1) };
        stage.add(Mode::Static, &roof.unwrap(), [0.0; 3]);
        drape(&mut stage, dice).map_err(|fault| format!("shape {kind}, {ridge} by {width}, {fault}"))
    });
}

#[test]
fn no_rim_of_a_cylinder_passes_through_cloth() {
    assert_law(16, |dice, _| {
        let mut stage = Stage::<D3>::new();
        stage.dt = dice.time_step();
        let (radius, height, angle) =
            (dice.between(0.1, 1.0), dice.between(0.5, 2.0), dice.between(0.4, 1.2));
        let top = Quat::from_rotation_z(angle) * Vec3::new(radius, 0.5 * height, 0.0);
        stage.add_turned(Mode::Static, &Shape3::cylinder(radius, height).unwrap(), (-top).into(), angle);
        drape(&mut stage, dice).map_err(|fault| format!("{radius} by {height}, at {angle}, {fault}"))
    });
}

/// Drops cloth on a shape whose top is at the origin.
fn drape(stage: &mut Stage<D3>, dice: &mut Dice) -> Result<(), String> {
    let side = dice.count(5, 12);
    let cloth = stage.add_cloth(2.0, side, [0.0; 3]);
    let turn = dice.vector(0.1).with_y(dice.between(0.0, 3.0));
    tilt(stage, cloth, turn, dice.vector(0.05).with_y(dice.between(0.2, 0.8)));
    for tick in 0..(1.2 / stage.dt) as usize {
        // From just under the top, the cloth is overhead.
        let body = stage.run(1).body(cloth);
        let origin = Vec3::NEG_Y * 0.01 - body.transform().origin;
        let ray = Ray { origin, motion: Vec3::Y * 2.0, max_fraction: 1.0, hit_back_faces: true };
        ensure(body.collider().slots()[0].shape().cast_ray(&ray).is_some(), || {
            format!("is through {side} points a side at tick {tick} of {}", stage.dt)
        })?;
    }
    Ok(())
}
