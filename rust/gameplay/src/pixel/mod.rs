//! Platformer movement on integer boxes, one axis at a time.
//!
//! Each result equals what stepping pixel by pixel would give, but comes from the gaps to the boxes that
//! a spatial index finds in the way. Only crates block other actors.

mod actor;
mod figure;
mod grid;
mod level;
mod point;
mod rect;
mod solid;
mod tiles;
mod walk;

#[cfg(test)]
mod ground_tests;
#[cfg(test)]
mod tests;

pub use actor::{AxisMove, Blocker, Obstacle, Terrain};
pub use figure::{Figure, Slope};
pub use level::{BoxId, BoxKind, Level, PixelBox};
pub use point::Point;
pub use rect::{Axis, Rect, WORLD_EDGE, nearest_pixel, take_whole};
pub use solid::Stride;
pub use tiles::{TileBox, TileGrid};
pub use walk::{Motion, Shove};
