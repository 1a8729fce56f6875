//! Orders a motion test's collisions so that a `CharacterBody3D` rides its floor, and not a wall.
//!
//! The node reads them from last to first. Each floor or wall that is deeper than those of its kind before it
//! becomes the platform, whatever `platform_wall_layers` says. So floors must be read after every wall.

use godot::classes::CharacterBody3D;
use godot::obj::{Gd, InstanceId};

use super::queries::MotionCollision;
use crate::bridge::Bridge;
use crate::servers::motion::FLOOR_LEEWAY;

/// Reorders the first `count` of `collisions`, and returns how many there are then.
pub fn put_floors_first(mover: u64, collisions: &mut [MotionCollision], count: usize) -> usize {
    let node = InstanceId::try_from_i64(mover as i64).map(Gd::<CharacterBody3D>::try_from_instance_id);
    let Some(Ok(node)) = node else { return count };
    let up: glam::Vec3 = Bridge::import(node.get_up_direction());
    let least = (node.get_floor_max_angle() + FLOOR_LEEWAY).cos();
    let is_floor = |collision: &MotionCollision| up.dot(Bridge::import(collision.normal)) >= least;

    let mut end = 1;
    for index in 1..count {
        if is_floor(&collisions[index]) {
            collisions[end..=index].rotate_right(1);
            end += 1;
        }
    }
    if end == 1 || end == collisions.len() || is_floor(&collisions[0]) {
        return count;
    }
    // What stopped the body must stay first. A copy behind the floors is read before them, and in its stead.
    let count = collisions.len().min(count + 1);
    collisions[end..count].rotate_right(1);
    collisions[end] = collisions[0];
    count
}
