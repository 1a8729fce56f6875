//! Builds, tests, benchmarks and runs Impetus.

fn main() {}
