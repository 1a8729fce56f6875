//! What Godot attaches to a space.

use std::sync::{Arc, OnceLock};

use impetus_dynamics::AreaParams;
use impetus_geometry::Dimension;
use impetus_server::Handle;

use crate::dispatch::OwnedObject;

/// What Godot said about a space, beyond its world's settings.
#[derive(Default)]
pub struct SpaceData<D: Dimension> {
    pub state: Arc<OnceLock<OwnedObject>>,
    /// The parameters that tune Godot's own solver, by ordinal. Some give joint parameters their scale.
    pub tuning: Vec<f32>,
    pub most_debug_contacts: usize,
    /// Its parameters as an area, from which the world has its gravity and damping.
    pub area: AreaParams<D>,
    /// The joint whose motor the next step may have to warn of, and whether a step has done so.
    pub racing_motor: Option<Handle>,
    pub has_warned_of_motor: bool,
    pub instance: u64,
}
