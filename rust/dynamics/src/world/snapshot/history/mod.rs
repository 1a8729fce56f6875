//! What a history needs beside snapshots: the settings of bodies, queries in the past, and comparing two runs.

mod album;
mod difference;
mod fitting;
mod past;

pub use album::{Album, Picture};
pub use difference::{Aspect, Difference};
pub use fitting::{BodyState, Fitting};
pub use past::{Past, PastFilter};
