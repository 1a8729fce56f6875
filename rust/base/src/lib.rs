//! SIMD lanes, id pools and the stage executor. Nothing here knows physics.

mod disjoint;
mod executor;
mod id_pool;
mod isa;
mod lanes;
mod prefetch;
mod queue;
mod stages;
mod sync;
mod workers;

pub use disjoint::Disjoint;
pub use executor::Executor;
pub use id_pool::IdPool;
pub use isa::{InstructionSet, Isa, WithIsa};
pub use lanes::{LANES, Lanes, Mask, Quad};
pub use prefetch::{CacheLine, prefetch, prefetch_bytes, prefetch_for_writing};
/// Quick for integer keys, and not seeded. No result may depend on its order.
pub use rustc_hash::FxHashMap as FastMap;
pub use stages::StageWorker;
pub use workers::{Sharing, Workers};
