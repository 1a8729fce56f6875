//! Tells a buffer in the frame of one of Godot's own functions from one that it has allocated for a script.

use std::cell::Cell;
use std::hint::black_box;

thread_local! {
    /// The highest address known to be in this thread's stack. Stacks grow down wherever Godot runs.
    static TOP: Cell<usize> = const { Cell::new(0) };
}

#[inline(always)]
fn here() -> usize {
    let local = 0u8;
    black_box(&raw const local).addr()
}

/// To be called straight from Godot's main loop, so that the frames of all that it calls later lie below.
pub fn mark_main_loop() {
    TOP.set(TOP.get().max(here()));
}

/// Whether `address` lies between this frame and the main loop's. Nothing but stack can be there.
pub(super) fn holds(address: usize) -> bool {
    (here()..TOP.get()).contains(&address)
}
