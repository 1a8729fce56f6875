//! SIMD lanes, id pools and the stage executor. Nothing here knows physics.

mod crew;
mod disjoint;
mod executor;
mod id_pool;
mod lanes;
mod prefetch;

pub use crew::Crew;
pub use disjoint::Disjoint;
pub use executor::{Executor, Team};
pub use id_pool::IdPool;
pub use lanes::{InstructionSet, Isa, LANES, Lanes, Mask, Quad, WithIsa};
pub use prefetch::{prefetch, prefetch_bytes, prefetch_for_writing};
