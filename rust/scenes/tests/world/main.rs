//! The world's behaviour, without Godot. One binary, since linking takes longer than the tests.

/// Runs generic test functions in both dimensions.
macro_rules! in_both_dimensions {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[test]
            fn in_2d() {
                super::$test::<impetus_geometry::D2>();
            }

            #[test]
            fn in_3d() {
                super::$test::<impetus_geometry::D3>();
            }
        }
    )*};
}

mod allocation;
mod areas;
mod compounds;
mod crowds;
mod determinism;
mod drives;
mod golden;
mod joints;
mod laws;
mod mechanics;
mod past;
mod prediction;
mod reused_ids;
mod rollback;
mod seams;
mod snapshot_bytes;
mod soft_bodies;
mod soft_contacts;
mod stacks;
mod sweeps;

#[track_caller]
fn assert_near(what: &str, measured: f32, expected: f32, tolerance: f32) {
    assert!((measured - expected).abs() <= tolerance, "{what} is {measured}, not {expected} ± {tolerance}");
}
