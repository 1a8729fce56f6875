//! A predicted path against the one that the body then really takes.

use impetus_dynamics::{
    Attraction, Attractor, BodyId, FieldFalloff, Filter, Mode, OverrideMode, Simulate, Throw,
};
use impetus_scenes::{Attractions, Stage};

use crate::assert_near;

in_both_dimensions!(
    a_throw_bounces_as_predicted,
    areas_and_attractors_bend_the_path,
    a_frozen_body_flies_as_a_rigid_one,
    other_bodies_hold_still_and_filters_count,
);

fn predict<D: Simulate>(
    stage: &mut Stage<D>,
    id: BodyId,
    velocity: [f32; 3],
    steps: usize,
) -> Vec<glam::Vec3> {
    stage.world.queries();
    let throw = Throw {
        from: *stage.world.body(id).transform(),
        velocity: stage.vector(velocity),
        steps,
        dt: stage.dt,
    };
    let before = stage.world.save().to_bytes();
    let path = stage.world.predict_path(id, &throw, &stage.executor).unwrap();
    assert!(stage.world.save().to_bytes() == before, "the prediction changed the world");
    assert_eq!(path.len(), steps);
    path.into_iter().map(|point| stage.describe(point)).collect()
}

#[track_caller]
fn assert_flies_along<D: Simulate>(
    stage: &mut Stage<D>,
    id: BodyId,
    velocity: [f32; 3],
    path: &[glam::Vec3],
    tolerance: f32,
) {
    stage.launch(id, velocity);
    for (step, &point) in path.iter().enumerate() {
        stage.run(1);
        assert_near(
            &format!("the miss at step {step} of {velocity:?}"),
            stage.position(id).distance(point),
            0.0,
            tolerance,
        );
    }
}

fn a_throw_bounces_as_predicted<D: Attractions>() {
    for velocity in [[6.0, 3.0, 0.5], [-9.0, -2.0, 0.0], [70.0, 1.0, 0.0], [0.0; 3]] {
        for is_round in [true, false] {
            let mut stage = Stage::<D>::new();
            stage.add_ground(300.0);
            stage.add(Mode::Static, &stage.cuboid([0.2, 20.0, 20.0]), [8.0, 10.0, 0.0]);
            stage.add(Mode::Static, &D::terrain(&stage, &[[-12.0, 4.0], [-8.0, 1.0], [-4.0, 0.0]]), [0.0; 3]);
            let shape = if is_round { stage.ball(0.25) } else { stage.cuboid([0.5; 3]) };
            let id = stage.add(Mode::Rigid, &shape, [0.0, 2.0, 0.0]);
            stage.body(id).set_bounce(0.6).unwrap();
            let path = predict(&mut stage, id, velocity, if is_round { 180 } else { 70 });
            assert!(path.iter().all(|point| point.x < 8.0 && point.y > 0.0));
            assert_flies_along(&mut stage, id, velocity, &path, 0.01);
        }
    }
}

fn areas_and_attractors_bend_the_path<D: Simulate>() {
    let mut stage = Stage::<D>::new();
    let area = stage.add(Mode::Area, &stage.ball(3.0), [5.0, 0.0, 0.0]);
    let edited = stage.body(area).edit_area_params(|params| {
        (params.gravity.mode, params.linear_damp.mode) = (OverrideMode::Replace, OverrideMode::Combine);
        (params.gravity.value.strength, params.gravity.value.is_point, params.linear_damp.value) =
            (5.0, true, 0.3);
    });
    edited.unwrap();
    let (falloff, position) = (FieldFalloff::Linear, stage.vector([10.0, 0.0, 0.0]));
    let attraction = Attraction {
        radius: 6.0,
        strength: 30.0,
        ignore_mass: true,
        falloff,
        core_radius: 0.5,
        drag: 0.4,
        mask: 1,
        reacts: false,
    };
    stage.world.set_attractor(1, Attractor { attraction, position, carrier: 0, offset: None }, None).unwrap();
    let id = stage.add(Mode::Rigid, &stage.ball(0.2), [0.0, 1.0, 0.0]);
    let path = predict(&mut stage, id, [7.0, 2.0, 0.0], 120);
    assert!(path[119].y > -10.0, "the fields held it up");
    assert_flies_along(&mut stage, id, [7.0, 2.0, 0.0], &path, 0.01);
}

fn a_frozen_body_flies_as_a_rigid_one<D: Simulate>() {
    for mode in [Mode::Static, Mode::Kinematic] {
        let mut stage = Stage::<D>::new();
        stage.add_ground(100.0);
        let id = stage.add(mode, &stage.ball(0.3), [0.0, 2.0, 0.0]);
        let path = predict(&mut stage, id, [4.0, 4.0, 0.0], 100);
        stage.body(id).set_mode(Mode::Rigid);
        assert_flies_along(&mut stage, id, [4.0, 4.0, 0.0], &path, 0.01);
    }
}

fn other_bodies_hold_still_and_filters_count<D: Simulate>() {
    let mut stage = Stage::<D>::new();
    let slab = stage.cuboid([4.0, 1.0, 4.0]);
    let [unscanned, excepted, _] = [3.0, 1.5, 0.0].map(|y| stage.add(Mode::Rigid, &slab, [0.0, y, 0.0]));
    stage.body(unscanned).set_filter(Filter { layer: 2, mask: 1 });
    let id = stage.add(Mode::Rigid, &stage.ball(0.25), [0.0, 5.0, 0.0]);
    let handle = stage.world.body(id).tag().handle;
    stage.body(excepted).add_exception(handle);
    assert_near("the height of rest", predict(&mut stage, id, [0.0; 3], 200)[199].y, 0.75, 0.01);
}
