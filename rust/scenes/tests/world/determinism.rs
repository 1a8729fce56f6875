use impetus_base::{Executor, InstructionSet};
use impetus_dynamics::{Mode, Simulate};
use impetus_scenes::{Stage, pile, pyramid};

in_both_dimensions!(
    islands_that_share_a_lift_give_the_same_bits_on_any_threads,
    threads_and_instruction_sets_give_the_same_bits,
    a_small_world_starts_no_thread
);

/// Large enough for four threads to take part.
fn hash_of_pile<D: Simulate>(threads: usize, instruction_set: InstructionSet) -> u64 {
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

fn threads_and_instruction_sets_give_the_same_bits<D: Simulate>() {
    let expected = hash_of_pile::<D>(1, InstructionSet::BASELINE);
    for threads in [1, 2, 4] {
        assert_eq!(hash_of_pile::<D>(threads, InstructionSet::best()), expected, "on {threads} threads");
    }
}

/// Enough columns for several groups, of which the heavy ones need more rounds. All ride on one body.
fn islands_that_share_a_lift_give_the_same_bits_on_any_threads<D: Simulate>() {
    let hash = |threads| {
        let mut stage = Stage::<D>::new();
        stage.executor = Executor::new(threads);
        let lift = stage.add(Mode::Kinematic, &stage.cuboid([900.0, 1.0, 4.0]), [0.0, -0.5, 0.0]);
        let cube = stage.cuboid([1.0; 3]);
        let mut tops = Vec::new();
        for column in 0..400 {
            let [.., top] =
                [0.5, 1.5, 2.5].map(|y| stage.add(Mode::Rigid, &cube, [2.0 * column as f32 - 400.0, y, 0.0]));
            stage.body(top).set_mass(if column % 7 == 0 { 50.0 } else { 1.0 }).unwrap();
            tops.push(top);
        }
        for step in 1..=60 {
            let target = stage.transform([0.0, -0.5 + (step * step) as f32 / 3600.0, 0.0], 0.0);
            stage.body(lift).set_transform(&target).unwrap();
            stage.run(1);
        }
        stage.world.validate_fully();
        tops.iter().for_each(|&top| crate::assert_near("a top's height", stage.position(top).y, 3.5, 0.1));
        stage.world.state_hash()
    };
    assert_eq!([hash(2), hash(4)], [hash(1); 2]);
}

fn a_small_world_starts_no_thread<D: Simulate>() {
    let mut stage = Stage::<D>::new();
    stage.executor = Executor::new(4);
    pyramid(&mut stage, 4);
    stage.run(20);
    assert!(!stage.executor.has_started_threads());
}
