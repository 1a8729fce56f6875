//! Shows the selected mover's step height in the editor, as a line above its parent's feet. It can be dragged.

use godot::classes::{
    Camera3D, CollisionShape2D, CollisionShape3D, Control, EditorInterface, EditorPlugin, IEditorPlugin,
    InputEvent, InputEventMouse, InputEventMouseButton,
};
use godot::global::MouseButton;
use godot::prelude::*;

const HEIGHT: &str = "step_height";
const COLOUR: Color = Color::from_rgb(1.0, 0.8, 0.3);
/// On screen, in pixels at an editor scale of one.
const GRAB_RADIUS: real = 8.0;

/// A character's feet, on screen.
struct Ruler {
    sole: Vector2,
    /// The way that one unit of height takes.
    unit: Vector2,
    /// Half of its width.
    side: Vector2,
}

impl Ruler {
    fn in_2d(body: &Gd<Node2D>) -> Option<Self> {
        let rect_of = |child: Gd<Node>| {
            let holder = child.try_cast::<CollisionShape2D>().ok()?;
            Some(holder.get_global_transform() * holder.get_shape()?.get_rect())
        };
        let rect = body.get_children().iter_shared().filter_map(rect_of).reduce(Rect2::merge)?;
        let view = body.get_viewport_transform();
        let [unit, side] = [Vector2::UP, Vector2::RIGHT * rect.size.x / 2.0].map(|way| view.basis_xform(way));
        Some(Self { sole: view * Vector2::new(rect.center().x, rect.end().y), unit, side })
    }

    fn in_3d(body: &Gd<Node3D>, height: real) -> Option<Self> {
        let bounds_of = |child: Gd<Node>| {
            let holder = child.try_cast::<CollisionShape3D>().ok()?;
            Some(holder.get_global_transform() * holder.get_shape()?.get_debug_mesh()?.get_aabb())
        };
        let bounds = body.get_children().iter_shared().filter_map(bounds_of).reduce(Aabb::merge)?;
        let camera = EditorInterface::singleton().get_editor_viewport_3d()?.get_camera_3d()?;
        let (foot, height) = (bounds.center() + Vector3::DOWN * (bounds.size.y / 2.0), height.max(0.01));
        let aside = camera.get_global_transform().basis.col_a() * (bounds.size.x / 2.0);
        let project =
            |point: Vector3| (!camera.is_position_behind(point)).then(|| camera.unproject_position(point));
        let (sole, top) = (project(foot)?, project(foot + Vector3::UP * height)?);
        Some(Self { sole, unit: (top - sole) / height, side: project(foot + aside)? - sole })
    }

    fn handle(&self, height: real) -> Vector2 {
        self.sole + self.unit * height + self.side
    }
}

/// Godot enables it as soon as the library loads.
#[derive(GodotClass)]
#[class(base = EditorPlugin, init, tool, internal)]
struct ImpetusMoverHandle {
    mover: Option<Gd<Node>>,
    /// The height before the drag.
    drag: Option<real>,
    /// Where the handle was last drawn.
    seen: Option<Vector2>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for ImpetusMoverHandle {
    fn handles(&self, object: Gd<Object>) -> bool {
        object.is_class("ImpetusMover2D") || object.is_class("ImpetusMover3D")
    }

    fn edit(&mut self, object: Option<Gd<Object>>) {
        (self.mover, self.drag) = (object.and_then(|object| object.try_cast().ok()), None);
        self.base().update_overlays();
    }

    fn process(&mut self, _delta: f64) {
        // Neither the camera nor the inspector tells of a change.
        if self.mover.is_some() && self.seen != self.handle() {
            self.seen = self.handle();
            self.base().update_overlays();
        }
    }

    fn forward_canvas_draw_over_viewport(&mut self, overlay: Option<Gd<Control>>) {
        self.draw(overlay, "ImpetusMover2D");
    }

    fn forward_3d_draw_over_viewport(&mut self, overlay: Option<Gd<Control>>) {
        self.draw(overlay, "ImpetusMover3D");
    }

    fn forward_canvas_gui_input(&mut self, event: Option<Gd<InputEvent>>) -> bool {
        self.take_input(event).is_some()
    }

    fn forward_3d_gui_input(&mut self, _camera: Option<Gd<Camera3D>>, event: Option<Gd<InputEvent>>) -> i32 {
        self.take_input(event).is_some().into()
    }
}

impl ImpetusMoverHandle {
    fn subject(&self) -> Option<(Gd<Node>, real, Ruler)> {
        let mover = self.mover.clone().filter(|mover| mover.is_instance_valid() && mover.is_inside_tree())?;
        let height: real = mover.get(HEIGHT).try_to().ok()?;
        let ruler = match mover.get_parent()?.try_cast::<Node2D>() {
            Ok(body) => Ruler::in_2d(&body),
            Err(body) => Ruler::in_3d(&body.try_cast().ok()?, height),
        };
        Some((mover, height, ruler?))
    }

    fn handle(&self) -> Option<Vector2> {
        self.subject().map(|(_, height, ruler)| ruler.handle(height))
    }

    fn draw(&self, overlay: Option<Gd<Control>>, class: &str) -> Option<()> {
        let (mut overlay, (_, height, ruler)) = (overlay?, self.subject().filter(|it| it.0.is_class(class))?);
        let (top, foot) = (ruler.handle(height), ruler.handle(0.0));
        let step = PackedVector2Array::from([foot - ruler.side * 2.0, foot, top, top + ruler.side * 2.0]);
        overlay.draw_polyline_ex(&step, COLOUR).width(2.0).done();
        let icon =
            EditorInterface::singleton().get_editor_theme()?.get_icon("EditorHandle", "EditorIcons")?;
        overlay.draw_texture(&icon, top - icon.get_size() / 2.0);
        Some(())
    }

    /// `None` if the event is not for the handle.
    fn take_input(&mut self, event: Option<Gd<InputEvent>>) -> Option<()> {
        let (event, (mut mover, height, ruler)) =
            (event?.try_cast::<InputEventMouse>().ok()?, self.subject()?);
        let offset = event.get_position() - ruler.handle(height);
        let Ok(click) = event.try_cast::<InputEventMouseButton>() else {
            let dragged = height + offset.dot(ruler.unit) / ruler.unit.length_squared().max(1e-6);
            return self.drag.map(|_| mover.set(HEIGHT, &dragged.max(0.0).to_variant()));
        };
        match (click.get_button_index(), click.is_pressed()) {
            (MouseButton::LEFT, true) => {
                let is_near =
                    offset.length() <= GRAB_RADIUS * EditorInterface::singleton().get_editor_scale() as real;
                self.drag = Some(is_near.then_some(height)?);
            }
            (MouseButton::LEFT, false) => {
                let (before, mut history) =
                    (self.drag.take()?, EditorInterface::singleton().get_editor_undo_redo()?);
                let _reentry = self.base_mut();
                history.create_action("Change step_height");
                history.add_do_property(&mover, HEIGHT, &height.to_variant());
                history.add_undo_property(&mover, HEIGHT, &before.to_variant());
                history.commit_action();
            }
            (MouseButton::RIGHT, true) => mover.set(HEIGHT, &self.drag.take()?.to_variant()),
            _ => return None,
        }
        Some(())
    }
}
