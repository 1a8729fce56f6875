//! Soft bodies on their own: springs, pressure, air, pins, bad input and determinism.

use glam::{Mat3, Vec3};
use impetus_base::{Executor, InstructionSet};
use impetus_dynamics::{BodyId, Mode, OverlapKind, OverrideMode, QueryFilter, SoftMesh, SoftParams, Wind};
use impetus_geometry::{D3, Ray, Transform};
use impetus_scenes::Stage;

use crate::assert_near;

pub fn weightless() -> Stage<D3> {
    let mut stage = Stage::<D3>::new();
    let mut settings = *stage.world.settings();
    settings.environment.gravity = Vec3::ZERO;
    stage.world.set_settings(settings).unwrap();
    stage
}

fn point(stage: &Stage<D3>, id: BodyId, vertex: usize) -> Vec3 {
    stage.soft(id).position(vertex).unwrap()
}

fn triangle() -> SoftMesh {
    SoftMesh::new(&[Vec3::NEG_X, Vec3::X, Vec3::NEG_Y], None).unwrap()
}

#[test]
fn it_falls_freely_even_far_from_the_origin() {
    for x in [0.0, 20_000.0] {
        let mut stage = Stage::<D3>::new();
        let cloth = stage.add_cloth(2.0, 9, [x, 0.0, 0.0]);
        stage.tune(cloth, |params| params.damping = 0.0);
        stage.run(180);
        assert_near("speed", stage.soft(cloth).velocity().y, -9.8 * 3.0, 0.05);
        assert_near("fall", stage.soft(cloth).centre_of_mass().y, -4.9 * 9.0, 0.1);
        assert_near("flatness", stage.soft(cloth).bounds().half_extents().y, 0.0, 1e-3);
    }
}

#[test]
fn a_spring_stretches_by_hookes_law_at_any_tick_rate() {
    for rate in [30, 60, 120] {
        let mut stage = Stage::<D3>::new();
        stage.dt = 1.0 / rate as f32;
        stage.forbid_sleep();
        let id = stage.add_soft(triangle(), [0.0; 3]);
        stage.tune(id, |params| (params.mass, params.stiffness, params.damping) = (3.0, 0.2, 0.1));
        stage.pin_points(id, [0, 1]);
        stage.run(4 * rate);
        // Two springs of 800 N/m at 45 degrees are as stiff as one that hangs straight.
        assert_near("sag", -1.0 - point(&stage, id, 2).y, 9.8 / 800.0, 5e-4);
    }
}

#[test]
fn shrinking_and_scale_change_the_size_at_rest() {
    let mut stage = weightless();
    let cloth = stage.add_cloth(2.0, 5, [0.0; 3]);
    stage.tune(cloth, |params| (params.shrinking, params.damping) = (0.1, 0.1));
    stage.run(120);
    assert_near("shrunk", point(&stage, cloth, 0).distance(point(&stage, cloth, 4)), 1.8, 0.01);
    let doubled = Transform { basis: Mat3::from_diagonal(Vec3::splat(2.0)), origin: Vec3::Y };
    stage.soft_mut(cloth).transform_by(&doubled).unwrap();
    stage.run(120);
    assert_near("scaled", point(&stage, cloth, 0).distance(point(&stage, cloth, 4)), 3.6, 0.02);
    assert_near("height", stage.soft(cloth).centre_of_mass().y, 1.0, 1e-3);
}

#[test]
fn impulses_and_forces_change_momentum() {
    let mut stage = weightless();
    let ball = stage.add_soft_ball(0.5, 8, 20.0, [0.0; 3]);
    stage.tune(ball, |params| (params.mass, params.damping) = (2.0, 0.0));
    stage.soft_mut(ball).apply_impulse(None, Vec3::X * 4.0).unwrap();
    stage.soft_mut(ball).apply_impulse(Some(60), Vec3::Y * 0.2).unwrap();
    for _ in 0..60 {
        stage.soft_mut(ball).apply_force(None, Vec3::Z * 2.0).unwrap();
        stage.soft_mut(ball).apply_force(Some(70), Vec3::Z).unwrap();
        stage.run(1);
    }
    stage.run(30);
    assert_near("error", stage.soft(ball).velocity().distance(Vec3::new(2.0, 0.1, 1.5)), 0.0, 0.01);
}

#[test]
fn pressure_balances_the_springs_of_an_octahedron() {
    let mut stage = weightless();
    stage.forbid_sleep();
    let corners = [Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z];
    let faces = [0, 2, 1, 2, 3, 1, 3, 5, 1, 5, 0, 1, 2, 0, 4, 3, 2, 4, 5, 3, 4, 0, 5, 4];
    let id = stage.add_soft(SoftMesh::new(&corners, Some(&faces)).unwrap(), [0.0; 3]);
    stage
        .tune(id, |params| *params = SoftParams { stiffness: 0.1, pressure: 192.0, damping: 0.1, ..*params });
    stage.run(240);
    // The energy 12 k (r - 1)² - 3 P ln r is least where r (r - 1) = P / 8k.
    assert_near("radius", point(&stage, id, 0).length(), 1.2, 0.005);
    assert_near("volume", stage.soft(id).volume(), 4.0 / 3.0 * 1.728, 0.03);
}

#[test]
fn damping_and_drag_set_the_terminal_speed() {
    for (damping, drag, expected) in [(0.1, 0.0, 9.8 / 6.0), (0.0, 1.0, (3.0 * 9.8 / 0.6_f32).sqrt())] {
        let mut stage = Stage::<D3>::new();
        let level = SoftMesh::new(&[Vec3::NEG_X, Vec3::X, Vec3::Z], None).unwrap();
        let id = stage.add_soft(level, [0.0; 3]);
        stage.tune(id, |params| (params.mass, params.damping, params.drag) = (3.0, damping, drag));
        stage.run(300);
        assert_near("speed", -stage.soft(id).velocity().y, expected, 0.03 * expected);
    }
}

#[test]
fn only_a_stiff_surface_resists_folding() {
    let squashed_height = |stiffness| {
        let mut stage = Stage::<D3>::new();
        stage.add_ground(10.0);
        let ball = stage.add_soft_ball(0.5, 6, 0.0, [0.0, 1.0, 0.0]);
        stage.tune(ball, |params| params.stiffness = stiffness);
        stage.run(240);
        2.0 * stage.soft(ball).bounds().half_extents().y
    };
    assert!(squashed_height(1.0) > 0.85);
    assert!(squashed_height(0.02) < 0.3);
}

#[test]
fn a_curtain_sleeps_and_follows_its_pins() {
    let mut stage = Stage::<D3>::new();
    let cloth = stage.add_cloth(1.0, 9, [0.0; 3]);
    stage.tune(cloth, |params| params.damping = 0.05);
    stage.pin_points(cloth, 0..9);
    let hung: Vec<Vec3> = (0..9).map(|vertex| point(&stage, cloth, vertex)).collect();
    stage.run(500);
    assert!(stage.world.body(cloth).is_sleeping());
    assert_near("hem", point(&stage, cloth, 76).y, -1.0, 0.02);

    stage.soft_mut(cloth).move_point(3, hung[3]).unwrap();
    assert!(stage.world.body(cloth).is_sleeping(), "a pin that stays put wakes nothing");
    for tick in 1..=120 {
        for (vertex, &start) in hung.iter().enumerate() {
            stage.soft_mut(cloth).move_point(vertex, start + Vec3::Y * (tick as f32 / 60.0)).unwrap();
        }
        stage.run(1);
    }
    assert_eq!(point(&stage, cloth, 4), hung[4] + Vec3::Y * 2.0);
    assert_near("speed", stage.soft(cloth).velocity().y, 1.0, 0.02);
    assert_near("hem", point(&stage, cloth, 76).y, 1.0, 0.03);
    stage.soft_mut(cloth).unpin_all();
    stage.run(120);
    assert!(point(&stage, cloth, 4).y < 0.0);
}

#[test]
fn areas_blow_pull_and_report() {
    let mut stage = weightless();
    let cloth = stage.add_cloth(2.0, 5, [0.0; 3]);
    stage.tune(cloth, |params| params.damping = 0.0);
    let area = stage.add(Mode::Area, &stage.cuboid([20.0; 3]), [0.0; 3]);
    stage.body(area).monitor(OverlapKind::Body, true);
    let mut events = Vec::new();
    stage.run(60).take_overlap_events(&mut events);
    assert!(stage.world.body(cloth).is_sleeping());
    assert!(matches!(events[..], [only] if only.entered()));

    let wind = Wind { magnitude: 0.5, direction: Vec3::Y, ..Wind::default() };
    stage.body(area).edit_area_params(|params| params.wind = wind).unwrap();
    stage.run(6);
    assert_near("speed from 2 N on 1 kg", stage.soft(cloth).velocity().y, 0.2, 0.005);

    let blow_no_more = |params: &mut impetus_dynamics::AreaParams<D3>| {
        params.wind.magnitude = 0.0;
        params.gravity.mode = OverrideMode::Replace;
        (params.gravity.value.vector, params.gravity.value.strength) = (Vec3::X, 5.0);
    };
    stage.body(area).edit_area_params(blow_no_more).unwrap();
    stage.run(60);
    assert_near("speed from the area's gravity", stage.soft(cloth).velocity().x, 5.0, 0.05);
    stage.run(180).take_overlap_events(&mut events);
    assert!(matches!(events[..], [only] if !only.entered()));
}

#[test]
fn rays_hit_the_surface_where_it_is_now() {
    let mut stage = weightless();
    let cloth = stage.add_cloth(2.0, 3, [0.0; 3]);
    let cast = |stage: &mut Stage<D3>, origin: Vec3, motion: Vec3| {
        let ray = Ray { origin, motion, max_fraction: 1.0, hit_back_faces: true };
        stage.world.queries().cast_ray(&ray, false, &QueryFilter::bodies_in(1)).unwrap()
    };
    let hit = cast(&mut stage, Vec3::new(0.8, 1.0, 0.8), Vec3::NEG_Y * 2.0).unwrap();
    assert_eq!((hit.target.body, hit.fraction, hit.normal, hit.face), (cloth, 0.5, Vec3::Y, Some(7)));
    assert_eq!(cast(&mut stage, Vec3::new(0.8, -1.0, 0.8), Vec3::Y * 2.0).unwrap().normal, Vec3::NEG_Y);
    assert_eq!(cast(&mut stage, Vec3::new(1.1, 1.0, 0.0), Vec3::NEG_Y * 2.0), None);
    stage.soft_mut(cloth).move_point(4, Vec3::Y * 3.0).unwrap();
    let hit = cast(&mut stage, Vec3::new(0.5, 5.0, 0.0), Vec3::NEG_Y * 4.0).unwrap();
    assert_near("halfway up the tent", hit.position.y, 1.5, 1e-4);
}

#[test]
fn bad_input_changes_nothing() {
    let corners = [Vec3::X, Vec3::Y, Vec3::Z];
    for indices in [&[0, 1][..], &[0, 1, 3], &[0, 1, -1], &[0, 1, 1], &[]] {
        assert!(SoftMesh::new(&corners, Some(indices)).is_err(), "{indices:?}");
    }
    assert!(SoftMesh::new(&[Vec3::X, Vec3::Y, Vec3::NAN], None).is_err());

    let mut stage = Stage::<D3>::new();
    let id = stage.add_soft(triangle(), [0.0; 3]);
    let before = stage.run(3).state_hash();
    let (mut soft, usual) = (stage.soft_mut(id), SoftParams::default());
    let refusals = [
        soft.set_params(SoftParams { mass: 0.0, ..usual }),
        soft.set_params(SoftParams { precision: 0, ..usual }),
        soft.set_params(SoftParams { stiffness: 1.5, ..usual }),
        soft.set_params(SoftParams { pressure: f32::NAN, ..usual }),
        soft.set_pinned(3, true),
        soft.move_point(0, Vec3::INFINITY),
        soft.apply_force(Some(3), Vec3::X),
        soft.apply_impulse(None, Vec3::NAN),
        soft.transform_by(&Transform { basis: Mat3::ZERO, origin: Vec3::X }),
    ];
    assert!(refusals.iter().all(Result::is_err), "{refusals:?}");
    assert_eq!(*soft.params(), usual);
    assert_eq!(stage.run(0).state_hash(), before);
}

#[test]
fn extreme_settings_stay_finite() {
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..60 {
        let mut stage = Stage::<D3>::new();
        stage.add_ground(10.0);
        let ball = stage.add_soft_ball(0.5, 3, 0.0, [0.0, 0.3, 0.0]);
        let rock = stage.add(Mode::Rigid, &stage.ball(0.2), [0.0, 0.9, 0.0]);
        let mut pick = |values: &[f32]| values[random.usize(..values.len())];
        let params = SoftParams {
            precision: pick(&[1.0, 5.0]) as i32,
            mass: pick(&[1e-9, 1.0, 1e18]),
            stiffness: pick(&[0.0, 0.5, 1.0]),
            shrinking: pick(&[-1000.0, 0.0, 1.0]),
            pressure: pick(&[0.0, 100.0, 1e18]),
            damping: pick(&[0.0, 1e18]),
            drag: pick(&[0.0, 1e18]),
        };
        stage.soft_mut(ball).set_params(params).unwrap();
        stage.soft_mut(ball).apply_impulse(Some(9), Vec3::splat(pick(&[0.0, 1e18]))).unwrap();
        stage.run(20).validate();
        let soft = stage.soft(ball);
        assert!(
            soft.velocity().is_finite() && soft.surface().all(|(at, normal)| (at + normal).is_finite()),
            "{params:?}"
        );
        assert!(stage.position(rock).is_finite());
    }
}

#[test]
fn threads_and_instruction_sets_give_the_same_bits() {
    let hash = |threads, instruction_set, nudge: f32| {
        let mut stage = Stage::<D3>::new();
        stage.executor = Executor::new(threads).with_instruction_set(instruction_set);
        stage.add_ground(40.0);
        for place in 0..4 {
            let x = place as f32 * 1.5;
            stage.add(Mode::Rigid, &stage.cuboid([1.4, 0.3, 0.6]), [x + 0.7, 0.2, 0.0]);
            stage.add_soft_ball(0.4, 5, 20.0, [x, 1.0, 0.0]);
            stage.add_cloth(1.0, 7, [x, 0.6, 0.3]);
        }
        let apart = stage.add_cloth(1.0, 3, [0.0, 50.0, 9.0]);
        stage.soft_mut(apart).apply_impulse(Some(0), Vec3::X * nudge).unwrap();
        stage.run(60).validate();
        assert_eq!(stage.executor.has_started_threads(), threads > 1);
        stage.world.state_hash()
    };
    let expected = hash(1, InstructionSet::BASELINE, 0.0);
    for threads in [1, 2, 4] {
        assert_eq!(hash(threads, InstructionSet::best(), 0.0), expected, "on {threads} threads");
    }
    assert_ne!(hash(1, InstructionSet::BASELINE, 1e-4), expected, "the hash covers the points");
}
