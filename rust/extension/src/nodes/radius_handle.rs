//! A handle for the radius of the selected node in the 2D editor.

use godot::classes::{
    Control, EditorInterface, EditorPlugin, IEditorPlugin, InputEvent, InputEventMouseButton,
    InputEventMouseMotion,
};
use godot::global::MouseButton;
use godot::prelude::*;

/// Each class with the property that it draws as a circle.
const RADII: [(&str, &str); 3] =
    [("BodyAttractor2D", "radius"), ("RadialImpulse2D", "radius"), ("SpringAnchor2D", "rest_length")];

/// On screen, in pixels at an editor scale of one.
const GRAB_RADIUS: f32 = 8.0;

fn radius_of(object: &Object) -> Option<&'static str> {
    RADII.iter().find(|(class, _)| object.is_class(*class)).map(|&(_, property)| property)
}

/// In the editor's view. There is none at the origin, where it would be in the way of moving the node.
fn place_of(node: &Node2D, property: &str) -> Option<Vector2> {
    let radius: real = node.get(property).to();
    (radius > 0.0)
        .then(|| node.get_viewport_transform() * (node.get_global_position() + Vector2::RIGHT * radius))
}

/// Godot enables it as soon as the library loads.
#[derive(GodotClass)]
#[class(base = EditorPlugin, init, tool, internal)]
struct ImpetusRadiusHandle {
    node: Option<Gd<Node2D>>,
    /// The radius before the drag that is going on.
    dragged_from: Option<Variant>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for ImpetusRadiusHandle {
    fn handles(&self, object: Gd<Object>) -> bool {
        radius_of(&object).is_some()
    }

    fn edit(&mut self, object: Option<Gd<Object>>) {
        self.let_go(false);
        let follow = self.base().callable("update_overlays");
        let old = std::mem::replace(&mut self.node, object.and_then(|object| object.try_cast().ok()));
        old.into_iter().filter(Gd::is_instance_valid).for_each(|mut old| old.disconnect("draw", &follow));
        self.node.iter_mut().for_each(|node| _ = node.connect("draw", &follow));
        self.base().update_overlays();
    }

    fn forward_canvas_draw_over_viewport(&mut self, overlay: Option<Gd<Control>>) {
        let place = self.subject().and_then(|(node, property)| place_of(&node, property));
        let icon = EditorInterface::singleton()
            .get_editor_theme()
            .and_then(|theme| theme.get_icon("EditorHandle", "EditorIcons"));
        if let Some(((mut overlay, place), icon)) = overlay.zip(place).zip(icon) {
            overlay.draw_texture(&icon, place - icon.get_size() / 2.0);
        }
    }

    fn forward_canvas_gui_input(&mut self, event: Option<Gd<InputEvent>>) -> bool {
        let Some((event, (mut node, property))) = event.zip(self.subject()) else { return false };
        if let Ok(motion) = event.clone().try_cast::<InputEventMouseMotion>() {
            if self.dragged_from.is_some() {
                let pointer = node.get_viewport_transform().affine_inverse() * motion.get_position();
                let radius = pointer.distance_to(node.get_global_position()).round();
                node.set(property, &radius.to_variant());
            }
            return self.dragged_from.is_some();
        }
        match event.try_cast::<InputEventMouseButton>() {
            Ok(click) if click.get_button_index() == MouseButton::LEFT && click.is_pressed() => {
                let reach = real::from_f32(GRAB_RADIUS * EditorInterface::singleton().get_editor_scale());
                let place = place_of(&node, property)
                    .filter(|place| place.distance_to(click.get_position()) <= reach);
                self.dragged_from = place.map(|_| node.get(property));
                place.is_some()
            }
            Ok(click) if click.get_button_index() == MouseButton::LEFT => self.let_go(true),
            Ok(click) => click.get_button_index() == MouseButton::RIGHT && self.let_go(false),
            Err(event) => event.is_action_pressed("ui_cancel") && self.let_go(false),
        }
    }
}

impl ImpetusRadiusHandle {
    fn subject(&self) -> Option<(Gd<Node2D>, &'static str)> {
        let node = self.node.clone().filter(|node| node.is_instance_valid() && node.is_visible_in_tree())?;
        radius_of(&node).map(|property| (node, property))
    }

    /// Ends a drag, which can then be undone, or cancels it. Returns whether there was one.
    fn let_go(&mut self, keep: bool) -> bool {
        let Some((before, (node, property))) = self.dragged_from.take().zip(self.subject()) else {
            return false;
        };
        let _reentry = self.base_mut();
        super::gizmos::commit(
            &mut node.clone().upcast(),
            property,
            &before,
            !keep || node.get(property) == before,
        );
        true
    }
}
