//! Times the step alone beside the Rapier crates, which tells the engine's speed from the binding's:
//! `cargo run --release -p impetus-rivals`.

mod engines;
mod layout;

use std::time::Instant;

use engines::{Engine, Impetus, Rapier2, Rapier3};
use impetus_geometry::{D2, D3};
use layout::Part;

const WARM_UP: usize = 120;
const STEPS: usize = 300;
const REPEATS: usize = 3;

/// The milliseconds of a step, and the mean height of the bodies at the end.
fn time<E: Engine>(parts: &[Part], threads: usize) -> (f64, f32) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads can start");
    pool.install(|| {
        let mut engine = E::new(parts, threads);
        (0..WARM_UP).for_each(|_| engine.step());
        let began = Instant::now();
        (0..STEPS).for_each(|_| engine.step());
        let (elapsed, heights) = (began.elapsed(), engine.heights());
        (elapsed.as_secs_f64() * 1e3 / STEPS as f64, heights.iter().sum::<f32>() / heights.len() as f32)
    })
}

fn compare<Ours: Engine, Theirs: Engine>(name: &str, parts: &[Part]) {
    for threads in [1, 2] {
        let runs = [(); REPEATS].map(|()| [time::<Ours>(parts, threads), time::<Theirs>(parts, threads)]);
        let [(ours, our_height), (theirs, their_height)] = [0, 1].map(|engine| {
            let mut times = runs.map(|run| run[engine]);
            times.sort_by(|a, b| a.0.total_cmp(&b.0));
            times[REPEATS / 2]
        });
        println!(
            "{name:10} {threads} thread(s): Impetus {ours:.2} ms, Rapier {theirs:.2} ms, {:.2}x \
             (mean heights {our_height:.2} and {their_height:.2} m)",
            theirs / ours
        );
    }
}

fn main() {
    compare::<Impetus<D2>, Rapier2>("2d/pyramid", &layout::pyramid(2));
    compare::<Impetus<D2>, Rapier2>("2d/pile", &layout::pile(2));
    compare::<Impetus<D3>, Rapier3>("3d/pyramid", &layout::pyramid(3));
    compare::<Impetus<D3>, Rapier3>("3d/pile", &layout::pile(3));
}
