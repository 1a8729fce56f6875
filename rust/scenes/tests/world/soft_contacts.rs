//! Soft bodies against rigid bodies and scenery.

use glam::Vec3;
use impetus_dynamics::{BodyId, Filter, Mode};
use impetus_geometry::d3::Shape3;
use impetus_geometry::{D3, Shape};
use impetus_scenes::Stage;

use crate::assert_near;
use crate::soft_bodies::weightless;

/// Floors of every kind, with their tops at y = 0.
fn floors(stage: &Stage<D3>) -> [(Shape3, f32); 5] {
    let tile = |at: usize| {
        let corner =
            |[x, z]: [usize; 2]| Vec3::new((at % 16 + x) as f32 - 8.0, 0.0, (at / 16 + z) as f32 - 8.0);
        [[0, 0], [1, 0], [0, 1], [1, 0], [1, 1], [0, 1]].map(corner)
    };
    [
        (stage.cuboid([16.0, 0.02, 16.0]), -0.01),
        (Shape3::cylinder(8.0, 1.0).unwrap(), -0.5),
        (Shape3::boundary(Vec3::Y, 0.0).unwrap(), 0.0),
        (Shape3::triangle_mesh(&(0..256).flat_map(tile).collect::<Vec<_>>(), false).unwrap(), 0.0),
        (Shape3::height_map(17, 17, &[0.0; 289]).unwrap(), 0.0),
    ]
}

fn hammock(stage: &mut Stage<D3>, side: usize) -> BodyId {
    let cloth = stage.add_cloth(2.0, side, [0.0; 3]);
    stage.pin_border(cloth);
    cloth
}

#[test]
fn nothing_falls_through_any_floor() {
    for kind in 0..5 {
        for speed in [0.0, 60.0] {
            let mut stage = Stage::<D3>::new();
            let (floor, y) = &floors(&stage)[kind];
            stage.add(Mode::Static, floor, [0.0, *y, 0.0]);
            let cloth = stage.add_cloth(1.0, 5, [2.1, 1.0, 0.2]);
            let ball = stage.add_soft_ball(0.5, 5, 40.0, [0.0, 1.5, 0.0]);
            for id in [cloth, ball] {
                stage.soft_mut(id).set_velocity(Vec3::NEG_Y * speed).unwrap();
            }
            for _ in 0..70 {
                stage.run(1);
                let lowest = stage.soft(cloth).bounds().min.y.min(stage.soft(ball).bounds().min.y);
                assert!(lowest > 0.0, "at {lowest} on floor {kind}, thrown at {speed}");
            }
            assert_near(
                &format!("height on floor {kind} from {speed}"),
                stage.soft(cloth).bounds().max.y,
                0.01,
                1e-3,
            );
            assert!(stage.world.body(cloth).is_sleeping(), "on floor {kind}, thrown at {speed}");
        }
    }
}

#[test]
fn cloth_slides_as_coulomb_says_and_catches_on_no_seam() {
    for kind in 0..5 {
        let mut stage = Stage::<D3>::new();
        let (floor, y) = &floors(&stage)[kind];
        let floor = stage.add(Mode::Static, floor, [0.0, *y, 0.0]);
        stage.body(floor).set_friction(0.25).unwrap();
        let cloth = stage.add_cloth(1.0, 5, [-3.0, 0.01, 0.1]);
        stage.tune(cloth, |params| params.damping = 0.0);
        stage.soft_mut(cloth).set_velocity(Vec3::X * 5.0).unwrap();
        stage.run(150);
        assert_near("slide", stage.soft(cloth).centre_of_mass().x + 3.0, 25.0 / (2.0 * 0.25 * 9.8), 0.05);
    }
}

#[test]
fn a_cloth_holds_every_shape_and_all_fall_asleep() {
    let stage = Stage::<D3>::new();
    let rock = [[0.3, 0.0, 0.0], [-0.2, 0.0, 0.25], [-0.2, 0.0, -0.25], [0.0, 0.25, 0.0], [0.0, -0.2, 0.0]];
    let shapes = [
        stage.ball(0.25),
        stage.cuboid([0.4; 3]),
        stage.capsule(0.15, 0.6),
        Shape3::cylinder(0.25, 0.3).unwrap(),
        stage.hull(rock),
    ];
    for (kind, shape) in shapes.iter().enumerate() {
        for (side, mass) in [(4, 1.0), (17, 0.1), (11, 20.0)] {
            let mut stage = Stage::<D3>::new();
            let cloth = hammock(&mut stage, side);
            let load = stage.add_turned(Mode::Rigid, shape, [0.1, 0.8, 0.05], 1.2);
            stage.body(load).set_mass(mass).unwrap();
            stage.tune(cloth, |params| params.damping = 0.04);
            let case = format!("shape {kind} of {mass} kg on {side} points a side");
            assert!((0..900).any(|_| stage.run(1).body(cloth).is_sleeping()), "{case} never rests");
            assert!((-0.25..0.35).contains(&stage.position(load).y), "{case} is held");
            assert!(stage.world.body(load).is_sleeping());
            stage.soft_mut(cloth).unpin_all();
            stage.run(60);
            assert!(stage.position(load).y < -2.0, "it falls with the cloth");
        }
    }
}

#[test]
fn a_small_fast_ball_wakes_a_coarse_cloth_and_is_caught() {
    for speed in [2.0, 10.0, 40.0] {
        let mut stage = weightless();
        let cloth = hammock(&mut stage, 5);
        assert!(stage.run(60).body(cloth).is_sleeping());
        let ball = stage.add(Mode::Rigid, &stage.ball(0.04), [0.15, 1.0, 0.2]);
        stage.body(ball).set_mass(0.1).unwrap();
        stage.launch(ball, [0.0, -speed, 0.0]);
        stage.run(60);
        let rebound = stage.velocity(ball);
        assert!(rebound.y >= 0.0 && rebound.length() < speed, "{rebound} after {speed}");
    }
}

#[test]
fn a_soft_ball_pushes_a_crate_and_keeps_the_momentum() {
    for mass in [0.2, 2.0, 20.0] {
        let mut stage = weightless();
        let ball = stage.add_soft_ball(0.5, 8, 100.0, [0.0; 3]);
        stage.tune(ball, |params| (params.mass, params.damping) = (2.0, 0.0));
        let load = stage.add(Mode::Rigid, &stage.cuboid([1.0; 3]), [2.0, 0.0, 0.0]);
        stage.body(load).set_mass(mass).unwrap();
        stage.run(40);
        assert!(stage.world.body(load).is_sleeping());
        stage.soft_mut(ball).set_velocity(Vec3::X * 4.0).unwrap();
        stage.run(60);
        let speed = stage.velocity(load).x;
        assert_near("momentum", 2.0 * stage.soft(ball).velocity().x + mass * speed, 8.0, 0.02);
        let stuck = 8.0 / (2.0 + mass);
        assert!(
            (stuck..=2.0 * stuck).contains(&speed),
            "{speed} is between inelastic and elastic for {mass} kg"
        );
    }
}

#[test]
fn a_heavy_soft_ball_rests_on_a_light_crate() {
    let mut stage = Stage::<D3>::new();
    stage.add_ground(10.0);
    let pedestal = stage.add(Mode::Rigid, &stage.cuboid([2.0, 0.4, 2.0]), [0.0, 0.2, 0.0]);
    let ball = stage.add_soft_ball(0.5, 8, 300.0, [0.0, 1.2, 0.0]);
    stage.tune(ball, |params| (params.mass, params.damping) = (10.0, 0.05));
    stage.run(500);
    assert_near("underside", stage.soft(ball).bounds().min.y, 0.41, 0.01);
    assert_near("crate", stage.position(pedestal).distance(Vec3::Y * 0.2), 0.0, 0.02);
    assert!(stage.world.body(ball).is_sleeping() && stage.world.body(pedestal).is_sleeping());
}

#[test]
fn the_poles_of_a_fine_ball_come_to_rest() {
    let mut stage = Stage::<D3>::new();
    stage.add_ground(10.0);
    let ball = stage.add_soft_ball(0.5, 16, 60.0, [0.0, 0.8, 0.0]);
    stage.tune(ball, |params| (params.mass, params.damping) = (2.0, 0.04));
    assert!(stage.run(400).body(ball).is_sleeping());
}

#[test]
fn a_coarse_cloth_hangs_over_a_thin_pole() {
    let mut stage = Stage::<D3>::new();
    stage.add_turned(Mode::Static, &stage.capsule(0.03, 4.0), [0.0; 3], std::f32::consts::FRAC_PI_2);
    let cloth = stage.add_cloth(2.0, 8, [0.0, 0.3, 0.0]);
    stage.run(300);
    let bounds = stage.soft(cloth).bounds();
    assert!(bounds.max.y > 0.0 && bounds.min.y < -0.7, "{bounds:?}");
}

#[test]
fn platforms_and_conveyors_carry_cloth_and_a_removed_floor_drops_it() {
    let mut stage = Stage::<D3>::new();
    let floor = stage.add(Mode::Kinematic, &stage.cuboid([20.0, 1.0, 20.0]), [0.0, -0.5, 0.0]);
    let cloth = stage.add_cloth(1.0, 5, [0.0, 0.1, 0.0]);
    assert!(stage.run(90).body(cloth).is_sleeping());
    for tick in 1..=60 {
        let raised = stage.transform([0.0, -0.5 + tick as f32 / 60.0, 0.0], 0.0);
        stage.body(floor).set_transform(&raised).unwrap();
        stage.run(1);
    }
    assert_near("lifted", stage.soft(cloth).centre_of_mass().y, 1.01, 0.005);
    assert!(stage.run(90).body(cloth).is_sleeping());
    stage.body(floor).set_mode(Mode::Static);
    assert!(stage.run(90).body(cloth).is_sleeping());
    stage.launch(floor, [1.0, 0.0, 0.0]);
    stage.run(60);
    assert_near("carried", stage.soft(cloth).velocity().x, 1.0, 0.02);
    stage.launch(floor, [0.0; 3]);
    assert!(stage.run(90).body(cloth).is_sleeping());
    stage.world.remove(floor);
    stage.run(60);
    assert!(stage.soft(cloth).centre_of_mass().y < -2.0);
}

#[test]
fn masks_and_exceptions_decide_who_is_pushed() {
    // The cloth's filter, whether it excepts the ball, and whether each is then pushed.
    let cases = [
        ((1, 1), false, [true, true]),
        ((2, 1), false, [true, false]),
        ((1, 2), false, [false, true]),
        ((2, 2), false, [false; 2]),
        ((1, 1), true, [false; 2]),
    ];
    for ((layer, mask), excepts, pushed) in cases {
        let mut stage = weightless();
        let cloth = stage.add_cloth(1.0, 7, [0.0; 3]);
        let ball = stage.add(Mode::Rigid, &stage.ball(0.3), [0.0, 0.5, 0.0]);
        stage.body(cloth).set_filter(Filter { layer, mask });
        if excepts {
            let handle = stage.world.body(cloth).tag().handle;
            stage.body(ball).add_exception(handle);
        }
        stage.launch(ball, [0.0, -2.0, 0.0]);
        stage.run(30);
        let found = [stage.soft(cloth).velocity().y < -0.1, stage.velocity(ball).y > -1.99];
        assert_eq!(found, pushed, "layer {layer}, mask {mask}");
    }
}

#[test]
fn removing_a_cloth_drops_what_sleeps_on_it() {
    let mut stage = Stage::<D3>::new();
    let cloth = hammock(&mut stage, 9);
    let load = stage.add(Mode::Rigid, &stage.cuboid([0.5; 3]), [0.0, 0.3, 0.0]);
    assert!(stage.run(400).body(load).is_sleeping());
    stage.world.remove(cloth);
    stage.run(60).validate();
    assert!(stage.position(load).y < -4.0);
}
