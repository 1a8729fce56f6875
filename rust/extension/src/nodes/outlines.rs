//! The outlines that show a node's reach: their colours and shapes, and the drawing of the 2D ones.

use std::f32::consts::TAU;

use glam::Vec2;
use godot::prelude::*;
use impetus_geometry::Linear;

use super::support::in_editor;
use crate::bridge::Bridge;

pub const ATTRACTOR_COLOUR: Color = Color::from_rgb(0.65, 0.5, 1.0);
pub const BLAST_COLOUR: Color = Color::from_rgb(1.0, 0.55, 0.2);
pub const SPRING_COLOUR: Color = Color::from_rgb(0.45, 0.9, 0.5);

/// Of a circle.
pub const SEGMENTS: usize = 64;

/// Whether a node in the tree shows its outline: in the editor, and with Visible Collision Shapes.
pub fn is_outlined(node: &Node) -> bool {
    in_editor() || node.get_tree().is_debugging_collisions_hint()
}

/// Asks for `TRANSFORM_CHANGED`, on which a node is to redraw: outlines are global, and ignore its scale.
pub fn redraw_when_moved(node: &mut Node) {
    if is_outlined(node) {
        node.call("set_notify_transform", &[true.to_variant()]);
    }
}

/// Lets a 2D node draw its outline in global coordinates.
pub fn draw_globally(node: &mut Node2D, draw: impl FnOnce(&mut Node2D)) {
    let global = node.get_global_transform();
    if is_outlined(node) && global.determinant() != 0.0 {
        node.draw_set_transform_matrix(global.affine_inverse());
        draw(node);
        node.draw_set_transform_matrix(Transform2D::IDENTITY);
    }
}

pub fn draw_radius(node: &mut Node2D, radius: f32, colour: Color) {
    draw_globally(node, |node| {
        let centre = node.get_global_position();
        node.draw_circle(centre, radius, colour.with_alpha(0.1));
        node.draw_arc(centre, radius, 0.0, TAU, SEGMENTS as i32 + 1, colour);
    });
}

/// `end` is the held point, if there is one.
pub fn draw_spring(anchor: &mut Node2D, end: Option<Vector2>, rest_length: f32) {
    draw_radius(anchor, rest_length, SPRING_COLOUR);
    if let Some(end) = end {
        let start = anchor.get_global_position();
        let span = Vec2::import(end - start);
        let lines =
            coil([Vec2::ZERO, span], span.normalize_or_zero().perp()).map(|at| start + at.export()).collect();
        draw_globally(anchor, |anchor| anchor.draw_multiline(&lines, SPRING_COLOUR));
    }
}

/// The ends of the lines of a zigzag between two points, which swings out along the unit vector `side`.
pub fn coil<V: Linear>([from, to]: [V; 2], side: V) -> impl Iterator<Item = V> {
    const BENDS: usize = 16;
    let side = side * ((to - from).length() / BENDS as f32);
    (0..2 * BENDS).map(move |end| {
        let bend = end.div_ceil(2);
        let swing = if (2..BENDS - 1).contains(&bend) { [1.0, -1.0][bend % 2] } else { 0.0 };
        from + (to - from) * (bend as f32 / BENDS as f32) + side * swing
    })
}
