//! Platformer movement on integer boxes, one axis at a time.
//!
//! Each result equals what stepping pixel by pixel would give, but comes from the gaps to the boxes that
//! a spatial index finds in the way. Actors never block each other, so no result depends on their order.

mod actor;

mod grid;
mod level;
mod point;
mod rect;
mod solid;
mod tiles;

#[cfg(test)]
mod tests;

pub use actor::{AxisMove, Blocker, SolidRect, Terrain};

pub use level::{BoxId, BoxKind, Level, PixelBox};
pub use point::Point;
pub use rect::{Axis, Rect, WORLD_EDGE, nearest_pixel, take_whole};
pub use solid::{Shove, Stride};
pub use tiles::{TileBox, TileGrid};
