//! SIMD lanes, id pools, memory and the stage executor. Nothing here knows physics.

mod allocator;
mod disjoint;
mod executor;
mod fast_map;
mod id_pool;
mod isa;
mod lanes;
mod prefetch;
mod stages;

pub use allocator::Allocator;
pub use disjoint::Disjoint;
pub use executor::{Executor, Workers};
pub use fast_map::FastMap;
pub use id_pool::IdPool;
pub use isa::{InstructionSet, Isa, WithIsa};
pub use lanes::{LANES, Lanes, Mask, Quad};
pub use prefetch::{prefetch, prefetch_bytes, prefetch_for_writing};
pub use stages::StageWorker;
