//! A slice that several threads write at different indices.
#![allow(unsafe_code)]

use std::marker::PhantomData;

/// For writes that are disjoint for a reason the compiler cannot see, such as a graph colouring.
/// Indices are still bounds-checked.
pub struct Disjoint<'a, T> {
    first: *mut T,
    len: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: items are reached only through the unsafe methods, whose callers rule out races.
unsafe impl<T: Send + Sync> Sync for Disjoint<'_, T> {}

impl<T> Clone for Disjoint<'_, T> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

impl<'a, T> Disjoint<'a, T> {
    #[inline]
    pub fn new(items: &'a mut [T]) -> Self {
        Self { first: items.as_mut_ptr(), len: items.len(), borrow: PhantomData }
    }

    /// The same items, but only some, and counted from the first of those.
    #[inline]
    pub fn part(&self, range: std::ops::Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.len);
        Self { first: self.first.wrapping_add(range.start), len: range.len(), borrow: PhantomData }
    }

    #[inline(always)]
    pub fn has(&self, index: usize) -> bool {
        index < self.len
    }

    /// For prefetching; any index will do.
    #[inline(always)]
    pub fn address(&self, index: usize) -> *const T {
        self.first.wrapping_add(index)
    }

    /// # Safety
    /// Nothing may write this item while the reference lives.
    #[inline(always)]
    pub unsafe fn get(&self, index: usize) -> &'a T {
        assert!(index < self.len);
        // SAFETY: in bounds, and not written by the caller's promise.
        unsafe { &*self.first.add(index) }
    }

    /// # Safety
    /// Nothing else may read or write this item while the reference lives.
    #[inline(always)]
    pub unsafe fn get_mut(&self, index: usize) -> &'a mut T {
        assert!(index < self.len);
        // SAFETY: in bounds, and unique by the caller's promise.
        unsafe { &mut *self.first.add(index) }
    }

    /// # Safety
    /// Nothing else may read or write these items while the reference lives.
    #[inline(always)]
    pub unsafe fn slice_mut(&self, range: std::ops::Range<usize>) -> &'a mut [T] {
        assert!(range.start <= range.end && range.end <= self.len);
        // SAFETY: in bounds, and unique by the caller's promise.
        unsafe { std::slice::from_raw_parts_mut(self.first.add(range.start), range.len()) }
    }
}
