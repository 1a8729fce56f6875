//! Times the step alone beside other engines' own, which tells the engine's speed from the binding's:
//! `cargo run --release -p impetus-rivals --features box [SCENE]`.

mod engines;
mod layout;

use std::time::Instant;

use engines::{Engine, Impetus, Rapier2, Rapier3};
use impetus_geometry::{D2, D3};
use layout::{SCENES, Scene};

const WARM_UP: usize = 120;
const STEPS: usize = 200;
const REPEATS: usize = 3;

#[derive(Clone, Copy)]
struct Run {
    engine: &'static str,
    milliseconds: f64,
    /// Of the bodies at the end.
    mean_height: f32,
}

type Timer = fn(&Scene, usize) -> Run;

/// By dimension, with ours first.
const TIMERS: [&[Timer]; 2] = [
    &[
        time::<Impetus<D2>>,
        time::<Rapier2>,
        #[cfg(feature = "box")]
        time::<engines::Box2D>,
    ],
    &[
        time::<Impetus<D3>>,
        time::<Rapier3>,
        #[cfg(feature = "box")]
        time::<engines::Box3D>,
    ],
];

fn time<E: Engine>(scene: &Scene, threads: usize) -> Run {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads can start");
    pool.install(|| {
        let mut engine = E::new(scene, threads);
        (0..WARM_UP).for_each(|_| engine.step());
        let began = Instant::now();
        (0..STEPS).for_each(|_| engine.step());
        let (milliseconds, heights) = (began.elapsed().as_secs_f64() * 1e3 / STEPS as f64, engine.heights());
        Run { engine: E::NAME, milliseconds, mean_height: heights.iter().sum::<f32>() / heights.len() as f32 }
    })
}

/// Each engine's median run. They take turns.
fn compare(scene: &Scene, timers: &[Timer], threads: usize) -> Vec<Run> {
    let rounds = [(); REPEATS].map(|()| Vec::from_iter(timers.iter().map(|time| time(scene, threads))));
    let median = |engine: usize| {
        let mut runs = rounds.each_ref().map(|round| round[engine]);
        runs.sort_by(|a, b| a.milliseconds.total_cmp(&b.milliseconds));
        runs[REPEATS / 2]
    };
    (0..timers.len()).map(median).collect()
}

fn main() {
    let wanted = std::env::args().nth(1).unwrap_or_default();
    for (axes, timers) in (2..).zip(TIMERS) {
        let named = SCENES.into_iter().map(|(name, build)| (format!("{axes}d/{name}"), build));
        for (name, build) in named.filter(|(name, _)| name.contains(&wanted)) {
            for threads in [1, 2] {
                let runs = compare(&build(axes), timers, threads);
                print!("{name:14} on {threads}:");
                for Run { engine, milliseconds, mean_height } in &runs {
                    let ratio = milliseconds / runs[0].milliseconds;
                    print!("  {engine} {milliseconds:.2} ms, {ratio:.2}x, height {mean_height:.2} m;");
                }
                println!();
            }
        }
    }
}
