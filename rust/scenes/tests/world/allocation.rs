#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use impetus_dynamics::{Mode, MotionQuery, MotionTests, QueryFilter, QueryShape, Simulate};
use impetus_geometry::Ray;
use impetus_scenes::{Stage, pile, pyramid};

in_both_dimensions!(a_steady_step_allocates_nothing, queries_allocate_nothing);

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

fn allocations_in<D: Simulate>(stage: &mut Stage<D>, steps: usize) -> usize {
    let before = ALLOCATIONS.get();
    stage.run(steps);
    ALLOCATIONS.get() - before
}

fn a_steady_step_allocates_nothing<D: Simulate>() {
    let mut stage = Stage::<D>::new();
    stage.forbid_sleep();
    for id in pyramid(&mut stage, 8) {
        stage.body(id).set_max_contacts_reported(4).unwrap();
    }
    assert!(allocations_in(&mut stage, 70) > 0, "the counter works");
    assert_eq!(allocations_in(&mut stage, 70), 0);

    // In a stirred pile, a list grows only when a body has more neighbours than it ever had, or when an island
    // that is solved directly is larger than any before.
    let mut stage = Stage::<D>::new();
    pile(&mut stage, 4, 4);
    stage.run(1000);
    let allocations = allocations_in(&mut stage, 200);
    assert!(allocations < 10, "{allocations} allocations");
}

fn queries_allocate_nothing<D: MotionTests + Simulate>() {
    let mut stage = Stage::<D>::new();
    pyramid(&mut stage, 8);
    let capsule = stage.capsule(0.4, 1.8);
    let body = stage.add(Mode::Kinematic, &capsule, [-50.0, 50.0, 0.0]);
    let (from, motion) = (stage.transform([0.2, 12.0, 0.0], 0.0), stage.vector([0.0, -12.0, 0.0]));
    let shape = QueryShape::new(capsule, &from, 0.1).unwrap().moving(motion).unwrap();
    let (queries, filter) = (stage.world.queries(), QueryFilter::bodies_in(1));
    let ray = Ray { origin: from.origin, motion, max_fraction: 1.0, hit_back_faces: true };
    let accept = filter.accept;
    let test =
        MotionQuery { body, from, motion, margin: 0.001, rays_block: false, reports_touching: true, accept };
    let (mut shapes, mut contacts) = (Vec::new(), Vec::new());
    let mut allocations_in_a_round = || {
        let before = ALLOCATIONS.get();
        assert!(queries.cast_ray(&ray, false, &filter).unwrap().is_some());
        assert!(
            queries.cast_shape(&shape, &filter).is_some() && queries.rest_info(&shape, &filter).is_some()
        );
        queries.intersect_point(from.origin + motion, &filter, &mut shapes).unwrap();
        queries.intersect_shape(&shape, &filter, &mut shapes);
        queries.collide_shape(&shape, &filter, &mut contacts);
        assert!(!shapes.is_empty() && !contacts.is_empty());
        assert!(D::test_motion(queries, &test, &mut |_| {}).unwrap().collided);
        ALLOCATIONS.get() - before
    };
    assert!(allocations_in_a_round() > 0, "the buffers grow once");
    assert_eq!(allocations_in_a_round(), 0);
}
