use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec3};
use impetus_dynamics::{BodyId, Mode, Simulate};
use impetus_geometry::{D3, Linear, Pose, Rotation, Transform};
use impetus_scenes::Stage;

/// Places along and above a slope that rises to the right.
fn on_slope(angle: f32, along: f32, above: f32) -> [f32; 3] {
    let (sin, cos) = angle.sin_cos();
    [along * cos - above * sin, along * sin + above * cos, 0.0]
}

/// Sixty tiles, each `lip(index)` above the slope.
fn lay_tiles<D: Simulate>(stage: &mut Stage<D>, angle: f32, one_body: bool, lip: impl Fn(usize) -> f32) {
    let tile = stage.cuboid([1.0, 1.0, 4.0]);
    let places = (0..60).map(|index| on_slope(angle, index as f32, lip(index) - 0.5));
    let floor = stage.add(Mode::Static, &tile, [0.0, 100.0, 0.0]);
    for [x, y, z] in places {
        if one_body {
            let transform: Transform<D> = stage.transform([x, y - 100.0, z], angle);
            stage.body(floor).add_shape(tile.clone(), 0, transform, false).unwrap();
        } else {
            stage.add_turned(Mode::Static, &tile, [x, y, z], angle);
        }
    }
}

fn slider<D: Simulate>(
    stage: &mut Stage<D>,
    shape: &D::Shape,
    angle: f32,
    speed: f32,
    friction: f32,
) -> BodyId {
    let body = stage.add_turned(Mode::Rigid, shape, on_slope(angle, 0.0, 0.4), angle);
    stage.body(body).set_friction(friction).unwrap();
    stage.run(10);
    stage.launch(body, on_slope(angle, speed, 0.0));
    body
}

fn nothing_hops_or_slows_on_tiles<D: Simulate>() {
    for (angle, one_body, speed) in
        [(0.0, false, 0.7), (0.0, true, 9.0), (0.0, false, 50.0), (-0.3, false, 3.0), (-0.3, true, 12.0)]
    {
        for kind in ["box", "ball", "rolling ball"] {
            for mut stage in [Stage::<D>::new(), Stage::in_pixels(32.0)] {
                lay_tiles(&mut stage, angle, one_body, |_| 0.0);
                let shape = if kind == "box" { stage.cuboid([0.8; 3]) } else { stage.ball(0.4) };
                let rolls = kind == "rolling ball";
                let body = slider(&mut stage, &shape, angle, speed, f32::from(rolls));
                if rolls {
                    let spin = stage.about_z(-speed / 0.4);
                    stage.body(body).set_angular_velocity(spin).unwrap();
                }
                for step in 0..60 {
                    stage.run(1);
                    let velocity = stage.velocity(body);
                    let [along, hop] =
                        [(1.0, 0.0), (0.0, 1.0)].map(|(x, y)| velocity.dot(on_slope(angle, x, y).into()));
                    assert!(
                        hop.abs() < 0.05 && along > 0.99 * speed,
                        "{kind} at {speed}, slope {angle}, scale {}, step {step}: {along} along, {hop} up",
                        stage.scale
                    );
                }
            }
        }
    }
}

/// It lies across the slope, so that it meets each edge along a line.
#[test]
fn a_log_rolls_down_tiles() {
    let mut stage = Stage::<D3>::new();
    lay_tiles(&mut stage, -0.2, false, |_| 0.0);
    let (shape, log) = (stage.capsule(0.4, 2.0), stage.add_shapeless(Mode::Rigid));
    let across = Pose::new(Vec3::ZERO, Quat::from_rotation_x(FRAC_PI_2));
    let place = stage.transform(on_slope(-0.2, 0.3, 0.4), 0.0);
    stage.body(log).add_shape(shape, 0, across.into(), false).unwrap();
    stage.body(log).set_transform(&place).unwrap();
    stage.run(3);
    stage.launch(log, on_slope(-0.2, 6.0, 0.0));
    stage.body(log).set_angular_velocity(Vec3::Z * -15.0).unwrap();
    for step in 0..90 {
        stage.run(1);
        let hop = stage.velocity(log).dot(on_slope(-0.2, 0.0, 1.0).into());
        assert!(hop.abs() < 0.03, "step {step}: {hop} up");
    }
}

fn a_real_step_stops_a_box_and_a_hair_does_not<D: Simulate>() {
    for (lip, passes) in [(0.002, true), (0.03, false)] {
        let mut stage = Stage::<D>::new();
        lay_tiles(&mut stage, 0.0, false, |index| if index < 3 { 0.0 } else { lip });
        let shape = stage.cuboid([0.8; 3]);
        let body = slider(&mut stage, &shape, 0.0, 1.0, 0.0);
        stage.run(240);
        let x = stage.position(body).x;
        assert!(if passes { x > 3.9 } else { x < 2.2 }, "a lip of {lip} left the box at {x}");
    }
}

fn a_box_climbs_a_ramp_and_rests_against_its_foot<D: Simulate>() {
    for speed in [2.0, 6.0, 40.0] {
        let mut stage = Stage::<D>::new();
        lay_tiles(&mut stage, 0.0, false, |_| 0.0);
        let corners = [[3.0, 0.0], [43.0, 0.0], [43.0, 12.0]];
        let ramp = stage.hull(corners.into_iter().flat_map(|[x, y]| [[x, y, -2.0], [x, y, 2.0]]));
        let ramp = stage.add(Mode::Static, &ramp, [0.0; 3]);
        stage.body(ramp).set_friction(0.0).unwrap();
        let shape = stage.cuboid([0.8; 3]);
        let body = slider(&mut stage, &shape, 0.0, speed, 0.0);
        let heights = (0..120).map(|_| {
            stage.run(1);
            stage.position(body).y - 0.4
        });
        let (rise, ideal) = (heights.fold(0.0, f32::max), (speed * speed / 19.6).min(8.0));
        // The kink takes sin² of the slope, or 8% of the energy, and the rear edge meets it once more.
        assert!(rise > 0.8 * ideal, "at {speed} m/s it rose {rise} of {ideal}");
    }

    let mut stage = Stage::<D>::new();
    stage.add_ground(20.0);
    stage.add_turned(Mode::Static, &stage.cuboid([8.0, 2.0, 4.0]), on_slope(1.0, 0.0, -1.0), 1.0);
    let body = stage.add(Mode::Rigid, &stage.cuboid([0.8; 3]), [-0.5, 0.4, 0.0]);
    let push = stage.vector([3.0, 0.0, 0.0]);
    stage.body(body).set_friction(0.0).unwrap();
    stage.body(body).set_constant_force(impetus_dynamics::Twist::new(push, D::Angular::ZERO)).unwrap();
    stage.run(240);
    let resting = stage.world.body(body);
    assert!(resting.is_sleeping() && resting.pose().rotation.to_turn().length() < 0.01);
    assert!((stage.position(body).x + 0.4).abs() < 0.003, "{}", stage.position(body));
}

in_both_dimensions!(
    nothing_hops_or_slows_on_tiles,
    a_real_step_stops_a_box_and_a_hair_does_not,
    a_box_climbs_a_ramp_and_rests_against_its_foot
);
