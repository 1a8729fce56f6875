//! The system's allocator, made to grow lists of cache-aligned records without copying them.
//!
//! Rust grows an over-aligned block by making a new one. A list of bodies would then touch twice its memory while a
//! level loads, and hold both copies at its peak. A plain block is grown in place, or by remapping its pages.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};

use crate::prefetch::CACHE_LINE;

/// What `malloc` gives on 64-bit platforms.
const PLAIN_ALIGNMENT: usize = 16;

pub struct Allocator;

/// The plain block that holds an over-aligned one, and before that the distance between their starts.
fn padded(size: usize, alignment: usize) -> Option<Layout> {
    Layout::from_size_align(size.checked_add(alignment.max(CACHE_LINE))?, align_of::<usize>()).ok()
}

/// At least a word. It ends on a cache line, so that records of a line's size do not straddle two.
fn padding(plain: *mut u8, alignment: usize) -> usize {
    let alignment = alignment.max(CACHE_LINE);
    alignment - plain.addr() % alignment
}

/// # Safety
/// `plain` must be null, or a block of the `padded` layout.
unsafe fn enter(plain: *mut u8, alignment: usize) -> *mut u8 {
    if plain.is_null() {
        return plain;
    }
    let padding = padding(plain, alignment);
    // SAFETY: the padding lies in the block, and ends with an aligned word.
    unsafe {
        plain.add(padding).cast::<usize>().sub(1).write(padding);
        plain.add(padding)
    }
}

/// The plain block, its layout and its padding.
///
/// # Safety
/// `block` must have come from [`enter`], for this layout.
unsafe fn leave(block: *mut u8, layout: Layout) -> (*mut u8, Layout, usize) {
    // SAFETY: `enter` wrote that word, after `padded` had accepted the layout.
    unsafe {
        let padding = block.cast::<usize>().sub(1).read();
        (block.sub(padding), padded(layout.size(), layout.align()).unwrap_unchecked(), padding)
    }
}

// SAFETY: each block is, or lies within, one of the system's, and the layout tells which.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: neither layout is empty, since the caller's is not.
        unsafe {
            if layout.align() <= PLAIN_ALIGNMENT {
                return System.alloc(layout);
            }
            let Some(plain) = padded(layout.size(), layout.align()) else { return std::ptr::null_mut() };
            enter(System.alloc(plain), layout.align())
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller passes the layout that the block was made with.
        unsafe {
            if layout.align() <= PLAIN_ALIGNMENT {
                return System.dealloc(block, layout);
            }
            let (plain, layout, _) = leave(block, layout);
            System.dealloc(plain, layout);
        }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as for `dealloc`. The contents are moved within the new block, before `enter` writes to it.
        unsafe {
            if layout.align() <= PLAIN_ALIGNMENT {
                return System.realloc(block, layout, size);
            }
            let Some(wanted) = padded(size, layout.align()) else { return std::ptr::null_mut() };
            let (plain, old, was) = leave(block, layout);
            let plain = System.realloc(plain, old, wanted.size());
            let now = padding(plain, layout.align());
            if !plain.is_null() && now != was {
                plain.add(was).copy_to(plain.add(now), layout.size().min(size));
            }
            enter(plain, layout.align())
        }
    }
}

#[cfg(test)]
#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

#[cfg(test)]
mod tests {
    #[repr(align(128))]
    struct Record(usize);

    #[test]
    fn lists_keep_their_contents_and_alignment_as_they_grow_and_shrink() {
        // Side by side, so that they get in each other's way and must move.
        let mut lists: [Vec<Record>; 3] = Default::default();
        let mut obstacles = Vec::new();
        for len in (1..60).chain([5000, 70_000, 9000, 40, 1]) {
            for list in &mut lists {
                list.truncate(len);
                list.extend((list.len()..len).map(Record));
                list.shrink_to_fit();
                obstacles.push(vec![1_u8; 8 * (len % 13) + 1]);
                assert_eq!(list.as_ptr().addr() % align_of::<Record>(), 0);
                assert!(list.iter().map(|record| record.0).eq(0..len));
            }
        }
    }
}
