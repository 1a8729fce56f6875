//! Gameplay logic that needs neither Godot nor a physics world.

pub mod blast;
pub mod pixel;
