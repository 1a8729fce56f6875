//! The classes that Impetus adds to Godot.
//!
//! A node's logic is generic over [`scene::SceneDimension`]. Its two classes are thin shells that one
//! macro stamps out, with help from [`support`]. A *foreign* engine is any that is not Impetus.

mod attractor;
mod ball_query;
mod batches;
mod blast;
mod drives;
mod enums;
mod gizmos;
mod impacts;
mod joints;
mod outlines;
pub mod pixel;
mod roster;
mod scene;
mod shared;
mod statics;
mod stats;
mod support;
mod time;
mod turns;
mod velocity;

pub use stats::{add_monitors, remove_monitors};

/// Adds what gdext's macros cannot, once the classes are registered.
pub fn register_enums() {
    attractor::register_enums();
    blast::register_enums();
}
