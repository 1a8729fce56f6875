//! The fuzzer's checks, on seeded bytes.

#[path = "../../fuzz/shapes_3d/exercise.rs"]
mod exercise;

#[test]
fn no_data_makes_a_shape_panic_or_answer_with_nonsense() {
    crate::samples::for_seeds(1500, |random| {
        // Few distinct bytes give the repeats and ties that break hulls.
        let alphabet: Vec<u8> = (0..random.usize(2..40)).map(|_| random.u8(..)).collect();
        let bytes: Vec<u8> =
            (0..random.usize(..400)).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
        exercise::exercise(&bytes);
    });
}
