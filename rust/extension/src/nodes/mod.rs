//! The classes that Impetus adds to Godot.
//!
//! A node's logic is generic over [`scene::SceneDimension`]. Its two classes are thin shells that one
//! macro stamps out, with help from [`support`]. A *foreign* engine is any that is not Impetus.

mod blast;
mod gizmos;
mod impacts;
mod roster;
mod scene;
mod statics;
mod support;
mod turns;
mod velocity;

/// Adds what gdext's macros cannot, once the classes are registered.
pub fn register_enums() {
    blast::register_enums();
}
