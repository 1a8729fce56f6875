//! Prints where a step's time goes, without Godot: `cargo run --release --example phases [SCENE]`.

use std::time::Duration;

use impetus_base::Executor;
use impetus_dynamics::{BodyId, Mechanics, Phase};
use impetus_geometry::{D2, D3};
use impetus_scenes::{Stage, chains, pile, pyramid, ragdolls};

const WARM_UP: usize = 100;
const STEPS: u32 = 300;

fn measure<D: Mechanics>(name: &str, build: impl Fn(&mut Stage<D>) -> Vec<BodyId>) {
    if std::env::args().nth(1).is_some_and(|wanted| !name.contains(&wanted)) {
        return;
    }
    for threads in [1, 2] {
        let mut stage = Stage::new();
        stage.executor = Executor::new(threads);
        stage.forbid_sleep();
        build(&mut stage);
        stage.run(WARM_UP);
        let mut times = [Duration::ZERO; Phase::ALL.len()];
        for _ in 0..STEPS {
            let stats = stage.run(1).stats();
            times.iter_mut().zip(Phase::ALL).for_each(|(time, phase)| *time += stats.time(phase));
        }
        let (stats, mean) = (stage.world.stats(), |time: Duration| (time / STEPS).as_micros());
        print!("{name}, {threads} threads: {} µs =", mean(times.iter().sum()));
        Phase::ALL.iter().zip(times).for_each(|(phase, time)| print!(" {phase:?} {}", mean(time)));
        println!(
            " ({} bodies, {} pairs, {} manifolds, {} colours)",
            stats.awake_bodies, stats.pairs, stats.manifolds, stats.colours
        );
    }
}

fn main() {
    measure::<D2>("2d/pyramid", |stage| pyramid(stage, 80));
    measure::<D2>("2d/pile", |stage| pile(stage, 100, 20));
    measure::<D2>("2d/chains", |stage| chains(stage, 250));
    measure::<D2>("2d/ragdolls", |stage| ragdolls(stage, 110, 2));
    measure::<D3>("3d/chains", |stage| chains(stage, 170));
    measure::<D3>("3d/ragdolls", |stage| ragdolls(stage, 50, 3));
    measure::<D3>("3d/pyramid", |stage| pyramid(stage, 14));
    measure::<D3>("3d/pile", |stage| pile(stage, 15, 5));
}
