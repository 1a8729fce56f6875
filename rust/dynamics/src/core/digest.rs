//! A digest that is the same on every platform.

use bytemuck::Pod;
use impetus_geometry::{Dimension, HAS_DOUBLES, Position, WorldPoint};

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
        const { assert!(align_of::<T>() != align_of::<f64>(), "a point needs `add_point`") };
        let floats = bytemuck::cast_slice::<T, f32>(std::slice::from_ref(value));
        floats.iter().for_each(|float| self.add(&(float + 0.0)));
    }

    pub fn add_point<D: Dimension>(&mut self, point: WorldPoint<D>) {
        if HAS_DOUBLES {
            self.add(&point.coordinates().map(|along| along + 0.0));
        } else {
            self.add_floats(&point.rounded());
        }
    }

    pub fn finish(self) -> u64 {
        self.0 ^ (self.0 >> 29)
    }
}
