//! What was made and freed before a scene was built shows in none of its results.

use std::fmt::Write;

use impetus_dynamics::{
    Attraction, Attractor, BodyId, FieldFalloff, Mode, MotionQuery, OverlapKind, OverrideMode, QueryFilter,
    QueryShape, Sensor, SensorSettings, Throw,
};
use impetus_geometry::{Linear, Ray, Transform};
use impetus_scenes::{Attractions, Stage};

in_both_dimensions!(a_scene_repeats_after_others_were_freed, a_restore_returns_an_attractor_to_its_turn);

/// Makes bodies and attractors, and frees them in a scrambled order. Returns the bodies that remain.
fn churn<D: Attractions>(stage: &mut Stage<D>, seed: u64) -> Vec<BodyId> {
    let mut dice = fastrand::Rng::with_seed(seed);
    let mut ids: Vec<_> = (0..90).map(|_| stage.add_shapeless(Mode::Rigid)).collect();
    dice.shuffle(&mut ids);
    ids.drain(20..).for_each(|id| drop(stage.world.remove(id)));
    (100..108).for_each(|owner| attract(stage, owner, [0.0, -900.0, 0.0], None));
    // One stays, far away, so that there are gaps before it.
    let mut owners: Vec<_> = (100..107).collect();
    dice.shuffle(&mut owners);
    owners.into_iter().for_each(|owner| stage.world.remove_attractor(owner));
    ids
}

fn attract<D: Attractions>(stage: &mut Stage<D>, owner: u64, at: [f32; 3], carrier: Option<BodyId>) {
    let attraction = Attraction {
        radius: 30.0,
        strength: 0.3 + 0.007 * owner as f32,
        ignore_mass: true,
        falloff: FieldFalloff::Linear,
        core_radius: 0.3,
        drag: 0.01,
        mask: 1,
        reacts: true,
    };
    let attractor = Attractor {
        attraction,
        position: stage.vector(at),
        carrier: carrier.map_or(0, |id| stage.world.body(id).tag().handle),
        offset: carrier.map(|_| D::Vector::ZERO),
    };
    stage.world.set_attractor(owner, attractor, carrier).unwrap();
}

/// Returns the character, and a ball. No rigid body ever touches two others.
fn build<D: Attractions>(stage: &mut Stage<D>) -> [BodyId; 2] {
    stage.add_ground(200.0);
    let add_ball = |stage: &mut Stage<D>, at| {
        let ball = stage.add(Mode::Rigid, &stage.ball(0.2), at);
        let owner = stage.world.body(ball).tag().handle;
        stage.body(ball).put_sensor(Sensor::new(owner, SensorSettings::new(1.0)));
        ball
    };
    // These enter the same areas, and land, in the same steps.
    let balls: Vec<_> = (0..8).map(|index| add_ball(stage, [5.0 + 2.0 * index as f32, 3.0, 0.0])).collect();
    // Beyond the attractors these hit one slab equally hard.
    let slab = stage.add(Mode::Static, &stage.cuboid([20.0, 1.0, 4.0]), [70.0, 0.5, 0.0]);
    stage.body(slab).put_sensor(Sensor::new(0, SensorSettings::new(1.0)));
    (0..5).for_each(|index| _ = add_ball(stage, [66.0 + 2.0 * index as f32, 2.0, 0.0]));

    for index in 0..3 {
        let area = stage.add(Mode::Area, &stage.cuboid([40.0, 1.0, 4.0]), [12.0, 1.5, 0.0]);
        OverlapKind::ALL.into_iter().for_each(|kind| stage.body(area).monitor(kind, true));
        let edit = stage.body(area).edit_area_params(|params| {
            params.monitorable = true;
            params.linear_damp.mode = OverrideMode::Combine;
            params.linear_damp.value = 0.1 + 0.07 * index as f32;
        });
        edit.unwrap();
    }

    let magnet = stage.add(Mode::Rigid, &stage.ball(0.3), [12.3, 12.0, 0.0]);
    stage.body(magnet).set_gravity_scale(0.0).unwrap();
    attract(stage, 1, [0.0; 3], Some(magnet));
    (2..6).for_each(|owner| attract(stage, owner, [3.0 * owner as f32, 7.0, 0.0], None));
    // The last takes no earlier one's turn.
    stage.world.remove_attractor(2);
    attract(stage, 6, [1.0, 9.0, 0.0], None);

    // Two cloths that fall on one floating ball, and one that falls on two.
    for at in [[-50.0, 2.0, 0.0], [-60.25, 2.0, 0.0], [-59.75, 2.0, 0.1]] {
        let ball = add_ball(stage, at);
        stage.body(ball).set_gravity_scale(0.0).unwrap();
    }
    for at in [[-50.1, 2.5, 0.0], [-49.8, 2.5, 0.1], [-60.0, 2.5, 0.0]] {
        D::add_drape(stage, at);
    }

    // Walls in one place, so that every hit on them is a tie.
    (0..4).for_each(|_| _ = stage.add(Mode::Static, &stage.cuboid([1.0, 4.0, 4.0]), [-40.0, 2.0, 0.0]));
    [stage.add(Mode::Kinematic, &stage.capsule(0.3, 1.8), [-42.0, 0.95, 0.0]), balls[0]]
}

/// All that a host can learn of the scene, a line for each item.
fn play<D: Attractions>(mut stage: Stage<D>, strangers: &[BodyId]) -> String {
    let marker = stage.add_shapeless(Mode::Static);
    let first = stage.world.body(marker).tag().handle;
    let [character, ball] = build(&mut stage);
    // Their leaving reorders the awake set.
    strangers.iter().for_each(|&id| drop(stage.world.remove(id)));
    let mut ids: Vec<_> = stage.world.body_ids().collect();
    ids.sort_by_key(|&id| stage.world.body(id).tag().handle);
    let name = |id| ids.iter().position(|&other| other == id).unwrap();

    let mut log = String::new();
    macro_rules! note {
        ($what:literal, $value:expr) => {
            writeln!(log, "{} {:?}", $what, $value).unwrap()
        };
    }
    let (mut events, mut shapes, mut contacts, mut near) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for _ in 0..70 {
        let from = *stage.world.body(character).transform();
        let query = MotionQuery {
            body: character,
            from,
            motion: stage.vector([0.05, 0.0, 0.0]),
            margin: 0.001,
            rays_block: false,
            reports_touching: true,
            accept: &|_| true,
        };
        let result = D::test_motion(stage.world.queries(), &query, &mut |contact| {
            note!("blocked", (name(contact.target.body), contact.point));
        });
        let to = Transform { origin: from.origin + result.unwrap().travel, ..from };
        stage.body(character).set_transform(&to).unwrap();

        let world = stage.run(1);
        world.take_overlap_events(&mut events);
        for event in &events {
            let area = world.recipient(event).unwrap();
            note!("overlap", (area.handle - first, event.visitor.handle - first, event.entered()));
        }
        world.take_impact_events(|event| {
            let owner = event.owner.saturating_sub(first);
            note!("impact", (owner, event.impact.collider.handle - first, event.impact.value));
        });
        for body in ids.iter().map(|&id| world.body(id)) {
            note!("body", (body.tag().handle - first, body.transform(), body.velocity()));
        }
    }

    let (origin, motion) = (stage.vector([-35.0, 3.0, 0.0]), stage.vector([-10.0, 0.0, 0.0]));
    let (ray, inside) =
        (Ray { origin, motion, max_fraction: 1.0, hit_back_faces: false }, stage.vector([-40.0, 3.0, 0.0]));
    let probe =
        QueryShape::new(stage.ball(0.5), &Transform::at(origin), 0.0).unwrap().moving(motion).unwrap();
    let (queries, filter) = (stage.world.queries(), QueryFilter::bodies_in(1));
    note!("ray", name(queries.cast_ray(&ray, false, &filter).unwrap().unwrap().target.body));
    for hit in queries.cast_ray_through(&ray, false, &filter).unwrap() {
        note!("through", name(hit.target.body));
    }
    note!("cast", name(queries.cast_shape(&probe, &filter).unwrap().1.target.body));
    note!("rest", name(queries.rest_info(&probe, &filter).unwrap().target.body));
    queries.intersect_point(inside, &filter, &mut shapes).unwrap();
    shapes.iter().for_each(|shape| note!("point", name(shape.body)));
    queries.intersect_shape(&probe, &filter, &mut shapes);
    shapes.iter().for_each(|shape| note!("shape", name(shape.body)));
    queries.collide_shape(&probe, &filter, &mut contacts);
    contacts.iter().for_each(|contact| note!("contact", name(contact.target.body)));
    queries.bodies_around(inside, 5.0, None, &mut near);
    near.iter().for_each(|&id| note!("near", name(id)));
    let throw = Throw { from: Transform::at(origin), velocity: motion, steps: 60, dt: stage.dt };
    note!("path", stage.world.predict_path(ball, &throw, &stage.executor).unwrap());
    log
}

fn a_scene_repeats_after_others_were_freed<D: Attractions>() {
    let fresh = play(Stage::<D>::new(), &[]);
    for kind in ["blocked", "overlap", "impact", "through", "point", "shape", "contact", "near"] {
        assert!(fresh.lines().filter(|line| line.starts_with(kind)).count() >= 4, "too few of: {kind}");
    }
    for seed in 0..3 {
        let mut stage = Stage::<D>::new();
        let strangers = churn(&mut stage, seed);
        let used = play(stage, &strangers);
        for (number, (fresh, used)) in fresh.lines().zip(used.lines()).enumerate() {
            assert_eq!(fresh, used, "line {number} with seed {seed}");
        }
        assert_eq!(fresh.lines().count(), used.lines().count());
    }
}

fn a_restore_returns_an_attractor_to_its_turn<D: Attractions>() {
    let mut stage = Stage::<D>::new();
    build(&mut stage);
    let saved = stage.run(5).save();
    let expected = stage.run(20).state_hash();
    stage.world.remove_attractor(3);
    attract(&mut stage, 3, [9.0, 7.0, 0.0], None);
    stage.world.restore(&saved, true).unwrap();
    assert_eq!(stage.run(20).state_hash(), expected);
}
