use impetus_base::{Executor, InstructionSet};
use impetus_dynamics::Mechanics;
use impetus_scenes::{Stage, pile, pyramid};

in_both_dimensions!(threads_and_instruction_sets_give_the_same_bits, a_small_world_starts_no_thread);

/// Large enough for four threads to take part.
fn hash_of_pile<D: Mechanics>(threads: usize, instruction_set: InstructionSet) -> u64 {
    let mut stage = Stage::<D>::new();
    stage.executor = Executor::new(threads).with_instruction_set(instruction_set);
    let bodies = pile(&mut stage, if D::AXES == 2 { 36 } else { 6 }, 8);
    for &id in bodies.iter().step_by(7) {
        stage.body(id).set_bounce(0.5).unwrap();
    }
    for _ in 0..6 {
        stage.run(100).validate();
    }
    assert_eq!(stage.executor.has_started_threads(), threads > 1);
    assert!(bodies.iter().all(|&id| stage.position(id).y > 0.1), "a body fell through the floor");
    stage.world.state_hash()
}

fn threads_and_instruction_sets_give_the_same_bits<D: Mechanics>() {
    let expected = hash_of_pile::<D>(1, InstructionSet::BASELINE);
    for threads in [1, 2, 4] {
        assert_eq!(hash_of_pile::<D>(threads, InstructionSet::best()), expected, "on {threads} threads");
    }
}

fn a_small_world_starts_no_thread<D: Mechanics>() {
    let mut stage = Stage::<D>::new();
    stage.executor = Executor::new(4);
    pyramid(&mut stage, 4);
    stage.run(20);
    assert!(!stage.executor.has_started_threads());
}
