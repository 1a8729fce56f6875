//! Bounding-volume trees. Both kinds share one four-wide node, one builder and one traversal.

mod build;
mod dynamic;
mod fixed;
mod hierarchy;
pub(crate) mod lanes;
mod node;
pub(crate) mod simd;
mod traverse;

pub use dynamic::{DynamicTree, Proxy};
pub use fixed::StaticTree;
