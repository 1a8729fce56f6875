//! What every box does: its life cycle, its picture, its warnings and its overlap tests.

use glam::Vec2;
use godot::classes::notify::CanvasItemNotification as Notification;
use godot::prelude::*;
use impetus_gameplay::pixel::BoxKind;

use super::placement::{point, saturated, upright};
use super::registry::{Record, with_registry};
use crate::dispatch::Held;
use crate::dispatch::class_registration::Key;
use crate::nodes::outlines::is_outlined;
use crate::nodes::support::{self, in_editor, instance, require};
use crate::report::Result;

pub fn create(mut node: Gd<Node2D>, role: BoxKind) {
    let key = Key::of(&node);
    node.set_notify_local_transform(true);
    // In the editor, gdext warns about Rust callables that are still connected when it closes.
    if role == BoxKind::Actor && !in_editor() {
        let note = move |_: &[&Variant]| {
            with_registry(|registry| registry.seated(key).map(|(record, stage)| stage.note_script(record)));
        };
        node.connect("script_changed", &Callable::from_sync_fn("PixelActor2D", note));
    }
    let debug_color = match role {
        BoxKind::Hitbox => Color::from_rgba(1.0, 0.55, 0.2, 0.4),
        BoxKind::Actor => Color::from_rgba(0.3, 0.85, 0.4, 0.4),
        BoxKind::Solid => Color::from_rgba(0.0, 0.6, 0.7, 0.4),
    };
    let record = Record {
        node: Held(node),
        role,
        rect: Rect2i::from_components(0, 0, 16, 16),
        debug_color,
        enabled: true,
        layer: 1,
        mask: 1,
        one_way: false,
        remainder: Vec2::ZERO,
        last_collider: None,
        seat: None,
        has_warned: false,
    };
    with_registry(|registry| registry.records.insert(key, record));
}

pub fn free(key: Key) {
    with_registry(|registry| {
        registry.leave(key);
        registry.records.remove(&key);
    });
}

pub fn notify(key: Key, what: i32) {
    match Notification::from(what) {
        Notification::LOCAL_TRANSFORM_CHANGED => {
            with_registry(|registry| {
                registry.seated(key).map(|(record, stage)| stage.note_move(key, record))
            });
        }
        Notification::ENTER_TREE | Notification::WORLD_2D_CHANGED => {
            with_registry(|registry| registry.enter(key));
            shown(key).into_iter().for_each(|mut node| node.set_notify_transform(true));
        }
        Notification::EXIT_TREE => with_registry(|registry| registry.leave(key)),
        Notification::TRANSFORM_CHANGED => redraw(key),
        Notification::DRAW => _ = draw(key),
        _ => {}
    }
}

pub fn read<T>(key: Key, get: impl FnOnce(&Record) -> T) -> Result<T> {
    with_registry(|registry| registry.record(key).map(|record| get(record)))
}

pub fn edit(key: Key, change: impl FnOnce(&mut Record)) -> Result {
    with_registry(|registry| registry.edit(key, change))?;
    redraw(key);
    Ok(())
}

/// The node, if its box is to be drawn.
fn shown(key: Key) -> Option<Gd<Node2D>> {
    let node = read(key, |record| record.seat.is_some().then(|| record.node.0.clone())).ok()??;
    is_outlined(&node).then_some(node)
}

fn redraw(key: Key) {
    if let Some(mut node) = shown(key) {
        node.queue_redraw();
        node.update_configuration_warnings();
    }
}

/// Draws the box where it collides: on whole pixels, and neither rotated nor scaled.
fn draw(key: Key) -> Option<()> {
    /// Pixels. Half the width of the mark on a one-way solid.
    const ARROW: f32 = 3.0;
    let mut node = shown(key)?;
    let global = Some(node.get_global_transform()).filter(|global| global.determinant() != 0.0)?;
    let rect = global_rect(key).ok()?.to_rect2();
    let (colour, enabled, one_way) =
        read(key, |record| (record.debug_color, record.enabled, record.one_way)).ok()?;
    let colour = if enabled { colour } else { Color::GRAY.with_alpha(colour.a / 2.0) };
    let outline = colour.with_alpha((colour.a * 2.5).min(1.0));
    node.draw_set_transform_matrix(global.affine_inverse());
    node.draw_rect(rect, colour);
    node.draw_rect_ex(rect, outline).filled(false).done();
    if one_way {
        let top = Vector2::new(rect.center().x, rect.position.y);
        let arrow = [Vector2::LEFT, Vector2::RIGHT, Vector2::DOWN].map(|corner| top + corner * ARROW);
        node.draw_colored_polygon(&PackedVector2Array::from(arrow), outline);
    }
    node.draw_set_transform_matrix(Transform2D::IDENTITY);
    Some(())
}

pub fn warnings(key: Key) -> PackedStringArray {
    let checks = |record: &Record| {
        [
            upright(record.node.get_global_transform()),
            require(record.rect.has_area(), "its rect has no area, so it meets nothing"),
        ]
    };
    support::warnings(read(key, checks).into_iter().flatten())
}

pub fn set_rect(key: Key, rect: Rect2i) -> Result {
    require(rect.size.x >= 0 && rect.size.y >= 0, "the size is negative")?;
    edit(key, |record| record.rect = rect)
}

pub fn global_rect(key: Key) -> Result<Rect2i> {
    with_registry(|registry| registry.global_rect(key)).map(saturated)
}

pub fn intersects(key: Key, other: Key, offset: Vector2i) -> Result<bool> {
    with_registry(|registry| {
        Ok(registry.global_rect(key)?.shifted(point(offset)).overlaps(registry.global_rect(other)?))
    })
}

pub fn overlapping(key: Key, offset: Vector2i) -> Result<VarArray> {
    with_registry(|registry| {
        let mut subject = registry.subject(key)?;
        let (area, mask) = (subject.body.rect.shifted(point(offset)), subject.body.mask);
        subject.refresh(|_, layer| layer & mask != 0);
        let level = &subject.stage.level;
        let others = level.overlapping(area, mask).into_iter().filter(|&id| id != subject.id);
        Ok(others.filter_map(|id| Some(instance::<Object>(level.owner(id))?.to_variant())).collect())
    })
}
