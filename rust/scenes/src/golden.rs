//! The scenes whose hashes are in `tests/golden.txt`. None uses the platform's trigonometry.

use impetus_base::{Executor, InstructionSet};
use impetus_dynamics::Snapshot;
use impetus_geometry::{D2, D3};

use crate::{Attractions, Fairground, Stage, pyramid};

/// A line for each scene.
pub fn golden_hashes(threads: usize, instruction_set: InstructionSet) -> String {
    let executor = || Executor::new(threads).with_instruction_set(instruction_set);
    hashes::<D2>(executor) + &hashes::<D3>(executor)
}

fn hashes<D: Attractions>(executor: impl Fn() -> Executor) -> String {
    // Enough bodies for four threads. Half way, it goes on in a fresh world, from bytes.
    let [mut first, mut second] = [(); 2].map(|()| Fairground::<D>::new(260));
    (first.stage.executor, second.stage.executor) = (executor(), executor());
    first.run(0..70);
    let bytes = first.stage.world.save().to_bytes();
    second.stage.world.restore(&Snapshot::from_bytes(&bytes).unwrap(), true).unwrap();
    second.run(70..140);

    let mut stage = Stage::<D>::in_pixels(16.0);
    stage.executor = executor();
    let top = *pyramid(&mut stage, 5).last().unwrap();
    stage.launch(top, [2.0, -20.0, 1.0]);
    let axes = D::AXES;
    format!(
        "{axes}d/fairground {:016x}\n{axes}d/pixels {:016x}\n",
        second.stage.world.state_hash(),
        stage.run(120).state_hash()
    )
}
