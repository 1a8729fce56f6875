//! A digest that is the same on every platform.

use bytemuck::Pod;

/// FNV-1a over 32-bit words, so that byte order does not show.
pub(crate) struct Digest(u64);

impl Digest {
    pub fn new() -> Self {
        Self(0xcbf2_9ce4_8422_2325)
    }

    pub fn add<T: Pod>(&mut self, value: &T) {
        for &word in bytemuck::cast_slice::<T, u32>(std::slice::from_ref(value)) {
            self.0 = (self.0 ^ u64::from(word)).wrapping_mul(0x0100_0000_01b3);
        }
    }

    /// Both zeros count as one.
    pub fn add_floats<T: Pod>(&mut self, value: &T) {
        let floats = bytemuck::cast_slice::<T, f32>(std::slice::from_ref(value));
        floats.iter().for_each(|float| self.add(&(float + 0.0)));
    }

    pub fn finish(self) -> u64 {
        self.0 ^ (self.0 >> 29)
    }
}
