//! The classes that Impetus adds to Godot.
//!
//! A node's logic is generic over [`scene::SceneDimension`]. Its two classes are thin shells that one
//! macro stamps out, with help from [`support`]. A *fallback* does the same on another engine.

mod attractor;
mod ball_query;
mod batches;
mod blast;
mod drives;
mod enums;
mod fluid;
mod fracture;
mod gizmos;
mod impacts;
pub mod joints;
mod mover;
mod outlines;
mod per_dimension;
pub mod pixel;
mod radius_handle;
mod scene;
mod schedule;
mod statics;
mod stats;
mod step_hooks;
mod support;
mod surfaces;
mod time;
mod tree_watcher;
mod vanishing;
mod vehicles;
mod velocity;

pub use schedule::connect;
pub use stats::{add_monitors, remove_monitors};

/// Adds what gdext's macros cannot, once the classes are registered.
pub fn register_enums() {
    attractor::register_enums();
    blast::register_enums();
}
