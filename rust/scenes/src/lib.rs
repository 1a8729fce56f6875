//! Scenes shared by the Rust tests and the headless benchmark.
//!
//! They are described in metres with y up, and built at any scale in either dimension.

mod fairground;
mod golden;
mod heaps;
mod linkages;
mod soft;
mod stage;
mod tumbling;

pub use fairground::{Attractions, BULLET_LIFE, Fairground, ROUND};
pub use golden::golden_hashes;
pub use heaps::{column, layer, pile, pyramid};
pub use linkages::{chain, chains, ragdoll, ragdolls};
pub use stage::Stage;
pub use tumbling::{Driver, drum, rain, wheel};
