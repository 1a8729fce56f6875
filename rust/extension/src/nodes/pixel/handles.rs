//! Handles that resize the selected box in the 2D editor.

use godot::classes::{
    Control, EditorInterface, EditorPlugin, IEditorPlugin, InputEvent, InputEventKey, InputEventMouseButton,
    InputEventMouseMotion,
};
use godot::global::{Key as KeyCode, MouseButton};
use godot::prelude::*;

use super::hitbox::{global_rect, read};
use crate::dispatch::class_registration::Key;

/// On screen, in pixels at an editor scale of one.
const GRAB_RADIUS: f32 = 8.0;
/// In the world. It keeps the sums of a drag within 32 bits.
const MAX_PULL: Vector2 = Vector2::splat(1e8);

/// Each handle as its direction from the middle. Corners come first, to win where a small box crowds them.
const HANDLES: [(i32, i32); 8] = [(1, 1), (-1, 1), (1, -1), (-1, -1), (1, 0), (-1, 0), (0, 1), (0, -1)];

struct Drag {
    handle: Vector2i,
    /// In the world.
    from: Vector2,
    rect_before: Rect2i,
}

impl Drag {
    /// Moves the handle's sides by whole pixels, and keeps at least one pixel between opposite sides.
    fn resized(&self, to: Vector2) -> Rect2i {
        let Rect2i { position, size } = self.rect_before;
        let pull = (to - self.from).round().clamp(-MAX_PULL, MAX_PULL).to_vector2i();
        let resized = (size + pull * self.handle).coord_max(self.handle.abs());
        Rect2i::new(position + (resized - size) * self.handle.coord_min(Vector2i::ZERO), resized)
    }
}

/// From the world to the editor's view.
fn view(node: &Node2D) -> Transform2D {
    node.get_viewport_transform()
}

/// Each handle with its place in the view.
fn handles(node: &Gd<Node2D>) -> Vec<(Vector2i, Vector2)> {
    let Ok(rect) = global_rect(Key::of(node)).map(Rect2i::to_rect2) else { return Vec::new() };
    let place = |handle: Vector2i| view(node) * (rect.center() + rect.size * handle.to_vector2() / 2.0);
    HANDLES.map(Vector2i::from_tuple).map(|handle| (handle, place(handle))).into()
}

/// Godot enables it as soon as the library loads.
#[derive(GodotClass)]
#[class(base = EditorPlugin, init, tool, internal)]
struct ImpetusPixelHandles {
    node: Option<Gd<Node2D>>,
    drag: Option<Drag>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for ImpetusPixelHandles {
    fn handles(&self, object: Gd<Object>) -> bool {
        object.is_class("PixelHitbox2D")
    }

    fn edit(&mut self, object: Option<Gd<Object>>) {
        self.finish(false);
        // A box redraws whenever it changes, be it through the inspector, a script or an undo.
        let update = self.base().callable("update_overlays");
        if let Some(mut node) = self.node.take().filter(Gd::is_instance_valid) {
            node.disconnect("draw", &update);
        }
        self.node = object.and_then(|object| object.try_cast().ok());
        if let Some(node) = &mut self.node {
            node.connect("draw", &update);
        }
        self.base().update_overlays();
    }

    fn forward_canvas_draw_over_viewport(&mut self, overlay: Option<Gd<Control>>) {
        let theme = EditorInterface::singleton().get_editor_theme();
        let icon = theme.and_then(|theme| theme.get_icon("EditorHandle", "EditorIcons"));
        if let (Some(mut overlay), Some(node), Some(icon)) = (overlay, self.subject(), icon) {
            for (_, place) in handles(&node) {
                overlay.draw_texture(&icon, place - icon.get_size() / 2.0);
            }
        }
    }

    fn forward_canvas_gui_input(&mut self, event: Option<Gd<InputEvent>>) -> bool {
        let (Some(event), Some(mut node)) = (event, self.subject()) else { return false };
        let to_world = view(&node).affine_inverse();
        if let Ok(click) = event.clone().try_cast::<InputEventMouseButton>() {
            return match (click.get_button_index(), click.is_pressed()) {
                (MouseButton::LEFT, true) => self.grab(&node, click.get_position()),
                (MouseButton::LEFT, false) => self.finish(true),
                (MouseButton::RIGHT, true) => self.finish(false),
                _ => false,
            };
        }
        if let (Some(drag), Ok(motion)) = (&self.drag, event.clone().try_cast::<InputEventMouseMotion>()) {
            let rect = drag.resized(to_world * motion.get_position());
            let _reentry = self.base_mut();
            node.set("rect", &rect.to_variant());
            return true;
        }
        event.try_cast::<InputEventKey>().is_ok_and(|key| key.get_keycode() == KeyCode::ESCAPE)
            && self.finish(false)
    }
}

impl ImpetusPixelHandles {
    fn subject(&self) -> Option<Gd<Node2D>> {
        self.node.clone().filter(|node| node.is_instance_valid() && node.is_visible_in_tree())
    }

    fn grab(&mut self, node: &Gd<Node2D>, pointer: Vector2) -> bool {
        let reach = real::from_f32(GRAB_RADIUS * EditorInterface::singleton().get_editor_scale());
        let distances = handles(node).into_iter().map(|(handle, place)| (handle, place.distance_to(pointer)));
        let nearest = distances.filter(|(_, distance)| *distance <= reach).min_by(|a, b| a.1.total_cmp(&b.1));
        let (from, rect) = (view(node).affine_inverse() * pointer, read(Key::of(node), |record| record.rect));
        self.drag =
            nearest.zip(rect.ok()).map(|((handle, _), rect_before)| Drag { handle, from, rect_before });
        self.drag.is_some()
    }

    /// Ends a drag as one step of the history, or takes it back. Returns whether there was one.
    fn finish(&mut self, keep: bool) -> bool {
        let (Some(drag), Some(mut node)) = (self.drag.take(), self.subject()) else { return false };
        let (before, after) = (drag.rect_before.to_variant(), node.get("rect"));
        let _reentry = self.base_mut();
        match EditorInterface::singleton().get_editor_undo_redo() {
            Some(mut history) if keep && before != after => {
                history.create_action(&format!("Resize {}", node.get_name()));
                history.add_do_property(&node, "rect", &after);
                history.add_undo_property(&node, "rect", &before);
                history.commit_action();
            }
            _ => node.set("rect", &before),
        }
        true
    }
}
