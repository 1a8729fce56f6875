//! Data just over a limit is refused by its count alone.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::fmt::Debug;

use bytemuck::Pod;
use impetus_geometry::d2::Shape2;
use impetus_geometry::d3::Shape3;
use impetus_geometry::{Shape, ShapeError};

thread_local!(static ALLOCATED: Cell<usize> = const { Cell::new(0) });

struct Metered;

#[global_allocator]
static ALLOCATOR: Metered = Metered;

// SAFETY: it forwards to the system's allocator, and the meter needs no allocation.
unsafe impl GlobalAlloc for Metered {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.set(ALLOCATED.get().wrapping_add(layout.size()));
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    /// The system's zeroed pages take no memory until they are written.
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.set(ALLOCATED.get().wrapping_add(layout.size()));
        // SAFETY: as above.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// The error for `count` items. The first is infinite, so a builder that scans them gives another error.
#[track_caller]
fn refusal<T: Pod, S: Debug>(count: usize, build: impl Fn(&[T]) -> Result<S, ShapeError>) -> String {
    let at_start = ALLOCATED.get();
    let mut floats = vec![0.0; count * size_of::<T>() / size_of::<f32>()];
    floats[0] = f32::INFINITY;
    let with_data = ALLOCATED.get();
    assert_ne!(with_data, at_start, "the meter works");
    let error = build(bytemuck::cast_slice(&floats)).unwrap_err();
    assert_eq!(ALLOCATED.get(), with_data, "the refusal allocated");
    error.to_string()
}

#[test]
fn a_mesh_with_one_triangle_too_many() {
    assert_eq!(
        refusal(3 * 16_777_217, |corners| Shape3::triangle_mesh(corners, false)),
        "the number of triangles is 16777217, above the limit of 16777216"
    );
}

#[test]
fn a_height_map_with_one_row_or_column_too_many() {
    let map = |width, depth| refusal(width * depth, |heights| Shape3::height_map(width, depth, heights));
    assert_eq!(map(8193, 8194), "the number of heights is 67133442, above the limit of 67125249");
    assert_eq!(map(65_537, 2), "the width is 65537, above the limit of 65536");
    assert_eq!(map(2, 65_537), "the depth is 65537, above the limit of 65536");
}

#[test]
fn a_hull_with_one_point_too_many() {
    assert_eq!(
        refusal(1_048_577, Shape3::convex_hull),
        "the number of points is 1048577, above the limit of 1048576"
    );
}

#[test]
fn a_polygon_with_one_point_too_many() {
    for build in [Shape2::convex_hull, Shape2::concave] {
        assert_eq!(refusal(8_388_609, build), "the number of points is 8388609, above the limit of 8388608");
    }
}
