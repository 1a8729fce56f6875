//! Hashes that every platform, build profile, instruction set and thread count must reach.
//!
//! Any change to the simulation changes them. The test then prints the new lines for `tests/golden.txt`, and
//! writes them there if `IMPETUS_RENEW_GOLDEN` is set. No scene here uses the platform's trigonometry.

use impetus_base::{Executor, InstructionSet};
use impetus_dynamics::Snapshot;
use impetus_geometry::{D2, D3};
use impetus_scenes::{Attractions, Fairground, Stage, pyramid};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/golden.txt");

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

#[test]
fn the_golden_hashes_hold() {
    let run = |threads, instruction_set| {
        let executor = || Executor::new(threads).with_instruction_set(instruction_set);
        hashes::<D2>(executor) + &hashes::<D3>(executor)
    };
    let found = run(1, InstructionSet::BASELINE);
    for threads in [2, 4] {
        assert_eq!(run(threads, InstructionSet::best()), found, "on {threads} threads");
    }
    if std::env::var_os("IMPETUS_RENEW_GOLDEN").is_some() {
        std::fs::write(PATH, &found).unwrap();
    }
    let expected = std::fs::read_to_string(PATH).unwrap().replace('\r', "");
    assert!(found == expected, "the hashes are now\n{found}but {PATH} has\n{expected}");
}
