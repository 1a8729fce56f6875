#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use impetus_dynamics::Mechanics;
use impetus_scenes::{Stage, pile, pyramid};

in_both_dimensions!(a_steady_step_allocates_nothing);

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: it forwards to the system's allocator, and the counter needs no allocation.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn allocations_in<D: Mechanics>(stage: &mut Stage<D>, steps: usize) -> usize {
    let before = ALLOCATIONS.get();
    stage.run(steps);
    ALLOCATIONS.get() - before
}

fn a_steady_step_allocates_nothing<D: Mechanics>() {
    let mut stage = Stage::<D>::new();
    stage.forbid_sleep();
    for id in pyramid(&mut stage, 8) {
        stage.body(id).set_max_contacts_reported(4).unwrap();
    }
    assert!(allocations_in(&mut stage, 70) > 0, "the counter works");
    assert_eq!(allocations_in(&mut stage, 70), 0);

    // In a stirred pile, a list grows only when a body has more neighbours than it ever had.
    let mut stage = Stage::<D>::new();
    pile(&mut stage, 4, 4);
    stage.run(400);
    assert!(allocations_in(&mut stage, 200) < 10);
}
