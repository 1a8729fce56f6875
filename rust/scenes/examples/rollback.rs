//! Prints what a snapshot and a prediction cost beside a step: `cargo run --release --example rollback`.

use std::time::{Duration, Instant};

use impetus_base::Executor;
use impetus_dynamics::{Mode, Simulate, Throw};
use impetus_geometry::{D2, D3};
use impetus_scenes::{Stage, pile};

const ROUNDS: usize = 100;

fn timed<T>(times: &mut Vec<Duration>, work: impl FnOnce() -> T) -> T {
    let (began, result) = (Instant::now(), work());
    times.push(began.elapsed());
    result
}

fn measure<D: Simulate>(side: usize, layers: usize, scenery: usize) {
    let mut stage = Stage::<D>::new();
    stage.executor = Executor::new(2);
    stage.forbid_sleep();
    let count = pile(&mut stage, side, layers).len();
    let ball = stage.ball(0.4);
    for index in 0..scenery {
        stage.add(Mode::Static, &ball, [(index % 150) as f32, -10.0 - (index / 150) as f32, 0.0]);
    }
    let thrown = stage.add(Mode::Static, &ball, [0.0, -5.0, 0.0]);
    stage.body(thrown).set_bounce(0.6).expect("a valid bounce");
    let from = stage.transform([-4.0, layers as f32 + 1.0, 0.0], 0.0);
    let throw = Throw { from, velocity: stage.vector([5.0, -2.0, 1.0]), steps: 120, dt: stage.dt };
    stage.run(150);

    let [mut steps, mut saves, mut restores, mut predictions] = [const { Vec::new() }; 4];
    for _ in 0..ROUNDS {
        let saved = timed(&mut saves, || stage.world.save());
        stage.run(1);
        timed(&mut restores, || stage.world.restore(&{ saved }, true)).expect("the same bodies");
        stage.run(1);
        timed(&mut steps, || _ = stage.run(1));
        stage.world.queries();
        timed(&mut predictions, || stage.world.predict_path(thrown, &throw, &stage.executor))
            .expect("a valid throw");
    }
    let [step, save, restore, prediction] = [steps, saves, restores, predictions].map(|mut times| {
        times.sort();
        times[ROUNDS / 2].as_micros()
    });
    print!("{}d, {count} awake and {scenery} static bodies, median µs: ", D::AXES);
    println!("step {step}, save {save}, restore {restore}, 120 predicted steps {prediction}");
}

fn main() {
    for scenery in [0, 20_000] {
        measure::<D2>(50, 20, scenery);
        measure::<D3>(10, 10, scenery);
    }
}
