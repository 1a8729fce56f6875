//! Prints where a step's time goes, without Godot: `cargo run --release --example phases [SCENE]`.

use std::time::Duration;

use impetus_base::Executor;
use impetus_dynamics::{BodyId, Mechanics, Phase};
use impetus_geometry::{D2, D3};
use impetus_scenes::{Driver, Stage, chains, drum, pile, pyramid, ragdolls, rain};

const WARM_UP: usize = 100;
const STEPS: u32 = 300;

fn measure<D: Mechanics>(name: &str, build: impl Fn(&mut Stage<D>) -> Vec<BodyId>) {
    measure_driven(name, |stage| {
        build(stage);
        Box::new(|_, _| ())
    });
}

fn measure_driven<D: Mechanics>(name: &str, build: impl Fn(&mut Stage<D>) -> Driver<D>) {
    if std::env::args().nth(1).is_some_and(|wanted| !name.contains(&wanted)) {
        return;
    }
    for threads in [1, 2] {
        let mut stage = Stage::new();
        stage.executor = Executor::new(threads);
        stage.forbid_sleep();
        let mut drive = build(&mut stage);
        for step in 0..WARM_UP {
            drive(&mut stage, step);
            stage.run(1);
        }
        let mut times = [Duration::ZERO; Phase::ALL.len()];
        for step in 0..STEPS {
            drive(&mut stage, WARM_UP + step as usize);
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
    measure_driven("3d/drum", |stage| drum(stage, 20));
    measure_driven("3d/rain", |stage| rain(stage, 20));
}
