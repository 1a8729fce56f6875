//! Asks for memory before it is needed. A large world does not fit the cache, and a miss costs as much as
//! solving a contact, so loops that follow ids request their records some items ahead.
#![allow(unsafe_code)]

/// Of no size. It makes what holds it begin on a cache line.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub struct CacheLine;

pub(crate) const CACHE_LINE: usize = align_of::<CacheLine>();

/// Requests a whole value.
#[inline(always)]
pub fn prefetch<T>(value: *const T) {
    prefetch_bytes(value, size_of::<T>());
}

/// Requests the first `bytes` of a value. The pointer is never read through, so it may dangle.
#[inline(always)]
pub fn prefetch_bytes<T>(value: *const T, bytes: usize) {
    let first = value.cast::<u8>();
    for line in 0..bytes.div_ceil(CACHE_LINE) {
        prefetch_line(first.wrapping_add(line * CACHE_LINE));
    }
    if align_of::<T>() < CACHE_LINE && bytes > align_of::<T>() {
        prefetch_line(first.wrapping_add(bytes - 1));
    }
}

/// Requests the first line of a value, and takes it from any other core that has it.
#[inline(always)]
pub fn prefetch_for_writing<T>(value: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch cannot fault, and a CPU without this one treats it as no operation.
    unsafe {
        std::arch::asm!("prefetchw [{}]", in(reg) value.addr(), options(nostack, nomem, preserves_flags));
    }
    #[cfg(not(target_arch = "x86_64"))]
    prefetch_line(value.cast());
}

#[inline(always)]
fn prefetch_line(_address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch cannot fault, and SSE is part of x86-64.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch cannot fault, and changes no register or memory.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) _address, options(nostack, readonly, preserves_flags));
    }
}
