//! What every box does: its life cycle, its picture, its warnings and its overlap tests.

use glam::Vec2;
use godot::classes::notify::CanvasItemNotification as Notification;
use godot::prelude::*;
use impetus_gameplay::pixel::{BoxKind, Figure, Point, Slope};

use super::carrying::Lift;
use super::drawing::{SOLID_COLOUR, draw_figure, draw_globally, make_clickable};
use super::following::catch_up;
use super::overlaps::announce;
use super::placement::{point, saturated, upright, vector};
use super::registry::{Record, with_registry};
use super::{presence, ticks};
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
        BoxKind::Actor | BoxKind::Crate => Color::from_rgba(0.3, 0.85, 0.4, 0.4),
        BoxKind::Solid => SOLID_COLOUR,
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
        slope: Slope::None,
        follows: false,
        slope_climb: 0,
        corner_correction: Vector2i::ZERO,
        is_crate: false,
        pushable: false,
        physics_layer: 0,
        remainder: Vec2::ZERO,
        lift: Lift::default(),
        anchor: None,
        presence: None,
        is_stale: false,
        last_collider: None,
        seat: None,
        has_warned: false,
    };
    with_registry(|registry| registry.records.insert(key, record));
}

pub fn free(key: Key) {
    // Its body is freed outside the lock.
    drop(with_registry(|registry| {
        registry.leave(key);
        registry.records.remove(&key)
    }));
}

pub fn notify(key: Key, what: i32) {
    match Notification::from(what) {
        Notification::LOCAL_TRANSFORM_CHANGED => {
            let has_body = with_registry(|registry| {
                let (record, stage) = registry.seated(key)?;
                stage.note_move(key, record);
                record.presence.as_ref().map(drop)
            });
            has_body.into_iter().for_each(|()| presence::update(key));
        }
        Notification::ENTER_TREE | Notification::WORLD_2D_CHANGED => {
            let events = with_registry(|registry| registry.enter(key));
            show_changes(key).into_iter().for_each(|node| ticks::start(&node));
            announce(events);
        }
        Notification::EXIT_TREE => {
            let events = with_registry(|registry| registry.leave(key));
            presence::update(key);
            announce(events);
        }
        Notification::TRANSFORM_CHANGED => {
            show_changes(key);
            catch_up(key);
        }
        Notification::DRAW => _ = draw(key),
        _ => {}
    }
}

pub fn read<T>(key: Key, get: impl FnOnce(&Record) -> T) -> Result<T> {
    with_registry(|registry| registry.record(key).map(|record| get(record)))
}

pub fn edit(key: Key, change: impl FnOnce(&mut Record)) -> Result {
    with_registry(|registry| registry.edit(key, change))?;
    show_changes(key);
    Ok(())
}

/// Brings its picture and its body up to date. Returns the node, if it is in the tree.
fn show_changes(key: Key) -> Option<Gd<Node2D>> {
    let look = |it: &Record| {
        let has_body = it.physics_layer != 0 || it.presence.is_some();
        it.seat.is_some().then(|| (it.node.0.clone(), has_body, it.follows))
    };
    let (mut node, has_body, follows) = read(key, look).ok()??;
    let is_shown = is_outlined(&node);
    if is_shown || has_body || follows {
        node.set_notify_transform(true);
    }
    if is_shown {
        node.queue_redraw();
        node.update_configuration_warnings();
    }
    if has_body && !in_editor() {
        presence::update(key);
    }
    Some(node)
}

fn draw(key: Key) -> Option<()> {
    let look =
        |it: &Record| it.seat.is_some().then(|| (it.node.0.clone(), it.debug_color, it.enabled, it.one_way));
    let (mut node, colour, enabled, one_way) = read(key, look).ok()?.filter(|it| is_outlined(&it.0))?;
    let figure = with_registry(|registry| registry.figure(key)).ok()?;
    let colour = if enabled { colour } else { Color::GRAY.with_alpha(colour.a / 2.0) };
    draw_globally(&mut node, |node| draw_figure(node, &figure, one_way, colour));
    if in_editor() {
        make_clickable(&mut node, &figure);
    }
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

pub fn figure(key: Key) -> Result<Figure> {
    catch_up(key);
    with_registry(|registry| registry.figure(key))
}

pub fn global_rect(key: Key) -> Result<Rect2i> {
    figure(key).map(|figure| saturated(figure.rect))
}

pub fn intersects(key: Key, other: Key, offset: Vector2i) -> Result<bool> {
    catch_up(key);
    let (own, other) =
        with_registry(|registry| -> Result<_> { Ok((registry.figure(key)?, registry.figure(other)?)) })?;
    let offset = point(offset);
    Ok(other.overlaps(own.rect.shifted(offset)) && own.overlaps(other.rect.shifted(Point::ZERO - offset)))
}

pub fn overlapping(key: Key, offset: Vector2i) -> Result<VarArray> {
    catch_up(key);
    with_registry(|registry| {
        let mut subject = registry.subject(key)?;
        let (own, mask) =
            (Figure::new(subject.body.rect.shifted(point(offset)), subject.body.slope), subject.body.mask);
        subject.refresh(|_, layer| layer & mask != 0);
        let level = &subject.stage.level;
        let others = level.overlapping(own.rect, mask).into_iter();
        let others = others.filter(|&id| id != subject.id && own.overlaps(level.body(id).rect));
        Ok(others.filter_map(|id| Some(instance::<Object>(level.owner(id))?.to_variant())).collect())
    })
}

pub fn overlapping_cells(key: Key, tiles: Key, offset: Vector2i) -> Result<Array<Vector2i>> {
    let area = figure(key)?.rect.shifted(point(offset));
    with_registry(|registry| {
        let scene = registry.subject(key)?.scene;
        let cells = scene.stage.tiles.cells_in(tiles, area, scene.warnings)?;
        Ok(cells.into_iter().map(vector).collect())
    })
}
