//! A blow that a blend node takes.

use godot::prelude::*;
use impetus_dynamics::{InputError, Twist};
use impetus_geometry::{Dimension, WorldPoint};

use crate::nodes::scene::SceneDimension;
use crate::nodes::support::WEIGHT;
use crate::report::Result;

/// The arguments of `hit()`.
pub struct BlendHit<D: Dimension> {
    impulse: D::Vector,
    position: WorldPoint<D>,
    pub weight: f32,
}

impl<D: SceneDimension> BlendHit<D> {
    pub fn new(impulse: D::Vector, position: WorldPoint<D>, weight: f32) -> Result<Self> {
        Ok(Self {
            impulse: InputError::check("the impulse", impulse)?,
            position: InputError::check_point("the position", position)?,
            weight: InputError::check_range("the weight", weight, WEIGHT)?,
        })
    }

    pub fn strike(&self, body: Rid) {
        if let Some(view) = D::view(body) {
            D::push(&view, D::params(body).mass, Twist::acting_at(self.impulse, self.position - view.centre));
        }
    }
}
