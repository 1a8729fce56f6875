//! All that the pool's protocols use to synchronise. `tests/races.rs` puts loom's models in its place.

pub use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64, Ordering};
pub use std::sync::{Condvar, Mutex};

/// Spins before another thread's part of a stage is taken over, a few microseconds. Its data would have to
/// change cores twice.
pub const SPINS_BEFORE_TAKING_OVER: u32 = 100;
/// About 60 µs, which is what waking a thread takes. A save or another step may follow sooner.
pub const SPINS_BEFORE_SLEEP: u32 = 2000;
/// About 30 µs. After that a waiting thread offers its core to others.
const SPINS_BEFORE_YIELD: u32 = 1000;

pub fn pause(spins: &mut u32) {
    if *spins < SPINS_BEFORE_YIELD {
        *spins += 1;
        std::hint::spin_loop();
    } else {
        std::thread::yield_now();
    }
}
