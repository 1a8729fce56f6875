//! The physics body through which areas and rays see a box that has a `physics_layer`.

use godot::classes::PhysicsServer2D;
use godot::classes::physics_server_2d::{BodyMode, BodyState};
use godot::prelude::*;
use impetus_gameplay::pixel::Figure;

use super::placement::{pixel, position_of, rect};
use super::registry::{Record, with_registry};
use crate::dispatch::class_registration::Key;

/// Pixels. Boxes that touch do not overlap, and neither must their bodies.
const INSET: real = 1.0 / 64.0;

pub struct Presence {
    body: Rid,
    shape: Rid,
    shown: Option<Outline>,
}

#[derive(Clone, PartialEq)]
struct Outline {
    space: Rid,
    layer: u32,
    /// From the node's position.
    corners: Vec<Vector2>,
}

impl Drop for Presence {
    fn drop(&mut self) {
        let mut server = PhysicsServer2D::singleton();
        server.free_rid(self.body);
        server.free_rid(self.shape);
    }
}

impl Presence {
    fn new(owner: u64) -> Self {
        let mut server = PhysicsServer2D::singleton();
        let (body, shape) = (server.body_create(), server.convex_polygon_shape_create());
        server.body_set_mode(body, BodyMode::KINEMATIC);
        server.body_set_collision_mask(body, 0);
        server.body_attach_object_instance_id(body, owner);
        Self { body, shape, shown: None }
    }

    fn show(&mut self, outline: Outline, position: Vector2) {
        let (mut server, old) = (PhysicsServer2D::singleton(), self.shown.replace(outline.clone()));
        server.body_set_state(
            self.body,
            BodyState::TRANSFORM,
            &Transform2D::from_angle_origin(0.0, position).to_variant(),
        );
        if old.as_ref().is_none_or(|old| old.corners != outline.corners) {
            server.shape_set_data(
                self.shape,
                &PackedVector2Array::from(outline.corners.as_slice()).to_variant(),
            );
        }
        if old.is_none() {
            server.body_add_shape(self.body, self.shape);
        }
        if old.is_none_or(|old| (old.space, old.layer) != (outline.space, outline.layer)) {
            server.body_set_collision_layer(self.body, outline.layer);
            server.body_set_space(self.body, outline.space);
        }
    }
}

/// Clockwise on the screen.
pub fn corners(figure: &Figure) -> Vec<Vector2> {
    let [min, max]: [Vector2; 2] = [figure.rect.min, figure.rect.max].map(position_of);
    if figure.is_box() {
        vec![min, Vector2::new(max.x, min.y), max, Vector2::new(min.x, max.y)]
    } else {
        figure.corners.iter().rev().copied().map(position_of).collect()
    }
}

fn outline(record: &Record) -> Option<(Outline, Vector2)> {
    record.seat.as_ref().filter(|_| record.physics_layer != 0 && record.rect.has_area())?;
    let (position, mut corners) =
        (record.node.get_global_position(), corners(&Figure::new(rect(record.rect), record.slope)));
    let rounding = position_of(pixel(position).ok()?) - position;
    let middle = corners.iter().fold(Vector2::ZERO, |sum, &corner| sum + corner) / corners.len() as real;
    corners.iter_mut().for_each(|corner| *corner += rounding + (middle - *corner).sign() * INSET);
    let layer = if record.enabled { record.physics_layer } else { 0 };
    Some((Outline { space: record.node.get_world_2d()?.get_space(), layer, corners }, position))
}

/// Makes, changes or frees a box's body. The server may run scripts, so it is called outside the lock.
pub fn update(key: Key) {
    let found = with_registry(|registry| {
        let record = registry.record(key).ok()?;
        Some((record.owner(), record.presence.take(), outline(record)))
    });
    if let Some((owner, presence, Some((outline, position)))) = found {
        let mut presence = presence.unwrap_or_else(|| Box::new(Presence::new(owner)));
        presence.show(outline, position);
        let mut kept = Some(presence);
        with_registry(|registry| {
            registry.record(key).map(|record| std::mem::swap(&mut record.presence, &mut kept)).ok()
        });
    }
}
