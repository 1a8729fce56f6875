//! Data that is meant to break a shape.

#[path = "../../fuzz/shapes/exercise/mod.rs"]
mod exercise;
mod oversized;
mod slivers;

#[test]
fn no_data_makes_a_shape_panic_or_answer_with_nonsense() {
    for seed in 0..2500 {
        let random = &mut fastrand::Rng::with_seed(seed);
        // Few distinct bytes give the repeats and ties that break hulls.
        let alphabet: Vec<u8> = (0..random.usize(2..40)).map(|_| random.u8(..)).collect();
        let bytes: Vec<u8> =
            (0..random.usize(..400)).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
        assert!(std::panic::catch_unwind(|| exercise::exercise(&bytes)).is_ok(), "with seed {seed}");
    }
}
