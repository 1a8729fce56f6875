//! Eight triangles at a time.
//!
//! Most triangles near a body do not touch it, and one by one each would cost a search full of branches
//! that no CPU predicts. The kernels here have none.

mod seams;
mod sieve;
mod wide;

use std::sync::LazyLock;

use glam::Vec3;
use impetus_base::{InstructionSet, LANES};

pub use seams::{Ascent, WELD};
pub use sieve::Sifted;

static INSTRUCTIONS: LazyLock<InstructionSet> = LazyLock::new(InstructionSet::best);

/// Eight vectors, by axis.
type Columns = [[f32; LANES]; 3];

#[inline(always)]
fn in_lane([x, y, z]: &Columns, lane: usize) -> Vec3 {
    Vec3::new(x[lane % LANES], y[lane % LANES], z[lane % LANES])
}

/// The lanes whose bits are set, lowest first.
#[inline(always)]
pub fn lanes_of(mut bits: u8) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = bits.trailing_zeros() as usize;
        bits &= bits.wrapping_sub(1);
        (lane < LANES).then_some(lane)
    })
}

#[derive(Default)]
#[repr(C, align(32))]
pub struct Batch {
    corners: [Columns; 3],
    indices: [u32; LANES],
    count: usize,
}

impl Batch {
    /// It must not be full.
    #[inline(always)]
    pub fn push(&mut self, corners: [Vec3; 3], index: u32) {
        let lane = self.count % LANES;
        for ([x, y, z], corner) in self.corners.iter_mut().zip(corners) {
            (x[lane], y[lane], z[lane]) = corner.into();
        }
        self.indices[lane] = index;
        self.count += 1;
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.count == LANES
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.count = 0;
    }
}
