//! Prints where a step's time goes, without Godot: `cargo run --release --example phases [SCENE] [SCALE]`.
//!
//! One thread and two take turns on the same world, so a change in the machine's pace affects both alike. From the
//! two it also models more cores.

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
    for (threads, steps) in (1..).zip(&steps) {
        print!("  on {threads}, median {:.0} µs:", median(steps, |stats| micros(stats.step_time())));
        for phase in Phase::ALL {
            print!(" {phase:?} {:.0}", median(steps, |stats| micros(stats.time(phase))));
        }
        println!();
    }
    print_model(&steps);
}

fn micros(time: Duration) -> f64 {
    time.as_secs_f64() * 1e6
}

fn median(steps: &[Stats], measure: impl Fn(&Stats) -> f64) -> f64 {
    let mut values = Vec::from_iter(steps.iter().map(measure));
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Amdahl's law. What two threads lose beyond that, at barriers and in their caches, is lost again at each doubling.
fn print_model(steps: &[Vec<Stats>; 2]) {
    let [one, two] = steps.each_ref().map(|steps| median(steps, |stats| micros(stats.step_time())));
    let serial = median(&steps[1], |stats| micros(stats.step_time().saturating_sub(stats.sharing.time)));
    let barriers = median(&steps[1], |stats| stats.sharing.barriers.into());
    let ideal = |cores: f64| serial + (one - serial) / cores;
    let lost = (two - ideal(2.0)).max(0.0);
    print!("  {:.1}% serial, {barriers} barriers, {:.2}x on 2; modelled:", 100.0 * serial / one, one / two);
    for cores in [4.0, 8.0, 16.0] {
        print!(" {:.1}x on {cores}", one / (ideal(cores) + lost * f64::log2(cores)));
    }
    println!();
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
