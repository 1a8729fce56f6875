//! Gameplay logic that needs neither Godot nor a physics world.

pub mod blast;
pub mod blend;
pub mod fracture;
pub mod pixel;
pub mod record;
pub mod stairs;
pub mod trail;
