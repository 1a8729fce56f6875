//! Fuzzes the hull builder and the mesh and height-map readers: `cargo fuzz run shapes_3d`.
#![no_main]

mod exercise;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| exercise::exercise(bytes));
