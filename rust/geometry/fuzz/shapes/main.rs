//! Fuzzes the hull builders and the readers of meshes, height maps and segments. See `docs/limits.md`.
#![no_main]

mod exercise;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| exercise::exercise(bytes));
