//! What a history needs beside snapshots: the settings of bodies, queries in the past, and comparing two runs.

mod album;
mod delta;
mod difference;
mod fitting;
mod packer;
mod past;
mod shelf;

pub use album::{Album, Picture};
pub(super) use delta::Records;
pub use difference::{Aspect, Difference};
pub use fitting::{BodyState, Fitting};
pub use past::{Past, PastFilter};
pub use shelf::Shelf;
