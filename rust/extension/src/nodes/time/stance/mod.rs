//! What a character's node knows, and the server does not.

mod numbers;
mod reading;
mod replay;

use godot::prelude::*;
use impetus_geometry::{Dimension, WorldPoint};

pub use self::reading::CharacterDimension;
use crate::bridge::{Columns, Exact};
use crate::nodes::scene::Footing;

/// One contact of a slide collision.
#[derive(Clone, Copy, PartialEq)]
struct Touch<D: Dimension> {
    collider: Rid,
    point: WorldPoint<D>,
    normal: D::Vector,
    velocity: D::Vector,
    /// The character's, then the collider's.
    shapes: [u32; 2],
}

#[derive(Clone, PartialEq)]
struct Slide<D: Dimension> {
    travel: Exact<D>,
    remainder: Exact<D>,
    depth: f32,
    touches: Vec<Touch<D>>,
}

/// The last of the slides in which a collider had this velocity.
fn last_with_velocity<D: Dimension>(slides: &[Slide<D>], velocity: D::Vector) -> Option<usize> {
    slides.iter().rposition(|slide| slide.touches.iter().any(|touch| touch.velocity == velocity))
}

/// What the last `move_and_slide` has left behind. Godot has a setter for none of it.
#[derive(Clone, Default, PartialEq)]
pub struct Outcome<D: Dimension> {
    is_on_floor: bool,
    floor_normal: D::Vector,
    /// What it has snapped to, if that is known.
    floor: Option<Rid>,
    /// How many slides came before that snap. A later one may have made its collider the platform.
    floor_turn: usize,
    wall_normal: D::Vector,
    platform_velocity: D::Vector,
    platform_spin: D::Angular,
    last_motion: Exact<D>,
    position_delta: Exact<D>,
    real_velocity: Exact<D>,
    slides: Vec<Slide<D>>,
}

pub struct Stance<D: Dimension> {
    /// Under a parent, the global one would not give it back to the bit.
    local: Columns<D>,
    velocity: Exact<D>,
    outcome: Outcome<D>,
    /// What impact sensors last saw it touch, which may be a move behind.
    polled: Option<Footing<D>>,
}
