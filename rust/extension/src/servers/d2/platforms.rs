//! Keeps a `CharacterBody2D` riding its floor when it also meets a wall.
//!
//! The node takes the last floor or wall that it hit for its platform, whatever `platform_wall_layers` says, and a
//! test has room for one collision, so no order of them can help. But it leaves its platform as it is if the wall has
//! no direct state. So that one request is refused, and no other.

use std::cell::Cell;

use godot::classes::CharacterBody2D;
use godot::obj::{Gd, InstanceId};
use godot::sys::GdextBuild;
use impetus_geometry::D2;
use impetus_server::Handle;

use crate::backend::GodotDimension;
use crate::bridge::Bridge;
use crate::servers::motion::{Collision, FLOOR_LEEWAY};

/// A wall that a character on a floor has just met.
#[derive(Clone, Copy)]
struct Wall {
    body: Handle,
    character: u64,
    /// Of the character, before this one.
    slide_count: i32,
}

thread_local!(static LAST_WALL: Cell<Option<Wall>> = const { Cell::new(None) });

fn character_of(instance: u64) -> Option<Gd<CharacterBody2D>> {
    Gd::try_from_instance_id(InstanceId::try_from_i64(instance as i64)?).ok()
}

/// After each motion test of a body, with its collision if `move_and_slide` may have asked for it.
pub fn note_test(body: Handle, slide: Option<&Collision<D2>>) {
    let wall = |hit: &Collision<D2>| {
        let character = D2::server().get(body).ok()?.tag().instance;
        let node = character_of(character).filter(|node| node.is_on_floor())?;
        let facing = hit.normal.dot(Bridge::import(node.get_up_direction()));
        let is_wall = facing.abs() < (node.get_floor_max_angle() + FLOOR_LEEWAY).cos();
        // If the node does not ask, the next request is someone else's.
        let asks = is_wall && GdextBuild::since_api("4.6") && character_of(hit.collider_id).is_none();
        asks.then(|| Wall {
            body: Handle(hit.collider),
            character,
            slide_count: node.get_slide_collision_count(),
        })
    };
    LAST_WALL.set(slide.and_then(wall));
}

/// Whether a request for a body's state comes from a character that is about to take that wall for its platform.
/// Only `move_and_slide` has added a slide collision since the test.
pub fn is_taken_for_floor(body: Handle) -> bool {
    LAST_WALL.take().filter(|wall| wall.body == body).is_some_and(|wall| {
        character_of(wall.character)
            .is_some_and(|node| node.get_slide_collision_count() == wall.slide_count + 1)
    })
}
