//! Bodies that are spawned inside each other.

use impetus_base::Executor;
use impetus_dynamics::{BodyId, Mode, Simulate};
use impetus_scenes::Stage;

in_both_dimensions!(
    a_crowd_eases_apart,
    a_crowd_keeps_its_common_velocity,
    a_large_crowd_stays_cheap,
    a_crowd_falls_through_nothing,
    a_crowd_replays_on_any_number_of_threads
);

fn crowd<D: Simulate>(stage: &mut Stage<D>, shape: &D::Shape, count: usize, scatter: f32) -> Vec<BodyId> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut spawn = |_| {
        let id = stage.add(Mode::Rigid, shape, [(); 3].map(|()| scatter * random.f32()));
        stage.body(id).set_gravity_scale(0.0).unwrap();
        id
    };
    (0..count).map(&mut spawn).collect()
}

fn least_distance<D: Simulate>(stage: &Stage<D>, bodies: &[BodyId]) -> f32 {
    let distance = |a, b| stage.position(a).distance(stage.position(b));
    let distances =
        bodies.iter().flat_map(|&a| bodies.iter().filter(move |&&b| a < b).map(move |&b| distance(a, b)));
    distances.fold(f32::MAX, f32::min)
}

/// Overlaps are pushed apart at 3 m/s, and no body should leave much faster than that, however many push it.
fn a_crowd_eases_apart<D: Simulate>() {
    for (count, scatter, is_ball) in
        [(3, 0.0, true), (20, 0.0, true), (20, 0.0, false), (2, 0.0, true), (60, 0.3, true), (60, 0.3, false)]
    {
        let mut stage = Stage::<D>::new();
        let shape = if is_ball { stage.ball(0.5) } else { stage.cuboid([1.0; 3]) };
        let bodies = crowd(&mut stage, &shape, count, scatter);
        let mut fastest = 0.0_f32;
        for _ in 0..300 {
            stage.run(1);
            fastest = bodies.iter().map(|&id| stage.velocity(id).length()).fold(fastest, f32::max);
        }
        let nearest = least_distance(&stage, &bodies);
        assert!(fastest < 4.0, "one of {count} got to {fastest} m/s");
        assert!(nearest > 0.98, "two of {count} are still {nearest} m apart");
    }
}

fn a_crowd_keeps_its_common_velocity<D: Simulate>() {
    let mut stage = Stage::<D>::new();
    let pellet = stage.ball(0.5);
    let bodies = crowd(&mut stage, &pellet, 20, 0.1);
    bodies.iter().for_each(|&id| stage.launch(id, [20.0, 0.0, 0.0]));
    let lone = stage.add(Mode::Rigid, &pellet, [0.0, 100.0, 0.0]);
    stage.launch(lone, [20.0, 0.0, 0.0]);
    stage.run(60);
    for id in bodies {
        crate::assert_near("a pellet's speed", stage.velocity(id).x, stage.velocity(lone).x, 1.5);
    }
}

/// The pairs stay in proportion to the bodies all the way, and in the end none is missing.
fn a_large_crowd_stays_cheap<D: Simulate>() {
    let count = 75 << D::AXES;
    for is_ball in [true, false] {
        let mut stage = Stage::<D>::new();
        let shape = if is_ball { stage.ball(0.1) } else { stage.cuboid([0.2; 3]) };
        let bodies = crowd(&mut stage, &shape, count, 0.0);
        let mut most_pairs = 0;
        for _ in 0..600 {
            most_pairs = most_pairs.max(stage.run(1).stats().pairs);
        }
        stage.world.validate_fully();
        let nearest = least_distance(&stage, &bodies);
        assert!(most_pairs < count * (10 << D::AXES), "{count} bodies had {most_pairs} pairs");
        assert!(nearest > 0.19, "two of {count} are still {nearest} m apart");
    }
}

/// Only contacts within the crowd are left out.
fn a_crowd_falls_through_nothing<D: Simulate>() {
    let mut stage = Stage::<D>::new();
    stage.add_ground(100.0);
    let raft = stage.add(Mode::Rigid, &stage.cuboid([30.0, 1.0, 30.0]), [0.0, 0.5, 0.0]);
    stage.body(raft).set_mass(1000.0).unwrap();
    stage.run(60);
    let pebble = stage.ball(0.5);
    let pebbles = Vec::from_iter((0..300).map(|_| stage.add(Mode::Rigid, &pebble, [0.0, 2.0, 0.0])));
    for _ in 0..200 {
        stage.run(1).validate_fully();
        // In 2D they spread so far that some roll off its ends.
        let aboard = pebbles.iter().map(|&id| stage.position(id)).filter(|at| at.x.abs() < 15.0);
        let lowest = aboard.map(|at| at.y).fold(f32::MAX, f32::min);
        assert!(lowest > 1.2, "a pebble has sunk to {lowest} m");
    }
}

fn a_crowd_replays_on_any_number_of_threads<D: Simulate>() {
    let mut stage = Stage::<D>::new();
    let ball = stage.ball(0.2);
    crowd(&mut stage, &ball, 400, 0.1);
    let saved = stage.run(10).save();
    let future = stage.run(30).state_hash();
    stage.world.restore(&saved, true).unwrap();
    stage.executor = Executor::new(3);
    assert_eq!(stage.run(30).state_hash(), future);
}
