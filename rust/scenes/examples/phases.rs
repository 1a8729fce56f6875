//! Prints where a step's time goes, without Godot: `cargo run --release --example phases [SCENE] [SCALE]`.
//!
//! One thread and two take turns on the same world, so a change in the machine's pace affects both alike.

use std::time::Duration;

use impetus_base::Executor;
use impetus_dynamics::{BodyId, Phase, Simulate, Stats};
use impetus_geometry::{D2, D3};
use impetus_scenes::{Driver, Stage, chains, drum, pile, pyramid, ragdolls, rain, wheel};

const WARM_UP: usize = 100;
const TURNS: usize = 12;
const STEPS_PER_TURN: usize = 32;

fn measure<D: Simulate>(name: &str, build: impl Fn(&mut Stage<D>) -> Vec<BodyId>) {
    measure_driven(name, |stage| {
        build(stage);
        Box::new(|_, _| ())
    });
}

fn measure_driven<D: Simulate>(name: &str, build: impl Fn(&mut Stage<D>) -> Driver<D>) {
    if std::env::args().nth(1).is_some_and(|wanted| !name.contains(&wanted)) {
        return;
    }
    let mut stage = Stage::new();
    stage.forbid_sleep();
    let (mut drive, mut resting) = (build(&mut stage), Executor::new(2));
    let mut steps: [Vec<Stats>; 2] = Default::default();
    for step in 0..WARM_UP + TURNS * STEPS_PER_TURN {
        if step % STEPS_PER_TURN == 0 {
            std::mem::swap(&mut stage.executor, &mut resting);
        }
        drive(&mut stage, step);
        let stats = stage.run(1).stats();
        steps[1 - step / STEPS_PER_TURN % 2].extend((step >= WARM_UP).then(|| stats.clone()));
    }
    let Stats { awake_bodies, pairs, manifolds, islands, colours, .. } = stage.world.stats();
    println!(
        "{name}: {awake_bodies} bodies, {pairs} pairs, {manifolds} manifolds, {islands} islands, {colours} colours"
    );
    for (threads, steps) in (1..).zip(steps) {
        let median = |time: &dyn Fn(&Stats) -> Duration| {
            let mut times: Vec<_> = steps.iter().map(time).collect();
            times.sort();
            times[times.len() / 2].as_micros()
        };
        print!("  on {threads}, median {} µs:", median(&Stats::step_time));
        Phase::ALL.iter().for_each(|&phase| print!(" {phase:?} {}", median(&|stats| stats.time(phase))));
        println!();
    }
}

fn main() {
    let scale: f64 =
        std::env::args().nth(2).map_or(1.0, |scale| scale.parse().expect("the scale is a number"));
    // A count that enters the number of bodies to this power.
    let scaled = |count: f64, power: f64| (count * scale.powf(1.0 / power)).round() as usize;
    measure::<D2>("2d/pyramid", |stage| pyramid(stage, scaled(80.0, 2.0)));
    measure::<D2>("2d/pile", |stage| pile(stage, scaled(100.0, 1.0), 20));
    measure::<D2>("2d/chains", |stage| chains(stage, scaled(250.0, 1.0)));
    measure::<D2>("2d/ragdolls", |stage| ragdolls(stage, scaled(110.0, 1.0), 2));
    measure_driven("2d/drum", |stage| wheel(stage, scaled(66.0, 2.0)));
    measure::<D3>("3d/chains", |stage| chains(stage, scaled(170.0, 1.0)));
    measure::<D3>("3d/ragdolls", |stage| ragdolls(stage, scaled(50.0, 1.0), 3));
    measure::<D3>("3d/pyramid", |stage| pyramid(stage, scaled(14.0, 3.0)));
    measure::<D3>("3d/pile", |stage| pile(stage, scaled(15.0, 2.0), 5));
    measure_driven("3d/drum", |stage| drum(stage, scaled(20.0, 1.0)));
    measure_driven("3d/rain", |stage| rain(stage, scaled(20.0, 2.0)));
}
