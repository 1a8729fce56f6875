//! What Godot attaches to a space.

use std::sync::{Arc, OnceLock};

use impetus_geometry::Dimension;

use crate::dispatch::OwnedObject;

/// What Godot said about a space, beyond its world's settings.
#[derive(Default)]
pub struct SpaceData<D: Dimension> {
    pub state: Arc<OnceLock<OwnedObject>>,
    /// The parameters that tune Godot's own solver, by ordinal. They are only kept to be read back.
    pub tuning: Vec<f32>,
    pub most_debug_contacts: usize,
    /// The world's gravity is the product of these two.
    pub gravity_strength: f32,
    pub gravity_vector: D::Vector,
    pub instance: u64,
}
