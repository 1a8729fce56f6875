//! Bodies that are spawned inside each other.

use impetus_dynamics::{BodyId, Mode, Simulate};
use impetus_scenes::Stage;

in_both_dimensions!(a_crowd_eases_apart, a_crowd_keeps_its_common_velocity);

fn crowd<D: Simulate>(stage: &mut Stage<D>, shape: &D::Shape, count: usize, scatter: f32) -> Vec<BodyId> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut spawn = |_| {
        let id = stage.add(Mode::Rigid, shape, [(); 3].map(|()| scatter * random.f32()));
        stage.body(id).set_gravity_scale(0.0).unwrap();
        id
    };
    (0..count).map(&mut spawn).collect()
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
        let distance = |a, b| stage.position(a).distance(stage.position(b));
        let distances =
            bodies.iter().flat_map(|&a| bodies.iter().filter(move |&&b| a < b).map(move |&b| distance(a, b)));
        let nearest = distances.fold(f32::MAX, f32::min);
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
