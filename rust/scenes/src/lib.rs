//! Scenes shared by the Rust tests and the headless benchmark.
