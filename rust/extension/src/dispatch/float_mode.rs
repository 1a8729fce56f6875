//! Keeps results apart from the floating-point mode in which Godot calls.
//!
//! Occlusion culling makes the main thread flush denormals to zero, which a headless peer does not.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

/// While it lives, this thread follows IEEE 754's defaults. Threads that it starts inherit them.
pub struct FloatMode {
    found: register::Bits,
    _of_this_thread: PhantomData<*const ()>,
}

impl FloatMode {
    #[inline]
    pub fn standard() -> Self {
        let found = register::read();
        if found & register::UNUSUAL != 0 {
            register::write(found & !register::UNUSUAL);
        }
        Self { found, _of_this_thread: PhantomData }
    }

    #[cfg(feature = "test-hooks")]
    pub fn set_flush_to_zero(on: bool) {
        register::write(register::read() & !register::FLUSH | if on { register::FLUSH } else { 0 });
    }
}

impl Drop for FloatMode {
    #[inline]
    fn drop(&mut self) {
        if self.found & register::UNUSUAL != 0 {
            register::write(self.found);
        }
    }
}

/// A lock's guard that also holds the standard mode.
pub struct Locked<Guard>(Guard, FloatMode);

impl<Guard> Locked<Guard> {
    #[inline]
    pub fn new(guard: Guard) -> Self {
        Self(guard, FloatMode::standard())
    }

    #[inline]
    pub fn map<Other>(self, change: impl FnOnce(Guard) -> Other) -> Locked<Other> {
        Locked(change(self.0), self.1)
    }
}

impl<Guard: Deref> Deref for Locked<Guard> {
    type Target = Guard::Target;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<Guard: DerefMut> DerefMut for Locked<Guard> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// MXCSR.
#[cfg(target_arch = "x86_64")]
mod register {
    use std::arch::asm;

    pub type Bits = u32;
    /// Flush to zero, and denormals are zero.
    pub const FLUSH: Bits = 1 << 15 | 1 << 6;
    /// Those, and the direction of rounding.
    pub const UNUSUAL: Bits = FLUSH | 3 << 13;

    #[inline]
    pub fn read() -> Bits {
        let mut bits = 0;
        // SAFETY: it stores four bytes in `bits`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut bits, options(nostack, preserves_flags)) };
        bits
    }

    #[inline]
    pub fn write(bits: Bits) {
        // SAFETY: Rust's code gets the mode that it assumes, and Godot's the one that it has set.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const bits, options(nostack)) }
    }
}

/// FPCR.
#[cfg(target_arch = "aarch64")]
mod register {
    use std::arch::asm;

    pub type Bits = u64;
    pub const FLUSH: Bits = 1 << 24;
    /// That, and the direction of rounding.
    pub const UNUSUAL: Bits = FLUSH | 3 << 22;

    #[inline]
    pub fn read() -> Bits {
        let bits;
        // SAFETY: any thread may read the register.
        unsafe { asm!("mrs {}, fpcr", out(reg) bits, options(nostack, preserves_flags)) };
        bits
    }

    #[inline]
    pub fn write(bits: Bits) {
        // SAFETY: Rust's code gets the mode that it assumes, and Godot's the one that it has set.
        unsafe { asm!("msr fpcr, {}", in(reg) bits, options(nostack, preserves_flags)) }
    }
}

/// WebAssembly has only the standard mode.
#[cfg(target_arch = "wasm32")]
mod register {
    pub type Bits = u32;
    pub const UNUSUAL: Bits = 0;

    pub fn read() -> Bits {
        0
    }

    pub fn write(_: Bits) {}
}
